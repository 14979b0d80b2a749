// What a template is learnt from.

#ifndef MIR_EXTRACTOR_PROBLEM_H
#define MIR_EXTRACTOR_PROBLEM_H

#include "Variables.h"

namespace extractor {

/// The text, or a part of it, for some operands.
using Oracle = std::function<Text(const Operands &)>;

/// How a part of the text depends on some variables. The other operands stay as in \c Base.
struct Problem {
  Oracle Print;
  std::vector<Variable> Variables;
  Operands Base;
  /// Operands that have shown variables to depend on each other.
  std::vector<Operands> Witnesses;

  Text printWith(const Variable &Changed, Operand Value) const {
    Operands Values = Base;
    Changed.set(Values, Value);
    return Print(Values);
  }
};

} // namespace extractor

#endif
