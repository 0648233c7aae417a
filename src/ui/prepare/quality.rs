//! Step 2: the thresholds of quality control on their histograms, and doublets.

use std::sync::Arc;

use leptos::prelude::*;

use super::thresholds::{Side, Threshold};
use super::{State, Step, knob, knob_field};
use crate::data::text;
use crate::jobs::QualityPlots;
use crate::plot::charts::Histogram;
use crate::prepare::Tally;
use crate::ui::fields::tick_field;
use crate::ui::messages::{Failure, problems};
use crate::ui::report::save_buttons;

/// On each histogram: the knobs, and the side of each on which cells are dropped.
const THRESHOLDS: [&[(&str, Side)]; 3] =
    [&[("min_genes", Side::Below), ("max_genes", Side::Above)], &[], &[("max_mitochondrial", Side::Above)]];

#[component]
pub fn Quality() -> impl IntoView {
    let state = State::current();
    let help = "Droplets with two cells, found by the method of DoubletFinder. On many cells this is the slowest step.";
    let doublets = tick_field(
        "Remove doublets",
        help,
        state.settings,
        (|all| all.find_doublets, |all, on| all.find_doublets = on),
    );
    let has_rate = move || state.settings.read().find_doublets || state.invalid.read().contains_key("doublet_rate");
    view! {
        <Step number=2 title="Check their quality">
            <Show when=move || state.quality.read().is_none()>
                <p class="hint">"Histograms of your cells will appear here, with thresholds that you can move."</p>
            </Show>
            <For each=move || state.quality.get() key=|plots| Arc::as_ptr(plots).addr() let:plots><Plots plots/></For>
            <div class="fields divided" class:hidden=move || state.quality.read().is_none() && state.invalid.read().is_empty()>
                {doublets}
                <Show when=has_rate>{knob_field(state, "doublet_rate")}</Show>
            </div>
        </Step>
    }
}

/// Such as "12 with too few genes", for each threshold that drops any.
pub fn losses(tally: Tally) -> impl Iterator<Item = String> {
    use crate::prepare::Dropped::{FewGenes, ManyGenes, Mitochondrial};
    let causes = [(tally.few_genes, FewGenes), (tally.many_genes, ManyGenes), (tally.mitochondrial, Mitochondrial)];
    causes
        .into_iter()
        .filter(|cause| cause.0 > 0)
        .map(|(cells, cause)| format!("{} with {}", text::number(cells), cause.reason()))
}

#[component]
fn Plots(plots: Arc<QualityPlots>) -> impl IntoView {
    let (state, failure) = (State::current(), Failure::default());
    let has_mitochondria = plots.measures.mitochondrial.iter().any(|&share| share > 0.0);
    let plots = StoredValue::new(plots);
    let is_kept = Memo::new(move |_| plots.read_value().is_kept(&state.settings.read()));
    let tally = Memo::new(move |_| plots.read_value().measures.tally(&state.settings.read()));
    let objection = Memo::new(move |_| tally.get().objection(&state.settings.read()));

    let [left, top, width, height] = Histogram::AREA.map(|share| format!("{}%", 100.0 * share));
    let panels = THRESHOLDS.into_iter().enumerate().map(|(index, thresholds)| {
        let histogram = Signal::derive(move || plots.read_value().histograms[index].svg(&is_kept.read()));
        let scale = plots.read_value().histograms[index].scale;
        let handles = thresholds.iter().map(|&(name, side)| view! { <Threshold knob=knob(name) side scale/> });
        let fields = thresholds.iter().map(|(name, _)| knob_field(state, name));
        let remark = match index {
            1 => Some("For information: no threshold acts on counts. Grey marks the cells that the others drop."),
            2 if !has_mitochondria => Some("These cells have no mitochondrial genes, so this threshold drops none."),
            _ => None,
        };
        view! {
            <div>
                <div class="histogram">
                    <div role="img" aria-label=plots.read_value().histograms[index].title inner_html=histogram></div>
                    <div class="limits" style:left=left.clone() style:top=top.clone() style:width=width.clone() style:height=height.clone()>
                        {handles.collect_view()}
                    </div>
                </div>
                <div class="fields narrow">{fields.collect_view()}</div>
                {remark.map(|text| view! { <p class="hint">{text}</p> })}
            </div>
        }
    });
    let facts = move || {
        let tally = tally.get();
        let passed = format!("{} of {} pass", text::number(tally.passed), text::count(tally.cells(), "cell"));
        let losses = losses(tally).map(|loss| view! { <li class="loss-of-cells">{loss}</li> });
        view! { <li class:doubtful=objection.read().is_some()>{passed}</li>{losses.collect_view()} }
    };
    let help = "Only the cells that pass will be in the result.";
    let anyway =
        move || tick_field("Go on anyway", help, state.settings, (|all| all.drop_most, |all, on| all.drop_most = on));
    let svg = move || plots.read_value().figure(&state.settings.read(), state.setup.read().is_example()).svg;
    view! {
        <p class="hint">"Drag the orange lines, or type their values. Blue cells are kept, and grey ones dropped."</p>
        <div class="histograms">{panels.collect_view()}</div>
        <div class="title-row">
            <ul class="facts good" aria-label="What the thresholds keep" aria-live="polite">{facts}</ul>
            {save_buttons("quality", svg, failure)}
        </div>
        {problems(move || objection.get())}
        <Show when=move || objection.read().is_some() && tally.get().passed != 0><div class="start">{anyway()}</div></Show>
        {failure.view()}
    }
}
