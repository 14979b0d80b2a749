//! A strict client for the real binary.
