//! Between the protocol's lines and columns and byte offsets.

use mir_syntax::{TextRange, TextSize};
use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// A text that knows its lines. A clone is a cheap snapshot.
#[derive(Clone)]
pub(super) struct Text {
    pub(super) rope: Rope,
    pub(super) encoding: Encoding,
}

impl Text {
    /// As the protocol says, a column past its line's end means that end. A line past the last means the text's end.
    pub(super) fn offset(&self, position: Position) -> TextSize {
        let Some(line) = self.rope.get_line(position.line as usize) else {
            return TextSize::new(self.rope.len_bytes() as u32);
        };
        let line_end = line.bytes_at(line.len_bytes()).reversed().take_while(|byte| b"\r\n".contains(byte)).count();
        let line = line.byte_slice(..line.len_bytes() - line_end);
        let column = position.character as usize;
        let character = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        TextSize::new((self.rope.line_to_byte(position.line as usize) + line.char_to_byte(character)) as u32)
    }

    pub(super) fn offsets(&self, range: Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub(super) fn line(&self, offset: TextSize) -> u32 {
        self.rope.byte_to_line(offset.into()) as u32
    }

    pub(super) fn position(&self, offset: TextSize) -> Position {
        let line = self.line(offset);
        let (start, end) = (self.rope.line_to_byte(line as usize), usize::from(offset));
        let is_ascii = self.rope.len_bytes() == self.rope.len_chars();
        let units = |byte| self.rope.char_to_utf16_cu(self.rope.byte_to_char(byte));
        let column = if is_ascii || self.encoding == Encoding::Utf8 { end - start } else { units(end) - units(start) };
        Position::new(line, column as u32)
    }

    pub(super) fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }
}
