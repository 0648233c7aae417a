//! A Poisson mixture of the reference's mean profiles and two free ones.

use ndarray::{Array1, Array2, Axis, s};

use super::{Detail, Device, OthersGene, OthersPart, Settings, Shares, SlideMap, SpatialError, UsedGene};
use crate::data::{Counts, Fractions, Monitor, OTHERS, Reference, Stage, genes};

const FREE: usize = 2;

pub async fn map(
    reference: &Reference,
    slide: &Counts,
    _positions: Option<&[[f32; 2]]>,
    _settings: &Settings,
    _device: &mut Device,
    monitor: &impl Monitor,
) -> Result<SlideMap, SpatialError> {
    let start = web_time::Instant::now();
    let (on_slide, totals) = (genes::join(reference.counts.genes(), slide.genes()), slide.gene_totals());
    let mut used: Vec<_> = on_slide.iter().enumerate().filter_map(|(gene, place)| Some((gene, (*place)?))).collect();
    used.sort_by(|a, b| totals[b.1].total_cmp(&totals[a.1]));
    used.truncate(1_000);
    let dense = |counts: &Counts, genes: Vec<usize>| {
        Array2::from_shape_fn((counts.cells(), genes.len()), |(cell, column)| {
            let row = counts.row(cell);
            row.binary_search_by_key(&(genes[column] as u32), |entry| entry.gene).map_or(0.0, |at| row[at].value)
        })
    };
    let cells = dense(&reference.counts, used.iter().map(|gene| gene.0).collect());
    let counts = dense(slide, used.iter().map(|gene| gene.1).collect());
    let known = reference.types().len();
    let mut profiles = Array2::from_elem((known + FREE, used.len()), 1e-3);
    for (cell, row) in cells.rows().into_iter().enumerate() {
        profiles.row_mut(reference.type_of(cell)).scaled_add(1.0, &row);
    }
    for (spot, row) in counts.rows().into_iter().enumerate() {
        profiles.row_mut(known + spot * FREE / slide.cells()).scaled_add(1.0, &row);
    }
    let mut weights = Array2::ones((slide.cells(), known + FREE));
    for step in 0..60 {
        monitor.advance(Stage::Predicting, step as f32 / 60.0).await?;
        profiles /= &profiles.sum_axis(Axis(1)).insert_axis(Axis(1));
        let ratio = &counts / (weights.dot(&profiles) + 1e-9);
        let pull = weights.slice(s![.., known..]).t().dot(&ratio);
        weights *= &ratio.dot(&profiles.t());
        profiles.slice_mut(s![known.., ..]).zip_mut_with(&pull, |value, pull| *value = *value * pull + 1e-9);
    }
    profiles /= &profiles.sum_axis(Axis(1)).insert_axis(Axis(1));
    let overlap = ndarray::Zip::from(&counts).and(&weights.dot(&profiles)).map_collect(|a, b| a.min(*b));
    let depth = counts.sum_axis(Axis(1));
    weights /= &weights.sum_axis(Axis(1)).insert_axis(Axis(1));
    let mut values = weights.slice(s![.., ..=known]).to_owned();
    values.column_mut(known).assign(&weights.slice(s![.., known..]).sum_axis(Axis(1)));
    let spread = (&values * (1.0 - &values) / 20.0).mapv(f32::sqrt) * 1.645;
    let highest = profiles.slice(s![..known, ..]).fold_axis(Axis(0), 1e-5_f32, |a, b| a.max(*b));
    let top_genes = |profile: Array1<f32>| {
        let folds = used.iter().zip(profile / &highest);
        let mut all: Vec<_> =
            folds.map(|(gene, fold)| OthersGene { name: slide.genes()[gene.1].clone(), fold }).collect();
        all.sort_by(|a, b| b.fold.total_cmp(&a.fold));
        all.truncate(20);
        all
    };
    let part =
        |row| OthersPart { genes: top_genes(profiles.row(row).to_owned()), fractions: weights.column(row).to_vec() };
    let detail = Detail {
        lower: (&values - &spread).mapv(|value| value.clamp(0.0, 1.0)),
        upper: (&values + &spread).mapv(|value| value.clamp(0.0, 1.0)),
        fit: (overlap.sum_axis(Axis(1)) / depth).to_vec(),
        others_genes: top_genes(profiles.slice(s![known.., ..]).sum_axis(Axis(0)) / FREE as f32),
        parts: (known..known + FREE).map(part).collect(),
    };
    Ok(SlideMap {
        fractions: Fractions { types: reference.types().iter().cloned().chain([OTHERS.into()]).collect(), values },
        shares: Shares::Rna,
        genes: used.iter().map(|gene| UsedGene { name: slide.genes()[gene.1].clone(), marks: Vec::new() }).collect(),
        missing_fraction: None,
        presumed: None,
        detail: Some(detail),
        trained_on: Device::cpu().describe(),
        training_seconds: start.elapsed().as_secs_f32(),
    })
}
