// Small values are all tried. Larger ones are tried around the powers of two, and the borders between are bisected.

#include "Values.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <numeric>
#include <random>

using namespace llvm;

namespace extractor {

static constexpr int64_t Dense = 4096;
static constexpr int64_t Largest = int64_t(1) << 34;
/// More ranges than this are a pattern of bits, of which only the part near zero is kept.
static constexpr size_t MaxRanges = 24;
static constexpr int SpotChecks = 16;

std::vector<int64_t> RefusedValues::edges() const {
  std::vector<int64_t> Found;
  for (auto [Low, High] : Ranges)
    for (int64_t Edge : {Low, High})
      if (std::abs(Edge / 2) < Largest)
        Found.push_back(Edge);
  return Found;
}

Row RefusedValues::row() const {
  Row Words = {static_cast<uint32_t>(Step)};
  for (auto [Low, High] : Ranges) {
    appendWide(Words, Low);
    appendWide(Words, High);
  }
  return Words;
}

static int64_t findStep(Accepts Test) {
  int64_t Divisor = 0;
  int Count = 0;
  for (int64_t Value = -Dense; Value <= Dense; ++Value) {
    if (Test(Value)) {
      Divisor = std::gcd(Divisor, Value);
      ++Count;
    }
  }
  // A few values are a list, whatever they have in common.
  return Count > 4 ? Divisor : 1;
}

static std::vector<int64_t> samples(int64_t Step) {
  std::vector<int64_t> Found;
  for (int64_t Value = -Dense / Step * Step; Value <= Dense; Value += Step)
    Found.push_back(Value);
  for (int64_t Power = 2 * Dense; Power <= Largest; Power *= 2)
    for (int64_t Value : {Power - Step, Power, Power / 4 * 3 + Dense / 2})
      append_values(Found, Value / Step * Step, -Value / Step * Step);
  sort(Found);
  return Found;
}

/// The refused multiple of \p Step that lies next to an accepted one, between the two given.
static int64_t bisect(int64_t Refused, int64_t Accepted, int64_t Step, Accepts Test) {
  while (std::abs(Refused - Accepted) > Step) {
    int64_t Middle = Refused + (Accepted - Refused) / Step / 2 * Step;
    (Test(Middle) ? Accepted : Refused) = Middle;
  }
  return Refused;
}

static bool refusesAll(int64_t Low, int64_t High, int64_t Step, Accepts Test) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): descriptions must come out the same each time.
  std::mt19937_64 Random(1);
  Low = std::max(Low, -Largest);
  uint64_t Count = (std::min(High, Largest) - Low) / Step + 1;
  return none_of(seq(SpotChecks), [&](int) { return Test(Low + static_cast<int64_t>(Random() % Count) * Step); });
}

static RefusedValues scanInFull(Accepts Test) {
  RefusedValues Found{findStep(Test), {}};
  std::vector<int64_t> Values = samples(Found.Step);
  for (size_t First = 0; First < Values.size(); ++First) {
    if (Test(Values[First]))
      continue;
    size_t Last = First;
    while (Last + 1 < Values.size() && !Test(Values[Last + 1]))
      ++Last;
    int64_t Low = First ? bisect(Values[First], Values[First - 1], Found.Step, Test) : INT64_MIN;
    int64_t High = Last + 1 < Values.size() ? bisect(Values[Last], Values[Last + 1], Found.Step, Test) : INT64_MAX;
    if (!refusesAll(Low, High, Found.Step, Test))
      std::tie(Low, High) = std::pair(std::max(Low, -Dense), std::min(High, Dense));
    if (Low <= High)
      Found.Ranges.emplace_back(Low, High);
    First = Last;
  }
  if (Found.Ranges.size() > MaxRanges) {
    auto Distance = [](std::pair<int64_t, int64_t> Range) { return std::max({Range.first, ~Range.second, int64_t()}); };
    stable_sort(Found.Ranges, [&](auto A, auto B) { return Distance(A) < Distance(B); });
    Found.Ranges.resize(MaxRanges);
    sort(Found.Ranges);
  }
  return Found;
}

static bool hasBorders(const RefusedValues &Form, Accepts Test) {
  auto IsBorder = [&](int64_t Edge, int64_t Outwards) {
    return std::abs(Edge / 2) >= Largest || (!Test(Edge) && (std::abs(Edge) == Dense || Test(Edge + Outwards)));
  };
  return all_of(Form.Ranges,
                [&](auto Range) { return IsBorder(Range.first, -Form.Step) && IsBorder(Range.second, Form.Step); });
}

RefusedValues ValueScanner::scan(Accepts Test) {
  auto Answers = [&](std::initializer_list<int64_t> Values) {
    std::vector<bool> Found;
    transform(Values, std::back_inserter(Found), Test);
    return Found;
  };
  if (!is_contained(Answers({-1, 0, 1, 2, 7, 70000, -Largest / 2 - 7}), false))
    return {};
  std::vector<bool> Key = Answers({-4096, -512, -64, -16, -4, -2, -1, 0,   1,   2,   3,    4,    5,    6,     7,
                                   8,     12,   15,  16,  31, 32, 64, 128, 256, 336, 1024, 2048, 4096, 70000, 1 << 20});
  for (const auto &[_, Form] : make_range(Known.equal_range(Key)))
    if (hasBorders(Form, Test))
      return Form;
  return Known.emplace(Key, scanInFull(Test))->second;
}

} // namespace extractor
