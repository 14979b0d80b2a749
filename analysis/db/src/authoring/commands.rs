//! What can be done with a test's `RUN:` lines.

use mir_syntax::TextRange;

use crate::Document;

/// What a test offers to a user who has named an LLVM.
pub struct TestCommands {
    /// The first `RUN:` line.
    pub range: TextRange,
    pub has_checks: bool,
    pub passes: Vec<PassUnderTest>,
}

/// A call of `llc` that is meant to write Machine IR.
pub struct PassUnderTest {
    /// Its `RUN:` line.
    pub range: TextRange,
    pub name: String,
    /// For lit. It writes to `%{output}`.
    pub command: String,
}

impl Document {
    /// `None` unless this is a `.mir` file with a `RUN:` line that calls `llc`.
    pub fn test_commands(&self) -> Option<TestCommands> {
        let runs = self.parts().iter().filter(|part| part.is_file).flat_map(|part| &*part.run_lines);
        let passes = runs.clone().filter(|run| !run.expects_failure && self.parts().len() == 1).filter_map(|run| {
            let named = Some(run.passes.join(", ")).filter(|names| !matches!(&**names, "" | "none"));
            let name = named.or_else(|| run.stop.as_ref().map(|last| format!("the pipeline up to {last}")))?;
            Some(PassUnderTest { range: run.range, name, command: run.llc_command("'%{output}'")? })
        });
        let has_checks = runs.clone().any(|run| !run.check_prefixes.is_empty());
        Some(TestCommands { range: runs.clone().next()?.range, has_checks, passes: passes.collect() })
    }
}
