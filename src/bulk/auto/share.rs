//! How much of each sample's RNA is the reference's, by the model of [`crate::level`].

use ndarray::{Array1, Array2, Axis, s};

use crate::atlas::{Atlas, LINEAGES};
use crate::bulk::design::BLOCK;
use crate::bulk::{Cells, Cohort, Profiles};
use crate::data::{Cancelled, Monitor, Portion, Stage};
use crate::level::{Component, Level, Samples, TUNING, Types};
use crate::stats::best_first;

/// A lineage with this share of the cohort is worth naming.
const NOTABLE: f32 = 0.1;

/// The arrays have a value for each sample, as shares of its RNA.
pub struct KnownShare {
    /// All that counts as the reference's types.
    pub known: Array1<f32>,
    /// The part of that which is the patient's own tumour, and unlike the reference's.
    pub own_tumour: Array1<f32>,
    /// See [`Level::error`].
    pub error: f32,
    /// The RNA in a cell of each type, as far as the reference is believed, relative to the types' mean.
    pub content: Vec<f32>,
    /// What much of the rest is like, commonest first.
    pub lineages: Vec<&'static str>,
    pub uses_atlas: bool,
    pub tumour_note: Option<String>,
}

impl KnownShare {
    pub async fn measure(
        cells: &Cells,
        profiles: &Profiles,
        cohort: &Cohort,
        atlas: &Atlas,
        monitor: &impl Monitor,
    ) -> Result<Self, Cancelled> {
        let totals = profiles.levels.sum_axis(Axis(0));
        let [shares, errors] =
            [&profiles.levels, &profiles.spreads].map(|all| (all / &totals).t().as_standard_layout().into_owned());
        let types = Types {
            shares,
            errors,
            counts: profiles.molecules.clone(),
            batches: cells.count_molecules().then(|| cells.batches()),
            is_malignant: cells.reference.malignant_types(),
        };
        let (count, learnt_from) = (cohort.samples(), cohort.samples().min(TUNING.pools));
        let picked = Vec::from_iter((0..learnt_from).map(|step| step * count / learnt_from));
        let samples = Samples {
            counts: cohort.values.select(Axis(0), &picked),
            weights: Array1::from_elem(learnt_from, 1.0 / learnt_from as f32),
        };
        let learning = Portion { whole: monitor, stage: Stage::Learning, span: [0.0, 0.5] };
        let level = Level::fit(&types, &samples, cells.genes(), atlas, &learning).await?;
        let mut amounts = Array2::zeros((0, level.components.len()));
        for values in cohort.values.axis_chunks_iter(Axis(0), BLOCK / 4) {
            monitor.advance(Stage::Learning, 0.5 + 0.5 * amounts.nrows() as f32 / count as f32).await?;
            amounts.append(Axis(0), level.amounts_of(values).view()).expect("each has every component");
        }

        // An amount is a number of cells of one size, whose RNA in these genes differs.
        let mut rna = amounts * (&level.profiles / &level.platform).sum_axis(Axis(1));
        // Sequencing has no flat background, so there it stands for cells that no other component is like.
        if !cohort.is_sequenced {
            rna.slice_mut(s![.., -1]).fill(0.0);
        }
        rna /= &(rna.sum_axis(Axis(1)).insert_axis(Axis(1)) + 1e-20);
        let of_types =
            |rna: &Array2<f32>| rna.slice(s![.., ..profiles.types()]).sum_axis(Axis(1)).mapv(|share| share.min(1.0));
        let as_in_reference = of_types(&rna);
        level.gather_tumour(&mut rna, &Array1::ones(count));
        let (known, means) = (of_types(&rna), (rna.sum_axis(Axis(0)) / count as f32).to_vec());
        let name = |at: usize| match level.components[at] {
            Component::Lineage(lineage) if means[at] > NOTABLE => Some(LINEAGES[lineage].name),
            _ => None,
        };
        let content = level.cell_counts().unwrap_or_else(|| profiles.content.clone().into());
        Ok(Self {
            own_tumour: (&known - as_in_reference).mapv(|share| share.max(0.0)),
            known,
            error: level.error(),
            content: (&content / content.sum() * content.len() as f32).to_vec(),
            lineages: best_first(&means).into_iter().filter_map(name).collect(),
            uses_atlas: level.uses_atlas(),
            tumour_note: level.tumour_note(cells.reference.types()),
        })
    }
}
