//! `mir-lsp fix`.

use super::{Environment, Status};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: &Args, _environment: &Environment) -> anyhow::Result<Status> {
    anyhow::bail!("this command is not built")
}
