//! Each reader as a function of bytes, for the fuzzer and for the test that replays what it has found.

use ndarray::Array2;
use unblend::compute::Device;
use unblend::data::genes::{GeneIndex, GeneTable};
use unblend::data::{Counts, CountsBuilder, Silent};
use unblend::formats::{self, Answers, InputFile, Topic};
use unblend::jobs::Session;
use unblend::potency::Predictor;

/// Between the files of an input that has several.
const BREAK: &[u8] = b"\n=====\n";

fn open(files: &[InputFile], answers: &Answers) {
    let Ok(dataset) = formats::open(files, answers) else { return };
    let mut builder = CountsBuilder::new(&dataset.cells, 0..dataset.cells.len(), &dataset.genes.names);
    let blocks = dataset.count_blocks().into_iter().flatten().map_while(Result::ok);
    blocks.for_each(|(triplets, _)| builder.add([0, 0], &triplets));
    builder.finish();
}

fn split(mut bytes: &[u8], names: &[&str]) -> Vec<InputFile> {
    let next = |&name| {
        let end = bytes.windows(BREAK.len()).position(|window| window == BREAK).unwrap_or(bytes.len());
        let file = InputFile::new(name, bytes[..end].to_vec());
        bytes = bytes.get(end + BREAK.len()..).unwrap_or_default();
        file
    };
    names.iter().map(next).collect()
}

/// Every table that is no matrix.
fn side_tables(file: InputFile) {
    let spots = ["s_008um_00000_00000-1", "s_008um_00000_00001-1", "s_008um_00007_00002-1"].map(String::from);
    let matrix = format!("gene,{}\nCD3E,1,0,2\nKRT8,3,1,0\nRPL3,5,5,5\n", spots.join(","));
    open(&[InputFile::new("counts.csv", matrix.into_bytes()), file.clone()], &[(Topic::BinSize, "16".into())].into());
    _ = formats::read_spot_labels(&file, &spots);
    _ = formats::read_sample_data(&file, &spots);
    _ = formats::read_expected(&file);
    _ = formats::read_marker_sets(&file);
    _ = formats::read_network(&file);
    _ = formats::read_names(&file);
}

/// `work` is what a project holds inside its zip, whose checksum would stop any change.
fn project(work: &[u8]) {
    let header = br#"{"format": "unblend project", "version": 2, "program": ""}"#;
    let packed = formats::zip([("project.json".into(), &header[..]), ("work.cbor".into(), work)]).unwrap();
    let mut session = Session::default();
    let place = session.add_files([InputFile::new("p.unblend", packed)])[0];
    if let Ok(opened) = session.open_project(place) {
        opened.project.write_up();
        opened.into_files();
    }
}

/// One that is accepted must also work.
fn model(file: &InputFile) {
    let Ok(model) = formats::read_model(file) else { return };
    let values = Array2::from_shape_fn((1, model.genes.len()), |(_, gene)| (gene % 5) as f32);
    let counts = Counts::from_dense(&["cell".into()], &model.genes, values.view());
    if let Ok(predictor) = Predictor::new(&model, &counts, &GeneIndex::new(counts.genes(), &GeneTable::default())) {
        _ = pollster::block_on(predictor.assess(&counts, &mut Device::cpu(), &Silent));
    }
}

pub fn parse(parser: &str, bytes: &[u8]) {
    let (file, unanswered) = (|name| InputFile::new(name, bytes.to_vec()), &Answers::new());
    match parser {
        "r" => open(&[file("cells.rds")], unanswered),
        "hdf5" => open(&[file("cells.h5")], unanswered),
        "matrix-market" => open(&split(bytes, &["matrix.mtx", "features.tsv", "barcodes.tsv"]), unanswered),
        "count-table" => open(&[file("counts.csv")], unanswered),
        "side-table" => side_tables(file("table.csv")),
        "archive" => open(&[file(if bytes.starts_with(b"PK") { "all.zip" } else { "all.tar" })], unanswered),
        "model" => model(&file("model.json")),
        "project" => project(bytes),
        _ => panic!("there is no parser called {parser}"),
    }
}
