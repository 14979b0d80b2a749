//! The changes that users can ask for in a function.

pub mod combine;
pub mod cse;
pub mod domains;
pub mod hoist;
mod rename;
pub mod renumber;
mod rounds;

pub use rounds::{Fixed, Fixer, Shortfall, StaleChecks};
