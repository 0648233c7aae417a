//! What a result goes with: groups, survival, measured fractions, and the reference's self-test.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::State;
use super::outcome::Stored;
use super::survival::SurvivalForm;
use crate::data::text;
use crate::jobs::{RelateRequest, Relation, Reply, Report, Request, SampleColumns, SurvivalColumns};
use crate::ui::fields::{column_options, list_field};
use crate::ui::file_card::FileCard;
use crate::ui::messages::{Ending, problems};
use crate::ui::report::ReportView;

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Groups,
    Survival,
    Measured,
    SelfTest,
}

const MENU: [(Question, &str, &str); 4] = [
    (Question::Groups, "Groups", "Do the fractions differ between groups of samples?"),
    (Question::Survival, "Survival", "Does a type's fraction go with the time to an event?"),
    (Question::Measured, "Measured fractions", "How near are the estimates to flow cytometry or the like?"),
    (Question::SelfTest, "Self-test", "Which of the reference's types can be told apart?"),
];

#[component]
pub fn Questions(stored: Stored) -> impl IntoView {
    let (state, asked) = (State::current(), RwSignal::new(None));
    let columns = RwSignal::new(Ok(SampleColumns::default()));
    let (group, survival) = (RwSignal::new(None::<String>), RwSignal::new(SurvivalColumns::default()));
    Effect::new(move || {
        columns.set(Ok(SampleColumns::default()));
        let Some(file) = state.sample_data.get() else { return };
        let samples = stored.read_value().make_up.samples.clone();
        spawn_local(async move {
            match state.line.consult(|| Some(Request::SampleColumns { file, samples })).await {
                Reply::SampleColumns(found) => {
                    let is_event =
                        |name: &String| found.survival.as_ref().is_some_and(|survival| survival.event == *name);
                    group
                        .try_set(found.groupings.iter().map(|column| column.name.clone()).find(|name| !is_event(name)));
                    survival.try_set(found.survival.clone().unwrap_or_default());
                    // A reopened project's answers must not give way to those of the default columns.
                    if state.line.answers.read_untracked().is_empty() {
                        let likeliest = if found.survival.is_some() { Question::Survival } else { Question::Groups };
                        asked.try_update(|asked| _ = asked.get_or_insert(likeliest));
                    }
                    columns.try_set(Ok(found));
                }
                Reply::Failed(cause) => _ = columns.try_set(Err(cause)),
                _ => {}
            }
        });
    });
    let found = Memo::new(move |_| columns.get().unwrap_or_default());
    let relation = Memo::new(move |_| {
        let of_data = |relation| Some((state.sample_data.get().filter(|_| found.read().matched > 0)?, relation));
        match asked.get()? {
            Question::Groups => of_data(Relation::Groups(group.get()?)),
            Question::Survival => of_data(Relation::Survival(
                Some(survival.get()).filter(|of| !of.time.is_empty() && !of.event.is_empty())?,
            )),
            Question::Measured => Some((state.measured.get()?, Relation::Measured)),
            Question::SelfTest => None,
        }
    });
    let request = move || match relation.get() {
        Some((file, relation)) => {
            Some(Request::Relate(RelateRequest { make_up: stored.read_value().make_up.clone(), file, relation }.into()))
        }
        None => {
            (asked.get()? == Question::SelfTest).then(|| Request::SelfTest(stored.read_value().request.clone().into()))
        }
    };

    let menu = MENU.map(|(question, title, hint)| view! {
        <button aria-pressed=move || (asked.get() == Some(question)).to_string() on:click=move |_| asked.set(Some(question))>
            <strong>{title}</strong><span class="hint">{hint}</span>
        </button>
    });
    let is_asked = move |question| asked.get() == Some(question);
    let facts = Signal::derive(move || {
        Vec::from_iter((found.read().matched > 0).then(|| text::count(found.read().matched, "sample")))
    });
    let grouping = move || {
        let options = column_options("Choose…", &found.read().groupings, None);
        list_field(
            "Group by",
            "A column with a few values, such as a subtype or a response.",
            options,
            group.into(),
            move |name| group.set(name),
        )
    };
    view! {
        <section aria-labelledby="questions-title">
            <h2 id="questions-title">"Ask about the result"</h2>
            <div class="menu four">{menu}</div>
            <Show when=move || is_asked(Question::Groups) || is_asked(Question::Survival)>
                <Table title="Sample data" file=state.sample_data facts
                    hint="A table with each sample's name in one column, and its group or its survival in others."/>
                {problems(move || columns.get().err())}
            </Show>
            <Show when=move || found.read().matched != 0>
                <Show when=move || is_asked(Question::Groups)><div class="fields">{grouping}</div></Show>
                <Show when=move || is_asked(Question::Survival)><SurvivalForm found chosen=survival/></Show>
            </Show>
            <Show when=move || is_asked(Question::Measured)>
                <Table title="Measured fractions" file=state.measured facts=Vec::new().into()
                    hint="A table with a row for each sample, and a column of fractions or percentages under each type's name."/>
            </Show>
            <Answer request/>
        </section>
    }
}

#[component]
fn Table(
    title: &'static str,
    hint: &'static str,
    file: RwSignal<Option<usize>>,
    facts: Signal<Vec<String>>,
) -> impl IntoView {
    let is_locked = State::current().running;
    view! {
        <div class="cards">
            <FileCard title button="Choose a table" file choose=move |place| file.set(place) is_locked facts>
                <div class="field"><span>{title}</span></div>
                <p class="hint">{hint}</p>
            </FileCard>
        </div>
    }
}

/// Follows the request, and shows only the latest one's reply.
#[component]
fn Answer(request: impl Fn() -> Option<Request> + 'static) -> impl IntoView {
    let (line, turn) = (State::current().line, StoredValue::new(0));
    let answer = RwSignal::new(None::<Result<Arc<Report>, Ending>>);
    Effect::new(move || {
        let (request, own_turn) = (request(), turn.get_value() + 1);
        let is_latest = move || turn.try_get_value() == Some(own_turn);
        turn.set_value(own_turn);
        answer.set(None);
        let Some(request) = request else { return };
        spawn_local(async move {
            let outcome = match line.consult(|| is_latest().then_some(request)).await {
                Reply::Evaluated(report) => Ok(report.into()),
                Reply::Failed(cause) => Err(Ending::Failed(cause)),
                _ => Err(Ending::Cancelled),
            };
            if is_latest() {
                outcome.iter().cloned().for_each(|report| line.keep(report));
                answer.set(Some(outcome));
            }
        });
    });
    view! {
        <div role="alert">{move || Some(answer.get()?.err()?.view("test"))}</div>
        {move || answer.get()?.ok().map(|report| view! { <ReportView report shows_table=true/> })}
    }
}
