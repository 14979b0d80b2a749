//! A language server and a command line for LLVM Machine IR.
//!
//! The library is internal to the `mir-lsp` program and has no stable interface.
#![doc(hidden)]

mod cli;
mod cores;
mod files;
mod heap;
mod interruption;
mod llvm;
mod lsp;
mod programs;
mod settings;
#[cfg(test)]
mod settings_manual;

use std::process::ExitCode;

/// Runs the command of the process's arguments.
pub fn run() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("MIR_LSP_LOG", "warn,tower_lsp=error")).init();
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    mir_db::contain_panics();
    let status = cli::run();
    interruption::clean_up();
    status
}
