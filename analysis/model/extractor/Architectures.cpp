// Groups LLVM's registered targets into architectures, and chooses the triples to probe for each.

#include "Sections.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace extractor {

/// Triples that change features, reserved registers or the default CPU. Each architecture's most used one is first,
/// and a triple without a system comes before the same with one.
static constexpr StringLiteral NotableTriples =
    "x86_64-- x86_64--darwin x86_64--windows x86_64---gnux32 i386-- i386--darwin i386--windows "
    "aarch64-- aarch64--darwin aarch64--windows aarch64---android aarch64--fuchsia "
    "amdgcn-- amdgcn--amdhsa amdgcn--amdpal "
    "armv7-- armv7--darwin armv4t-- armv5-- armv5te-- armv6-- armv6k-- armv6t2-- armv6m-- armv7m-- armv7em-- armv7r-- "
    "armv7s-- armv7k-- armv8-- armv8.1a-- armv8.2a-- armv8r-- armv8m.base-- armv8m.main-- armv8.1m.main-- armv9-- "
    "thumbv7-- thumbv7--darwin thumbv7--windows thumbv5-- thumbv6-- thumbv6t2-- thumbv6m-- thumbv7m-- thumbv7em-- "
    "thumbv7r-- thumbv7s-- thumbv7k-- thumbv8-- thumbv8.1a-- thumbv8.2a-- thumbv8r-- thumbv8m.base-- thumbv8m.main-- "
    "thumbv8.1m.main-- thumbv9-- "
    "riscv64-- loongarch64-- nvptx64-- wasm32-- sparc-- bpfel-- spirv64-- s390x-- s390x--zos "
    "mips-- mips64-- mipsisa32r6-- mipsisa64r6-- "
    "powerpc64le-- powerpc64-- powerpc64--aix powerpc-- powerpc--aix";

static std::string architectureName(Triple::ArchType Arch) {
  StringRef Prefix = Triple::getArchTypePrefix(Arch);
  return (Prefix.empty() ? Triple::getArchTypeName(Arch) : Prefix).str();
}

std::map<std::string, Architecture> findArchitectures() {
  std::map<std::string, Architecture> Found;
  for (StringRef Name : split(NotableTriples, ' ')) {
    Triple TT(Name);
    if (findTarget(TT))
      Found[architectureName(TT.getArch())].Triples.push_back(Name.str());
  }
  std::map<std::string, Triple::ArchType> Marches;
  for (const Target &Registered : TargetRegistry::targets())
    Marches[Registered.getName()] = Triple::getArchTypeForLLVMName(Registered.getName());
  for (const auto &[March, Type] : Marches) {
    if (Type == Triple::UnknownArch)
      continue;
    Architecture &Arch = Found[architectureName(Type)];
    std::string Name = Triple::getArchTypeName(Type).str() + "--";
    Arch.Marches.push_back((Twine(March) + "=" + Name).str());
    if (!is_contained(Arch.Triples, Name))
      Arch.Triples.push_back(Name);
  }
  return Found;
}

} // namespace extractor
