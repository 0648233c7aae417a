//! Order statistics.

/// The value below which a share `level` of the values lie, interpolated as NumPy does. NaN for no values.
pub fn quantile(values: impl IntoIterator<Item = f32>, level: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    let Some(last) = values.len().checked_sub(1) else { return f32::NAN };
    let place = level * last as f32;
    let (_, &mut below, above) = values.select_nth_unstable_by(place as usize, f32::total_cmp);
    above.iter().copied().min_by(f32::total_cmp).map_or(below, |above| below + place.fract() * (above - below))
}

pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    quantile(values, 0.5)
}

/// Places in `scores`, from the highest score down. Ties keep their order.
pub fn best_first(scores: &[f32]) -> Vec<usize> {
    best_few(scores, scores.len())
}

/// The first `count` of [`best_first`], without sorting the rest.
pub fn best_few(scores: &[f32], count: usize) -> Vec<usize> {
    // Whole numbers that sort as `f32::total_cmp` does, but falling, sort several times as fast.
    let falling = |bits: u32| if bits >> 31 == 0 { !bits ^ 1 << 31 } else { bits };
    let mut keys = Vec::from_iter((0..).zip(scores).map(|(place, x)| u64::from(falling(x.to_bits())) << 32 | place));
    if count < keys.len() {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpolates_between_neighbours() {
        assert_eq!([0.0, 0.5, 1.0].map(|level| quantile([8.0, 1.0, 2.0, 4.0], level)), [1.0, 3.0, 8.0]);
        assert!(median([]).is_nan());
        assert_eq!(best_first(&[1.0, 3.0, 1.0, 2.0]), [1, 3, 0, 2]);
        assert_eq!(best_few(&[1.0, 3.0, 1.0, 2.0], 3), [1, 3, 0]);
        assert_eq!(best_first(&[-2.0, 0.0, f32::INFINITY, -1.0, f32::NEG_INFINITY]), [2, 1, 3, 0, 4]);
    }
}
