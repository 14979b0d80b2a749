//! Dependences through registers, in loops and in blocks. Those through memory are not followed.

use rustc_hash::FxHashMap;

use super::{Budget, ReachingDefs, Source, Tracer};
use crate::cancel::checkpoint;
use crate::graph::{CycleId, Cycles, for_each_component};
use crate::ids::{Id, Interned, Lists, id};
use crate::ir::{Function, InstrId, Point, Site};

id! { Node }

/// `read` waits for what `def` wrote.
pub struct Dependence {
    pub def: Site,
    pub read: Site,
    /// The value comes from the previous iteration.
    pub is_carried: bool,
}

/// The dependences inside a natural loop that holds no other, in flow order. Returns `None` if the budget ran out.
pub fn in_loop(reaching: ReachingDefs<'_>, cycles: &Cycles, cycle: CycleId) -> Option<Vec<Dependence>> {
    let function = reaching.function;
    let ranks: FxHashMap<_, _> = cycles.blocks(cycle).iter().zip(0..).collect();
    let rank = |site: Site| Some((*ranks.get(&function.parent(site.instr))?, site.instr));
    let mut tracer = Tracer::new(reaching, |_| false);
    tracer.boundary = Some(cycles.header(cycle));
    let mut all = Vec::new();
    let (mut current, mut previous) = (Vec::new(), Vec::new());
    let instrs = cycles.blocks(cycle).iter().flat_map(|&block| function.instrs_of(block));
    for read in instrs.flat_map(|instr| function.awaited(instr)) {
        let incoming = function.phi_source(read);
        if incoming.is_some_and(|from| !cycles.contains(cycle, from)) {
            continue;
        }
        current.clear();
        awaited_sources(reaching, read, &mut current);
        tracer.resolve(&mut current)?;
        previous.clear();
        for &origin in &current {
            if let Source::Earlier(header, location, lanes) = origin {
                for latch in function.cfg.predecessors(header.block).iter().filter(|from| ranks.contains_key(from)) {
                    previous.push(Source::Earlier(function.exit(*latch), location, lanes));
                }
            }
        }
        tracer.resolve(&mut previous)?;
        let is_header_phi = incoming.is_some() && function.parent(read.instr) == cycles.header(cycle);
        for (origins, is_carried) in [(&current, is_header_phi), (&previous, true)] {
            for origin in origins {
                if let Source::Def(def) = *origin
                    && rank(def).is_some()
                    && is_awaitable(function, def)
                {
                    all.push(Dependence { def, read, is_carried: is_carried || rank(def) >= rank(read) });
                }
            }
        }
    }
    Some(all)
}

/// The dependences of `instrs` on what stands above them in their block.
pub fn in_block(reaching: ReachingDefs<'_>, instrs: impl Iterator<Item = InstrId>) -> Vec<Dependence> {
    let function = reaching.function;
    let mut all = Vec::new();
    let mut sources = Vec::new();
    let has_code_above = |&it: &InstrId| !function.is_phi(it) && function.span(function.parent(it)).start < it.index();
    for read in instrs.filter(has_code_above).flat_map(|instr| function.awaited(instr)) {
        awaited_sources(reaching, read, &mut sources);
        sources.dedup();
        for source in sources.drain(..) {
            if let Source::Def(def) = source
                && def.instr < read.instr
                && function.parent(def.instr) == function.parent(read.instr)
                && is_awaitable(function, def)
            {
                all.push(Dependence { def, read, is_carried: false });
            }
        }
    }
    all
}

/// A mask computes nothing, and a call sequence leaves the stack pointer as it found it.
fn is_awaitable(function: &Function, def: Site) -> bool {
    let is_in_call = function.is_call(def.instr) || function.is_call_frame(def.instr);
    let is_restored = |reg| is_in_call && function.subtarget.is_reserved(reg);
    function.operand(def).reg().is_some_and(|operand| !operand.physical().is_some_and(is_restored))
}

/// A result that is written in part waits for what its register held before.
fn awaited_sources(reaching: ReachingDefs<'_>, site: Site, out: &mut Vec<Source>) {
    let operand = reaching.function.reg_at(site);
    match operand.physical() {
        Some(reg) if operand.is_def() => {
            let before = Point { block: reaching.function.parent(site.instr), position: site.instr.index() as u32 };
            out.extend(reaching.physical_sources(before, reg));
        }
        _ => reaching.sources(site, out),
    }
}

/// The cycles of dependences, which LLVM's pipeliner calls recurrences.
///
/// An edge is on one if its consumer also feeds its producer. A delay there lengthens every iteration; elsewhere an
/// out-of-order core can often hide it, or a whole inner loop dwarfs it.
pub struct Recurrences(FxHashMap<InstrId, usize>);

impl Recurrences {
    /// Covers what `consumers` depend on inside innermost loops. Returns `None` if the budget ran out.
    pub fn new(reaching: ReachingDefs<'_>, cycles: &Cycles, consumers: impl Iterator<Item = InstrId>) -> Option<Self> {
        let function = reaching.function;
        // All the results of an instruction share one node.
        let of_instr = |instr| Source::Def(Site::new(instr, 0));
        let is_innermost = |block| cycles.innermost(block).is_some_and(|cycle| cycles.children(cycle).is_empty());
        let node_in_loop = |source| match source {
            Source::Def(def) => is_innermost(function.parent(def.instr)).then(|| of_instr(def.instr)),
            Source::Earlier(point, ..) => is_innermost(point.block).then_some(source),
        };
        let mut sources = Interned::<Node, Source>::default();
        consumers.map(of_instr).filter_map(node_in_loop).for_each(|consumer| _ = sources.add(consumer));
        let mut budget = Budget::new(function);
        let (mut inputs, mut edges) = (Vec::new(), Vec::new());
        let mut count = 0;
        while let Some(&source) = sources.get(Node::new(count)) {
            checkpoint();
            match source {
                Source::Def(def) => function.reads(def.instr).for_each(|(read, _)| reaching.sources(read, &mut inputs)),
                Source::Earlier(point, location, lanes) => reaching.expand(point, location, lanes, &mut inputs),
            }
            budget.spend(inputs.len())?;
            edges.extend(inputs.drain(..).filter_map(node_in_loop).map(|input| (Node::new(count), sources.add(input))));
            count += 1;
        }
        let edges = Lists::group(count, &edges);
        let mut components = FxHashMap::default();
        let note = |members: &[Node]| {
            let instrs = members.iter().filter(|_| members.len() > 1).filter_map(|&node| sources[node].instr());
            components.extend(instrs.map(|instr| (instr, members[0].index())));
        };
        for_each_component(count, |node| &edges[node], note);
        Some(Self(components))
    }

    /// `to` reads what `from` wrote.
    pub fn contains_edge(&self, from: InstrId, to: InstrId) -> bool {
        self.contains(from) && self.0.get(&from) == self.0.get(&to)
    }

    pub fn contains(&self, instr: InstrId) -> bool {
        self.0.contains_key(&instr)
    }
}
