//! What LLVM would refuse. `syntax` and `names` check what its parser checks, and `machine` what its verifier checks.

pub(crate) mod machine;
pub(crate) mod names;
pub(crate) mod syntax;

/// The file's IR module, and the text that its ranges are relative to.
pub(crate) type IrModule<'a> = Option<(&'a mir_syntax::module::Module, &'a str)>;
