//! Tests of liveness, pressure, reuse and aliasing.
