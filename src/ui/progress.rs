//! The progress of a workflow's request, with Cancel.

use leptos::prelude::*;

use super::line::Line;
use crate::data::text;

#[component]
pub fn ProgressBar() -> impl IntoView {
    let line = Line::current();
    let stage = Memo::new(move |_| match line.waits_for() {
        Some(other) => format!("Waiting for {} to finish", other.title()),
        None => line.progress.get().map_or("Starting", |progress| progress.stage.title()).into(),
    });
    view! {
        <div class="progress">
            <strong role="status">{stage}</strong>
            <span class="hint time-left">{move || line.progress.get()?.seconds_left.map(text::time_left)}</span>
            <progress aria-label="Progress" max="1" value=move || line.progress.get().map(|at| at.done).filter(|&done| done > 0.0)/>
            <button disabled=move || line.waits_for().is_some() on:click=move |_| line.cancel()>"Cancel"</button>
        </div>
    }
}

/// At the foot of the window, once the wait is long enough to notice.
#[component]
pub fn FloatingProgress(when: impl Fn() -> bool + Send + Sync + 'static) -> impl IntoView {
    view! { <Show when><div class="opening"><ProgressBar/></div></Show> }
}

#[component]
pub fn ThreadsHint() -> impl IntoView {
    let threads = Line::current().exchange.threads;
    view! {
        <Show when=move || threads.get() == Some(false)>
            <p class="hint">"This browser or host allows one thread only, so runs on the processor are slower."</p>
        </Show>
    }
}
