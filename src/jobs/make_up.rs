//! What a slide or a region of it is made of, in numbers, in words and as files.

use std::ops::Deref;

use super::{Download, Layers, MapResult, Subject};
use crate::data::{Region, text};
use crate::formats::csv_output::{CsvOutput, number};
use crate::plot::Unit;
use crate::stats;

/// A mean of `Others` that noise and the difference between two assays can give by themselves.
const NEAR_ZERO: f32 = 0.05;

/// How much of the slide is `Others`.
pub struct OthersLevel {
    pub is_near_zero: bool,
    pub statement: String,
}

impl<R: Deref<Target = MapResult>> Layers<R> {
    /// Over those of the spots that have a value, each counting the same. NaN if none has.
    pub fn mean(&self, subject: &Subject, spots: impl IntoIterator<Item = usize>) -> f32 {
        let Some((values, _)) = self.values(subject) else { return f32::NAN };
        stats::mean(spots.into_iter().map(|spot| f64::from(values[spot])).filter(|value| !value.is_nan())) as f32
    }

    /// `None` if the method has no `Others`.
    pub fn others_level(&self) -> Option<OthersLevel> {
        let (others, of) = (self.others()?, self.share_of());
        let mean = self.result.means[others];
        let (is_near_zero, share) = (mean < NEAR_ZERO, Unit::Percent.show(mean));
        let foci = self.result.fractions_of(others).iter().filter(|&&fraction| fraction > 0.5).count();
        let statement = match (self.result.missing_fraction, is_near_zero, foci) {
            (Some(missing), ..) => format!(
                "Others is {share} of the {of} in the average spot. That level follows the missing fraction that \
                 spSeudoMap started from ({:.0}%). Only its pattern comes from the slide.",
                100.0 * missing
            ),
            (None, false, _) => {
                format!("Others is {share} of the {of} in the average spot. No type in the reference accounts for it.")
            }
            (None, true, _) if mean == 0.0 => {
                "Others is zero in every spot: nothing in this tissue seems to be missing from the reference.".into()
            }
            (None, true, 0) => format!(
                "Others is near zero: {share} of the {of} in the average spot. The reference accounts for nearly all \
                 of this tissue."
            ),
            (None, true, _) => format!(
                "Others is near zero in most of this tissue: {share} of the {of} in the average spot. But it is over \
                 half of {}, which may hold a type that the reference lacks.",
                text::count(foci, "spot")
            ),
        };
        Some(OthersLevel { is_near_zero, statement })
    }

    /// A row for each region, with each type's mean.
    pub fn make_up_csv(&self, regions: &[Region]) -> Download {
        let types = self.result.types.iter().map(String::as_str);
        let mut csv = CsvOutput::new(["region", "spots", "fitted_spots"].into_iter().chain(types));
        for Region { name, spots } in regions {
            let fitted = spots.iter().filter(|&&spot| !self.result.fractions_of(0)[spot].is_nan()).count();
            let means = self.types().map(|subject| number(self.mean(&subject, spots.iter().copied())));
            csv.row([name.clone(), spots.len().to_string(), fitted.to_string()].into_iter().chain(means));
        }
        Download::new("region_make_up.csv", csv.finish())
    }

    /// A row for each spot of each region.
    pub fn region_spots_csv(&self, regions: &[Region]) -> Download {
        let mut csv = CsvOutput::new(["spot", "region"]);
        for Region { name, spots } in regions {
            spots.iter().for_each(|&spot| csv.row([self.spot_name(spot), name]));
        }
        Download::new("region_spots.csv", csv.finish())
    }
}
