//! Tests of the real binary, through the protocol and the command line.
//!
//! Tests that need LLVM or git are ignored unless asked for, as `.ci/run` does.

mod authoring;
mod bad_input;
mod baselines;
mod commands;
mod cost;
mod cse;
mod detection;
mod diff;
mod domains;
mod dumps;
mod explorer;
mod fix;
mod gpu;
mod graph;
mod language;
mod large_input;
mod layers;
mod llvm_assembly;
mod llvm_authoring;
mod llvm_coalescer;
mod llvm_cost;
mod llvm_domains;
mod llvm_fix;
mod llvm_occupancy;
mod llvm_own;
mod llvm_pairing;
mod llvm_runs;
mod llvm_shuffles;
mod llvm_spills;
mod llvm_validate;
mod loops;
mod manual;
mod pasted;
mod pressure;
mod programs;
mod protocol;
mod server;
mod severities;
mod validate;
mod verify_machine;
mod verify_names;
mod verify_targets;
mod versions;
