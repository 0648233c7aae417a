//! Step 3: the labels that came with the cells, the markers of immune types, and the markers of stem cells.

use leptos::prelude::*;

use super::cells::column_field;
use super::{State, Step};
use crate::data::text;
use crate::jobs::CellSetup;
use crate::prepare::{CANCERS, Treatment};
use crate::ui::fields::list_field;
use crate::ui::file_card::FileCard;
use crate::ui::messages::problems;

const TREATMENTS: [(Treatment, &str); 3] =
    [(Treatment::Keep, "Keep"), (Treatment::Malignant, "Malignant"), (Treatment::Relabel, "Label anew")];
/// A column with more is hardly one of types, and its rows would hold up the page.
const MOST_LISTED: usize = 300;

#[component]
pub fn Labels() -> impl IntoView {
    let state = State::current();
    let label = column_field(
        state,
        ["Given labels", "None: label every cell from its genes"],
        "A column of cell types that came with the cells. Without one, malignant cells are proposed from copy number.",
        (|setup| &setup.label, CellSetup::choose_label),
    );
    let has_cells = move || state.quality.read().is_some();
    view! {
        <Step number=3 title="Choose how to label them">
            <div class="cards">
                <div class="card">{label}</div>
                <ImmuneMarkers/>
                <StemMarkers/>
                <PotencyModel/>
            </div>
            <Treatments/>
            {problems(move || state.survey.read().obstacle.clone().filter(|_| has_cells()))}
        </Step>
    }
}

#[component]
fn Treatments() -> impl IntoView {
    let state = State::current();
    let labels = Memo::new(move |_| {
        Vec::from_iter(state.survey.read().labels.iter().map(|(name, cells, _)| (name.clone(), *cells)))
    });
    let row = move |(index, (name, cells)): (usize, (String, usize))| {
        let (own, chosen) =
            (name.clone(), Memo::new(move |_| state.survey.read().labels.get(index).map(|label| label.2)));
        let options = TREATMENTS.map(|(treatment, title)| view! { <option prop:selected=move || chosen.get() == Some(treatment)>{title}</option> });
        let change = move |event| {
            let picked = TREATMENTS.into_iter().filter(|(_, title)| *title == event_target_value(&event));
            state.edit_setup(|setup| setup.treatments.extend(picked.map(|(treatment, _)| (own.clone(), treatment))));
        };
        view! {
            <li>
                <span>{name.clone()}</span><span class="hint">{text::number(cells)}</span>
                <select aria-label=name on:change=change>{options}</select>
            </li>
        }
    };
    view! {
        <Show when=move || !labels.read().is_empty()>
            <p class="hint start">
                "What becomes of each given label: its cells keep it, count as malignant, or are labelled anew from immune markers. "
                {move || (labels.read().len() > MOST_LISTED).then(|| format!("Only the first {MOST_LISTED} are listed."))}
            </p>
            <ul class="types treatments" aria-label="Given labels and what becomes of them">
                {move || labels.get().into_iter().take(MOST_LISTED).enumerate().map(row).collect_view()}
            </ul>
        </Show>
    }
}

type FileAccess = (fn(&CellSetup) -> Option<usize>, fn(&mut CellSetup, Option<usize>));

/// For a file of the setup.
#[component]
fn MarkerCard(
    title: &'static str,
    button: &'static str,
    access: FileAccess,
    facts: Signal<Vec<String>>,
    children: ChildrenFn,
) -> impl IntoView {
    let (state, (read, store)) = (State::current(), access);
    let (file, is_locked) =
        (Signal::derive(move || read(&state.setup.read())), Signal::derive(move || state.is_locked()));
    let choose = move |file| state.edit_setup(|setup| store(setup, file));
    view! { <FileCard title button file choose is_locked facts children/> }
}

#[component]
fn PotencyModel() -> impl IntoView {
    let state = State::current();
    let facts = Signal::derive(move || state.survey.read().model.clone());
    let access: FileAccess = (|setup| setup.model_file, |setup, file| setup.model_file = file);
    view! {
        <MarkerCard title="Potency model" button="Use your own model" access facts>
            <div class="field"><span>"Potency model"</span></div>
            <p class="hint">"The bundled model of Potency gives each stem cell its state, and each state becomes a type of the reference."</p>
        </MarkerCard>
    }
}

#[component]
fn ImmuneMarkers() -> impl IntoView {
    let state = State::current();
    let fact = |(name, genes): &(String, usize)| format!("{}: {}", text::excerpt(name), text::count(*genes, "gene"));
    let facts = Signal::derive(move || state.survey.read().marker_lists.iter().map(fact).collect());
    let access: FileAccess = (|setup| setup.marker_file, |setup, file| setup.marker_file = file);
    view! {
        <MarkerCard title="Immune markers" button="Use your own lists or LM22" access facts>
            <div class="field"><span>"Immune markers"</span></div>
            <p class="hint">
                "Immune cells are labelled by the method of SCINA, from Unblend's own marker lists. A cell that fits no list is unknown. "
                "Your own file may be a table of types and their genes, or a signature matrix such as LM22."
            </p>
        </MarkerCard>
    }
}

#[component]
pub fn StemMarkers() -> impl IntoView {
    let state = State::current();
    let chosen = Memo::new(move |_| state.settings.read().cancer.clone());
    let field = move || {
        let cancers = CANCERS.iter().map(|cancer| (Some(cancer.key.to_owned()), cancer.title));
        let options = [(None, "None: look for no stem cells")].into_iter().chain(cancers);
        let help = "Chooses the markers by which cancer stem cells are sought among the malignant cells.";
        list_field("Cancer", help, options, chosen.into(), move |key| state.settings.write().cancer = key)
    };
    let source = move || {
        let cancer = CANCERS.iter().find(|cancer| chosen.read().as_deref() == Some(cancer.key))?;
        Some(view! { <p class="hint source">"Source: " {cancer.source}</p> })
    };
    let found = |genes| format!("{} found in the cells", text::count(genes, "marker"));
    let facts = Signal::derive(move || Vec::from_iter(state.survey.read().stem_markers.map(found)));
    let access: FileAccess = (|setup| setup.stem_file, |setup, file| setup.stem_file = file);
    view! { <MarkerCard title="Stem markers" button="Use your own stem markers" access facts>{field()}{source}</MarkerCard> }
}
