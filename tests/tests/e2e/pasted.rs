//! Text as it comes from a log, a mail or a bug report.

use expect_test::expect;
use mir_lsp_tests::{Client, run, summary, x86_function};

const HEADING: &str = "# *** IR Dump After Machine code sinking (machine-sink) ***:
# Machine code for function count: IsSSA, TracksLiveness

";
const BLOCKS: &str = "bb.0:
  successors: %bb.1(0x80000000); %bb.1(100.00%)
  liveins: $edi
  %0:gr32 = COPY $edi

bb.1:
; predecessors: %bb.0, %bb.1
  successors: %bb.1(0x7c000000), %bb.2(0x04000000); %bb.1(96.88%), %bb.2(3.12%)
  %1:gr32 = PHI %0:gr32, %bb.0, %2:gr32, %bb.1
  %2:gr32 = DEC32r %1:gr32(tied-def 0), implicit-def $eflags
  JCC_1 %bb.1, 5, implicit $eflags

bb.2:
; predecessors: %bb.1
  RET 0
";
const END: &str = "\n# End machine code for function count.\n\n";
const SHAPE: &str = "x86 generic, 3 blocks, 5 instructions, 1 loops\n";

const STALE: &str = "# After Copy Propagation
# Machine code for function twice: NoPHIs, TracksLiveness, NoVRegs

bb.0:
  liveins: $esi
  $eax = MOV32rr killed $esi
  $edx = MOV32rr $esi
  RET64 $eax, $edx

# End machine code for function twice.

*** Bad machine code: Using an undefined physical register ***
- function:    twice
- basic block: %bb.0  (0x5600)
- instruction: $edx = MOV32rr $esi
- operand 1:   $esi
";

fn dump() -> String {
    [HEADING, BLOCKS, END].concat()
}

/// Each puts a prefix before the line with this number.
const PREFIXES: [fn(usize) -> String; 13] = [
    |_| "# | ".into(),
    |_| "> ".into(),
    |_| "> > ".into(),
    |_| "    ".into(),
    |_| "\t".into(),
    |_| "│ ".into(),
    |_| "+".into(),
    |line| format!("{:>4} ", line + 95),
    |line| format!("{:>6}\t", line + 995),
    |line| format!("{}{}", line + 5, if line == 3 { ':' } else { '-' }),
    |line| format!("2026-03-01T10:15:{:02}.{}Z ", line + 10, line * 977),
    |line| format!("#7 {line}.25 "),
    |line| format!("\x1b[1;3{}m", line % 8),
];

fn prefixed(text: &str, prefix: fn(usize) -> String) -> String {
    text.lines().enumerate().map(|(index, line)| format!("{}{line}\n", prefix(index))).collect()
}

#[test]
fn any_prefix_leaves_a_dump_an_excerpt_or_a_file_as_it_was() {
    let file = x86_function("bb.0:\n  %0:gr32 = MOV32ri 3\n  RET 0, implicit %0");
    for (text, expected) in [(dump(), format!("count: {SHAPE}")), (BLOCKS.into(), format!("excerpt: {SHAPE}"))]
        .into_iter()
        .chain([(file, "f: x86 skylake, 1 blocks, 2 instructions, 0 loops\n".into())])
    {
        for prefix in PREFIXES {
            let pasted = format!("It fails like this:\n\n{}\nAny ideas?\n", prefixed(&text, prefix));
            // Colour codes alone do not part a file from the prose around it.
            let pasted = if pasted.contains('\x1b') { prefixed(&text, prefix) } else { pasted };
            assert_eq!(summary(&[], &pasted), expected, "{pasted}");
            assert_eq!(summary(&[], pasted.replace('\n', "\r\n")), expected, "{pasted}");
        }
    }
}

#[test]
fn ranges_are_on_the_text_as_it_stands_and_no_edit_is_offered() {
    let mut client = Client::start();
    let mut file = client.open(&prefixed(&x86_function("bb.0:\n  $eax = MOV23ri 1\n  RET64 $eax"), |_| "│ ".into()));
    expect![[r#"unknown-opcode `MOV23ri`"#]].assert_eq(&client.diagnostic_lines(&file)[0][..24]);
    assert!(client.actions(&file, "MOV23ri").is_empty());
    client.replace(&mut file, "MOV23ri", "MOV32ri");
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
    assert!(client.hover(&file, "MOV32ri").contains("MOV32ri"));
}

#[test]
fn each_code_fence_is_read_on_its_own() {
    let arm = "$w0 = ADDWri killed $w1, 1, 0\nRET_ReallyLR implicit $w0\n";
    let issue = format!("The loop in bb.1: it is slow.\n```\n{BLOCKS}```\nOn ARM, %2 becomes:\n```mir\n{arm}```\n");
    assert_eq!(
        summary(&[], issue),
        format!("excerpt: {SHAPE}excerpt: aarch64 generic, 1 blocks, 2 instructions, 0 loops\n")
    );
}

#[test]
fn what_an_excerpt_lacks_is_no_error_but_what_it_contradicts_is() {
    let text = "TEST32rr %40:gr32, %40:gr32, implicit-def dead $eflags\n$eax = COPY $r9d\n...\n";
    assert_eq!(summary(&[], text), "excerpt: x86 generic, 1 blocks, 2 instructions, 0 loops\n");
    expect![[r#"
        excerpt: x86 generic, 1 blocks, 3 instructions, 0 loops
        3:26 error[use-after-kill] `TEST32rr` marks `$eflags` `dead`, but `JCC_1` then reads it
    "#]]
    .assert_eq(&summary(&[], text.replace("...", "JCC_1 %bb.9, 4, implicit $eflags")));
}

#[test]
fn a_line_that_cannot_be_read_is_said_to_be_so() {
    expect![[r#"
        excerpt: x86 generic, 3 blocks, 5 instructions, 1 loops
        4:3 information[unread-line] this instruction could not be read, so it is assumed to do anything
    "#]]
    .assert_eq(&summary(&[], BLOCKS.replace("COPY $edi", "COPY $edi, <the rest is cut")));
}

#[test]
fn of_a_schedulers_log_the_final_schedule_is_read() {
    let log = "  From: %3:gr64 = COPY $rdx
SU(0):   %3:gr64 = COPY $rdx
  # succs left       : 1
  Successors:
    SU(1): Data Latency=0 Reg=%3
SU(1):   %3:gr64 = NEG64r %3:gr64(tied-def 0), implicit-def dead $eflags
  Depth              : 0
";
    let schedule = "*** Final schedule for %bb.4 ***\nSU(0):   %3:gr64 = COPY $rdx\n";
    assert_eq!(summary(&[], log), "excerpt: x86 generic, 1 blocks, 2 instructions, 0 loops\n");
    assert_eq!(summary(&[], [log, schedule].concat()), "excerpt: x86 generic, 1 blocks, 1 instructions, 0 loops\n");
}

#[test]
fn of_a_printed_diff_the_new_side_is_read() {
    let function = prefixed(dump().split_once('\n').unwrap().1, |_| " ".into());
    let changed = function.replace("   RET 0", "-  NOOP\n-  NOOP\n+  $eax = COPY %2:gr32\n   RET 0");
    let changed = changed.replace(" # Machine", "-# Machine code for function count: IsSSA\n+# Machine");
    let log =
        format!("*** IR Dump After A (a) on count ***\n{function}*** IR Dump After B (b) on count ***\n{changed}");
    assert_eq!(summary(&[], &log), format!("count: {SHAPE}count: {}", SHAPE.replace('5', "6")));
    assert!(run(&["analyze", "-"], log).stdout.contains("\n  b "));
}

#[test]
fn other_output_around_and_inside_a_dump_is_passed_over() {
    let warning = "a.c:2:9: warning: unused variable 'x'\n    2 |     int x;\n      |         ^\n";
    let glued = format!("{warning}compiling...{}", dump().replace("\nbb.2:", &format!("{warning}\nbb.2:")));
    for text in [glued, dump().replacen('\n', &format!("\n{warning}"), 1)] {
        let said = summary(&[], &text);
        assert!(
            said.starts_with(&format!("count: {SHAPE}")) && said.lines().skip(1).all(|it| it.ends_with("is skipped"))
        );
        assert!(run(&["analyze", "-"], text).stdout.contains("machine-sink"));
    }
    let latin1 = dump().replace("RET 0", "RET 0; na\0ve.c:1").into_bytes();
    let latin1: Vec<_> = latin1.into_iter().map(|byte| if byte == 0 { 0xef } else { byte }).collect();
    assert_eq!(summary(&[], latin1), format!("count: {SHAPE}"));
}

#[test]
fn a_section_after_the_yaml_is_skipped_unless_it_is_part_of_a_function() {
    let file = "---\nname: f\nbody: |\n  bb.0:\n    RET64\n...\n";
    let after = |text| summary(&[], [file, text].concat()).lines().skip(1).collect::<String>();
    expect!["8:1 information[skipped-text] this is not Machine IR, and is skipped"]
        .assert_eq(&after("---\n=== dependence graph ===\nnode 0 RET64\n"));
    assert!(after("---\n=== graph ===\nSU(0):   %0:gr32 = COPY $edi\n").contains("[skipped-text]"));
    expect!["7:3 error[invalid-yaml] expected a function, which starts with `name:`"]
        .assert_eq(&after("  bb.1:\n    RET64\n"));
}

#[test]
fn one_stream_may_hold_several_targets_and_a_file_after_a_dump() {
    let gpu = "# Machine code for function count: IsSSA\n\nbb.0:\n  $vgpr1 = V_NOT_B32_e32 $vgpr0, implicit $exec\n  \
               S_ENDPGM 0\n\n# End machine code for function count.\n";
    let file = "--- |\n  target triple = \"riscv32\"\n  define void @g() { ret void }\n...\n---\nname: g\nbody: |\n  \
                bb.0:\n    PseudoRET\n...\n";
    let stream = [gpu, &dump(), file].concat();
    expect![[r#"
        count: amdgcn generic, 1 blocks, 2 instructions, 0 loops
        count: x86 generic, 3 blocks, 5 instructions, 1 loops
        g: riscv generic-rv32, 1 blocks, 1 instructions, 0 loops
    "#]]
    .assert_eq(&summary(&[], &stream));
    assert_eq!(run(&["analyze", "-"], stream).stdout.matches("\ncount").count(), 2);
}

#[test]
fn an_argument_four_bytes_up_the_stack_shows_32_bit_x86() {
    let frame = "Liveness\nFrame Objects:\n  fi#-1: size=4, align=4, fixed, at location [SP+4]\n";
    let mut client = Client::start();
    let file = client.open(&dump().replace("Liveness\n", frame));
    assert!(client.hover(&file, "count:").contains("i386"));
}

#[test]
fn llvms_report_joins_ours_where_they_agree() {
    expect![[r#"
        twice: x86 generic, 1 blocks, 3 instructions, 0 loops
        7:22 error[use-after-kill] Bad machine code: Using an undefined physical register (`MOV32rr` marks `$esi` `killed`, but `MOV32rr` then reads it)
    "#]].assert_eq(&summary(&[], prefixed(STALE, PREFIXES[0])));
    assert!(run(&["analyze", "-"], STALE).stdout.contains("Using an undefined physical register"));
}

#[test]
fn llvms_report_stands_on_what_it_names() {
    let last = |text: String| summary(&[], text).lines().last().unwrap().to_owned();
    let sound = STALE.replace("killed ", "");
    expect!["7:18 error[bad-machine-code] Bad machine code: Using an undefined physical register. Expected a GR64 register, but got a GR32 register"].assert_eq(&last(sound.clone() + "Expected a GR64 register, but got a GR32 register\n"));
    expect!["7:10 error[bad-machine-code] Bad machine code: Using an undefined physical register"]
        .assert_eq(&last(sound.replace("- operand 1:   $esi\n", "")));
    expect!["4:1 error[bad-machine-code] Bad machine code: Using an undefined physical register"]
        .assert_eq(&last(sound.split("- instruction").next().unwrap().into()));
    expect!["12:1 error[bad-machine-code] Bad machine code: Using an undefined physical register"]
        .assert_eq(&last(sound.replace("function:    twice", "function:    other")));
    let numbered = sound.replace("  $eax = ", "16B\t  $edx = ").replace("\n  $edx", "\n32B\t  $edx");
    expect!["7:22 error[bad-machine-code] Bad machine code: Using an undefined physical register"]
        .assert_eq(&last(numbered.replace("instruction: ", "instruction: 32B\t")));
}

#[test]
fn a_printing_keeps_its_pass_when_intervals_come_between() {
    let intervals = "\n********** INTERVALS **********\nRegMasks:\n********** MACHINEINSTRS **********\n";
    assert!(run(&["analyze", "-"], STALE.replacen('\n', intervals, 1)).stdout.contains("\n  Copy Propagation "));
}

#[test]
fn llvms_report_on_a_register_joins_ours_on_one_of_its_uses() {
    let report = "*** Bad machine code: Virtual register defs don't dominate all uses. ***\n\
                  - function:    count\n- v. register: %0\n";
    let said = summary(&[], dump().replace("%0:gr32 = COPY", "dead %0:gr32 = COPY") + report);
    assert!(said.lines().count() == 2 && said.contains("error[use-after-kill] Bad machine code: Virtual"), "{said}");
}

#[test]
fn the_pipeliner_lists_one_loop_twice() {
    let units = [
        "SU(0):   %0:gpr64 = PHI %2:gpr64, %bb.0, %1:gpr64, %bb.1\n",
        "SU(1):   %1:gpr64 = ADDXrr %0:gpr64, %0:gpr64\n",
    ];
    let log = format!(
        "{0}  Latency            : 0\n{1}  Latency            : 1\nMII = 1 MAX_II = 11 (rec=1, res=1)\n{1}{0}\tNode 0:\n\t   ASAP = 0\n  \
         NodeSet Num nodes 2 rec 1 mov 0 depth 1 col 0\n   SU(1) %1:gpr64 = ADDXrr %0:gpr64, %0:gpr64\n",
        units[0], units[1]
    );
    assert_eq!(summary(&[], log), "excerpt: aarch64 generic, 1 blocks, 2 instructions, 0 loops\n");
}

#[test]
fn the_rewriter_prints_one_function() {
    let log = "********** REWRITE VIRTUAL REGISTERS **********\n********** Function: twice\n********** REGISTER MAP **********\n\
               [%0 -> $edi] GR32\n\n0B\tbb.0:\n\t  successors: %bb.1(0x80000000); %bb.1(100.00%)\n\t  liveins: $edi\n\
               16B\t  %0:gr32 = COPY $edi\n> renamable $edi = COPY $edi\nIdentity copy: renamable $edi = COPY $edi\n  deleted.\n\
               32B\tbb.1:\n\t; predecessors: %bb.0\n48B\t  $eax = COPY killed %0:gr32\n64B\t  RET 0, $eax\n\
               > $eax = COPY killed renamable $edi\n> RET 0, $eax\n";
    let one = "twice: x86 generic, 2 blocks, 3 instructions, 0 loops\n";
    assert_eq!(summary(&[], log), one);
    assert_eq!(summary(&[], log.repeat(2).replace('\n', "\r\n")), one.repeat(2));
    assert_eq!(summary(&[], log.lines().map(|line| format!("# | {line}\n")).collect::<String>()), one);
}

#[test]
fn a_failure_of_globalisel_is_an_error_on_its_instruction() {
    let log = "# *** IR Dump After IRTranslator (irtranslator) ***:\n# Machine code for function f: IsSSA\n\nbb.1:\n  \
               %0:_(s32) = COPY $w0\n  %1:_(s8) = G_TRUNC %0:_(s32)\n  %2:_(s8) = G_ADD %1:_, %1:_\n  %3:_(s8) = G_ADD %2:_, %1:_\n  \
               RET_ReallyLR\n\n# End machine code for function f.\n\n\
               LLVM ERROR: cannot select: %3:gpr(s8) = G_ADD %2:gpr, %1:gpr (in function: f)\n\
               remark: a.c:3:1: unable to map instruction: %9:_(s32) = G_FREM %0:_, %0:_ [-Rpass-missed=gisel]\n";
    let found = summary(&[], log);
    let errors: Vec<_> = found.lines().skip(1).collect();
    assert_eq!(
        errors,
        [
            "8:14 error[isel-failed] cannot select: `G_ADD`; on generic, it is legal for `s32` and `s64`",
            "14:18 error[isel-failed] unable to map instruction: %9:_(s32) = G_FREM %0:_, %0:_",
        ]
    );
}
