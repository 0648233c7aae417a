//! R's dense matrices, and the Matrix package's sparse ones, streamed from the file.

use super::object::{Object, Span};
use crate::formats::Problem;
use crate::formats::error::unusable;
use crate::formats::matrix::{BLOCK, Block, Blocks, MatrixSource, RowStarts, RowsAre};

/// R goes column by column, and a column is a cell. So its columns are the *rows* of [`RowsAre`].
enum Layout {
    Dense { genes: usize },
    Compressed { starts: RowStarts, places: Span, rows_are: RowsAre },
    Triplets { cells: Span, genes: Span },
}

pub struct RMatrix {
    layout: Layout,
    values: Span,
    pub genes: usize,
    pub cells: usize,
}

impl RMatrix {
    /// `None` for a matrix with no values, as an unused slot has.
    pub fn open(object: &Object) -> Result<Option<Self>, Problem> {
        let class = object.class().filter(|_| object.span().is_none());
        let [genes, cells] = match object.numbers_at(&[if class.is_some() { "Dim" } else { "dim" }])?[..] {
            [genes, cells] => [genes as usize, cells as usize],
            _ => return class.map_or(Ok(None), |class| Err(unsupported(class))),
        };
        if genes == 0 || cells == 0 {
            return Ok(None);
        }
        let damaged = || unusable!("one of its matrices is damaged.");
        let slot = |name| object.get(name).and_then(Object::span).cloned().ok_or_else(damaged);
        let values = if class.is_some() { slot("x") } else { object.span().cloned().ok_or_else(damaged) }?;
        let beside_values =
            |name| slot(name).and_then(|span| (span.length == values.length).then_some(span).ok_or_else(damaged));
        let compressed = |places, rows_are: RowsAre| {
            let starts = object.numbers_at(&["p"])?.into_iter().map(|start| start as u64).collect();
            let starts = RowStarts::new(starts, rows_are.order([cells, genes])[0], values.length)?;
            Ok::<_, Problem>(Layout::Compressed { starts, places: beside_values(places)?, rows_are })
        };
        let layout = match class {
            None | Some("dgeMatrix") if (genes as u64).checked_mul(cells as u64) == Some(values.length) => {
                Layout::Dense { genes }
            }
            None | Some("dgeMatrix") => return Err(damaged()),
            Some("dgCMatrix") => compressed("i", RowsAre::Cells)?,
            Some("dgRMatrix") => compressed("j", RowsAre::Genes)?,
            Some("dgTMatrix") => Layout::Triplets { cells: beside_values("j")?, genes: beside_values("i")? },
            Some(class) => return Err(unsupported(class)),
        };
        Ok(Some(Self { layout, values, genes, cells }))
    }
}

fn unsupported(class: &str) -> Problem {
    let class = crate::data::text::excerpt(class);
    unusable!(
        "its counts are a {class}, which may lie in other files. In R, convert them with as(x, \"dgCMatrix\") and save again."
    )
}

/// An NA or negative index becomes one that is out of range.
fn index(number: f64) -> u32 {
    if number >= 0.0 { number as u32 } else { u32::MAX }
}

impl MatrixSource for RMatrix {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        let (mut values, length) = (self.values.open()?, self.values.length);
        let ranges = (0..length).step_by(BLOCK).map(move |start| (start, (length - start).min(BLOCK as u64) as usize));
        let empty =
            move |start, count| Block { done: (start + count as u64) as f32 / length as f32, ..Block::default() };
        Ok(match &self.layout {
            &Layout::Dense { genes } => Box::new(ranges.map(move |(start, count)| {
                let mut block = empty(start, count);
                block.push_dense(
                    RowsAre::Cells,
                    genes,
                    start,
                    values.next(count)?.into_iter().map(|value| value as f32),
                );
                Ok(block)
            })),
            Layout::Compressed { starts, places, rows_are } => {
                let mut places = places.open()?;
                Box::new(starts.ranges().map(move |range| {
                    let count = (range.end - range.start) as usize;
                    let places = Vec::from_iter(places.next(count)?.into_iter().map(index));
                    let values = Vec::from_iter(values.next(count)?.into_iter().map(|value| value as f32));
                    Ok(starts.block(*rows_are, range.start, &places, &values))
                }))
            }
            Layout::Triplets { cells, genes } => {
                let (mut cells, mut genes) = (cells.open()?, genes.open()?);
                Box::new(ranges.map(move |(start, count)| {
                    let mut block = empty(start, count);
                    for ((cell, gene), value) in
                        cells.next(count)?.into_iter().zip(genes.next(count)?).zip(values.next(count)?)
                    {
                        block.push(RowsAre::Cells, index(cell), index(gene), value as f32);
                    }
                    Ok(block)
                }))
            }
        })
    }
}
