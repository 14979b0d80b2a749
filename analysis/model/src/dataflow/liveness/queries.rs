//! The answers that liveness does not store: what is live at a point, and where one register is live.

use std::ops::Range;

use super::{Field, Flow, Kind, Liveness, Var, batches};
use crate::dataflow::{Set, SetId, SlotIndex};
use crate::ids::{BlockId, IdVec, InstrId, Lists};
use crate::ir::{Function, VReg};
use crate::target::LaneMask;

/// Where one virtual register is live.
#[derive(Debug, Default)]
pub struct LiveRange {
    /// The points, in order, with the lanes that are live there. No segment leaves its block.
    pub segments: Vec<(Range<SlotIndex>, LaneMask)>,
    /// In text order.
    pub live_in: Vec<BlockId>,
    /// The slots that read it for the last time on their path.
    pub ends: Vec<SlotIndex>,
}

/// Finds live ranges, each in time that grows with its own size only.
pub struct Ranges<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    flow: Flow<'a>,
    /// Each access's slot and position.
    by_var: Lists<Var, (u32, u32)>,
    /// Room for one range and its blocks.
    range: LiveRange,
    blocks: Vec<BlockId>,
}

impl LiveRange {
    /// The instructions before which it is live, other than debug instructions.
    pub fn instrs(&self, function: &Function) -> impl Iterator<Item = InstrId> + Clone {
        let slots = self.segments.iter().flat_map(|(slots, _)| slots.clone());
        slots.filter_map(|slot| function.at_slot(slot).1).filter(|&instr| !function.is_debug(instr))
    }

    /// The lanes that are live just before `slot`.
    pub fn lanes_at(&self, slot: SlotIndex) -> LaneMask {
        let found = self.segments.get(self.segments.partition_point(|(points, _)| points.end <= slot));
        found.filter(|(points, _)| points.contains(&slot)).map_or(0, |&(_, lanes)| lanes)
    }
}

impl Liveness {
    /// Every block's live-in virtual registers; `None` if there are more than `most` in all.
    pub fn live_ins(&self, function: &Function, most: usize) -> Option<Lists<BlockId, Var>> {
        let mut flow = Flow::new(&function.cfg);
        let mut pairs = Vec::new();
        for batch in batches(&self.fields()) {
            self.solve(&mut flow, batch);
            for (block, state) in flow.touched().filter(|(_, state)| state.live_in != 0) {
                pairs.extend(batch.iter().filter(|field| field.of(state.live_in) != 0).map(|field| (block, field.var)));
            }
            if pairs.len() > most {
                return None;
            }
        }
        Some(Lists::group(function.cfg.len(), &pairs))
    }

    /// The lanes of every variable that are live just before `slot`.
    pub(crate) fn live_before(&self, function: &Function, slot: SlotIndex) -> IdVec<Var, LaneMask> {
        let (block, _) = function.at_slot(slot);
        let mut flow = Flow::new(&function.cfg);
        let mut live = IdVec::filled(self.accesses.vars(), 0);
        for batch in batches(&self.fields()) {
            self.solve(&mut flow, batch);
            batch.iter().for_each(|field| live[field.var] = field.of(flow.state(block).live_out));
        }
        for access in self.accesses.list[self.accesses.range(slot..function.slots(block).end)].iter().rev() {
            match access.kind {
                Kind::Read => live[access.var] |= access.lanes,
                _ => live[access.var] &= !access.killed(),
            }
        }
        live
    }

    /// The live values of `set` before or after `slot`, whichever are more, each with the registers that it takes.
    pub fn occupants(&self, function: &Function, set: SetId, slot: SlotIndex) -> Vec<(Var, u32)> {
        let accesses = self.accesses.at(slot);
        let is_exit = function.at_slot(slot).1.is_none();
        let mut ending = self.live_before(function, slot + usize::from(!is_exit));
        let mut starting = ending.clone();
        let writes = accesses.iter().filter(|access| access.kind != Kind::Read);
        for write in writes {
            ending[write.var] |= write.lanes;
            starting[write.var] &= !write.killed();
        }
        for access in accesses.iter().filter(|access| access.kind == Kind::Read || access.is_early_clobber) {
            starting[access.var] |= access.lanes;
        }
        let weigh = |live: IdVec<Var, LaneMask>| -> Vec<_> {
            let footprints = live.entries().map(|(var, &lanes)| (var, self.accesses.footprint(var), lanes));
            let in_set = footprints.filter(|&(_, footprint, lanes)| lanes != 0 && footprint.set == Some(set));
            in_set.map(|(var, footprint, lanes)| (var, footprint.weight_of(lanes))).collect()
        };
        let total = |moment: &Vec<(Var, u32)>| moment.iter().map(|&(_, weight)| u64::from(weight)).sum::<u64>();
        let fuller = std::cmp::max_by_key(weigh(starting), weigh(ending), total);
        fuller.into_iter().map(|(var, weight)| (var, self.accesses.sets.sets[set].registers(weight))).collect()
    }

    /// The set of `vreg`, and how many whole registers of it `lanes` take.
    pub fn registers_of(&self, vreg: VReg, lanes: LaneMask) -> Option<(&Set, u32)> {
        let footprint = self.accesses.footprint(vreg.into());
        let set = &self.accesses.sets.sets[footprint.set?];
        Some((set, set.registers(footprint.weight_of(lanes & footprint.lanes))))
    }

    pub fn ranges<'a>(&'a self, function: &'a Function) -> Ranges<'a> {
        let mut pairs = Vec::with_capacity(self.accesses.list.len());
        for slot in 0..self.accesses.slots() {
            let positions = self.accesses.range(slot..slot + 1);
            pairs.extend(positions.map(|index| (self.accesses.list[index].var, (slot as u32, index as u32))));
        }
        let by_var = Lists::group(self.accesses.vars(), &pairs);
        Ranges {
            function,
            liveness: self,
            flow: Flow::new(&function.cfg),
            by_var,
            range: LiveRange::default(),
            blocks: Vec::new(),
        }
    }
}

impl Ranges<'_> {
    pub fn of(&mut self, vreg: VReg) -> LiveRange {
        self.borrowed(vreg);
        std::mem::take(&mut self.range)
    }

    /// The same, in memory that the next range uses again.
    pub fn borrowed(&mut self, vreg: VReg) -> &LiveRange {
        let var = Var::from(vreg);
        let accesses = &self.liveness.accesses;
        match self.liveness.crossing[var] {
            [] => self.flow.clear(true),
            _ => self.liveness.solve(&mut self.flow, &[Field { var, shift: 0, lanes: accesses.footprint(var).lanes }]),
        }
        let mut own = &self.by_var[var];
        let blocks = &mut self.blocks;
        blocks.clear();
        blocks.extend(self.flow.touched().map(|(block, _)| block));
        // The flow has not seen a register that stays in its blocks.
        let mut unseen = if blocks.is_empty() { own } else { &[] };
        while let Some(&(slot, _)) = unseen.first() {
            let home = self.function.defs(vreg).first().map(|def| self.function.parent(def.instr));
            let home = home.filter(|&home| self.function.slots(home).contains(&(slot as usize)));
            let block = home.unwrap_or_else(|| self.function.at_slot(slot as usize).0);
            blocks.push(block);
            unseen = &unseen[unseen.partition_point(|it| (it.0 as usize) < self.function.slots(block).end)..];
        }
        // Reading the set in order is quicker than sorting it, unless it is sparse.
        if blocks.len() > self.function.cfg.len() / 8 && self.flow.touched().next().is_some() {
            blocks.clear();
            blocks.extend(self.function.blocks().filter(|&block| self.flow.state(block).is_touched));
        }
        blocks.sort_unstable();
        self.flow.steps += blocks.len() + own.len();
        let range = &mut self.range;
        range.segments.clear();
        range.live_in.clear();
        range.ends.clear();
        for &block in blocks.iter().rev() {
            let slots = self.function.slots(block);
            let count = own.iter().rev().take_while(|&&(slot, _)| slot as usize >= slots.start).count();
            let (before, inside) = own.split_at(own.len() - count);
            own = before;
            let mut live = self.flow.state(block).live_out;
            let mut end = slots.end;
            for at_slot in inside.chunk_by(|a, b| a.0 == b.0).rev() {
                let slot = at_slot[0].0 as usize;
                let is_live_after = live != 0;
                range.segments.extend((is_live_after && slot + 1 < end).then_some((slot + 1..end, live)));
                for access in at_slot.iter().rev().map(|&(_, index)| accesses.list[index as usize]) {
                    live = if access.kind == Kind::Read { live | access.lanes } else { live & !access.killed() };
                }
                range.ends.extend((!is_live_after && live != 0).then_some(slot));
                end = slot + 1;
            }
            range.segments.extend((live != 0).then_some((slots.start..end, live)));
            range.live_in.extend((live != 0).then_some(block));
        }
        range.segments.reverse();
        range.live_in.reverse();
        range.ends.reverse();
        range
    }

    /// The slots that read or write `var`, in order.
    pub fn mentions(&self, var: Var) -> impl DoubleEndedIterator<Item = (SlotIndex, Kind)> {
        self.by_var[var].iter().map(|&(slot, index)| (slot as usize, self.liveness.accesses.list[index as usize].kind))
    }

    /// Whether a register that is written once is still needed after `instr`.
    pub fn outlives(&self, vreg: VReg, instr: InstrId) -> bool {
        let var = Var::from(vreg);
        let block = self.function.parent(instr);
        let liveness = self.liveness;
        let slot = self.function.acting_slot(instr);
        let own = &self.by_var[var];
        match own.get(own.partition_point(|&(at, _)| at as usize <= slot)) {
            Some(&(next, index)) if self.function.slots(block).contains(&(next as usize)) => {
                liveness.accesses.list[index as usize].kind == Kind::Read
            }
            _ => {
                let mentions = &liveness.crossing[var];
                let found = mentions.binary_search_by_key(&block, |&index| liveness.mentions[index as usize].block);
                found.is_ok_and(|found| liveness.mentions[mentions[found] as usize].live_out != 0)
            }
        }
    }

    /// The work done so far.
    pub fn steps(&self) -> usize {
        self.flow.steps
    }
}
