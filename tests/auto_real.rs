//! `auto` on the real slides whose make-up is known. `docs/benchmarks.md` has the figures themselves.

use std::collections::HashMap;
use std::path::Path;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use unblend::formats::files_at;
use unblend::jobs::MapResult;

use crate::common::real_data;
use crate::common::runs::{Case, assert_says, download};

struct Pack {
    case: Case,
    /// By spot, then by type.
    truth: HashMap<String, HashMap<String, f32>>,
    sorted_types: Vec<String>,
}

impl Pack {
    fn open(folder: &Path) -> Self {
        let [reference, slide] = ["reference.h5ad", "spatial.h5ad"].map(|name| files_at(&folder.join(name)).unwrap());
        let mut table = csv::Reader::from_path(folder.join("truth.csv")).unwrap();
        let types = table.headers().unwrap().clone();
        let spot = |row: csv::StringRecord| {
            let fractions = types.iter().zip(&row).skip(1).map(|(name, value)| (name.into(), value.parse().unwrap()));
            (row[0].to_owned(), fractions.collect())
        };
        let sorted_types =
            std::fs::read_to_string(folder.join("sorted_types.txt")).unwrap().lines().map(String::from).collect();
        Self {
            case: Case::new(reference, slide),
            truth: table.records().map(Result::unwrap).map(spot).collect(),
            sorted_types,
        }
    }

    /// The map, and the true fractions of its columns.
    fn map(&mut self, kept: Option<&[String]>) -> (MapResult, Vec<Vec<f32>>) {
        self.case.setup.keep_types = kept.map(|kept| kept.iter().cloned().collect());
        let result = self.case.run_auto();
        let known = &result.types[..result.types.len() - 1];
        let column = |value: &dyn Fn(&HashMap<String, f32>) -> f32| {
            Vec::from_iter(result.spots.lines().map(|spot| value(&self.truth[spot])))
        };
        let others =
            column(&|spot| spot.iter().filter(|(name, _)| !known.contains(name)).map(|(_, value)| value).sum());
        let truth = known.iter().map(|name| column(&|spot| spot[name])).chain([others]).collect();
        (result, truth)
    }
}

#[test]
fn others_follows_the_types_that_are_removed_from_starmap() {
    let Some(folder) = real_data("spatial/starmap_cortex") else { return };
    let mut pack = Pack::open(&folder);
    let (complete, _) = pack.map(None);
    assert!(complete.means[12] < 0.1, "{}", complete.means[12]);
    let mut errors = Vec::new();
    for seed in 0..3 {
        let mut types = complete.types[..12].to_vec();
        types.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        for removed in 1..=8 {
            let (result, truth) = pack.map(Some(&types[removed..]));
            let others = truth.last().unwrap();
            errors.push((result.means.last().unwrap() - others.iter().sum::<f32>() / others.len() as f32).abs());
        }
    }
    // Missing subtypes of neurons go in part to their relatives, as docs/benchmarks.md reports.
    let near = errors.iter().filter(|&&error| error < 0.12).count();
    assert!(near >= 14 && errors.iter().sum::<f32>() / 24.0 < 0.15, "{errors:.2?}");
}

#[test]
fn fractions_are_near_the_truth_and_intervals_cover_it() {
    for name in ["starmap_cortex", "seqfish_cortex"] {
        let Some(folder) = real_data(&format!("spatial/{name}")) else { return };
        let mut pack = Pack::open(&folder);
        for kept in [None, Some(pack.sorted_types.clone())] {
            let (result, truth) = pack.map(kept.as_deref());
            let (mut squares, mut covered, cells) = (0.0, 0.0, (truth.len() * result.spot_count()) as f32);
            for (column, truth) in truth.iter().enumerate() {
                let [lower, upper] = result.interval_of(column).unwrap();
                for (spot, (truth, estimate)) in truth.iter().zip(result.fractions_of(column)).enumerate() {
                    squares += (truth - estimate).powi(2);
                    covered += f32::from((lower[spot]..=upper[spot]).contains(&truth.min(1.0)));
                }
            }
            let (rmse, coverage) = ((squares / cells).sqrt(), covered / cells);
            assert!(
                rmse < 0.17 && (0.8..0.97).contains(&coverage),
                "{name}, {kept:?}: RMSE {rmse}, coverage {coverage}"
            );
        }
    }
}

fn map_files(data: &Path, reference: &str, slide: &str, kept: Option<&[&str]>) -> MapResult {
    let [reference, slide] = [reference, slide].map(|path| files_at(&data.join(path)).unwrap());
    let mut case = Case::new(reference, slide);
    case.setup.label = Some("cell_type".into());
    case.setup.keep_types = kept.map(|kept| kept.iter().map(|&name| name.into()).collect());
    case.run_auto()
}

#[test]
fn another_patients_tumour_and_a_reference_of_nuclei_leave_little_to_others() {
    let Some(data) = real_data("spatial") else { return };
    let breast = map_files(&data, "merscope_breast_tiles/reference.h5ad", "merscope_breast_tiles/spatial.h5ad", None);
    assert!((breast.means[5] - 0.52).abs() < 0.15 && breast.means[6] < 0.15, "{:?}", breast.means);
    assert_says(&breast.notes.join(" "), "counted as \"Tumour\"");
    let cortex = map_files(&data, "dlpfc_151673/reference_linear.h5ad", "dlpfc_151673/spatial.h5ad", None);
    assert!(cortex.means[19] < 0.2, "{:?}", cortex.means);
}

#[test]
fn stroma_is_named_and_blood_does_not_fit_the_cortex() {
    let Some(data) = real_data("spatial") else { return };
    let immune = ["B/Plasma", "Myeloid", "T"];
    let breast = map_files(&data, "visium_breast/reference.h5ad", "visium_breast/spatial.h5ad", Some(&immune));
    assert_says(&download(&breast, "others_names.csv"), "Others 1,like fibroblasts,DCN; ");
    assert_eq!(breast.warnings, [""; 0]);
    let cortex = map_files(&data, "../cells/pbmc_sorted/cells.h5ad", "dlpfc_151673/spatial.h5ad", None);
    assert!(*cortex.means.last().unwrap() > 0.9);
    assert_says(&cortex.warnings[0], "The reference does not fit this slide");
}
