//! A reference to a metadata node that nothing defines.

use mir_syntax::ast::RefKind;

use super::{Check, Code, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "undefined-metadata",
    severity: Severity::Error,
    summary: "Neither the IR module nor `machineMetadataNodes` defines a node with this number.",
    example: "bb.0:\n  RET64 debug-location !7\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    if check.may_lack_declarations {
        return;
    }
    let module = check.ir.module;
    let is_defined = |number| {
        module.is_some_and(|(module, _)| module.metadata(number).is_some())
            || check.function.object(RefKind::Metadata, number).is_some()
    };
    let mentions = check.references(RefKind::Metadata).filter(|reference| !reference.number.is_some_and(is_defined));
    // Without a module, all have the one cause.
    let mentions = mentions.map(|reference| (module.and(reference.number), reference.range));
    check.report_once_each(mentions, |check, number, ranges| {
        let cause = if number.is_some() { "" } else { ", and the file has no IR module" };
        let node = &check.text[ranges[0]];
        Diagnostic::new(&CODE, ranges[0], format!("the metadata node `{node}` is not defined{cause}"))
    });
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    #[test]
    fn the_module_and_the_function_both_define_nodes() {
        check_with("define void @f() { ret void }\n  !0 = !{}", "
            machineMetadataNodes: [ '!1 = distinct !{!1, !0}' ]
            body: |
              bb.0:
                $eax = MOV32rm $rdi, 1, _, 0, _ :: (load (s32), !alias.scope !1, !noalias !2, !tbaa !0)
              ;                                                                           ^^ error[undefined-metadata] the metadata node `!2` is not defined
            ");
    }
}
