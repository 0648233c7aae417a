//! The lessons. Their words are those of `docs/lessons.md`, and their experiments run in the worker.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::fields::{list_field, tick_field};
use super::help;
use super::line::Line;
use super::messages::problems;
use super::progress::FloatingProgress;
use super::report::ReportView;
use super::view::{Place, Route};
use crate::jobs::{Lesson, Reply, Report, Request};

const FRAME: Duration = Duration::from_millis(700);

/// The heading and the text of each.
fn lessons() -> impl Iterator<Item = (&'static str, &'static str)> {
    help::text("lessons").split("\n## ").skip(1).filter_map(|section| section.split_once('\n'))
}

#[component]
pub fn Page(route: Memo<Route>) -> impl IntoView {
    let line = Line::current();
    let number = Memo::new(move |before: Option<&usize>| match route.get() {
        Route { place: Place::Lessons, rest } => rest.parse().unwrap_or(1).clamp(1, 4),
        _ => before.copied().unwrap_or(1),
    });
    let links = (1..).zip(lessons()).map(|(own, (title, _))| {
        view! { <a href=format!("#lessons/{own}") aria-current=move || (number.get() == own).then_some("page")>{format!("{own}. {title}")}</a> }
    });
    let lesson = move || {
        let (title, text) = lessons().nth(number.get() - 1)?;
        let experiment = [mixing, missing, adaptation, ranks][number.get() - 1];
        Some(view! {
            <section class="lesson" aria-labelledby="lesson-title">
                <h2 id="lesson-title">{title}<span class="badge">"Simulated"</span></h2>
                <div class="prose" inner_html=help::rendered("lessons", text)></div>
                <div>{untrack(experiment)}</div>
            </section>
        })
    };
    view! {
        <nav class="tabs-row" aria-label="Lessons">{links.collect_view()}</nav>
        {lesson}
        <FloatingProgress when=move || line.consulting.get() != 0/>
    }
}

fn slider(title: &'static str, [least, most, step]: [f32; 3], value: RwSignal<f32>) -> impl IntoView {
    view! {
        <label class="slider-field">
            <span>{title}</span>
            <input type="range" min=least max=most step=step prop:value=value
                on:input=move |event| value.set(event_target_value(&event).parse().unwrap_or(least))/>
            <output aria-hidden="true">{move || value.get()}</output>
        </label>
    }
}

/// The latest outcome. It follows the lesson, and skips those that were passed while the engine was busy.
fn outcome(lesson: impl Fn() -> Lesson + Send + Sync + 'static) -> (RwSignal<Option<Arc<Report>>>, AnyView) {
    let (line, lesson, report, failure) =
        (Line::current(), Memo::new(move |_| lesson()), RwSignal::new(None), RwSignal::new(None));
    Effect::new(move || {
        let asked = lesson.get();
        spawn_local(async move {
            match line.consult(|| (lesson.try_get_untracked()? == asked).then_some(Request::Lesson(asked))).await {
                Reply::Evaluated(made) => _ = (report.try_set(Some(made.into())), failure.try_set(None)),
                Reply::Failed(cause) => _ = (report.try_set(None), failure.try_set(Some(cause))),
                _ => {}
            }
        });
    });
    (report, problems(move || failure.get()).into_any())
}

fn shown(lesson: impl Fn() -> Lesson + Send + Sync + 'static) -> impl IntoView {
    let (line, (report, failure)) = (Line::current(), outcome(lesson));
    let report = move || report.get().map(|report| view! { <ReportView report shows_table=true/> });
    view! { {failure}<div aria-busy=move || (line.consulting.get() != 0).to_string()>{report}</div> }
}

fn mixing() -> AnyView {
    let (cells, counts) = ([5.0, 2.0, 0.0, 3.0].map(RwSignal::new), RwSignal::new(3_000.0));
    let sliders = Lesson::TYPES.into_iter().zip(cells).map(|(name, cells)| slider(name, [0.0, 10.0, 1.0], cells));
    let lesson = move || Lesson::Mixing { cells: cells.map(|cells| cells.get() as u8), counts: counts.get() as u32 };
    view! { {sliders.collect_view()}{slider("Counts read", [100.0, 10_000.0, 100.0], counts)}{shown(lesson)} }
        .into_any()
}

fn missing() -> AnyView {
    let (removed, allows_others) = (RwSignal::new(None), RwSignal::new(false));
    let options = [(None, "Nothing")].into_iter().chain((0..).map(Some).zip(Lesson::TYPES));
    let list = list_field(
        "Take out of the reference",
        "The slide keeps all four types.",
        options,
        removed.into(),
        move |kind| removed.set(kind),
    );
    let tick = tick_field(
        "Allow for Others",
        "Switches from CellDART to auto.",
        allows_others,
        (|is| *is, |is, now| *is = now),
    );
    let lesson = move || Lesson::Missing { removed: removed.get(), allows_others: allows_others.get() };
    view! { <div class="fields narrow">{list}{tick}</div>{shown(lesson)} }.into_any()
}

fn adaptation() -> AnyView {
    let (alpha, frame, timer) = (RwSignal::new(1.0), RwSignal::new(0.0), StoredValue::new(None::<IntervalHandle>));
    let (report, failure) = outcome(move || Lesson::Adaptation { alpha: alpha.get() });
    let last = Memo::new(move |_| report.read().as_ref().map_or(0, |report| report.figures.len() - 1) as f32);
    let stop = move || timer.try_get_value().flatten().iter().for_each(IntervalHandle::clear);
    let play = move |_| {
        stop();
        frame.set(0.0);
        let advance = move || if frame.get_untracked() < last.get_untracked() { *frame.write() += 1.0 } else { stop() };
        timer.set_value(set_interval_with_handle(advance, FRAME).ok());
    };
    on_cleanup(stop);
    let still = move || {
        let report = report.get()?;
        let figures = Vec::from_iter(report.figures.get(frame.get() as usize).cloned());
        Some(view! { <ReportView report=Arc::new(Report { figures, ..Report::clone(&report) })/> })
    };
    view! {
        {slider("Alpha", [0.0, 3.0, 0.5], alpha)}
        {move || slider("Frame", [0.0, last.get(), 1.0], frame)}
        <button class="primary" disabled=move || report.read().is_none() on:click=play>"Play"</button>
        {failure}{still}
    }
    .into_any()
}

fn ranks() -> AnyView {
    let (power, bias) = (RwSignal::new(0.5), RwSignal::new(0.0));
    let lesson = move || Lesson::Ranks { power: power.get(), bias: bias.get() };
    view! { {slider("Response curve", [0.25, 3.0, 0.25], power)}{slider("Bias of each gene", [0.0, 4.0, 0.25], bias)}{shown(lesson)} }.into_any()
}
