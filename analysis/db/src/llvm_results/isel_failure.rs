//! Puts each failure of GlobalISel in a log on the instruction that it names.

use mir_model::cancel::checkpoint;
use mir_model::ir::{InstrId, Instruction};
use mir_syntax::isel_failure::{Failure, failures};
use mir_syntax::{ChunkKind, TextRange, TextSize};

use super::printed::{Index, named_instrs};
use super::{ISEL_FAILED, Message};
use crate::legality::legal_nearby;
use crate::{Diagnostic, Document};

pub(super) fn messages(document: &Document) -> Vec<Message> {
    let message = |(start, failure): (TextSize, &Failure)| {
        checkpoint();
        let written = failure.range + start;
        let Some((function, instrs)) = document.place_of_failure(failure, written.start()) else {
            let words = format!("{}: {}", failure.reason, failure.instruction);
            return Message::new(Diagnostic::new(&ISEL_FAILED, written, words), None);
        };
        let view = document.view(function);
        let syntax = view.function.instr_syntax(instrs[0]);
        let mut words = format!("{}: `{}`", failure.reason, view.function.opcode_name(instrs[0]));
        if let Some(instr) = Instruction::new(&view.function, instrs[0]) {
            let cpu = view.function.subtarget.cpu();
            let guess = if view.function.has_known_features() { String::new() } else { format!("on {cpu}, ") };
            words.extend(legal_nearby(&instr).map(|nearby| format!("; {guess}{nearby}")));
        }
        Message {
            diagnostic: Diagnostic::new(&ISEL_FAILED, syntax.opcode + view.start, words)
                .with_related(written, "LLVM's message"),
            around: Vec::new(),
            other_places: instrs.len() - 1,
        }
    };
    document.isel_failures(document.range()).map(message).collect()
}

impl Document {
    /// Those in the text between functions that touches `range`, each with the offset that its range is relative to.
    pub(crate) fn isel_failures(&self, range: TextRange) -> impl Iterator<Item = (TextSize, &Failure)> {
        let logs = self.chunks_in(range).filter(|(_, chunk)| matches!(chunk.kind, ChunkKind::Text | ChunkKind::Banner));
        logs.flat_map(|(start, chunk)| {
            chunk.caches.isel_failures.get_or_init(|| failures(&chunk.text)).iter().map(move |it| (start, it))
        })
    }

    /// The printing and its likeliest instructions. The pass's input stands above the message and its output below,
    /// and only the output has an instruction that the pass has made itself.
    pub(crate) fn place_of_failure(&self, failure: &Failure, offset: TextSize) -> Option<(usize, Vec<InstrId>)> {
        let below = self.functions_in(TextRange::up_to(offset)).end;
        let neighbours = match &failure.function {
            Some(name) => {
                let named = self.named(Some(name));
                let at = named.partition_point(|&function| function < below);
                [named[..at].last().copied(), named.get(at).copied()]
            }
            None => [below.checked_sub(1), (below < self.function_count()).then_some(below)],
        };
        let matches = neighbours.into_iter().flatten().filter_map(|function| {
            let view = self.view(function);
            let (likeness, instrs) = named_instrs(&view.function, Index::of(&view), None, &failure.instruction, None)?;
            Some((likeness, function, instrs))
        });
        matches.min_by_key(|it| it.0).map(|(_, function, instrs)| (function, instrs.to_vec()))
    }
}
