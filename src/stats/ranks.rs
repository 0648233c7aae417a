//! Ranks, and Spearman's correlation.

use super::pearson;

/// From 1, with tied values sharing their mean rank, as in SciPy's `rankdata`.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<_> = values.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0.0);
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let size = tied.len() as f64;
        tied.iter().for_each(|&(_, place)| ranks[place] = below + (size + 1.0) / 2.0);
        below += size;
    }
    ranks
}

/// `None` if either side is constant.
pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&ranks(x), &ranks(y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_their_mean_rank() {
        assert_eq!(ranks(&[0.5, 0.0, 2.0, -0.0, 0.5, 0.5]), [4.0, 1.5, 6.0, 1.5, 4.0, 4.0]);
        assert_eq!(spearman(&[1.0, 1.0], &[1.0, 2.0]), None);
    }
}
