//! The YAML keys of a dumped function: properties, live-ins, frame objects, constants and jump tables.

use std::collections::BTreeSet;
use std::fmt::Write;

use itertools::Itertools;
use mir_model::arch::Unprinted;
use mir_model::ir::Function;
use mir_syntax::ast::{FrameLayout, FunctionLiveIn, MiFlags, Object, RefKind};
use mir_syntax::schema::stack_id;

use super::{Notes, constants};
use crate::View;
use crate::authoring::llc_target::is_plain;

/// The size of an object that an excerpt names, but does not declare.
const GUESSED_SIZE: u64 = 8;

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
        let row = |object: &Object| {
            frame_object(object, *kind == RefKind::Stack && slots.contains(&object.number), unprinted)
        };
        section(key, objects(function, *kind, notes).iter().map(row).collect());
    }
    let pool = objects(function, RefKind::Constant, notes);
    section("constants", pool.iter().map(|it| constants::row(it.number, &function.text[it.contents], notes)).collect());
    section("machineFunctionInfo", unprinted.info.iter().map(|(key, value)| format!("{key}: {value}")).collect());
    let tables = objects(function, RefKind::JumpTable, notes).into_iter().map(|Object { number, contents, .. }| {
        let blocks = function.text[contents].split_ascii_whitespace().map(scalar).join(", ");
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
    let declared = function.syntax.properties;
    let has_phi = function.instrs.ids().any(|instr| function.is_phi(instr));
    let all = [
        ("legalized", declared.legalized),
        ("regBankSelected", declared.reg_bank_selected),
        ("selected", declared.selected),
        ("failedISel", declared.failed_isel),
        ("tracksRegLiveness", if function.syntax.is_excerpt { has_phi } else { declared.tracks_liveness }),
        ("failsVerification", declared.fails_verification),
        ("tracksDebugUserValues", declared.tracks_debug_values),
    ];
    let set = all.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| format!("{key}: true"));
    // LLVM 19 has no such keys.
    let has_keys = function.target().llvm_major() > 19 && function.syntax.properties.is_ssa.is_some();
    let differs = has_keys && function.is_ssa != function.looks_like_ssa();
    let takes_phis = has_keys && !has_phi && function.syntax.properties.no_phis == Some(false) && function.is_ssa;
    set.chain(differs.then(|| format!("isSSA: {}", function.is_ssa))).chain(takes_phis.then(|| "noPhis: false".into()))
}

fn live_ins(function: &Function) -> Vec<String> {
    // One that the body never names has no class.
    let is_named = |name: &&str| {
        function.vreg_named(name).is_some_and(|it| function.sites(it).any(|it| !function.is_debug(it.instr)))
    };
    let row = |live_in: &FunctionLiveIn| {
        let copy = live_in.copy.map(|copy| &function.text[copy]).filter(is_named);
        let copy = copy.map_or(String::new(), |name| format!(", virtual-reg: {}", scalar(name)));
        format!("- {{ reg: {}{copy} }}", scalar(&function.text[live_in.physical]))
    };
    function.syntax.function_live_ins.iter().map(row).collect()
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

/// Each one that is live or named. One that is named but not declared has no layout and no contents.
fn objects(function: &Function, kind: RefKind, notes: &mut Notes) -> Vec<Object> {
    let declared = function.syntax.objects.iter().filter(|it| it.kind == kind && !it.layout.is_dead).cloned();
    let named = function.syntax.references.iter().filter(|it| it.kind == kind).filter_map(|it| it.number);
    let all = declared.chain(named.map(|number| Object { number, ..Object::default() }));
    let all = all.unique_by(|it| it.number).sorted_by_key(|it| it.number).collect_vec();
    if function.syntax.is_excerpt && all.iter().any(|it| it.contents.is_empty()) {
        notes.insert(
            "The excerpt does not declare its frame objects, constants and jump tables, so they are stand-ins.",
        );
    }
    all
}

fn frame_object(object: &Object, is_spill_slot: bool, unprinted: &Unprinted) -> String {
    let FrameLayout { size, alignment, offset, stack_id: id, is_variable_sized, .. } = object.layout;
    let offset = offset.map(|it| it.saturating_sub(unprinted.frame_bias)).filter(|&it| it != 0);
    let kind = if is_variable_sized { Some("variable-sized") } else { is_spill_slot.then_some("spill-slot") };
    let fields = [
        ("type", kind.map(str::to_owned)),
        ("offset", offset.map(|it| it.to_string())),
        ("size", (!is_variable_sized).then(|| size.unwrap_or(GUESSED_SIZE).to_string())),
        ("alignment", alignment.map(|it| it.to_string())),
        ("stack-id", id.map(|id| stack_id(id.into()).to_owned())),
    ];
    let fields: String = fields.into_iter().filter_map(|(key, value)| Some(format!(", {key}: {}", value?))).collect();
    format!("- {{ id: {}{fields} }}", object.number)
}
