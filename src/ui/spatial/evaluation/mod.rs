//! The evaluations of one slide's map: a menu of them, the choices that each needs, and its report.

mod answer;
mod expected;
mod full_reference;
mod regions;
mod sweep;

use std::sync::Arc;

use leptos::prelude::*;

use super::state::State;
use crate::jobs::{MapResult, Question};
use crate::ui::progress::FloatingProgress;
use answer::Answer;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Fractions,
    Roc,
    Correlation,
    Markers,
    Agreement,
    Sweep,
}

const MENU: [(Kind, &str, &str); 6] = [
    (Kind::Fractions, "Fractions by region", "What is each region made of?"),
    (Kind::Roc, "ROC by region", "Do the types lie where you expect them?"),
    (Kind::Correlation, "Correlation", "Which types lie together?"),
    (Kind::Markers, "Others and markers", "Does Others follow the absent types?"),
    (Kind::Agreement, "Full reference", "Would all the types give the same map?"),
    (Kind::Sweep, "Settings sweep", "Do spSeudoMap's settings matter?"),
];

/// What the user has chosen, and the reports so far. They outlive a change of slide, and the choices a new run.
#[derive(Clone, Copy, Default)]
pub struct Choices {
    kind: RwSignal<Option<Kind>>,
    regions: regions::RegionChoices,
    expected: expected::ExpectedChoices,
    full: full_reference::FullChoices,
    sweep: sweep::SweepChoices,
    answers: RwSignal<Vec<answer::Kept>>,
}

/// What the parts of this view share.
#[derive(Clone, Copy)]
struct Scope {
    state: State,
    choices: Choices,
    result: StoredValue<Arc<MapResult>>,
}

#[component]
pub fn Evaluations(result: Arc<MapResult>) -> impl IntoView {
    let scope = Scope { state: State::current(), choices: expect_context(), result: StoredValue::new(result) };
    let chosen = Memo::new(move |_| scope.choices.kind.get());
    let menu = MENU.map(|(kind, title, question)| view! {
        <button aria-pressed=move || (chosen.get() == Some(kind)).to_string() on:click=move |_| scope.choices.kind.set(Some(kind))>
            <strong>{title}</strong>" "<span class="hint">{question}</span>
        </button>
    });
    let is_busy = Memo::new(move |_| scope.state.evaluating.get() > 0 && !scope.state.running.get());
    view! {
        <section aria-labelledby="evaluation-title">
            <h2 id="evaluation-title">"Evaluate the map"</h2>
            <div class="menu" role="group" aria-label="Evaluations">{menu}</div>
            {move || chosen.get().map(|kind| untrack(|| evaluation(scope, kind)))}
            <FloatingProgress when=move || is_busy.get()/>
        </section>
    }
}

fn evaluation(scope: Scope, kind: Kind) -> AnyView {
    match kind {
        Kind::Correlation => {
            let question = Memo::new(|_| Some(Question::Correlation));
            view! { <Answer scope kind question/> }.into_any()
        }
        Kind::Fractions => {
            let question = Memo::new(move |_| Some(Question::FractionsByRegion(scope.regions()?)));
            view! { <regions::RegionPicker scope/> <Answer scope kind question/> }.into_any()
        }
        Kind::Roc => {
            let every_pair = move || scope.regions().map(Question::Aurocs);
            let question = Memo::new(move |_| scope.expected_regions().map(Question::RocCurves).or_else(every_pair));
            view! { <regions::RegionPicker scope/> <expected::ExpectedGrid scope/> <Answer scope kind question/> }
                .into_any()
        }
        Kind::Markers | Kind::Agreement => view! { <full_reference::WithFullReference scope kind/> }.into_any(),
        Kind::Sweep => view! { <sweep::SweepForm scope/> }.into_any(),
    }
}
