//! Erases and moves instructions. A bundle goes as a whole, whichever of its members is named.

use itertools::Itertools;
use mir_model::ids::{BlockId, Id, InstrId, ids};
use mir_model::ir::Site;
use mir_model::target::InstrFlags;
use mir_syntax::ast::{Bundle, RegFlags};
use mir_syntax::{TextRange, TextSize, TokenKind, line_at, lines_touching, tokens};

use super::text::{edited_part, line_end};
use super::{FunctionEditor, TextEdit};

impl FunctionEditor<'_> {
    /// Nothing may read its results, unless they are [replaced](Self::replace_register). A comment on its line stays.
    pub fn erase(&mut self, instr: InstrId) {
        self.erased.extend(self.function.bundle(self.function.instrs[instr].bundle_head));
    }

    /// Erases `instr`, whose virtual results `original` has computed already.
    pub fn replace_instr(&mut self, instr: InstrId, original: InstrId) {
        self.erase(instr);
        self.stand_ins.insert(instr, original);
        for (removed, kept) in self.function.virtual_results(instr).zip(self.function.virtual_results(original)) {
            self.replace_register(removed, kept);
        }
    }

    /// Moves `instr`, with the comment on its line, to just before the terminators of `block`, which dominates it.
    /// Instructions arrive in the order of the calls.
    pub fn hoist(&mut self, instr: InstrId, block: BlockId) {
        let function = self.function;
        let head = function.instrs[instr].bundle_head;
        self.hoisted.entry(block).or_default().push(head);
        for member in function.bundle(head) {
            function.reads(member).for_each(|(read, _)| self.clear_register_flags(read, RegFlags::KILLED));
            // The results may now be live round a loop.
            let uses = function.virtual_results(member).flat_map(|vreg| function.uses(vreg));
            uses.for_each(|&read| self.clear_register_flags(read, RegFlags::KILLED));
        }
    }

    /// Makes the physical register that `def` writes live from `from` to `to`. Those lie in one block, or `to` in a
    /// successor of the other's.
    pub(crate) fn keep_live(&mut self, def: Site, from: InstrId, to: InstrId) {
        let function = self.function;
        let Some(reg) = function.reg_at(def).physical() else { return };
        self.clear_register_flags(def, RegFlags::DEAD);
        let (first, last) = (function.parent(from), function.parent(to));
        let spans = match first == last {
            true => [from.index() + 1..to.index(), 0..0],
            false => [from.index() + 1..function.span(first).end, function.span(last).start..to.index()],
        };
        for instr in spans.into_iter().flat_map(ids::<InstrId>) {
            for (index, operand) in function.regs(instr) {
                if operand.physical().is_some_and(|read| function.target().overlap(read, reg)) {
                    self.clear_register_flags(Site::new(instr, index), RegFlags::KILLED);
                }
            }
        }
        if first != last && function.live_ins(last).all(|(live, _)| live != reg) {
            self.add_live_in(last, reg);
        }
    }

    /// The instructions that `block` will have, in order.
    pub(super) fn new_instrs_of(&self, block: BlockId) -> Vec<InstrId> {
        let function = self.function;
        let leaving = self.hoisted.values().flatten().sorted().collect_vec();
        let stays = |instr: &InstrId| leaving.binary_search(&&function.instrs[*instr].bundle_head).is_err();
        let end = self.first_terminator(block).map_or(function.span(block).end, Id::index);
        let arriving = self.hoisted.get(&block).into_iter().flatten().flat_map(|&head| function.bundle(head));
        let above = ids(function.span(block).start..end).filter(stays);
        let all = above.chain(arriving).chain(ids(end..function.span(block).end).filter(stays));
        all.filter(|instr| !self.erased.contains(instr)).collect()
    }

    /// The edits that take instructions from their places, and put the hoisted ones in with the `inner` edits made.
    pub(super) fn moved_instrs(&self, inner: &[TextEdit]) -> Vec<TextEdit> {
        let text = &self.function.text;
        let erased = self.erased.iter().filter(|&&instr| !self.function.is_inside_bundle(instr));
        let mut edits = erased.map(|&head| self.removal(self.bundle_range(head))).collect_vec();
        for (&block, heads) in &self.hoisted {
            let mut lines = Vec::new();
            for &head in heads.iter().filter(|head| !self.erased.contains(head)) {
                let range = self.with_line_comment(self.bundle_range(head));
                let first = line_at(text, range.start());
                lines.push(format!("{}{}", &first.text[..first.indent()], edited_part(text, range, inner)));
                edits.push(self.removal(range));
            }
            let above = line_at(text, self.end_of_code(block));
            let end = line_end(text);
            let lines = lines.iter().map(|line| format!("{line}{end}")).join("");
            let has_line_end = above.full_range() != above.range();
            edits.push(TextEdit::insert(
                above.full_range().end(),
                if has_line_end { lines } else { format!("{end}{lines}") },
            ));
        }
        edits
    }

    /// The first bundle that has a terminator in it.
    fn first_terminator(&self, block: BlockId) -> Option<InstrId> {
        let instrs = &self.function.instrs;
        let first = self.function.instrs_of(block).find(|&it| instrs[it].flags.contains(InstrFlags::TERMINATOR))?;
        Some(instrs[first].bundle_head)
    }

    /// Where the last instruction or list before the terminators of `block` ends.
    fn end_of_code(&self, block: BlockId) -> TextSize {
        let terminator = self.first_terminator(block);
        let last = self.function.bundle_heads(block).take_while(|&head| Some(head) != terminator).last();
        let written = self.function.block_syntax(block);
        let above = [written.successor_list, written.live_in_list, last.map(|head| self.bundle_range(head))];
        above.into_iter().flatten().map(TextRange::end).fold(written.header.end(), Ord::max)
    }

    /// With the closing brace.
    fn bundle_range(&self, head: InstrId) -> TextRange {
        let (function, text) = (self.function, &self.function.text);
        let ranges = function.bundle(head).map(|it| self.with_comment(function.instr_syntax(it).range));
        let range = ranges.reduce(TextRange::cover).unwrap_or_default();
        if function.instr_syntax(head).bundle != Bundle::Header {
            return range;
        }
        let rest = lines_touching(text, TextRange::new(range.end(), TextSize::of(&**text)));
        let mut after =
            rest.flat_map(|line| tokens(line.text, line.start)).filter(|it| it.range().start() >= range.end());
        let next = after.find(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::OpenBrace));
        next.filter(|token| token.kind == TokenKind::CloseBrace).map_or(range, |brace| range.cover(brace.range()))
    }

    fn with_line_comment(&self, range: TextRange) -> TextRange {
        let next = self.next_on_line(range).filter(|&(kind, _)| kind == TokenKind::Comment);
        next.map_or(range, |(_, comment)| range.cover(comment))
    }

    /// Deletes `range` with its lines, unless something else stands on those.
    fn removal(&self, range: TextRange) -> TextEdit {
        let text = &self.function.text;
        let (first, last) = (line_at(text, range.start()), line_at(text, range.end()));
        TextEdit::delete(match self.next_on_line(range) {
            Some((_, next)) => range.cover_offset(next.start()),
            None if first.content_range().start() < range.start() => range.cover_offset(last.range().end()),
            None => first.full_range().cover(last.full_range()),
        })
    }

    fn next_on_line(&self, range: TextRange) -> Option<(TokenKind, TextRange)> {
        let text = &self.function.text;
        let rest = TextRange::new(range.end(), line_at(text, range.end()).range().end().max(range.end()));
        tokens(&text[rest], rest.start().into()).next().map(|token| (token.kind, token.range()))
    }
}
