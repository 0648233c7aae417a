//! The page. It shows what the worker sends, and holds no science and no parsing.
//!
//! Each workflow has a folder, with its own state and its own line to the one engine. The rest is shared.

pub mod browser;
mod bulk;
mod cell_map;
mod cell_types;
mod curve;
mod dropped;
mod engine;
mod fields;
mod file_card;
mod gene_search;
mod line;
mod messages;
mod pickers;
mod potency;
mod prepare;
mod progress;
mod report;
mod sample;
mod spatial;
mod stage;
mod step;
mod workflow;

use leptos::ev;
use leptos::prelude::*;

use crate::jobs::Target;
use line::Exchange;
use workflow::{Pane, Switch, Workflow};

#[component]
pub fn App() -> impl IntoView {
    let (exchange, shown) = (Exchange::start(), Workflow::in_view());
    let spatial = spatial::State::new(exchange.line(Workflow::Spatial));
    let prepare = prepare::State::new(exchange.line(Workflow::Prepare));
    let potency = potency::State::new(exchange.line(Workflow::Potency));
    let bulk = bulk::State::new(exchange.line(Workflow::Bulk));
    provide_context(bulk);
    provide_context(potency);
    provide_context(spatial);
    provide_context(prepare);
    // Left alone, the browser would open a file dropped beside the zones in place of the page.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| match shown.get_untracked() {
        Workflow::Spatial => {
            pickers::take_drop(spatial.line, &event, move |files| spatial.add_files(files, Target::Anywhere))
        }
        Workflow::Bulk => pickers::take_drop(bulk.line, &event, move |files| bulk.add_files(files, None)),
        Workflow::Prepare => pickers::take_drop(prepare.line, &event, move |files| prepare.add_files(files)),
        Workflow::Potency => pickers::take_drop(potency.line, &event, move |files| potency.cells.add_files(files)),
    });
    window_event_listener(ev::beforeunload, move |event| {
        if untrack(|| spatial.is_at_work() || bulk.running.get() || prepare.would_lose_work() || potency.is_locked()) {
            event.prevent_default();
        }
    });

    view! {
        <header>
            <h1><img src="icon.svg" alt="" width="34" height="34"/>"Unblend"</h1>
            <p>"Find out which cells make up your tissue. Your files stay on this computer."</p>
        </header>
        <Switch shown exchange/>
        <main>
            <Pane line=spatial.line shown><spatial::Page/></Pane>
            <Pane line=bulk.line shown><bulk::Page/></Pane>
            <Pane line=prepare.line shown><prepare::Page/></Pane>
            <Pane line=potency.line shown><potency::Page/></Pane>
        </main>
        <footer>
            "Unblend " {env!("CARGO_PKG_VERSION")} ". Beside its own method it has spSeudoMap, by Bae, Choi and Lee, CellDART and ACSCeND. "
            "Gene names are from HGNC, MGI and Ensembl, signatures from MSigDB, and interactions from STRING ("<a href="credits/README.md" target="_blank">"credits"</a>")."
        </footer>
    }
}
