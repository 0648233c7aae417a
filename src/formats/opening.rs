//! From a user's files to a dataset: pick the sample, hand it to its reader, attach the rest.

use super::choices::Chooser;
use super::contents::Contents;
use super::error::unusable;
use super::kind::{FORMATS, Kind};
use super::samples::{BARCODE_LISTS, FEATURE_LISTS, Heap, Neighbours};
use super::{Answers, Dataset, InputFile, Problem, ReadError, Topic};
use super::{archive, bins, h5ad, hdf5, loom, matrix_market, r, sidecars, table, tenx_h5};
use crate::data::text;

const MOST_STAND_INS: usize = 7;

/// The paths that the choice of [`Topic::Sample`] offers. None if the files seem only to add to a sample.
pub fn sample_names(files: &[InputFile]) -> Result<Vec<String>, ReadError> {
    Ok(offered(&Heap::new(archive::expand(files)?), None).into_iter().map(|file| file.path.clone()).collect())
}

/// One matrix for each sample. An answer may also name that of another bin size.
fn offered<'a>(heap: &'a Heap, answer: Option<&String>) -> Vec<&'a InputFile> {
    let (mut usual, others): (Vec<_>, Vec<_>) =
        heap.samples.iter().partition(|file| bins::is_usual(file, &heap.samples));
    let is_named = |file: &&InputFile| answer.is_some_and(|answer| file.path.contains(answer));
    if !usual.iter().any(is_named) {
        usual.extend(others.into_iter().filter(is_named));
    }
    usual
}

/// Opens one sample among `files`.
pub fn open(files: &[InputFile], answers: &Answers) -> Result<Dataset, ReadError> {
    let in_all = |problem: Problem| {
        let names = text::some_of(files.iter().map(InputFile::name), 3);
        problem.in_file(if names.is_empty() { "The folder" } else { &names })
    };
    let mut heap = Heap::new(archive::expand(files)?);
    heap.presume_a_sample();
    if heap.samples.is_empty() {
        let reason = if let [only] = files { Kind::of(only).err() } else { None };
        return Err(in_all(reason.unwrap_or_else(|| unusable!("there is no count matrix here. {FORMATS}"))));
    }
    let mut chooser = Chooser::new(answers);
    let samples = offered(&heap, answers.get(&Topic::Sample));
    let names = samples.iter().map(|file| file.path.clone()).collect();
    let chosen = chooser.pick(Topic::Sample, names, || Ok(None)).map_err(in_all)?;
    let open_sample = |sample: &InputFile| {
        bins::source(sample, &heap.samples, answers.get(&Topic::BinSize)).read(|sample| {
            let (neighbours, mut chooser) = (heap.around(sample), chooser.clone());
            let mut contents = read(sample, &neighbours, &mut chooser)?;
            sidecars::attach(&mut contents, &neighbours)?;
            contents.annotations.choose_section(&[], &mut chooser)?;
            let dataset = Dataset::new(sample, contents, &mut chooser)?;
            let mut dataset = bins::resize(dataset, sample, &heap.samples, &mut chooser)?;
            dataset.choices = chooser.asked;
            Ok(dataset)
        })
    };
    // Until the user chooses, any sample can stand in. A broken first one must not hide the choice.
    let stand_ins =
        samples.iter().copied().skip(1).take(if answers.contains_key(&Topic::Sample) { 0 } else { MOST_STAND_INS });
    open_sample(samples[chosen]).or_else(|error| stand_ins.map(open_sample).find(Result::is_ok).unwrap_or(Err(error)))
}

fn read(file: &InputFile, neighbours: &Neighbours, chooser: &mut Chooser) -> Result<Contents, Problem> {
    let mut contents = match Kind::of(file)? {
        Kind::Hdf5 => read_hdf5(file, chooser),
        Kind::MatrixMarket => {
            matrix_market::read(file, [neighbours.find(&FEATURE_LISTS)?, neighbours.find(&BARCODE_LISTS)?], chooser)
        }
        Kind::R => r::read(file, chooser),
        Kind::Table => table::counts::read(file, chooser),
    }?;
    contents.annotations.settle_positions();
    Ok(contents)
}

fn read_hdf5(file: &InputFile, chooser: &mut Chooser) -> Result<Contents, Problem> {
    let root = hdf5::open(file)?;
    let children = root.children();
    let has = |name: &str| children.iter().any(|child| child == name);
    if has("obs") && has("var") && !has("mod") {
        return h5ad::read(&root, chooser);
    }
    if has("row_attrs") && has("col_attrs") {
        return loom::read(&root);
    }
    match &tenx_h5::matrices(&root)?[..] {
        [] => {
            let children = text::some_of(&children, 5);
            Err(unusable!("this HDF5 file holds {children}, which is no layout of counts known here. {FORMATS}"))
        }
        matrices => tenx_h5::read(matrices, chooser),
    }
}
