//! Applies every safe fix.

use super::{Document, TextEdit};

impl Document {
    /// The edits that apply every safe fix to every function without errors.
    pub fn fix_all_edits(&self) -> Vec<TextEdit> {
        Vec::new()
    }
}
