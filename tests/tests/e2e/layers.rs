//! Holds the source to those rules of `docs/architecture.md` that the crates' dependencies do not keep.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mir_lsp_tests::workspace;
use regex::Regex;

const CRATES: [&str; 4] = ["model", "passes", "db", "ide"];

/// The names of architectures, and of registers and banks that only one of them has.
const ARCHITECTURES: &str = "x86 i386 aarch64 arm arm64 thumb riscv riscv32 riscv64 amdgcn amdgpu r600 mips ppc powerpc \
    s390 systemz wasm hexagon loongarch nvvm nvptx bpf sparc avr spv msp430 m68k xtensa lanai xcore \
    rip eflags exec vcc sgpr vgpr agpr nzcv cpsr";

/// The path and the code of each source file under `folder`, without tests and comments.
fn sources(folder: &Path) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if matches!(name, "tests" | "tests.rs" | "testing.rs") || name.ends_with("_manual.rs") {
            continue;
        } else if path.is_dir() {
            all.extend(sources(&path).into_iter().map(|(inner, code)| (format!("{name}/{inner}"), code)));
        } else {
            all.push((name.to_owned(), code(&std::fs::read_to_string(&path).unwrap())));
        }
    }
    all
}

/// The manual's text for a diagnostic code is left out too, since it has examples.
fn code(text: &str) -> String {
    let mut is_manual = false;
    let lines = text.lines().take_while(|line| !(line.starts_with("mod test") && line.ends_with('{')));
    let lines = lines.filter(|line| {
        is_manual = line.starts_with("    summary: \"") || (is_manual && *line != "};");
        !is_manual && !line.trim_start().starts_with("//")
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Each path starts with its crate, as in `model/ir/mod.rs`.
fn analysis_sources() -> Vec<(String, String)> {
    let of_crate = |name: &'static str| {
        let all = sources(&workspace().join("analysis").join(name).join("src"));
        all.into_iter().map(move |(path, code)| (format!("{name}/{path}"), code))
    };
    CRATES.into_iter().flat_map(of_crate).collect()
}

fn is_in(path: &str, folders: &[&str]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// For each module at the top of a crate, the others that it names by their paths.
fn imports(sources: &[(String, String)]) -> BTreeMap<&str, BTreeSet<&str>> {
    let module = |path: &str| path.find(['/', '.']).unwrap();
    let modules: BTreeSet<_> = sources.iter().map(|(path, _)| &path[..module(path)]).collect();
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for (path, code) in sources.iter().filter(|(path, _)| path != "lib.rs") {
        let own = &path[..module(path)];
        let to_root = "super::".repeat(path.trim_end_matches("/mod.rs").split('/').count());
        let paths = Regex::new(&format!(r"(?:crate::|{to_root})(\w+::|\{{[^}}]*)")).unwrap();
        let words =
            paths.captures_iter(code).flat_map(|found| found.get(1).unwrap().as_str().split([',', ' ', '{', ':']));
        all.entry(own).or_default().extend(words.filter(|word| *word != own && modules.contains(word)));
    }
    all
}

/// Those that are on a circle of imports, or that import one.
fn in_circles<'a>(mut imports: BTreeMap<&'a str, BTreeSet<&'a str>>) -> Vec<&'a str> {
    while let Some((&leaf, _)) = imports.iter().find(|(_, used)| used.iter().all(|it| !imports.contains_key(it))) {
        imports.remove(leaf);
    }
    imports.into_keys().collect()
}

fn architecture_names(code: &str) -> Vec<String> {
    // These are types of LLVM IR.
    let code = code.replace("x86_fp80", "").replace("x86_mmx", "").replace("ppc_fp128", "").to_lowercase();
    let words = code.split(|c: char| !c.is_alphanumeric());
    words.filter(|&word| ARCHITECTURES.split_whitespace().any(|name| name == word)).map(str::to_owned).collect()
}

#[test]
fn the_modules_of_ide_import_each_other_in_no_circle() {
    assert_eq!(in_circles(imports(&sources(&workspace().join("analysis/ide/src")))), [""; 0]);
    let circle = [("a.rs", "use super::b::X;"), ("b/mod.rs", "use crate::{Y, a};"), ("c.rs", "")];
    assert_eq!(in_circles(imports(&circle.map(|(path, code)| (path.into(), code.into())))), ["a", "b"]);
}

#[test]
fn no_module_of_model_imports_from_a_later_one() {
    const ORDER: [&str; 10] =
        ["cancel", "lazy", "ids", "phrases", "graph", "target", "ir", "meaning", "arch", "dataflow"];
    let position = |module: &str| ORDER.iter().position(|&it| it == module).unwrap();
    for (module, used) in imports(&sources(&workspace().join("analysis/model/src"))) {
        assert!(used.iter().all(|&other| position(other) < position(module)), "{module} imports {used:?}");
    }
}

#[test]
fn only_arch_and_target_name_an_architecture() {
    for (path, code) in analysis_sources().iter().filter(|(path, _)| !is_in(path, &["model/arch", "model/target"])) {
        assert_eq!(architecture_names(code), [""; 0], "in {path}");
    }
    assert_eq!(architecture_names(&code("// On ARM.\nlet is_x86 = name == \"exec\";")), ["x86", "exec"]);
}

#[test]
fn passes_read_no_yaml_and_no_tokens() {
    // That file turns the tokens of an operand into its value.
    for (path, code) in analysis_sources().into_iter().filter(|(path, _)| path != "model/ir/literals.rs") {
        let reads_text = ["yaml", "header_value", "tokens("].iter().any(|word| code.contains(word));
        assert!(!reads_text || !is_in(&path, &["model/ir", "model/dataflow", "passes"]), "in {path}");
    }
}

#[test]
fn only_json_has_shapes_that_are_serialised() {
    for (path, code) in analysis_sources() {
        assert_eq!(code.contains("Serialize"), is_in(&path, &["ide/json"]) && path != "ide/json/mod.rs", "in {path}");
    }
}

#[test]
fn generic_opcodes_are_not_told_by_their_spellings() {
    let spelling = Regex::new(r#""G_\w+""#).unwrap();
    for (path, code) in analysis_sources().iter().filter(|(path, _)| !is_in(path, &["model/target"])) {
        assert!(!spelling.is_match(code), "in {path}");
    }
}
