//! The edges between blocks. Where a block has no `successors:`, they are inferred as LLVM's parser infers them: the
//! blocks that its instructions name, then the next block unless its last instruction is a barrier.
//!
//! An unknown last instruction may be a return or a jump. It falls through only where the text shows that it does.

use itertools::Itertools;
use mir_syntax::ast::{self, BlockFlags, Bundle, OperandKind};
use rustc_hash::FxHashMap;

use super::{Function, Instr, Role};
use crate::graph::{self, Cfg};
use crate::ids::{BlockId, Id, IdVec};
use crate::target::InstrFlags;

/// The graph, each edge's probability, and for each block whether its successors are uncertain.
type Edges = (Cfg, Vec<f64>, IdVec<BlockId, bool>);

pub(super) fn connect(
    text: &str,
    syntax: &ast::Function,
    instrs: &[Instr],
    by_number: &FxHashMap<u32, BlockId>,
) -> Edges {
    let mut is_doubtful = IdVec::filled(syntax.blocks.len(), false);
    let edges = connect_with(text, syntax, instrs, by_number, |block| {
        is_doubtful[block] = true;
        false
    });
    if !is_doubtful.iter().any(|&is| is) {
        return edges;
    }
    let is_needed = needed_fall_throughs(&edges.0, &is_doubtful);
    connect_with(text, syntax, instrs, by_number, |block| is_needed[block])
}

impl Function {
    /// The successors that LLVM's parser gives `block` if it has no list. `None` if an unknown instruction leaves a doubt.
    pub fn guessed_successors(&self, block: BlockId) -> Option<Vec<BlockId>> {
        let body = self.instrs_of(block).map(|instr| (self.instr_syntax(instr), &self.instrs[instr]));
        if body.clone().any(|(_, instr)| instr.is_opaque) {
            return None;
        }
        let next = Some(block.index() + 1).filter(|&next| next < self.cfg.len()).map(BlockId::new);
        let next = if falls_through(&self.syntax, body.clone())? { next } else { None };
        let named = named_blocks(&self.text, &self.syntax, body).map(|number| self.block_numbered(number));
        named.chain(next.map(Some)).unique().collect()
    }
}

/// The doubtful blocks whose next block nothing else leads to.
fn needed_fall_throughs(cfg: &Cfg, is_doubtful: &IdVec<BlockId, bool>) -> IdVec<BlockId, bool> {
    let mut is_reached: IdVec<BlockId, bool> = cfg.blocks().map(|block| cfg.is_reachable(block)).collect();
    let mut is_needed = IdVec::filled(cfg.len(), false);
    for (block, next) in cfg.blocks().zip(cfg.blocks().skip(1)).filter(|&(block, _)| is_doubtful[block]) {
        is_needed[block] = !is_reached[next];
        let mut stack = vec![next];
        while let Some(reached) = stack.pop() {
            if !std::mem::replace(&mut is_reached[reached], true) {
                stack.extend(cfg.successors(reached));
            }
        }
    }
    is_needed
}

/// `in_doubt` tells whether a block falls through where its instructions do not.
fn connect_with(
    text: &str,
    syntax: &ast::Function,
    instrs: &[Instr],
    by_number: &FxHashMap<u32, BlockId>,
    mut in_doubt: impl FnMut(BlockId) -> bool,
) -> Edges {
    let count = syntax.blocks.len();
    let mut edges = Vec::new();
    let mut weights = Vec::new();
    let mut probabilities = Vec::new();
    let mut list_starts = Vec::new();
    let mut uncertain = IdVec::<BlockId, bool>::default();
    let mut last_predecessor = IdVec::<BlockId, _>::filled(count, None);
    for block in &syntax.blocks {
        let from = uncertain.push(block.flags.contains(BlockFlags::BROKEN_SUCCESSORS));
        weights.clear();
        list_starts.clear();
        if block.successor_list.is_some() || syntax.lists_all_successors {
            for successor in syntax.successors_of(block) {
                let to = by_number.get(&successor.number);
                list_starts.extend(Some(weights.len()).filter(|&start| successor.starts_list && start > 0));
                uncertain[from] |= to.is_none();
                edges.extend(to.map(|&to| (from, to)));
                weights.extend(to.map(|_| successor.weight));
            }
        } else {
            let range = block.instrs.start as usize..block.instrs.end as usize;
            let body = syntax.instrs[range.clone()].iter().zip(&instrs[range]);
            let named = named_blocks(text, syntax, body.clone()).map(|number| by_number.get(&number).copied());
            let next = Some(from.index() + 1).filter(|&next| {
                let is_shown = || feeds_phi(syntax, instrs, block, &syntax.blocks[next]);
                next < count && falls_through(syntax, body.clone()).unwrap_or_else(|| is_shown() || in_doubt(from))
            });
            uncertain[from] |= body.clone().any(|(_, instr)| instr.is_opaque);
            for to in named.chain(next.map(|next| Some(BlockId::new(next)))) {
                uncertain[from] |= to.is_none();
                if let Some(to) = to.filter(|&to| last_predecessor[to].replace(from) != Some(from)) {
                    edges.push((from, to));
                    weights.push(None);
                }
            }
        }
        normalise(&weights, &list_starts, &mut probabilities);
    }
    (Cfg::new(count, &edges), probabilities, uncertain)
}

/// LLVM normalises after each `successors:` line, so the lines before one weigh as much as one certain successor.
fn normalise(weights: &[Option<u32>], later_lists: &[usize], out: &mut Vec<f64>) {
    const CERTAIN: Option<u32> = Some(1 << 31);
    let first = out.len();
    graph::probabilities(&weights[..later_lists.first().copied().unwrap_or(weights.len())], out);
    let ends = later_lists.iter().skip(1).copied().chain([weights.len()]);
    let mut shares_of_earlier = Vec::new();
    for (&start, end) in later_lists.iter().zip(ends) {
        graph::probabilities(&[&[CERTAIN], &weights[start..end]].concat(), out);
        shares_of_earlier.push((start, out.remove(first + start)));
    }
    let mut scale = 1.0;
    for (index, probability) in out[first..].iter_mut().enumerate().rev() {
        while let Some((_, share)) = shares_of_earlier.pop_if(|(start, _)| index < *start) {
            scale *= share;
        }
        *probability *= scale;
    }
}

fn named_blocks<'a>(
    text: &'a str,
    syntax: &'a ast::Function,
    body: impl Iterator<Item = (&'a ast::Instr, &'a Instr)>,
) -> impl Iterator<Item = u32> {
    let is_phi = |written, instr: &Instr| {
        instr.role == Role::Phi || (instr.opcode.is_none() && looks_like_phi(text, syntax, written))
    };
    body.filter(move |(written, instr)| written.bundle != Bundle::Inside && !is_phi(written, instr))
        .flat_map(|(written, _)| syntax.operands_of(written))
        .filter_map(|operand| if let OperandKind::Block(number) = operand.kind { Some(number) } else { None })
}

/// A definition, then pairs of a register and a block. With one pair it may be a branch, so there the name decides.
fn looks_like_phi(text: &str, syntax: &ast::Function, instr: &ast::Instr) -> bool {
    let [_, inputs @ ..] = syntax.operands_of(instr) else { return false };
    let is_input = |pair: &[ast::Operand; 2]| {
        matches!((&pair[0].kind, &pair[1].kind), (OperandKind::Register(_), OperandKind::Block(_)))
    };
    let (pairs, _) = inputs.as_chunks();
    let is_near = || {
        let name = text[instr.opcode].trim_start_matches("G_").to_ascii_uppercase();
        strsim::osa_distance(&name, "PHI") <= 2
    };
    !pairs.is_empty() && pairs.iter().all(is_input) && (pairs.len() > 1 || is_near())
}

fn feeds_phi(syntax: &ast::Function, instrs: &[Instr], from: &ast::Block, to: &ast::Block) -> bool {
    let first = to.instrs.start as usize;
    let names_from = |operand: &ast::Operand| matches!(operand.kind, OperandKind::Block(it) if Some(it) == from.number);
    !to.instrs.is_empty()
        && instrs[first].role == Role::Phi
        && syntax.operands_of(&syntax.instrs[first]).iter().any(names_from)
}

/// `None` if the last instruction is unknown, and has no result to show that it is an ordinary one.
fn falls_through<'a>(
    syntax: &ast::Function,
    body: impl DoubleEndedIterator<Item = (&'a ast::Instr, &'a Instr)>,
) -> Option<bool> {
    let mut is_known = true;
    for (written, instr) in body.rev().filter(|(_, instr)| !matches!(instr.role, Role::Debug | Role::PseudoProbe)) {
        if instr.flags.contains(InstrFlags::BARRIER) {
            return Some(false);
        }
        let has_result =
            || syntax.operands_of(written).first().is_some_and(|it| it.range.start() < written.opcode.start());
        is_known &= instr.opcode.is_some() || has_result();
        if written.bundle != Bundle::Inside {
            break;
        }
    }
    is_known.then_some(true)
}
