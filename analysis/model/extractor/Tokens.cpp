// A word takes the space before it, so that a modifier that comes and goes has a region of its own.

#include "Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace extractor {

static bool isWordCharacter(char Character) {
  return isAlnum(Character) || Character == '_' || Character == '%' || Character == MnemonicMark;
}

static size_t tokenLength(StringRef Rest) {
  if (Rest.starts_with(", "))
    return 2;
  size_t Start = Rest.front() == ' ';
  size_t End = std::min(Rest.find_if_not(isWordCharacter, Start), Rest.size());
  if (End == Start)
    return 1;
  // A tuple such as `v[4:5]` is one name.
  StringRef After = Rest.substr(End);
  StringRef Range = After.substr(1).take_while([](char Character) { return isDigit(Character) || Character == ':'; });
  bool IsTuple = After.starts_with("[") && Range.contains(':') && After.substr(Range.size() + 1).starts_with("]");
  return IsTuple ? End + Range.size() + 2 : End;
}

SmallVector<StringRef, 32> tokenize(StringRef Line) {
  SmallVector<StringRef, 32> Tokens;
  for (; !Line.empty(); Line = Line.substr(Tokens.back().size()))
    Tokens.push_back(Line.take_front(tokenLength(Line)));
  return Tokens;
}

std::string shapeOf(StringRef Line) {
  std::string Shape;
  while (!Line.empty()) {
    bool IsNumber = isDigit(Line.front());
    Shape += IsNumber ? '0' : Line.front();
    Line = !IsNumber                  ? Line.substr(1)
           : Line.consume_front("0x") ? Line.drop_while(isHexDigit)
                                      : Line.drop_while(isDigit);
  }
  return Shape;
}

std::optional<Region> changedRegion(StringRef Base, StringRef Other) {
  if (Base == Other)
    return std::nullopt;
  auto Old = tokenize(Base);
  auto New = tokenize(Other);
  size_t Shorter = std::min(Old.size(), New.size());
  Region Changed{0, Base.size()};
  size_t Same = 0;
  for (; Same < Shorter && Old[Same] == New[Same]; ++Same)
    Changed.Begin += Old[Same].size();
  for (size_t Back = 1; Same + Back <= Shorter && Old[Old.size() - Back] == New[New.size() - Back]; ++Back)
    Changed.End -= Old[Old.size() - Back].size();
  return Changed;
}

std::optional<StringRef> replacement(StringRef Base, Region Part, StringRef Other) {
  if (Other.consume_front(Base.take_front(Part.Begin)) && Other.consume_back(Base.substr(Part.End)))
    return Other;
  return std::nullopt;
}

size_t findWord(StringRef Line, StringRef Name) {
  for (size_t At = Line.find(Name); !Name.empty() && At != StringRef::npos; At = Line.find(Name, At + 1)) {
    size_t End = At + Name.size();
    if ((At == 0 || !isAlnum(Line[At - 1])) && (End == Line.size() || !isAlnum(Line[End])))
      return At;
  }
  return StringRef::npos;
}

std::string markName(std::string Line, StringRef Name, unsigned Index) {
  for (size_t At = findWord(Line, Name); At != StringRef::npos; At = findWord(Line, Name))
    Line.replace(At, Name.size(), {OperandMark, static_cast<char>('A' + Index)});
  return Line;
}

} // namespace extractor
