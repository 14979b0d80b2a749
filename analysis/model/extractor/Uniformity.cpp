// Which opcodes and intrinsics give every thread of a wave its own result, or all the same one.

#include "Sections.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;

namespace extractor {

/// The words of `opcode.uniformity`.
enum Kind : uint8_t { FollowsOperands, AlwaysUniform, NeverUniform, NeverFromPrivateMemory };

static constexpr unsigned GlobalAddressSpace = 1;

static Kind kindOf(const Probe &Asked, const MachineInstr &Instr) {
  InstructionUniformity Answer = Asked.instrInfo().getInstructionUniformity(Instr);
  if (Answer == InstructionUniformity::AlwaysUniform)
    return AlwaysUniform;
  return Answer == InstructionUniformity::NeverUniform ? NeverUniform : FollowsOperands;
}

void addUniformity(Description &Out, Probe &Default) {
  if (!Default.machine().getTargetTriple().isAMDGCN())
    return;
  MachineFunction &Function = Default.function();
  Row Kinds(Default.instrInfo().getNumOpcodes(), FollowsOperands);
  for (unsigned Opcode = 0; Opcode < Kinds.size(); ++Opcode) {
    // The intrinsic decides for these.
    if (Default.instrInfo().getName(Opcode).contains("G_INTRINSIC") && Default.instrInfo().get(Opcode).isVariadic())
      continue;
    Default.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
      // Reading a VGPR makes any selected instruction divergent.
      for (MachineOperand &Operand : Instr.all_uses())
        if (Operand.getReg().isPhysical())
          Operand.setReg(Register());
      Kind Bare = kindOf(Default, Instr);
      Instr.addMemOperand(Function,
                          Function.getMachineMemOperand(MachinePointerInfo(GlobalAddressSpace),
                                                        MachineMemOperand::MOLoad, LLT::scalar(32), Align(4)));
      Kinds[Opcode] = kindOf(Default, Instr) == Bare ? Bare : NeverFromPrivateMemory;
    });
  }
  Out.add("opcode.uniformity", Kinds);
  for (Intrinsic::ID Id = 1; Id < Intrinsic::num_intrinsics; ++Id) {
    Default.withInstr(TargetOpcode::G_INTRINSIC, 0, [&](MachineInstr &Instr) {
      while (Instr.getNumOperands())
        Instr.removeOperand(0);
      MachineInstrBuilder(Function, Instr).addIntrinsicID(Id);
      if (Kind Found = kindOf(Default, Instr))
        Out.addName(Found == AlwaysUniform ? "intrinsic.uniform" : "intrinsic.divergent", Intrinsic::getBaseName(Id));
    });
  }
}

} // namespace extractor
