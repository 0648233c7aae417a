//! How much of a slide `auto` gives to the reference, on tissue simulated from the bundled atlas.
//!
//! Each simulated type departs from its lineage gene by gene, so the fit never meets the atlas's own profiles.

use std::sync::LazyLock;

use ndarray::{Array1, Array2, Axis};
use proptest::prelude::{any, proptest};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{LogNormal, Poisson};
use unblend::atlas::{Atlas, AtlasProfiles, LINEAGES};
use unblend::compute::Device;
use unblend::data::{Counts, Labels, Reference, Silent};
use unblend::spatial::{Likeness, Settings, SlideMap, map_slide};

use crate::common::runs::assert_says;
use crate::common::{block_on, gene_table, seeded};

const SIDE: usize = 16;
const IMMUNE: [&str; 3] = ["B cells", "T cells", "macrophages"];
const BRAIN: [&str; 3] = ["astrocytes", "excitatory neurons", "oligodendrocytes"];

static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    let packed = flate2::read::GzDecoder::new(&include_bytes!("../assets/atlas.bin.gz")[..]);
    std::io::Read::read_to_end(&mut { packed }, &mut bytes).unwrap();
    Atlas::parse(&bytes).unwrap()
});

/// A third of the genome, and the atlas on it.
static GENES: LazyLock<(Vec<String>, AtlasProfiles)> = LazyLock::new(|| {
    let table = gene_table();
    let genes = Vec::from_iter(
        table.conserved_symbols().filter(|name| unblend::bulk::is_used(name)).step_by(3).map(String::from),
    );
    let profiles = ATLAS.on_genes(&genes).unwrap();
    (genes, profiles)
});

struct Simulation(ChaCha8Rng);

impl Simulation {
    fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn factors(&mut self, spread: f32) -> Array1<f32> {
        Array1::from_shape_simple_fn(GENES.0.len(), || self.0.sample(LogNormal::new(0.0, spread).unwrap()))
    }

    fn cell_type(&mut self, lineage: &str) -> Array1<f32> {
        &GENES.1.lineages.row(LINEAGES.iter().position(|listed| listed.name == lineage).unwrap()) * self.factors(0.3)
    }

    /// A poorly differentiated carcinoma, unlike any other.
    fn tumour(&mut self) -> Array1<f32> {
        (self.cell_type("glandular epithelium") + &GENES.1.generic) * self.factors(0.8)
    }

    fn draw(&mut self, means: &Array2<f32>, depth: f32) -> Counts {
        let means = means / &means.sum_axis(Axis(1)).insert_axis(Axis(1)) * depth;
        let values = means.mapv(|mean| Poisson::new(mean).map_or(0.0, |law| self.0.sample(law)));
        Counts::from_dense(&Vec::from_iter((0..values.nrows()).map(|row| format!("{row:04}"))), &GENES.0, values.view())
    }

    /// One deep profile a type, so that fractions are shares of RNA.
    fn reference(&mut self, names: &[&str], types: &[Array1<f32>]) -> Reference {
        let views = Vec::from_iter(types.iter().map(|own| own.view()));
        let labels = Labels::collect(names.iter().copied().map(Some)).unwrap();
        Reference::new(self.draw(&ndarray::stack(Axis(0), &views).unwrap(), 1e6), &labels).unwrap()
    }

    /// On another platform. `shares` gives each type's share of the RNA at a place, from 0 to 1 along each side.
    fn slide(&mut self, types: &[Array1<f32>], shares: impl Fn(f32, f32) -> Vec<f32>) -> Counts {
        let mut means = Array2::zeros((SIDE * SIDE, GENES.0.len()));
        for (mut spot, [x, y]) in means.rows_mut().into_iter().zip(positions()) {
            types.iter().zip(shares(x, y)).for_each(|(own, share)| spot.scaled_add(share / own.sum(), own));
        }
        let platform = self.factors(0.5);
        self.draw(&(means * platform), 4_000.0)
    }
}

fn positions() -> Vec<[f32; 2]> {
    (0..SIDE * SIDE).map(|spot| [spot % SIDE, spot / SIDE].map(|at| at as f32 / (SIDE - 1) as f32)).collect()
}

fn map(reference: &Reference, slide: &Counts) -> SlideMap {
    let settings = Settings::default().check().unwrap();
    block_on(map_slide(reference, slide, Some(&positions()), &ATLAS, &settings, Device::cpu(), &Silent)).unwrap()
}

fn mean(map: &SlideMap, name: &str) -> f32 {
    map.fractions.values.column(map.fractions.types.iter().position(|own| own == name).unwrap()).mean().unwrap()
}

/// Three types that vary over the slide and sum to `share`, then the rest.
fn three_and_the_rest(share: f32) -> impl Fn(f32, f32) -> Vec<f32> {
    move |x, y| vec![share * x * y, share * (1.0 - x), share * x * (1.0 - y), 1.0 - share]
}

#[test]
fn a_tumour_in_every_spot_goes_to_others_in_proportion() {
    proptest!(seeded(2), |(seed in any::<u64>())| {
        let mut simulation = Simulation::new(seed);
        let mut types = IMMUNE.map(|name| simulation.cell_type(name)).to_vec();
        let reference = simulation.reference(&IMMUNE, &types);
        types.push(simulation.tumour());
        let truths = [0.0, 0.2, 0.4, 0.6, 0.88, 1.0];
        let found = truths.map(|tumour| mean(&map(&reference, &simulation.slide(&types, three_and_the_rest(1.0 - tumour))), "Others"));
        assert!(found.is_sorted() && found.iter().zip(truths).all(|(found, truth)| (found - truth).abs() < 0.12), "{found:?}");
    });
}

#[test]
fn another_patients_tumour_counts_as_the_malignant_type() {
    let mut simulation = Simulation::new(1);
    let mut types = IMMUNE.map(|name| simulation.cell_type(name)).to_vec();
    types.push(simulation.tumour());
    let reference = simulation.reference(&[&IMMUNE[..], &["Tumour"]].concat(), &types);
    types[3] = simulation.tumour();
    let map = map(&reference, &simulation.slide(&types, three_and_the_rest(0.4)));
    assert!((mean(&map, "Tumour") - 0.6).abs() < 0.1 && mean(&map, "Others") < 0.1, "{}", mean(&map, "Tumour"));
}

#[test]
fn whole_cells_count_as_the_type_of_their_nuclei() {
    let mut simulation = Simulation::new(2);
    let types = BRAIN.map(|name| simulation.cell_type(name));
    let unspliced = GENES.1.gene_sizes.row(0).mapv(f32::exp) * simulation.factors(0.7);
    let reference = simulation.reference(&BRAIN, &types.each_ref().map(|own| own * &unspliced));
    let map = map(&reference, &simulation.slide(&types, three_and_the_rest(1.0)));
    assert!(mean(&map, "Others") < 0.1 && (mean(&map, BRAIN[1]) - 0.5).abs() < 0.1, "{}", mean(&map, BRAIN[1]));
}

#[test]
fn a_reference_of_another_tissue_is_said_not_to_fit() {
    let mut simulation = Simulation::new(3);
    let [immune, brain] = [IMMUNE, BRAIN].map(|names| names.map(|name| simulation.cell_type(name)));
    let slide = simulation.slide(&brain, three_and_the_rest(1.0));
    let wrong = map(&simulation.reference(&IMMUNE, &immune), &slide);
    assert!(mean(&wrong, "Others") > 0.95);
    let warning = &wrong.detail.unwrap().warnings[0];
    assert_says(warning, "The reference does not fit this slide");
    assert_says(warning, "excitatory neurons");
    assert_eq!(map(&simulation.reference(&BRAIN, &brain), &slide).detail.unwrap().warnings, [""; 0]);
}

#[test]
fn parts_are_named_by_their_markers_or_not_at_all() {
    let mut simulation = Simulation::new(4);
    let mut types = IMMUNE.map(|name| simulation.cell_type(name)).to_vec();
    let reference = simulation.reference(&IMMUNE, &types);
    types.extend([simulation.cell_type("fibroblasts"), &GENES.1.generic * simulation.factors(1.0)]);
    let slide = simulation.slide(&types, |x, y| vec![0.1 * y, 0.1 * (1.0 - y), 0.1, 0.8 * x, 0.8 * (1.0 - x)]);
    let parts = map(&reference, &slide).detail.unwrap().parts;
    let largest_at = |spot: usize| parts.iter().max_by(|a, b| a.fractions[spot].total_cmp(&b.fractions[spot])).unwrap();
    let [left, right] = [0, SIDE - 1].map(|spot| largest_at(spot).likeness.as_ref());
    assert_eq!([left, right].map(Likeness::title), ["unnamed", "like fibroblasts"]);
    assert!(right.unwrap().genes.len() >= 3);
}

#[test]
fn the_atlas_knows_mouse_genes_and_no_made_up_ones() {
    let [human, mouse] = [["TP53", "COL1A1", "FCGR1A"], ["Trp53", "Col1a1", "none"]]
        .map(|few| ATLAS.on_genes(&[few.map(String::from).to_vec(), GENES.0[..40].to_vec()].concat()).unwrap());
    assert!((0..2).all(|gene| human.lineages.column(gene) == mouse.lineages.column(gene)));
    assert_eq!([human.has_gene[2], mouse.has_gene[2]], [true, false]);
    assert!(ATLAS.on_genes(&Vec::from_iter((0..99).map(|gene| format!("SIM{gene}")))).is_none());
    assert!(Atlas::parse(b"T-cells\nA\ta\t1\t1\n\n").is_none());
}
