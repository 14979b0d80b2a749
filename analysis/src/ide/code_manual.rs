//! Generates `docs/diagnostics.md` from the codes.
