//! Drives the real `mir-lsp` binary: a strict client for the protocol, and a runner for the commands.

mod binary;
mod client;
mod file;
mod tools;

pub use binary::{Run, binary, run, run_in, summary, workspace};
pub use client::{Client, full_capabilities};
pub use file::{File, x86_function};
pub use tools::{attempt, on_every_core, require, tool};
