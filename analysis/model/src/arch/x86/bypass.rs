//! The delay between the integer and floating-point vector units.

use crate::arch::Bypass;
use crate::target::Subtarget;

pub(super) const BYPASS: Bypass = Bypass {
    delay,
    waivers: &[MOVES, BLENDS, SHUFFLES],
    waiver,
    converts_to_integers,
    shuffles_as_integers: |subtarget| subtarget.tune_cpu() == "znver3",
    is_integer_anyway,
};

const MOVES: &str = "no-bypass-delay-mov";
const BLENDS: &str = "no-bypass-delay-blend";
const SHUFFLES: &str = "no-bypass-delay-shuffle";

/// LLVM's names of one core, its delay between the integer and floating-point vector units, and the source.
const BYPASS_DELAYS: [(&[&str], f32, &str); 6] = [
    (&["core2", "penryn", "core_2_duo_ssse3", "core_2_duo_sse4_1"], 1.0, "Agner Fog's instruction tables"),
    (&["nehalem", "corei7", "core_i7_sse4_2"], 2.0, "Intel developer forum, topic 279382"),
    (&["sandybridge", "corei7-avx", "core_2nd_gen_avx"], 1.0, "Intel developer forum, topic 279382"),
    (&["icelake-client", "icelake-server", "icelake_client", "icelake_server"], 1.0, CITING_FOG),
    (&["znver3"], 1.0, "timing chains of addps and pand, and of paddd and andps"),
    (&["znver1"], 1.0, "timing a chain of mulps and pand against one of mulps and andps"),
];
const CITING_FOG: &str = "llvm-project issue 57499, citing Agner Fog";

fn delay(subtarget: &Subtarget) -> Option<(f32, &'static str)> {
    if subtarget.has_feature("no-bypass-delay") {
        return Some((0.0, "LLVM's no-bypass-delay feature"));
    }
    let listed = BYPASS_DELAYS.iter().find(|(cpus, ..)| cpus.contains(&subtarget.tune_cpu()));
    listed.map(|&(_, cycles, source)| (cycles, source))
}

/// LLVM lists the opcodes of each kind in code alone.
fn waiver(opcode: &str) -> Option<&'static str> {
    #[rustfmt::skip]
    const SHUFFLE_STEMS: [&str; 21] = [
        "SHUF", "PSHUF", "UNPCK", "PUNPCK", "PERM", "ALIGN", "PALIGNR", "PSLLDQ", "PSRLDQ", "MOVHLPS", "MOVLHPS", "MOVDDUP",
        "MOVSHDUP", "MOVSLDUP", "BROADCAST", "PBROADCAST", "INSERTPS", "INSERTF", "INSERTI", "EXTRACTF", "EXTRACTI",
    ];
    let name = opcode.strip_prefix('V').unwrap_or(opcode);
    if SHUFFLE_STEMS.iter().any(|stem| name.starts_with(stem)) {
        Some(SHUFFLES)
    } else if name.starts_with("BLEND") || name.starts_with("PBLEND") {
        Some(BLENDS)
    } else {
        (name.starts_with("MOV") && !name.starts_with("MOVMSK")).then_some(MOVES)
    }
}

/// As timed on Zen 3: the shuffles within 128 bits, and the blends with an immediate.
fn is_integer_anyway(opcode: &str) -> bool {
    const STEMS: [&str; 11] = [
        "SHUFP",
        "UNPCK",
        "PERMILP",
        "MOVHLPS",
        "MOVLHPS",
        "MOVDDUP",
        "MOVSHDUP",
        "MOVSLDUP",
        "BROADCASTS",
        "INSERTPS",
        "BLENDP",
    ];
    let name = opcode.strip_prefix('V').unwrap_or(opcode);
    STEMS.iter().any(|stem| name.starts_with(stem))
}

fn converts_to_integers(opcode: &str) -> Option<bool> {
    let (from, to) = opcode.strip_prefix('V').unwrap_or(opcode).strip_prefix("CVT")?.split_once('2')?;
    let is_integer = |kind: &str| ["DQ", "QQ", "W"].iter().any(|it| kind.trim_start_matches('U').starts_with(it));
    (is_integer(from) != is_integer(to)).then(|| is_integer(to))
}
