//! Step 1: the drop zone, and a card for each input with what was read from it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{DragEvent, HtmlInputElement};

use super::state::State;
use super::{browser, dropped, note_list, run};
use crate::formats::{Choice, Topic};
use crate::jobs::{Role, Summary};

pub fn take_drop(state: State, event: &DragEvent, role: Option<Role>) {
    event.prevent_default();
    event.stop_propagation();
    let files = dropped::dropped(event);
    spawn_local(async move {
        match files.await {
            Ok(files) => state.add_files(files, role),
            Err(error) => {
                state.problems.set(vec![format!("The drop could not be read: {}.", browser::describe(&error))])
            }
        }
    });
}

#[component]
pub fn Inputs() -> impl IntoView {
    let state = State::current();
    let is_opening = Memo::new(move |_| state.pending.get() > 0);
    let swap = move |_| {
        state.edit_setup(|setup| {
            let reference = setup.reference.take();
            let slide = std::mem::replace(&mut setup.slide, reference);
            setup.replace(Role::Reference, slide);
        });
    };
    let can_swap =
        move || !state.is_example() && Role::BOTH.iter().any(|&role| state.setup.read().input(role).is_some());
    view! {
        <section aria-labelledby="inputs-title">
            <h2 id="inputs-title"><span class="step">"1"</span>"Add your data"</h2>
            <Zone role=None class="drop-zone" label="Drop zone">
                <p class="lead">"Drop a single-cell reference and a slide here"</p>
                <p class="hint">
                    "Space Ranger folders, h5ad, 10x h5, Matrix Market, loom, "
                    "Seurat and SingleCellExperiment files, tables and zips"
                </p>
                <div class="buttons">
                    <Pickers role=None/>
                    <button on:click=move |_| state.open_example()>"Open an example"</button>
                </div>
            </Zone>
            <div role="alert">
                {move || state.problems.get().into_iter().map(|text| view! { <p class="problem">{text}</p> }).collect_view()}
            </div>
            <Show when=move || is_opening.get()>
                <div class="opening"><run::ProgressBar/></div>
            </Show>
            <div class="cards">
                <Card role=Role::Reference title="Reference" hint="Single cells, each labelled with its type."/>
                <Card role=Role::Slide title="Slide" hint="The spots to map, with positions and an image if you have them."/>
            </div>
            <Show when=can_swap>
                <button class="link" on:click=swap>"Swap the reference and the slide"</button>
            </Show>
        </section>
    }
}

#[component]
fn Zone(role: Option<Role>, class: &'static str, label: &'static str, children: Children) -> impl IntoView {
    let state = State::current();
    let hovered = RwSignal::new(false);
    let take = move |event| {
        hovered.set(false);
        take_drop(state, &event, role);
    };
    view! {
        <div class=class class:hovered=hovered role="group" aria-label=label
            on:dragover=move |_| hovered.set(true) on:dragleave=move |_| hovered.set(false) on:drop=take>
            {children()}
        </div>
    }
}

#[component]
fn Pickers(role: Option<Role>) -> impl IntoView {
    let state = State::current();
    let take = move |event: web_sys::Event| {
        let input: HtmlInputElement = event_target(&event);
        state.add_files(input.files().map(|list| dropped::picked(&list)).unwrap_or_default(), role);
        // Picking the same file again should count as a change.
        input.set_value("");
    };
    let folder = view! { <input type="file" on:change=take/> }.attr("webkitdirectory", true);
    view! {
        <label class="button">"Choose files" <input type="file" multiple on:change=take/></label>
        <label class="button">"Choose a folder" {folder}</label>
    }
}

#[component]
fn Card(role: Role, title: &'static str, hint: &'static str) -> impl IntoView {
    let state = State::current();
    let summary = Memo::new(move |_| state.preview.read().summary(role).cloned());
    view! {
        <Zone role=Some(role) class="card" label=title>
            <h3>{title} <Show when=move || state.is_example()><span class="badge">"Simulated"</span></Show></h3>
            {move || match summary.get() {
                Some(summary) => view! { <Contents role summary/> }.into_any(),
                None => view! { <p class="hint">{hint}</p> }.into_any(),
            }}
            <div class="buttons small">
                <Pickers role=Some(role)/>
                <Show when=move || state.setup.read().input(role).is_some()>
                    <button on:click=move |_| state.remove(role)>"Remove"</button>
                </Show>
            </div>
        </Zone>
    }
}

#[component]
fn Contents(role: Role, summary: Summary) -> impl IntoView {
    let facts = summary.facts(Some(role)).into_iter().map(|fact| view! { <li>{fact}</li> }).collect_view();
    let choices = summary
        .choices
        .into_iter()
        .filter(|choice| choice.options.len() > 1 && (choice.topic != Topic::Section || role == Role::Slide));
    view! {
        <p class="file-name">{summary.name}</p>
        <ul class="facts">{facts}</ul>
        {choices.map(|choice| view! { <Chooser role choice/> }).collect_view()}
        {note_list(summary.notes)}
    }
}

#[component]
fn Chooser(role: Role, choice: Choice) -> impl IntoView {
    let state = State::current();
    let Choice { topic, options, chosen } = choice;
    let answer = move |event| {
        state.edit_setup(|setup| {
            let Some(mut input) = setup.input(role).cloned() else { return };
            // Later topics depend on earlier ones, so their answers may no longer exist.
            input.answers.retain(|answered, _| *answered < topic);
            input.answers.insert(topic, event_target_value(&event));
            if topic == Topic::Sample || topic == Topic::Part {
                setup.replace(role, Some(input));
            } else {
                *setup.input_mut(role) = Some(input);
            }
        });
    };
    view! { <Select title=topic.wording().title options chosen on:change=answer/> }
}

/// A labelled list, which prompts while nothing is chosen.
#[component]
pub fn Select(title: &'static str, options: Vec<String>, chosen: Option<String>) -> impl IntoView {
    let prompt = chosen.is_none().then(|| view! { <option selected disabled>"Choose…"</option> });
    let unanswered = chosen.is_none();
    let options = options.into_iter().map(|option| {
        let selected = chosen.as_ref() == Some(&option);
        view! { <option value=option.clone() selected=selected prop:selected=selected>{option.clone()}</option> }
    });
    view! {
        <label class="choice" class:unanswered=unanswered>
            <span>{title}</span>
            <select>{prompt}{options.collect_view()}</select>
        </label>
    }
}
