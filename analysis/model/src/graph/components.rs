//! Strongly connected components, by Tarjan's algorithm.

use crate::ids::{Id, IdVec, ids};

const UNSEEN: u32 = 0;
const FINISHED: u32 = u32::MAX;

/// Calls `visit` with the members of each component, after those that it has edges to.
pub fn for_each_component<'a, N: Id + 'a>(len: usize, edges: impl Fn(N) -> &'a [N], mut visit: impl FnMut(&[N])) {
    // For an open node, the least position on `open` that it is known to reach, counted from 1.
    let mut low = IdVec::<N, u32>::filled(len, UNSEEN);
    let mut open = Vec::new();
    let mut path = Vec::new();
    for root in ids::<N>(0..len) {
        let mut next = Some(root).filter(|&root| low[root] == UNSEEN);
        loop {
            if let Some(node) = next.take() {
                open.push(node);
                low[node] = open.len() as u32;
                path.push((node, open.len(), edges(node)));
            }
            let Some((node, position, untried)) = path.last_mut() else { break };
            match untried.split_first() {
                Some((&to, _)) if low[to] == UNSEEN => next = Some(to),
                Some((&to, rest)) => (low[*node], *untried) = (low[*node].min(low[to]), rest),
                None => {
                    if low[*node] as usize == *position {
                        visit(&open[*position - 1..]);
                        open.drain(*position - 1..).for_each(|member| low[member] = FINISHED);
                    }
                    path.pop();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::BlockId;

    #[test]
    fn nodes_share_a_component_if_they_reach_each_other_and_come_after_what_they_reach() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let len = random.usize(1..10);
            let mut targets = || (0..random.usize(..3)).map(|_| BlockId::new(random.usize(..len))).collect();
            let edges: Vec<Vec<_>> = (0..len).map(|_| targets()).collect();
            let mut reached: Vec<u32> = (0..len).map(|node| 1 << node).collect();
            for from in (0..len).cycle().take(len * len) {
                reached[from] = edges[from].iter().fold(reached[from], |all, to| all | reached[to.index()]);
            }
            let (mut numbers, mut count) = (vec![0; len], 0);
            let number = |members: &[BlockId]| {
                count += 1;
                members.iter().for_each(|member| numbers[member.index()] = count);
            };
            for_each_component(len, |node| &edges[node.index()], number);
            for (a, b) in itertools::iproduct!(0..len, 0..len) {
                let reaches = |from: usize, to: usize| reached[from] >> to & 1 == 1;
                assert_eq!(numbers[a] == numbers[b], reaches(a, b) && reaches(b, a), "{edges:?}");
                assert!(!reaches(a, b) || numbers[a] >= numbers[b], "{edges:?}");
            }
        }
    }
}
