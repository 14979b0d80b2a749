//! An operand of the wrong kind, such as an immediate where a register belongs.

use mir_model::ir::{Instruction, Operand, Role};
use mir_model::target::{Generic, InstrFlags, OperandInfo, OperandType};
use mir_syntax::ast::{OperandKind, SymbolKind};

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "operand-kind",
    severity: Severity::Warning,
    summary: "An operand is not of the kind that its opcode takes there: a register, an immediate, a block and so on.",
    example: "bb.0:\n  %0:gr32 = MOV32ri 1\n  %1:gr32 = ADD32rr %0, 3, implicit-def $eflags\n",
};

#[derive(Clone, Copy)]
enum Kind {
    Register,
    RegisterOrFrameIndex,
    VirtualRegister,
    Use,
    NotRegister,
    Immediate,
    TypedInteger,
    Float,
    Block,
    SubregIndex,
    JumpTable,
    Constant,
    Intrinsic,
    ShuffleMask,
    Predicate,
}

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    let fails = |&(index, kind): &(usize, Kind)| !kind.admits(instr, index);
    let by_description = instr.described().find_map(|(index, operand, info)| {
        Some((index, declared_kind(cx, instr, index, operand, info)?)).filter(fails)
    });
    let (index, kind) = match instr.is_generic || instr.role != Role::Other {
        true => (0..instr.explicit).find_map(|index| Some((index, fixed_kind(instr, index)?)).filter(fails)),
        false => None,
    }
    .or(by_description)?;
    let message = format!("`{}` takes {} here, not `{}`", instr.name(), kind.name(), cx.text(instr.range(index)));
    Some(cx.report(&CODE, instr.range(index), message))
}

fn declared_kind(
    cx: &Context<'_>,
    instr: &Instruction<'_>,
    index: usize,
    operand: &Operand,
    info: OperandInfo,
) -> Option<Kind> {
    if let (true, OperandType::Generic(_)) = (instr.is_generic, info.ty) {
        return Some(Kind::VirtualRegister);
    }
    if instr.is_variadic() && index + 1 == instr.declared {
        return None;
    }
    let may_define = index < instr.desc.num_defs
        || info.is_optional_def
        || instr.desc.flags.contains(InstrFlags::VARIADIC_OPS_ARE_DEFS)
        || instr.is_variadic();
    match info.ty {
        _ if !may_define && operand.reg().is_some_and(|reg| reg.is_def()) => Some(Kind::Use),
        _ if info.tied_to.is_some() => Some(Kind::Register),
        OperandType::Register => Some(Kind::RegisterOrFrameIndex),
        OperandType::Immediate => Some(Kind::NotRegister),
        OperandType::PcRel if operand.reg().is_some() && !cx.target.arch_tables().has_pc_relative_registers => {
            Some(Kind::NotRegister)
        }
        OperandType::GenericImm if instr.is_generic => Some(Kind::Immediate),
        _ => None,
    }
}

/// What the target-independent opcodes take where their descriptions do not say.
fn fixed_kind(instr: &Instruction<'_>, index: usize) -> Option<Kind> {
    let ends_pair = index > 0 && index.is_multiple_of(2);
    match (instr.role, index) {
        (Role::Phi, _) if ends_pair => return Some(Kind::Block),
        (Role::Phi | Role::RegSequence, 0) => return Some(Kind::VirtualRegister),
        (Role::RegSequence, _) if ends_pair => return Some(Kind::SubregIndex),
        (Role::InsertSubreg | Role::SubregToReg, 3) => return Some(Kind::SubregIndex),
        (Role::Phi | Role::RegSequence, _) | (Role::Copy, 1) | (Role::InsertSubreg, 1 | 2) => {
            return Some(Kind::Register);
        }
        (Role::Other, _) => {}
        _ => return None,
    }
    if instr.reg(index).is_some_and(|reg| reg.physical().is_some()) {
        return Some(Kind::VirtualRegister);
    }
    let is_typed = instr.desc.operand(index).is_some_and(|info| matches!(info.ty, OperandType::Generic(_)));
    if is_typed {
        return None;
    }
    Some(match (instr.generic?, index) {
        (Generic::Constant | Generic::Vscale | Generic::StepVector, 1) => Kind::TypedInteger,
        (Generic::FConstant, 1) => Kind::Float,
        (Generic::Br, 0) | (Generic::BrCond, 1) => Kind::Block,
        (Generic::JumpTable | Generic::BrJt, 1) => Kind::JumpTable,
        (Generic::ConstantPool, 1) => Kind::Constant,
        (Generic::ShuffleVector, 3) => Kind::ShuffleMask,
        (Generic::ICmp | Generic::FCmp, 1) => Kind::Predicate,
        (Generic::IsFpClass | Generic::DynStackAlloc, 2) | (Generic::Prefetch, 1..) | (Generic::Ubsantrap, 0) => {
            Kind::Immediate
        }
        (
            Generic::MergeValues
            | Generic::UnmergeValues
            | Generic::BuildVector
            | Generic::BuildVectorTrunc
            | Generic::ConcatVectors,
            _,
        ) => Kind::VirtualRegister,
        (opcode, _) if opcode.calls_intrinsic() => {
            let follows_results = index == 0 || instr.reg(index - 1).is_some_and(|reg| reg.is_def());
            let is_result = instr.reg(index).is_some_and(|reg| reg.is_def());
            return (follows_results && !is_result).then_some(Kind::Intrinsic);
        }
        _ => return None,
    })
}

impl Kind {
    fn admits(self, instr: &Instruction<'_>, index: usize) -> bool {
        use OperandKind as Written;
        match (self, &instr.written[index].kind) {
            (Self::Use, _) => false,
            (_, Written::Opaque) => true,
            (Self::VirtualRegister, _) => instr.vreg(index).is_some(),
            (Self::NotRegister, written) => !matches!(written, Written::Register(_)),
            (Self::SubregIndex, Written::Immediate(number)) => *number > 0 || instr.role != Role::RegSequence,
            pair => matches!(
                pair,
                (Self::Register | Self::RegisterOrFrameIndex, Written::Register(_))
                    | (Self::RegisterOrFrameIndex, Written::Stack(_) | Written::FixedStack(_))
                    | (Self::Immediate, Written::Immediate(_))
                    | (Self::TypedInteger, Written::TypedInt { .. })
                    | (Self::Float, Written::Float { .. })
                    | (Self::Block, Written::Block(_))
                    | (Self::SubregIndex, Written::SubregIndex)
                    | (Self::JumpTable, Written::JumpTable(_))
                    | (Self::Constant, Written::Symbol { kind: SymbolKind::Constant(_), .. })
                    | (Self::Intrinsic, Written::Intrinsic)
                    | (Self::ShuffleMask, Written::ShuffleMask)
                    | (Self::Predicate, Written::Predicate(_))
            ),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Register | Self::RegisterOrFrameIndex => "a register",
            Self::VirtualRegister => "a virtual register",
            Self::Use => "a use",
            Self::NotRegister => "an immediate, a symbol or a block",
            Self::Immediate => "an immediate",
            Self::TypedInteger => "a typed integer such as `i32 1`",
            Self::Float => "a constant such as `float 1.0`",
            Self::Block => "a block",
            Self::SubregIndex => "a sub-register index",
            Self::JumpTable => "a jump table",
            Self::Constant => "a constant-pool entry",
            Self::Intrinsic => "`intrinsic(@name)`",
            Self::ShuffleMask => "`shufflemask(…)`",
            Self::Predicate => "`intpred(…)` or `floatpred(…)`",
        }
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn each_operand_has_its_kind() {
        check_verifier(
            "
            bb.0:
              %0:gr32 = MOV32ri 1
              %1:gr32 = ADD32rr %0, 3, implicit-def $eflags
            ;                       ^ warning[operand-kind]
              %2:gr32 = MOV32ri %0
            ;                   ^^ warning[operand-kind]
              %3:_(s32) = G_CONSTANT 1
            ;                        ^ warning[operand-kind]
              %4:_(s32) = G_ADD %3, $esp
            ;                       ^^^^ warning[operand-kind]
              %5:gr32 = COPY 1
            ;                ^ warning[operand-kind]
            ",
        );
    }

    #[test]
    fn a_frame_index_or_no_register_stands_for_a_register() {
        check_verifier(
            "
            # RUN: llc -mtriple=riscv64 %s
            ---
            name: f
            stack:
              - { id: 0, size: 4 }
            body: |
              bb.0:
                %0:gpr = ADDI %stack.0, 0
                %1:gpr = ADDI $noreg, 0
            ",
        );
    }
}
