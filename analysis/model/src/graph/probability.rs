//! Branch probabilities, as LLVM's MIR parser derives them from a `successors:` list.

/// The weight that stands for certainty.
pub(super) const CERTAIN: u32 = 1 << 31;

/// The weight that LLVM reads as "unknown".
const UNKNOWN: u32 = u32::MAX;

/// Appends to `out` the probability of each successor of one block, given the weights written after them.
///
/// Weights are scaled to sum to 1. An omitted weight is zero, so successors share equally only when none has a weight
/// above zero. Unknown weights share whatever the others leave.
pub fn probabilities(written: &[Option<u32>], out: &mut Vec<f64>) {
    let weights = written.iter().map(|weight| weight.unwrap_or(0));
    let unknown = weights.clone().filter(|&weight| weight == UNKNOWN).count() as f64;
    let known: f64 = weights.clone().filter(|&weight| weight != UNKNOWN).map(f64::from).sum();
    let total = if unknown > 0.0 { known.max(f64::from(CERTAIN)) } else { known };
    out.extend(weights.map(|weight| match weight {
        _ if total == 0.0 => 1.0 / written.len() as f64,
        UNKNOWN => (total - known) / unknown / total,
        _ => f64::from(weight) / total,
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(written: &[Option<u32>], expected: &[f64]) {
        let mut out = Vec::new();
        probabilities(written, &mut out);
        assert_eq!(out, expected);
    }

    #[test]
    fn weights_are_normalised() {
        check(&[Some(0x6000_0000), Some(0x2000_0000)], &[0.75, 0.25]);
        check(&[Some(1), Some(3)], &[0.25, 0.75]);
        check(&[Some(CERTAIN), Some(CERTAIN)], &[0.5, 0.5]);
        check(&[], &[]);
    }

    #[test]
    fn an_omitted_weight_is_zero() {
        check(&[Some(16), None], &[1.0, 0.0]);
        check(&[None, None], &[0.5, 0.5]);
        check(&[Some(0), None], &[0.5, 0.5]);
    }

    #[test]
    fn unknown_weights_share_the_rest() {
        check(&[Some(0x4000_0000), Some(UNKNOWN), Some(UNKNOWN)], &[0.5, 0.25, 0.25]);
        check(&[Some(0x9000_0000), Some(UNKNOWN)], &[1.0, 0.0]);
    }
}
