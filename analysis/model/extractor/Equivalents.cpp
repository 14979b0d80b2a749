// What LLVM's own rewrites say of two instructions: that they compute the same with two operands swapped, branch in the
// opposite cases, or differ in a folded load or store; and which instructions only copy a register.

#include "Sections.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace extractor {

namespace {
/// An opcode, and the values of its immediates.
using Form = std::pair<unsigned, std::vector<int64_t>>;
/// What LLVM makes of an instruction with these immediates.
using Rewrite = function_ref<std::optional<Form>(ArrayRef<int64_t>)>;
} // namespace

/// Stand for the immediates of a rewrite that leaves any alone, or that is known only where all are zero.
static constexpr uint32_t AnyImmediates = None;
static constexpr uint32_t ZeroImmediates = None - 1;

static std::vector<int64_t> immediatesOf(const MachineInstr &Instr) {
  std::vector<int64_t> Values;
  for (const MachineOperand &Operand : Instr.explicit_operands())
    if (Operand.isImm())
      Values.push_back(Operand.getImm());
  return Values;
}

static void setImmediates(MachineInstr &Instr, ArrayRef<int64_t> Values) {
  for (MachineOperand &Operand : Instr.explicit_operands()) {
    if (Operand.isImm() && !Values.empty()) {
      Operand.setImm(Values.front());
      Values = Values.drop_front();
    }
  }
}

/// Whether the two have the same registers, and immediates or blocks in the same places.
static bool haveSameRegisters(ArrayRef<MachineOperand> Expected, const MachineInstr &Instr) {
  auto Explicit = Instr.explicit_operands();
  return std::equal(Expected.begin(), Expected.end(), Explicit.begin(), Explicit.end(),
                    [](const MachineOperand &A, const MachineOperand &B) {
                      return A.getType() == B.getType() && (!A.isReg() || A.getReg() == B.getReg());
                    });
}

/// Up to two immediates in one word, the first in the low half.
static std::optional<uint32_t> packImmediates(ArrayRef<int64_t> Values) {
  if (Values.size() > 2 || !all_of(Values, [](int64_t Value) { return isUInt<15>(Value); }))
    return std::nullopt;
  return Values.empty() ? 0 : Values.front() | (Values.size() == 2 ? Values.back() << 16 : 0);
}

/// The values that are tried for \p Count immediates: each of a byte or of two nibbles, and of more only a few.
static std::vector<std::vector<int64_t>> trialImmediates(size_t Count) {
  std::vector<std::vector<int64_t>> Trials;
  if (Count == 1 || Count == 2) {
    for (int64_t Value = 0; Value < 256; ++Value)
      Trials.push_back(Count == 1 ? std::vector{Value} : std::vector{Value % 16, Value / 16});
    return Trials;
  }
  Trials.emplace_back(Count, 0);
  for (size_t Index = 0; Index < Count; ++Index)
    Trials.emplace_back(Count, 0)[Index] = 1;
  return Trials;
}

/// Appends an item for each case of \p Apply, or one for all: \p Prefix, the new opcode, the immediates before and
/// after.
static void addCases(Row &Items, const Row &Prefix, unsigned Opcode, size_t Count, Rewrite Apply) {
  std::vector<std::vector<int64_t>> Trials = trialImmediates(Count);
  std::vector<std::optional<Form>> Results;
  transform(Trials, std::back_inserter(Results), Apply);
  auto Add = [&](unsigned Other, uint32_t Before, uint32_t After) {
    append_range(Items, Prefix);
    // So the opcodes that only change an immediate can share a row.
    append_values(Items, Other == Opcode ? None : Other, Before, After);
  };
  unsigned First = Results[0].value_or(Form()).first;
  auto IsUnchanged = [&](size_t Index) { return Results[0] && Results[Index] == Form{First, Trials[Index]}; };
  if (all_of(seq(Trials.size()), IsUnchanged))
    return Add(First, AnyImmediates, AnyImmediates);
  if (Count > 2 && IsUnchanged(0))
    return Add(First, ZeroImmediates, ZeroImmediates);
  for (auto [Trial, Result] : zip(Trials, Results)) {
    std::optional<uint32_t> Before = packImmediates(Trial);
    if (std::optional<uint32_t> After = Result ? packImmediates(Result->second) : std::nullopt; Before && After)
      Add(Result->first, *Before, *After);
  }
}

static std::optional<Form> swapped(Probe &Asked, unsigned Opcode, unsigned First, unsigned Second,
                                   ArrayRef<int64_t> Immediates) {
  std::optional<Form> Result;
  Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
    makeVirtual(Instr, First, Second);
    setImmediates(Instr, Immediates);
    SmallVector<MachineOperand> Expected(Instr.explicit_operands());
    std::swap(Expected[First], Expected[Second]);
    if (Asked.instrInfo().findCommutedOpIndices(Instr, First, Second) &&
        Asked.instrInfo().commuteInstruction(Instr, /*NewMI=*/false, First, Second) == &Instr &&
        haveSameRegisters(Expected, Instr))
      Result = {Instr.getOpcode(), immediatesOf(Instr)};
  });
  return Result;
}

/// The swaps that `opcode.commutes` lacks, because they change more. Those of a folded load follow from its fold.
static Row swaps(Probe &Asked, const MCInstrDesc &Desc) {
  Row Items;
  if (!Desc.isCommutable() || Desc.mayLoad() || Desc.mayStore())
    return Items;
  std::vector<unsigned> Registers;
  size_t Count = 0;
  Asked.withInstr(Desc.Opcode, 0, [&](MachineInstr &Instr) {
    Count = immediatesOf(Instr).size();
    for (const MachineOperand &Operand : Instr.explicit_uses())
      if (Operand.isReg() && Operand.getReg())
        Registers.push_back(Operand.getOperandNo());
  });
  for (unsigned First : Registers) {
    for (unsigned Second : Registers) {
      if (First >= Second)
        continue;
      Row Cases;
      addCases(Cases, {First, Second}, Desc.Opcode, Count,
               [&](ArrayRef<int64_t> Values) { return swapped(Asked, Desc.Opcode, First, Second, Values); });
      if (Cases != Row{First, Second, None, AnyImmediates, AnyImmediates})
        append_range(Items, Cases);
    }
  }
  return Items;
}

static std::optional<Form> reversed(Probe &Asked, const Form &Branch, unsigned Target) {
  std::optional<Form> Result;
  const TargetInstrInfo &Instrs = Asked.instrInfo();
  withBranch(Asked, Branch.first, Target, [&](MachineInstr &Instr) {
    setImmediates(Instr, Branch.second);
    SmallVector<MachineOperand> Expected(Instr.explicit_operands());
    MachineBasicBlock &Block = *Instr.getParent();
    MachineBasicBlock *Taken = nullptr;
    MachineBasicBlock *Other = nullptr;
    SmallVector<MachineOperand> Condition;
    if (Instrs.analyzeBranch(Block, Taken, Other, Condition) || Taken != &Block || Condition.empty() ||
        Instrs.reverseBranchCondition(Condition))
      return;
    Instrs.removeBranch(Block);
    Instrs.insertBranch(Block, Taken, nullptr, Condition, DebugLoc());
    if (Block.size() == 1 && haveSameRegisters(Expected, Block.front()))
      Result = {Block.front().getOpcode(), immediatesOf(Block.front())};
  });
  return Result;
}

static Row reversals(Probe &Asked, const MCInstrDesc &Desc) {
  Row Items;
  if (!Desc.isConditionalBranch() || Desc.isPreISelOpcode() || isUnanalyzed(Asked, Desc.Opcode))
    return Items;
  for (unsigned Target = 0; Target < Desc.getNumOperands() && Items.empty(); ++Target) {
    std::optional<size_t> Count;
    withBranch(Asked, Desc.Opcode, Target, [&](MachineInstr &Instr) { Count = immediatesOf(Instr).size(); });
    if (!Count)
      continue;
    addCases(Items, {}, Desc.Opcode, *Count, [&](ArrayRef<int64_t> Values) {
      Form Own = {Desc.Opcode, Values.vec()};
      std::optional<Form> Other = reversed(Asked, Own, Target);
      // LLVM does not check that a condition exists, and reverses nonsense into nonsense.
      return Other && Other != Own && reversed(Asked, *Other, Target) == Own ? Other : std::nullopt;
    });
  }
  return Items;
}

/// Notes in \p Folds the opcode that has a stack slot in place of the operands \p Folded of \p Opcode.
static void addFold(std::vector<Row> &Folds, Probe &Asked, unsigned Opcode, ArrayRef<unsigned> Folded) {
  Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
    MachineFunction &Function = *Instr.getMF();
    const TargetRegisterClass *Class = operandClass(Function, Instr.getDesc(), Folded.front());
    if (!Class || !Instr.getOperand(Folded.front()).isReg() || !Instr.getOperand(Folded.front()).getReg())
      return;
    int Slot = Function.getFrameInfo().CreateSpillStackObject(Asked.registerInfo().getSpillSize(*Class), Align(64));
    SmallVector<MachineOperand> Expected(Instr.explicit_operands());
    // The spiller does not name a tied source.
    MachineInstr *New = Asked.instrInfo().foldMemoryOperand(Instr, Folded.take_front(), Slot);
    if (!New || !Folds[New->getOpcode()].empty() || New->getNumExplicitOperands() < Expected.size())
      return;
    unsigned Start = Folded.front();
    unsigned Length = New->getNumExplicitOperands() + Folded.size() - Expected.size();
    if (!New->getOperand(Start).isFI() || New->getDesc().implicit_defs() != Instr.getDesc().implicit_defs())
      return;
    Expected.erase(Expected.begin() + Start, Expected.begin() + Start + Folded.size());
    Expected.insert(Expected.begin() + Start, New->operands_begin() + Start, New->operands_begin() + Start + Length);
    if (haveSameRegisters(Expected, *New))
      Folds[New->getOpcode()] = {Opcode, Start, static_cast<uint32_t>(Folded.size()), Length};
  });
}

static std::vector<Row> folds(const Architecture &Arch) {
  std::unique_ptr<Probe> Asked = Probe::create({Arch.Triples.front(), "", ""});
  // Otherwise x86 keeps some loads apart for the sake of speed.
  Asked->function().getFunction().addFnAttr(Attribute::OptimizeForSize);
  Asked->function().getFunction().addFnAttr("stackrealign");
  std::vector<Row> Folds(Asked->instrInfo().getNumOpcodes());
  // Of several that fold into one opcode the first counts, so pseudos come last.
  auto Opcodes = to_vector(seq<unsigned>(Folds.size()));
  std::stable_partition(Opcodes.begin(), Opcodes.end(),
                        [&](unsigned Opcode) { return !Asked->instrInfo().get(Opcode).isPseudo(); });
  for (unsigned Opcode : Opcodes) {
    const MCInstrDesc &Desc = Asked->instrInfo().get(Opcode);
    if (!isTargetSpecificOpcode(Opcode) || Desc.isPreISelOpcode() || Desc.mayLoad() || Desc.mayStore())
      continue;
    bool IsTwoAddress = Desc.getNumOperands() > 1 && Desc.getOperandConstraint(1, MCOI::TIED_TO) == 0;
    if (IsTwoAddress)
      addFold(Folds, *Asked, Opcode, {0, 1});
    for (unsigned Index = IsTwoAddress ? 2 : 0; Index < Desc.getNumOperands(); ++Index)
      if (Desc.getOperandConstraint(Index, MCOI::TIED_TO) < 0)
        addFold(Folds, *Asked, Opcode, {Index});
  }
  return Folds;
}

/// The pattern of \p Instr, which copies \p Source to \p Result. Empty if it has another register that is no constant.
static Row movePattern(const MachineInstr &Instr, Register Result, Register Source) {
  enum Kind : uint8_t { IsResult, IsSource, IsImmediate, IsRegister };
  const TargetRegisterInfo &Info = *Instr.getMF()->getSubtarget().getRegisterInfo();
  Row Items;
  bool HasSource = false;
  for (const MachineOperand &Operand : Instr.explicit_operands()) {
    if (!Operand.isImm() && !Operand.isReg())
      return {};
    if (Operand.isImm()) {
      append_values(Items, IsImmediate, Operand.getImm());
    } else if (Operand.isDef() && Operand.getReg() == Result) {
      append_values(Items, IsResult, 0);
    } else if (Operand.isUse() && Operand.getReg() == Source) {
      append_values(Items, IsSource, 0);
      HasSource = true;
    } else if (!Operand.getReg() || Info.isConstantPhysReg(Operand.getReg())) {
      append_values(Items, IsRegister, Operand.getReg().id());
    } else {
      return {};
    }
  }
  return HasSource && Items[0] == IsResult && Instr.getDesc().implicit_defs().empty() ? Items : Row();
}

static std::vector<Row> moves(Probe &Asked) {
  const TargetInstrInfo &Instrs = Asked.instrInfo();
  std::vector<Row> Moves(Instrs.getNumOpcodes());
  for (unsigned Opcode = 0; Opcode < Moves.size(); ++Opcode) {
    const MCInstrDesc &Desc = Instrs.get(Opcode);
    if (!isTargetSpecificOpcode(Opcode) || Desc.getNumDefs() != 1 || Desc.mayLoad() || Desc.mayStore() ||
        Desc.isPreISelOpcode())
      continue;
    // Some are copies only where both sources are one register.
    for (bool HasOneSource : {false, true}) {
      Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
        if (HasOneSource && Desc.getNumOperands() > 2 && Instr.getOperand(1).isReg() && Instr.getOperand(2).isReg())
          Instr.getOperand(2).setReg(Instr.getOperand(1).getReg());
        if (std::optional<DestSourcePair> Copy = Instrs.isCopyInstr(Instr); Copy && Moves[Opcode].empty())
          Moves[Opcode] = movePattern(Instr, Copy->Destination->getReg(), Copy->Source->getReg());
      });
    }
  }
  for (const TargetRegisterClass *Class : Asked.registerInfo().regclasses()) {
    if (!Class->isAllocatable() || Class->getNumRegs() < 8)
      continue;
    Asked.withInstr(TargetOpcode::FENTRY_CALL, 0, [&](MachineInstr &Mark) {
      MCRegister Result = Class->getRegister(2);
      MCRegister Source = Class->getRegister(3);
      MachineBasicBlock &Block = *Mark.getParent();
      Instrs.copyPhysReg(Block, Mark, DebugLoc(), Result, Source, /*KillSrc=*/false);
      // A class that the subtarget lacks gets whatever follows an `llvm_unreachable`.
      const MachineInstr &Move = Block.front();
      const TargetRegisterClass *Written = operandClass(*Block.getParent(), Move.getDesc(), 0);
      if (Block.size() == 2 && Written && Written->contains(Result) && Moves[Move.getOpcode()].empty())
        Moves[Move.getOpcode()] = movePattern(Move, Result, Source);
    });
  }
  return Moves;
}

void addEquivalents(Description &Out, const Architecture &Arch) {
  QuietErrors Quiet;
  std::unique_ptr<Probe> Asked = Probe::create({Arch.Triples.front(), "", ""});
  for (unsigned Opcode = 0; Opcode < Asked->instrInfo().getNumOpcodes(); ++Opcode) {
    Out.add("opcode.swaps", swaps(*Asked, Asked->instrInfo().get(Opcode)));
    Out.add("opcode.reversals", reversals(*Asked, Asked->instrInfo().get(Opcode)));
  }
  for (const Row &Move : moves(*Asked))
    Out.add("opcode.moves", Move);
  for (const Row &Fold : folds(Arch))
    Out.add("opcode.folds", Fold);
}

} // namespace extractor
