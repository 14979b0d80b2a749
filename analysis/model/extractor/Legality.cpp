// Which legalizer rules hold on which subtarget. The rules are code, so we find the features that an opcode's depend on
// by comparing subtargets: every CPU, and the poorest and the richest with each feature flipped. Then we ask for the
// other combinations of those features, the nearest to a CPU's first.

#include "Legalizer.h"
#include "Sections.h"
#include "llvm/CodeGen/TargetOpcodes.h"
#include <numeric>
#include <set>

using namespace llvm;

namespace extractor {
namespace {

/// A subtarget that has been asked.
struct Answer {
  Configuration Config;
  FeatureBitset Enabled;
  /// The triple's value in `triple.legality`.
  uint32_t System;
  Row Roots;
};

/// What the rules of an opcode depend on.
struct Selectors {
  bool HasSystem = false;
  /// Positions among the features.
  Row Features;

  bool operator<(const Selectors &Other) const {
    return std::tie(HasSystem, Features) < std::tie(Other.HasSystem, Other.Features);
  }
};

/// A system, and a bit for each of the selecting features.
using Choice = std::pair<uint32_t, uint32_t>;

class LegalitySurvey {
public:
  LegalitySurvey(const Architecture &Arch, const Probe &Default)
      : Arch(Arch), All(Default.subtarget().getAllProcessorFeatures()),
        Scratch(Default.machine().getTarget().createMCSubtargetInfo(
            tripleSince<22>(Default.machine().getTargetTriple()), "", "")) {}

  void describe(Description &Out, const Survey &Found);

private:
  uint32_t systemOf(const std::string &Name);
  std::optional<Answer> ask(const Configuration &Config, ArrayRef<uint32_t> Opcodes);
  std::pair<Configuration, FeatureBitset> flip(const Answer &From, ArrayRef<unsigned> Features);
  void sample(const Survey &Found, ArrayRef<uint32_t> Opcodes);
  Choice choose(const Selectors &By, uint32_t System, const FeatureBitset &Enabled) const;
  std::optional<Selectors> findSelectors(size_t Column) const;
  std::map<Choice, Row> explore(const Selectors &By, ArrayRef<uint32_t> Opcodes);

  const Architecture &Arch;
  ArrayRef<SubtargetFeatureKV> All;
  std::unique_ptr<MCSubtargetInfo> Scratch;
  Numbering<Row> Systems;
  LegalityTrees Trees;
  std::vector<Answer> Samples;
};

} // namespace

static constexpr uint32_t FirstAsked = TargetOpcode::PRE_ISEL_GENERIC_OPCODE_START;
static constexpr size_t Batch = 6;
/// How many choices are asked for beyond the samples, for the opcodes that have the same selectors.
static constexpr size_t MostExtraChoices = 96;

uint32_t LegalitySurvey::systemOf(const std::string &Name) {
  Triple TT(Name);
  return Systems.number({TT.getArchPointerBitWidth(), TT.getOS(), TT.getEnvironment()});
}

std::optional<Answer> LegalitySurvey::ask(const Configuration &Config, ArrayRef<uint32_t> Opcodes) {
  std::unique_ptr<Probe> Asked = Probe::create(Config);
  bool HasRules = false;
  if (!Asked || !survives([&] { HasRules = Asked->subtarget().getLegalizerInfo(); }) || !HasRules)
    return std::nullopt;
  return Answer{Config, Asked->subtarget().getFeatureBits(), systemOf(Config.Triple), Trees.add(*Asked, Opcodes)};
}

/// With the features that it will have, unless the back end adds some.
std::pair<Configuration, FeatureBitset> LegalitySurvey::flip(const Answer &From, ArrayRef<unsigned> Features) {
  Configuration Config = From.Config;
  Scratch->setFeatureBits(From.Enabled);
  for (unsigned Feature : Features) {
    std::string Flag = (From.Enabled[All[Feature].Value] ? "-" : "+") + std::string(All[Feature].Key);
    Config.Features += (Config.Features.empty() ? "" : ",") + Flag;
    Scratch->ApplyFeatureFlag(Flag);
  }
  return {Config, Scratch->getFeatureBits()};
}

void LegalitySurvey::sample(const Survey &Found, ArrayRef<uint32_t> Opcodes) {
  std::set<std::pair<uint32_t, FeatureBitset>> Tried;
  auto Add = [&](const Configuration &Config, const FeatureBitset &Enabled) {
    if (Tried.insert({systemOf(Config.Triple), Enabled}).second)
      if (std::optional<Answer> New = ask(Config, Opcodes))
        Samples.push_back(*New);
  };
  for (const std::string &Name : Arch.Triples)
    if (std::unique_ptr<Probe> Plain = Probe::create({Name, "", ""}))
      Add({Name, "", ""}, Plain->subtarget().getFeatureBits());
  for (const auto &[Config, Enabled] : Found.FeatureSets)
    Add(Config, Enabled);
  if (Samples.empty())
    return;
  Answer Poorest = Samples.front();
  auto Wealth = [&](const Answer &Of) { return Of.System == Poorest.System ? Of.Enabled.count() : 0; };
  Answer Richest = *max_element(Samples, [&](const Answer &A, const Answer &B) { return Wealth(A) < Wealth(B); });
  auto AddFlips = [&](const Answer &Base, ArrayRef<unsigned> Features) {
    // Most features matter to no rule, and are ruled out in batches.
    for (size_t First = 0; First < Features.size(); First += Batch) {
      ArrayRef<unsigned> Some = Features.drop_front(First).take_front(Batch);
      std::optional<Answer> Flipped = ask(flip(Base, Some).first, Opcodes);
      if (!Flipped || Flipped->Roots != Base.Roots)
        for (unsigned Feature : Some)
          std::apply(Add, flip(Base, Feature));
    }
  };
  auto Having = [&](const Answer &Base, bool State) {
    auto HasState = [&](unsigned Feature) { return Base.Enabled[All[Feature].Value] == State; };
    return to_vector(make_filter_range(seq<unsigned>(All.size()), HasState));
  };
  AddFlips(Poorest, Having(Poorest, false));
  AddFlips(Poorest, Having(Poorest, true));
  AddFlips(Richest, Having(Richest, true));
}

Choice LegalitySurvey::choose(const Selectors &By, uint32_t System, const FeatureBitset &Enabled) const {
  uint32_t Bits = 0;
  for (auto [Bit, Feature] : enumerate(By.Features))
    Bits |= Enabled[All[Feature].Value] ? 1U << Bit : 0;
  return {By.HasSystem ? System : None, Bits};
}

/// While two samples differ in their rules and not in the selectors, takes the two most alike, and of the features
/// that tell them apart the one that tells most such pairs apart. Nothing if no features explain the rules.
std::optional<Selectors> LegalitySurvey::findSelectors(size_t Column) const {
  std::vector<std::pair<const Answer *, const Answer *>> Unexplained;
  for (auto [Index, A] : enumerate(Samples))
    for (const Answer &B : ArrayRef(Samples).take_front(Index))
      if (A.Roots[Column] != B.Roots[Column])
        Unexplained.emplace_back(&A, &B);
  Selectors Found;
  auto Distance = [](auto Pair) {
    return 2 * (Pair.first->Enabled ^ Pair.second->Enabled).count() + (Pair.first->System != Pair.second->System);
  };
  while (!Unexplained.empty()) {
    auto [A, B] = *min_element(Unexplained, [&](auto X, auto Y) { return Distance(X) < Distance(Y); });
    auto Separated = [&, Differing = A->Enabled ^ B->Enabled](unsigned Feature) {
      auto Differs = [Bit = All[Feature].Value](auto Pair) {
        return Pair.first->Enabled[Bit] != Pair.second->Enabled[Bit];
      };
      return Differing[All[Feature].Value] ? count_if(Unexplained, Differs) : 0;
    };
    auto Counts = to_vector(map_range(seq<unsigned>(All.size()), Separated));
    if (A->System != B->System)
      Found.HasSystem = true;
    else if (A->Enabled != B->Enabled && Found.Features.size() < 32)
      Found.Features.push_back(max_element(Counts) - Counts.begin());
    else
      return std::nullopt;
    erase_if(Unexplained, [&](auto Pair) {
      return choose(Found, Pair.first->System, Pair.first->Enabled) !=
             choose(Found, Pair.second->System, Pair.second->Enabled);
    });
  }
  sort(Found.Features);
  return Found;
}

/// The roots of \p Opcodes for each choice that is reached.
std::map<Choice, Row> LegalitySurvey::explore(const Selectors &By, ArrayRef<uint32_t> Opcodes) {
  std::map<Choice, Row> Roots;
  std::vector<Answer> Reached;
  auto Keep = [&](const Answer &New) {
    if (Roots.try_emplace(choose(By, New.System, New.Enabled), New.Roots).second)
      Reached.push_back(New);
  };
  for (Answer Sample : Samples) {
    auto Own = to_vector(map_range(Opcodes, [&](uint32_t Opcode) { return Sample.Roots[Opcode - FirstAsked]; }));
    Sample.Roots.assign(Own.begin(), Own.end());
    Keep(Sample);
  }
  std::set<Choice> Tried;
  auto Try = [&](const Configuration &Config, const FeatureBitset &Enabled) {
    Choice Expected = choose(By, systemOf(Config.Triple), Enabled);
    if (Tried.size() < MostExtraChoices && !Roots.count(Expected) && Tried.insert(Expected).second)
      if (std::optional<Answer> New = ask(Config, Opcodes))
        Keep(*New);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Answer From = Reached[Next];
    for (unsigned Feature : By.Features)
      std::apply(Try, flip(From, Feature));
    for (const std::string &Name : Arch.Triples)
      if (Triple(Name).getArch() == Triple(From.Config.Triple).getArch())
        Try({Name, From.Config.CPU, From.Config.Features}, From.Enabled);
  }
  return Roots;
}

void LegalitySurvey::describe(Description &Out, const Survey &Found) {
  Row Opcodes(TargetOpcode::PRE_ISEL_GENERIC_OPCODE_END + 1 - FirstAsked);
  std::iota(Opcodes.begin(), Opcodes.end(), FirstAsked);
  sample(Found, Opcodes);
  if (Samples.empty())
    return;
  std::map<Selectors, Row> Groups;
  for (auto [Column, Opcode] : enumerate(Opcodes))
    if (std::optional<Selectors> By = findSelectors(Column))
      Groups[*By].push_back(Opcode);

  LegalityTrees Kept;
  std::map<uint32_t, uint32_t> Copied;
  std::vector<Row> Features(Opcodes.back() + 1);
  std::vector<Row> Choices(Opcodes.back() + 1);
  for (const auto &[By, Members] : Groups) {
    for (const auto &[Chosen, Roots] : explore(By, Members)) {
      for (auto [Opcode, Root] : zip(Members, Roots)) {
        Features[Opcode] = By.Features;
        append_values(Choices[Opcode], Chosen.first, Chosen.second, Kept.copy(Trees, Root, Copied));
      }
    }
  }
  for (const std::string &Name : Arch.Triples)
    Out.add("triple.legality", {systemOf(Name)});
  Out.addAll("legality.features", Features);
  Out.addAll("legality.choices", Choices);
  Out.addAll("legality.nodes", Kept.Nodes.values());
  Out.addAll("legality.steps", Kept.Steps.values());
}

void addLegality(Description &Out, const Architecture &Arch, const Survey &Found, const Probe &Default) {
  QuietErrors Quiet;
  if (Default.subtarget().getLegalizerInfo())
    LegalitySurvey(Arch, Default).describe(Out, Found);
}

} // namespace extractor
