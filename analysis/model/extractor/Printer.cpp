// Builds a machine instruction, lowers it, and hands the result to `MCInstPrinter` or `MCCodeEmitter`.

#include "Printer.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace extractor {

/// Longer text comes from reading past the end of a table.
static constexpr size_t LongestText = 400;

Printer::Printer(Probe &Asked, unsigned Syntax)
    : Asked(Asked), Syntax(Syntax), Lowering(Asked), Block(Asked.function().CreateMachineBasicBlock()) {
  renewWriter();
  const TargetMachine &Machine = Asked.machine();
  Encoder.reset(Machine.getTarget().createMCCodeEmitter(*Machine.getMCInstrInfo(), Asked.function().getContext()));
  Asked.function().push_back(Block);
  Module &Parent = *Asked.function().getFunction().getParent();
  Parent.getOrInsertGlobal(SymbolName, Type::getInt8Ty(Parent.getContext()));
  Global = Parent.getNamedGlobal(SymbolName);
}

/// The old one is leaked, as a crash may have written to it.
void Printer::renewWriter() {
  const TargetMachine &Machine = Asked.machine();
  Writer = Machine.getTarget().createMCInstPrinter(triple(), Syntax, *Machine.getMCAsmInfo(), *Machine.getMCInstrInfo(),
                                                   *Machine.getMCRegisterInfo());
}

std::optional<unsigned> Printer::select(unsigned New, const Operands &Plain) {
  Opcode = New;
  IsPatchable = false;
  bool IsOne = false;
  if (!Writer || !Encoder || !finishes([&] { IsOne = lower(Plain, 0); }) || !IsOne)
    return std::nullopt;
  // AMDGPU verifies each instruction that it lowers, which is too slow for millions of them.
  MCInst Original = Lowered;
  auto IsSame = [](const MCOperand &A, const MCOperand &B) {
    return A.isReg() ? B.isReg() && A.getReg() == B.getReg() : !A.isImm() || (B.isImm() && A.getImm() == B.getImm());
  };
  bool HasSymbol = is_contained(Plain, Operand{Operand::Symbol, 0});
  if (triple().isAMDGCN() && !HasSymbol && Original.getNumOperands() >= Plain.size()) {
    patch(Plain);
    IsPatchable = std::equal(Original.begin(), Original.end(), Lowered.begin(), IsSame);
  }
  // A pseudo that reaches the encoder is an instruction only if the encoder knows it.
  if (Asked.instrInfo().get(Original.getOpcode()).isPseudo() && encode(Plain).value_or("").empty())
    return std::nullopt;
  return Original.getOpcode();
}

MCRegister Printer::listMember(int64_t Position) const {
  // No other operand of an instruction with a list has one of these.
  return Asked.registerInfo().getNumRegs() - 1 - Position;
}

void Printer::patch(const Operands &Values) {
  for (unsigned Index : seq<unsigned>(Values.size())) {
    Operand Value = Values[Index];
    Lowered.getOperand(Index) = Value.Is == Operand::Register    ? MCOperand::createReg(Value.Number)
                                : Value.Is == Operand::Immediate ? MCOperand::createImm(Value.Number)
                                                                 : MCOperand::createExpr(Lowering.reference(*Global));
  }
}

MachineInstr &Printer::build(const Operands &Values, unsigned Flags) {
  Block->clear();
  MachineInstrBuilder Builder = BuildMI(Block, DebugLoc(), desc());
  for (unsigned Index : seq<unsigned>(Values.size())) {
    auto [Kind, Number] = Values[Index];
    if (Kind == Operand::Register)
      Builder.addReg(Number, getDefRegState(Index < desc().getNumDefs()));
    else if (Kind == Operand::Immediate)
      Builder.addImm(Number);
    else if (Kind == Operand::Symbol)
      Builder.addGlobalAddress(Global, 0, Flags);
    for (int64_t Position = 0; Kind == Operand::List && Position < Number; ++Position)
      Builder.addReg(listMember(Position));
  }
  return *Builder;
}

std::string Printer::dump(const Operands &Values) {
  std::string Line;
  raw_string_ostream Stream(Line);
  build(Values, 0).print(Stream, /*IsStandalone=*/false, /*SkipOpers=*/false, /*SkipDebugLoc=*/true,
                         /*AddNewLine=*/false);
  return Line;
}

bool Printer::lower(const Operands &Values, unsigned Flags) {
  if (IsPatchable && !Flags) {
    patch(Values);
    return true;
  }
  const std::vector<MCInst> &Emitted = Lowering.lower(build(Values, Flags));
  if (Emitted.size() != 1 || Emitted.front().getOpcode() >= Asked.instrInfo().getNumOpcodes())
    return false;
  Lowered = Emitted.front();
  return true;
}

Text Printer::print(const Operands &Values, unsigned Flags) {
  SmallString<128> Raw;
  raw_svector_ostream Stream(Raw);
  bool Survived = finishes([&] {
    if (lower(Values, Flags))
      Writer->printInst(&Lowered, 0, "", Asked.subtarget(), Stream);
  });
  if (!Survived)
    renewWriter();
  StringRef Line = Raw.str().trim();
  bool IsComment = Line.starts_with(Asked.machine().getMCAsmInfo()->getCommentString()) || Line.contains("/*");
  // A label of the printer's own making has another name each time.
  if (!Survived || Line.empty() || Line.size() > LongestText || IsComment || Line.contains("\t.L"))
    return std::nullopt;
  std::string Tidy;
  Tidy.reserve(Line.size());
  for (char Character : Line) {
    bool IsBlank = Character == ' ' || Character == '\t';
    if (!IsBlank && !isPrint(Character))
      return std::nullopt;
    if (!IsBlank || Tidy.back() != ' ')
      Tidy += IsBlank ? ' ' : Character;
  }
  return Tidy;
}

Text Printer::encode(const Operands &Values) {
  SmallString<16> Bytes;
  SmallVector<MCFixup> Fixups;
  bool Survived = finishes([&] {
    if (lower(Values, 0))
      Encoder->encodeInstruction(Lowered, Bytes, Fixups, Asked.subtarget());
  });
  return Survived ? Text(Bytes.str()) : std::nullopt;
}

std::string Printer::name(Operand Value) {
  if (Value.Is == Operand::Symbol)
    return Lowering.reference(*Global)->getSymbol().getName().str();
  if (Value.Is == Operand::List) {
    auto Name = [&](int64_t Position) { return name({Operand::Register, listMember(Position).id()}); };
    return join(map_to_vector(seq(Value.Number), Name), ", ");
  }
  std::string Name;
  raw_string_ostream Stream(Name);
  bool IsRegister = Value.Is == Operand::Register && Value.Number != 0;
  return IsRegister && Writer && finishes([&] { Writer->printRegName(Stream, Value.Number); }) ? Name : "";
}

} // namespace extractor
