// Finds where a printed number is a multiple of an immediate, plus a constant.

#ifndef MIR_EXTRACTOR_RUNS_H
#define MIR_EXTRACTOR_RUNS_H

#include "Printer.h"

namespace extractor {

/// `Before`, then `Key * Scale + Offset` in 64 bits, then `After`.
struct Formula {
  enum Style : uint8_t { Signed, Unsigned, Hexadecimal };
  std::string Before;
  std::string After;
  Style Written = Signed;
  uint64_t Scale = 0;
  uint64_t Offset = 0;

  std::string at(int64_t Key) const;
};

struct Point {
  int64_t Key;
  Text Printed;
};

/// Points that follow one formula, or else have one text.
struct Run {
  llvm::ArrayRef<Point> Points;
  std::optional<Formula> Rule;
};

/// Covers \p Points, which are in rising order.
std::vector<Run> findRuns(llvm::ArrayRef<Point> Points);

} // namespace extractor

#endif
