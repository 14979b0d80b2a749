// The values to try in an immediate.

#ifndef MIR_EXTRACTOR_IMMEDIATES_H
#define MIR_EXTRACTOR_IMMEDIATES_H

#include "Variables.h"

namespace extractor {

using Numbers = std::set<int64_t>;

/// The values of an immediate for which the encoder is no guide. Empty for any other.
Numbers enumeratedValues(Printer &Asked, const Operands &Plain, unsigned Index);

/// The bits of an immediate that change the encoding, with the other operands as in \p Context.
uint64_t encodedBits(Printer &Asked, Operands Context, unsigned Index);

/// Adds the immediate at \p Index, as one variable or as several fields.
void addImmediateVariables(std::vector<Variable> &All, Printer &Asked, const Operands &Plain, unsigned Index);

/// Adds the immediates that one of AMDGPU's sources may be.
void addConstants(Variable &Source);

} // namespace extractor

#endif
