// The search for a form that passes, and for the other operands on which a refusal rests.

#include "Trial.h"

using namespace llvm;

namespace extractor {

StringRef Trial::complaintAt(unsigned Index, int64_t Value) const {
  MachineOperand &Operand = Instr.getOperand(Index);
  int64_t Before = Operand.getImm();
  Operand.setImm(Value);
  StringRef Message = Complaint(Instr);
  Operand.setImm(Before);
  return Message;
}

MachineInstr &Trial::with(unsigned Index, const MachineOperand &Operand) const {
  MachineInstr &Copy = *Instr.getMF()->CreateMachineInstr(Instr.getDesc(), DebugLoc(), /*NoImplicit=*/true);
  Instr.getParent()->push_back(&Copy);
  for (auto [Position, Own] : enumerate(Instr.operands()))
    Copy.addOperand(Position == Index ? Operand : Own);
  return Copy;
}

SmallVector<unsigned> Trial::immediates() const {
  auto IsImmediate = [&](unsigned Index) { return Instr.getOperand(Index).isImm(); };
  return to_vector(make_filter_range(seq(Instr.getNumOperands()), IsImmediate));
}

bool Trial::makeAcceptable() const {
  static constexpr int64_t Likely[] = {0, 1, 3, 4, 8, 16, 32, 14, 2};
  SmallVector<unsigned> Immediates = immediates();
  for (int64_t Most : Likely) {
    for (unsigned Index : Immediates)
      Instr.getOperand(Index).setImm(Most);
    if (Complaint(Instr).empty())
      return true;
    for (unsigned Index : Immediates) {
      const int64_t *Value = find_if(Likely, [&](int64_t Value) { return complaintAt(Index, Value).empty(); });
      if (Value != std::end(Likely)) {
        Instr.getOperand(Index).setImm(*Value);
        return true;
      }
    }
  }
  return false;
}

std::optional<uint32_t> Trial::findConditions(unsigned Index, const RefusedValues &Refused) const {
  std::vector<int64_t> Edges = Refused.edges();
  stable_sort(Edges, [](int64_t A, int64_t B) { return std::abs(2 * A - 1) < std::abs(2 * B - 1); });
  Edges.resize(std::min<size_t>(Edges.size(), 4));
  uint32_t Conditions = 0;
  for (unsigned Other : immediates()) {
    MachineOperand &Operand = Instr.getOperand(Other);
    int64_t Before = Operand.getImm();
    bool Matters = Other != Index && any_of(std::array{0, 1, 2, 4}, [&](int64_t Value) {
                     Operand.setImm(Value);
                     return any_of(Edges, [&](int64_t Edge) { return complaintAt(Index, Edge).empty(); });
                   });
    Operand.setImm(Before);
    if (Matters && (Before != 0 || Other >= 32))
      return std::nullopt;
    Conditions |= Matters ? 1U << Other : 0;
  }
  return Conditions;
}

} // namespace extractor
