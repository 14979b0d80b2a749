//! What is a repeat and what only looks like one, what the hover says, and what the fix writes.

mod findings;
mod fixes;
mod hovers;
