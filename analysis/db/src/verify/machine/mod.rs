//! What LLVM's machine verifier checks. Each diagnostic has a file; `docs/reference/verifier.md` gives the limits.
//!
//! The checks run from the local to the global. An instruction gets at most one diagnostic about its form, and what
//! one check finds malformed the later ones treat as unknown, so that a mistake causes no further errors.

mod block_exit;
mod call_frames;
mod context;
mod convergence;
mod copy_mismatch;
mod early_clobber;
mod exemptions;
mod false_property;
mod generic_type;
mod illegal_instruction;
mod immediate_range;
mod instruction_number;
mod instruction_order;
mod invalid_flag;
mod invalid_live_in;
mod invalid_subregister;
mod memory_operand;
mod missing_feature;
mod missing_location;
mod missing_successor;
mod multiple_definitions;
mod not_live;
mod operand_count;
mod operand_kind;
mod phi_inputs;
mod physical_liveness;
mod register_class;
mod stale_flag;
mod target_rules;
mod tied_operands;
mod undefined_lane;
mod undefined_register;
mod unexpected_successor;
mod use_before_definition;
mod virtual_liveness;

use mir_model::arch::described_limits;
use mir_model::cancel::checkpoint;
use mir_model::ir::{Function, InstrId, Instruction, Operand, Role};
use mir_passes::Facts;
use mir_syntax::ast::{self, OperandKind};

use self::context::Context;
use super::IrModule;
use crate::{Code, Diagnostic, Severity, TextEdit};

pub(crate) const CODES: &[&Code] = &[
    &operand_count::CODE,
    &operand_kind::CODE,
    &register_class::CODE,
    &invalid_subregister::CODE,
    &tied_operands::CODE,
    &immediate_range::CODE,
    &target_rules::CONSTANT_BUS,
    &target_rules::TARGET_RULE,
    &target_rules::UNAVAILABLE_OPCODE,
    &target_rules::UNENCODABLE,
    &target_rules::ILLEGAL_COPY,
    &target_rules::WRONG_MODE,
    &target_rules::STALE_COMMENT,
    &early_clobber::CODE,
    &undefined_lane::CODE,
    &missing_location::CODE,
    &call_frames::CODE,
    &convergence::CODE,
    &invalid_flag::CODE,
    &memory_operand::CODE,
    &generic_type::CODE,
    &illegal_instruction::ILLEGAL,
    &illegal_instruction::UNSUPPORTED,
    &copy_mismatch::CODE,
    &instruction_number::CODE,
    &false_property::CODE,
    &instruction_order::CODE,
    &missing_successor::CODE,
    &unexpected_successor::CODE,
    &phi_inputs::CODE,
    &undefined_register::CODE,
    &multiple_definitions::CODE,
    &use_before_definition::CODE,
    &not_live::CODE,
    &invalid_live_in::CODE,
    &stale_flag::CODE,
    &virtual_liveness::GAVE_UP,
];

/// With `trusts_copies`, the lines that are copied from an earlier printing were valid there.
pub fn check(facts: &Facts, module: IrModule<'_>, trusts_copies: bool, out: &mut Vec<Diagnostic>) {
    let mut cx = Context::new(facts, module);
    if cx.is_verified {
        check_instructions(&mut cx, trusts_copies, out);
        missing_feature::check(&cx, out);
        instruction_number::check(&cx, out);
        false_property::check(&cx, out);
        check_control_flow(&mut cx, out);
        call_frames::check(&cx, out);
        convergence::check(&cx, out);
        generic_type::check_registers(&cx, out);
        undefined_lane::check(&cx, out);
        multiple_definitions::check(&cx, out);
        virtual_liveness::check(&cx, out);
        physical_liveness::check(&cx, out);
    }
    if !facts.function.syntax.is_excerpt {
        undefined_register::check(&cx, out);
    }
}

fn check_instructions(cx: &mut Context<'_>, trusts_copies: bool, out: &mut Vec<Diagnostic>) {
    let rules: Vec<_> = cx.target.arch_tables().rules.iter().map(|rule| rule(cx.function)).collect();
    let check_limits = described_limits(cx.function);
    let function = cx.function;
    let trusts_copies = trusts_copies && !cx.target.arch_tables().rules_read_other_lines;
    for id in function.instrs.ids().filter(|&id| !(trusts_copies && is_self_contained_copy(function, id))) {
        let Some(instr) = Instruction::even_if_opaque(cx.function, id).filter(|it| !it.syntax.is_broken) else {
            continue;
        };
        if cx.function.instrs[id].is_opaque {
            out.extend(operand_count::check(cx, &instr));
        }
        // Later versions leave out the immediate, which has a diagnostic of its own.
        if cx.is_opaque[id] || (instr.role == Role::SubregToReg && instr.explicit == 3 && instr.reg(1).is_some()) {
            continue;
        }
        if let Some(found) = operand_count::check(cx, &instr).or_else(|| operand_kind::check(cx, &instr)) {
            cx.is_opaque[id] = true;
            out.push(found);
            continue;
        }
        let found = invalid_flag::check(cx, &instr)
            .or_else(|| invalid_subregister::check(cx, &instr))
            .or_else(|| register_class::check(cx, &instr))
            .or_else(|| tied_operands::check(cx, &instr))
            .or_else(|| generic_type::check(cx, &instr))
            .or_else(|| copy_mismatch::check(cx, &instr))
            .or_else(|| missing_location::check(cx, &instr))
            .or_else(|| memory_operand::check(cx, &instr));
        let found = found.or_else(|| {
            let of_rules = immediate_range::check(&instr).or_else(|| rules.iter().find_map(|check| check(&instr)));
            let violations = [of_rules, check_limits(&instr)].into_iter().flatten();
            let all = violations.map(|violation| target_rules::diagnostic(cx, &instr, violation));
            all.chain(early_clobber::check(cx, &instr)).min_by_key(|found| found.severity)
        });
        out.extend(found.or_else(|| illegal_instruction::check(cx, &instr)));
    }
}

/// A dump prints a class with each register, but a type only once.
fn is_self_contained_copy(function: &Function, id: InstrId) -> bool {
    let tells_all = |(written, operand): (&ast::Operand, &Operand)| match (written.kind, operand.reg()) {
        (OperandKind::Register(it), Some(reg)) => {
            reg.vreg().is_none_or(|vreg| it.class.is_some() && function.vregs[vreg].ty.is_none())
        }
        _ => true,
    };
    function.instr_syntax(id).copy_of.is_some()
        && function.instrs[id].generic.is_none()
        && !function.is_bundled(id)
        && function.operand_syntax(id).iter().zip(function.operands(id)).all(tells_all)
}

fn check_control_flow(cx: &mut Context<'_>, out: &mut Vec<Diagnostic>) {
    let mut exit = block_exit::Exit::new(cx);
    for block in cx.function.blocks() {
        checkpoint();
        let found = instruction_order::check(cx, block).or_else(|| {
            exit.read(cx, block)?;
            missing_successor::check(cx, &exit).or_else(|| unexpected_successor::check(cx, &exit))
        });
        cx.has_doubtful_edges[block] |= found.is_some();
        out.extend(found);
    }
    phi_inputs::check(cx, out);
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn a_function_that_fails_verification_is_left_alone() {
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            tracksRegLiveness: true
            failsVerification: true
            body: |
              bb.0:
                RET64
                $eax = ADD32rr $edi, 3, implicit-def $eflags
            ",
        );
    }

    #[test]
    fn liveness_is_checked_only_where_it_is_tracked() {
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            body: |
              bb.0:
                $eax = COPY killed $edi
                $ecx = COPY $edi
                $edx = COPY %0:gr32
            ",
        );
    }
}
