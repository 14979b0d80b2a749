//! The YAML keys of a dumped function: properties, live-ins, frame objects, constants and jump tables.

use std::collections::BTreeSet;
use std::fmt::Write;

use itertools::Itertools;
use mir_model::arch::Unprinted;
use mir_model::ir::Function;
use mir_syntax::ast::{MiFlags, Object, RefKind};
use mir_syntax::schema::stack_id;
use mir_syntax::{TextRange, lines};

use super::{Notes, constants};
use crate::View;
use crate::authoring::llc_target::is_plain;

/// A dump's properties, and their keys.
const PROPERTIES: [(&str, &str); 7] = [
    ("Legalized", "legalized"),
    ("RegBankSelected", "regBankSelected"),
    ("Selected", "selected"),
    ("FailedISel", "failedISel"),
    ("TracksLiveness", "tracksRegLiveness"),
    ("FailsVerification", "failsVerification"),
    ("TracksDebugUserValues", "tracksDebugUserValues"),
];
/// The size of an object that an excerpt names, but does not declare.
const GUESSED_SIZE: u32 = 8;

pub(super) fn write(view: &View<'_>, unprinted: &Unprinted, notes: &mut Notes) -> String {
    let function = &view.function;
    let mut text = format!("name: {}\n", scalar(&function.syntax.name));
    properties(function).for_each(|property| _ = writeln!(text, "{property}"));
    let mut section = |key: &str, rows: Vec<String>| {
        text.extend(
            (!rows.is_empty()).then(|| format!("{key}:\n{}", rows.iter().map(|row| format!("  {row}\n")).join(""))),
        );
    };
    section("liveins", live_ins(function));
    section("frameInfo", frame_info(function, notes));
    let slots: BTreeSet<_> = view.spills().iter().map(|spill| spill.slot).collect();
    for (kind, key) in &RefKind::DECLARED[..2] {
        let row = |(number, printed)| {
            frame_object(number, printed, *kind == RefKind::Stack && slots.contains(&number), unprinted)
        };
        section(key, objects(function, *kind, notes).into_iter().map(row).collect());
    }
    let pool = objects(function, RefKind::Constant, notes);
    section("constants", pool.into_iter().map(|(number, printed)| constants::row(number, printed, notes)).collect());
    section("machineFunctionInfo", unprinted.info.iter().map(|(key, value)| format!("{key}: {value}")).collect());
    let tables = objects(function, RefKind::JumpTable, notes).into_iter().map(|(number, printed)| {
        let blocks = printed.split_ascii_whitespace().map(scalar).join(", ");
        format!("  - {{ id: {number}, blocks: [ {blocks} ] }}")
    });
    let tables = tables.collect_vec();
    if !tables.is_empty() {
        notes.insert("The kind of the jump tables is a guess.");
        section(
            "jumpTable",
            ["kind: block-address".to_owned(), "entries:".to_owned()].into_iter().chain(tables).collect(),
        );
    }
    if !unprinted.info.is_empty() {
        notes.insert("The machineFunctionInfo is told from the code, and is not whole.");
    }
    text
}

/// `text` as YAML reads it back.
pub(super) fn scalar(text: &str) -> String {
    let is_word = is_plain(text) && !text.contains(',') && !text.starts_with('-');
    if is_word { text.to_owned() } else { format!("'{}'", text.replace('\'', "''")) }
}

/// The parser works out the others. Physical registers may be live into an excerpt unseen, but PHIs need liveness.
fn properties(function: &Function) -> impl Iterator<Item = String> {
    let heading = lines(&function.text).next().and_then(|line| line.text.rsplit_once(':')).map_or("", |it| it.1);
    let has_phi = function.instrs.ids().any(|instr| function.is_phi(instr));
    let is_set = move |name: &str| match function.syntax.is_excerpt {
        true => name == "TracksLiveness" && has_phi,
        false => heading.split(',').any(|property| property.trim_ascii() == name),
    };
    let set = PROPERTIES.into_iter().filter(move |(name, _)| is_set(name)).map(|(_, key)| format!("{key}: true"));
    // LLVM 19 has no such keys.
    let has_keys = function.target().llvm_major() > 19 && function.syntax.properties.is_ssa.is_some();
    let differs = has_keys && function.is_ssa != function.looks_like_ssa();
    let takes_phis = has_keys && !has_phi && function.syntax.properties.no_phis == Some(false) && function.is_ssa;
    set.chain(differs.then(|| format!("isSSA: {}", function.is_ssa))).chain(takes_phis.then(|| "noPhis: false".into()))
}

fn live_ins(function: &Function) -> Vec<String> {
    let above = &function.text[TextRange::up_to(function.syntax.body.unwrap_or_default().start())];
    let list = lines(above).find_map(|line| line.content().strip_prefix("Function Live Ins: ")).unwrap_or_default();
    let row = |pair: &str| {
        let (reg, vreg) = pair.split_once(" in ").unwrap_or((pair, ""));
        // One that the body never names has no class.
        let is_named =
            function.vreg_named(vreg).is_some_and(|it| function.sites(it).any(|it| !function.is_debug(it.instr)));
        let copy = if is_named { format!(", virtual-reg: {}", scalar(vreg)) } else { String::new() };
        format!("- {{ reg: {}{copy} }}", scalar(reg))
    };
    list.split(", ").filter(|pair| pair.starts_with('$')).map(row).collect()
}

fn frame_info(function: &Function, notes: &mut Notes) -> Vec<String> {
    let any = |test: &dyn Fn(_) -> bool| function.instrs.ids().any(test);
    let is_return = |instr| function.instrs[instr].flags.contains(mir_model::target::InstrFlags::RETURN);
    let has_calls = any(&|instr| function.is_call(instr) && !is_return(instr));
    if any(&|instr| function.instr_syntax(instr).flags.contains(MiFlags::FRAME_SETUP)) {
        notes.insert("The dump does not tell the frame's size, nor where callee-saved registers are kept.");
    }
    let all = [
        ("adjustsStack", has_calls || any(&|instr| function.is_call_frame(instr))),
        ("hasCalls", has_calls),
        ("hasTailCall", any(&|instr| function.is_call(instr) && is_return(instr))),
    ];
    all.iter().filter(|it| it.1).map(|(key, _)| format!("{key}: true")).collect()
}

/// Each one that is live or named, with what the dump prints after its colon.
fn objects<'a>(function: &'a Function, kind: RefKind, notes: &mut Notes) -> Vec<(u32, &'a str)> {
    let printed = |object: &Object| function.text[object.range].split_once(':').map_or("", |it| it.1.trim_ascii());
    let declared = function.syntax.objects.iter().filter(|it| it.kind == kind && printed(it) != "dead");
    let named = function.syntax.references.iter().filter(|it| it.kind == kind).filter_map(|it| it.number);
    let all = declared.map(|it| (it.number, printed(it))).chain(named.map(|number| (number, "")));
    let all = all.unique_by(|it| it.0).sorted().collect_vec();
    if function.syntax.is_excerpt && all.iter().any(|it| it.1.is_empty()) {
        notes.insert(
            "The excerpt does not declare its frame objects, constants and jump tables, so they are stand-ins.",
        );
    }
    all
}

/// From `id=1 size=4, align=4, fixed, at location [SP+8]` or `variable sized, align=1`.
fn frame_object(number: u32, printed: &str, is_spill_slot: bool, unprinted: &Unprinted) -> String {
    let field = |name| printed.split([' ', ',']).find_map(|word| word.strip_prefix(name));
    let is_variable = printed.contains("variable sized");
    let location = field("[SP").map(|rest| rest.trim_end_matches(']').parse::<i64>().unwrap_or(0));
    let fields = [
        ("type", if is_variable { Some("variable-sized".into()) } else { is_spill_slot.then(|| "spill-slot".into()) }),
        (
            "offset",
            location.map(|it| it.saturating_sub(unprinted.frame_bias)).filter(|&it| it != 0).map(|it| it.to_string()),
        ),
        ("size", (!is_variable).then(|| field("size=").map_or_else(|| GUESSED_SIZE.to_string(), scalar))),
        ("alignment", field("align=").map(scalar)),
        ("stack-id", field("id=").and_then(|id| id.parse().ok()).map(|id| stack_id(id).to_owned())),
    ];
    let fields: String = fields.into_iter().filter_map(|(key, value)| Some(format!(", {key}: {}", value?))).collect();
    format!("- {{ id: {number}{fields} }}")
}
