//! Matching genes through the bundled table.

use std::sync::LazyLock;

use unblend::data::genes::{GeneNames, GeneTable, Matching};
use unblend::formats;
use unblend::jobs::Host;

use crate::common::runs::{Case, assert_says, download, fixture_text, text_file};
use crate::common::{Recorder, block_on, files, real_data};

static LINES: LazyLock<String> = LazyLock::new(|| {
    let packed = block_on(Recorder::default().asset(unblend::jobs::Asset::Genes)).unwrap();
    std::io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).unwrap()
});
static TABLE: LazyLock<GeneTable> = LazyLock::new(|| GeneTable::parse(&LINES));

fn matched(reference: &[&str], slide: &[&str]) -> Matching {
    let names = |names: &[&str]| GeneNames { names: names.iter().map(|&name| name.into()).collect(), ids: None };
    Matching::new(&names(reference), &names(slide), &TABLE)
}

#[test]
fn ids_aliases_and_letter_case_lead_to_the_current_symbol() {
    let symbols = ["TP53", "CD3E", "SEPTIN2", "HLA-A", "MT-CO1", "Unknown7"];
    let matching = matched(&["ENSG00000141510.18", "cd3e", "SEPT2", "HLA.A", "ENSG00000198804", "UNKNOWN7"], &symbols);
    assert_eq!(matching.names[0][..5], symbols[..5]);
    assert_eq!(matching.shared, 6);
    assert_says(&matching.notes.join(" "), "2 gene names went from Ensembl IDs to symbols (ENSG00000141510.18 to TP53");
}

#[test]
fn an_alias_listed_beside_its_gene_stays_apart() {
    assert_eq!(matched(&["SEPT2", "SEPTIN2", "CD3E"], &["SEPT2", "CD3E"]).names[1], ["SEPT2", "CD3E"]);
}

#[test]
fn copies_of_a_gene_are_summed_and_said() {
    let matching = matched(&["TBCE", "TBCE-1", "NKX2-1", "CD3E"], &["TBCE"]);
    assert_eq!(matching.names[0], ["TBCE", "TBCE", "NKX2-1", "CD3E"]);
    assert_says(&matching.notes[0], "listed more than once are summed: TBCE");
}

#[test]
fn dates_are_repaired_only_where_one_gene_fits() {
    let names = ["2-Sep", "5-Mar", "1-Mar", "2-Mar", "MARC2", "CD3E", "KRT8"];
    let matching = matched(&names, &names);
    assert_eq!(matching.names[0], ["SEPTIN2", "MARCHF5", "1-Mar (reference)", "MARCHF2", "MTARC2", "CD3E", "KRT8"]);
    assert_eq!(matching.shared, 6);
    assert_says(&matching.notes.join(" "), "could be more than one gene, and are left out: 1-Mar.");
}

#[test]
fn ids_pair_genes_that_the_table_lacks() {
    let id = "ENSG00000999999";
    let reference = GeneNames {
        names: vec!["CD3E".into(), "AC000001.1".into()],
        ids: Some(vec!["ENSG00000198851".into(), id.into()]),
    };
    let slide = GeneNames { names: vec![id.into(), "ENSG00000198851".into()], ids: None };
    assert_eq!(Matching::new(&reference, &slide, &TABLE).names[1], ["AC000001.1", "CD3E"]);
}

#[test]
fn mouse_meets_human_through_orthologs() {
    let matching = matched(&["Trp53", "Cd3e", "Gm1992", "Zfp281"], &["TP53", "CD3E", "ZNF281", "ZNF91"]);
    assert_eq!(matching.names[0], ["TP53", "CD3E", "Gm1992 (mouse)", "ZNF281"]);
    assert_says(&matching.notes[0], "The reference is mouse and the slide is human");
    // Mouse genes in capitals are still mouse genes.
    let capitals = matched(&["TRP53", "CD3E", "GM1992", "ZFP281"], &["Trp53", "Cd3e", "Gm1992", "Zfp281"]);
    assert_eq!((capitals.shared, capitals.notes), (4, vec![]));
}

#[test]
fn ensembl_ids_on_one_side_give_the_same_fractions() {
    let real: Vec<Vec<_>> = LINES
        .lines()
        .step_by(150)
        .map(|line| line.split('\t').collect())
        .filter(|row: &Vec<_>| !row[1].is_empty())
        .take(120)
        .collect();
    let slide_text =
        std::io::read_to_string(flate2::read::GzDecoder::new(files(&["tables/slide.tsv.gz"])[0].stored())).unwrap();
    let renamed = |text: &str, field: usize, suffix: &str| {
        let marked = text.replace("G0", "\u{1}0").replace("G1", "\u{1}1");
        (0..120).fold(marked, |text, gene| {
            text.replace(&format!("\u{1}{gene:03}"), &format!("{}{suffix}", real[gene][field]))
        })
    };
    let fractions = |[reference, slide]: [(usize, &str); 2]| {
        let mut reference =
            vec![text_file("reference.csv", renamed(&fixture_text("tables/reference.csv"), reference.0, reference.1))];
        reference.extend(files(&["tables/labels.csv"]));
        download(
            &Case::new(reference, vec![text_file("slide.tsv", renamed(&slide_text, slide.0, slide.1))]).run(),
            "fractions.csv",
        )
    };
    let (symbols, ids) = ((2, ""), (1, ".7"));
    assert_eq!(fractions([ids, symbols]), fractions([symbols, symbols]));
    assert_eq!(fractions([symbols, ids]), fractions([symbols, symbols]));
}

#[test]
fn a_real_human_slide_runs_against_a_mouse_reference() {
    let Some(packs) = real_data("spatial") else { return };
    let [reference, slide] = ["starmap_cortex/reference.h5ad", "dlpfc_151673/spatial.h5ad"]
        .map(|path| formats::files_at(&packs.join(path)).unwrap());
    let mut case = Case::new(reference, slide);
    assert!(case.check().pairing.unwrap().shared_genes > 400);
    assert_says(&download(&case.run(), "run.json"), "The reference is mouse and the slide is human");
}
