//! Finds the samples among a heap of files, and the files that belong with each.

use super::error::unusable;
use super::kind::Kind;
use super::{InputFile, Problem, table};
use crate::data::text;

const MATRIX_ENDINGS: [&str; 9] = [".h5ad", ".h5", ".hdf5", ".loom", ".mtx", ".rds", ".rda", ".rdata", ".robj"];
pub(super) const FEATURE_LISTS: [&str; 6] =
    ["features.tsv", "genes.tsv", "features.txt", "genes.txt", "features.csv", "genes.csv"];
pub(super) const BARCODE_LISTS: [&str; 3] = ["barcodes.tsv", "barcodes.txt", "barcodes.csv"];
/// Parts of the paths of what else Cell Ranger and Space Ranger write.
const BY_PRODUCTS: [&str; 15] = [
    "molecule_info.h5",
    "feature_slice.h5",
    "analysis/clustering/",
    "analysis/diffexp/",
    "analysis/pca/",
    "analysis/tsne/",
    "analysis/umap/",
    "deconvolution/deconvolution_k",
    "metrics_summary.csv",
    "probe_set.csv",
    "feature_reference.csv",
    "spatial_enrichment.csv",
    "barcode_fluorescence_intensity.csv",
    "barcode_mappings.parquet",
    "isotype_normalization_factors.csv",
];
/// The copies of one sample's matrix that those programs write, best first.
const COPIES: [&str; 5] = [
    "filtered_feature_bc_matri",
    "filtered_gene_bc_matri",
    "raw_feature_bc_matri",
    "raw_gene_bc_matri",
    "raw_probe_bc_matri",
];

fn ends_with_any(file: &InputFile, endings: &[&str]) -> bool {
    let path = file.plain_path();
    endings.iter().any(|ending| path.ends_with(ending))
}

/// Files, sorted by what they may be for.
pub(super) struct Heap {
    files: Vec<InputFile>,
    /// Each holds a count matrix.
    pub samples: Vec<InputFile>,
    /// Each may hold labels or positions.
    tables: Vec<InputFile>,
}

impl Heap {
    pub fn new(files: Vec<InputFile>) -> Self {
        let has_triplets = files.iter().any(|file| ends_with_any(file, &[".mtx"]));
        let (mut samples, mut tables) = (Vec::new(), Vec::new());
        for file in &files {
            let is_list = has_triplets && (ends_with_any(file, &FEATURE_LISTS) || ends_with_any(file, &BARCODE_LISTS));
            if is_list || BY_PRODUCTS.iter().any(|part| file.plain_path().contains(part)) {
                continue;
            }
            let is_table = ends_with_any(file, &table::ENDINGS);
            let is_unnamed_matrix = || files.len() == 1 && Kind::of(file).is_ok_and(|kind| kind != Kind::Table);
            let holds_counts = || !file.plain_path().contains("tissue_positions") && table::counts::holds_counts(file);
            if ends_with_any(file, &MATRIX_ENDINGS) || is_unnamed_matrix() || is_table && holds_counts() {
                samples.push(file.clone());
            } else if is_table {
                tables.push(file.clone());
            }
        }
        Self { files, samples: without_copies(samples), tables }
    }

    /// With no matrix in sight, the largest table is taken for it. Reading it shows if that is so.
    pub fn presume_a_sample(&mut self) {
        // An empty file wraps round to the largest: it is probably a failed export of the counts.
        let largest = (0..self.tables.len()).max_by_key(|&table| self.tables[table].size().wrapping_sub(1));
        if let Some(table) = largest.filter(|_| self.samples.is_empty()) {
            self.samples.push(self.tables.remove(table));
        }
    }

    pub fn around<'a>(&'a self, sample: &'a InputFile) -> Neighbours<'a> {
        Neighbours { sample, heap: self }
    }
}

fn without_copies(samples: Vec<InputFile>) -> Vec<InputFile> {
    // The path around the copy's name, which tells samples and genomes apart, and the copy's rank.
    let copy_of = |file: &InputFile| {
        let path = file.plain_path();
        let (rank, place) = COPIES.iter().enumerate().find_map(|(rank, name)| Some((rank, path.rfind(name)?)))?;
        let rest = path[place + COPIES[rank].len()..].trim_start_matches("ces").trim_start_matches('x');
        let rest = rest.trim_end_matches(".h5").trim_end_matches("/matrix.mtx").trim_end_matches(".tar");
        Some(([&path[..place], rest].map(String::from), (rank, path.ends_with(".mtx"))))
    };
    let copies: Vec<_> = samples.iter().filter_map(copy_of).collect();
    let is_outranked = |(sample, rank)| copies.iter().any(|(other, better)| *other == sample && *better < rank);
    samples.into_iter().filter(|file| !copy_of(file).is_some_and(is_outranked)).collect()
}

/// How many leading folders and words two paths share, and then how many words of their names.
fn kinship(a: &InputFile, b: &InputFile) -> (usize, usize) {
    const BREAKS: [char; 5] = ['/', '_', '-', '.', ' '];
    let leading = a.path.split(BREAKS).zip(b.path.split(BREAKS)).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|file| file.name().split('.').next().unwrap_or_default().split(BREAKS));
    (leading, a.filter(|word| b.clone().any(|other| other == *word)).count())
}

/// The files that came with one sample: those whose path is no nearer to another sample's.
pub(super) struct Neighbours<'a> {
    sample: &'a InputFile,
    heap: &'a Heap,
}

impl<'a> Neighbours<'a> {
    fn includes(&self, file: &InputFile) -> bool {
        self.heap.samples.iter().all(|sample| kinship(file, sample) <= kinship(file, self.sample))
    }

    /// Whether another sample is as near to the file.
    pub fn shares(&self, file: &InputFile) -> bool {
        self.heap.samples.iter().filter(|sample| kinship(file, sample) == kinship(file, self.sample)).count() > 1
    }

    pub fn has_other_samples(&self) -> bool {
        self.heap.samples.len() > 1
    }

    pub fn tables(&self) -> impl Iterator<Item = &'a InputFile> {
        self.heap.tables.iter().filter(|file| self.includes(file))
    }

    /// The nearest file with one of these endings. Visium slides share their barcodes, so a wrong
    /// file would join without a sign: a tie between two is refused.
    pub fn find(&self, endings: &[&str]) -> Result<Option<&'a InputFile>, Problem> {
        let candidates = self.heap.files.iter().filter_map(|file| {
            let stem = endings.iter().find_map(|ending| Some(file.plain_path().strip_suffix(ending)?.to_owned()))?;
            self.includes(file).then(|| (kinship(file, self.sample), stem, file))
        });
        let mut found: Vec<_> = candidates.collect();
        found.sort_by_key(|(kinship, ..)| std::cmp::Reverse(*kinship));
        match &found[..] {
            [first, rest @ ..] if rest.iter().any(|other| other.0 == first.0 && other.1 != first.1) => {
                let paths = text::some_of(found.iter().map(|(.., file)| &file.path), 3);
                Err(unusable!("it is unclear which of {paths} belongs with it. Give one sample's files at a time."))
            }
            _ => Ok(found.first().map(|(.., file)| *file)),
        }
    }
}
