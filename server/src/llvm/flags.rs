//! Which of a build's flags may be passed on to make a dump: none that loads a plugin, starts another program, writes a
//! file, or stops before the machine code.

/// Who chose the flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    /// A flag that is not known here is passed on.
    User,
    /// It is left out.
    Workspace,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Sifted {
    pub(crate) kept: Vec<String>,
    /// Without those that every build has, and that change no code.
    pub(crate) dropped: Vec<String>,
}

/// clang's flags whose value is the next word.
const WITH_VALUE: &str = "-D -U -I -F -B -L -x -o -MF -MT -MQ -MJ -arch -target -include -imacros -isystem -iquote -idirafter \
    -isysroot -iframework -iprefix -iwithprefix -include-pch -ivfsoverlay -mllvm -mthread-model -resource-dir --sysroot \
    --config --output --param --serialize-diagnostics -serialize-diagnostics -dependency-file -dumpdir -working-directory \
    -gen-cdb-fragment-path -index-store-path -target-cpu -target-feature -target-abi -load -plugin -add-plugin \
    -ccc-gcc-name -ccc-install-dir -fdebug-compilation-dir";

/// How those start that say what to make and where to put it, or what to warn of.
const ROUTINE: &str = "-o -c -S -M -W -w -pipe -pedantic --output -fcolor- -fdiagnostics- -fansi-";

/// How those start that are never passed on.
const REFUSED: &str = "@ -E -B -X -emit- --analyze --config --coverage -coverage -save- --save- --serialize- -serialize- -load \
    -plugin -add-plugin -ccc- -dump -dependency- -index- -working- -gen- -gsplit-dwarf -include-pch --precompile --hipspv- \
    --offload-arch-tool --amdgpu-arch-tool --nvptx-arch-tool -flto -fthin -fsyntax-only -fsave- -ftime- -ftest-coverage \
    -fstack-usage -fproc-stat -fcrash- -fmodule- -fmodules-cache -fcodegen-data-generate -foptimization-record -fembed- \
    -fdriver-only -fdump- -fdeps- -module-";

/// How those start that are known to be harmless.
const KNOWN: &str = "-D -U -I -F -O -f -g -m -x -i -std --std -ansi -pthread -arch -target --target --sysroot --gcc-toolchain \
    --gcc-install-dir --no-std -nostd -nobuiltin -nogpu -no-canonical -cl- --offload- --no-offload- --cuda- --rocm- --hip- \
    --gpu- -disable- --driver-mode=g";

/// An option of LLVM's own with one of these in its name may load or write something.
const RISKY_WORDS: [&str; 12] =
    ["load", "plugin", "file", "output", "dir", "path", "dot", "view", "stats", "trace", "dump", "log"];

pub(super) fn for_clang(flags: &[String], author: Author) -> Sifted {
    let mut sifted = Sifted::default();
    let mut rest = flags;
    while let [first, ..] = rest {
        // A flag for the front end has `-Xclang` before each of its words.
        let stride = if first == "-Xclang" { 2 } else { 1 };
        let word = |index: usize| rest.get(index * stride + stride - 1).map_or("", String::as_str);
        let (flag, value) = (word(0), word(1));
        let has_value = WITH_VALUE.split(' ').any(|known| known == flag)
            || flag.starts_with("-X")
            || flag.starts_with("-plugin-arg");
        let own;
        (own, rest) = rest.split_at(rest.len().min(stride * (1 + usize::from(has_value))));
        let starts = |list: &str| list.split(' ').any(|start| flag.starts_with(start));
        let llvm_option = if flag == "-mllvm" { Some(value) } else { flag.strip_prefix("-mllvm=") };
        let is_kept = match llvm_option {
            Some(option) => !is_risky(option),
            None if flag.starts_with("-Wp,-D") || flag.starts_with("-Wp,-U") => flag.matches(',').count() == 1,
            None if flag.starts_with("-cl-") => true,
            None if starts(REFUSED) || flag.contains("plugin") => false,
            None if starts(ROUTINE) => continue,
            None => starts(KNOWN) || author == Author::User,
        };
        // The driver reads a word that starts with `@` as a file of flags, even where it is a value.
        match is_kept && !own.iter().any(|word| word.starts_with('@')) {
            true => sifted.kept.extend_from_slice(own),
            false => sifted.dropped.push(own.join(" ")),
        }
    }
    sifted
}

pub(super) fn for_llc(flags: &[String]) -> Sifted {
    let mut sifted = Sifted::default();
    // A value may follow its option as a word of its own.
    for own in flags.chunk_by(|option, next| !next.starts_with(['-', '@']) && !option.contains('=')) {
        match own[0].trim_start_matches('-').split('=').next() {
            Some("o" | "filetype") => {}
            _ if is_risky(&own[0]) => sifted.dropped.push(own.join(" ")),
            _ => sifted.kept.extend_from_slice(own),
        }
    }
    sifted
}

fn is_risky(option: &str) -> bool {
    let name = option.trim_start_matches('-').split('=').next().unwrap_or_default();
    // Many options are about loads, and are named so.
    let is_about_code = |word: &str| word == "load" && !name.starts_with("load");
    option.starts_with('@')
        || name.split('-').any(|word| RISKY_WORDS.contains(&word) && !is_about_code(word) || word.ends_with("filename"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn what_shapes_the_code_is_kept() {
        let flags = words(
            "-O2 -D A=1 -Iinc -isystem sys -include a.h -std=c11 -march=znver3 -fno-unroll-loops -gline-tables-only \
             --target=arm64-apple-macos -cl-std=CL2.0 -mllvm -x86-cmov-converter=false -mllvm -combiner-split-load-index \
             -Xclang -target-feature -Xclang +avx2 -Wp,-D_FORTIFY_SOURCE=2",
        );
        assert_eq!(for_clang(&flags, Author::Workspace), Sifted { kept: flags.clone(), dropped: Vec::new() });
    }

    #[test]
    fn what_loads_or_writes_is_dropped_with_its_value() {
        let refused = "-fplugin=a.so;-fpass-plugin=a.so;-Xclang -load -Xclang a.so;-Xclang -add-plugin -Xclang a;-mllvm -load=a.so;\
            -mllvm -info-output-file=a;-mllvm=-load=a.so;-save-temps;-ftime-trace=a;-gsplit-dwarf;--serialize-diagnostics a;-B bin;\
            --config a.cfg;@more;-I @more;-Xpreprocessor -MD;-Xarch_device -fplugin=a.so;-flto=thin;-fsave-optimization-record";
        for flag in refused.split(';') {
            for author in [Author::User, Author::Workspace] {
                let sifted = for_clang(&words(&format!("-c -o a.o -MD -MF a.d -Wp,-MD,a.d {flag} -Wall -O1")), author);
                assert_eq!(sifted, Sifted { kept: words("-O1"), dropped: vec![flag.to_owned()] });
            }
        }
        let sifted = for_llc(&words("-o a.s -O3 --load a.so -mcpu znver3 -pass-remarks-output=a -filetype=obj"));
        assert_eq!((sifted.kept.join(" "), sifted.dropped.len()), ("-O3 -mcpu znver3".to_owned(), 2));
    }

    #[test]
    fn only_the_user_may_give_an_unknown_flag() {
        let flags = words("--of-a-fork");
        assert_eq!([Author::User, Author::Workspace].map(|author| for_clang(&flags, author).kept.len()), [1, 0]);
    }
}
