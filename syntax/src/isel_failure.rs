//! The messages with which GlobalISel gives up on an instruction, as a fatal error or as a remark.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::lines::line_at;
use crate::recognise::is_instruction;
use crate::{TextRange, TextSize};

const REASONS: [&str; 4] = [
    "unable to legalize instruction: ",
    "unable to map instruction: ",
    "cannot select: ",
    "instruction is not legal: ",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// From its first word to the end of its line.
    pub range: TextRange,
    /// Such as `cannot select`.
    pub reason: &'static str,
    /// As LLVM prints it.
    pub instruction: String,
    /// A remark that has a source location leaves it out.
    pub function: Option<String>,
}

/// The failures in `text`, in order.
pub fn failures(text: &str) -> Vec<Failure> {
    // The library's own choice of search looks at every colon of a log.
    static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(REASONS).expect("a few short patterns")
    });
    let found = SEARCH.find_iter(text).filter_map(|found| {
        let start = TextSize::new(found.start() as u32);
        let line = line_at(text, start);
        // A check line that expects the message is none.
        if line.content().starts_with([';', '#']) && !line.content().starts_with("# |") {
            return None;
        }
        let rest = text.get(found.end()..line.content_range().end().into())?;
        let rest = rest.rsplit_once(" [-Rpass").map_or(rest, |(rest, _)| rest);
        let named = rest.rsplit_once(" (in function: ").map(|(code, name)| (code, name.trim_end_matches(')')));
        let instruction = named.map_or(rest, |(code, _)| code).trim_ascii();
        is_instruction(instruction).then(|| Failure {
            range: TextRange::new(start, line.content_range().end()),
            reason: REASONS[found.pattern()].trim_end_matches([':', ' ']),
            instruction: instruction.to_owned(),
            function: named.map(|(_, name)| name.to_owned()),
        })
    });
    found.collect()
}
