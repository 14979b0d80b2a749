// The immediates that an encoding has no room for. The encoder cuts them short without a word, and so the disassembler
// reads back another value.

#include "Coder.h"
#include "Sections.h"
#include "Trial.h"
#include "Variables.h"

using namespace llvm;

namespace extractor {

/// Passes write a byte, a half or a word with or without its sign.
static bool haveSameBits(int64_t A, int64_t B) {
  return A == B || any_of(std::array{8, 16, 32}, [&](unsigned Bits) {
           auto Fits = [&](int64_t Value) { return isIntN(Bits, Value) || isUIntN(Bits, Value); };
           return Fits(A) && Fits(B) && SignExtend64(A, Bits) == SignExtend64(B, Bits);
         });
}

/// Whether the immediates of \p Instr come back. Nothing if its bytes are read as another opcode, or as none.
static std::optional<bool> comesBack(Coder &Codes, const MachineInstr &Instr) {
  Codes.renewDecoder();
  std::optional<Encoded> Code = Codes.encode(Instr);
  std::optional<MCInst> Read =
      Code ? Codes.decode(Code->Bytes, Codes.probe().subtarget().getFeatureBits()) : std::nullopt;
  if (!Read || Read->getOpcode() != Code->Lowered.getOpcode() || Read->size() != Code->Lowered.size())
    return std::nullopt;
  return std::equal(Read->begin(), Read->end(), Code->Lowered.begin(), [](const MCOperand &A, const MCOperand &B) {
    return !A.isImm() || !B.isImm() || haveSameBits(A.getImm(), B.getImm());
  });
}

/// The row of `opcode.encodable`. Nothing if no form of \p Instr comes back in this mode.
static std::optional<Row> findEncodable(Coder &Codes, MachineInstr &Instr, ValueScanner &Scanner,
                                        Numbering<Row> &Values) {
  auto Strict = [&](const MachineInstr &Tried) -> StringRef {
    return comesBack(Codes, Tried).value_or(false) ? "" : "lost";
  };
  if (!Trial{Strict, Instr}.makeAcceptable())
    return std::nullopt;
  auto Lenient = [&](const MachineInstr &Tried) -> StringRef {
    return comesBack(Codes, Tried).value_or(true) ? "" : "lost";
  };
  Trial Tried{Lenient, Instr};
  Row Limits;
  for (unsigned Index : Tried.immediates()) {
    const MCOperandInfo &Info = Instr.getDesc().operands()[Index];
    auto Accepts = [&](int64_t Value) { return Tried.complaintAt(Index, Value).empty(); };
    bool IsX86Address = Codes.probe().subtarget().getTargetTriple().isX86() &&
                        Index + 1 < Instr.getNumExplicitOperands() && Instr.getOperand(Index + 1).isReg();
    // With a single value, it is not in the encoding at all, or not beside these registers.
    if (IsX86Address || Info.OperandType == MCOI::OPERAND_PCREL || Info.isPredicate() || count_if(seq(17), Accepts) < 2)
      continue;
    RefusedValues Refused = Scanner.scan(Accepts);
    if (std::optional<uint32_t> Conditions = Refused.empty() ? std::nullopt : Tried.findConditions(Index, Refused))
      append_values(Limits, Index, *Conditions, Values.number(Refused.row()));
  }
  return Limits;
}

void addEncodable(Description &Out, ArrayRef<Coder *> Coders) {
  const TargetInstrInfo &Instrs = Coders.front()->probe().instrInfo();
  ValueScanner Scanner;
  Numbering<Row> Values;
  for (unsigned Opcode : seq(Instrs.getNumOpcodes())) {
    const MCInstrDesc &Desc = Instrs.get(Opcode);
    std::optional<Row> Limits;
    for (Coder *Codes : Coders) {
      auto Examine = [&](MachineInstr &Instr) { Limits = findEncodable(*Codes, Instr, Scanner, Values); };
      if (!Limits && isPrintable(Desc) && !Desc.isPseudo() && !Desc.isVariadic())
        Codes->probe().withInstr(Opcode, 0, Examine);
    }
    Out.add("opcode.encodable", Limits.value_or(Row()));
  }
  Out.addAll("encodable.values", Values.values());
}

} // namespace extractor
