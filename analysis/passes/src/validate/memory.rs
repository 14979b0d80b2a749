//! Loads, stores and other acts.
//!
//! Memory is the chain of all acts so far. Where the order is free, a store is put into the chain by its address, and a
//! load names the last act that it may see. A store of a callee-saved register's incoming value to the stack is no act:
//! it is a save, which only the load that restores it sees.

use mir_model::ids::InstrId;
use mir_model::meaning::Op;
use mir_model::target::BitRange;
use rustc_hash::FxHashMap;

use super::lower::TOKEN;
use super::machine::Machine;
use super::program::world;
use super::terms::{Term, Terms};

/// How many acts an access may pass.
const WINDOW: usize = 96;

pub(super) struct Memory {
    /// The stack pointer on entry, if the frame is laid out.
    pub(super) top: Option<Term>,
    /// The incoming value of each of the program's saves.
    pub(super) callee_saved: Vec<Term>,
    reorders: bool,
    /// The instruction that last did each act.
    pub(super) actors: FxHashMap<Term, InstrId>,
}

/// Some bytes at a constant offset from a term.
#[derive(Clone, Copy)]
pub(super) struct Bytes {
    pub(super) base: Term,
    start: i128,
    end: i128,
}

impl Bytes {
    pub(super) fn new(terms: &Terms, address: Term, bits: u32) -> Self {
        let (base, offset) = terms.base_and_offset(address);
        Self { base, start: offset.into(), end: i128::from(offset) + i128::from(bits.div_ceil(8)) }
    }

    /// Those that a store writes.
    pub(super) fn written(terms: &Terms, act: Term) -> Option<Self> {
        match (terms.op(act), terms.operands(act)) {
            (Op::Store, &[address, value]) => Some(Self::new(terms, address, terms.bits(value))),
            _ => None,
        }
    }

    /// Returns `None` if the addresses do not tell.
    pub(super) fn overlap(self, other: Self, terms: &Terms) -> Option<bool> {
        match self.base == other.base {
            true => Some(self.start < other.end && other.start < self.end),
            false => [self, other].iter().all(|it| matches!(terms.op(it.base), Op::Object(_))).then_some(false),
        }
    }

    /// What a load of these gets from a store that covers them.
    fn forwarded(self, terms: &mut Terms, store: Term, bits: u32) -> Option<Term> {
        let written = Self::written(terms, store).filter(|it| it.base == self.base && it.start <= self.start)?;
        let (value, range) = (
            terms.operands(store)[1],
            BitRange { offset: u32::try_from((self.start - written.start) * 8).ok()?, bits },
        );
        let fits =
            if terms.is_big_endian { range == BitRange::whole(terms.bits(value)) } else { self.end <= written.end };
        (fits && range.end() <= terms.bits(value)).then(|| terms.slice(value, range))
    }
}

impl Memory {
    pub(super) fn new(top: Option<Term>, callee_saved: Vec<Term>, reorders: bool) -> Self {
        Self { top, callee_saved, reorders, actors: FxHashMap::default() }
    }

    pub(super) fn is_in_frame(&self, terms: &Terms, address: Term) -> bool {
        let (base, _) = terms.base_and_offset(address);
        Some(base) == self.top || matches!(terms.op(base), Op::Object(_))
    }
}

impl Machine<'_> {
    pub(super) fn load(&mut self, terms: &mut Terms, mut memory: Term, address: Term, bits: u32) -> Term {
        let bytes = Bytes::new(terms, address, bits);
        self.trace.iter_mut().for_each(|trace| *trace.loads.entry(address).or_default() += 1);
        if Some(bytes.base) == self.memory.top {
            let mut saves = self.program.saves.iter().map(|&(_, loc)| (loc, self.values[loc]));
            if let Some((loc, value)) = saves.find_map(|(loc, store)| Some((loc, bytes.forwarded(terms, store, bits)?)))
            {
                self.trace.iter_mut().for_each(|trace| trace.read(loc, BitRange::whole(TOKEN), value));
                return value;
            }
        }
        for _ in 0..if self.memory.reorders { WINDOW } else { 0 } {
            let (Op::After, &[before, act]) = (terms.op(memory), terms.operands(memory)) else { break };
            if let Some(value) = bytes.forwarded(terms, act, bits) {
                return value;
            }
            if !self.is_apart(terms, Some(bytes), act) {
                break;
            }
            memory = before;
        }
        terms.make(Op::Load, bits, &[memory, address])
    }

    /// The last state of `memory` that the current instruction, which loads, can tell from the one before.
    pub(super) fn seen_memory(&self, terms: &Terms, mut memory: Term) -> Term {
        for _ in 0..if self.memory.reorders { WINDOW } else { 0 } {
            match (terms.op(memory), terms.operands(memory)) {
                (Op::After, &[before, act]) if self.is_apart(terms, None, act) => memory = before,
                _ => break,
            }
        }
        memory
    }

    pub(super) fn store(&mut self, terms: &mut Terms, address: Term, value: Term) {
        let act = terms.make(Op::Store, TOKEN, &[address, value]);
        let bytes = Bytes::new(terms, address, terms.bits(value));
        if Some(bytes.base) != self.memory.top {
            return self.act(terms, act);
        }
        let program = self.program;
        for &(_, loc) in &program.saves {
            if Bytes::written(terms, self.values[loc]).is_some_and(|it| it.overlap(bytes, terms) == Some(true)) {
                self.values[loc] = terms.undef(TOKEN);
            }
        }
        let is_over_object =
            program.objects.iter().any(|it| bytes.start < it.end.into() && i128::from(it.start) < bytes.end);
        let is_unsaved = |&(index, _): &(usize, &Term)| {
            let earlier = self.values[program.saves[index].1];
            terms.op(earlier) != Op::Store
        };
        match self.memory.callee_saved.iter().enumerate().filter(is_unsaved).find(|&(_, &incoming)| incoming == value) {
            Some((index, _)) if !is_over_object => {
                let loc = program.saves[index].1;
                self.values[loc] = act;
                self.trace.iter_mut().for_each(|trace| trace.wrote(loc, BitRange::whole(TOKEN), None));
            }
            _ => self.act(terms, act),
        }
    }

    pub(super) fn act(&mut self, terms: &mut Terms, act: Term) {
        self.trace.iter_mut().for_each(|trace| trace.acted(act));
        let mut memory = self.world();
        let mut later = Vec::new();
        if self.memory.reorders {
            self.memory.actors.insert(act, self.instr());
            let bytes = Bytes::written(terms, act);
            let rank = |act| (Bytes::written(terms, act).map(|it| (it.base, it.start)), act);
            // It goes before the earliest act that it can reach and that sorts after it.
            let mut passed = Vec::new();
            let mut at = memory;
            while let (Op::After, &[before, other]) = (terms.op(at), terms.operands(at))
                && passed.len() < WINDOW
                && self.is_apart(terms, bytes, other)
            {
                passed.push(other);
                at = before;
                if rank(act) < rank(other) {
                    memory = before;
                    later.clone_from(&passed);
                }
            }
        }
        self.values[world()] = std::iter::once(act)
            .chain(later.into_iter().rev())
            .fold(memory, |memory, act| terms.make(Op::After, TOKEN, &[memory, act]));
    }

    /// Whether the current instruction, which accesses `bytes` if those are known, has nothing to do with `act`.
    fn is_apart(&self, terms: &Terms, bytes: Option<Bytes>, act: Term) -> bool {
        if let Some(overlap) = bytes.zip(Bytes::written(terms, act)).and_then(|(a, b)| a.overlap(b, terms)) {
            return !overlap;
        }
        // An IR value has one address only while one block runs.
        let (function, own) = (self.program.function, self.instr());
        self.memory.actors.get(&act).is_some_and(|&other| {
            other < own && function.parent(other) == function.parent(own) && !function.may_alias(own, other)
        })
    }
}
