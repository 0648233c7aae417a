//! Finds the studies in the user's files, and the state of each of their cells.

use crate::data::blocks::spaced;
use crate::data::{Labels, text};
use crate::formats::Dataset;
use crate::jobs::JobError;
use crate::potency::State;

const STUDY_COLUMN: &str = "study";
const CONFIDENCE_COLUMN: &str = "label_confidence";
/// Of one state in one study, and about as many in all. Each cell takes some 70 kB.
const MOST_OF_A_KIND: usize = 1_000;
const MOST_CELLS: usize = 10_000;
const MOST_STUDIES: usize = 50;

/// The labelled cells of one study, as places in its file.
pub(super) struct Listed {
    pub name: String,
    /// The place of its file among the request's.
    pub input: usize,
    by_state: [Vec<usize>; 4],
    doubtful: Vec<bool>,
}

impl Listed {
    pub fn cells(&self) -> Vec<usize> {
        self.by_state.concat()
    }

    pub fn states(&self) -> Vec<State> {
        State::ALL.into_iter().filter(|&state| !self.by_state[state as usize].is_empty()).collect()
    }

    /// Of one of its cells, with whether that is doubtful.
    pub fn label(&self, cell: usize) -> (State, bool) {
        let state = State::ALL.into_iter().find(|&state| self.by_state[state as usize].binary_search(&cell).is_ok());
        (state.expect("the cell is one of its own"), self.doubtful[cell])
    }
}

/// The named column, or else the one in which most cells have a state.
fn state_column<'a>(dataset: &'a Dataset, named: Option<&str>) -> Result<&'a Labels, JobError> {
    let with_state = |labels: &Labels| -> usize {
        labels
            .names()
            .iter()
            .zip(labels.sizes())
            .filter(|(name, _)| State::of_label(name).is_some())
            .map(|at| at.1)
            .sum()
    };
    let columns = dataset.annotations.columns.iter().filter(|column| named.is_none_or(|name| name == column.name));
    let best = columns.map(|column| &column.labels).rev().max_by_key(|labels| with_state(labels));
    best.filter(|labels| with_state(labels) > 0).ok_or_else(|| {
        let column = named.map_or("no column".into(), |name| format!("no column \"{}\"", text::excerpt(name)));
        JobError::Setup(format!(
            "{}: it has {column} that labels cells pluripotent, multipotent, unipotent or differentiated. Add a table of \
             such labels.",
            dataset.name
        ))
    })
}

/// One study, or one for each group of a column "study".
pub(super) fn list(
    dataset: &Dataset,
    (input, title): (usize, &str),
    column: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Vec<Listed>, JobError> {
    let (labels, annotations) = (state_column(dataset, column)?, &dataset.annotations);
    let states = Vec::from_iter(labels.names().iter().map(|name| State::of_label(name)));
    let strange = text::some_of(labels.names().iter().zip(&states).filter(|at| at.1.is_none()).map(|at| at.0), 5);
    notes
        .extend((!strange.is_empty()).then(|| format!("In {title}, cells with these labels are left out: {strange}.")));
    let is_low =
        |cell| annotations.labels(CONFIDENCE_COLUMN)?.name(cell).map(|level| level.eq_ignore_ascii_case("low"));
    let doubtful = Vec::from_iter((0..dataset.cells.len()).map(|cell| is_low(cell) == Some(true)));
    let groups = match annotations.labels(STUDY_COLUMN).filter(|studies| studies.names().len() > 1) {
        Some(studies) => Vec::from_iter(studies.names().iter().cloned().zip(studies.members())),
        None => vec![(title.to_owned(), (0..dataset.cells.len()).collect())],
    };
    let listed = |(name, mut cells): (String, Vec<usize>)| {
        cells.sort_by_key(|&cell| &dataset.cells[cell]);
        let of_state = |state| {
            cells
                .iter()
                .copied()
                .filter(|&cell| labels.code(cell).is_some_and(|at| states[at] == Some(state)))
                .collect()
        };
        Listed { name, input, by_state: State::ALL.map(of_state), doubtful: doubtful.clone() }
    };
    Ok(groups.into_iter().map(listed).filter(|study| !study.states().is_empty()).collect())
}

/// Puts the studies in order, and cuts the largest groups of cells until all fit in memory.
pub(super) fn settle(studies: &mut [Listed], notes: &mut Vec<String>) -> Result<(), JobError> {
    if studies.len() > MOST_STUDIES {
        return Err(JobError::Setup(format!("That makes {} studies. Use {MOST_STUDIES} at most.", studies.len())));
    }
    studies.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some([twice, _]) = studies.array_windows().find(|[one, other]| one.name == other.name) {
        let name = text::excerpt(&twice.name);
        return Err(JobError::Setup(format!("Two files hold cells of the study {name}. Join them, or remove one.")));
    }
    let sizes = Vec::from_iter(studies.iter().flat_map(|study| &study.by_state).map(Vec::len));
    let total = |most: usize| sizes.iter().map(|&size| size.min(most)).sum::<usize>();
    let most = (1..=MOST_OF_A_KIND).rev().find(|&most| total(most) <= MOST_CELLS).unwrap_or(1);
    for cells in studies.iter_mut().flat_map(|study| &mut study.by_state) {
        *cells = spaced(cells, most);
        cells.sort_unstable();
    }
    let cut = total(most) < total(usize::MAX);
    notes.extend(cut.then(|| format!("At most {} of each state in a study are used.", text::count(most, "cell"))));
    Ok(())
}
