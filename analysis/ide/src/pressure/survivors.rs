//! The copies that the register coalescer will leave, and why.

use std::fmt::Write;

use mir_model::ids::{Id, InstrId};
use mir_model::ir::VReg;
use mir_passes::pressure::aliases::coalescer::{Obstacle, SurvivingCopy};
use mir_syntax::TextRange;

use crate::json::SurvivingCopyReport;
use crate::{Hint, Links, View, more, plural};

/// How many copies a hover explains.
const IN_HOVER: usize = 16;

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    // On other targets too many of the forecasts fail to be shown unasked.
    if !function.target().has_divergence() && !view.options.shows_idle {
        return;
    }
    let is_copy = |&instr: &InstrId| function.instrs[instr].role.is_copy_like();
    for instr in function.instrs_in(range).filter(is_copy) {
        let mut marked = within_file(view, instr).filter(|it| it.is_certain || view.options.shows_idle).peekable();
        let Some(first) = marked.peek().copied() else { continue };
        let registers: u32 = marked.map(|survivor| survivor.registers).sum();
        let copies = if registers == 1 { "a copy stays".to_owned() } else { format!("{registers} copies stay") };
        let reason = reason(first, |vreg| function.vreg_name(vreg).to_string());
        out.push(Hint::new(function.instr_syntax(instr).range, format!("{copies}: {reason}")));
    }
}

/// A copy between register files is a crossing, which has its own marks.
fn within_file<'a>(view: &'a View<'_>, instr: InstrId) -> impl Iterator<Item = &'a SurvivingCopy> {
    let all = view.coalescing().map_or(&[][..], |coalescing| coalescing.at(instr));
    all.iter().filter(|survivor| survivor.obstacle != Obstacle::OtherFile)
}

pub(super) fn hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    view.function.instrs[instr].role.is_copy_like().then_some(())?;
    let all: Vec<_> = within_file(view, instr).collect();
    let mut text = all.first().map(|_| "**The coalescer is likely to leave a copy**\n".to_owned())?;
    for survivor in all.iter().take(IN_HOVER) {
        let link = |vreg| view.vreg_link(vreg);
        let registers = plural(survivor.registers, "register");
        _ = write!(text, "\n- {registers} from {}: {}", link(survivor.source), reason(survivor, link));
    }
    Some(text + &more(all.len(), IN_HOVER))
}

fn reason(survivor: &SurvivingCopy, name: impl Fn(VReg) -> String) -> String {
    let source = name(survivor.source);
    match survivor.obstacle {
        Obstacle::OtherFile => format!("{source} is in another register file"),
        Obstacle::Elsewhere => format!("{source} has another place in the tuple"),
        Obstacle::Alignment => format!("{source} would be misaligned"),
        Obstacle::Width => format!("no class holds {source} there"),
        Obstacle::Interference(a, b) => format!("{} and {} are live together", name(a.min(b)), name(a.max(b))),
    }
}

pub(super) fn report(view: &View<'_>) -> Vec<SurvivingCopyReport> {
    let one = |survivor: &SurvivingCopy| SurvivingCopyReport {
        instruction: survivor.read.instr.index(),
        register: view.function.vreg_name(survivor.source).to_string(),
        certain: survivor.is_certain,
        reason: match survivor.obstacle {
            Obstacle::OtherFile => "other-file",
            Obstacle::Elsewhere => "elsewhere",
            Obstacle::Alignment => "alignment",
            Obstacle::Width => "width",
            Obstacle::Interference(..) => "interference",
        },
    };
    view.coalescing().into_iter().flat_map(|coalescing| &coalescing.survivors).map(one).collect()
}
