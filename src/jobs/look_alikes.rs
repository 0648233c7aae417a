//! The one part of the check that reads counts: which of the chosen types cannot be told apart.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::load::read_counts;
use super::plan::{FEW_CELLS, Plan, sample_cells};
use super::{JobError, Session};
use crate::data::{Monitor, Reference, Stage, genes, text};
use crate::stats::TypeMoments;

/// Of each type, and in all. More would only show differences too small to map.
const CELLS_PER_TYPE: usize = 200;
const CELLS: usize = 10_000;
/// Types times genes, beyond which the comparison is left out.
const MOST_MOMENTS: usize = 20_000_000;

/// The moments of one label column, which stay valid as types are dropped or merged.
pub(super) struct CachedMoments {
    matching: Rc<genes::Matching>,
    column: String,
    moments: TypeMoments,
}

impl Session {
    pub(super) async fn look_alikes(
        &mut self,
        plan: &Plan,
        monitor: &impl Monitor,
    ) -> Result<Option<String>, JobError> {
        let all = plan.reference.annotations.labels(&plan.label_column).expect("the plan found the column");
        if all.names().len() * plan.genes.names[0].len() > MOST_MOMENTS {
            return Ok(None);
        }
        let is_current =
            |cached: &CachedMoments| Rc::ptr_eq(&cached.matching, &plan.genes) && cached.column == plan.label_column;
        let cached = match self.moments.take().filter(is_current) {
            Some(cached) => cached,
            None => {
                let cells = sample_cells(&plan.reference, all, CELLS_PER_TYPE.min(CELLS / all.names().len()), 0);
                let counts =
                    read_counts(&plan.reference, cells, &plan.genes.names[0], Stage::ReadingReference, monitor).await?;
                let reference = Reference::new(counts, all).expect("only labelled cells were read");
                CachedMoments {
                    matching: Rc::clone(&plan.genes),
                    column: plan.label_column.clone(),
                    moments: TypeMoments::of(&reference),
                }
            }
        };
        let moments = &self.moments.insert(cached).moments;

        let renamed: BTreeMap<_, _> =
            all.iter().zip(plan.labels.iter()).filter_map(|(given, used)| given.zip(used)).collect();
        let on_slide = genes::join(&moments.genes, &plan.genes.names[1]);
        let shared: Vec<_> = (0..on_slide.len()).filter(|&gene| on_slide[gene].is_some()).collect();
        let profiles = plan.labels.names().iter().filter_map(|name| {
            let parts = (0..moments.types.len())
                .filter(|&row| renamed.get(moments.types[row].as_str()) == Some(&name.as_str()));
            Some((name, moments.profile(&Vec::from_iter(parts), &shared, FEW_CELLS)?))
        });
        let profiles: Vec<_> = profiles.collect();
        let mut pairs = Vec::new();
        for (index, (name, profile)) in profiles.iter().enumerate() {
            let alike = profiles[..index].iter().filter(|(_, earlier)| earlier.is_like(profile));
            pairs.extend(alike.map(|(earlier, _)| format!("{earlier} and {name}")));
        }
        Ok((!pairs.is_empty()).then(|| {
            format!(
                "The shared genes do not tell these types apart. Consider merging or dropping: {}.",
                text::some_of(pairs, 6)
            )
        }))
    }
}
