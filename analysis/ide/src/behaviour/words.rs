//! Witnesses and doubts in words, with the instructions that they speak of.

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_model::ir::Function;
use mir_model::target::InstrFlags;
use mir_passes::validate::{Cause, Doubt, Effect, Located, Side, Source, Witness};

use crate::wording::plural;

/// How many blocks are named at each end of a long path.
const PATH_ENDS: usize = 6;

/// A sentence of plain text, in which code stands between backticks.
pub(super) struct Statement {
    pub(super) text: String,
    /// Each with the words that introduce it.
    pub(super) marks: Vec<(Located, &'static str)>,
}

/// The old version and the new.
pub(super) struct Words<'a>(pub(super) [&'a Function; 2]);

fn old(instr: InstrId) -> Located {
    Located { side: Side::Old, instr }
}

fn new(instr: InstrId) -> Located {
    Located { side: Side::New, instr }
}

/// `a store changes`
pub(super) fn effect(witness: &Witness) -> String {
    let noun = match witness.effect {
        Effect::Store => "a store",
        Effect::Call => "a call",
        Effect::Other => "a side effect",
        Effect::Branch => "a branch",
        Effect::Return => "the return",
        Effect::Timing => return "a wait is missing".to_owned(),
    };
    let verb = match witness.cause {
        Cause::Missing => "is gone",
        Cause::Added => "is added",
        _ => "changes",
    };
    format!("{noun} {verb}")
}

impl Words<'_> {
    fn name(&self, at: Located) -> String {
        format!("`{}`", self.0[at.side as usize].instr_name(at.instr))
    }

    fn text(&self, at: Located) -> &str {
        let function = self.0[at.side as usize];
        &function.text[function.instr_syntax(at.instr).range]
    }

    fn may_store(&self, at: Located) -> bool {
        self.0[at.side as usize].instrs[at.instr].flags.intersects(InstrFlags::MAY_STORE | InstrFlags::CALL)
    }

    pub(super) fn path(&self, witness: &Witness) -> Vec<String> {
        witness.path.iter().map(|&block| self.0[1].block_name(block).to_string()).collect()
    }

    pub(super) fn witness(&self, witness: &Witness) -> Statement {
        let suspect = witness.suspects.first().copied().map(new);
        let counterpart = witness.counterpart.map(old);
        let subject = suspect.map_or_else(|| "the function".to_owned(), |it| self.name(it));
        let mut marks = Vec::from_iter(
            suspect.map(|it| (it, if witness.cause == Cause::Missing { "is before" } else { "to blame" })),
        );
        marks.extend(counterpart.map(|it| (it, "was")));
        let cause = match witness.cause {
            Cause::Operand([before, now]) => {
                let (before, old_mark) = self.source(Side::Old, before);
                let (now, new_mark) = self.source(Side::New, now);
                marks.extend(
                    new_mark.map(|it| (it, "now reads")).into_iter().chain(old_mark.map(|it| (it, "read before"))),
                );
                match before == now {
                    true => format!("{subject} reads another value than before, though both are {now}"),
                    false => format!("{subject} reads {now}, and before it read {before}"),
                }
            }
            Cause::OtherBits(source) => format!("{subject} reads other bits of {}", self.source(Side::Old, source).0),
            Cause::Computation => format!("{subject} computes something else"),
            Cause::Constant => format!("{subject} has another immediate or symbol"),
            Cause::Swapped => format!("{subject} has its operands in another order"),
            Cause::Missing => {
                format!("{} is no longer run", counterpart.map_or_else(|| "it".to_owned(), |it| self.name(it)))
            }
            Cause::Added => format!("{subject} was not run on this path"),
            Cause::Order(other) => {
                marks.push((other, "has passed"));
                format!("{subject} has changed places with {}, which may touch the same memory", self.name(other))
            }
            Cause::MissingWait(load) => {
                marks.push((new(load), "does not wait for"));
                format!("{subject} may run before {} has finished", self.name(new(load)))
            }
            Cause::MissingStates(first, lacking) => {
                marks.push((new(first), "is too close to"));
                format!("{subject} needs {} after {}", plural(lacking, "more wait state"), self.name(new(first)))
            }
            Cause::Inverted => format!("{subject} is taken in the opposite cases"),
            Cause::Poison => {
                format!("{subject} has a flag that makes its result poison, where the value that was used had none")
            }
            Cause::StackPointer(bytes) => format!("{subject} leaves the stack pointer {}", stack_offset(bytes)),
            Cause::CalleeSaved(reg) => format!("{subject} does not restore `{}`", self.0[1].physical_name(reg)),
        };
        marks.extend(witness.effect_at[1].map(|it| (new(it), "shows in")));
        Statement {
            text: format!("{}: {cause}", effect(witness)),
            marks: marks.into_iter().unique_by(|it| it.0).collect(),
        }
    }

    fn source(&self, side: Side, source: Source) -> (String, Option<Located>) {
        let at = |instr| Located { side, instr };
        match source {
            Source::Result(instr) => (format!("the result of {}", self.name(at(instr))), Some(at(instr))),
            Source::Incoming(reg) => (format!("the incoming `{}`", self.0[1].physical_name(reg)), None),
            Source::Undefined(Some(instr)) if self.0[side as usize].is_call(instr) => {
                (format!("bits that {} clobbers", self.name(at(instr))), Some(at(instr)))
            }
            Source::Undefined(Some(instr)) => {
                (format!("bits that {} leaves undefined", self.name(at(instr))), Some(at(instr)))
            }
            Source::Undefined(None) => ("a value that is not defined".to_owned(), None),
            Source::MarkedUndef => ("an operand that is marked `undef`".to_owned(), None),
            Source::Constant(value) => (value.cast_signed().to_string(), None),
            Source::Other => ("another value".to_owned(), None),
        }
    }

    /// The fact that would settle it, or else the obstacle.
    pub(super) fn doubt(&self, doubt: Doubt) -> Statement {
        let version = |side| if side == Side::Old { "old" } else { "new" };
        let pair = |[before, now]: [Option<InstrId>; 2]| now.map(new).into_iter().chain(before.map(old)).collect_vec();
        let (text, places) = match doubt {
            Doubt::Equal(instrs @ [before, now]) => {
                let text = match (now.map(|it| self.name(new(it))), before.map(|it| self.name(old(it)))) {
                    (Some(name), _) if now.map(|it| self.text(new(it))) == before.map(|it| self.text(old(it))) => {
                        format!("the same if {name} reads what it read before")
                    }
                    (Some(now), Some(before)) if now == before => {
                        format!("the same if the change to {now} does not matter")
                    }
                    (Some(now), Some(before)) => format!("the same if {now} does what {before} did"),
                    (Some(only), None) | (None, Some(only)) => {
                        format!("the same if {only} gives a value that is there already")
                    }
                    (None, None) => "the same if two values from outside are equal".to_owned(),
                };
                (text, pair(instrs))
            }
            Doubt::Harmless(at) => (
                format!(
                    "the same if {}, which only the {} version runs, changes nothing",
                    self.name(at),
                    version(at.side)
                ),
                vec![at],
            ),
            Doubt::Apart([a, b]) if !self.may_store(a) && !self.may_store(b) => {
                (format!("the same if {} and {} may change places", self.name(a), self.name(b)), vec![a, b])
            }
            Doubt::Apart([a, b]) => {
                (format!("the same if {} and {} never touch the same memory", self.name(a), self.name(b)), vec![a, b])
            }
            Doubt::Safe(instr) => {
                (format!("the same if {} cannot trap where it now runs", self.name(new(instr))), vec![new(instr)])
            }
            Doubt::Waited(instr) => {
                (format!("the same if {} need not wait as long as before", self.name(new(instr))), vec![new(instr)])
            }
            Doubt::Promise(instr) => {
                (format!("the same if the flags of {} hold", self.name(new(instr))), vec![new(instr)])
            }
            Doubt::SameWay(instrs) => ("the same if both versions go the same way from here".to_owned(), pair(instrs)),
            Doubt::Convention(instr, reg) => (
                format!("the same if `{}` is as the caller expects it at the return", self.0[1].physical_name(reg)),
                vec![new(instr)],
            ),
            Doubt::Unread { side, instr } => {
                let what = if instr.is_some() {
                    "an instruction that cannot be read, or that the target lacks"
                } else {
                    "an error"
                };
                (
                    format!("the {} version has {what}", version(side)),
                    Vec::from_iter(instr.map(|instr| Located { side, instr })),
                )
            }
            Doubt::NotFollowed { side, instr } => {
                let places = Vec::from_iter(instr.map(|instr| Located { side, instr }));
                (format!("values or control cannot be followed through the {} version", version(side)), places)
            }
            Doubt::Partial(side) => {
                (format!("the {} version is cut off, or is not a whole function", version(side)), Vec::new())
            }
            Doubt::Empty(side) => (format!("the {} version has no code", version(side)), Vec::new()),
            Doubt::Unproved { paths, instr } => (
                format!("{} showed no difference, but no proof was found", plural(paths, "path")),
                Vec::from_iter(instr.map(new)),
            ),
            Doubt::Budget => ("the work budget ran out".to_owned(), Vec::new()),
        };
        Statement { text, marks: places.into_iter().map(|at| (at, version(at.side))).collect() }
    }

    /// Doubts that differ only in their registers have the same key.
    pub(super) fn kind(&self, doubt: Doubt) -> impl Eq + std::hash::Hash + Clone + use<> {
        let opcode = |(at, _): (Located, _)| self.0[at.side as usize].instrs[at.instr].opcode;
        (std::mem::discriminant(&doubt), self.doubt(doubt).marks.into_iter().map(opcode).collect_vec())
    }
}

/// `16 bytes too low`
pub(super) fn stack_offset(bytes: i64) -> String {
    format!("{} too {}", plural(bytes.unsigned_abs(), "byte"), if bytes < 0 { "low" } else { "high" })
}

/// The blocks with arrows between, and without the middle of a long path.
pub fn short_path(blocks: &[String]) -> String {
    match blocks.len().checked_sub(2 * PATH_ENDS) {
        Some(hidden @ 2..) => {
            format!(
                "{} → {hidden} more → {}",
                blocks[..PATH_ENDS].join(" → "),
                blocks[PATH_ENDS + hidden..].join(" → ")
            )
        }
        _ => blocks.join(" → "),
    }
}
