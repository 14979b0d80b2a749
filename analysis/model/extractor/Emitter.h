// Lowers machine instructions as the back end's own `AsmPrinter` does.

#ifndef MIR_EXTRACTOR_EMITTER_H
#define MIR_EXTRACTOR_EMITTER_H

#include "Probe.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"

namespace extractor {

class Emitter {
public:
  explicit Emitter(Probe &Asked);

  /// What \p Instr becomes. The opcode is out of range where the subtarget has no encoding for it.
  const std::vector<llvm::MCInst> &lower(const llvm::MachineInstr &Instr);

  const llvm::MCSymbolRefExpr *reference(const llvm::GlobalValue &Global);

private:
  std::vector<llvm::MCInst> Emitted;
  /// Owns the printer.
  llvm::legacy::FunctionPassManager Passes;
  llvm::AsmPrinter *Printer;
  const llvm::MCSymbolRefExpr *Reference = nullptr;
};

} // namespace extractor

#endif
