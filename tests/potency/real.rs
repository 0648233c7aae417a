//! The figures of docs/potency-model.md, on real cells. With `--nocapture` they are printed.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::Binomial;
use unblend::compute::Device;
use unblend::data::genes::GeneIndex;
use unblend::data::{Counts, CountsBuilder, Silent, Triplet};
use unblend::formats::{self, InputFile};
use unblend::potency::{Predictor, State};
use unblend::stats::Roc;

use super::{bundled, call, rows, share, train, try_call};
use crate::common::{block_on, counts, gene_table, open, real_data};

fn files(name: &str) -> Option<Vec<InputFile>> {
    Some(formats::files_at(&real_data(name)?).unwrap())
}

#[test]
fn entropy_rate_and_ccat_match_scent() {
    let Some((cells, network)) = files("potency/chu2016.h5ad").zip(files("potency/network.tsv.gz")) else { return };
    let result =
        try_call(cells, |session, request| request.network_file = Some(session.add_files(network)[0])).unwrap();
    let expected = std::fs::read_to_string(real_data("potency/chu2016_scent_expected.tsv").unwrap()).unwrap();
    let (ours, theirs) =
        (rows(&result.downloads[0].bytes), rows(expected.replace(',', ";").replace('\t', ",").as_bytes()));
    for (our_name, their_name, count) in
        [("entropy_rate", "SR", 20), ("entropy_rate", "SR_closed_form", 100), ("ccat", "CCAT", 100)]
    {
        let errors = Vec::from_iter(theirs.iter().filter_map(|row| {
            let own: f64 = ours.iter().find(|own| own["cell"] == row["cell"])?[our_name].parse().unwrap();
            Some((own - row[their_name].parse::<f64>().ok()?).abs())
        }));
        let worst = errors.iter().copied().fold(0.0, f64::max);
        println!("{their_name}: off by {worst:.1e} at most");
        assert!(errors.len() == count && worst < 1e-4);
    }
}

#[test]
fn training_does_well_on_held_out_studies_and_gives_the_bundled_model() {
    let Some(mut studies) = files("potency") else { return };
    studies.retain(|file| file.name().ends_with(".h5ad"));
    let trained = train(studies).unwrap();
    let [families, held_out] = trained.reports.each_ref().map(|report| rows(&report.tables[0].bytes));
    let recall: f64 = families[5]["mean"].parse().unwrap();
    let blood = held_out.iter().find(|row| row["study"] == "pbmc3k").unwrap();
    let stem: f64 = State::ALL[..3].iter().map(|state| blood[state.key()].parse::<f64>().unwrap()).sum();
    println!("mean recall {recall:.3}; {stem} of 606 blood cells called stem cells");
    assert!(recall >= 0.70 && stem <= 0.02 * 606.0);

    let (model, marrow) =
        (InputFile::new("m.json", trained.downloads[0].bytes.clone()), || files("potency/vangalen2019.h5ad").unwrap());
    let fresh =
        try_call(marrow(), |session, request| request.setup.model_file = Some(session.add_files([model])[0])).unwrap();
    let (fresh, shipped) = (rows(&fresh.downloads[0].bytes), call(marrow()));
    assert!(
        share(fresh.iter().zip(shipped).map(|(a, b)| a["potency"] == b["potency"])) > 0.99,
        "run ./dev potency-model"
    );
}

#[test]
fn halving_the_depth_changes_few_calls() {
    let (model, table, mut rng) = (bundled(), gene_table(), ChaCha8Rng::seed_from_u64(0));
    for name in ["vangalen2019", "pbmc3k", "ipsc_cardiac", "islam2011", "io2021", "tung2017"] {
        let Some(path) = real_data(&format!("potency/{name}.h5ad")) else { return };
        let whole = counts(&open(&path));
        let names = Vec::from_iter((0..whole.cells()).map(|cell| format!("{cell:05}")));
        let mut half = CountsBuilder::new(&names, 0..names.len(), whole.genes());
        for (cell, entry) in (0..whole.cells()).flat_map(|cell| whole.row(cell).map(move |entry| (cell, entry))) {
            let value = rng.sample(Binomial::new(entry.value as u64, 0.5).unwrap()) as f32;
            half.add(
                [0, 0],
                (value > 0.0).then_some(Triplet { cell: cell as u32, gene: entry.gene, value }).as_slice(),
            );
        }
        let predictor = Predictor::new(&model, &whole, &GeneIndex::new(whole.genes(), &table)).unwrap();
        let assess = |counts: &Counts| block_on(predictor.assess(counts, &mut Device::cpu(), &Silent)).unwrap();
        let changed =
            share(assess(&whole).iter().zip(assess(&half.finish())).map(|(a, b)| a.chances.call() != b.chances.call()));
        println!("{name}: {:.1}% of the calls change", 100.0 * changed);
        assert!(changed <= 0.10);
    }
}

#[test]
fn the_score_tells_leukaemia_stem_cells_from_other_malignant_cells() {
    let Some(cells) = files("cells/aml_van_galen/cells.h5ad") else { return };
    let (calls, truth) =
        (call(cells), rows(&std::fs::read(real_data("cells/aml_van_galen/truth.csv").unwrap()).unwrap()));
    let malignant = || calls.iter().zip(&truth).filter(|(_, truth)| truth["malignant"] == "malignant");
    for left_out in ["nothing", "LSPC-Cycle"] {
        let cases = malignant().filter(|(_, truth)| truth["stem_state"] != left_out);
        let area = Roc::of(
            cases.map(|(ours, truth)| (ours["score"].parse().unwrap(), truth["stem_state"].starts_with("LSPC"))),
        )
        .unwrap()
        .area;
        println!("AUROC without {left_out}: {area:.3}");
        assert!(area >= 0.75);
    }
    println!("uncertain: {:.1}%", 100.0 * share(malignant().map(|(ours, _)| ours["potency"] == "uncertain")));
}
