//! Unknown and undefined names, and their quick fixes, through the protocol.

use mir_lsp_tests::{Client, x86_function};

use crate::verify_machine::summary;

#[test]
fn each_mistake_is_on_its_token_and_its_fix_removes_it() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(
        "
        bb.0:
          liveins: $edi
          # note
          %0:gr32 = COPY %edi
          %1:gr32 = MOV23ri 1
          %2:gr32 = SUB32rr %0, %1
          $eax = COPY %2
          RET64 implicit $eax",
    ));
    let all = ["syntax-error #", "wrong-sigil %edi", "unknown-opcode MOV23ri", "missing-implicit-operand SUB32rr"];
    assert_eq!(summary(&mut client, &file), all);
    let fixes = [
        ("# note", "Change to `;`"),
        ("%edi", "Change to `$edi`"),
        ("MOV23ri", "Change to `MOV32ri`"),
        ("SUB32rr", "Add `implicit-def $eflags`"),
    ];
    for (done, (place, title)) in fixes.into_iter().enumerate() {
        client.act(&mut file, place, title);
        assert_eq!(summary(&mut client, &file), all[done + 1..]);
    }
}

#[test]
fn an_edit_of_the_module_is_seen_by_the_function() {
    let mut client = Client::start();
    let mut file = client.open(
        "# RUN: llc -mtriple=x86_64-- %s
--- |
  @counter = global i32 0
  define void @f() { ret void }
...
---
name: f
body: |
  bb.0:
    $rax = MOV64ri @count
    RET64
",
    );
    assert_eq!(summary(&mut client, &file), ["undefined-ir-name @count"]);
    client.replace(&mut file, "@counter", "@count");
    assert_eq!(summary(&mut client, &file), [""; 0]);
}

#[test]
fn a_label_that_llvm_cannot_read_back_has_one_diagnostic() {
    let mut client = Client::start();
    let file = client.open(&x86_function("bb.0:\n  JMP_1 %bb.1\nbb.1.this, that:\n  JMP_1 %bb.1"));
    assert_eq!(summary(&mut client, &file), ["syntax-error bb.1.this, that"]);
}
