//! Finds a matrix's genes by the names that marker lists give them, and on the chromosomes.

use std::collections::HashMap;

use super::table::{GeneTable, Locus, Species};
use super::{dates, key, without_version};

pub struct GeneIndex {
    species: Option<Species>,
    columns: HashMap<String, usize>,
    loci: Vec<Option<Locus>>,
}

impl GeneIndex {
    pub fn new(genes: &[String], table: &GeneTable) -> Self {
        let mut columns = HashMap::from_iter(genes.iter().enumerate().map(|(column, name)| (key(name), column)));
        let mut loci = vec![None; genes.len()];
        let Some(own) = table.species_of(genes) else { return Self { species: None, columns, loci } };

        // A gene under its current symbol comes before one under an earlier symbol.
        let mut column_of = vec![None; table.genes.len()];
        let current = genes.iter().map(|name| table.with_id(name).or(table.current(own, name)));
        let former = genes.iter().map(|name| table.former(own, name).filter(|_| table.current(own, name).is_none()));
        for (column, gene) in current.enumerate().chain(former.enumerate()) {
            if let Some(gene) = gene.filter(|&gene| column_of[gene].is_none()) {
                (column_of[gene], loci[column]) = (Some(column), table.genes[gene].locus);
            }
        }

        let mut add = |name: &str, column: Option<usize>| {
            if let Some(column) = column.filter(|_| !name.is_empty()) {
                columns.entry(key(name)).or_insert(column);
            }
        };
        let through_ortholog = |gene: usize| column_of[table.genes[gene].ortholog?];
        for (place, gene) in table.genes.iter().enumerate() {
            let column = column_of[place].or(through_ortholog(place));
            add(&gene.symbol, column);
            add(&gene.id, column);
        }
        table.former_names(own).for_each(|(name, gene)| add(name, column_of[gene]));
        // Published lists are mostly human, and often old.
        if own == Species::Mouse {
            let strange = table.former_names(Species::Human).filter(|(name, _)| table.current(own, name).is_none());
            strange.for_each(|(name, gene)| add(name, through_ortholog(gene)));
        }
        Self { species: Some(own), columns, loci }
    }

    /// The column of the gene that a human or mouse symbol, alias or Ensembl ID means, or of its ortholog.
    pub fn find(&self, name: &str) -> Option<usize> {
        let column = |name: &str| self.columns.get(&key(name)).copied();
        column(name).or_else(|| column(without_version(name))).or_else(|| match &dates::symbols_behind(name)?[..] {
            [symbol] => column(symbol),
            _ => None,
        })
    }

    pub fn species(&self) -> Option<Species> {
        self.species
    }

    pub fn locus(&self, column: usize) -> Option<Locus> {
        self.loci[column]
    }
}
