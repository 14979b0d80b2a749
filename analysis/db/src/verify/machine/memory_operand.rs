//! Memory operands that disagree with their instruction.

use mir_model::ir::{Instruction, MemOperand};
use mir_model::target::{Generic, InstrFlags};
use mir_syntax::ast::{Bundle, MemFlags, Ordering};

use super::generic_type::bits;
use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "memory-operand",
    severity: Severity::Warning,
    summary: "What follows `::` does not fit the instruction: an access that it never makes, a size or ordering that it \
              cannot have, or no memory operand where a generic opcode needs one.",
    example: "bb.0:\n  %0:gr32 = MOV32ri 1 :: (load (s32))\n",
};

const ACCESS: MemFlags = MemFlags::LOAD.union(MemFlags::STORE);

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    let memory = cx.function.memory(instr.id);
    let flags = cx.function.instrs[instr.id].flags;
    // A bundle's header answers for its members.
    let mut own = memory.clone().take(if instr.syntax.bundle == Bundle::Header { 0 } else { usize::MAX });
    let impossible = own.find_map(|access| {
        let kinds = [(MemFlags::LOAD, InstrFlags::MAY_LOAD, "load"), (MemFlags::STORE, InstrFlags::MAY_STORE, "store")];
        let (.., verb) =
            kinds.into_iter().find(|&(kind, may, _)| access.flags().contains(kind) && !flags.contains(may))?;
        Some(cx.report(&CODE, access.range(), format!("`{}` does not {verb}", instr.name())))
    });
    if impossible.is_some() || !instr.is_generic || !flags.intersects(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE) {
        return impossible;
    }
    let name = instr.name();
    let (wanted, words): (&[MemFlags], _) = match instr.generic? {
        Generic::Load | Generic::SextLoad | Generic::ZextLoad => (&[MemFlags::LOAD], "one memory operand, a load"),
        Generic::Store | Generic::Memset | Generic::Bzero => (&[MemFlags::STORE], "one memory operand, a store"),
        Generic::Memcpy | Generic::MemcpyInline | Generic::Memmove => {
            (&[MemFlags::STORE, MemFlags::LOAD], "two memory operands, a store and then a load")
        }
        _ => return None,
    };
    if !memory.clone().map(|access| access.flags() & ACCESS).eq(wanted.iter().copied()) {
        return Some(cx.report(&CODE, instr.syntax.opcode, format!("`{name}` needs {words}")));
    }
    let reason = match memory.clone().collect::<Vec<_>>()[..] {
        [store, load] => (store.bytes()? != load.bytes()?).then(|| "loads as many bytes as it stores".into()),
        [_] if matches!(instr.generic?, Generic::Memset | Generic::Bzero) => None,
        [access] => invalid_ordering(access).or_else(|| size_mismatch(cx, instr, access)),
        _ => None,
    };
    Some(cx.report(&CODE, memory.last()?.range(), format!("`{name}` {}", reason?)))
}

fn invalid_ordering(access: MemOperand<'_>) -> Option<String> {
    let is_load = access.is_load();
    let (barred, verb) = if is_load { (Ordering::Release, "release") } else { (Ordering::Acquire, "acquire") };
    [barred, Ordering::AcquireRelease].contains(&access.ordering()?).then(|| format!("cannot {verb}"))
}

fn size_mismatch(cx: &Context<'_>, instr: &Instruction<'_>, access: MemOperand<'_>) -> Option<String> {
    let ty = instr.ty(0).filter(|ty| !ty.is_scalable)?;
    let accessed = access.bits()?;
    let reason = match instr.generic? {
        Generic::Load | Generic::Store if accessed.div_ceil(8) > bits(cx.function, ty)?.div_ceil(8) => {
            "accesses no more than"
        }
        Generic::SextLoad | Generic::ZextLoad if accessed >= bits(cx.function, ty)? => "loads less than",
        _ => return None,
    };
    cx.mark_reported(instr.vreg(0)?)?;
    Some(format!("{reason} its `{ty}` value, but this is {accessed} bits"))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn an_access_fits_its_instruction() {
        check_verifier(
            "
            bb.0:
              %0:_(p0) = G_IMPLICIT_DEF
              %1:_(s32) = G_LOAD %0 :: (load (s8))
              %2:_(s32) = G_LOAD %0
            ;             ^^^^^^ warning[memory-operand]
              %3:_(s32) = G_LOAD %0 :: (load (s64))
            ;                          ^^^^^^^^^^^^ warning[memory-operand]
              %4:_(s32) = G_SEXTLOAD %0 :: (load (s32))
            ;                              ^^^^^^^^^^^^ warning[memory-operand]
              G_STORE %1, %0 :: (store release (s32))
              G_STORE %1, %0 :: (store acquire (s32))
            ;                   ^^^^^^^^^^^^^^^^^^^^^ warning[memory-operand]
              $eax = MOV32ri 1 :: (load (s32))
            ;                     ^^^^^^^^^^^^ warning[memory-operand]
            ",
        );
    }
}
