//! Which variable of the source a register or a spill slot holds, and which variables a pass has lost.
//!
//! As in LLVM's `InstrRefBasedLDV`, a debug instruction names a value and not a place, so the name follows the value
//! through copies and spills. [`values`] numbers the values, and [`names`] names them.

mod lost;
mod moves;
mod names;
mod owners;
mod values;

pub use lost::{Loss, Lost, losses};
pub use names::{Name, Names};
pub use owners::slot_owners;
pub use values::Value;
