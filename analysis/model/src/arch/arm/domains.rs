//! Execution domains: predicated moves stay in VFP, and a move into a single register can
//! become NEON only where LLVM can tell whether the other half of its double register is live.

use super::Arm;
use super::conditions::ALWAYS;
use crate::arch::{Execution, ExecutionDomains, Model, Rewrite};
use crate::ids::{Id, InstrId, ids};
use crate::ir::{Function, Operand, Role};
use crate::target::{Domain, DomainSet, Opcode, PhysReg};

/// How many instructions LLVM's `computeRegisterLiveness` reads in each direction.
const NEIGHBOURHOOD: usize = 10;

impl ExecutionDomains for Arm {
    fn name(&self, domain: Domain) -> &'static str {
        ["VFP", "NEON", "unknown"][domain.index()]
    }

    fn execution(&self, model: Model<'_>, instr: InstrId, opcode: Opcode, of_opcode: Execution) -> Execution {
        if of_opcode.choices.is_empty() {
            return of_opcode;
        }
        let predicate = model.function.target().desc(opcode).operands().position(|operand| operand.is_predicate);
        let plain = model.table.plain_domain(opcode).unwrap_or(of_opcode.domain);
        match predicate.and_then(|index| model.function.operands(instr).get(index)?.imm()) {
            predicate if predicate.is_none_or(|code| code == ALWAYS as i64) => of_opcode,
            _ => Execution { domain: plain, choices: DomainSet::default() },
        }
    }

    /// The opcode alone: LLVM also widens the registers, and puts a second `VEXTd32` before the first.
    fn rewrite(&self, model: Model<'_>, instr: InstrId, opcode: Opcode, domain: Domain) -> Option<Rewrite> {
        let register = |index: usize| model.function.operands(instr).get(index)?.reg()?.physical();
        let new = match model.function.target().opcode_name(opcode) {
            _ if domain != Domain::NEON => return None,
            "VMOVSR" if !knows_other_half(model, instr, register(0)?) => return None,
            "VMOVS" if model.table.tracked(register(0)?) != model.table.tracked(register(1)?) => {
                model.function.target().opcode("VEXTd32")
            }
            _ => model.table.replacement(opcode, domain),
        };
        Some(Rewrite { instr, opcode: new?, immediate: None })
    }

    /// The NEON form of a move between single registers reads the double register that it writes.
    fn reads_result(&self, opcode: &str, domain: Domain) -> bool {
        opcode == "VMOVS" && domain == Domain::NEON
    }
}

/// Whether LLVM can tell if the register that shares a double register with `single` is live at `instr`.
fn knows_other_half(model: Model<'_>, instr: InstrId, single: PhysReg) -> bool {
    let function = model.function;
    let target = model.function.target();
    let Some(double) = target.register(&format!("d{}", model.table.tracked(single).trailing_zeros())) else {
        return true;
    };
    let reads_double = function
        .regs(instr)
        .any(|(_, operand)| !operand.is_def() && operand.physical().is_some_and(|reg| target.overlap(reg, double)));
    let block = function.span(function.parent(instr));
    let is_settled = |half| {
        settles(function, ids(instr.index()..block.end), half)
            || settles(function, ids(block.start..instr.index()).rev(), half)
    };
    reads_double || target.subregs(double).all(|(_, half)| half == single || is_settled(half))
}

/// Whether the first few of `instrs` touch `reg`, or are all there are.
fn settles(function: &Function, instrs: impl Iterator<Item = InstrId>, reg: PhysReg) -> bool {
    let mut instrs = instrs.filter(|&instr| {
        !matches!(function.instrs[instr].role, Role::Debug | Role::PseudoProbe) && !function.is_inside_bundle(instr)
    });
    let touches = |operand: &Operand| match operand {
        Operand::Reg(operand) => {
            (operand.is_def() || operand.reads())
                && operand.physical().is_some_and(|other| function.target().overlap(other, reg))
        }
        Operand::Mask(mask) => function.preserves(*mask, reg) == Some(false),
        _ => false,
    };
    instrs.by_ref().take(NEIGHBOURHOOD).any(|instr| function.operands(instr).iter().any(touches))
        || instrs.next().is_none()
}
