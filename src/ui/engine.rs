//! The page's end of the worker. A worker that crashes, or is slow to cancel, is replaced.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use futures_channel::mpsc;
use futures_util::StreamExt;
use futures_util::lock::Mutex;
use js_sys::Array;
use leptos::prelude::{document, set_timeout};
use wasm_bindgen::prelude::*;
use web_sys::{File, MessageEvent, Url, Worker, WorkerOptions, WorkerType};

use super::browser;
use super::dropped::Dropped;
use crate::jobs::{FromWorker, Reply, Request};

const PATIENCE_TO_CANCEL: Duration = Duration::from_millis(600);
/// After a larger map the worker is let go, which is the only way to get its memory back for the viewer.
const MOST_SPOTS_FOR_REUSE: usize = 400_000;

/// A file under its path. An input of a reopened project may be absent.
pub type Slot = (String, Option<File>);

struct Connection {
    worker: Worker,
    messages: mpsc::UnboundedReceiver<FromWorker>,
    sender: mpsc::UnboundedSender<FromWorker>,
    ready: bool,
    files_sent: usize,
    url: String,
    _listeners: [Closure<dyn Fn(MessageEvent)>; 2],
}

impl Connection {
    fn open() -> Result<Self, JsValue> {
        // A worker started from a blob inherits the page's content security policy.
        let script = Url::new_with_base("worker.js", &document().base_uri()?.unwrap_or_default())?.href();
        let url = Url::create_object_url_with_blob(&browser::blob(
            format!("import {script:?};").as_bytes(),
            "text/javascript",
        )?)?;
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(&url, &options)?;

        let (sender, messages) = mpsc::unbounded();
        let forward = |read: fn(MessageEvent) -> FromWorker| {
            let sender = sender.clone();
            Closure::new(move |event| _ = sender.unbounded_send(read(event)))
        };
        let listeners = [
            forward(|event| {
                serde_wasm_bindgen::from_value(event.data())
                    .unwrap_or_else(|error| FromWorker::Crashed(error.to_string()))
            }),
            forward(|event| {
                let message = event.dyn_ref::<web_sys::ErrorEvent>().map(web_sys::ErrorEvent::message);
                FromWorker::Crashed(message.unwrap_or_else(|| "it could not be loaded".into()))
            }),
        ];
        worker.set_onmessage(Some(listeners[0].as_ref().unchecked_ref()));
        worker.set_onerror(Some(listeners[1].as_ref().unchecked_ref()));
        Ok(Self { worker, messages, sender, ready: false, files_sent: 0, url, _listeners: listeners })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
        _ = Url::revoke_object_url(&self.url);
    }
}

fn post(worker: &Worker, request: &Request, files: &Array) -> Result<(), JsValue> {
    worker.post_message(&Array::of2(&serde_wasm_bindgen::to_value(request)?, files))
}

/// A panic names itself first. So a bare trap is the abort that follows an allocation that failed.
fn explain(crash: &str) -> String {
    match ["unreachable", "memory", "capacity overflow"].iter().any(|sign| crash.contains(sign))
        && !crash.contains("entered unreachable")
    {
        true => {
            "it ran out of memory, of which a browser gives it 4 GB. Use fewer cells or larger bins, or the command."
                .into()
        }
        false => format!("{}. This is a fault in Unblend, or in its download.", crash.trim_end_matches('.')),
    }
}

/// The request in hand.
struct Current {
    worker: Worker,
    sender: mpsc::UnboundedSender<FromWorker>,
    cancelled: Cell<bool>,
}

pub struct Engine {
    /// Locked for the length of a request.
    connection: Mutex<Option<Connection>>,
    current: RefCell<Option<Rc<Current>>>,
    files: RefCell<Vec<Slot>>,
}

impl Engine {
    /// Starts loading the worker.
    pub fn start() -> Self {
        let connection = Mutex::new(Connection::open().ok());
        Self { connection, current: RefCell::default(), files: RefCell::default() }
    }

    /// Returns the places by which requests name these files.
    pub fn add_files(&self, files: Dropped) -> Vec<usize> {
        let mut all = self.files.borrow_mut();
        let first = all.len();
        all.extend(files.into_iter().map(|(path, file)| (path, Some(file))));
        (first..all.len()).collect()
    }

    pub fn file_name(&self, place: usize) -> String {
        self.files.borrow().get(place).and_then(|(path, _)| path.rsplit('/').next()).unwrap_or_default().into()
    }

    pub fn file(&self, place: usize) -> Option<File> {
        self.files.borrow().get(place)?.1.clone()
    }

    /// Waits for the request in hand. The worker goes too, since all that it has cached is of the earlier files.
    pub async fn change_files(&self, change: impl FnOnce(&mut Vec<Slot>)) {
        let mut connection = self.connection.lock().await;
        *connection = None;
        change(&mut self.files.borrow_mut());
    }

    /// The request is made, or withdrawn, when its turn comes. `listen` hears all that is not its reply.
    pub async fn ask(&self, request: impl FnOnce() -> Option<Request>, listen: &dyn Fn(FromWorker)) -> Reply {
        let mut slot = self.connection.lock().await;
        let Some(request) = request() else { return Reply::Cancelled };
        let outcome = async {
            let mut connection = slot.take().map_or_else(Connection::open, Ok)?;
            let reply = self.exchange(&mut connection, request, listen).await?;
            let is_spent = matches!(&reply, Reply::Mapped(map) if map.spot_count() > MOST_SPOTS_FOR_REUSE);
            *slot = (!is_spent).then_some(connection);
            Ok(reply)
        };
        let outcome: Result<_, JsValue> = outcome.await;
        let cancelled = self.current.take().is_some_and(|current| current.cancelled.get());
        match outcome {
            _ if cancelled => Reply::Cancelled,
            Ok(reply) => reply,
            Err(error) => Reply::Failed(format!(
                "The engine stopped: {} Your inputs and results are kept.",
                explain(&browser::describe(&error))
            )),
        }
    }

    async fn exchange(
        &self,
        connection: &mut Connection,
        request: Request,
        listen: &dyn Fn(FromWorker),
    ) -> Result<Reply, JsValue> {
        let (worker, sender) = (connection.worker.clone(), connection.sender.clone());
        self.current.replace(Some(Rc::new(Current { worker, sender, cancelled: Cell::new(false) })));
        let mut request = Some(request);
        loop {
            if let Some(request) = request.take_if(|_| connection.ready) {
                let files = self.files.borrow();
                let unsent = files[connection.files_sent..]
                    .iter()
                    .map(|(path, file)| Array::of2(&path.into(), &file.clone().into()));
                post(&connection.worker, &request, &unsent.collect())?;
                connection.files_sent = files.len();
            }
            match connection.messages.next().await.expect("the connection holds a sender") {
                FromWorker::Reply(reply) => return Ok(reply),
                FromWorker::Crashed(cause) => return Err(js_sys::Error::new(&cause).into()),
                message => {
                    connection.ready = true;
                    listen(message);
                }
            }
        }
    }

    pub fn cancel(&self) {
        let Some(current) = self.current.borrow().clone() else { return };
        current.cancelled.set(true);
        _ = post(&current.worker, &Request::Cancel, &Array::new());
        // The request is over if nothing holds it by then.
        let current = Rc::downgrade(&current);
        let give_up =
            move || _ = current.upgrade().map(|late| late.sender.unbounded_send(FromWorker::Crashed(String::new())));
        set_timeout(give_up, PATIENCE_TO_CANCEL);
    }
}
