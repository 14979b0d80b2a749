//! The severities that the user chose for codes, in the settings or in comments.

use std::sync::Arc;

use mir_syntax::severity_comments::{self, FUNCTION, LINE};
use mir_syntax::{TextRange, TextSize, line_at};

use super::queries::Found;
use super::{Code, Diagnostic, Document, Feature, Fix, Severity, TextEdit, code_names};
use crate::diagnostic::edits::line_end;
use crate::document::chunk::Chunk;

const INVALID_COMMENT: Code = Code {
    name: "invalid-severity-comment",
    severity: Severity::Information,
    summary: "A `mir-lsp-line:` or `mir-lsp-function:` comment names no known code or level, and is ignored.",
    example: "bb.0:\n  RET64 ; mir-lsp-line: unknown-opcode=never\n",
};

pub(super) const FEATURE: Feature = Feature {
    codes: || vec![&INVALID_COMMENT],
    diagnostics: &[|view, out| {
        for choice in severity_comments::choices(view.text()) {
            out.extend(
                parse_choice(&view.text()[choice.range])
                    .err()
                    .map(|error| Diagnostic::new(&INVALID_COMMENT, choice.range, error)),
            );
        }
    }],
    ..Feature::EMPTY
};

/// A code, and its severity or `None` for off.
type Choice = (&'static str, Option<Severity>);

/// Reads `CODE=LEVEL`. The error is a message for the user.
pub fn parse_choice(text: &str) -> Result<Choice, String> {
    let (name, level) = text.split_once('=').ok_or_else(|| format!("expected `CODE=LEVEL`, found `{text}`"))?;
    let (name, level) = (name.trim(), level.trim());
    let code =
        code_names().find(|code| *code == name).ok_or_else(|| format!("there is no diagnostic code `{name}`"))?;
    match Severity::named(level) {
        None if level != "off" => {
            Err(format!("`{level}` is none of `off`, `hint`, `information`, `warning` and `error`"))
        }
        severity => Ok((code, severity)),
    }
}

/// A comment for a line beats one for the function, and both beat the settings.
pub(super) fn apply(document: &Document, all: &mut Vec<Found<'_>>) {
    all.retain_mut(|(start, found)| {
        let offset = found.range.start() + *start;
        let in_comment = document.function_at(offset).and_then(|function| {
            let (start, chunk) = document.function_chunk(function);
            let choices = choices(chunk);
            let applying = choices
                .iter()
                .filter(|(scope, (code, _))| *code == found.code && scope.contains_inclusive(offset - start));
            applying.min_by_key(|(scope, _)| scope.len()).map(|(_, (_, severity))| *severity)
        });
        match in_comment.or_else(|| document.options.severities.get(found.code).map(|level| Severity::named(level))) {
            Some(Some(severity)) => found.to_mut().severity = severity,
            Some(None) => return false,
            None => {}
        }
        true
    });
}

/// Each with its scope.
fn choices(chunk: &Chunk) -> Arc<[(TextRange, Choice)]> {
    let read = |it: severity_comments::Choice| Some((it.scope, parse_choice(&chunk.text[it.range]).ok()?));
    chunk.cached((), || severity_comments::choices(&chunk.text).into_iter().filter_map(read).collect())
}

impl Document {
    /// The edits that switch `code` off for the line at `offset`, and for its function.
    pub fn switch_off(&self, code: &str, offset: TextSize) -> Vec<Fix> {
        let Some((start, chunk)) = self.function_at(offset).map(|function| self.function_chunk(function)) else {
            return Vec::new();
        };
        if chunk.is_masked() || chunk.kind.is_dumped() || !code_names().any(|known| known == code) {
            return Vec::new();
        }
        let above = |offset, keyword, title| {
            let line = line_at(&chunk.text, offset);
            let marker = if chunk.code_at(offset).is_some() { ';' } else { '#' };
            let comment =
                format!("{}{marker} {keyword} {code}=off{}", &line.text[..line.indent()], line_end(&chunk.text));
            Fix {
                title: format!("Switch off `{code}` {title}"),
                edits: vec![TextEdit::insert(line.range().start() + start, comment)],
            }
        };
        let of_function = chunk.name().map(|(_, name)| above(name.start(), FUNCTION, "in this function"));
        [above(offset - start, LINE, "for this line")].into_iter().chain(of_function).collect()
    }
}
