//! The replies to the requests that feed views. Blocks and loops are referred to by position.

use serde::Serialize;

use super::{Behaviour, CodeDiff, Counts, TimeDelta, TimeReport};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status<Baseline> {
    pub function: String,
    pub line: u32,
    /// In a dump, as `--pass` takes it.
    pub pass: Option<String>,
    /// The first line of the loop that is timed as a whole, or else of the block, at the position.
    pub region: Option<u32>,
    #[serde(flatten)]
    pub target: TargetInfo,
    pub cpus: Vec<&'static str>,
    /// The function's time and its change, in words.
    pub time: Option<String>,
    pub baseline: Baseline,
    pub is_dump: bool,
    /// The function is a printing or a pasted fragment, which `llc` cannot read.
    pub is_dumped: bool,
    /// It is a dump that the server has made from a source file.
    pub can_be_remade: bool,
    /// The LLVM that the function seems to be written for, in words, if that is not the described one.
    pub other_version: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    /// Such as `x86`, or `unknown`.
    pub arch: String,
    pub triple: String,
    /// Where the triple came from, in words.
    pub triple_source: &'static str,
    pub cpu: String,
    pub cpu_source: &'static str,
    pub features: String,
    /// The CPU whose scheduling model gives the costs.
    pub cost_cpu: Option<&'static str>,
    /// No CPU with a scheduling model was named, so costs are estimates.
    pub costs_are_estimates: bool,
    pub llvm_version: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FlowGraph {
    pub function: String,
    /// For a dumped function, words such as `after Greedy Register Allocator`.
    pub pass: Option<String>,
    /// `7 blocks · 2 loops · ≈400 cycles/call`
    pub caption: String,
    /// Why the lists are empty, if the function is too large to draw.
    pub refusal: Option<String>,
    /// In text order.
    pub blocks: Vec<FlowBlock>,
    /// In the order of their sources.
    pub edges: Vec<FlowEdge>,
    /// In preorder: each is followed by the loops inside it.
    pub loops: Vec<FlowLoop>,
    /// The reachable blocks, with each loop's together, in an order that only back edges go against.
    #[serde(skip)]
    pub order: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FlowBlock {
    /// The label as written.
    pub name: String,
    pub line: u32,
    /// `×400 · ≈3.5 cycles`
    pub caption: String,
    /// The same at more length.
    pub description: String,
    /// Its time for each call, as a share of the hottest block's.
    pub heat: f64,
    #[serde(rename = "loop")]
    pub innermost: Option<usize>,
    pub is_reachable: bool,
    pub is_irreducible_entry: bool,
    pub findings: Option<FlowFindings>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FlowFindings {
    pub count: usize,
    /// The worst among them.
    pub severity: &'static str,
    /// The worst few.
    pub messages: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FlowEdge {
    pub from: usize,
    pub to: usize,
    pub probability: f64,
    pub kind: FlowEdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum FlowEdgeKind {
    Forward,
    /// To the header of a loop, from inside it.
    Back,
    /// Into an irreducible loop, from outside it.
    IrreducibleEntry,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FlowLoop {
    pub header: usize,
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: usize,
    pub is_reducible: bool,
    /// `loop · 92%`, with its share of the function's time.
    pub caption: String,
}

/// A function after one pass of a dump.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PassPoint {
    /// The first line of the printing.
    pub line: u32,
    pub pass: String,
    /// Which run of the pass, from 0, if it has several.
    pub run: Option<usize>,
    pub time: Option<TimeReport>,
    /// Since the previous printing.
    pub time_delta: Option<TimeDelta>,
    pub spills: u32,
    pub reloads: u32,
    /// The sum of the known costs.
    pub cost: f64,
    pub weighted_cost: f64,
    pub instructions: u32,
    pub unknown_costs: u32,
    /// The peak of the fullest pressure set, and the name of that set.
    pub peak_pressure: Option<u32>,
    pub pressure_set: Option<&'static str>,
    /// The waves on each SIMD of a GPU.
    pub occupancy: Option<u32>,
    pub occupancy_at_most: bool,
    /// The loops whose time or cost the pass changed, the greatest rise in time for each call first.
    pub loops: Vec<LoopDelta>,
    /// Since the previous printing.
    pub counts: Option<Counts>,
    /// Whether it does what the previous printing does. It is `None` for the first, and for one that only repeats.
    pub behaviour: Option<Behaviour>,
    /// `time_delta` and `counts` in words, or how the behaviour differs.
    pub caption: String,
    /// The variables and lines that the pass has lost, in words.
    pub lost: Option<String>,
    /// GlobalISel has failed here or before, and SelectionDAG has not been at work yet or just has: where and on what.
    pub fallback: Option<String>,
    /// Neither the code nor a figure changed.
    pub idle: bool,
    /// Passes that are not printed may have made some of the changes.
    pub shared: bool,
    /// On the last of some passes that mostly undo each other, their net effect.
    pub fold: Option<Box<PassFold>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PassFold {
    /// How many printings it stands for, this one included.
    pub printings: usize,
    #[serde(flatten)]
    pub net: PassPoint,
}

/// A function of a dump, however often it is printed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DumpedFunction {
    pub name: String,
    pub demangled: Option<String>,
    pub printings: usize,
    /// In an open dump, the banner of its first printing.
    pub line: Option<u32>,
    /// In a dump that is read from disk, the first and last pass of each document that its printings are served in.
    pub pages: Option<Vec<[String; 2]>>,
}

/// One printing among a function's.
#[derive(Debug, Serialize)]
pub struct PassView {
    /// `None` for the first.
    pub diff: Option<CodeDiff>,
    /// The banners of the nearest printings whose passes changed the code.
    pub previous: Option<u32>,
    pub next: Option<u32>,
    /// It is what `llc` made of this function of a test, so only the old lines are the document's.
    pub output: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoopDelta {
    /// The label of the header.
    pub name: String,
    pub delta: f64,
    pub time_delta: Option<TimeDelta>,
}

/// A few words for a line that takes part in a loop's bottleneck.
#[derive(Debug, PartialEq, Serialize)]
pub struct Mark {
    pub line: u32,
    pub kind: MarkKind,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MarkKind {
    Head,
    Chain,
    Unit,
    Stall,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    pub function: String,
    /// Such as `loop at bb.1`.
    pub region: String,
    pub cpu: &'static str,
    pub caption: String,
    pub rows: Vec<TimelineRow>,
    /// The instructions for which there was no room.
    pub left_out: usize,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TimelineRow {
    pub line: u32,
    pub text: String,
    pub iteration: usize,
    pub dispatch: u32,
    pub start: u32,
    pub finish: u32,
    pub is_on_chain: bool,
    pub waits_for: Option<String>,
}

/// The lines of a function that come from one line of its source.
#[derive(Debug, PartialEq, Serialize)]
pub struct SourceLines {
    pub uri: String,
    pub line: u32,
    pub own: Vec<u32>,
    /// Those of the calls on that line that were inlined.
    pub inlined: Vec<u32>,
}

/// A function's LLVM IR after a pass that changed it.
#[derive(Debug, Serialize)]
pub struct IrPoint {
    pub line: u32,
    pub pass: String,
    /// Its lines of code.
    pub size: usize,
    pub caption: String,
}
