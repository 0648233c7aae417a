//! Matrix Market triplets with their lists of features and barcodes, as 10x and GEO supply them.

use std::io::{BufRead, Read};

use super::choices::Chooser;
use super::contents::Contents;
use super::delimited::Rows;
use super::error::{unusable, within};
use super::features::{self, Feature};
use super::matrix::{BLOCK, Block, Blocks, MatrixSource, RowsAre};
use super::stream::Stream;
use super::table::side::Joined;
use super::{InputFile, Problem};
use crate::data::{genes, limits, text};

const MOST_LINE_BYTES: u64 = 1 << 16;
const MOST_COMMENT_LINES: usize = 10_000;

struct Lines {
    stream: Stream,
    line: Vec<u8>,
    number: u64,
}

impl Lines {
    /// The words of the next line that has any, or `None` at the end.
    fn next(&mut self) -> Result<Option<std::str::SplitAsciiWhitespace<'_>>, Problem> {
        for _ in 0..MOST_COMMENT_LINES {
            self.line.clear();
            if self.stream.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            let comment = self.number > 1 && self.line[0] == b'%';
            if !comment && !self.line.trim_ascii().is_empty() {
                return Ok(Some(str::from_utf8(&self.line).unwrap_or("?").split_ascii_whitespace()));
            }
        }
        Err(self.malformed())
    }

    fn malformed(&self) -> Problem {
        let line = text::excerpt(String::from_utf8_lossy(&self.line).trim());
        unusable!("line {} is not as Matrix Market requires: \"{line}\".", text::number(self.number))
    }
}

/// The lines after the header, and the rows, columns and entries that it promises.
fn read_header(file: &InputFile) -> Result<(Lines, [u64; 3]), Problem> {
    let mut lines = Lines { stream: file.stream()?, line: Vec::new(), number: 0 };
    let banner: Vec<_> = lines.next()?.into_iter().flatten().map(str::to_ascii_lowercase).collect();
    match Vec::from_iter(banner.iter().map(String::as_str))[..] {
        [_, "matrix", "coordinate", "integer" | "real" | "double", "general"] => {}
        [_, "matrix", ref rest @ ..] => {
            let kind = text::excerpt(&rest.join(" "));
            return Err(unusable!("it is a \"{kind}\" matrix, and counts are \"coordinate integer general\"."));
        }
        _ => return Err(lines.malformed()),
    }
    let sizes: Option<Vec<u64>> = lines.next()?.into_iter().flatten().map(|word| word.parse().ok()).collect();
    let sizes = sizes.and_then(|sizes| sizes.try_into().ok()).ok_or_else(|| lines.malformed())?;
    Ok((lines, sizes))
}

struct Triplets {
    file: InputFile,
    rows_are: RowsAre,
}

impl Triplets {
    fn block(&self, lines: &mut Lines, count: u64, done: f32) -> Result<Block, Problem> {
        let mut block = Block { triplets: Vec::with_capacity(count as usize), done };
        for _ in 0..count {
            let Some(mut words) = lines.next()? else {
                return Err(unusable!("it ends before all the entries that its header promises. Download it again."));
            };
            let mut place = || words.next()?.parse::<u32>().ok()?.checked_sub(1);
            match (place(), place(), words.next().and_then(|word| word.parse().ok())) {
                (Some(row), Some(column), Some(value)) => block.push(self.rows_are, row, column, value),
                _ => return Err(lines.malformed()),
            }
        }
        Ok(block)
    }
}

impl MatrixSource for Triplets {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        let (mut lines, [.., entries]) = read_header(&self.file)?;
        Ok(Box::new((0..entries).step_by(BLOCK).map(move |start| {
            let end = entries.min(start.saturating_add(BLOCK as u64));
            let block = self.block(&mut lines, end - start, end as f32 / entries as f32)?;
            // Reading to the end also makes gzip verify its checksum.
            if end == entries && lines.next()?.is_some() {
                return Err(unusable!("it has more entries than its header says."));
            }
            Ok(block)
        })))
    }
}

/// A list's rows, without the header line that some have.
fn fitted(rows: &[Vec<String>], wanted: u64) -> Option<&[Vec<String>]> {
    let extra = (rows.len() as u64).checked_sub(wanted).filter(|&extra| extra <= 1)?;
    Some(&rows[extra as usize..])
}

fn read_list(file: &InputFile, limit: u64) -> Result<Vec<Vec<String>>, Problem> {
    let from_r = file.read(|file| Ok(file.head(1_000)?))?.windows(6).any(|bytes| bytes == b"\n\"1\" \"");
    let delimiter = match () {
        () if file.plain_path().ends_with(".csv") => b',',
        () if from_r => b' ',
        () => b'\t',
    };
    let mut rows = file.read(|file| Rows::open(file, delimiter)?.collect(limit + 1))?;
    // R's write.table and write.csv put the row's number first.
    let numbered = |(row, number): (&Vec<String>, u64)| row.len() > 1 && row[0] == number.to_string();
    if rows.len() > 2 && (0..=2).any(|first| rows[1..].iter().zip(first..).all(numbered)) {
        rows.iter_mut().filter(|row| row.len() > 1).for_each(|row| drop(row.remove(0)));
    }
    Ok(rows)
}

fn feature(row: &[String]) -> Feature {
    match row {
        // Some lists have the symbol first.
        [name, id, ..] if genes::is_ensembl_id(id) => {
            Feature { id: id.clone(), name: name.clone(), ..Feature::default() }
        }
        // A table of genes may go on with numbers or flags.
        [id, name, rest @ ..]
            if name.parse::<f64>().is_err() && !["", "true", "false"].contains(&name.to_ascii_lowercase().as_str()) =>
        {
            Feature {
                id: id.clone(),
                name: name.clone(),
                // A third column is a 10x feature type only if it is one of theirs.
                kind: rest
                    .first()
                    .filter(|kind| kind.contains(' ') || ["Peaks", "Custom"].contains(&kind.as_str()))
                    .cloned()
                    .unwrap_or_default(),
                genome: String::new(),
            }
        }
        _ => Feature { id: row[0].clone(), name: row[0].clone(), ..Feature::default() },
    }
}

pub(super) fn read(
    file: &InputFile,
    [features, barcodes]: [Option<&InputFile>; 2],
    chooser: &mut Chooser,
) -> Result<Contents, Problem> {
    let (_, [rows, columns, _]) = read_header(file)?;
    within(rows.max(columns), limits::CELLS, "cells")?;
    let lacking = |list| unusable!("a Matrix Market file has no names of its own. Add its {list} beside it.");
    let features = features.ok_or_else(|| lacking("features.tsv or genes.tsv"))?;
    let barcodes = barcodes.ok_or_else(|| lacking("barcodes.tsv"))?;
    let (gene_rows, cell_rows) = (read_list(features, limits::GENES)?, read_list(barcodes, limits::CELLS)?);

    let fit = |rows_are: RowsAre| {
        let [cells, genes] = rows_are.order([rows, columns]);
        Some((rows_are, fitted(&cell_rows, cells)?, fitted(&gene_rows, genes)?))
    };
    let (rows_are, cells, genes) = fit(RowsAre::Genes).or(fit(RowsAre::Cells)).ok_or_else(|| {
        unusable!(
            "it is {} by {}, but {} has {} and {} has {}. Are these files of one sample?",
            text::number(rows),
            text::number(columns),
            features.name(),
            text::count(gene_rows.len(), "line"),
            barcodes.name(),
            text::number(cell_rows.len()),
        )
    })?;
    let mut contents = Contents {
        format: "Matrix Market",
        cells: cells.iter().map(|row| row[0].clone()).collect(),
        companions: vec![features.clone(), barcodes.clone()],
        ..Contents::default()
    };
    // A list of barcodes with a header may be a whole table of labels.
    if cell_rows.len() > cells.len() && cells.first().is_some_and(|row| row.len() > 1) {
        barcodes.read(|file| Joined::read(file, &contents.cells)?.add_to(&mut contents, file))?;
    }
    let matrix = Box::new(Triplets { file: file.clone(), rows_are });
    features::add_layer(&mut contents, genes.iter().map(|row| feature(row)).collect(), matrix, chooser)?;
    Ok(contents)
}
