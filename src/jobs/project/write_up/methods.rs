//! A paragraph on each run for a manuscript, with its sources.

use serde_json::Value;

use crate::bulk;
use crate::data::text;
use crate::jobs::{BulkResult, MapResult, PotencyResult, PrepareResult, Report};
use crate::spatial::Method;

const SPSEUDOMAP: &str = "Bae, Choi and Lee. spSeudoMap. Genome Medicine, 2023.";
const CELLDART: &str = "Bae and others. CellDART. Nucleic Acids Research, 2022.";
const ACSCEND: &str = "Chowdhury, Priyadarshi and others. ACSCeND. bioRxiv 2024.11.26.625418.";
const ATLAS: &str =
    "Karlsson and others. A single-cell type transcriptomics map of human tissues. Science Advances, 2021.";
const DOUBLETS: &str = "McGinnis, Murrow and Gartner. DoubletFinder. Cell Systems, 2019.";
const HARMONY: &str = "Korsunsky and others. Harmony. Nature Methods, 2019.";
const LOUVAIN: &str = "Blondel and others. The Louvain method. Journal of Statistical Mechanics, 2008.";
const UMAP: &str = "McInnes, Healy and Melville. UMAP. arXiv 1802.03426, 2018.";
const SCINA: &str = "Zhang and others. SCINA. Genes, 2019.";
const UCELL: &str = "Andreatta and Carmona. UCell. Computational and Structural Biotechnology Journal, 2021.";
const SCENT: &str = "Teschendorff and Enver. SCENT. Nature Communications, 2017.";
const HAZARDS: &str = "Grambsch and Therneau. Tests of proportional hazards. Biometrika, 1994.";
const RATES: &str =
    "Benjamini and Hochberg. The false discovery rate. Journal of the Royal Statistical Society B, 1995.";

pub struct Methods {
    pub text: String,
    /// In the order of their numbers in the text.
    pub sources: Vec<&'static str>,
}

impl Methods {
    fn new(task: &str) -> Self {
        Self { text: format!("{task} with Unblend {}.", env!("CARGO_PKG_VERSION")), sources: Vec::new() }
    }

    /// Each `[]` in the sentence gets the number of the next source.
    fn add(&mut self, sentence: &str, sources: &[&'static str]) {
        let mut sentence = sentence.to_owned();
        for source in sources {
            if !self.sources.contains(source) {
                self.sources.push(source);
            }
            let number = self.sources.iter().position(|listed| listed == source).unwrap_or(0) + 1;
            sentence = sentence.replacen("[]", &format!("[{number}]"), 1);
        }
        self.text += &format!(" {sentence}");
    }
}

fn add_atlas(methods: &mut Methods, record: &Value) {
    if record["uses_atlas"] == true {
        let sentence = "The share of cells that the reference lacks was estimated from marker genes, with the cell types of \
                        the Human Protein Atlas [] as candidates for them.";
        methods.add(sentence, &[ATLAS]);
    }
}

fn shared_genes(record: &Value) -> String {
    text::number(record["shared_genes"].as_u64().unwrap_or(0))
}

pub fn spatial(map: &MapResult, record: &Value) -> Methods {
    let (mut methods, settings) = (Methods::new("The cell types in each spot were estimated"), &map.settings);
    let types = text::count(map.types.len() - usize::from(settings.method != Method::CellDart), "cell type");
    methods.add(&format!("The reference had {types}, and shared {} genes with the slide.", shared_genes(record)), &[]);
    let training = format!(
        "was trained on {} pseudospots of {} cells, and adapted to the slide for {} adversarial iterations",
        text::number(settings.pseudospots),
        settings.cells_per_pseudospot,
        text::number(settings.iterations)
    );
    match settings.method {
        Method::Auto => methods.add(
            "Counts were fitted as a Poisson mixture of the types, with a platform factor for each gene, and with further \
             components learned from the slide for the cells that the reference lacks (Others).",
            &[],
        ),
        Method::SpSeudoMap => {
            let missing = map.missing_fraction.unwrap_or_default();
            methods.add(&format!("The network of spSeudoMap [] {training}, with a missing fraction of {missing}."), &[SPSEUDOMAP]);
        }
        Method::CellDart => methods.add(&format!("The network of CellDART [] {training}."), &[CELLDART]),
    }
    add_atlas(&mut methods, record);
    methods.add(&format!("{} The seed was {}.", map.shares.statement(), settings.seed), &[]);
    methods
}

pub fn bulk(result: &BulkResult, record: &Value, answers: &[Report]) -> Methods {
    let (samples, settings) = (text::count(result.make_up.samples.len(), "bulk sample"), &result.request.settings);
    let mut methods = Methods::new(&format!("The cell fractions of {samples} were estimated"));
    let types = text::count(result.estimated_genes.len(), "cell type");
    methods.add(
        &format!(
            "The reference had {types}, and shared {} genes with the samples. Any trend with gene length was removed.",
            shared_genes(record)
        ),
        &[],
    );
    match settings.method {
        bulk::Method::Auto => methods.add(
            "Fractions were fitted by weighted non-negative least squares on the logs of marker genes, with a platform \
             factor and a variance for each marker learned from the cohort.",
            &[],
        ),
        bulk::Method::Acscend => {
            let (pseudobulks, genes) = (text::number(settings.pseudobulks), text::number(settings.genes));
            let sentence = format!(
                "The network of ACSCeND [] was trained for {} epochs on {pseudobulks} pseudobulks, with up to {genes} genes (seed {}).",
                settings.epochs, settings.seed
            );
            methods.add(&sentence, &[ACSCEND]);
        }
    }
    add_atlas(&mut methods, record);
    let has = |table: &str| answers.iter().flat_map(|report| &report.tables).any(|file| file.name == table);
    if has("groups.csv") {
        methods.add(
            "Groups were compared by the Mann-Whitney test, or the Kruskal-Wallis test if there were more than two.",
            &[],
        );
    }
    if has("survival.csv") {
        let sentence = "Survival was compared above and below each type's median by the log-rank test, and modelled by Cox \
                        regression on the fraction, with a test of proportional hazards [].";
        methods.add(sentence, &[HAZARDS]);
    }
    if has("groups.csv") || has("survival.csv") {
        methods.add("P-values were adjusted for the number of types [].", &[RATES]);
    }
    methods
}

pub fn prepare(result: &PrepareResult) -> Methods {
    let (setup, settings) = (&result.request.setup, &result.request.settings);
    let mut methods = Methods::new("Single cells were clustered and labelled");
    let (least, most, share) = (settings.min_genes, text::number(settings.max_genes), settings.max_mitochondrial);
    methods.add(&format!("Following ACSCeND [], cells were kept with {least} to {most} genes and at most {share}% mitochondrial counts."), &[ACSCEND]);
    if !result.lanes.is_empty() {
        methods.add("Doublets were removed in each lane by the method of DoubletFinder [].", &[DOUBLETS]);
    }
    let genes = text::number(settings.variable_genes);
    methods.add(
        &format!(
            "Counts were log-normalised, and {} principal components were taken from {genes} variable genes.",
            settings.components
        ),
        &[],
    );
    if let Some(batch) = &setup.batch {
        methods.add(&format!("Harmony [] aligned them across \"{batch}\"."), &[HARMONY]);
    }
    methods.add(
        &format!(
            "Cells were clustered by the Louvain method [] at resolution {}, and drawn by UMAP [].",
            settings.resolution
        ),
        &[LOUVAIN, UMAP],
    );
    methods.add("Immune cells were labelled from marker genes by the method of SCINA [].", &[SCINA]);
    methods.add(&result.malignancy.finding, &[]);
    if !result.stem.clusters.is_empty() {
        let resolution = settings.stem_resolution;
        methods.add(&format!("Malignant cells were clustered again at resolution {resolution}, and scored for stem markers by UCell []."), &[UCELL]);
    }
    methods.add(&format!("The seed was {}.", settings.seed), &[]);
    methods
}

pub fn potency(result: &PotencyResult) -> Methods {
    let mut methods = Methods::new("Stem-cell states were called");
    let model = result.model.0.join(", ");
    methods.add(&format!("The classifier follows ACSCeND [] in reading each cell's gene ranks, and has a class for differentiated cells ({model})."), &[ACSCEND]);
    if result.request.setup.model_file.is_none() {
        methods.add(
            "It was trained on normal cells of public studies, whose potency was labelled by a language model.",
            &[],
        );
    }
    methods.add("The signalling entropy rate [] was computed as a second opinion.", &[SCENT]);
    methods
}
