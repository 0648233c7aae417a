//! Step 1: the drop zone, and a card for each input with what was read from it.

use leptos::prelude::*;

use super::slide_list::SlideList;
use super::state::State;
use crate::jobs::{Role, Summary, Target};
use crate::ui::bulk;
use crate::ui::cell_types::Borrow;
use crate::ui::messages::problems;
use crate::ui::pickers::{FileButton, FileZone, Picks};
use crate::ui::progress::FloatingProgress;
use crate::ui::sample::{FORMATS, Sample};

#[component]
pub fn Inputs() -> impl IntoView {
    let state = State::current();
    let swap = move |_| {
        state.inputs.edit_setup(|setup| {
            let reference = setup.reference.take();
            let slide = std::mem::replace(&mut setup.slides, reference.into_iter().collect());
            setup.replace(Role::Reference, slide);
        });
    };
    let can_swap = move || {
        let [references, slides] = Role::BOTH.map(|role| state.inputs.setup.read().inputs(role).len());
        !state.is_example() && references + slides > 0 && slides < 2
    };
    view! {
        <section aria-labelledby="inputs-title">
            <h2 id="inputs-title"><span class="step">"1"</span>"Add your data"</h2>
            <Zone target=Target::Anywhere class="drop-zone" label="Drop zone">
                <p class="lead">"Drop a single-cell reference and one or more slides here"</p>
                <p class="hint">"Space Ranger folders, " {FORMATS}</p>
                <div class="buttons">
                    <Pickers target=Target::Anywhere/>
                    <button on:click=move |_| state.open_example()>"Open an example"</button>
                </div>
            </Zone>
            {problems(move || state.line.problems.get())}
            <FloatingProgress when=move || state.inputs.pending.get() != 0/>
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
pub fn Zone(target: Target, class: &'static str, #[prop(into)] label: String, children: Children) -> impl IntoView {
    let state = State::current();
    view! { <FileZone take=move |files| state.add_files(files, target) class label children/> }
}

#[component]
pub fn Pickers(target: Target) -> impl IntoView {
    let state = State::current();
    let take = move |files| state.add_files(files, target);
    let titles =
        if target == Target::MoreSlides { ["Add files", "Add a folder"] } else { ["Choose files", "Choose a folder"] };
    view! {
        <FileButton take title=titles[0] picks=Picks::Files/>
        <FileButton take title=titles[1] picks=Picks::Folder/>
    }
}

#[component]
fn Card(role: Role, title: &'static str, hint: &'static str) -> impl IntoView {
    let state = State::current();
    let target = if role == Role::Slide { Target::Slides } else { Target::Reference };
    let is_list = Memo::new(move |_| role == Role::Slide && state.inputs.preview.read().slides.len() > 1);
    let summary = Memo::new(move |_| match role {
        Role::Reference => state.inputs.preview.read().reference.clone(),
        Role::Slide | Role::Cohort => state.inputs.preview.read().slides.first()?.summary.clone(),
    });
    let is_filled = move || !state.inputs.setup.read().inputs(role).is_empty();
    let contents = move || match is_list.get() {
        true => view! { <SlideList/> }.into_any(),
        false => match summary.get() {
            Some(summary) => view! { <Contents role index=0 summary/> }.into_any(),
            None => view! { <p class="hint">{hint}</p> }.into_any(),
        },
    };
    view! {
        <Zone target class="card" label=title>
            <h3>
                {move || if is_list.get() { "Slides" } else { title }}
                <Show when=move || state.is_example()><span class="badge">"Simulated"</span></Show>
            </h3>
            {contents}
            <div class="buttons small">
                <Show when=move || !is_list.get()><Pickers target/></Show>
                {(role == Role::Reference).then(|| view! { <Borrow state=state.inputs from=bulk::State::current().inputs.setup title="Use Bulk's"/> })}
                <Show when=is_filled>
                    <button on:click=move |_| state.remove(role)>{move || if is_list.get() { "Remove all" } else { "Remove" }}</button>
                </Show>
            </div>
            <Show when=move || role == Role::Slide && is_filled() && !state.is_example()>
                <Zone target=Target::MoreSlides class="more-slides buttons small" label="More slides">
                    <span class="hint">"Drop more slides here to compare them"</span>
                    <Pickers target=Target::MoreSlides/>
                </Zone>
            </Show>
        </Zone>
    }
}

/// What was read from the reference, or from the slide at `index`.
#[component]
pub fn Contents(role: Role, index: usize, summary: Summary) -> impl IntoView {
    let state = State::current();
    view! { <Sample summary role answer=move |topic, answer| state.inputs.edit_setup(|setup| setup.answer(role, index, topic, answer))/> }
}
