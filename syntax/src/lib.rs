//! The syntax of LLVM Machine IR: `.mir` files, the dumps of `llc -print-after-all`, and pasted parts of either.
//!
//! [`split`] cuts a text into chunks, and each chunk is parsed on its own, with ranges relative to it. Parsing never
//! fails: a broken line costs that line alone. Nothing here knows targets or what an instruction means.
//!
//! This crate is internal to `mir-lsp` and has no stable interface.
#![doc(hidden)]

pub mod ast;
pub mod bad_code;
mod body;
pub mod check_lines;
mod chunks;
mod dump;
mod envelope;
mod header;
pub mod ir_printing;
pub mod isel_failure;
mod lexer;
mod line_index;
mod lines;
pub mod lit;
pub mod module;
mod pasted;
mod recognise;
pub mod record;
pub mod regions;
mod register_rows;
pub mod schema;
mod sections;
pub mod severity_comments;
pub mod spellings;
pub mod statement;
pub mod yaml;

pub use body::reuse::Parsed;
pub use chunks::{ChunkKind, function_name, has_function_key, part_name};
pub use dump::{
    Banner, banner_at_end, banner_at_start, has_indexes, heading_properties, is_same_without_indexes, is_whole_dump,
    parse_dumped, parse_dumped_after, without_index,
};
pub use envelope::{key_of, parse_function, parse_function_after};
pub use lexer::{Token, TokenKind, tokens};
pub use line_index::{LineIndex, Place};
pub use lines::{Line, line_at, lines, lines_from, lines_touching, whole_lines};
pub use pasted::{Piece, split};
pub use sections::{Section, Sections};
pub use text_size::{TextRange, TextSize};

/// The range of `len` bytes from `start`. Texts are shorter than 4 GiB.
pub fn span(start: usize, len: usize) -> TextRange {
    TextRange::at(TextSize::new(start as u32), TextSize::new(len as u32))
}

/// Where `part`, a slice of `text`, lies in it.
pub fn range_of(text: &str, part: &str) -> TextRange {
    span(part.as_ptr() as usize - text.as_ptr() as usize, part.len())
}
