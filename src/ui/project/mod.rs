//! The project's view: saving all the work, opening it again, and its report.

mod desk;
mod store;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::messages::problems;
use super::pickers::{FileButton, FileZone, Picks};
use super::progress::FloatingProgress;
use super::report::ReportView;
use super::view::Place;
use crate::data::{limits, text};
use crate::jobs::Request;
pub use desk::Desk;

/// Above the workflows, while there is something to do in the project's view.
#[component]
pub fn Reminder(shown: Memo<Place>) -> impl IntoView {
    let desk = Desk::current();
    let reminder = Memo::new(move |_| match shown.get() {
        Place::Project | Place::Help | Place::Lessons => None,
        _ if !desk.missing.read().is_empty() => {
            Some(("Some of this project's input files are not here. ", "Add them again"))
        }
        _ => desk
            .is_unsaved()
            .then_some(("Your results last only while this tab is open. ", "Save them, or make a report")),
    });
    view! { <p class="reminder">{move || reminder.get().map(|(fact, link)| view! { {fact}<a href=Place::Project.link()>{link}</a> })}</p> }
}

#[component]
pub fn Page() -> impl IntoView {
    let (desk, wants_inputs) = (Desk::current(), RwSignal::new(true));
    let (take, input_bytes) = (move |files| desk.take(files), Memo::new(move |_| desk.input_bytes()));
    let inputs_fit = move || input_bytes.get() <= limits::PROJECT_INPUT_BYTES;
    let with_inputs = move || wants_inputs.get() && inputs_fit();
    let (has_results, is_busy) =
        (Memo::new(move |_| desk.project().has_results()), move || desk.line.consulting.get() != 0);
    let is_empty = move || is_busy() || !has_results.get() && input_bytes.get() == 0;
    let write_up = move |_| {
        spawn_local(async move {
            desk.make(Request::WriteUp(untrack(|| desk.project()).into()))
                .await
                .iter()
                .for_each(|file| desk.failure.save(file));
        });
    };
    let missing = move || {
        let names = text::some_of(desk.missing.read().iter().map(|(_, stamp)| stamp.name()), 8);
        (!names.is_empty()).then(|| view! {
            <p class="notes" role="status">
                "The results are all here. For new runs, genes and evaluations, drop these files here again: " {names}
                ". They are known by their contents, whatever their names are now."
            </p>
        })
    };
    let answers = move || {
        let kept = desk.project().answers.into_iter().map(|(_, report)| {
            let title = report.title.clone();
            view! { <details><summary>{title}</summary><ReportView report shows_table=true/></details> }
        });
        kept.collect_view()
    };
    view! {
        <section aria-labelledby="save-title">
            <h2 id="save-title">"Save your work"<Show when=move || desk.is_unsaved()><span class="badge">"Unsaved"</span></Show></h2>
            <p class="hint">
                "A project is one file with the settings, labels, regions and results of all four workflows. "
                "It holds your samples' names and values, so keep it as you keep your data."
            </p>
            <div class="field">
                <label class="tick">
                    <input type="checkbox" disabled=move || !inputs_fit() prop:checked=with_inputs
                        on:change=move |event| wants_inputs.set(event_target_checked(&event))/>
                    {move || format!("With the input files ({} MB)", text::number(input_bytes.get().div_ceil(1_000_000)))}
                </label>
                <p class="hint">{format!("Up to {} MB. Without them, it has their checksums.", limits::PROJECT_INPUT_BYTES / 1_000_000)}</p>
            </div>
            <div class="buttons">
                <button class="primary" disabled=is_empty on:click=move |_| desk.save(with_inputs(), false)>"↓ Save the project"</button>
                <button disabled=move || is_busy() || !has_results.get() on:click=write_up>"↓ Make a report"</button>
                <span class="hint">"The report is one page to print or send: figures, checks, methods and the command."</span>
            </div>
            {answers}
        </section>
        <section aria-labelledby="open-title">
            <h2 id="open-title">"Open a project"</h2>
            <FileZone take class="drop-zone" label="Drop zone">
                <p class="lead">"Drop a project here"</p>
                {missing}
                <div class="buttons"><FileButton take title="Choose files" picks=Picks::Files/></div>
            </FileZone>
            <p class="finding" role="status">{move || desk.news.get()}</p>
            {problems(move || desk.line.problems.get())}
            {desk.failure.view()}
        </section>
        <section aria-labelledby="store-title">
            <h2 id="store-title">"In this browser"</h2>
            <p class="hint">
                {move || if desk.is_kept.get() { "This browser holds a project of yours. " } else { "This browser holds none of your data. " }}
                "You can keep one project here, where anyone with this account can open it, and the browser may delete it. "
                <a href="#help/privacy">"How your data stays private"</a>
            </p>
            <div class="buttons">
                <button disabled=is_empty on:click=move |_| desk.save(with_inputs(), true)>"Keep the project here"</button>
                <button disabled=move || is_busy() || !desk.is_kept.get() on:click=move |_| desk.open_kept()>"Open the kept project"</button>
                <button on:click=move |_| desk.erase()>"Erase all that is stored"</button>
            </div>
        </section>
        <FloatingProgress when=is_busy/>
    }
}
