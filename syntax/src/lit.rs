//! The calls of `llc` in a test's `RUN:` lines. They are read for their options; only lit ever runs them.

use crate::lines::lines_from;
use crate::{TextRange, line_at};

/// A substitution that would make a command longer than this is not made, since each may double the length.
const LONGEST_COMMAND: usize = 1 << 16;

/// A `RUN:`, `DEFINE:` or `REDEFINE:` line, joined with the lines that continue it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// Its first line.
    pub range: TextRange,
    is_definition: bool,
    text: String,
}

/// One call of `llc`.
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
    /// It is run under `not`, so it is meant to fail.
    pub expects_failure: bool,
    /// `-frame-pointer` or `-stackrealign` is given.
    pub shapes_frame: bool,
    /// FileCheck reads the test itself, and insists that each prefix is used.
    pub needs_every_prefix: bool,
    /// What `-stop-before` or `-stop-after` names.
    pub stop: Option<String>,
    words: Vec<String>,
}

impl Directive {
    /// The names in FileCheck's `-DNAME=value`.
    pub fn defined_variables(&self) -> impl Iterator<Item = &str> {
        self.text.split("-D").skip(1).filter_map(|rest| Some(rest.split_once('=')?.0.trim_matches([' ', '"', '\''])))
    }

    pub fn splits_file(&self) -> bool {
        self.text.contains("split-file")
    }
}

impl RunLine {
    /// The call of `llc` alone, for lit, with its output going to `output`.
    pub fn llc_command(&self, output: &str) -> Option<String> {
        let stage = self.words.split(|word| word == "|").find(|stage| stage.iter().any(|word| is_llc(word)))?;
        let mut words = stage.iter().skip_while(|word| !is_llc(word));
        let mut kept = Vec::new();
        while let Some(word) = words.next() {
            match word.trim_start_matches(['1', '2', '&']) {
                "-o" | ">" | ">>" => _ = words.next(),
                rest if rest.starts_with("-o=") || rest.starts_with('>') => {}
                rest if rest.starts_with(['<', '%']) => kept.push(word.into()),
                _ => kept.push(shlex::try_quote(word).ok()?),
            }
        }
        Some(format!("{} -o {output}", kept.join(" ")))
    }

    /// Whether it names the file that `split-file` writes for the part `name`.
    pub fn reads_part(&self, name: &str) -> bool {
        self.words
            .iter()
            .filter_map(|word| word.strip_suffix(name))
            .any(|path| path.is_empty() || path.ends_with(['/', '<']))
    }
}

/// The directives in `text`, in order.
pub fn directives(text: &str) -> Vec<Directive> {
    let mut found = Vec::new();
    for keyword in ["RUN:", "DEFINE:"] {
        let mut done = 0;
        for at in memchr::memmem::find_iter(text.as_bytes(), keyword) {
            if at < done {
                continue;
            }
            let first = line_at(text, (at as u32).into());
            done = first.next;
            if !matches!(text[first.start..at].trim_start_matches(['#', ';', '/', ' ', '\t']), "" | "RE") {
                continue;
            }
            let mut joined = String::new();
            for line in lines_from(text, first.start).filter(|line| !line.content().is_empty()) {
                let Some((_, part)) = line.content().split_once(keyword) else { break };
                done = line.next;
                joined.push_str(part.strip_suffix('\\').unwrap_or(part));
                if !part.ends_with('\\') {
                    break;
                }
            }
            found.push(Directive { range: first.content_range(), is_definition: keyword != "RUN:", text: joined });
        }
    }
    found.sort_by_key(|directive| directive.range.start());
    found
}

/// The calls of `llc` that a file's `directives` make, in order. Each directive comes with its range in the file.
pub fn run_lines<'a>(directives: impl Iterator<Item = (TextRange, &'a Directive)>) -> Vec<RunLine> {
    let mut substitutions: Vec<(&str, &str)> = Vec::new();
    let mut found = Vec::new();
    for (range, directive) in directives {
        if !directive.is_definition {
            // lit applies the last definition first, so that it can use the earlier ones.
            let command = substitutions.iter().rev().fold(directive.text.clone(), substitute);
            found.extend(calls(&command).into_iter().map(|run| RunLine { range, ..run }));
        } else if let Some((name, value)) = directive.text.split_once('=').filter(|(name, _)| name.contains("%{")) {
            let (name, value) = (name.trim_ascii(), value.trim_ascii());
            match substitutions.iter_mut().find(|(known, _)| *known == name) {
                Some(known) => known.1 = value,
                None => substitutions.push((name, value)),
            }
        }
    }
    found
}

fn substitute(command: String, &(name, value): &(&str, &str)) -> String {
    let fits = command.len() + command.matches(name).count() * value.len() <= LONGEST_COMMAND;
    if fits { command.replace(name, value) } else { command }
}

fn calls(command: &str) -> Vec<RunLine> {
    // Within quotes the blanks do no harm.
    let spaced = command.replace("||", ";").replace("&&", ";").replace(';', " ; ").replace('|', " | ");
    let words: Vec<_> = shlex::Shlex::new(&spaced).collect();
    let mut found = Vec::new();
    for pipeline in words.split(|word| word == ";") {
        let stages = || pipeline.split(|word| word == "|");
        let check = stages().find(|words| words.iter().any(|word| word.ends_with("FileCheck")));
        let llc = stages().find(|words| words.iter().any(|word| is_llc(word)));
        found.extend(llc.map(|llc| RunLine { words: pipeline.to_vec(), ..call(llc, check) }));
    }
    found
}

fn is_llc(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word).trim_start_matches('%');
    let is_version = |rest: &str| rest.is_empty() || rest.starts_with(['-', '_']) || rest == ".exe";
    name.strip_prefix("llc").is_some_and(is_version)
}

fn call(llc: &[String], check: Option<&[String]>) -> RunLine {
    let last = |name| values(llc, name).last().filter(|value| !value.contains('%')).map(str::to_owned);
    let prefixes = check.map(|check| lists(check, ["check-prefix", "check-prefixes"]));
    RunLine {
        triple: last("mtriple"),
        march: last("march"),
        // The machine that will run the test is unknown.
        cpu: last("mcpu").filter(|cpu| cpu != "native"),
        features: values(llc, "mattr").filter(|value| !value.contains('%')).collect::<Vec<_>>().join(","),
        expects_failure: llc.iter().take_while(|word| !is_llc(word)).any(|word| word == "not"),
        shapes_frame: llc.iter().any(|word| word.contains("-frame-pointer") || word.ends_with("-stackrealign")),
        needs_every_prefix: check.is_some_and(|check| {
            check.iter().any(|word| word == "%s")
                && !check.iter().any(|word| word.ends_with("allow-unused-prefixes") || word.ends_with("prefixes=true"))
        }),
        stop: last("stop-before").or_else(|| last("stop-after")),
        passes: lists(llc, ["run-pass", "passes"]),
        check_prefixes: prefixes.map(|all| if all.is_empty() { vec!["CHECK".into()] } else { all }).unwrap_or_default(),
        ..RunLine::default()
    }
}

/// The values of the option `name`, written with one dash or two, and with `=` or a space.
fn values<'a>(words: &'a [String], name: &'a str) -> impl Iterator<Item = &'a str> {
    let after_name = move |word: &'a str| word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name);
    let value = move |(index, word): (usize, &'a String)| match after_name(word)? {
        "" => words.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    words.iter().enumerate().filter_map(value).filter(|value| !value.is_empty())
}

fn lists(words: &[String], names: [&str; 2]) -> Vec<String> {
    names.into_iter().flat_map(|name| values(words, name)).flat_map(|list| list.split(',')).map(str::to_owned).collect()
}
