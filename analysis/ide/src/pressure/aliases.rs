//! Describes sub-vector aliasing: which value lives inside which, what that saves, and why a near miss was refused.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::ir::{Instr, InstrId, RegClass, VReg};
use mir_model::target::Cost;
use mir_passes::pressure::aliases::{Candidate, Form, Part, Refusal, Start};
use mir_syntax::TextRange;

use crate::{Hint, Links, View, code, cycles, list, more, plural};

/// How many aliasers a hint names, and how many a hover does.
const IN_HINT: usize = 2;
const IN_HOVER: usize = 16;

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    // What a sub-register pseudo does can be read off its line.
    let may_show = |info: &Instr| info.generic.is_some() || info.role.is_copy_like() && view.options.shows_idle;
    for instr in view.function.instrs_in(range).filter(|&instr| may_show(&view.function.instrs[instr])) {
        let aliases = view.aliases();
        // The extraction of one element needs no hint.
        let is_new =
            |alias: &&Candidate| alias.role != Part::Base && (alias.form != Form::Extract || alias.elements > 1);
        let candidates = aliases.at(instr).iter().filter(is_new);
        let admitted = candidates.clone().filter(|alias| alias.refusal.is_none());
        let mut label = admitted.clone().take(IN_HINT).map(|alias| equation(view, alias)).join(", ");
        if label.is_empty() {
            let mut slices = candidates.filter(|alias| alias.role == Part::Slice);
            let Some((miss, reason)) = slices.find_map(|miss| Some((miss, brief(miss.refusal?)?))) else { continue };
            label = format!("cannot alias {}: {reason}", slice(view, miss));
        } else if admitted.count() > IN_HINT {
            label += ", …";
        }
        if aliases.is_no_op(instr) {
            label += " · no-op";
        }
        out.push(Hint::new(view.function.instr_syntax(instr).range, label));
    }
}

pub(super) fn instruction_hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let candidates = view.aliases().at(instr);
    section(view, candidates.iter().collect(), candidates.first()?.root)
}

/// The place of an aliaser, or else the aliasers of a root, and the near misses of either.
pub(super) fn register_hover(view: &View<'_>, vreg: VReg) -> Option<String> {
    let aliases = view.aliases();
    let root = aliases.admitted().find(|alias| alias.value == vreg).map_or(vreg, |alias| alias.root);
    let own = aliases.candidates.iter().filter(|alias| alias.value == vreg || alias.root == vreg);
    section(view, own.collect(), root)
}

fn section(view: &View<'_>, mut candidates: Vec<&Candidate>, root: VReg) -> Option<String> {
    let element_bits = candidates.first()?.element_bits;
    candidates.sort_by_key(|alias| (alias.refusal.is_some(), alias.offset));
    let mut text = format!("**Aliasing**, in {element_bits}-bit elements\n");
    for &alias in candidates.iter().take(IN_HOVER) {
        _ = match alias.refusal {
            None => {
                let kind = if alias.role == Part::Slice { "extract-from" } else { "insert-to" };
                write!(text, "\n- {} ({kind})", code(equation(view, alias)))
            }
            Some(refusal) => {
                let value = view.vreg_link(alias.value);
                let place = code(slice(view, alias));
                write!(text, "\n- {value} cannot be {place}: {}", reason(view, alias, refusal))
            }
        };
        if alias.element_bits != element_bits {
            _ = write!(text, ", in {}-bit elements", alias.element_bits);
        }
    }
    text += &more(candidates.len(), IN_HOVER);
    if candidates.iter().any(|alias| alias.refusal.is_none() && alias.root == root) {
        text += &consequences(view, root);
    }
    Some(text)
}

fn consequences(view: &View<'_>, root: VReg) -> String {
    let aliases = view.aliases();
    let start = match aliases.lifetime_start(view, root) {
        Start::At(instr) => view.instr_link(instr),
        Start::EndOf(block) => format!("the end of {}", view.block_link(block)),
    };
    let mut text = format!("\n\nThe lifetime of the root, {}, starts at {start}.", view.vreg_link(root));
    let no_ops: Vec<_> = aliases.no_ops.iter().filter(|no_op| no_op.1 == root).map(|no_op| no_op.0).collect();
    if !no_ops.is_empty() {
        let costs = no_ops.iter().map(|&instr| view.function.cost(instr));
        let saved: Option<f64> = costs.clone().map(|cost| cost.rthroughput()).sum();
        let about = if costs.clone().all(|cost| matches!(cost, Cost::Known(_))) { "" } else { "about " };
        let saving = match saved {
            Some(0.0) => "the cost model counts as free already".to_owned(),
            Some(saved) => format!("saves {about}{}", cycles(saved)),
            None => "saves an unknown cost".to_owned(),
        };
        let links = list(no_ops.iter().map(|&instr| view.instr_link(instr)));
        let become_no_ops = if no_ops.len() == 1 { "becomes a no-op" } else { "become no-ops" };
        _ = write!(text, " {links} {become_no_ops}, which {saving}.");
    }
    if !matches!(view.function.vregs[root].class, RegClass::Class(_) | RegClass::Bank(_)) {
        text += " It has no bank yet, so this assumes that the target can address its parts as registers.";
    }
    text
}

/// `%2[2..4]`.
fn slice(view: &View<'_>, alias: &Candidate) -> String {
    format!("{}[{}..{}]", view.function.vreg_name(alias.root), alias.offset, alias.offset + alias.elements)
}

/// `%7 = %2[2..4]`.
fn equation(view: &View<'_>, alias: &Candidate) -> String {
    format!("{} = {}", view.function.vreg_name(alias.value), slice(view, alias))
}

/// A word for the misses that are near enough for a hint.
fn brief(refusal: Refusal) -> Option<&'static str> {
    match refusal {
        Refusal::Alignment => Some("misaligned"),
        Refusal::Interferes(_) => Some("overwritten while live"),
        Refusal::ElementSize => Some("other element size"),
        _ => None,
    }
}

fn reason(view: &View<'_>, alias: &Candidate, refusal: Refusal) -> String {
    let function = &view.function;
    match refusal {
        Refusal::ElementSize => "their elements differ in size".to_owned(),
        Refusal::OtherFile => "they are in different register files".to_owned(),
        Refusal::Alignment => match function.vregs[alias.value].class {
            RegClass::Class(class) => {
                format!("no register of class {} is aligned to start there", code(function.target().class_name(class)))
            }
            _ => "the target has no register aligned to start there".to_owned(),
        },
        Refusal::Interferes(other) => format!("{} holds another value there while it is live", view.vreg_link(other)),
        Refusal::Argument => "it is an argument, which arrives in a fixed register".to_owned(),
        Refusal::LargeBlock => {
            let limit = plural(view.options.scalar_alias_block_limit.unwrap_or_default(), "instruction");
            format!("scalars are not aliased in a block of more than {limit}")
        }
        Refusal::Taken(owner) => format!("it is a part of {} already", view.vreg_link(owner)),
        Refusal::Budget => "the search for interference ran out of its work budget".to_owned(),
    }
}
