//! The architectures of which little more is known than their descriptions say.

use mir_syntax::schema::Shape::{Bool, List, Text};
use mir_syntax::schema::key;

use super::{DEFAULT, RegisterFile, Tables, scalars, vectors};
use crate::ir::Pipeline;
use crate::meaning::{Builder, Semantics};

pub(super) fn tables(arch: &str) -> &'static Tables {
    match arch {
        "hexagon" => &HEXAGON,
        "loongarch" => &LOONGARCH,
        "bpf" => &Tables { is_64_bit: true, ..DEFAULT },
        "m68k" => &Tables { has_pc_relative_registers: true, ..DEFAULT },
        "nvvm" => &Tables { allocates_registers: false, ..DEFAULT },
        "ppc" => &POWERPC,
        "r600" => &Tables {
            unanalyzed_branches: &[""],
            pipeline: |_| Pipeline { has_packets: true, ..Pipeline::PLAIN },
            ..DEFAULT
        },
        "unknown" => &Tables { unanalyzed_branches: &[""], ..DEFAULT },
        "s390" => &SYSTEMZ,
        "sparc" => &Tables { semantics: &Sparc, mode_changes: &["LDFSR", "LDXFSR"], ..DEFAULT },
        "ve" => &Tables { mode_changes: &["LFR", "LPM"], ..DEFAULT },
        "spv" => &Tables { allocates_registers: false, unanalyzed_branches: &[""], ..DEFAULT },
        "wasm" => &WEBASSEMBLY,
        _ => &DEFAULT,
    }
}

struct Sparc;

impl Semantics for Sparc {
    /// The instruction that leaves a register window may take over an addition, or the copy of the result.
    fn may_ignore(&self, m: &Builder<'_>, _: usize) -> bool {
        m.name().starts_with("RESTORE")
    }
}

const HEXAGON: Tables = Tables {
    tracks_lanes: true,
    narrow_types: &[("predregs", 1), ("hvxqr", 1)],
    pipeline: |_| Pipeline { has_packets: true, halves_latencies: true, ..Pipeline::PLAIN },
    ..DEFAULT
};

const LOONGARCH: Tables =
    Tables { register_files: &[vectors("FPR32", "FPR")], mode_changes: &["MOVGR2FCSR", "WRFCSR"], ..DEFAULT };

const POWERPC: Tables = Tables {
    register_files: &[scalars("GPRC", "GPR"), vectors("VSSRC", "VSR"), scalars("CRBITRC", "CR bit")],
    tracks_lanes: true,
    narrow_types: &[("crbitrc", 1)],
    mode_changes: &["MTFS", "MTVSCR", "SETFLM", "SETRND", "llvm.ppc.mtfs", "llvm.ppc.setflm", "llvm.ppc.setrnd"],
    // The TOC pointer.
    sometimes_reserved: &["x2"],
    caller_preserved: Some("x2"),
    ..DEFAULT
};

const SYSTEMZ: Tables = Tables {
    register_files: &[RegisterFile { class: Some("gr64bit"), ..scalars("GRX32Bit", "GPR") }, vectors("VR16Bit", "VR")],
    tracks_lanes: true,
    is_64_bit: true,
    redefined_subreg: Some(("gr128bit", "subreg_l32")),
    mode_changes: &["LFAS", "LFPC", "SFASR", "SFPC", "SRNM", "llvm.s390.sfpc"],
    ..DEFAULT
};

const WEBASSEMBLY: Tables = Tables {
    allocates_registers: false,
    unanalyzed_branches: &[""],
    // This stands for the order of the arguments, which a pass after selection restores.
    sometimes_reserved: &["arguments"],
    function_info: &[key("params", List(&Text)), key("results", List(&Text)), key("isCFGStackified", Bool)],
    ..DEFAULT
};
