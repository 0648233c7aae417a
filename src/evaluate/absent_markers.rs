//! Where the types that the reference lacks lie, by their own markers, which `Others` should follow.

use ndarray::ArrayView1;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::{EvaluationError, paired};
use crate::data::{Counts, Labels, Monitor, Reference, genes};
use crate::stats::{Marker, markers_by_fold, module_score, spearman};

pub struct AbsentMarkers {
    /// Best first, under the slide's names.
    pub genes: Vec<(String, Marker)>,
    /// Their module score in each row of the slide's counts.
    pub scores: Vec<f32>,
}

impl AbsentMarkers {
    /// Pools the `absent` types of a full reference, and takes up to `most` of their markers that the
    /// slide has counts of. `labels` is in the order of the reference's file.
    pub async fn find(
        full: Counts,
        labels: &Labels,
        absent: &[String],
        slide: &Counts,
        most: usize,
        seed: u32,
        monitor: &impl Monitor,
    ) -> Result<Self, EvaluationError> {
        let side = |name: &str| if absent.iter().any(|absent| absent == name) { "absent" } else { "present" };
        let sides = Labels::collect(labels.iter().map(|name| name.map(side)));
        let pooled = sides.and_then(|sides| Reference::new(full, &sides)).ok_or(EvaluationError::NoneAbsent)?;
        match pooled.types() {
            [only] if only == "absent" => return Err(EvaluationError::AllAbsent),
            [_] => return Err(EvaluationError::NoneAbsent),
            _ => {}
        }
        let (on_slide, totals) = (genes::join(pooled.counts.genes(), slide.genes()), slide.gene_totals());
        let markers = markers_by_fold(&pooled, 0, monitor).await?.into_iter();
        let placed = markers.filter_map(|marker| Some((on_slide[marker.gene]?, marker)));
        let (places, markers): (Vec<_>, Vec<_>) = placed.filter(|&(gene, _)| totals[gene] > 0.0).take(most).unzip();
        if places.is_empty() {
            return Err(EvaluationError::NoMarkers);
        }
        let scores = module_score(slide, &places, &mut ChaCha8Rng::seed_from_u64(seed.into()));
        Ok(Self {
            genes: places.iter().map(|&gene| slide.genes()[gene].clone()).zip(markers).collect(),
            scores: scores.into_iter().map(|score| score as f32).collect(),
        })
    }

    /// Spearman's correlation of `Others` with scores in the same order, and the spots that it rests on.
    pub fn correlation<'a>(others: ArrayView1<'a, f32>, scores: &'a [f32]) -> (f32, usize) {
        let (others, scores) = paired(others, scores);
        (spearman(&others, &scores).unwrap_or(f64::NAN) as f32, others.len())
    }
}
