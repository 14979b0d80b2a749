//! What a chunk keeps after its function's facts are gone. Each key holds all that its value depends on besides the text.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use by_address::ByAddress;
use mir_model::lazy::Lazy;
use mir_model::target::Targets;
use mir_passes::cost::{Comparison, FunctionCosts, Regression};
use mir_passes::pressure::Peak;
use mir_passes::validate::Verdict;
use mir_syntax::module::Module;
use mir_syntax::{TextRange, bad_code, isel_failure, severity_comments};

use super::chunk::Setup;
use super::folds::Fold;
use super::nest::Member;
use crate::baseline::{Delta, checks};
use crate::behaviour::ChunkId;
use crate::history::SlotOwners;
use crate::llvm_results::PrintedInstrs;
use crate::verify::check_lines;
use crate::{Diagnostic, Severity};
use mir_passes::variables::Loss;

/// A code, and its severity or `None` for off.
pub type SeverityChoice = (&'static str, Option<Severity>);

#[derive(Default)]
pub struct Caches {
    /// By the file's triple. It is there only where a dumped function has another.
    pub(crate) own_triple: Cached<(String, Targets), Option<&'static str>>,
    pub(crate) faults: Cached<FaultsKey, Arc<[Diagnostic]>>,
    /// By the codes that were looked for.
    pub(crate) findings: Cached<(Setup, Vec<&'static str>), Arc<[Diagnostic]>>,
    pub(crate) costs: Cached<Setup, Arc<FunctionCosts>>,
    /// Only the regions whose heads touch the range are timed. Both threads of a request for hints ask for them.
    pub(crate) costs_in_range: Cached<(Setup, TextRange), Arc<Lazy<Arc<FunctionCosts>>>>,
    /// By the costs of the function and of its baseline.
    pub(crate) comparison: Cached<[ByAddress<Arc<FunctionCosts>>; 2], Arc<Comparison>>,
    /// The same for a baseline that is several passes back.
    pub(crate) net_comparison: Cached<[ByAddress<Arc<FunctionCosts>>; 2], Arc<Comparison>>,
    /// By the old version and the set-ups of both.
    pub(crate) verdict: Cached<([Setup; 2], ChunkId), Arc<Verdict>>,
    pub(crate) check_deltas: Cached<(Setup, Vec<checks::Run>), Vec<Delta>>,
    /// By a hash of FileCheck's prefixes.
    pub(crate) check_summary: Cached<u64, Arc<check_lines::Summary>>,
    pub(crate) leading_peak: Cached<Setup, Option<Peak>>,
    pub(crate) nest: Cached<Setup, Arc<[Member]>>,
    /// By the printing before.
    pub(crate) slot_owners: Cached<(Setup, ChunkId), Arc<SlotOwners>>,
    pub(crate) losses: Cached<LossesKey, Arc<[Loss]>>,
    pub(crate) slowed_loops: Cached<([Setup; 2], ChunkId), Arc<[Regression]>>,
    pub(super) is_whole: OnceLock<bool>,
    pub(super) has_indexes: OnceLock<bool>,
    /// By another printing.
    pub(super) is_repeat: Cached<ChunkId, bool>,
    pub(crate) ir_definitions: OnceLock<Vec<(String, TextRange)>>,
    pub(crate) inner_folds: OnceLock<Vec<Fold>>,
    pub(crate) bad_code_reports: OnceLock<Vec<bad_code::Report>>,
    pub(crate) printed_instrs: OnceLock<PrintedInstrs>,
    pub(crate) isel_failures: OnceLock<Vec<isel_failure::Failure>>,
    /// Each choice in the comments, as written and as read.
    pub severity_choices: OnceLock<Vec<(severity_comments::Choice, Result<SeverityChoice, String>)>>,
}

#[derive(PartialEq)]
pub(crate) struct FaultsKey {
    /// The function's own, and then those of the other `RUN:` lines.
    pub(crate) setups: Vec<Setup>,
    pub(crate) module: Option<ByAddress<Arc<Module>>>,
}

#[derive(PartialEq)]
pub(crate) struct LossesKey {
    pub(crate) old: ChunkId,
    pub(crate) setups: [Setup; 2],
    pub(crate) modules: [Option<ByAddress<Arc<Module>>>; 2],
}

/// One value, which is replaced when its key changes.
pub(crate) struct Cached<K, T>(Mutex<Option<Box<(K, T)>>>);

impl<K: PartialEq, T: Clone> Cached<K, T> {
    pub(crate) fn get(&self, key: K, compute: impl FnOnce() -> T) -> T {
        if let Some(value) = self.if_computed(&key) {
            return value;
        }
        // No lock is held during `compute`, which may be long or be cancelled.
        let value = compute();
        *lock(&self.0) = Some(Box::new((key, value.clone())));
        value
    }

    pub(crate) fn if_computed(&self, key: &K) -> Option<T> {
        let slot = lock(&self.0);
        let (kept_key, value) = slot.as_deref()?;
        (kept_key == key).then(|| value.clone())
    }
}

impl<K, T> Default for Cached<K, T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

/// A cache holds only complete values, so it is sound after a panic.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
