//! What `diff --json` prints.

use std::fmt::{self, Display};

use serde::Serialize;

use super::{Behaviour, CodeDiff, TimeDelta, TimeReport, Totals};

#[derive(Serialize)]
pub struct DiffReport {
    pub schema: u32,
    pub functions: Vec<InFile<FunctionDiff>>,
    pub added: Vec<InFile<Unmatched>>,
    pub removed: Vec<InFile<Unmatched>>,
    /// With `--pass`, what a pass on LLVM IR did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ir: Vec<CodeDiff>,
}

#[derive(Serialize)]
pub struct InFile<T> {
    /// Below the two folders, if those are compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(flatten)]
    pub function: T,
}

#[derive(Serialize)]
pub struct Unmatched {
    pub name: String,
    pub label: String,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Debug, Serialize)]
pub struct FunctionDiff {
    pub name: String,
    /// The name, with `#2` for the second function that has it.
    pub label: String,
    pub demangled: Option<String>,
    /// The CPU whose scheduling model costs both versions.
    pub cost_cpu: Option<&'static str>,
    pub behaviour: Behaviour,
    pub old_occupancy: Option<u32>,
    pub new_occupancy: Option<u32>,
    #[serde(flatten)]
    pub figures: Figures,
    /// Every marked region, and the loops and blocks that changed.
    pub regions: Vec<RegionDiff>,
    pub lost: Vec<LossReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<CodeDiff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parting: Option<FirstDivergence>,
}

/// A variable that has no location although `register` has its value, or an instruction that has lost `source_line`.
#[derive(Debug, Serialize)]
pub struct LossReport {
    pub line: u32,
    pub instruction: String,
    pub variable: Option<String>,
    pub register: Option<String>,
    pub source_line: Option<u32>,
}

impl Display for LossReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.variable.as_ref().zip(self.register.as_ref()), self.source_line) {
            (Some((name, register)), _) => write!(out, "`{name}` is lost, though its value lives on in {register}"),
            (_, line) => write!(out, "`{}` has lost its source line {}", self.instruction, line.unwrap_or(0)),
        }
    }
}

/// Where two dumps of a function part.
#[derive(Debug, Default, Serialize)]
pub struct FirstDivergence {
    /// The first pass after which the code differs.
    pub code: Option<DivergingPass>,
    /// The first after which the time does.
    pub cost: Option<DivergingPass>,
}

#[derive(Clone, Debug, Serialize)]
pub struct DivergingPass {
    /// As `--pass` takes it.
    pub pass: String,
    /// `old` or `new`, if the other dump lacks the pass.
    pub only: Option<&'static str>,
    /// It is the first pass that both print, so they may have parted before.
    pub first: bool,
    /// Passes that are not printed ran before it.
    pub shared: bool,
    pub old_line: u32,
    pub new_line: u32,
    pub time_delta: Option<TimeDelta>,
}

#[derive(Debug, Serialize)]
pub struct RegionDiff {
    pub name: String,
    pub kind: &'static str,
    /// `changed`, `unchanged`, `added` or `removed`.
    pub status: &'static str,
    /// It is a block that is a whole loop or the whole function.
    #[serde(skip)]
    pub is_duplicate: bool,
    #[serde(flatten)]
    pub figures: Figures,
}

/// The costs are in cycles of reciprocal throughput.
#[derive(Debug, Serialize)]
pub struct Figures {
    pub old_time: Option<TimeReport>,
    pub new_time: Option<TimeReport>,
    pub time_delta: Option<TimeDelta>,
    pub old_spills: u32,
    pub new_spills: u32,
    pub old_reloads: u32,
    pub new_reloads: u32,
    /// The cost erased and the cost added.
    pub before: f64,
    pub after: f64,
    pub delta: f64,
    pub weighted_delta: f64,
    pub old_cost: f64,
    pub new_cost: f64,
    pub size_delta: i64,
    /// The instructions of unknown cost, which no figure includes: in the new version, erased and added.
    pub unknown_costs: u32,
    pub unknown_erased: u32,
    pub unknown_added: u32,
    pub estimated: bool,
    /// False past the work budget. Then nothing cancels: all the old counts as erased, and all the new as added.
    pub itemised: bool,
    pub peaks: Vec<PeakMove>,
    #[serde(skip)]
    pub has_changed: bool,
}

/// The most registers of a pressure set that are live at once, where that changed.
#[derive(Debug, Serialize)]
pub struct PeakMove {
    pub set: &'static str,
    pub old: u32,
    pub new: u32,
}
