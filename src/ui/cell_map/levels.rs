//! Genes' levels in the kept cells, fetched from the engine as views ask for them.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::CellMap;
use crate::jobs::{GeneLevels, Reply};
use crate::ui::messages::Ending;

/// The page keeps no more values than this, beyond those in view.
const MOST_KEPT_VALUES: usize = 16_000_000;

type Genes = Vec<Arc<GeneLevels>>;

#[derive(Clone, Copy)]
pub struct Levels {
    /// The latest that were read. While others are on their way, they are not the ones asked for.
    pub genes: RwSignal<Genes>,
    pub is_current: Memo<bool>,
    ending: RwSignal<Option<Ending>>,
    retry: Trigger,
}

impl Levels {
    /// Follows `names`, which are genes of the result.
    pub fn of(map: CellMap, names: Memo<Vec<String>>) -> Self {
        let genes = RwSignal::new(Genes::new());
        let is_current = Memo::new(move |_| genes.read().iter().map(|gene| &gene.name).eq(names.read().iter()));
        let levels = Self { genes, is_current, ending: RwSignal::default(), retry: Trigger::new() };
        Effect::new(move || {
            levels.retry.track();
            levels.ending.set(None);
            let wanted = names.get();
            spawn_local(async move {
                let is_wanted = || names.try_get_untracked().as_ref() == Some(&wanted);
                match read(map, &wanted, is_wanted).await {
                    _ if !is_wanted() => {}
                    Ok(read) => genes.set(read),
                    Err(ending) => levels.ending.set(Some(ending)),
                }
            });
        });
        levels
    }

    pub fn with<T>(self, draw: impl FnOnce(&[&GeneLevels]) -> T) -> T {
        draw(&Vec::from_iter(self.genes.read().iter().map(Arc::as_ref)))
    }

    pub fn trouble(self) -> impl IntoView {
        let again = move || view! { <button class="link" on:click=move |_| self.retry.notify()>"Read the genes again"</button> };
        view! { <div role="alert">{move || self.ending.get().map(|ending| (ending.view("reading of genes"), again()))}</div> }
    }
}

async fn read(map: CellMap, names: &[String], is_wanted: impl Fn() -> bool) -> Result<Genes, Ending> {
    let kept = |name: &String| map.levels.try_read_value()?.get(name).cloned();
    let mut genes = Vec::from_iter(names.iter().map(kept));
    let lacking =
        Vec::from_iter(names.iter().zip(&genes).filter(|(_, gene)| gene.is_none()).map(|(name, _)| name.clone()));
    if !lacking.is_empty() {
        let request = || is_wanted().then(|| map.request_genes.try_run(lacking.clone())).flatten().flatten();
        let values = match map.line.consult(request).await {
            Reply::Gene(values) => values,
            Reply::Failed(cause) => return Err(Ending::Failed(cause)),
            _ => return Err(Ending::Cancelled),
        };
        let cells = (values.len() / lacking.len()).max(1);
        let new = lacking
            .into_iter()
            .zip(values.chunks(cells))
            .map(|(name, values)| GeneLevels { name, values: values.into() });
        genes.iter_mut().filter(|gene| gene.is_none()).zip(new).for_each(|(place, gene)| *place = Some(gene.into()));
        map.levels.try_update_value(|kept| {
            if kept.len() * cells > MOST_KEPT_VALUES {
                kept.retain(|_, gene| Arc::strong_count(gene) > 1);
            }
            kept.extend(genes.iter().flatten().map(|gene| (gene.name.clone(), Arc::clone(gene))));
        });
    }
    Ok(genes.into_iter().flatten().collect())
}
