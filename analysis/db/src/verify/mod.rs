//! What is wrong with a text. `syntax` and `names` check what LLVM's parser checks, and `machine` what its verifier
//! checks. The other modules are about the file around the functions, and its comments.

pub(crate) mod check_lines;
mod file;
pub(crate) mod machine;
pub(crate) mod names;
mod region_comments;
pub mod run_lines;
mod syntax;
mod targets;
pub(crate) mod versions;

pub(crate) use self::file::INTERNAL_ERROR;
pub use self::file::TOO_MANY_FINDINGS;
use crate::{Check, Code, Diagnostic, Document, Severity};

/// The file's IR module, and the text that its ranges are relative to.
pub(crate) type IrModule<'a> = Option<(&'a mir_syntax::module::Module, &'a str)>;

type FileCheck = fn(&Document) -> Vec<Diagnostic>;

/// Their results are cached, so they depend on nothing but the function, its targets, the options and the IR module.
pub(crate) const FUNCTION_CHECKS: &[Check] =
    &[targets::check_syntax, targets::check_for_each, versions::later_spellings, region_comments::check];

/// Their ranges are the document's.
pub(crate) const FILE_CHECKS: &[FileCheck] = &[
    file::check,
    file::repeated_functions,
    check_lines::check,
    run_lines::check,
    versions::earlier_spellings,
    file::unended_marker,
];

/// Every code of this crate.
pub fn codes() -> Vec<&'static Code> {
    let others =
        [file::CODES, check_lines::CODES, run_lines::CODES, region_comments::CODES, crate::llvm_results::CODES];
    [&llvm_codes(), &others.concat(), &[&versions::OTHER_VERSION][..]].concat()
}

/// Those that stand for a message of LLVM's parser or verifier.
fn llvm_codes() -> Vec<&'static Code> {
    [syntax::CODES, &names::codes(), machine::CODES].concat()
}

impl Diagnostic {
    /// Whether it claims that `llc` would refuse the code.
    pub(crate) fn predicts_refusal(&self) -> bool {
        (self.severity <= Severity::Warning || self.mismatch.is_some())
            && llvm_codes().iter().any(|code| code.name == self.code)
    }

    /// Whether it is about text that does not parse, and which may hide other errors.
    pub(crate) fn is_of_syntax(&self) -> bool {
        syntax::CODES.iter().any(|code| code.name == self.code)
    }
}
