//! The `RUN:` lines of a test that call `llc`. They are read for their options, and never run.

use crate::lines::lines_from;
use crate::{TextRange, line_at};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunLine {
    /// The first line of the command.
    pub range: TextRange,
    pub triple: Option<String>,
    pub march: Option<String>,
    pub cpu: Option<String>,
    /// Every `-mattr`, joined by commas.
    pub features: String,
    /// What `-run-pass` and `-passes` name.
    pub passes: Vec<String>,
    /// FileCheck's prefixes; none if the command does not call it.
    pub check_prefixes: Vec<String>,
}

/// The commands in `text` that call `llc`, in order.
pub fn run_lines(text: &str) -> Vec<RunLine> {
    let mut found = Vec::new();
    let mut done = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), "RUN:") {
        if at < done {
            continue;
        }
        let first = line_at(text, (at as u32).into());
        done = first.next;
        if !text[first.start..at].bytes().all(|b| b"#; \t".contains(&b)) {
            continue;
        }
        let mut command = String::new();
        for line in lines_from(text, first.start) {
            let Some((_, part)) = line.content().split_once("RUN:") else { break };
            done = line.next;
            command.push_str(part.strip_suffix('\\').unwrap_or(part));
            if !part.ends_with('\\') {
                break;
            }
        }
        found.extend(parse(&command).map(|run| RunLine { range: first.content_range(), ..run }));
    }
    found
}

fn parse(command: &str) -> Option<RunLine> {
    let is_llc = |word: &&str| {
        let name = word.rsplit('/').next().unwrap_or(word).trim_start_matches('%');
        name.strip_prefix("llc").is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_', '.']))
    };
    let mut stages = command.split('|').map(|stage| stage.split_ascii_whitespace().collect::<Vec<_>>());
    let llc = stages.find(|words| words.iter().any(is_llc))?;
    let last = |name| values(&llc, name).last().filter(|value| !value.contains('%')).map(str::to_owned);
    let mut run = RunLine {
        triple: last("mtriple"),
        march: last("march"),
        cpu: last("mcpu"),
        features: values(&llc, "mattr").collect::<Vec<_>>().join(","),
        passes: lists(&llc, ["run-pass", "passes"]),
        ..RunLine::default()
    };
    if let Some(check) = stages.find(|words| words.iter().any(|word| word.ends_with("FileCheck"))) {
        run.check_prefixes = lists(&check, ["check-prefix", "check-prefixes"]);
        if run.check_prefixes.is_empty() {
            run.check_prefixes.push("CHECK".into());
        }
    }
    Some(run)
}

/// The values of the option `name`, written with one dash or two, and with `=` or a space.
fn values<'a>(words: &'a [&'a str], name: &'a str) -> impl Iterator<Item = &'a str> {
    let after_name = move |word: &'a str| word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name);
    let value = move |(index, word): (usize, &&'a str)| match after_name(word)? {
        "" => words.get(index + 1).copied(),
        rest => rest.strip_prefix('='),
    };
    words.iter().enumerate().filter_map(value).map(|value| value.trim_matches(['"', '\''])).filter(|v| !v.is_empty())
}

fn lists(words: &[&str], names: [&str; 2]) -> Vec<String> {
    names.into_iter().flat_map(|name| values(words, name)).flat_map(|list| list.split(',')).map(str::to_owned).collect()
}
