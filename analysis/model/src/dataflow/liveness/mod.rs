//! Which lanes of which registers are live where. LLVM's counterparts are `LiveIntervals` and `LiveRegUnits`.
//!
//! A register is live at a point if a read of it follows; a lane must also hold a value. Live sets are never
//! stored, since they can be as large as blocks times registers. What is kept is linear in the function: the weight
//! that leaves each block, and what is live at the ends of a block of the registers that it mentions. Anything else is
//! solved again when it is asked for.

mod accesses;
mod flow;
mod queries;

use std::ops::Range;

pub use accesses::{Access, Accesses, Kind, LivenessOptions, Placement, Var};
use flow::Flow;
pub use queries::{LiveRange, Ranges};

use crate::cancel::checkpoint;
use crate::dataflow::SetId;
use crate::dataflow::pressure_sets::WHOLE;
use crate::ids::{BlockId, Id, IdVec, Lists, ids};
use crate::ir::{Function, VReg};
use crate::target::LaneMask;

/// How many edges the batches may follow in all. 100,000 registers live across 20,000 blocks take a quarter of it.
const STEP_BUDGET: usize = 128_000_000;

pub struct Liveness {
    /// Reads are cut down to the lanes that hold a value.
    pub accesses: Accesses,
    /// By block.
    mentions: Vec<Mention>,
    first_mention: Vec<u32>,
    /// Positions in `mentions`, for the registers that may cross a block boundary.
    crossing: Lists<Var, u32>,
    /// Per block and set, the weight of the virtual registers that its successors need.
    leaving: Vec<u32>,
}

/// What one block does to one virtual register.
#[derive(Clone, Copy)]
struct Mention {
    var: Var,
    block: BlockId,
    /// Read before they are written.
    exposed: LaneMask,
    killed: LaneMask,
    defined: LaneMask,
    live_in: LaneMask,
    live_out: LaneMask,
}

/// A register's place in the word of a batch.
#[derive(Clone, Copy)]
struct Field {
    var: Var,
    shift: u32,
    lanes: LaneMask,
}

impl Field {
    fn of(self, word: u64) -> LaneMask {
        word >> self.shift & self.lanes
    }
}

impl Liveness {
    /// `None` if it runs out of its step budget.
    pub fn new(function: &Function, options: LivenessOptions<'_>) -> Option<Self> {
        Self::within(function, options, STEP_BUDGET)
    }

    pub fn within(function: &Function, options: LivenessOptions<'_>, budget: usize) -> Option<Self> {
        let accesses = Accesses::new(function, options);
        let (mentions, first_mention, crossing) = mentions(function, &accesses);
        let leaving = vec![0; function.cfg.len() * accesses.sets.sets.len()];
        let mut liveness = Self { accesses, mentions, first_mention, crossing, leaving };
        // Each range is solved when it is asked for, and needs no more unless a read may name lanes that hold no value.
        if options.only_ranges && liveness.accesses.sets.footprints.iter().all(|footprint| footprint.lanes == WHOLE) {
            return Some(liveness);
        }
        let mut flow = Flow::new(&function.cfg);
        let fields = liveness.fields();
        for batch in batches(&fields) {
            liveness.solve(&mut flow, batch);
            if flow.steps > budget {
                return None;
            }
            liveness.record(&flow, batch);
        }
        liveness.drop_undefined_reads(function);
        Some(liveness)
    }

    /// The registers that `block` mentions and leaves live, with their lanes.
    pub fn mentioned_live_outs(&self, block: BlockId) -> impl Iterator<Item = (Var, LaneMask)> {
        self.mentions[self.mentions_of(block)].iter().map(|mention| (mention.var, mention.live_out))
    }

    /// Per set, the weight of the virtual registers that are live into a successor of `block`.
    pub fn leaving(&self, block: BlockId) -> &[u32] {
        let sets = self.accesses.sets.sets.len();
        &self.leaving[block.index() * sets..][..sets]
    }

    fn mentions_of(&self, block: BlockId) -> Range<usize> {
        self.first_mention[block.index()] as usize..self.first_mention[block.index() + 1] as usize
    }

    /// The registers that cross blocks, packed into words. Neighbours in the text tend to be live in the same blocks.
    fn fields(&self) -> Vec<Field> {
        let mut used = 0;
        let vars = ids::<Var>(0..self.accesses.vars()).filter(|&var| !self.crossing[var].is_empty());
        let place = |var| {
            let lanes = self.accesses.footprint(var).lanes;
            let width = u64::BITS - lanes.leading_zeros();
            let shift = if used + width > u64::BITS { 0 } else { used };
            used = shift + width;
            Field { var, shift, lanes }
        };
        vars.map(place).collect()
    }

    fn solve(&self, flow: &mut Flow<'_>, batch: &[Field]) {
        checkpoint();
        flow.clear(matches!(batch, [Field { lanes: WHOLE, .. }]));
        for field in batch {
            let place = |lanes: LaneMask| (lanes & field.lanes) << field.shift;
            for mention in self.crossing[field.var].iter().map(|&index| &self.mentions[index as usize]) {
                flow.seed(mention.block, place(mention.exposed), place(mention.killed), place(mention.defined));
            }
        }
        let by_lane = batch.iter().filter(|field| field.lanes != WHOLE);
        flow.solve(by_lane.fold(0, |bits, field| bits | field.lanes << field.shift));
    }

    fn record(&mut self, flow: &Flow<'_>, batch: &[Field]) {
        // Whole registers of one weight and set are counted together.
        let mut groups = Vec::<(SetId, u32, u64)>::new();
        let mut by_lane = Vec::new();
        for &field in batch {
            for &index in &self.crossing[field.var] {
                let mention = &mut self.mentions[index as usize];
                let state = flow.state(mention.block);
                (mention.live_in, mention.live_out) = (field.of(state.live_in), field.of(state.live_out));
            }
            let footprint = self.accesses.footprint(field.var);
            let Some(set) = footprint.set else { continue };
            match groups.iter_mut().find(|group| (group.0, group.1) == (set, footprint.weight)) {
                _ if field.lanes != WHOLE => by_lane.push((set, footprint, field)),
                Some((.., bits)) => *bits |= 1 << field.shift,
                None => groups.push((set, footprint.weight, 1 << field.shift)),
            }
        }
        let sets = self.accesses.sets.sets.len();
        for (block, state) in flow.touched() {
            let mut add = |set: SetId, weight| {
                let total = &mut self.leaving[block.index() * sets + set.index()];
                *total = total.wrapping_add(weight);
            };
            for &(set, weight, bits) in &groups {
                add(set, weight * (state.live_out & bits).count_ones());
            }
            for &(set, footprint, field) in &by_lane {
                add(set, footprint.weight_of(field.of(state.live_out)));
            }
        }
    }

    fn drop_undefined_reads(&mut self, function: &Function) {
        let mut held = IdVec::<Var, LaneMask>::filled(self.accesses.vars(), LaneMask::MAX);
        for block in function.blocks() {
            self.mentions[self.mentions_of(block)].iter().for_each(|mention| held[mention.var] = mention.live_in);
            let range = self.accesses.range(function.slots(block));
            for access in &mut self.accesses.list[range] {
                match access.kind {
                    Kind::Read => access.lanes &= held[access.var],
                    _ => held[access.var] = held[access.var] & !access.killed() | access.lanes,
                }
            }
        }
    }
}

fn batches(fields: &[Field]) -> impl Iterator<Item = &[Field]> {
    fields.chunk_by(|_, next| next.shift > 0)
}

fn mentions(function: &Function, accesses: &Accesses) -> (Vec<Mention>, Vec<u32>, Lists<Var, u32>) {
    let mut mentions = Vec::<Mention>::with_capacity(2 * function.vregs.len());
    let mut first_mention = vec![0];
    // One more than the position of each register's latest mention, and whether any is exposed.
    let mut latest = IdVec::<Var, (u32, bool)>::filled(function.vregs.len(), (0, false));
    for block in function.blocks() {
        let first = mentions.len() as u32;
        let in_block = &accesses.list[accesses.range(function.slots(block))];
        for access in in_block.iter().filter(|access| accesses.is_virtual(access.var)) {
            let var = access.var;
            let (position, is_exposed) = &mut latest[var];
            if *position <= first {
                mentions.push(Mention { var, block, exposed: 0, killed: 0, defined: 0, live_in: 0, live_out: 0 });
                *position = mentions.len() as u32;
            }
            let mention = &mut mentions[*position as usize - 1];
            if access.kind == Kind::Read {
                mention.exposed |= access.lanes & !mention.killed;
                *is_exposed |= mention.exposed != 0;
            } else {
                mention.killed |= access.killed();
                mention.defined = mention.defined & !access.killed() | access.lanes;
            }
        }
        first_mention.push(mentions.len() as u32);
    }
    // A register that nothing defines is a mistake, and would be live all the way from the entry.
    let crosses = |var: Var| latest[var].1 && !function.defs(VReg::new(var.index())).is_empty();
    let crossing = mentions.iter().zip(0..).filter(|(mention, _)| crosses(mention.var));
    let crossing: Vec<_> = crossing.map(|(mention, index)| (mention.var, index)).collect();
    (mentions, first_mention, Lists::group(accesses.vars(), &crossing))
}
