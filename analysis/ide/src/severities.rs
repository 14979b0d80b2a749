//! The severities that the user chose for codes, in the settings or in comments.

use mir_db::Found;
use mir_db::document::caches::SeverityChoice;
use mir_db::document::chunk::Chunk;
use mir_db::edit::text::line_end;
use mir_passes::options::Options;
use mir_syntax::severity_comments::{self, FUNCTION, LINE};
use mir_syntax::{ChunkKind, TextRange, TextSize, line_at};

use super::code_manual::{INVALID_COMMENT, code_names};
use super::{Code, Diagnostic, Document, Fix, Severity, TextEdit};

/// Reads `CODE=LEVEL`. The error is a message for the user.
pub fn parse_choice(text: &str) -> Result<SeverityChoice, String> {
    let (name, level) = text.split_once('=').ok_or_else(|| format!("expected `CODE=LEVEL`, found `{text}`"))?;
    let name = name.trim();
    let level = level.trim();
    let code =
        code_names().find(|code| *code == name).ok_or_else(|| format!("there is no diagnostic code `{name}`"))?;
    match Severity::named(level) {
        None if level != "off" => {
            Err(format!("`{level}` is none of `off`, `hint`, `information`, `warning` and `error`"))
        }
        severity => Ok((code, severity)),
    }
}

/// A choice in a comment, as written and as read.
type Comment = (severity_comments::Choice, Result<SeverityChoice, String>);

/// The user's choices that bear on one function.
pub(super) struct Severities<'a> {
    options: &'a Options,
    comments: &'a [Comment],
}

impl<'a> Severities<'a> {
    pub(super) fn of(document: &'a Document, function: usize) -> Self {
        Self { options: &document.options, comments: comments(document.function_chunk(function).1) }
    }

    /// Whether a diagnostic with `code` may be as severe as `least` anywhere in the function.
    pub(super) fn may_reach(&self, code: &Code, least: Severity) -> bool {
        let usual = of_settings(self.options, code.name).unwrap_or(Some(code.severity));
        self.of_comments(code.name).map(|(_, severity)| severity).chain([usual]).flatten().any(|it| it <= least)
    }

    pub(super) fn invalid_comments(&self) -> impl Iterator<Item = Diagnostic> {
        let errors = self.comments.iter().filter_map(|(written, choice)| Some((written, choice.as_ref().err()?)));
        errors.map(|(written, error)| Diagnostic::new(&INVALID_COMMENT, written.range, error))
    }

    /// Each with its scope.
    fn of_comments(&self, code: &str) -> impl Iterator<Item = (TextRange, Option<Severity>)> {
        let read = self.comments.iter().filter_map(|(written, choice)| Some((written.scope, *choice.as_ref().ok()?)));
        read.filter(move |(_, choice)| choice.0 == code).map(|(scope, choice)| (scope, choice.1))
    }
}

/// A comment for a line beats one for the function, and both beat the settings.
pub(super) fn apply(document: &Document, all: &mut Vec<Found<'_>>) {
    all.retain_mut(|(start, found)| {
        let offset = found.range.start() + *start;
        let (chunk_start, chunk) = chunk_of(document, offset);
        let severities = Severities { options: &document.options, comments: comments(chunk) };
        let applying =
            severities.of_comments(found.code).filter(|(scope, _)| scope.contains_inclusive(offset - chunk_start));
        let in_comment = applying.min_by_key(|(scope, _)| scope.len()).map(|(_, severity)| severity);
        match in_comment.or_else(|| of_settings(&document.options, found.code)) {
            Some(Some(severity)) => found.to_mut().severity = severity,
            Some(None) => return false,
            None => {}
        }
        true
    });
}

/// `RUN:` and check lines may lie outside every function.
fn chunk_of(document: &Document, offset: TextSize) -> (TextSize, &Chunk) {
    let (start, chunk) =
        document.function_at(offset).map_or(document.chunk_at(offset), |it| document.function_chunk(it));
    (start, chunk)
}

fn of_settings(options: &Options, code: &str) -> Option<Option<Severity>> {
    options.severities.get(code).map(|level| Severity::named(level))
}

fn comments(chunk: &Chunk) -> &[Comment] {
    let read = |written: severity_comments::Choice| (written.clone(), parse_choice(&chunk.text[written.range]));
    chunk
        .caches
        .severity_choices
        .get_or_init(|| severity_comments::choices(&chunk.text).into_iter().map(read).collect())
}

/// The edits that switch `code` off for the line at `offset`, and for its function.
pub fn switch_off(document: &Document, code: &str, offset: TextSize) -> Vec<Fix> {
    let (start, chunk) = chunk_of(document, offset);
    if chunk.is_masked() || chunk.kind.is_dumped() || !code_names().any(|known| known == code) {
        return Vec::new();
    }
    let above = |offset, keyword, title| {
        let line = line_at(&chunk.text, offset);
        let is_embedded = chunk.code_at(offset).is_some() || chunk.kind == ChunkKind::Module && line.indent() > 0;
        let marker = if is_embedded { ';' } else { '#' };
        let comment = format!("{}{marker} {keyword} {code}=off{}", &line.text[..line.indent()], line_end(&chunk.text));
        Fix {
            title: format!("Switch off `{code}` {title}"),
            edits: vec![TextEdit::insert(line.range().start() + start, comment)],
        }
    };
    let of_function = chunk.name().map(|(_, name)| above(name.start(), FUNCTION, "in this function"));
    [above(offset - start, LINE, "for this line")].into_iter().chain(of_function).collect()
}
