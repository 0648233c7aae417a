//! The CPU's training loop allocates nothing. The counting allocator needs a test binary to itself.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::Array2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use unblend::compute::{Backend, Cpu};
use unblend::nn::{Sampler, Trainer};
use unblend::spatial::Settings;
use unblend::spatial::network::{Network, Tables};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn training_steps_allocate_nothing() {
    let settings = Settings { batch_size: 100, hidden_units: 200, ..Settings::default() };
    let (mut cpu, mut rng) = (Cpu::default(), ChaCha8Rng::seed_from_u64(1));
    let mut table = |columns, every| {
        cpu.table(Arc::new(Array2::from_shape_fn((300, columns), |(row, column)| {
            f32::from((row + column) % every == 0)
        })))
    };
    let tables = Tables { pseudospots: table(150, 1), fractions: table(5, 5), spots: table(150, 7) };
    let network = Network::new(&mut cpu, 150, 5, &settings, &mut rng);
    let program = network.adversarial(&mut cpu, tables, &settings);
    let mut trainer = Trainer::new(program, network.log, vec![Sampler::new(300), Sampler::new(300)], 100, rng);

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let mut allocations_in = async |mut steps| {
        let before = ALLOCATIONS.load(Relaxed);
        while steps > 0 {
            steps -= trainer.burst(&mut cpu, steps).await.unwrap().nrows();
        }
        ALLOCATIONS.load(Relaxed) - before
    };
    // Threads allocate as they start.
    pool.install(|| pollster::block_on(allocations_in(50)));
    assert_eq!(pool.install(|| pollster::block_on(allocations_in(100))), 0);
}
