//! What marks a pass of a dump that changes the behaviour.

use itertools::Itertools;
use mir_db::behaviour::Version;
use mir_model::cancel::checkpoint;
use mir_passes::validate::{Located, Side, TESTED_INPUTS, Verdict};
use mir_syntax::TextSize;

use super::words::{self, Statement, Words, short_path};
use crate::{Code, Diagnostic, Document, Severity, code, link};

pub(super) const BEHAVIOUR_DIFFERS: Code = Code {
    name: "behaviour-differs",
    severity: Severity::Information,
    summary: "In an editor, on a dump: a pass has changed what the function does: a store, a call, a branch or the return is another on \
              some path. It stands on the instruction that is most likely to blame.",
    example: "",
};

/// How many doubts a banner's hover lists.
const SHOWN_DOUBTS: usize = 3;

/// `behaviour differs: a store changes`, if it does.
pub(crate) fn difference(verdict: &Verdict) -> Option<String> {
    let Verdict::Differs(witness) = verdict else { return None };
    Some(format!("behaviour differs: {}", words::effect(witness)))
}

/// The same for the pass that made `printing`.
pub(crate) fn step_difference(document: &Document, printing: usize) -> Option<String> {
    difference(&*document.shown_verdict(printing)?)
}

/// Where the first pass of a dump that changes the behaviour has gone wrong.
pub fn first_difference(document: &Document) -> Option<TextSize> {
    (0..document.function_count()).find_map(|printing| {
        checkpoint();
        let found = diagnostics(document, printing).pop()?;
        Some(document.function_chunk(printing).0 + found.range.start())
    })
}

pub(super) fn diagnostics(document: &Document, printing: usize) -> Vec<Diagnostic> {
    if document.options.validates_only_savings {
        return Vec::new();
    }
    let Some((old, verdict)) = document.step_input(printing).zip(document.step_verdict(printing)) else {
        return Vec::new();
    };
    let Verdict::Differs(witness) = &*verdict else { return Vec::new() };
    document.with_both(printing, old, |functions| {
        let words = Words(functions);
        let Statement { text, marks } = words.witness(witness);
        let range = |at: Located| functions[at.side as usize].instr_syntax(at.instr).range;
        let own = witness.suspects.first().map(|&instr| Located { side: Side::New, instr });
        let heading = functions[1].syntax.name_range.unwrap_or_default();
        let message = format!(
            "after {}, {text} (on the path {})",
            document.pass_argument(printing),
            short_path(&words.path(witness))
        );
        let found = Diagnostic::new(&BEHAVIOUR_DIFFERS, own.map_or(heading, range), message);
        let others = marks.into_iter().filter(|&(at, _)| Some(at) != own);
        vec![others.fold(found, |found, (at, role)| {
            found.with_related_in_document(range(at) + start(old, printing, at.side), role)
        })]
    })
}

fn start(old: Version<'_>, printing: usize, side: Side) -> TextSize {
    old.document.function_chunk(if side == Side::Old { old.function } else { printing }).0
}

/// The verdict on the pass that made `printing`, for the hover on its banner.
pub(crate) fn banner_section(document: &Document, printing: usize) -> Option<String> {
    let (old, verdict) = document.step_input(printing).zip(document.step_verdict(printing))?;
    let explain = |statements: &dyn Fn(&Words<'_>) -> Vec<Statement>| {
        document.with_both(printing, old, |functions| {
            let place = |(at, role): (Located, &str)| {
                let range = functions[at.side as usize].instr_syntax(at.instr).range;
                link(role, start(old, printing, at.side) + range.start())
            };
            let line = |Statement { text, marks }: Statement| {
                let text: String = text
                    .split('`')
                    .enumerate()
                    .map(|(position, part)| if position % 2 == 1 { code(part) } else { part.to_owned() })
                    .collect();
                if marks.is_empty() { text } else { format!("{text} ({})", marks.into_iter().map(place).join(", ")) }
            };
            statements(&Words(functions)).into_iter().map(line).collect_vec()
        })
    };
    Some(match &*verdict {
        Verdict::Same { is_proved: true } => "**Same behaviour**, proved.".to_owned(),
        Verdict::Same { is_proved: false } => {
            format!("**Same behaviour**, tested on {TESTED_INPUTS} inputs but not proved.")
        }
        Verdict::Differs(witness) => {
            format!("**Behaviour differs:** {}", explain(&|words| vec![words.witness(witness)]).concat())
        }
        Verdict::Unknown(doubts) => {
            let kinds = |words: &Words<'_>| {
                doubts.iter().unique_by(|&&it| words.kind(it)).take(SHOWN_DOUBTS).map(|&it| words.doubt(it)).collect()
            };
            format!("**Behaviour unknown:**\n\n- {}", explain(&kinds).join("\n- "))
        }
    })
}
