// What instructions do with stack slots, and the registers that they wait for without need.

#include "Sections.h"
#include "Variables.h"
#include "llvm/CodeGen/MachineFrameInfo.h"

using namespace llvm;

namespace extractor {

/// Whether LLVM takes \p Opcode for a whole load or store when one of its operands is the frame object \p Slot.
static bool movesWholeSlot(Probe &Asked, unsigned Opcode, int Slot) {
  const MCInstrDesc &Desc = Asked.instrInfo().get(Opcode);
  bool Found = false;
  if (Desc.mayLoad() == Desc.mayStore() && !Desc.isPseudo())
    return false;
  for (unsigned Base = Desc.getNumDefs(); Base < Desc.getNumOperands(); ++Base)
    Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
      if (Instr.getOperand(Base).isReg() && Instr.getOperand(Base).isTied())
        return;
      Instr.getOperand(Base).ChangeToFrameIndex(Slot);
      for (unsigned Index = Base + 1; Index < Desc.getNumOperands(); ++Index)
        if (isScale(Asked, Desc, Index))
          Instr.getOperand(Index).setImm(1);
        else if (Instr.getOperand(Index).isReg() && Desc.operands()[Index].OperandType == MCOI::OPERAND_MEMORY)
          Instr.getOperand(Index).setReg(Register());
      int Named = 0;
      Found |=
          Asked.instrInfo().isLoadFromStackSlot(Instr, Named) || Asked.instrInfo().isStoreToStackSlot(Instr, Named);
    });
  return Found;
}

void addSlotMoves(Description &Out, const Architecture &Arch) {
  std::unique_ptr<Probe> Asked = Probe::create({Arch.Triples.front(), "", ""});
  int Slot = Asked->function().getFrameInfo().CreateSpillStackObject(8, Align(8));
  auto IsMove = [&](unsigned Opcode) {
    const MCInstrDesc &Desc = Asked->instrInfo().get(Opcode);
    return isPrintable(Desc) && (Desc.mayLoad() || Desc.mayStore()) && movesWholeSlot(*Asked, Opcode, Slot);
  };
  Out.add("opcode.slot-moves", makeSet(Asked->instrInfo().getNumOpcodes(), IsMove));
}

/// The operands that `BreakFalseDeps` looks at, as a mask.
static uint32_t falselyRead(Probe &Asked, unsigned Opcode) {
  const TargetInstrInfo &Info = Asked.instrInfo();
  uint32_t Mask = 0;
  Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
    for (unsigned Index = 0; Index < std::min(Instr.getDesc().getNumOperands(), 32U); ++Index) {
      const MachineOperand &Operand = Instr.getOperand(Index);
      if (Operand.isReg() && Operand.getReg().isPhysical() &&
          (Operand.isDef() ? Info.getPartialRegUpdateClearance(Instr, Index, &Asked.registerInfo())
                           : Info.getUndefRegClearance(Instr, Index, &Asked.registerInfo())))
        Mask |= 1U << Index;
    }
  });
  return Mask;
}

void addFalseDependences(Description &Out, const Architecture &Arch, Probe &Default) {
  if (!Default.machine().getTargetTriple().isX86())
    return;
  std::vector<std::pair<uint32_t, std::unique_ptr<Probe>>> Probes;
  for (auto [Number, Feature] : enumerate(Default.subtarget().getAllProcessorFeatures()))
    if (StringRef(Feature.Key).starts_with("false-deps"))
      Probes.emplace_back(Number, Probe::create({Arch.Triples.front(), "", std::string("+") + Feature.Key}));
  for (unsigned Opcode = 0; Opcode < Default.instrInfo().getNumOpcodes(); ++Opcode) {
    Row Entries;
    bool IsOwn = isPrintable(Default.instrInfo().get(Opcode));
    uint32_t Always = IsOwn ? falselyRead(Default, Opcode) : 0;
    if (Always)
      append_values(Entries, None, Always);
    for (auto &[Feature, Asked] : Probes)
      if (uint32_t Mask = IsOwn ? falselyRead(*Asked, Opcode) & ~Always : 0)
        append_values(Entries, Feature, Mask);
    Out.add("opcode.false-dependences", Entries);
  }
}

} // namespace extractor
