//! The reports of LLVM's machine verifier, which start with `*** Bad machine code:`.

use crate::lines::{line_at, lines_from};
use crate::{TextRange, TextSize, TokenKind, tokens, without_index};

pub(crate) const REPORT_START: &str = "*** Bad machine code: ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Its first line.
    pub range: TextRange,
    pub message: String,
    pub function: String,
    pub block: Option<u32>,
    /// As LLVM prints it, without its slot index.
    pub instruction: Option<String>,
    /// The instruction's slot index, such as `16B`.
    pub slot: Option<String>,
    pub operand: Option<usize>,
    /// The register or live interval that it is about, such as `%4`.
    pub register: Option<String>,
    /// The sentence that some reports end with, such as `Expected a GR32 register, but got a GR64 register`.
    pub detail: Option<String>,
}

/// The reports in `text`, in order.
pub fn reports(text: &str) -> Vec<Report> {
    memchr::memmem::find_iter(text.as_bytes(), REPORT_START).filter_map(|at| report(text, at)).collect()
}

fn report(text: &str, at: usize) -> Option<Report> {
    let first = line_at(text, TextSize::new(at as u32));
    let message = first.content().strip_prefix(REPORT_START)?.trim_end_matches(['*', ' ']).to_owned();
    let mut report = Report { range: first.content_range(), message, ..Report::default() };
    for line in lines_from(text, first.next).filter(|line| !line.content().is_empty()) {
        let Some((field, value)) = line.content().strip_prefix("- ").and_then(|field| field.split_once(':')) else {
            report.detail = Some(line.content()).filter(|text| is_detail(text)).map(str::to_owned);
            break;
        };
        let value = value.trim_ascii();
        let first_token = tokens(value, 0).next();
        match field {
            "function" => value.clone_into(&mut report.function),
            "basic block" => {
                report.block = first_token.filter(|it| it.kind == TokenKind::Block).and_then(|it| it.number())
            }
            "instruction" => {
                let code = without_index(crate::Line { text: value, ..line }).text;
                report.slot = value.strip_suffix(code).filter(|slot| !slot.is_empty()).map(str::to_owned);
                report.instruction = Some(code.trim_ascii().to_owned());
            }
            "v. register" | "p. register" | "interval" => {
                report.register = first_token.filter(|it| it.is_register()).map(|it| it.text.to_owned());
            }
            _ => {
                report.operand = report.operand.or(field.strip_prefix("operand ").and_then(|index| index.parse().ok()))
            }
        }
    }
    (!report.function.is_empty()).then_some(report)
}

/// A report has no end mark, so only a sentence about the code is taken for its last line.
fn is_detail(line: &str) -> bool {
    let words = ["register", "operands expected", "Operand", "%bb.", "sub-register", "subreg"];
    !line.starts_with(['*', '#']) && !line.contains("LLVM ERROR") && words.iter().any(|word| line.contains(word))
}
