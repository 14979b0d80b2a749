// The calls that differ between LLVM 19 and 22.

#ifndef MIR_EXTRACTOR_VERSIONS_H
#define MIR_EXTRACTOR_VERSIONS_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

#if LLVM_VERSION_MAJOR < 19
#error "the extractor needs LLVM 19 or later"
#endif

namespace extractor {

#if LLVM_VERSION_MAJOR >= 22
using YamlKey = llvm::StringRef;
#else
using YamlKey = const char *;
#endif

#if LLVM_VERSION_MAJOR >= 20
using CodeGenMachine = llvm::TargetMachine;
#else
using CodeGenMachine = llvm::LLVMTargetMachine;
#endif

/// \p TT in the form that the calls of LLVM \p Since and later take, and else as text.
template <unsigned Since> auto tripleSince(const llvm::Triple &TT) {
  if constexpr (LLVM_VERSION_MAJOR >= Since)
    return TT;
  else
    return TT.str();
}

/// Null if there is none.
inline const llvm::Target *findTarget(const llvm::Triple &TT) {
  std::string Error;
  return llvm::TargetRegistry::lookupTarget(tripleSince<21>(TT), Error);
}

inline const llvm::TargetRegisterClass *operandClass(const llvm::MachineFunction &Function,
                                                     const llvm::MCInstrDesc &Desc, unsigned Index) {
  const llvm::TargetSubtargetInfo &Subtarget = Function.getSubtarget();
#if LLVM_VERSION_MAJOR >= 22
  return Subtarget.getInstrInfo()->getRegClass(Desc, Index);
#else
  // Generic opcodes ask for the class of pointers, which not every target has.
  if (!llvm::isTargetSpecificOpcode(Desc.getOpcode()))
    return nullptr;
  return Subtarget.getInstrInfo()->getRegClass(Desc, Index, Subtarget.getRegisterInfo(), Function);
#endif
}

inline unsigned vectorIndexBits(const llvm::MachineFunction &Function) {
  const llvm::TargetLowering &Lowering = *Function.getSubtarget().getTargetLowering();
#if LLVM_VERSION_MAJOR >= 21
  return Lowering.getVectorIdxWidth(Function.getDataLayout());
#else
  return Lowering.getVectorIdxTy(Function.getDataLayout()).getFixedSizeInBits();
#endif
}

inline bool isTargetIntrinsic(llvm::Intrinsic::ID Id) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::isTargetIntrinsic(Id);
#else
  return llvm::Function::isTargetIntrinsic(Id);
#endif
}

inline llvm::AttributeSet intrinsicAttributes(llvm::LLVMContext &Context, llvm::Intrinsic::ID Id) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::Intrinsic::getFnAttributes(Context, Id);
#else
  return llvm::Intrinsic::getAttributes(Context, Id).getFnAttrs();
#endif
}

} // namespace extractor

#endif
