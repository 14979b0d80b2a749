//! Tests of verify_machine.
