// Features and CPUs, and a survey of LLVM's own subtarget for each pair of a triple and a CPU. The survey catches
// what back ends decide in code: default CPUs, the features of a triple, reserved registers.

#include "Sections.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterClassInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include <set>

using namespace llvm;

namespace extractor {
namespace {

using Features = ArrayRef<SubtargetFeatureKV>;
using CPUs = std::map<std::string, const SubtargetSubTypeKV *>;

/// What one subtarget says.
struct Setup {
  std::string CPU;
  const MCSchedModel *Model = nullptr;
  /// LLVM's number of the hardware mode at first, then its row.
  uint32_t Mode = 0;
  FeatureBitset Enabled;
  BitVector Reserved;
  BitVector WithFramePointer;
  BitVector MaybeReserved;
  BitVector CalleeSaved;
  uint32_t VectorIndexBits = 0;
  uint32_t StackPointer = None;
  Row Constant;
  Row PressureLimits;
};

} // namespace

FeatureBitset withImplied(FeatureBitset Bits, Features All) {
  for (FeatureBitset Before; Before != Bits;) {
    Before = Bits;
    for (const SubtargetFeatureKV &Feature : All)
      if (Bits[Feature.Value])
        Bits |= Feature.Implies.getAsBitset();
  }
  return Bits;
}

FeatureBitset featureNamed(StringRef Name, Features All) {
  const auto *Found = find_if(All, [&](const SubtargetFeatureKV &Feature) { return Feature.Key == Name; });
  return Found == All.end() ? FeatureBitset() : FeatureBitset({Found->Value});
}

Row featureSet(const FeatureBitset &Bits, Features All) {
  return makeSet(All.size(), [&](unsigned Index) { return Bits[All[Index].Value]; });
}

static Row registerSet(const BitVector &Bits) {
  return makeSet(Bits.size(), [&](unsigned Reg) { return Bits[Reg]; });
}

static CPUs findCPUs(const TargetSubtargetInfo &Subtarget) {
  CPUs Found;
  for (const SubtargetSubTypeKV &CPU : Subtarget.getAllProcessorDescriptions())
    Found[CPU.Key] = &CPU;
  if (Subtarget.getTargetTriple().isAArch64()) {
    SmallVector<StringRef> Names;
    AArch64::fillValidCPUArchList(Names);
    for (StringRef Name : Names)
      if (auto Meant = Found.find(AArch64::resolveCPUAlias(Name).str()); Meant != Found.end())
        Found.try_emplace(Name.str(), Meant->second);
  }
  return Found;
}

/// AMDGPU's own limits aim at the highest occupancy. What spills is more than the registers that can be allocated.
static unsigned amdgpuLimit(const TargetRegisterInfo &Info, const RegisterClassInfo &Allocatable, unsigned Set) {
  StringRef Name = Info.getRegPressureSetName(Set);
  for (const TargetRegisterClass *Class : Info.regclasses())
    if (Info.getRegClassName(Class) == (Name == "SReg_32" ? "SGPR_32" : Name))
      return Allocatable.getNumAllocatableRegs(Class) * Info.getRegClassWeight(Class).RegWeight;
  return Allocatable.getRegPressureSetLimit(Set);
}

static Row pressureLimits(const Probe &Asked) {
  const TargetRegisterInfo &Info = Asked.registerInfo();
  RegisterClassInfo Allocatable;
  Allocatable.runOnMachineFunction(Asked.function());
  Row Limits;
  for (unsigned Set = 0; Set < Info.getNumRegPressureSets(); ++Set) {
    unsigned Limit = Info.getRegPressureSetLimit(Asked.function(), Set);
    survives([&] {
      Limit = Asked.machine().getTargetTriple().isAMDGCN() ? amdgpuLimit(Info, Allocatable, Set)
                                                           : std::min(Limit, Allocatable.getRegPressureSetLimit(Set));
    });
    Limits.push_back(Limit);
  }
  return Limits;
}

static std::optional<Setup> survey(const Configuration &Config) {
  std::unique_ptr<Probe> Asked = Probe::create(Config);
  if (!Asked)
    return std::nullopt;
  const TargetRegisterInfo &Info = Asked->registerInfo();
  Setup Found;
  Found.CPU = Asked->subtarget().getCPU().str();
  Found.Model = &Asked->subtarget().getSchedModel();
  Found.Mode = Asked->mode();
  Found.Enabled = Asked->subtarget().getFeatureBits();
  Found.MaybeReserved = Found.WithFramePointer = Found.Reserved = Asked->function().getRegInfo().getReservedRegs();
  Found.Constant = makeSet(Info.getNumRegs(), [&](unsigned Reg) { return Reg && Info.isConstantPhysReg(Reg); });
  survives([&] { Found.PressureLimits = pressureLimits(*Asked); });
  Found.CalleeSaved.resize(Info.getNumRegs());
  survives([&] {
    for (const MCPhysReg *Reg = Info.getCalleeSavedRegs(&Asked->function()); Reg && *Reg; ++Reg)
      Found.CalleeSaved.set(*Reg);
  });
  Found.VectorIndexBits = vectorIndexBits(Asked->function());
  if (Register Stack = Asked->subtarget().getTargetLowering()->getStackPointerRegisterToSaveRestore())
    Found.StackPointer = Stack.id();
  survives([&] { Found.WithFramePointer |= Info.getReservedRegs(Asked->addFramedFunction()); });
  survives([&] { Found.MaybeReserved |= Info.getReservedRegs(Asked->addDemandingFunction()); });
  return Found;
}

static void addFeatures(Description &Out, Features All, const CPUs &Processors) {
  for (const SubtargetFeatureKV &Feature : All) {
    Out.addName("feature.names", Feature.Key);
    Out.add("feature.implies", featureSet(withImplied({Feature.Value}, All), All));
  }
  for (const auto &[Name, CPU] : Processors) {
    Out.addName("cpu.names", Name);
    Out.add("cpu.features", featureSet(withImplied(CPU->Implies.getAsBitset(), All), All));
    Out.add("cpu.tune-features", featureSet(withImplied(CPU->TuneImplies.getAsBitset(), All), All));
  }
}

/// Most subtargets keep the name of their default CPU to themselves, but the MC layer tells.
static std::string defaultCPU(const Triple &TT) {
  std::unique_ptr<MCSubtargetInfo> MC(findTarget(TT)->createMCSubtargetInfo(tripleSince<22>(TT), "", ""));
  return MC->getCPU().empty() ? "generic" : MC->getCPU().str();
}

static void addSetup(Description &Out, const Setup &Found, uint32_t Model, Features All, const CPUs &Processors) {
  auto CPU = Processors.find(Found.CPU);
  uint32_t Index = CPU == Processors.end() ? None : std::distance(Processors.begin(), CPU);
  Out.add("setup.desc", {Index, Model, Found.Mode});
  Out.add("setup.features", featureSet(Found.Enabled, All));
  Out.add("setup.reserved", registerSet(Found.Reserved));
  Out.add("setup.frame-pointer", registerSet(BitVector(Found.WithFramePointer).reset(Found.Reserved)));
  Out.add("setup.base-pointer", registerSet(BitVector(Found.MaybeReserved).reset(Found.WithFramePointer)));
  Out.add("setup.constant", Found.Constant);
  Out.add("setup.pressure-limits", Found.PressureLimits);
}

Survey addSubtargets(Description &Out, const Architecture &Arch, const Probe &Default) {
  Features All = Default.subtarget().getAllProcessorFeatures();
  CPUs Processors = findCPUs(Default.subtarget());
  addFeatures(Out, All, Processors);

  Survey Result;
  std::map<const MCSchedModel *, uint32_t> Models;
  Numbering<unsigned> Modes;
  std::set<FeatureBitset> FeatureSets;
  std::map<unsigned, BitVector> MaybeReservedByWidth;
  auto ModelRow = [&](const MCSchedModel *Model) { return Models.count(Model) ? Models[Model] : None; };
  auto Visit = [&](const Configuration &Config) {
    std::optional<Setup> Found = survey(Config);
    if (!Found)
      return Found;
    bool HasModel = Found->Model->hasInstrSchedModel() || Found->Model->InstrItineraries;
    if (HasModel && Models.try_emplace(Found->Model, Models.size()).second)
      Result.Models.push_back(Config);
    Found->Mode = Modes.number(Found->Mode);
    if (Found->Mode == Result.Modes.size())
      Result.Modes.push_back(Config);
    if (FeatureSets.insert(Found->Enabled).second)
      Result.FeatureSets.emplace_back(Config, Found->Enabled);
    MaybeReservedByWidth[Triple(Config.Triple).getArchPointerBitWidth()] |= Found->MaybeReserved;
    return Found;
  };

  for (const std::string &Name : Arch.Triples) {
    Setup Plain = Visit({Name, "", ""}).value_or(Setup());
    if (Plain.CPU.empty())
      Plain.CPU = defaultCPU(Triple(Name));
    addSetup(Out, Plain, ModelRow(Plain.Model), All, Processors);
    Result.Setups.push_back({Name, "", ""});
    BitVector CalleeSaved = Plain.CalleeSaved;
    BitVector AlwaysReserved = Plain.Reserved;
    for (const auto &[CPUName, CPU] : Processors) {
      // Where LLVM refuses the pair, the CPU's tables go on top of the triple's defaults.
      Setup Refused = Plain;
      Refused.Model = CPU->SchedModel;
      Refused.Enabled |= withImplied(CPU->Implies.getAsBitset(), All);
      Setup Found = Visit({Name, CPU->Key, ""}).value_or(Refused);
      Found.CPU = CPUName;
      addSetup(Out, Found, ModelRow(Found.Model), All, Processors);
      Result.Setups.push_back({Name, CPU->Key, ""});
      CalleeSaved |= Found.CalleeSaved;
      AlwaysReserved &= Found.Reserved;
    }
    Out.add("triple.callee-saved", registerSet(CalleeSaved));
    Out.add("triple.always-reserved", registerSet(AlwaysReserved));
    Out.add("triple.desc", {Plain.VectorIndexBits, Plain.StackPointer});
  }
  for (const SubtargetSubTypeKV *CPU : make_second_range(Processors))
    Out.add("cpu.model", {ModelRow(CPU->SchedModel)});
  for (const std::string &Name : Arch.Triples) {
    Out.addName("triple.names", Name);
    Out.add("triple.maybe-reserved", registerSet(MaybeReservedByWidth[Triple(Name).getArchPointerBitWidth()]));
  }
  for (const std::string &March : Arch.Marches)
    Out.addName("march.triples", March);
  return Result;
}

} // namespace extractor
