//! Mistakes in the comments that mark regions.

use mir_syntax::regions::MarkerErrorKind;

use crate::{Code, Diagnostic, Severity, View};

pub(super) const CODES: &[&Code] = &[&REGION_MARKER, &REGION_AUX, &REGION_FORMAT];

const REGION_MARKER: Code = Code {
    name: "region-marker",
    severity: Severity::Error,
    summary: "A comment that marks a cost region is malformed, misplaced or without its other end.",
    example: "bb.0:\n  ; mir-region-begin hot\n  RET 0\n",
};

const REGION_AUX: Code = Code {
    name: "region-aux",
    severity: Severity::Error,
    summary: "An auxiliary instruction is in no region, or its region's indexes do not run 0, 1, 2 and so on.",
    example: "bb.0:\n  RET 0 ; mir-region exit mir-aux 1\n",
};

const REGION_FORMAT: Code = Code {
    name: "region-format",
    severity: Severity::Information,
    summary: "The function's region comments are in a format version that this release does not read.",
    example: "bb.0:\n  ; mir-region-format 2\n  RET 0\n",
};

pub(super) fn check(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    for error in &view.markers().errors {
        let code = match error.kind {
            MarkerErrorKind::Region => &REGION_MARKER,
            MarkerErrorKind::Aux => &REGION_AUX,
            MarkerErrorKind::Format => &REGION_FORMAT,
        };
        out.push(Diagnostic::new(code, error.range, &error.message).with_each_related(error.first, "the first one"));
    }
}
