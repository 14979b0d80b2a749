//! Writing a test: extracting a function from a dump, trimming a file, and the commands that run it.

mod commands;
mod extract;
mod llc_target;
mod simplify;

pub use commands::{PassUnderTest, TestCommands};
pub use llc_target::LlcTarget;

pub use self::simplify::Trim;
