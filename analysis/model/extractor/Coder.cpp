// The disassembler reads its features from a copy of the subtarget, which can change between two questions.

#include "Coder.h"
#include "Dialects.h"
#include "llvm/MC/MCFixup.h"

using namespace llvm;

namespace extractor {

Coder::Coder(Probe &Asked) : Asked(Asked), Lowering(Asked), Decoding(Asked.subtarget()) {
  const Target &Backend = Asked.machine().getTarget();
  Encoder.reset(Backend.createMCCodeEmitter(Asked.instrInfo(), Asked.function().getContext()));
  renewDecoder();
}

void Coder::renewDecoder() {
  Decoder.reset(Asked.machine().getTarget().createMCDisassembler(Decoding, Asked.function().getContext()));
}

std::optional<Encoded> Coder::encode(const MachineInstr &Instr) {
  Encoded Found;
  bool Survived = finishes([&] {
    const std::vector<MCInst> &Emitted = Lowering.lower(Instr);
    if (Emitted.size() != 1 || Asked.instrInfo().get(Emitted.front().getOpcode()).isPseudo())
      return;
    Found.Lowered = Emitted.front();
    SmallVector<MCFixup> Fixups;
    Encoder->encodeInstruction(Found.Lowered, Found.Bytes, Fixups, Asked.subtarget());
  });
  return Survived && !Found.Bytes.empty() ? std::optional(Found) : std::nullopt;
}

std::optional<MCInst> Coder::decode(StringRef Bytes, const FeatureBitset &Enabled) {
  Decoding.setFeatureBits(Enabled);
  MCInst Found;
  uint64_t Size = 0;
  bool IsRead = Decoder->getInstruction(Found, Size, arrayRefFromStringRef(Bytes), 0, nulls()) != MCDisassembler::Fail;
  return IsRead && Size == Bytes.size() ? std::optional(Found) : std::nullopt;
}

std::vector<Coder *> findCoders(StringRef Name, const std::string &Triple) {
  std::vector<Coder *> Found;
  if (is_contained({"aarch64", "arm", "riscv", "x86"}, Name))
    for (const Dialect &Each : findDialects(Name, Triple))
      if (Each.Choice.Syntax == 0)
        Found.push_back(new Coder(*Each.Subtarget));
  erase_if(Found, [](const Coder *Each) { return !Each->isComplete(); });
  return Found;
}

} // namespace extractor
