//! The choice of a full reference and of its absent types, for the two evaluations that need them.

use std::collections::BTreeSet;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::answer::Answer;
use super::{Kind, Scope};
use crate::formats::{Choice, Topic};
use crate::jobs::{FullReference, Preview, Question, Reply, Request, Source, Summary};
use crate::ui::dropped::Dropped;
use crate::ui::fields::Select;
use crate::ui::messages::{note_list, problems};
use crate::ui::pickers::{FileButton, FileZone, Picks};

#[derive(Clone, Copy, Default)]
pub struct FullChoices {
    /// Without its absent types.
    reference: RwSignal<FullReference>,
    /// The types that the user has unticked.
    present: RwSignal<BTreeSet<String>>,
}

#[component]
pub fn WithFullReference(scope: Scope, kind: Kind) -> impl IntoView {
    let (choices, result) = (scope.choices.full, scope.result.get_value());
    let (has_own, usual_markers) = (result.leaves_types_out, result.markers_to_score);
    let is_separate = move || choices.reference.read().input.is_some();
    let checked = RwSignal::new(None::<(FullReference, Preview)>);
    Effect::new(move || {
        let full = choices.reference.get();
        if full.input.is_none() && !has_own {
            return checked.set(None);
        }
        let reply = scope.state.consult(Request::Check(full.setup(&result.request)));
        spawn_local(async move {
            let preview = match reply.await {
                Reply::Checked(preview) => *preview,
                Reply::Failed(cause) => Preview { obstacle: Some(cause), ..Preview::default() },
                _ => {
                    Preview { obstacle: Some("Opening the full reference was cancelled.".into()), ..Preview::default() }
                }
            };
            checked.try_set(Some((full, preview)));
        });
    });
    let preview = Memo::new(move |_| Some(checked.get().filter(|(of, _)| *of == *choices.reference.read())?.1));
    let lacking = Memo::new(move |_| {
        let types = preview.get().and_then(|preview| preview.pairing).into_iter().flat_map(|pairing| pairing.types);
        Vec::from_iter(types.map(|(name, _)| name).filter(|name| !scope.result.read_value().types.contains(name)))
    });
    let most = RwSignal::new(Some(usual_markers));
    let question = Memo::new(move |_| {
        preview.read().as_ref()?.pairing.as_ref()?;
        let absent = lacking.get().into_iter().filter(|name| !choices.present.read().contains(name));
        let full = FullReference { absent: Some(absent.collect()), ..choices.reference.get() };
        Some(if kind == Kind::Markers {
            Question::AbsentMarkers { full, most: most.get()? }
        } else {
            Question::Agreement(full)
        })
    });

    let take = move |files: Dropped| {
        if !files.is_empty() {
            let input = Some(Source::Files(scope.state.line.register(files)).into());
            choices.reference.set(FullReference { input, ..FullReference::default() });
        }
    };
    let introduction = move || match (is_separate(), has_own) {
        (true, _) => "The full reference:",
        (false, true) => "Your reference with all its types ticked serves as the full one. Or add another:",
        (false, false) => {
            "This needs a full reference: labelled cells that include the types your own lacks. Add one, or untick a type in step 2 and run again."
        }
    };
    let contents = move || {
        let Preview { reference, label, .. } = preview.get().filter(|_| is_separate())?;
        Some(contents(choices, reference?, label))
    };
    let types = move || {
        let ticks = lacking.get().into_iter().map(|name| {
            let name = StoredValue::new(name);
            let toggle = move |event| match event_target_checked(&event) {
                true => _ = choices.present.write().remove(&*name.read_value()),
                false => _ = choices.present.write().insert(name.get_value()),
            };
            let is_absent = move || !choices.present.read().contains(&*name.read_value());
            view! { <li><label><input type="checkbox" prop:checked=is_absent on:change=toggle/>{name.get_value()}</label></li> }
        });
        (ticks.len() > 0).then(|| {
            view! {
                <p class="hint">"The absent types, which Others stands for:"</p>
                <ul class="types" aria-label="Absent types">{ticks.collect_view()}</ul>
            }
        })
    };
    let button = if kind == Kind::Markers { "Score the markers" } else { "Map with the full reference" };
    view! {
        <FileZone take class="options" label="Full reference">
            <div class="buttons">
                <span>{introduction}</span>
                <FileButton take title="Choose files" picks=Picks::Files/>
                <FileButton take title="Choose a folder" picks=Picks::Folder/>
                <Show when=is_separate>
                    <button on:click=move |_| choices.reference.set(FullReference::default())>"Remove"</button>
                </Show>
            </div>
            {contents}
            {types}
            <Show when=move || kind == Kind::Markers && !lacking.read().is_empty()>
                <label class="choice">
                    <span>"Markers to score"</span>
                    <input type="number" min="1" step="1" value=usual_markers aria-invalid=move || most.read().is_none().to_string()
                        on:input=move |event| most.set(event_target_value(&event).parse().ok().filter(|&most| most > 0))/>
                </label>
            </Show>
            {problems(move || preview.get()?.obstacle)}
        </FileZone>
        <Answer scope kind question button/>
    }
}

/// What was read from a separate full reference, and what it leaves to be chosen.
fn contents(choices: FullChoices, summary: Summary, label: Option<String>) -> impl IntoView {
    let facts = summary.facts(None).into_iter().map(|fact| view! { <li>{fact}</li> }).collect_view();
    let open = summary.choices.into_iter().filter(|choice| choice.options.len() > 1 && choice.topic != Topic::Section);
    let choosers = open.map(|Choice { topic, options, chosen }| {
        let answer = move |event| choices.reference.write().answer(topic, &event_target_value(&event));
        view! { <Select title=topic.wording().title options chosen on:change=answer/> }
    });
    let options: Vec<_> = summary.columns.into_iter().map(|column| column.name).collect();
    let choose_label = move |event| choices.reference.write().label = Some(event_target_value(&event));
    view! {
        <p class="file-name">{summary.name}</p>
        <ul class="facts">{facts}</ul>
        {choosers.collect_view()}
        {(!options.is_empty()).then(|| view! { <Select title="Its label column" options chosen=label on:change=choose_label/> })}
        {note_list(summary.notes)}
    }
}
