//! `unblend prepare`: from raw cells to a labelled reference.

use std::path::Path;

use unblend::data::text;
use unblend::jobs::{
    CellSetup, PREPARED_REFERENCE, PrepareRequest, PrepareResult, PrepareWork, Project, Session, Workflow,
};
use unblend::prepare::Treatment;

use crate::destination::Destination;
use crate::prepare_options::Prepare;
use crate::terminal::{self, Terminal};
use crate::{Outcome, add_file, add_samples};

pub async fn prepare(arguments: &Prepare, session: &mut Session, terminal: &Terminal) -> Outcome {
    let (settings, edits) = (arguments.settings()?, arguments.edits()?);
    let setup = setup(arguments, session, terminal).await?;
    let destination = Destination::check(&arguments.out, Workflow::Prepare, session.paths().map(Path::new))?;
    let mut request = PrepareRequest { setup, settings, edits, backend: arguments.backend };

    let survey = session.survey(&request.setup, terminal).await?;
    survey.samples.iter().for_each(|sample| terminal.say(&terminal::summary(sample, None)));
    // Naming the malignant labels says that no other is.
    let others = survey.labels.iter().filter(|(.., treatment)| *treatment == Treatment::Malignant);
    for (label, ..) in others.filter(|_| !arguments.malignant.is_empty()) {
        request.setup.treatments.entry(label.clone()).or_insert(Treatment::Keep);
    }
    let genes = arguments.figures.read_cell_genes(session, &request, terminal).await?;
    let result = session.prepare(&request, terminal).await?;
    if arguments.stem_clusters.as_ref().is_some_and(|named| !named.is_empty()) && result.stem.clusters.is_empty() {
        return Err(format!("--stem-clusters has no clusters to choose from. {}", result.stem.finding).into());
    }
    terminal.say(&findings(&result));

    let mut files = session.prepared_files(&request, false, terminal).await?;
    files.extend(arguments.figures.draw_cells(session, &result, &survey, genes, terminal).await?);
    let reference = session.prepared_reference(&request, terminal).await?;
    let project = || Project { prepare: PrepareWork { request, result: Some(result.into()) }, ..Project::default() };
    files.extend(arguments.keeping.files(project, session, terminal).await?);
    destination.write_with(&files, [(PREPARED_REFERENCE, &|path| reference.save(path))])?;
    terminal.say(&format!("The result is in {}.", arguments.out.display()));
    Ok(())
}

async fn setup(arguments: &Prepare, session: &mut Session, terminal: &Terminal) -> Outcome<CellSetup> {
    let setup = add_samples(&arguments.paths, &arguments.answers.0, session, terminal).await?;
    let is_one_sample = setup.samples.len() == 1;
    if let Some(likely) =
        setup.batch.as_ref().filter(|_| is_one_sample && arguments.batch.is_none() && !arguments.no_batch)
    {
        terminal
            .say(&format!("No batches are aligned. To align the groups of \"{likely}\", give that column to --batch."));
    }
    Ok(CellSetup {
        batch: arguments.batch.clone().or(setup.batch.filter(|_| !is_one_sample && !arguments.no_batch)),
        lane: arguments.lane.clone(),
        label: arguments.label.clone(),
        treatments: arguments.treatments().collect(),
        marker_file: add_file(arguments.marker_lists.as_deref(), session)?,
        stem_file: add_file(arguments.stem_markers.as_deref(), session)?,
        model_file: add_file(arguments.potency_model.as_deref(), session)?,
        samples: setup.samples,
    })
}

fn findings(result: &PrepareResult) -> String {
    let (tally, doublets) = (result.tally, result.lanes.iter().map(|lane| lane.called).sum::<usize>());
    let dropped = [
        (tally.few_genes, "with too few genes"),
        (tally.many_genes, "with too many genes"),
        (tally.mitochondrial, "with too many mitochondrial counts"),
        (doublets, "as doublets"),
    ];
    let dropped = dropped.into_iter().filter(|(cells, _)| *cells > 0);
    let kept = format!("Kept {} of {}.", text::number(result.cells.umap.len()), text::count(tally.cells(), "cell"));
    let dropped = dropped.map(|(cells, why)| format!("{:>9}  dropped {why}", text::number(cells)));

    let clusters = result.clusters.iter().map(|cluster| {
        let (cells, markers) = (text::number(cluster.cells), cluster.markers.iter().take(5).cloned());
        format!("{cells:>9}  {}: {} ({})", cluster.number, cluster.proposed_name, Vec::from_iter(markers).join(", "))
    });
    let types = result.cells.grouping(PrepareResult::CELL_TYPE).into_iter().flat_map(|types| {
        let size = |code: u16| types.codes.iter().filter(|&&own| own == code).count();
        (0..).zip(&types.labels).map(move |(code, name)| format!("{:>9}  {name}", text::number(size(code))))
    });
    let stem = result.stem.clusters.iter().map(|cluster| {
        let (cells, mark) = (text::number(cluster.cells), if cluster.called { ", stem cells" } else { "" });
        format!("{cells:>9}  {}: score {:.3}{mark}", cluster.number, cluster.mean_score)
    });
    let parts = [
        terminal::with_details(kept, dropped),
        terminal::with_details("Cells in each cluster:".into(), clusters),
        result.malignancy.finding.clone(),
        terminal::with_details(result.stem.finding.clone(), stem),
        terminal::with_details("Cells of each type:".into(), types),
    ];
    [&result.notes[..], &parts].concat().join("\n")
}
