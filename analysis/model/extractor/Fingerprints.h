// Problems with equal fingerprints share a template. That saves most of the time on the large instruction sets.

#ifndef MIR_EXTRACTOR_FINGERPRINTS_H
#define MIR_EXTRACTOR_FINGERPRINTS_H

#include "Problem.h"
#include "llvm/Support/BLAKE3.h"

namespace extractor {

using Fingerprint = llvm::BLAKE3Result<>;

/// Of the selected opcode, from a few questions and without its variables. It holds for one triple and CPU.
Fingerprint quickFingerprint(Printer &Asked, const Problem &Whole);

/// From the variables, and the texts for many of their values.
Fingerprint fullFingerprint(const Problem &Posed);

} // namespace extractor

#endif
