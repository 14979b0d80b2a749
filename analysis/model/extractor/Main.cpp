// Writes mir-lsp's target descriptions for the LLVM that this program is linked with.

#include "Coder.h"
#include "Sections.h"
#include "llvm/CodeGen/TargetOpcodes.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/InitializePasses.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace extractor;

static constexpr unsigned NumGenericOpcodes = TargetOpcode::GENERIC_OP_END + 1;

static Description startDescription(const std::string &Name) {
  Description Out;
  Out.addName("meta", "arch=" + Name);
  Out.addName("meta", "llvm-version=" LLVM_VERSION_STRING);
  Out.addName("meta", "generic-opcodes=" + std::to_string(NumGenericOpcodes));
  Out.addName("meta", "credit=Derived from the LLVM Project (https://llvm.org), Apache-2.0 WITH LLVM-exception");
  addIntrinsics(Out, Name);
  return Out;
}

static Description describe(const std::string &Name, const Architecture &Arch, Probe &Default) {
  Description Out = startDescription(Name);
  unsigned NumOpcodes = Default.instrInfo().getNumOpcodes();
  Survey Found = addSubtargets(Out, Arch, Default);
  addOpcodes(Out, Default, NumOpcodes, addModes(Out, Found, Default));
  addLimits(Out, Found, NumOpcodes);
  addControlFlow(Out, Default);
  addEquivalents(Out, Arch);
  addUniformity(Out, Default);
  addRegisters(Out, Default);
  addScheduling(Out, Found, NumOpcodes);
  addSlotMoves(Out, Arch);
  addFalseDependences(Out, Arch, Default);
  addDomains(Out, Name, Arch, Default);
  addSpellings(Out, Default);
  addOperandNames(Out, Default);
  addLegality(Out, Arch, Found, Default);
  if (std::vector<Coder *> Coders = findCoders(Name, Arch.Triples.front()); !Coders.empty()) {
    QuietErrors Quiet;
    addRequirements(Out, Coders);
    addEncodable(Out, Coders);
  }
  return Out;
}

/// What all targets share, which any one of them can tell.
static Description describeGeneric(Probe &Any, const std::map<std::string, Architecture> &Architectures) {
  Description Out = startDescription("unknown");
  addOpcodes(Out, Any, NumGenericOpcodes, {});
  addPasses(Out, Architectures);
  return Out;
}

int main(int Argc, char **Argv) {
  StringRef Mode = Argc > 1 && Argv[1][0] == '-' ? Argv[1] : "";
  ArrayRef<char *> Arguments(Argv + (Mode.empty() ? 1 : 2), Argv + Argc);
  if (Mode != "--list" && (Arguments.empty() || !is_contained({"", "--samples", "--no-assembly"}, Mode))) {
    errs() << "usage: extract [--samples | --no-assembly] FOLDER [ARCH...]\n       extract --list\n";
    return 2;
  }
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllDisassemblers();
  initializeCodeGen(*PassRegistry::getPassRegistry());
  initializeGlobalISel(*PassRegistry::getPassRegistry());
  enableCrashRecovery();
  ExitOnError Check("extract: ");

  std::map<std::string, Architecture> Architectures = findArchitectures();
  std::vector<std::string> Names = {"generic"};
  append_range(Names, make_first_range(Architectures));
  if (Mode == "--list") {
    outs() << join(Names, "\n") << '\n';
    return 0;
  }
  std::string Folder = Arguments[0];
  if (Arguments.size() > 1)
    Names.assign(Arguments.begin() + 1, Arguments.end());
  Check(errorCodeToError(sys::fs::create_directories(Folder)));

  int Status = 0;
  for (const std::string &Name : Names) {
    auto Arch = Name == "generic" ? Architectures.begin() : Architectures.find(Name);
    if (Arch == Architectures.end()) {
      errs() << "extract: no architecture '" << Name << "'; this LLVM has "
             << join(make_first_range(Architectures), ", ") << '\n';
      return 2;
    }
    if (Mode == "--samples") {
      Check(writeSamples((Twine(Folder) + "/" + Name).str(), Name, Arch->second));
      continue;
    }
    std::unique_ptr<Probe> Default = Probe::create({Arch->second.Triples.front(), "", ""});
    if (!Default) {
      errs() << "extract: LLVM cannot generate code for " << Arch->second.Triples.front() << '\n';
      Status = 1;
      continue;
    }
    std::string Path = (Twine(Folder) + "/" + Name + ".mirtarget").str();
    Description Out =
        Name == "generic" ? describeGeneric(*Default, Architectures) : describe(Name, Arch->second, *Default);
    // The assembly takes minutes, and a printer may crash beyond recovery. The rest is of use without it.
    Check(Out.write(Path));
    if (Mode != "--no-assembly") {
      addAssembly(Out, Name, Arch->second);
      Check(Out.write(Path));
    }
    errs() << "wrote " << Path << '\n';
  }
  return Status;
}
