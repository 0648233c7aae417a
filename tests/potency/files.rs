//! The files of models and of networks.

use std::io::Read;

use ndarray::Array2;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::Value;
use unblend::compute::Device;
use unblend::data::genes::{GeneIndex, GeneTable};
use unblend::data::{Counts, Silent};
use unblend::formats::{InputFile, read_model, read_network, write_model};
use unblend::potency::{Model, Predictor};

use crate::common::runs::{assert_says, text_file};
use crate::common::{block_on, fixture, seeded};

/// `unblend potency-train` wrote it from 1,200 genes of four studies. It is never to be remade.
fn version_1() -> String {
    let mut text = String::new();
    let packed = std::fs::File::open(fixture("stored/potency_model_1.json.gz")).unwrap();
    flate2::read::GzDecoder::new(packed).read_to_string(&mut text).unwrap();
    text
}

/// Of three made-up cells.
fn scores(model: &Model) -> Vec<f32> {
    let values = Array2::from_shape_fn((3, model.genes.len()), |(cell, gene)| (gene * gene % (7 + 4 * cell)) as f32);
    let counts = Counts::from_dense(&["a", "b", "c"].map(String::from), &model.genes, values.view());
    let Ok(predictor) = Predictor::new(model, &counts, &GeneIndex::new(counts.genes(), &GeneTable::default())) else {
        return Vec::new();
    };
    block_on(predictor.assess(&counts, &mut Device::cpu(), &Silent))
        .unwrap()
        .iter()
        .map(|cell| cell.chances.score())
        .collect()
}

#[test]
fn a_model_of_version_1_opens_whole() {
    let model = read_model(&text_file("m.json", version_1())).unwrap();
    assert_eq!(String::from_utf8(write_model(&model)).unwrap(), version_1());
    crate::common::assert_close(&scores(&model), &[0.11606, 0.16812, 0.12177], 1e-4, "scores");
}

#[test]
fn a_wrong_damaged_or_newer_model_is_refused_with_its_reason() {
    let (sound, refusal) = (version_1(), |text: &str| read_model(&text_file("m.json", text)).unwrap_err().to_string());
    assert_says(&refusal("{\"program\": \"unblend\"}"), "m.json: this is no potency model");
    assert_says(&refusal(&sound[..sound.len() / 2]), "damaged or incomplete");
    assert_says(&refusal(&sound.replace("\"version\":1", "\"version\":2")), "has version 2");
    assert_says(&refusal(&sound.replacen("\"genes\":[\"", "\"genes\":[\"MORE\",\"", 1)), "do not fit each other");
}

/// Goes down a path of choices, and then changes the number or shortens the list that it ends at.
fn tamper(value: &mut Value, path: &[Index], number: u32) {
    match (value, path) {
        (Value::Object(fields), [next, rest @ ..]) => {
            let place = next.index(fields.len());
            tamper(fields.values_mut().nth(place).unwrap(), rest, number);
        }
        (Value::Array(items), [next, rest @ ..]) if !items.is_empty() => tamper(next.get_mut(items), rest, number),
        (Value::Array(items), _) => items.truncate(items.len() / 2),
        (value, _) => *value = number.into(),
    }
}

#[test]
fn a_tampered_model_is_refused_or_runs() {
    let sound: Value = serde_json::from_str(&version_1()).unwrap();
    let parts = prop::sample::select(vec!["features", "ensemble"]);
    proptest!(seeded(300), |(part in parts, path in prop::collection::vec(any::<Index>(), 0..6), number in 0..5_000_u32)| {
        let mut changed = sound.clone();
        tamper(&mut changed["model"][part], &path, number);
        if let Ok(model) = read_model(&InputFile::new("m.json", changed.to_string().into_bytes())) {
            prop_assert_eq!(scores(&model).len(), 3);
        }
    });
}

#[test]
fn every_layout_gives_the_same_network() {
    let lines =
        |line: fn(usize, usize) -> String| String::from_iter((0..40).map(|gene| line(gene, (gene + 1) % 40) + "\n"));
    let layouts = [
        lines(|a, b| format!("G{a}\tG{b}")),
        lines(|a, b| format!("g{a} pp g{b}")),
        lines(|a, b| format!("{a},G{a},G{b},0.9\r\n{a},G{b},G{a},0.9\r\n{a},G{a},G{a},1")),
        format!("# links\n{}", lines(|a, b| format!("G{a};G{b};0,9"))),
    ];
    for text in layouts {
        let network = read_network(&text_file("links.txt", text.clone())).unwrap();
        assert_eq!([network.genes.len(), network.links()], [40; 2], "{text}");
    }
    let numbers = read_network(&text_file("links.txt", lines(|a, b| format!("{a}\t{b}"))));
    assert_says(&numbers.err().unwrap().to_string(), "no two columns of gene symbols");
}
