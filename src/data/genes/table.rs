//! The bundled human and mouse genes. `assets/README.md` gives their sources.

use foldhash::HashMap;

use super::{key, without_version};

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
    ids: HashMap<Box<str>, (Species, usize)>,
    names: [Names; 2],
}

impl GeneTable {
    /// Reads the lines of `assets/genes.tsv.gz`, in which human genes come first.
    pub fn parse(text: &str) -> Self {
        let mut table = Self::default();
        for line in text.lines() {
            let fields = Vec::from_iter(line.split('\t'));
            let [species, id, symbol, previous, aliases, ortholog, chromosome, megabase, length] = fields[..] else {
                continue;
            };
            let locus = chromosome.parse().ok().zip(megabase.parse().ok());
            let locus = locus.map(|(chromosome, megabase)| Locus { chromosome, megabase });
            let species = if species == "human" { Species::Human } else { Species::Mouse };
            let place = table.genes.len();
            let ortholog = table.current(Species::Human, ortholog);
            ortholog.into_iter().for_each(|human| table.genes[human].ortholog = Some(place));
            table.genes.push(Gene {
                id: id.into(),
                symbol: symbol.into(),
                ortholog,
                locus,
                length: length.parse().ok(),
            });
            table.ids.entry(id.into()).or_insert((species, place));

            let names = &mut table.names[species as usize];
            names.current.entry(key(symbol)).or_insert(Some(place));
            for (index, list) in [(&mut names.previous, previous), (&mut names.aliases, aliases)] {
                for name in list.split_terminator('|') {
                    let gene = index.entry(key(name)).or_insert(Some(place));
                    *gene = gene.filter(|&gene| gene == place);
                }
            }
        }
        table.ids.remove("");
        table
    }

    pub(super) fn with_id(&self, id: &str) -> Option<usize> {
        self.ids.get(without_version(id)).map(|&(_, gene)| gene)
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
            match (self.ids.get(without_version(name)), found) {
                (Some(&(species, _)), _) => own[species as usize] += 1,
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
