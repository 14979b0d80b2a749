// Execution domains: what `getExecutionDomain` and `setExecutionDomain` answer for each opcode, under each combination
// of the features that they look at. The dummy has low, distinct registers and immediates of zero, which every blend
// can express; what other operands change is in analysis/passes/src/domains/.

#include "Sections.h"

using namespace llvm;

namespace extractor {

namespace {
/// What a back end tells its `ExecutionDomainFix` in code alone.
struct DomainPass {
  StringLiteral Arch;
  /// The registers that the pass tracks.
  StringLiteral Class;
  StringLiteral Features;
};
} // namespace

static constexpr DomainPass Passes[] = {{"x86", "VR128X", "avx2 avx512dq"}, {"arm", "DPR", "neon neon-fpmovs a8"}};
static constexpr unsigned LastDomain = 3;

/// The domain, the mask of possible domains, and the opcode in each.
static Row describeOpcode(Probe &Asked, unsigned Opcode) {
  std::pair<uint16_t, uint16_t> Answer;
  if (!isTargetSpecificOpcode(Opcode) ||
      !Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) { Answer = Asked.instrInfo().getExecutionDomain(Instr); }))
    Answer = {0, 0};
  Row Words = {Answer.first, Answer.second};
  for (unsigned Domain = 1; Domain <= LastDomain; ++Domain) {
    uint32_t Replacement = None;
    if (Answer.second >> Domain & 1)
      Asked.withInstr(Opcode, 0, [&](MachineInstr &Instr) {
        Asked.instrInfo().setExecutionDomain(Instr, Domain);
        Replacement = Instr.getOpcode();
      });
    Words.push_back(Replacement);
  }
  return Words;
}

static void addTrackedRegisters(Description &Out, const TargetRegisterInfo &Info, StringRef ClassName) {
  for (const TargetRegisterClass *Class : Info.regclasses()) {
    if (Info.getRegClassName(Class) != ClassName)
      continue;
    for (unsigned Reg = 0; Reg < Info.getNumRegs(); ++Reg) {
      uint32_t Overlapped = 0;
      for (auto [Index, Member] : enumerate(*Class))
        if (Reg && Index < 32 && Info.regsOverlap(Reg, Member))
          Overlapped |= 1U << Index;
      Out.add("domain.registers", {Overlapped});
    }
  }
}

void addDomains(Description &Out, StringRef Name, const Architecture &Arch, const Probe &Default) {
  const DomainPass *Pass = find_if(Passes, [&](const DomainPass &Known) { return Known.Arch == Name; });
  if (Pass == std::end(Passes))
    return;
  addTrackedRegisters(Out, Default.registerInfo(), Pass->Class);

  ArrayRef<SubtargetFeatureKV> All = Default.subtarget().getAllProcessorFeatures();
  Row Selectors;
  for (auto [Index, Feature] : enumerate(All))
    if (is_contained(split(Pass->Features, ' '), Feature.Key))
      Selectors.push_back(Index);
  Out.add("domain.features", Selectors);

  std::vector<Row> Opcodes(Default.instrInfo().getNumOpcodes());
  for (unsigned Combination = 0; Combination < 1U << Selectors.size(); ++Combination) {
    SubtargetFeatures Forced;
    for (auto [Bit, Selector] : enumerate(Selectors))
      Forced.AddFeature(All[Selector].Key, Combination >> Bit & 1);
    std::unique_ptr<Probe> Asked = Probe::create({Arch.Triples.front(), "", Forced.getString()});
    for (auto [Opcode, Words] : enumerate(Opcodes))
      append_range(Words, Asked ? describeOpcode(*Asked, Opcode) : Row{0, 0, None, None, None});
  }
  for (const Row &Words : Opcodes)
    Out.add("domain.opcodes", Words);
}

} // namespace extractor
