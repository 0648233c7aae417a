//! The CPU's products against plain code, and every GPU operation against the CPU's.

use std::cell::RefCell;
use std::sync::Arc;

use ndarray::{Array2, s};
use proptest::prelude::{any, proptest};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use unblend::compute::*;

use crate::common::{assert_close, block_on, gpu, seeded};

#[derive(Clone, Copy, Debug)]
enum Kind {
    Gather,
    Product(Transpose, u8),
    ColumnSums,
    Norm(Statistics),
    Dropout(u32),
    Rectify(bool),
    SoftmaxLoss,
    QuadraticLoss,
    Adam,
    Apportion,
    SparseProduct(bool),
    TransposedProduct(bool),
    Nearest,
}

const TRANSPOSES: [Transpose; 3] = [Transpose::Neither, Transpose::Left, Transpose::Right];

/// The lower half of the rows and the last third of the columns are mostly zero.
fn random(rng: &mut ChaCha8Rng, rows: usize, columns: usize) -> Array2<f32> {
    Array2::from_shape_fn((rows, columns), |(row, column)| {
        let density = if 2 * row > rows || 3 * column > 2 * columns { 0.15 } else { 0.95 };
        if rng.random_bool(density) { rng.random_range(-1.0..1.0) } else { 0.0 }
    })
}

/// Every fifth row is empty.
fn counts(rows: usize, columns: usize) -> SparseRows {
    let count = |row: usize, column: usize| NonZero { column: column as u32, value: (row * column % 4 + 1) as f32 };
    let row =
        |row| (0..columns).filter(move |column| row % 5 != 0 && (row + column) % 3 == 0).map(move |at| count(row, at));
    SparseRows::new(columns, (0..rows).map(row))
}

/// Each group of a run of points that starts with group 1 probes itself and every second group before it.
fn probes(points: usize) -> SparseRows {
    let groups = 1 + points.div_ceil(Nearest::GROUP);
    let row = |group: usize| (0..=group as u32).rev().step_by(2).map(|column| NonZero { column, value: 1.0 });
    SparseRows::new(groups, (1..groups).map(row))
}

/// Runs one operation for two steps on seeded values, and returns its operands afterwards.
fn run<B: Backend>(backend: &mut B, kind: Kind, [rows, columns, depth]: [usize; 3], seed: u64) -> Vec<Array2<f32>> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut operands = Vec::new();
    let mut add = |backend: &mut B, rows, columns, adjust: fn(f32) -> f32| {
        operands.push(backend.upload(random(rng, rows, columns).mapv(adjust).view()));
        operands[operands.len() - 1]
    };
    let same = |x| x;
    let [input, output] = [(); 2].map(|()| add(backend, rows, columns, same));
    let ops = match kind {
        Kind::Gather => {
            let values = Array2::from_shape_fn((depth, columns), |(row, column)| (row * 1000 + column) as f32);
            let table = backend.table(Arc::new(values));
            vec![Op::Gather(Gather { table, output, first: rows / 3, count: rows - rows / 3 })]
        }
        Kind::Product(transpose, start) => {
            let mut operand =
                |side, a, b| if transpose == side { add(backend, b, a, same) } else { add(backend, a, b, same) };
            let (left, right) = (operand(Transpose::Left, rows, depth), operand(Transpose::Right, depth, columns));
            let start = [Start::Zero, Start::Bias(add(backend, 1, columns, same)), Start::Output][usize::from(start)];
            vec![Op::Product(Product { left, right, output, transpose, start, sparse_left: !seed.is_multiple_of(4) })]
        }
        Kind::ColumnSums => vec![Op::ColumnSums(ColumnSums { input, output: add(backend, 1, columns, same) })],
        Kind::Norm(statistics) => {
            let [affine, applied, affine_gradient] = [(); 3].map(|()| add(backend, 2, columns, same));
            let running = add(backend, 2, columns, |x| x.abs() + 0.1);
            let forward = NormElu { input, output, affine, running, applied, statistics, epsilon: 0.01 };
            let gradient = add(backend, rows, columns, |x| x / 20.0);
            vec![Op::NormElu(forward), Op::NormEluGradient(NormEluGradient { forward, gradient, affine_gradient })]
        }
        Kind::Dropout(run_bits) => vec![Op::Dropout(Dropout { input, output, rate: 0.3, run_bits, salt: 2 })],
        Kind::Rectify(is_backward) => vec![Op::Rectify(Rectify { input, output, is_backward })],
        Kind::QuadraticLoss => {
            let (logits, curvature) = (add(backend, rows, columns, |x| 5.0 * x), add(backend, columns, columns, same));
            backend.write(curvature, Array2::from_shape_fn((columns, columns), |(a, b)| ((a * b) as f32).cos()).view());
            vec![Op::QuadraticLoss(QuadraticLoss {
                logits,
                targets: input,
                curvature,
                evenness: 0.7,
                gradient: output,
            })]
        }
        Kind::SoftmaxLoss => {
            let logits = add(backend, rows, columns, |x| 30.0 * x);
            let (targets, log) = (add(backend, rows, columns, |x| x.max(0.0)), add(backend, 3, 2, same));
            vec![Op::SoftmaxLoss(SoftmaxLoss { logits, targets, gradient: output, weight: 0.6, log, log_column: 1 })]
        }
        Kind::Adam => {
            let (mean, square) = (add(backend, rows, columns, same), add(backend, rows, columns, |x| x * x + 0.01));
            let (values, gradient) = (output, input);
            vec![Op::Adam(Adam { values, gradient, mean, square, rate: 0.1, decays: [0.9, 0.999], epsilon: 1e-7 })]
        }
        Kind::Apportion => {
            let factors = [add(backend, rows, columns, f32::abs), add(backend, depth, columns, f32::abs)];
            let counts = backend.sparse(Arc::new(counts(rows, depth)));
            vec![Op::Apportion(Apportion { counts, rows: factors[0], columns: factors[1], output })]
        }
        Kind::SparseProduct(adds) => {
            let (left, right) = (backend.sparse(Arc::new(counts(rows, depth))), add(backend, depth, columns, same));
            vec![Op::SparseProduct(SparseProduct { left, right, output, adds })]
        }
        Kind::TransposedProduct(adds) => {
            let left = backend.transposed(Arc::new(counts(rows, depth).transposed()));
            let right = add(backend, depth, columns, same);
            vec![Op::TransposedProduct(SparseProduct { left, right, output, adds })]
        }
        Kind::Nearest => {
            // Whole numbers have exact distances, and many ties.
            let points = add(backend, depth.min(40), Nearest::GROUP + rows, |x| (4.0 * x).round());
            let probes = backend.sparse(Arc::new(probes(rows)));
            vec![Op::Nearest(Nearest { points, probes, first_group: 1, places: input, distances: output })]
        }
    };
    let mut steps = Steps::new(rows);
    for correction in [0.3, 0.8] {
        steps.push(rng.random(), correction).fill_with(|| rng.random_range(0..depth as u32));
    }
    let mut program = backend.compile(ops);
    backend.run(&mut program, &steps);
    operands.into_iter().map(|matrix| block_on(backend.download(matrix)).unwrap()).collect()
}

#[test]
fn cpu_products_match_plain_code() {
    let shapes = [1..200usize, 1..200, 1..200];
    proptest!(seeded(200), |(shape in shapes, side in 0..3usize, start in 0..3u8, seed in any::<u64>())| {
        let results = run(&mut Cpu::default(), Kind::Product(TRANSPOSES[side], start), shape, seed);
        let [_, output, left, right, bias] = &results[..] else { panic!() };
        let product = match TRANSPOSES[side] {
            Transpose::Neither => left.dot(right),
            Transpose::Left => left.t().dot(right),
            Transpose::Right => left.dot(&right.t()),
        };
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let [_, before] = [(); 2].map(|()| random(rng, shape[0], shape[1]));
        let expected = [product.clone(), &product + bias, before + 2.0 * &product];
        assert_close(output, &expected[usize::from(start)], 2e-5, "product");
    });
}

#[test]
fn the_quadratic_loss_has_the_gradient_of_its_definition() {
    proptest!(seeded(20), |(columns in 1..9usize, seed in any::<u64>())| {
        let [targets, gradient, logits, curvature] = &run(&mut Cpu::default(), Kind::QuadraticLoss, [1, columns, 1], seed)[..] else { panic!() };
        let loss = |logits: Array2<f32>| {
            let shares = ndarray::Array1::from(softmax(logits));
            let divergence = -softmax(shares.clone()).iter().map(|share| share.ln()).sum::<f32>() / columns as f32;
            shares.dot(&(curvature.dot(&shares) - 2.0 * &targets.row(0))) + 0.7 * divergence
        };
        let slopes = (0..columns).map(|column| {
            let step = Array2::from_shape_fn((1, columns), |(_, at)| if at == column { 0.01 } else { 0.0 });
            (loss(logits + &step) - loss(logits - &step)) / 0.02
        });
        assert_close(gradient, &Vec::from_iter(slopes), 1e-3, "gradient");
    });
}

#[test]
fn cpu_apportions_counts_as_plain_code_does() {
    proptest!(seeded(100), |(shape in [1..150usize, 1..80, 1..150], seed in any::<u64>())| {
        let results = run(&mut Cpu::default(), Kind::Apportion, shape, seed);
        let [_, output, rows, columns] = &results[..] else { panic!() };
        let counts = counts(shape[0], shape[2]);
        assert_eq!(counts.transposed().transposed(), counts);
        let mut ratios = Array2::zeros((shape[0], shape[2]));
        for (column, entries) in counts.transposed().iter().enumerate() {
            for &NonZero { column: row, value } in entries {
                let mean = rows.row(row as usize).dot(&columns.row(column));
                ratios[[row as usize, column]] = if mean > 0.0 { value / mean } else { 0.0 };
            }
        }
        assert_close(output, &(ratios.dot(columns) * rows), 1e-4, "shares");
    });
}

#[test]
fn cpu_sparse_products_match_plain_code() {
    proptest!(seeded(100), |(shape in [1..150usize, 1..80, 1..150], seed in any::<u64>())| {
        let mut left = Array2::zeros((shape[0], shape[2]));
        for (row, entries) in counts(shape[0], shape[2]).iter().enumerate() {
            entries.iter().for_each(|at| left[[row, at.column as usize]] = at.value);
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let [_, before] = [(); 2].map(|()| random(rng, shape[0], shape[1]));
        for kind in [Kind::SparseProduct, Kind::TransposedProduct] {
            let [set, added] = [false, true].map(|adds| run(&mut Cpu::default(), kind(adds), shape, seed));
            let product = left.dot(&set[2]);
            assert_close(&set[1], &product, 1e-4, "product");
            assert_close(&added[1], &(&before + 2.0 * product), 1e-4, "sum");
        }
    });
}

#[test]
fn cpu_finds_the_nearest_points_as_plain_code_does() {
    proptest!(seeded(40), |(shape in [1..300usize, 1..80, 1..20], seed in any::<u64>())| {
        let results = run(&mut Cpu::default(), Kind::Nearest, shape, seed);
        let ([places, distances, points], probes) = (<[_; 3]>::try_from(results).unwrap(), probes(shape[0]));
        for (row, point) in (Nearest::GROUP..points.ncols()).enumerate() {
            let starts = probes.row(row / Nearest::GROUP).iter().map(|at| at.column as usize * Nearest::GROUP);
            let others = starts.flat_map(|start| start..points.ncols().min(start + Nearest::GROUP));
            let distance = |other| (&points.column(other) - &points.column(point)).pow2().sum();
            let mut found: Vec<_> = others.filter(|&at| at != point).map(|at| (at as f32, distance(at))).collect();
            found.sort_by(|a, b| a.1.total_cmp(&b.1));
            found.resize(shape[1], (0.0, f32::MAX));
            assert_eq!((places.row(row).to_vec(), distances.row(row).to_vec()), found.into_iter().unzip());
        }
    });
}

#[test]
fn every_gpu_operation_matches_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let gpu = RefCell::new(gpu);
    let norms = [Statistics::Batch { momentum: 0.9 }, Statistics::Running].map(Kind::Norm);
    let products =
        TRANSPOSES.into_iter().flat_map(|transpose| (0..3).map(move |start| Kind::Product(transpose, start)));
    let others = [Kind::Gather, Kind::ColumnSums, Kind::Dropout(0), Kind::SoftmaxLoss, Kind::Adam, Kind::Apportion];
    let clustering = [Kind::SparseProduct(false), Kind::TransposedProduct(true), Kind::Nearest];
    let of_bulk = [Kind::Dropout(3), Kind::Rectify(false), Kind::Rectify(true), Kind::QuadraticLoss];
    for kind in others.into_iter().chain(clustering).chain(of_bulk).chain(norms).chain(products) {
        let compare = |mut shape: [usize; 3], seed| {
            // Lavapipe cuts a long loop short, and no run has so many neighbours or cell types.
            if matches!(kind, Kind::Nearest | Kind::QuadraticLoss) {
                shape[1] = shape[1].min(140);
            }
            let on_gpu = run(&mut *gpu.borrow_mut(), kind, shape, seed);
            for (got, expected) in on_gpu.iter().zip(&run(&mut Cpu::default(), kind, shape, seed)) {
                assert_close(got, expected, 1e-4, &format!("{kind:?} of {shape:?}"));
            }
        };
        // Single values, one past each tile, and products both with and without slices.
        for shape in [[1, 1, 1], [65, 63, 17], [257, 9, 1025], [1027, 1029, 3]] {
            compare(shape, 1);
        }
        proptest!(seeded(8), |(shape in [1..300usize, 1..140usize, 1..300usize], seed in any::<u64>())| compare(shape, seed));
    }
}

#[test]
fn dropout_drops_its_share_and_keeps_the_mean() {
    let results = run(&mut Cpu::default(), Kind::Dropout(0), [300, 200, 1], 1);
    let ratios: Vec<_> =
        results[0].iter().zip(&results[1]).filter(|x| *x.0 != 0.0).map(|(before, after)| after / before).collect();
    let dropped = ratios.iter().filter(|&&ratio| ratio == 0.0).count() as f32 / ratios.len() as f32;
    assert_close(&[dropped, ratios.iter().sum::<f32>() / ratios.len() as f32], &[0.3, 1.0], 0.01, "dropout");
}

#[test]
fn a_table_may_exceed_one_gpu_buffer_but_a_matrix_may_not() {
    let Some(mut gpu) = gpu() else { return };
    let values = Arc::new(Array2::from_shape_fn((35_000, 1_000), |(row, _)| row as f32));
    let (table, output) = (gpu.table(values), gpu.zeros(4, 1_000));
    let mut program = gpu.compile(vec![Op::Gather(Gather { table, output, first: 0, count: 4 })]);
    let (mut steps, picks) = (Steps::new(4), [34_999, 0, 33_553, 33_554]);
    steps.push(0, 1.0)[..4].copy_from_slice(&picks);
    gpu.run(&mut program, &steps);
    assert_eq!(block_on(gpu.download(output)).unwrap().slice(s![.., 999]).to_vec(), picks.map(|pick| pick as f32));

    gpu.zeros(35_000, 1_000);
    assert!(matches!(block_on(gpu.download(output)), Err(GpuError::TooLarge(140))));
}
