//! Projects: what was stored opens whole, what is damaged is refused, and a report's command repeats its run.

use std::io::{Cursor, Read};
use std::process::Command;
use std::{env, fs};

use proptest::prelude::proptest;
use unblend::formats::{self, InputFile};
use unblend::jobs::{Opened, Project, Session};

use crate::common::runs::assert_says;
use crate::common::{Recorder, block_on, fixture, input, seeded};

/// The page saved it, with a result in each workflow, a region, an edit and two answers.
fn version_1() -> Vec<u8> {
    fs::read(fixture("stored/project_1.unblend")).unwrap()
}

fn open(bytes: Vec<u8>) -> Result<Opened, String> {
    let mut session = Session::default();
    let place = session.add_files([InputFile::new("p.unblend", bytes)])[0];
    session.open_project(place).map_err(|error| error.to_string())
}

fn save(project: Project) -> Vec<u8> {
    block_on(Session::default().save_project(project, false, &Recorder::default())).unwrap().bytes
}

fn member(archive: &[u8], name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    zip::ZipArchive::new(Cursor::new(archive)).unwrap().by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_project_of_version_1_opens_whole() {
    let opened = open(version_1()).unwrap();
    // Whatever a changed type dropped or renamed would be missing here.
    assert!(member(&save(opened.project.clone()), "work.cbor") == member(&version_1(), "work.cbor"));
    let report = String::from_utf8(opened.project.write_up().bytes).unwrap();
    ["Spatial:", "Bulk:", "Prepare:", "Potency:", "My region", "My cells", "Self-test"]
        .into_iter()
        .for_each(|part| assert_says(&report, part));
    let names = Vec::from_iter(opened.into_files().into_iter().map(|file| file.name)).join(" ");
    ["/regions.csv", "bulk/fractions.csv", "prepare/labels.csv", "potency/potency.csv", "inputs/reference.h5ad"]
        .into_iter()
        .for_each(|name| assert_says(&names, name));
}

/// The command saved it, from simulated Visium HD bins that were summed to a larger size.
#[test]
fn a_project_of_version_2_opens_whole() {
    let stored = fs::read(fixture("stored/project_2.unblend")).unwrap();
    let opened = open(stored.clone()).unwrap();
    assert!(member(&save(opened.project.clone()), "work.cbor") == member(&stored, "work.cbor"));
    assert_says(&String::from_utf8(opened.project.write_up().bytes).unwrap(), "--slide-bin-size");
    let files = opened.into_files();
    let lines =
        |name| files.iter().find(|file| file.name.ends_with(name)).unwrap().bytes.split(|&byte| byte == b'\n').count();
    assert_eq!(["/fractions.csv", "/intervals.csv", "/spots.csv"].map(lines), [18; 3]);
}

#[test]
fn a_foreign_newer_or_tampered_project_is_refused_with_its_reason() {
    let with_header = |header: &str| formats::zip([("project.json".into(), header.as_bytes())]).unwrap();
    let newer = with_header(r#"{"format": "unblend project", "version": 3, "program": "9.0.0"}"#);
    assert_says(&open(newer).unwrap_err(), "p.unblend: a newer Unblend (9.0.0) saved it, as version 3");
    [with_header("{}"), b"gene,cell".to_vec(), Vec::new()]
        .into_iter()
        .for_each(|bytes| assert_says(&open(bytes).unwrap_err(), "no Unblend project"));

    let mut project = open(version_1()).unwrap().project;
    std::sync::Arc::make_mut(&mut project.answers[0].1).figures[0].svg =
        "<svg><a href=\"https://example.org\"/></svg>".into();
    assert_says(&open(save(project)).unwrap_err(), "damaged");
}

#[test]
fn a_project_with_a_changed_or_missing_byte_is_refused_or_unchanged() {
    let (sound, size) = (save(open(version_1()).unwrap().project), version_1().len());
    proptest!(seeded(40), |(place in 0..size, bit in 0..9)| {
        let mut bytes = version_1();
        if bit == 8 { bytes.truncate(place) } else { bytes[place] ^= 1_u8 << bit }
        match open(bytes) {
            Ok(opened) => assert!(save(opened.project) == sound),
            Err(reason) => assert!(reason.contains("damaged") || reason.contains("no Unblend project"), "{reason}"),
        }
    });
}

#[test]
fn the_command_in_a_report_repeats_the_run() {
    let folder = tempfile::tempdir().unwrap();
    ["reference.h5ad", "slide.h5ad"]
        .into_iter()
        .for_each(|name| _ = fs::copy(input(name), folder.path().join(name)).unwrap());
    fs::write(folder.path().join("keep.txt"), "B cell\nT cell\nTumour\n").unwrap();
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_unblend")).parent().unwrap().to_owned();
    let path = env::join_paths([programs].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let shell = |line: &str| {
        let output =
            Command::new("sh").args(["-ec", line]).env("PATH", &path).current_dir(folder.path()).output().unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    };
    let reference = "--reference reference.h5ad --keep-types keep.txt --merge 'B cell=T cell'";
    let runs = [
        (format!("spatial {reference} --slide slide.h5ad --method celldart --pseudospots 300 --iterations 5 --batch-size 40 --hidden-units 16 --seed 3"), "fractions.csv"),
        (format!("bulk {reference} --bulk slide.h5ad"), "fractions.csv"),
        ("prepare reference.h5ad --min-genes 0 --max-mitochondrial 100 --keep-doublets --resolution 1.2 --rename '0=-my $cells' --merge 2=1".into(), "cells.csv"),
    ];
    for (options, file) in runs {
        shell(&format!("rm -rf first result; unblend {options} --report --out first"));
        let report = fs::read_to_string(folder.path().join("first/report.html")).unwrap();
        for figure in report.split("<figure>").skip(1) {
            for link in figure.split("=\"url(#").skip(1).chain(figure.split("href=\"#").skip(1)) {
                let id = format!(" id=\"{}\"", link.split([')', '"']).next().unwrap());
                assert!(figure.contains(&id) && report.matches(&id).count() == 1, "{id} is not one figure's own");
            }
        }
        shell(&report.split_once("<pre>").unwrap().1.split_once("</pre>").unwrap().0.replace("&gt;", ">"));
        shell(&format!("cmp first/{file} result/{file}"));
    }
}
