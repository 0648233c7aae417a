//! The columns of a survival analysis.

use leptos::prelude::*;

use crate::jobs::{SampleColumns, SurvivalColumns};
use crate::ui::fields::list_field;

#[component]
pub fn SurvivalForm(found: Memo<SampleColumns>, chosen: RwSignal<SurvivalColumns>) -> impl IntoView {
    let (time, event) =
        (Memo::new(move |_| chosen.read().time.clone()), Memo::new(move |_| chosen.read().event.clone()));
    let options = |names: Vec<String>| {
        [(String::new(), "Choose…".into())].into_iter().chain(names.into_iter().map(|name| (name.clone(), name)))
    };
    let groupings = move || Vec::from_iter(found.read().groupings.iter().map(|column| column.name.clone()));
    let times = move || {
        let help = "Of the event, or of the last follow-up.";
        list_field("Time", help, options(found.read().numeric.clone()), time.into(), move |name| {
            chosen.update(|chosen| {
                chosen.covariates.retain(|covariate| *covariate != name);
                chosen.time = name;
            });
        })
    };
    let events = move || {
        list_field("Event", "Whether the patient died, or relapsed.", options(groupings()), event.into(), move |name| {
            chosen.update(|chosen| {
                chosen.covariates.retain(|covariate| *covariate != name);
                (chosen.event, chosen.event_value) = (name, None);
            });
        })
    };
    let values = move || {
        let column = found.read().groupings.iter().find(|column| column.name == *event.read()).cloned();
        let values = column.into_iter().flat_map(|column| column.groups).map(|(value, _)| (Some(value.clone()), value));
        let options = [(None, "Recognise it".to_owned())].into_iter().chain(values);
        let value = Signal::derive(move || chosen.read().event_value.clone());
        list_field("An event is", "Every other value ends a follow-up without one.", options, value, move |value| {
            chosen.write().event_value = value
        })
    };
    let covariates = move || {
        let mut names = found.read().numeric.clone();
        names.extend(groupings().into_iter().filter(|name| !found.read().numeric.contains(name)));
        names.retain(|name| *name != *time.read() && *name != *event.read());
        let tick = |name: String| {
            let name = StoredValue::new(name);
            let toggle = move |change| {
                chosen.update(|chosen| {
                    chosen.covariates.retain(|covariate| *covariate != *name.read_value());
                    chosen.covariates.extend(event_target_checked(&change).then(|| name.get_value()));
                });
            };
            let is_ticked = move || chosen.read().covariates.contains(&name.read_value());
            view! { <li><label><input type="checkbox" prop:checked=is_ticked on:change=toggle/>{name.get_value()}</label></li> }
        };
        (!names.is_empty()).then(|| view! {
            <details>
                <summary>"Adjust for other columns"</summary>
                <p class="hint">"They join each type's Cox model. Numbers count as amounts, and words as groups."</p>
                <ul class="types">{names.into_iter().map(tick).collect_view()}</ul>
            </details>
        })
    };
    view! { <div class="fields">{times}{events}{values}</div>{covariates} }
}
