//! A virtual register that is read and never defined.

use itertools::Itertools;
use mir_model::ids::{Id, InstrId, ids};
use mir_model::ir::{RegClass, Site, VReg, VRegName};
use mir_syntax::ast::RegFlags;

use super::{Code, Context, Diagnostic, Severity, TextEdit};

pub(super) const CODE: Code = Code {
    name: "undefined-register",
    severity: Severity::Error,
    summary: "A virtual register is read, but nothing defines it. A function that does not track liveness may do so, if \
              the register has a class or a type.",
    example: "bb.0:\n  %sum:gr32 = MOV32ri 1\n  $eax = COPY %sun\n",
};

/// Only the first few reports look for the register that was meant, as each search reads the whole function.
const SUGGESTIONS: usize = 20;
/// How many instructions back a result that nothing reads is taken for the one that was meant.
const REACH: usize = 8;

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    let tracks_liveness = cx.is_verified && function.syntax.properties.tracks_liveness;
    let mut reports = 0;
    for (vreg, info) in function.vregs.entries() {
        let uses = function.uses(vreg);
        // LLVM's parser refuses a register of which it knows nothing, whatever the function declares.
        let is_blank = info.class == RegClass::Unstated && info.ty.is_none() && !function.syntax.header_is_broken;
        if !function.defs(vreg).is_empty() || !(tracks_liveness || is_blank) || may_be_defined(cx, uses) {
            continue;
        }
        let Some(site) = function.readers(vreg).next() else { continue };
        let message = format!("`{}` is never defined", function.vreg_name(vreg));
        reports += 1;
        out.push(match (reports <= SUGGESTIONS && !function.syntax.is_dump).then(|| meant(cx, vreg, site)).flatten() {
            Some(meant) => {
                let name = function.vreg_name(meant).to_string();
                let edits = uses.iter().map(|&site| TextEdit::replace(cx.function.name_range(site), &name));
                cx.report(&CODE, cx.function.name_range(site), format!("{message}; did you mean `{name}`?"))
                    .with_fix(format!("Replace with `{name}`"), edits)
            }
            None => cx.report(&CODE, cx.function.name_range(site), message),
        });
    }
}

/// On a line that is not understood, what looks like a use may be the definition.
pub(super) fn may_be_defined(cx: &Context<'_>, uses: &[Site]) -> bool {
    let is_misread = |instr| match cx.function.origin.is_other_version {
        true => cx.function.instr_syntax(instr).is_broken,
        false => cx.is_opaque[instr],
    };
    uses.iter().any(|site| is_misread(site.instr))
}

fn meant(cx: &Context<'_>, vreg: VReg, site: Site) -> Option<VReg> {
    let function = cx.function;
    if let VRegName::Text(range) = function.vregs[vreg].name {
        let name = cx.text(range);
        let distances = function.vregs.entries().filter_map(|(other, info)| match info.name {
            VRegName::Text(range) if !function.defs(other).is_empty() && name.len().max(range.len().into()) <= 64 => {
                Some((strsim::osa_distance(name, cx.text(range)), other))
            }
            _ => None,
        });
        return distances.min().filter(|&(distance, _)| distance <= name.len() / 3).map(|(_, other)| other);
    }
    // Spelling says nothing about a mistyped number, but the register that was meant is usually left without a use.
    let start = (function.span(function.parent(site.instr)).start).max(site.instr.index().saturating_sub(REACH));
    let info = function.vregs[vreg];
    let unread =
        ids::<InstrId>(start..site.instr.index()).flat_map(|instr| function.regs(instr)).filter_map(|(_, operand)| {
            let other = operand.vreg().filter(|&other| function.uses(other).is_empty())?;
            let found = function.vregs[other];
            let fits = info.class == RegClass::Unstated || (info.class, info.ty) == (found.class, found.ty);
            (fits && !operand.flags.contains(RegFlags::DEAD)).then_some(other)
        });
    unread.exactly_one().ok()
}

#[cfg(test)]
mod tests {
    use mir_testing::{check_fix, check_verifier};

    #[test]
    fn it_is_reported_once_with_what_was_meant() {
        check_verifier(
            "
            bb.0:
              %sum:gr32 = MOV32ri 1
              $eax = COPY %sun
            ;             ^^^^ error[undefined-register] `%sun` is never defined; did you mean `%sum`?
              $ecx = COPY %sun
              $edx = COPY undef %1:gr32
            ",
        );
    }

    #[test]
    fn a_result_without_a_reader_is_suggested() {
        check_fix(
            "bb.0:\n  %1:gr32 = MOV32ri 1\n  $eax = COPY <|>%11",
            "Replace with `%1`",
            "bb.0:\n  %1:gr32 = MOV32ri 1\n  $eax = COPY %1",
        );
    }
}
