// Cuts a text into regions that depend on different variables. Changing one variable at a time gives the regions.
// Changing many at once tests them, and each failure joins the regions of the variables that cause it.

#include "Learner.h"
#include "Tokens.h"
#include <random>
#include <set>

using namespace llvm;

namespace extractor {
namespace {

/// Variables that decide one region of the base text.
struct Cluster {
  SmallVector<size_t> Members;
  Region Part;
};

class Regions {
public:
  Regions(const Problem &Posed, std::string Base) : Posed(Posed), Base(std::move(Base)) {}

  void vary(Printer &Asked, size_t Member);
  /// The operands on which the regions failed.
  std::vector<Operands> test();

  const Problem &Posed;
  const std::string Base;
  /// In text order.
  std::vector<Cluster> Clusters;

private:
  void add(Cluster New);
  bool predicts(const Operands &Values);
  bool check(Operands &Values);

  /// For each variable, a value for each shape of text, and those that aliases often ask for.
  std::vector<std::vector<Operand>> Notable;
  std::vector<Operand> Shortest;
  /// The texts with the variables of one cluster changed.
  std::map<Operands, Text> Remembered;
};

} // namespace

/// Enough to meet a combination of three special values, as in `jalr zero, 0(ra)`.
static constexpr size_t MostTests = 600;
static constexpr size_t FewestTests = 24;
/// A variable that has more values is not tried in full for its region.
static constexpr size_t MostTried = 1 << 10;

void Regions::add(Cluster New) {
  auto Touches = [&](const Cluster &Old) {
    return Old.Part.collides(New.Part) || is_contained(New.Members, Old.Members.front()) ||
           any_of(New.Members, [&](size_t Member) { return is_contained(Old.Members, Member); });
  };
  for (auto Old = find_if(Clusters, Touches); Old != Clusters.end(); Old = find_if(Clusters, Touches)) {
    New.Part.include(Old->Part);
    append_range(New.Members, Old->Members);
    Clusters.erase(Old);
  }
  sort(New.Members);
  New.Members.erase(llvm::unique(New.Members), New.Members.end());
  Clusters.insert(partition_point(Clusters, [&](const Cluster &Old) { return Old.Part < New.Part; }), New);
}

void Regions::vary(Printer &Asked, size_t Member) {
  const Variable &Varied = Posed.Variables[Member];
  std::optional<Region> Part;
  std::set<std::string> Shapes;
  Notable.emplace_back();
  Shortest.push_back(Varied.get(Posed.Base));
  size_t LeastSize = Base.size();
  size_t Stride = Varied.Values.size() / MostTried | 1;
  for (size_t Position = 0; Position < Varied.Values.size(); Position += Stride) {
    Operand Value = Varied.Values[Position];
    Text Printed = Posed.printWith(Varied, Value);
    if (!Printed)
      continue;
    bool IsSmall = Value.Is != Operand::Register && Value.Number >= -1 && Value.Number <= 1;
    if (Shapes.insert(shapeOf(*Printed)).second || IsSmall)
      Notable.back().push_back(Value);
    if (Printed->size() < LeastSize) {
      LeastSize = Printed->size();
      Shortest.back() = Value;
    }
    include(Part, changedRegion(Base, *Printed));
  }
  if (Notable.back().empty())
    Notable.back().push_back(Shortest.back());
  // A symbol or a list stands for others, whether it varies here or not.
  Operand Own = Varied.get(Posed.Base);
  std::string Name = Own.Is == Operand::Symbol || Own.Is == Operand::List ? Asked.name(Own) : "";
  if (size_t At = findWord(Base, Name); At != StringRef::npos)
    include(Part, Region{At, At + Name.size()});
  if (Part)
    add({{Member}, *Part});
}

bool Regions::predicts(const Operands &Values) {
  Text Actual = Posed.Print(Values);
  if (!Actual)
    return true;
  std::string Expected;
  size_t Copied = 0;
  for (const auto &[Members, Part] : Clusters) {
    Operands Alone = Posed.Base;
    for (size_t Member : Members)
      Posed.Variables[Member].set(Alone, Posed.Variables[Member].get(Values));
    auto [Entry, IsNew] = Remembered.try_emplace(Alone);
    Text &Line = Entry->second;
    if (IsNew)
      Line = Alone == Values ? Actual : Posed.Print(Alone);
    // Such operands get no text, which is not wrong.
    if (!Line)
      return true;
    std::optional<StringRef> Piece = replacement(Base, Part, *Line);
    if (!Piece)
      return false;
    Expected.append(Base, Copied, Part.Begin - Copied).append(*Piece);
    Copied = Part.End;
  }
  return Expected.append(Base, Copied) == *Actual;
}

/// If the regions fail on \p Values, reduces those to the changes that matter, and mends the regions.
bool Regions::check(Operands &Values) {
  if (predicts(Values))
    return true;
  Cluster Joined;
  for (auto [Member, Changed] : enumerate(Posed.Variables)) {
    Operands Fewer = Values;
    Changed.set(Fewer, Changed.get(Posed.Base));
    if (Fewer != Values && !predicts(Fewer))
      Values = Fewer;
    else if (Fewer != Values)
      Joined.Members.push_back(Member);
  }
  Joined.Part = changedRegion(Base, Posed.Print(Values).value_or("")).value_or(Region{0, Base.size()});
  if (!Joined.Members.empty())
    add(Joined);
  return false;
}

std::vector<Operands> Regions::test() {
  std::vector<Operands> Failures;
  auto Try = [&](function_ref<Operand(size_t)> Choose) {
    Operands Values = Posed.Base;
    for (auto [Member, Changed] : enumerate(Posed.Variables))
      Changed.set(Values, Choose(Member));
    // One test can show several faults.
    Operands Reduced = Values;
    for (size_t Round = 0; Round < Posed.Variables.size() && !check(Reduced); ++Round)
      Failures.push_back(std::exchange(Reduced, Values));
  };
  for (const Operands &Witness : Posed.Witnesses)
    Try([&](size_t Member) {
      const Variable &Changed = Posed.Variables[Member];
      return Changed.get(binary_search(Changed.Values, Changed.get(Witness)) ? Witness : Posed.Base);
    });
  Try([&](size_t Member) { return Shortest[Member]; });

  size_t Combinations = 3;
  for (const std::vector<Operand> &Values : Notable)
    Combinations = std::min(MostTests, Combinations * Values.size());
  std::minstd_rand Random;
  for (size_t Count = 0; Count < Combinations + FewestTests; ++Count)
    Try([&](size_t Member) {
      const std::vector<Operand> &Pool = Random() % 5 ? Notable[Member] : Posed.Variables[Member].Values;
      return Pool[Random() % Pool.size()];
    });
  return Failures;
}

/// Gives each variable a value of its own, such that as many modifiers as possible are printed.
static Text chooseBase(Problem &Posed) {
  for (const Variable &Changed : Posed.Variables) {
    auto IsFree = [&](Operand Value) { return Value.Number > 0 && !is_contained(Posed.Base, Value); };
    auto Free = find_if(Changed.Values, IsFree);
    if (!binary_search(Changed.Values, Changed.get(Posed.Base)))
      Changed.set(Posed.Base, Free == Changed.Values.end() ? Changed.Values.front() : *Free);
  }
  Text Best = Posed.Print(Posed.Base);
  size_t Most = Best ? tokenize(*Best).size() : 0;
  for (const Variable &Changed : Posed.Variables) {
    if (Best && Changed.hasRegisters())
      continue;
    auto IsPositive = [](Operand Value) { return Value.Number >= 0 && Value.Is != Operand::Symbol; };
    for (Operand Value : ArrayRef(Changed.Values).drop_until(IsPositive).take_while(IsPositive).take_front(16)) {
      Text Printed = Posed.printWith(Changed, Value);
      if (size_t Count = Printed ? tokenize(*Printed).size() : 0; Count > Most) {
        Most = Count;
        Best = Printed;
        Changed.set(Posed.Base, Value);
      }
    }
  }
  return Best;
}

Node Learner::learn(Problem Posed) {
  Text Base = chooseBase(Posed);
  if (!Base)
    return None;
  Regions Found(Posed, *Base);
  for (size_t Member : seq(Posed.Variables.size()))
    Found.vary(Asked, Member);
  std::vector<Operands> Witnesses = Posed.Variables.size() > 1 ? Found.test() : std::vector<Operands>();

  std::vector<Node> Parts;
  size_t Copied = 0;
  for (const Cluster &One : Found.Clusters) {
    auto Print = [&](const Operands &Values) -> Text {
      Text Printed = Posed.Print(Values);
      std::optional<StringRef> Piece = Printed ? replacement(*Base, One.Part, *Printed) : std::nullopt;
      return Piece ? Text(*Piece) : std::nullopt;
    };
    Problem Inner{Print, {}, Posed.Base, Witnesses};
    for (size_t Member : One.Members)
      Inner.Variables.push_back(Posed.Variables[Member]);
    Parts.push_back(Store.text(Base->substr(Copied, One.Part.Begin - Copied)));
    auto Split = [&] { return split(Inner); };
    bool IsCostly = Inner.Variables.size() > 1 && !Asked.triple().isRISCV();
    Parts.push_back(IsCostly ? remembered([&] { return fullFingerprint(Inner); }, Split) : Split());
    Copied = One.Part.End;
  }
  Parts.push_back(Store.text(Base->substr(Copied)));
  return Store.sequence(Parts);
}

} // namespace extractor
