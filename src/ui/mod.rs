//! The page. It shows what the worker sends, and holds no science and no parsing.

pub mod browser;
mod cell_types;
mod comparison;
mod dropped;
mod engine;
mod evaluation;
mod inputs;
mod outcome;
mod pickers;
mod report;
mod results;
mod run;
mod settings;
mod slide_list;
mod state;
mod viewer;

use leptos::ev;
use leptos::prelude::*;

use crate::jobs::Target;
use state::State;

#[component]
pub fn App() -> impl IntoView {
    let state = State::new();
    provide_context(state);
    provide_context(viewer::Memory::default());
    // Left alone, the browser would open a file dropped beside the zones in place of the page.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        pickers::take_drop(state, &event, move |files| state.add_files(files, Target::Anywhere));
    });
    window_event_listener(ev::beforeunload, move |event| {
        if state.running.get_untracked() || state.evaluating.get_untracked() > 0 {
            event.prevent_default();
        }
    });

    view! {
        <header>
            <h1><img src="icon.svg" alt="" width="34" height="34"/>"Unblend"</h1>
            <p>"Find out which cells make up your tissue. Your files stay on this computer."</p>
        </header>
        <main>
            <fieldset class="setup" disabled=move || state.running.get()>
                <inputs::Inputs/>
                <cell_types::CellTypes/>
                <settings::SettingsForm/>
            </fieldset>
            <run::Run/>
            <outcome::Outcome/>
        </main>
        <footer>
            "Unblend " {env!("CARGO_PKG_VERSION")} ". Beside its own method it has spSeudoMap, by Bae, Choi and Lee, and CellDART. "
            "Gene names are from HGNC, MGI and Ensembl ("<a href="credits/README.md" target="_blank">"credits"</a>")."
        </footer>
    }
}

fn note_list(notes: Vec<String>) -> impl IntoView {
    (!notes.is_empty()).then(
        || view! { <ul class="notes">{notes.into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul> },
    )
}
