// The names of AMDGPU's operands. LLVM has them only as numbers, so each is found through an opcode that has it.

#include "Sections.h"
#include "llvm/ADT/StringExtras.h"

namespace llvm::AMDGPU {
enum class OpName : uint8_t;
/// Null unless LLVM is linked statically.
[[gnu::weak]] OpName getOperandIdxName(uint16_t Opcode, int16_t Index);
} // namespace llvm::AMDGPU

using namespace llvm;

namespace extractor {

/// An opcode, and the names of its operands.
static constexpr const char *Examples[] = {
    "V_FMA_F32_e64 vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod",
    "V_PK_ADD_F16 vdst src0_modifiers src0 src1_modifiers src1 clamp op_sel op_sel_hi neg_lo neg_hi",
    "V_ADD_CO_U32_e64 vdst sdst src0 src1 clamp",
    "V_MOV_B32_dpp vdst old src0 dpp_ctrl row_mask bank_mask bound_ctrl",
    "V_MOV_B32_dpp8_gfx10 vdst old src0 dpp8 fi",
    "V_AND_B32_sdwa vdst src0_modifiers src0 src1_modifiers src1 clamp dst_sel dst_unused src0_sel src1_sel",
    "V_FMAAK_F32 vdst src0 src1 imm",
    "V_MFMA_F32_4X4X1F32_e64 vdst src0 src1 src2 cbsz abid blgp",
    "V_DUAL_ADD_F32_e32_X_ADD_F32_e32_gfx11 vdstX vdstY src0X vsrc1X src0Y vsrc1Y",
    "S_WAITCNT simm16",
    "S_LOAD_DWORD_SGPR_IMM sdst sbase soffset offset cpol",
    "S_STORE_DWORD_IMM sdata sbase offset cpol",
    "BUFFER_STORE_DWORD_OFFEN vdata vaddr srsrc soffset offset cpol swz",
    "TBUFFER_STORE_FORMAT_X_OFFSET vdata srsrc soffset offset format cpol swz",
    "GLOBAL_LOAD_SHORT_D16_SADDR vdst saddr vaddr offset cpol vdst_in",
    "DS_WRITE2_B32 addr data0 data1 offset0 offset1 gds",
    "IMAGE_SAMPLE_V1_V1 vdata vaddr srsrc ssamp dmask unorm cpol r128 tfe lwe da d16",
    "IMAGE_SAMPLE_V1_V3_nsa_gfx10 vdata vaddr0 vaddr1 vaddr2 srsrc ssamp dmask dim unorm cpol r128 a16 tfe lwe d16",
    "IMAGE_SAMPLE_V1_V1_gfx12 vdata vaddr0 rsrc samp dmask dim unorm cpol r128 a16 tfe lwe d16",
    "EXP tgt src0 src1 src2 src3 vm compr en",
};

void addOperandNames(Description &Out, const Probe &Default) {
  if (!Default.machine().getTargetTriple().isAMDGCN())
    return;
  if (!AMDGPU::getOperandIdxName) {
    errs() << "extract: AMDGPU's operands get no names, which need the static libraries of LLVM 22 or later\n";
    return;
  }
  const TargetInstrInfo &Info = Default.instrInfo();
  auto Opcodes = seq(Info.getNumOpcodes());
  auto NumberOf = [](unsigned Opcode, size_t Index) {
    return AMDGPU::getOperandIdxName(Opcode, static_cast<int16_t>(Index));
  };
  // A target-independent opcode has no names.
  std::map<AMDGPU::OpName, uint32_t> Lines = {{NumberOf(TargetOpcode::COPY, 0), None}};
  for (StringRef Example : Examples) {
    SmallVector<StringRef> Words;
    SplitString(Example, Words);
    auto Opcode = find_if(Opcodes, [&](unsigned Opcode) { return Info.getName(Opcode) == Words.front(); });
    if (Opcode == Opcodes.end() || Info.get(*Opcode).getNumOperands() != Words.size() - 1) {
      errs() << "extract: " << Words.front() << " has other operands in this LLVM, so some get no name\n";
      continue;
    }
    for (auto [Index, Name] : enumerate(drop_begin(Words)))
      if (Lines.try_emplace(NumberOf(*Opcode, Index), Lines.size() - 1).second)
        Out.addName("operand.names", Name);
  }
  for (unsigned Opcode : Opcodes) {
    Row Names;
    for (unsigned Index : seq(Info.get(Opcode).getNumOperands()))
      Names.push_back(Lines.try_emplace(NumberOf(Opcode, Index), None).first->second);
    Out.add("opcode.operand-names", Names);
  }
}

} // namespace extractor
