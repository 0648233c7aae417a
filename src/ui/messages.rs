//! Notes, problems and failures, as every workflow shows them.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::browser;
use crate::jobs::Download;

pub fn note_list(notes: Vec<String>) -> impl IntoView {
    (!notes.is_empty()).then(
        || view! { <ul class="notes">{notes.into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul> },
    )
}

/// One problem or several. Screen readers announce them as they come.
pub fn problems<T: IntoIterator<Item = String>>(texts: impl Fn() -> T + Send + 'static) -> impl IntoView {
    let lines = move || Vec::from_iter(texts().into_iter().map(|text| view! { <p class="problem">{text}</p> }));
    view! { <div role="alert">{lines}</div> }
}

/// How a piece of work ended, if not with a result.
#[derive(Clone, PartialEq)]
pub enum Ending {
    Cancelled,
    Failed(String),
}

impl Ending {
    /// `work` is a noun, such as "run".
    pub fn view(self, work: &str) -> AnyView {
        match self {
            Self::Cancelled => view! { <p class="hint">{format!("The {work} was cancelled.")}</p> }.into_any(),
            Self::Failed(cause) => view! { <p class="problem">{cause}</p> }.into_any(),
        }
    }
}

/// The latest thing that the browser refused to do, such as saving a file.
#[derive(Clone, Copy, Default)]
pub struct Failure(pub RwSignal<Option<String>>);

impl Failure {
    pub fn report(self, outcome: Result<(), JsValue>) {
        if let Err(error) = outcome {
            self.0.try_set(Some(format!("The browser could not do that: {}.", browser::describe(&error))));
        }
    }

    pub fn save(self, file: &Download) {
        self.0.try_set(None);
        let blob = browser::blob(&file.bytes, "application/octet-stream");
        self.report(blob.and_then(|blob| browser::save(&blob, &file.name)));
    }

    pub fn view(self) -> impl IntoView {
        problems(move || self.0.get())
    }
}
