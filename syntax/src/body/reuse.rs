//! Takes the blocks that an edit left alone from the parse before it.
//!
//! A block that starts a line is parsed alike wherever it stands, unless the block above it ends in a mistake. So the
//! edited blocks are parsed again with one more below them, and nothing is taken from a body with a mistake elsewhere.

use std::ops::Range;

use crate::ast::{Block, Function, MemOperand, Operand, OperandKind};
use crate::{TextRange, TextSize, line_at};

/// A function and the text that it was parsed from.
#[derive(Clone, Copy)]
pub struct Parsed<'a> {
    pub text: &'a str,
    pub function: &'a Function,
}

/// The parts of an old body that a new one begins and ends with.
pub(crate) struct Unchanged<'a> {
    pub(crate) above: Blocks<'a>,
    /// The new text between them.
    pub(crate) rest: TextRange,
    pub(crate) below: Blocks<'a>,
}

/// Consecutive blocks of an old function.
pub(crate) struct Blocks<'a> {
    function: &'a Function,
    positions: Range<usize>,
    /// Their whole lines.
    lines: TextRange,
    /// Where those start in the new text.
    start: TextSize,
}

/// `None` if all of `body`, a range of `text`, must be parsed.
pub(crate) fn unchanged<'a>(text: &str, body: TextRange, old: Parsed<'a>) -> Option<Unchanged<'a>> {
    let function = old.function;
    if function.is_dump {
        return None;
    }
    let old_body = function.body?;
    let edited = edited_range(&old.text[old_body], &text[body]) + old_body.start();

    let line = |block: &Block| line_at(old.text, block.label.start());
    let blocks = &function.blocks;
    // Where a block's lines start, or the body ends.
    let boundary = |position: usize| match blocks.get(position) {
        Some(block) if block.number.is_none() || line(block).content_range().start() < block.label.start() => None,
        Some(block) => Some(line(block).range().start()),
        None => Some(old_body.end()),
    };
    let first = blocks.partition_point(|block| line(block).range().end() < edited.start()).checked_sub(1)?;
    let next = blocks.partition_point(|block| line(block).range().start() <= edited.end());
    let end = blocks.len().min(next + 1);

    let parsed_again = TextRange::new(boundary(first)?, boundary(end)?);
    let may_be_wrong = blocks[first].label.end()..boundary(next)?;
    let mut mistakes = function.diagnostics.iter().map(|found| found.range.start());
    if mistakes.any(|at| old_body.contains_inclusive(at) && !may_be_wrong.contains(&at)) {
        return None;
    }
    let above = TextRange::new(old_body.start(), parsed_again.start());
    let below = TextRange::new(parsed_again.end(), old_body.end());
    let rest = TextRange::new(body.start() + above.len(), body.end() - below.len());
    Some(Unchanged {
        above: Blocks { function, positions: 0..first, lines: above, start: body.start() },
        rest,
        below: Blocks { function, positions: end..blocks.len(), lines: below, start: rest.end() },
    })
}

/// The part of `old` between the bytes that `new` starts and ends with too.
fn edited_range(old: &str, new: &str) -> TextRange {
    const STRIDE: usize = 64;
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let is_same = |(a, b): &(&[u8], &[u8])| a == b;
    let start = STRIDE * old.chunks_exact(STRIDE).zip(new.chunks_exact(STRIDE)).take_while(is_same).count();
    let start = start + old[start..].iter().zip(&new[start..]).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let same = STRIDE * old.rchunks_exact(STRIDE).zip(new.rchunks_exact(STRIDE)).take_while(is_same).count();
    let (old, new) = (&old[..old.len() - same], &new[..new.len() - same]);
    let same = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    crate::span(start, old.len() - same)
}

impl Blocks<'_> {
    /// Adds them, and all that they hold, to the end of `new`.
    pub(crate) fn append_to(&self, new: &mut Function) {
        let old = self.function;
        let shift = Shift::between(self.lines.start(), self.start);
        let inside = |range: &TextRange| self.lines.contains(range.start());
        new.comments.extend(old.comments.iter().filter(|comment| inside(comment)).map(|&comment| shift.of(comment)));
        for attachment in old.attachments.iter().filter(|attachment| inside(&attachment.range)) {
            shift.apply(&mut new.attachments.push_mut(*attachment).range);
        }
        for reference in old.references_in(self.lines) {
            shift.apply(&mut new.references.push_mut(*reference).range);
        }

        let blocks = &old.blocks[self.positions.clone()];
        let successors = covered(blocks, |block| &block.successors);
        let successors = moved(&mut new.successors, &old.successors, successors, |it| shift.apply(&mut it.range));
        let live_ins = covered(blocks, |block| &block.live_ins);
        let live_ins = moved(&mut new.live_ins, &old.live_ins, live_ins, |it| shift.apply(&mut it.name));

        let instrs = covered(blocks, |block| &block.instrs);
        let memory = covered(&old.instrs[instrs.clone()], |instr| &instr.memory);
        let memory = moved(&mut new.memory, &old.memory, memory, |it| shift.access(it));
        let operands = covered(&old.instrs[instrs.clone()], |instr| &instr.operands);
        let operands = moved(&mut new.operands, &old.operands, operands, |it| shift.operand(it));
        let mut positions = instrs.start as u32..;
        let instrs = moved(&mut new.instrs, &old.instrs, instrs, |instr| {
            instr.copy_of = positions.next();
            [&mut instr.range, &mut instr.opcode].into_iter().for_each(|it| shift.apply(it));
            operands.apply(&mut instr.operands);
            memory.apply(&mut instr.memory);
        });
        moved(&mut new.blocks, &old.blocks, self.positions.clone(), |block| {
            let lists =
                block.successor_list.iter_mut().chain(&mut block.live_in_list).chain(&mut block.first_reference);
            lists.chain([&mut block.label, &mut block.header, &mut block.range]).for_each(|it| shift.apply(it));
            successors.apply(&mut block.successors);
            live_ins.apply(&mut block.live_ins);
            instrs.apply(&mut block.instrs);
        });
    }
}

/// How far some text is from its old place. It wraps around where the text moved up.
#[derive(Clone, Copy)]
pub(super) struct Shift(u32);

impl Shift {
    pub(super) fn between(old: TextSize, new: TextSize) -> Self {
        Self(u32::from(new).wrapping_sub(old.into()))
    }

    pub(super) fn of(self, range: TextRange) -> TextRange {
        TextRange::at(u32::from(range.start()).wrapping_add(self.0).into(), range.len())
    }

    pub(super) fn apply(self, range: &mut TextRange) {
        *range = self.of(*range);
    }

    pub(super) fn operand(self, operand: &mut Operand) {
        self.apply(&mut operand.range);
        if let OperandKind::Register(register) = &mut operand.kind {
            self.apply(&mut register.name);
            register.subreg = register.subreg.map(|it| self.of(it));
            register.class = register.class.map(|it| self.of(it));
        }
    }

    pub(super) fn access(self, access: &mut MemOperand) {
        self.apply(&mut access.range);
        self.apply(&mut access.source_name);
    }
}

/// The same for the positions of some items.
struct Move(u32);

impl Move {
    fn apply(&self, positions: &mut Range<u32>) {
        *positions = positions.start.wrapping_add(self.0)..positions.end.wrapping_add(self.0);
    }
}

/// Copies the items at `positions` of `old` to the end of `new`, and lets `adjust` change each copy. Returns their new
/// positions.
pub(super) fn append<T: Clone>(
    new: &mut Vec<T>,
    old: &[T],
    positions: &Range<u32>,
    mut adjust: impl FnMut(&mut T),
) -> Range<u32> {
    let first = new.len() as u32;
    new.extend(old[positions.start as usize..positions.end as usize].iter().map(|item| {
        let mut copy = item.clone();
        adjust(&mut copy);
        copy
    }));
    first..new.len() as u32
}

fn moved<T: Clone>(new: &mut Vec<T>, old: &[T], positions: Range<usize>, adjust: impl FnMut(&mut T)) -> Move {
    let positions = positions.start as u32..positions.end as u32;
    Move(append(new, old, &positions, adjust).start.wrapping_sub(positions.start))
}

/// The positions of all the `parts` of `owners`.
fn covered<T>(owners: &[T], parts: impl Fn(&T) -> &Range<u32>) -> Range<usize> {
    let ends = owners.first().zip(owners.last());
    ends.map_or(0..0, |(first, last)| parts(first).start as usize..parts(last).end as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{parse_function, parse_function_after};

    const TEXT: &str = "name: f\nliveins:\n  - { reg: '$edi' }\nbody: |\n  ; start\n  bb.0.entry:\n    \
        successors: %bb.1(1)\n    liveins: $edi\n    %0:gr32 = COPY $edi, debug-location !1\n\n  bb.1:\n    \
        A {\n      B %0.lo :: (load (s8) from %ir.p) ; note\n    }\n  bb.2 (%ir-block.a):\n  bb.3: C 1\n  bb.4:\n    \
        successors: %bb.0\n    liveins: $eax\n    %1:_(s8) = D @g, %0.hi, debug-instr-number 1 :: (store (s8)) ; end\n...\n";

    fn assert_same_as_fresh(old: &str, new: &str) {
        let mut reused = parse_function_after(new, Some(Parsed { text: old, function: &parse_function(old) }));
        reused.instrs.iter_mut().for_each(|instr| instr.copy_of = None);
        assert_eq!(format!("{reused:?}"), format!("{:?}", parse_function(new)), "{old}\nbecame\n{new}");
    }

    #[test]
    fn any_small_edit_and_its_undoing_give_the_result_of_a_fresh_parse() {
        for at in 0..TEXT.len() {
            for new in ["", " ", "\n", "\r", "{", "}", "x", "\n# c\n", "\n  bb.9:", "\nkey: 1\n"] {
                for replaced in [0, 1, 20] {
                    let edited = [&TEXT[..at], new, &TEXT[TEXT.len().min(at + replaced)..]].concat();
                    assert_same_as_fresh(TEXT, &edited);
                    assert_same_as_fresh(&edited, TEXT);
                }
            }
        }
    }

    #[test]
    fn the_edited_block_and_the_next_are_parsed_again_even_after_a_mistake() {
        let old = TEXT.replace("B %0.lo", "B %0.");
        let function = parse_function(&old);
        assert_eq!(function.diagnostics.len(), 1);
        let body = parse_function(TEXT).body.unwrap();
        let rest = &TEXT[unchanged(TEXT, body, Parsed { text: &old, function: &function }).unwrap().rest];
        assert!(rest.starts_with("  bb.1:") && rest.ends_with("bb.2 (%ir-block.a):\n"), "{rest}");
    }
}
