// Turns a machine instruction into bytes with LLVM's encoder, and the bytes back with its disassembler.

#ifndef MIR_EXTRACTOR_CODER_H
#define MIR_EXTRACTOR_CODER_H

#include "Emitter.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"

namespace extractor {

struct Encoded {
  llvm::MCInst Lowered;
  llvm::SmallString<16> Bytes;

  uint8_t byte(size_t Index) const { return Index < Bytes.size() ? Bytes[Index] : 0; }
};

class Coder {
public:
  explicit Coder(Probe &Asked);

  Probe &probe() const { return Asked; }
  bool isComplete() const { return Encoder && Decoder; }

  /// Nothing where LLVM crashes, or makes no single instruction.
  std::optional<Encoded> encode(const llvm::MachineInstr &Instr);
  /// What a processor with just the features \p Enabled reads.
  std::optional<llvm::MCInst> decode(llvm::StringRef Bytes, const llvm::FeatureBitset &Enabled);

  /// Makes the disassembler forget what it has read: Thumb's predicates what follows an `IT` or a `VPT`.
  void renewDecoder();

private:
  Probe &Asked;
  Emitter Lowering;
  llvm::MCSubtargetInfo Decoding;
  std::unique_ptr<llvm::MCCodeEmitter> Encoder;
  std::unique_ptr<llvm::MCDisassembler> Decoder;
};

/// One for each mode of the architecture \p Name, if its encodings are examined. They are leaked, as dialects are.
std::vector<Coder *> findCoders(llvm::StringRef Name, const std::string &Triple);

/// A condition on features: each of the sets has a member that is on.
using Requirement = std::vector<llvm::FeatureBitset>;

/// For each opcode of x86, what it needs.
std::vector<Requirement> findX86Requirements(Coder &Codes);

} // namespace extractor

#endif
