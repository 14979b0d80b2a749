// A node refers only to earlier ones, so a template has no cycle.

#include "Templates.h"
#include "Tokens.h"

using namespace llvm;

namespace extractor {

static constexpr Node TextBit = 1U << 31;
/// The entry of a table for a key whose text is unknown.
static constexpr StringLiteral NoEntry = "?";
static constexpr char KeyMark = '\3';

Node Templates::add(const Row &Words) {
  auto [Entry, IsNew] = Nodes.try_emplace(Words, Pool.size());
  if (IsNew) {
    Pool.push_back(Words.size());
    append_range(Pool, Words);
  }
  return Entry->second;
}

Node Templates::text(const Text &Piece) {
  if (!Piece)
    return None;
  auto [Before, After] = StringRef(*Piece).split(OperandMark);
  if (After.empty())
    return TextBit | Texts.number(*Piece);
  Node Named = select(After.front() - 'A', 0, add({Name}));
  return sequence({text(Before.str()), Named, text(After.substr(1).str())});
}

Node Templates::sequence(ArrayRef<Node> Parts) {
  Row Words = {Sequence};
  copy_if(Parts, std::back_inserter(Words), [Empty = text("")](Node Part) { return Part != Empty; });
  if (is_contained(Parts, None))
    return None;
  return Words.size() == 1 ? text("") : Words.size() == 2 ? Words.back() : add(Words);
}

Node Templates::select(unsigned Index, uint32_t Mask, Node Body) {
  return Body & TextBit ? Body : add({Select, Index, Mask, Body});
}

Node Templates::cases(ArrayRef<Case> All) {
  Row Words = {Cases};
  for (const Case &One : All) {
    Words.push_back(One.Is);
    appendWide(Words, One.First);
    appendWide(Words, One.Last);
    Words.push_back(One.Then);
  }
  return all_of(All, [](const Case &One) { return One.Then == None; }) ? None : add(Words);
}

Node Templates::same(unsigned First, unsigned Second, Node Then, Node Else) {
  return add({Same, First, Second, Then, Else});
}

Node Templates::name(StringRef Before, StringRef After) {
  return sequence({text(Before.str()), add({Name}), text(After.str())});
}

Node Templates::number(const Formula &Rule) {
  Row Words = {Number, Rule.Written};
  appendWide(Words, Rule.Scale);
  appendWide(Words, Rule.Offset);
  return sequence({text(Rule.Before), add(Words), text(Rule.After)});
}

/// Entries that only spell their key then compress to nothing.
static std::string withKeyMarked(std::string Entry, int64_t Key) {
  std::string Number = itostr(Key);
  size_t At = findWord(Entry, Number);
  return At == StringRef::npos ? Entry : Entry.replace(At, Number.size(), 1, KeyMark);
}

Node Templates::table(ArrayRef<Point> Points) {
  std::vector<std::string> Lines(Points.back().Key - Points.front().Key + 1, NoEntry.str());
  for (const Point &Entry : Points)
    if (Entry.Printed && !StringRef(*Entry.Printed).contains(OperandMark))
      Lines[Entry.Key - Points.front().Key] = withKeyMarked(*Entry.Printed, Entry.Key);
  auto [Start, IsNew] = TableStarts.try_emplace(join(Lines, "\n"), Entries.size());
  if (IsNew)
    append_range(Entries, Lines);
  Row Words = {Table, Start->second};
  appendWide(Words, Points.front().Key);
  return add(Words);
}

void Templates::write(Description &Out) const {
  Out.add("assembly.nodes", Pool);
  for (const std::string &Piece : Texts.values())
    Out.addName("assembly.texts", Piece);
  for (const std::string &Entry : Entries)
    Out.addName("assembly.entries", Entry);
}

} // namespace extractor
