//! A target as `llc` is told it.

pub(super) const NO_PASS: &str = "-run-pass=none";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LlcTarget {
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// Other options, which change how the file is read or verified.
    pub options: Vec<String>,
}

impl LlcTarget {
    /// The values come from a stranger's file, so one that is not a plain word is left out.
    pub fn arguments(&self) -> Vec<String> {
        let all = [("mtriple", &self.triple), ("mcpu", &self.cpu), ("mattr", &self.features)];
        let own = all.iter().filter(|(_, value)| is_plain(value)).map(|(option, value)| format!("-{option}={value}"));
        own.chain(self.options.iter().filter(|option| option.splitn(2, '=').all(is_plain)).cloned()).collect()
    }

    /// A `RUN:` line, without its line end, with the option that names its `pass`.
    pub(super) fn run_line(&self, pass: &str) -> String {
        let arguments: String = self.arguments().iter().map(|argument| format!(" {argument}")).collect();
        format!("# RUN: llc{arguments} {pass} -verify-machineinstrs -o - %s | FileCheck %s")
    }
}

/// Whether neither a shell nor lit would make anything of `word`.
pub(super) fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.,+-".contains(&byte))
}
