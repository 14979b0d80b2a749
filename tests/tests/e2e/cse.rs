//! Tests of cse.
