//! What is a common subexpression and what only looks like one, what the hover says, and what the fix writes.

mod diagnostics;
mod fixes;
mod hovers;
