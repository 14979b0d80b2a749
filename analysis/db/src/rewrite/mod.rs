//! The changes that users can ask for in a function.

pub mod cse;
mod rename;
pub mod renumber;
mod rounds;

pub use rounds::{Fixed, Fixer, Shortfall};
