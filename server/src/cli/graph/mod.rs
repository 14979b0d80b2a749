//! `mir-lsp graph`: one function's control-flow graph, as DOT or SVG.

mod columns;
mod dot;
mod placement;
mod style;
mod svg;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use itertools::Itertools;
use mir_ide::wording::list;

use super::batch::{self, Output};
use super::input::{self, Source};
use super::{Environment, Status};

/// The most that is drawn as SVG. The help and docs/editors.md state these too.
const MAX_BLOCKS: usize = 1000;
const MAX_EDGES: usize = 2000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The function to draw, if the file has several
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// In a dump, the last printing whose banner has this text, instead of the last of all
    #[arg(long, value_name = "TEXT")]
    pass: Option<String>,
    #[arg(long, default_value = "dot")]
    format: Format,
    /// A file, or - for standard input
    path: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For Graphviz, of any size
    Dot,
    /// A picture, of up to 1000 blocks and 2000 edges
    Svg,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    ensure!(input::is_stdin(&args.path) || !args.path.is_dir(), "{} is a folder; name one file", args.path.display());
    batch::for_each_file(std::slice::from_ref(&args.path), environment, |source| {
        Ok(Output { text: draw(source, args).with_context(|| source.name())?, ..Output::default() })
    })
}

fn draw(source: &Source, args: &Args) -> anyhow::Result<String> {
    let document = &source.document;
    let function = choose(source, args)?;
    let Format::Svg = args.format else {
        return Ok(dot::render(&mir_ide::flow_graph(document, function, |offset| source.line_of(offset))));
    };
    let (blocks, edges) = document.cfg_size(function);
    ensure!(
        blocks <= MAX_BLOCKS && edges <= MAX_EDGES,
        "the function has {blocks} blocks and {edges} edges, and SVG is limited to {MAX_BLOCKS} and {MAX_EDGES}; \
         use --format dot"
    );
    let graph = mir_ide::flow_graph(document, function, |offset| source.line_of(offset));
    let levels = placement::place(&graph).context("the function is too tangled for SVG; use --format dot")?;
    Ok(svg::render(&graph, &levels))
}

fn choose(source: &Source, args: &Args) -> anyhow::Result<usize> {
    let document = &source.document;
    let name = |function| document.function_name(function).map_or("", |(name, _)| name);
    ensure!(document.function_count() > 0, "there is no machine function");
    let mut named = document.functions_named(args.function.as_deref()).map_err(anyhow::Error::msg)?;
    let names = || named.iter().map(|&function| name(function));
    ensure!(names().all_equal(), "choose with --function among {}", listed(names().map(str::to_owned)));
    if let Some(text) = &args.pass {
        ensure!(document.is_dump(), "--pass needs a dump");
        let passes = listed(named.iter().filter_map(|&function| document.pass_name(function)));
        // The banner has the pass's argument, such as `machine-cse`, as well as its name.
        let banner = |function| source.text[document.function_range(function)].lines().next().unwrap_or_default();
        named.retain(|&function| banner(function).to_lowercase().contains(&text.to_lowercase()));
        ensure!(!named.is_empty(), "no pass matches `{text}` among {passes}");
    }
    Ok(named[named.len() - 1])
}

fn listed(names: impl Iterator<Item = String>) -> String {
    list(names.unique().map(|name| format!("`{name}`")).collect_vec().iter())
}
