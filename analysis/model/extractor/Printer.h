// LLVM's assembly text and encoding for an opcode with any operands.

#ifndef MIR_EXTRACTOR_PRINTER_H
#define MIR_EXTRACTOR_PRINTER_H

#include "Emitter.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCInstPrinter.h"

namespace extractor {

struct Operand {
  /// The kinds of `assembly.nodes`. A list stands for as many registers as its number says.
  enum Kind : uint8_t { Immediate, Register, Symbol, List };
  Kind Is = Immediate;
  int64_t Number = 0;

  bool operator==(const Operand &Other) const { return Is == Other.Is && Number == Other.Number; }
  bool operator!=(const Operand &Other) const { return !(*this == Other); }
  bool operator<(const Operand &Other) const { return std::tie(Is, Number) < std::tie(Other.Is, Other.Number); }
};

/// One for each declared operand. A tied use may differ from its definition, so that each has one place in the text.
using Operands = llvm::SmallVector<Operand, 16>;

/// Nothing where LLVM crashes, or makes no single instruction.
using Text = std::optional<std::string>;

/// The name of every symbol operand.
constexpr llvm::StringLiteral SymbolName = "SYMBOL";

class Printer {
public:
  Printer(Probe &Asked, unsigned Syntax);

  Probe &probe() const { return Asked; }
  const llvm::Triple &triple() const { return Asked.machine().getTargetTriple(); }
  const llvm::MCInstrDesc &desc() const { return Asked.instrInfo().get(Opcode); }

  /// Makes \p New the opcode of the following questions. Returns the one that it becomes with the operands \p Plain.
  std::optional<unsigned> select(unsigned New, const Operands &Plain);

  /// With single spaces. \p Flags are the target flags of the symbols.
  Text print(const Operands &Values, unsigned Flags = 0);
  Text encode(const Operands &Values);

  /// The instruction as LLVM dumps it.
  std::string dump(const Operands &Values);

  /// How a register, a symbol or a list is printed where nothing changes it.
  std::string name(Operand Value);

private:
  void renewWriter();
  llvm::MachineInstr &build(const Operands &Values, unsigned Flags);
  bool lower(const Operands &Values, unsigned Flags);
  void patch(const Operands &Values);
  llvm::MCRegister listMember(int64_t Position) const;

  Probe &Asked;
  unsigned Syntax;
  Emitter Lowering;
  llvm::MCInstPrinter *Writer = nullptr;
  std::unique_ptr<llvm::MCCodeEmitter> Encoder;
  llvm::MachineBasicBlock *Block;
  llvm::GlobalVariable *Global;
  unsigned Opcode = 0;
  llvm::MCInst Lowered;
  /// Whether lowering only copies the operands.
  bool IsPatchable = false;
};

} // namespace extractor

#endif
