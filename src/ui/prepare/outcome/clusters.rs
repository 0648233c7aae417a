//! The table of clusters, in which the user renames them, merges them and marks them malignant.

use leptos::prelude::*;

use super::Scope;
use crate::data::text;
use crate::jobs::PrepareResult;
use crate::plot::{Rgb, palette};
use crate::prepare::{ClusterEdits, ClusterSummary};
use crate::ui::cell_map::Shown;
use crate::ui::stage::legend::swatch;

const SHOWN_MARKERS: usize = 5;
const SHOWN_TYPES: usize = 3;
const LONGEST_NAME: usize = 60;

impl Scope {
    /// Those of the clustering in view.
    fn cluster_edits(self) -> ClusterEdits {
        self.state.edits.read().clusters.get(&self.result().clustering).cloned().unwrap_or_default()
    }

    fn edit_clusters(self, edit: impl FnOnce(&mut ClusterEdits)) {
        // The browser also sends a change while it removes the table.
        let Some(clustering) = self.cell_layers.try_get_untracked().map(|cell_layers| cell_layers.result.clustering)
        else {
            return;
        };
        let clusters = &mut self.state.edits.write().clusters;
        edit(clusters.entry(clustering).or_default());
        clusters.retain(|_, edits| *edits != ClusterEdits::default());
    }
}

fn make_up(cluster: &ClusterSummary) -> String {
    let shares = cluster.types.iter().map(|(name, cells)| (name, 100.0 * *cells as f32 / cluster.cells as f32));
    let large =
        shares.enumerate().take_while(|&(place, (_, percent))| place == 0 || place < SHOWN_TYPES && percent >= 2.0);
    Vec::from_iter(large.map(|(_, (name, percent))| format!("{} {percent:.0}%", text::excerpt(name)))).join(", ")
}

#[component]
pub fn Clusters(scope: Scope) -> impl IntoView {
    let clustering = scope.part(|result| result.clustering);
    let numbers = scope.part(|result| Vec::from_iter(result.clusters.iter().map(|cluster| cluster.number)));
    let colours = Memo::new(move |_| palette(numbers.read().iter().max().map_or(0, |&last| usize::from(last) + 1)));
    let edits = Memo::new(move |_| scope.cluster_edits());
    let row = move |(_, number): (_, u16)| view! { <Row scope number numbers edits colour=colours.read_untracked()[usize::from(number)]/> };
    view! {
        <p class="hint">
            "Each cell has a type of its own. A name that you type becomes the type of all the cluster's cells. "
            <button class="link" on:click=move |_| scope.map.show(Shown::Groups(PrepareResult::CLUSTER.into()))>"Show the clusters on the UMAP"</button>
        </p>
        <div class="numbers clusters" tabindex="0">
            <table aria-label="Clusters">
                <thead><tr>
                    {["Cluster", "Cells", "Name", "Malignant", "Its cells' types", "Top markers", "Merge"].map(|title| view! { <th scope="col">{title}</th> })}
                </tr></thead>
                <tbody>
                    <For each=move || Vec::from_iter(numbers.get().into_iter().map(|number| (clustering.get(), number))) key=|key| *key children=row/>
                </tbody>
            </table>
        </div>
        <Show when=move || *edits.read() != ClusterEdits::default()>
            <button class="link" on:click=move |_| scope.edit_clusters(|edits| *edits = ClusterEdits::default())>"Undo all edits of these clusters"</button>
        </Show>
    }
}

#[component]
fn Row(scope: Scope, number: u16, numbers: Memo<Vec<u16>>, edits: Memo<ClusterEdits>, colour: Rgb) -> impl IntoView {
    let cluster = scope.part(move |result| result.clusters.iter().find(|cluster| cluster.number == number).cloned());
    let read = move |field: fn(&ClusterSummary) -> String| move || cluster.read().as_ref().map(field);
    let is_proposed = move || cluster.read().as_ref().is_some_and(|cluster| cluster.proposed_malignant);
    // A memo, so that the result of one edit does not wipe out what is being typed for the next.
    let name = Memo::new(move |_| edits.read().names.get(&number).cloned().unwrap_or_default());
    let rename = move |event| {
        let name = event_target_value(&event).trim().to_owned();
        scope.edit_clusters(|edits| {
            _ = if name.is_empty() { edits.names.remove(&number) } else { edits.names.insert(number, name) }
        });
    };
    let mark = move |event| {
        let is_malignant = event_target_checked(&event);
        let is_as_proposed = is_malignant == is_proposed();
        scope.edit_clusters(|edits| {
            _ = if is_as_proposed {
                edits.malignant.remove(&number)
            } else {
                edits.malignant.insert(number, is_malignant)
            }
        });
    };
    let markers = Memo::new(move |_| {
        Vec::from_iter(cluster.get().into_iter().flat_map(|cluster| cluster.markers).take(SHOWN_MARKERS))
    });
    let merge = move |event| {
        let select: web_sys::HtmlSelectElement = event_target(&event);
        select.value().parse().into_iter().for_each(|into| scope.edit_clusters(|edits| edits.merge(number, into)));
        select.set_selected_index(0);
    };
    let others = move || {
        let others = numbers.get().into_iter().filter(|&other| other != number);
        others.map(|other| view! { <option value=other.to_string()>"into " {other}</option> }).collect_view()
    };
    let merged = move || {
        let merged = edits.get().merges.into_iter().filter(|&(_, into)| into == number);
        let button = |(from, _): (u16, u16)| {
            view! {
                <button class="merged" aria-label=format!("Undo the merge of cluster {from}") title="Undo this merge"
                    on:click=move |_| scope.edit_clusters(|edits| _ = edits.merges.remove(&from))>"+ " {from} " ×"</button>
            }
        };
        merged.map(button).collect_view()
    };
    view! {
        <tr>
            <th scope="row">{swatch(colour)}{number}{merged}</th>
            <td>{read(|cluster| text::number(cluster.cells))}</td>
            <td>
                <input type="text" aria-label=format!("Name of cluster {number}") maxlength=LONGEST_NAME
                    placeholder=read(|cluster| cluster.proposed_name.clone()) prop:value=name on:change=rename/>
            </td>
            <td>
                <input type="checkbox" aria-label=format!("Cluster {number} is malignant") on:change=mark
                    prop:checked=move || edits.read().malignant.get(&number).copied().unwrap_or_else(is_proposed)/>
            </td>
            <td>{read(make_up)}</td>
            <td><div class="gene-list"><For each=move || markers.get() key=String::clone let:name>{scope.map.gene_button(name)}</For></div></td>
            <td>
                <select aria-label=format!("Merge cluster {number}") disabled=move || numbers.read().len() == 1 on:change=merge>
                    <option value="">"Merge…"</option>{others}
                </select>
            </td>
        </tr>
    }
}
