//! The files of a result of Bulk. `docs/bulk.md` describes them.

use ndarray::Array2;
use serde_json::json;

use super::Fitted;
use crate::bulk::{Trained, Units};
use crate::data::{Unfitted, text};
use crate::formats::csv_output::{CsvOutput, number, table};
use crate::jobs::checksums::Checksum;
use crate::jobs::map_files::intervals_csv;
use crate::jobs::outputs::describe_input;
use crate::jobs::plan::{ReferencePlan, SlidePlan};
use crate::jobs::{Download, Workflow};

/// How a result came about.
pub(super) struct Record<'a> {
    pub reference: &'a ReferencePlan,
    pub plan: &'a SlidePlan,
    pub donor: Option<&'a str>,
    pub units: Units,
    pub content: &'a [f32],
    pub computed_on: String,
    /// The reference's, then the cohort's.
    pub checksums: [Vec<Checksum>; 2],
    pub notes: Vec<String>,
}

/// More digits would only make a large file larger.
fn rounded(level: f32) -> f32 {
    (level * 100.0).round() / 100.0
}

impl Fitted {
    fn known_types(&self) -> &[String] {
        &self.types[..self.types.len() - 1]
    }

    fn gene_names(&self, genes: impl IntoIterator<Item = usize>) -> Vec<&str> {
        genes.into_iter().map(|gene| self.genes[gene].as_str()).collect()
    }

    pub(super) fn files(&self, record: &Record) -> Vec<Download> {
        let names = Vec::from_iter(self.samples.iter().map(|(name, _)| name.as_str()));
        let mut files = vec![Download::new(
            "fractions.csv",
            table("sample", &names, &self.types, |sample, kind| self.fraction(sample, kind)),
        )];
        if let Some(ends) = &self.estimate.ends {
            let [lower, upper] = ends.each_ref().map(|ends| {
                let end =
                    |(sample, kind): (usize, usize)| self.samples[sample].1.map_or(f32::NAN, |row| ends[[row, kind]]);
                Array2::from_shape_fn((names.len(), self.types.len()), end)
            });
            let ends = |sample, kind| [&lower, &upper].map(|ends| ends[[sample, kind]]);
            let pieces = Vec::from_iter(intervals_csv("sample", names.clone(), &self.types, ends));
            files.push(Download::new("intervals.csv", pieces.concat()));
        }
        let (genes, expression) = (self.gene_names(0..self.genes.len()), &self.expression);
        let levels = table("gene", &genes, self.known_types(), |gene, kind| rounded(expression.in_cohort(gene, kind)));
        files.extend([Download::new("sample_fits.csv", self.fits_csv()), Download::new("expression.csv", levels)]);
        match &self.estimate.network {
            Some(trained) => files.extend(self.network_files(trained)),
            None => files.push(Download::new("genes.csv", self.markers_csv())),
        }
        files.push(self.run_json(record));
        files
    }

    /// Why a sample's fractions are missing or mean nothing.
    pub(super) fn remark(&self, sample: usize) -> &'static str {
        match self.samples[sample].1 {
            None => Unfitted::NoCounts.reason(),
            Some(row) if self.estimate.matches[row].is_poor() => "matches the reference poorly",
            Some(_) if self.is_sound(sample) => "",
            Some(_) => "does not match the reference",
        }
    }

    pub(super) fn goodness(&self, sample: usize) -> f32 {
        self.samples[sample].1.map_or(f32::NAN, |row| self.estimate.matches[row].fit)
    }

    fn fits_csv(&self) -> Vec<u8> {
        let mut csv = CsvOutput::new(["sample", "fit", "matches_reference", "remark"]);
        for (sample, (name, _)) in self.samples.iter().enumerate() {
            csv.row([name, &number(self.goodness(sample)), &self.is_sound(sample).to_string(), self.remark(sample)]);
        }
        csv.finish()
    }

    fn markers_csv(&self) -> Vec<u8> {
        let (mut csv, mut markers) = (CsvOutput::new(["gene", "marker_of", "weight"]), self.estimate.markers.clone());
        markers.sort_by(|a, b| a.of_type.cmp(&b.of_type).then(b.weight.total_cmp(&a.weight)));
        markers.iter().for_each(|at| csv.row([&self.genes[at.gene], &self.types[at.of_type], &number(at.weight)]));
        csv.finish()
    }

    fn network_files(&self, Trained { validations, genes, gep, .. }: &Trained) -> [Download; 2] {
        let mut csv = CsvOutput::new(["epoch", "ccc", "rmse"]);
        validations.iter().for_each(|at| csv.row([at.epoch.to_string(), number(at.ccc), number(at.rmse)]));
        let gep =
            table("gene", &self.gene_names(genes.iter().copied()), self.known_types(), |gene, kind| gep[[gene, kind]]);
        [Download::new("validation.csv", csv.finish()), Download::new("network_gep.csv", gep)]
    }

    /// Of the genes that could be estimated for this type.
    pub(super) fn sample_expression(&self, kind: usize) -> Download {
        let Self { expression, cohort, .. } = self;
        let genes = Vec::from_iter((0..self.genes.len()).filter(|&gene| !expression.in_cohort(gene, kind).is_nan()));
        let (names, rows): (Vec<_>, Vec<_>) = self
            .samples
            .iter()
            .enumerate()
            .map(|(sample, (name, row))| (name.clone(), row.filter(|_| self.is_sound(sample))))
            .unzip();
        let level = |gene: usize, sample: usize| {
            rows[sample].map_or(f32::NAN, |row| rounded(expression.in_sample(cohort, genes[gene], kind, row)))
        };
        let name = format!("expression/{}.csv", text::file_names(&self.types)[kind]);
        Download::new(name, table("gene", &self.gene_names(genes.iter().copied()), &names, level))
    }

    fn run_json(&self, record: &Record) -> Download {
        let Record { reference, plan, checksums, .. } = record;
        let (request, content) =
            (&self.request, self.types.iter().cloned().zip(record.content.iter().map(|&rna| json!(rna))));
        Workflow::Bulk.record(json!({
            "seed": request.settings.seed,
            "settings": request.settings,
            "reference": describe_input(&reference.dataset, &checksums[0]),
            "bulk": describe_input(&plan.dataset, &checksums[1]),
            "units": record.units,
            "label": reference.column.name,
            "donor": record.donor,
            "keep_types": request.setup.keep_types,
            "merges": request.setup.merges,
            "shared_genes": plan.genes.shared,
            "length_power": self.cohort.length_power,
            "rna_per_cell": serde_json::Map::from_iter(content),
            "measures_others": self.estimate.measures_others,
            "uses_atlas": self.estimate.uses_atlas,
            "computed_on": record.computed_on,
            "training_seconds": self.estimate.network.as_ref().map(|trained| trained.seconds),
            "notes": record.notes,
        }))
    }
}
