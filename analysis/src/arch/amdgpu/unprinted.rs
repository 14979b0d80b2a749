//! Tells a dumped function's calling convention, CPU and reserved registers from its code.

use itertools::Itertools;
use mir_syntax::ast::RegFlags;

use crate::arch::Unprinted;
use crate::ir::Function;

pub(super) fn infer(function: &Function) -> Unprinted {
    let opcodes = function.instrs.ids().map(|instr| function.opcode_name(instr)).unique().collect_vec();
    let has_opcode = |part: &str| opcodes.iter().any(|opcode| opcode.contains(part));
    // A reserved register is never renamable.
    let registers = function.register_operands().filter_map(|(_, operand)| {
        Some((function.target().register_name(operand.physical()?), operand.flags.contains(RegFlags::RENAMABLE)))
    });
    let is_renamable = registers.into_grouping_map().max();
    let is_fixed = |name: &str| is_renamable.get(name) == Some(&false);
    let is_entry = has_opcode("S_ENDPGM");

    let mut info = Vec::from_iter(is_entry.then(|| ("isEntryFunction", "true".to_owned())));
    let mut reserve = |key, name: &str| info.push((key, format!("'${name}'")));
    match scratch_descriptor(function).filter(|name| is_fixed(name)) {
        Some(name) => reserve("scratchRSrcReg", name),
        None if !is_entry && is_fixed("sgpr0_sgpr1_sgpr2_sgpr3") => reserve("scratchRSrcReg", "sgpr0_sgpr1_sgpr2_sgpr3"),
        None => {}
    }
    for (key, name) in [("stackPtrOffsetReg", "sgpr32"), ("frameOffsetReg", "sgpr33")] {
        if !is_entry || is_fixed(name) {
            reserve(key, name);
        }
    }
    let cpu = match () {
        () if is_renamable.contains_key("exec_lo") && !is_renamable.contains_key("vcc") => "gfx1030",
        () if has_opcode("V_MFMA") || has_opcode("V_ACCVGPR") || has_opcode("V_PK_FMA_F32") => "gfx90a",
        () => "gfx900",
    };
    Unprinted { cpu: Some(cpu), convention: is_entry.then_some("amdgpu_kernel"), info, frame_bias: 0 }
}

/// The four registers through which the function reaches its stack.
fn scratch_descriptor(function: &Function) -> Option<&'static str> {
    const PRIVATE: u32 = 5;
    let class = function.target().class("sgpr_128")?;
    let is_private = |&instr: &_| function.memory(instr).iter().any(|access| access.address_space == PRIVATE);
    let accesses = function.instrs.ids().filter(is_private).filter(|&it| function.opcode_name(it).starts_with("BUFFER_"));
    let mut registers = accesses.flat_map(|instr| function.regs(instr)).filter_map(|(_, operand)| operand.physical());
    registers.find(|&reg| function.target().class_contains(class, reg)).map(|reg| function.target().register_name(reg))
}
