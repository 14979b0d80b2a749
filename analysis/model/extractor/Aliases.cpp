// Aliases that need two operands to be the same register, such as `ror` for `extr`.

#include "Learner.h"
#include "Tokens.h"

using namespace llvm;

namespace extractor {

/// Two ordinary registers for each of two variables that \p Values does not have.
static std::optional<std::pair<Operand, Operand>> spares(const Variable &First, const Variable &Second,
                                                         const Operands &Values) {
  auto Spare = [&](const Variable &One, Operand Taken) -> std::optional<Operand> {
    // Special registers lie at the ends of the numbering.
    ArrayRef<Operand> All = One.Values;
    for (size_t Position : seq(All.size())) {
      Operand Value = All[(All.size() / 2 + Position) % All.size()];
      if (Value != Taken && Value.Number && !is_contained(Values, Value))
        return Value;
    }
    return std::nullopt;
  };
  std::optional<Operand> One = Spare(First, {});
  std::optional<Operand> Other = One ? Spare(Second, *One) : std::nullopt;
  return One && Other ? std::optional(std::pair(*One, *Other)) : std::nullopt;
}

/// The text for \p Values if LLVM did not notice that two of them are equal. It is pieced together from texts in which
/// they differ.
static Text printUnnoticed(const Problem &Whole, const Variable &First, const Variable &Second,
                           const Operands &Values) {
  auto Spares = First.get(Values) == Second.get(Values) ? spares(First, Second, Values) : std::nullopt;
  if (!Spares)
    return Whole.Print(Values);
  Operands Changed = Values;
  Second.set(Changed, Spares->second);
  std::string WithFirst = Whole.Print(Changed).value_or("");
  First.set(Changed, Spares->first);
  std::string WithNeither = Whole.Print(Changed).value_or("");
  Second.set(Changed, Second.get(Values));
  std::string WithSecond = Whole.Print(Changed).value_or("");
  auto Firsts = tokenize(WithFirst);
  auto Neithers = tokenize(WithNeither);
  auto Seconds = tokenize(WithSecond);
  if (Firsts.empty() || Firsts.size() != Neithers.size() || Seconds.size() != Neithers.size())
    return Whole.Print(Values);
  std::string Pieced;
  for (auto [One, Neither, Other] : zip(Firsts, Neithers, Seconds)) {
    // The spares have made the operands trade places, as x86 does for a shorter encoding.
    if (One != Neither && Other != Neither)
      return Whole.Print(Values);
    Pieced += One != Neither ? One : Other;
  }
  return Pieced;
}

static bool noticesEquality(const Problem &Whole, const Variable &First, const Variable &Second) {
  Operand Shared = First.get(Whole.Base);
  if (Shared.Is != Operand::Register || Shared.Number == 0 || !binary_search(Second.Values, Shared))
    return false;
  auto Notices = [&](Operands Values) {
    Second.set(Values, Shared);
    return Whole.Print(Values) != printUnnoticed(Whole, First, Second, Values);
  };
  // A third register may have to be the same too.
  return Notices(Whole.Base) || any_of(Whole.Variables, [&](const Variable &Third) {
           Operands Values = Whole.Base;
           Third.set(Values, Shared);
           return binary_search(Third.Values, Shared) && Notices(Values);
         });
}

/// Goes through the pairs of variables from the number \p Pair on.
static Node learnFrom(Learner &Self, const Problem &Whole, size_t Pair) {
  size_t Count = Whole.Variables.size();
  for (; Pair < Count * Count; ++Pair) {
    const Variable &First = Whole.Variables[Pair / Count];
    const Variable &Second = Whole.Variables[Pair % Count];
    if (First.Index >= Second.Index || !noticesEquality(Whole, First, Second))
      continue;
    Problem Equal = Whole;
    Equal.Variables[Pair % Count].Values = {Second.get(Whole.Base)};
    Equal.Print = [&](Operands Values) {
      Second.set(Values, First.get(Values));
      return Whole.Print(Values);
    };
    Problem Distinct = Whole;
    Distinct.Print = [&](const Operands &Values) { return printUnnoticed(Whole, First, Second, Values); };
    Node Then = learnFrom(Self, Equal, Pair + 1);
    return Self.Store.same(First.Index, Second.Index, Then, learnFrom(Self, Distinct, Pair + 1));
  }
  return Self.learn(Whole);
}

Node Learner::learnOpcode(const Problem &Whole) {
  // A field does not see the bits above its operand's width.
  std::vector<Node> Parts;
  std::map<unsigned, unsigned> Widths;
  for (const Variable &One : Whole.Variables)
    if (One.Mask)
      Widths[One.Index] = One.Width;
  for (auto [Index, Width] : Widths) {
    Case Fitting = {Operand::Immediate, Width >= 8 ? minIntN(Width) : 0, maxIntN(Width + 1), Store.text("")};
    Parts.push_back(Store.select(Index, 0, Store.cases(Fitting)));
  }
  Parts.push_back(learnFrom(*this, Whole, 0));
  return Store.sequence(Parts);
}

} // namespace extractor
