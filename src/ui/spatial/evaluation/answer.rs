//! Puts a question about the map to the worker, and shows the report.

use std::sync::{Arc, Weak};

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Kind, Scope};
use crate::jobs::{MapResult, Question, Reply, Report, Request};
use crate::ui::messages::Ending;
use crate::ui::report::ReportView;

/// The latest answer of one kind about one map.
pub struct Kept {
    of: Weak<MapResult>,
    kind: Kind,
    question: Question,
    report: Option<Arc<Report>>,
    ending: Option<Ending>,
}

impl Kept {
    fn is_about(&self, result: &Arc<MapResult>, kind: Kind) -> bool {
        self.kind == kind && self.of.as_ptr() == Arc::as_ptr(result)
    }
}

/// A long evaluation waits for its `button`. Any other follows its question.
#[component]
pub fn Answer(
    scope: Scope,
    kind: Kind,
    question: Memo<Option<Question>>,
    #[prop(optional)] button: Option<&'static str>,
) -> impl IntoView {
    let Scope { state, choices, result } = scope;
    let is_ours = move |kept: &&Kept| kept.is_about(&result.read_value(), kind);
    let is_current = Memo::new(move |_| {
        choices.answers.read().iter().find(is_ours).is_some_and(|kept| question.read().as_ref() == Some(&kept.question))
    });
    let ending =
        Memo::new(move |_| choices.answers.read().iter().find(is_ours).filter(|_| is_current.get())?.ending.clone());
    let report = Memo::new_with_compare(
        move |_| choices.answers.read().iter().find(is_ours)?.report.clone(),
        |old, new| old.and_then(Option::as_ref).map(Arc::as_ptr) != new.and_then(Option::as_ref).map(Arc::as_ptr),
    );
    let can_ask = move || question.read().is_some() && state.evaluating.get() == 0 && !state.running.get();
    let ask = move || {
        let (Some(question), result) = (question.get_untracked(), result.get_value()) else { return };
        let reply = state.consult(Request::Evaluate(result.evaluation(question.clone()).into()));
        spawn_local(async move {
            let reply = reply.await;
            let mut answers = choices.answers.write();
            let earlier =
                answers.extract_if(.., |kept| kept.is_about(&result, kind)).last().and_then(|kept| kept.report);
            let (report, ending) = match reply {
                Reply::Evaluated(report) => {
                    let has_several = state.results.read_untracked().len() > 1;
                    let title = if has_several {
                        format!("{} of {}", report.title, result.slide)
                    } else {
                        report.title.clone()
                    };
                    state.line.keep(Report { title, ..Report::clone(&report) }.into());
                    (Some(report.into()), None)
                }
                Reply::Failed(cause) => (None, Some(Ending::Failed(cause))),
                // A report that took long is worth keeping.
                _ => (earlier.filter(|_| button.is_some()), Some(Ending::Cancelled)),
            };
            answers.retain(|kept| kept.of.strong_count() > 0);
            answers.push(Kept { of: Arc::downgrade(&result), kind, question, report, ending });
        });
    };
    Effect::new(move || {
        if button.is_none() && !is_current.get() && can_ask() {
            ask();
        }
    });

    let is_outdated = move || report.read().is_some() && (!is_current.get() || ending.read().is_some());
    let start = move || {
        let title = button.or(ending.read().is_some().then_some("Try again"))?;
        Some(view! {
            <div class="buttons start">
                <button class="primary" disabled=move || !can_ask() on:click=move |_| ask()>{title}</button>
                <Show when=is_outdated><span class="hint">"The report below is from earlier choices."</span></Show>
            </div>
        })
    };
    let ended = move || ending.get().map(|ending| ending.view("evaluation"));
    let is_shown = Memo::new(move |_| button.is_some() || question.read().is_some());
    view! {
        {start}
        <div role="alert">{ended}</div>
        <div aria-busy=move || (button.is_none() && is_shown.get() && !is_current.get()).to_string()>
            {move || report.get().filter(|_| is_shown.get()).map(|report| view! { <ReportView report/> })}
        </div>
    }
}
