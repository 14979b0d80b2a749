// An empty machine function for a triple, CPU and features, in which to put questions to LLVM's code.

#ifndef MIR_EXTRACTOR_PROBE_H
#define MIR_EXTRACTOR_PROBE_H

#include "Versions.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include <memory>

namespace extractor {

/// Makes LLVM's crashes and fatal errors end only the `survives` call in which they happen.
void enableCrashRecovery();

/// Runs \p Action; false if LLVM crashed in it.
bool survives(llvm::function_ref<void()> Action);

/// The same for an action that takes microseconds; also false if LLVM loops without end.
bool finishes(llvm::function_ref<void()> Action);

/// Discards what LLVM writes to the standard error while it lives.
class QuietErrors {
public:
  QuietErrors();
  ~QuietErrors();
  QuietErrors(const QuietErrors &) = delete;
  QuietErrors &operator=(const QuietErrors &) = delete;

private:
  int Saved;
};

/// What a probe is built from. An empty CPU is the triple's default.
struct Configuration {
  std::string Triple;
  std::string CPU;
  std::string Features;
};

class Probe {
public:
  /// Null if LLVM refuses the configuration.
  static std::unique_ptr<Probe> create(const Configuration &Config);

  CodeGenMachine &machine() const { return *Machine; }
  /// A function with the smallest frame and the most registers.
  llvm::MachineFunction &function() const { return *Plain; }
  const llvm::TargetSubtargetInfo &subtarget() const { return Plain->getSubtarget(); }
  const llvm::TargetInstrInfo &instrInfo() const { return *subtarget().getInstrInfo(); }
  const llvm::TargetRegisterInfo &registerInfo() const { return *subtarget().getRegisterInfo(); }
  unsigned mode() const { return subtarget().getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo); }

  /// A new declaration with the same subtarget.
  llvm::Function &addFunction();
  /// A new function that keeps a frame pointer.
  llvm::MachineFunction &addFramedFunction();
  /// A new function that needs a frame pointer, a base pointer and whatever else reserves registers.
  llvm::MachineFunction &addDemandingFunction();

  /// Shows \p Action an instruction with \p Opcode, alone in its block. Its register operands are distinct physical
  /// registers of the right classes, it is not predicated, and its other operands are the immediate \p Imm.
  /// False if LLVM crashed.
  bool withInstr(unsigned Opcode, int64_t Imm, llvm::function_ref<void(llvm::MachineInstr &)> Action);

private:
  Probe() = default;
  llvm::MachineInstr &buildInstr(llvm::MachineBasicBlock &Block, unsigned Opcode, int64_t Imm);

  llvm::LLVMContext Context;
  llvm::Module Module{"probe", Context};
  std::unique_ptr<CodeGenMachine> Machine;
  std::unique_ptr<llvm::MachineModuleInfo> Functions;
  llvm::MachineFunction *Plain = nullptr;
};

} // namespace extractor

#endif
