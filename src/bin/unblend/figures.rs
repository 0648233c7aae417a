//! `--figures`: the page's figures, as files in a result's `figures/` folder.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;
use unblend::data::text;
use unblend::jobs::{
    self, DEFAULT_OPACITY, Download, GeneLevels, Host, JobError, Layers, Look, MapResult, PotencyResult,
    PrepareRequest, PrepareResult, QualityPlots, Session, SpatialRequest, Subject, Survey,
};
use unblend::plot::map::Figure;
use unblend::plot::{self, Format, Ramp, RasteriseError};

use crate::Outcome;

#[derive(Args)]
#[command(next_help_heading = "Figures")]
pub struct FigureOptions {
    /// Draw the figures into DIR/figures, in these formats [default if none follows: svg,png]
    #[arg(long, value_name = "FORMATS", num_args = 0..=1, value_delimiter = ',', default_missing_value = "svg,png")]
    #[arg(value_parser = one_of(&Format::BOTH, |format| format.extension().into()))]
    figures: Vec<Format>,
    /// Also draw these genes; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "figures")]
    figure_gene: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Figures")]
pub struct MapOptions {
    #[command(flatten)]
    asked: FigureOptions,
    /// The colour scale [default: viridis]
    #[arg(long, value_name = "SCALE", requires = "figures")]
    #[arg(value_parser = one_of(&Ramp::ALL, |ramp| ramp.title().to_lowercase()))]
    figure_colours: Option<Ramp>,
    /// Of the spots over the tissue image, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = DEFAULT_OPACITY, value_parser = opacity, requires = "figures")]
    figure_opacity: f32,
}

fn one_of<T: Copy + Send + Sync>(all: &'static [T], name: fn(T) -> String) -> impl TypedValueParser<Value = T> {
    let find = move |given: String| all.iter().copied().find(|&one| name(one) == given).ok_or("no such choice");
    PossibleValuesParser::new(all.iter().map(|&one| name(one))).try_map(find)
}

fn opacity(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a number from 0 to 1")
}

impl FigureOptions {
    /// One drawing in each format that was asked for. `path` lacks the extension.
    fn files(&self, path: &str, svg: &str) -> Result<Vec<Download>, RasteriseError> {
        let file = |format: Format| {
            let bytes = if format == Format::Png { plot::svg_to_png(svg)? } else { svg.into() };
            Ok(Download::new(format!("{path}.{}", format.extension()), bytes))
        };
        Format::BOTH.into_iter().filter(|format| self.figures.contains(format)).map(file).collect()
    }

    /// Call it before the run, so that a misspelt gene does not cost one.
    pub async fn read_cell_genes(
        &self,
        session: &mut Session,
        request: &PrepareRequest,
        host: &impl Host,
    ) -> Result<Vec<GeneLevels>, JobError> {
        cell_genes(&self.figure_gene, session, request, host).await
    }

    /// The figures of a result of Prepare, with the `asked` genes among its own.
    pub async fn draw_cells(
        &self,
        session: &mut Session,
        result: &PrepareResult,
        survey: &Survey,
        asked: Vec<GeneLevels>,
        host: &impl Host,
    ) -> Outcome<Vec<Download>> {
        if self.figures.is_empty() {
            return Ok(Vec::new());
        }
        let own = cell_genes(&result.figure_genes(), session, &result.request, host).await?;
        let quality = QualityPlots::new(survey.measures.clone()).figure(&result.request.settings, false);
        self.draw([vec![quality], result.figures(&own), result.figures_of_genes(asked)].concat())
    }

    pub fn are_wanted(&self) -> bool {
        !self.figures.is_empty()
    }

    pub async fn draw_potency(
        &self,
        session: &mut Session,
        result: &PotencyResult,
        host: &impl Host,
    ) -> Outcome<Vec<Download>> {
        if self.figures.is_empty() {
            return Ok(Vec::new());
        }
        let values = session.potency_genes(&result.request.setup, &self.figure_gene, host).await?;
        let genes = self.figure_gene.iter().zip(values.chunks(result.cells.umap.len()));
        self.draw(result.figures(genes.map(|(name, values)| GeneLevels { name: name.clone(), values: values.into() })))
    }

    fn draw(&self, figures: Vec<jobs::Figure>) -> Outcome<Vec<Download>> {
        let names = text::file_names(figures.iter().map(|figure| &figure.name));
        let draw = |(name, figure): (String, jobs::Figure)| self.files(&format!("figures/{name}"), &figure.svg);
        let files: Result<Vec<_>, _> = names.into_par_iter().zip(figures).map(draw).collect();
        Ok(files?.into_iter().flatten().collect())
    }
}

async fn cell_genes(
    names: &[String],
    session: &mut Session,
    request: &PrepareRequest,
    host: &impl Host,
) -> Result<Vec<GeneLevels>, JobError> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let values = session.cell_genes(request, names, host).await?;
    let genes = names.iter().zip(values.chunks(values.len() / names.len()));
    Ok(genes.map(|(name, values)| GeneLevels { name: name.clone(), values: values.into() }).collect())
}

impl MapOptions {
    /// Call it before the run, so that a misspelt gene does not cost one.
    pub async fn read_genes(
        &self,
        session: &mut Session,
        request: &SpatialRequest,
        host: &impl Host,
    ) -> Result<Vec<GeneLevels>, JobError> {
        let mut genes = Vec::new();
        for name in &self.asked.figure_gene {
            genes.push(GeneLevels { name: name.clone(), values: session.gene(request, name, host).await? });
        }
        Ok(genes)
    }

    /// The figures of one slide, named within its folder.
    pub fn draw(
        &self,
        result: &MapResult,
        title: Option<&str>,
        genes: Vec<GeneLevels>,
    ) -> Result<Vec<Download>, RasteriseError> {
        if self.asked.figures.is_empty() {
            return Ok(Vec::new());
        }
        let (map_layers, ramp) =
            (Layers::new(result).titled(title.map(String::from)), self.figure_colours.unwrap_or_default());
        let sheets = sheets(&map_layers, genes);
        let names = text::file_names(sheets.iter().map(|sheet| &sheet.name));
        let draw = |(name, Sheet { subjects, without, .. }): (String, Sheet)| {
            let look = Look { ramp, whole_scale: false, set_aside: without.into_iter().collect() };
            let layers = Vec::from_iter(subjects.iter().map(|subject| map_layers.layer(subject, &look)));
            let figure = Figure { opacity: self.figure_opacity, ..map_layers.figure(&layers) };
            self.asked.files(&format!("figures/{name}"), &figure.svg())
        };
        let files: Result<Vec<_>, _> = names.into_par_iter().zip(sheets).map(draw).collect();
        Ok(files?.into_iter().flatten().collect())
    }
}

/// One figure.
#[derive(PartialEq)]
struct Sheet {
    name: String,
    subjects: Vec<Subject>,
    /// A type to set aside.
    without: Option<usize>,
}

fn sheets(map_layers: &Layers<&MapResult>, genes: Vec<GeneLevels>) -> Vec<Sheet> {
    let sheet = |name: &str, subject| Sheet { name: name.into(), subjects: vec![subject], without: None };
    let named = |kind: &str, subject: Subject| sheet(&format!("{kind} {}", map_layers.name(&subject)), subject);
    let mut sheets = vec![Sheet { name: "all types".into(), subjects: map_layers.types().collect(), without: None }];
    for (name, subject) in [("dominant type", Subject::Dominant), ("pies", Subject::Pies)] {
        sheets.push(sheet(name, subject.clone()));
        // With a sorted reference, Others would hide the types that the user came for.
        let without = map_layers.others().filter(|_| map_layers.result.types.len() > 2);
        sheets.extend(without.map(|_| Sheet { without, ..sheet(&format!("{name} without Others"), subject) }));
    }
    sheets.extend((!map_layers.result.fit.is_empty()).then(|| sheet("fit", Subject::Fit)));
    sheets.extend(map_layers.types().map(|subject| named("type", subject)));
    sheets.extend(map_layers.parts().map(|subject| named("part", subject)));
    for gene in genes {
        // The title has the slide's own spelling, as in "Mbp" for "MBP".
        let name = map_layers.find_genes(&gene.name).first().map_or(gene.name.clone(), |&name| name.into());
        let sheet = named("gene", Subject::Gene(GeneLevels { name, ..gene }.into()));
        if !sheets.contains(&sheet) {
            sheets.push(sheet);
        }
    }
    sheets
}
