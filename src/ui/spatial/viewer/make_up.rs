//! The table beside the map: every type's share of the spot pointed at, of a region, or of the slide.

use leptos::prelude::*;

use super::model::{Mode, Viewer};
use super::overlay::{interval, interval_text};
use crate::data::text;
use crate::jobs::Subject;
use crate::plot::Unit;
use crate::spatial::Likeness;
use crate::ui::stage::legend::swatch;

fn length(fraction: f32) -> String {
    format!("{:.1}%", 100.0 * fraction.max(0.0))
}

/// A type's name: a button that shows its map, or in a mixture a tick box that gives it its colour.
fn heading(viewer: Viewer, subject: Subject) -> impl IntoView {
    let shows_mixture = Memo::new(move |_| viewer.shows_mixture());
    move || {
        let (map_layers, subject) = (viewer.map_layers(), subject.clone());
        let name = map_layers.name(&subject);
        let (&Subject::Type(index), true) = (&subject, shows_mixture.get()) else {
            return view! { <button class="link" on:click=move |_| viewer.show(subject.clone())>{name}</button> }
                .into_any();
        };
        let is_ticked = move || !viewer.look.read().set_aside.contains(&index);
        let toggle = move |_| {
            let set_aside = &mut viewer.look.write().set_aside;
            _ = set_aside.remove(&index) || set_aside.insert(index);
        };
        view! { <label><input type="checkbox" prop:checked=is_ticked on:change=toggle/>{swatch(map_layers.colours[index])}{name}</label> }
            .into_any()
    }
}

#[component]
fn Row(viewer: Viewer, subject: Subject) -> impl IntoView {
    let map_layers = viewer.map_layers();
    let overall = match subject {
        Subject::Type(index) => map_layers.result.means[index],
        _ => map_layers.mean(&subject, 0..map_layers.result.spot_count()),
    };
    let (is_part, heading) = (matches!(subject, Subject::Part(_)), heading(viewer, subject.clone()));
    let likeness = match subject {
        Subject::Part(index) => Some(Likeness::title(map_layers.result.parts[index].likeness.as_ref())),
        _ => None,
    };
    let subject = StoredValue::new(subject);
    let mean = move |spots: &[usize]| viewer.map_layers().mean(&subject.read_value(), spots.iter().copied());
    let in_region =
        Memo::new(move |_| viewer.with_regions(|all| Some(mean(&all.get(viewer.region.get()?)?.region.spots))));
    let value = Memo::new(move |_| {
        viewer.camera.hovered.get().map(|spot| mean(&[spot])).or(in_region.get()).unwrap_or(overall)
    });
    let ends = Memo::new(move |_| interval(&viewer.map_layers(), &subject.read_value(), viewer.camera.hovered.get()?));
    let whisker = move || {
        let [lower, upper] = ends.get()?;
        Some(view! { <span class="whisker" style:left=length(lower) style:width=length(upper - lower)></span> })
    };
    let beside = move || match viewer.camera.hovered.get() {
        Some(_) => ends.get().map(interval_text),
        None => in_region.get().map(|_| Unit::Percent.show(overall)),
    };
    let is_shown = move || viewer.mode.get() == Mode::One && viewer.chosen.get() == *subject.read_value();
    view! {
        <tr class:shown=is_shown class:part=is_part>
            <th scope="row">{heading}{likeness.map(|name| view! { <span class="hint likeness">{name}</span> })}</th>
            <td aria-hidden="true"><div class="track"><span class="fill" style:width=move || length(value.get())></span>{whisker}</div></td>
            <td>{move || Unit::Percent.show(value.get())}</td>
            <td class="beside">{beside}</td>
        </tr>
    }
}

#[component]
pub fn MakeUp(viewer: Viewer) -> impl IntoView {
    let map_layers = viewer.map_layers();
    let rows =
        map_layers.types().chain(map_layers.parts()).map(|subject| view! { <Row viewer subject/> }).collect_view();
    let region = Memo::new(move |_| {
        viewer.with_regions(|regions| {
            let region = &regions.get(viewer.region.get()?)?.region;
            Some(format!("{}: mean of {}", region.name, text::count(region.spots.len(), "spot")))
        })
    });
    let caption = move || {
        let spot = viewer.camera.hovered.get().map(|spot| viewer.map_layers().spot_name(spot).to_owned());
        spot.or(region.get()).unwrap_or_else(|| "Mean over all spots".into())
    };
    let has_intervals = map_layers.result.interval_of(0).is_some();
    let beside = move || match viewer.camera.hovered.get() {
        Some(_) => has_intervals.then_some("90% interval"),
        None => region.get().map(|_| "Whole slide"),
    };
    let set_all = move |ticked: bool| {
        move |_| {
            viewer.look.write().set_aside = (0..viewer.map_layers().result.types.len()).filter(|_| !ticked).collect()
        }
    };
    view! {
        <table class="make-up">
            <caption>{caption}</caption>
            <colgroup><col/><col class="bars"/><col class="shares"/><col class="beside"/></colgroup>
            <thead><tr>
                <th scope="col">"Type"</th>
                <th scope="col" colspan="2">"Share of " {map_layers.share_of()}</th>
                <th scope="col">{beside}</th>
            </tr></thead>
            <tbody>{rows}</tbody>
        </table>
        <Show when=move || viewer.shows_mixture()>
            <p class="hint">
                "Untick a type to see past it. "
                <button class="link" on:click=set_all(true)>"Colour all"</button> " · "
                <button class="link" on:click=set_all(false)>"Colour none"</button>
            </p>
        </Show>
    }
}
