//! What is known of a function besides its text and its target.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// It has no YAML around it.
    pub is_dumped: bool,
    /// The IR function is `optnone`, so LLVM's optimising passes skip it.
    pub is_optnone: bool,
    /// It may come from another LLVM than the described one, so a mismatch with the description is no mistake.
    pub is_other_version: bool,
    /// Its triple is stated, and no flag of `llc` changes its frame. So the text tells which registers are reserved.
    pub has_known_abi: bool,
    /// Its triple is stated, and so are its CPU and features unless `llc` is to choose them.
    pub has_known_features: bool,
    /// A `RUN:` line runs GlobalISel's legalizer on it, whatever its properties say.
    pub awaits_legalizer: bool,
    /// One of GlobalISel's combiners is still to see it, even if its registers have banks.
    pub awaits_combiner: bool,
    /// Its `RUN:` line runs no pass that insists on legal instructions, or vouches for them.
    pub skips_legality_check: bool,
    pub frame_pointer: FramePointer,
    /// `None` where the attributes are missing, as from a dump without its module.
    pub launch: Option<Launch>,
    /// Whether the pass that inserts a GPU's waits has run. With `None`, only the code can tell.
    pub has_waits: Option<bool>,
    /// The same for wait states. With `None`, nothing tells.
    pub has_wait_states: Option<bool>,
}

impl Origin {
    /// For another version of the function, which came with `other`.
    pub fn for_text_of(self, other: Self) -> Self {
        let Self { is_dumped, has_waits, has_wait_states, .. } = other;
        Self { is_dumped, has_waits, has_wait_states, ..self }
    }
}

/// When the attribute `frame-pointer` takes that register from the allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    Free,
    WithCalls,
    Always,
}

/// What a function's attributes say of how a GPU runs it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// It is a kernel or a shader, and has no caller.
    pub is_entry: bool,
    /// Its work-group is one wave unless it says otherwise.
    pub is_graphics: bool,
    /// The least and the most threads in a work-group.
    pub group_size: [Option<u32>; 2],
    /// The least and the most waves on a SIMD.
    pub waves: [Option<u32>; 2],
    pub local_memory: Option<u32>,
    pub vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
    pub accumulators: Option<u32>,
    /// It asks for VGPRs while it runs, in blocks of this many.
    pub dynamic_register_block: Option<u32>,
}
