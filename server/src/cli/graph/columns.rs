//! Chooses the x coordinates of nodes that are in rows already.
//!
//! Sweeps go down and up. Each node wishes to be where its wires to the row before would be straight. The first sweeps
//! sort each row by those wishes, which removes crossings; every sweep then finds the positions nearest to them, by
//! least squares, at which no two nodes overlap.

const SORTING_SWEEPS: usize = 7;
const SWEEPS: usize = 13;
const GAP: f64 = 18.0;

pub(super) struct Extent {
    pub(super) row: usize,
    pub(super) width: f64,
}

/// A wire between neighbouring rows. Each end is a node, and a distance from its left side.
pub(super) struct Tie {
    pub(super) upper: (usize, f64),
    pub(super) lower: (usize, f64),
}

/// The left side of each node. The least is 0.
pub(super) fn lefts(nodes: &[Extent], ties: &[Tie]) -> Vec<f64> {
    let mut rows = vec![Vec::new(); nodes.iter().map(|node| node.row + 1).max().unwrap_or(0)];
    nodes.iter().enumerate().for_each(|(index, node)| rows[node.row].push(index));
    // For each node, its neighbours, and how far to the right of each it would like to be.
    let (mut above, mut below) = (vec![Vec::new(); nodes.len()], vec![Vec::new(); nodes.len()]);
    for &Tie { upper, lower } in ties {
        above[lower.0].push((upper.0, upper.1 - lower.1));
        below[upper.0].push((lower.0, lower.1 - upper.1));
    }

    let (mut lefts, mut wishes) = (vec![0.0; nodes.len()], vec![0.0; nodes.len()]);
    for sweep in 0..SWEEPS {
        let neighbours = if sweep % 2 == 0 { &above } else { &below };
        for row in &mut rows {
            for &node in row.iter() {
                let sum: f64 = neighbours[node].iter().map(|&(other, shift)| lefts[other] + shift).sum();
                wishes[node] =
                    if neighbours[node].is_empty() { lefts[node] } else { sum / neighbours[node].len() as f64 };
            }
            if sweep < SORTING_SWEEPS {
                let centre = |node: usize| wishes[node] + nodes[node].width / 2.0;
                row.sort_by(|&a, &b| centre(a).total_cmp(&centre(b)));
            }
            separate(row, nodes, &wishes, &mut lefts);
        }
        rows.reverse();
    }
    let least = lefts.iter().copied().fold(f64::INFINITY, f64::min);
    lefts.iter().map(|left| left - least).collect()
}

/// Nodes that would overlap are joined in a run, which moves as one to the mean of their wishes.
fn separate(row: &[usize], nodes: &[Extent], wishes: &[f64], lefts: &mut [f64]) {
    // Each run has a length, and a shift from where its nodes are when the row is packed from 0.
    let mut runs = Vec::<(usize, f64)>::new();
    let mut packed = 0.0;
    for &node in row {
        let mut length = 1;
        let mut shift = wishes[node] - packed;
        while let Some((other_length, other_shift)) = runs.pop_if(|run| run.1 > shift) {
            shift = (shift * length as f64 + other_shift * other_length as f64) / (length + other_length) as f64;
            length += other_length;
        }
        runs.push((length, shift));
        lefts[node] = packed;
        packed += nodes[node].width + GAP;
    }
    let shifts = runs.into_iter().flat_map(|(length, shift)| std::iter::repeat_n(shift, length));
    row.iter().zip(shifts).for_each(|(&node, shift)| lefts[node] += shift);
}
