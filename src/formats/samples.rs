//! Finds the samples among a heap of files, and the files that belong with each.

use super::choices::Chooser;
use super::dataset::Contents;
use super::error::unusable;
use super::{Answers, Dataset, InputFile, Problem, ReadError, Topic, h5ad, hdf5, matrix_market, space_ranger, tenx_h5};
use crate::data::text;

const FORMATS: &str = "Unblend opens h5ad and 10x h5 files, Matrix Market triplets and Space Ranger folders.";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Hdf5,
    MatrixMarket,
}

/// What a file holds, by its first bytes. A file named as a matrix that is none gets its reason.
fn kind_of(file: &InputFile) -> Result<Option<Kind>, Problem> {
    let path = file.plain_path();
    let head = file.head(64)?;
    let lower = String::from_utf8_lossy(&head).trim_start_matches(['\u{feff}', ' ', '\r', '\n']).to_ascii_lowercase();
    if head.starts_with(hdf5::SIGNATURE) {
        Ok(Some(Kind::Hdf5))
    } else if lower.starts_with("%%matrixmarket") {
        Ok(Some(Kind::MatrixMarket))
    } else if head.is_empty() {
        Err(unusable!("the file is empty."))
    } else if lower.starts_with("<!doctype html") || lower.starts_with("<html") {
        Err(unusable!("this is a web page, not data. Download the file again."))
    } else if lower.starts_with("version https://git-lfs") {
        Err(unusable!("this is only a Git LFS pointer. Download the file that it stands for."))
    } else if [".h5ad", ".h5", ".mtx"].iter().any(|ending| path.ends_with(ending)) {
        Err(unusable!("its contents are not what its name says. It may be damaged, or renamed from another format."))
    } else {
        Ok(None)
    }
}

/// Files that may hold a count matrix. Of the copies that Cell Ranger writes, one is enough.
fn candidates(files: &[InputFile]) -> Vec<&InputFile> {
    let is_candidate = |file: &&InputFile| {
        let path = file.plain_path();
        let by_name = [".h5ad", ".h5", ".hdf5", ".mtx"].iter().any(|ending| path.ends_with(ending));
        let by_product = ["molecule_info.h5", "feature_slice.h5"].iter().any(|ending| path.ends_with(ending));
        let hidden = file.name().starts_with('.');
        by_name && !by_product && !hidden || files.len() == 1 && matches!(kind_of(file), Ok(Some(_)))
    };
    let copy_of = |file: &InputFile| {
        let path = file.plain_path();
        let names = [
            "filtered_feature_bc_matri",
            "filtered_gene_bc_matri",
            "raw_feature_bc_matri",
            "raw_gene_bc_matri",
            "raw_probe_bc_matri",
        ];
        let (rank, place) = names.iter().enumerate().find_map(|(rank, name)| Some((rank, path.rfind(name)?)))?;
        // What follows the name may tell samples or genomes apart.
        let rest = path[place + names[rank].len()..].trim_start_matches("ces").trim_start_matches('x');
        let rest = rest.trim_end_matches(".h5").trim_end_matches("/matrix.mtx");
        Some(((path[..place].to_owned(), rest.to_owned()), (rank, path.ends_with(".mtx"))))
    };
    let all: Vec<_> = files.iter().filter(is_candidate).map(|file| (file, copy_of(file))).collect();
    let outranked =
        |(sample, rank): &(_, _)| all.iter().filter_map(|x| x.1.as_ref()).any(|x| x.0 == *sample && x.1 < *rank);
    all.iter().filter(|(_, copy)| !copy.as_ref().is_some_and(outranked)).map(|(file, _)| *file).collect()
}

/// The paths that the choice of [`Topic::Sample`] offers.
pub fn sample_names(files: &[InputFile]) -> Vec<String> {
    candidates(files).into_iter().map(|file| file.path.clone()).collect()
}

/// The files that came with a sample's matrix.
pub(super) struct Neighbours<'a> {
    sample: &'a InputFile,
    samples: &'a [&'a InputFile],
    files: &'a [InputFile],
}

/// How many leading folders and words two paths share.
fn kinship(a: &InputFile, b: &InputFile) -> usize {
    let [a, b] = [a, b].map(|file| file.path.split(['/', '_', '-', '.']));
    a.zip(b).take_while(|(a, b)| a == b).count()
}

impl<'a> Neighbours<'a> {
    /// The file with one of these endings whose path is nearest to the sample's, unless it is
    /// nearer still to another sample's. Visium slides share their barcodes, so a wrong file would
    /// join without a sign: a tie between two is refused.
    pub fn find(&self, endings: &[&str]) -> Result<Option<&'a InputFile>, Problem> {
        let mut found: Vec<_> = self
            .files
            .iter()
            .filter(|file| !file.name().starts_with('.'))
            .filter_map(|file| {
                let path = file.plain_path();
                let stem = endings.iter().find_map(|ending| path.strip_suffix(ending))?.to_owned();
                Some((kinship(file, self.sample), stem, file))
            })
            .filter(|(own, _, file)| self.samples.iter().all(|sample| kinship(file, sample) <= *own))
            .collect();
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

/// Opens one sample among `files`, which is not empty.
pub fn open(files: &[InputFile], answers: &Answers) -> Result<Dataset, ReadError> {
    let samples = candidates(files);
    let mut chooser = Chooser::new(answers);
    let all = || text::some_of(files.iter().map(InputFile::name), 3);
    if samples.is_empty() {
        let problem = match files {
            [only] => kind_of(only).err(),
            _ => None,
        };
        return Err(problem.unwrap_or_else(|| unusable!("there is no count matrix here. {FORMATS}")).in_file(&all()));
    }
    let names = samples.iter().map(|file| file.path.clone()).collect();
    let sample = samples[chooser.pick(Topic::Sample, names, || Ok(None)).map_err(|problem| problem.in_file(&all()))?];
    sample.read(|sample| {
        let neighbours = Neighbours { sample, samples: &samples, files };
        let mut contents = read(sample, &neighbours, &mut chooser)?;
        space_ranger::attach(&mut contents, &neighbours)?;
        Dataset::new(sample, contents, chooser)
    })
}

fn read(file: &InputFile, neighbours: &Neighbours, chooser: &mut Chooser) -> Result<Contents, Problem> {
    match kind_of(file)? {
        Some(Kind::Hdf5) => read_hdf5(file, chooser),
        Some(Kind::MatrixMarket) => {
            let features = neighbours.find(&[
                "features.tsv",
                "genes.tsv",
                "features.txt",
                "genes.txt",
                "features.csv",
                "genes.csv",
            ])?;
            let barcodes = neighbours.find(&["barcodes.tsv", "barcodes.txt", "barcodes.csv"])?;
            matrix_market::read(file, [features, barcodes], chooser)
        }
        None => Err(unusable!("this is no count matrix. {FORMATS}")),
    }
}

fn read_hdf5(file: &InputFile, chooser: &mut Chooser) -> Result<Contents, Problem> {
    let root = hdf5::open(file)?;
    let children = root.children()?;
    let has = |name: &str| children.iter().any(|child| child == name);
    if has("obs") && has("var") && !has("mod") {
        return h5ad::read(&root);
    }
    match &tenx_h5::matrices(&root)?[..] {
        [] => Err(unusable!(
            "this HDF5 file holds {}, which is no layout of counts known here. {FORMATS}",
            text::some_of(&children, 5)
        )),
        matrices => tenx_h5::read(matrices, chooser),
    }
}
