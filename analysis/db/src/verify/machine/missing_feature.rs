//! Opcodes that need a feature that the subtarget lacks. Each feature is reported once in a function.

use itertools::Itertools;
use mir_model::phrases::{listed, plural};
use mir_model::target::InstrFlags;

use super::target_rules::UNAVAILABLE_OPCODE;
use super::{Context, Diagnostic};
use crate::diagnostic::MOST_RELATED;

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    if !function.has_known_features() || function.origin.is_other_version {
        return;
    }
    // Tests end in the usual return whatever their CPU.
    let lacking = function
        .instrs
        .entries()
        .filter(|&(id, instr)| !cx.is_opaque[id] && !instr.flags.contains(InstrFlags::RETURN))
        .filter_map(|(id, instr)| Some((function.subtarget.missing_features(instr.opcode?)?.collect_vec(), id)));
    for (features, instrs) in &lacking.sorted().chunk_by(|it| it.0.clone()) {
        let ranges = instrs.map(|(_, instr)| function.instr_syntax(instr).opcode).collect_vec();
        let features = listed(&features.iter().map(|name| format!("+{name}")).collect_vec(), "or");
        let cpu = function.subtarget.cpu();
        let mut message =
            format!("`{}` needs {features}, which neither the CPU `{cpu}` nor a feature gives", cx.text(ranges[0]));
        message.extend(
            (ranges.len() > 1)
                .then(|| format!("; the same holds for {}", plural(ranges.len() - 1, "other instruction"))),
        );
        let others = ranges[1..].iter().copied().take(MOST_RELATED);
        out.push(cx.report(&UNAVAILABLE_OPCODE, ranges[0], message).with_each_related(others, "also here"));
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_diagnostics;

    #[test]
    fn each_missing_feature_is_reported_once() {
        check_diagnostics(
            "
            # -mtriple=x86_64-- -mcpu=sandybridge
            bb.0:
              liveins: $ymm0, $edi
              $ymm0 = VPADDDYrr $ymm0, $ymm0
            ;         ^^^^^^^^^ information[unavailable-opcode] `VPADDDYrr` needs `+avx2`, which neither the CPU `sandybridge` nor a feature gives; the same holds for 1 other instruction
              $ymm0 = VPSUBDYrr $ymm0, $ymm0
              $xmm0 = VPADDDrr $xmm0, $xmm0
              $ymm0 = VXORPSYrr $ymm0, $ymm0
              $eax = SHLX32rr $edi, $edi
            ;        ^^^^^^^^ information[unavailable-opcode] `SHLX32rr` needs `+bmi2`
            ",
            |_| true,
        );
    }

    #[test]
    fn other_targets() {
        for (options, enough, line, opcode, feature) in [
            ("riscv64", "+zba", "$x10 = SH1ADD $x0, $x0", "SH1ADD", "`+zba`"),
            ("riscv64", "+m", "$x10 = MUL $x0, $x0", "MUL", "`+zmmul`"),
            ("aarch64", "+v8.1a", "$w0 = CRC32Brr $wzr, $wzr", "CRC32Brr", "`+crc`"),
            ("aarch64", "+sme", "$z0 = ADD_ZZZ_B undef $z0, undef $z0", "ADD_ZZZ_B", "`+sme` or `+sve`"),
            ("armv7", "+hwdiv-arm", "$r0 = SDIV undef $r0, undef $r1, 14, $noreg", "SDIV", "`+hwdiv-arm`"),
        ] {
            check_diagnostics(&format!("# -mtriple={options} -mattr={enough}\nbb.0:\n  {line}\n"), |_| true);
            let carets = format!(";{} {}", " ".repeat(line.find(opcode).unwrap()), "^".repeat(opcode.len()));
            let expected = format!("{carets} information[unavailable-opcode] `{opcode}` needs {feature}");
            check_diagnostics(&format!("# -mtriple={options}\nbb.0:\n  {line}\n{expected}\n"), |_| true);
        }
    }
}
