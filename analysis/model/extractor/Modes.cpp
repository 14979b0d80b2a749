// Hardware modes, which change operand classes and register sizes. The survey gives the mode of each triple and CPU.
// A feature string can change it, in generated code: we find the features which that code looks at by flipping each,
// and record its answer for every combination of them.

#include "Sections.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace extractor {

using ModeOf = function_ref<unsigned(const FeatureBitset &)>;
using Features = ArrayRef<SubtargetFeatureKV>;

static constexpr size_t MaxSelectors = 12;

static FeatureBitset combine(unsigned Combination, const Row &Selectors, Features All) {
  FeatureBitset Bits;
  for (auto [Bit, Selector] : enumerate(Selectors))
    if (Combination >> Bit & 1)
      Bits.set(All[Selector].Value);
  return Bits;
}

/// The positions in \p All of the features on which the mode depends.
static Row findSelectors(const Survey &Found, Features All, ModeOf Mode) {
  Row Selectors;
  auto FlipEach = [&](const FeatureBitset &Base) {
    for (auto [Index, Feature] : enumerate(All))
      if (Selectors.size() < MaxSelectors && !is_contained(Selectors, Index) &&
          Mode(FeatureBitset(Base).flip(Feature.Value)) != Mode(Base))
        Selectors.push_back(Index);
  };
  for (const FeatureBitset &Base : make_second_range(Found.FeatureSets))
    FlipEach(Base);
  for (unsigned Combination = 0; Combination < 1U << Selectors.size(); ++Combination)
    FlipEach(combine(Combination, Selectors, All));
  return Selectors;
}

/// A subtarget that the features \p Forced put in mode \p Wanted. Null if there is none.
static std::unique_ptr<Probe> reachMode(unsigned Wanted, const std::string &Forced, const Survey &Found) {
  for (const Configuration &Config : make_first_range(Found.FeatureSets)) {
    std::unique_ptr<Probe> Asked = Probe::create({Config.Triple, Config.CPU, Forced});
    if (Asked && Asked->mode() == Wanted)
      return Asked;
  }
  return nullptr;
}

static void addSizes(Description &Out, const TargetRegisterInfo &Info) {
  Row Sizes;
  for (const TargetRegisterClass *Class : Info.regclasses())
    Sizes.push_back(Info.getRegSizeInBits(*Class).getKnownMinValue());
  Out.add("mode.class-sizes", Sizes);
  Row Ranges = {None, None};
  for (unsigned Index = 1; Index < Info.getNumSubRegIndices(); ++Index)
    for (unsigned Bits : {Info.getSubRegIdxOffset(Index), Info.getSubRegIdxSize(Index)})
      Ranges.push_back(Bits >= UINT16_MAX ? None : Bits);
  Out.add("mode.subreg-ranges", Ranges);
}

std::vector<std::unique_ptr<Probe>> addModes(Description &Out, const Survey &Found, const Probe &Default) {
  Features All = Default.subtarget().getAllProcessorFeatures();
  const TargetMachine &Machine = Default.machine();
  std::unique_ptr<MCSubtargetInfo> Scratch(
      Machine.getTarget().createMCSubtargetInfo(tripleSince<22>(Machine.getTargetTriple()), "", ""));
  auto Mode = [&](const FeatureBitset &Bits) {
    Scratch->setFeatureBits(Bits);
    return Scratch->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
  };
  Row Selectors = findSelectors(Found, All, Mode);

  std::vector<std::unique_ptr<Probe>> Probes;
  std::map<unsigned, uint32_t> Rows;
  for (const Configuration &Config : Found.Modes) {
    Probes.push_back(Probe::create(Config));
    Rows[Probes.back()->mode()] = Probes.size() - 1;
  }
  Row Choice;
  for (unsigned Combination = 0; Combination < 1U << Selectors.size(); ++Combination) {
    unsigned Wanted = Mode(combine(Combination, Selectors, All));
    auto [Entry, IsNew] = Rows.try_emplace(Wanted, None);
    if (IsNew) {
      SubtargetFeatures Forced;
      for (auto [Bit, Selector] : enumerate(Selectors))
        Forced.AddFeature(All[Selector].Key, Combination >> Bit & 1);
      if (std::unique_ptr<Probe> Asked = reachMode(Wanted, Forced.getString(), Found)) {
        Entry->second = Probes.size();
        Probes.push_back(std::move(Asked));
      }
    }
    Choice.push_back(Entry->second);
  }
  for (const std::unique_ptr<Probe> &Asked : Probes)
    addSizes(Out, Asked->registerInfo());
  Out.add("mode.features", Selectors);
  Out.add("mode.choice", Choice);
  return Probes;
}

} // namespace extractor
