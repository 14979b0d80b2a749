use crate::testing::check_diagnostics;

#[track_caller]
fn check(source: &str) {
    check_diagnostics(source, |found| {
        ["unbalanced-stack", "unrestored-register", "unwritten-slot"].contains(&found.code)
    });
}

#[test]
fn each_return_must_undo_the_prologue() {
    check(
        "
        bb.0:
          liveins: $edi, $rbx
          frame-setup PUSH64r $rbx, implicit-def $rsp, implicit $rsp
          $ebx = MOV32rr $edi
          CMP32ri $ebx, 1, implicit-def $eflags
          JCC_1 %bb.2, 4, implicit $eflags
          JCC_1 %bb.3, 2, implicit $eflags
        bb.1:
          $rbx = frame-destroy POP64r implicit-def $rsp, implicit $rsp
          RET64
        bb.2:
          RET64
        ; ^^^^^ information[unbalanced-stack] this returns with the stack pointer 8 bytes too low
        bb.3:
          $rcx = frame-destroy POP64r implicit-def $rsp, implicit $rsp
          RET64
        ; ^^^^^ information[unrestored-register] this returns without restoring `$rbx`, which was saved
        ",
    );
}

#[test]
fn a_frame_of_unknown_size_is_silent() {
    check(
        "
        bb.0:
          liveins: $rdi, $rbp
          frame-setup PUSH64r $rbp, implicit-def $rsp, implicit $rsp
          $rbp = frame-setup MOV64rr $rsp
          $rsp = SUB64rr $rsp, $rdi, implicit-def dead $eflags
          CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
          $rsp = MOV64rr $rbp
          $rbp = frame-destroy POP64r implicit-def $rsp, implicit $rsp
          RET64
        ",
    );
}

#[test]
fn a_slot_must_be_written_on_every_path() {
    check(
        "
        # RUN: llc -mtriple=riscv64 %s
        ---
        name: f
        stack:
          - { id: 0, type: spill-slot, size: 8 }
          - { id: 1, type: spill-slot, size: 8 }
        body: |
          bb.0:
            SD $x10, %stack.0, 0
            BEQ $x10, $x0, %bb.2
          bb.1:
            SD $x11, %stack.1, 0
          bb.2:
            $x10 = LD %stack.0, 0
            $x11 = LD %stack.1, 0
            ;      ^^ information[unwritten-slot] a path from the entry reaches this reload without writing `%stack.1`
            PseudoRET implicit $x10, implicit $x11
        ",
    );
}

#[test]
fn a_frame_that_is_never_freed_is_a_sketch_unless_llvm_made_it() {
    let push = "frame-setup PUSH64r undef $rax, implicit-def $rsp, implicit $rsp";
    check(&format!("bb.0:\n  {push}\n  RET64"));
    check(&format!(
        "# Machine code for function f: NoVRegs\n\nbb.0:\n  {push}\n  RET64\n; ^^^^^ information[unbalanced-stack]\n\n\
         # End machine code for function f."
    ));
}
