//! The domain-adversarial network and its three programs.

use ndarray::Array2;
use rand::Rng;

use super::Settings;
use crate::compute::{Backend, Matrix, Steps, Table};
use crate::nn::{Dense, Graph, Hidden, Mode, Parameter};

/// Columns of the loss log.
pub const FRACTION_LOSS: usize = 0;
pub const CONFUSION_LOSS: usize = 1;
pub const DOMAIN_LOSS: usize = 2;

pub struct Network {
    pub extractor: [Hidden; 2],
    pub fraction_head: Dense,
    pub domain_hidden: Hidden,
    pub domain_head: Dense,
    /// A row of losses for each step of the latest run.
    pub log: Matrix,
}

#[derive(Clone, Copy)]
pub struct Tables {
    pub pseudospots: Table,
    pub fractions: Table,
    pub spots: Table,
}

impl Network {
    pub fn new(
        backend: &mut impl Backend,
        genes: usize,
        types: usize,
        settings: &Settings,
        rng: &mut impl Rng,
    ) -> Self {
        let Settings { hidden_units, feature_units, domain_units, .. } = *settings;
        Self {
            extractor: [
                Hidden::new(backend, genes, hidden_units, rng),
                Hidden::new(backend, hidden_units, feature_units, rng),
            ],
            fraction_head: Dense::new(backend, feature_units, types, rng),
            domain_hidden: Hidden::new(backend, feature_units, domain_units, rng),
            domain_head: Dense::new(backend, domain_units, 2, rng),
            log: backend.zeros(Steps::CAPACITY, 3),
        }
    }

    /// The extractor's and the fraction head's.
    pub fn main_parameters(&self) -> Vec<Parameter> {
        [self.extractor[0].parameters(), self.extractor[1].parameters(), self.fraction_head.parameters()].concat()
    }

    pub fn domain_parameters(&self) -> Vec<Parameter> {
        [self.domain_hidden.parameters(), self.domain_head.parameters()].concat()
    }

    fn features<B: Backend>(&self, graph: &mut Graph<B>, input: Matrix, mode: Mode) -> Matrix {
        self.extractor.iter().fold(input, |input, layer| graph.hidden(layer, input, mode))
    }

    /// A batch of `rows` rows that starts with pseudospots, and its targets, zero after those.
    fn batch<B: Backend>(graph: &mut Graph<B>, tables: Tables, pseudospots: usize, rows: usize) -> (Matrix, Matrix) {
        let input = graph.sparse_input(rows, tables.pseudospots.columns);
        let targets = graph.backend.zeros(rows, tables.fractions.columns);
        graph.gather(tables.pseudospots, input, 0..pseudospots);
        graph.gather(tables.fractions, targets, 0..pseudospots);
        (input, targets)
    }

    /// A step picks one batch of pseudospots.
    pub fn pretraining<B: Backend>(&self, backend: &mut B, tables: Tables, settings: &Settings) -> B::Program {
        let mut graph = Graph::new(backend);
        let (input, targets) = Self::batch(&mut graph, tables, settings.batch_size, settings.batch_size);
        let features = self.features(&mut graph, input, Mode::Train);
        let logits = graph.dense(&self.fraction_head, features);
        let loss = graph.softmax_loss(logits, targets, 1.0, (self.log, FRACTION_LOSS));
        graph.minimise(&[loss], &self.main_parameters(), settings.learning_rate as f32);
        graph.compile()
    }

    /// A step picks one batch of pseudospots, then one of spots.
    pub fn adversarial<B: Backend>(&self, backend: &mut B, tables: Tables, settings: &Settings) -> B::Program {
        let (batch, rate) = (settings.batch_size, settings.learning_rate as f32);
        let [true_domains, swapped_domains] = [0, 1].map(|swap| {
            let one_hot = |(row, column)| f32::from(u8::from(column == (row / batch) ^ swap));
            backend.upload(Array2::from_shape_fn((2 * batch, 2), one_hot).view())
        });
        let mut graph = Graph::new(backend);
        let (input, targets) = Self::batch(&mut graph, tables, batch, 2 * batch);
        graph.gather(tables.spots, input, batch..2 * batch);
        let domain_logits = |graph: &mut Graph<B>, hidden| {
            let dropped = graph.dropout(hidden, settings.dropout as f32);
            graph.dense(&self.domain_head, dropped)
        };

        // The extractor learns to predict fractions while misleading the domain head.
        let features = self.features(&mut graph, input, Mode::Train);
        let logits = graph.dense(&self.fraction_head, features);
        let divergence = graph.softmax_loss(logits, targets, 1.0, (self.log, FRACTION_LOSS));
        let mut hidden = graph.hidden(&self.domain_hidden, features, Mode::Train);
        let logits = domain_logits(&mut graph, hidden);
        let confusion = graph.softmax_loss(logits, swapped_domains, settings.alpha as f32, (self.log, CONFUSION_LOSS));
        graph.minimise(&[divergence, confusion], &self.main_parameters(), rate);

        // The domain head learns to tell spots from pseudospots.
        if settings.rerun_extractor {
            let features = self.features(&mut graph, input, Mode::Repeat);
            hidden = graph.hidden(&self.domain_hidden, features, Mode::Repeat);
        }
        let logits = domain_logits(&mut graph, hidden);
        let mistakes = graph.softmax_loss(logits, true_domains, 1.0, (self.log, DOMAIN_LOSS));
        graph.minimise(&[mistakes], &self.domain_parameters(), rate * settings.alpha_lr as f32);
        graph.compile()
    }

    /// As [`Self::prediction`], for the extractor's features, normalised over these rows alone.
    pub fn embedding<B: Backend>(&self, backend: &mut B, rows: usize) -> (B::Program, Matrix, Matrix) {
        let mut graph = Graph::new(backend);
        let input = graph.sparse_input(rows, self.extractor[0].weights.values.rows);
        let features = self.features(&mut graph, input, Mode::Repeat);
        (graph.compile(), input, features)
    }

    /// The program, the input to write and the fraction logits to read.
    pub fn prediction<B: Backend>(&self, backend: &mut B, rows: usize) -> (B::Program, Matrix, Matrix) {
        let mut graph = Graph::new(backend);
        let input = graph.sparse_input(rows, self.extractor[0].weights.values.rows);
        let features = self.features(&mut graph, input, Mode::Predict);
        let logits = graph.dense(&self.fraction_head, features);
        (graph.compile(), input, logits)
    }
}
