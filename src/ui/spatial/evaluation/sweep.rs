//! The form for a sweep of spSeudoMap's settings.

use leptos::prelude::*;

use super::answer::Answer;
use super::expected::ExpectedGrid;
use super::regions::RegionPicker;
use super::{Kind, Scope};
use crate::data::text;
use crate::evaluate::{SWEPT, Sweep};
use crate::jobs::Question;
use crate::spatial::KNOBS;

#[derive(Clone, Copy)]
pub struct SweepChoices {
    /// As typed.
    lists: [RwSignal<String>; 4],
    every_combination: RwSignal<bool>,
    /// As typed. Empty takes the map's own.
    iterations: RwSignal<String>,
}

impl Default for SweepChoices {
    fn default() -> Self {
        let lists = SWEPT.map(|swept| Vec::from_iter(swept.usual_values.iter().map(f64::to_string)).join(", "));
        Self {
            lists: lists.map(RwSignal::new),
            every_combination: RwSignal::default(),
            iterations: RwSignal::default(),
        }
    }
}

#[component]
pub fn SweepForm(scope: Scope) -> impl IntoView {
    let choices = scope.choices.sweep;
    let start = Sweep::start(&scope.result.read_value().settings);
    let (usual_iterations, own_values) = (start.iterations, SWEPT.map(|swept| swept.knob().get(&start)));
    let plan = Memo::new(move |_| {
        let (mut settings, typed) = (start.clone(), choices.iterations.get());
        if let Some(knob) = KNOBS.iter().find(|knob| knob.name == "iterations" && !typed.is_empty()) {
            knob.set(&mut settings, typed.parse().ok()).map_err(|error| error.to_string())?;
        }
        let sweep = Sweep::from_lists(choices.lists.map(|list| list.get()), choices.every_combination.get());
        let runs = sweep.runs(&settings).map_err(|error| error.to_string())?.len();
        Ok::<_, String>((sweep, settings.iterations, runs))
    });
    let question = Memo::new(move |_| {
        let (sweep, iterations, _) = plan.get().ok()?;
        Some(Question::Sweep { sweep, iterations, expected: scope.expected_regions() })
    });
    let fields = SWEPT.iter().zip(choices.lists).zip(own_values).map(|((swept, list), own)| view! {
        <div class="field">
            <label>
                <span>{swept.title}</span>
                <input type="text" value=list.get_untracked() on:input=move |event| list.set(event_target_value(&event))/>
            </label>
            <p class="hint">{own.map_or("Held at auto's estimate while the others vary.".into(), |own| format!("Held at {own} while the others vary."))}</p>
        </div>
    });
    let verdict = move || match plan.get() {
        Ok((.., runs)) => format!("That makes {} of spSeudoMap, and each may take minutes.", text::count(runs, "run")),
        Err(cause) => cause,
    };
    view! {
        <div class="options" role="group" aria-label="Values to try">
            <div class="fields narrow">
                {fields.collect_view()}
                <div class="field">
                    <label>
                        <span>"Iterations of each run"</span>
                        <input type="number" min="0" step="1" placeholder=usual_iterations.to_string() value=choices.iterations.get_untracked()
                            on:input=move |event| choices.iterations.set(event_target_value(&event))/>
                    </label>
                    <p class="hint">"Fewer give a quick first look."</p>
                </div>
            </div>
            <label class="tick">
                <input type="checkbox" prop:checked=choices.every_combination
                    on:change=move |event| choices.every_combination.set(event_target_checked(&event))/>
                "Try every combination, not one setting at a time"
            </label>
            <p class="hint" class:wrong=move || plan.read().is_err()>{verdict}</p>
        </div>
        <RegionPicker scope/>
        <ExpectedGrid scope/>
        <Answer scope kind=Kind::Sweep question button="Run the sweep"/>
    }
}
