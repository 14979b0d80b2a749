//! Holds the source to the layers of `docs/architecture.md`.

use std::path::Path;

/// A module may import from those before it.
const LAYERS: [&str; 17] = [
    "cancel",
    "sorting",
    "lazy",
    "ids",
    "wording",
    "json",
    "graph",
    "target",
    "options",
    "ir",
    "arch",
    "dataflow",
    "passes",
    "diagnostic",
    "verify",
    "document",
    "ide",
];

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
        if name.starts_with("test") || name.ends_with("_manual.rs") {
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

fn own_sources() -> Vec<(String, String)> {
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
}

fn module(path: &str) -> &str {
    path.split(['/', '.']).next().unwrap()
}

/// The paths in `code` that lead to a later layer, or round the layers by way of the crate's root.
fn upward_imports<'a>(path: &str, code: &'a str) -> Vec<&'a str> {
    let own = LAYERS.iter().position(|&layer| layer == module(path)).unwrap_or_else(|| panic!("{path} is in no layer"));
    let to_root = "super::".repeat(path.trim_end_matches("/mod.rs").split('/').count());
    let after_root = ["crate::", &to_root].into_iter().flat_map(|root| code.split(root).skip(1));
    let named = after_root.map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '{').next().unwrap());
    named.filter(|name| !LAYERS[..=own].contains(name)).collect()
}

fn architecture_names(code: &str) -> Vec<String> {
    // These are types of LLVM IR.
    let code = code.replace("x86_fp80", "").replace("x86_mmx", "").replace("ppc_fp128", "").to_lowercase();
    let words = code.split(|c: char| !c.is_alphanumeric());
    words.filter(|&word| ARCHITECTURES.split_whitespace().any(|name| name == word)).map(str::to_owned).collect()
}

#[test]
fn no_module_imports_from_a_later_layer() {
    for (path, code) in own_sources().iter().filter(|(path, _)| path != "lib.rs") {
        assert_eq!(upward_imports(path, code), [""; 0], "in {path}");
    }
    assert_eq!(
        upward_imports("verify/a.rs", "use crate::ide::X; use crate::ir::Y; super::super::ide::f()"),
        ["ide", "ide"]
    );
}

#[test]
fn only_arch_and_target_name_an_architecture() {
    for (path, code) in own_sources().iter().filter(|(path, _)| !matches!(module(path), "arch" | "target")) {
        assert_eq!(architecture_names(code), [""; 0], "in {path}");
    }
    assert_eq!(architecture_names(&code("// On ARM.\nlet is_x86 = name == \"exec\";")), ["x86", "exec"]);
}

#[test]
fn passes_read_no_yaml_and_no_tokens() {
    for (path, code) in own_sources().iter().filter(|(path, _)| matches!(module(path), "ir" | "dataflow" | "passes")) {
        assert!(["yaml", "header_value", "tokens("].iter().all(|word| !code.contains(word)), "in {path}");
    }
}

#[test]
fn only_json_has_shapes_that_are_serialised() {
    for (path, code) in own_sources() {
        assert_eq!(code.contains("Serialize"), module(&path) == "json" && path != "json/mod.rs", "in {path}");
    }
}
