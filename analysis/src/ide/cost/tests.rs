//! Tests of costs and their deltas.
