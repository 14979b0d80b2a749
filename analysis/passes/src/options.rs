//! What the user can choose about the analyses.

use std::collections::BTreeMap;

use mir_model::target::Targets;

/// Facts, diagnostics and hovers depend on these. The families of hints are chosen with each request.
#[derive(Clone, PartialEq)]
pub struct Options {
    /// These three override detection.
    pub triple: Option<String>,
    pub cpu: Option<String>,
    pub features: Option<String>,
    /// The major version of LLVM that the text is written for, in place of what the text shows.
    pub llvm_version: Option<u32>,
    /// Whether x86's assembly is in Intel's syntax, and not in AT&T's.
    pub is_intel_syntax: bool,
    /// Whether findings that are true but idle get hints and diagnostics too.
    pub shows_idle: bool,
    /// Whether hovers give the verdicts on reuse.
    pub shows_reuse: bool,
    /// Whether the passes of a dump are validated only where they seem to save time.
    pub validates_only_savings: bool,
    pub cse_mode: CseMode,
    /// Cycles per crossing, by CPU or architecture name. They override the built-in table.
    pub crossing_penalties: BTreeMap<String, f32>,
    /// How many cycles slower a marked region or a loop may get before `region-cost` says so.
    pub region_cost_threshold: f32,
    /// The pressure, in registers, from which reuse is held back. By default it is each set's limit.
    pub reuse_threshold: Option<u32>,
    /// Scalars are not aliased in blocks with more instructions than this.
    pub scalar_alias_block_limit: Option<u32>,
    /// By diagnostic code, the name of a severity in place of its own, or `off`.
    pub severities: BTreeMap<String, String>,
    pub targets: Targets,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CseMode {
    /// What GlobalISel does at `-O0`.
    Constants,
    /// GlobalISel's full opcode list, within one block.
    GlobalIsel,
    /// Value numbering down the dominator tree.
    #[default]
    Dominator,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            triple: None,
            cpu: None,
            features: None,
            llvm_version: None,
            is_intel_syntax: false,
            shows_idle: false,
            shows_reuse: false,
            validates_only_savings: false,
            cse_mode: CseMode::default(),
            crossing_penalties: BTreeMap::new(),
            region_cost_threshold: 0.5,
            reuse_threshold: None,
            scalar_alias_block_limit: None,
            severities: BTreeMap::new(),
            targets: Targets::default(),
        }
    }
}

impl Options {
    /// Adds a target description that the extractor wrote. It wins over the built-in one for its architecture.
    pub fn add_description(&mut self, bytes: Vec<u8>) -> Result<(), String> {
        self.targets.add(bytes).map(drop).map_err(|error| error.to_string())
    }

    /// The version of LLVM that the built-in descriptions come from.
    pub fn llvm_version() -> &'static str {
        mir_model::target::Target::unknown().llvm_version()
    }
}
