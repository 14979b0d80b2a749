//! Liveness and pressure agree with a search of every path, for every lane, on random functions.

use std::fmt::Write;

use mir_model::ids::{BlockId, Id};
use mir_model::target::LaneMask;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{GFX900, ask, seeded};

/// Registers of four VGPRs each. Together they have more lanes than one batch holds.
const REGISTERS: usize = 12;
const LANES: usize = 4;

#[derive(Clone, Copy, Debug)]
struct Operand {
    register: usize,
    lane: Option<usize>,
    is_undef: bool,
}

#[derive(Clone, Debug, Default)]
struct Instr {
    /// With whether it is an early clobber.
    def: Option<(Operand, bool)>,
    uses: Vec<Operand>,
}

#[derive(Clone, Debug)]
struct Block {
    instrs: Vec<Instr>,
    successors: Vec<usize>,
    /// What a PHI in the first successor takes from here.
    phi_input: Option<Operand>,
}

fn functions() -> impl Strategy<Value = Vec<Block>> {
    let operand = || {
        // Every third register is only ever named whole.
        (0..REGISTERS, 0..LANES + 2, 0..5).prop_map(|(register, lane, undef)| Operand {
            register,
            lane: Some(lane).filter(|&lane| lane < LANES && register % 3 != 0),
            is_undef: undef == 0,
        })
    };
    (1..8usize).prop_flat_map(move |len| {
        let def = proptest::option::weighted(0.8, (operand(), proptest::bool::weighted(0.2)));
        let instr = (def, vec(operand(), 0..3)).prop_map(|(def, uses)| Instr { def, uses });
        let block = (vec(instr, 0..7), vec(0..len, 0..3), proptest::option::of(operand()));
        vec(block.prop_map(|(instrs, successors, phi_input)| Block { instrs, successors, phi_input }), len)
    })
}

impl Operand {
    fn text(self) -> String {
        let lane = self.lane.map(|lane| format!(".sub{lane}")).unwrap_or_default();
        format!("{}%{}{lane}:vreg_128", if self.is_undef { "undef " } else { "" }, self.register)
    }

    fn names(self, register: usize, lane: usize) -> bool {
        self.register == register && self.lane.is_none_or(|own| own == lane)
    }
}

/// The function's text, and for each block what happens at each of its slots.
fn write(blocks: &[Block]) -> (String, Vec<Vec<Instr>>) {
    let (mut text, mut slots) = (String::new(), Vec::new());
    for (index, block) in blocks.iter().enumerate() {
        if index > 0 {
            _ = writeln!(text, "bb.{index}:");
        }
        let successors: Vec<_> = block.successors.iter().map(|next| format!("%bb.{next}")).collect();
        _ = writeln!(text, "successors: {}", successors.join(", "));
        let mut own = Vec::new();
        for (from, before) in blocks.iter().enumerate().filter(|(_, before)| before.successors.first() == Some(&index))
        {
            if let Some(input) = before.phi_input {
                _ = writeln!(text, "%{}:sgpr_32 = PHI {}, %bb.{from}", 100 + from, input.text());
                own.push(Instr::default());
            }
        }
        for instr in &block.instrs {
            text += "S_NOP 0";
            if let Some((def, is_early)) = instr.def {
                _ = write!(text, ", implicit-def {}{}", if is_early { "early-clobber " } else { "" }, def.text());
            }
            instr.uses.iter().for_each(|operand| _ = write!(text, ", implicit {}", operand.text()));
            text += "\n";
        }
        own.extend(block.instrs.iter().cloned());
        let input = if block.successors.is_empty() { None } else { block.phi_input };
        own.push(Instr { def: None, uses: input.into_iter().collect() });
        slots.push(own);
    }
    (text, slots)
}

/// All the slots in a row, with the slots that can follow each.
struct Paths {
    slots: Vec<Instr>,
    next: Vec<Vec<usize>>,
}

impl Paths {
    fn new(blocks: &[Block], slots: &[Vec<Instr>]) -> Self {
        let start = |block: usize| slots[..block].iter().map(Vec::len).sum::<usize>();
        let mut next = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            next.extend((start(index) + 1..start(index + 1)).map(|slot| vec![slot]));
            next.push(block.successors.iter().map(|&block| start(block)).collect());
        }
        Self { slots: slots.concat(), next }
    }

    /// The slots that can be reached from `starts` without passing one that ends the lane's value.
    fn reach(&self, mut starts: Vec<usize>, register: usize, lane: usize) -> Vec<bool> {
        let mut seen = vec![false; self.slots.len()];
        while let Some(slot) = starts.pop() {
            if !std::mem::replace(&mut seen[slot], true) && !self.ends(slot, register, lane) {
                starts.extend(&self.next[slot]);
            }
        }
        seen
    }

    fn ends(&self, slot: usize, register: usize, lane: usize) -> bool {
        self.slots[slot]
            .def
            .is_some_and(|(def, _)| def.names(register, lane) || def.register == register && def.is_undef)
    }

    fn writes(&self, slot: usize, register: usize, lane: usize) -> bool {
        self.slots[slot].def.is_some_and(|(def, _)| def.names(register, lane))
    }

    /// For each slot, whether the lane is live just before it.
    fn live(&self, register: usize, lane: usize, has_parts: bool) -> Vec<bool> {
        let all = 0..self.slots.len();
        let after_writes = all.clone().filter(|&slot| self.writes(slot, register, lane)).map(|slot| slot + 1);
        let is_defined = self.reach(after_writes.clone().collect(), register, lane);
        let reads = |slot: usize| self.slots[slot].uses.iter().any(|read| !read.is_undef && read.names(register, lane));
        let live = |slot: usize| {
            let holds_value = if has_parts { is_defined[slot] } else { after_writes.clone().next().is_some() };
            holds_value
                && self.reach(vec![slot], register, lane).iter().enumerate().any(|(at, &seen)| seen && reads(at))
        };
        all.clone().map(live).collect()
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_lane_is_live_exactly_where_a_path_says(blocks in functions()) {
        let (text, slots) = write(&blocks);
        let paths = Paths::new(&blocks, &slots);
        let lanes = || (0..REGISTERS).flat_map(|register| (0..LANES).map(move |lane| (register, lane)));
        let has_parts = |register| text.contains(&format!("%{register}.sub"));
        let live: Vec<_> = lanes().map(|(register, lane)| paths.live(register, lane, has_parts(register))).collect();
        ask(GFX900, &text, |facts| {
            let (function, liveness, profile) = (&facts.function, facts.liveness().unwrap(), facts.profile().unwrap());
            let mut ranges = liveness.ranges(function);
            for ((register, lane), live) in lanes().zip(&live) {
                let Some(vreg) = function.vreg_named(&format!("%{register}")) else { continue };
                let (range, mask) =
                    (ranges.of(vreg), if has_parts(register) { 3 << (2 * lane) } else { LaneMask::MAX });
                let found: Vec<_> = (0..live.len()).map(|slot| range.lanes_at(slot) & mask != 0).collect();
                assert_eq!(&found, live, "lane {lane} of %{register} in:\n{text}");
                if has_parts(register) { continue; }
for block in (0..blocks.len()).map(BlockId::new) {
                    let is_listed = facts.live_in(block).unwrap().any(|listed| listed == vreg);
                    assert_eq!(is_listed, live[function.slots(block).start], "%{register} in:\n{text}");
                }
            }
            let Some(set) = profile.sets.ids().find(|&set| profile.sets[set].label == "VGPR") else { return };
            let count = |holds: &dyn Fn(usize, usize, &[bool]) -> bool| {
                lanes().zip(&live).filter(|&((register, lane), live)| holds(register, lane, live)).count() as u32
            };
            for (slot, instr) in paths.slots.iter().enumerate() {
                let is_early = instr.def.is_some_and(|(_, is_early)| is_early);
                let starting =
                    count(&|register, lane, live| live[slot] || is_early && paths.writes(slot, register, lane));
                let ending = match function.at_slot(slot).1 {
                    Some(_) => count(&|register, lane, live| live[slot + 1] || paths.writes(slot, register, lane)),
                    None => 0,
                };
                assert_eq!(profile.at(set, slot), starting.max(ending), "slot {slot} of:\n{text}");
                let listed: u32 = liveness.occupants(function, set, slot).iter().map(|occupant| occupant.1).sum();
                assert_eq!(listed, starting.max(ending), "slot {slot} of:\n{text}");
            }
        });
    }
}
