//! Builds the operations of one step, and differentiates them in reverse.

use std::collections::{HashMap, HashSet};

use super::{Dense, Hidden, Parameter};
use crate::compute::{
    Adam, Backend, ColumnSums, Dropout, Gather, Matrix, NormElu, NormEluGradient, Op, Product, QuadraticLoss, Rectify,
    SoftmaxLoss, Start, Statistics, Table, Transpose,
};

pub(super) const ADAM_DECAYS: [f32; 2] = [0.9, 0.999];
const ADAM_EPSILON: f32 = 1e-7;
const NORM_MOMENTUM: f32 = 0.99;
pub const NORM_EPSILON: f32 = 1e-3;

/// Which statistics batch norm uses.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    /// The batch's, which also move the running ones.
    Train,
    /// The batch's, for a batch that the running ones have already seen.
    Repeat,
    Predict,
}

/// A loss, held as its gradient with respect to the logits.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    logits: Matrix,
    gradient: Matrix,
}

#[derive(Clone, Copy)]
enum Node {
    Linear { op: Product, weights: Parameter, bias: Option<Parameter> },
    NormElu { op: NormElu, affine: Parameter },
    Dropout(Dropout),
    Rectify(Rectify),
}

impl Node {
    fn input_and_output(&self) -> (Matrix, Matrix) {
        match self {
            Self::Linear { op, .. } => (op.left, op.output),
            Self::NormElu { op, .. } => (op.input, op.output),
            Self::Dropout(op) => (op.input, op.output),
            Self::Rectify(op) => (op.input, op.output),
        }
    }

    fn uses(&self, parameter: &Parameter) -> bool {
        match self {
            Self::Linear { weights, bias, .. } => weights == parameter || bias.as_ref() == Some(parameter),
            Self::NormElu { affine, .. } => affine == parameter,
            Self::Dropout(_) | Self::Rectify(_) => false,
        }
    }
}

pub struct Graph<'a, B> {
    pub backend: &'a mut B,
    ops: Vec<Op>,
    tape: Vec<Node>,
    sparse: HashSet<Matrix>,
    dropouts: u32,
}

impl<'a, B: Backend> Graph<'a, B> {
    pub fn new(backend: &'a mut B) -> Self {
        Self { backend, ops: Vec::new(), tape: Vec::new(), sparse: HashSet::new(), dropouts: 0 }
    }

    pub fn compile(self) -> B::Program {
        self.backend.compile(self.ops)
    }

    /// A matrix for a network's input, whose zeros are worth skipping.
    pub fn sparse_input(&mut self, rows: usize, columns: usize) -> Matrix {
        let input = self.backend.zeros(rows, columns);
        self.sparse.insert(input);
        input
    }

    /// Fills some rows of `output` with the table rows that each step picks for them.
    pub fn gather(&mut self, table: Table, output: Matrix, rows: std::ops::Range<usize>) {
        self.ops.push(Op::Gather(Gather { table, output, first: rows.start, count: rows.len() }));
    }

    fn linear(&mut self, input: Matrix, weights: Parameter, bias: Option<Parameter>) -> Matrix {
        let output = self.backend.zeros(input.rows, weights.values.columns);
        let op = Product {
            start: bias.map_or(Start::Zero, |bias| Start::Bias(bias.values)),
            sparse_left: self.sparse.contains(&input),
            ..Product::new(input, weights.values, output)
        };
        self.ops.push(Op::Product(op));
        self.tape.push(Node::Linear { op, weights, bias });
        output
    }

    pub fn dense(&mut self, layer: &Dense, input: Matrix) -> Matrix {
        self.linear(input, layer.weights, Some(layer.bias))
    }

    pub fn hidden(&mut self, layer: &Hidden, input: Matrix, mode: Mode) -> Matrix {
        let input = self.linear(input, layer.weights, None);
        let op = NormElu {
            input,
            output: self.like(input),
            affine: layer.affine.values,
            running: layer.running,
            applied: self.like(layer.running),
            statistics: match mode {
                Mode::Train => Statistics::Batch { momentum: NORM_MOMENTUM },
                Mode::Repeat => Statistics::Batch { momentum: 1.0 },
                Mode::Predict => Statistics::Running,
            },
            epsilon: NORM_EPSILON,
        };
        self.ops.push(Op::NormElu(op));
        self.tape.push(Node::NormElu { op, affine: layer.affine });
        op.output
    }

    pub fn relu(&mut self, input: Matrix) -> Matrix {
        let op = Rectify { input, output: self.like(input), is_backward: false };
        self.ops.push(Op::Rectify(op));
        self.tape.push(Node::Rectify(op));
        op.output
    }

    pub fn dropout(&mut self, input: Matrix, rate: f32) -> Matrix {
        self.drop_runs(input, rate, 1)
    }

    /// Drops whole runs of columns. Their `length` is a power of two that divides the width.
    pub fn drop_runs(&mut self, input: Matrix, rate: f32, length: usize) -> Matrix {
        let op = Dropout { input, output: self.like(input), rate, run_bits: length.ilog2(), salt: self.dropouts };
        self.dropouts += 1;
        self.ops.push(Op::Dropout(op));
        self.tape.push(Node::Dropout(op));
        op.output
    }

    /// `weight` x the mean KL divergence of `softmax(logits)` from `targets`. The unweighted mean
    /// goes to a column of the log.
    pub fn softmax_loss(&mut self, logits: Matrix, targets: Matrix, weight: f32, log: (Matrix, usize)) -> Loss {
        let (gradient, (log, log_column)) = (self.like(logits), log);
        self.ops.push(Op::SoftmaxLoss(SoftmaxLoss { logits, targets, gradient, weight, log, log_column }));
        Loss { logits, gradient }
    }

    /// As [`QuadraticLoss`] defines it.
    pub fn quadratic_loss(&mut self, logits: Matrix, targets: Matrix, curvature: Matrix, evenness: f32) -> Loss {
        let gradient = self.like(logits);
        self.ops.push(Op::QuadraticLoss(QuadraticLoss { logits, targets, curvature, evenness, gradient }));
        Loss { logits, gradient }
    }

    /// One update of `trained` against the sum of the losses, by an Adam optimiser of its own.
    pub fn minimise(&mut self, losses: &[Loss], trained: &[Parameter], rate: f32) {
        self.differentiate(losses, trained);
        for &Parameter { values, gradient } in trained {
            let (mean, square) = (self.like(values), self.like(values));
            self.ops.push(Op::Adam(Adam {
                values,
                gradient,
                mean,
                square,
                rate,
                decays: ADAM_DECAYS,
                epsilon: ADAM_EPSILON,
            }));
        }
    }

    /// Emits only the gradients that lie between a loss and a trained parameter.
    fn differentiate(&mut self, losses: &[Loss], trained: &[Parameter]) {
        let mut affected = HashSet::new();
        for node in &self.tape {
            let (input, output) = node.input_and_output();
            if affected.contains(&input) || trained.iter().any(|parameter| node.uses(parameter)) {
                affected.insert(output);
            }
        }

        let mut gradients: HashMap<_, _> = losses.iter().map(|loss| (loss.logits, loss.gradient)).collect();
        for node in self.tape.clone().into_iter().rev() {
            let (input, output) = node.input_and_output();
            let Some(&gradient) = gradients.get(&output) else { continue };
            let earlier = gradients.get(&input).copied();
            assert!(earlier.is_none() || matches!(node, Node::Linear { .. }), "only dense layers share an input");
            let input_gradient = match node {
                Node::Linear { op, weights, bias } => {
                    if trained.contains(&weights) {
                        self.ops.push(Op::Product(Product {
                            transpose: Transpose::Left,
                            sparse_left: op.sparse_left,
                            ..Product::new(input, gradient, weights.gradient)
                        }));
                    }
                    if let Some(bias) = bias.filter(|bias| trained.contains(bias)) {
                        self.ops.push(Op::ColumnSums(ColumnSums { input: gradient, output: bias.gradient }));
                    }
                    if !affected.contains(&input) {
                        continue;
                    }
                    let sum = earlier.unwrap_or_else(|| self.like(input));
                    self.ops.push(Op::Product(Product {
                        transpose: Transpose::Right,
                        start: if earlier.is_some() { Start::Output } else { Start::Zero },
                        ..Product::new(gradient, weights.values, sum)
                    }));
                    sum
                }
                Node::NormElu { op, affine } => {
                    let op = NormEluGradient { forward: op, gradient, affine_gradient: affine.gradient };
                    self.ops.push(Op::NormEluGradient(op));
                    gradient
                }
                Node::Rectify(_) => {
                    self.ops.push(Op::Rectify(Rectify { input, output: gradient, is_backward: true }));
                    gradient
                }
                Node::Dropout(op) => {
                    let output = self.like(input);
                    self.ops.push(Op::Dropout(Dropout { input: gradient, output, ..op }));
                    output
                }
            };
            if affected.contains(&input) {
                gradients.insert(input, input_gradient);
            }
        }
    }

    fn like(&mut self, matrix: Matrix) -> Matrix {
        self.backend.zeros(matrix.rows, matrix.columns)
    }
}
