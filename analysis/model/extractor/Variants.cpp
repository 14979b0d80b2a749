// The changes to one operand are sorted into those that act alike. Then every combination of the operands is timed.

#include "Variants.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace extractor {

/// The last of these immediates stands for all others.
static constexpr unsigned NumImmediates = 256;
static constexpr size_t MostCombinations = 256;

void Change::apply(MachineInstr &Instr) const {
  MachineOperand &Changed = Instr.getOperand(Index);
  if (Is == Immediate)
    Changed.setImm(Value);
  else
    Changed.setReg(Is == SameRegister ? Instr.getOperand(Value).getReg() : Register(Value));
}

static Changes possibleChanges(const MachineInstr &Dummy, unsigned Index) {
  const MachineFunction &Function = *Dummy.getMF();
  const TargetRegisterClass *Class = operandClass(Function, Dummy.getDesc(), Index);
  Changes All;
  for (unsigned Value = 0; Dummy.getOperand(Index).isImm() && Value < NumImmediates; ++Value)
    All.push_back({Index, Change::Immediate, Value});
  if (!Class || !Dummy.getOperand(Index).isReg())
    return All;
  if (Dummy.getDesc().operands()[Index].OperandType != MCOI::OPERAND_REGISTER)
    All.push_back({Index, Change::NoRegister, 0});
  auto IsConstant = [&](MCPhysReg Reg) { return Function.getSubtarget().getRegisterInfo()->isConstantPhysReg(Reg); };
  if (const auto *Constant = find_if(*Class, IsConstant); Constant != Class->end())
    All.push_back({Index, Change::ConstantRegister, *Constant});
  for (unsigned Other = Dummy.getDesc().getNumDefs(); Other < Index; ++Other)
    if (Dummy.getOperand(Other).isReg() && Class->contains(Dummy.getOperand(Other).getReg()))
      All.push_back({Index, Change::SameRegister, Other});
  return All;
}

/// The changes to one operand that alter the timing, grouped by how. Each is tried alone, and with all immediates 0.
static std::vector<Changes> groupChanges(const MachineInstr &Dummy, unsigned Index, ColumnsOf Columns) {
  Changes Zeros;
  for (unsigned Other : seq(Dummy.getDesc().getNumOperands()))
    if (Other != Index && Dummy.getOperand(Other).isImm())
      Zeros.push_back({Other, Change::Immediate, 0});
  Changes Possible = possibleChanges(Dummy, Index);
  std::vector<Changes> Asked = {{}, Zeros};
  for (Change One : Possible) {
    Asked.push_back({One});
    Asked.emplace_back(Zeros).push_back(One);
  }
  Row Found = Columns(Asked);
  std::vector<Changes> Groups;
  Numbering<std::array<uint32_t, 4>> Effects;
  for (auto [Position, One] : enumerate(Possible)) {
    uint32_t Alone = Found[2 * Position + 2];
    uint32_t WithZeros = Found[2 * Position + 3];
    if (Alone == Found[0] && WithZeros == Found[1])
      continue;
    uint32_t Group = Effects.number({Alone, WithZeros, One.Is, One.Is == Change::Immediate ? 0 : One.Value});
    Groups.resize(Effects.values().size());
    Groups[Group].push_back(One);
  }
  return Groups;
}

Row Variants::find(const MachineInstr &Dummy, ColumnsOf Columns) {
  std::vector<Changes> Asked = {{}};
  std::vector<Row> Conditions = {{}};
  for (unsigned Index = Dummy.getDesc().getNumDefs(); Index < Dummy.getDesc().getNumOperands(); ++Index) {
    std::vector<Changes> Groups = groupChanges(Dummy, Index, Columns);
    size_t Count = Asked.size();
    if (Count * (Groups.size() + 1) > MostCombinations)
      continue;
    for (const Changes &Group : Groups) {
      Change First = Group.front();
      auto Has = [&](unsigned Value) { return any_of(Group, [&](Change One) { return One.Value == Value; }); };
      uint32_t Value = First.Is == Change::Immediate ? Values.number(makeSet(NumImmediates, Has)) : First.Value;
      for (size_t Earlier : seq(Count)) {
        Asked.emplace_back(Changes(Asked[Earlier])).push_back(First);
        append_values(Conditions.emplace_back(Row(Conditions[Earlier])), Index, First.Is, Value);
      }
    }
  }
  // A combination comes after all that it extends, so backwards the first that fits is the closest.
  Row Found = Columns(Asked);
  Row Rules;
  for (size_t Position = Asked.size() - 1; Position > 0; --Position)
    append_values(Rules, Tests.number(Conditions[Position]), Found[Position]);
  return Rules;
}

void Variants::write(Description &Out) const {
  Out.addAll("variant.tests", Tests.values());
  Out.addAll("variant.values", Values.values());
}

} // namespace extractor
