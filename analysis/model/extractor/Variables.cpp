// The operands of an opcode, and the registers to try in them.

#include "Variables.h"
#include "Immediates.h"
#include "Tokens.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace extractor {

/// A class with more members is sampled.
static constexpr unsigned LargestWholeClass = 48;

Variable Variable::field(unsigned Index, uint32_t Mask, unsigned Width) {
  Variable Field{Index, Mask, {}, nullptr, Width};
  uint32_t Bits = 0;
  do
    Field.Values.push_back({Operand::Immediate, Bits});
  while ((Bits = (Bits - Mask) & Mask));
  return Field;
}

void Variable::addAllMembers() {
  for (MCPhysReg Reg : *std::exchange(Sampled, nullptr))
    Values.push_back({Operand::Register, Reg});
  sort(Values);
  Values.erase(llvm::unique(Values), Values.end());
}

Operand Variable::get(const Operands &From) const {
  return Mask ? Operand{Operand::Immediate, From[Index].Number & Mask} : From[Index];
}

void Variable::set(Operands &In, Operand Value) const {
  In[Index] = Mask ? Operand{Operand::Immediate, (In[Index].Number & ~int64_t{Mask}) | Value.Number} : Value;
}

int64_t Variable::key(Operand Value) const {
  int64_t Key = Mask ? 0 : Value.Number;
  for (int Bit = 31; Mask && Bit >= 0; --Bit)
    if (Mask >> Bit & 1)
      Key = Key << 1 | (Value.Number >> Bit & 1);
  return Key;
}

bool isScale(Probe &Asked, const MCInstrDesc &Desc, unsigned Index) {
  // The scale stands three operands before the segment.
  const TargetRegisterClass *Class = operandClass(Asked.function(), Desc, Index + 3);
  return Class && StringRef(Asked.registerInfo().getRegClassName(Class)) == "SEGMENT_REG" &&
         !operandClass(Asked.function(), Desc, Index) && operandClass(Asked.function(), Desc, Index + 1);
}

Operands plainOperands(Probe &Asked, unsigned Opcode) {
  Operands Plain;
  const MCInstrDesc &Desc = Asked.instrInfo().get(Opcode);
  Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
    for (auto [Index, Info] : enumerate(Desc.operands())) {
      const MachineOperand &Built = Instr.getOperand(Index);
      if (Built.isReg())
        Plain.push_back({Operand::Register, Built.getReg().id()});
      else if (Info.OperandType == MCOI::OPERAND_PCREL)
        Plain.push_back({Operand::Symbol, 0});
      else
        Plain.push_back({Operand::Immediate, isScale(Asked, Desc, Index) ? 1 : Built.getImm()});
    }
  });
  if (Desc.isVariadic() && isArm(Asked.machine().getTargetTriple()) && !Plain.empty() &&
      !Desc.operands().back().isPredicate())
    Plain.back() = {Operand::List, 2};
  return Plain;
}

bool takesConstants(const Printer &Asked, unsigned Index) {
  const MCOperandInfo &Info = Asked.desc().operands()[Index];
  return Asked.triple().isAMDGCN() && Index >= Asked.desc().getNumDefs() && Info.RegClass >= 0 &&
         Info.OperandType >= MCOI::OPERAND_FIRST_TARGET;
}

static Variable registerVariable(Printer &Asked, const Operands &Plain, unsigned Index) {
  Variable Found{Index, 0, {Plain[Index]}};
  const MCOperandInfo &Info = Asked.desc().operands()[Index];
  const TargetRegisterClass *Class = operandClass(Asked.probe().function(), Asked.desc(), Index);
  std::set<std::string> Shapes;
  for (auto [Position, Reg] : enumerate(Class ? Class->getRegisters() : ArrayRef<MCPhysReg>())) {
    Found.Sampled = Class->getNumRegs() > LargestWholeClass ? Class : nullptr;
    if (!Found.Sampled || Shapes.insert(shapeOf(Asked.probe().registerInfo().getName(Reg))).second || Position < 8)
      Found.Values.push_back({Operand::Register, Reg});
  }
  bool MayBeAbsent = Info.OperandType != MCOI::OPERAND_REGISTER || Info.isOptionalDef();
  if (takesConstants(Asked, Index)) {
    addConstants(Found);
  } else if (MayBeAbsent && Index >= Asked.desc().getNumDefs() - Info.isOptionalDef()) {
    Found.Values.push_back({Operand::Register, 0});
  }
  sort(Found.Values);
  Found.Values.erase(llvm::unique(Found.Values), Found.Values.end());
  return Found;
}

std::vector<Variable> findVariables(Printer &Asked, const Operands &Plain) {
  std::vector<Variable> All;
  for (unsigned Index : seq<unsigned>(Plain.size())) {
    if (Plain[Index].Is == Operand::Register)
      All.push_back(registerVariable(Asked, Plain, Index));
    else if (Plain[Index].Is == Operand::Immediate)
      addImmediateVariables(All, Asked, Plain, Index);
    else if (Plain[Index].Is == Operand::List)
      All.push_back({Index, 0, {{Operand::List, 1}, {Operand::List, 2}}});
    else
      All.push_back({Index, 0, {Plain[Index]}});
  }
  return All;
}

} // namespace extractor
