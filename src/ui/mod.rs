//! The page. It shows what the worker sends, and holds no science and no parsing.
//!
//! Each view has a folder or a file, with its own state and its own line to the one engine. The rest is shared.

pub mod browser;
mod bulk;
mod cell_map;
mod cell_types;
mod checked;
mod curve;
mod dropped;
mod engine;
mod examples;
mod fields;
mod file_card;
mod gene_search;
mod help;
mod lessons;
mod line;
mod messages;
mod pickers;
mod potency;
mod prepare;
mod progress;
mod project;
mod report;
mod sample;
mod spatial;
mod stage;
mod step;
mod view;

use leptos::ev;
use leptos::prelude::*;

use crate::jobs::Target;
use line::Exchange;
use project::Desk;
use view::{Pane, Place, Route, Switch};

#[component]
pub fn App() -> impl IntoView {
    let (exchange, route) = (Exchange::start(), Route::current());
    let shown = Memo::new(move |_| route.read().place);
    let desk = Desk::new(exchange);
    let Desk { spatial, bulk, prepare, potency, .. } = desk;
    provide_context(desk);
    provide_context(spatial);
    provide_context(bulk);
    provide_context(prepare);
    provide_context(potency);
    examples::open_as_linked(route, desk);
    // Left alone, the browser would open a file dropped beside the zones in place of the page.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| match shown.get_untracked() {
        Place::Spatial => {
            pickers::take_drop(spatial.line, &event, move |files| spatial.add_files(files, Target::Anywhere))
        }
        Place::Bulk => pickers::take_drop(bulk.line, &event, move |files| bulk.add_files(files, None)),
        Place::Prepare => pickers::take_drop(prepare.line, &event, move |files| prepare.add_files(files)),
        Place::Potency => pickers::take_drop(potency.line, &event, move |files| potency.cells.add_files(files)),
        _ => pickers::take_drop(desk.line, &event, move |files| desk.take(files)),
    });
    window_event_listener(ev::beforeunload, move |event| {
        if untrack(|| desk.is_at_work() || desk.is_unsaved()) {
            event.prevent_default();
        }
    });

    let lessons = exchange.line(Place::Lessons);
    view! {
        <div hidden=move || shown.get() == Place::Start>
            <Switch shown exchange/>
            <main>
                <project::Reminder shown/>
                <Pane line=spatial.line shown><spatial::Page/></Pane>
                <Pane line=bulk.line shown><bulk::Page/></Pane>
                <Pane line=prepare.line shown><prepare::Page/></Pane>
                <Pane line=potency.line shown><potency::Page/></Pane>
                <Pane line=lessons shown><lessons::Page route/></Pane>
                <Pane line=desk.line shown><project::Page/></Pane>
                <Show when=move || shown.get() == Place::Help><help::Page route/></Show>
            </main>
        </div>
    }
}
