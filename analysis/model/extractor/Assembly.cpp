// The template of each opcode in each dialect.

#include "Dialects.h"
#include "Learner.h"
#include "Sections.h"
#include "Tokens.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace extractor {
namespace {

struct Session {
  Templates Store;
  Numbering<std::string> Mnemonics;
  std::map<Fingerprint, Node> Known;
};

} // namespace

/// The template of an opcode that is no single instruction.
static constexpr Node NoInstruction = None - 1;
/// Opcodes with fewer operands are quick to learn, and have aliases that a fingerprint could miss.
static constexpr size_t FewestOperandsShared = 5;

/// What takes more questions stays unknown. PowerPC's rotations would take more room than all its other opcodes.
static size_t mostQuestions(const Triple &TT) { return TT.isPPC() ? 50'000 : 1'000'000; }

static bool sharesTemplates(const Triple &TT, const Operands &Plain) {
  return TT.isAMDGCN() || ((TT.isX86() || TT.isRISCV()) && Plain.size() >= FewestOperandsShared);
}

/// The template and the mnemonic of the opcode that \p Asked has selected.
static std::pair<Node, uint32_t> learnSelected(Session &State, Printer &Asked, const Operands &Plain) {
  Text First = Asked.print(Plain);
  // ARM puts the condition before a type suffix.
  std::string Mnemonic =
      First.value_or("").substr(0, First.value_or("").find_first_of(isArm(Asked.triple()) ? " ." : " "));
  size_t Questions = 0;
  size_t MostQuestions = mostQuestions(Asked.triple());
  auto Print = [&](const Operands &Values) {
    Text Printed = ++Questions <= MostQuestions ? Asked.print(Values) : std::nullopt;
    if (Printed && !Mnemonic.empty() && StringRef(*Printed).starts_with(Mnemonic))
      Printed->replace(0, Mnemonic.size(), 1, MnemonicMark);
    return Printed;
  };
  Problem Whole{Print, {}, Plain, {}};
  Learner Self{Asked, State.Store, sharesTemplates(Asked.triple(), Plain) ? &State.Known : nullptr};
  auto Learn = [&] {
    Node Root = Self.learnOpcode(Whole);
    return Questions <= MostQuestions ? Root : None;
  };
  auto Examine = [&] {
    Whole.Variables = findVariables(Asked, Plain);
    // Only AMDGPU has many dialects to share between.
    return Asked.triple().isAMDGCN() ? Self.remembered([&] { return fullFingerprint(Whole); }, Learn) : Learn();
  };
  Node Learnt = Self.remembered([&] { return quickFingerprint(Asked, Whole); }, Examine);
  return {Learnt == None && !First ? NoInstruction : Learnt, State.Mnemonics.number(Mnemonic)};
}

/// How each combination of target flags wraps a symbol. False if \p Values have none.
static bool addSymbolForms(Description &Out, Printer &Asked, const Operands &Values) {
  std::string Bare = Asked.print(Values).value_or("");
  size_t At = Bare.find(SymbolName);
  if (At == std::string::npos)
    return false;
  const TargetInstrInfo &Info = Asked.probe().instrInfo();
  SmallVector<std::pair<unsigned, const char *>> Directs(Info.getSerializableDirectMachineOperandTargetFlags());
  SmallVector<std::pair<unsigned, std::string>> Combinations;
  Directs.emplace_back(0, "");
  auto Extended = [](const std::string &Names, const char *Name) { return Names.empty() ? Name : Names + "," + Name; };
  for (auto [Direct, Name] : Directs) {
    Combinations.emplace_back(Direct, Name);
    auto Bitmasks = Info.getSerializableBitmaskMachineOperandTargetFlags();
    for (auto [Position, Bitmask] : enumerate(Bitmasks)) {
      std::string Names = Extended(Name, Bitmask.second);
      Combinations.emplace_back(Direct | Bitmask.first, Names);
      for (auto [Second, SecondName] : Bitmasks.drop_front(Position + 1))
        Combinations.emplace_back(Direct | Bitmask.first | Second, Extended(Names, SecondName));
    }
  }
  for (const auto &[Flags, Names] : Combinations) {
    std::string Printed = Asked.print(Values, Flags).value_or("");
    StringRef Form = replacement(Bare, {At, At + SymbolName.size()}, Printed).value_or("");
    if (auto [Before, After] = Form.split(SymbolName); Form.contains(SymbolName) && !Form.contains(".L"))
      Out.addName("assembly.symbols", Names + "=" + Before.str() + MnemonicMark + After.str());
  }
  return true;
}

void addAssembly(Description &Out, StringRef Name, const Architecture &Arch) {
  QuietErrors Quiet;
  std::vector<Dialect> Dialects = findDialects(Name, Arch.Triples.front());
  if (Dialects.empty())
    return;
  for (const Dialect &One : Dialects)
    Out.addName("assembly.dialects", One.Choice.Needs);
  const TargetInstrInfo &Info = Dialects.front().Subtarget->instrInfo();
  BitVector Encodings = findEncodings(Dialects);
  Out.add("opcode.encodings", makeSet(Encodings.size(), [&](unsigned Opcode) { return Encodings[Opcode]; }));

  Session State;
  bool HasSymbolForms = false;
  for (unsigned Opcode = 0; Opcode < Info.getNumOpcodes(); ++Opcode) {
    Row Roots;
    Row Mnemonics;
    for (const auto &[Choice, Subtarget, Asked] : Dialects) {
      if (!isPrintable(Info.get(Opcode)) || Encodings[Opcode])
        break;
      Operands Plain = plainOperands(*Subtarget, Opcode);
      bool IsOne = Asked->select(Opcode, Plain).has_value();
      auto [Root, Mnemonic] = IsOne ? learnSelected(State, *Asked, Plain) : std::pair(NoInstruction, 0U);
      Roots.push_back(Root);
      Mnemonics.push_back(Mnemonic);
      if (IsOne && !HasSymbolForms && Info.get(Opcode).isBranch())
        HasSymbolForms = addSymbolForms(Out, *Asked, Plain);
    }
    Out.add("opcode.templates", Roots);
    Out.add("opcode.mnemonics", Mnemonics);
  }
  State.Store.write(Out);
  for (const std::string &Mnemonic : State.Mnemonics.values())
    Out.addName("assembly.mnemonics", Mnemonic);
  for (unsigned Reg = 0; Reg < Dialects.front().Subtarget->registerInfo().getNumRegs(); ++Reg) {
    auto Names = map_to_vector(Dialects, [&](const Dialect &One) { return One.Asked->name({Operand::Register, Reg}); });
    Out.addName("assembly.registers", all_equal(Names) ? Names.front() : join(Names, "\t"));
  }
}

} // namespace extractor
