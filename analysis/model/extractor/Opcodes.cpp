// Each opcode's `MCInstrDesc`, and the operands that commute.

#include "Sections.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace extractor {

// The flags are written as they are, so a fork must number them as the reader does.
static_assert(MCID::MayLoad == 19 && MCID::Convergent == 36 && MCID::Authenticated == 40);
static_assert(MCOI::OPERAND_FIRST_GENERIC == 6 && MCOI::OPERAND_FIRST_TARGET == 13);

void makeVirtual(MachineInstr &Instr, unsigned First, unsigned Second) {
  MachineFunction &Function = *Instr.getMF();
  const TargetRegisterInfo &Info = *Function.getSubtarget().getRegisterInfo();
  auto ClassOf = [&](unsigned Index) { return operandClass(Function, Instr.getDesc(), Index); };
  const TargetRegisterClass *Shared = Info.getCommonSubClass(ClassOf(First), ClassOf(Second));
  for (unsigned Index = 0; Index < Instr.getDesc().getNumOperands(); ++Index) {
    MachineOperand &Operand = Instr.getOperand(Index);
    const TargetRegisterClass *Class = Shared && (Index == First || Index == Second) ? Shared : ClassOf(Index);
    Class = Info.getAllocatableClass(Class);
    if (Class && Operand.isReg() && Operand.getReg())
      Operand.setReg(Function.getRegInfo().createVirtualRegister(Class));
  }
}

/// Whether LLVM swaps the two operands and changes nothing else, with the immediates at \p Imm and rising by \p Step.
static bool swapsCleanly(Probe &Asked, unsigned Opcode, unsigned First, unsigned Second, int64_t Imm, int64_t Step) {
  bool Clean = false;
  Asked.withInstr(Opcode, Imm, [&](MachineInstr &Instr) {
    if (!Instr.getOperand(First).isReg() || !Instr.getOperand(Second).isReg())
      return;
    makeVirtual(Instr, First, Second);
    for (MachineOperand &Operand : Instr.operands())
      if (Operand.isImm())
        Operand.setImm(Operand.getImm() + Step * Operand.getOperandNo());
    SmallVector<MachineOperand> Expected(Instr.operands());
    std::swap(Expected[First], Expected[Second]);
    Clean = Asked.instrInfo().findCommutedOpIndices(Instr, First, Second) &&
            Asked.instrInfo().commuteInstruction(Instr, /*NewMI=*/false, First, Second) == &Instr &&
            Instr.getOpcode() == Opcode &&
            std::equal(Expected.begin(), Expected.end(), Instr.operands_begin(), Instr.operands_end(),
                       [](const MachineOperand &A, const MachineOperand &B) { return A.isIdenticalTo(B); });
  });
  return Clean;
}

static Row commutablePairs(Probe &Asked, const MCInstrDesc &Desc) {
  Row Pairs;
  if (!Desc.isCommutable())
    return Pairs;
  for (unsigned First = Desc.getNumDefs(); First < Desc.getNumOperands(); ++First) {
    for (unsigned Second = First + 1; Second < Desc.getNumOperands(); ++Second) {
      auto Swaps = [&](int64_t Imm, int64_t Step) {
        return swapsCleanly(Asked, Desc.Opcode, First, Second, Imm, Step);
      };
      // Unequal immediates expose modifiers that travel with their operand; the range covers condition codes.
      if (Swaps(0, 1) && all_of(seq(32), [&](int Imm) { return Swaps(Imm, 0); }))
        append_values(Pairs, First, Second);
    }
  }
  return Pairs;
}

void addOpcodes(Description &Out, Probe &Default, unsigned Count, ArrayRef<std::unique_ptr<Probe>> Modes) {
  Numbering<Row> ClassColumns;
  for (unsigned Opcode = 0; Opcode < Count; ++Opcode) {
    const MCInstrDesc &Desc = Default.instrInfo().get(Opcode);
    Out.addName("opcode.names", Default.instrInfo().getName(Opcode));
    Row Record;
    appendWide(Record, Desc.getFlags());
    appendWide(Record, Desc.TSFlags);
    append_values(Record, Desc.getNumDefs(), Desc.getSize());
    Out.add("opcode.desc", Record);

    Row Operands;
    for (auto [Index, Info] : enumerate(Desc.operands())) {
      Row Classes;
      for (const std::unique_ptr<Probe> &Mode : Modes) {
        const TargetRegisterClass *Class = operandClass(Mode->function(), Desc, Index);
        Classes.push_back(Class ? Class->getID() : None);
      }
      bool IsEarlyClobber = Desc.getOperandConstraint(Index, MCOI::EARLY_CLOBBER) >= 0;
      uint32_t Flags = (Info.isPredicate() ? 1 : 0) | (Info.isOptionalDef() ? 2 : 0) | (IsEarlyClobber ? 4 : 0);
      int Tied = Desc.getOperandConstraint(Index, MCOI::TIED_TO);
      append_values(Operands, Info.OperandType, Flags, Tied < 0 ? None : Tied, ClassColumns.number(Classes));
    }
    Out.add("opcode.operands", Operands);
    Out.add("opcode.implicit-defs", Row(Desc.implicit_defs().begin(), Desc.implicit_defs().end()));
    Out.add("opcode.implicit-uses", Row(Desc.implicit_uses().begin(), Desc.implicit_uses().end()));
    Out.add("opcode.commutes", commutablePairs(Default, Desc));
  }
  for (const Row &Classes : transpose(ClassColumns.values(), Modes.size()))
    Out.add("mode.operand-classes", Classes);
}

void withBranch(Probe &Asked, unsigned Opcode, unsigned Target, function_ref<void(MachineInstr &)> Action) {
  Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
    if (!Instr.getOperand(Target).isImm())
      return;
    MachineBasicBlock &Block = *Instr.getParent();
    SmallVector<MachineOperand> Operands(Instr.operands());
    Operands[Target] = MachineOperand::CreateMBB(&Block);
    MachineInstr &Branch = *Asked.function().CreateMachineInstr(Instr.getDesc(), DebugLoc(), /*NoImplicit=*/true);
    for (const MachineOperand &Operand : Operands)
      Branch.addOperand(Asked.function(), Operand);
    Instr.eraseFromParent();
    Block.push_back(&Branch);
    Action(Branch);
  });
}

bool isUnanalyzed(Probe &Asked, unsigned Opcode) {
  // R600 searches for the instruction that sets its predicate, and never stops if there is none.
  if (Asked.machine().getTargetTriple().getArch() == Triple::r600)
    return true;
  bool GivesUp = true;
  // The tables do not always say which operand is the block.
  for (unsigned Index = 0; Index < Asked.instrInfo().get(Opcode).getNumOperands(); ++Index) {
    withBranch(Asked, Opcode, Index, [&](MachineInstr &Branch) {
      MachineBasicBlock *Taken = nullptr;
      MachineBasicBlock *Other = nullptr;
      SmallVector<MachineOperand> Condition;
      MachineBasicBlock &Block = *Branch.getParent();
      GivesUp &= Asked.instrInfo().analyzeBranch(Block, Taken, Other, Condition) || Taken != &Block;
    });
  }
  return GivesUp;
}

void addControlFlow(Description &Out, Probe &Default) {
  const TargetInstrInfo &Instrs = Default.instrInfo();
  Out.add("opcode.call-frame", {Instrs.getCallFrameSetupOpcode(), Instrs.getCallFrameDestroyOpcode()});
  Out.add("opcode.unanalyzed", makeSet(Instrs.getNumOpcodes(), [&](unsigned Opcode) {
            const MCInstrDesc &Desc = Instrs.get(Opcode);
            return Desc.isBranch() && !Desc.isIndirectBranch() && !Desc.isPreISelOpcode() &&
                   isUnanalyzed(Default, Opcode);
          }));
}

} // namespace extractor
