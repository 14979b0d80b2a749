//! What the user's own LLVM made of an earlier text of a document, as far as that still holds.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::chunk::Chunk;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Default)]
pub struct Judgement {
    /// Our diagnostics in the functions that `llc` accepted: the function's name, the code and the message. They stay
    /// away while the function is edited.
    pub(crate) overruled: FxHashSet<(String, &'static str, String)>,
    pub(crate) found: Vec<Finding>,
}

/// It holds until its chunk, or the IR module, is edited.
#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) chunk: Arc<Chunk>,
    pub(crate) module: Option<Arc<Chunk>>,
    /// With ranges relative to the chunk.
    pub(crate) diagnostic: Diagnostic,
    /// A diagnostic of ours in this range is taken to say the same.
    pub(crate) around: Option<mir_syntax::TextRange>,
}
