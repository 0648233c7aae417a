//! A numbered step of a workflow.

use leptos::prelude::*;

use super::line::Line;

#[component]
pub fn Step(number: u8, title: &'static str, children: Children) -> impl IntoView {
    let id = format!("{}-step-{number}", Line::current().place.title());
    view! {
        <section aria-labelledby=id.clone()>
            <h2><span class="step">{number}</span><span id=id.clone()>{title}</span></h2>
            {children()}
        </section>
    }
}
