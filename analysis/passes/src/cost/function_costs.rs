//! All that a comparison needs to know of one function, in a fraction of the memory that its facts take.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use bytestring::ByteString;
use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::graph::{CycleId, Cycles};
use mir_model::ids::{BlockId, Id, IdVec, InstrId, ids};
use mir_model::ir::{Function, Origin, block_label};
use mir_model::target::{Cost, Subtarget};
use mir_syntax::TextRange;

use super::sum::Kind;
use super::{CostSum, Facts, Time};
use crate::diff::{Skeleton, mix};
use crate::options::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Function,
    /// A position in [`FunctionCosts::marked`].
    Marked(usize),
    Loop(CycleId),
    Block(BlockId),
}

pub struct FunctionCosts {
    pub subtarget: Arc<Subtarget>,
    pub(super) skeleton: Arc<Skeleton>,
    blocks: IdVec<BlockId, BlockRow>,
    pub(super) marked: Vec<MarkedRow>,
    /// The waves on each SIMD of a GPU.
    pub occupancy: Option<u32>,
    pub is_occupancy_at_most: bool,
    /// See [`mir_model::ir::Function::is_abandoned`].
    pub(super) is_abandoned: bool,
    text: ByteString,
    options: Arc<Options>,
    origin: Origin,
    name: String,
    name_range: TextRange,
    instrs: IdVec<InstrId, InstrRow>,
    loops: IdVec<CycleId, CostSum>,
    total: CostSum,
    loop_times: IdVec<CycleId, Time>,
    time: Time,
    /// One for each edge.
    pub(super) probabilities: Vec<f64>,
}

struct InstrRow {
    /// With the cost, since an idiom has its own. `None` for a note, which does not count.
    shape: Option<NonZeroU64>,
    cost: Cost,
    kind: Kind,
    block: BlockId,
    range: TextRange,
}

struct BlockRow {
    sum: CostSum,
    number: Option<u32>,
    header: TextRange,
    instrs: Range<usize>,
    frequency: f64,
    is_timed: bool,
    /// `None` in a loop that is timed as a whole.
    time: Option<Time>,
}

pub(super) struct MarkedRow {
    pub(super) name: String,
    /// Without the auxiliary ones.
    pub(super) members: Vec<InstrId>,
    comment: TextRange,
    sum: CostSum,
    pub(super) time: Time,
}

impl FunctionCosts {
    /// A block takes no time unless it `is_timed`.
    pub(super) fn new(facts: &Facts, is_timed: &dyn Fn(BlockId) -> bool) -> Self {
        let function = &facts.function;
        let cycles = facts.cycles();
        let skeleton = facts.skeleton();
        let mut spills = facts.spills().iter().peekable();
        let instrs = function.instrs.entries().map(|(id, instr)| {
            let cost = function.cost(id);
            InstrRow {
                shape: (!instr.role.is_note())
                    .then(|| NonZeroU64::MIN | mix((skeleton.shapes[id], cost.rthroughput().map(f64::to_bits)))),
                cost,
                kind: match spills.next_if(|spill| spill.instr == id) {
                    _ if function.is_call(id) => Kind::Call,
                    _ if function.is_barrier(id) => Kind::Barrier,
                    Some(spill) if spill.loads => Kind::Reload,
                    Some(_) => Kind::Spill,
                    None => Kind::Plain,
                },
                block: instr.block,
                range: function.instr_syntax(id).range,
            }
        });
        let blocks = function.blocks().map(|block| {
            let written = function.block_syntax(block);
            BlockRow {
                sum: CostSum::default(),
                number: written.number,
                header: written.header,
                instrs: written.instrs.start as usize..written.instrs.end as usize,
                frequency: facts.frequency(block),
                is_timed: is_timed(block),
                time: None,
            }
        });
        let occupancy = facts.occupancy();
        let mut costs = Self {
            subtarget: function.subtarget.clone(),
            skeleton: skeleton.clone(),
            blocks: blocks.collect(),
            marked: Vec::new(),
            occupancy: occupancy.map(|(_, found)| found.waves),
            is_occupancy_at_most: occupancy.is_some_and(|(budget, _)| budget.lacks_facts),
            text: function.text.clone(),
            options: facts.options.clone(),
            origin: function.origin,
            is_abandoned: function.is_abandoned(),
            name: function.syntax.name.clone(),
            name_range: function.syntax.name_range.unwrap_or_default(),
            instrs: instrs.collect(),
            loops: IdVec::filled(cycles.len(), CostSum::default()),
            total: CostSum::default(),
            loop_times: IdVec::filled(cycles.len(), Time::default()),
            time: Time::default(),
            probabilities: function.probabilities.clone(),
        };
        for block in function.blocks() {
            checkpoint();
            let sum = costs.sum(costs.members_of(block));
            costs.blocks[block].sum = sum;
            costs.total += sum;
            if let Some(cycle) = cycles.innermost(block) {
                costs.loops[cycle] += sum;
            }
        }
        for cycle in cycles.ids().rev() {
            if let Some(parent) = cycles.parent(cycle) {
                let inner = costs.loops[cycle];
                costs.loops[parent] += inner;
            }
        }
        for region in &facts.markers().regions {
            let members: Vec<_> =
                region.counted.iter().copied().map(InstrId::new).filter(|&id| costs.is_counted(id)).collect();
            let sum = costs.sum(members.iter().copied());
            let time = Time::of_members(facts, &members);
            costs.marked.push(MarkedRow { name: region.name.clone(), members, comment: region.comments[0], sum, time });
        }
        costs.add_times(facts, is_timed);
        costs
    }

    fn add_times(&mut self, facts: &Facts, is_timed: &dyn Fn(BlockId) -> bool) {
        let cycles = facts.cycles();
        for block in self.blocks.ids().filter(|&block| is_timed(block)) {
            checkpoint();
            let innermost = cycles.innermost(block);
            let weighted = match innermost.and_then(|cycle| facts.iteration(cycle)) {
                Some(iteration) if cycles.headed_by(block).is_some() => iteration.cycles() * facts.frequency(block),
                Some(_) => 0.0,
                None => {
                    let time = Time::of_pass(facts, block, self.members_of(block));
                    self.blocks[block].time.insert(time).weighted
                }
            };
            self.time.weighted += weighted;
            if let Some(cycle) = innermost {
                self.loop_times[cycle].weighted += weighted;
                self.time.in_loops += weighted;
            }
        }
        self.time.cycles = self.time.weighted;
        for cycle in cycles.ids().rev().filter(|&cycle| is_timed(cycles.header(cycle))) {
            let weighted = self.loop_times[cycle].weighted;
            let average = weighted / facts.frequency(cycles.header(cycle)).max(f64::MIN_POSITIVE);
            self.loop_times[cycle].cycles = facts.iteration(cycle).map_or(average, |iteration| iteration.cycles());
            if let Some(parent) = cycles.parent(cycle) {
                self.loop_times[parent].weighted += weighted;
                self.loop_times[parent].in_loops +=
                    weighted / facts.frequency(cycles.header(parent)).max(f64::MIN_POSITIVE);
            }
        }
    }

    pub fn cycles(&self) -> &Cycles {
        &self.skeleton.cycles
    }

    /// `None` without a model, where too little is known, and for a block of a loop that is timed as a whole.
    pub fn time(&self, region: Region) -> Option<Time> {
        let time = match region {
            Region::Function => self.time,
            Region::Marked(index) => self.marked[index].time,
            Region::Loop(cycle) => self.loop_times[cycle],
            Region::Block(block) => self.blocks[block].time?,
        };
        (self.subtarget.cost_cpu().is_some() && !self.is_unknown(self.total(region))).then_some(time)
    }

    /// The cycles for each call that `block` takes. In a loop that is timed as a whole, that is its share by cost.
    pub fn weighted_time(&self, block: BlockId) -> f64 {
        let row = &self.blocks[block];
        match (row.time, self.cycles().innermost(block)) {
            (Some(time), _) => time.weighted,
            (None, Some(cycle)) if row.sum.weighted > 0.0 => {
                self.loop_times[cycle].weighted * row.sum.weighted / self.loops[cycle].weighted
            }
            _ => 0.0,
        }
    }

    /// Analyses the text again, for the few questions that the costs alone cannot answer.
    pub fn facts(&self) -> Facts {
        Facts::new(Function::parse(self.text.clone(), self.subtarget.clone(), self.origin), self.options.clone())
    }

    /// The costs of the same code with other probabilities.
    pub(super) fn with_probabilities(&self, probabilities: Vec<f64>) -> Self {
        let mut facts = self.facts();
        facts.function.probabilities = probabilities;
        Self::new(&facts, &|block| self.blocks[block].is_timed)
    }

    /// The loop without others inside it that takes the most time.
    pub fn hottest_loop(&self) -> Option<CycleId> {
        let innermost = self.cycles().ids().rev().filter(|&cycle| self.cycles().children(cycle).is_empty());
        innermost.max_by(|&a, &b| self.loop_times[a].weighted.total_cmp(&self.loop_times[b].weighted))
    }

    /// The function, its marked regions, its loops and its blocks.
    pub fn regions(&self) -> impl Iterator<Item = Region> + use<> {
        let marked = self.marked_regions();
        let loops = self.cycles().ids().map(Region::Loop);
        [Region::Function].into_iter().chain(marked).chain(loops).chain(self.blocks.ids().map(Region::Block))
    }

    pub fn marked_regions(&self) -> impl Iterator<Item = Region> + use<> {
        (0..self.marked.len()).map(Region::Marked)
    }

    /// Whether `region` is a block that is a whole loop or the whole function, and so has nothing to add.
    pub fn is_duplicate(&self, region: Region) -> bool {
        let Region::Block(block) = region else { return false };
        self.blocks.len() == 1
            || self.cycles().innermost(block).is_some_and(|cycle| self.cycles().blocks(cycle).len() == 1)
    }

    /// Whether the target is known, but has no model of time.
    pub fn has_only_size(&self) -> bool {
        self.subtarget.target().is_known() && self.subtarget.cost_cpu().is_none()
    }

    /// Whether too little of `sum` is known to show it. On an unknown target only copies have a cost.
    pub fn is_unknown(&self, sum: CostSum) -> bool {
        sum.unknown > 0 && (sum.cost == 0.0 || !self.subtarget.target().is_known())
    }

    pub fn total(&self, region: Region) -> CostSum {
        match region {
            Region::Function => self.total,
            Region::Marked(index) => self.marked[index].sum,
            Region::Loop(cycle) => self.loops[cycle],
            Region::Block(block) => self.blocks[block].sum,
        }
    }

    /// The instructions that count, in text order.
    pub fn members(&self, region: Region) -> Vec<InstrId> {
        match region {
            Region::Function => self.instrs.ids().filter(|&id| self.is_counted(id)).collect(),
            Region::Marked(index) => self.marked[index].members.clone(),
            Region::Loop(cycle) => {
                self.cycles().blocks(cycle).iter().sorted().flat_map(|&it| self.members_of(it)).collect()
            }
            Region::Block(block) => self.members_of(block).collect(),
        }
    }

    /// A loop goes by the label of its header.
    pub fn name(&self, region: Region) -> String {
        let block = match region {
            Region::Function => return self.name.clone(),
            Region::Marked(index) => return self.marked[index].name.clone(),
            Region::Loop(cycle) => self.cycles().header(cycle),
            Region::Block(block) => block,
        };
        block_label(self.blocks[block].number).to_string()
    }

    /// The function's name, the first comment of a marked region, or a block's header.
    pub fn head(&self, region: Region) -> TextRange {
        match region {
            Region::Function => self.name_range,
            Region::Marked(index) => self.marked[index].comment,
            Region::Loop(cycle) => self.blocks[self.cycles().header(cycle)].header,
            Region::Block(block) => self.blocks[block].header,
        }
    }

    pub fn instr_range(&self, instr: InstrId) -> TextRange {
        self.instrs[instr].range
    }

    pub fn parent(&self, instr: InstrId) -> BlockId {
        self.instrs[instr].block
    }

    pub fn instr_text(&self, instr: InstrId) -> &str {
        &self.text[self.instrs[instr].range]
    }

    pub fn sum(&self, instrs: impl IntoIterator<Item = InstrId>) -> CostSum {
        let mut sum = CostSum::default();
        for instr in instrs {
            let row = &self.instrs[instr];
            sum += CostSum::of(row.cost, row.kind, self.shape(instr), self.blocks[row.block].frequency);
        }
        sum
    }

    pub fn shape(&self, instr: InstrId) -> u64 {
        self.instrs[instr].shape.map_or(0, Into::into)
    }

    pub(super) fn members_of(&self, block: BlockId) -> impl Iterator<Item = InstrId> {
        ids(self.blocks[block].instrs.clone()).filter(|&id| self.is_counted(id))
    }

    pub(super) fn is_counted(&self, instr: InstrId) -> bool {
        self.instrs[instr].shape.is_some()
    }
}

impl Region {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Marked(_) => "marked",
            Self::Loop(_) => "loop",
            Self::Block(_) => "block",
        }
    }
}
