//! `mir-lsp graph`: one function's control-flow graph, as DOT or SVG.

mod columns;
mod dot;
mod placement;
mod style;
mod svg;

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use super::batch::{self, Output};
use super::input::{self, Selection, Source};
use super::{Environment, Status};

/// The most that is drawn as SVG. The help and docs/reference/commands.md state these too.
const MAX_BLOCKS: usize = 1000;
const MAX_EDGES: usize = 2000;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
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
        let function = choose(source, &args.selection)?;
        Ok(Output { text: draw(source, function, args.format).with_context(|| source.name())?, ..Output::default() })
    })
}

fn draw(source: &Source, function: usize, format: Format) -> anyhow::Result<String> {
    let document = &source.document;
    let Format::Svg = format else {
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

/// In a dump, the last printing of those selected.
fn choose(source: &Source, selection: &Selection) -> anyhow::Result<usize> {
    let selected = selection.apply(source)?;
    if let Some(choices) = source.document.choices_among(&selected) {
        bail!("{}: choose with --function among {choices}", source.name());
    }
    selected.last().copied().with_context(|| format!("{}: there is no machine function", source.name()))
}
