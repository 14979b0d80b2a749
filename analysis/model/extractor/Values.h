// Finds which values a test refuses, by trying some of them.

#ifndef MIR_EXTRACTOR_VALUES_H
#define MIR_EXTRACTOR_VALUES_H

#include "Description.h"

namespace extractor {

using Accepts = llvm::function_ref<bool(int64_t)>;

/// The values that are no multiple of `Step`, and those in `Ranges`. Others may be refused too.
struct RefusedValues {
  int64_t Step = 1;
  std::vector<std::pair<int64_t, int64_t>> Ranges;

  bool empty() const { return Step == 1 && Ranges.empty(); }
  /// Refused values that lie next to accepted ones.
  std::vector<int64_t> edges() const;
  Row row() const;
};

/// Scans in full only where a test answers unlike every earlier one.
class ValueScanner {
public:
  RefusedValues scan(Accepts Test);

private:
  std::multimap<std::vector<bool>, RefusedValues> Known;
};

} // namespace extractor

#endif
