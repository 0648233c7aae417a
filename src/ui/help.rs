//! The manual, from the same text as `docs/`.

use leptos::prelude::*;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

use super::view::Route;

macro_rules! pages {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../docs/", $name, ".md")))),*] };
}

const PAGES: [(&str, &str); 19] = pages!(
    "spatial",
    "viewer",
    "evaluation",
    "bulk",
    "prepare",
    "potency",
    "projects",
    "command",
    "lessons",
    "formats",
    "privacy",
    "auto",
    "methods",
    "bulk-methods",
    "clustering",
    "labelling",
    "potency-model",
    "benchmarks",
    "architecture"
);
const CREDITS: (&str, &str) = ("credits", include_str!("../../assets/README.md"));

pub fn text(page: &str) -> &'static str {
    PAGES.into_iter().chain([CREDITS]).find(|(name, _)| *name == page).unwrap_or(PAGES[0]).1
}

/// As GitHub makes them.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
}

/// A link between the manual's files, as one between its views.
fn address(link: &str, page: &str) -> String {
    let (path, heading) = link.split_once('#').unwrap_or((link, ""));
    match path.rsplit('/').next().unwrap_or_default().strip_suffix(".md") {
        _ if link.contains("://") => link.into(),
        None if path.is_empty() => format!("#help/{page}/{heading}"),
        None => format!("credits/{path}"),
        Some("README") => format!("#help/{}/{heading}", CREDITS.0),
        Some(other) => format!("#help/{other}/{heading}"),
    }
}

/// Of a page's text, or a part of it. That is our own, so it may go into the document as it is.
pub fn rendered(page: &str, text: &str) -> String {
    let events = Vec::from_iter(Parser::new_ext(text, Options::ENABLE_TABLES));
    let lower = |level: HeadingLevel| HeadingLevel::try_from(level as usize + 1).unwrap_or(level);
    let adapted = events.iter().cloned().enumerate().map(|(place, event)| match event {
        Event::Start(Tag::Heading { level, classes, attrs, .. }) => {
            let within = events[place..].iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
            let words =
                within.map(|event| if let Event::Text(text) | Event::Code(text) = event { &**text } else { "" });
            let id = Some(format!("help-{}", anchor(&String::from_iter(words))).into());
            Event::Start(Tag::Heading { level: lower(level), id, classes, attrs })
        }
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower(level))),
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url: address(&dest_url, page).into(), title, id })
        }
        event => event,
    });
    let mut rendered = String::new();
    html::push_html(&mut rendered, adapted);
    // A link to another site must not take the place of the user's work.
    rendered
        .replace("<a href=\"http", "<a target=\"_blank\" href=\"http")
        .replace("<a href=\"credits", "<a target=\"_blank\" href=\"credits")
}

#[component]
pub fn Page(route: Memo<Route>) -> impl IntoView {
    let part = move |index: usize| route.read().rest.split('/').nth(index).unwrap_or_default().to_owned();
    let page = Memo::new(move |_| {
        PAGES.into_iter().chain([CREDITS]).map(|(name, _)| name).find(|name| *name == part(0)).unwrap_or(PAGES[0].0)
    });
    Effect::new(move || {
        let id = format!("help-{}", part(1));
        request_animation_frame(move || {
            document().get_element_by_id(&id).iter().for_each(|heading| heading.scroll_into_view())
        });
    });
    let links = PAGES.into_iter().chain([CREDITS]).map(|(name, text)| {
        let title = text.lines().next().unwrap_or_default().trim_start_matches("# ").replace('`', "");
        view! { <a href=format!("#help/{name}") aria-current=move || (page.get() == name).then_some("page")>{title}</a> }
    });
    view! {
        <div class="manual">
            <nav aria-label="Pages of the manual">{links.collect_view()}</nav>
            <section class="prose" inner_html=move || rendered(page.get(), text(page.get()))></section>
        </div>
    }
}
