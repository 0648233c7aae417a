//! What a setup makes of the pooled cells: their lanes, batches, given labels and marker genes.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::data::{Labels, MarkerSet, text};
use crate::formats::{self, LabelColumn};
use crate::jobs::cells::Pool;
use crate::jobs::{CellSetup, JobError, Session};
use crate::prepare::Treatment;

/// Shorter runs of A, C, G, T and N in a name are taken for words.
const SHORTEST_BARCODE: usize = 8;
/// A single lane of cells, on a plate or in droplets, is not this small on average.
const SMALLEST_LANE: usize = 100;
const FEWEST_MARKERS: usize = 2;

/// Lists by cell follow the rows of the pool's counts.
pub(super) struct CellPlan {
    pub pool: Rc<Pool>,
    pub lanes: Labels,
    pub batches: Vec<u16>,
    /// The column of given labels, and what becomes of each.
    pub given: Option<(Labels, Vec<Treatment>)>,
    pub marker_lists: Option<Vec<MarkerSet>>,
    /// The user's file, and its genes.
    pub stem_markers: Option<(String, Vec<String>)>,
    pub notes: Vec<String>,
}

impl Pool {
    fn by_row<'a>(&'a self, labels: &'a Labels) -> impl Iterator<Item = Option<&'a str>> {
        (0..self.counts.cells()).map(|row| labels.name(self.counts.origin(row)))
    }

    /// Places among the genes of those of `symbols` that the cells have.
    pub fn find_genes(&self, symbols: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        symbols
            .into_iter()
            .filter_map(|symbol| self.genes.find(symbol.as_ref()))
            .filter(|&gene| seen.insert(gene))
            .collect()
    }

    /// Cells of different samples or batches shared no droplet. Within those, a column or the names may tell lanes apart.
    fn lanes(&self, setup: &CellSetup) -> Result<Labels, JobError> {
        let (affixes, several) = (self.name_affixes(), self.samples.len() > 1);
        let mut parts = Vec::from_iter(several.then_some(&self.sources));
        match &setup.lane {
            Some(name) => parts.push(self.column(name)?),
            None => {
                let [lanes, batches] = [LabelColumn::likely_lanes, LabelColumn::likely_batches]
                    .map(|likely| likely(&self.columns).map(|column| &column.labels));
                parts.extend(setup.batch.as_deref().map(|name| self.column(name)).transpose()?);
                parts.extend(lanes.or(affixes.as_ref()).or(batches));
            }
        }
        let mut lanes = Labels::collect(self.names.iter().map(|_| Some("all cells"))).expect("there are cells");
        for part in parts {
            let finer = cross(&lanes, part).filter(|finer| finer.names().len() > lanes.names().len());
            lanes = finer.unwrap_or(lanes);
        }
        Ok(Labels::collect(self.by_row(&lanes)).expect("every cell has a lane"))
    }

    /// What merging programs put around each barcode, such as `P1_` or `-2`, if that makes groups of a lane's size.
    fn name_affixes(&self) -> Option<Labels> {
        let affix = |name: &String| {
            let barcode = name.split(|base| !"ACGTN".contains(base)).max_by_key(|run| run.len())?;
            (barcode.len() >= SHORTEST_BARCODE).then(|| name.replacen(barcode, "…", 1))
        };
        let affixes: Vec<_> = self.names.iter().map(affix).collect::<Option<_>>()?;
        let labels = Labels::collect(affixes.iter().map(|affix| Some(affix.as_str())))?;
        (2..=self.names.len() / SMALLEST_LANE).contains(&labels.names().len()).then_some(labels)
    }
}

/// A group for each pair of labels that occurs. `None` if those are too many.
fn cross(coarse: &Labels, part: &Labels) -> Option<Labels> {
    let join = |(one, other): (Option<&str>, Option<&str>)| match (one.filter(|_| coarse.names().len() > 1), other) {
        (Some(one), Some(other)) => format!("{one}, {other}"),
        (one, other) => one.or(other).unwrap_or("not given").to_owned(),
    };
    let names = Vec::from_iter(coarse.iter().zip(part.iter()).map(join));
    Labels::collect(names.iter().map(|name| Some(name.as_str())))
}

impl CellSetup {
    pub(super) fn treatment(&self, label: &str) -> Treatment {
        self.treatments.get(label).copied().unwrap_or_else(|| Treatment::of(label))
    }
}

impl Session {
    pub(super) fn plan_cells(&self, pool: Rc<Pool>, setup: &CellSetup) -> Result<CellPlan, JobError> {
        let mut notes = pool.notes.clone();
        if pool.measures.mitochondrial.iter().all(|&percentage| percentage == 0.0) {
            notes.push("No mitochondrial gene has counts, so that threshold drops nothing.".into());
        }
        let batches = pool.batches(setup.batch.as_deref(), &mut notes)?;
        let given = setup.label.as_deref().map(|name| pool.column(name)).transpose()?;
        if let Some(stranger) =
            setup.treatments.keys().find(|label| given.is_none_or(|all| !all.names().contains(label)))
        {
            let stranger = text::excerpt(stranger);
            return Err(JobError::Setup(match given {
                Some(all) => {
                    format!("No cell is labelled \"{stranger}\". The labels are: {}.", text::some_of(all.names(), 30))
                }
                None => format!("Choose the column that holds the label \"{stranger}\"."),
            }));
        }
        let given = given.and_then(|all| Labels::collect(pool.by_row(all))).map(|labels| {
            let treatments = labels.names().iter().map(|label| setup.treatment(label)).collect();
            (labels, treatments)
        });

        let read = |place: usize| {
            let (sets, name) = (formats::read_marker_sets(&self.files[place])?, self.files[place].name());
            let genes = || sets.iter().flat_map(|set| &set.genes);
            if pool.find_genes(genes()).len() < FEWEST_MARKERS {
                let [theirs, ours] = [text::some_of(genes(), 4), text::some_of(pool.counts.genes(), 4)];
                return Err(JobError::Setup(format!(
                    "{name}: too few of its genes ({theirs}) are among the cells' ({ours})."
                )));
            }
            Ok((name.to_owned(), sets))
        };
        let marker_lists = setup.marker_file.map(read).transpose()?.map(|(_, sets)| sets);
        let stem_markers = setup.stem_file.map(read).transpose()?.map(|(name, sets)| {
            notes.extend(
                (sets.len() > 1)
                    .then(|| format!("The {} lists of {name} count as one set of stem markers.", sets.len())),
            );
            (name, sets.into_iter().flat_map(|set| set.genes).collect())
        });
        Ok(CellPlan { lanes: pool.lanes(setup)?, pool, batches, given, marker_lists, stem_markers, notes })
    }
}
