//! What GlobalISel's `LegalizerInfo` answered for the common types.

use mir_syntax::ast::{ElementKind, Llt, Ordering};
use smallvec::SmallVec;

use super::schema::Table;
use super::tables::NONE;
use super::{Opcode, Subtarget, Target};
use crate::ids::Id;

/// Marks a child that is a row of `legality.steps`.
const IS_STEP: u32 = 1 << 31;
const IS_POINTER: u32 = 1 << 31;
const IS_SCALABLE: u32 = 1 << 30;
/// No rule tells higher alignments apart.
const MOST_ALIGNMENT: u64 = 128;
/// An access has three levels below its types.
const MOST_LEVELS: usize = 8;

/// LLVM's `LegalityQuery`.
#[derive(Clone, Debug)]
pub struct LegalityQuery {
    pub opcode: Opcode,
    /// By type index.
    pub types: SmallVec<[Llt; 3]>,
    pub access: Option<Access>,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub ty: Llt,
    /// In bytes.
    pub align: u64,
    pub ordering: Option<Ordering>,
}

/// LLVM's `LegalizeActionStep`. A change has a type index and the new type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegalizeStep {
    Legal,
    Narrow(usize, Llt),
    Widen(usize, Llt),
    FewerElements(usize, Llt),
    MoreElements(usize, Llt),
    Bitcast(usize, Llt),
    Lower,
    Libcall,
    Custom,
    Unsupported,
}

/// One opcode's rules on some subtargets.
#[derive(Clone, Copy)]
pub struct LegalizeRules {
    target: &'static Target,
    node: u32,
}

impl LegalizeStep {
    /// As in `isLegalOrCustom`, since a custom rule may leave an instruction as it is.
    pub fn may_stay(self) -> bool {
        matches!(self, Self::Legal | Self::Custom)
    }

    pub fn change(self) -> Option<(usize, Llt)> {
        match self {
            Self::Narrow(index, ty)
            | Self::Widen(index, ty)
            | Self::FewerElements(index, ty)
            | Self::MoreElements(index, ty)
            | Self::Bitcast(index, ty) => Some((index, ty)),
            _ => None,
        }
    }
}

impl Subtarget {
    /// `None` if the description lacks them, or this combination of features.
    pub fn legalize_rules(&self, opcode: Opcode) -> Option<LegalizeRules> {
        let target = self.target();
        let selectors = target.table(Table::LegalityFeatures).row(opcode.index()).iter();
        let enabled = selectors.rfold(0, |bits: u32, &it| bits << 1 | u32::from(self.features[it as usize]));
        let system = target.table(Table::LegalitySystem).row(self.probed_triple).first()?;
        let mut choices = target.table(Table::LegalityChoices).items(opcode.index()).iter();
        let &[_, _, node] = choices.find(|[own, bits, _]| *bits == enabled && (*own == NONE || own == system))?;
        (node != NONE).then_some(LegalizeRules { target, node })
    }
}

impl Target {
    /// The rules of `opcode` on each kind of subtarget.
    pub(crate) fn all_legalize_rules(&'static self, opcode: Opcode) -> impl Iterator<Item = LegalizeRules> {
        let choices = self.table(Table::LegalityChoices).items(opcode.index());
        choices.iter().map(move |&[_, _, node]| LegalizeRules { target: self, node })
    }

    pub fn knows_legality(&self) -> bool {
        self.table(Table::LegalitySystem).len() > 0
    }
}

impl LegalizeRules {
    /// `None` where LLVM was not asked.
    pub fn step(self, query: &LegalityQuery) -> Option<LegalizeStep> {
        let of_access = query.access.into_iter().flat_map(|access| {
            let ordering = match access.ordering {
                None => 0,
                Some(Ordering::Unordered) => 1,
                Some(Ordering::Monotonic) => 2,
                // LLVM keeps 3 for `consume`.
                Some(stronger) => stronger as u32 + 2,
            };
            [Some(ordering), type_word(access.ty), access.align.min(MOST_ALIGNMENT).checked_ilog2()]
        });
        let mut keys = query.types.iter().map(|&ty| type_word(ty)).chain(of_access);
        let mut at = self;
        while at.node & IS_STEP == 0 {
            let key = keys.next()??;
            at = at.children().find(|child| child.0 == key)?.1;
        }
        at.leaf()
    }

    /// The types with which some instruction may stay, at the type index `index`. Its other types are `others`, as
    /// far as those are given.
    pub fn legal_types(self, index: usize, others: &[Option<Llt>]) -> Vec<Llt> {
        let mut found = Vec::new();
        self.visit_legal(&mut SmallVec::new(), index, others, &mut |keys| {
            let ty = keys.get(index).map(|&word| word_type(word));
            found.extend(ty.filter(|ty| !found.contains(ty)));
        });
        found
    }

    fn visit_legal(
        self,
        keys: &mut SmallVec<[u32; MOST_LEVELS]>,
        free: usize,
        others: &[Option<Llt>],
        visit: &mut impl FnMut(&[u32]),
    ) {
        if self.leaf().is_some_and(LegalizeStep::may_stay) {
            visit(keys);
        }
        let level = keys.len();
        let wanted = others.get(level).copied().flatten().filter(|_| level != free);
        for (key, child) in self.children().take_while(|_| level < MOST_LEVELS) {
            if wanted.is_none_or(|ty| type_word(ty) == Some(key)) {
                keys.push(key);
                child.visit_legal(keys, free, others, visit);
                keys.pop();
            }
        }
    }

    fn children(self) -> impl Iterator<Item = (u32, Self)> {
        let nodes = self.target.table(Table::LegalityNodes);
        let (&keys, children) = nodes.row(self.node as usize).split_first().unwrap_or((&NONE, &[]));
        nodes.row(keys as usize).iter().zip(children).map(move |(&key, &node)| (key, Self { node, ..self }))
    }

    fn leaf(self) -> Option<LegalizeStep> {
        let row = self.node.checked_sub(IS_STEP)?;
        let [action, index, ty] = self.target.table(Table::LegalitySteps).head(row as usize)?;
        let (index, ty) = (index as usize, word_type(ty));
        use LegalizeStep::*;
        let changes = [Narrow, Widen, FewerElements, MoreElements, Bitcast].map(|change| change(index, ty));
        [Legal].into_iter().chain(changes).chain([Lower, Libcall, Custom, Unsupported]).nth(action as usize)
    }
}

fn type_word(ty: Llt) -> Option<u32> {
    let flags = if ty.is_pointer() { IS_POINTER } else { 0 } | if ty.is_scalable { IS_SCALABLE } else { 0 };
    (ty.element < 1 << 16 && ty.lanes < 1 << 14).then(|| flags | u32::from(ty.lanes) << 16 | ty.element)
}

fn word_type(word: u32) -> Llt {
    Llt {
        element: word & 0xffff,
        lanes: (word >> 16 & 0x3fff) as u16,
        kind: if word & IS_POINTER == 0 { ElementKind::Scalar } else { ElementKind::Pointer },
        is_scalable: word & IS_SCALABLE != 0,
    }
}
