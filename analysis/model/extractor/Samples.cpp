// Random instructions with LLVM's assembly, against which the templates are tested. Their operands are drawn from all
// that the encoder reads, and not from the values that the templates were learnt on.

#include "Dialects.h"
#include "Immediates.h"
#include "Sections.h"
#include "Variables.h"
#include <random>

using namespace llvm;

namespace extractor {

static constexpr size_t InstrsPerFunction = 100;

static int64_t randomImmediate(Printer &Asked, const Operands &Plain, unsigned Index, std::mt19937_64 &Random) {
  Numbers Allowed = enumeratedValues(Asked, Plain, Index);
  if (!Allowed.empty())
    return *std::next(Allowed.begin(), static_cast<int64_t>(Random() % Allowed.size()));
  // Few bits are set, as in real code.
  uint64_t Bits = encodedBits(Asked, Plain, Index);
  uint64_t Byte = Random() % 256 << Random() % (bit_width(Bits) / 2 + 1) * 2;
  return static_cast<int64_t>(Bits & (Random() % 2 ? Byte : Random() % 8));
}

static Operands randomOperands(Printer &Asked, const Operands &Plain, std::mt19937_64 &Random) {
  Operands Values = Plain;
  for (unsigned Index : seq<unsigned>(Plain.size())) {
    const TargetRegisterClass *Class = operandClass(Asked.probe().function(), Asked.desc(), Index);
    int Tied = Asked.desc().getOperandConstraint(Index, MCOI::TIED_TO);
    if (Tied >= 0)
      Values[Index] = Values[Tied];
    else if (Plain[Index].Is == Operand::Immediate)
      Values[Index].Number = randomImmediate(Asked, Plain, Index, Random);
    else if (takesConstants(Asked, Index) && Random() % 4 == 0)
      Values[Index] = {Operand::Immediate, static_cast<int64_t>(Random() % 200) - 50};
    else if (Plain[Index].Is == Operand::Register && Plain[Index].Number && Class)
      Values[Index].Number = Class->getRegister(Random() % Class->getNumRegs()).id();
  }
  return Values;
}

Error writeSamples(StringRef Prefix, StringRef Name, const Architecture &Arch) {
  QuietErrors Quiet;
  std::vector<Dialect> Dialects = findDialects(Name, Arch.Triples.front());
  if (Dialects.empty())
    return Error::success();
  const TargetInstrInfo &Info = Dialects.front().Subtarget->instrInfo();
  BitVector Encodings = findEncodings(Dialects);
  std::vector<std::vector<std::string>> Lines(Dialects.size());
  std::mt19937_64 Random;
  for (unsigned Opcode = 0; Opcode < Info.getNumOpcodes(); ++Opcode) {
    // Each opcode goes to one of the dialects that have it.
    size_t First = Random() % Dialects.size();
    for (size_t Step = 0; Step < Dialects.size() && isPrintable(Info.get(Opcode)) && !Encodings[Opcode]; ++Step) {
      size_t Chosen = (First + Step) % Dialects.size();
      Printer &Asked = *Dialects[Chosen].Asked;
      Operands Plain = plainOperands(Asked.probe(), Opcode);
      if (!Asked.select(Opcode, Plain))
        continue;
      Operands Values = randomOperands(Asked, Plain, Random);
      if (!Asked.print(Values))
        Values = Plain;
      if (Text Printed = Asked.print(Values)) {
        Lines[Chosen].push_back(Asked.dump(Values) + " ; " + *Printed);
        break;
      }
    }
  }

  for (auto [Number, One, Own] : enumerate(Dialects, Lines)) {
    const auto &[Triple, CPU, Features] = One.Choice.Config;
    std::string File = (Twine("# ") + One.Choice.Needs + "\n# RUN: llc -mtriple=" + Triple + " -mcpu=" + CPU +
                        " -mattr=" + Features + "\n")
                           .str();
    for (auto [Position, Line] : enumerate(Own)) {
      if (Position % InstrsPerFunction == 0)
        File += "---\nname: f" + utostr(Position) + "\nbody: |\n  bb.0:\n";
      File += "    " + Line + "\n";
    }
    auto Write = [&](raw_ostream &Out) { return Out << File, Error::success(); };
    if (Error Failure = writeToOutput((Prefix + "-" + Twine(Number) + ".mir").str(), Write))
      return Failure;
  }
  return Error::success();
}

} // namespace extractor
