//! Holds the hints on x86's shuffles against `llc`'s comments, for every form that takes a control byte.

use std::fs;

use itertools::{Itertools, iproduct};
use mir_lsp_tests::{Client, tool};
use regex::Regex;

const STEMS: &str = "PSHUFD PSHUFLW PSHUFHW SHUFPS SHUFPD PERMILPS PERMILPD PERMQ PERMPD PERM2F128 PERM2I128 BLENDPS BLENDPD \
                     PBLENDD PBLENDW INSERTPS PALIGNR ALIGND ALIGNQ PSLLDQ PSRLDQ SHUFF32X4 SHUFF64X2 SHUFI32X4 SHUFI64X2";
const RUN: &str = "llc -mtriple=x86_64-- -mcpu=skylake-avx512 -start-after=livedebugvalues";
const MEMORY: &str = "$rdi, 1, $noreg, 0, $noreg";

/// Every spelling that an opcode might have, each with its operands.
fn candidates() -> Vec<String> {
    let widths =
        [("", "", 'x'), ("V", "", 'x'), ("V", "Y", 'y'), ("V", "Z128", 'x'), ("V", "Z256", 'y'), ("V", "Z", 'z')];
    let line = |(stem, (prefix, width, file), form, mask): (&str, (&str, &str, char), &str, &str)| {
        let file = match stem {
            "INSERTPS" => 'x',
            "PERM2F128" | "PERM2I128" => 'y',
            _ => file,
        };
        let [result, first, second] = [0, usize::from(!prefix.is_empty()), 2].map(|it| format!("${file}mm{it}"));
        let sources = match form {
            "ri" if stem.ends_with("DQ") => first,
            "ri" => second,
            "mi" => MEMORY.into(),
            "rri" => format!("{first}, {second}"),
            _ => format!("{first}, {MEMORY}"),
        };
        let masked = match mask {
            "k" => format!("{result}, $k1, "),
            "kz" => "$k1, ".into(),
            _ => String::new(),
        };
        format!("{result} = {prefix}{stem}{width}{form}{mask} {masked}{sources}")
    };
    iproduct!(STEMS.split_whitespace(), widths, ["ri", "mi", "rri", "rmi"], ["", "k", "kz"]).map(line).collect()
}

#[test]
#[ignore = "needs llc-22"]
fn each_shuffles_hint_says_what_llcs_comment_does() {
    let file =
        |lines: &[String]| format!("# RUN: {RUN} %s\n---\nname: f\nbody: |\n  bb.0:\n    {}\n", lines.join("\n    "));
    let known = mir_lsp_tests::run(
        &["analyze", "--json", "-"],
        file(&candidates().iter().map(|it| format!("{it}, 0")).collect_vec()),
    )
    .json();
    let instrs = known["functions"][0]["instructions"].as_array().unwrap();
    let forms = candidates().into_iter().zip_eq(instrs).filter(|(_, instr)| instr["assembly"].is_string());
    let lines = forms.flat_map(|(form, _)| [3, 13, 27, 180].map(|control| format!("{form}, {control}"))).collect_vec();
    assert!(lines.len() >= 4 * 350, "{}", lines.len());
    // For a shift by more than a lane, llc's comment rotates where the processor puts zeros.
    let lines = lines
        .into_iter()
        .filter(|it| !(it.contains("PALIGNR") && (it.ends_with("27") || it.ends_with("180"))))
        .collect_vec();

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.mir"), file(&lines)).unwrap();
    let assembly = tool(folder.path(), &format!("{} a.mir -o -", RUN.replace("llc", "llc-22")));
    let comment = Regex::new(r"# \wmm0( \{%k1\})?( \{z\})? = (.*)").unwrap();
    let code = assembly.lines().filter(|line| line.starts_with('\t') && !line.starts_with("\t."));
    let mut client = Client::start();
    let mut wrong = Vec::new();
    for (line, code) in lines.iter().zip_eq(code) {
        let Some(said) = comment.captures(code) else { continue };
        let expected = format!("{}{}", &said[3], if said.get(1).is_some() { "underk1" } else { "" });
        let opened = client.open(&file(std::slice::from_ref(line)));
        let hover =
            client.request("textDocument/hover", opened.at(&format!("<|>{}\n", line.rsplit(' ').next().unwrap())));
        let shown = hover["contents"]["value"].as_str().unwrap_or_default().replace(['$', ' '], "");
        if !shown.contains(&format!("`{expected}`")) {
            wrong.push(format!("{line}: {expected}, not {shown}"));
        }
    }
    assert_eq!(wrong.join("\n"), "");
}
