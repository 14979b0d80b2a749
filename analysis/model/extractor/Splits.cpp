// Variables that decide a piece of text together. The values of one are sorted into classes that act alike, and the
// piece is learnt again for each class.

#include "Learner.h"
#include "Tokens.h"
#include "llvm/ADT/StringExtras.h"
#include <random>

using namespace llvm;

namespace extractor {

/// Fields of one operand that have no more bits than this are joined, and become a table.
static constexpr int WidestJoined = 12;
/// A split into more classes is given up.
static constexpr size_t MostClasses = 64;
static constexpr size_t RandomContexts = 6;

using Classes = std::vector<std::vector<Operand>>;

static void joinFields(std::vector<Variable> &Variables) {
  std::map<unsigned, uint32_t> Masks;
  for (const Variable &One : Variables)
    Masks[One.Index] |= One.Mask;
  std::vector<Variable> Joined;
  for (const Variable &One : Variables) {
    uint32_t Mask = Masks[One.Index];
    // A field that an earlier split has narrowed must stay as it is.
    auto IsNarrowed = [&](const Variable &Other) {
      return Other.Index == One.Index && Other.Values.size() != size_t{1} << popcount(Other.Mask);
    };
    if (!One.Mask || Mask == One.Mask || popcount(Mask) > WidestJoined || any_of(Variables, IsNarrowed))
      Joined.push_back(One);
    else if (none_of(Joined, [&](const Variable &Other) { return Other.Index == One.Index; }))
      Joined.push_back(Variable::field(One.Index, Mask, One.Width));
  }
  Variables = std::move(Joined);
}

static std::vector<Operands> contextsOf(const Problem &Posed) {
  std::vector<Operands> Contexts = {Posed.Base};
  std::minstd_rand Random;
  for (size_t Count = 0; Count < Posed.Witnesses.size() + RandomContexts; ++Count) {
    Operands Values = Posed.Base;
    for (const Variable &One : Posed.Variables) {
      if (Count < Posed.Witnesses.size() && binary_search(One.Values, One.get(Posed.Witnesses[Count])))
        One.set(Values, One.get(Posed.Witnesses[Count]));
      else if (Count >= Posed.Witnesses.size() && !One.hasRegisters())
        One.set(Values, One.Values[Random() % One.Values.size()]);
    }
    if (!is_contained(Contexts, Values))
      Contexts.push_back(Values);
  }
  return Contexts;
}

// Coarser shapes, for an operand with many names, or one that may show in the mnemonic.
static std::string countOperands(StringRef Line) { return utostr(Line.count(',')); }
static std::string outlineOf(StringRef Line) {
  return shapeOf(Line.contains(' ') ? Line.split(' ').first : "") + countOperands(Line);
}

/// Values act alike if their texts have the same \p Shape, their own names aside.
static Classes classify(Printer &Asked, const Problem &Posed, const Variable &Sorted, ArrayRef<Operands> Contexts,
                        std::string (*Shape)(StringRef)) {
  Numbering<std::string> Signatures;
  Classes Found;
  for (Operand Value : Sorted.Values) {
    std::string Name = Asked.name(Value);
    std::string Signature(1, static_cast<char>(Value.Is));
    for (Operands Context : Contexts) {
      Sorted.set(Context, Value);
      Signature += Shape(markName(Posed.Print(Context).value_or("?"), Name, Sorted.Index)) + '\n';
    }
    uint32_t Class = Signatures.number(Signature);
    if (Class > MostClasses)
      return {};
    Found.resize(Signatures.values().size());
    Found[Class].push_back(Value);
  }
  return Found;
}

static Classes classesOf(Printer &Asked, const Problem &Posed, const Variable &Sorted, ArrayRef<Operands> Contexts) {
  auto IsNumber = [](const Variable &One) { return !One.hasRegisters() && One.Values.size() > 8; };
  bool IsFew = !Sorted.hasRegisters() && Sorted.Values.size() <= MostClasses;
  // Two numbers may be compared with each other, as in a bit-field alias, which no sample of contexts shows in full.
  if (!IsFew || !IsNumber(Sorted) || count_if(Posed.Variables, IsNumber) == 1)
    for (auto *Shape : {countOperands, outlineOf, shapeOf})
      if (Classes Found = classify(Asked, Posed, Sorted, Contexts, Shape); Found.size() > 1)
        return Found;
  Classes Singles;
  for (Operand Value : IsFew ? ArrayRef(Sorted.Values) : ArrayRef<Operand>())
    Singles.push_back({Value});
  return Singles;
}

/// A register that is printed on both sides of other operands is held fixed, and marked wherever it stands.
static Node learnAroundRepeat(Learner &Self, Problem Posed) {
  std::string Base = Posed.Print(Posed.Base).value_or("");
  auto Repeated = find_if(Posed.Variables, [&](const Variable &One) {
    std::string Marked = markName(Base, Self.Asked.name(One.get(Posed.Base)), One.Index);
    return count(Marked, OperandMark) > count(Base, OperandMark) + 1;
  });
  if (Repeated == Posed.Variables.end())
    return None;
  Operand Fixed = Repeated->get(Posed.Base);
  Posed.Print = [Print = Posed.Print, Name = Self.Asked.name(Fixed), Index = Repeated->Index](const Operands &Values) {
    Text Printed = Print(Values);
    return Printed ? markName(*Printed, Name, Index) : Printed;
  };
  Posed.Variables.erase(Repeated);
  for (Variable &Other : Posed.Variables)
    if (Other.Values.size() > 1)
      erase(Other.Values, Fixed);
  return Self.learn(std::move(Posed));
}

Node Learner::split(Problem Posed) {
  joinFields(Posed.Variables);
  if (Posed.Variables.size() == 1)
    return leaf(Posed);
  std::vector<Operands> Contexts = contextsOf(Posed);
  size_t Chosen = 0;
  Classes Best;
  for (auto [Member, Sorted] : enumerate(Posed.Variables))
    if (Best.size() != 2)
      if (Classes Found = classesOf(Asked, Posed, Sorted, Contexts);
          Found.size() > 1 && (Best.empty() || Found.size() < Best.size())) {
        Chosen = Member;
        Best = std::move(Found);
      }
  if (Best.empty())
    return learnAroundRepeat(*this, std::move(Posed));

  Variable &Sorted = Posed.Variables[Chosen];
  auto Registers = [](const std::vector<Operand> &Class) {
    return Class.back().Is == Operand::Register && Class.back().Number != 0 ? Class.size() : 0;
  };
  // Where registers do not all act alike, a sample of them is not enough.
  if (Sorted.Sampled && count_if(Best, Registers) > 1) {
    Sorted.addAllMembers();
    return split(std::move(Posed));
  }
  // The largest class of registers also has those that were not tried, and the virtual ones.
  auto Ordinary = max_element(Best, [&](const auto &A, const auto &B) { return Registers(A) < Registers(B); });
  Node Default = None;
  std::map<Operand, Node> Results;
  for (const std::vector<Operand> &Class : Best) {
    bool IsOrdinary = &Class == &*Ordinary && Registers(Class);
    Problem Narrowed = Posed;
    Narrowed.Variables[Chosen].Values = Class;
    Narrowed.Variables[Chosen].Sampled = IsOrdinary ? Sorted.Sampled : nullptr;
    Node Learnt = learn(std::move(Narrowed));
    Default = IsOrdinary ? Learnt : Default;
    for (Operand Value : IsOrdinary ? ArrayRef<Operand>() : ArrayRef(Class))
      Results[Value] = Learnt;
  }

  std::vector<Case> Cases;
  for (auto [Value, Learnt] : Results) {
    int64_t Key = Sorted.key(Value);
    // The gaps between immediates were not tried, but those between registers are ordinary ones.
    if (!Cases.empty() && Cases.back().Is == Value.Is && Cases.back().Then == Learnt &&
        (Value.Is == Operand::Immediate || (Value.Is == Operand::Register && Cases.back().Last + 1 == Key)))
      Cases.back().Last = Key;
    else
      Cases.push_back({Value.Is, Key, Value == Operand{Operand::List, 2} ? INT64_MAX : Key, Learnt});
  }
  if (Default != None)
    Cases.push_back({Operand::Register, 1, VirtualRegister, Default});
  return Store.select(Sorted.Index, Sorted.Mask, Store.cases(Cases));
}

} // namespace extractor
