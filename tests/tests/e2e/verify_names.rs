//! Tests of verify_names.
