//! The bundled human and mouse genes. `assets/README.md` gives their sources.

use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::{is_ensembl_id, key, without_version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Species {
    Human,
    Mouse,
}

impl Species {
    pub fn name(self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Mouse => "mouse",
        }
    }
}

/// Where on an autosome a gene starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Locus {
    pub chromosome: u8,
    pub megabase: u16,
}

pub(super) struct Gene {
    species: Species,
    pub id: Box<str>,
    pub symbol: Box<str>,
    pub ortholog: Option<usize>,
    pub locus: Option<Locus>,
    /// Of its main transcript, in hundreds of bases.
    pub length: Option<u16>,
}

/// A place in [`GeneTable::genes`], or `None` for a name that several genes have.
type Index = HashMap<String, Option<usize>>;

#[derive(Default)]
struct Names {
    current: Index,
    previous: Index,
    aliases: Index,
}

#[derive(Default)]
pub struct GeneTable {
    pub(super) genes: Vec<Gene>,
    /// Made when a file first names a gene by its ID.
    ids: OnceLock<HashMap<Box<str>, usize>>,
    names: [Names; 2],
}

/// A gene, with what else its line says.
struct Line<'a> {
    gene: Gene,
    previous: &'a str,
    aliases: &'a str,
    ortholog: &'a str,
}

impl<'a> Line<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split(['\t']);
        let [species, id, symbol, previous, aliases, ortholog, chromosome, megabase, length] =
            [(); 9].map(|()| fields.next());
        let locus = chromosome?.parse().ok().zip(megabase?.parse().ok());
        let gene = Gene {
            species: if species? == "human" { Species::Human } else { Species::Mouse },
            id: id?.into(),
            symbol: symbol?.into(),
            ortholog: None,
            locus: locus.map(|(chromosome, megabase)| Locus { chromosome, megabase }),
            length: length?.parse().ok(),
        };
        Some(Self { gene, previous: previous?, aliases: aliases?, ortholog: ortholog? })
    }
}

impl Names {
    fn of(species: Species, lines: &[Line]) -> Self {
        let own = || lines.iter().enumerate().filter(move |(_, line)| line.gene.species == species);
        let current = || {
            let mut index = Index::with_capacity(own().count());
            own().for_each(|(place, line)| _ = index.entry(key(&line.gene.symbol)).or_insert(Some(place)));
            index
        };
        let former = |list: for<'a> fn(&Line<'a>) -> &'a str| {
            let mut index = Index::with_capacity(own().count());
            for (place, name) in
                own().flat_map(|(place, line)| list(line).split_terminator(['|']).map(move |name| (place, name)))
            {
                let gene = index.entry(key(name)).or_insert(Some(place));
                *gene = gene.filter(|&gene| gene == place);
            }
            index
        };
        let (current, (previous, aliases)) =
            rayon::join(current, || rayon::join(|| former(|line| line.previous), || former(|line| line.aliases)));
        Self { current, previous, aliases }
    }
}

impl GeneTable {
    /// Reads the lines of `assets/genes.tsv.gz`, in which human genes come first.
    pub fn parse(text: &str) -> Self {
        let lines: Vec<_> = text.par_lines().filter_map(Line::parse).collect();
        let names = rayon::join(|| Names::of(Species::Human, &lines), || Names::of(Species::Mouse, &lines)).into();
        let mut table = Self { genes: Vec::with_capacity(lines.len()), names, ids: OnceLock::new() };
        for Line { gene, ortholog, .. } in lines {
            let place = table.genes.len();
            let ortholog =
                Some(ortholog).filter(|name| !name.is_empty()).and_then(|name| table.current(Species::Human, name));
            let ortholog = ortholog.filter(|&human| human < place);
            ortholog.into_iter().for_each(|human| table.genes[human].ortholog = Some(place));
            table.genes.push(Gene { ortholog, ..gene });
        }
        table
    }

    pub(super) fn with_id(&self, id: &str) -> Option<usize> {
        let id = Some(without_version(id)).filter(|id| is_ensembl_id(id))?;
        let index = || self.genes.iter().enumerate().rev().map(|(place, gene)| (gene.id.clone(), place)).collect();
        self.ids.get_or_init(index).get(id).copied()
    }

    pub(super) fn current(&self, species: Species, symbol: &str) -> Option<usize> {
        *self.names[species as usize].current.get(&key(symbol))?
    }

    /// The one gene that once had this symbol, or else the one that has it as an alias.
    pub(super) fn former(&self, species: Species, name: &str) -> Option<usize> {
        let (names, key) = (&self.names[species as usize], key(name));
        *names.previous.get(&key).or(names.aliases.get(&key))?
    }

    /// Earlier symbols and aliases that mean one gene, and are no gene's symbol today.
    pub(super) fn former_names(&self, species: Species) -> impl Iterator<Item = (&str, usize)> {
        let Names { current, previous, aliases } = &self.names[species as usize];
        let all = previous.iter().chain(aliases.iter().filter(|(name, _)| !previous.contains_key(*name)));
        all.filter(|(name, _)| !current.contains_key(*name)).filter_map(|(name, gene)| Some((name.as_str(), (*gene)?)))
    }

    /// Of each gene's main transcript, in hundreds of bases. The names are current symbols of one species.
    pub fn lengths(&self, symbols: &[String]) -> Vec<Option<u16>> {
        let species = self.species_of(symbols);
        symbols.iter().map(|symbol| self.genes[self.current(species?, symbol)?].length).collect()
    }

    pub fn human_symbols(&self) -> impl Iterator<Item = &str> {
        self.names[Species::Human as usize].current.values().flatten().map(|&gene| &*self.genes[gene].symbol)
    }

    /// The human genes on autosomes that have a mouse ortholog, which nearly all code for proteins.
    pub fn conserved_symbols(&self) -> impl Iterator<Item = &str> {
        let is_kept = |&(place, gene): &(usize, &Gene)| gene.ortholog > Some(place) && gene.locus.is_some();
        self.genes.iter().enumerate().filter(is_kept).map(|(_, gene)| &*gene.symbol)
    }

    /// By IDs and symbols that only one species has, or failing those by letter case.
    pub fn species_of(&self, names: &[String]) -> Option<Species> {
        let (mut own, mut spelled, mut known) = ([0_usize; 2], [0_usize; 2], 0);
        for name in names {
            let found = [Species::Human, Species::Mouse].map(|species| self.current(species, name));
            match (self.with_id(name), found) {
                (Some(gene), _) => own[self.genes[gene].species as usize] += 1,
                (_, [None, None]) => continue,
                // One species often keeps a symbol that the other has since replaced.
                (_, [Some(_), None]) if self.former(Species::Mouse, name).is_none() => own[0] += 1,
                (_, [None, Some(_)]) if self.former(Species::Human, name).is_none() => own[1] += 1,
                _ => {}
            }
            known += 1;
            for (count, gene) in spelled.iter_mut().zip(found) {
                *count += usize::from(gene.is_some_and(|gene| *self.genes[gene].symbol == **name));
            }
        }
        let is_clear = own[0].max(own[1]) >= 3.max(2 * own[0].min(own[1]));
        let [human, mouse] = if is_clear { own } else { spelled };
        (5 * known > names.len()).then_some(if mouse > human { Species::Mouse } else { Species::Human })
    }
}
