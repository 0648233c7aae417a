//! Calls and training on the example's simulated cells.

use std::sync::LazyLock;

use ndarray::{Array2, Axis, s};
use unblend::compute::Device;
use unblend::data::genes::GeneIndex;
use unblend::data::{Counts, Silent};
use unblend::formats::InputFile;
use unblend::potency::{Example, Predictor};

use super::{Row, bundled, call, rows, share, table, train, try_call};
use crate::common::runs::{assert_says, text_file};
use crate::common::{block_on, gene_table, gpu};

static EXAMPLE: LazyLock<Example> = LazyLock::new(|| Example::simulate(&bundled()));

/// Of each hundred cells of the example.
const STATES: [&str; 6] =
    ["pluripotent", "multipotent", "unipotent", "differentiated", "differentiated", "differentiated"];

/// Every tenth cell, from `first`.
fn some_cells(first: usize) -> Array2<f32> {
    EXAMPLE.counts.slice(s![first..;10, ..]).to_owned()
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

fn recall(rows: &[Row]) -> f64 {
    share(rows.iter().enumerate().map(|(cell, row)| row["potency"] == STATES[cell / 10]))
}

#[test]
fn the_example_gets_its_states_with_their_programmes_and_genes() {
    let cells = vec![table("a", &EXAMPLE.genes, some_cells(0).view())];
    let result = try_call(cells, |_, request| request.with_clusters = true).unwrap();
    let calls = rows(&result.downloads[0].bytes);
    assert!(recall(&calls) >= 0.9, "{:?}", column(&calls, "potency"));
    assert_eq!(
        [&calls[0]["programme"], &calls[15]["programme"], &calls[45]["programme"]],
        ["Pluripotency", "Blood stem cell", "T cell"]
    );
    for row in &calls {
        let total: f32 = STATES[..4].iter().map(|state| row[*state].parse::<f32>().unwrap()).sum();
        assert!((total - 1.0).abs() < 1e-5 && !row["umap_1"].is_empty());
    }
    let by_state = rows(&result.reports[0].tables[0].bytes);
    let genes = Vec::from_iter(by_state[0]["genes"].split(' '));
    let markers =
        "POU5F1 NANOG LIN28A LIN28B DPPA4 DPPA2 DNMT3B L1TD1 CRIPTO ZFP42 SALL4 PRDM14 GDF3 ZSCAN10 FOXH1 ZIC3 VRTN";
    assert!(genes.iter().filter(|gene| markers.contains(*gene)).count() >= 4, "{genes:?}");
    assert_eq!(result.reports[1].title, "Potency by cluster");
}

#[test]
fn a_call_depends_on_neither_units_order_species_nor_the_other_cells() {
    let (genes, counts) = (&EXAMPLE.genes, some_cells(0));
    let plain = call(vec![table("a", genes, counts.view())]);
    let per_million = &counts / counts.sum_axis(Axis(1)).insert_axis(Axis(1)) * 1e6;
    let reversed = Vec::from_iter(genes.iter().rev().cloned());
    let variants = [
        table("a", genes, per_million.view()),
        table("a", genes, per_million.mapv(|value| (value + 1.0).log(7.0)).view()),
        table("a", &reversed, counts.slice(s![.., ..;-1])),
        table("a", genes, counts.slice(s![..1, ..])),
    ];
    for (variant, file) in variants.into_iter().enumerate() {
        let calls = call(vec![file]);
        assert_eq!(column(&calls, "score"), column(&plain, "score")[..calls.len()], "{variant}");
    }
    let as_mouse = Vec::from_iter(genes.iter().map(|gene| gene[..1].to_owned() + &gene[1..].to_lowercase()));
    assert!(recall(&call(vec![table("a", &as_mouse, counts.view())])) >= 0.9);
}

#[test]
fn unmeasured_genes_are_left_out_and_too_few_are_refused() {
    let (genes, mut counts) = (&EXAMPLE.genes, some_cells(0));
    let every = |step: usize, counts: &Array2<f32>| {
        vec![table("a", &Vec::from_iter(genes.iter().step_by(step).cloned()), counts.slice(s![.., ..;step]))]
    };
    assert!(recall(&call(every(2, &counts))) >= 0.8);
    assert_says(&try_call(every(8, &counts), |_, _| {}).unwrap_err(), "not a panel or the variable genes alone");

    counts.slice_mut(s![0, ..]).fill(0.0);
    counts.slice_mut(s![1, 100..]).fill(0.0);
    let calls = call(every(1, &counts));
    assert_eq!([&column(&calls, "potency")[..2], &column(&calls, "score")[..2]], [["uncertain"; 2], [""; 2]]);
}

#[test]
fn the_gpu_agrees_with_the_cpu() {
    let (Some(gpu), model) = (gpu(), bundled()) else { return };
    let counts = Counts::from_dense(&EXAMPLE.cells, &EXAMPLE.genes, EXAMPLE.counts.view());
    let predictor = Predictor::new(&model, &counts, &GeneIndex::new(counts.genes(), &gene_table())).unwrap();
    let mut devices = [Device::cpu(), Device { gpu: Some(gpu), ..Device::cpu() }];
    let [cpu, gpu] = devices.each_mut().map(|device| block_on(predictor.assess(&counts, device, &Silent)).unwrap());
    assert!(cpu.iter().zip(gpu).all(|(a, b)| (a.chances.score() - b.chances.score()).abs() < 1e-4));
    assert!(devices[1].gpu.is_some(), "the CPU had to take over");
}

/// A folder with a table of counts, of a quarter of the genes, and one of labels.
fn study(number: usize, label: impl Fn(usize) -> &'static str) -> [InputFile; 2] {
    let (name, genes) = (format!("s{number}x"), Vec::from_iter(EXAMPLE.genes.iter().step_by(4).cloned()));
    let labels = String::from_iter((0..60).map(|cell| format!("\n{name}{cell},{}", label(cell / 10))));
    [
        table(&name, &genes, some_cells(number).slice(s![.., ..;4])),
        text_file(&format!("{name}/labels.csv"), format!("cell,state{labels}")),
    ]
}

#[test]
fn a_trained_model_calls_a_new_study_and_its_test_cannot_be_fooled() {
    let own = |kind: usize| STATES[kind];
    let trained = train([study(0, own), study(1, own), study(2, own)].concat()).unwrap();
    let families = rows(&trained.reports[0].tables[0].bytes);
    assert!(
        families.len() == 6 && families.iter().all(|row| row["mean"].parse::<f32>().unwrap() > 0.85),
        "{families:?}"
    );
    let model = InputFile::new("model.json", trained.downloads[0].bytes.clone());
    let result = try_call(study(3, own).into(), |session, request| {
        request.setup.model_file = Some(session.add_files([model])[0])
    });
    assert!(recall(&rows(&result.unwrap().downloads[0].bytes)) > 0.9);

    // Each study has other labels for the same kinds, which only a model that saw the tested study could know.
    let shifted = |number: usize| study(number, move |kind| STATES[(kind + number) % 4]);
    let fooled = train([shifted(0), shifted(1), shifted(2)].concat()).unwrap();
    assert!(rows(&fooled.reports[0].tables[0].bytes).iter().all(|row| row["mean"].parse::<f32>().unwrap() < 0.2));
}

#[test]
fn studies_that_make_no_model_are_refused_with_the_cause() {
    let all = |count: usize, label: &'static str| {
        (0..count).flat_map(|number| study(number, |kind| [label, "Multipotent-like"][kind % 2])).collect()
    };
    assert_says(&train(all(2, "mature")).unwrap_err(), "it needs 3 at least");
    assert_says(&train(all(3, "unipotent")).unwrap_err(), "would call every cell a stem cell");
    assert_says(
        &train(study(0, |_| "stem").into()).unwrap_err(),
        "s0x.csv: it has no column that labels cells pluripotent",
    );
}
