//! The user's files, and the datasets most recently opened from them.

use std::rc::Rc;

use super::{Host, Input, JobError, Reply, Request, Role, Source};
use crate::formats::{self, Dataset, InputFile, ReadError, image};
use crate::spatial::Example;

/// A reference, a slide, and one being tried in place of either.
const CACHED: usize = 3;

#[derive(Default)]
pub struct Session {
    pub(super) files: Vec<InputFile>,
    /// The latest used comes last.
    opened: Vec<(Input, Rc<Dataset>)>,
}

impl Session {
    /// Returns the places by which requests name these files.
    pub fn add_files(&mut self, files: impl IntoIterator<Item = InputFile>) -> Vec<usize> {
        let first = self.files.len();
        self.files.extend(files);
        (first..self.files.len()).collect()
    }

    pub async fn answer(&mut self, request: Request, host: &impl Host) -> Reply {
        let reply = match request {
            Request::Add { setup, files, role } => self.assign(setup, &files, role, host).await,
            Request::Check(setup) => self.check(&setup, host).await.map(|preview| Reply::Checked(preview.into())),
            Request::ExampleSettings => Ok(Reply::Settings(Example::simulate().settings().into())),
            Request::Spatial(request) => self.spatial(&request, host).await.map(|map| Reply::Mapped(map.into())),
            Request::Cancel => Ok(Reply::Cancelled),
        };
        reply.unwrap_or_else(|error| match error {
            JobError::Cancelled(_) => Reply::Cancelled,
            error => Reply::Failed(error.to_string()),
        })
    }

    pub(super) fn files_at(&self, places: &[usize]) -> Vec<InputFile> {
        places.iter().map(|&place| self.files[place].clone()).collect()
    }

    pub(super) fn open(&mut self, input: &Input) -> Result<Rc<Dataset>, ReadError> {
        let dataset = match self.opened.iter().position(|(opened, _)| opened == input) {
            Some(place) => self.opened.remove(place).1,
            None => Rc::new(match &input.source {
                Source::Files(places) => formats::open(&self.files_at(places), &input.answers)?,
                Source::Example(role) => example(*role),
            }),
        };
        if self.opened.len() == CACHED {
            self.opened.remove(0);
        }
        self.opened.push((input.clone(), Rc::clone(&dataset)));
        Ok(dataset)
    }
}

fn example(role: Role) -> Dataset {
    let Example { genes, cells, cell_counts, labels, spots, spot_counts, positions, .. } = Example::simulate();
    match role {
        Role::Reference => {
            Dataset::simulated("Simulated immune cells", cells, genes, cell_counts).with_labels("cell_type", &labels)
        }
        Role::Slide => {
            let (size, rgb) = Example::picture();
            let image = image::encode(size, &rgb, 1.0).expect("the picture has every pixel");
            Dataset::simulated("Simulated tumour section", spots, genes, spot_counts).with_positions(positions, image)
        }
    }
}
