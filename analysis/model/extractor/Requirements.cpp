// The features that each opcode needs. A release build of LLVM keeps them only as conditions in the disassembler, so we
// find those without which it no longer reads the opcode's encoding.

#include "Coder.h"
#include "Sections.h"
#include "Variables.h"

using namespace llvm;

namespace extractor {

using Features = ArrayRef<SubtargetFeatureKV>;
using Decodes = function_ref<bool(const FeatureBitset &)>;

/// Flips each feature that is \p State in \p Enabled, for as long as the opcode is still read.
static FeatureBitset flipWhileRead(FeatureBitset Enabled, bool State, ArrayRef<unsigned> Usable, Decodes IsRead) {
  for (unsigned Bit : Usable)
    if (Enabled[Bit] == State && !IsRead(Enabled.flip(Bit)))
      Enabled.flip(Bit);
  return Enabled;
}

/// \p Start is enough to read the opcode.
static Requirement findRequirement(const FeatureBitset &Start, ArrayRef<unsigned> Usable, Decodes IsRead) {
  FeatureBitset Least = flipWhileRead(Start, true, Usable, IsRead);
  FeatureBitset Most = Least.any() ? flipWhileRead(Start, false, Usable, IsRead) : Start;
  Requirement Found;
  for (unsigned Needed : make_filter_range(Usable, [&](unsigned Bit) { return Least[Bit]; })) {
    FeatureBitset AnyOf = {Needed};
    while (AnyOf.any() && IsRead(Most & ~AnyOf)) {
      FeatureBitset Instead = flipWhileRead(Most & ~AnyOf, true, Usable, IsRead) & ~Least;
      const unsigned *Other = find_if(Usable, [&](unsigned Bit) { return Instead[Bit]; });
      AnyOf = Other == Usable.end() ? FeatureBitset() : AnyOf.set(*Other);
    }
    if (AnyOf.any())
      Found.push_back(AnyOf);
  }
  return Found;
}

/// The mode's own features, those with one more, and all.
static std::vector<FeatureBitset> findStarts(const Probe &Mode, Features All, const FeatureBitset &Usable) {
  FeatureBitset Own = Mode.subtarget().getFeatureBits() & Usable;
  std::vector<FeatureBitset> Starts = {Own};
  for (const SubtargetFeatureKV &Feature : All)
    Starts.push_back((Own | withImplied({Feature.Value}, All)) & Usable);
  Starts.push_back(Usable);
  return Starts;
}

static std::vector<Requirement> findRequirements(ArrayRef<Coder *> Coders, Features All) {
  // AArch64's `all` stands in for any other.
  std::vector<unsigned> Usable;
  FeatureBitset UsableBits;
  for (const SubtargetFeatureKV &Feature : All) {
    if (StringRef(Feature.Key) != "all") {
      Usable.push_back(Feature.Value);
      UsableBits.set(Feature.Value);
    }
  }
  const TargetInstrInfo &Instrs = Coders.front()->probe().instrInfo();
  std::vector<Requirement> Found(Instrs.getNumOpcodes());
  // By the opcode that is emitted, which many pseudos may share.
  std::map<unsigned, Requirement> Known;
  BitVector IsDone(Found.size());
  for (Coder *Codes : Coders) {
    std::vector<FeatureBitset> Starts = findStarts(Codes->probe(), All, UsableBits);
    auto Examine = [&](MachineInstr &Instr) {
      std::optional<Encoded> Code = Codes->encode(Instr);
      if (!Code)
        return;
      unsigned Emitted = Code->Lowered.getOpcode();
      auto IsRead = [&](const FeatureBitset &Enabled) {
        std::optional<MCInst> Read = Codes->decode(Code->Bytes, Enabled);
        return Read && Read->getOpcode() == Emitted;
      };
      // A mode with short encodings says nothing about an opcode that has a long one too.
      if (Emitted != Instr.getOpcode() && Codes != Coders.front() && Instrs.get(Emitted).getSize() < 4)
        return;
      if (!Known.count(Emitted)) {
        SmallVector<FeatureBitset, 0> Enough(make_filter_range(Starts, IsRead));
        if (Enough.empty())
          return;
        Known[Emitted] = findRequirement(Enough.front(), Usable, IsRead);
        erase_if(Known[Emitted], [&](const FeatureBitset &AnyOf) {
          return any_of(Enough, [&](const FeatureBitset &Enabled) { return (Enabled & AnyOf).none(); });
        });
      }
      Found[Instr.getOpcode()] = Known[Emitted];
      IsDone.set(Instr.getOpcode());
    };
    for (unsigned Opcode : seq<unsigned>(Found.size()))
      for (int64_t Imm : {0, 1, 4, 16})
        if (!IsDone[Opcode] && isPrintable(Instrs.get(Opcode)))
          Codes->probe().withInstr(Opcode, Imm, Examine);
  }
  return Found;
}

void addRequirements(Description &Out, ArrayRef<Coder *> Coders) {
  const TargetSubtargetInfo &Subtarget = Coders.front()->probe().subtarget();
  Features All = Subtarget.getAllProcessorFeatures();
  Numbering<Row> Sets;
  for (const Requirement &Needs :
       Subtarget.getTargetTriple().isX86() ? findX86Requirements(*Coders.front()) : findRequirements(Coders, All)) {
    Row Rows;
    for (const FeatureBitset &AnyOf : Needs)
      Rows.push_back(Sets.number(featureSet(AnyOf, All)));
    Out.add("opcode.requirements", Rows);
  }
  Out.addAll("requirement.features", Sets.values());
}

} // namespace extractor
