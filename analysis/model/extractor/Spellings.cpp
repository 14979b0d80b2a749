// The remaining names that MIR may hold: intrinsics, target flags, target indexes, YAML keys and passes.

#include "Sections.h"
#include "llvm/CodeGen/MIRYamlMapping.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace extractor {
namespace {

/// Notes the keys that a YAML mapping asks for, and enters none of them.
class KeyRecorder : public yaml::Output {
public:
  explicit KeyRecorder(Description &Out) : yaml::Output(nulls()), Out(Out) {}
  // A writer would skip the optional keys that have no value.
  bool outputting() const override { return false; }
  bool canElideEmptySequence() override { return false; }
  bool preflightKey(YamlKey Key, bool, bool, bool &UseDefault, void *&) override {
    Out.addName("function-info.keys", Key);
    UseDefault = false;
    return false;
  }

private:
  Description &Out;
};

class PassRecorder : public PassRegistrationListener {
public:
  std::map<StringRef, StringRef> Titles;

  void passEnumerate(const PassInfo *Info) override {
    // Without run-time types, a machine pass is told by its printer. Both are leaked, as some passes cannot be freed
    // unrun.
    survives([&] {
      Pass *Made = Info->getNormalCtor() && !Info->isAnalysis() ? Info->createPass() : nullptr;
      if (Made && Made->createPrinterPass(nulls(), "")->getPassName().starts_with("MachineFunction"))
        Titles[Info->getPassArgument()] = Info->getPassName();
    });
  }
};

/// Notes the class of each of \p Names that the new pass manager has for \p Machine, and of its own passes.
void findPassClasses(TargetMachine &Machine, std::vector<std::string> Names,
                     std::map<std::string, std::string> &ByClass) {
  PassBuilder Builder(&Machine);
  std::string Listed;
  raw_string_ostream List(Listed);
  Builder.printPassNames(List);
  for (StringRef Line : split(StringRef(Listed).split("Machine function passes").second, '\n'))
    Names.push_back(Line.trim().split('<').first.str());
  for (const std::string &Name : Names) {
    MachineFunctionPassManager Pipeline;
    if (errorToBool(Builder.parsePassPipeline(Pipeline, Name)))
      continue;
    Pipeline.printPipeline(nulls(), [&](StringRef Class) {
      ByClass.emplace(Class.str(), Name);
      return Class;
    });
  }
}

} // namespace

void addPasses(Description &Out, const std::map<std::string, Architecture> &Architectures) {
  QuietErrors Quiet;
  PassRecorder Recorder;
  Recorder.enumeratePasses();
  for (auto [Argument, Title] : Recorder.Titles)
    Out.addName("pass.names", (Argument + "=" + Title).str());
  auto Arguments = make_first_range(Recorder.Titles);
  // A pass with parameters does not name its class when it is printed.
  std::map<std::string, std::string> ByClass = {
#define MACHINE_FUNCTION_PASS_WITH_PARAMS(NAME, CLASS, CREATE_PASS, PARSER, PARAMS) {CLASS, NAME},
#include "llvm/Passes/MachinePassRegistry.def"
  };
  for (const Architecture &Arch : make_second_range(Architectures))
    if (std::unique_ptr<Probe> Default = Probe::create({Arch.Triples.front(), "", ""}))
      survives([&] { findPassClasses(Default->machine(), {Arguments.begin(), Arguments.end()}, ByClass); });
  for (const auto &[Class, Name] : ByClass)
    Out.addName("pass.classes", (Twine(Class) + "=" + Name).str());
}

void addSpellings(Description &Out, const Probe &Default) {
  auto AddNames = [&](StringRef Section, auto Pairs) {
    for (const char *Name : make_second_range(Pairs))
      Out.addName(Section, Name);
  };
  const TargetInstrInfo &Info = Default.instrInfo();
  AddNames("flag.direct", Info.getSerializableDirectMachineOperandTargetFlags());
  AddNames("flag.bitmask", Info.getSerializableBitmaskMachineOperandTargetFlags());
  AddNames("flag.memory", Info.getSerializableMachineMemOperandTargetFlags());
  AddNames("index.names", Info.getSerializableTargetIndices());
  if (std::unique_ptr<yaml::MachineFunctionInfo> Mapping{Default.machine().createDefaultFuncInfoYAML()}) {
    KeyRecorder Recorder(Out);
    Mapping->mappingImpl(Recorder);
  }
}

void addIntrinsics(Description &Out, StringRef Prefix) {
  LLVMContext Context;
  std::string Own = ("llvm." + Prefix + ".").str();
  for (Intrinsic::ID Id = 1; Id < Intrinsic::num_intrinsics; ++Id) {
    StringRef Name = Intrinsic::getBaseName(Id);
    if (isTargetIntrinsic(Id) && !Name.starts_with(Own))
      continue;
    AttributeSet Attributes = intrinsicAttributes(Context, Id);
    ModRefInfo Memory = Attributes.getMemoryEffects().getModRef();
    bool AlwaysReturns = Attributes.hasAttribute(Attribute::NoUnwind) && Attributes.hasAttribute(Attribute::WillReturn);
    const std::array Bits = {isRefSet(Memory), isModSet(Memory), isModSet(Memory) || !AlwaysReturns,
                             Attributes.hasAttribute(Attribute::Convergent), Intrinsic::isOverloaded(Id)};
    uint32_t Flags = 0;
    for (auto [Position, IsSet] : enumerate(Bits))
      Flags |= static_cast<uint32_t>(IsSet) << Position;
    Out.addName("intrinsic.names", Name);
    Out.add("intrinsic.flags", {Flags});
  }
}

} // namespace extractor
