//! What `analyze --json` prints. Blocks and instructions are referred to by position.

use serde::Serialize;

use super::{TimeDelta, TimeReport};

#[derive(Debug, Serialize)]
pub struct DiagnosticReport<'a> {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub severity: &'static str,
    pub code: &'static str,
    pub message: &'a str,
}

#[derive(Debug, Default, Serialize)]
pub struct FunctionReport {
    pub name: String,
    pub demangled: Option<String>,
    pub line: u32,
    pub arch: String,
    pub triple: String,
    pub cpu: String,
    pub cost_cpu: Option<&'static str>,
    pub instructions: Vec<InstrReport>,
    pub blocks: Vec<BlockReport>,
    pub cycles: Vec<CycleReport>,
    #[serde(flatten)]
    pub totals: Totals,
    pub regions: Vec<RegionReport>,
    pub checks: Vec<CheckReport>,
    pub cse: Vec<CseReport>,
    pub invariants: Vec<InvariantReport>,
    pub spills: Vec<usize>,
    pub reloads: Vec<usize>,
    /// Those of the two lists that do more than move a value.
    pub folded_spills: Vec<usize>,
    pub spill_names: Vec<SpillName>,
    /// The reloads whose value is still in a register.
    pub repeated_reloads: Vec<usize>,
    pub gpu_spills: Option<GpuSpills>,
    pub false_dependences: Vec<usize>,
    pub domains: DomainsReport,
    /// `None` if liveness ran out of its step budget.
    pub pressure: Option<Vec<SetReport>>,
    pub occupancy: Option<OccupancyReport>,
    pub divergent: Option<DivergenceReport>,
    pub reuse: Vec<ReuseReport>,
    pub tied_copies: Vec<CopyReport>,
    pub aliases: Vec<AliasReport>,
    pub alias_no_ops: Vec<usize>,
    pub surviving_copies: Vec<SurvivingCopyReport>,
}

#[derive(Debug, Serialize)]
pub struct InstrReport {
    pub line: u32,
    pub block: usize,
    pub opcode: String,
    pub assembly: Option<String>,
    pub latency: Option<f32>,
    pub rthroughput: Option<f32>,
    pub estimated: bool,
    /// Whether a generic instruction may stay after the legalizer.
    pub legal: Option<bool>,
    /// Of its first result, or of each element of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_bits: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign_bits: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourcePlace>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inlined_at: Vec<SourcePlace>,
}

#[derive(Debug, Serialize)]
pub struct SourcePlace {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Serialize)]
pub struct SpillName {
    pub instruction: usize,
    /// `variable`, `argument`, `loaded-from`, `made-from` or `constant`.
    pub kind: &'static str,
    pub names: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct GpuSpills {
    pub scalar: u32,
    pub vector: u32,
    pub scratch_bytes: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct BlockReport {
    pub label: String,
    pub line: u32,
    pub successors: Vec<usize>,
    pub idom: Option<usize>,
    pub frequency: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_in: Option<Vec<String>>,
}

#[derive(Debug, Serialize)]
pub struct CycleReport {
    pub depth: u32,
    pub parent: Option<usize>,
    pub entries: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourcePlace>,
    #[serde(flatten)]
    pub members: Option<CycleMembers>,
}

#[derive(Debug, Serialize)]
pub struct CycleMembers {
    pub blocks: Vec<usize>,
    pub latches: Vec<usize>,
    pub exiting: Vec<usize>,
    pub exits: Vec<usize>,
    pub preheader: Option<usize>,
}

/// The costs are in cycles of reciprocal throughput.
#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub time: Option<TimeReport>,
    /// The sum of the known costs; missing if they say nothing of the whole.
    pub cost: Option<f64>,
    pub weighted_cost: Option<f64>,
    /// In instructions.
    pub size: u32,
    pub estimated_costs: u32,
    pub unknown_costs: u32,
    pub spill_count: u32,
    pub reload_count: u32,
}

#[derive(Debug, Serialize)]
pub struct RegionReport {
    pub name: String,
    pub kind: &'static str,
    #[serde(flatten)]
    pub totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iteration: Option<IterationReport>,
}

#[derive(Debug, Serialize)]
pub struct IterationReport {
    pub cycles: f64,
    pub llvm_cycles: f64,
    pub bottleneck: &'static str,
    pub latency: f64,
    pub penalties: f64,
    pub chain: Vec<usize>,
    pub port: f64,
    pub resource: Option<&'static str>,
    pub issue: f64,
    pub branches: f64,
    pub in_order: Option<f64>,
    pub partial: bool,
}

#[derive(Debug, Serialize)]
pub struct CheckReport {
    pub baseline: String,
    pub time_delta: Option<TimeDelta>,
    pub cost_cpu: Option<&'static str>,
    pub delta: f64,
    pub weighted_delta: f64,
    pub expected: Totals,
}

#[derive(Debug, Serialize)]
pub struct CseReport {
    pub instruction: usize,
    pub original: usize,
    pub commuted: bool,
}

#[derive(Debug, Serialize)]
pub struct InvariantReport {
    pub instruction: usize,
    pub licm: &'static str,
    pub safe: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct DomainsReport {
    pub rewrites: Vec<RewriteReport>,
    pub best_rewrites: Vec<RewriteReport>,
    pub crossings: Vec<CrossingReport>,
    pub weighted: Weighted,
    pub exact: bool,
    pub complete: bool,
}

#[derive(Debug, Serialize)]
pub struct RewriteReport {
    pub instruction: usize,
    pub opcode: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub immediate: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forced_by: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct CrossingReport {
    pub from: usize,
    pub to: usize,
    pub cycles: f32,
    pub avoidable: bool,
    pub label: &'static str,
    pub leaves: &'static str,
    pub enters: &'static str,
    pub estimated: bool,
    pub frequency: f64,
    pub loop_carried: Option<bool>,
}

#[derive(Debug, Default, Serialize)]
pub struct Weighted {
    pub written: f64,
    pub after_llvm: f64,
    pub best: f64,
}

#[derive(Debug, Serialize)]
pub struct SurvivingCopyReport {
    pub certain: bool,
    pub instruction: usize,
    pub register: String,
    pub reason: &'static str,
}

#[derive(Debug, Serialize)]
pub struct SetReport {
    pub set: &'static str,
    pub peak: u32,
    pub peak_virtual: u32,
    pub peak_coalesced: u32,
    pub limit: Option<u32>,
    pub instruction: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct OccupancyReport {
    pub waves: u32,
    pub at_most: bool,
    pub limited_by: &'static str,
    pub register_budget: u32,
}

#[derive(Debug, Serialize)]
pub struct DivergenceReport {
    /// Those that define a divergent virtual register.
    pub instructions: Vec<usize>,
    pub branches: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct ReuseReport {
    pub def: usize,
    pub r#use: usize,
    pub applied: bool,
}

#[derive(Debug, Serialize)]
pub struct CopyReport {
    pub instruction: usize,
    pub register: String,
}

#[derive(Debug, Serialize)]
pub struct AliasReport {
    pub register: String,
    pub base: String,
    pub offset: u32,
    pub elements: u32,
    pub element_bits: u32,
}
