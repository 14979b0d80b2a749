//! Holds the occupancy and the budget of VGPRs against `llc`'s own comments, on every AMDGPU that it lists.

use std::fmt::Write;
use std::fs;

use itertools::Itertools;
use mir_lsp_tests::{on_every_core, run_in, tool};
use serde_json::Value;

const ATTRIBUTES: [&str; 7] = [
    "",
    r#""amdgpu-flat-work-group-size"="1,64""#,
    r#""amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="2,4" "amdgpu-num-vgpr"="24""#,
    r#""amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="6" "amdgpu-num-vgpr"="200""#,
    r#""amdgpu-flat-work-group-size"="128,128" "amdgpu-num-vgpr"="72""#,
    r#""amdgpu-flat-work-group-size"="1,256" "amdgpu-dynamic-vgpr-block-size"="16""#,
    r#""amdgpu-flat-work-group-size"="1,64" "amdgpu-dynamic-vgpr-block-size"="32""#,
];

/// For each set of attributes, kernels that use some registers and local memory, and one that wants every VGPR.
fn kernels(attributes: &[&str]) -> String {
    let mut text = String::from(
        "@small = addrspace(3) global [3000 x i8] poison\n@large = addrspace(3) global [30000 x i8] poison\n",
    );
    for (set, attributes) in attributes.iter().enumerate() {
        let clobber = |registers| format!("call void asm sideeffect \"\", \"{registers}\"()");
        let store = |global| format!("store volatile i8 0, ptr addrspace(3) {global}");
        let loads = (0..17).map(|it| format!("%v{it} = call <32 x i32> asm sideeffect \"\", \"=v\"()"));
        let greedy = loads
            .chain((0..17).map(|it| format!("call void asm sideeffect \"\", \"v\"(<32 x i32> %v{it})")))
            .join("\n");
        let bodies = [
            ("none", String::new()),
            ("vgprs", clobber("~{v30}")),
            ("sgprs", clobber("~{s84}")),
            ("small", store("@small")),
            ("large", store("@large")),
            ("greedy", greedy),
        ];
        for (name, body) in bodies {
            _ = writeln!(
                text,
                "define amdgpu_kernel void @{name}{set}() nounwind {attributes} {{\n{body}\nret void\n}}"
            );
        }
    }
    text
}

#[test]
#[ignore = "needs llc-22"]
fn occupancies_and_budgets_are_llcs_on_every_cpu() {
    let help = std::process::Command::new("llc-22").args(["-mtriple=amdgcn", "-mcpu=help"]).output().unwrap();
    let help = String::from_utf8(help.stderr).unwrap();
    let cpus =
        help.lines().filter(|line| line.contains("Select the gfx")).filter_map(|line| line.split_whitespace().next());
    let cpus = cpus.unique().collect_vec();
    assert!(cpus.len() > 40);
    let wrong = on_every_core(&cpus, |cpu| {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let has_dynamic_vgprs = cpu.starts_with("gfx12");
        fs::write(folder.join("a.ll"), kernels(&ATTRIBUTES[..if has_dynamic_vgprs { 7 } else { 5 }])).unwrap();
        let llc = format!("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={cpu} a.ll");
        let assembly = tool(folder, &format!("{llc} -o -"));
        tool(folder, &format!("{llc} -stop-after=branch-relaxation -o a.mir"));
        let report: Value =
            serde_json::from_str(&run_in(folder, &["analyze", "--json", "--cpu", cpu, "a.mir"], "").stdout).unwrap();
        let mut wrong = Vec::new();
        for (ours, theirs) in
            report["functions"].as_array().unwrap().iter().zip_eq(assembly.split("; Kernel info:").skip(1))
        {
            let said = |key| theirs.lines().find_map(|line| line.strip_prefix(key)?.trim().parse::<u64>().ok());
            let name = ours["name"].as_str().unwrap();
            let [waves, budget] = ["waves", "register_budget"].map(|key| ours["occupancy"][key].as_u64().unwrap());
            let used = if cpu.starts_with("gfx908") {
                said("; NumVgprs:")
            } else {
                said("; TotalNumVgprs:").or(said("; NumVgprs:"))
            };
            // The greedy kernel fills its budget but for less than one tuple, as far as inline assembly can name it.
            let nameable = if cpu.starts_with("gfx12") { 256 } else { 512 };
            let fits =
                !name.starts_with("greedy") || (used.unwrap()..used.unwrap() + 33).contains(&budget.min(nameable));
            if said("; Occupancy:") != Some(waves) || !fits {
                wrong.push(format!(
                    "{cpu} {name}: {waves} waves and {budget} VGPRs, not {:?} and {used:?}",
                    said("; Occupancy:")
                ));
            }
        }
        wrong
    });
    assert_eq!(wrong.concat().join("\n"), "");
}
