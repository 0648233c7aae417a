//! The page's views, and the switch between the workflows. The address names the view, so links and Back work.

use leptos::context::Provider;
use leptos::ev;
use leptos::prelude::*;

use super::line::{Exchange, Line};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Place {
    /// `index.html` holds it, so that it shows before any of this has loaded.
    #[default]
    Start,
    Spatial,
    Bulk,
    Prepare,
    Potency,
    Lessons,
    Help,
    Project,
}

/// Such as `#help/bulk`: a place, and what follows it. It never holds anything of the user's.
#[derive(Clone, Default, PartialEq)]
pub struct Route {
    pub place: Place,
    pub rest: String,
}

impl Place {
    const WORKFLOWS: [(Self, &str); 4] = [
        (Self::Spatial, "Map cell types on a slide"),
        (Self::Bulk, "Find the cells in bulk samples"),
        (Self::Prepare, "Label raw cells as a reference"),
        (Self::Potency, "Call stem-cell states"),
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Start => "Start",
            Self::Spatial => "Spatial",
            Self::Bulk => "Bulk",
            Self::Prepare => "Prepare",
            Self::Potency => "Potency",
            Self::Lessons => "Lessons",
            Self::Help => "Help",
            Self::Project => "Project",
        }
    }

    pub fn link(self) -> String {
        format!("#{}", self.title().to_lowercase())
    }

    pub fn show(self) {
        _ = location().set_hash(&self.link());
    }
}

impl Route {
    /// Follows the address from now on.
    pub fn current() -> Memo<Self> {
        let read = || location().hash().unwrap_or_default().to_lowercase();
        let link = RwSignal::new(read());
        window_event_listener(ev::hashchange, move |_| link.set(read()));
        Memo::new(move |_| {
            let link = link.get();
            let (first, rest) = link.split_once('/').unwrap_or((&link, ""));
            let mut places = Place::WORKFLOWS.map(|(place, _)| place).into_iter().chain([
                Place::Lessons,
                Place::Help,
                Place::Project,
            ]);
            Self { place: places.find(|place| place.link() == first).unwrap_or_default(), rest: rest.into() }
        })
    }
}

#[component]
pub fn Switch(shown: Memo<Place>, exchange: Exchange) -> impl IntoView {
    let links = Place::WORKFLOWS.map(|(place, purpose)| {
        let is_shown = move || shown.get() == place;
        let is_at_work = move || !is_shown() && exchange.serving.get() == Some(place);
        view! {
            <a href=place.link() aria-current=move || is_shown().then_some("page")>
                <strong>{place.title()}" "<Show when=is_at_work><span class="badge">"Working"</span></Show></strong>
                <span class="hint">{purpose}</span>
            </a>
        }
    });
    view! { <nav class="workflows" aria-label="Workflows">{links}</nav> }
}

/// Made when it is first shown, and only hidden afterwards, so that it stays as the user left it.
#[component]
pub fn Pane(line: Line, shown: Memo<Place>, children: ChildrenFn) -> impl IntoView {
    let is_shown = move || shown.get() == line.place;
    let was_shown = Memo::new(move |before: Option<&bool>| before == Some(&true) || is_shown());
    let contents = move || was_shown.get().then(|| untrack(|| children()));
    view! { <div hidden=move || !is_shown()><Provider value=line>{contents}</Provider></div> }
}
