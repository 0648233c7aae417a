//! The one part of the check that reads counts: which of the chosen types cannot be told apart.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::plan::{FEW_CELLS, ReferencePlan, sample_cells};
use super::reporter::Reporter;
use super::{Host, Input, JobError, Role, Session};
use crate::data::{Reference, genes, text};
use crate::stats::TypeMoments;

/// Of each type, and in all. More would only show differences too small to map.
const CELLS_PER_TYPE: usize = 200;
const CELLS: usize = 10_000;
/// Types times genes, beyond which the comparison is left out.
const MOST_MOMENTS: usize = 20_000_000;

/// The moments of one label column, which stay valid as types are dropped or merged.
pub(super) struct CachedMoments {
    inputs: [Input; 2],
    matching: Rc<genes::Matching>,
    column: String,
    moments: TypeMoments,
}

impl Session {
    /// Goes by the genes that the reference shares with the slide or cohort.
    pub(super) async fn look_alikes(
        &mut self,
        plan: &ReferencePlan,
        (slide, role): (&Input, Role),
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<Option<String>, JobError> {
        let (all, inputs) = (&plan.column.labels, [plan.input.clone(), slide.clone()]);
        let comparable = plan.labels.sizes().into_iter().filter(|&size| size >= FEW_CELLS).count();
        if comparable < 2 || all.names().len() * plan.dataset.genes.names.len() > MOST_MOMENTS {
            return Ok(None);
        }
        let is_current = |cached: &CachedMoments| cached.inputs == inputs && cached.column == plan.column.name;
        let cached = match self.moments.take().filter(is_current) {
            Some(cached) => cached,
            None => {
                let matching = self.match_genes(inputs.clone(), role, monitor.host).await?;
                let cells = sample_cells(&plan.dataset, all, CELLS_PER_TYPE.min(CELLS / all.names().len()), 0);
                let counts = self.reference_counts(plan, cells, &matching, monitor).await?;
                let reference = Reference::new(counts, all).expect("only labelled cells were read");
                CachedMoments {
                    inputs,
                    matching,
                    column: plan.column.name.clone(),
                    moments: TypeMoments::of(&reference),
                }
            }
        };
        let CachedMoments { moments, matching, .. } = self.moments.insert(cached);

        let renamed: BTreeMap<_, _> =
            all.iter().zip(plan.labels.iter()).filter_map(|(given, used)| given.zip(used)).collect();
        let on_slide = genes::join(&moments.genes, &matching.names[1]);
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
