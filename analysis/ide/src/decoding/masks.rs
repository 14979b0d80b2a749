//! What a register mask preserves, as a short list.

use itertools::Itertools;
use mir_db::names::digits;
use mir_model::ir::{Function, Mask};
use rustc_hash::FxHashSet;

use crate::code;

pub(super) fn hover(function: &Function, mask: Mask) -> String {
    let target = function.target();
    if mask == Mask::Unknown {
        return "**Register mask**: what it preserves is unknown".into();
    }
    // Tuples and halves, such as `d8_d9` and `w19_hi`, only repeat what the register that starts their name says.
    let is_derived = |name: &str| name.split_once('_').is_some_and(|(first, _)| target.register(first).is_some());
    let plain = target.register_names().filter(|name| !is_derived(name)).filter_map(|name| target.register(name));
    let kept: Vec<_> = plain.filter(|&reg| function.preserves(mask, reg) == Some(true)).collect();
    let parts: FxHashSet<_> = kept.iter().flat_map(|&reg| target.subregs(reg)).map(|(_, part)| part).collect();
    let whole = kept.iter().filter(|reg| !parts.contains(reg)).map(|&reg| target.register_name(reg));
    match runs(whole).as_slice() {
        [] => "**Register mask** that preserves no register".into(),
        runs => format!("**Register mask** that preserves {}, with their sub-registers", runs.join(", ")),
    }
}

/// `$r12`–`$r15` for three or more consecutive names.
fn runs<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let split = |name: &'a str| {
        let number = digits(name);
        ((&name[..number.start().into()], &name[number.end().into()..]), name[number].parse::<u32>().ok(), name)
    };
    let mut names: Vec<_> = names.map(split).collect();
    names.sort_unstable();
    let shown = |(.., name): &(_, _, &str)| code(format_args!("${name}"));
    let runs = names.chunk_by(|a, b| a.0 == b.0 && a.1.and_then(|number| number.checked_add(1)) == b.1);
    runs.map(|run| match run {
        [first, _, .., last] => format!("{}–{}", shown(first), shown(last)),
        _ => run.iter().map(shown).join(", "),
    })
    .collect()
}
