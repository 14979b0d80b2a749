// The nodes of assembly templates, each stored once. `assembly.nodes` in analysis/model/src/target/schema.rs describes
// them.

#ifndef MIR_EXTRACTOR_TEMPLATES_H
#define MIR_EXTRACTOR_TEMPLATES_H

#include "Description.h"
#include "Runs.h"

namespace extractor {

/// A position in `assembly.nodes`, a line of `assembly.texts` with the top bit set, or `None` for unknown text.
using Node = uint32_t;

/// The number that a template sees for a virtual register.
constexpr int64_t VirtualRegister = UINT32_MAX;

struct Case {
  Operand::Kind Is;
  int64_t First;
  int64_t Last;
  Node Then;
};

class Templates {
public:
  Node text(const Text &Piece);
  Node sequence(llvm::ArrayRef<Node> Parts);
  /// Makes an operand, or a field of it, the key of the nodes in \p Body.
  Node select(unsigned Index, uint32_t Mask, Node Body);
  /// The first case that has the key.
  Node cases(llvm::ArrayRef<Case> Cases);
  Node same(unsigned First, unsigned Second, Node Then, Node Else);
  Node name(llvm::StringRef Before, llvm::StringRef After);
  Node number(const Formula &Rule);
  /// One text for each key from the first to the last of \p Points.
  Node table(llvm::ArrayRef<Point> Points);

  void write(Description &Out) const;

private:
  enum Kind : uint8_t { Sequence, Select, Cases, Same, Name, Number, Table };

  Node add(const Row &Words);

  Row Pool;
  std::map<Row, Node> Nodes;
  Numbering<std::string> Texts;
  std::map<std::string, uint32_t> TableStarts;
  std::vector<std::string> Entries;
};

} // namespace extractor

#endif
