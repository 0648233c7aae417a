//! The workflows, and the switch between them. The address names the one in view, so links and Back work.

use leptos::context::Provider;
use leptos::ev;
use leptos::prelude::*;

use super::line::{Exchange, Line};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Workflow {
    #[default]
    Spatial,
    Bulk,
    Prepare,
    Potency,
}

impl Workflow {
    const ALL: [Self; 4] = [Self::Spatial, Self::Bulk, Self::Prepare, Self::Potency];

    pub fn title(self) -> &'static str {
        match self {
            Self::Spatial => "Spatial",
            Self::Bulk => "Bulk",
            Self::Prepare => "Prepare",
            Self::Potency => "Potency",
        }
    }

    fn purpose(self) -> &'static str {
        match self {
            Self::Spatial => "Map cell types on a slide",
            Self::Bulk => "Find the cells in bulk samples",
            Self::Prepare => "Label raw cells as a reference",
            Self::Potency => "Call stem-cell states",
        }
    }

    fn link(self) -> String {
        format!("#{}", self.title().to_lowercase())
    }

    /// Follows the address from now on.
    pub fn in_view() -> Memo<Self> {
        let read = || location().hash().unwrap_or_default().to_lowercase();
        let link = RwSignal::new(read());
        window_event_listener(ev::hashchange, move |_| link.set(read()));
        Memo::new(move |_| Self::ALL.into_iter().find(|one| one.link() == *link.read()).unwrap_or_default())
    }

    pub fn show(self) {
        _ = location().set_hash(&self.link());
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }
}

#[component]
pub fn Switch(shown: Memo<Workflow>, exchange: Exchange) -> impl IntoView {
    let links = Workflow::ALL.map(|workflow| {
        let is_shown = move || shown.get() == workflow;
        let is_at_work = move || !is_shown() && exchange.serving.get() == Some(workflow);
        view! {
            <a href=workflow.link() aria-current=move || is_shown().then_some("page")>
                <strong>{workflow.title()}" "<Show when=is_at_work><span class="badge">"Working"</span></Show></strong>
                <span class="hint">{workflow.purpose()}</span>
            </a>
        }
    });
    view! { <nav class="workflows" aria-label="Workflows">{links}</nav> }
}

/// Made when it is first shown, and only hidden afterwards, so that it stays as the user left it.
#[component]
pub fn Pane(line: Line, shown: Memo<Workflow>, children: ChildrenFn) -> impl IntoView {
    let is_shown = move || shown.get() == line.workflow;
    let was_shown = Memo::new(move |before: Option<&bool>| before == Some(&true) || is_shown());
    let contents = move || was_shown.get().then(|| untrack(|| children()));
    view! { <div hidden=move || !is_shown()><Provider value=line>{contents}</Provider></div> }
}
