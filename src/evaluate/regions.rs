//! A map's fractions in named parts of the slide.

use ndarray::{Array2, ArrayView1};

use super::EvaluationError;
use crate::data::{Cancelled, Fractions, Monitor, Region, Stage};
use crate::stats::{Roc, Spread, ranks};

/// Regions that can be compared. Spots in none of them are unlabelled, and take no part.
pub struct Regions {
    regions: Vec<Region>,
    /// The fitted spots that lie in some region.
    labelled: Vec<usize>,
}

impl Regions {
    pub const MOST: usize = 100;
    pub const REST: &str = "Rest of the slide";

    /// Keeps the spots that `map` has fitted, and the regions that have any.
    pub fn new(mut regions: Vec<Region>, map: &Fractions) -> Result<Self, EvaluationError> {
        for Region { spots, .. } in &mut regions {
            spots.retain(|&spot| spot < map.values.nrows() && map.is_fitted(spot));
            spots.sort_unstable();
            spots.dedup();
        }
        regions.retain(|region| !region.spots.is_empty());
        match regions.len() {
            few @ ..2 => return Err(EvaluationError::FewRegions(few)),
            many if many > Self::MOST => return Err(EvaluationError::ManyRegions(many)),
            _ => {}
        }
        let is_labelled = members(&regions, map.values.nrows());
        Ok(Self { labelled: (0..is_labelled.len()).filter(|&spot| is_labelled[spot]).collect(), regions })
    }

    /// Adds a region of the spots that lie in no other, for regions that were never meant to cover the slide.
    pub fn with_rest(mut regions: Vec<Region>, spots: usize) -> Vec<Region> {
        let is_taken = members(&regions, spots);
        let rest: Vec<_> = (0..spots).filter(|&spot| !is_taken[spot]).collect();
        if !rest.is_empty() {
            regions.push(Region { name: Self::REST.into(), spots: rest });
        }
        regions
    }

    pub fn names(&self) -> Vec<String> {
        self.regions.iter().map(|region| region.name.clone()).collect()
    }

    pub fn labelled_spots(&self) -> usize {
        self.labelled.len()
    }

    /// Whether the regions at `places` leave no labelled spot to be compared with.
    pub fn hold_every_spot(&self, places: &[usize]) -> bool {
        let spots = self.labelled.last().map_or(0, |last| last + 1);
        let is_inside = members(places.iter().map(|&place| &self.regions[place]), spots);
        self.labelled.iter().all(|&spot| is_inside[spot])
    }

    /// For each region, the spread of each type's fraction.
    pub async fn spreads(&self, map: &Fractions, monitor: &impl Monitor) -> Result<Vec<Vec<Spread>>, Cancelled> {
        let mut spreads = vec![Vec::new(); self.regions.len()];
        for (index, fractions) in map.values.columns().into_iter().enumerate() {
            monitor.advance(Stage::Evaluating, index as f32 / map.types.len() as f32).await?;
            for (region, spreads) in self.regions.iter().zip(&mut spreads) {
                spreads.push(Spread::of(region.spots.iter().map(|&spot| fractions[spot])));
            }
        }
        Ok(spreads)
    }

    /// Of a type's fraction, for "the spot lies in one of the regions at `places`". `None` if those
    /// hold every labelled spot.
    pub fn roc(&self, fractions: ArrayView1<f32>, places: &[usize]) -> Option<Roc> {
        let is_inside = members(places.iter().map(|&place| &self.regions[place]), fractions.len());
        Roc::of(self.labelled.iter().map(|&spot| (fractions[spot], is_inside[spot])))
    }

    /// The AUROC of every type for every single region, types by regions. It comes from rank sums,
    /// so that each type is sorted once.
    pub async fn aurocs(&self, map: &Fractions, monitor: &impl Monitor) -> Result<Array2<f32>, Cancelled> {
        let mut aurocs = Array2::zeros((map.types.len(), self.regions.len()));
        let mut rank_of = vec![0.0; map.values.nrows()];
        for (index, fractions) in map.values.columns().into_iter().enumerate() {
            monitor.advance(Stage::Evaluating, index as f32 / map.types.len() as f32).await?;
            let values: Vec<_> = self.labelled.iter().map(|&spot| f64::from(fractions[spot])).collect();
            self.labelled.iter().zip(ranks(&values)).for_each(|(&spot, rank)| rank_of[spot] = rank);
            for (auroc, Region { spots, .. }) in aurocs.row_mut(index).into_iter().zip(&self.regions) {
                let (inside, outside) = (spots.len() as f64, (self.labelled.len() - spots.len()) as f64);
                let wins = spots.iter().map(|&spot| rank_of[spot]).sum::<f64>() - inside * (inside + 1.0) / 2.0;
                *auroc = (wins / (inside * outside)) as f32;
            }
        }
        Ok(aurocs)
    }
}

/// Whether each spot lies in any of the regions.
fn members<'a>(regions: impl IntoIterator<Item = &'a Region>, spots: usize) -> Vec<bool> {
    let mut is_member = vec![false; spots];
    let listed = regions.into_iter().flat_map(|region| &region.spots);
    listed.filter(|&&spot| spot < spots).for_each(|&spot| is_member[spot] = true);
    is_member
}
