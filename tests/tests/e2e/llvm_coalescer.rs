//! The forecast of the register coalescer's work on GPU kernels, against the pass itself.

use itertools::Itertools;
use mir_lsp_tests::{on_every_core, run, tool, workspace};
use serde_json::Value;

fn functions(text: &str) -> Vec<Value> {
    let all = run(&["analyze", "--json", "-"], text).json()["functions"].take();
    all.as_array().unwrap().iter().filter(|it| !it["name"].as_str().unwrap().starts_with("__")).cloned().collect()
}

fn vgprs(function: &Value, key: &str) -> f64 {
    let mut sets = function["pressure"].as_array().unwrap().iter();
    sets.find(|set| set["set"] == "VGPR_32").unwrap()[key].as_f64().unwrap()
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn peaks_and_copies_are_those_after_the_coalescer() {
    let shares = on_every_core(&["gfx900", "gfx942", "gfx1100"], |cpu| {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::fs::copy(workspace().join("tests/programs/kernels.cl"), folder.join("a.cl")).unwrap();
        tool(
            folder,
            &format!("clang-22 -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu={cpu} -nogpulib -O3 -S -emit-llvm a.cl"),
        );
        let [before, after] = ["before=livevars", "after=register-coalescer"]
            .map(|it| tool(folder, &format!("llc-22 -stop-{it} a.ll -o -")));
        let lines = after.lines().collect_vec();
        let pairs = functions(&before).into_iter().zip_eq(functions(&after)).collect_vec();

        let is_close =
            |key, (ours, real): &(Value, Value)| (vgprs(ours, key) / vgprs(real, "peak") - 1.0).abs() <= 0.05;
        let [plain, close] =
            ["peak", "peak_coalesced"].map(|key| pairs.iter().filter(|pair| is_close(key, pair)).count());
        let is_virtual_copy = |instr: &&Value| {
            let line = lines[instr["line"].as_u64().unwrap() as usize - 1];
            instr["opcode"] == "COPY" && !line.split(", implicit").next().unwrap().contains('$')
        };
        let counts = pairs.iter().map(|(ours, real)| {
            let left = real["instructions"].as_array().unwrap().iter().filter(is_virtual_copy);
            (ours["surviving_copies"].as_array().unwrap().len(), left.count())
        });
        let (foreseen, left, both) = counts.fold((0, 0, 0), |sum, (a, b)| (sum.0 + a, sum.1 + b, sum.2 + a.min(b)));
        eprintln!(
            "{cpu}: of {} kernels {plain} are close as written and {close} coalesced; {left} copies are left, {foreseen} foreseen, {both} both",
            pairs.len()
        );
        let certain = |function: &Value| {
            function["surviving_copies"].as_array().unwrap().iter().filter(|it| it["certain"] == true).count()
        };
        for (ours, real) in &pairs {
            let left = real["instructions"].as_array().unwrap().iter().filter(is_virtual_copy).count();
            assert!(certain(ours) <= left, "{cpu}: {}", ours["name"]);
        }
        assert!(4 * both >= 3 * left.max(foreseen), "{cpu}");
        (close, pairs.len())
    });
    let (close, all) = shares.iter().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    assert!(all >= 100 && 10 * close >= 9 * all);
}
