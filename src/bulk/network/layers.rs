//! The encoder and the decoder.

use rand::Rng;

use crate::compute::{Backend, Matrix};
use crate::nn::{Dense, Graph, Parameter};

const HEADS: usize = 8;
const DROPOUT: f32 = 0.1;

/// In order: the first layer; the attention's value and output maps; the encoder's two; the decoder's two.
pub struct Layers([Dense; 7]);

impl Layers {
    pub fn new(backend: &mut impl Backend, (genes, types): (usize, usize), width: usize, rng: &mut impl Rng) -> Self {
        let width = width.next_power_of_two();
        let sizes = [genes, width, width, width, width / 4, width / 4, width / 2, types];
        Self(std::array::from_fn(|layer| Dense::new(backend, sizes[layer], sizes[layer + 1], rng)))
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.0.iter().flat_map(Dense::parameters).collect()
    }

    pub fn logits<B: Backend>(&self, graph: &mut Graph<B>, input: Matrix, is_training: bool) -> Matrix {
        let [first, values, joined, narrowed, encoded, decoded, last] = &self.0;
        let rectified = |graph: &mut Graph<B>, layer, input| {
            let output = graph.dense(layer, input);
            graph.relu(output)
        };
        let dropped =
            |graph: &mut Graph<B>, input, run| if is_training { graph.drop_runs(input, DROPOUT, run) } else { input };

        let hidden = rectified(graph, first, input);
        // A sample is a sequence of one, so each head attends to it fully, whatever its query and key would be.
        // Dropout on the attention then drops whole heads.
        let heads = graph.dense(values, hidden);
        let heads = dropped(graph, heads, heads.columns / HEADS);
        let attended = graph.dense(joined, heads);
        let hidden = graph.dense(narrowed, attended);
        let code = rectified(graph, encoded, hidden);
        let code = dropped(graph, code, 1);
        let hidden = rectified(graph, decoded, code);
        graph.dense(last, hidden)
    }
}
