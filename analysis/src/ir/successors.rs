//! The edges between blocks. Where a block has no `successors:`, they are inferred as LLVM's parser infers them: the
//! blocks that its instructions name, then the next block unless its last instruction is a barrier.

use mir_syntax::ast::{self, BlockFlags, Bundle, OperandKind};
use rustc_hash::FxHashMap;

use super::{Instr, Role};
use crate::graph::{self, Cfg};
use crate::ids::{BlockId, Id, IdVec};
use crate::target::InstrFlags;

/// The graph, each edge's probability, and for each block whether its successors are uncertain.
pub(super) fn connect(
    syntax: &ast::Function,
    instrs: &[Instr],
    by_number: &FxHashMap<u32, BlockId>,
) -> (Cfg, Vec<f64>, IdVec<BlockId, bool>) {
    let count = syntax.blocks.len();
    let (mut edges, mut weights, mut probabilities) = (Vec::new(), Vec::new(), Vec::new());
    let mut uncertain = IdVec::<BlockId, bool>::default();
    let mut last_predecessor = IdVec::<BlockId, _>::filled(count, None);
    for block in &syntax.blocks {
        let from = uncertain.push(block.flags.contains(BlockFlags::BROKEN_SUCCESSORS));
        weights.clear();
        if block.successor_list.is_some() || syntax.is_dump {
            for successor in syntax.successors_of(block) {
                let to = by_number.get(&successor.number);
                uncertain[from] |= to.is_none();
                edges.extend(to.map(|&to| (from, to)));
                weights.extend(to.map(|_| successor.weight));
            }
        } else {
            let range = block.instrs.start as usize..block.instrs.end as usize;
            let body = syntax.instrs[range.clone()].iter().zip(&instrs[range]);
            let named = named_blocks(syntax, body.clone()).map(|number| by_number.get(&number).copied());
            let next = Some(from.index() + 1).filter(|&next| next < count && falls_through(body.clone()));
            uncertain[from] |= body.clone().any(|(_, instr)| instr.is_opaque);
            for to in named.chain(next.map(|next| Some(BlockId::new(next)))) {
                uncertain[from] |= to.is_none();
                if let Some(to) = to.filter(|&to| last_predecessor[to].replace(from) != Some(from)) {
                    edges.push((from, to));
                    weights.push(None);
                }
            }
        }
        graph::probabilities(&weights, &mut probabilities);
    }
    (Cfg::new(count, &edges), probabilities, uncertain)
}

fn named_blocks<'a>(
    syntax: &'a ast::Function,
    body: impl Iterator<Item = (&'a ast::Instr, &'a Instr)>,
) -> impl Iterator<Item = u32> {
    body.filter(|(written, instr)| written.bundle != Bundle::Inside && instr.role != Role::Phi)
        .flat_map(|(written, _)| syntax.operands_of(written))
        .filter_map(|operand| if let OperandKind::Block(number) = operand.kind { Some(number) } else { None })
}

fn falls_through<'a>(body: impl DoubleEndedIterator<Item = (&'a ast::Instr, &'a Instr)>) -> bool {
    for (written, instr) in body.rev().filter(|(_, instr)| !matches!(instr.role, Role::Debug | Role::PseudoProbe)) {
        if instr.flags.contains(InstrFlags::BARRIER) {
            return false;
        }
        if written.bundle != Bundle::Inside {
            break;
        }
    }
    true
}
