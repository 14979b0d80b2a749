//! Reads FileCheck's lines, and rebuilds a function from those that `update_mir_test_checks.py` wrote.
//!
//! The script prints every line of the body, so the function can be rebuilt. Anything that it would not have written
//! shows that a person has been at work, and then lines may be missing.

use crate::lines;

/// `; PREFIX-SUFFIX: pattern`
struct Check<'a> {
    suffix: &'a str,
    pattern: &'a str,
}

/// The text of a function, from the checks in `text` that have one of `prefixes`.
pub fn rebuild(text: &str, name: &str, prefixes: &[String]) -> Option<String> {
    let mut checks = lines(text).filter_map(|line| check(line.content(), prefixes));
    let label = checks.next().filter(|first| first.suffix == "-LABEL")?;
    if label.pattern.strip_prefix("name:")?.trim_ascii().trim_matches(['\'', '"']) != name {
        return None;
    }
    // With `--print-fixed-stack`, that table comes first.
    let is_table = |check: &Check<'_>| {
        let first_word = check.pattern.split(' ').next().unwrap_or_default();
        first_word == "-" || (first_word.ends_with(':') && !starts_body(check.pattern))
    };
    let checks: Vec<_> = checks.skip_while(is_table).collect();
    // Before 2021 the script wrote no `-NEXT` at all; since then it has left it off the first line alone.
    let (first, rest) = checks.split_first()?;
    let all_are = |suffix| rest.iter().all(|check| check.suffix == suffix);
    if !matches!(first.suffix, "" | "-NEXT") || !(all_are("-NEXT") || all_are("")) {
        return None;
    }
    // The label of a function's only block is left out.
    let mut function = String::from(if first.pattern.starts_with("bb.") { "body: |\n" } else { "body: |\n  bb.0:\n" });
    for check in &checks {
        // Where the pass splits a single block, the script cuts the first two letters off the new labels.
        let is_cut_label =
            check.pattern.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        function += if is_cut_label { "  bb" } else { "  " };
        expand(check.pattern, &mut function)?;
        function.push('\n');
    }
    Some(function)
}

fn starts_body(pattern: &str) -> bool {
    ["bb.", "liveins:", "successors:"].iter().any(|start| pattern.starts_with(start))
}

fn check<'a>(line: &'a str, prefixes: &[String]) -> Option<Check<'a>> {
    let (word, pattern) = line.strip_prefix([';', '#'])?.trim_ascii_start().split_once(':')?;
    let (prefix, suffix) = split_directive(word);
    prefixes.iter().any(|known| known == prefix).then(|| Check { suffix, pattern: pattern.trim_ascii() })
}

/// What may follow a prefix, but for `-COUNT-N`.
pub const SUFFIXES: [&str; 6] = ["-NEXT", "-LABEL", "-SAME", "-EMPTY", "-NOT", "-DAG"];

/// `GFX9-NEXT` is `GFX9` and `-NEXT`. A word without a known suffix is all prefix.
pub fn split_directive(word: &str) -> (&str, &str) {
    let known = SUFFIXES.iter().find_map(|suffix| word.strip_suffix(suffix));
    word.split_at(known.map(str::len).or_else(|| word.find("-COUNT-")).unwrap_or(word.len()))
}

/// A comment that starts like a check line, whatever its prefix.
pub struct Comment<'a> {
    /// Such as `CHECK-NEXT`.
    pub word: &'a str,
    /// What follows the colon, if there is one.
    pub pattern: Option<&'a str>,
}

/// Those of `text`, as slices of it. One may follow code on its line.
pub fn comments(text: &str) -> impl Iterator<Item = Comment<'_>> {
    lines(text).filter_map(|line| {
        let rest = line.text[line.text.find([';', '#'])?..].trim_start_matches([';', '#', ' ', '\t']);
        let (word, after) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).unwrap_or(rest.len()));
        let pattern = after
            .strip_prefix(':')
            .map(str::trim_ascii)
            .or_else(|| after.starts_with("{LITERAL}:").then(|| &after[..0]));
        (!word.is_empty()).then_some(Comment { word, pattern })
    })
}

/// Each `[[NAME]]` and `[[NAME:regex]]` of a pattern, with whether it is a definition. Numeric ones are left out.
pub fn variables(pattern: &str) -> impl Iterator<Item = (&str, bool)> {
    pattern.match_indices("[[").filter_map(|(at, _)| {
        let rest = pattern[at..].trim_start_matches('[');
        let (name, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c))?);
        let is_in_regex = pattern[..at].rfind("{{") > pattern[..at].rfind("}}");
        let is_variable = !name.is_empty() && !is_in_regex && (after.starts_with(':') || after.starts_with("]]"));
        is_variable.then_some((name, after.starts_with(':')))
    })
}

/// Writes one text that `pattern` matches. A variable becomes a register of that name. A wildcard that could hide an
/// opcode is refused.
fn expand(mut pattern: &str, out: &mut String) -> Option<()> {
    while let Some(at) = pattern.as_bytes().windows(2).position(|pair| pair == b"[[" || pair == b"{{") {
        let (plain, special) = pattern.split_at(at);
        out.push_str(plain);
        let (inside, rest) = special[2..].split_once(if special.starts_with('[') { "]]" } else { "}}" })?;
        match (special.starts_with('['), inside.split_once(':').unwrap_or((inside, "%"))) {
            (true, (name, regex)) if regex.starts_with('%') && !regex.contains('.') => out.extend(["%", name]),
            (false, ("[0-9]+" | "[0-9a-f]+", _)) => out.push('0'),
            (false, (blank, _)) if blank.trim_ascii() == "$" => {}
            _ => return None,
        }
        pattern = rest;
    }
    out.push_str(pattern);
    Some(())
}

/// Whether a line at the top of a file says that the script wrote its checks.
pub fn is_generated(head: &str) -> bool {
    lines(head).take(8).any(|line| line.content().starts_with('#') && line.text.contains("update_mir_test_checks"))
}
