//! Real cohorts with measured fractions, and pseudobulks of real cells.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ndarray::{Array1, Array2, Axis};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use unblend::bulk::Method;
use unblend::data::genes::{GeneNames, Naming};
use unblend::formats::{self, InputFile};
use unblend::stats::{Agreement, mean};

use super::{Case, Table, table};
use crate::common::runs::{assert_says, text_file};
use crate::common::{counts, gene_table, open, real_data};

const PACKS: [&str; 7] = [
    "aml_patients",
    "cell_line_rna_mix",
    "melanoma_racle",
    "pancreas_missing_types",
    "pbmc_finotello",
    "pbmc_monaco",
    "pbmc_newman",
];

pub fn file(path: &Path) -> InputFile {
    formats::files_at(path).unwrap().remove(0)
}

fn case(data: &Path, reference: &str, cohort: &str) -> Case {
    Case::new(vec![file(&data.join(reference).join("reference.h5ad"))], file(&data.join(cohort).join("bulk.csv.gz")))
}

/// The overall CCC and the mean of the types' r, as the scoreboard has them. `found` gives a sample's table.
fn scores<'a>(pack: &Path, found: impl Fn(&str) -> &'a Table) -> [f64; 2] {
    let truth = Table::parse(&std::fs::read(pack.join("truth.csv")).unwrap());
    let map = std::fs::read(pack.join("type_map.csv")).ok().map(|bytes| Table::parse(&bytes));
    let share = |sample: &str, measured: &str| {
        let is_part =
            |name: &&String| map.as_ref().map_or(name.as_str(), |map| map.text(name, "truth_type")) == measured;
        [
            truth.at(sample, measured),
            found(sample).columns.iter().filter(is_part).map(|name| found(sample).at(sample, name)).sum(),
        ]
    };
    let pairs = Array2::from_shape_fn((truth.rows.len(), truth.columns.len()), |(row, column)| {
        let total = |side: usize| truth.columns.iter().map(|name| share(&truth.rows[row], name)[side]).sum::<f32>();
        [0, 1].map(|side| share(&truth.rows[row], &truth.columns[column])[side] / total(side))
    });
    let r = mean(pairs.columns().into_iter().map(|pairs| Agreement::of(pairs.iter().copied()).r.into()));
    [Agreement::of(pairs.iter().copied()).ccc.into(), r]
}

fn means(scores: &[[f64; 2]], what: &str) -> [f64; 2] {
    let means = [0, 1].map(|score| mean(scores.iter().map(|pack| pack[score])));
    println!("{what}: {scores:.3?}; means {means:.3?}");
    means
}

#[test]
fn auto_beats_the_peers_and_finds_what_the_reference_lacks() {
    let Some(data) = real_data("bulk") else { return };
    let all = PACKS.map(|pack| {
        let result = case(&data, pack, pack).run();
        let found = Table::fractions(&result);
        assert_eq!(result.warning, None, "{pack}");
        println!("{pack}: Others {:.3}", found.mean("Others"));
        if pack == "pancreas_missing_types" {
            let truth = Table::parse(&std::fs::read(data.join(pack).join("truth.csv")).unwrap());
            let lacking = 1.0 - truth.columns.iter().map(|name| truth.mean(name)).sum::<f32>();
            assert!((found.mean("Others") - lacking).abs() < 0.15, "{} for {lacking}", found.mean("Others"));
        }
        scores(&data.join(pack), |_| &found)
    });
    let [ccc, r] = means(&all, "as cohorts");
    assert!(ccc >= 0.8 && r >= 0.8);
}

#[test]
fn samples_run_one_at_a_time_do_as_well_as_weighted_nnls() {
    let Some(data) = real_data("bulk") else { return };
    let all = PACKS.map(|pack| {
        let (cohort, mut case) = (open(&data.join(pack).join("bulk.csv.gz")), case(&data, pack, pack));
        let (together, counts) = (Table::fractions(&case.run()), counts(&cohort));
        let values = unblend::bulk::Cohort::table(&counts);
        let alone = BTreeMap::from_iter(values.axis_chunks_iter(Axis(0), 1).enumerate().map(|(row, values)| {
            let name = cohort.cells[counts.origin(row)].clone();
            let places =
                case.session.add_files([table("one.csv", std::slice::from_ref(&name), counts.genes(), values)]);
            case.request.setup.slides = vec![unblend::jobs::Source::Files(places).into()];
            (name, Table::fractions(&case.run()))
        }));
        let moves = alone.iter().flat_map(|(sample, own)| {
            own.columns.iter().map(|name| (own.at(sample, name) - together.at(sample, name)).abs())
        });
        let moves = Vec::from_iter(moves);
        println!(
            "{pack}: fractions move by {:.3} on average and {:.3} at most",
            mean(moves.iter().map(|&at| at.into())),
            unblend::stats::quantile(moves, 1.0)
        );
        scores(&data.join(pack), |sample| &alone[sample])
    });
    let [ccc, r] = means(&all, "one at a time");
    assert!(ccc >= 0.745 && r >= 0.74);
}

#[test]
fn another_tissue_is_said_not_to_match() {
    let Some(data) = real_data("bulk") else { return };
    for [reference, cohort] in [
        ["pbmc_monaco", "pancreas_missing_types"],
        ["cell_line_rna_mix", "pbmc_finotello"],
        ["pbmc_monaco", "cell_line_rna_mix"],
    ] {
        let result = case(&data, reference, cohort).run();
        assert_says(&result.overview.finding, "The reference does not fit these samples.");
        assert_says(&result.warning.unwrap(), "Check that the reference is of the same tissue");
    }
}

#[test]
fn no_melanoma_is_dropped_for_being_mostly_tumour() {
    let Some(data) = real_data("bulk") else { return };
    let result = case(&data, "melanoma_racle", "melanoma_tcga_survival").run();
    assert!(result.warning.is_none() && result.make_up.fractions.iter().all(|fraction| !fraction.is_nan()));
}

#[test]
fn the_network_reaches_the_papers_figure_on_held_out_pseudobulks() {
    let Some(data) = real_data("bulk") else { return };
    let mut case = case(&data, "pbmc_monaco", "pbmc_monaco");
    case.request.settings.method = Method::Acscend;
    let last = *case.run().validations.last().unwrap();
    println!("{last:?}");
    assert!(last.ccc >= 0.94);
}

fn logged_error(level: f32, truth: f32) -> f64 {
    f64::from((level + 10.0) / (truth + 10.0)).ln().powi(2)
}

/// Each half of the leukaemia's patients is the reference for mixtures of the other half's cells.
#[test]
fn expression_in_unseen_donors_is_nearer_the_truth_than_the_references_mean() {
    let Some(path) = real_data("bulk/aml_patients/reference.h5ad") else { return };
    let dataset = open(&path);
    let (counts, [types, donors]) =
        (counts(&dataset), ["cell_type", "donor"].map(|name| dataset.annotations.labels(name).unwrap()));
    let names = Naming::new(&GeneNames { names: counts.genes().to_vec(), ids: None }, &gene_table()).names;
    let is_used = Array1::from_iter(names.iter().map(|name| f32::from(u8::from(unblend::bulk::is_used(name)))));
    let cells = unblend::bulk::Cohort::table(&counts) * is_used;
    let of = |labels: &unblend::data::Labels, cell| labels.code(counts.origin(cell)).unwrap();
    let per_million = |rows: &[usize]| {
        let sums = rows.iter().fold(Array1::<f32>::zeros(names.len()), |sum, &row| sum + cells.row(row));
        1e6 / sums.sum() * sums
    };

    for held in [0, 1] {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let (unseen, seen): (Vec<_>, Vec<_>) = (0..counts.cells()).partition(|&cell| of(donors, cell) % 2 == held);
        let patients = Vec::from_iter(BTreeSet::from_iter(unseen.iter().map(|&cell| of(donors, cell))));
        // For each sample and type, its cells: all that one patient has, taken a random number of times.
        let drawn = Array2::from_shape_fn((24, types.names().len()), |(sample, kind)| {
            let own = unseen
                .iter()
                .copied()
                .filter(|&cell| of(types, cell) == kind && of(donors, cell) == patients[sample % patients.len()]);
            Vec::from_iter(own).repeat(rng.random_range(0..6))
        });
        let samples = Vec::from_iter((0..drawn.nrows()).map(|sample| format!("s{sample}")));
        let mixed = Vec::from_iter(drawn.rows().into_iter().flat_map(|parts| per_million(&parts.to_vec().concat())));
        let cohort = table(
            "c.csv",
            &samples,
            &names,
            Array2::from_shape_vec((samples.len(), names.len()), mixed).unwrap().view(),
        );
        let kept = seen
            .iter()
            .map(|&cell| format!("{},{}\n", dataset.cells[counts.origin(cell)], types.names()[of(types, cell)]));
        let mut case = Case::new(
            vec![file(&path), text_file("kept.csv", format!("cell,kept\n{}", String::from_iter(kept)))],
            cohort,
        );
        case.request.setup.label = Some("kept".into());
        let levels = Table::among(&case.run().downloads, "expression.csv");

        let (mut in_cohort, mut in_samples) = (Vec::new(), Vec::new());
        for (kind, name) in types.names().iter().enumerate() {
            let reference = per_million(&Vec::from_iter(seen.iter().copied().filter(|&cell| of(types, cell) == kind)));
            let compare = |found: &Table, column: &str, cells: &[usize], errors: &mut Vec<[f64; 2]>| {
                let truth = per_million(cells);
                let listed = (0..names.len()).filter(|&gene| found.places.contains_key(&names[gene]));
                let pairs = listed.map(|gene| {
                    [found.at(&names[gene], column), reference[gene]].map(|level| logged_error(level, truth[gene]))
                });
                errors.extend(pairs.filter(|[ours, _]| !ours.is_nan()));
            };
            compare(&levels, name, &drawn.column(kind).to_vec().concat(), &mut in_cohort);
            let recorder = crate::common::Recorder::default();
            let own = Table::parse(
                &crate::common::block_on(case.session.sample_expression(&case.request, kind, &recorder)).unwrap().bytes,
            );
            samples
                .iter()
                .zip(drawn.column(kind))
                .for_each(|(sample, cells)| compare(&own, sample, cells, &mut in_samples));
        }
        for (errors, what) in [(in_cohort, "cohort"), (in_samples, "samples")] {
            let [ours, theirs] = [0, 1].map(|side| mean(errors.iter().map(|pair| pair[side])).sqrt());
            println!(
                "half {held}, {what}: {} levels, log error {ours:.3}; the reference's mean {theirs:.3}",
                errors.len()
            );
            assert!(errors.len() > 10_000 && ours < theirs);
        }
    }
}

/// These patients' own cells are not in the data. Two are mostly of one type, and stand for its truth.
#[test]
fn the_main_type_of_a_leukaemia_is_nearer_that_patient_than_the_references_mean() {
    let Some(data) = real_data("bulk") else { return };
    let mut case = case(&data, "aml_patients", "aml_patients");
    let levels = Table::among(&case.run().downloads, "expression.csv");
    let [reference, cohort] = ["reference.h5ad", "bulk.csv.gz"].map(|name| open(&data.join("aml_patients").join(name)));
    let per_million = |dataset: &formats::Dataset, is_wanted: &dyn Fn(usize) -> bool| {
        let counts = counts(dataset).subset(is_wanted).with_genes(|gene| levels.places.contains_key(gene));
        let (totals, all) = (counts.gene_totals(), (0..counts.cells()).map(|cell| counts.total(cell)).sum::<f64>());
        BTreeMap::from_iter(counts.genes().iter().cloned().zip(totals.iter().map(|total| (1e6 * total / all) as f32)))
    };
    for [patient, kind] in [["AML556", "ProMono/Mono-like"], ["AML870", "HSC/Prog-like"]] {
        let truth = per_million(&cohort, &|sample| cohort.cells[sample] == patient);
        let usual = per_million(&reference, &|cell| {
            reference.annotations.labels("cell_type").unwrap().name(cell) == Some(kind)
        });
        let pairs = truth
            .iter()
            .map(|(gene, &truth)| [levels.at(gene, kind), usual[gene]].map(|level| logged_error(level, truth)));
        let errors = Vec::from_iter(pairs.filter(|[ours, _]| !ours.is_nan()));
        let [ours, theirs] = [0, 1].map(|side| mean(errors.iter().map(|pair| pair[side])).sqrt());
        println!("{patient}: {} genes, log error {ours:.3}; the reference's mean {theirs:.3}", errors.len());
        assert!(errors.len() > 1_000 && ours < theirs);
    }
}

#[test]
fn the_example_is_blood() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/example");
    let [reference, cohort] =
        ["example_pbmc_reference.h5ad", "example_pbmc_samples.csv"].map(|name| file(&example.join(name)));
    let result = Case::new(vec![reference], cohort).run();
    let found = Table::fractions(&result);
    println!("{}", result.overview.finding);
    assert!(result.warning.is_none() && (0.15..0.45).contains(&found.mean("Monocytes")) && found.mean("Others") < 0.2);
}
