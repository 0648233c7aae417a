//! The sizes beyond which input is refused. `docs/formats.md` states them.

const IN_BROWSER: bool = cfg!(target_arch = "wasm32");

/// Cells or spots in one file.
pub const CELLS: u64 = 12_000_000;
pub const GENES: u64 = 500_000;
/// Bytes of one input's counts held in memory: four for each non-zero count, and eight for any other value.
pub const HELD_BYTES: u64 = if IN_BROWSER { 2_000_000_000 } else { 32_000_000_000 };
/// Those, and the copies of them that writing a file takes.
pub const WORKING_BYTES: u64 = if IN_BROWSER { 2_800_000_000 } else { 5 * HELD_BYTES };
/// Values in the tables of pseudospots and spots, at four bytes each.
pub const TRAINING_VALUES: u64 = if IN_BROWSER { 300_000_000 } else { 2_000_000_000 };
/// Bytes of anything that has to be read whole, such as a list of names or an image.
pub const WHOLE_BYTES: u64 = 1_000_000_000;
/// Distinct values of a column that is offered as labels.
pub const LABELS: usize = 1_000;
/// Cell types that `auto` takes.
pub const AUTO_TYPES: usize = 200;
/// Spots times types, for `auto`, which also holds two ends of an interval for each.
pub const AUTO_FRACTIONS: u64 = if IN_BROWSER { 30_000_000 } else { 500_000_000 };
/// Cell types that Bulk takes.
pub const BULK_TYPES: usize = 100;
/// Samples in one cohort.
pub const COHORT_SAMPLES: usize = 20_000;
/// Samples times shared genes, at twelve bytes each while they are read.
pub const COHORT_VALUES: u64 = if IN_BROWSER { 150_000_000 } else { 1_000_000_000 };
/// Bytes of input files that a project may hold.
pub const PROJECT_INPUT_BYTES: u64 = 500_000_000;
/// Bytes of a whole project, unpacked.
pub const PROJECT_BYTES: u64 = if IN_BROWSER { 1_200_000_000 } else { 20_000_000_000 };
/// Slides in one run.
pub const SLIDES: usize = 200;
/// Files or lanes in one set of cells.
pub const SAMPLES: usize = 200;
/// Pixels along one side of a tissue image.
pub const IMAGE_SIDE: u32 = 8_192;
