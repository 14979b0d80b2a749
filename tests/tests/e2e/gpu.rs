//! The register budget, occupancy and divergence of AMDGPU code.

use expect_test::expect;
use mir_lsp_tests::{Client, run, summary};
use serde_json::{Value, json};

fn kernel(cpu: &str, attributes: &str, info: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "# RUN: llc -mtriple=amdgcn -mcpu={cpu} %s\n--- |\n  define amdgpu_kernel void @k() {attributes} {{ ret void }}\n...\n\
         ---\nname: k\ntracksRegLiveness: true\nmachineFunctionInfo: {{ {info} }}\nbody: |\n{body}...\n"
    )
}

fn report(text: &str) -> Value {
    run(&["analyze", "--json", "-"], text).json()["functions"][0].take()
}

const SMALL_GROUP: &str = r#""amdgpu-flat-work-group-size"="1,64""#;

#[test]
fn occupancy_names_what_limits_it_and_the_next_step() {
    let mut client = Client::start();
    let mut hint = |cpu, attributes, info, register: &str| {
        let file =
            client.open(&kernel(cpu, attributes, info, &format!("bb.0:\n  ${register} = IMPLICIT_DEF\n  S_ENDPGM 0")));
        client.hint(&file, "name: k").split(" · ").find(|part| part.starts_with("occupancy")).unwrap().to_owned()
    };
    assert_eq!(hint("gfx942", SMALL_GROUP, "", "vgpr161"), "occupancy 3 (162 VGPRs; 128 gives 4)");
    assert_eq!(hint("gfx900", SMALL_GROUP, "", "vgpr3"), "occupancy 10");
    assert_eq!(hint("gfx900", SMALL_GROUP, "", "sgpr89"), "occupancy 8 (90 SGPRs; 84 gives 9)");
    assert_eq!(hint("gfx900", SMALL_GROUP, "ldsSize: 8192", "vgpr3"), "occupancy 2 (8192 bytes of LDS)");
}

#[test]
fn an_edit_that_costs_a_wave_shows_as_a_delta() {
    let mut client = Client::start();
    let mut file = client.open(&kernel("gfx942", SMALL_GROUP, "", "bb.0:\n  $vgpr127 = IMPLICIT_DEF\n  S_ENDPGM 0"));
    client.replace(&mut file, "vgpr127", "vgpr128");
    let lenses = client.request("textDocument/codeLens", file.params());
    assert!(lenses[0]["command"]["title"].as_str().unwrap().contains("occupancy 4 → 3"), "{lenses}");
}

#[test]
fn pressure_is_held_to_the_functions_own_budget() {
    let body = "bb.0:\n  %0:vreg_1024 = IMPLICIT_DEF\n  %1:vreg_1024 = IMPLICIT_DEF\n  %2:vreg_64 = IMPLICIT_DEF\n  \
                S_ENDPGM 0, implicit %0, implicit %1, implicit %2";
    assert!(summary(&[], kernel("gfx900", "", "", body)).contains("VGPR pressure peaks at 66, 2 over the limit of 64"));
    assert!(!summary(&[], kernel("gfx900", SMALL_GROUP, "", body)).contains("high-pressure"));
    let eight_waves = format!(r#"{SMALL_GROUP} "amdgpu-waves-per-eu"="8""#);
    assert_eq!(
        report(&kernel("gfx90a", &eight_waves, "", &body.replace("4 =", "4_align2 =")))["occupancy"]["register_budget"],
        64
    );
}

#[test]
fn the_head_gives_the_peak_after_coalescing_and_a_line_the_copy_that_stays() {
    let body = "bb.0:\n  S_NOP 0, implicit-def %0:vreg_1024\n  %1:vreg_1024 = COPY %0\n  %2:vreg_64 = REG_SEQUENCE \
                %0.sub1, %subreg.sub0, %0.sub0, %subreg.sub1\n  S_ENDPGM 0, implicit %0, implicit %1, implicit %2";
    let mut client = Client::start();
    let file = client.open(&kernel("gfx900", "", "", body));
    expect![[r#"
        name: k  « amdgcn gfx900 · ~2 cycles/call · occupancy ~7 (34 VGPRs; 32 gives 8)
        %2:vreg_64 = REG_SEQUENCE %0.sub1, %subreg.sub0, %0.sub0, %subreg.sub1  « 2 copies stay: %0 and %2 are live together
    "#]].assert_eq(&client.hints(&file));
    assert!(client.hover(&file, "name: <|>k").contains("likely 34 after coalescing"));
    assert!(client.hover(&file, "REG_SEQUENCE").starts_with("**The coalescer is likely to leave a copy**"));
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
}

#[test]
fn values_with_no_bank_count_in_the_history_by_their_size() {
    let printing = |pass, bank| {
        format!(
            "# *** IR Dump After P ({pass}) ***:\n# Machine code for function k: IsSSA, TracksLiveness\n\nbb.0:\n  \
             liveins: $sgpr10_sgpr11\n  %0:{bank}(p1) = COPY $sgpr10_sgpr11\n  \
             %1:{bank}(<16 x s32>) = G_LOAD %0:{bank}(p1) :: (load (<16 x s32>), addrspace 1)\n  \
             S_ENDPGM 0, implicit %1:{bank}(<16 x s32>)\n\n# End machine code for function k.\n\n"
        )
    };
    let history =
        run(&["analyze", "--cpu", "gfx900", "-"], printing("legalizer", "_") + &printing("regbankselect", "vgpr"));
    assert!(history.stdout.contains("16 unassigned") && history.stdout.contains("16 VGPR"), "{history:?}");
}

#[test]
fn a_dump_says_what_it_assumes() {
    let mut client = Client::with_settings(json!({"target": {"cpu": "gfx900"}}));
    let body = "bb.0:\n  $vgpr99 = V_MOV_B32_e32 0, implicit $exec\n  S_ENDPGM 0";
    let file = client
        .open(&format!("# Machine code for function k: NoVRegs\n\n{body}\n\n# End machine code for function k.\n"));
    assert!(client.hover(&file, "k: No").contains("a work-group of one wave and no LDS are assumed"));
}

/// Each thread counts up to its own number.
const COUNTING: &str = "bb.0:
  %id:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.x)
  %one:_(s32) = G_CONSTANT i32 1
bb.1:
  %count:_(s32) = G_PHI %one, %bb.0, %next, %bb.1
  %next:_(s32) = G_ADD %count, %one
  %more:_(s1) = G_ICMP intpred(ult), %next, %id
  G_BRCOND %more, %bb.1
bb.2:
  %last:_(s32) = G_SHL %next, %one
  %first:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %last
  S_ENDPGM 0, implicit %first";

#[test]
fn a_uniform_value_is_divergent_after_a_loop_that_threads_leave_apart() {
    let text = kernel("gfx900", "", "", COUNTING);
    assert_eq!(report(&text)["divergent"], json!({"instructions": [0, 4, 6], "branches": [1]}));
    let mut client = Client::start();
    let file = client.open(&text);
    assert!(
        client.hint(&file, "bb.1:").contains("divergent exit") && client.hint(&file, "G_BRCOND").contains("divergent")
    );
    assert!(client.hover(&file, "%count:").contains("**Uniform**"));
    let hover = client.hover(&file, "%last:");
    let steps =
        ["at different times", "reads [`%more`]", "reads [`%id`]", "by its `G_INTRINSIC`"].map(|step| hover.find(step));
    assert!(steps.iter().all(Option::is_some) && steps.is_sorted(), "{hover}");
}

#[test]
fn a_phi_is_divergent_where_the_paths_from_a_divergent_branch_meet() {
    let diamond = |source| {
        let body = format!(
            "bb.0:\n  liveins: ${source}\n  %0:_(s32) = COPY ${source}\n  %1:_(s1) = G_TRUNC %0\n  %2:_(s32) = G_CONSTANT i32 2\n  \
             G_BRCOND %1, %bb.2\nbb.1:\n  %3:_(s32) = G_CONSTANT i32 3\nbb.2:\n  %4:_(s32) = G_PHI %2, %bb.0, %3, %bb.1"
        );
        report(&kernel("gfx900", "", "", &body))["divergent"]["instructions"].take()
    };
    assert_eq!([diamond("vgpr0"), diamond("sgpr0")], [json!([0, 1, 5]), json!([])]);
}

#[test]
fn a_divergent_value_in_the_scalar_bank_is_reported() {
    let body = "bb.0:\n  liveins: $vgpr0\n  %0:vgpr(s32) = COPY $vgpr0\n  %1:sgpr(s32) = G_MUL %0, %0\n  \
                %2:sgpr(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %0";
    expect![[r#"
        k: amdgcn gfx900, 1 blocks, 3 instructions, 0 loops
        13:5 information[divergent-in-scalar-bank] `%1` holds one value for the wave, but `%0` differs between threads
    "#]]
    .assert_eq(&summary(&[], kernel("gfx900", "", "", body)));
}

#[test]
fn the_history_shows_the_pass_that_changed_the_occupancy() {
    let printing = |register| {
        format!(
            "# Machine code for function k: NoVRegs\n\nbb.0:\n  ${register} = V_MOV_B32_e32 0, implicit $exec\n\n\
             # End machine code for function k.\n"
        )
    };
    let said = run(&["analyze", "--cpu", "gfx900", "-"], printing("vgpr60") + &printing("vgpr70")).stdout;
    assert!(said.contains("occupancy 4 → 3"), "{said}");
}

#[test]
fn the_graph_marks_divergent_branches_and_loop_exits() {
    let drawing = run(&["graph", "examples/collatz.mir"], "").stdout;
    assert!(drawing.contains("divergent exit") && drawing.matches("· divergent").count() > 1, "{drawing}");
}

#[test]
fn a_bank_copy_is_invariant_only_if_it_could_be_hoisted() {
    let is_invariant = |result| {
        let body = format!(
            "bb.0:\n  liveins: $sgpr0\nbb.1:\n  liveins: $sgpr0\n  $vgpr1 = V_MOV_B32_e32 $sgpr0, implicit $exec\n  \
             ${result} = V_NOT_B32_e32 $vgpr1, implicit $exec\n  S_BRANCH %bb.1"
        );
        run(&["analyze", "-"], kernel("gfx900", "", "", &body)).stdout.contains("loop-invariant")
    };
    assert!(is_invariant("vgpr2") && !is_invariant("vgpr1"));
}

#[test]
fn a_register_that_may_be_a_vgpr_or_an_agpr_counts_as_a_vgpr() {
    let body = "bb.0:\n  %0:sreg_32 = S_MOV_B32 5\n  %1:av_32 = COPY %0\n  S_ENDPGM 0, implicit %1";
    assert!(run(&["analyze", "--all-findings", "-"], kernel("gfx942", "", "", body)).stdout.contains("sgpr→vgpr"));
}

/// A log of one compilation, whose kernel stores to local memory. Only the later printings of its module tell how much.
fn log_with(attributes: &[&str]) -> String {
    let module = |(index, attribute): (usize, &&str)| {
        format!(
            "*** IR Dump After Pass {index} ***\ntarget triple = \"amdgcn-amd-amdhsa\"\n\
             define amdgpu_kernel void @k() #0 {{\n  ret void\n}}\n\
             attributes #0 = {{ \"target-cpu\"=\"gfx90a\" \"amdgpu-flat-work-group-size\"=\"1,256\" {attribute} }}\n"
        )
    };
    attributes.iter().enumerate().map(module).collect::<String>()
        + "# *** IR Dump After Late (late) ***:\n# Machine code for function k: NoVRegs\n\nbb.0:\n  \
           DS_WRITE_B32_gfx9 undef $vgpr0, undef $vgpr1, 0, 0, implicit $exec :: (store (s32), addrspace 3)\n  \
           S_ENDPGM 0\n\n# End machine code for function k.\n"
}

#[test]
fn each_compilation_of_a_log_has_its_own_local_memory_and_a_fall_fails_the_gate() {
    let [small, large] = [1024, 32768].map(|bytes| log_with(&["", &format!("\"amdgpu-lds-size\"=\"{bytes}\"")]));
    let log = [&*large, &small, &log_with(&[""])].concat();
    let report = mir_lsp_tests::run(&["analyze", "--json", "-"], log).json();
    let found = report["functions"].as_array().unwrap().iter().map(|it| &it["occupancy"]);
    let found: Vec<_> = found.map(|it| (it["waves"].as_u64().unwrap(), it["at_most"] == true)).collect();
    assert_eq!(found, [(2, false), (8, false), (8, true)]);

    let old = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&old, small).unwrap();
    let gate = mir_lsp_tests::run(&["diff", "--fail-above", "100", old.path().to_str().unwrap(), "-"], large);
    assert_eq!((gate.code, &*gate.stderr), (1, "error: the occupancy of k falls from 8 to 2\n"));
}
