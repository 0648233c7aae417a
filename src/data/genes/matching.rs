//! Gives the genes of a reference and a slide common names, so that equal names mean one gene.
//!
//! Every gene gets its current symbol, whether or not that makes a match. The order of the genes,
//! and so the result, is then the same under IDs, earlier symbols or another letter case.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::table::{GeneTable, Species};
use super::{GeneNames, dates, is_ensembl_id, join, key, without_version};
use crate::data::text;

pub struct Matching {
    /// A name for each gene of the reference and of the slide, in the files' order.
    pub names: [Vec<String>; 2],
    pub shared: usize,
    pub notes: Vec<String>,
}

/// The current symbols of one file's genes, in its order.
pub struct Naming {
    pub names: Vec<String>,
    pub species: Option<Species>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    FromId,
    Respelled,
    FromDate,
    UnclearDate,
}

struct Named {
    name: String,
    /// Its place in the table.
    gene: Option<usize>,
    change: Option<Change>,
}

/// One side's genes, and the table's genes that they name outright.
struct Side<'a> {
    title: &'static str,
    given: &'a GeneNames,
    species: Option<Species>,
    keys: HashSet<String>,
    outright: HashSet<usize>,
    /// For each name, the gene whose ID or current symbol it is.
    found: Vec<Option<usize>>,
}

impl<'a> Side<'a> {
    fn new(title: &'static str, given: &'a GeneNames, table: &GeneTable) -> Self {
        let species = table.species_of(&given.names);
        let found =
            Vec::from_iter(given.names.iter().map(|name| table.with_id(name).or(table.current(species?, name))));
        let outright = found.iter().flatten().copied().collect();
        Self { title, given, species, keys: given.names.iter().map(|name| key(name)).collect(), outright, found }
    }

    /// The gene that a name means when it is no current symbol.
    fn guess(&self, name: &str, table: &GeneTable) -> (Option<usize>, Change) {
        let Some(species) = self.species else { return (None, Change::Respelled) };
        let find = |name: &str| table.current(species, name).or(table.former(species, name));
        if let Some(symbols) = dates::symbols_behind(name).filter(|_| find(name).is_none()) {
            // A gene that is there under its own name did not become this date.
            let genes = symbols.iter().filter(|symbol| !self.keys.contains(*symbol)).map(|symbol| find(symbol));
            return match Vec::from_iter(genes.filter(|gene| !gene.is_some_and(|gene| self.outright.contains(&gene))))[..]
            {
                [Some(gene)] => (Some(gene), Change::FromDate),
                _ => (None, Change::UnclearDate),
            };
        }
        // R writes HLA.A for HLA-A, and X1110008F13Rik for 1110008F13Rik.
        let undigited = name.strip_prefix('X').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let before_r = undigited.unwrap_or(name).replace('.', "-");
        (table.former(species, name).or_else(|| find(&before_r)), Change::Respelled)
    }

    /// The gene of which `TBCE-1` or `TBCE.1` is a second copy, as scanpy and R make names unique.
    fn copied(&self, name: &str, table: &GeneTable) -> Option<usize> {
        let (first, number) = name.rsplit_once(['-', '.'])?;
        let is_copy = number.len() == 1 && number.parse::<u8>().is_ok() && self.keys.contains(&key(first));
        table.current(self.species.filter(|_| is_copy)?, first)
    }

    fn resolve(&self, other: &Self, table: &GeneTable) -> Vec<Named> {
        let guess = |(name, found): (&String, &Option<_>)| {
            found.map_or_else(|| self.guess(name, table), |_| (None, Change::Respelled))
        };
        let guesses: Vec<_> = self.given.names.iter().zip(&self.found).map(guess).collect();
        let mut claims = HashMap::<_, HashSet<_>>::default();
        for (name, (gene, _)) in self.given.names.iter().zip(&guesses).filter(|(_, guess)| guess.0.is_some()) {
            claims.entry(*gene).or_default().insert(key(name));
        }
        let named = self.given.names.iter().zip(&self.found).zip(guesses).map(|((name, &found), (guessed, change))| {
            // A file that lists a name beside the gene it might stand for holds them to be two genes.
            let is_distinct = |gene: &usize| {
                let listed_beside = |side: &Self| side.outright.contains(gene) && side.keys.contains(&key(name));
                claims[&Some(*gene)].len() > 1 || listed_beside(self) || listed_beside(other)
            };
            let (gene, change) = match (found, guessed.filter(|gene| !is_distinct(gene))) {
                (Some(gene), _) => (Some(gene), is_ensembl_id(name).then_some(Change::FromId)),
                (_, Some(gene)) => (Some(gene), Some(change)),
                _ if change != Change::Respelled => (None, Some(Change::UnclearDate)),
                _ => (self.copied(name, table).filter(|_| guessed.is_none()), None),
            };
            let name = match gene {
                Some(gene) => table.genes[gene].symbol.to_string(),
                None if change == Some(Change::UnclearDate) => format!("{name} ({})", self.title),
                None => without_version(name).to_owned(),
            };
            Named { name, gene, change }
        });
        named.collect()
    }

    fn id<'b>(&'b self, index: usize, named: &'b Named, table: &'b GeneTable) -> Option<&'b str> {
        let given = self.given.ids.as_ref().and_then(|ids| ids.get(index)).unwrap_or(&self.given.names[index]);
        let id = if is_ensembl_id(given) { without_version(given) } else { &table.genes[named.gene?].id };
        Some(id).filter(|id| !id.is_empty())
    }

    fn describe(&self, named: &[Named], notes: &mut Vec<String>) {
        let title = self.title;
        let changed =
            |change| self.given.names.iter().zip(named).filter(move |(_, named)| named.change == Some(change));
        for (change, what) in [
            (Change::FromId, "went from Ensembl IDs to symbols"),
            (Change::Respelled, "went from earlier symbols or aliases to current ones"),
            (Change::FromDate, "had become dates in a spreadsheet, and were repaired"),
        ] {
            let count = changed(change).count();
            let examples =
                changed(change).take(2).map(|(given, named)| format!("{} to {}", text::excerpt(given), named.name));
            let examples = Vec::from_iter(examples).join(", ");
            notes.extend(
                (count > 0)
                    .then(|| format!("In the {title}, {} {what} ({examples}).", text::count(count, "gene name"))),
            );
        }
        let unclear = text::some_of(changed(Change::UnclearDate).map(|(given, _)| given), 10);
        if !unclear.is_empty() {
            notes
                .push(format!("In the {title}, these dates could be more than one gene, and are left out: {unclear}."));
        }
        let mut seen = HashSet::default();
        let repeated: BTreeSet<_> = named
            .iter()
            .filter(|named| named.change != Some(Change::UnclearDate) && !seen.insert(key(&named.name)))
            .map(|named| &named.name)
            .collect();
        if !repeated.is_empty() {
            notes.push(format!(
                "In the {title}, the counts of genes listed more than once are summed: {}.",
                text::some_of(repeated, 3)
            ));
        }
    }
}

/// Genes without a partner by name may have one by ID. They take the slide's name, or else the
/// reference's if the slide has only the ID.
fn pair_by_id(sides: &[Side; 2], named: &mut [Vec<Named>; 2], table: &GeneTable) {
    let keys = named.each_ref().map(|named| HashSet::<_>::from_iter(named.iter().map(|named| key(&named.name))));
    let [ours, theirs] = [0, 1].map(|side| {
        let single = named[side].iter().enumerate().filter(|(_, named)| !keys[1 - side].contains(&key(&named.name)));
        single
            .filter_map(|(index, named)| Some((sides[side].id(index, named, table)?.to_owned(), index)))
            .collect::<HashMap<_, _>>()
    });
    for (id, in_reference) in ours {
        match theirs.get(&id) {
            Some(&on_slide) if is_ensembl_id(&named[1][on_slide].name) => {
                named[1][on_slide].name = named[0][in_reference].name.clone()
            }
            Some(&on_slide) => named[0][in_reference].name = named[1][on_slide].name.clone(),
            None => {}
        }
    }
}

impl Naming {
    pub fn new(genes: &GeneNames, table: &GeneTable) -> Self {
        let (side, mut notes) = (Side::new("sample", genes, table), Vec::new());
        let named = side.resolve(&side, table);
        side.describe(&named, &mut notes);
        Self { names: named.into_iter().map(|named| named.name).collect(), species: side.species, notes }
    }
}

impl Matching {
    /// With an empty table, names match as they are but for letter case and IDs' versions.
    pub fn new(reference: &GeneNames, slide: &GeneNames, table: &GeneTable) -> Self {
        Self::with_title(reference, slide, "slide", table)
    }

    /// The notes call the slide by this title.
    pub fn with_title(reference: &GeneNames, slide: &GeneNames, title: &'static str, table: &GeneTable) -> Self {
        let sides: [_; 2] =
            rayon::join(|| Side::new("reference", reference, table), || Side::new(title, slide, table)).into();
        let resolve = |side: usize| sides[side].resolve(&sides[1 - side], table);
        let mut named: [_; 2] = rayon::join(|| resolve(0), || resolve(1)).into();
        let mut notes = Vec::new();
        sides.iter().zip(&named).for_each(|(side, named)| side.describe(named, &mut notes));

        match sides[0].species.zip(sides[1].species) {
            Some((ours, theirs)) if ours != theirs => {
                let [ours, theirs] = [ours, theirs].map(Species::name);
                for Named { name, gene, .. } in &mut named[0] {
                    *name = match gene.and_then(|gene| table.genes[gene].ortholog) {
                        Some(ortholog) => table.genes[ortholog].symbol.to_string(),
                        None => format!("{name} ({ours})"),
                    };
                }
                let species = format!("The reference is {ours} and the {title} is {theirs}");
                notes.insert(0, format!("{species}, so genes are matched through one-to-one orthologs."));
            }
            _ => pair_by_id(&sides, &mut named, table),
        }
        let names = named.map(|named| Vec::from_iter(named.into_iter().map(|named| named.name)));
        let shared = BTreeSet::from_iter(join(&names[0], &names[1]).into_iter().flatten()).len();
        Self { names, shared, notes }
    }
}
