//! The line and column of an offset, in a time that depends on the size of neither the text nor the line.

use crate::TextSize;

/// Counting starts again at each multiple of this many bytes.
const STRIDE: usize = 4096;

/// The place at the start of each stride.
pub struct LineIndex(Vec<Place>);

/// Counted from 1, and the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let mut all = vec![Place { line: 1, column: 1 }];
        for end in (STRIDE..=text.len()).step_by(STRIDE) {
            all.push(advance(all[all.len() - 1], text.as_bytes(), end - STRIDE, end));
        }
        Self(all)
    }

    /// `text` is the one that was indexed. Its end belongs to its last line, even after a line end.
    pub fn place(&self, text: &str, offset: TextSize) -> Place {
        let offset = usize::from(offset);
        advance(self.0[offset / STRIDE], text.as_bytes(), offset - offset % STRIDE, offset)
    }
}

/// From the place of the offset `from` to that of `to`.
fn advance(place: Place, text: &[u8], from: usize, to: usize) -> Place {
    let last_line_end = usize::from(to == text.len() && to > from && matches!(text[to - 1], b'\n' | b'\r'));
    let part = &text[from..to - last_line_end];
    let is_line_end = |&at: &usize| part[at] == b'\n' || text.get(from + at + 1) != Some(&b'\n');
    let characters = |start| text[from + start..to].iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32;
    let Some(last) = memchr::memrchr2_iter(b'\n', b'\r', part).find(is_line_end) else {
        return Place { column: place.column + characters(0), ..place };
    };
    let ends = memchr::memchr_iter(b'\n', part).count() + memchr::memchr_iter(b'\r', part).filter(is_line_end).count();
    Place { line: place.line + ends as u32, column: 1 + characters(last + 1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_has_the_place_that_counting_lines_gives() {
        for last in ["", "\n", "\r", "\r\n"] {
            for padding in 0..8 {
                let text = format!("{}{}{}{last}", "x".repeat(padding), "a\r\n\ré\n".repeat(1200), "→".repeat(1400));
                let (index, lines) = (LineIndex::new(&text), Vec::from_iter(crate::lines(&text)));
                for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
                    let line = lines.partition_point(|line| line.start <= offset);
                    let column = text[lines[line - 1].start..offset].chars().count() as u32 + 1;
                    assert_eq!(index.place(&text, (offset as u32).into()), Place { line: line as u32, column });
                }
            }
        }
    }
}
