//! What the checks of one function share, and the wording that they have in common.

use std::hash::Hash;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ir::{Function, name_after_number};
use mir_model::phrases::listed;
use mir_model::target::Target;
use mir_syntax::ast::{self, DiagnosticKind, RefKind, Reference};
use mir_syntax::{TextRange, line_at, range_of};
use rustc_hash::FxHashMap;

use super::ir_scope::IrScope;
use super::{Code, Diagnostic, Dictionary, TextEdit, Vocabulary};
use crate::diagnostic::MOST_RELATED;
use crate::verify::IrModule;

pub(super) struct Check<'a> {
    pub(super) function: &'a Function,
    pub(super) syntax: &'a ast::Function,
    pub(super) text: &'a str,
    pub(super) target: &'static Target,
    pub(super) ir: IrScope<'a>,
    /// The header has a mistake that may hide a declaration.
    pub(super) may_lack_declarations: bool,
    /// Sorted. Such a line has its syntax error alone.
    broken_lines: Vec<TextRange>,
    suggestions: FxHashMap<(Vocabulary, &'a str), Vec<&'static str>>,
    out: &'a mut Vec<Diagnostic>,
}

impl<'a> Check<'a> {
    pub(super) fn new(function: &'a Function, module: IrModule<'a>, out: &'a mut Vec<Diagnostic>) -> Self {
        let syntax = &function.syntax;
        let text = &*function.text;
        let errors = syntax
            .diagnostics
            .iter()
            .filter(|error| matches!(error.kind, DiagnosticKind::Syntax | DiagnosticKind::Yaml));

        let mut broken_lines = Vec::<TextRange>::new();
        for start in errors.map(|error| error.range.start()).sorted() {
            if broken_lines.last().is_none_or(|line| line.end() < start) {
                broken_lines.push(line_at(text, start).range());
            }
        }
        Self {
            function,
            syntax,
            text,
            target: function.target(),
            ir: IrScope::new(module, &syntax.name),
            may_lack_declarations: syntax.header_is_broken,
            broken_lines,
            suggestions: FxHashMap::default(),
            out,
        }
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        checkpoint();
        if !self.is_on_broken_line(diagnostic.range) {
            self.out.push(diagnostic);
        }
    }

    pub(super) fn is_on_broken_line(&self, range: TextRange) -> bool {
        let line = self.broken_lines.partition_point(|line| line.end() < range.start());
        self.broken_lines.get(line).is_some_and(|line| line.start() <= range.start())
    }

    pub(super) fn references(&self, kind: RefKind) -> impl Iterator<Item = &'a Reference> + use<'a> {
        self.syntax.references.iter().filter(move |reference| reference.kind == kind)
    }

    /// Such as `LLVM 22.1.8`.
    pub(super) fn llvm(&self) -> String {
        format!("LLVM {}", self.target.llvm_version())
    }

    /// Reports that the target has no `what` written as at `range`, where `sigil` comes before the name.
    pub(super) fn unknown_in(
        &mut self,
        vocabulary: Vocabulary,
        code: &Code,
        what: &str,
        range: TextRange,
        sigil: &str,
    ) {
        if self.target.is_known() {
            let name = self.text[range].strip_prefix(sigil).unwrap_or(&self.text[range]);
            let is_misspelt = !self.function.origin.is_other_version;
            let search = || if is_misspelt { vocabulary.of(self.target).nearest(name) } else { Vec::new() };
            let nearest = self.suggestions.entry((vocabulary, name)).or_insert_with(search);
            let nearest = nearest.iter().map(|name| format!("{sigil}{name}")).collect();
            self.unknown(code, what, range, nearest);
        }
    }

    /// The same for a name that is none of a few `names`.
    pub(super) fn unknown_among<'n>(
        &mut self,
        names: impl IntoIterator<Item = &'n str>,
        code: &Code,
        what: &str,
        range: TextRange,
    ) {
        let nearest = Dictionary::new(names).nearest(&self.text[range]);
        self.unknown(code, what, range, nearest.into_iter().map(str::to_owned).collect());
    }

    /// A target without a description may come with any names, even where LLVM's are the same for all targets.
    pub(super) fn unknown(&mut self, code: &Code, what: &str, range: TextRange, nearest: Vec<String>) {
        if self.target.is_known() {
            let message = format!("{} has no {what} `{}`", self.llvm(), &self.text[range]);
            let nearest = if self.function.origin.is_other_version { &[] } else { &nearest[..] };
            self.report(suggesting(code, &[range], message, nearest).about_name(&self.text[range]));
        }
    }

    /// What the target has is named with it, as in `x86 opcode`.
    pub(super) fn of_target(&self, what: &str) -> String {
        format!("{} {what}", self.target.arch_name())
    }

    /// Reports each name once, at its first mention. `describe` gets the name and all its mentions.
    pub(super) fn report_once_each<K: Copy + Eq + Hash>(
        &mut self,
        mentions: impl IntoIterator<Item = (K, TextRange)>,
        describe: impl Fn(&Self, K, &[TextRange]) -> Diagnostic,
    ) {
        let mut positions = FxHashMap::default();
        let mut groups = Vec::<(K, Vec<_>)>::new();
        for (name, range) in mentions.into_iter().filter(|&(_, range)| !self.is_on_broken_line(range)) {
            let position = *positions.entry(name).or_insert(groups.len());
            match groups.get_mut(position) {
                Some((_, ranges)) => ranges.push(range),
                None => groups.push((name, vec![range])),
            }
        }
        for (name, ranges) in groups {
            let others = ranges[1..].iter().copied().take(MOST_RELATED);
            self.report(describe(self, name, &ranges).with_each_related(others, "also here"));
        }
    }

    /// The `entry` of `bb.0.entry`, `%bb.0.entry` or `%stack.0.entry`, with its range.
    pub(super) fn name_after_number(&self, range: TextRange) -> Option<(&'a str, TextRange)> {
        let name = name_after_number(&self.text[range])?;
        Some((name, range_of(self.text, name)))
    }
}

/// A diagnostic at the first of `ranges`. It says "did you mean", and has a fix for each of `names` that writes it at
/// all of `ranges`.
pub(crate) fn suggesting(
    code: &Code,
    ranges: &[TextRange],
    message: impl Into<String>,
    names: &[String],
) -> Diagnostic {
    let mut diagnostic = Diagnostic::new(code, ranges[0], message);
    if !names.is_empty() {
        diagnostic.message += &format!("; did you mean {}?", listed(names, "or"));
    }
    names.iter().fold(diagnostic, |diagnostic, name| {
        let edits = ranges.iter().map(|&range| TextEdit::replace(range, name));
        diagnostic.with_fix(format!("Change to `{name}`"), edits)
    })
}
