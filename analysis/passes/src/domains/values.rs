//! The state of LLVM's `ExecutionDomainFix`: which domain value each register holds.
//!
//! An *open* value is a group of soft instructions that will all take one domain, not yet chosen. A *collapsed* value
//! is a result that is available in some domains at no cost. LLVM counts references to collapse an open value when
//! the last register drops it. Nothing can reach the value after that, so collapsing it at the end is the same.

use mir_model::ids::{IdVec, InstrId, id};
use mir_model::target::{Domain, DomainSet};

id! {
    ValueId
}

/// How many physical registers the pass tracks. Higher indices are virtual registers.
pub(super) const TRACKED_REGS: usize = 32;

/// A domain, and the instruction that settled on it. There is none where any domain would have done.
pub(super) type Choice = (Domain, Option<InstrId>);

#[derive(Clone, Copy, Default)]
struct Value {
    available: DomainSet,
    /// The first instruction of a value that is open.
    opener: Option<InstrId>,
    /// What a value that was open collapsed to.
    outcome: Option<Choice>,
    merged_into: Option<ValueId>,
    /// LLVM never collapses a value that no register has held.
    was_held: bool,
    /// For each available domain of a collapsed value, the instruction that put it there.
    causes: [Option<InstrId>; 3],
}

pub(super) struct Values {
    values: IdVec<ValueId, Value>,
    pub(super) live_regs: Vec<Option<ValueId>>,
}

impl Values {
    pub(super) fn new(live_regs: usize) -> Self {
        Self { values: IdVec::default(), live_regs: vec![None; live_regs] }
    }

    pub(super) fn open(&mut self, available: DomainSet, opener: InstrId) -> ValueId {
        self.values.push(Value { available, opener: Some(opener), ..Value::default() })
    }

    pub(super) fn is_open(&self, value: ValueId) -> bool {
        self.values[value].opener.is_some()
    }

    pub(super) fn available(&self, value: ValueId) -> DomainSet {
        self.values[value].available
    }

    pub(super) fn restrict(&mut self, value: ValueId, to: DomainSet) {
        self.values[value].available = self.available(value).common(to);
    }

    pub(super) fn cause(&self, value: ValueId, domain: Domain) -> Option<InstrId> {
        self.values[value].causes[domain.index()]
    }

    pub(super) fn get(&mut self, index: usize) -> Option<ValueId> {
        let value = self.resolve(self.live_regs[index]?);
        self.live_regs[index] = Some(value);
        // There may be too many virtual registers for `collapse` to visit, so they take their own value here.
        if index >= TRACKED_REGS && self.values[value].outcome.is_some() {
            self.separate(index, value);
        }
        self.live_regs[index]
    }

    pub(super) fn set(&mut self, index: usize, value: ValueId) {
        self.values[value].was_held = true;
        self.live_regs[index] = Some(value);
    }

    /// Makes the value in `index` available in `domain`.
    pub(super) fn force(&mut self, index: usize, domain: Domain, cause: Option<InstrId>) {
        if let Some(value) = self.get(index).filter(|&value| self.is_open(value)) {
            match self.available(value) {
                available if available.contains(domain) => self.collapse(value, (domain, cause)),
                available => self.collapse(value, (available.first().unwrap_or(domain), None)),
            }
        }
        let value = self.get(index).unwrap_or_else(|| self.values.push(Value::default()));
        self.live_regs[index] = Some(value);
        let value = &mut self.values[value];
        if !value.available.contains(domain) {
            value.available = value.available.with(domain);
            value.causes[domain.index()] = cause;
        }
    }

    /// Joins two open values, if they have a domain in common.
    pub(super) fn merge(&mut self, into: ValueId, from: ValueId) -> bool {
        let common = self.available(into).common(self.available(from));
        if into != from && !common.is_empty() {
            self.values[into].available = common;
            self.values[from].merged_into = Some(into);
        }
        !common.is_empty()
    }

    /// Takes in what a predecessor leaves in `index`.
    pub(super) fn join(&mut self, index: usize, incoming: ValueId) {
        let incoming = self.resolve(incoming);
        let Some(held) = self.get(index) else { return self.set(index, incoming) };
        match (self.is_open(held), self.is_open(incoming)) {
            (true, true) => _ = self.merge(held, incoming),
            (true, false) => {
                if let Some(domain) = self.available(incoming).first() {
                    self.force(index, domain, self.cause(incoming, domain));
                }
            }
            (false, true) => {
                if let Some(domain) = self.available(held).first().filter(|&d| self.available(incoming).contains(d)) {
                    self.collapse(incoming, (domain, self.cause(held, domain)));
                }
            }
            (false, false) => {}
        }
    }

    /// The domain that the instructions of a value that was once open end in; `None` if LLVM leaves them alone.
    pub(super) fn outcome(&mut self, value: ValueId) -> Option<Choice> {
        let value = self.resolve(value);
        let value = &self.values[value];
        let default = if value.was_held { value.available.first() } else { None };
        value.outcome.or(default.map(|domain| (domain, None)))
    }

    fn collapse(&mut self, id: ValueId, (domain, cause): Choice) {
        let value = &mut self.values[id];
        value.causes[domain.index()] = cause.or(value.opener);
        (value.available, value.opener, value.outcome) = (DomainSet::of(domain), None, Some((domain, cause)));
        for index in 0..TRACKED_REGS {
            if self.get(index) == Some(id) {
                self.separate(index, id);
            }
        }
    }

    /// Gives `index` its own copy of a collapsed value, so that forcing it leaves the other holders as they are.
    fn separate(&mut self, index: usize, value: ValueId) {
        self.live_regs[index] = Some(self.values.push(Value { outcome: None, ..self.values[value] }));
    }

    fn resolve(&mut self, mut value: ValueId) -> ValueId {
        while let Some(next) = self.values[value].merged_into {
            self.values[value].merged_into = self.values[next].merged_into.or(Some(next));
            value = next;
        }
        value
    }
}
