//! Which registers and frame objects only got other names: renumbered, joined, split or assigned?
//!
//! Each operand of a pair of instructions is a *vote* that an old name became a new one. A virtual register that kept
//! its name was not renamed, and an operand that names another in its place is a change. The rest go with their
//! definitions, with the physical registers that stand for them, and with the copies that hold their values.

use std::collections::BTreeMap;

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_model::ir::{FrameObject, Function, Operand, Reg, RegClass, RegOperand, Role, Site, SymbolBase, VRegName};
use mir_model::target::PhysReg;

use rustc_hash::FxHashSet;

use super::flow::{Origin, Side};
use super::pairing::Pairing;
use super::shape::mix;

/// A name that can be compared between two functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Name {
    Numbered(u32),
    /// A hash of a virtual register's name.
    Named(u64),
    Physical(PhysReg),
    Stack(u32),
    FixedStack(u32),
    Constant(u32),
    JumpTable(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Vote {
    pub(super) old: Name,
    pub(super) new: Name,
    pub(super) is_def: bool,
    pub(super) sites: [Site; 2],
}

pub(super) struct Renaming {
    /// The pairs of names that are no change, each with a vote for it. Physical registers have none.
    accepted: BTreeMap<(Name, Name), Vote>,
    /// The old names among those.
    voted: FxHashSet<Name>,
    /// The new operands whose physical register differs, though the value flows as it did.
    reassigned: BTreeMap<Site, Vote>,
}

impl Name {
    pub(super) fn of_object(function: &Function, operand: &Operand) -> Option<Self> {
        match *operand {
            Operand::Frame(FrameObject::Stack(number)) => Some(Self::Stack(number)),
            Operand::Frame(FrameObject::Fixed(number)) => Some(Self::FixedStack(number)),
            _ => match function.symbol(operand)?.base {
                SymbolBase::Constant(number) => Some(Self::Constant(number)),
                SymbolBase::JumpTable(number) => Some(Self::JumpTable(number)),
                _ => None,
            },
        }
    }

    pub(super) fn of(function: &Function, operand: &Operand) -> Option<Self> {
        match operand.reg() {
            Some(operand) => name(function, operand),
            None => Self::of_object(function, operand),
        }
    }

    fn is_virtual(self) -> bool {
        matches!(self, Self::Numbered(_) | Self::Named(_))
    }

    fn is_physical(self) -> bool {
        matches!(self, Self::Physical(_))
    }
}

pub(super) fn name(function: &Function, operand: &RegOperand) -> Option<Name> {
    match operand.reg {
        Reg::Virtual(vreg) => Some(match function.vregs[vreg].name {
            VRegName::Number(number) => Name::Numbered(number),
            VRegName::Text(range) => Name::Named(mix(&function.text[range])),
        }),
        Reg::Physical(reg) => Some(Name::Physical(reg)),
        Reg::None | Reg::Unknown => None,
    }
}

/// The operands of a pair that stand for each other: all if the opcode stayed, and otherwise the results.
pub(super) fn votes([old, new]: &[Side<'_>; 2], partner: InstrId, instr: InstrId) -> impl Iterator<Item = Vote> {
    let (before, after) = (old.function.operands(partner), new.function.operands(instr));
    let is_alike =
        old.has_opcode_of(partner, new, instr) && (before.len() == after.len() || !new.function.is_phi(instr));
    let names = old.names(partner).iter().zip(new.names(instr)).take(if is_alike { usize::MAX } else { 1 });
    names.enumerate().filter_map(move |(index, (&from, &to))| {
        let (from, to) = from.zip(to)?;
        let sites = [Site::new(partner, index), Site::new(instr, index)];
        let [was_def, is_def] = [&before[index], &after[index]].map(|it| it.reg().map(RegOperand::is_def));
        let is_sound =
            was_def == is_def && (is_alike || is_def == Some(true)) && !(from.is_physical() && to.is_virtual());
        let new = if from.is_virtual() { whole(old, sites[0], to) } else { to };
        is_sound.then(|| Vote { old: from, new, is_def: is_def == Some(true), sites })
    })
}

/// The votes of all pairs, without those of the names that only ever stand for themselves, which are most.
fn telling_votes(sides: &[Side<'_>; 2], pairs: &Pairing<InstrId>) -> Vec<Vote> {
    let paired = || pairs.to_old.entries().filter_map(|(instr, partner)| Some(((*partner)?, instr)));
    let other = paired().filter(|&(old, new)| sides[0].names(old) != sides[1].names(new));
    let changes = other.flat_map(|(old, new)| votes(sides, old, new)).filter(|vote| vote.old != vote.new);
    let involved: FxHashSet<_> = changes.flat_map(|vote| [vote.old, vote.new]).collect();
    if involved.is_empty() {
        return Vec::new();
    }
    let is_telling = |vote: &Vote| vote.old != vote.new || !vote.old.is_physical() && involved.contains(&vote.old);
    paired().flat_map(|(old, new)| votes(sides, old, new)).filter(is_telling).collect()
}

/// Where `%5.sub_8bit` became `$al`, what `%5` became.
fn whole(old: &Side<'_>, site: Site, name: Name) -> Name {
    let (function, target) = (old.function, old.function.target());
    let whole = || {
        let (Name::Physical(part), operand) = (name, function.operand(site).reg()?) else { return None };
        let (index, RegClass::Class(class)) = (operand.subreg?, function.vregs[operand.vreg()?].class) else {
            return None;
        };
        target.class_members(class).find(|&reg| target.subreg(reg, index) == Some(part))
    };
    whole().map_or(name, Name::Physical)
}

impl Renaming {
    pub(super) fn new(sides: &[Side<'_>; 2], pairs: &Pairing<InstrId>) -> Self {
        let (physical, mut others): (Vec<_>, Vec<_>) =
            telling_votes(sides, pairs).into_iter().partition(|vote| vote.old.is_physical());
        let defined: FxHashSet<_> = others.iter().filter(|vote| vote.is_def).map(|vote| vote.new).collect();
        others.sort_by_key(|vote| vote.old);
        let mut accepted = BTreeMap::new();
        for votes in others.chunk_by(|a, b| a.old == b.old) {
            let name = votes[0].old;
            let has_def = votes.iter().any(|vote| vote.is_def);
            let keeps_name = |vote: &Vote| vote.new == name && (vote.is_def || !has_def || !defined.contains(&name));
            let is_kept = votes.iter().any(keeps_name);
            let by_defs = votes.iter().filter(|vote| vote.is_def).map(|vote| vote.new).sorted().dedup().collect_vec();
            let is_unanimous = votes.iter().map(|vote| vote.new).all_equal();
            for vote in votes.iter().sorted_by_key(|vote| vote.new).dedup_by(|a, b| a.new == b.new) {
                let is_accepted = match vote.new {
                    new if is_kept => new == name,
                    new if by_defs.binary_search(&new).is_ok() => true,
                    Name::Physical(_) => name.is_virtual(),
                    new if new.is_virtual() => {
                        (!has_def && only_copies(&sides[0], vote.sites[0], |_| false))
                            || (!defined.contains(&new) && is_split(sides, vote))
                    }
                    _ => is_unanimous,
                };
                accepted.extend(is_accepted.then_some(((name, vote.new), *vote)));
            }
        }
        let moved = physical.into_iter().filter(|vote| vote.old != vote.new && flows_alike(sides, pairs, vote));
        Self {
            voted: accepted.keys().map(|key| key.0).collect(),
            accepted,
            reassigned: moved.map(|vote| (vote.sites[1], vote)).collect(),
        }
    }

    /// Whether the operand at `new` names what the one at `old` did.
    pub(super) fn accepts(&self, sides: [&Side<'_>; 2], old: Site, new: Site) -> bool {
        let Some((from, to)) = sides[0].name(old).zip(sides[1].name(new)) else {
            return false;
        };
        let to = if from.is_virtual() { whole(sides[0], old, to) } else { to };
        (from == to && !self.voted.contains(&from))
            || self.accepted.contains_key(&(from, to))
            || self.reassigned.get(&new).is_some_and(|vote| vote.sites[0] == old)
    }

    /// All but those that were only renumbered, in order.
    pub(super) fn listed(&self, sides: &[Side<'_>; 2]) -> Vec<(String, Vec<String>)> {
        let sources = self.accepted.keys().map(|key| key.1).counts();
        let mut all = self.accepted.clone();
        let is_explicit = |vote: &&Vote| !sides[1].function.reg_at(vote.sites[1]).is_implicit();
        all.extend(self.reassigned.values().filter(is_explicit).map(|vote| ((vote.old, vote.new), *vote)));
        let groups = all.values().chunk_by(|vote| vote.old);
        let groups = groups.into_iter().map(|(_, votes)| votes.collect_vec());
        let is_renumbered = |votes: &[&Vote]| match votes {
            [only] => only.old == only.new || (!only.new.is_physical() && sources[&only.new] == 1),
            _ => false,
        };
        let written = |side: &Side<'_>, name, site: Site| match (name, side.function.operand(site).reg()) {
            (Name::Physical(reg), _) => side.function.physical_name(reg).to_string(),
            (_, Some(_)) => side.function.text[side.function.name_range(site)].to_owned(),
            (_, None) => side.function.operand_text(site.instr, site.index as usize).to_owned(),
        };
        let listed = groups.filter(|votes| !is_renumbered(votes)).map(|votes| {
            let new = votes.iter().map(|vote| written(&sides[1], vote.new, vote.sites[1]));
            (written(&sides[0], votes[0].old, votes[0].sites[0]), new.collect())
        });
        listed.collect()
    }
}

/// Whether each definition of the virtual register at `site` passes on another's value, or `also` admits it.
fn only_copies(side: &Side<'_>, site: Site, also: impl Fn(InstrId) -> bool) -> bool {
    let function = side.function;
    let defs = function.operand(site).reg().and_then(RegOperand::vreg).map_or(&[][..], |vreg| function.defs(vreg));
    defs.iter().all(|def| {
        let role = function.instrs[def.instr].role;
        role.is_copy_like() || role == Role::ImplicitDef || also(def.instr)
    })
}

/// Whether the new register is a piece of the old one's live range: copied, reloaded or rematerialised.
fn is_split([old, new]: &[Side<'_>; 2], vote: &Vote) -> bool {
    let original = old.function.operand(vote.sites[0]).reg().and_then(RegOperand::vreg).map(|it| old.function.defs(it));
    only_copies(new, vote.sites[1], |def| {
        new.facts.spill_at(def).is_some_and(|spill| spill.loads)
            || original.is_some_and(|defs| defs.first().is_some_and(|first| old.shape(first.instr) == new.shape(def)))
    })
}

/// Whether a use reads from the partners of its old definitions, or a definition is read by those of its old readers.
fn flows_alike([old, new]: &[Side<'_>; 2], pairs: &Pairing<InstrId>, vote: &Vote) -> bool {
    let [from, to] = vote.sites;
    let is_resized =
        matches!((vote.old, vote.new), (Name::Physical(a), Name::Physical(b)) if new.function.target().overlap(a, b));
    if is_resized || old.shape(from.instr) != new.shape(to.instr) {
        return false;
    }
    if vote.is_def {
        let readers = &new.registers().readers[to.instr];
        let before = old.registers().readers[from.instr].iter().map(|&reader| pairs.to_new[reader]);
        return !readers.is_empty() && before.sorted().eq(readers.iter().copied().map(Some));
    }
    let [before, after] = [(old, from), (new, to)].map(|(side, site)| {
        let inputs = side.registers().inputs[site.instr].iter().filter(move |input| input.0 == site.index);
        inputs.map(|input| if let Origin::Instr(def) = input.1 { Some(def) } else { None }).collect::<Option<Vec<_>>>()
    });
    before.zip(after).is_some_and(|(before, after)| {
        !after.is_empty() && before.into_iter().map(|def| pairs.to_new[def]).sorted().eq(after.into_iter().map(Some))
    })
}
