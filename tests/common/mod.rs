//! What the integration tests share. Each uses a part.
#![allow(dead_code)]

pub mod runs;
pub mod tissue;

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};

pub use pollster::block_on;
use proptest::test_runner::{Config, RngSeed};
use unblend::compute::Gpu;
use unblend::data::genes::GeneTable;
use unblend::data::{Cancelled, Counts, CountsBuilder};
use unblend::formats::{self, Answers, Dataset, InputFile};
use unblend::jobs::{Event, Host};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn input(name: &str) -> PathBuf {
    fixture("inputs").join(name)
}

pub fn files(paths: &[&str]) -> Vec<InputFile> {
    paths.iter().flat_map(|path| formats::files_at(&input(path)).unwrap()).collect()
}

pub fn open(path: &Path) -> Dataset {
    formats::open(&formats::files_at(path).unwrap(), &Answers::new()).unwrap()
}

pub fn gene_table() -> GeneTable {
    let packed = include_bytes!("../../assets/genes.tsv.gz");
    GeneTable::parse(&std::io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).unwrap())
}

pub fn counts(dataset: &Dataset) -> Counts {
    let mut builder = CountsBuilder::new(&dataset.cells, 0..dataset.cells.len(), &dataset.genes.names);
    for block in dataset.count_blocks().unwrap() {
        builder.add([0, 0], &block.unwrap().0);
    }
    builder.finish()
}

/// Says so past the test harness's capture, or fails where skipping is not allowed.
fn skip<T>(lacking: &str) -> Option<T> {
    assert!(std::env::var_os("UNBLEND_NO_SKIPS").is_none(), "{lacking} is required");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED {test}: it needs {lacking}\n").as_bytes()).unwrap();
    None
}

/// A path in the real data, which is kept beside the checkout.
pub fn real_data(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name);
    if path.exists() { Some(path) } else { skip("the real data in ../shared") }
}

/// One that `./dev unit` installs.
pub fn program(name: &str) -> Option<PathBuf> {
    let found =
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.exists());
    found.or_else(|| skip(name))
}

pub fn gpu() -> Option<Gpu> {
    block_on(Gpu::open(true)).ok().or_else(|| skip("a WebGPU device"))
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_close<'a>(
    got: impl IntoIterator<Item = &'a f32>,
    expected: impl IntoIterator<Item = &'a f32>,
    tolerance: f32,
    what: &str,
) {
    let (got, expected) = (Vec::from_iter(got), Vec::from_iter(expected));
    assert_eq!(got.len(), expected.len(), "{what}");
    for (index, (got, expected)) in got.into_iter().zip(expected).enumerate() {
        assert!(
            (got - expected).abs() <= tolerance * (1.0 + expected.abs()),
            "{what}[{index}]: {got} is not {expected}"
        );
    }
}

/// Keeps every event, and cancels once one meets a condition.
pub struct Recorder {
    pub events: RefCell<Vec<Event>>,
    pub cancel_on: Box<dyn Fn(&Event) -> bool>,
}

impl Default for Recorder {
    fn default() -> Self {
        Self { events: RefCell::default(), cancel_on: Box::new(|_| false) }
    }
}

impl Host for Recorder {
    fn emit(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    async fn pause(&self) -> Result<(), Cancelled> {
        if self.events.borrow().last().is_some_and(&self.cancel_on) { Err(Cancelled) } else { Ok(()) }
    }
}
