//! Chooses each function's triple, CPU and features, and remembers why.
//!
//! The triple comes from the options, the first `RUN:` line that calls `llc`, the IR module, or the names that the
//! functions use, in that order. A function's `target-cpu` attribute beats `-mcpu`, and the options beat both.

use itertools::Itertools;
use mir_syntax::statement::{lex, statements};
use mir_syntax::{RunLine, TextRange, TokenKind};

use super::{Chunk, Document, Setup};

/// Inference reads this many instructions, which is enough to tell any two targets apart.
const SAMPLED_LINES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Setting,
    RunLine,
    Module,
    Attribute,
    Names,
    Default,
}

pub(crate) struct FileTarget {
    /// Empty if nothing tells.
    pub(crate) triple: String,
    pub(crate) source: Source,
    /// With its range in the document.
    pub(crate) run_line: Option<RunLine>,
}

pub(crate) struct FunctionTarget {
    pub(crate) setup: Setup,
    pub(crate) cpu_source: Source,
    pub(crate) features: String,
}

pub(crate) fn file_target(document: &Document) -> FileTarget {
    let run_line =
        document.chunks().take(if document.is_dump() { 0 } else { usize::MAX }).find_map(|(start, chunk)| {
            chunk.run_lines().first().map(|run| RunLine { range: run.range + start, ..run.clone() })
        });
    let of_module = || document.module().and_then(|(.., module)| module.triple.clone());
    let (triple, source) = (document.options.triple.clone().map(|triple| (triple, Source::Setting)))
        .or_else(|| Some((run_triple(document, run_line.as_ref()?, of_module())?, Source::RunLine)))
        .or_else(|| Some((of_module()?, Source::Module)))
        .or_else(|| Some((infer(document)?.to_owned(), Source::Names)))
        .unwrap_or((String::new(), Source::Default));
    FileTarget { triple, source, run_line }
}

/// `-march` replaces the architecture of the triple, and keeps the rest.
fn run_triple(document: &Document, run: &RunLine, of_module: Option<String>) -> Option<String> {
    let Some(march) = &run.march else { return run.triple.clone() };
    let targets = &document.options.targets;
    let named = targets.triple_for_march(march).unwrap_or(march);
    let arch = named.split('-').next().unwrap_or(named);
    Some(match run.triple.clone().or(of_module) {
        Some(triple) if triple.starts_with(arch) => triple,
        Some(triple) => format!("{arch}-{}", triple.split_once('-').map_or("", |(_, rest)| rest)),
        None => named.to_owned(),
    })
}

pub(crate) fn function_target(document: &Document, chunk: &Chunk) -> FunctionTarget {
    let file = document.file_target();
    choose(document, chunk, &file.triple, file.run_line.as_ref())
}

/// The function's target under one of the file's `RUN:` lines.
pub(crate) fn run_target(document: &Document, chunk: &Chunk, run: &RunLine) -> FunctionTarget {
    let of_module = document.module().and_then(|(.., module)| module.triple.clone());
    let triple = document.options.triple.clone().or_else(|| run_triple(document, run, of_module));
    choose(document, chunk, triple.as_ref().unwrap_or(&document.file_target().triple), Some(run))
}

fn choose(document: &Document, chunk: &Chunk, triple: &str, run: Option<&RunLine>) -> FunctionTarget {
    let options = &document.options;
    let attributes =
        document.module().and_then(|(.., module)| Some(module.attributes(module.global(chunk.name()?.0)?)));
    let attributes = attributes.unwrap_or_default();
    let named = [
        (options.cpu.as_deref(), Source::Setting),
        (attributes.cpu.as_deref(), Source::Attribute),
        (run.and_then(|run| run.cpu.as_deref()), Source::RunLine),
    ];
    let first = named.into_iter().find(|(cpu, _)| cpu.is_some_and(|cpu| !cpu.is_empty()));
    let (cpu, cpu_source) = first.unwrap_or((None, Source::Default));
    // The attributes' features and tuning describe the CPU that they name, so they go with it.
    let (tune, own_features) = match cpu_source {
        Source::Setting => (None, None),
        _ => (attributes.tune_cpu.as_deref(), attributes.features.as_deref()),
    };
    let lists = [own_features, run.map(|run| run.features.as_str()), options.features.as_deref()];
    let features = lists.into_iter().flatten().filter(|list| !list.is_empty()).join(",");
    let subtarget = options.targets.subtarget(triple, cpu, tune, &features);
    let setup = Setup { subtarget, options: options.clone(), is_optnone: attributes.is_optnone };
    FunctionTarget { setup, cpu_source, features }
}

fn infer(document: &Document) -> Option<&'static str> {
    let chunks = (0..document.function_count()).map(|function| document.function_chunk(function).1);
    let lines = chunks.flat_map(|chunk| mir_syntax::lines(&chunk.text).filter_map(|line| chunk.sections().code(line)));
    let sample: Vec<_> = lines.filter(|line| !line.content().starts_with(';')).take(SAMPLED_LINES).map(lex).collect();
    let names = sample.iter().flat_map(|line| statements(line)).filter_map(|it| Some(it.0[it.opcode()?].text));
    let opcodes = names.filter(|name| name.contains(|c: char| c.is_ascii_uppercase())).collect_vec();
    let registers = sample.iter().flatten().filter(|token| token.kind == TokenKind::PhysicalRegister);
    document.options.targets.infer(&opcodes, &registers.map(|token| &token.text[1..]).collect_vec())
}

impl FileTarget {
    /// Where the choice is written, in the document.
    pub(crate) fn range(&self) -> Option<TextRange> {
        (self.source == Source::RunLine).then_some(self.run_line.as_ref()?.range)
    }
}
