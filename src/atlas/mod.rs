//! The bundled atlas: mean expression of 81 human cell types, from the Human Protein Atlas (Karlsson and others,
//! Science Advances, 2021). Mouse genes reach it through their orthologs. `assets/README.md` gives its licence.

mod lineages;

use std::sync::LazyLock;

use foldhash::HashMap;
use ndarray::{Array1, Array2, Axis, Zip};
use rayon::prelude::*;

use crate::data::genes;
use crate::stats::best_few;
pub use lineages::{LINEAGES, Lineage};

/// With fewer genes in common, as for another species, the atlas is not used.
const LEAST_GENES: usize = 30;
/// Logs of a typical gene's span in kilobases, and of its transcript's length in hundreds of bases.
const TYPICAL_SIZES: [f32; 2] = [3.4, 3.4];

/// The genes by which a lineage is known are this many. Further down its list come genes of a state, such as dividing,
/// and RNA of the cells that lay beside it.
const DEFINING_GENES: usize = 40;
/// Per million. The pseudocount of the fold changes that rank them.
const PSEUDOCOUNT: f32 = 30.0;

/// The level, per million, for each code.
static LEVELS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| libm::expm1f(code as f32 / 16.0) / 2.0));

/// The default is empty, and knows no gene.
#[derive(Default)]
pub struct Atlas {
    types: usize,
    /// For each of [`LINEAGES`]: its types, and the rows of its defining genes.
    members: Vec<Vec<usize>>,
    defining_rows: Vec<Vec<usize>>,
    /// Each gene's row, by the keys of its human and mouse symbols.
    rows: HashMap<String, usize>,
    /// Logs of each gene's span and transcript length, less [`TYPICAL_SIZES`]. Zero where unknown.
    sizes: Vec<[f32; 2]>,
    /// Genes by types, on a log scale.
    codes: Vec<u8>,
}

/// The atlas on a list of genes. Levels are per million, and zero for a gene that it lacks.
pub struct AtlasProfiles {
    pub has_gene: Vec<bool>,
    /// [`LINEAGES`] by genes.
    pub lineages: Array2<f32>,
    /// For each lineage, best first: its best markers in the whole genome, if they are among these genes.
    pub defining_genes: Vec<Vec<Option<usize>>>,
    /// The share of the atlas's genes that are among these.
    pub coverage: f32,
    /// The median of the types: a cell with no markers.
    pub generic: Array1<f32>,
    /// Their 80th percentile, which a marker must exceed.
    pub high: Array1<f32>,
    /// Two rows: the centred logs of each gene's span on the chromosome, and of its transcript's length.
    pub gene_sizes: Array2<f32>,
}

impl Atlas {
    /// Reads `assets/atlas.bin.gz` once it is unpacked. `scripts/make_atlas.py` describes the layout.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let end = bytes.windows(2).position(|pair| pair == b"\n\n")?;
        let mut lines = str::from_utf8(&bytes[..end]).ok()?.lines();
        let types = Vec::from_iter(lines.next()?.split('\t'));
        let column = |name: &&str| types.iter().position(|listed| listed == name);
        let members =
            LINEAGES.iter().map(|lineage| lineage.atlas_types.iter().map(column).collect()).collect::<Option<_>>()?;
        let mut atlas = Self { types: types.len(), members, codes: bytes[end + 2..].to_vec(), ..Self::default() };
        for (row, line) in lines.enumerate() {
            let mut fields = line.split('\t');
            let [human, mouse, span, length] = [(); 4].map(|()| fields.next().unwrap_or_default());
            // Where a mouse symbol spells another human gene, the human gene keeps it.
            atlas.rows.insert(genes::key(human), row);
            if !mouse.is_empty() && !mouse.eq_ignore_ascii_case(human) {
                atlas.rows.entry(genes::key(mouse)).or_insert(row);
            }
            let centred = |size: &str, typical| size.parse().map_or(0.0, |size| libm::logf(size) - typical);
            atlas.sizes.push([centred(span, TYPICAL_SIZES[0]), centred(length, TYPICAL_SIZES[1])]);
        }
        (atlas.codes.len() == atlas.sizes.len() * atlas.types)
            .then(|| Self { defining_rows: atlas.defining_rows(), ..atlas })
    }

    fn codes(&self, row: usize) -> &[u8] {
        &self.codes[row * self.types..][..self.types]
    }

    /// A gene's mean level in each lineage.
    fn in_lineages(&self, row: usize) -> impl Iterator<Item = f32> {
        let (codes, levels) = (self.codes(row), &*LEVELS);
        let mean = move |members: &Vec<usize>| {
            members.iter().map(|&at| levels[usize::from(codes[at])]).sum::<f32>() / members.len() as f32
        };
        self.members.iter().map(mean)
    }

    /// A gene is ranked against the lineage with the third most of it, since two related ones may share their markers.
    fn defining_rows(&self) -> Vec<Vec<usize>> {
        let mut folds = Array2::zeros((self.sizes.len(), LINEAGES.len()));
        Zip::indexed(folds.rows_mut()).par_for_each(|row, mut folds| {
            let mut top = [0.0_f32; 3];
            for (fold, level) in folds.iter_mut().zip(self.in_lineages(row)) {
                (*fold, top) =
                    (level, [top[0].max(level), top[1].max(top[0].min(level)), top[2].max(top[1].min(level))]);
            }
            folds /= top[2] + PSEUDOCOUNT;
        });
        folds.axis_iter(Axis(1)).into_par_iter().map(|folds| best_few(&folds.to_vec(), DEFINING_GENES)).collect()
    }

    /// `None` if it has too few of these genes, which are current human or mouse symbols.
    pub fn on_genes(&self, symbols: &[impl AsRef<str>]) -> Option<AtlasProfiles> {
        let rows = Array1::from_iter(symbols.iter().map(|name| self.rows.get(&genes::key(name.as_ref())).copied()));
        if rows.iter().flatten().count() < LEAST_GENES {
            return None;
        }
        let mut table = Array2::zeros((rows.len(), LINEAGES.len() + 2));
        Zip::from(table.rows_mut()).and(&rows).par_for_each(|mut into, row| {
            let Some(row) = *row else { return };
            let mut codes = self.codes(row).to_vec();
            let (lower, &mut high, _) = codes.select_nth_unstable(self.types * 4 / 5);
            let usual = [*lower.select_nth_unstable(self.types / 2).1, high].map(|code| LEVELS[usize::from(code)]);
            into.iter_mut().zip(self.in_lineages(row).chain(usual)).for_each(|(into, level)| *into = level);
        });
        let (lineages, rest) = table.view().split_at(Axis(1), LINEAGES.len());
        let gene_of_row = HashMap::from_iter(rows.iter().enumerate().filter_map(|(gene, row)| Some(((*row)?, gene))));
        let listed = |rows: &Vec<usize>| rows.iter().map(|row| gene_of_row.get(row).copied()).collect();
        let size = |(which, gene): (usize, usize)| rows[gene].map_or(0.0, |row| self.sizes[row][which]);
        Some(AtlasProfiles {
            has_gene: rows.iter().map(Option::is_some).collect(),
            lineages: lineages.t().as_standard_layout().into_owned(),
            defining_genes: self.defining_rows.iter().map(listed).collect(),
            coverage: gene_of_row.len() as f32 / self.sizes.len() as f32,
            generic: rest.column(0).to_owned(),
            high: rest.column(1).to_owned(),
            gene_sizes: Array2::from_shape_fn((2, rows.len()), size),
        })
    }
}
