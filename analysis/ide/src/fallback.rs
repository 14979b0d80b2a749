//! A fallback from GlobalISel to SelectionDAG, in words.

use mir_db::history::Fallback;

use crate::{Document, Links};

/// `GlobalISel failed in legalizer on G_FREM (line 23); SelectionDAG took over`
pub(crate) fn fallback_caption(document: &Document, fallback: &Fallback) -> String {
    let mut text = format!("GlobalISel failed in {}", document.pass(fallback.failed).name);
    if let Some(culprit) = &fallback.culprit {
        let view = document.view(culprit.printing);
        let lead = if culprit.is_named { " on" } else { ", probably on" };
        text += &format!("{lead} {} ({})", view.function.opcode_name(culprit.instr), view.line_name(culprit.instr));
    }
    text.extend(fallback.selected.map(|_| "; SelectionDAG took over"));
    text
}
