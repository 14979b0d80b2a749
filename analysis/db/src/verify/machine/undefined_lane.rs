//! A read of a sub-register that no definition writes.

use mir_model::ir::{Site, VReg};

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "undefined-lane",
    severity: Severity::Information,
    summary: "A sub-register is read without `undef`, but only other parts of its register are ever written. `llc` sees \
              it only with live intervals.",
    example: "bb.0:\n  undef %0.sub_8bit:gr32_abcd = MOV8ri 1\n  $al = COPY %0.sub_8bit_hi\n",
};

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    if !cx.function.syntax.is_excerpt {
        out.extend(cx.function.vregs.ids().filter_map(|vreg| check_register(cx, vreg)));
    }
}

fn check_register(cx: &Context<'_>, vreg: VReg) -> Option<Diagnostic> {
    let function = cx.function;
    let lanes = |site: Site| function.reg_at(site).subreg.map(|index| cx.target.subreg_lanes(index));
    let written =
        function.defs(vreg).iter().try_fold(0, |all, &def| Some(all | lanes(def)?)).filter(|&all| all != 0)?;
    let read = function.readers(vreg).find(|&site| lanes(site).is_some_and(|read| read & written == 0))?;
    let name = function.operand_text(read.instr, read.index as usize);
    Some(cx.report(
        &CODE,
        function.name_range(read),
        format!("`{name}` is read, but only other parts of it are written"),
    ))
}
