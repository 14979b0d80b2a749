//! Puts what `llc` wrote to standard error on the tokens that it is about.
//!
//! The parser gives lines and columns. The verifier prints the function with its registers and blocks numbered afresh,
//! but with every instruction and operand in its place, so its reports are carried over by position.

use super::printed::Index;
use itertools::Itertools;
use mir_model::ids::{BlockId, Id};
use mir_model::ir::{Function, Origin};
use mir_syntax::bad_code::{self, Report};
use mir_syntax::{Line, TextRange, TextSize, TokenKind, line_at, lines, tokens};

use super::bad_code::places;
use super::{LLC_ERROR, LLC_FAILED, LlcInput, Message};
use crate::{Diagnostic, Document, TextEdit, apply_edits};

/// The verifier may have a report for every instruction.
const MOST_REPORTS: usize = 100;

/// There is at least one.
pub(super) fn read(document: &Document, input: &LlcInput, output: &str, ending: &str) -> Vec<Message> {
    let reports = verifier_reports(document, input, output);
    if !reports.is_empty() {
        return reports;
    }
    let error = lines(output).find_map(|line| line.text.split_once("error: ").map(|(_, rest)| rest));
    vec![
        error.map_or_else(
            || crash(document, input, output, ending),
            |error| parser_error(document, input, output, error),
        ),
    ]
}

/// Splits `file:3:7: words`. The line and the column count from 1.
pub(super) fn position(text: &str) -> Option<(usize, usize, &str)> {
    let (place, words) = text.split_once(": ")?;
    let (column, line) = place.rsplit(':').next_tuple()?;
    Some((line.parse().ok()?, column.parse().ok()?, words))
}

fn token_at(line: Line<'_>, column: usize) -> TextRange {
    let offset = TextSize::new((line.start + column.saturating_sub(1).min(line.text.len())) as u32);
    let all = tokens(line.text, line.start).filter(|token| token.kind != TokenKind::Comment).map(|token| token.range());
    all.find_or_last(|range| range.end() > offset).unwrap_or(line.content_range())
}

fn parser_error(document: &Document, input: &LlcInput, output: &str, error: &str) -> Message {
    let report = |range, words: &str| Diagnostic::new(&LLC_ERROR, range, format!("llc: {words}"));
    let (number, column, words) =
        position(error).unwrap_or((0, 0, error.split_once("<stdin>").map_or(error, |it| it.1)));
    let words = words.trim_start_matches(['\'', ':', ' ']);
    let last = || lines(&input.text).filter(|line| !line.content().is_empty()).last();
    if let Some(line) = number.checked_sub(1).and_then(|index| lines(&input.text).nth(index).or_else(last)) {
        return Message::new(report(token_at(line, column) + input.start, words), Some(line.range() + input.start));
    }
    let part = &document.parts()[input.part];
    if words.contains("module cannot be verified")
        && let Some((start, module, _)) = document.module(part)
    {
        // The IR verifier says what is wrong, and then quotes the values.
        let mut said = lines(output).map(|line| line.content());
        let words = said.next().unwrap_or(words);
        let is_quoted = |quoted: &str, line: &Line<'_>| {
            let name = quoted.strip_prefix("label %").map(|name| format!("{name}:"));
            let name = name.or_else(|| Some(format!(" {}(", quoted.strip_prefix("ptr ")?)));
            line.content() == quoted || name.is_some_and(|name| line.text.contains(&name))
        };
        let quoted =
            said.filter(|it| !it.is_empty()).find_map(|it| lines(&module.text).find(|line| is_quoted(it, line)));
        return Message::new(
            report(quoted.unwrap_or(line_at(&module.text, 0.into())).content_range() + start, words),
            None,
        );
    }
    let named = part.functions.clone().filter_map(|function| Some((function, document.function_name(function)?)));
    match named.rev().find(|(_, (name, _))| words.contains(&format!("'{name}'"))) {
        Some((function, (_, name))) => Message::new(report(name, words), Some(document.function_range(function))),
        None => Message::new(report(first_name(document, input), words), None),
    }
}

fn crash(document: &Document, input: &LlcInput, output: &str, ending: &str) -> Message {
    let is_telling = |line: &&str| ["LLVM ERROR", "Assertion", "UNREACHABLE"].iter().any(|sign| line.contains(sign));
    let cause = lines(output).map(|line| line.content()).find(is_telling).unwrap_or(ending);
    Message::new(
        Diagnostic::new(&LLC_FAILED, first_name(document, input), format!("llc gave no verdict on this file: {cause}")),
        None,
    )
}

fn first_name(document: &Document, input: &LlcInput) -> TextRange {
    let name = document.function_name(document.parts()[input.part].functions.start);
    name.map_or(TextRange::empty(input.start), |(_, range)| range)
}

fn verifier_reports(document: &Document, input: &LlcInput, output: &str) -> Vec<Message> {
    let reports = bad_code::reports(output);
    let mut functions = document.parts()[input.part].functions.clone();
    let Some(first) = reports.first() else { return Vec::new() };
    let is_named = |&function: &usize| document.function_name(function).is_some_and(|it| it.0 == first.function);
    let Some(view) = functions.find(is_named).map(|function| document.view(function)) else {
        return Vec::new();
    };
    let log = Document::new(output, document.options.clone());
    let text = if log.function_count() > 0 { log.function_chunk(0).1.text.clone() } else { Default::default() };
    let origin = Origin { is_dumped: true, ..view.function.origin };
    let printed = Function::parse(text, view.function.subtarget.clone(), origin);
    let twins = Twins { printed: &printed, index: Index::new(&printed), own: &view.function };
    let locate = |report: &Report| {
        let (range, around) = twins.place(report).unwrap_or_else(|| {
            (view.function.syntax.name_range.unwrap_or_default(), TextRange::up_to(TextSize::of(view.text())))
        });
        let about = if report.instruction.is_none() { report.register.as_ref() } else { None };
        let words = [&report.message]
            .into_iter()
            .chain(&report.detail)
            .chain(about)
            .map(|it| it.trim_end_matches('.'))
            .join(": ");
        let message = format!("llc: {}", twins.renumbered(&words));
        Message::new(Diagnostic::new(&LLC_ERROR, range + view.start, message), Some(around + view.start))
    };
    reports.iter().take(MOST_REPORTS).map(locate).unique_by(|message| message.diagnostic.range).collect()
}

/// A function as `llc` printed it, and as the file has it.
struct Twins<'a> {
    printed: &'a Function,
    index: Index,
    own: &'a Function,
}

impl Twins<'_> {
    /// A token, and the instruction or block around it.
    fn place(&self, report: &Report) -> Option<(TextRange, TextRange)> {
        let Self { printed, index, own } = self;
        let range = places(printed, index, report, 0).0.first()?.range;
        let instr = if printed.instrs.len() == own.instrs.len() { printed.instrs_in(range).next() } else { None };
        let Some(instr) = instr else {
            let block = own.block_syntax(self.block(report.block?)?);
            return Some((block.label, block.range));
        };
        let by_range = || printed.operand_syntax(instr).iter().position(|operand| operand.range.contains_range(range));
        let operand = report.operand.or_else(by_range).and_then(|index| own.operand_syntax(instr).get(index));
        // A report on a register alone is about all of its life.
        let register = if report.instruction.is_none() { report.register.as_deref() } else { None };
        let life = register.and_then(|name| printed.vreg_named(name)).into_iter().flat_map(|vreg| printed.sites(vreg));
        let around =
            life.map(|site| own.instr_syntax(site.instr).range).fold(own.instr_syntax(instr).range, TextRange::cover);
        Some((operand.map_or(own.instr_syntax(instr).opcode, |operand| operand.range), around))
    }

    fn block(&self, position: u32) -> Option<BlockId> {
        self.own.blocks().nth(position as usize)
    }

    /// `words` with the file's own numbers.
    fn renumbered(&self, words: &str) -> String {
        let register = |name| {
            let site = self.printed.sites(self.printed.vreg_named(name)?).next()?;
            let operands = (site.instr.index() < self.own.instrs.len()).then(|| self.own.operands(site.instr))?;
            Some(self.own.vreg_name(operands.get(site.index as usize)?.reg()?.vreg()?).to_string())
        };
        let edits = tokens(words, 0).filter_map(|token| {
            let name = match token.kind {
                TokenKind::NumberedRegister => register(token.text)?,
                TokenKind::Block => format!("%{}", self.own.block_name(self.block(token.number()?)?)),
                _ => return None,
            };
            Some(TextEdit::replace(token.range(), name))
        });
        apply_edits(words, &edits.collect_vec())
    }
}
