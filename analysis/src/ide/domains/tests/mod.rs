//! Crossings, predictions and fixes on inline MIR.
