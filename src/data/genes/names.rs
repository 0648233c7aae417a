//! The names that a file gives its genes.

use super::are_ensembl_ids;
use crate::data::Labels;

const SYMBOL_COLUMNS: [&str; 11] = [
    "feature_name",
    "gene_symbols",
    "gene_symbol",
    "gene_name",
    "gene_names",
    "symbol",
    "gene_short_name",
    "external_gene_name",
    "hgnc_symbol",
    "features",
    "gene",
];
const ID_COLUMNS: [&str; 8] =
    ["gene_ids", "gene_id", "ensembl_id", "ensembl_gene_id", "ensembl", "accession", "feature_id", "id"];

#[derive(Clone, Debug, Default)]
pub struct GeneNames {
    /// Symbols where the file has them.
    pub names: Vec<String>,
    /// Ensembl IDs, where the file has both.
    pub ids: Option<Vec<String>>,
}

impl GeneNames {
    /// The index may hold symbols, IDs or mere numbers, with the others in columns. `column` finds
    /// one by name in any letter case.
    pub fn from_columns<E>(
        index: Vec<String>,
        mut column: impl FnMut(&str) -> Result<Option<Vec<String>>, E>,
    ) -> Result<Self, E> {
        let mut first_of = |wanted: &[&str]| {
            let found = wanted.iter().find_map(|name| column(name).transpose()).transpose()?;
            let or_own = |(text, own): (String, &String)| if Labels::is_missing(&text) { own.clone() } else { text };
            Ok(found
                .filter(|found| found.len() == index.len())
                .map(|found| found.into_iter().zip(&index).map(or_own).collect::<Vec<_>>()))
        };
        let ids = if are_ensembl_ids(&index) { Some(index.clone()) } else { first_of(&ID_COLUMNS)? };
        let ids = ids.filter(|ids| are_ensembl_ids(ids));
        let numbered = index.iter().all(|name| name.parse::<u64>().is_ok());
        let symbols = if numbered || are_ensembl_ids(&index) { first_of(&SYMBOL_COLUMNS)? } else { None };
        Ok(Self { names: symbols.or(ids.clone().filter(|_| numbered)).unwrap_or(index), ids })
    }
}
