//! The calls of `llc` in a test's `RUN:` lines. They are read for their options; only lit ever runs them.

use crate::lines::lines_from;
use crate::{TextRange, line_at};

/// A substitution that would make a command longer than this is not made, since each may double the length.
const LONGEST_COMMAND: usize = 1 << 16;

/// The options of `llc` that change how it reads or verifies a file, and that touch no file and load no code. Each has
/// whether it must have a value.
const READING_OPTIONS: &[(&str, bool)] = &[
    ("aarch64-enable-subreg-liveness-tracking", false),
    ("aarch64-sve-vector-bits-max", true),
    ("aarch64-sve-vector-bits-min", true),
    ("amdgpu-spill-sgpr-to-vgpr", false),
    ("arm-restrict-it", false),
    ("call-graph-section", false),
    ("code-model", true),
    ("debug-entry-values", false),
    ("disable-gisel-legality-check", false),
    ("emit-call-site-info", false),
    ("enable-subreg-liveness", false),
    ("exception-model", true),
    ("experimental-debug-variable-locations", false),
    ("float-abi", true),
    ("frame-pointer", true),
    ("ppc-track-subreg-liveness", false),
    ("relocation-model", true),
    ("riscv-v-vector-bits-max", true),
    ("riscv-v-vector-bits-min", true),
    ("stackrealign", false),
    ("target-abi", true),
    ("vec-extabi", false),
    ("x86-use-base-pointer", false),
];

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
    /// Its input comes through a pipe, and so may not be the file as it stands.
    pub reads_pipe: bool,
    /// Those of its options that change how it reads a file, and are harmless.
    pub reading_options: Vec<String>,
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
    /// `name` has no leading dashes.
    pub fn has_flag(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.starts_with('-') && word.trim_start_matches('-') == name)
    }

    /// The pipeline up to `llc`, for lit, with the output going to `output`. Returns `None` if it needs a file that another
    /// command makes.
    pub fn llc_command(&self, output: &str) -> Option<String> {
        let llc = self.words.iter().position(|word| is_llc(word))?;
        let stage = self.words[..llc].iter().rposition(|word| word == "|").map_or(0, |pipe| pipe + 1);
        let mut kept: Vec<&str> = self.words[..stage].iter().map(String::as_str).collect();
        let mut words = self.words[llc..].iter().take_while(|word| *word != "|");
        while let Some(word) = words.next() {
            match word.trim_start_matches(['1', '2', '&']) {
                "-o" | ">" | ">>" => _ = words.next(),
                rest if rest.starts_with("-o=") || rest.starts_with('>') => {}
                _ => kept.push(word),
            }
        }
        if kept.iter().any(|word| word.contains("%t") || word.contains("%T")) {
            return None;
        }
        let quoted = |word: &'_ str| match word {
            _ if word == "|" || word == "<" || word.trim_start_matches('<').starts_with('%') => Some(word.to_owned()),
            _ => Some(shlex::try_quote(word).ok()?.into_owned()),
        };
        Some(format!("{} -o {output}", kept.into_iter().map(quoted).collect::<Option<Vec<_>>>()?.join(" ")))
    }

    /// Whether the two are the same command, wherever they stand.
    pub fn is_same_command(&self, other: &Self) -> bool {
        self.words == other.words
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
                // As in lit, other lines may stand between a line and its continuation.
                let Some((_, part)) = line.content().split_once(keyword) else { continue };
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
    let words: Vec<_> = shlex::Shlex::new(&with_operators_apart(command)).collect();
    let mut found = Vec::new();
    for pipeline in words.split(|word| word == ";") {
        let stages = || pipeline.split(|word| word == "|");
        let check = stages().find(|words| words.iter().any(|word| word.ends_with("FileCheck")));
        let llc = stages().enumerate().find(|(_, words)| words.iter().any(|word| is_llc(word)));
        found.extend(llc.map(|(stage, llc)| RunLine {
            words: pipeline.to_vec(),
            reads_pipe: stage > 0,
            ..call(llc, check)
        }));
    }
    found
}

/// `command` with blanks around each `|` and `;` outside quotes, and with `;` for `&&` and `||`.
fn with_operators_apart(command: &str) -> String {
    let mut spaced = String::new();
    let mut quote = None;
    let mut chars = command.chars().peekable();
    while let Some(char) = chars.next() {
        match (quote, char) {
            (None | Some('"'), '\\') => spaced.extend([char].into_iter().chain(chars.next())),
            (None, '|' | '&') if chars.next_if_eq(&char).is_some() => spaced += " ; ",
            (None, '|' | ';') => spaced.extend([' ', char, ' ']),
            _ => {
                quote = if quote == Some(char) { None } else { quote.or(matches!(char, '"' | '\'').then_some(char)) };
                spaced.push(char);
            }
        }
    }
    spaced
}

fn reading_options(llc: &[String]) -> Vec<String> {
    let one = |(index, word): (usize, &String)| {
        let option = word.strip_prefix('-')?.trim_start_matches('-');
        if matches!(option, "O0" | "O1" | "O2" | "O3") {
            return Some(word.clone());
        }
        let name = option.split('=').next()?;
        let &(_, needs_value) = READING_OPTIONS.iter().find(|(known, _)| *known == name)?;
        Some(if needs_value && name == option {
            format!("-{name}={}", llc.get(index + 1)?)
        } else {
            format!("-{option}")
        })
    };
    llc.iter().enumerate().filter_map(one).collect()
}

pub fn is_llc(word: &str) -> bool {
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
        reading_options: reading_options(llc),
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
