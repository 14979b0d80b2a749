//! What the passes that a dump names tell of the pipeline: whether every pass is printed, and which may run twice.

use Runs::{Always, Optimising, OptimisingWithRegisters, WithRegisters};
use mir_model::target::{Target, Targets};
use mir_syntax::Banner;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Always,
    Optimising,
    /// On the targets that allocate registers.
    WithRegisters,
    OptimisingWithRegisters,
}

/// The passes that `TargetPassConfig` adds for every target, in order, and without dashes as the two pass managers differ
/// in those.
const STANDARD: &[(&str, Runs)] = &[
    ("finalizeisel", Always),
    ("earlytailduplication", Optimising),
    ("optphis", Optimising),
    ("stackcoloring", Optimising),
    ("localstackalloc", Always),
    ("deadmielimination", Optimising),
    ("earlymachinelicm", Optimising),
    ("machinecse", Optimising),
    ("machinesink", Optimising),
    ("peepholeopt", Optimising),
    ("detectdeadlanes", OptimisingWithRegisters),
    ("processimpdefs", Optimising),
    ("phinodeelimination", Always),
    ("twoaddressinstruction", Always),
    ("registercoalescer", OptimisingWithRegisters),
    ("machinescheduler", OptimisingWithRegisters),
    ("virtregrewriter", OptimisingWithRegisters),
    ("stackslotcoloring", OptimisingWithRegisters),
    ("machinecp", OptimisingWithRegisters),
    ("prologepilog", WithRegisters),
    ("branchfolder", OptimisingWithRegisters),
    ("tailduplication", OptimisingWithRegisters),
    ("postrapseudos", Always),
    ("blockplacement", OptimisingWithRegisters),
    ("fentryinsert", Always),
    ("xrayinstrumentation", Always),
];
/// These seldom change anything, so a list of passes to print leaves them out.
const UNASKED: [&str; 4] = ["localstackalloc", "processimpdefs", "fentryinsert", "xrayinstrumentation"];
/// A few neighbours in the pipeline may well have been asked for by name.
const LEAST_NAMED: usize = 4;
const REPEATED_EVERYWHERE: [&str; 7] = [
    "deadmielimination",
    "greedy",
    "liveintervals",
    "livevars",
    "machinecp",
    "slotindexes",
    "unreachablembbelimination",
];

/// Whether `banners` name every standard pass from their first to their last, even those that nobody asks for.
pub(super) fn is_whole(banners: impl Iterator<Item = Banner>, targets: &Targets, target: &Target) -> bool {
    let named: FxHashSet<_> = banners.filter_map(|banner| undashed_name(&banner, targets)).collect();
    let is_named = |&(name, _): &(&str, Runs)| named.contains(name);
    let (Some(first), Some(last)) = (STANDARD.iter().position(is_named), STANDARD.iter().rposition(is_named)) else {
        return false;
    };
    let optimises =
        STANDARD.iter().any(|pass| matches!(pass.1, Optimising | OptimisingWithRegisters) && is_named(pass));
    let has_registers = target.arch_tables().allocates_registers;
    let is_expected = |(_, runs): &&(&str, Runs)| match runs {
        Always => true,
        Optimising => optimises,
        WithRegisters => has_registers,
        OptimisingWithRegisters => optimises && has_registers,
    };
    let mut expected = STANDARD[first..=last].iter().filter(is_expected);
    UNASKED.iter().any(|&name| named.contains(name))
        && expected.clone().count() >= LEAST_NAMED
        && expected.all(is_named)
}

/// Whether the pass may run more than once on a function. One that is unknown may.
pub(super) fn may_repeat(banner: &Banner, targets: &Targets, target: &Target) -> bool {
    let is_known = |name: &String| targets.passes().any(|(known, _)| is_spelt(known, name));
    undashed_name(banner, targets).filter(is_known).is_none_or(|name| {
        let mut own = target.arch_tables().repeated_passes.iter();
        REPEATED_EVERYWHERE.contains(&&*name) || own.any(|it| is_spelt(it, &name))
    })
}

pub(super) fn is_spelt(dashed: &str, undashed: &str) -> bool {
    dashed.bytes().filter(|&byte| byte != b'-').eq(undashed.bytes())
}

/// Some banners have only a title or a class.
pub(super) fn undashed_name(banner: &Banner, targets: &Targets) -> Option<String> {
    let by_title = || Some(targets.passes().find(|(_, title)| *title == banner.pass)?.0);
    let name = banner.argument.as_deref().or_else(|| targets.pass_of_class(&banner.pass)).or_else(by_title)?;
    // Up to LLVM 16 the coalescer had another name.
    Some(name.replace("simple-register-coalescing", "register-coalescer").replace('-', ""))
}
