//! `auto` on simulated tissue with known truth.

use ndarray::{Array2, ArrayView1, Axis, s};
use proptest::prelude::{any, proptest};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use unblend::atlas::Atlas;
use unblend::compute::{Cpu, Device};
use unblend::data::{Counts, Labels, Reference, Silent};
use unblend::spatial::{Example, Method, Settings, Shares, SlideMap, SpatialError, map_slide};
use unblend::stats::pearson;

use crate::common::runs::assert_says;
use crate::common::tissue::{Slide, Tissue, hills, marked_by};
use crate::common::{assert_close, block_on, gpu, seeded};

const EVEN: [f64; 5] = [1.0; 5];

fn map_with(reference: &Reference, slide: &Slide, settings: Settings, device: Device) -> SlideMap {
    let settings = settings.check().unwrap();
    block_on(map_slide(reference, &slide.counts, Some(&slide.positions), &Atlas::default(), &settings, device, &Silent))
        .unwrap()
}

fn map(reference: &Reference, slide: &Slide) -> SlideMap {
    map_with(reference, slide, Settings::default(), Device::cpu())
}

/// The true fractions of the first `known` types, and of the rest together.
fn truth(slide: &Slide, known: usize) -> Array2<f32> {
    let others = slide.truth.slice(s![.., known..]).sum_axis(Axis(1)).insert_axis(Axis(1));
    ndarray::concatenate![Axis(1), slide.truth.slice(s![.., ..known]), others]
}

fn rmse(map: &SlideMap, truth: &Array2<f32>) -> f32 {
    (&map.fractions.values - truth).pow2().mean().unwrap().sqrt()
}

fn correlation(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f64 {
    pearson(&a.mapv(f64::from).to_vec(), &b.mapv(f64::from).to_vec()).unwrap_or(0.0)
}

#[test]
fn it_finds_the_level_of_others_from_one_type_to_all() {
    proptest!(seeded(3), |(seed in any::<u64>())| {
        let mut tissue = Tissue::new(seed, EVEN);
        let slide = tissue.slide(20, 2_000.0, hills);
        for known in 1..=5 {
            let map = map(&tissue.reference(&Vec::from_iter(0..known), 60), &slide);
            let error = rmse(&map, &truth(&slide, known));
            assert!(error < 0.07, "{known} types: {error}");
            assert_eq!(map.fractions.values.column(known).mean().unwrap() < 0.005, known == 5, "{known} types");
        }
    });
}

#[test]
fn it_names_and_maps_each_missing_population() {
    let mut tissue = Tissue::new(1, EVEN);
    let slide = tissue.slide(24, 2_000.0, hills);
    let SlideMap { fractions, detail, .. } = map(&tissue.reference(&[0, 1, 2], 60), &slide);
    let detail = detail.unwrap();
    assert!(
        detail.others_genes.len() == 20
            && detail.others_genes.iter().all(|gene| marked_by(&gene.name) >= 3 && gene.fold > 3.0),
        "{:?}",
        detail.others_genes
    );
    let [first, second] = &detail.parts[..] else { panic!("{} parts", detail.parts.len()) };
    assert_ne!(marked_by(&first.genes[0].name), marked_by(&second.genes[0].name));
    for part in [first, second] {
        let cell_type = marked_by(&part.genes[0].name);
        assert!(part.genes[..10].iter().all(|gene| marked_by(&gene.name) == cell_type));
        assert!(correlation(ArrayView1::from(&part.fractions), slide.truth.column(cell_type)) > 0.95);
    }
    let sums = Vec::from_iter(first.fractions.iter().zip(&second.fractions).map(|(a, b)| a + b));
    assert_close(&sums, fractions.values.column(3), 1e-5, "the parts");
    assert!(
        (&fractions.values - &detail.lower).iter().chain(&(&detail.upper - &fractions.values)).all(|&gap| gap >= 0.0)
    );
}

#[test]
fn it_recovers_the_example_across_platforms() {
    let example = Example::simulate();
    let truth =
        example.truth(&["B cell", "Macrophage", "NK cell", "T cell", "Others"].map(String::from)).unwrap().values;
    let slide = Slide { counts: example.slide(), positions: example.positions.clone(), truth };
    let map = map(&example.reference(), &slide);
    let [found, truth] = [&map.fractions.values, &slide.truth].map(|values| values.column(4).mean().unwrap());
    assert!((found - truth).abs() < 0.05, "Others is {found} for {truth}");
    println!("Others is {found} for {truth}");
    assert!(rmse(&map, &slide.truth) < 0.07, "{}", rmse(&map, &slide.truth));
    for (ours, theirs) in map.fractions.values.columns().into_iter().zip(slide.truth.columns()) {
        assert!(correlation(ours, theirs) > 0.9);
    }
}

#[test]
fn fractions_are_of_cells_where_the_reference_tells_their_sizes() {
    let mut tissue = Tissue::new(2, [0.4, 3.0, 1.0, 0.6, 1.5]);
    let slide = tissue.slide(20, 2_000.0, hills);
    let of_cells = map(&tissue.reference(&[0, 1, 2, 3, 4], 60), &slide);
    let of_rna = map(&tissue.reference(&[0, 1, 2, 3, 4], 1), &slide);
    assert_eq!([of_cells.shares, of_rna.shares], [Shares::Cells, Shares::Rna]);
    let errors = [of_cells, of_rna].map(|map| rmse(&map, &truth(&slide, 5)));
    assert!(errors[0] < 0.025 && errors[1] > 0.05, "{errors:?}");
}

#[test]
fn an_absent_type_stays_away_and_a_focus_of_one_spot_stays() {
    // Deep and shallow, with and without missing types. So even a slide is smoothed hardest.
    for (depth, known) in [(3_000.0, 5), (3_000.0, 3), (400.0, 5), (400.0, 3)] {
        let mut tissue = Tissue::new(3, EVEN);
        let slide = tissue.slide(40, depth, |x, y| match (x, y) {
            (0.5, 0.25) => [0.3, 0.4, 0.0, 0.3, 0.0],
            _ => [1.0 - x * y, 0.0, 0.0, 4.0 * (y - 0.3).max(0.0), x * y],
        });
        let values = map(&tissue.reference(&Vec::from_iter(0..known), 60), &slide).fractions.values;
        assert!(values[[10 * 40 + 20, 1]] > 0.2, "{depth} counts, {known} types: {}", values.row(10 * 40 + 20));
        assert!(values.column(2).mean().unwrap() < 0.005);
    }
}

#[test]
fn shallow_bins_borrow_from_their_neighbours_across_patches() {
    let mut tissue = Tissue::new(4, EVEN);
    let (reference, mut slide) = (tissue.reference(&[0, 1, 2], 60), tissue.slide(100, 25.0, hills));
    let together = rmse(&map(&reference, &slide), &truth(&slide, 3));
    slide.positions.fill([f32::NAN; 2]);
    let alone = rmse(&map(&reference, &slide), &truth(&slide, 3));
    assert!(together < 0.06 && together < alone / 2.0, "{together} and {alone}");
}

#[test]
fn noise_is_not_taken_for_a_missing_type() {
    for (side, depth) in [(70, 30.0), (70, 100.0), (12, 100.0), (3, 2_000.0)] {
        let mut tissue = Tissue::new(8, EVEN);
        let map = map(&tissue.reference(&[0, 1, 2, 3, 4], 60), &tissue.slide(side, depth, hills));
        let others = map.fractions.values.column(5).mean().unwrap();
        assert!(others < 0.025, "{side} spots a side, of {depth} counts: {others}");
    }
}

#[test]
fn a_small_focus_of_a_missing_type_goes_to_others() {
    let mut tissue = Tissue::new(9, EVEN);
    let focus = |x: f32, y: f32| x.max(y) < 0.09;
    let slide = tissue.slide(50, 1_500.0, |x, y| match (focus(x, y), hills(x, y)) {
        (true, _) => [0.0, 0.0, 0.0, 0.0, 1.0],
        (false, [a, b, c, d, _]) => [a, b, c, d, 0.0],
    });
    let map = map(&tissue.reference(&[0, 1, 2, 3], 60), &slide);
    assert_close(map.fractions.values.column(4), slide.truth.column(4), 0.1, "Others");
}

#[test]
fn a_spot_of_something_unknown_has_a_poor_fit() {
    let mut tissue = Tissue::new(5, EVEN);
    let odd = |x, y| if (x, y) == (0.0, 0.0) { [0.0, 0.0, 0.0, 0.0, 1.0] } else { [x, y, 1.0 - x, 1.0 - y, 0.0] };
    let slide = tissue.slide(60, 1_000.0, odd);
    let SlideMap { fractions, detail, .. } = map(&tissue.reference(&[0, 1, 2, 3], 60), &slide);
    let fit = detail.unwrap().fit;
    assert!(fit[0] < 0.5 || fractions.values[[0, 4]] > 0.5, "{}", fit[0]);
    assert!(fit[1..].iter().sum::<f32>() / fit.len() as f32 > 0.9);
}

#[test]
fn threads_change_nothing_and_the_gpu_agrees() {
    let mut tissue = Tissue::new(6, EVEN);
    let (reference, slide) = (tissue.reference(&[0, 1, 2], 40), tissue.slide(14, 1_000.0, hills));
    let on_threads = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| map(&reference, &slide))
    };
    let on_cpu = on_threads(1);
    assert_eq!(on_cpu.fractions.values, on_threads(5).fractions.values);

    let Some(gpu) = gpu() else { return };
    let on_gpu = map_with(&reference, &slide, Settings::default(), Device { gpu: Some(gpu), cpu: Cpu::default() });
    assert!(on_gpu.trained_on.starts_with("GPU"));
    assert_close(&on_gpu.fractions.values, &on_cpu.fractions.values, 1e-3, "fractions");
    assert_close(&on_gpu.detail.unwrap().upper, &on_cpu.detail.unwrap().upper, 1e-3, "intervals");
}

#[test]
fn spseudomap_takes_its_missing_fraction_from_auto() {
    let mut tissue = Tissue::new(7, EVEN);
    let (reference, slide) = (tissue.reference(&[0, 1, 2], 40), tissue.slide(14, 1_000.0, hills));
    let settings =
        Settings { method: Method::SpSeudoMap, pseudospots: 600, epochs: 1, iterations: 0, ..Settings::default() };
    let used = map_with(&reference, &slide, settings, Device::cpu()).missing_fraction.unwrap() as f32;
    assert_close(&[used], &[truth(&slide, 3).column(3).mean().unwrap()], 0.04, "the missing fraction");
}

#[test]
fn a_reference_that_cannot_work_is_refused_with_its_reason() {
    let slide = Tissue::new(10, EVEN).slide(4, 1_000.0, hills).counts;
    let reason = |types: usize, genes: &[String]| {
        let names = Vec::from_iter((0..types).map(|index| format!("type{index:03}")));
        // The first type has the last gene alone.
        let values =
            Array2::from_shape_fn((types, genes.len()), |(cell, gene)| f32::from(cell > 0 || gene == genes.len() - 1));
        let labels = Labels::collect(names.iter().map(|name| Some(name.as_str()))).unwrap();
        let reference = Reference::new(Counts::from_dense(&names, genes, values.view()), &labels).unwrap();
        let settings = Settings::default().check().unwrap();
        block_on(map_slide(&reference, &slide, None, &Atlas::default(), &settings, Device::cpu(), &Silent))
            .err()
            .unwrap()
            .to_string()
    };
    assert_says(&reason(201, slide.genes()), "at most 200");
    assert_says(&reason(2, &slide.genes()[..9]), "Only 9 of");
    assert_says(&reason(2, &[slide.genes(), &["unshared".into()]].concat()), "\"type000\" have no counts");
}

#[test]
fn any_counts_give_fractions_or_a_reason() {
    let shapes = (1..40usize, 1..30usize, 5..60usize, 1..5usize);
    proptest!(seeded(300), |((spots, cells, genes, types) in shapes, seed in any::<u64>())| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let names = |count| Vec::from_iter((0..count).map(|index| format!("n{index:02}")));
        let mut counts = |rows| {
            let (density, scale) = (rng.random_range(0.02..1.0), [1.0, 1.0, 0.37, 1e-12, 1e9][rng.random_range(0..5)]);
            let mut value = || if rng.random_bool(density) { scale * rng.random_range(1..4) as f32 } else { 0.0 };
            let mut values = Array2::from_shape_simple_fn((rows, genes), &mut value);
            values[[0, 0]] = scale;
            Counts::from_dense(&names(rows), &names(genes), values.view())
        };
        let (slide, labels) = (counts(spots), names(types));
        let labels = Labels::collect((0..cells).map(|cell| Some(labels[cell % types].as_str()))).unwrap();
        let reference = Reference::new(counts(cells), &labels).unwrap();
        let place = |_| [(); 2].map(|()| [0.0, 1.0, 2.0, -3e38, f32::NAN][rng.random_range(0..5)]);
        let positions = Vec::from_iter((0..slide.cells()).map(place));
        let settings = Settings::default().check().unwrap();
        match block_on(map_slide(&reference, &slide, Some(&positions), &Atlas::default(), &settings, Device::cpu(), &Silent)) {
            Ok(SlideMap { fractions, detail: Some(detail), .. }) => {
                assert_close(&fractions.values.sum_axis(Axis(1)), &vec![1.0; slide.cells()], 1e-5, "sums");
                let all = fractions.values.iter().chain(&detail.lower).chain(&detail.upper).chain(&detail.fit);
                assert!(all.chain(detail.parts.iter().flat_map(|part| &part.fractions)).all(|value| (0.0..=1.0001).contains(value)));
            }
            other => assert!(matches!(other, Err(SpatialError::FewGenes(_) | SpatialError::SilentType(_)))),
        }
    });
}
