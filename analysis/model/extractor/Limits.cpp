// What each target's `verifyInstruction` refuses. We find a dummy instruction that it accepts, and then change one
// operand at a time.

#include "Emitter.h"
#include "Sections.h"
#include "Trial.h"

using namespace llvm;

namespace extractor {
namespace {

/// The bits of `limit.operands`.
enum Refusal : uint8_t { NoRegister = 1, NoImmediate = 2, NoLiteral = 4, NoBlock = 8, NoEncoding = 16 };

/// An AMDGPU source that is no inline constant.
constexpr int64_t Literal = 12345;

} // namespace

/// The refusals and the refused values of one operand.
static void addOperand(Row &Limits, const Trial &Original, unsigned Index, ValueScanner &Scanner,
                       Numbering<Row> &Values) {
  const MachineOperand &Operand = Original.Instr.getOperand(Index);
  bool IsRegister = Operand.isReg();
  if (IsRegister && (Operand.isDef() || Operand.isTied()))
    return;
  Trial Tried{Original.Complaint, IsRegister ? Original.with(Index, MachineOperand::CreateImm(0)) : Original.Instr};
  uint32_t Refusals = 0;
  RefusedValues Refused;
  auto Accepts = [&](int64_t Value) { return Tried.complaintAt(Index, Value).empty(); };
  bool TakesInlineConstants = Accepts(-16) && Accepts(64) && !Accepts(-17) && !Accepts(65);
  if (IsRegister && !Accepts(0) && !Accepts(1))
    Refusals |= NoImmediate;
  else if (Tried.Instr.getMF()->getTarget().getTargetTriple().isAMDGCN() && (IsRegister || TakesInlineConstants))
    Refusals |= Accepts(Literal) ? 0 : NoLiteral;
  else
    Refused = Scanner.scan(Accepts);

  if (!IsRegister) {
    // A rule that does not ask for the kind reads any operand as a number, and complains about its value.
    auto IsAboutKind = [&](const MachineOperand &Other) {
      StringRef Message = Tried.Complaint(Tried.with(Index, Other));
      auto IsSame = [&](int64_t Edge) { return Tried.complaintAt(Index, Edge) == Message; };
      return !Message.empty() && none_of(Refused.edges(), IsSame);
    };
    Refusals |= IsAboutKind(MachineOperand::CreateReg(MCRegister(1), /*isDef=*/false)) ? NoRegister : 0;
    Refusals |= IsAboutKind(MachineOperand::CreateMBB(Tried.Instr.getParent())) ? NoBlock : 0;
  }
  std::optional<uint32_t> Conditions = Refused.empty() ? std::nullopt : Tried.findConditions(Index, Refused);
  if (Refusals || Conditions)
    append_values(Limits, Index, Refusals, Conditions.value_or(0), Conditions ? Values.number(Refused.row()) : None);
}

/// RISC-V's dynamic rounding mode is valid only where the instruction reads this register.
static MCRegister findRoundingMode(const Probe &Asked) {
  const TargetRegisterInfo &Info = Asked.registerInfo();
  auto Registers = seq(1U, Info.getNumRegs());
  auto Found = find_if(Registers, [&](unsigned Reg) { return StringRef(Info.getName(Reg)) == "FRM"; });
  return Found == Registers.end() ? MCRegister() : MCRegister(*Found);
}

/// RISC-V's verifier expects the vector length in a virtual register, or none.
static void prepareVectorOperands(MachineInstr &Instr, MCRegister RoundingMode) {
  for (auto [Operand, Info] : zip(Instr.operands(), Instr.getDesc().operands()))
    if (Operand.isReg() && Info.OperandType >= MCOI::OPERAND_FIRST_TARGET)
      Operand.setReg(Register());
  Instr.addOperand(MachineOperand::CreateReg(RoundingMode, /*isDef=*/false, /*isImp=*/true));
}

/// For each opcode, its row of `limit.operands`.
static Row findLimits(Probe &Asked, Numbering<Row> &Sets, Numbering<Row> &Values) {
  const TargetInstrInfo &Instrs = Asked.instrInfo();
  // AMDGPU's passes see only pseudos, which become another opcode in each generation.
  std::optional<Emitter> Lowering;
  if (Asked.machine().getTargetTriple().isAMDGCN())
    Lowering.emplace(Asked);
  MCRegister RoundingMode = findRoundingMode(Asked);
  auto Verify = [&](const MachineInstr &Tried) {
    StringRef Message;
    return Instrs.verifyInstruction(Tried, Message) ? "" : Message;
  };
  ValueScanner Scanner;
  Row Column;
  for (unsigned Opcode = 0; Opcode < Instrs.getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &Desc = Instrs.get(Opcode);
    Row Limits;
    auto Examine = [&](MachineInstr &Instr) {
      if (RoundingMode)
        prepareVectorOperands(Instr, RoundingMode);
      Trial Tried{Verify, Instr};
      bool IsAccepted = Tried.makeAcceptable();
      auto IsUnencoded = [&](const MCInst &Inst) { return Inst.getOpcode() >= Instrs.getNumOpcodes(); };
      if (IsAccepted && Lowering && !Desc.isBranch() && !Desc.isCall() && any_of(Lowering->lower(Instr), IsUnencoded))
        append_values(Limits, None, NoEncoding, 0, None);
      // The last operand of a variadic instruction may only stand for its list.
      for (unsigned Index = 0; IsAccepted && Index + Desc.isVariadic() < Desc.getNumOperands(); ++Index)
        addOperand(Limits, Tried, Index, Scanner, Values);
    };
    if (isTargetSpecificOpcode(Opcode) && !Desc.isPreISelOpcode() && (!Lowering || Desc.isPseudo()))
      Asked.withInstr(Opcode, 0, Examine);
    Column.push_back(Sets.number(Limits));
  }
  return Column;
}

void addLimits(Description &Out, const Survey &Found, unsigned NumOpcodes) {
  Numbering<Row> Columns;
  Numbering<Row> Sets;
  Numbering<Row> Values;
  Sets.number({});
  std::map<std::string, uint32_t> ColumnOf;
  for (const Configuration &Config : Found.Setups) {
    // Only AMDGPU's rules differ by CPU. x86's depend on which registers an address has, and are written by hand.
    Triple TT(Config.Triple);
    auto [Entry, IsNew] = ColumnOf.try_emplace(TT.isAMDGCN() ? Config.CPU : TT.isArch64Bit() ? "64" : "32", None);
    if (IsNew && !TT.isX86())
      if (std::unique_ptr<Probe> Asked = Probe::create(Config))
        Entry->second = Columns.number(findLimits(*Asked, Sets, Values));
    Out.add("setup.limits", {Entry->second});
  }
  for (const Row &ByColumn : transpose(Columns.values(), NumOpcodes))
    Out.add("opcode.limits", all_of(ByColumn, [](uint32_t Set) { return Set == 0; }) ? Row() : ByColumn);
  Out.addAll("limit.operands", Sets.values());
  Out.addAll("limit.values", Values.values());
}

} // namespace extractor
