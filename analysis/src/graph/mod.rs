//! Algorithms on a control-flow graph. They see only edges, and keep their own stacks.

mod cfg;
mod cycles;
mod dominators;
mod frequency;
mod joins;
mod probability;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use self::joins::JoinFinder;
pub(crate) use cfg::Cfg;
pub(crate) use cycles::{CycleId, Cycles};
pub(crate) use dominators::Dominators;
pub(crate) use frequency::{Precision, frequencies};
pub(crate) use probability::probabilities;
