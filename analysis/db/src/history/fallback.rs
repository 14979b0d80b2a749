//! Where GlobalISel gave a function up, and SelectionDAG started again from the IR.

use mir_model::ids::InstrId;
use mir_syntax::{TextRange, TextSize, heading_properties};

use crate::Document;

/// Its fields are printings.
pub struct Fallback {
    /// The first that has failed.
    pub failed: usize,
    /// SelectionDAG's code, if the dump has it.
    pub selected: Option<usize>,
    pub culprit: Option<Culprit>,
}

pub struct Culprit {
    pub printing: usize,
    pub instr: InstrId,
    /// LLVM has named it. Otherwise it is inferred from what the pass left undone.
    pub is_named: bool,
}

impl Document {
    /// The fallback of which `printing` is a part, from the failure to SelectionDAG's code.
    pub fn fallback(&self, printing: usize) -> Option<Fallback> {
        let is_abandoned = |&printing: &usize| {
            let chunk = self.function_chunk(printing).1;
            heading_properties(&chunk.text).failed_isel || chunk.sections().body.is_none()
        };
        let last = Some(printing).filter(is_abandoned).or_else(|| self.previous(printing).filter(is_abandoned))?;
        let failed = std::iter::successors(Some(last), |&it| self.previous(it)).take_while(is_abandoned).last()?;
        if !heading_properties(&self.function_chunk(failed).1.text).failed_isel {
            return None;
        }
        let selected = std::iter::successors(Some(last), |&it| self.next(it)).find(|it| !is_abandoned(it));
        Some(Fallback { failed, selected, culprit: self.culprit(failed) })
    }

    fn culprit(&self, failed: usize) -> Option<Culprit> {
        let input = self.previous(failed);
        let start = input.map_or(TextSize::new(0), |it| self.function_chunk(it).0);
        let mut messages = self.isel_failures(TextRange::new(start, self.function_chunk(failed).0));
        let named = messages.find_map(|(start, failure)| {
            let (printing, instrs) = self.place_of_failure(failure, failure.range.start() + start)?;
            (printing == failed || Some(printing) == input).then(|| Culprit {
                printing,
                instr: instrs[0],
                is_named: true,
            })
        });
        named.or_else(|| {
            // A later pass has set its own property, and so hides which one failed.
            let pass = self.pass(failed);
            let view = self.view(failed);
            let is_first = input.is_some() && pass.credit != crate::document::printings::Credit::Shared
                || pass.title.starts_with("Legalizer");
            Some(Culprit {
                printing: failed,
                instr: view.function.failed_instr().filter(|_| is_first)?,
                is_named: false,
            })
        })
    }
}
