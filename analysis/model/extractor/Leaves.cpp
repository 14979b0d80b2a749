// The template of a piece of text that depends on one variable.

#include "Learner.h"
#include "Tokens.h"

using namespace llvm;

namespace extractor {

/// More runs than this are smaller as a table.
static constexpr size_t MostRuns = 24;
/// In a larger table, only the entries of the rarer shapes are kept, such as the system registers that have names.
static constexpr size_t LargestTable = 1 << 13;
static constexpr size_t MostOfOneShape = 400;

static bool isDense(ArrayRef<Point> Points) {
  return static_cast<uint64_t>(Points.back().Key) - Points.front().Key < 16 * Points.size();
}

static void dropCommonShapes(std::vector<Point> &Points) {
  std::map<std::string, size_t> Counts;
  for (const Point &Entry : Points)
    ++Counts[shapeOf(Entry.Printed.value_or(""))];
  for (Point &Entry : Points)
    if (Counts[shapeOf(Entry.Printed.value_or(""))] > MostOfOneShape)
      Entry.Printed.reset();
}

/// Where a printer gives up on an operand's fields, it prints the whole number, which costs much and tells nothing.
static void dropBareNumbers(std::vector<Point> &Points) {
  for (Point &Entry : Points)
    if (Entry.Printed && shapeOf(*Entry.Printed) == " 0" && *Entry.Printed != " " + std::to_string(Entry.Key))
      Entry.Printed.reset();
}

static void addImmediates(std::vector<Case> &Cases, Templates &Store, std::vector<Point> Points) {
  std::vector<Run> Runs = findRuns(Points);
  if (Runs.size() > MostRuns && isDense(Points)) {
    if (Points.size() > LargestTable)
      dropCommonShapes(Points);
    dropBareNumbers(Points);
    return Cases.push_back({Operand::Immediate, Points.front().Key, Points.back().Key, Store.table(Points)});
  }
  for (const auto &[Covered, Rule] : Runs)
    if (Node Then = Rule ? Store.number(*Rule) : Store.text(Covered.front().Printed); Then != None)
      Cases.push_back({Operand::Immediate, Covered.front().Key, Covered.back().Key, Then});
}

/// The text before and after \p Name in \p Printed.
static std::optional<std::pair<std::string, std::string>> around(const Text &Printed, StringRef Name) {
  size_t At = Printed ? findWord(*Printed, Name) : StringRef::npos;
  if (!Printed || At == StringRef::npos)
    return std::nullopt;
  return std::pair(Printed->substr(0, At), Printed->substr(At + Name.size()));
}

/// For registers that are not printed by their names, such as `v0.4s` for `q0`.
static void addRegisterTable(std::vector<Case> &Cases, Templates &Store, const Problem &Posed,
                             std::vector<Point> Points) {
  const Variable &Only = Posed.Variables.front();
  if (Only.Sampled) {
    Points.resize(Points.front().Key == 0);
    for (MCPhysReg Reg : *Only.Sampled)
      Points.push_back({Reg, Posed.printWith(Only, {Operand::Register, Reg})});
    sort(Points, [](const Point &A, const Point &B) { return A.Key < B.Key; });
  }
  // A virtual register stands for all that differs between ordinary ones.
  std::string Base = Posed.Print(Posed.Base).value_or("");
  std::optional<Region> Varying;
  for (const Point &Entry : Points)
    if (Entry.Printed && shapeOf(*Entry.Printed) == shapeOf(Base))
      include(Varying, changedRegion(Base, *Entry.Printed));
  Region Name = Varying.value_or(Region{0, Base.size()});
  Name.Begin += StringRef(Base).substr(Name.Begin).starts_with(" ");
  Cases.push_back({Operand::Register, VirtualRegister, VirtualRegister,
                   Store.name(StringRef(Base).take_front(Name.Begin), StringRef(Base).substr(Name.End))});

  for (ArrayRef<Point> Rest = Points; !Rest.empty();) {
    size_t Count = 1;
    while (Count < Rest.size() && Rest[Count].Key - Rest[Count - 1].Key <= 16)
      ++Count;
    Cases.push_back({Operand::Register, Rest[0].Key, Rest[Count - 1].Key, Store.table(Rest.take_front(Count))});
    Rest = Rest.drop_front(Count);
  }
}

static void addRegisters(std::vector<Case> &Cases, Learner &Self, const Problem &Posed, std::vector<Point> Points) {
  auto Frame = [&](const Point &Entry) {
    std::string Name = Self.Asked.name({Operand::Register, Entry.Key});
    return markName(Entry.Printed.value_or(""), Name, Posed.Variables.front().Index);
  };
  std::map<std::string, size_t> Votes;
  for (const Point &Entry : Points)
    if (Entry.Printed && Frame(Entry) != Entry.Printed)
      ++Votes[Frame(Entry)];
  auto Winner = max_element(Votes, less_second());
  size_t Printed = count_if(Points, [](const Point &Entry) { return Entry.Key != 0 && Entry.Printed; });
  if (Winner == Votes.end() || 2 * Winner->second <= Printed)
    return addRegisterTable(Cases, Self.Store, Posed, std::move(Points));
  for (const Point &Entry : Points)
    if (Frame(Entry) != Winner->first)
      Cases.push_back({Operand::Register, Entry.Key, Entry.Key, Self.Store.text(Entry.Printed)});
  Cases.push_back({Operand::Register, 1, VirtualRegister, Self.Store.text(Winner->first)});
}

Node Learner::leaf(const Problem &Posed) {
  const Variable &Only = Posed.Variables.front();
  std::vector<Case> Cases;
  std::vector<Point> Immediates;
  std::vector<Point> Registers;
  for (Operand Value : Only.Values) {
    Text Printed = Posed.printWith(Only, Value);
    if (Value.Is == Operand::Immediate || Value.Is == Operand::Register)
      (Value.Is == Operand::Immediate ? Immediates : Registers).push_back({Only.key(Value), Printed});
    else if (auto Frame = around(Printed, Asked.name(Value)))
      Cases.push_back({Value.Is, Value.Number, Value.Number == 2 ? INT64_MAX : Value.Number,
                       Store.name(Frame->first, Frame->second)});
  }
  if (!Registers.empty())
    addRegisters(Cases, *this, Posed, std::move(Registers));
  if (!Immediates.empty())
    addImmediates(Cases, Store, std::move(Immediates));
  return Store.select(Only.Index, Only.Mask, Store.cases(Cases));
}

} // namespace extractor
