//! Whether an instruction's result can take over the register of a source that it reads for the last time.
//!
//! The rules are those of `VariableReuseAnalysis` in Intel's graphics compiler. Sharing a register joins two live
//! ranges into a longer one that is harder to place, so a legal reuse is held back where it would cross high pressure.

use mir_model::cancel::checkpoint;
use mir_model::dataflow::{Liveness, Ranges, SetId, SlotIndex, element_bits};
use mir_model::ids::{IdVec, InstrId};
use mir_model::ir::{Function, Operand, RegClass, RegOperand, Role, VReg};
use mir_syntax::ast::RegFlags;

use super::origins::{Origin, origin};
use super::{Facts, Profile};

#[derive(Clone, Copy, Debug)]
pub struct Reuse {
    pub user: InstrId,
    pub result: VReg,
    pub source: VReg,
    pub verdict: Verdict,
    pub tie: Tie,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Applied(LowPressure),
    /// Legal, but the pressure at this slot reaches the threshold.
    HeldBack {
        set: SetId,
        slot: SlotIndex,
        threshold: u32,
    },
    Refused(Refusal),
}

/// Where the pressure is low enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LowPressure {
    /// The set has no limit, and no threshold is set.
    Unlimited,
    Function,
    Block,
    /// From the definition to the use, and at each use of the result.
    Range,
}

/// The nearest misses come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    EarlyClobber,
    ResultFeedsPhi,
    ResultLeavesBlock,
    SourceIsPhi,
    SourceIsCallResult,
    SourceIsArgument,
    SourceFromOtherBlock,
    SourceLivesOn,
    TiedToOther,
    /// One of the two is not written exactly once.
    NotSsa,
    OtherKind,
}

/// What tying the source to the result costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    /// It is not tied, or it dies here.
    Free,
    NeedsCopy,
    /// It lives on, but can swap places with this source, which does not.
    Commutes(VReg),
}

/// `None` without liveness.
pub(super) fn decide(facts: &Facts) -> Option<Vec<Reuse>> {
    let function = &facts.function;
    if function.vregs.is_empty() {
        return None;
    }
    let liveness = facts.liveness()?;
    let profile = facts.profile()?;
    let high = profile.sets.ids().map(|set| HighPressure::new(facts, profile, set)).collect();
    let rules = Rules { function, liveness, ranges: liveness.ranges(function), facts, high };
    let mut all = Vec::new();
    let mut judged = IdVec::filled(function.vregs.len(), None);
    for (user, instr) in function.instrs.entries() {
        checkpoint();
        let written = function.operands(user).first().and_then(Operand::reg);
        let Some(result) = written.filter(|it| it.is_def() && !it.is_implicit()).and_then(RegOperand::vreg) else {
            continue;
        };
        if instr.is_opaque || instr.role == Role::Phi {
            continue;
        }
        let outcome = rules.outcome(user, result);
        for (site, operand) in function.reads(user) {
            let Some(source) = operand.vreg().filter(|&source| source != result) else { continue };
            let tie = rules.tie(user, site.index as usize, operand);
            if judged[source].replace(user) != Some(user) || tie != Tie::Free {
                let verdict = rules.verdict(&outcome, operand, source).unwrap_or_else(Verdict::Refused);
                all.push(Reuse { user, result, source, verdict, tie });
            }
        }
    }
    Some(all)
}

/// Where one set's pressure is high.
struct HighPressure {
    threshold: Option<u32>,
    /// The slots that reach the threshold, and those that pass it, in order.
    reaching: Vec<SlotIndex>,
    passing: Vec<SlotIndex>,
}

impl HighPressure {
    fn new(facts: &Facts, profile: &Profile, set: SetId) -> Self {
        let threshold = facts.options.reuse_threshold.or(profile.sets[set].limit);
        let bound = threshold.unwrap_or(u32::MAX);
        let reaching: Vec<_> = profile.slots().filter(|&slot| profile.at(set, slot) >= bound).collect();
        let passing = reaching.iter().copied().filter(|&slot| profile.at(set, slot) > bound).collect();
        Self { threshold, reaching, passing }
    }
}

fn first_within(slots: &[SlotIndex], range: std::ops::Range<SlotIndex>) -> Option<SlotIndex> {
    slots.get(slots.partition_point(|&slot| slot < range.start)).copied().filter(|&slot| slot < range.end)
}

struct Rules<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    ranges: Ranges<'a>,
    facts: &'a Facts,
    high: IdVec<SetId, HighPressure>,
}

/// What holds of a result, whichever source is asked about.
struct Outcome {
    user: InstrId,
    result: VReg,
    set: Option<SetId>,
    refusal: Option<Refusal>,
    /// A use of the result that reaches the threshold.
    hot_use: Option<SlotIndex>,
    /// The sources that are tied to the result, or can swap places with the one that is.
    tied: Option<[Option<VReg>; 2]>,
}

impl Rules<'_> {
    fn outcome(&self, user: InstrId, result: VReg) -> Outcome {
        let function = self.function;
        let set = self.liveness.accesses.footprint(result.into()).set;
        let tied = function.regs(user).find(|(_, operand)| operand.tied_to == Some(0) && operand.reads());
        let tied = tied.map(|(index, operand)| [operand.vreg(), self.partner(user, index)]);
        let Some(def) = function.single_def(result) else {
            return Outcome { user, result, set, refusal: Some(Refusal::NotSsa), hot_use: None, tied };
        };
        let readers = function.readers(result).map(|site| site.instr);
        let is_outside = |reader: InstrId| function.parent(reader) != function.parent(user) || reader < user;
        let refusal = if function.reg_at(def).flags.contains(RegFlags::EARLY_CLOBBER) {
            Some(Refusal::EarlyClobber)
        } else if readers.clone().any(|reader| function.is_phi(reader)) {
            Some(Refusal::ResultFeedsPhi)
        } else {
            readers.clone().any(is_outside).then_some(Refusal::ResultLeavesBlock)
        };
        let is_hot = |slot: &SlotIndex| set.is_some_and(|set| self.high[set].reaching.binary_search(slot).is_ok());
        let hot_use = readers.map(|reader| function.slot(reader)).find(is_hot);
        Outcome { user, result, set, refusal, hot_use, tied }
    }

    fn verdict(&self, outcome: &Outcome, operand: &RegOperand, source: VReg) -> Result<Verdict, Refusal> {
        let function = self.function;
        let user = outcome.user;
        let refuse_if = |condition, refusal| if condition { Err(refusal) } else { Ok(()) };
        refuse_if(operand.is_partial() || !self.are_alike(source, outcome.result), Refusal::OtherKind)?;
        let def = function.single_def(source).ok_or(Refusal::NotSsa)?.instr;
        refuse_if(self.ranges.outlives(source, user), Refusal::SourceLivesOn)?;
        refuse_if(outcome.tied.is_some_and(|tied| !tied.contains(&Some(source))), Refusal::TiedToOther)?;
        refuse_if(function.is_phi(def), Refusal::SourceIsPhi)?;
        refuse_if(origin(self.facts, source) == Origin::CallResult, Refusal::SourceIsCallResult)?;
        refuse_if(origin(self.facts, source) == Origin::Argument, Refusal::SourceIsArgument)?;
        let block = function.parent(user);
        refuse_if(function.parent(def) != block || def > user, Refusal::SourceFromOtherBlock)?;
        outcome.refusal.map_or(Ok(()), Err)?;
        let limited = outcome.set.and_then(|set| Some((set, &self.high[set], self.high[set].threshold?)));
        let Some((set, high, threshold)) = limited else { return Ok(Verdict::Applied(LowPressure::Unlimited)) };
        Ok(if high.passing.is_empty() {
            Verdict::Applied(LowPressure::Function)
        } else if first_within(&high.passing, function.slots(block)).is_none() {
            Verdict::Applied(LowPressure::Block)
        } else {
            let hot = first_within(&high.reaching, function.slot(def)..function.slot(user) + 1).or(outcome.hot_use);
            hot.map_or(Verdict::Applied(LowPressure::Range), |slot| Verdict::HeldBack { set, slot, threshold })
        })
    }

    fn tie(&self, user: InstrId, index: usize, operand: &RegOperand) -> Tie {
        let tied = operand.tied_to.and_then(|def| self.function.operands(user).get(usize::from(def))?.reg());
        let lives_on = |vreg| self.function.single_def(vreg).is_some() && self.ranges.outlives(vreg, user);
        if tied.is_none_or(|def| def.reg == operand.reg) || !operand.vreg().is_some_and(lives_on) {
            return Tie::Free;
        }
        let dies = |&other: &VReg| self.function.single_def(other).is_some() && !self.ranges.outlives(other, user);
        self.partner(user, index).filter(dies).map_or(Tie::NeedsCopy, Tie::Commutes)
    }

    /// The source that can swap places with operand `index`.
    fn partner(&self, user: InstrId, index: usize) -> Option<VReg> {
        let (first, second) = self.function.desc(user)?.commutable_pairs().find(|&(a, b)| a == index || b == index)?;
        self.function.operands(user).get(first + second - index)?.reg()?.vreg()
    }

    /// The same class, or the same bank and size.
    fn are_alike(&self, a: VReg, b: VReg) -> bool {
        let function = self.function;
        let size = |vreg: VReg| {
            let ty = function.vregs[vreg].ty?;
            Some((u64::from(element_bits(&function.subtarget, ty)) * u64::from(ty.lanes.max(1)), ty.is_scalable))
        };
        match (function.vregs[a].class, function.vregs[b].class) {
            (RegClass::Class(a), RegClass::Class(b)) => a == b,
            (RegClass::Unknown(x), RegClass::Unknown(y)) => function.text[x] == function.text[y] && size(a) == size(b),
            (x, y) => x == y && size(a).is_some() && size(a) == size(b),
        }
    }
}
