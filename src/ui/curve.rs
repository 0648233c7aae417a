//! A training's two curves, with what each means.

use leptos::prelude::*;

use crate::plot::{DOMAIN_COLOUR, FRACTION_COLOUR};

#[component]
pub fn Curve(title: &'static str, #[prop(into)] svg: Signal<String>, meanings: [&'static str; 2]) -> impl IntoView {
    let keys = [FRACTION_COLOUR, DOMAIN_COLOUR].into_iter().zip(meanings).map(|([red, green, blue], text)| {
        view! { <li><span class="swatch" style:background=format!("rgb({red} {green} {blue})")></span>{text}</li> }
    });
    view! {
        <figure class="loss">
            <div role="img" aria-label=title inner_html=svg></div>
            <figcaption><ul>{keys.collect_view()}</ul></figcaption>
        </figure>
    }
}
