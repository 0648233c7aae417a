//! Works out which of some dropped files are the reference, the cohort and the table of sample data.

use crate::formats::{self, Dataset};
use crate::jobs::assign::leaning;
use crate::jobs::{Host, Input, JobError, Reply, Role, Session, Setup, Source, Target};

/// A signature matrix lists only its markers, and bulk samples every gene.
const LEAST_BULK_GENES: usize = 3_000;

fn alone(place: usize) -> Input {
    Source::Files(vec![place]).into()
}

fn looks_like_a_cohort(dataset: &Dataset) -> bool {
    let is_barcode = |name: &String| name.split(|base| !"ACGT".contains(base)).any(|run| run.len() >= 10);
    leaning(dataset) >= 0
        && dataset.genes.names.len() >= LEAST_BULK_GENES
        && !dataset.cells.iter().take(5).any(is_barcode)
}

impl Session {
    pub(in crate::jobs) async fn assign_bulk(
        &mut self,
        mut setup: Setup,
        places: &[usize],
        role: Option<Role>,
        host: &impl Host,
    ) -> Result<Reply, JobError> {
        let (mut rest, mut sample_data, mut problems) = (places.to_vec(), None, Vec::new());
        if role == Some(Role::Cohort) {
            let cohort = Source::Files(std::mem::take(&mut rest)).into();
            self.open(&cohort)?;
            setup.replace(Role::Cohort, [cohort]);
        } else if role.is_none() {
            let mut cohorts =
                places.iter().filter(|&&place| self.open(&alone(place)).is_ok_and(|file| looks_like_a_cohort(&file)));
            match [cohorts.next(), cohorts.next()] {
                [Some(_), Some(_)] => {
                    return Err(JobError::Setup(
                        "More than one of these files could be the cohort. Drop the reference and the cohort each onto \
                         its own card. A cohort is one table, with a column for each sample."
                            .into(),
                    ));
                }
                [Some(&cohort), _] => {
                    rest.retain(|&place| place != cohort);
                    setup.replace(Role::Cohort, [alone(cohort)]);
                }
                _ => {}
            }
            if let Some(cohort) = setup.slides.first().and_then(|cohort| self.open(cohort).ok()) {
                sample_data = rest
                    .iter()
                    .copied()
                    .find(|&place| formats::read_sample_data(&self.files[place], &cohort.cells).is_ok());
                rest.retain(|&place| Some(place) != sample_data);
            }
        }
        if !rest.is_empty()
            && let Reply::Added { setup: changed, problems: found } =
                self.assign(setup.clone(), &rest, Target::Reference, host).await?
        {
            (setup, problems) = (*changed, found);
        }
        Ok(Reply::AddedToBulk { setup: setup.into(), sample_data, problems })
    }
}
