// Each dialect has all the features that only add aliases, since an opcode that is in use implies its own.

#include "Dialects.h"
#include "Variables.h"

using namespace llvm;

namespace extractor {

static std::vector<DialectChoice> amdgpuDialects() {
  const std::pair<const char *, const char *> Generations[] = {
      {"southern-islands", "gfx600"}, {"sea-islands", "gfx700"},
      {"volcanic-islands", "gfx803"}, {"gfx9", "gfx908"},
      {"gfx90a-insts", "gfx90a"},     {"gfx940-insts", "gfx950"},
      {"gfx10", "gfx1030"},           {"gfx11", "gfx1150"},
      {"gfx12", "gfx1200"},           {"gfx1250-insts", "gfx1250"},
  };
  std::vector<DialectChoice> All;
  for (auto [Feature, CPU] : Generations) {
    bool HasWave32 = StringRef(CPU).size() == 7;
    if (StringRef(CPU) != "gfx1250")
      All.push_back({Feature, {"amdgcn-amd-amdhsa", CPU, "+wavefrontsize64"}});
    if (HasWave32)
      All.push_back({std::string(Feature) + ",wavefrontsize32", {"amdgcn-amd-amdhsa", CPU, "+wavefrontsize32"}});
  }
  return All;
}

static std::vector<DialectChoice> chooseDialects(StringRef Name, const std::string &Triple) {
  if (Name == "amdgcn")
    return amdgpuDialects();
  if (Name == "x86")
    return {{"", {"x86_64-linux", "", ""}}, {"syntax:intel", {"x86_64-linux", "", ""}, 1}};
  if (Name == "aarch64")
    return {{"", {"aarch64-linux", "", "+sve2,+sme2,+lse,+mte,+fullfp16"}},
            {"pauth", {"aarch64-linux", "", "+all,+pauth"}},
            {"triple:apple", {"aarch64-apple-none-elf", "", "+all"}, 1}};
  if (Name == "arm")
    return {{"", {"armv8.6a-eabihf", "", "+neon,+fullfp16"}},
            {"thumb-mode", {"thumbv8.6a-eabihf", "", "+neon,+fullfp16"}},
            {"mclass", {"thumbv8.1m.main-eabihf", "", "+mve.fp,+fp64,+lob,+pacbti"}}};
  if (Name == "riscv") {
    std::string Common = "+m,+a,+d,+v,+zfh,+zba,+zbb,+zbs,+zvfh,+zvbb";
    return {{"", {"riscv32", "", Common}},
            {"zca", {"riscv32", "", Common + ",+c"}},
            {"64bit", {"riscv64", "", Common}},
            {"64bit,zca", {"riscv64", "", Common + ",+c"}}};
  }
  // The others print bundles or no registers, or their printers crash beyond recovery.
  if (is_contained({"avr", "bpf", "lanai", "loongarch", "m68k", "mips", "ppc", "s390", "sparc", "xtensa"}, Name))
    return {{"", {Triple, "", ""}}};
  return {};
}

std::vector<Dialect> findDialects(StringRef Name, const std::string &Triple) {
  std::vector<Dialect> Found;
  for (const DialectChoice &Choice : chooseDialects(Name, Triple))
    if (Probe *Subtarget = Probe::create(Choice.Config).release()) {
      Found.push_back({Choice, Subtarget, new Printer(*Subtarget, Choice.Syntax)});
    }
  return Found;
}

BitVector findEncodings(ArrayRef<Dialect> Dialects) {
  const TargetInstrInfo &Info = Dialects.front().Subtarget->instrInfo();
  BitVector Found(Info.getNumOpcodes());
  for (const auto &[Choice, Subtarget, Asked] : Dialects)
    for (unsigned Opcode = 0; Asked->triple().isAMDGCN() && Opcode < Info.getNumOpcodes(); ++Opcode)
      if (isPrintable(Info.get(Opcode)) && Info.get(Opcode).isPseudo())
        if (auto Lowered = Asked->select(Opcode, plainOperands(*Subtarget, Opcode)); Lowered && Lowered != Opcode)
          Found.set(*Lowered);
  return Found;
}

} // namespace extractor
