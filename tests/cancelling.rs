//! Every workflow stops at each of its stages, and the same session then gives the result of an undisturbed run.

use std::cell::RefCell;
use std::rc::Rc;

use unblend::data::Stage;
use unblend::jobs::{BackendChoice, BulkRequest, Event, PotencyRequest, PrepareRequest, Reply, Request, Session};
use unblend::spatial::Settings;

use crate::common::runs::Case;
use crate::common::{Recorder, block_on, files};

fn first_file(reply: Reply) -> Vec<u8> {
    match reply {
        Reply::Mapped(map) => map.file("fractions.csv").bytes,
        Reply::Unmixed(result) => result.downloads[0].bytes.clone(),
        Reply::Called(result) => result.downloads[0].bytes.clone(),
        Reply::Files(files) => files[0].bytes.clone(),
        other => panic!("{other:?}"),
    }
}

/// Each stage is cancelled as it starts and once more in its second half, one try after another.
fn survives_cancelling(start: impl Fn() -> (Session, Request), some_stages: &[Stage]) {
    let ((mut session, request), stopped) = (start(), Rc::new(RefCell::new(Vec::new())));
    let reply = loop {
        let (stages, before) = (Rc::clone(&stopped), stopped.borrow().len());
        let cancel_on = Box::new(move |event: &Event| {
            let Event::Progress(at) = event else { return false };
            let point = (at.stage, at.done >= 0.5);
            let is_new = !stages.borrow().contains(&point);
            stages.borrow_mut().extend(is_new.then_some(point));
            is_new
        });
        match block_on(session.answer(request.clone(), &Recorder { cancel_on, ..Recorder::default() })) {
            Reply::Cancelled => assert_eq!(stopped.borrow().len(), before + 1, "it went on: {stopped:?}"),
            reply if stopped.borrow().len() == before => break reply,
            _ => panic!("a cancel was lost: {stopped:?}"),
        }
    };
    assert!(some_stages.iter().all(|stage| stopped.borrow().iter().any(|point| point.0 == *stage)), "{stopped:?}");
    let (mut fresh, request) = start();
    assert!(first_file(reply) == first_file(block_on(fresh.answer(request, &Recorder::default()))));
}

fn slide_case() -> Case {
    Case::new(files(&["reference.h5ad"]), files(&["visium"]))
}

#[test]
fn spatial() {
    for is_auto in [true, false] {
        let start = || {
            let case = slide_case();
            let mut request = case.request();
            request.settings = if is_auto { Settings::default() } else { request.settings };
            (case.session, Request::Spatial(request.into()))
        };
        survives_cancelling(start, &[if is_auto { Stage::Learning } else { Stage::Adversarial }, Stage::Checksums]);
    }
}

#[test]
fn bulk() {
    let start = || {
        let Case { session, setup } = slide_case();
        (session, Request::Bulk(BulkRequest { setup, backend: BackendChoice::Cpu, ..BulkRequest::default() }.into()))
    };
    survives_cancelling(start, &[Stage::ReadingCohort, Stage::Unmixing, Stage::Expression]);
}

#[test]
fn prepare() {
    let of = Box::new(PrepareRequest { backend: BackendChoice::Cpu, ..PrepareRequest::example() });
    let start = || (Session::default(), Request::PreparedFiles { of: of.clone(), with_reference: true });
    survives_cancelling(start, &[Stage::Doublets, Stage::Harmony, Stage::Layout, Stage::CopyNumber, Stage::Writing]);
}

#[test]
fn potency() {
    let request = PotencyRequest { backend: BackendChoice::Cpu, ..PotencyRequest::example() };
    survives_cancelling(|| (Session::default(), Request::Potency(request.clone().into())), &[Stage::Potency]);
}
