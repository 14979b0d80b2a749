//! Files that were written for another LLVM: one notice says so, and each mismatch with the description is information,
//! given once for each name.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use mir_model::ir::Function;
use mir_syntax::TextRange;
use mir_syntax::spellings::Era;
use rustc_hash::FxHashMap;

use crate::diagnostic::MOST_RELATED;
use crate::document::Part;
use crate::document::version::{Evidence, refuses};
use crate::verify::syntax::{UNREAD_LINE, UNSUPPORTED_SYNTAX};
use crate::{Code, Diagnostic, Document, Found, Related, Severity, View};

pub(super) const OTHER_VERSION: Code = Code {
    name: "other-llvm-version",
    severity: Severity::Information,
    summary: "The file seems to come from another LLVM than the one described. Its syntax is read in full. What differs \
              from the description is information, once for each name, and no cost or finding rests on it.",
    example: "bb.0:\n  %0:_(i32) = G_IMPLICIT_DEF\n  %1:_(f32) = G_BITCAST %0\n",
};

pub(super) fn earlier_spellings(document: &Document) -> Vec<Diagnostic> {
    document.parts().iter().filter_map(|part| earlier_spelling(document, part)).collect()
}

impl Document {
    /// The LLVM that `function` seems to be written for, and why, as in "LLVM 19, by its `!llvm.ident`". `None` if
    /// nothing speaks against the described one.
    pub fn other_version(&self, function: usize) -> Option<String> {
        let has_mismatch = || self.faults(function).iter().any(Diagnostic::shows_other_version);
        let is_other = self.version_evidence(self.part_of(function)).is_some()
            || (self.setup(function).origin.is_other_version && has_mismatch());
        is_other.then(|| seeming_version(self, function))
    }
}

impl Diagnostic {
    /// Whether this is the notice that a file comes from another LLVM.
    pub fn is_version_notice(&self) -> bool {
        self.code == OTHER_VERSION.name
    }

    fn shows_other_version(&self) -> bool {
        self.mismatch.is_some() && self.severity == Severity::Information && self.code != UNREAD_LINE.name
    }
}

/// Turns a warning, which is a mismatch with the description, into information.
pub(super) fn downgrade_to_information(function: &Function, found: &mut Diagnostic) {
    if found.severity == Severity::Warning {
        let instr = function.instrs_in(found.range).next();
        let name = instr.map_or(&*found.message, |instr| function.opcode_name(instr));
        found.mismatch = found.mismatch.take().or(Some(name.into()));
        found.severity = Severity::Information;
        found.fixes.clear();
    }
}

/// Keeps the first report on each name, which points to the next few, and adds the notices.
pub(crate) fn summarise(document: &Document, all: &mut Vec<Found<'_>>) {
    let mut notices: Vec<_> = document.parts().iter().filter_map(|part| notice_of_evidence(document, part)).collect();
    let mut firsts = FxHashMap::default();
    let mut kept: Vec<Found<'_>> = Vec::with_capacity(all.len());
    for (start, found) in all.drain(..) {
        let Some(name) = found.mismatch.clone() else {
            kept.push((start, found));
            continue;
        };
        match firsts.entry((found.code, name)) {
            Entry::Vacant(entry) => {
                let is_news = found.shows_other_version() && document.options.llvm_version.is_none();
                if is_news && notices.is_empty() {
                    // The last name of a printing that is cut off may be half a name.
                    let function = document.function_at(start).filter(|&function| !document.is_cut_off(function));
                    notices.extend(function.map(|function| notice(document, function, None)));
                }
                entry.insert(kept.len());
                kept.push((0.into(), Cow::Owned(found.into_owned().shifted(start))));
            }
            Entry::Occupied(first) => {
                let related = &mut kept[*first.get()].1.to_mut().related;
                if related.len() < MOST_RELATED {
                    related.push(Related {
                        range: found.range + start,
                        is_in_document: false,
                        message: "also here".into(),
                    });
                }
            }
        }
    }
    *all = kept;
    all.extend(notices.into_iter().map(|notice| (0.into(), Cow::Owned(notice))));
}

/// A user who states the version needs no notice.
fn notice_of_evidence(document: &Document, part: &Part) -> Option<Diagnostic> {
    let function = part.functions.clone().next()?;
    let range = match document.version_evidence(part)? {
        Evidence::Setting(_) => return None,
        Evidence::Ident(_, range) | Evidence::Spelling(range) => Some(range),
        Evidence::Triple => part.run_lines.first().map(|run| run.range),
    };
    Some(notice(document, function, range))
}

fn notice(document: &Document, function: usize, range: Option<TextRange>) -> Diagnostic {
    let described = document.setup(function).subtarget.target().llvm_version();
    let seeming = seeming_version(document, function);
    let message =
        format!("this is for {seeming}; what differs from LLVM {described} is taken as unknown, not as wrong");
    let range = range.or_else(|| Some(document.function_name(function)?.1));
    Diagnostic::new(&OTHER_VERSION, range.unwrap_or_default(), message)
}

fn seeming_version(document: &Document, function: usize) -> String {
    let described = document.setup(function).subtarget.target().llvm_major();
    match document.version_evidence(document.part_of(function)) {
        Some(Evidence::Setting(major)) => format!("LLVM {major}, by a setting or flag"),
        Some(Evidence::Ident(major, _)) => format!("LLVM {major}, by its `!llvm.ident`"),
        Some(Evidence::Spelling(_)) => format!("an LLVM after {described}, by its syntax"),
        Some(Evidence::Triple) => format!("an LLVM after {described}, by its triple"),
        None => "another LLVM or a fork, by its names and operands".to_owned(),
    }
}

/// They get here only where they are not taken as evidence.
pub(super) fn later_spellings(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let target = view.function.target();
    if !view.function.origin.is_other_version && refuses(target, Era::Later) {
        for spelling in view.chunk.spellings().iter().filter(|spelling| spelling.era != Era::Earlier) {
            let message = format!("in LLVM {}, {}", target.llvm_version(), spelling.message);
            out.push(Diagnostic::new(&UNSUPPORTED_SYNTAX, spelling.range, message));
        }
    }
}

/// The first in a part that says nothing else of its version.
fn earlier_spelling(document: &Document, part: &Part) -> Option<Diagnostic> {
    if part.is_log || document.version_evidence(part).is_some() {
        return None;
    }
    part.functions.clone().find_map(|function| {
        let (start, chunk) = document.function_chunk(function);
        let spelling = chunk.spellings().iter().find(|spelling| spelling.era == Era::Earlier)?;
        let target = document.setup(function).subtarget.target();
        let message = format!("this is for an earlier LLVM: in LLVM {}, {}", target.llvm_version(), spelling.message);
        refuses(target, Era::Earlier).then(|| Diagnostic::new(&OTHER_VERSION, spelling.range + start, message))
    })
}
