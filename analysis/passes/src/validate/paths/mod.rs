//! Runs both versions along single paths, to find a witness or else the facts that a proof lacks.
//!
//! A path has no joins, so its terms are exact. It takes the branches that have been taken least, whether or not some
//! input leads there: a pass may not count on a condition that it has not seen tested. Where the two versions disagree,
//! [`judge`] decides whether that is sure to be a difference, and [`blame`] finds its cause.

mod acts;
mod aim;
mod apart;
mod blame;
mod inputs;
mod judge;
mod landmark;
mod lone;
mod makers;
mod order;
mod walk;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use rustc_hash::FxHashMap;

use self::aim::Aim;
use self::walk::{Choices, Walk};
use super::program::PieceId;
use super::proof::Failure;
use super::terms::Terms;
use super::{Doubt, Verdict, Versions, Witness};

const MOST_PATHS: usize = 300;
/// Once there is a doubt to show, the search ends after this many paths that take no new branch.
/// A pass that has brought in no opcode has seldom used an identity, so its doubts are worth more paths.
const IDLE_PATHS: usize = 3;
const IDLE_PATHS_OF_MOVES: usize = 40;
/// No path is begun once this much is done.
const MOST_WORK: usize = 1_000_000;
/// The next path makes its terms anew if there are more.
const KEPT_TERMS: usize = 30_000;
const MOST_DOUBTS: usize = 64;

/// How often each way out of each decision of the old version has been taken.
type Coverage = FxHashMap<(PieceId, PieceId), u32>;

/// `failure` is what to say if no path tells more. `seed` gives inputs on which the proof failed.
pub(super) fn search(versions: &Versions<'_>, failure: Failure, seed: usize) -> Verdict {
    let mut terms = Terms::new(Some(seed), versions.is_big_endian());
    let mut coverage = Coverage::default();
    let mut doubts = Vec::new();
    let mut best: Option<Witness> = None;
    let most_idle = if versions.has_new_opcodes() { IDLE_PATHS } else { IDLE_PATHS_OF_MOVES };
    let (mut paths, mut idle) = (0, 0);
    let mut aim = Aim::new(&versions.programs);
    while paths < MOST_PATHS && terms.work < MOST_WORK && best.is_none() {
        checkpoint();
        let way = aim.as_mut().and_then(Aim::next);
        if way.is_none() && idle >= most_idle && !doubts.is_empty() {
            break;
        }
        if terms.len() > KEPT_TERMS {
            let work = terms.work;
            terms = Terms::new(Some(seed), versions.is_big_endian());
            terms.work = work;
        }
        let covered = coverage.len();
        let mut walk = Walk::new(versions, terms, Choices::least_taken(paths as u64));
        let is_aimed = way.is_some();
        walk.way = way;
        walk.run(&mut coverage);
        aim.iter_mut().for_each(|aim| aim.note(walk.trace(0).blocks.iter().copied()));
        let suspicious = walk.suspicious_branches();
        let found = walk.finish();
        terms = found.terms;
        // Two terms may have been taken for one by chance, so other inputs must show it too.
        best = found.witness.filter(|_| {
            let mut again =
                Walk::new(versions, Terms::new(Some(seed + 1), versions.is_big_endian()), found.choices.clone());
            again.run(&mut Coverage::default());
            again.finish().witness.is_some()
        });
        if best.is_some() || !found.doubts.is_empty() && versions.keeps_decisions() {
            // All that follows a branch that goes the wrong way looks wrong.
            for position in suspicious {
                let mut walk = Walk::new(versions, terms, found.choices.with_inverted(position));
                walk.run(&mut Coverage::default());
                let inverted = walk.inverted_branch();
                terms = walk.finish().terms;
                if inverted.is_some() {
                    best = inverted;
                    break;
                }
            }
        }
        doubts = doubts.into_iter().chain(found.doubts).unique().take(MOST_DOUBTS).collect();
        paths += 1;
        idle = if is_aimed {
            0
        } else if coverage.len() == covered || aim.is_some() {
            idle + 1
        } else {
            0
        };
    }
    match best {
        Some(witness) => Verdict::Differs(Box::new(witness)),
        None if doubts.is_empty() => Verdict::Unknown(vec![match failure {
            Failure::Mismatch(instr) => Doubt::Unproved { paths, instr },
            Failure::Budget => Doubt::Budget,
        }]),
        None => Verdict::Unknown(doubts),
    }
}
