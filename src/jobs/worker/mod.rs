//! Runs a session in a web worker. A message from the page is `[request, new files]`, each file
//! being `[path, File]`. An input of a reopened project may have no `File` yet.

mod files;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use js_sys::{Array, Object, Uint8Array};
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent, Response};

use super::turns::Turns;
use super::{Asset, Event, FromWorker, Host, Progress, Request, Session};
use crate::data::{Cancelled, Stage};
use crate::formats::InputFile;
use files::{Absent, BrowserFile};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &FromWorker) {
    let message = serde_wasm_bindgen::to_value(message).expect("every message can be serialised");
    let buffers = Array::new();
    find_buffers(&message, &buffers);
    scope().post_message_with_transfer(&message, &buffers).expect("every message can be cloned");
}

/// They are handed over, where a large result would otherwise be copied twice.
fn find_buffers(value: &JsValue, buffers: &Array) {
    match (value.dyn_ref::<Uint8Array>(), value.dyn_ref::<Array>()) {
        (Some(bytes), _) => _ = buffers.push(&bytes.buffer()),
        (_, Some(list)) => list.iter().take_while(JsValue::is_object).for_each(|item| find_buffers(&item, buffers)),
        _ if value.is_object() => {
            Object::values::<JsValue>(value.unchecked_ref()).iter().for_each(|field| find_buffers(&field, buffers))
        }
        _ => {}
    }
}

/// Whether the latest progress was that of opening files.
static IS_OPENING: AtomicBool = AtomicBool::new(false);

fn report_opening(done: f32) {
    if IS_OPENING.load(Relaxed) {
        post(&FromWorker::Event(Event::Progress(Progress { stage: Stage::Opening, done, seconds_left: None })));
    }
}

struct WorkerHost {
    cancelled: Cell<bool>,
    turns: Turns,
    /// The address of the site, since a worker started from a blob has none.
    site: String,
}

impl Host for WorkerHost {
    fn emit(&self, event: Event) {
        if let Event::Progress(progress) = event {
            IS_OPENING.store(progress.stage == Stage::Opening, Relaxed);
        }
        post(&FromWorker::Event(event));
    }

    async fn pause(&self) -> Result<(), Cancelled> {
        self.turns.give_way().await;
        if self.cancelled.get() { Err(Cancelled) } else { Ok(()) }
    }

    async fn asset(&self, asset: Asset) -> Result<Vec<u8>, String> {
        let fetch = async {
            let response: Response =
                JsFuture::from(scope().fetch_with_str(&format!("{}{}", self.site, asset.file_name())))
                    .await?
                    .unchecked_into();
            let body = JsFuture::from(response.array_buffer()?).await?;
            Ok::<_, JsValue>(response.ok().then(|| Uint8Array::new(&body).to_vec()))
        };
        fetch.await.ok().flatten().ok_or_else(|| "the download failed".into())
    }
}

/// Answers the page, which sends one request at a time, from now on.
pub fn serve(site: String) {
    std::panic::set_hook(Box::new(|panic| post(&FromWorker::Crashed(panic.to_string()))));
    let host = Rc::new(WorkerHost { cancelled: Cell::new(false), turns: Turns::default(), site });
    let idle_session = Rc::new(RefCell::new(Session::default()));
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        let message: Array = message.data().unchecked_into();
        let request = serde_wasm_bindgen::from_value(message.get(0)).expect("the page sends requests");
        host.cancelled.set(matches!(request, Request::Cancel));
        if host.cancelled.get() {
            return;
        }
        let (host, idle_session, mut session) = (Rc::clone(&host), Rc::clone(&idle_session), idle_session.take());
        let mut dropped = Vec::new();
        session.add_files(Array::from(&message.get(1)).iter().map(|entry| {
            let entry: Array = entry.unchecked_into();
            let path = entry.get(0).as_string().unwrap_or_default();
            match entry.get(1).dyn_into::<File>().inspect(|file| dropped.push(file.clone())) {
                Ok(file) => InputFile::new(path, BrowserFile(SendWrapper::new(file))).watched(report_opening),
                Err(_) => InputFile::new(path, Absent),
            }
        }));
        wasm_bindgen_futures::spawn_local(async move {
            files::load_if_small(dropped).await;
            let reply = session.answer(request, &*host).await;
            idle_session.replace(session);
            post(&FromWorker::Reply(reply));
        });
    });
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    post(&FromWorker::Ready { threads: cfg!(feature = "threads") });
}
