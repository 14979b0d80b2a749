//! `mir-lsp extract`: one printing of a dump, as a `.mir` file.

use std::path::PathBuf;

use anyhow::{anyhow, bail, ensure};

use super::batch::{self, Output};
use super::input::Selection;
use super::{Environment, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Take the pass's input and not its output, with a RUN line that runs the pass
    #[arg(long, requires = "pass")]
    before: bool,
    /// The output of llc -print-after-all or a fragment of it, or - for standard input. Without --pass, the last printing is taken
    dump: PathBuf,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    ensure!(!args.dump.is_dir(), "{} is a folder; name one dump", args.dump.display());
    batch::for_each_file(std::slice::from_ref(&args.dump), environment, |source| {
        let document = &source.document;
        let file = source.name();
        let chosen = args.selection.apply(source)?;
        if let Some(choices) = document.choices_among(&chosen) {
            bail!("{file}: choose one of {choices} with --function");
        }
        let function = *chosen.last().ok_or_else(|| anyhow!("{file} holds no machine function"))?;
        if let Some(pass) = &args.selection.pass {
            ensure!(chosen.len() == 1, "{file}: `{pass}` runs {} times; choose one, as in `{pass},0`", chosen.len());
        }
        let text = document.extract(function, args.before).map_err(|reason| anyhow!("{file}: {reason}"))?;
        Ok(Output { text, is_exact: !std::io::IsTerminal::is_terminal(&std::io::stdout()), ..Output::default() })
    })
}
