//! The passes that changed a function's LLVM IR, and the difference that each made to its text.

use std::borrow::Cow;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_syntax::ir_printing::code_lines;
use mir_syntax::{Banner, TextRange, banner_at_start};
use rustc_hash::FxHashMap;
use similar::DiffTag;

use crate::{Document, line_diff};

pub struct IrStep {
    /// A loop pass prints only its loop, so those that changed one are named with the next whole printing.
    pub pass: String,
    /// The function after the pass, and before it unless this is the first printing.
    pub range: TextRange,
    pub previous: Option<TextRange>,
}

/// A line of code without its metadata.
#[derive(Clone)]
pub struct IrLine<'a> {
    pub range: TextRange,
    pub text: Cow<'a, str>,
}

/// The lines of each block, by its label.
type Blocks<'a> = FxHashMap<Cow<'a, str>, Vec<Cow<'a, str>>>;

impl Document {
    /// The first printing of the IR of `function`, and then those that differ from the one before.
    pub fn ir_steps(&self, function: usize) -> Vec<IrStep> {
        let mut steps = Vec::new();
        let mut latest: Option<TextRange> = None;
        let mut earlier: Option<Banner> = None;
        let mut loop_passes = Vec::new();
        // As the loop passes since `latest` have left them.
        let mut known: Option<Blocks<'_>> = None;
        for printing in self.ir_printings(function) {
            checkpoint();
            let Some(banner) = banner_at_start(&self.chunk_at(printing.start).1.text) else { continue };
            let pass = match earlier.replace(banner.clone()) {
                Some(earlier) if banner.is_before && earlier.is_before => earlier.short_name().to_owned(),
                _ if banner.is_before => format!("before {}", banner.short_name()),
                _ => banner.short_name().to_owned(),
            };
            let text = self.text_at(printing.range);
            if !printing.is_whole {
                let Some(latest) = latest else { continue };
                let known = known.get_or_insert_with(|| blocks(self.text_at(latest)).collect());
                let changed = blocks(text)
                    .filter(|(label, lines)| known.insert(label.clone(), lines.clone()).as_ref() != Some(lines));
                loop_passes.extend((changed.count() > 0).then_some(pass));
                continue;
            }
            let previous = latest.replace(printing.range);
            let is_explained =
                known.take().is_some_and(|known| blocks(text).all(|(label, lines)| known.get(&label) == Some(&lines)));
            let mut passes = std::mem::take(&mut loop_passes);
            if previous.is_none_or(|previous| !is_same(self.text_at(previous), text)) {
                passes.extend((passes.is_empty() || !is_explained).then_some(pass));
                steps.push(IrStep { pass: passes.into_iter().unique().join(", "), range: printing.range, previous });
            }
        }
        steps
    }

    /// Each line of either version, with the old and the new side by side where they are the same. A value that has
    /// only got another number is the same.
    pub fn ir_diff(&self, old: TextRange, new: TextRange) -> Vec<[Option<IrLine<'_>>; 2]> {
        let [old, new] = [old, new].map(|range| {
            let lines = code_lines(self.text_at(range));
            lines.map(|(line, text)| IrLine { range: line.content_range() + range.start(), text }).collect_vec()
        });
        let [before, after] =
            [&old, &new].map(|lines| lines.iter().map(|line| without_numbers(&line.text)).collect_vec());
        let [old_keys, new_keys] = [&before, &after].map(|lines| lines.iter().map(|(key, _)| &**key).collect_vec());
        let steps = line_diff::diff(&old_keys, &new_keys);
        let equal = steps
            .iter()
            .filter(|step| step.tag() == DiffTag::Equal)
            .flat_map(|step| step.old_range().zip(step.new_range()));
        let is_definition = |line: usize| old_keys[line].starts_with("% =") || old_keys[line] == ":";
        let renumbered: FxHashMap<_, _> = equal
            .filter(|&(line, _)| is_definition(line))
            .flat_map(|(a, b)| before[a].1.first().zip(after[b].1.first()))
            .collect();
        let mut rows = Vec::new();
        for step in steps {
            let pairs = step.old_range().zip(step.new_range());
            if step.tag() != DiffTag::Equal {
                rows.extend(step.old_range().map(|line| [Some(old[line].clone()), None]));
                rows.extend(step.new_range().map(|line| [None, Some(new[line].clone())]));
                continue;
            }
            for (a, b) in pairs {
                let [was, is] = [Some(old[a].clone()), Some(new[b].clone())];
                match before[a]
                    .1
                    .iter()
                    .zip(&after[b].1)
                    .all(|(was, is)| renumbered.get(was).is_none_or(|&now| now == is))
                {
                    true => rows.push([was, is]),
                    false => rows.extend([[was, None], [None, is]]),
                }
            }
        }
        rows
    }
}

fn is_same(old: &str, new: &str) -> bool {
    old == new || code_lines(old).map(|(_, code)| code).eq(code_lines(new).map(|(_, code)| code))
}

/// An entry block without a label has the empty one.
fn blocks(text: &str) -> impl Iterator<Item = (Cow<'_, str>, Vec<Cow<'_, str>>)> {
    let mut all = vec![(Cow::default(), Vec::new())];
    for (_, code) in code_lines(text).filter(|(_, code)| !code.starts_with("define ") && code != "}") {
        match all.last_mut() {
            Some((_, lines)) if !code.ends_with(':') => lines.push(code),
            _ => all.push((code, Vec::new())),
        }
    }
    all.into_iter().filter(|(_, lines)| !lines.is_empty())
}

/// `code` without the numbers of its unnamed values and blocks, and those numbers.
fn without_numbers(code: &str) -> (String, Vec<u32>) {
    if let Some(label) = code.strip_suffix(':').and_then(|label| label.parse().ok()) {
        return (":".to_owned(), vec![label]);
    }
    let mut numbers = Vec::new();
    let mut pieces = code.split('%');
    let first = pieces.next();
    let rest = pieces.map(|piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        numbers.extend(piece[..piece.len() - rest.len()].parse::<u32>());
        rest
    });
    (first.into_iter().chain(rest).join("%"), numbers)
}
