//! Lists the extractor's sources, so that the binary can build it without a checkout.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |variable| env::var_os(variable).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder("CARGO_MANIFEST_DIR")?.join("extractor"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name == "Makefile" || name.ends_with(".cpp") || name.ends_with(".h") {
            entries.push(format!("({name:?}, include_str!({:?}))", entry.path()));
        }
    }
    entries.sort();
    println!("cargo::rerun-if-changed=extractor");
    fs::write(folder("OUT_DIR")?.join("extractor.rs"), format!("[{}]", entries.join(",")))
}
