//! spSeudoMap and CellDART on simulated tissue with known truth, and the faults that they must not have.

use std::cell::RefCell;

use ndarray::{Array2, Axis, s};
use unblend::atlas::Atlas;
use unblend::compute::{Cpu, Device};
use unblend::data::{Cancelled, Counts, LossPoint, Monitor, Reference, Silent, Stage};
use unblend::spatial::{Example, Method, Panel, Settings, SlideMap, SpatialError, map_slide};
use unblend::stats::{mean_and_sd, pearson};

use crate::common::{assert_close, block_on, gpu};

fn spseudomap(example: &Example) -> Settings {
    Settings { method: Method::SpSeudoMap, missing_fraction: Some(0.54), ..example.settings() }
}

fn quick(example: &Example) -> Settings {
    Settings { pseudospots: 600, epochs: 2, iterations: 12, batch_size: 70, hidden_units: 130, ..spseudomap(example) }
}

fn map(example: &Example, settings: Settings, device: Device, monitor: &impl Monitor) -> SlideMap {
    block_on(map_slide(
        &example.reference(),
        &example.slide(),
        None,
        &Atlas::default(),
        &settings.check().unwrap(),
        device,
        monitor,
    ))
    .unwrap()
}

/// Keeps notes, and acts on each point of the loss curve.
struct Listener<F> {
    notes: RefCell<Vec<String>>,
    on_loss: F,
}

fn listener<F: Fn(LossPoint)>(on_loss: F) -> Listener<F> {
    Listener { notes: RefCell::default(), on_loss }
}

impl<F: Fn(LossPoint)> Monitor for Listener<F> {
    async fn advance(&self, _: Stage, _: f32) -> Result<(), Cancelled> {
        Ok(())
    }

    fn loss(&self, point: LossPoint) {
        (self.on_loss)(point);
    }

    fn note(&self, text: String) {
        self.notes.borrow_mut().push(text);
    }
}

#[test]
fn spseudomap_recovers_the_simulated_tissue() {
    let example = Example::simulate();
    let settings =
        Settings { pseudospots: 5_000, iterations: 400, batch_size: 128, hidden_units: 256, ..spseudomap(&example) };
    let SlideMap { fractions, presumed, .. } = map(&example, settings.clone(), Device::cpu(), &Silent);
    let truth = example.truth(&fractions.types).unwrap();
    assert_eq!(fractions.types, ["B cell", "Macrophage", "NK cell", "T cell", "Others"]);
    assert!(fractions.values.sum_axis(Axis(1)).iter().all(|sum| (sum - 1.0).abs() < 1e-5));
    for (column, name) in fractions.types.iter().enumerate() {
        let [ours, theirs] = [&fractions, &truth].map(|all| all.values.column(column).mapv(f64::from).to_vec());
        let r = pearson(&ours, &theirs).unwrap();
        assert!(r > 0.6, "{name}: r = {r}");
    }
    let (mean, sd) = mean_and_sd(&Vec::from_iter(presumed.unwrap().into_iter().map(f64::from)));
    assert!((mean - settings.missing_fraction.unwrap()).abs() < 1e-3 && (sd - settings.missing_sd).abs() < 1e-3);
}

#[test]
fn celldart_has_no_others() {
    let example = Example::simulate();
    let settings = quick(&example);
    let SlideMap { fractions, genes, presumed, .. } =
        map(&example, settings.rebased(Method::CellDart, settings.preset), Device::cpu(), &Silent);
    assert_eq!(fractions.types, ["B cell", "Macrophage", "NK cell", "T cell"]);
    assert_eq!((genes.len(), presumed), (4 * 20, None));
}

#[test]
fn the_seed_alone_decides_the_result() {
    let example = Example::simulate();
    let with = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| map(&example, Settings { seed, ..quick(&example) }, Device::cpu(), &Silent).fractions.values)
    };
    let one_thread = with(1, 5);
    assert_eq!(one_thread, with(2, 5));
    assert_eq!(one_thread, with(7, 5));
    assert_ne!(one_thread, with(1, 6));
}

#[test]
fn the_gpu_repeats_itself_and_agrees_with_the_cpu() {
    let example = Example::simulate();
    let on_gpu = || Some(map(&example, quick(&example), Device { gpu: Some(gpu()?), cpu: Cpu::default() }, &Silent));
    let Some((first, second)) = on_gpu().zip(on_gpu()) else { return };
    assert!(first.trained_on.starts_with("GPU"));
    assert_eq!(first.fractions.values, second.fractions.values);
    let on_cpu = map(&example, quick(&example), Device::cpu(), &Silent);
    assert_close(&first.fractions.values, &on_cpu.fractions.values, 1e-3, "fractions");
}

#[test]
fn the_cpu_takes_over_from_a_lost_gpu() {
    let Some(gpu) = gpu() else { return };
    let example = Example::simulate();
    let disconnect = gpu.disconnector();
    let monitor = listener(|_| disconnect());
    let rescued = map(&example, quick(&example), Device { gpu: Some(gpu), cpu: Cpu::default() }, &monitor);
    assert!(rescued.trained_on.starts_with("CPU"));
    assert!(monitor.notes.borrow()[0].starts_with("The fit started again on the CPU"), "{:?}", monitor.notes);
    assert_eq!(rescued.fractions.values, map(&example, quick(&example), Device::cpu(), &Silent).fractions.values);
}

#[test]
fn a_slide_may_have_fewer_spots_than_a_batch() {
    let example = Example::simulate();
    for spots in [1, 3] {
        let slide =
            Counts::from_dense(&example.spots[..spots], &example.genes, example.spot_counts.slice(s![..spots, ..]));
        let settings = quick(&example).check().unwrap();
        let map = block_on(map_slide(
            &example.reference(),
            &slide,
            None,
            &Atlas::default(),
            &settings,
            Device::cpu(),
            &Silent,
        ))
        .unwrap();
        assert_close(&map.fractions.values.sum_axis(Axis(1)), &vec![1.0; spots], 1e-5, "sums");
    }
}

#[test]
fn others_gets_markers_even_when_the_known_types_take_every_gene() {
    let example = Example::simulate();
    let monitor = listener(|_| ());
    let settings = Settings { markers: 900, ..quick(&example) };
    let panel = block_on(Panel::choose(&example.reference(), &example.slide(), &settings, &monitor)).unwrap();
    assert!(panel.genes.len() == 900 && (20..=450).contains(&(900 - panel.known)));
    assert!(monitor.notes.borrow()[0].starts_with("The gene panel is small"));
}

#[test]
fn markers_of_others_skip_platform_genes_and_keep_unseen_ones() {
    let mut example = Example::simulate();
    let special = ["MT-CO1", "Hbb-bs", "UNSEEN", "UNLISTED"];
    for (gene, name) in (896..).zip(special) {
        example.genes[gene] = name.into();
        example.cell_counts.column_mut(gene).fill(0.0);
        example.spot_counts.column_mut(gene).fill(200.0);
    }
    let listed = Counts::from_dense(&example.cells, &example.genes[..899], example.cell_counts.slice(s![.., ..899]));
    let reference = Reference::new(listed, &example.labels).unwrap();
    let settings = spseudomap(&example);
    let panel = block_on(Panel::choose(&reference, &example.slide(), &settings, &Silent)).unwrap();
    let others: Vec<_> = panel.genes[panel.known..].iter().map(|gene| gene.name.as_str()).collect();
    assert_eq!((others.len(), others[0]), (panel.known / 2, "UNSEEN"));
    assert_eq!(special.map(|name| others.contains(&name)), [false, false, true, false]);
    // The simulated tumour's and fibroblasts' markers come next.
    assert!(others[1..20].iter().all(|name| ("SIM0201"..="SIM0300").contains(name)), "{others:?}");

    let given = Settings { others_markers: 7, ..settings };
    let panel = block_on(Panel::choose(&reference, &example.slide(), &given, &Silent)).unwrap();
    assert_eq!(panel.genes.len() - panel.known, 7);
}

#[test]
fn a_run_that_cannot_work_says_why() {
    let example = Example::simulate();
    let attempt = |slide: &Counts, settings: Settings| {
        block_on(map_slide(
            &example.reference(),
            slide,
            None,
            &Atlas::default(),
            &settings.check().unwrap(),
            Device::cpu(),
            &Silent,
        ))
        .err()
    };
    let no_markers = Counts::from_dense(&example.spots[..2], &example.genes[800..], Array2::ones((2, 100)).view());
    assert!(matches!(
        attempt(&no_markers, Settings { markers: 5, ..quick(&example) }),
        Some(SpatialError::FewMarkers(0))
    ));
}
