//! The bundled human and mouse genes. `assets/README.md` gives their sources.

use std::collections::HashMap;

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

pub(super) struct Gene {
    pub id: Box<str>,
    pub symbol: Box<str>,
    pub ortholog: Option<usize>,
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
            let [species, id, symbol, previous, aliases, ortholog] = Vec::from_iter(line.split('\t'))[..] else {
                continue;
            };
            let species = if species == "human" { Species::Human } else { Species::Mouse };
            let place = table.genes.len();
            let ortholog = table.current(Species::Human, ortholog);
            ortholog.into_iter().for_each(|human| table.genes[human].ortholog = Some(place));
            table.genes.push(Gene { id: id.into(), symbol: symbol.into(), ortholog });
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

    /// By IDs and symbols that only one species has, or failing those by letter case.
    pub fn species_of(&self, names: &[String]) -> Option<Species> {
        let (mut own, mut spelled, mut known) = ([0_usize; 2], [0_usize; 2], 0);
        for name in names {
            let found = [Species::Human, Species::Mouse].map(|species| self.current(species, name));
            match (self.ids.get(without_version(name)), found) {
                (Some(&(species, _)), _) => own[species as usize] += 1,
                (_, [None, None]) => continue,
                (_, [Some(_), None]) => own[0] += 1,
                (_, [None, Some(_)]) => own[1] += 1,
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
