//! Tests of fix.
