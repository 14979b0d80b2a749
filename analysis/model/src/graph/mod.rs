//! Algorithms on a control-flow graph. They see only edges, and keep their own stacks.

mod cfg;
mod components;
mod cycles;
mod dominators;
mod frequency;
mod joins;
mod probability;
mod search;
#[cfg(test)]
mod tests;

pub use cfg::Cfg;
pub use components::for_each_component;
pub use cycles::{CycleId, Cycles};
pub use dominators::Dominators;
pub use frequency::{Precision, frequencies};
pub use probability::probabilities;

pub use self::joins::JoinFinder;
