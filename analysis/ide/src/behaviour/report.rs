//! A verdict for `mir-lsp validate`.

use itertools::Itertools;
use mir_db::behaviour::Version;
use mir_model::ir::Function;
use mir_passes::validate::{Doubt, Located, Side as Which, Verdict};

use super::words::{Statement, Words};
use crate::Side;
use crate::json::{Behaviour, Fact, Quote, Validation, WitnessReport};

/// How many kinds of doubt are listed.
const MOST_DOUBTS: usize = 5;

/// From `old` to `new`. Without `old` it is a printing that is cut off.
pub fn validation(old: Option<Side<'_>>, new: Side<'_>) -> Validation {
    let Side { document, function, line_of } = new;
    let start = |side: &Side<'_>| (side.line_of)(side.document.function_range(side.function).start());
    let mut report = Validation {
        function: document.function_name(function).map_or("", |it| it.0).to_owned(),
        label: document.function_label(function),
        pass: document.is_dump().then(|| document.pass(function).name),
        run: document.run(function),
        line: line_of(document.function_name(function).map_or(document.function_range(function), |it| it.1).start()),
        old_line: old.as_ref().map(start),
        verdict: Behaviour::Unknown,
        proved: false,
        lines: Vec::new(),
        witness: None,
        doubts: Vec::new(),
        more_doubts: 0,
    };
    let Some(old) = old else {
        let view = document.passing_view(function);
        report.doubts.push(fact(
            Words([&view.function; 2]).doubt(Doubt::Partial(Which::New)),
            [&view.function; 2],
            [&new; 2],
        ));
        return report;
    };
    let version = Version { document: old.document, function: old.function };
    let verdict = document.verdict(function, version);
    report.verdict = Behaviour::of(&verdict);
    match &*verdict {
        &Verdict::Same { is_proved } => report.proved = is_proved,
        Verdict::Differs(witness) => document.with_both(function, version, |functions| {
            let words = Words(functions);
            report.lines = witness
                .suspects
                .iter()
                .map(|&instr| {
                    line_of(document.function_chunk(function).0 + functions[1].instr_syntax(instr).range.start())
                })
                .collect();
            report.witness = Some(WitnessReport {
                path: words.path(witness),
                fact: fact(words.witness(witness), functions, [&old, &new]),
            });
        }),
        Verdict::Unknown(doubts) => document.with_both(function, version, |functions| {
            let words = Words(functions);
            let kinds = doubts.iter().unique_by(|&&doubt| words.kind(doubt)).take(MOST_DOUBTS);
            report.doubts = kinds.map(|&doubt| fact(words.doubt(doubt), functions, [&old, &new])).collect();
            report.more_doubts = doubts.len() - report.doubts.len();
            let quotes = report.doubts.iter().flat_map(|doubt| &doubt.quotes).filter(|quote| !quote.old);
            report.lines = quotes.map(|quote| quote.line).unique().collect();
        }),
    }
    report
}

fn fact(statement: Statement, functions: [&Function; 2], sides: [&Side<'_>; 2]) -> Fact {
    let quote = |(at, role): (Located, _)| {
        let (function, side) = (functions[at.side as usize], sides[at.side as usize]);
        let range = function.instr_syntax(at.instr).range;
        let line = (side.line_of)(side.document.function_chunk(side.function).0 + range.start());
        Quote { old: at.side == Which::Old, line, role, text: function.text[range].to_owned() }
    };
    Fact { message: statement.text, quotes: statement.marks.into_iter().map(quote).collect() }
}
