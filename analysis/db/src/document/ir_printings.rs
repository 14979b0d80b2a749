//! Where a document has the LLVM IR of each function: in its module, or in the printings that precede the machine code.

use mir_syntax::record::Record;
use mir_syntax::{ChunkKind, TextRange, TextSize, ir_printing, line_at};
use rustc_hash::FxHashMap;

use super::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IrPrinting {
    /// Where its chunk starts, which is at its banner.
    pub(crate) start: TextSize,
    /// In the document.
    pub(crate) range: TextRange,
    /// A loop pass prints only its loop.
    pub(crate) is_whole: bool,
}

impl Document {
    /// Those that lead up to the first printing of `function`, in order.
    pub(crate) fn ir_printings(&self, function: usize) -> &[IrPrinting] {
        let Some(((name, _), first)) = self.function_name(function).zip(self.printings(function).next()) else {
            return &[];
        };
        let all = self.ir_index().get(name).map_or(&[][..], Vec::as_slice);
        let named = self.same_named(first);
        let earlier = named[..named.partition_point(|&other| other < first)].last();
        let above = |function: usize| all.partition_point(|it| it.start < self.function_chunk(function).0);
        &all[earlier.map_or(0, |&it| above(it))..above(first)]
    }

    /// The first machine printing of the function whose IR stands at `offset`. A banner goes with the function below it.
    pub fn function_of_ir(&self, offset: TextSize) -> Option<usize> {
        let (start, chunk) =
            self.is_dump().then(|| self.chunk_at(offset)).filter(|it| it.1.kind == ChunkKind::Banner)?;
        let defined = chunk.caches.ir_definitions.get_or_init(|| ir_printing::definitions(&chunk.text));
        let (name, _) = defined.iter().find(|(_, range)| offset - start <= range.end()).or(defined.last())?;
        self.named(Some(name)).iter().copied().find(|&function| self.function_chunk(function).0 > start)
    }

    /// The text of the chunk that has the function's latest IR, where that starts, and the definition's range in it from
    /// its parameters on.
    pub(crate) fn ir_definition(&self, function: usize) -> Option<(TextSize, &str, TextRange)> {
        let name = self.function_name(function)?.0;
        if let Some(last) = self.ir_printings(function).iter().rfind(|it| it.is_whole) {
            let (start, chunk) = self.chunk_at(last.start);
            return Some((start, &chunk.text, ir_printing::from_parameters(&chunk.text, last.range - start)?));
        }
        let (start, chunk, module) = self.module(self.part_of(function))?;
        Some((start, &chunk.text, module.global(name)?.definition?))
    }

    /// The text at `range`, which lies in one chunk.
    pub fn text_at(&self, range: TextRange) -> &str {
        let (start, chunk) = self.chunk_at(range.start());
        &chunk.text[range - start]
    }

    fn ir_index(&self) -> &FxHashMap<String, Vec<IrPrinting>> {
        self.layout().ir_printings.get_or_init(|| {
            let mut index = FxHashMap::<String, Vec<_>>::default();
            // The old pass manager does not name a loop's function, but has just printed it.
            let mut latest = None;
            let banners = self.chunks().filter(|(_, it)| it.kind == ChunkKind::Banner && !Record::starts(&it.text));
            for (start, chunk) in banners {
                for (name, range) in chunk.caches.ir_definitions.get_or_init(|| ir_printing::definitions(&chunk.text)) {
                    index.entry(name.clone()).or_default().push(IrPrinting {
                        start,
                        range: range + start,
                        is_whole: true,
                    });
                    latest = Some(&**name);
                }
                let banner = line_at(&chunk.text, 0.into()).text;
                let named = banner.split_once(" in function ").map(|(_, rest)| rest.trim_end_matches([' ', '*']));
                if let Some(name) = named.or(latest).filter(|_| ir_printing::is_of_loop(&chunk.text)) {
                    let range = TextRange::at(start, TextSize::of(&*chunk.text));
                    index.entry(name.to_owned()).or_default().push(IrPrinting { start, range, is_whole: false });
                }
            }
            index
        })
    }
}
