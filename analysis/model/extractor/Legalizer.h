// What one subtarget's `LegalizerInfo` answers for the common types, as trees that share their equal parts.

#ifndef MIR_EXTRACTOR_LEGALIZER_H
#define MIR_EXTRACTOR_LEGALIZER_H

#include "Description.h"
#include "Probe.h"

namespace extractor {

/// A `Numbering` that is quick enough for millions of rows.
class RowNumbering {
public:
  uint32_t number(llvm::ArrayRef<uint32_t> Words);
  const std::vector<Row> &values() const { return Values; }

private:
  llvm::StringMap<uint32_t> Numbers;
  std::vector<Row> Values;
};

/// The rows of `legality.nodes` and `legality.steps`.
struct LegalityTrees {
  RowNumbering Nodes;
  RowNumbering Steps;

  /// The root for each of \p Opcodes. \p Asked must have a legalizer.
  Row add(Probe &Asked, llvm::ArrayRef<uint32_t> Opcodes);
  /// Copies the tree at \p Root from \p Other, and returns its root here.
  uint32_t copy(const LegalityTrees &Other, uint32_t Root, std::map<uint32_t, uint32_t> &Copied);
};

} // namespace extractor

#endif
