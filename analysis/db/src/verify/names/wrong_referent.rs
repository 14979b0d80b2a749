//! A reference to something in the IR module that exists, but is of the wrong kind.

use mir_syntax::TextRange;
use mir_syntax::ast::RefKind;
use mir_syntax::module::unquote;

use super::ir_scope::block_addresses;
use super::{Check, Code, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "wrong-referent",
    severity: Severity::Error,
    summary: "A debug location is a `DILocation`, the address of a memory operand is a pointer, and `blockaddress` takes a function.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n--- |\n  define void @f() { ret void }\n  !0 = !{}\n...\n---\nname: f\nbody: |\n  bb.0:\n    RET64 debug-location !0\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let text = check.text;
    for reference in &check.syntax.references {
        let range = reference.range;
        match reference.kind {
            RefKind::Metadata if text[..range.start().into()].trim_ascii_end().ends_with("debug-location") => {
                expect_node(check, range, "DILocation");
            }
            RefKind::IrValue => {
                let local = check.ir.locals().and_then(|locals| locals.get(&unquote(&text[range]["%ir.".len()..])));
                if local.zip(check.ir.module).is_some_and(|(local, (_, module))| local.is_number(module)) {
                    let message = format!("`{}` is not a pointer, so it cannot be an address", &text[range]);
                    check.report(Diagnostic::new(&CODE, range, message));
                }
            }
            _ => {}
        }
    }
    for (function, _) in block_addresses(check.syntax) {
        if check.ir.global(&text[function.range]).is_some_and(|global| !global.is_function) {
            let message = format!("`{}` is not a function", &text[function.range]);
            check.report(Diagnostic::new(&CODE, function.range, message));
        }
    }
}

/// Reports the `!12` at `range` if the module defines it as something else than a `wanted`.
pub(super) fn expect_node(check: &mut Check<'_>, range: TextRange, wanted: &str) {
    let written = &check.text[range];
    let Some((module, module_text)) = check.ir.module else { return };
    let Some(node) = written.strip_prefix('!').and_then(|number| module.metadata(number.parse().ok()?)) else { return };
    let found = node.kind.map_or("tuple", |kind| &module_text[kind]);
    if found != wanted {
        check.report(Diagnostic::new(&CODE, range, format!("expected a {wanted}, but `{written}` is a {found}")));
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    const MODULE: &str = "@v = global i32 0
  define void @f(ptr %p) {
    %n = load i32, ptr %p
    %q = load ptr, ptr %p
    ret void
  }
  !0 = !{}
  !1 = distinct !DILocation(line: 1, scope: !0)";

    #[test]
    fn nodes_addresses_and_functions() {
        check_with(MODULE, "
            stack: [ { id: 0, size: 4, debug-info-variable: '!1', debug-info-location: '!1' } ]
            #                                                ^^ error[wrong-referent] expected a DILocalVariable, but `!1` is a DILocation
            body: |
              bb.0:
                NOOP debug-location !0
              ;                     ^^ error[wrong-referent] expected a DILocation, but `!0` is a tuple
                NOOP debug-location !1 :: (load (s32) from %ir.q), (load (s32) from %ir.n)
              ;                                                                     ^^^^^ error[wrong-referent] `%ir.n` is not a pointer
                $rax = MOV64ri blockaddress(@v, %ir-block.0)
              ;                             ^^ error[wrong-referent] `@v` is not a function
            ");
    }
}
