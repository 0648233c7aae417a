//! The two ways to hand over files: a place to drop them, and a button to pick them.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{DragEvent, HtmlInputElement};

use super::browser;
use super::dropped::{self, Dropped};
use super::line::Line;

pub fn take_drop(line: Line, event: &DragEvent, take: impl FnOnce(Dropped) + 'static) {
    event.prevent_default();
    event.stop_propagation();
    let files = dropped::dropped(event);
    spawn_local(async move {
        match files.await {
            Ok(files) => take(files),
            Err(error) => {
                line.problems.set(vec![format!("The drop could not be read: {}.", browser::describe(&error))])
            }
        }
    });
}

#[component]
pub fn FileZone(
    take: impl Fn(Dropped) + Copy + Send + 'static,
    class: &'static str,
    #[prop(into)] label: String,
    children: Children,
) -> impl IntoView {
    let line = Line::current();
    let hovered = RwSignal::new(false);
    let on_drop = move |event| {
        hovered.set(false);
        take_drop(line, &event, take);
    };
    view! {
        <div class=class class:hovered=hovered role="group" aria-label=label
            on:dragover=move |_| hovered.set(true) on:dragleave=move |_| hovered.set(false) on:drop=on_drop>
            {children()}
        </div>
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Picks {
    OneFile,
    Files,
    Folder,
}

#[component]
pub fn FileButton(take: impl Fn(Dropped) + Send + 'static, title: &'static str, picks: Picks) -> impl IntoView {
    let on_change = move |event: web_sys::Event| {
        let input: HtmlInputElement = event_target(&event);
        take(input.files().map(|list| dropped::picked(&list)).unwrap_or_default());
        // Picking the same file again should count as a change.
        input.set_value("");
    };
    let input = view! { <input type="file" multiple=picks == Picks::Files on:change=on_change/> };
    view! { <label class="button">{title} {input.attr("webkitdirectory", picks == Picks::Folder)}</label> }
}
