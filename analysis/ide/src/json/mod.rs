//! Every JSON shape that the commands print and the protocol extensions send. Programs rely on them, so a field keeps
//! its name and its meaning for good.

mod analyze;
mod behaviour;
mod code;
mod diff;
mod time;
mod views;

pub use analyze::*;
pub use behaviour::*;
pub use code::*;
pub use diff::*;
pub use time::*;
pub use views::*;
