// The subtargets and syntaxes of an architecture that print differently.

#ifndef MIR_EXTRACTOR_DIALECTS_H
#define MIR_EXTRACTOR_DIALECTS_H

#include "Printer.h"

namespace extractor {

struct DialectChoice {
  /// What selects it: see `assembly.dialects` in analysis/model/src/target/schema.rs.
  std::string Needs;
  Configuration Config;
  unsigned Syntax = 0;
};

struct Dialect {
  DialectChoice Choice;
  /// Both are leaked, since LLVM's crashes leave them in a state in which they cannot be destroyed.
  Probe *Subtarget;
  Printer *Asked;
};

/// Those that LLVM accepts. \p Triple is the plainest of the architecture \p Name.
std::vector<Dialect> findDialects(llvm::StringRef Name, const std::string &Triple);

/// On AMDGPU, the opcodes that pseudos become, which no pass sees.
llvm::BitVector findEncodings(llvm::ArrayRef<Dialect> Dialects);

} // namespace extractor

#endif
