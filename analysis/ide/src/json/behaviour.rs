//! What `validate --json` prints.

use mir_passes::validate::Verdict;
use serde::Serialize;

#[derive(Serialize)]
pub struct ValidationReport {
    pub schema: u32,
    pub results: Vec<Validation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    Same,
    Unknown,
    Differs,
}

/// One step of a dump, or one function of two files.
#[derive(Debug, Serialize)]
pub struct Validation {
    pub function: String,
    /// The name, with `#2` for the second function that has it.
    pub label: String,
    pub pass: Option<String>,
    /// Which run of the pass, from 0, if it has several.
    pub run: Option<usize>,
    /// That of the new version's name, and the first of the old version.
    pub line: u32,
    pub old_line: Option<u32>,
    pub verdict: Behaviour,
    pub proved: bool,
    /// The suspects in the new version, the likeliest first.
    pub lines: Vec<u32>,
    pub witness: Option<WitnessReport>,
    pub doubts: Vec<Fact>,
    /// How many more there are, most of them like these.
    pub more_doubts: usize,
}

#[derive(Debug, Serialize)]
pub struct WitnessReport {
    /// The new version's blocks.
    pub path: Vec<String>,
    #[serde(flatten)]
    pub fact: Fact,
}

#[derive(Debug, Serialize)]
pub struct Fact {
    pub message: String,
    pub quotes: Vec<Quote>,
}

/// An instruction that a message speaks of.
#[derive(Debug, Serialize)]
pub struct Quote {
    pub old: bool,
    pub line: u32,
    /// Its part in the message, in a word or two.
    pub role: &'static str,
    pub text: String,
}

impl Behaviour {
    pub(crate) fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Same { .. } => Self::Same,
            Verdict::Differs(_) => Self::Differs,
            Verdict::Unknown(_) => Self::Unknown,
        }
    }
}
