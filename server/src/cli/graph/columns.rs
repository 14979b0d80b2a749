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

/// A wire between neighbouring rows. Each end is a slot, and a distance from its left side.
pub(super) struct Tie {
    pub(super) upper: (usize, f64),
    pub(super) lower: (usize, f64),
}

/// The left side of each slot. The least is 0.
pub(super) fn lefts(extents: &[Extent], ties: &[Tie]) -> Vec<f64> {
    let mut rows = vec![Vec::new(); extents.iter().map(|extent| extent.row + 1).max().unwrap_or(0)];
    extents.iter().enumerate().for_each(|(index, extent)| rows[extent.row].push(index));
    // For each slot, its neighbours, and how far to the right of each it would like to be.
    let (mut above, mut below) = (vec![Vec::new(); extents.len()], vec![Vec::new(); extents.len()]);
    for &Tie { upper, lower } in ties {
        above[lower.0].push((upper.0, upper.1 - lower.1));
        below[upper.0].push((lower.0, lower.1 - upper.1));
    }

    let (mut lefts, mut wishes) = (vec![0.0; extents.len()], vec![0.0; extents.len()]);
    for sweep in 0..SWEEPS {
        let neighbours = if sweep % 2 == 0 { &above } else { &below };
        for row in &mut rows {
            for &extent in row.iter() {
                let sum: f64 = neighbours[extent].iter().map(|&(other, shift)| lefts[other] + shift).sum();
                wishes[extent] =
                    if neighbours[extent].is_empty() { lefts[extent] } else { sum / neighbours[extent].len() as f64 };
            }
            if sweep < SORTING_SWEEPS {
                let centre = |extent: usize| wishes[extent] + extents[extent].width / 2.0;
                row.sort_by(|&a, &b| centre(a).total_cmp(&centre(b)));
            }
            separate(row, extents, &wishes, &mut lefts);
        }
        rows.reverse();
    }
    let least = lefts.iter().copied().fold(f64::INFINITY, f64::min);
    lefts.iter().map(|left| left - least).collect()
}

/// Slots that would overlap are joined in a run, which moves as one to the mean of their wishes.
fn separate(row: &[usize], extents: &[Extent], wishes: &[f64], lefts: &mut [f64]) {
    // Each run has a length, and a shift from where its slots are when the row is packed from 0.
    let (mut runs, mut packed) = (Vec::<(usize, f64)>::new(), 0.0);
    for &extent in row {
        let (mut length, mut shift) = (1, wishes[extent] - packed);
        while let Some((other_length, other_shift)) = runs.pop_if(|run| run.1 > shift) {
            shift = (shift * length as f64 + other_shift * other_length as f64) / (length + other_length) as f64;
            length += other_length;
        }
        runs.push((length, shift));
        lefts[extent] = packed;
        packed += extents[extent].width + GAP;
    }
    let shifts = runs.into_iter().flat_map(|(length, shift)| std::iter::repeat_n(shift, length));
    row.iter().zip(shifts).for_each(|(&extent, shift)| lefts[extent] += shift);
}
