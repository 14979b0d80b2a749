//! Matches a triple, however it is spelled, with the nearest one that a description probed.

use super::Target;
use super::schema::Text;

/// The position among `target`'s triples of the one nearest to `triple`; `None` if that is not this target's.
pub(super) fn nearest(target: &Target, triple: &str) -> Option<usize> {
    let (arch, system) = split(triple);
    let arch = canonical_arch(arch);
    let candidates = target.text(Text::Triples).iter().enumerate().filter_map(|(position, probed)| {
        let (probed_arch, probed_system) = split(probed);
        let probed_arch = canonical_arch(probed_arch);
        // An ARM revision that was not probed counts as the one that its name starts with.
        let is_revision = is_arm(&arch) && arch.starts_with(&probed_arch);
        let parts = probed_system.split('-').filter(|part| !matches!(*part, "" | "unknown"));
        let fits = parts.clone().all(|part| mentions(system, part));
        (arch == probed_arch || is_revision)
            .then(|| (probed_arch.len(), fits.then(|| parts.count()), std::cmp::Reverse(position)))
    });
    candidates.max().map(|(_, _, position)| position.0)
}

fn split(triple: &str) -> (&str, &str) {
    triple.split_once('-').unwrap_or((triple, ""))
}

/// Whether only versions after LLVM 22 know the triple.
pub fn is_later_triple(triple: &str) -> bool {
    triple.starts_with("amdgpu")
}

/// The CPU that a triple such as `amdgpu9.0a-amd-amdhsa` names.
pub fn implied_cpu(triple: &str) -> Option<String> {
    let version = split(triple).0.strip_prefix("amdgpu").filter(|version| !version.is_empty())?;
    Some(match version.split_once('.') {
        Some((major, rest)) if rest.len() > 1 => format!("gfx{major}{rest}"),
        _ => format!("gfx{}-generic", version.replace('.', "-")),
    })
}

fn is_arm(arch: &str) -> bool {
    arch.starts_with("armv") || arch.starts_with("thumbv")
}

/// Whether the vendor, system and environment in `system` include `part`, in any version or spelling.
fn mentions(system: &str, part: &str) -> bool {
    let spellings: &[&str] = match part {
        "darwin" => &["darwin", "macos", "ios", "tvos", "watchos", "xros", "driverkit"],
        "windows" => &["windows", "win32", "mingw", "cygwin"],
        "gnux32" => &["gnux32", "muslx32"],
        _ => &[part],
    };
    system.split('-').any(|own| spellings.iter().any(|spelling| own.starts_with(spelling)))
}

/// One spelling for the architectures that have the same instructions and registers, whatever their byte order.
fn canonical_arch(arch: &str) -> String {
    match arch {
        "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" => "i386",
        "amd64" | "x86_64h" => "x86_64",
        "arm64" | "arm64e" | "arm64ec" | "aarch64_be" => "aarch64",
        "arm64_32" => "aarch64_32",
        "xscale" | "xscaleeb" => "armv5te",
        "ppc" | "ppc32" | "ppcle" | "ppc32le" | "powerpcle" | "powerpcspe" => "powerpc",
        "ppc64" | "ppu" => "powerpc64",
        "ppc64le" => "powerpc64le",
        "mipsel" | "mipseb" | "mipsallegrex" | "mipsallegrexel" => "mips",
        "mips64el" | "mips64eb" | "mipsn32" | "mipsn32el" => "mips64",
        "mipsr6" | "mipsr6el" | "mipsisa32r6el" => "mipsisa32r6",
        "mips64r6" | "mips64r6el" | "mipsisa64r6el" | "mipsn32r6" | "mipsn32r6el" => "mipsisa64r6",
        "riscv32be" => "riscv32",
        "riscv64be" => "riscv64",
        "systemz" => "s390x",
        "sparcel" => "sparc",
        "sparc64" => "sparcv9",
        "bpf" | "bpfeb" | "bpf_be" | "bpf_le" => "bpfel",
        _ if arch.starts_with("amdgpu") => "amdgcn",
        _ if arch.starts_with("spirv32") => "spirv32",
        _ if arch.starts_with("spirv64") => "spirv64",
        _ if arch.starts_with("spirv") => "spirv",
        _ if arch.starts_with("arm") || arch.starts_with("thumb") => return arch.replace("eb", ""),
        _ => arch,
    }
    .to_owned()
}
