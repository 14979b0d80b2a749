//! A live-in that cannot be one.

use mir_model::ids::{BlockId, Id, Lists};
use mir_model::target::PhysReg;
use mir_syntax::TextRange;
use rustc_hash::FxHashMap;

use super::exemptions::Exemptions;
use super::physical_liveness::{State, Walk};
use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "invalid-live-in",
    severity: Severity::Warning,
    summary: "A status register is a live-in, but a predecessor does not leave it live; or, while the function has PHIs, \
              an allocatable register is a live-in of a block other than the entry or a landing pad.",
    example: "bb.0:\nbb.1:\n  liveins: $eflags\n  RET64\n",
};

/// The live-ins that LLVM follows across edges: the registers that are not allocatable and have no aliases.
pub(super) struct LiveIns {
    followed: Lists<BlockId, (PhysReg, u32)>,
    /// Where each is written, until it has been reported.
    ranges: Vec<Option<TextRange>>,
}

impl LiveIns {
    /// Also reports the live-ins that are wrong whatever the predecessors do.
    pub(super) fn new(cx: &Context<'_>, exemptions: &Exemptions<'_>, out: &mut Vec<Diagnostic>) -> Self {
        let function = cx.function;
        let mut followed = Vec::new();
        let mut ranges = Vec::new();
        let mut kinds = FxHashMap::default();
        for block in function.blocks().skip(1) {
            for (live_in, reg) in function.written_live_ins(block) {
                let Some(reg) = reg else { continue };
                let (is_allocatable, is_followed) = *kinds.entry(reg).or_insert_with(|| {
                    let is_checked = !exemptions.may_be_reserved(reg);
                    let is_allocatable = cx.target.is_allocatable_reg(reg);
                    (is_checked && is_allocatable, is_checked && !is_allocatable && !cx.target.has_aliases(reg))
                });
                if is_allocatable && admits_no_allocatable(cx, block) {
                    let name = cx.text(live_in.name);
                    let message =
                        format!("a function with PHIs has `{name}` as a live-in only at its entry or a landing pad");
                    out.push(cx.report(&CODE, live_in.name, message));
                } else if is_followed {
                    followed.push((block, (reg, ranges.len() as u32)));
                    ranges.push(Some(live_in.name));
                }
            }
        }
        Self { followed: Lists::group(function.cfg.len(), &followed), ranges }
    }

    /// `walk` stands at the end of `block`.
    pub(super) fn check_edges(&mut self, block: BlockId, walk: &Walk<'_>, out: &mut Vec<Diagnostic>) {
        let cx = walk.cx;
        for &(reg, index) in cx.function.cfg.successors(block).iter().flat_map(|&successor| &self.followed[successor]) {
            if let Some(range) = self.ranges[index as usize].take_if(|_| !walk.is_live(reg)) {
                let name = cx.text(range);
                let from = cx.function.block_name(block);
                let message =
                    format!("`{name}` must be live at the end of each predecessor, and in `{from}` it is not");
                let found = cx.report(&CODE, range, message);
                out.push(match walk.state(reg) {
                    State::Ended(end) => found.with_related(cx.function.name_range(end), "its life ends here"),
                    _ => found.with_related(cx.function.block_syntax(block).label, "the predecessor"),
                });
            }
        }
    }
}

/// Whether `reg` cannot be a live-in of `block`.
pub(super) fn is_barred(cx: &Context<'_>, block: BlockId, reg: PhysReg) -> bool {
    admits_no_allocatable(cx, block) && cx.target.is_allocatable_reg(reg)
}

fn admits_no_allocatable(cx: &Context<'_>, block: BlockId) -> bool {
    cx.first_phi.is_some() && !cx.has_broken_labels && block.index() > 0 && !cx.function.is_entered_abnormally(block)
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn flags_come_from_every_predecessor() {
        check_verifier(
            "
            bb.0:
              $eax = MOV32r0 implicit-def $eflags
            bb.1:
              liveins: $eflags, $ecx
              $al = SETCCr 4, implicit killed $eflags
            bb.2:
              liveins: $eflags
            ;          ^^^^^^^ warning[invalid-live-in]
            ",
        );
    }

    #[test]
    fn phis_rule_out_allocatable_live_ins() {
        check_verifier(
            "
            bb.0:
              liveins: $edi
              %0:gr32 = COPY $edi
            bb.1:
              liveins: $edi
            ;          ^^^^ warning[invalid-live-in]
              %1:gr32 = PHI %0, %bb.0
            ",
        );
    }
}
