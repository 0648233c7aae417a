//! Several slides against one reference: finding them, mapping each, and comparing them.

use std::io::Read;

use unblend::formats::{self, Topic};
use unblend::jobs::{Reply, Request, Session, Setup, SlideResult, Source, Target, compare, slide_folders, zip_slides};

use crate::common::runs::{Case, answers, assert_says, download, text_file};
use crate::common::{Recorder, block_on, files};

fn case_of(slides: &[&str]) -> Case {
    let mut case = Case::new(files(&["reference.h5ad"]), Vec::new());
    case.setup.slides =
        slides.iter().map(|path| Source::Files(case.session.add_files(files(&[path]))).into()).collect();
    split(&mut case);
    case
}

fn split(case: &mut Case) {
    case.setup.slides = block_on(case.session.split_slides(&case.setup, &Recorder::default())).unwrap();
}

fn titles(case: &mut Case) -> Vec<String> {
    case.check().slides.into_iter().map(|slide| slide.title).collect()
}

#[test]
fn each_sample_and_section_is_a_slide_with_the_result_that_it_has_alone() {
    let mut case = case_of(&["geo", "h5ad/two_sections.h5ad", "visium"]);
    assert_eq!(titles(&mut case), ["GSM10_second", "GSM1_first", "first", "second", "visium"]);
    let results = Vec::from_iter((0..5).map(|slide| case.run_auto_on(slide)));
    assert_eq!((results[2].spot_count(), results[3].spot_count()), (61, 20));
    let alone = Case::new(files(&["reference.h5ad"]), files(&["visium"])).run_auto();
    assert_eq!(download(&results[4], "fractions.csv"), download(&alone, "fractions.csv"));
}

#[test]
fn a_drop_of_many_slides_finds_the_reference_and_more_can_follow() {
    let mut case = Case { session: Session::default(), setup: Setup::default() };
    for (paths, target) in
        [(&["slide.loom", "reference.h5ad", "visium"][..], Target::Anywhere), (&["visium_hd"], Target::MoreSlides)]
    {
        let request = Request::Add { setup: case.setup.clone(), files: case.session.add_files(files(paths)), target };
        let Reply::Added { setup, .. } = block_on(case.session.answer(request, &Recorder::default())) else { panic!() };
        case.setup = *setup;
        split(&mut case);
    }
    assert_eq!(titles(&mut case), ["slide", "visium", "visium_hd"]);
    assert_eq!(case.check().pairing.unwrap().slides, 3);
}

#[test]
fn a_bad_slide_is_named_and_stops_no_other() {
    let mut case = case_of(&["slide.h5ad"]);
    let broken = case.session.add_files([text_file("broken.h5ad", "<html>")]);
    case.setup.slides.insert(0, Source::Files(broken).into());
    split(&mut case);
    let preview = case.check();
    assert_says(preview.slides[0].obstacle.as_ref().unwrap(), "broken.h5ad: this is a web page");
    assert_eq!((preview.obstacle, preview.pairing.unwrap().slides), (None, 1));
    assert_eq!(case.run_auto_on(1).spot_count(), 61);
}

#[test]
fn the_comparison_has_every_slide_and_no_title_steers_a_path() {
    let mut case = case_of(&["h5ad/two_sections.h5ad"]);
    let maps = [0, 1].map(|slide| std::sync::Arc::new(case.run_auto_on(slide)));
    let slides =
        [("../=a", Ok(maps[0].clone())), ("=bad", Err("It is empty.".into())), ("Figures", Ok(maps[1].clone()))]
            .map(|(title, outcome)| SlideResult { title: title.into(), outcome });
    assert_eq!(slide_folders(&slides), ["a", "bad", "Figures_2"]);

    let report = compare(&slides);
    assert_says(&report.finding, "Mapped 2 of 3 slides.");
    assert_eq!(report.notes, ["The slide \"=bad\" was not mapped. It is empty."]);
    let table = String::from_utf8_lossy(&report.tables[0].bytes);
    let mean = maps[1].fractions_of(0).iter().map(|&value| f64::from(value)).sum::<f64>() / 20.0;
    assert_says(&table, "slide,spots,B cell,Macrophage,T cell,Tumour,Others\n../=a,61,");
    let written = table.split_once("\n'=bad,,,,,,\nFigures,20,").unwrap().1.split(',').next().unwrap();
    assert!((written.parse::<f64>().unwrap() - mean).abs() < 1e-6);

    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(zip_slides(&slides).unwrap())).unwrap();
    let mut text_of = |name| {
        let mut text = String::new();
        archive.by_name(name).unwrap().read_to_string(&mut text).map(|_| text).unwrap()
    };
    assert_eq!(text_of("Figures_2/fractions.csv"), download(&maps[1], "fractions.csv"));
    assert_eq!(text_of("comparison.csv"), table);
}

#[test]
fn positions_beside_two_slides_go_only_to_the_one_whose_tissue_they_outline() {
    let matrix = |first: usize| {
        format!(
            "barcode,CD3E,KRT8,RPL3\n{}",
            String::from_iter((first..first + 4).map(|spot| format!("AAACAAGTATCTCC{spot}-1,1,2,3\n")))
        )
    };
    let positions = String::from_iter(
        (0..6).map(|spot| format!("AAACAAGTATCTCC{spot}-1,{},0,{spot},5,{spot}\n", u8::from(spot < 4))),
    );
    let heap = [
        text_file("d/one.csv", matrix(0)),
        text_file("d/two.csv", matrix(2)),
        text_file("d/tissue_positions_list.csv", positions),
    ];
    let [one, two] =
        ["one.csv", "two.csv"].map(|name| formats::open(&heap, &answers(&[(Topic::Sample, name)])).unwrap());
    assert!(one.annotations.positions().is_some() && two.annotations.positions().is_none());
    assert!((0..4).all(|spot| two.annotations.is_on_tissue(spot)));
    assert_says(&two.notes.join(" "), "it outlines the tissue of another slide");
}
