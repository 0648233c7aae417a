//! The options of `unblend prepare`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgMatches, Args};
use unblend::data::OutOfRange;
use unblend::jobs::BackendChoice;
use unblend::prepare::{CANCERS, ClusterEdits, Edits, Fingerprint, KNOBS, Knob, Settings, Treatment};

use crate::arguments::{AnswerOptions, SETTINGS, backend, knob_options, pair};
use crate::figures::FigureOptions;
use crate::project::Keeping;

const LABELS: &str = "Labels";
const EDITS: &str = "Edits, by the cluster numbers of an earlier run with the same settings";

#[derive(Args)]
pub struct Prepare {
    /// Files or folders of cells. Several samples load as one set
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The folder for the result
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The column of batches or patients, which Harmony aligns [default: the samples, if there are several]
    #[arg(long, value_name = "COLUMN")]
    pub batch: Option<String>,
    /// Align nothing, even with several samples
    #[arg(long, conflicts_with = "batch")]
    pub no_batch: bool,
    /// The column of capture lanes, within which doublets are sought [default: found from samples, columns and names]
    #[arg(long, value_name = "COLUMN")]
    pub lane: Option<String>,
    /// Where to compute; auto takes a real GPU if there is one
    #[arg(long, default_value = "auto", value_parser = backend())]
    pub backend: BackendChoice,

    /// The column of labels that came with the cells [default: none is used]
    #[arg(long, value_name = "COLUMN", help_heading = LABELS)]
    pub label: Option<String>,
    /// A label of malignant cells; may be repeated [default: recognised by name]
    #[arg(long, value_name = "VALUE", requires = "label", help_heading = LABELS)]
    pub malignant: Vec<String>,
    /// A label to keep as it is, though it names immune cells or nothing definite; may be repeated
    #[arg(long, value_name = "VALUE", requires = "label", help_heading = LABELS)]
    keep_label: Vec<String>,
    /// A label whose cells are to be labelled from their markers; may be repeated
    #[arg(long, value_name = "VALUE", requires = "label", help_heading = LABELS)]
    relabel: Vec<String>,
    /// Marker lists, or a signature matrix such as LM22, in place of the bundled immune lists
    #[arg(long, value_name = "FILE", help_heading = LABELS)]
    pub marker_lists: Option<PathBuf>,
    /// Seek cancer stem cells with this cancer's bundled markers
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = LABELS)]
    #[arg(value_parser = PossibleValuesParser::new(CANCERS.iter().map(|cancer| cancer.key)))]
    cancer: Option<String>,
    /// Seek them with your own markers
    #[arg(long, value_name = "FILE", conflicts_with = "cancer", help_heading = LABELS)]
    pub stem_markers: Option<PathBuf>,
    /// A model from potency-train, to give the stem cells their states [default: the bundled one]
    #[arg(long, value_name = "FILE", help_heading = LABELS)]
    pub potency_model: Option<PathBuf>,

    /// Go on even if the thresholds drop most cells
    #[arg(long, help_heading = SETTINGS)]
    drop_most: bool,
    /// Do not look for doublets
    #[arg(long, conflicts_with_all = ["doublet_rate", "lane"], help_heading = SETTINGS)]
    keep_doublets: bool,
    /// Remove each gene's trend with a cell's total count
    #[arg(long, help_heading = SETTINGS)]
    regress_totals: bool,
    #[command(flatten)]
    knobs: KnobOptions,

    /// Give all cells of cluster N this type; may be repeated
    #[arg(long, value_name = "N=NAME", value_parser = pair::<u16, String>, help_heading = EDITS)]
    rename: Vec<(u16, String)>,
    /// Count the cells of cluster FROM as cluster INTO; may be repeated
    #[arg(long, value_name = "FROM=INTO", value_parser = pair::<u16, u16>, help_heading = EDITS)]
    merge: Vec<(u16, u16)>,
    /// Clusters that are malignant, whatever was proposed
    #[arg(long, value_name = "N,N", value_delimiter = ',', help_heading = EDITS)]
    malignant_clusters: Vec<u16>,
    /// Clusters that are not
    #[arg(long, value_name = "N,N", value_delimiter = ',', help_heading = EDITS)]
    normal_clusters: Vec<u16>,
    /// The clusters among the malignant cells that are stem cells, in place of those proposed. With no number: none
    #[arg(long, value_name = "N,N", num_args = 0..=1, value_delimiter = ',', help_heading = EDITS)]
    pub stem_clusters: Option<Vec<u16>>,

    #[command(flatten)]
    pub answers: AnswerOptions<0>,
    #[command(flatten)]
    pub figures: FigureOptions,
    #[command(flatten)]
    pub keeping: Keeping,
}

impl Prepare {
    pub fn settings(&self) -> Result<Settings, OutOfRange> {
        let mut settings = Settings {
            drop_most: self.drop_most,
            find_doublets: !self.keep_doublets,
            regress_totals: self.regress_totals,
            cancer: self.cancer.as_deref().map(str::to_ascii_lowercase),
            ..Settings::default()
        };
        self.knobs.0.iter().try_for_each(|(knob, value)| knob.set(&mut settings, Some(*value)))?;
        Ok(settings)
    }

    pub fn treatments(&self) -> impl Iterator<Item = (String, Treatment)> {
        let lists = [
            (&self.relabel, Treatment::Relabel),
            (&self.keep_label, Treatment::Keep),
            (&self.malignant, Treatment::Malignant),
        ];
        lists.into_iter().flat_map(|(labels, treatment)| labels.iter().map(move |label| (label.clone(), treatment)))
    }

    pub fn edits(&self) -> Result<Edits, String> {
        let mut edits = ClusterEdits { names: self.rename.iter().cloned().collect(), ..ClusterEdits::default() };
        self.merge.iter().for_each(|&(from, into)| edits.merge(from, into));
        edits.malignant.extend(self.malignant_clusters.iter().map(|&cluster| (cluster, true)));
        if let Some(both) = self.normal_clusters.iter().find(|cluster| edits.malignant.contains_key(cluster)) {
            return Err(format!("Cluster {both} is given as both malignant and normal."));
        }
        edits.malignant.extend(self.normal_clusters.iter().map(|&cluster| (cluster, false)));
        let mut edited = edits.names.keys().chain(edits.malignant.keys());
        if let Some((from, into)) = edited.find_map(|cluster| edits.merges.get_key_value(cluster)) {
            return Err(format!("Cluster {from} is merged into {into}, so name or mark {into} in its place."));
        }
        let stem = self.stem_clusters.iter().map(|clusters| (Fingerprint::ANY, clusters.iter().copied().collect()));
        Ok(Edits { clusters: [(Fingerprint::ANY, edits)].into(), stem: stem.collect() })
    }
}

knob_options!(Knob, KNOBS, |knob| knob.get(&Settings::default()).map(|value| value.to_string()));
