//! What LLVM itself has said of a text: the reports of the verifier and of GlobalISel in a log, and the messages of
//! the user's `llc` and lit.
//!
//! Where one of our diagnostics says the same, the two become one, which keeps our code, range and fixes.

mod bad_code;
mod isel_failure;
mod lit;
mod llc;
mod llc_messages;
mod printed;

use std::borrow::Cow;
use std::collections::BTreeSet;

use mir_syntax::{TextRange, TextSize};

pub use self::llc::{LlcExit, LlcInput, LlcResult};
pub(crate) use self::printed::Index as PrintedInstrs;
use crate::verify::machine;
use crate::{Code, Diagnostic, Document, Found, Severity};

const LLC_ERROR: Code = Code {
    name: "llc-error",
    severity: Severity::Error,
    summary: "The `llc` of `llvm.path` refused the file when it was saved. Where one of the other checks agrees, the two \
              are one diagnostic with that check's code.",
    example: "",
};

const LLC_FAILED: Code = Code {
    name: "llc-failed",
    severity: Severity::Warning,
    summary: "The `llc` of `llvm.path` crashed or ran out of time on this file, so it gave no verdict.",
    example: "",
};

const TEST_FAILED: Code = Code {
    name: "test-failed",
    severity: Severity::Error,
    summary: "The test failed here when it was last run through lit.",
    example: "",
};

const BAD_MACHINE_CODE: Code = Code {
    name: "bad-machine-code",
    severity: Severity::Error,
    summary: "LLVM's machine verifier reported this in the log. Where one of the other checks agrees, the two are one \
              diagnostic with that check's code.",
    example: "*** Bad machine code: Missing frame setup ***\n- function:    f\n",
};

const ISEL_FAILED: Code = Code {
    name: "isel-failed",
    severity: Severity::Error,
    summary: "The log says that GlobalISel could not legalize, map or select this instruction.",
    example: "LLVM ERROR: cannot select: %1:gpr(s32) = G_FREM %0:gpr, %0:gpr (in function: f)\n",
};

pub(crate) const CODES: &[&Code] = &[&LLC_ERROR, &LLC_FAILED, &TEST_FAILED, &BAD_MACHINE_CODE, &ISEL_FAILED];

/// One message of LLVM's. Ranges are the document's.
#[derive(Clone)]
struct Message {
    /// What is shown if none of ours says the same.
    diagnostic: Diagnostic,
    /// A diagnostic of ours that starts in one of these is taken to say the same. They are tried in order.
    around: Vec<TextRange>,
    /// How many other places it may be about.
    other_places: usize,
}

impl Document {
    /// Searches the text between the functions for what LLVM has said, so that another thread need not.
    pub fn prepare_messages(&self) {
        self.isel_failures(self.range()).for_each(drop);
        bad_code::logs(self).for_each(drop);
    }
}

pub(crate) fn merge(document: &Document, all: &mut Vec<Found<'_>>) {
    let is_verifiers = |ours: &Diagnostic| machine::CODES.iter().any(|code| code.name == ours.code);
    add(bad_code::messages(document), is_verifiers, |ours, theirs| format!("{theirs} ({ours})"), all);
    add(isel_failure::messages(document), |_| false, |ours, _| ours.to_owned(), all);
    for result in &document.llc_results {
        result.drop_overruled(document, all);
        add(result.messages(document), Diagnostic::predicts_refusal, |ours, theirs| format!("{ours}; {theirs}"), all);
    }
}

/// Each message takes one diagnostic of ours at most, among those that `may_agree`.
fn add(
    messages: Vec<Message>,
    may_agree: fn(&Diagnostic) -> bool,
    join: fn(&str, &str) -> String,
    all: &mut Vec<Found<'_>>,
) {
    if messages.is_empty() {
        return;
    }
    let candidates = all.iter().enumerate().filter(|(_, (_, ours))| may_agree(ours));
    let mut unmatched: BTreeSet<(TextSize, usize)> =
        candidates.map(|(index, (start, ours))| (ours.range.start() + start, index)).collect();
    for Message { diagnostic: mut theirs, around, other_places } in messages {
        let first_in = |range: &TextRange| unmatched.range((range.start(), 0)..=(range.end(), usize::MAX)).next();
        let Some(&(offset, index)) = around.iter().find_map(first_in) else {
            if other_places > 0 {
                theirs.message += &format!(" (here, or at one of the {other_places} like it below)");
            }
            all.push((0.into(), Cow::Owned(theirs)));
            continue;
        };
        unmatched.remove(&(offset, index));
        let (start, ours) = &mut all[index];
        let mut merged = ours.clone().into_owned().shifted(std::mem::take(start));
        merged.message = join(&merged.message, &theirs.message);
        merged.anchor.iter_mut().for_each(|anchor| anchor.is_reported = true);
        merged.related.append(&mut theirs.related);
        *ours = Cow::Owned(Diagnostic { severity: Severity::Error, mismatch: None, ..merged });
    }
}

impl Message {
    fn new(diagnostic: Diagnostic, around: Option<TextRange>) -> Self {
        let around = around.map_or(Vec::new(), |around| vec![diagnostic.range, around]);
        Self { diagnostic, around, other_places: 0 }
    }
}
