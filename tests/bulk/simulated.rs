//! What must hold on simulated tissue, in any unit and on either back end.

use ndarray::{Array2, Axis, s};
use proptest::prelude::{any, proptest};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use unblend::bulk::{Method, Settings};
use unblend::data::Stage;
use unblend::jobs::{BackendChoice, BulkResult, Event, JobError, Reply, Request, Session, Setup, Source};
use unblend::stats::Agreement;

use super::tissue::{SAMPLES, TISSUE, TYPES, scaled};
use super::{Case, Table, table};
use crate::common::runs::{assert_says, text_file};
use crate::common::{Recorder, assert_close, block_on, gpu, seeded};

fn agreement(result: &BulkResult, truth: &Array2<f32>) -> Agreement {
    let found = Table::fractions(result);
    Agreement::of(
        truth.indexed_iter().map(|((sample, kind), &truth)| [truth, found.at(&TISSUE.samples[sample], TYPES[kind])]),
    )
}

fn small_network() -> Settings {
    Settings {
        method: Method::Acscend,
        genes: 200,
        pseudobulks: 200,
        epochs: 60,
        learning_rate: 1e-3,
        width: 128,
        seed: 0,
    }
}

#[test]
fn fractions_are_shares_of_cells_within_their_intervals() {
    let result = TISSUE.case(&TISSUE.tpm).run();
    assert!(agreement(&result, &TISSUE.truth).rmse < 0.03, "{:?}", agreement(&result, &TISSUE.truth));
    let (found, ends) = (Table::fractions(&result), Table::among(&result.downloads, "intervals.csv"));
    assert!(found.mean("Others") < 0.03 && result.warning.is_none());
    for (sample, truth) in TISSUE.samples.iter().zip(TISSUE.truth.rows()) {
        assert_close(&[found.columns.iter().map(|name| found.at(sample, name)).sum::<f32>()], &[1.0], 1e-5, "sum");
        for (name, truth) in TYPES.iter().zip(truth) {
            let [lower, upper] = ["lower", "upper"].map(|end| ends.at(sample, &format!("{name} {end}")));
            assert!(
                (lower..=upper).contains(truth)
                    && (lower..=upper).contains(&found.at(sample, name))
                    && upper - lower < 0.55,
                "{name}: {truth} in {lower} to {upper}"
            );
        }
    }
}

#[test]
fn every_unit_is_recognised_and_gives_the_same_fractions() {
    let (tpm, clean) = (&TISSUE.tpm, Table::fractions(&TISSUE.case(&TISSUE.tpm).run()).values());
    let reads = scaled(tpm * &TISSUE.lengths, 3e7).mapv(f32::round);
    let mut fpkm = tpm * Array2::from_shape_fn((SAMPLES, 1), |(sample, _)| 0.3 + 0.02 * sample as f32);
    fpkm.slice_mut(s![.., 1..;50]).fill(0.0);
    let intensities = 3.0 * tpm + 2.0;
    let units = [
        (tpm.clone(), "TPM or CPM"),
        (tpm.mapv(|value| (value + 1.0).log2()), "as log2(1 + x)"),
        (tpm.mapv(f32::ln_1p), "as ln(1 + x)"),
        (fpkm.mapv(|value| (20.0 * value + 0.001).log2()), "taken for log2(x)"),
        (reads.mapv(|count| (count + 1.0).log2()), "look like counts"),
        (reads, "look like counts"),
        (fpkm, "FPKM"),
        (intensities.mapv(f32::log2), "microarray"),
        (intensities, "microarray"),
    ];
    for (values, said) in units {
        let mut case = TISSUE.case(&values);
        assert_says(&case.remarks(), said);
        assert_close(&Table::fractions(&case.run()).values(), &clean, 0.02, said);
    }
    let centred = tpm.mapv(f32::log2) - tpm.mapv(f32::log2).mean_axis(Axis(0)).unwrap();
    assert_says(&TISSUE.case(&centred).try_run().unwrap_err(), "scaled");
}

#[test]
fn neither_the_order_of_the_file_nor_the_threads_change_a_digit() {
    let reversed = |names: &[String]| Vec::from_iter(names.iter().rev().cloned());
    let cohort =
        table("c.csv", &reversed(&TISSUE.samples), &reversed(&TISSUE.genes), TISSUE.tpm.slice(s![..;-1, ..;-1]));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let [one, other] = [
        TISSUE.case(&TISSUE.tpm).run(),
        pool.install(|| Case::new(TISSUE.reference(), TISSUE.cohort(&TISSUE.tpm)).run()),
    ];
    assert_eq!(one.make_up, other.make_up);
    let (straight, backward) = (Table::fractions(&one), Table::fractions(&Case::new(TISSUE.reference(), cohort).run()));
    assert_eq!(backward.rows, reversed(&straight.rows));
    assert!(straight.rows.iter().all(|row| straight.text(row, "Duct") == backward.text(row, "Duct")));
}

#[test]
fn a_type_that_the_reference_lacks_goes_to_others() {
    let mut case = TISSUE.case(&TISSUE.tpm);
    case.request.setup.keep_types = Some(TYPES[..3].iter().map(|&name| name.into()).collect());
    let (found, of_rna) = (Table::fractions(&case.run()), scaled(&TISSUE.truth * &TISSUE.cell.sum_axis(Axis(1)), 1.0));
    let pairs = TISSUE.samples.iter().zip(of_rna.column(3)).map(|(sample, &truth)| [truth, found.at(sample, "Others")]);
    let Agreement { rmse, r, .. } = Agreement::of(pairs);
    assert!(rmse < 0.2 && r > 0.95, "{rmse} {r}");
}

#[test]
fn samples_that_are_nearly_all_tumour_have_a_high_others_and_stay() {
    let tumour = scaled(TISSUE.cell.slice(s![3.., ..]).to_owned(), 0.85e6);
    let mut case =
        TISSUE.case(&(scaled(TISSUE.truth.slice(s![.., ..3]).dot(&TISSUE.cell.slice(s![..3, ..])), 0.15e6) + tumour));
    case.request.setup.keep_types = Some(TYPES[..3].iter().map(|&name| name.into()).collect());
    let result = case.run();
    assert_close(result.make_up.of_type(3), &[0.85; SAMPLES], 0.12, "Others");
    assert_eq!(result.warning, None);
}

#[test]
fn genes_that_are_zero_in_every_sample_are_as_good_as_absent() {
    let (mut zeroed, kept) = (TISSUE.tpm.clone(), Vec::from_iter((0..TISSUE.genes.len()).filter(|gene| gene % 3 > 0)));
    zeroed.slice_mut(s![.., ..;3]).fill(0.0);
    let genes = Vec::from_iter(kept.iter().map(|&gene| TISSUE.genes[gene].clone()));
    let absent = table("c.csv", &TISSUE.samples, &genes, TISSUE.tpm.select(Axis(1), &kept).view());
    let [zeroed, absent] = [TISSUE.cohort(&zeroed), absent].map(|cohort| Case::new(TISSUE.reference(), cohort).run());
    assert_eq!(zeroed.make_up, absent.make_up);
}

#[test]
fn one_sample_or_a_thousand_are_fitted() {
    let alone = TISSUE.case(&TISSUE.tpm.slice(s![..1, ..]).to_owned()).run();
    assert!(agreement(&alone, &TISSUE.truth.slice(s![..1, ..]).to_owned()).rmse < 0.05);

    let (rows, genes) = (Vec::from_iter((0..1_100).map(|row| row % SAMPLES)), &TISSUE.genes[..600]);
    let names = Vec::from_iter((0..rows.len()).map(|row| format!("p{row}")));
    let cohort = table("c.csv", &names, genes, TISSUE.tpm.slice(s![.., ..600]).select(Axis(0), &rows).view());
    let result = Case::new(TISSUE.reference(), cohort).run();
    let truth = TISSUE.truth.column(3).select(Axis(0), &rows);
    let found = Agreement::of(truth.iter().zip(result.make_up.of_type(3)).map(|(&a, &b)| [a, b]));
    assert!(found.rmse < 0.06, "{found:?}");
    assert_says(&result.overview.figures[0].title, "of 1,100, evenly picked");
}

#[test]
fn a_signature_matrix_works_with_auto_alone() {
    let marked = Vec::from_iter((0..TISSUE.genes.len()).step_by(10));
    let genes = Vec::from_iter(marked.iter().map(|&gene| TISSUE.genes[gene].clone()));
    let levels = scaled(TISSUE.cell.clone(), 1e6).select(Axis(1), &marked);
    let mut case =
        Case::new(vec![table("LM4.csv", &TYPES.map(String::from), &genes, levels.view())], TISSUE.cohort(&TISSUE.tpm));
    let (result, of_rna) = (case.run(), scaled(&TISSUE.truth * &TISSUE.cell.sum_axis(Axis(1)), 1.0));
    assert!(agreement(&result, &of_rna).rmse < 0.04, "{:?}", agreement(&result, &of_rna));
    assert_says(&result.overview.notes.join(" "), "cannot measure Others");
    assert_says(
        &block_on(case.session.self_test(&case.request, &Recorder::default())).unwrap_err().to_string(),
        "single cells",
    );
    case.request.settings.method = Method::Acscend;
    assert_says(&case.try_run().unwrap_err(), "Only auto works with a signature matrix");
}

#[test]
fn an_empty_sample_and_a_foreign_one_are_named_and_do_not_move_the_rest() {
    let mut values = TISSUE.tpm.clone();
    values.row_mut(10).fill(0.0);
    values.row_mut(11).assign(&TISSUE.tpm.slice(s![0, ..;-1]));
    let (result, rest) = (TISSUE.case(&values).run(), TISSUE.case(&values.slice(s![..10, ..]).to_owned()).run());
    assert_says(&result.overview.notes.join(" "), "They stay in the figures and statistics: patient11.");
    let fits = Table::among(&result.downloads, "sample_fits.csv");
    assert_eq!(["patient9", "patient10"].map(|sample| fits.text(sample, "remark")), ["", "no counts"]);
    assert!(Table::fractions(&result).at("patient10", "Duct").is_nan() && !result.make_up.of_type(0)[11].is_nan());
    assert_close(&result.make_up.of_type(0)[..10], rest.make_up.of_type(0), 0.01, "the rest");
}

#[test]
fn a_change_in_one_type_is_found_in_that_types_expression() {
    // A gene that no type marks, tripled in the tumour cells of half the patients and then again in all.
    let gene = (1..TISSUE.genes.len())
        .filter(|gene| gene % 10 != 0)
        .max_by_key(|&gene| TISSUE.cell[[3, gene]] as u32)
        .unwrap();
    let mut values = TISSUE.truth.dot(&TISSUE.cell);
    for sample in 0..SAMPLES {
        values[[sample, gene]] += TISSUE.truth[[sample, 3]] * TISSUE.cell[[3, gene]] * [2.0, 8.0][sample % 2];
    }
    let mut case = TISSUE.case(&scaled(values, 1e6));
    let (levels, name) = (Table::among(&case.run().downloads, "expression.csv"), &TISSUE.genes[gene]);
    let before = scaled(TISSUE.cell.clone(), 1e6)[[3, gene]];
    assert!((2.5..9.0).contains(&(levels.at(name, "Tumour") / before)), "{}", levels.at(name, "Tumour") / before);
    // The first gene marks the duct, so the tumour supplies next to none of it.
    assert!(levels.at(&TISSUE.genes[0], "Tumour").is_nan());

    let own =
        Table::parse(&block_on(case.session.sample_expression(&case.request, 3, &Recorder::default())).unwrap().bytes);
    let mean = |first: usize| {
        unblend::stats::median(TISSUE.samples[first..].iter().step_by(2).map(|sample| own.at(name, sample)))
    };
    // Part of the threefold change goes to the other types that express the gene.
    assert!(mean(1) > 1.3 * mean(0), "{} {}", mean(1), mean(0));
}

#[test]
fn the_self_test_names_two_types_that_are_one() {
    let labels = String::from_utf8(TISSUE.reference[1].clone()).unwrap();
    let halved =
        labels.lines().enumerate().map(|(line, text)| text.replace("Duct", ["Duct", "Twin"][line / 4 % 2]) + "\n");
    let reference = vec![TISSUE.reference().remove(0), text_file("labels.csv", String::from_iter(halved))];
    let mut case = Case::new(reference, TISSUE.cohort(&TISSUE.tpm));
    let report = block_on(case.session.self_test(&case.request, &Recorder::default())).unwrap();
    assert_says(&report.finding, "Twin (partly taken for Duct).");
    assert_says(&report.reading, "3 donors");
    assert!(Table::among(&report.tables, "self_test.csv").at("Tumour", "ccc") > 0.95);
}

#[test]
fn the_network_learns_answers_for_the_users_samples_and_can_be_cancelled() {
    let (mut case, recorder) = (TISSUE.case(&TISSUE.tpm), Recorder::default());
    case.request.settings = small_network();
    let result = block_on(case.session.bulk(&case.request, &recorder)).unwrap();
    let live = recorder
        .events
        .take()
        .into_iter()
        .filter_map(|event| if let Event::Validation(at) = event { Some(at) } else { None });
    assert_eq!(Vec::from_iter(live), result.validations);
    assert!(
        result.validations[0].ccc < 0.6 && result.validations.last().unwrap().ccc > 0.9,
        "{:?}",
        result.validations
    );
    assert!(agreement(&result, &TISSUE.truth).ccc > 0.85, "{:?}", agreement(&result, &TISSUE.truth));
    assert!(result.make_up.fractions.iter().all(|&fraction| fraction > 0.0));
    assert_eq!(Table::among(&result.downloads, "network_gep.csv").rows.len(), 200);

    for stage in [Stage::Unmixing, Stage::Pseudobulks, Stage::TrainingNetwork, Stage::Expression] {
        let cancel_on = Box::new(move |event: &Event| matches!(event, Event::Progress(at) if at.stage == stage));
        let outcome = block_on(case.session.bulk(&case.request, &Recorder { cancel_on, ..Recorder::default() }));
        assert!(matches!(outcome, Err(JobError::Cancelled(_))), "{stage:?}");
    }
}

#[test]
fn the_gpu_agrees_with_the_cpu() {
    if gpu().is_none() {
        return;
    }
    let mut case = TISSUE.case(&TISSUE.tpm);
    for (settings, tolerance) in [(Settings::default(), 1e-4), (Settings { epochs: 10, ..small_network() }, 5e-3)] {
        case.request.settings = settings;
        let [on_cpu, on_gpu] = [BackendChoice::Cpu, BackendChoice::Gpu].map(|backend| {
            case.request.backend = backend;
            case.run()
        });
        assert_says(&String::from_utf8_lossy(&on_gpu.downloads.last().unwrap().bytes), "\"computed_on\": \"GPU");
        assert_close(&on_gpu.make_up.fractions, &on_cpu.make_up.fractions, tolerance, "fractions");
    }
}

#[test]
fn one_drop_is_sorted_into_reference_cohort_and_sample_data() {
    let mut session = Session::default();
    let data = text_file("clinical.csv", "patient,days\npatient0,10\npatient1,20\n");
    let files = session.add_files([data, TISSUE.cohort(&TISSUE.tpm)].into_iter().chain(TISSUE.reference()));
    let request = Request::AddToBulk { setup: Setup::default(), files, role: None };
    let reply = block_on(session.answer(request, &Recorder::default()));
    let Reply::AddedToBulk { setup, sample_data, problems } = reply else { panic!("{reply:?}") };
    assert_eq!((sample_data, problems.len(), &setup.slides[0].source), (Some(0), 0, &Source::Files(vec![1])));
    assert_eq!(block_on(session.check_bulk(&setup, &Recorder::default())).unwrap().pairing.unwrap().types.len(), 4);
}

#[test]
fn any_small_input_gives_fractions_that_sum_to_one_or_a_reason() {
    proptest!(seeded(40), |(shape in [2..30usize, 20..60, 1..5, 2..6], network in any::<bool>(), seed in any::<u64>())| {
        let ([cells, genes, samples, types], rng) = (shape, &mut ChaCha8Rng::seed_from_u64(seed));
        let (density, top) = ([0.05, 0.5, 1.0][seed as usize % 3], [2, 50, 1_000_000_000][seed as usize / 3 % 3]);
        let mut random = |path, noun: &str, rows| {
            let values = Array2::from_shape_simple_fn((rows, genes), || (rng.random_range(1..top) * u32::from(rng.random_bool(density))) as f32);
            table(path, &Vec::from_iter((0..rows).map(|row| format!("{noun}{row}"))), &TISSUE.genes[..genes], values.view())
        };
        let labels = String::from_iter((0..cells).map(|cell| format!("cell{cell},t{},d{}\n", cell % types, cell % 3)));
        let reference = vec![random("cells.csv", "cell", cells), text_file("labels.csv", format!("cell,cell_type,donor\n{labels}"))];
        let mut case = Case::new(reference, random("cohort.csv", "patient", samples));
        if network {
            case.request.settings = Settings { epochs: 2, pseudobulks: 50, width: 64, ..small_network() };
        }
        _ = block_on(case.session.self_test(&case.request, &Recorder::default()));
        if let Ok(result) = case.try_run() {
            let (found, fits) = (Table::fractions(&result), Table::among(&result.downloads, "sample_fits.csv"));
            for sample in &found.rows {
                let total: f32 = found.columns.iter().map(|name| found.at(sample, name)).sum();
                assert!((total - 1.0).abs() < 1e-4 || fits.text(sample, "remark") == "no counts", "{total}");
            }
        }
    });
}
