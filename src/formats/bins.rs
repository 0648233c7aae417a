//! Visium HD's square bins: the sizes that Space Ranger writes side by side, and larger ones summed from them.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::choices::Chooser;
use super::{Dataset, InputFile, Problem, Topic};
use crate::data::text;

/// In µm, as are all sizes here. About one cell.
const USUAL: u32 = 8;
const OFFERED: [u32; 6] = [8, 16, 24, 32, 48, 64];

/// A path within a folder such as `square_008um`: what comes before its size, the size, and what comes after.
fn sized(path: &str) -> Option<(&str, u32, &str)> {
    let (before, rest) = path.rsplit_once("square_")?;
    let (size, after) = rest.split_once("um")?;
    Some((before, size.parse().ok().filter(|&size| size > 0)?, after))
}

/// The part of a path that says this size, in place of one that says another.
pub fn with_bin_size(part: &str, size: &str) -> String {
    sized(part).map_or(part.into(), |(before, _, after)| format!("{before}square_{size:0>3}um{after}"))
}

/// One sample's matrices by size, if it is among several.
fn sizes_of<'a>(sample: &InputFile, samples: &'a [InputFile]) -> Vec<(u32, &'a InputFile)> {
    let own = sized(&sample.path).map(|(before, _, after)| (before, after));
    let size =
        |file: &InputFile| sized(&file.path).filter(|other| own == Some((other.0, other.2))).map(|other| other.1);
    samples.iter().filter_map(|file| Some((size(file)?, file))).collect()
}

/// Whether this is the matrix that stands for its sample.
pub(super) fn is_usual(sample: &InputFile, samples: &[InputFile]) -> bool {
    let usual = sizes_of(sample, samples).into_iter().min_by_key(|&(size, _)| (size < USUAL, size.abs_diff(USUAL)));
    usual.is_none_or(|(_, file)| file.path == sample.path)
}

/// The matrix of the largest bins that make up the wanted size.
pub(super) fn source<'a>(sample: &'a InputFile, samples: &'a [InputFile], wanted: Option<&String>) -> &'a InputFile {
    let wanted = wanted.and_then(|size| size.parse::<u32>().ok());
    let fitting = sizes_of(sample, samples).into_iter().filter(|at| wanted.is_some_and(|wanted| wanted % at.0 == 0));
    fitting.max_by_key(|&(size, _)| size).map_or(sample, |(_, file)| file)
}

/// A name such as `s_008um_00301_00321-1`, with whatever other programs have put around it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bin<'a> {
    around: [&'a str; 2],
    size: u32,
    place: [u32; 2],
}

impl<'a> Bin<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let (start, rest) = name.split_once("um_")?;
        let ((before, size), (row, rest)) = (start.rsplit_once("s_")?, rest.split_once('_')?);
        let (column, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let size = size.parse().ok().filter(|&size| size > 0)?;
        Some(Self { around: [before, after], size, place: [row.parse().ok()?, column.parse().ok()?] })
    }

    fn within(self, size: u32) -> Self {
        Self { size, place: self.place.map(|step| step / (size / self.size)), ..self }
    }

    fn name(self) -> String {
        let Self { around: [before, after], size, place: [row, column] } = self;
        format!("{before}s_{size:03}um_{row:05}_{column:05}{after}")
    }
}

/// Asks for a size if the spots are bins, and sums them to it. `file` is the one of `samples` that was read.
pub(super) fn resize(
    mut dataset: Dataset,
    file: &InputFile,
    samples: &[InputFile],
    chooser: &mut Chooser,
) -> Result<Dataset, Problem> {
    let bins: Option<Vec<_>> = dataset.cells.iter().map(|name| Bin::parse(name)).collect();
    let bins = bins.filter(|bins| bins.iter().all(|bin| bin.size == bins[0].size));
    let Some(own) = bins.as_ref().map(|bins| bins[0].size).or(sized(&file.path).map(|path| path.1)) else {
        return Ok(dataset);
    };
    let mut sizes = BTreeSet::from_iter(sizes_of(file, samples).into_iter().map(|(size, _)| size).chain([own]));
    let summed = OFFERED.map(|size| (bins.is_some() && sizes.iter().any(|part| size % part == 0)).then_some(size));
    sizes.extend(summed.into_iter().flatten());
    let sizes = Vec::from_iter(sizes);
    let propose = || Ok(sizes.iter().position(|&size| size == own));
    let size = sizes[chooser.pick(Topic::BinSize, sizes.iter().map(u32::to_string).collect(), propose)?];
    let Some(bins) = bins.filter(|_| size != own) else { return Ok(dataset) };
    if size % own != 0 {
        return Err(Problem::Unusable(format!("its bins are of {own} µm, whatever its folder is called.")));
    }

    let (mut places, mut names, annotations) = (HashMap::default(), Vec::new(), &dataset.annotations);
    let mut place_of = |bin| {
        *places.entry(Bin::within(bin, size)).or_insert_with_key(|larger| {
            names.push(larger.name());
            names.len() as u32 - 1
        })
    };
    let is_used = |spot| annotations.is_on_tissue(spot) && annotations.is_in_section(spot);
    let groups = Vec::from_iter(bins.iter().enumerate().map(|(spot, &bin)| is_used(spot).then(|| place_of(bin))));
    if names.is_empty() {
        return Err(Problem::Unusable("no bin is on the tissue.".into()));
    }
    let parts = text::count(groups.iter().flatten().count(), "bin");
    dataset.notes.push(format!("Its {parts} of {own} µm on the tissue are summed into bins of {size} µm."));
    Ok(dataset.summed(groups, names))
}

#[cfg(test)]
mod tests {
    use super::Bin;

    #[test]
    fn a_larger_bin_has_the_name_that_space_ranger_gives_it() {
        let larger = |name| Bin::parse(name).map(|bin| bin.within(16).name());
        assert_eq!(larger("s_008um_00301_00320-1").unwrap(), "s_016um_00150_00160-1");
        assert_eq!(larger("mus_s_002um_00015_00016_b").unwrap(), "mus_s_016um_00001_00002_b");
        assert_eq!(["AAAC-1", "s_000um_1_1", "s_008um_1_"].map(larger), [None, None, None]);
    }
}
