//! `mir-lsp simplify`: trims a test.

use mir_db::{Shortfall, Trim};

use super::batch::Output;
use super::input::Source;
use super::output::printable;
use super::{Environment, Status, rewrite};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Also take out references to the IR, metadata, attributes and most of the module; later passes may then make other code
    #[arg(long)]
    drop_ir: bool,
    #[command(flatten)]
    files: rewrite::Args,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    let trim = if args.drop_ir { Trim::Ir } else { Trim::Unread };
    rewrite::run(&args.files, environment, "nothing to trim", |source| trimmed(source, trim))
}

fn trimmed(source: &Source, trim: Trim) -> (String, Output) {
    let name = source.name();
    match source.document.simplified(trim) {
        Ok(text) if text == *source.text => (text, Output::default()),
        Ok(text) => {
            let [before, after] = [&*source.text, &text].map(|text| mir_syntax::lines(text).count());
            let has_checks = source.document.test_commands().is_some_and(|test| test.has_checks);
            let advice = if has_checks { "; its check lines may need updating" } else { "" };
            (text, Output { notes: format!("{name}: from {before} lines to {after}{advice}\n"), ..Output::default() })
        }
        Err(shortfall) => {
            let place = match &shortfall {
                Shortfall::Invalid(error) => format!(":{}", source.line_of(error.range.start())),
                _ => String::new(),
            };
            let notes = format!("{name}{place}: left alone, as {}\n", printable(&shortfall.why_untrimmed()));
            (source.text.to_string(), Output { status: Status::Found, notes, ..Output::default() })
        }
    }
}
