//! A truncated or corrupted file gives an error or a dataset: never a panic, a hang or an outsize
//! allocation. The watching allocator needs a test binary to itself.

mod common;
#[path = "../fuzz/parsers.rs"]
mod parsers;
#[path = "../fuzz/watching.rs"]
mod watching;

use std::io::{Read, Write};

use common::runs::{assert_says, text_file};
use common::{files, seeded};
use proptest::collection::vec;
use proptest::prelude::{any, prop_assert, proptest};
use proptest::sample::Index;
use proptest::test_runner::Config;
use unblend::formats::{self, Answers, InputFile};
use watching::{MOST_BYTES_AT_ONCE, watched};

/// The message if there is one, and the largest allocation.
fn read_all(files: &[InputFile]) -> (Option<String>, usize) {
    let read = || formats::open(files, &Answers::new())?.count_blocks()?.try_for_each(|block| block.map(drop));
    watched(|| read().err().map(|error| error.to_string()))
}

/// Unpacked, so that the damage reaches the reader and not just gzip's checksum.
fn contents(file: &InputFile) -> Vec<u8> {
    let mut bytes = Vec::new();
    if flate2::read::GzDecoder::new(file.stored()).read_to_end(&mut bytes).is_err() {
        file.stored().read_to_end(&mut bytes).unwrap();
    }
    bytes
}

fn survives_damage(paths: &[&str]) {
    let sound: Vec<_> = files(paths).iter().map(|file| (file.path.clone(), contents(file))).collect();
    let cases = std::env::var("UNBLEND_DAMAGE_CASES").map_or(250, |cases| cases.parse().unwrap());
    // Shrinking would repeat a slow fault thousands of times.
    let config = Config { max_shrink_iters: 0, ..seeded(cases) };
    let edits = vec((any::<Index>(), any::<u8>(), 0..4u8), 1..12);
    proptest!(config, |(victim: Index, cut: Option<Index>, edits in edits)| {
        let mut files = sound.clone();
        let bytes = &mut victim.get_mut(&mut files).1;
        for (place, byte, kind) in edits {
            // Lengths and counts are where most harm is done, and they are rarely zero.
            let start = place.index(bytes.len());
            let place = (start..bytes.len()).find(|&place| bytes[place] != 0).unwrap_or(start);
            match kind {
                0 => bytes[place] = byte,
                1 => bytes[place] ^= 1 << (byte % 8),
                2 => bytes[place.saturating_sub(usize::from(byte % 4))] = 0x7f,
                _ => bytes.iter_mut().skip(place).take(usize::from(byte % 8)).for_each(|byte| *byte = 0xff),
            }
        }
        // A third of the files with a cut, since it hides whatever lies after it.
        if let Some(cut) = cut.filter(|cut| cut.index(3_000) % 3 == 0) {
            bytes.truncate(cut.index(bytes.len()));
        }
        let (_, largest) = read_all(&Vec::from_iter(files.into_iter().map(|(path, bytes)| InputFile::new(path, bytes))));
        prop_assert!(largest < MOST_BYTES_AT_ONCE, "{largest} bytes at once");
    });
}

macro_rules! damage_tests {
    ($($name:ident: $($path:literal),+;)*) => {
        $(#[test]
        fn $name() {
            survives_damage(&[$($path),+]);
        })*
    };
}

damage_tests! {
    h5ad_sparse: "slide.h5ad";
    h5ad_lzf: "h5ad/csc_int_lzf.h5ad";
    h5ad_dense: "h5ad/dense.h5ad";
    space_ranger: "visium";
    matrix_market: "visium_raw";
    parquet: "visium_hd";
    loom: "reference.loom";
    seurat: "r/seurat_assay3.rds";
    seurat_visium: "r/visium_v2.rds";
    seurat_xz: "r/seurat_split_layers.rds";
    r_workspace: "r/workspace.rda";
    single_cell_experiment: "r/sce.rds";
    r_sparse_matrices: "r/list.rds";
    text_tables: "tables/slide.tsv.gz", "tables/positions.csv";
    excel: "tables/reference.xlsx";
    zip: "visium.zip";
    tar: "GSE1_RAW.tar";
}

#[test]
fn what_the_fuzzer_has_found_does_no_harm() {
    for file in formats::files_at(&common::fixture("fuzzed")).unwrap() {
        let (parser, bytes) = (file.path.rsplit('/').nth(1).unwrap(), contents(&file));
        let ((), largest) = watched(|| parsers::parse(parser, &bytes));
        assert!(largest < MOST_BYTES_AT_ONCE, "{}: {largest} bytes at once", file.path);
    }
}

#[test]
fn claims_past_the_limits_are_refused_before_allocating() {
    let refused = |file: InputFile, cause: &str| {
        let (message, largest) = read_all(&[file]);
        assert_says(&message.unwrap(), cause);
        assert!(largest < 20_000_000, "{largest} bytes at once");
    };
    let header = "%%MatrixMarket matrix coordinate integer general\n20000 4000000000 1\n";
    refused(text_file("matrix.mtx", header), "4,000,000,000 cells, more than the limit of 12,000,000");

    // 1.1 GB of zeros in about 1 MB.
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
    };
    let bomb = [gzip(b"\x89HDF\r\n\x1a\n"), gzip(&vec![0; 10_000_000]).repeat(110)].concat();
    refused(InputFile::new("bomb.h5ad.gz", bomb), "holds more than the limit of 1,000 MB");
}
