//! The parser's diagnostics, with their codes.

use mir_model::ir::Function;
use mir_syntax::ast::{self, DiagnosticKind};

use crate::{Code, Diagnostic, Fix, Severity, TextEdit};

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

pub(crate) const UNSUPPORTED_SYNTAX: Code = Code {
    name: "unsupported-syntax",
    severity: Severity::Warning,
    summary: "The described LLVM version refuses this form, though another may take it.",
    example: "bb.0:\n  %0:_(i32) = G_IMPLICIT_DEF\n",
};

pub(crate) const UNREAD_LINE: Code = Code {
    name: "unread-line",
    severity: Severity::Information,
    summary: "A line of a dump or an excerpt does not parse, or has been wrapped. Analyses assume that its instruction may \
              do anything.",
    example: "$eax = MOV32ri 1\n$ecx = MOV32rr $eax, <cut\n",
};

pub(crate) const CODES: &[&Code] = &[&SYNTAX_ERROR, &INVALID_YAML, &UNSUPPORTED_SYNTAX, &UNREAD_LINE];

pub fn check(function: &Function, out: &mut Vec<Diagnostic>) {
    if function.syntax.is_dump {
        for instr in function.syntax.instrs.iter().filter(|instr| instr.is_broken) {
            let message = "this instruction could not be read, so it is assumed to do anything";
            out.push(Diagnostic::new(&UNREAD_LINE, instr.range, message).about_name(&function.text[instr.opcode]));
        }
        for line in &function.syntax.stray_lines {
            let message = match line.may_be_code {
                true => "this line could not be read; it may be the rest of the one above",
                false => "this line inside a printing is not Machine IR, and is skipped",
            };
            out.push(Diagnostic::new(&UNREAD_LINE, line.range, message).about_name(message));
        }
    }
    for error in &function.syntax.diagnostics {
        let found = match error.kind {
            DiagnosticKind::Syntax => Diagnostic::new(&SYNTAX_ERROR, error.range, &error.message),
            DiagnosticKind::Yaml => Diagnostic::new(&INVALID_YAML, error.range, &error.message),
            DiagnosticKind::Outdated if function.origin.is_other_version => continue,
            DiagnosticKind::Version | DiagnosticKind::Outdated => {
                let message = format!("in LLVM {}, {}", function.target().llvm_version(), error.message);
                Diagnostic::new(&UNSUPPORTED_SYNTAX, error.range, message)
            }
        };
        let fix =
            |fix: &ast::Fix| Fix { title: fix.title.clone(), edits: vec![TextEdit::replace(fix.range, &fix.text)] };
        out.push(Diagnostic { fixes: error.fix.iter().map(fix).collect(), ..found });
    }
}
