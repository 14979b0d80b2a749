//! The parser's problems, as diagnostics.

use mir_syntax::ast::ProblemKind;

use crate::diagnostic::{Code, Diagnostic, Severity, TextEdit};
use crate::ir::Function;

const SYNTAX_ERROR: Code = Code {
    name: "syntax-error",
    severity: Severity::Error,
    summary: "A line of a body does not parse. The rest of the function is still analysed.",
    example: "bb.0:\n  $eax = MOV32ri 1 2\n",
};

pub(crate) const INVALID_YAML: Code = Code {
    name: "invalid-yaml",
    severity: Severity::Error,
    summary: "The YAML around a body does not parse.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\nstack: [ { id: 0 ]\nbody: |\n  bb.0:\n    RET64\n",
};

const UNSUPPORTED_SYNTAX: Code = Code {
    name: "unsupported-syntax",
    severity: Severity::Warning,
    summary: "The described LLVM version refuses this form, though another may take it.",
    example: "bb.0:\n  %0:_(i32) = G_IMPLICIT_DEF\n",
};

pub(crate) const CODES: &[&Code] = &[&SYNTAX_ERROR, &INVALID_YAML, &UNSUPPORTED_SYNTAX];

pub(crate) fn check(function: &Function, out: &mut Vec<Diagnostic>) {
    for problem in &function.syntax.problems {
        let found = match problem.kind {
            ProblemKind::Syntax => Diagnostic::new(&SYNTAX_ERROR, problem.range, &problem.message),
            ProblemKind::Yaml => Diagnostic::new(&INVALID_YAML, problem.range, &problem.message),
            ProblemKind::Version => {
                let message = format!("in LLVM {}, {}", function.target().llvm_version(), problem.message);
                Diagnostic::new(&UNSUPPORTED_SYNTAX, problem.range, message)
            }
        };
        out.push(match &problem.mend {
            Some(mend) => found.with_fix(&mend.title, vec![TextEdit::replace(mend.range, &mend.text)]),
            None => found,
        });
    }
}
