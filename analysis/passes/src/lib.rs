//! Facts about one function, each computed when it is first asked for. Passes return facts; `ide` words them.
//!
//! Each family of passes adds its accessors to [`Facts`].
//!
//! This crate is internal to `mir-lsp` and has no stable interface.
#![doc(hidden)]

pub mod cost;
pub mod cse;
pub mod diff;
pub mod domains;
pub mod invariants;
pub mod known_bits;
mod loop_writers;
pub mod options;
pub mod pressure;
pub mod spills;
pub mod uniformity;
pub mod validate;
pub mod variables;
pub mod waits;

use std::sync::Arc;

use mir_model::dataflow::{Liveness, ReachingDefs, Var, Writers};
use mir_model::graph::{self, CycleId, Cycles, Dominators, Precision};
use mir_model::ids::{BlockId, IdVec, InstrId, Lists};
use mir_model::ir::Function;
use mir_model::lazy::Lazy;
use mir_model::target::InstrFlags;
use mir_syntax::regions::Markers;
use rustc_hash::FxHashSet;

use crate::options::Options;

pub struct Facts {
    pub function: Function,
    pub options: Arc<Options>,
    cache: Cache,
}

#[derive(Default)]
struct Cache {
    dominators: Lazy<Dominators>,
    cycles: Lazy<Cycles>,
    frequencies: Lazy<(IdVec<BlockId, f64>, Precision)>,
    writers: Lazy<Writers>,
    subexprs: Lazy<cse::CommonSubexprs>,
    markers: Lazy<Markers>,
    skeleton: Lazy<Arc<diff::Skeleton>>,
    flows: diff::Flows,
    costs: Lazy<Arc<cost::FunctionCosts>>,
    iterations: Lazy<IdVec<CycleId, Lazy<Option<cost::Iteration>>>>,
    loop_hashes: Lazy<Vec<(CycleId, u64)>>,
    prediction: Lazy<domains::Prediction>,
    bypass_delay: Lazy<domains::Penalty>,
    unit_edges: Lazy<Option<Vec<domains::Edge>>>,
    crossings: Lazy<domains::Crossings>,
    delayed_edges: Lazy<FxHashSet<(InstrId, InstrId)>>,
    bank_copies: Lazy<domains::BankCopies>,
    liveness: Lazy<Option<Liveness>>,
    profile: Lazy<Option<pressure::Profile>>,
    live_ins: Lazy<Option<Lists<BlockId, Var>>>,
    reuse: Lazy<Vec<pressure::reuse::Reuse>>,
    uniformity: Lazy<uniformity::Uniformity>,
    known_bits: Lazy<Option<known_bits::KnownBits>>,
    spills: Lazy<Vec<spills::Spill>>,
    invariants: Lazy<Vec<invariants::Invariant>>,
    invariants_with_pressure: Lazy<Vec<invariants::Invariant>>,
    hoisting_gains: Lazy<IdVec<CycleId, Lazy<Option<bool>>>>,
    frame_faults: Lazy<Vec<validate::Fault>>,
    accesses: Lazy<waits::Accesses>,
    stalls: Lazy<IdVec<BlockId, Lazy<Vec<cost::Stall>>>>,
    explanations: Lazy<IdVec<CycleId, Lazy<Option<cost::Explanation>>>>,
    forecast: Lazy<Vec<pressure::Shortage>>,
    aliases: Lazy<pressure::aliases::Aliases>,
    coalescing: Lazy<Option<pressure::aliases::coalescer::Coalescing>>,
    coalesced_profile: Lazy<Option<pressure::Profile>>,
}

impl Facts {
    pub fn new(function: Function, options: Arc<Options>) -> Self {
        Self { function, options, cache: Cache::default() }
    }

    pub fn reaching_defs(&self) -> ReachingDefs<'_> {
        ReachingDefs { function: &self.function, writers: self.cache.writers.get(|| Writers::new(&self.function)) }
    }

    pub fn dominators(&self) -> &Dominators {
        self.cache.dominators.get(|| Dominators::new(&self.function.cfg))
    }

    pub fn cycles(&self) -> &Cycles {
        self.cache.cycles.get(|| Cycles::new(&self.function.cfg))
    }

    /// As in LLVM, nothing can be hoisted into a block that returns, may throw or ends in an `asm goto`.
    pub fn preheader(&self, cycle: CycleId) -> Option<BlockId> {
        let function = &self.function;
        let block = self.cycles().preheader(&function.cfg, cycle)?;
        let last = function.instrs_of(block).next_back();
        let returns = last.is_some_and(|last| function.instrs[last].flags.contains(InstrFlags::RETURN));
        (!returns && !function.is_entered_abnormally(self.cycles().header(cycle))).then_some(block)
    }

    /// How often `block` runs for each run of the entry block.
    pub fn frequency(&self, block: BlockId) -> f64 {
        self.frequencies().0[block]
    }

    /// Whether the flow equations ran out of their step budget.
    pub fn frequencies_are_estimated(&self) -> bool {
        matches!(self.frequencies().1, Precision::Estimated)
    }

    fn frequencies(&self) -> &(IdVec<BlockId, f64>, Precision) {
        let Function { cfg, probabilities, .. } = &self.function;
        self.cache.frequencies.get(|| graph::frequencies(cfg, self.cycles(), probabilities))
    }
}
