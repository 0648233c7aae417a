//! The little that changes from one step of a program to the next.

/// Words before a step's picks: its place, seed, Adam correction and one of padding.
const HEADER: usize = 4;
/// WebGPU binds a buffer at multiples of 256 bytes.
const ALIGNMENT: usize = 64;

/// Up to [`Steps::CAPACITY`] steps, laid out as the shaders read them.
pub struct Steps {
    stride: usize,
    words: Vec<u32>,
}

impl Steps {
    pub const CAPACITY: usize = 128;

    /// Room for steps that each pick `picks` table rows.
    pub fn new(picks: usize) -> Self {
        let stride = (HEADER + picks).next_multiple_of(ALIGNMENT);
        Self { stride, words: Vec::with_capacity(stride * Self::CAPACITY) }
    }

    /// One step, for a program that neither gathers nor trains.
    pub fn single() -> Self {
        let mut steps = Self::new(0);
        steps.push(0, 1.0);
        steps
    }

    pub fn clear(&mut self) {
        self.words.clear();
    }

    /// Adds a step and returns its picks, to be filled in.
    pub fn push(&mut self, seed: u32, adam_correction: f32) -> &mut [u32] {
        let start = self.words.len();
        let place = start / self.stride;
        assert!(place < Self::CAPACITY, "too many steps for one run");
        self.words.extend([place as u32, seed, adam_correction.to_bits()]);
        self.words.resize(start + self.stride, 0);
        &mut self.words[start + HEADER..]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        self.words.chunks_exact(self.stride).map(|words| Step {
            place: words[0] as usize,
            seed: words[1],
            adam_correction: f32::from_bits(words[2]),
            picks: &words[HEADER..],
        })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub(super) fn stride_in_bytes(&self) -> u64 {
        (self.stride * size_of::<u32>()) as u64
    }
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub place: usize,
    pub seed: u32,
    pub adam_correction: f32,
    pub picks: &'a [u32],
}
