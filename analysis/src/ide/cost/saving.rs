//! What a fix does to the function's time, for its title. It is measured on the edited text, as the delta will be.

use super::report::time_delta;
use super::wording;
use crate::diagnostic::apply_edits;
use crate::ide::{Fix, TextEdit, View};
use crate::ir::Function;
use crate::passes::Facts;
use crate::passes::cost::{Change, Region};

/// The part of a fix that one of LLVM's passes would make by itself.
pub(in crate::ide) struct ByLlvm {
    pub(in crate::ide) pass: &'static str,
    pub(in crate::ide) edits: Vec<TextEdit>,
}

impl View<'_> {
    /// A quick fix whose title gives the change in the text as it stands.
    pub(in crate::ide) fn timed_fix(&self, title: &str, edits: Vec<TextEdit>, by_llvm: &ByLlvm) -> Fix {
        let note = if by_llvm.edits == edits { format!("; {} would do so too", by_llvm.pass) } else { String::new() };
        Fix { title: format!("{title} ({}{note})", self.change_between(&[], &edits)), edits }
    }

    /// A fix whose title gives only what it gains over LLVM.
    pub(in crate::ide) fn net_fix(&self, title: &str, edits: Vec<TextEdit>, by_llvm: &ByLlvm) -> Fix {
        let note = match &by_llvm.edits[..] {
            [] => self.change_between(&[], &edits),
            all if all == edits => format!("no gain: {} would do so too", by_llvm.pass),
            some => format!("{} beyond {}", self.change_between(some, &edits), by_llvm.pass),
        };
        Fix { title: format!("{title} ({note})"), edits }
    }

    fn change_between(&self, old: &[TextEdit], new: &[TextEdit]) -> String {
        let [old, new] = [old, new].map(|edits| {
            if edits.is_empty() {
                return self.costs();
            }
            let text = apply_edits(self.text(), edits).into();
            let function = Function::parse(text, self.function.subtarget.clone(), self.function.origin);
            Facts::new(function, self.options.clone()).costs().clone()
        });
        let whole = Region::Function;
        let times = old.time(whole).zip(new.time(whole));
        let change = Change { old: old.total(whole), new: new.total(whole), times, is_matched: true };
        match time_delta(&change) {
            Some(delta) if delta.cycles == 0.0 && change.size_delta() != 0 => {
                wording::counts(&change).take(1).collect()
            }
            _ => wording::delta_with_unit(&change, whole),
        }
    }
}
