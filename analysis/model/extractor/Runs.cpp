// Two points give a formula, and a third must bear it out.

#include "Runs.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace extractor {

std::string Formula::at(int64_t Key) const {
  uint64_t Number = Key * Scale + Offset;
  if (Written == Hexadecimal)
    return Before + utohexstr(Number, /*LowerCase=*/true) + After;
  return Before + (Written == Signed ? itostr(static_cast<int64_t>(Number)) : utostr(Number)) + After;
}

/// The formula for two points that differ in one number.
static std::optional<Formula> fit(const Point &First, const Point &Second) {
  if (!First.Printed || !Second.Printed || First.Printed == Second.Printed)
    return std::nullopt;
  StringRef Old = *First.Printed;
  StringRef New = *Second.Printed;
  size_t Begin = std::mismatch(Old.begin(), Old.end(), New.begin(), New.end()).first - Old.begin();
  StringRef Head = Old.take_front(Begin).rtrim("0123456789abcdef");
  Formula Rule;
  Rule.Written = Head.ends_with("0x") ? Formula::Hexadecimal : Formula::Signed;
  if (Rule.Written == Formula::Signed) {
    Head = Old.take_front(Begin).rtrim("0123456789");
    Head.consume_back("-");
  }
  auto Read = [&](StringRef Line) -> std::optional<uint64_t> {
    Line = Line.substr(Head.size());
    bool IsNegative = Line.consume_front("-");
    uint64_t Size = 0;
    if (Line.consumeInteger(Rule.Written == Formula::Hexadecimal ? 16 : 10, Size))
      return std::nullopt;
    if (Rule.Written == Formula::Signed && !IsNegative && static_cast<int64_t>(Size) < 0)
      Rule.Written = Formula::Unsigned;
    Rule.After = Line.str();
    return IsNegative ? -Size : Size;
  };
  std::optional<uint64_t> From = Read(Old);
  std::optional<uint64_t> To = Read(New);
  auto Step = static_cast<int64_t>(static_cast<uint64_t>(Second.Key) - First.Key);
  if (!From || !To || Step <= 0)
    return std::nullopt;
  Rule.Before = Head.str();
  Rule.Scale = static_cast<int64_t>(*To - *From) / Step;
  Rule.Offset = *From - First.Key * Rule.Scale;
  return Rule;
}

std::vector<Run> findRuns(ArrayRef<Point> Points) {
  std::vector<Run> Runs;
  std::optional<Formula> Last;
  for (; !Points.empty(); Points = Points.drop_front(Runs.back().Points.size())) {
    auto Following = [&](const std::optional<Formula> &Rule) {
      return Points.take_while([&](const Point &Next) { return Rule && Next.Printed == Rule->at(Next.Key); });
    };
    // A formula often goes on after an exception, such as an inline constant.
    if (ArrayRef<Point> Resumed = Following(Last); Resumed.size() >= 2) {
      Runs.push_back({Resumed, Last});
      continue;
    }
    std::optional<Formula> Rule = Points.size() >= 3 ? fit(Points[0], Points[1]) : std::nullopt;
    if (ArrayRef<Point> Fitting = Following(Rule); Fitting.size() >= 3) {
      Runs.push_back({Fitting, Last = Rule});
      continue;
    }
    ArrayRef<Point> Equal = Points.take_while([&](const Point &Next) { return Next.Printed == Points[0].Printed; });
    Runs.push_back({Equal, std::nullopt});
  }
  return Runs;
}

} // namespace extractor
