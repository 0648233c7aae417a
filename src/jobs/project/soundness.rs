//! A project may come from anyone. Its lists must fit each other, and its figures hold nothing but drawing.

use super::Project;
use crate::jobs::{CellView, Grouping, MapResult, PartOfOthers, Report};

const MOST_PLACES: usize = 1_000_000;
const ELEMENTS: [&str; 9] = ["svg", "g", "rect", "line", "polyline", "polygon", "circle", "text", "image"];

/// The page puts a figure's text straight into its document.
fn is_drawing(svg: &str) -> bool {
    let is_plain = |node: roxmltree::Node| {
        let is_harmless = |attribute: roxmltree::Attribute| match attribute.name().to_ascii_lowercase().as_str() {
            "href" => attribute.value().starts_with("data:image/"),
            name => !name.starts_with("on") && !["style", "class"].contains(&name),
        };
        ELEMENTS.contains(&node.tag_name().name()) && node.attributes().all(is_harmless)
    };
    // HTML and XML read comments and the like differently.
    !svg.contains("<!")
        && !svg.contains("<?")
        && roxmltree::Document::parse(svg)
            .is_ok_and(|parsed| parsed.descendants().filter(|node| node.is_element()).all(is_plain))
}

impl Report {
    fn is_sound(&self) -> bool {
        let is_table = self.shown.iter().all(|row| !row.is_empty() && row.len() == self.shown[0].len());
        is_table && self.figures.iter().all(|figure| is_drawing(&figure.svg))
    }
}

impl MapResult {
    fn is_sound(&self) -> bool {
        let (spots, types) = (self.spots.matches('\n').count(), self.types.len());
        let by_spot = [self.fit.len(), self.positions.len()]
            .into_iter()
            .chain(self.unwritten.iter().flat_map(|more| more.embeddings.values()).map(|points| points.0.len()));
        spots * types > 0
            && self.request.slide < self.request.setup.slides.len()
            && [self.fractions.len(), self.means.len() * spots, self.spreads.len() * spots] == [spots * types; 3]
            && [&self.lower, &self.upper, &self.truth].iter().all(|values| [0, spots * types].contains(&values.len()))
            && self.lower.len() == self.upper.len()
            && self.spots.ends_with('\n')
            && (0..)
                .zip(&self.parts)
                .all(|(at, part)| part.fractions.len() == spots && part.name == PartOfOthers::name_of(at))
            && by_spot.into_iter().all(|length| [0, spots].contains(&length))
    }
}

impl CellView {
    fn is_sound(&self) -> bool {
        let cells = self.names.matches('\n').count();
        let fits = |grouping: &Grouping| {
            let is_code = |&code: &u16| code == Grouping::NONE || usize::from(code) < grouping.labels.len();
            grouping.codes.len() == cells
                && grouping.colours.len() == grouping.labels.len()
                && grouping.codes.iter().all(is_code)
        };
        [0, cells].contains(&self.umap.len())
            && self.groupings.iter().all(fits)
            && self.scores.iter().all(|score| score.values.len() == cells)
    }
}

impl Project {
    pub(super) fn is_sound(&self) -> bool {
        let Self { inputs, spatial, bulk, prepare, potency, answers } = self;
        let mut reports = (answers.iter().map(|(_, report)| &**report))
            .chain(bulk.result.iter().map(|result| &result.overview))
            .chain(potency.result.iter().flat_map(|result| &result.reports))
            .chain(potency.trained.iter().flat_map(|trained| &trained.reports));
        let mut cells =
            prepare.result.iter().map(|result| &result.cells).chain(potency.result.iter().map(|result| &result.cells));
        let mut make_ups = bulk.result.iter().map(|result| &result.make_up);
        self.places().iter().all(|place| inputs.contains_key(place))
            && inputs.keys().all(|&place| place < MOST_PLACES)
            && reports.all(Report::is_sound)
            && cells.all(CellView::is_sound)
            && make_ups.all(|make_up| make_up.fractions.len() == make_up.samples.len() * make_up.types.len())
            && spatial.results.iter().flat_map(|slide| &slide.outcome).all(|map| map.is_sound())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_figure_may_only_draw() {
        assert!(super::is_drawing("<svg><text x=\"1\">&lt;img src=x&gt;</text></svg>"));
        for within in ["<a href=\"x\"/>", "<rect onClick=\"x\"/>", "<image href=\"x.png\"/>", "<!--><img>-->", "<rect>"]
        {
            assert!(!super::is_drawing(&format!("<svg>{within}</svg>")), "{within}");
        }
    }
}
