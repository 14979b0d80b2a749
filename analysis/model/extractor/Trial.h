// A dummy instruction whose operands are changed one at a time, to see what some part of LLVM refuses.

#ifndef MIR_EXTRACTOR_TRIAL_H
#define MIR_EXTRACTOR_TRIAL_H

#include "Probe.h"
#include "Values.h"

namespace extractor {

struct Trial {
  /// Why it refuses an instruction; empty if it does not.
  llvm::function_ref<llvm::StringRef(const llvm::MachineInstr &)> Complaint;
  llvm::MachineInstr &Instr;

  llvm::StringRef complaintAt(unsigned Index, int64_t Value) const;
  /// A copy of the instruction with \p Operand at \p Index, in the same block.
  llvm::MachineInstr &with(unsigned Index, const llvm::MachineOperand &Operand) const;
  llvm::SmallVector<unsigned> immediates() const;
  /// Looks for immediates that pass: all alike, or all but one.
  bool makeAcceptable() const;
  /// The operands that must be 0 for \p Refused to hold at \p Index. Nothing if it rests on another value.
  std::optional<uint32_t> findConditions(unsigned Index, const RefusedValues &Refused) const;
};

} // namespace extractor

#endif
