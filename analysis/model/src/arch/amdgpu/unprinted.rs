//! Tells a dumped function's calling convention, CPU and reserved registers from its code.

use itertools::Itertools;
use mir_syntax::ast::RegFlags;

use crate::arch::Unprinted;
use crate::ir::{Function, RegClass};

/// What the default size of a work-group leaves to each wave, at the least.
const DEFAULT_VGPRS: u32 = 64;

/// What spills an SGPR to a lane of a VGPR, which is then reserved.
const LANE_WRITES: [&str; 2] = ["SI_SPILL_S32_TO_VGPR", "V_WRITELANE_B32"];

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
        None if !is_entry && is_fixed("sgpr0_sgpr1_sgpr2_sgpr3") => {
            reserve("scratchRSrcReg", "sgpr0_sgpr1_sgpr2_sgpr3")
        }
        None => {}
    }
    for (key, name) in [("stackPtrOffsetReg", "sgpr32"), ("frameOffsetReg", "sgpr33")] {
        if !is_entry || is_fixed(name) {
            reserve(key, name);
        }
    }
    let lane_writes = function.instrs.ids().filter(|&it| LANE_WRITES.contains(&function.opcode_name(it)));
    let holders = lane_writes.filter_map(|instr| function.regs(instr).next()?.1.physical());
    let holders = holders.map(|reg| function.target().register_name(reg)).filter(|name| is_fixed(name));
    let holders = holders.unique().map(|name| format!("'${name}'")).join(", ");
    info.extend((!holders.is_empty()).then(|| ("wwmReservedRegs", format!("[ {holders} ]"))));

    let cpu = match () {
        () if is_wave32(function) => "gfx1030",
        () if has_opcode("V_MFMA") || has_opcode("V_ACCVGPR") || has_opcode("V_PK_FMA_F32") => "gfx90a",
        () => "gfx900",
    };
    let numbers = is_renamable.keys().filter_map(|name| name.rsplit_once("gpr").filter(|it| !it.0.ends_with('s')));
    let needs_more = numbers.filter_map(|(_, number)| number.parse().ok()).any(|number: u32| number >= DEFAULT_VGPRS);
    let attribute = needs_more.then_some(r#""amdgpu-flat-work-group-size"="1,64""#);
    Unprinted { cpu: Some(cpu), convention: is_entry.then_some("amdgpu_kernel"), attribute, info, frame_bias: 0 }
}

/// By the size of the first lane mask that an instruction makes.
fn is_wave32(function: &Function) -> bool {
    let makes_mask = |opcode: &str| ["V_CMP_", "SI_IF", "V_ADD_CO_"].iter().any(|start| opcode.starts_with(start));
    let makers = function.instrs.ids().filter(|&instr| makes_mask(function.opcode_name(instr)));
    let mut results = makers.flat_map(|instr| function.regs(instr)).map(|(_, it)| it).filter(|it| it.is_def());
    let name = results.find_map(|result| {
        let name = match result.vreg().map(|vreg| function.vregs[vreg].class) {
            Some(RegClass::Class(class)) => function.target().class_name(class),
            _ => function.target().register_name(result.physical()?),
        };
        (name.starts_with('s') || name.starts_with("vcc")).then_some(name)
    });
    name.is_some_and(|name| {
        name.starts_with("sreg_32") || name == "vcc_lo" || (name.starts_with("sgpr") && !name.contains('_'))
    })
}

/// The four registers through which the function reaches its stack.
fn scratch_descriptor(function: &Function) -> Option<&'static str> {
    const PRIVATE: u32 = 5;
    let class = function.target().class("sgpr_128")?;
    let is_private = |&instr: &_| function.memory(instr).any(|access| access.address_space() == PRIVATE);
    let accesses =
        function.instrs.ids().filter(is_private).filter(|&it| function.opcode_name(it).starts_with("BUFFER_"));
    let mut registers = accesses.flat_map(|instr| function.regs(instr)).filter_map(|(_, operand)| operand.physical());
    registers.find(|&reg| function.target().class_contains(class, reg)).map(|reg| function.target().register_name(reg))
}
