//! Tests of the parser, written as MIR text.

mod chunks;
mod envelope;
mod module;
mod operands;
mod recovery;
mod robustness;
mod run_lines;

use mir_syntax::ast::Function;
use mir_syntax::parse_function;

/// A function's text and its syntax.
struct Parsed {
    text: String,
    function: Function,
}

impl Parsed {
    fn new(text: &str) -> Self {
        Self { text: text.to_owned(), function: parse_function(text) }
    }

    /// A function whose body is `lines`.
    fn body(lines: &str) -> Self {
        let lines: String = lines.lines().map(|line| format!("  {}\n", line.trim())).collect();
        Self::new(&format!("name: f\nbody: |\n{lines}"))
    }

    /// A function with one block, which holds `lines`.
    fn block(lines: &str) -> Self {
        Self::body(&format!("bb.0:\n{lines}"))
    }

    /// Each as the text that it is on, then its message.
    fn diagnostics(&self) -> Vec<String> {
        self.function
            .diagnostics
            .iter()
            .map(|diagnostic| format!("{}: {}", &self.text[diagnostic.range], diagnostic.message))
            .collect()
    }

    fn opcodes(&self) -> Vec<&str> {
        self.function.instrs.iter().map(|instr| &self.text[instr.opcode]).collect()
    }

    /// The text after the first diagnostic's fix.
    #[track_caller]
    fn with_fix(&self) -> String {
        let fix = self.function.diagnostics[0].fix.as_ref().expect("a fix");
        let mut text = self.text.clone();
        text.replace_range(std::ops::Range::<usize>::from(fix.range), &fix.text);
        text
    }
}
