//! Whether a text was written for another LLVM than the one that its target's description comes from.

use mir_model::target::{self, Target};
use mir_syntax::TextRange;
use mir_syntax::spellings::Era;

use super::{Document, Part};

/// The version whose syntax [`Era`] is relative to.
const SPELLINGS_VERSION: u32 = 22;

/// A sign of another version. Ranges are the document's.
#[derive(Clone, Copy, Debug)]
pub enum Evidence {
    /// The user stated this major version.
    Setting(u32),
    /// The major version in `!llvm.ident`.
    Ident(u32, TextRange),
    /// A spelling of a later version.
    Spelling(TextRange),
    /// A triple of a later version.
    Triple,
}

pub(super) fn evidence(document: &Document, part: &Part) -> Option<Evidence> {
    let triple = &document.file_target(part).triple;
    let target = document.options.targets.for_triple(triple).unwrap_or_else(Target::unknown);
    let described = target.llvm_major();
    if let Some(stated) = document.options.llvm_version {
        return (stated != described).then_some(Evidence::Setting(stated));
    }
    // A test keeps the ident of the day on which it was written.
    let module = if part.run_lines.is_empty() { document.module(part) } else { None };
    match module.and_then(|(start, _, module)| Some((start, module.clang_version?))) {
        Some((start, (major, range))) if major != described => Some(Evidence::Ident(major, range + start)),
        Some(_) => None,
        None if !refuses(target, Era::Later) => None,
        None if target::is_later_triple(triple) => Some(Evidence::Triple),
        None => later_spelling(document, part).map(Evidence::Spelling),
    }
}

/// Whether the described LLVM refuses the spellings of `era`.
pub fn refuses(target: &Target, era: Era) -> bool {
    match era {
        Era::Earlier => target.llvm_major() >= SPELLINGS_VERSION,
        Era::Later | Era::LaterType => target.llvm_major() <= SPELLINGS_VERSION,
    }
}

/// A dump is not searched: it may be huge, and its functions are given the benefit of the doubt anyway.
fn later_spelling(document: &Document, part: &Part) -> Option<TextRange> {
    let chunks = part.functions.clone().map(|function| document.function_chunk(function));
    let files = chunks.filter(|(_, chunk)| !chunk.kind.is_dumped());
    let mut first_type = None;
    for (start, spelling) in files.flat_map(|(start, chunk)| chunk.spellings().iter().map(move |it| (start, it))) {
        match spelling.era {
            Era::Earlier => {}
            Era::Later => return Some(spelling.range + start),
            Era::LaterType if first_type.is_some() => return first_type,
            Era::LaterType => first_type = Some(spelling.range + start),
        }
    }
    None
}
