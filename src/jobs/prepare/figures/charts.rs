//! The charts of a result: genes by group, the choice of pK, copy number and stem cells.

use super::chart;
use crate::data::text;
use crate::jobs::cells::EXPRESSION;
use crate::jobs::{Figure, GeneLevels, PrepareResult};
use crate::plot::Rgb;
use crate::plot::charts::{self, Groups, MOST_TYPES, Peak};

/// With the score, they fill two rows of violins.
const STEM_GENES: usize = 7;
const CALLED: Rgb = [213, 94, 0];
const NOT_CALLED: Rgb = [128, 128, 128];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GenePlot {
    #[default]
    Dots,
    Violins,
}

impl GenePlot {
    pub const BOTH: [Self; 2] = [Self::Dots, Self::Violins];

    pub fn title(self) -> &'static str {
        match self {
            Self::Dots => "Dot plot",
            Self::Violins => "Violin plots",
        }
    }
}

fn columns<'a>(genes: &[&'a GeneLevels]) -> Vec<(&'a str, &'a [f32])> {
    genes.iter().map(|gene| (gene.name.as_str(), &gene.values[..])).collect()
}

impl PrepareResult {
    /// The best few markers of each cluster, as many as suit the plot.
    pub fn marker_genes(&self, plot: GenePlot) -> Vec<String> {
        let (most, most_each) = if plot == GenePlot::Dots { (40, 3) } else { (12, 1) };
        let (each, mut genes) = ((most / self.clusters.len().max(1)).clamp(1, most_each), Vec::new());
        for cluster in &self.clusters {
            let new = Vec::from_iter(cluster.markers.iter().filter(|gene| !genes.contains(*gene)).take(each).cloned());
            genes.extend(new);
        }
        genes.truncate(most);
        genes
    }

    /// The stem markers that [`Self::stem_figure`] is meant for.
    pub fn stem_genes(&self) -> Vec<String> {
        self.stem.markers.iter().take(if self.stem.clusters.is_empty() { 0 } else { STEM_GENES }).cloned().collect()
    }

    /// `None` without genes, or without a grouping of that title.
    pub fn gene_figure(&self, plot: GenePlot, grouping: &str, genes: &[&GeneLevels]) -> Option<Figure> {
        let grouping = self.cells.grouping(grouping).filter(|_| !genes.is_empty())?;
        let (groups, mut title) = (grouping.groups(), format!("{} of genes: {}", plot.title(), grouping.title));
        if groups.names.len() > MOST_TYPES {
            title += &format!(", the first {MOST_TYPES} of {}", text::number(groups.names.len()));
        }
        Some(match plot {
            GenePlot::Dots => chart("dot_plot", &title, self.is_simulated(), |title| {
                charts::dot_plot(title, &groups, &columns(genes))
            }),
            GenePlot::Violins => chart("violin_plots", &title, self.is_simulated(), |title| {
                charts::violin_plots(title, EXPRESSION, &groups, &grouping.colours, &columns(genes))
            }),
        })
    }

    /// `None` if no lane was tested.
    pub fn doublet_figure(&self) -> Option<Figure> {
        let peaks = Vec::from_iter(self.lanes.iter().filter(|lane| !lane.sweep.is_empty()).filter_map(|lane| {
            let chosen = lane.chosen_pk?;
            Some(Peak { headings: [lane.name.clone(), format!("Chosen pK: {chosen}")], points: &lane.sweep, chosen })
        }));
        let axis_titles = ["pK: the share of cells that count as neighbours", "Normalised bimodality"];
        let draw = |title: &str| charts::peak_curves(title, axis_titles, &peaks);
        (!peaks.is_empty()).then(|| chart("doublet_pk", "The choice of pK", self.is_simulated(), draw))
    }

    pub fn copy_number_figure(&self) -> Option<Figure> {
        let map = self.malignancy.map.as_ref()?;
        Some(chart("copy_number", "Copy number, inferred from expression", self.is_simulated(), |title| {
            charts::genome_heat_map(title, "Loss to gain (log2 ratio)", [&map.chromosomes, &map.groups], &map.values)
        }))
    }

    /// The score and these markers in each cluster of the malignant cells, if those were scored.
    pub fn stem_figure(&self, genes: &[&GeneLevels]) -> Option<Figure> {
        let (grouping, score) = self.cells.grouping(Self::STEM_CLUSTER).zip(self.cells.score(Self::STEM_SCORE))?;
        let is_called =
            |label: &String| self.stem.clusters.iter().any(|one| one.called && one.number.to_string() == *label);
        let row = |label: &String| match is_called(label) {
            true => (format!("{label} (stem)"), CALLED),
            false => (label.clone(), NOT_CALLED),
        };
        let (names, colours): (Vec<_>, Vec<_>) = grouping.labels.iter().map(row).unzip();
        let measures = [vec![("Stem score (UCell)", &score.values[..])], columns(genes)].concat();
        Some(chart("stem_cells", "Stem markers in each malignant cluster", self.is_simulated(), |title| {
            let unit = "Score from 0 to 1, or expression: ln(1 + counts per 10,000)";
            charts::violin_plots(title, unit, &Groups { names: &names, ..grouping.groups() }, &colours, &measures)
        }))
    }
}
