//! The user's files, and the datasets most recently opened from them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bulk::Fitted;
use super::cells::{Pool, simulated_stem_cells, simulated_tumour};
use super::checksums::Checksums;
use super::held::Held;
use super::look_alikes::CachedMoments;
use super::prepare::Preparing;
use super::{Host, Input, JobError, Overlap, Reply, Request, Role, Source, Summary, without_results};
use crate::atlas::Atlas;
use crate::data::genes::{GeneTable, Matching};
use crate::formats::{self, Answers, Dataset, InputFile, ReadError, image};
use crate::potency::Model;
use crate::prepare::Layout;
use crate::spatial::Example;

/// A reference, a slide, and one being tried in place of either.
const CACHED: usize = 3;

/// A reference, and another input with its role.
type Pair = ([Input; 2], Role);

#[derive(Default)]
pub struct Session {
    pub(super) files: Vec<InputFile>,
    /// The latest used comes last.
    opened: Vec<(Input, Rc<Dataset>)>,
    pub(super) gene_table: Option<Rc<GeneTable>>,
    pub(super) atlas: Option<Rc<Atlas>>,
    /// The latest reference and slide, and how their genes match.
    matched: Option<(Pair, Rc<Matching>)>,
    pub(super) moments: Option<CachedMoments>,
    pub(super) held: Held,
    /// The latest set of single cells.
    pub(super) pooled: Option<Rc<Pool>>,
    pub(super) preparing: Preparing,
    pub(super) layout: Layout,
    /// The latest run of Bulk.
    pub(super) fitted: Option<Rc<Fitted>>,
    /// By their files. `None` is the bundled one.
    pub(super) models: BTreeMap<Option<usize>, Rc<Model>>,
    // These are small, and spare a check of many slides from opening each again.
    pub(super) summaries: BTreeMap<Input, Summary>,
    pub(super) overlaps: BTreeMap<[Input; 2], Overlap>,
    pub(super) checksums: Checksums,
}

impl Session {
    /// Returns the places by which requests name these files.
    pub fn add_files(&mut self, files: impl IntoIterator<Item = InputFile>) -> Vec<usize> {
        let first = self.files.len();
        self.files.extend(files);
        (first..self.files.len()).collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    pub async fn answer(&mut self, request: Request, host: &impl Host) -> Reply {
        let reply = match request {
            Request::Add { setup, files, target } => self.assign(setup, &files, target, host).await,
            Request::Split(setup) => self.split_slides(&setup, host).await.map(Reply::Split),
            Request::Check(setup) => self.check(&setup, host).await.map(|preview| Reply::Checked(preview.into())),
            Request::ExampleSettings => Ok(Reply::Settings(Example::simulate().settings().into())),
            Request::Spatial(request) => self.spatial(&request, host).await.map(|map| Reply::Mapped(map.into())),
            Request::Gene { of, name } => self.gene(&of, &name, host).await.map(Reply::Gene),
            Request::SpotTable { of, file } => self.spot_table(&of, file, host).await.map(Reply::SpotTable),
            Request::Expected(file) => {
                formats::read_expected(&self.files[file]).map(Reply::Expected).map_err(Into::into)
            }
            Request::Evaluate(request) => self.evaluate(*request, host).await.map(|made| Reply::Evaluated(made.into())),
            Request::ClusterSpots(request) => self.cluster_spots(&request, host).await.map(Reply::SpotTable),
            Request::AddCells { mut setup, files } => {
                let problems = self.add_cells(&mut setup, &files, &Answers::new(), host).await;
                problems.map(|problems| Reply::CellsAdded { setup: setup.into(), problems })
            }
            Request::Survey(setup) => self.survey(&setup, host).await.map(|survey| Reply::Surveyed(survey.into())),
            Request::Prepare(request) => self.prepare(&request, host).await.map(|made| Reply::Prepared(made.into())),
            Request::CellGenes { of, names } => self.cell_genes(&of, &names, host).await.map(Reply::Gene),
            Request::PreparedFiles { of, with_reference } => {
                self.prepared_files(&of, with_reference, host).await.map(Reply::Files)
            }
            Request::Describe(samples) => self.describe(&samples, host).await.map(Reply::Described),
            Request::ModelCard(file) => self.model_card(file, host).await.map(Reply::ModelCard),
            Request::Potency(request) => self.potency(&request, host).await.map(|made| Reply::Called(made.into())),
            Request::PotencyGenes { of, names } => self.potency_genes(&of, &names, host).await.map(Reply::Gene),
            Request::Train(request) => self.train_potency(&request, host).await.map(|made| Reply::Trained(made.into())),
            Request::AddToBulk { setup, files, role } => self.assign_bulk(setup, &files, role, host).await,
            Request::CheckBulk(setup) => {
                self.check_bulk(&setup, host).await.map(|preview| Reply::Checked(preview.into()))
            }
            Request::Bulk(request) => self.bulk(&request, host).await.map(|made| Reply::Unmixed(made.into())),
            Request::SampleExpression { of, cell_type } => {
                self.sample_expression(&of, cell_type, host).await.map(|file| Reply::Files(vec![file]))
            }
            Request::SelfTest(request) => {
                self.self_test(&request, host).await.map(|made| Reply::Evaluated(made.into()))
            }
            Request::SampleColumns { file, samples } => self.sample_columns(file, &samples).map(Reply::SampleColumns),
            Request::Relate(request) => self.relate(&request).map(|made| Reply::Evaluated(made.into())),
            Request::Lesson(lesson) => self.lesson(lesson, host).await.map(|made| Reply::Evaluated(made.into())),
            Request::SaveProject { project, with_inputs } => {
                self.save_project(*project, with_inputs, host).await.map(|file| Reply::Files(vec![file]))
            }
            Request::WriteUp(project) => self.write_up(*project, host).await.map(|file| Reply::Files(vec![file])),
            Request::OpenProject(file) => self.open_project(file).map(|opened| Reply::Opened(opened.into())),
            Request::Recognise { wanted, files } => self.recognise(&wanted, &files, host).await.map(Reply::Recognised),
            Request::Cancel => Ok(Reply::Cancelled),
        };
        reply.unwrap_or_else(|error| match error {
            JobError::Cancelled(_) => Reply::Cancelled,
            error => Reply::Failed(error.to_string()),
        })
    }

    pub(super) fn files_at(&self, places: &[usize]) -> Vec<InputFile> {
        without_results(places.iter().map(|&place| self.files[place].clone()).collect())
    }

    pub(super) fn open(&mut self, input: &Input) -> Result<Rc<Dataset>, ReadError> {
        let dataset = match self.opened.iter().position(|(opened, _)| opened == input) {
            Some(place) => self.opened.remove(place).1,
            None => Rc::new(match &input.source {
                Source::Files(places) => formats::open(&self.files_at(places), &input.answers)?,
                Source::Example(role) => example(*role),
                Source::ExampleCells => simulated_tumour(self.gene_table.as_ref().expect("`describe` loads it")),
                Source::ExampleStemCells => simulated_stem_cells(self.models.get(&None).expect("`describe` loads it")),
            }),
        };
        if self.opened.len() == CACHED {
            self.opened.remove(0);
        }
        self.opened.push((input.clone(), Rc::clone(&dataset)));
        Ok(dataset)
    }

    pub(super) fn summary(&mut self, input: &Input) -> Result<Summary, ReadError> {
        if !self.summaries.contains_key(input) {
            let summary = Summary::of(&*self.open(input)?);
            self.summaries.insert(input.clone(), summary);
        }
        Ok(self.summaries[input].clone())
    }

    /// Loads the gene table the first time that a user's own files need it. `role` is the second input's.
    pub(super) async fn match_genes(
        &mut self,
        inputs: [Input; 2],
        role: Role,
        host: &impl Host,
    ) -> Result<Rc<Matching>, JobError> {
        if let Some((_, matching)) =
            self.matched.as_ref().filter(|(matched, _)| matched.0 == inputs && matched.1 == role)
        {
            return Ok(Rc::clone(matching));
        }
        let (reference, slide) = (self.open(&inputs[0])?, self.open(&inputs[1])?);
        if inputs.iter().any(|input| matches!(input.source, Source::Files(_))) {
            self.load_gene_table(host).await?;
        }
        let empty = GeneTable::default();
        let matching = Rc::new(Matching::with_title(
            &reference.genes,
            &slide.genes,
            role.noun(),
            self.gene_table.as_deref().unwrap_or(&empty),
        ));
        self.matched = Some(((inputs, role), Rc::clone(&matching)));
        Ok(matching)
    }
}

fn example(role: Role) -> Dataset {
    let Example { genes, cells, cell_counts, labels, spots, spot_counts, positions, .. } = Example::simulate();
    match role {
        Role::Reference => {
            Dataset::simulated("Simulated immune cells", cells, genes, cell_counts).with_labels("cell_type", &labels)
        }
        Role::Slide | Role::Cohort => {
            let (size, rgb) = Example::picture();
            let image = image::encode(size, &rgb, 1.0).expect("the picture has every pixel");
            let slide = Dataset::simulated("Simulated tumour section", spots, genes, spot_counts);
            slide.with_labels("region", &Example::regions(&positions)).with_positions(positions, image)
        }
    }
}
