//! Colours for values, and the scales that legends show.

pub type Rgb = [u8; 3];

/// A spot without a value. No ramp and no type comes near it.
pub const NOT_FITTED: Rgb = [196, 196, 196];
/// A spot with next to none of the types that the user has picked out.
pub const MUTED: Rgb = [232, 232, 232];

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Each grows steadily lighter, so it reads the same with any colour vision, and in grey.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ramp {
    #[default]
    Viridis,
    Magma,
    Cividis,
}

impl Ramp {
    pub const ALL: [Self; 3] = [Self::Viridis, Self::Magma, Self::Cividis];

    pub fn title(self) -> &'static str {
        match self {
            Self::Viridis => "Viridis",
            Self::Magma => "Magma",
            Self::Cividis => "Cividis",
        }
    }

    /// `count` evenly spaced colours from low to high. `count` is at least 2.
    pub fn stops(self, count: usize) -> impl Iterator<Item = Rgb> {
        let gradient = match self {
            Self::Viridis => colorous::VIRIDIS,
            Self::Magma => colorous::MAGMA,
            Self::Cividis => colorous::CIVIDIS,
        };
        (0..count).map(move |stop| gradient.eval_continuous(stop as f64 / (count - 1) as f64).into_array())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Percent,
    Plain,
}

impl Unit {
    /// A spot's value. NaN is a dash.
    pub fn show(self, value: f32) -> String {
        match self {
            _ if value.is_nan() => "–".into(),
            Self::Percent => format!("{:.1}%", 100.0 * value),
            Self::Plain => format!("{value:.2}"),
        }
    }
}

/// The values at the two ends of a ramp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourScale {
    pub low: f32,
    pub high: f32,
    pub unit: Unit,
    /// Whether any value lies below `low`, and above `high`.
    pub clipped: [bool; 2],
}

/// The least, the 1st and 99th percentiles, and the greatest. Zeros if there are no values.
fn spread(values: impl Iterator<Item = f32>) -> [f32; 4] {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    let Some(last) = values.len().checked_sub(1) else { return [0.0; 4] };
    [0, last / 100, last - last / 100, last].map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

impl ColourScale {
    pub fn whole(unit: Unit) -> Self {
        Self { low: 0.0, high: 1.0, unit, clipped: [false; 2] }
    }

    /// For values from 0 to 1: the 1st to the 99th percentile, so that outliers do not wash out the
    /// rest, and at least 0.05 wide, so that noise in an absent type does not look like a pattern.
    pub fn spanning(values: impl IntoIterator<Item = f32>, unit: Unit) -> Self {
        let [least, low, high, most] = spread(values.into_iter());
        // Whole hundredths, as the legend shows them.
        let low = (low * 100.0).floor().clamp(0.0, 95.0);
        let (low, high) = (low / 100.0, (high * 100.0).ceil().clamp(low + 5.0, 100.0) / 100.0);
        Self { low, high, unit, clipped: [least < low, most > high && high < 1.0] }
    }

    /// From zero to the 99th percentile of the spots that have the gene.
    pub fn for_expression(values: &[f32]) -> Self {
        let [_, _, high, most] = spread(values.iter().copied().filter(|&value| value > 0.0));
        let high = if high > 0.0 { (high * 10.0).ceil() / 10.0 } else { 1.0 };
        Self { low: 0.0, high, unit: Unit::Plain, clipped: [false, most > high] }
    }

    /// For values of any size: the 1st to the 99th percentile, widened to round numbers.
    pub fn for_score(values: &[f32]) -> Self {
        let [least, low, high, most] = spread(values.iter().copied());
        let high = [high, most].into_iter().find(|&high| high > low).unwrap_or(low + 1.0);
        let steps = libm::exp10(1.0 - libm::log10((high - low).into()).floor());
        let [low, high] =
            [(f64::from(low) * steps).floor(), (f64::from(high) * steps).ceil()].map(|end| (end / steps) as f32);
        Self { low, high, unit: Unit::Plain, clipped: [least < low, most > high] }
    }

    /// The text at the low end and at the high end.
    pub fn labels(self) -> [String; 2] {
        [(self.low, "≤ ", self.clipped[0]), (self.high, "≥ ", self.clipped[1])].map(|(value, sign, clipped)| {
            let sign = if clipped { sign } else { "" };
            match self.unit {
                Unit::Percent => format!("{sign}{:.0}%", 100.0 * value),
                Unit::Plain => format!("{sign}{value}"),
            }
        })
    }

    pub fn colours(self, values: &[f32], ramp: Ramp) -> Vec<Rgb> {
        let (stops, steps): (Vec<_>, _) = (ramp.stops(256).collect(), 255.0 / (self.high - self.low));
        let colour = |value: f32| stops[usize::from(((value - self.low) * steps + 0.5) as u8)];
        values.iter().map(|&value| if value.is_nan() { NOT_FITTED } else { colour(value) }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_says_where_it_cuts_outliers_and_is_never_narrow() {
        let labels = |values: &[f32]| ColourScale::spanning(values.iter().copied(), Unit::Percent).labels();
        assert_eq!(labels(&[&[1.0], &[0.205; 199][..]].concat()), ["20%", "≥ 25%"]);
        assert_eq!(labels(&[1.0]), ["95%", "100%"]);
        assert_eq!(labels(&[f32::NAN]), ["0%", "5%"]);
        assert_eq!(ColourScale::for_expression(&[&[2.34], &[0.0; 999][..]].concat()).labels(), ["0", "2.4"]);
        assert_eq!(ColourScale::for_expression(&[0.0]).labels(), ["0", "1"]);
        let scores: [&[f32]; 3] = [&[212.0, 5_871.0], &[0.0012, f32::NAN, 0.0347], &[0.0; 2]];
        assert_eq!(
            scores.map(|values| ColourScale::for_score(values).labels()),
            [["200", "5900"], ["0.001", "0.035"], ["0", "1"]]
        );
    }

    #[test]
    fn values_beyond_the_ends_take_the_ends() {
        let colours = ColourScale::whole(Unit::Plain).colours(&[-1.0, 0.0, 1.0, 9.0, f32::NAN], Ramp::Viridis);
        assert_eq!(colours.into_iter().map(hex).collect::<Vec<_>>().join(""), "#440154#440154#fde725#fde725#c4c4c4");
    }
}
