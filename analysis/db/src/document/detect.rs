//! Chooses each function's triple, CPU and features, and remembers why.
//!
//! The triple comes from the options, the first `RUN:` line that calls `llc`, the IR module, or the names that the
//! functions use, in that order. A function's `target-cpu` attribute beats `-mcpu`, and the options beat both
//! in files of the architecture that has their CPU.

use itertools::Itertools;
use mir_model::ir::{FramePointer, Origin};
use mir_model::target::{self, Sample, Target};
use mir_syntax::lit::RunLine;
use mir_syntax::statement::{lex, statements};
use mir_syntax::{TextRange, TokenKind};

use super::stage::{awaits_combiner, skips_legality_check, stage};
use super::{Chunk, Document, Part, Setup};

/// Inference reads this many instructions, which is enough to tell any two targets apart.
const SAMPLED_LINES: usize = 2000;
/// It reads this many of each function in a log, to tell whether the function has another target than the rest.
const SAMPLED_LINES_OF_ONE: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Setting,
    RunLine,
    Module,
    Attribute,
    Names,
    Default,
}

#[derive(Clone)]
pub struct FileTarget {
    /// Empty if nothing tells.
    pub triple: String,
    pub source: Source,
}

pub struct FunctionTarget {
    pub setup: Setup,
    pub cpu_source: Source,
    pub features: String,
}

pub fn file_target(document: &Document, part: &Part) -> FileTarget {
    let of_module = || document.module(part).and_then(|(.., module)| module.triple.clone());
    let inferred = || {
        let chunks = part.functions.clone().map(|function| &**document.function_chunk(function).1);
        document.options.targets.infer(&sample(chunks, SAMPLED_LINES))
    };
    let (triple, source) = (document.options.triple.clone().map(|triple| (triple, Source::Setting)))
        .or_else(|| Some((run_triple(document, part.run_lines.first()?, of_module())?, Source::RunLine)))
        .or_else(|| Some((of_module()?, Source::Module)))
        .or_else(|| Some((inferred()?.to_owned(), Source::Names)))
        .unwrap_or((String::new(), Source::Default));
    FileTarget { triple, source }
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

pub fn function_target(document: &Document, function: usize) -> FunctionTarget {
    let part = document.part_of(function);
    let file = document.file_target(part);
    let chunk = document.function_chunk(function).1;
    let targets = &document.options.targets;
    // One stream may hold the output of two compilers, as for a GPU and its host.
    let may_differ = chunk.kind.is_dumped() && matches!(file.source, Source::Names | Source::Default);
    let own = || targets.infer_other(&file.triple, &sample([&**chunk].into_iter(), SAMPLED_LINES_OF_ONE));
    let own = may_differ.then(|| chunk.caches.own_triple.get((file.triple.clone(), targets.clone()), own)).flatten();
    choose(document, function, own.unwrap_or(&file.triple), part.run_lines.first())
}

/// The function's target under one of the file's `RUN:` lines.
pub(crate) fn run_target(document: &Document, function: usize, run: &RunLine) -> FunctionTarget {
    let part = document.part_of(function);
    let of_module = document.module(part).and_then(|(.., module)| module.triple.clone());
    let triple = document.options.triple.clone().or_else(|| run_triple(document, run, of_module));
    choose(document, function, triple.as_ref().unwrap_or(&document.file_target(part).triple), Some(run))
}

/// The function's other targets, under the later `RUN:` lines that are meant to pass.
pub(crate) fn other_targets(document: &Document, function: usize) -> Vec<FunctionTarget> {
    let part = document.part_of(function);
    let mut found: Vec<FunctionTarget> = Vec::new();
    for &position in &part.other_runs {
        let next = run_target(document, function, &part.run_lines[position]);
        let is_same = |known: &Setup| known.subtarget == next.setup.subtarget;
        if !is_same(&document.setup(function)) && !found.iter().any(|known| is_same(&known.setup)) {
            found.push(next);
        }
    }
    found
}

fn choose(document: &Document, function: usize, triple: &str, run: Option<&RunLine>) -> FunctionTarget {
    let options = &document.options;
    let part = document.part_of(function);
    let chunk = document.function_chunk(function).1;
    let attributes =
        document.module(part).and_then(|(.., module)| Some(module.attributes(module.global(chunk.name()?.0)?)));
    let has_attributes = attributes.is_some() || !chunk.kind.is_dumped();
    let attributes = attributes.unwrap_or_default();
    // Settings hold for every open file, so what belongs to another architecture is passed over.
    let applies = |has: fn(&Target, &str) -> bool, name: &str| {
        options.targets.for_triple(triple).is_some_and(|target| has(target, name))
            || !options.targets.iter().any(|target| has(target, name))
    };
    let implied = target::implied_cpu(triple);
    let named = [
        (options.cpu.as_deref().filter(|cpu| *cpu == "generic" || applies(Target::has_cpu, cpu)), Source::Setting),
        (attributes.get("target-cpu"), Source::Attribute),
        (run.and_then(|run| run.cpu.as_deref()), Source::RunLine),
        (implied.as_deref(), document.file_target(part).source),
    ];
    let first = named.into_iter().find(|(cpu, _)| cpu.is_some_and(|cpu| !cpu.is_empty()));
    let (cpu, cpu_source) = first.unwrap_or((None, Source::Default));
    // The attributes' features and tuning describe the CPU that they name, so they go with it.
    let (tune, own_features) = match named[0].0 {
        Some(_) => (None, None),
        None => (attributes.get("tune-cpu"), attributes.get("target-features")),
    };
    let pinned = options.features.iter().flat_map(|list| list.split(',')).filter(|it| applies(Target::has_feature, it));
    let lists = own_features.into_iter().chain(run.map(|run| run.features.as_str())).chain(pinned);
    let features = lists.filter(|list| !list.is_empty()).join(",");
    let subtarget = options.targets.subtarget(triple, cpu, tune, &features);
    // A compiler wrote a dump, so where that disagrees with the description, the compiler is another.
    let is_presumed_other = chunk.kind.is_dumped() && options.llvm_version.is_none();
    let is_other_version = is_presumed_other || document.version_evidence(part).is_some();
    let is_stated = !matches!(document.file_target(part).source, Source::Names | Source::Default);
    let has_known_abi = is_stated && !run.is_some_and(|run| run.shapes_frame);
    let waits = subtarget.target().arch().waits(&subtarget);
    let [has_waits, has_wait_states] = waits.map_or([None; 2], |waits| stage(document, function, run, &*waits));
    let origin = Origin {
        has_waits,
        has_wait_states,
        is_dumped: chunk.kind.is_dumped(),
        is_optnone: attributes.has("optnone"),
        is_other_version,
        has_known_abi,
        has_known_features: is_stated && (!chunk.kind.is_dumped() || cpu_source != Source::Default),
        awaits_legalizer: run.is_some_and(|run| run.passes.iter().any(|pass| pass == "legalizer")),
        awaits_combiner: awaits_combiner(document, function, run, subtarget.target()),
        skips_legality_check: run.is_some_and(skips_legality_check),
        frame_pointer: match attributes.get("frame-pointer") {
            None | Some("none") => FramePointer::Free,
            Some("non-leaf" | "non-leaf-no-reserve") => FramePointer::WithCalls,
            Some(_) => FramePointer::Always,
        },
        launch: has_attributes.then(|| subtarget.target().arch().launch(&attributes)),
    };
    FunctionTarget { setup: Setup { subtarget, options: options.clone(), origin }, cpu_source, features }
}

fn sample<'a>(chunks: impl Iterator<Item = &'a Chunk> + Clone, most_lines: usize) -> Sample<'a> {
    let code = |chunk: &'a Chunk| mir_syntax::lines(&chunk.text).filter_map(|line| chunk.sections().code(line));
    let lines = chunks.clone().flat_map(code).filter(|line| !line.content().starts_with(';'));
    let lines = lines.take(most_lines).map(lex).collect_vec();
    let mut sample = Sample::default();
    for line in &lines {
        let opcodes = statements(line).filter_map(|statement| Some(statement.0[statement.opcode()?].range()));
        let opcodes = opcodes.filter_map(|range| Some(line.iter().find(|token| token.range() == range)?.text));
        sample.opcodes.extend(opcodes.filter(|name| name.contains(|c: char| c.is_ascii_uppercase())));
        let registers = line.iter().filter(|token| token.kind == TokenKind::PhysicalRegister);
        sample.registers.extend(registers.map(|token| &token.text[1..]));
    }
    let frame = |chunk: &'a Chunk| Some(&chunk.text[TextRange::up_to(chunk.sections().body?.start())]);
    sample.has_argument_at_4 =
        chunks.take(most_lines).filter_map(frame).any(|it| it.contains("fixed, at location [SP+4]"));
    sample
}
