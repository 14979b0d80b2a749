//! The machine verifier through the protocol.

use mir_lsp_tests::{Client, File, x86_function};
use serde_json::Value;

fn errors(client: &mut Client, file: &File) -> Vec<Value> {
    client.diagnostics(file).into_iter().filter(|found| found["severity"].as_u64() <= Some(2)).collect()
}

/// The code and the marked text of each error and warning.
pub(crate) fn summary(client: &mut Client, file: &File) -> Vec<String> {
    let line = |found: &Value| format!("{} {}", found["code"].as_str().unwrap(), file.slice(&found["range"]));
    errors(client, file).iter().map(line).collect()
}

const SOUND: &str = "
    bb.0:
      successors: %bb.1, %bb.2
      liveins: $edi
      %0:gr32 = COPY $edi
      TEST32rr %0, %0, implicit-def $eflags
      JCC_1 %bb.2, 4, implicit $eflags
    bb.1:
      %1:gr32 = NOT32r %0
    bb.2:
      %2:gr32 = PHI %0, %bb.0, %1, %bb.1
      $eax = COPY %2
      RET 0, $eax";

#[test]
fn each_mistake_is_reported_once_on_its_token() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(SOUND));
    for (old, new, expected) in [
        ("NOT32r %0", "NOT32r 7", "operand-kind 7"),
        ("TEST32rr %0, %0", "TEST32rr %0", "operand-count TEST32rr"),
        ("%bb.2, 4,", "%bb.2, 44,", "immediate-range 44"),
        ("COPY %2", "COPY %22", "undefined-register %22"),
        ("COPY %2", "COPY %1", "use-before-definition %1"),
        ("%bb.0, %1, %bb.1", "%bb.0 ", "phi-inputs PHI"),
    ] {
        client.replace(&mut file, old, new);
        assert_eq!(summary(&mut client, &file), [expected]);
        client.replace(&mut file, new, old);
        assert_eq!(summary(&mut client, &file), [""; 0]);
    }
}

#[test]
fn quick_fixes_restore_the_function() {
    let mut client = Client::start();
    for (old, new, place, title) in [
        ("%bb.1, %bb.2", "%bb.1", "JCC_1", "Add `%bb.2`"),
        ("      liveins: $edi\n", "", "COPY $edi", "Add `$edi`"),
        ("%0, %0,", "%0, killed %0,", "NOT32r", "Remove `killed`"),
        ("implicit-def $eflags", "implicit-def dead $eflags", "JCC_1", "Remove `dead`"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let mut file = client.open(&x86_function(&SOUND.replace(old, new)).replace('\n', line_end));
            assert_eq!(errors(&mut client, &file).len(), 1, "{title}");
            client.act(&mut file, place, title);
            assert_eq!(file.text, x86_function(SOUND).replace('\n', line_end));
            assert_eq!(summary(&mut client, &file), [""; 0]);
        }
    }
}

#[test]
fn half_typed_lines_get_one_diagnostic_each() {
    let mut client = Client::start();
    let typing = SOUND.replace("gr32 = NOT32r %0", "_(s32) = G_INTRINSIC").replace("%1, %bb.1", "%1");
    let file = client.open(&x86_function(&typing));
    assert_eq!(summary(&mut client, &file), ["operand-count G_INTRINSIC", "operand-count %1"]);
}

#[test]
fn a_warning_names_the_version_and_a_stale_flag_is_linked() {
    let mut client = Client::start();
    let body = "bb.0:\n  $eax = MOV32r0 implicit-def dead $eflags\n  $cl = SETCCr 4, implicit $eflags\n  NOOP 1";
    let file = client.open(&x86_function(body));
    let [stale, count] = &errors(&mut client, &file)[..] else { panic!("not two errors") };
    assert_eq!(file.slice(&stale["relatedInformation"][0]["location"]["range"]), "implicit-def dead $eflags");
    assert!(count["message"].as_str().unwrap().starts_with("in LLVM "), "{count}");
}
