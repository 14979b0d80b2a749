//! Estimates of time, in cycles. They are displayed with their marks.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::wording::{number, signed, tilde};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TimeReport {
    /// For one call of a function, one iteration of a loop, or one pass through another region.
    pub cycles: f64,
    /// For one call of the function.
    pub weighted: f64,
    /// The time of calls, of barriers or of instructions of unknown cost comes on top.
    pub partial: bool,
    pub estimated: bool,
    /// `cycles` rests on how often loops run.
    pub guessed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TimeDelta {
    pub cycles: f64,
    pub weighted: f64,
    pub bound: DeltaBound,
    pub estimated: bool,
    /// `cycles` rests on how often loops run.
    pub guessed: bool,
    /// What the branches' probabilities did besides, in the unit of `cycles`.
    pub by_probabilities: f64,
}

/// What is known of the true difference, where calls or instructions of unknown cost came or went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeltaBound {
    Exact,
    AtLeast,
    AtMost,
    Unknown,
}

impl TimeDelta {
    /// The same difference, for one call of the function.
    pub fn per_call(self) -> Self {
        Self { cycles: self.weighted, guessed: self.guessed || self.weighted.abs() > self.cycles.abs(), ..self }
    }

    /// Whether it is written `±0`.
    pub fn is_zero(self) -> bool {
        self.bound == DeltaBound::Exact && number(self.cycles) == "0"
    }

    /// The cycles, or 0 if even their sign is unknown.
    pub fn sure(self) -> f64 {
        if self.bound == DeltaBound::Unknown { 0.0 } else { self.cycles }
    }
}

impl Display for TimeReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.partial { "≥" } else { tilde(self.estimated || self.guessed) };
        write!(out, "{mark}{}", number(self.cycles))
    }
}

impl Display for TimeDelta {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.bound {
            DeltaBound::Exact => tilde((self.estimated || self.guessed) && self.cycles != 0.0),
            DeltaBound::AtLeast => "≥",
            DeltaBound::AtMost => "≤",
            DeltaBound::Unknown => return out.write_str("±unknown"),
        };
        write!(out, "{mark}{}", signed(self.cycles))
    }
}
