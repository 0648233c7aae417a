//! Short spatial runs through a session, on files or on tables made in the test.

use unblend::formats::{Answers, InputFile, Topic};
use unblend::jobs::{BackendChoice, Input, MapResult, Preview, Session, Setup, Source, SpatialRequest};
use unblend::spatial::{Method, Settings};

use super::{Recorder, block_on, input};

pub fn text_file(path: &str, text: impl Into<Vec<u8>>) -> InputFile {
    InputFile::new(path, text.into())
}

pub fn fixture_text(name: &str) -> String {
    std::fs::read_to_string(input(name)).unwrap().replace("\r\n", "\n")
}

pub fn answers(given: &[(Topic, &str)]) -> Answers {
    given.iter().map(|&(topic, answer)| (topic, answer.into())).collect()
}

pub struct Case {
    pub session: Session,
    pub setup: Setup,
}

impl Case {
    pub fn new(reference: Vec<InputFile>, slide: Vec<InputFile>) -> Self {
        let mut session = Session::default();
        let [reference, slide] =
            [reference, slide].map(|files| Some(Input::from(Source::Files(session.add_files(files)))));
        Self { session, setup: Setup { reference, slides: Vec::from_iter(slide), ..Setup::default() } }
    }

    pub fn slide_answers(mut self, given: &[(Topic, &str)]) -> Self {
        self.setup.slides[0].answers = answers(given);
        self
    }

    pub fn check(&mut self) -> Preview {
        block_on(self.session.check(&self.setup, &Recorder::default())).unwrap()
    }

    /// All that the check says, as one text.
    pub fn remarks(&mut self) -> String {
        let Preview { reference, slides, pairing, obstacle, .. } = self.check();
        let of_files = reference
            .into_iter()
            .chain(slides.into_iter().filter_map(|slide| slide.summary))
            .flat_map(|summary| summary.notes);
        Vec::from_iter(of_files.chain(pairing.into_iter().flat_map(|pairing| pairing.notes)).chain(obstacle)).join("\n")
    }

    /// For a very short training of spSeudoMap.
    pub fn request(&self) -> SpatialRequest {
        let settings = Settings {
            method: Method::SpSeudoMap,
            missing_fraction: Some(0.25),
            markers: 15,
            pseudospots: 300,
            epochs: 2,
            iterations: 5,
            batch_size: 40,
            hidden_units: 32,
            ..Settings::default()
        };
        SpatialRequest { setup: self.setup.clone(), slide: 0, settings, backend: BackendChoice::Cpu }
    }

    pub fn run(&mut self) -> MapResult {
        let request = self.request();
        block_on(self.session.spatial(&request, &Recorder::default())).unwrap()
    }

    pub fn run_auto(&mut self) -> MapResult {
        self.run_auto_on(0)
    }

    pub fn run_auto_on(&mut self, slide: usize) -> MapResult {
        let request = SpatialRequest { slide, settings: Settings::default(), ..self.request() };
        block_on(self.session.spatial(&request, &Recorder::default())).unwrap()
    }
}

pub fn download(result: &MapResult, name: &str) -> String {
    assert!(result.file_names().contains(&name), "there is no {name}");
    String::from_utf8(result.file(name).bytes).unwrap()
}

/// A file's lines, whatever the order of the spots.
pub fn sorted_lines(result: &MapResult, name: &str) -> Vec<String> {
    let mut lines: Vec<_> = download(result, name).lines().map(String::from).collect();
    lines[1..].sort();
    lines
}

#[track_caller]
pub fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "\"{wanted}\" is not in:\n{text}");
}
