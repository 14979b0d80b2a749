//! A language server and a command line for LLVM Machine IR.

mod cli;
mod files;
mod heap;
mod interruption;
mod line_diff;
mod llvm;
mod lsp;
mod programs;
mod settings;
#[cfg(test)]
mod settings_manual;

use std::process::ExitCode;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("MIR_LSP_LOG", "warn,tower_lsp=error")).init();
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    let status = cli::run();
    programs::end_all();
    status
}
