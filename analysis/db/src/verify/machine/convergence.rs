//! The static rules of convergence tokens, from LLVM's "Convergent Operation Semantics".

use mir_model::ids::{BlockId, Id, IdVec, InstrId};
use mir_model::ir::Function;
use mir_model::target::{InstrFlags, Standard};
use mir_syntax::ast::MiFlags;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "convergence-token",
    severity: Severity::Error,
    summary: "A `CONVERGENCECTRL_*` instruction or its token is misplaced: regions must nest, a loop is entered through \
              `CONVERGENCECTRL_LOOP`, and either all convergent instructions have a token or none has.",
    example: "bb.0:\n  %0:gr32 = CONVERGENCECTRL_LOOP undef $eax\n",
};

#[derive(Clone, Copy, PartialEq)]
enum Control {
    Entry,
    Anchor,
    Loop,
}

/// Reports the first mistake alone.
pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    let has_tokens = function.instrs.ids().any(|id| control(function, id).is_some());
    if !has_tokens || !function.is_ssa || function.syntax.is_excerpt || cx.is_opaque.iter().any(|&is| is) {
        return;
    }
    // The regions that are open on entry to each block, by their tokens' definitions, outermost first.
    let mut entries: IdVec<BlockId, Option<Vec<InstrId>>> = IdVec::filled(function.cfg.len(), None);
    let mut hearts = IdVec::filled(function.cfg.len(), false);
    for &block in function.cfg.reverse_postorder() {
        let mut open = entries[block].take().unwrap_or_default();
        let mut follows_convergent = false;
        for id in function.instrs_of(block) {
            let of_token = || check_use(cx, id, token(function, id)?, &mut open, &mut hearts);
            if let Some(message) = check_place(function, id, follows_convergent).or_else(of_token) {
                return out.push(cx.report(&CODE, function.instr_syntax(id).opcode, message));
            }
            follows_convergent |= is_convergent(function, id);
            open.extend(control(function, id).map(|_| id));
        }
        for &successor in function.cfg.successors(block) {
            entries[successor].get_or_insert_with(|| open.clone()).retain(|token| open.contains(token));
        }
    }
}

fn control(function: &Function, id: InstrId) -> Option<Control> {
    match function.instrs[id].standard? {
        Standard::ConvergenceEntry => Some(Control::Entry),
        Standard::ConvergenceAnchor => Some(Control::Anchor),
        Standard::ConvergenceLoop => Some(Control::Loop),
        _ => None,
    }
}

fn is_convergent(function: &Function, id: InstrId) -> bool {
    function.instrs[id].flags.contains(InstrFlags::CONVERGENT)
        && !function.instr_syntax(id).flags.contains(MiFlags::NO_CONVERGENT)
}

/// The definitions of the tokens that `id` uses.
fn tokens(function: &Function, id: InstrId) -> impl Iterator<Item = InstrId> {
    let used = function.regs(id).filter(|(_, operand)| !operand.is_def()).filter_map(|(_, operand)| operand.vreg());
    used.filter_map(|vreg| function.single_def(vreg))
        .map(|def| def.instr)
        .filter(|&def| control(function, def).is_some())
}

fn token(function: &Function, id: InstrId) -> Option<InstrId> {
    tokens(function, id).next()
}

fn check_place(function: &Function, id: InstrId, follows_convergent: bool) -> Option<&'static str> {
    Some(match (control(function, id), tokens(function, id).count()) {
        (_, 2..) => "an instruction has at most one convergence token",
        (None, 0) if is_convergent(function, id) => "this needs a convergence token, since the function has them",
        (None, 1) if !is_convergent(function, id) => "only a convergent instruction takes a convergence token",
        (Some(Control::Entry | Control::Anchor), 1) => "this starts a region, so it takes no token",
        (Some(Control::Loop), 0) => "this needs the token of the region around the loop",
        (Some(Control::Entry), _) if function.parent(id).index() > 0 => "this belongs in the entry block",
        (Some(Control::Entry | Control::Loop), _) if follows_convergent => {
            "this must be the first convergent instruction of its block"
        }
        _ => return None,
    })
}

/// `hearts` marks the headers whose loops already have their `CONVERGENCECTRL_LOOP`.
fn check_use(
    cx: &Context<'_>,
    id: InstrId,
    token: InstrId,
    open: &mut Vec<InstrId>,
    hearts: &mut IdVec<BlockId, bool>,
) -> Option<&'static str> {
    let function = cx.function;
    let Some(depth) = open.iter().position(|&other| other == token) else {
        return Some("the region of this token is not open here on every path; regions must nest");
    };
    open.truncate(depth + 1);
    let cycles = cx.facts.cycles();
    let block = function.parent(id);
    let around = std::iter::successors(cycles.innermost(block), |&cycle| cycles.parent(cycle));
    let entered = around.take_while(|&cycle| !cycles.contains(cycle, function.parent(token))).last()?;
    if control(function, id) != Some(Control::Loop) {
        return Some("a token from outside a loop is used in it only by `CONVERGENCECTRL_LOOP`");
    }
    let is_heart =
        cycles.is_reducible(entered) && cycles.header(entered) == block && !std::mem::replace(&mut hearts[block], true);
    (!is_heart).then_some("a loop has one `CONVERGENCECTRL_LOOP`, in a header that dominates it")
}

#[cfg(test)]
mod tests {
    use mir_testing::document;

    fn finding(body: &str) -> Option<String> {
        let body = body.replace("= ", "= CONVERGENCECTRL_").replace("USE", "S_BARRIER implicit");
        let found = mir_testing::faults(&document(&format!(
            "# -mtriple=amdgcn\nbb.0:\n  %0:sgpr_64 = CONVERGENCECTRL_ENTRY\n{body}"
        )));
        found.into_iter().find(|found| found.code == super::CODE.name).map(|found| found.message)
    }

    #[test]
    fn a_loop_is_entered_through_its_own_token() {
        assert_eq!(finding("bb.1:\n  %1:sgpr_64 = LOOP %0\n  USE %1\n  S_BRANCH %bb.1"), None);
        assert!(finding("bb.1:\n  USE %0\n  S_BRANCH %bb.1").is_some_and(|it| it.contains("from outside a loop")));
    }

    #[test]
    fn regions_nest_and_cover_every_convergent_instruction() {
        assert_eq!(finding("  %1:sgpr_64 = ANCHOR\n  USE %1\n  USE %0"), None);
        assert!(finding("  %1:sgpr_64 = ANCHOR\n  USE %0\n  USE %1").is_some_and(|it| it.contains("must nest")));
        assert!(finding("  S_BARRIER").is_some_and(|it| it.contains("needs a convergence token")));
    }
}
