//! What the YAML entries of a function declare, in typed form.

use crate::ast::{CallSite, FrameLayout, Function, Object, Position, Properties, RefKind, Reference};
use crate::lexer::{TokenKind, tokens};
use crate::yaml::{Entry, Node};
use crate::{TextSize, register_rows};

/// Fills in the name, the properties, the declared objects, the call sites and the header's references.
pub(crate) fn read(text: &str, function: &mut Function) {
    let name = function.header_value("name").and_then(|name| Some((name.scalar()?.to_owned(), name.range)));
    function.name_range = name.as_ref().map(|name| name.1);
    function.name = name.map(|name| name.0).unwrap_or_default();

    let written = |key| function.header_value(key).and_then(Node::boolean);
    let set = |key| written(key) == Some(true);
    let in_frame = |key| function.header_value("frameInfo").is_some_and(|frame| is_true(frame, key));
    let of_frame = |key| function.header_value("frameInfo")?.get(key)?.integer();
    let stack = function.header_value("stack").map_or(&[][..], Node::items);
    let alignments = stack.iter().map(|object| object.get("alignment")?.integer());
    function.properties = Properties {
        has_rewritten_ties: false,
        tracks_liveness: set("tracksRegLiveness"),
        legalized: set("legalized"),
        reg_bank_selected: set("regBankSelected"),
        selected: set("selected"),
        failed_isel: set("failedISel"),
        fails_verification: set("failsVerification"),
        tracks_debug_values: set("tracksDebugUserValues"),
        has_tail_call: in_frame("hasTailCall"),
        is_callee_saved_info_valid: in_frame("isCalleeSavedInfoValid"),
        adjusts_stack: in_frame("adjustsStack"),
        has_dynamic_frame: ["isFrameAddressTaken", "hasStackMap", "hasPatchPoint", "hasOpaqueSPAdjustment"]
            .into_iter()
            .any(in_frame)
            || ["callsEHReturn", "callsUnwindInit", "hasEHFunclets", "exposesReturnsTwice"].into_iter().any(set)
            || stack.iter().any(|object| layout(object).is_variable_sized),
        max_alignment: alignments.chain([of_frame("maxAlignment")]).flatten().max().unwrap_or(0) as u64,
        max_call_frame_size: of_frame("maxCallFrameSize").map(|size| size as u32).filter(|&size| size != u32::MAX),
        is_ssa: written("isSSA"),
        no_phis: written("noPhis"),
        no_vregs: written("noVRegs"),
    };
    let inline_rows = function.header_value("registers").map_or(&[][..], Node::items);
    let inline_rows: Vec<_> = inline_rows.iter().filter_map(|row| register_rows::from_node(row, row.range)).collect();
    function.registers.extend(inline_rows);
    function.objects = function.header.iter().flat_map(objects).collect();
    let calls = ["callSites", "calledGlobals"].into_iter().filter_map(|key| function.header_value(key));
    function.call_sites = calls.flat_map(Node::items).filter_map(call_site).collect();
    function.callee_saved = function.header_value("calleeSavedRegisters").map(|list| list.range);
    function.listed_live_ins = function.header_value("liveins").map(|list| list.range);
    function.stack_size =
        function.header_value("frameInfo").and_then(|it| it.get("stackSize")?.integer()?.try_into().ok());
    let rows = function.header_value("debugValueSubstitutions").map_or(&[][..], Node::items);
    function.substitutions = rows.iter().filter_map(substitution).collect();
    let local_memory = || function.header_value("machineFunctionInfo")?.get("ldsSize")?.integer()?.try_into().ok();
    function.local_memory = local_memory().unwrap_or(0);
    let info = function.header_value("machineFunctionInfo").map_or(&[][..], Node::entries);
    function.info_values =
        info.iter().filter(|entry| &*entry.key != "argumentInfo").map(|entry| entry.value.range).collect();

    let mut references = Vec::new();
    let rows = function.registers.iter().filter_map(|row| row.node.as_deref());
    let entries = function.header.iter().filter(|entry| !matches!(&*entry.key, "name" | "registers"));
    for node in entries.map(|entry| &entry.value).chain(rows) {
        node.for_each_scalar(&mut |value, range| {
            if value.starts_with(['%', '$', '!']) {
                references.extend(references_in(&text[range], range.start()));
            }
        });
    }
    function.references.extend(references);
    function.references.sort_by_key(|reference| reference.range.start());
}

fn objects(entry: &Entry) -> impl Iterator<Item = Object> {
    let (kind, rows) = match &*entry.key {
        "stack" => (RefKind::Stack, entry.value.items()),
        "fixedStack" => (RefKind::FixedStack, entry.value.items()),
        "constants" => (RefKind::Constant, entry.value.items()),
        "jumpTable" => (RefKind::JumpTable, entry.value.get("entries").map_or(&[][..], Node::items)),
        "machineMetadataNodes" => (RefKind::Metadata, entry.value.items()),
        _ => (RefKind::Stack, &[][..]),
    };
    rows.iter().filter_map(move |row| {
        let (number, id) = match row.get("id") {
            Some(id) => (id.integer()?.try_into().ok()?, id.range),
            None => {
                let first = tokens(row.scalar()?, row.range.start().into()).next();
                let id = first.filter(|id| id.kind == TokenKind::Metadata)?;
                (id.number()?, id.range())
            }
        };
        let name = row.get("name").and_then(Node::scalar).unwrap_or_default().to_owned();
        let saved = row.get("callee-saved-register").filter(|reg| reg.scalar().is_some_and(|reg| !reg.is_empty()));
        let is_immutable = is_true(row, "isImmutable");
        Some(Object {
            kind,
            number,
            id,
            range: row.range,
            name,
            is_immutable,
            is_spill_slot: row.get("type").and_then(Node::scalar) == Some("spill-slot"),
            saved_register: saved.map(|reg| reg.range),
            variable: row.get("debug-info-variable").map(|it| it.range),
            layout: layout(row),
            contents: row.get("value").or(row.get("blocks")).map(|it| it.range).unwrap_or_default(),
        })
    })
}

fn layout(row: &Node) -> FrameLayout {
    let integer = |key| row.get(key)?.integer();
    FrameLayout {
        size: integer("size").and_then(|size| size.try_into().ok()),
        alignment: integer("alignment").and_then(|alignment| alignment.try_into().ok()),
        offset: integer("offset").and_then(|offset| offset.try_into().ok()),
        is_variable_sized: row.get("type").and_then(Node::scalar) == Some("variable-sized"),
        ..FrameLayout::default()
    }
}

pub(crate) fn references_in(text: &str, start: TextSize) -> impl Iterator<Item = Reference> {
    tokens(text, start.into()).filter_map(|token| {
        let (kind, by_number) = match token.kind {
            TokenKind::PhysicalRegister => (RefKind::PhysicalRegister, false),
            TokenKind::NumberedRegister => (RefKind::VirtualRegister, true),
            TokenKind::NamedRegister => (RefKind::VirtualRegister, false),
            _ => token.referent()?,
        };
        Some(Reference { kind, range: token.range(), number: if by_number { Some(token.number()?) } else { None } })
    })
}

fn call_site(row: &Node) -> Option<CallSite> {
    let position = |key| {
        let node = row.get(key)?;
        Some(Position { value: node.integer()?.try_into().ok()?, range: node.range })
    };
    Some(CallSite { range: row.range, block: position("bb")?, offset: position("offset")? })
}

fn substitution(row: &Node) -> Option<[(u32, u32); 2]> {
    let get = |key| row.get(key)?.integer()?.try_into().ok();
    Some([(get("srcinst")?, get("srcop")?), (get("dstinst")?, get("dstop")?)])
}

fn is_true(mapping: &Node, key: &str) -> bool {
    mapping.get(key).and_then(Node::boolean) == Some(true)
}
