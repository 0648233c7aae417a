//! One opened input, whatever its format.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use ndarray::Array2;

use super::choices::Chooser;
use super::contents::{Contents, Layer};
use super::error::{unusable, within};
use super::matrix::{MatrixSource, Rearranged};
use super::values::{MOST_LOGGED, Sample, Scale};
use super::{Annotations, Choice, InputFile, Problem, ReadError, Topic, ValueKind};
use crate::data::genes::GeneNames;
use crate::data::{Labels, Positions, TissueImage, Triplet, limits, text};

pub struct Dataset {
    /// The path of the file that holds the matrix.
    pub name: String,
    pub format: &'static str,
    /// Distinct names, in the file's order.
    pub cells: Vec<String>,
    pub genes: GeneNames,
    pub values: ValueKind,
    pub annotations: Annotations,
    pub image: Option<TissueImage>,
    pub choices: Vec<Choice>,
    /// All that was repaired or left out.
    pub notes: Vec<String>,
    /// Every file that was read.
    pub files: Vec<InputFile>,
    matrix: Box<dyn MatrixSource>,
    scale: Scale,
}

impl Dataset {
    pub(super) fn new(file: &InputFile, contents: Contents, chooser: &mut Chooser) -> Result<Self, Problem> {
        let Contents { format, mut cells, layers, mut annotations, image, unreadable, mut notes, companions } =
            contents;
        within(cells.len() as u64, limits::CELLS, "cells")?;
        if let Some(problem) = unreadable.into_iter().next() {
            if layers.is_empty() {
                return Err(problem);
            }
            notes.push(format!("One of its matrices cannot be used: {problem}"));
        }
        let (Layer { genes, matrix, .. }, sample) = choose_layer(layers, chooser, &mut notes)?;
        within(genes.names.len() as u64, limits::GENES, "genes")?;
        if cells.is_empty() || genes.names.is_empty() || sample.is_empty() {
            return Err(unusable!("its matrix holds no counts."));
        }
        let values = sample.kind();
        let scale = choose_scale(&sample, chooser, &mut notes)?;
        make_distinct(&mut cells, &mut notes);
        annotations.merge_spellings(&mut notes);
        Ok(Self {
            name: file.path.clone(),
            format,
            cells,
            genes,
            values,
            annotations,
            image,
            choices: Vec::new(),
            notes,
            files: [file.clone()].into_iter().chain(companions).collect(),
            matrix,
            scale,
        })
    }

    /// Counts that are already in memory, cells by genes.
    pub fn simulated(name: &str, cells: Vec<String>, genes: Vec<String>, counts: Array2<f32>) -> Self {
        Self {
            name: name.into(),
            format: "simulated",
            cells,
            genes: GeneNames { names: genes, ids: None },
            values: ValueKind::Counts,
            annotations: Annotations::default(),
            image: None,
            choices: Vec::new(),
            notes: Vec::new(),
            files: Vec::new(),
            matrix: Box::new(counts),
            scale: Scale::Linear,
        }
    }

    pub fn with_labels(mut self, column: &str, labels: &Labels) -> Self {
        self.annotations.add_text(column, labels.iter());
        self
    }

    pub fn with_positions(mut self, positions: Positions, image: TissueImage) -> Self {
        self.annotations.positions = Some(positions);
        Self { image: Some(image), ..self }
    }

    /// With a cell for each of `names`. `groups` says which of those each present cell is part of, if any.
    pub(super) fn summed(self, groups: Vec<Option<u32>>, names: Vec<String>) -> Self {
        let annotations = self.annotations.summed(&groups, names.len());
        let genes = (0..self.genes.names.len() as u32).map(Some).collect();
        let matrix = Box::new(Rearranged { matrix: self.matrix, cells: Some(groups), genes });
        Self { cells: names, annotations, matrix, ..self }
    }

    pub fn error(&self, problem: Problem) -> ReadError {
        problem.in_file(&self.name)
    }

    /// The values as they are stored, a block at a time, each with the share read so far.
    pub fn stored_blocks(&self) -> Result<impl Iterator<Item = Result<(Vec<Triplet>, f32), ReadError>>, ReadError> {
        let blocks = self.matrix.blocks().map_err(|problem| self.error(problem))?;
        Ok(blocks.map(|block| {
            let block = block.map_err(|problem| self.error(problem))?;
            let (cells, genes) = (self.cells.len() as u32, self.genes.names.len() as u32);
            if !block.triplets.iter().fold(true, |all, at| all & (at.cell < cells) & (at.gene < genes)) {
                return Err(self.error(unusable!("its matrix is damaged: a value lies outside its rows or columns.")));
            }
            Ok((block.triplets, block.done))
        }))
    }

    /// As [`Self::stored_blocks`], with any log undone and every value checked to be a possible count.
    pub fn count_blocks(&self) -> Result<impl Iterator<Item = Result<(Vec<Triplet>, f32), ReadError>>, ReadError> {
        self.check_values()?;
        Ok(self.stored_blocks()?.map(|block| {
            let (mut triplets, done) = block?;
            if self.scale == Scale::Linear && triplets.iter().fold(true, |all, at| all & is_count(at.value)) {
                return Ok((triplets, done));
            }
            for Triplet { cell, gene, value } in &mut triplets {
                let stored = std::mem::replace(value, self.scale.undo(*value));
                let is_out_of_scale = self.scale != Scale::Linear && stored > MOST_LOGGED;
                if is_out_of_scale || !is_count(*value) {
                    let (gene, cell) = (&self.genes.names[*gene as usize], &self.cells[*cell as usize]);
                    let (gene, cell) = (text::excerpt(gene), text::excerpt(cell));
                    let what =
                        if is_out_of_scale { "a logged value. If that is no gene, remove it" } else { "a count" };
                    return Err(self.error(unusable!("{gene} in {cell} is {stored}, which cannot be {what}.")));
                }
            }
            triplets.retain(|at| at.value != 0.0);
            Ok((triplets, done))
        }))
    }

    pub fn check_values(&self) -> Result<(), ReadError> {
        if self.values == ValueKind::Scaled {
            return Err(self.error(unusable!(
                "its values are scaled (some are negative), and counts cannot be recovered from them. \
                 Use a file or layer with the raw counts."
            )));
        }
        Ok(())
    }
}

#[inline]
fn is_count(value: f32) -> bool {
    (0.0..1e30).contains(&value)
}

/// Proposes the first layer of the kind nearest to counts.
fn choose_layer(
    mut layers: Vec<Layer>,
    chooser: &mut Chooser,
    notes: &mut Vec<String>,
) -> Result<(Layer, Sample), Problem> {
    if layers.is_empty() {
        return Err(unusable!("it holds no expression matrix."));
    }
    layers.sort_by_key(Layer::is_last_resort);
    let mut samples = Vec::new();
    let chosen = chooser.pick(Topic::Layer, layers.iter().map(|layer| layer.name.clone()).collect(), || {
        let rank = |sample: &Sample| (sample.is_empty(), sample.kind());
        for layer in layers.iter().filter(|layer| layer.is_last_resort() == layers[0].is_last_resort()) {
            samples.push(Sample::of(&*layer.matrix)?);
            if samples.last().map(rank) == Some((false, ValueKind::Counts)) {
                break;
            }
        }
        Ok((0..samples.len()).min_by_key(|&index| rank(&samples[index])))
    })?;
    if layers.len() > 1 {
        notes.push(format!("Of its {} matrices, \"{}\" is used.", layers.len(), text::excerpt(&layers[chosen].name)));
    }
    let layer = layers.swap_remove(chosen);
    let sample = if chosen < samples.len() { samples.swap_remove(chosen) } else { Sample::of(&*layer.matrix)? };
    Ok((layer, sample))
}

fn choose_scale(sample: &Sample, chooser: &mut Chooser, notes: &mut Vec<String>) -> Result<Scale, Problem> {
    let recognised = match sample.kind() {
        ValueKind::Counts | ValueKind::Scaled => return Ok(Scale::Linear),
        ValueKind::Linear => Some(Scale::Linear),
        ValueKind::Log if sample.has_plain_logs() => {
            notes.push(
                "Its values are logged, and some are negative. They are taken for log2(x), and the log is undone."
                    .into(),
            );
            return Ok(Scale::PlainLog2);
        }
        ValueKind::Log => {
            sample.scale().or_else(|| sample.looks_like_bulk_log2().then_some(Scale::Log(std::f64::consts::LN_2)))
        }
    };
    let options = Scale::NAMED.map(|(name, _)| name.to_owned()).to_vec();
    let propose = || Ok(Scale::NAMED.iter().position(|&(_, scale)| Some(scale) == recognised));
    let (name, scale) = Scale::NAMED[chooser.pick(Topic::Values, options, propose)?];
    if chooser.asked.last().is_some_and(|choice| choice.chosen.is_some()) {
        notes.push(match scale {
            Scale::Linear => "Its values are not whole numbers. They are used as they are.".into(),
            _ => format!("Its values are logged, as {name}(1 + x). The log is undone."),
        });
    }
    Ok(scale)
}

/// The second cell of a name becomes "name #2".
fn make_distinct(cells: &mut [String], notes: &mut Vec<String>) {
    let mut seen = HashSet::with_capacity(cells.len());
    let repeats: Vec<_> = (0..cells.len()).filter(|&cell| !seen.insert(cells[cell].as_str())).collect();
    let mut copies = HashMap::new();
    let mut rename = |cell: usize| {
        let copy = copies.entry(&cells[cell]).or_insert(1);
        loop {
            *copy += 1;
            let name = format!("{} #{copy}", cells[cell]);
            if !seen.contains(name.as_str()) {
                return name;
            }
        }
    };
    let renamed: Vec<_> = repeats.iter().map(|&cell| rename(cell)).collect();
    if !renamed.is_empty() {
        let (count, examples) = (text::count(renamed.len(), "repeated name"), text::some_of(&renamed, 3));
        notes.push(format!("{count} of cells or spots got a number: {examples}."));
    }
    repeats.into_iter().zip(renamed).for_each(|(cell, name)| cells[cell] = name);
}
