//! Clusters a slide's spots, so that a slide without annotations has regions.

use crate::data::genes::{GeneIndex, GeneTable};
use crate::data::{Labels, Silent, text};
use crate::evaluate::Regions;
use crate::formats::LabelColumn;
use crate::jobs::backend::open_device;
use crate::jobs::reporter::Reporter;
use crate::jobs::{Host, JobError, Session, SpatialRequest, SpotColumn, SpotTable};
use crate::prepare::{self, UNKNOWN};

impl Session {
    /// Of the slide that `request` maps.
    pub async fn cluster_spots(&mut self, request: &SpatialRequest, host: &impl Host) -> Result<SpotTable, JobError> {
        let monitor = &Reporter::new(host);
        let slide = self.plan_slide(request.setup.pair(request.slide)?, host).await?;
        let counts = self.slide(&slide, monitor).await?;
        let device = &mut open_device(request.backend, &Silent).await;
        let clusters = prepare::cluster_spots(&counts, request.settings.seed, device, monitor).await?;

        let genes = GeneIndex::new(counts.genes(), self.gene_table.as_deref().unwrap_or(&GeneTable::default()));
        let name = |(number, name): (usize, String)| match name.eq_ignore_ascii_case(UNKNOWN) {
            true => format!("Cluster {number}"),
            false => format!("Cluster {number} ({name})"),
        };
        let names =
            Vec::from_iter(prepare::name_clusters(&counts, &genes, &clusters).into_iter().enumerate().map(name));
        let rows = slide.rows(&counts);
        let labels = Labels::collect(rows.iter().map(|row| Some(names[usize::from(clusters[(*row)?])].as_str())));
        let column = labels.filter(|_| names.len() > 1).and_then(|labels| {
            SpotColumn::of(&LabelColumn { name: "spot clusters".into(), labels }, &Vec::from_iter(0..rows.len()))
        });
        let refusal = || {
            let (found, most) = (text::count(names.len(), "cluster"), Regions::MOST);
            JobError::Setup(format!("The spots form {found}, and regions need 2 to {most}."))
        };
        Ok(SpotTable { file: "Clustering".into(), columns: vec![column.ok_or_else(refusal)?], notes: Vec::new() })
    }
}
