//! GlobalISel's type rules: those that a generic opcode declares, and in `scalars` and `vectors` those that it does
//! not.

mod scalars;
mod vectors;

use mir_model::dataflow::element_bits;
use mir_model::ir::{Function, Instruction, RegClass, Role, Site};
use mir_model::target::OperandType;
use mir_syntax::ast::Llt;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "generic-type",
    severity: Severity::Warning,
    summary: "The types of a generic instruction break its opcode's rules: operands that must agree, an extension that \
              does not widen, a vector with the wrong number of lanes, and so on.",
    example: "bb.0:\n  %0:_(s32) = G_IMPLICIT_DEF\n  %1:_(s64) = G_ADD %0, %0\n",
};

/// Why the rules stopped.
enum Stop {
    /// A type that a rule needs is not known.
    Unknown,
    /// The wrong operand, and what the opcode does or needs, as the rest of a sentence that starts with its name.
    Broken(usize, String),
}

type Outcome<T = ()> = Result<T, Stop>;

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if !instr.is_generic {
        return None;
    }
    let rules = Rules { cx, instr };
    let outcome = rules.declared().and_then(|()| rules.scalars()).and_then(|()| rules.vectors());
    let Err(Stop::Broken(index, rule)) = outcome else { return None };
    if !instr.regs().filter_map(|(_, operand)| operand.vreg()).all(|vreg| cx.can_report(vreg)) {
        return None;
    }
    // Either the operand or the result has the wrong type, and its other uses would say so again.
    for vreg in [index, 0].into_iter().filter(|&at| at == index || instr.results() > 0).filter_map(|at| instr.vreg(at))
    {
        cx.mark_reported(vreg);
    }
    Some(cx.report(&CODE, instr.range(index), format!("`{}` {rule}", instr.name())))
}

/// Each generic register needs a type, which its bank can hold.
pub(super) fn check_registers(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    for (vreg, info) in
        function.vregs.entries().filter(|(_, it)| matches!(it.class, RegClass::Generic | RegClass::Bank(_)))
    {
        let is_counted = |site: &Site| !cx.is_opaque[site.instr] && !function.is_debug(site.instr);
        let Some(site) = function.sites(vreg).find(is_counted) else { continue };
        let reason = match (info.ty, info.class) {
            // The other cases have diagnostics of their own.
            (None, _) if function.defs(vreg).is_empty() && !function.syntax.properties.tracks_liveness => {
                "is generic, but has no type".to_owned()
            }
            (Some(ty), RegClass::Bank(bank)) if !ty.is_scalable && !function.is_mode_guessed() => {
                let room = cx.target.bank_size(bank).map(|bits| bits as u64);
                match bits(function, ty).zip(room).filter(|(size, room)| size > room) {
                    Some((_, room)) => format!("is `{ty}`, but its bank holds at most {room} bits"),
                    None => continue,
                }
            }
            _ => continue,
        };
        let found = cx.report(&CODE, function.name_range(site), format!("`{}` {reason}", cx.name(site)));
        out.extend(cx.mark_reported(vreg).map(|()| found));
    }
}

/// For a scalable vector it is the least size. `None` for a pointer whose size is in doubt.
pub(super) fn bits(function: &Function, ty: Llt) -> Option<u64> {
    let is_known = || {
        function.origin.has_known_abi
            && function.target().is_known()
            && function.target().arch().knows_pointer_bits(&function.subtarget, ty.element)
    };
    (!ty.is_pointer() || is_known())
        .then(|| u64::from(element_bits(&function.subtarget, ty)) * u64::from(ty.lanes.max(1)))
}

fn is_vector(ty: Llt) -> bool {
    ty.lanes > 0
}

fn is_scalar(ty: Llt) -> bool {
    !is_vector(ty) && !ty.is_pointer()
}

fn element(ty: Llt) -> Llt {
    Llt { lanes: 0, is_scalable: false, ..ty }
}

struct Rules<'a> {
    cx: &'a Context<'a>,
    instr: &'a Instruction<'a>,
}

impl Rules<'_> {
    /// Operands with one type index have one type.
    fn declared(&self) -> Outcome {
        let mut first_of = [None; 6];
        for (index, _, info) in self.instr.described() {
            let OperandType::Generic(group) = info.ty else { continue };
            let class = self.instr.vreg(index).map(|vreg| self.cx.function.vregs[vreg].class);
            if self.instr.ty(index).is_none() && matches!(class, Some(RegClass::Class(_))) {
                return Err(Stop::Broken(index, format!("needs `{}` to have a type", self.instr.text(index))));
            }
            self.same(index, *first_of[usize::from(group)].get_or_insert(index))?;
        }
        if self.instr.role == Role::Phi {
            (1..self.instr.explicit).step_by(2).try_for_each(|index| self.same(index, 0))?;
        }
        Ok(())
    }

    fn ty(&self, index: usize) -> Outcome<Llt> {
        self.instr.ty(index).map(Llt::untyped).ok_or(Stop::Unknown)
    }

    fn bits(&self, index: usize) -> Outcome<u64> {
        bits(self.cx.function, self.ty(index)?).ok_or(Stop::Unknown)
    }

    /// The message is `rule` and the types of the operands at `shown`. The first of those is marked.
    fn need(&self, holds: bool, shown: &[usize], rule: &str) -> Outcome {
        if holds {
            return Ok(());
        }
        let describe = |&index: &usize| Some(format!("`{}` is `{}`", self.instr.text(index), self.instr.ty(index)?));
        let types: Vec<_> = shown.iter().filter_map(describe).collect();
        let message = if types.is_empty() { rule.into() } else { format!("{rule}, but {}", types.join(" and ")) };
        Err(Stop::Broken(shown[0], message))
    }

    fn same(&self, index: usize, other: usize) -> Outcome {
        self.need(self.ty(index)? == self.ty(other)?, &[index, other], "needs one type for both")
    }

    /// Two scalars, or two vectors with as many lanes.
    fn same_lanes(&self, index: usize, other: usize) -> Outcome {
        let (a, b) = (self.ty(index)?, self.ty(other)?);
        self.need((a.lanes, a.is_scalable) == (b.lanes, b.is_scalable), &[index, other], "keeps the number of lanes")
    }

    fn is(&self, index: usize, test: impl Fn(Llt) -> bool, rule: &str) -> Outcome {
        self.need(test(self.ty(index)?), &[index], rule)
    }

    fn pointer(&self, index: usize) -> Outcome {
        self.is(index, |ty| ty.is_pointer() && !is_vector(ty), "needs a pointer here")
    }

    fn pointers(&self, index: usize) -> Outcome {
        self.is(index, |ty| ty.is_pointer(), "needs a pointer, or a vector of them, here")
    }

    fn no_pointers(&self, index: usize) -> Outcome {
        self.is(index, |ty| !ty.is_pointer(), "takes no pointer here")
    }

    fn scalar(&self, index: usize) -> Outcome {
        self.is(index, is_scalar, "needs a scalar here")
    }

    fn vector(&self, index: usize) -> Outcome {
        self.is(index, is_vector, "needs a vector here")
    }

    fn no_vector(&self, index: usize) -> Outcome {
        self.is(index, |ty| !is_vector(ty), "takes no vector here")
    }

    fn imm(&self, index: usize) -> Outcome<i128> {
        self.instr.imm(index).map(i128::from).ok_or(Stop::Unknown)
    }
}

#[cfg(test)]
mod tests {

    use mir_testing::{check_verifier, document};

    const VALUES: [(&str, &str); 9] = [
        ("b", "s1"),
        ("h", "s16"),
        ("w", "s32"),
        ("d", "s64"),
        ("p", "p0"),
        ("q", "p1"),
        ("v2", "<2 x s32>"),
        ("v4", "<4 x s32>"),
        ("nx", "<vscale x 4 x s32>"),
    ];

    /// Each pair is a sound and a faulty instruction over [`VALUES`], from the type of its result on.
    #[track_caller]
    pub(super) fn check_rules(pairs: &[(&str, &str)]) {
        let values: String = VALUES.iter().map(|(name, ty)| format!("  %{name}:_({ty}) = G_IMPLICIT_DEF\n")).collect();
        let errors = |line: &str| -> Vec<_> {
            let found = mir_testing::faults(&document(&format!("bb.0:\n{values}  %r:_{line}")));
            found
                .iter()
                .filter(|found| found.severity <= mir_testing::Severity::Warning)
                .map(|found| found.code)
                .collect()
        };
        for (sound, invalid) in pairs {
            assert_eq!(errors(sound), [""; 0], "{sound}");
            assert_eq!(errors(invalid), ["generic-type"], "{invalid}");
        }
    }

    #[test]
    fn a_wrong_type_is_reported_once() {
        check_verifier(
            "
            bb.0:
              %0:_(s32) = G_IMPLICIT_DEF
              %1:_(s64) = G_ADD %0, %0
            ;                   ^^ warning[generic-type]
              %2:_(s32) = G_IMPLICIT_DEF
              %3:_(s32) = G_MUL %1, %2
              %4:gr32 = MOV32ri 1
              %5:_(s32) = G_SUB %2, %4
            ;                       ^^ warning[generic-type]
            ",
        );
    }
}
