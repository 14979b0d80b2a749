//! `mir-lsp describe`: extracts the descriptions of the user's LLVM.

use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Status, output};
use crate::llvm::Llvm;
use crate::llvm::describe::{Described, Event, describe};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this architecture, such as x86, aarch64, riscv or amdgcn; may be repeated
    #[arg(long, value_name = "NAME")]
    arch: Vec<String>,
    /// Leave out the instructions' assembly, which takes most of the time
    #[arg(long)]
    no_assembly: bool,
}

pub(super) fn run(args: &Args, llvm: Option<&Llvm>) -> anyhow::Result<Status> {
    let llvm = llvm.context("name the LLVM to describe with --llvm DIR")?;
    let bar = ProgressBar::new(0).with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed}")?);
    bar.enable_steady_tick(Duration::from_secs(1));
    let described = describe(llvm, &args.arch, !args.no_assembly, |event| match event {
        Event::Stage(title, steps) => {
            bar.suspend(|| eprintln!("{title}"));
            bar.reset();
            bar.set_length(steps as u64);
        }
        Event::Step => bar.inc(1),
        Event::Lack(lack) => bar.suspend(|| output::warn(lack)),
    });
    bar.finish_and_clear();
    let Described { version, architectures, store } = described?;
    output::write_stdout(&format!(
        "Described LLVM {version} for {}, in {}\n",
        architectures.join(", "),
        store.display()
    ))?;
    Ok(Status::Clean)
}
