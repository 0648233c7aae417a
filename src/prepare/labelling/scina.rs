//! SCINA (Zhang and others, 2019): sorts cells into types by lists of markers, or leaves them unknown.
//!
//! Each marker is normal, with one variance, around a higher mean in its type and a lower one in all other cells.
//! Unknown cells have every marker at its lower mean. Expectation-maximisation fits the means, the variances and the
//! types' shares. A round costs the markers of each cell's candidates.

use super::panel::{List, highest};

const MOST_ROUNDS: usize = 100;
/// The fit ends once this share of the cells have kept their type for this many rounds.
const STEADY: (f64, usize) = (0.99, 10);
const LEAST_VARIANCE: f64 = 0.01;
/// A type that starts with fewer cells is absent.
const FEWEST_SEEDS: usize = 3;
/// The fit also sees this many blank cells for each real one. Without them, a sample of one type would be split into
/// that type and unknown.
const BLANKS: f64 = 0.25;

pub(super) struct Cell {
    pub levels: Vec<f32>,
    /// The lists that it may belong to.
    pub candidates: Vec<usize>,
    /// The one that it starts in.
    pub seed: Option<usize>,
}

/// With one variance, the log odds of a type against unknown are linear in its markers.
struct Odds {
    weights: Vec<(usize, f64)>,
    offset: f64,
}

pub(super) struct Scina(Vec<Option<Odds>>);

/// Cells, and the sum of each marker's levels in them.
struct Sums {
    cells: f64,
    levels: Vec<f64>,
}

fn markers(list: &List) -> impl Iterator<Item = usize> {
    list.high.iter().chain(&list.low).copied()
}

impl Scina {
    pub fn fit(lists: &[List], cells: &[Cell]) -> Self {
        let total = cells.len() as f64 * (1.0 + BLANKS);
        let mut moments = vec![[0.0; 2]; cells.first().map_or(0, |cell| cell.levels.len())];
        for cell in cells {
            for ([sum, squares], &level) in moments.iter_mut().zip(&cell.levels) {
                *sum += f64::from(level);
                *squares += f64::from(level * level);
            }
        }
        let is_present = |list| cells.iter().filter(|cell| cell.seed == Some(list)).count() >= FEWEST_SEEDS;
        let present = Vec::from_iter((0..lists.len()).map(is_present));
        let start = |cell: &Cell| Vec::from_iter(cell.seed.filter(|&list| present[list]).map(|list| (list, 1.0)));
        let mut chances = Vec::from_iter(cells.iter().map(start));

        let (mut model, mut kept) = (Self(Vec::new()), vec![(None, 0); cells.len()]);
        for _ in 0..MOST_ROUNDS {
            let empty = |list| Sums { cells: 0.0, levels: vec![0.0; markers(list).count()] };
            let mut sums = Vec::from_iter(lists.iter().map(empty));
            for (cell, chances) in cells.iter().zip(&chances) {
                for &(list, chance) in chances {
                    sums[list].cells += chance;
                    for (sum, place) in sums[list].levels.iter_mut().zip(markers(&lists[list])) {
                        *sum += chance * f64::from(cell.levels[place]);
                    }
                }
            }
            let unknown = total - sums.iter().map(|sums| sums.cells).sum::<f64>();
            let odds = |(list, sums): (&List, &Sums)| {
                (sums.cells >= 1.0).then(|| Odds::fit(list, sums, &moments, total, unknown))
            };
            model = Self(lists.iter().zip(&sums).map(odds).collect());

            chances = cells.iter().map(|cell| model.chances(cell)).collect();
            for (cell, (label, rounds)) in cells.iter().zip(&mut kept) {
                let now = model.label(cell);
                (*label, *rounds) = (now, if now == *label { *rounds + 1 } else { 1 });
            }
            if kept.iter().filter(|(_, rounds)| *rounds >= STEADY.1).count() as f64 >= STEADY.0 * cells.len() as f64 {
                break;
            }
        }
        model
    }

    fn log_odds(&self, cell: &Cell) -> impl Iterator<Item = (usize, f64)> {
        cell.candidates.iter().filter_map(|&list| {
            let Odds { weights, offset } = self.0[list].as_ref()?;
            Some((
                list,
                weights.iter().fold(*offset, |sum, &(place, weight)| sum + weight * f64::from(cell.levels[place])),
            ))
        })
    }

    fn chances(&self, cell: &Cell) -> Vec<(usize, f64)> {
        let mut chances = Vec::from_iter(self.log_odds(cell));
        let top = chances.iter().fold(0.0, |top, &(_, odds)| odds.max(top));
        chances.iter_mut().for_each(|(_, odds)| *odds = libm::exp(*odds - top));
        let total = chances.iter().fold(libm::exp(-top), |total, (_, chance)| total + chance);
        chances.iter_mut().for_each(|(_, chance)| *chance /= total);
        chances
    }

    /// `None` is unknown.
    pub fn label(&self, cell: &Cell) -> Option<usize> {
        let (list, odds) = highest(self.log_odds(cell).map(|(list, odds)| (list, odds as f32)))?;
        (odds > 0.0).then_some(list)
    }
}

impl Odds {
    /// `moments` has each gene's sum and sum of squares over all `total` cells, of which `unknown` have no type.
    fn fit(list: &List, own: &Sums, moments: &[[f64; 2]], total: f64, unknown: f64) -> Self {
        let mut odds = Self { weights: Vec::new(), offset: libm::log(own.cells / unknown) };
        for (index, (place, own_sum)) in markers(list).zip(&own.levels).enumerate() {
            let ([sum, squares], others) = (moments[place], total - own.cells);
            let (inside, outside) = (own_sum / own.cells, (sum - own_sum) / others);
            // A marker that goes against its list says nothing.
            if (inside > outside) == (index < list.high.len()) {
                let variance = (squares - own.cells * inside * inside - others * outside * outside) / total;
                let weight = (inside - outside) / variance.max(LEAST_VARIANCE);
                odds.weights.push((place, weight));
                odds.offset -= weight * (inside + outside) / 2.0;
            }
        }
        odds
    }
}
