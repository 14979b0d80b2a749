//! Checks the YAML around a body against what LLVM's parser maps.

mod keys;
mod values;

pub(super) use keys::{MISSING_KEY, UNKNOWN_KEY};
use mir_syntax::schema::{self, Shape};
use mir_syntax::yaml::{Entry, Node, Value};
pub(super) use values::INVALID_VALUE;

use super::Check;

pub(super) fn check(check: &mut Check<'_>) {
    let syntax = check.syntax;
    let start = syntax.header.first().map(|entry| entry.key_range).unwrap_or_default();
    keys::check(check, &syntax.header, schema::FUNCTION, start);
    // Rows on lines of their own are not part of the header's tree.
    if syntax.header_value("registers").is_some_and(|rows| rows.items().is_empty()) {
        for row in syntax.registers.iter().filter_map(|row| row.node.as_deref()) {
            node(check, row, &schema::REGISTER);
        }
    }
}

/// The recursion is as deep as the schema.
fn node(check: &mut Check<'_>, written: &Node, shape: &Shape) {
    match (shape, &written.value) {
        (Shape::Any, _) => {}
        (Shape::List(item) | Shape::ListOr(item, _), Value::Sequence(items)) => {
            items.iter().for_each(|written| node(check, written, item));
        }
        (Shape::ListOr(_, other), _) => node(check, written, other),
        (Shape::Map(keys), Value::Mapping(entries)) => keys::check(check, entries, keys, written.range),
        (Shape::FunctionInfo, Value::Mapping(entries)) => function_info(check, entries),
        (_, Value::Scalar(text)) => values::check(check, text, written.range, shape),
        _ => values::expected(check, written.range, shape),
    }
}

/// The target's description has the keys of `machineFunctionInfo`, and `arch` the forms of their values.
fn function_info(check: &mut Check<'_>, entries: &[Entry]) {
    for entry in entries {
        if let Some(key) = check.target.arch_tables().function_info.iter().find(|key| *key.name == *entry.key) {
            node(check, &entry.value, &key.shape);
        } else if !check.target.function_info_keys().any(|name| *name == *entry.key) {
            keys::unknown(check, entry, check.target.function_info_keys());
        }
    }
    keys::duplicates(check, entries);
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::{check, check_with};

    #[test]
    fn keys_are_checked_at_every_level() {
        check_with(
            "",
            "
            frameInfo:
              stakSize: 8
             #^^^^^^^^ warning[unknown-key]
              hasCalls: true
              hasCalls: true
             #^^^^^^^^ warning[redefinition]
            jumpTable:
              kind: inline
              entries:
                - { blocks: [] }
                # ^^^^^^^^^^^^^^ error[missing-key] this entry needs `id`
            stack: [ { id:0, size: 4 }, { id: 1, size: } ]
            #          ^^^^ error[unknown-key] YAML needs a space after `id:`
            #                                    ^^^^ error[invalid-value] `size` needs a value
            machineFunctionInfo: { hasRedZone: true }
            #                      ^^^^^^^^^^ warning[unknown-key]
            ",
        );
    }

    #[test]
    fn values_have_types() {
        check_with(
            "",
            r#"
            tracksRegLiveness: ture
            #                  ^^^^ error[invalid-value] expected `true` or `false`; did you mean `true`?
            alignment: 12
            #          ^^ error[invalid-value] expected a power of two
            liveins: $edi
            #        ^^^^ error[invalid-value] expected a list
            calleeSavedRegisters: [ '%rbx' ]
            #                        ^^^^ error[invalid-value] expected a physical register such as `$name`; did you mean `$rbx`?
            stack:
              - { id: 0, size: -4, offset: -0x10, type: spillslot }
              #                ^^ error[invalid-value] expected an integer that is not negative
              #                                         ^^^^^^^^^ warning[invalid-value]
              - { id: 1, type: variable-sized }
            constants: [ { id: 0, value: 'doubel 1.0' }, { id: 1, value: '<2 x i8> <i8 1, i8 2>' } ]
            #                             ^^^^^^^^^^ error[invalid-value]
            machineMetadataNodes: [ '!0 = !{!0', '!1 = distinct !{!1, !"a, }"}' ]
            #                        ^^^^^^^^^ error[invalid-value]
            "#,
        );
    }

    #[test]
    fn earlier_spellings_are_accepted() {
        check_with(
            "",
            "
            hasEHCatchret: false
            frameInfo: { savePoint: '%bb.0', restorePoint: [ { point: '%bb.0' } ] }
            body: |
              bb.0 (address-taken):
            ",
        );
    }

    #[test]
    fn a_function_needs_a_name() {
        check(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
             body: |
            #^^^^ error[missing-key] this function needs `name`
               bb.0:
            ",
        );
    }

    #[test]
    fn a_target_has_fields_of_its_own() {
        check(
            "
            # RUN: llc -mtriple=amdgcn -mcpu=gfx900 %s
            ---
            name: f
            machineFunctionInfo:
              scratchRSrcReg: '$private_rsrc_reg'
              frameOffsetReg: '$vgpr0'
              #                ^^^^^^ error[invalid-value] expected a register of the class `sgpr_32`
              mode: { ieee: true, iee: true }
              #                   ^^^ warning[unknown-key]
              argumentInfo: { workItemIDX: { reg: '$vgpr31', mask: 1023 } }
            ",
        );
    }
}
