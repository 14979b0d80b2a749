// x86's disassembler reads everything, and its features are conditions only in the instruction selector. `FastISel`
// will select any simple pattern on request, which shows what those opcodes need; one with the same encoding needs the
// same. Of the rest, the kind of prefix gives a part of what they need.

#include "Coder.h"
#include "Sections.h"
#include "Variables.h"
#include "llvm/CodeGen/FastISel.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace extractor {
namespace {

enum class Prefix : uint8_t { Legacy, Vex, Evex, Xop };

/// The part of an encoding that names the operation, as in Intel's opcode maps.
struct OpcodeBytes {
  Prefix Kind = Prefix::Legacy;
  uint8_t Map = 0;
  /// None, 66, F3 or F2, from 0.
  uint8_t Mandatory = 0;
  uint8_t Byte = 0;
  uint8_t Length = 0;
  bool IsWide = false;

  auto fields() const { return std::tie(Kind, Map, Mandatory, Byte, Length, IsWide); }
  bool operator<(const OpcodeBytes &Other) const { return fields() < Other.fields(); }
};

struct Pattern {
  unsigned Node;
  MVT Type;
  MVT Result;
};

/// Reaches the protected functions that TableGen makes of the patterns.
struct PatternSelector : FastISel {
  static void select(FastISel &Selector, const Pattern &Tried, Register Source) {
    (Selector.*&PatternSelector::fastEmit_r)(Tried.Type, Tried.Result, Tried.Node, Source);
    (Selector.*&PatternSelector::fastEmit_rr)(Tried.Type, Tried.Result, Tried.Node, Source, Source);
  }
};

} // namespace

/// More than x86 has nodes of its own.
static constexpr unsigned MostTargetNodes = 1500;

static OpcodeBytes readOpcodeBytes(const Encoded &Code) {
  OpcodeBytes Found;
  size_t At = 0;
  // Segment, address size and lock come first in any order.
  for (; StringRef("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3").contains(static_cast<char>(Code.byte(At))); ++At)
    Found.Mandatory = std::max<size_t>(Found.Mandatory, StringRef("\x66\xf3\xf2").find(Code.Bytes[At]) + 1);
  auto Field = [&](size_t Index, int Low, int Bits) -> uint8_t {
    return Code.byte(At + Index) >> Low & ((1 << Bits) - 1);
  };
  uint8_t First = Code.byte(At);
  if (First == 0xc5)
    return {Prefix::Vex, 1, Field(1, 0, 2), Field(2, 0, 8), Field(1, 2, 1), false};
  if (First == 0xc4 || (First == 0x8f && Field(1, 0, 5) >= 8))
    return {First == 0xc4 ? Prefix::Vex : Prefix::Xop,
            Field(1, 0, 5),
            Field(2, 0, 2),
            Field(3, 0, 8),
            Field(2, 2, 1),
            Field(2, 7, 1) != 0};
  if (First == 0x62)
    return {Prefix::Evex, Field(1, 0, 3), Field(2, 0, 2), Field(4, 0, 8), Field(3, 5, 2), Field(2, 7, 1) != 0};
  At += (First & 0xf0) == 0x40 ? 1 : 0;
  if (Code.byte(At) == 0x0f)
    Found.Map = Code.byte(At + 1) == 0x38 ? 2 : Code.byte(At + 1) == 0x3a ? 3 : 1;
  Found.Byte = Code.byte(At + std::min<size_t>(Found.Map, 2));
  return Found;
}

/// The opcodes that \p Patterns become with the features \p Flags. Those that select something go to \p Useful.
static BitVector selectAll(const std::string &Flags, ArrayRef<Pattern> Patterns, std::vector<Pattern> *Useful) {
  std::unique_ptr<Probe> Asked = Probe::create({"x86_64-linux", "", Flags});
  if (!Asked)
    return {};
  MachineFunction &Function = Asked->function();
  FunctionLoweringInfo State;
  State.Fn = &Function.getFunction();
  State.MF = &Function;
  State.RegInfo = &Function.getRegInfo();
  Function.push_back(State.MBB = Function.CreateMachineBasicBlock());
  State.InsertPt = State.MBB->end();
  std::unique_ptr<FastISel> Selector(Asked->subtarget().getTargetLowering()->createFastISel(State, nullptr));
  BitVector Found(Asked->instrInfo().getNumOpcodes());
  // An operand's class is constrained only if it is virtual.
  Register Source = MCRegister(1);
  for (const Pattern &Tried : Patterns) {
    PatternSelector::select(*Selector, Tried, Source);
    if (Useful && !State.MBB->empty())
      Useful->push_back(Tried);
    for (const MachineInstr &Instr : *State.MBB)
      Found.set(Instr.getOpcode());
    State.MBB->clear();
  }
  return Found;
}

/// For each opcode that a pattern selects, the features that it is never selected without.
static std::map<unsigned, FeatureBitset> findSelected(const TargetSubtargetInfo &Subtarget) {
  ArrayRef<SubtargetFeatureKV> All = Subtarget.getAllProcessorFeatures();
  FeatureBitset Extensions;
  for (const SubtargetSubTypeKV &CPU : Subtarget.getAllProcessorDescriptions())
    Extensions |= withImplied(CPU.Implies.getAsBitset(), All);
  // A pattern may be switched off by a richer feature, so each is tried alone and with those that combine with others.
  std::vector<std::pair<std::string, FeatureBitset>> Trials;
  for (const SubtargetFeatureKV &Feature : All)
    for (StringRef Other : {"", "avx", "avx512f", "avx512vl", "avx512bw"})
      if (Extensions[Feature.Value])
        Trials.emplace_back(formatv("-sse,+evex512,+{0},+{1}", Feature.Key, Other.empty() ? Feature.Key : Other),
                            withImplied(featureNamed(Other, All).set(Feature.Value), All));
  std::vector<Pattern> Every;
  SmallVector<MVT> Types(make_filter_range(MVT::all_valuetypes(), [](MVT Type) {
    return (Type.isInteger() || Type.isFloatingPoint()) && !Type.isScalableVector() &&
           isPowerOf2_64(Type.getFixedSizeInBits()) && Type.getFixedSizeInBits() <= 512;
  }));
  for (unsigned Node : seq(ISD::BUILTIN_OP_END + MostTargetNodes))
    for (MVT Type : Types)
      for (MVT Result : Types)
        Every.push_back({Node, Type, Result});
  std::vector<Pattern> Useful;
  std::string Richest = "+evex512";
  for (const SubtargetFeatureKV &Feature : All)
    Richest += Extensions[Feature.Value] ? std::string(",+") + Feature.Key : "";
  selectAll(Richest, Every, &Useful);

  std::map<unsigned, FeatureBitset> Needed;
  for (const auto &[Flags, Enabled] : Trials) {
    BitVector Selected = selectAll(Flags, Useful, nullptr);
    for (unsigned Opcode : Selected.set_bits())
      Needed.try_emplace(Opcode, Enabled).first->second &= Enabled;
  }
  return Needed;
}

static bool hasVectorOperand(const MachineInstr &Instr) {
  const TargetRegisterInfo &Info = *Instr.getMF()->getSubtarget().getRegisterInfo();
  return any_of(Instr.explicit_operands(), [&](const MachineOperand &Operand) {
    return Operand.isReg() && Operand.getReg() &&
           StringRef(Info.getName(Operand.getReg())).drop_front().starts_with("MM") &&
           !StringRef(Info.getName(Operand.getReg())).starts_with("T");
  });
}

/// A feature that every instruction with such an encoding needs, or none.
static StringRef featureOfPrefix(const OpcodeBytes &Code, bool IsVector) {
  if (Code.Kind == Prefix::Vex && !IsVector && Code.Map >= 2 && Code.Byte >= 0xf0 && Code.Map <= 3)
    return Code.Map == 2 && Code.Mandatory == 0 && Code.Byte != 0xf5 ? "bmi" : "bmi2";
  if (!IsVector || Code.Kind == Prefix::Legacy)
    return "";
  // LLVM's `getFMA3Group` knows them by these bytes.
  bool IsFused = Code.Map == 2 && Code.Mandatory == 1 && Code.Byte >> 4 >= 9 && Code.Byte >> 4 <= 11 &&
                 (Code.Byte & 15) >= 6 && Code.Kind == Prefix::Vex;
  return Code.Kind == Prefix::Evex ? "avx512f" : Code.Kind == Prefix::Xop ? "xop" : IsFused ? "fma" : "avx";
}

std::vector<Requirement> findX86Requirements(Coder &Codes) {
  Probe &Asked = Codes.probe();
  ArrayRef<SubtargetFeatureKV> All = Asked.subtarget().getAllProcessorFeatures();
  struct Examined {
    OpcodeBytes Code;
    bool IsVector;
  };
  std::map<unsigned, Examined> Opcodes;
  for (unsigned Opcode : seq(Asked.instrInfo().getNumOpcodes()))
    if (isPrintable(Asked.instrInfo().get(Opcode)))
      Asked.withInstr(Opcode, 1, [&](MachineInstr &Instr) {
        if (std::optional<Encoded> Code = Codes.encode(Instr))
          Opcodes[Opcode] = {readOpcodeBytes(*Code), hasVectorOperand(Instr)};
      });
  std::map<OpcodeBytes, FeatureBitset> ByEncoding;
  for (const auto &[Opcode, Needed] : findSelected(Asked.subtarget()))
    if (auto Known = Opcodes.find(Opcode); Known != Opcodes.end() && Known->second.Code.Map != 0)
      ByEncoding.try_emplace(Known->second.Code, Needed).first->second &= Needed;

  std::vector<Requirement> Found(Asked.instrInfo().getNumOpcodes());
  for (const auto &[Opcode, Known] : Opcodes) {
    const OpcodeBytes &Code = Known.Code;
    FeatureBitset Needed = featureNamed(featureOfPrefix(Code, Known.IsVector), All);
    // AVX could broadcast only from memory.
    bool IsOlderFromMemory = Code.Kind == Prefix::Vex && Code.Map == 2 && (Code.Byte == 0x18 || Code.Byte == 0x19);
    if (auto Alike = ByEncoding.find(Code);
        Alike != ByEncoding.end() && !(IsOlderFromMemory && Asked.instrInfo().get(Opcode).mayLoad()))
      Needed |= Alike->second;
    FeatureBitset Implied;
    for (const SubtargetFeatureKV &Feature : All)
      if (Needed[Feature.Value])
        Implied |= withImplied(Feature.Implies.getAsBitset(), All);
    for (const SubtargetFeatureKV &Feature : All)
      if (Needed[Feature.Value] && !Implied[Feature.Value])
        Found[Opcode].push_back({Feature.Value});
  }
  return Found;
}

} // namespace extractor
