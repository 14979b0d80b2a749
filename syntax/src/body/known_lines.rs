//! Takes the lines that a pass left alone from the printing before it.
//!
//! A pass changes few lines but many blocks, and a slot index moves every line by another distance. So unlike an
//! [edit](super::reuse), this goes line by line. A line without braces is parsed alike wherever it stands.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::grammar::Statement;
use super::reuse::{Parsed, Shift, append};
use super::salvage::Mark;
use super::{Body, here};
use crate::TextRange;
use crate::ast::{Block, BlockFlags, Function, Instr};
use crate::lines::Line;

/// Where the parts of one line of a dump have gone. It holds a comment, one whole statement, or both.
#[derive(Clone, Debug)]
pub(crate) struct ParsedLine {
    /// Without its indentation.
    text: TextRange,
    is_indented: bool,
    comment: Option<TextRange>,
    /// With the range of its tokens.
    statement: Option<(Statement, TextRange)>,
    /// The position of its block or instruction, or those of its list's items.
    items: Range<u32>,
    references: Range<u32>,
    attachments: Range<u32>,
}

/// A line of the old printing, and the way to its new place.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    old: &'a Function,
    line: &'a ParsedLine,
    shift: Shift,
}

pub(crate) struct KnownLines<'a> {
    old: Parsed<'a>,
    /// Most lines follow the one that they followed before.
    next: usize,
    /// How often one did not.
    misses: usize,
    by_text: OnceCell<FxHashMap<&'a str, usize>>,
}

/// Up to this many, a missed line is only looked for in the next few, since an index of all lines costs more than that.
const FEW_MISSES: usize = 48;
const NEXT_FEW: usize = 8;

impl<'a> KnownLines<'a> {
    /// Returns `None` if other output runs through `old`, since that leaves marks on the lines around it.
    pub(crate) fn new(old: Parsed<'a>) -> Option<Self> {
        old.function.stray_lines.is_empty().then(|| Self { old, next: 0, misses: 0, by_text: OnceCell::new() })
    }

    pub(crate) fn find(&mut self, line: Line<'_>) -> Option<Known<'a>> {
        let Parsed { text, function } = self.old;
        let wanted = line.text.trim_ascii_start();
        let index = || function.lines.iter().map(|it| &text[it.text]).zip(0..).collect();
        if function.lines.get(self.next).is_none_or(|it| text[it.text] != *wanted) {
            self.misses += 1;
            self.next = if self.misses <= FEW_MISSES {
                self.next + function.lines[self.next..].iter().take(NEXT_FEW).position(|it| text[it.text] == *wanted)?
            } else {
                *self.by_text.get_or_init(index).get(wanted)?
            };
        }
        let found = &function.lines[self.next];
        self.next += 1;
        let shift = Shift::between(found.text.end(), line.range().end());
        (found.is_indented == (wanted.len() < line.text.len())).then_some(Known { old: function, line: found, shift })
    }
}

impl ParsedLine {
    /// For a `line` whose `statement` has just been parsed into `function` without an error.
    pub(super) fn new(
        line: Line<'_>,
        comment: Option<TextRange>,
        statement: Option<(Statement, TextRange)>,
        before: &Mark,
        function: &Function,
    ) -> Self {
        let since = |start: usize, end: usize| start as u32..end as u32;
        Self {
            text: crate::span(line.start + line.indent(), line.text.len() - line.indent()),
            is_indented: line.indent() > 0,
            comment,
            statement,
            items: match statement {
                None => 0..0,
                Some((Statement::Header, _)) => since(function.blocks.len() - 1, function.blocks.len()),
                Some((Statement::Successors, _)) => since(before.successors, function.successors.len()),
                Some((Statement::LiveIns, _)) => since(before.live_ins, function.live_ins.len()),
                Some(_) => since(function.instrs.len() - 1, function.instrs.len()),
            },
            references: since(before.references, function.references.len()),
            attachments: since(before.attachments, function.attachments.len()),
        }
    }
}

impl Known<'_> {
    pub(super) fn comment(self) -> Option<TextRange> {
        self.line.comment.map(|comment| self.shift.of(comment))
    }
}

impl Body {
    pub(super) fn copy_line(&mut self, known: Known<'_>) {
        let Known { old, line, shift } = known;
        let statement = line.statement.map(|(statement, range)| (statement, shift.of(range)));
        let items = statement.map_or(0..0, |(statement, range)| self.copy_statement(known, statement, range));
        let new = &mut *self.state.0;
        let copy = ParsedLine {
            text: shift.of(line.text),
            is_indented: line.is_indented,
            comment: known.comment(),
            statement,
            items,
            references: append(&mut new.references, &old.references, &line.references, |it| shift.apply(&mut it.range)),
            attachments: append(&mut new.attachments, &old.attachments, &line.attachments, |it| {
                shift.apply(&mut it.range)
            }),
        };
        new.lines.push(copy);
    }

    /// Returns the new positions of the line's items.
    fn copy_statement(&mut self, known: Known<'_>, statement: Statement, range: TextRange) -> Range<u32> {
        let Known { old, line: ParsedLine { items, .. }, shift } = known;
        let last = |len: usize| len as u32 - 1..len as u32;
        if statement == Statement::Header {
            let Block { number, label, flags, call_frame_size, first_reference, .. } = old.blocks[items.start as usize];
            let (label, flags) = (shift.of(label), flags - BlockFlags::BROKEN_SUCCESSORS - BlockFlags::BROKEN_LIVE_INS);
            let first_reference = first_reference.map(|it| shift.of(it));
            self.begin_block(Block {
                number,
                label,
                header: range,
                range,
                flags,
                call_frame_size,
                first_reference,
                ..Block::default()
            });
            return last(self.state.blocks.len());
        }
        self.ensure_block(range, range);
        let bundle = self.bundle();
        let new = &mut *self.state.0;
        let Some(block) = new.blocks.last_mut() else { return here(&new.instrs) };
        block.range = block.range.cover(range);
        match statement {
            Statement::Successors => {
                block.successor_list = Some(range);
                append(&mut new.successors, &old.successors, items, |it| shift.apply(&mut it.range))
            }
            Statement::LiveIns => {
                block.live_in_list = Some(range);
                append(&mut new.live_ins, &old.live_ins, items, |it| shift.apply(&mut it.name))
            }
            _ => {
                let Instr { opcode, flags, ref operands, ref memory, is_broken, .. } = old.instrs[items.start as usize];
                let operands = append(&mut new.operands, &old.operands, operands, |it| shift.operand(it));
                let memory = append(&mut new.memory, &old.memory, memory, |it| shift.access(it));
                new.instrs.push(Instr {
                    range,
                    opcode: shift.of(opcode),
                    flags,
                    operands,
                    memory,
                    bundle,
                    is_broken,
                    copy_of: Some(items.start),
                });
                last(new.instrs.len())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Parsed, parse_dumped, parse_dumped_after};

    const LINES: [&str; 16] = [
        "bb.0 (%ir-block.a, align 16):",
        "; predecessors: %bb.1",
        "\t; predecessors: %bb.1",
        "  successors: %bb.1(0x80000000); %bb.1(100.00%)",
        "  successors: %bb.1(",
        "\t  liveins: $edi, $esi:0x3",
        "16B\t  %0:gr32 = COPY $edi",
        "  %0:gr32 = COPY $edi",
        "  A %0.lo:gr32, @g, debug-location !1 :: (load (s8) from %ir.p, !tbaa !2); a.c:1:2",
        "  BUNDLE implicit $eax {",
        "  }",
        "  B implicit-dfe $eax",
        "  C (",
        "128B\tbb.1: D 1",
        "other output, $eax",
        "RET 0",
    ];

    #[test]
    fn any_printing_after_any_other_gives_the_result_of_a_fresh_parse() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut printing = || {
            let lines: Vec<_> = (0..random.usize(..12)).map(|_| LINES[random.usize(..LINES.len())]).collect();
            let body = lines.join("\n");
            match random.bool() {
                true => {
                    format!("# Machine code for function f: IsSSA\nbb.7:\n{body}\n# End machine code for function f.")
                }
                false => body,
            }
        };
        let mut text = printing();
        let mut function = parse_dumped(&text);
        let mut copies = 0;
        for _ in 0..5000 {
            let next = printing();
            function = parse_dumped_after(&next, Some(Parsed { text: &text, function: &function }));
            copies += function.instrs.iter_mut().filter_map(|it| it.copy_of.take()).count();
            assert_eq!(format!("{function:?}"), format!("{:?}", parse_dumped(&next)), "{text}\nbecame\n{next}");
            text = next;
        }
        assert!(copies > 500, "{copies}");
    }
}
