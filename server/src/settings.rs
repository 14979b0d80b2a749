//! The settings, which the server reads from the editor and the commands from `--settings`.
//!
//! The doc comments here are the user's descriptions: the extension's manifest and the manual are generated from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow};
use mir_db::Options;
use mir_ide::{Hints, parse_choice};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::llvm::Llvm;

/// The section of an editor's settings that is ours.
pub(crate) const SECTION: &str = "mir-lsp";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Settings {
    pub(crate) target: Target,
    pub(crate) llvm: OwnLlvm,
    pub(crate) dump: Dump,
    pub(crate) hints: HintFamilies,
    pub(crate) findings: Findings,
    pub(crate) assembly: Assembly,
    pub(crate) cost: Cost,
    pub(crate) cse: Cse,
    pub(crate) domains: Domains,
    pub(crate) reuse: Reuse,
    pub(crate) diagnostics: Diagnostics,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Target {
    /// The target triple. If empty, it is taken from the file's `RUN:` line, its IR module or its opcodes.
    pub(crate) triple: String,
    /// The CPU. If empty, it is taken from the function's attributes or the file's `RUN:` line.
    pub(crate) cpu: String,
    /// Features to add or remove, as for `llc -mattr`: `+avx2,-bmi`.
    pub(crate) features: String,
    /// The major version of LLVM that files are written for, such as 23. If 0, it is told from each file.
    pub(crate) llvm_version: u32,
    /// Target descriptions extracted from another LLVM. They win over the built-in ones.
    pub(crate) descriptions: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct OwnLlvm {
    /// A build or install folder of your own LLVM. Its `llc` judges each file on save, and runs tests on request.
    pub(crate) path: PathBuf,
    /// How many seconds its `llc` may take for one file. A dump may take twenty times as long.
    #[cfg_attr(test, schemars(range(min = 1)))]
    time_limit: u32,
}

impl Default for OwnLlvm {
    fn default() -> Self {
        Self { path: PathBuf::new(), time_limit: 30 }
    }
}

impl OwnLlvm {
    /// `None` if none is named. A relative path starts at `root`.
    pub(crate) fn find(&self, root: &Path) -> Option<anyhow::Result<Llvm>> {
        let time_limit = Duration::from_secs(self.time_limit.max(1).into());
        (self.path != Path::new("")).then(|| Llvm::find(&root.join(self.expanded_path()), time_limit))
    }

    /// With the home folder for a leading `~`.
    pub(crate) fn expanded_path(&self) -> PathBuf {
        let in_home = self.path.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        in_home.unwrap_or_else(|| self.path.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Dump {
    /// The flags for clang where no `compile_commands.json` lists the file.
    pub(crate) clang_flags: Vec<String>,
    /// The flags for `llc`, on a `.ll` or `.bc` file.
    pub(crate) llc_flags: Vec<String>,
}

impl Default for Dump {
    fn default() -> Self {
        Self { clang_flags: vec!["-O2".to_owned()], llc_flags: Vec::new() }
    }
}

/// Declares the switch of each family of hints.
macro_rules! hint_families {
    ($($(#[doc = $doc:literal])* $switch:ident: $family:ident,)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub(crate) struct HintFamilies { $($(#[doc = $doc])* $switch: bool,)* }

        impl Default for HintFamilies {
            fn default() -> Self {
                Self { $($switch: Hints::default().contains(Hints::$family),)* }
            }
        }

        impl HintFamilies {
            pub(crate) fn families(&self) -> Hints {
                [$(self.$switch.then_some(Hints::$family),)*].into_iter().flatten().collect()
            }
        }
    };
}

hint_families! {
    /// Show each function's target and CPU.
    target: TARGET,
    /// Show the depth and frequency of blocks in loops.
    loops: LOOPS,
    /// Show the time of functions, loops and regions, how it changed, and false dependences.
    cost: COST,
    /// Show the source line of each loop.
    source: SOURCE,
    /// Mark spills and reloads with what they hold, and count them for each loop.
    spills: SPILLS,
    /// Show loop invariants that are worth hoisting.
    invariants: INVARIANTS,
    /// Show which instructions repeat an earlier one.
    cse: CSE,
    /// Show domain crossings, and what LLVM's pass will make of flexible instructions.
    domains: DOMAINS,
    /// Show the peak register pressure of functions and loops.
    pressure: PRESSURE,
    /// Show for each last use whether the result can take over its register, also in hovers.
    reuse: REUSE,
    /// Show values that can live inside a larger vector, and the copies that coalescing leaves in GPU code.
    aliases: ALIASES,
    /// Spell out condition codes, addresses, shuffles, float literals, branch probabilities and inline-asm flags.
    decoding: DECODING,
    /// Show an instruction's assembly where it tells what an immediate hides, such as a scaled offset or a bit mask.
    assembly: ASSEMBLY,
    /// Show the assembly of every instruction.
    all_assembly: ALL_ASSEMBLY,
    /// Show what each wait of a GPU waits for, and for how long.
    waits: WAITS,
    /// In every loop, show the instructions that make its bottleneck; on an in-order core, show every stall.
    bottlenecks: BOTTLENECKS,
    /// Show the latency and throughput of every instruction.
    instruction_cost: INSTRUCTION_COST,
    /// Show the register pressure at every instruction.
    instruction_pressure: INSTRUCTION_PRESSURE,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Findings {
    /// Also mark what is true but seldom worth acting on: repeated constants, crossings that no iteration waits for, ordinary copies between banks, sub-register no-ops, small invariants, and the time of every block.
    pub(crate) all: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Assembly {
    /// The syntax of x86's assembly.
    pub(crate) x86_syntax: X86Syntax,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum X86Syntax {
    /// AT&T's, which is LLVM's default.
    #[default]
    Att,
    /// Intel's.
    Intel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Cost {
    /// What cost deltas are measured from.
    pub(crate) baseline: BaselineKind,
    /// How many cycles slower a marked region or a loop may get before `region-cost` reports it.
    #[cfg_attr(test, schemars(range(min = 0)))]
    threshold: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) enum BaselineKind {
    /// The previous pass in a dump, and otherwise the text as opened.
    #[default]
    Auto,
    /// The text as opened.
    Opened,
    /// The text as last saved.
    Saved,
    /// The pinned snapshot, or the text as opened until one is pinned.
    Pinned,
    /// The file in git's `HEAD`.
    Head,
    /// The output that the test's own check lines expect.
    Checks,
    /// The previous pass in a dump, and no baseline elsewhere.
    PreviousPass,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Cse {
    /// Which common subexpressions are reported.
    pub(crate) mode: CseMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum CseMode {
    /// Constants within one block, as GlobalISel does at `-O0`.
    Constants,
    /// GlobalISel's full opcode list, within one block.
    Globalisel,
    /// Generic and target instructions, down the dominator tree.
    #[default]
    Dominator,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Domains {
    /// Cycles per crossing, by CPU or architecture name, such as `{"skylake": 1}`. They override the built-in table.
    penalties: BTreeMap<String, f32>,
}

#[derive(Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Reuse {
    /// The pressure, in registers, from which reuse is held back. If null, it is each pressure set's limit.
    threshold: Option<u32>,
    /// Scalars are not aliased into vectors in blocks with more instructions than this. If null, there is no limit.
    scalar_block_limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Diagnostics {
    /// The most diagnostics to show for one file. Errors come first.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub(crate) limit: usize,
    /// Another severity for some codes: `off`, `hint`, `information`, `warning` or `error`, as in `{"stale-comment": "off"}`.
    pub(crate) severity: BTreeMap<String, String>,
}

impl Default for Cost {
    fn default() -> Self {
        Self { baseline: BaselineKind::default(), threshold: Options::default().region_cost_threshold }
    }
}

impl Default for Diagnostics {
    fn default() -> Self {
        Self { limit: 1000, severity: BTreeMap::new() }
    }
}

impl Settings {
    /// These settings with `changes` laid over them, and a message for each change that could not be made. One bad
    /// setting costs that setting alone.
    pub(crate) fn with(&self, changes: &Value) -> (Self, Vec<String>) {
        let mut settings = self.clone();
        let mut errors = Vec::new();
        let changes = changes.get(SECTION).unwrap_or(changes);
        let mut leaves = Vec::new();
        for (key, value) in changes.as_object().into_iter().flatten() {
            let key = key.strip_prefix(SECTION).and_then(|key| key.strip_prefix('.')).unwrap_or(key);
            match (key.split_once('.').map_or(key, |(group, _)| group), value) {
                ("version", version) if version.as_u64() == Some(VERSION.into()) => {}
                ("version", _) => {
                    errors.push(format!("settings version {value} is unknown; this program reads {VERSION}"))
                }
                // These are the editor extension's own.
                ("editor" | "server" | "trace", _) => {}
                (group, Value::Object(members)) if group == key => {
                    leaves.extend(members.iter().map(|(name, value)| (format!("{group}.{name}"), value)));
                }
                _ => leaves.push((key.to_owned(), value)),
            }
        }
        if !changes.is_object() && !changes.is_null() && changes.as_array().is_none_or(|items| !items.is_empty()) {
            errors.push(format!("the settings must be an object, not {changes}"));
        }
        // Lua cannot tell an empty table from an empty list.
        for (path, value) in leaves.into_iter().filter(|(_, value)| !value.is_null() && **value != Value::Array(vec![]))
        {
            match settings.with_one(&path, value) {
                Ok(changed) => settings = changed,
                Err(error) => errors.push(format!("the setting `{path}` is ignored: {error}")),
            }
        }
        (settings, errors)
    }

    /// Whether a key at the top of an editor's settings is ours, and not another server's section.
    pub(crate) fn owns(key: &str) -> bool {
        let group = key.split('.').next().unwrap_or(key);
        [SECTION, "version"].contains(&group) || serde_json::json!(Self::default()).get(group).is_some()
    }

    fn with_one(&self, path: &str, value: &Value) -> anyhow::Result<Self> {
        let mut all = serde_json::to_value(self)?;
        let slot = all.pointer_mut(&format!("/{}", path.replace('.', "/"))).context("there is no such setting")?;
        *slot = value.clone();
        let changed: Self = serde_json::from_value(all)?;
        let are_cycles =
            changed.domains.penalties.values().chain([&changed.cost.threshold]).all(|c| (0.0..=1e6).contains(c));
        anyhow::ensure!(are_cycles, "expected 0 to 1000000 cycles");
        anyhow::ensure!(changed.diagnostics.limit > 0, "expected at least 1");
        for (code, level) in &changed.diagnostics.severity {
            parse_choice(&format!("{code}={level}")).map_err(|error| anyhow!(error))?;
        }
        Ok(changed)
    }

    /// The options of the analyses, and a message for each target description that could not be loaded.
    pub(crate) fn options(&self, llvm: Option<&Llvm>) -> (Options, Vec<String>) {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let mut options = Options {
            triple: given(&self.target.triple),
            cpu: given(&self.target.cpu),
            features: given(&self.target.features),
            llvm_version: Some(self.target.llvm_version).filter(|&major| major > 0),
            is_intel_syntax: self.assembly.x86_syntax == X86Syntax::Intel,
            shows_idle: self.findings.all,
            shows_reuse: self.findings.all || self.hints.reuse,
            cse_mode: match self.cse.mode {
                CseMode::Constants => mir_db::CseMode::Constants,
                CseMode::Globalisel => mir_db::CseMode::GlobalIsel,
                CseMode::Dominator => mir_db::CseMode::Dominator,
            },
            severities: self.diagnostics.severity.clone(),
            crossing_penalties: self.domains.penalties.clone(),
            region_cost_threshold: self.cost.threshold,
            reuse_threshold: self.reuse.threshold,
            scalar_alias_block_limit: self.reuse.scalar_block_limit,
            ..Options::default()
        };
        let mut load = |path| options.add_description(std::fs::read(path)?).map_err(|error| anyhow!(error));
        let describe =
            |path: &PathBuf, error| format!("cannot load the target description {}: {error}", path.display());
        // Of two for one architecture, the later wins.
        let stored = llvm.map(Llvm::descriptions).unwrap_or_default();
        let all = stored.iter().chain(&self.target.descriptions);
        let errors = all.filter_map(|path| Some(describe(path, load(path).err()?))).collect();
        (options, errors)
    }
}
