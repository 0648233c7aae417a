//! Runs a session in a web worker. A message from the page is `[request, new files]`, each file
//! being `[path, File]`. An input of a reopened project may have no `File` yet.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use js_sys::{Array, Promise, Uint8Array};
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, File, FileReaderSync, MessageChannel, MessageEvent, Response};

use super::{Asset, Event, FromWorker, Host, Progress, Request, Session};
use crate::data::{Cancelled, Stage};
use crate::formats::{Bytes, InputFile};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &FromWorker) {
    let message = serde_wasm_bindgen::to_value(message).expect("every message can be serialised");
    scope().post_message(&message).expect("every message can be cloned");
}

/// Only the thread that coordinates reads files, which `SendWrapper` checks.
struct BrowserFile(SendWrapper<File>);

impl Bytes for BrowserFile {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let range = self.0.slice_with_f64_and_f64(offset as f64, offset as f64 + buffer.len() as f64);
        let bytes = range.and_then(|range| FileReaderSync::new()?.read_as_array_buffer(&range));
        match bytes.map(|bytes| Uint8Array::new(&bytes)) {
            Ok(bytes) if bytes.length() as usize == buffer.len() => {
                bytes.copy_to(buffer);
                Ok(())
            }
            _ => Err(io::Error::other("it was moved or changed after it was added; add it again")),
        }
    }
}

/// It has a size, so that reading it is tried.
struct Absent;

impl Bytes for Absent {
    fn size(&self) -> u64 {
        1
    }

    fn read_at(&self, _: u64, _: &mut [u8]) -> io::Result<()> {
        Err(io::Error::other("the project was saved without it; add it again under Project"))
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
    channel: MessageChannel,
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

    /// A message to oneself ends the task without the delay that browsers add to timers.
    async fn pause(&self) -> Result<(), Cancelled> {
        let echo = Promise::new(&mut |resolve, _| self.channel.port1().set_onmessage(Some(&resolve)));
        self.channel.port2().post_message(&JsValue::NULL).expect("null can be cloned");
        JsFuture::from(echo).await.expect("the echo is never rejected");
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
    let channel = MessageChannel::new().expect("workers have message channels");
    let host = Rc::new(WorkerHost { cancelled: Cell::new(false), channel, site });
    let idle_session = Rc::new(RefCell::new(Session::default()));
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        let message: Array = message.data().unchecked_into();
        let request = serde_wasm_bindgen::from_value(message.get(0)).expect("the page sends requests");
        host.cancelled.set(matches!(request, Request::Cancel));
        if host.cancelled.get() {
            return;
        }
        let (host, idle_session, mut session) = (Rc::clone(&host), Rc::clone(&idle_session), idle_session.take());
        session.add_files(Array::from(&message.get(1)).iter().map(|entry| {
            let entry: Array = entry.unchecked_into();
            let path = entry.get(0).as_string().unwrap_or_default();
            match entry.get(1).dyn_into() {
                Ok(file) => InputFile::new(path, BrowserFile(SendWrapper::new(file))).watched(report_opening),
                Err(_) => InputFile::new(path, Absent),
            }
        }));
        wasm_bindgen_futures::spawn_local(async move {
            let reply = session.answer(request, &*host).await;
            idle_session.replace(session);
            post(&FromWorker::Reply(reply));
        });
    });
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    post(&FromWorker::Ready { threads: cfg!(feature = "threads") });
}
