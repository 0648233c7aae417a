//! The `unblend` command, as a script would use it.

mod cohort;
mod hardship;

use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::common;
use crate::common::input;
use crate::common::runs::assert_says;

fn unblend() -> Command {
    Command::new(env!("CARGO_BIN_EXE_unblend"))
}

fn spatial(slide: &str, out: &Path) -> Command {
    let mut command = unblend();
    command.args([
        "spatial",
        "--backend",
        "cpu",
        "--method",
        "spseudomap",
        "--pseudospots",
        "300",
        "--batch-size",
        "40",
        "--hidden-units",
        "32",
    ]);
    command.arg("--reference").arg(input("reference.h5ad")).arg("--slide").arg(input(slide)).arg("--out").arg(out);
    command
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_run_prints_the_check_and_writes_every_file() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("new/result");
    let options = ["--iterations", "5", "--preset", "brain", "--markers", "15", "--seed", "3", "--keep-types"];
    let output = spatial("visium_raw", &out).args(options).arg(input("sorted_types.txt")).output().unwrap();
    assert!(output.status.success(), "{}", said(&output));
    for line in [
        "80 cells, 120 genes",
        "120 shared genes",
        "20  Macrophage",
        "3 spots off the tissue",
        "takes its missing fraction",
        "Fractions are shares of",
    ] {
        assert_says(&said(&output), line);
    }
    assert_eq!(
        names_in(&out),
        [".unblend-files", "fractions.csv", "fractions.h5ad", "genes.csv", "run.json", "spots.csv"]
    );
    assert_says(&std::fs::read_to_string(out.join("fractions.csv")).unwrap(), "spot,B cell,Macrophage,T cell,Others\n");
    let record: serde_json::Value = serde_json::from_slice(&std::fs::read(out.join("run.json")).unwrap()).unwrap();
    assert_eq!(
        ["seed", "markers", "cells_per_pseudospot"].map(|key| record["settings"][key].as_u64().unwrap()),
        [3, 15, 8]
    );
}

#[test]
fn a_failed_or_interrupted_run_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("result");
    for (slide, options, message) in [
        ("h5ad/nan.h5ad", &[][..], "cannot be a count"),
        ("two_genomes_v3.h5", &[], "Add --slide-genome with one of: GRCh38, mm10"),
        ("no_such_file", &[], "no_such_file: it could not be read"),
        ("visium", &["--missing-fraction", "47"], "Missing fraction must be a number from 0 to 0.99"),
    ] {
        let output = spatial(slide, &out).args(options).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_says(&said(&output), message);
    }

    let mut endless = spatial("visium", &out).args(["--iterations", "1000000"]).stderr(Stdio::piped()).spawn().unwrap();
    let lines = std::io::BufRead::lines(std::io::BufReader::new(endless.stderr.take().unwrap()));
    assert!(lines.map(Result::unwrap).any(|line| line.contains("takes its missing fraction")));
    endless.kill().and_then(|()| endless.wait()).unwrap();
    assert_eq!(names_in(folder.path()), [""; 0]);
}

#[test]
fn a_result_never_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(input("tables/positions.csv"), folder.path().join("spots.csv")).unwrap();
    for companion in [folder.path().join("spots.csv"), folder.path().into()] {
        let output = spatial("one_column", folder.path()).arg("--slide").arg(companion).output().unwrap();
        assert_says(&said(&output), "it would replace an input");
    }
}

#[test]
fn a_result_saved_beside_the_slide_is_no_input_of_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(input("tables/positions.csv"), folder.path().join("positions.csv")).unwrap();
    for _ in 0..2 {
        let output = spatial("one_column", folder.path())
            .args(["--iterations", "1", "--slide"])
            .arg(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", said(&output));
    }
}

#[test]
fn inspect_describes_the_matrix_as_it_is_stored() {
    let output = unblend().args(["inspect", "--json"]).arg(input("visium_raw")).output().unwrap();
    let got: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let slide = common::open(&input("slide.h5ad"));
    let counts = common::counts(&slide);
    let total = (0..61).map(|spot| counts.total(spot)).sum::<f64>() + 3.0 * 120.0;
    let expected = serde_json::json!({
        "cells": 64, "genes": 120, "total": total, "first_gene": "G000", "first_cell": slide.cells[0], "values": "counts",
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(got[key], *value, "{key}"));
}

#[test]
fn the_completions_know_the_options() {
    let script = String::from_utf8(unblend().args(["completions", "bash"]).output().unwrap().stdout).unwrap();
    let line =
        "COMP_WORDS=(unblend spatial --slide-b); COMP_CWORD=2; _unblend unblend --slide-b spatial; echo $COMPREPLY";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("script"), format!("{script}\n{line}")).unwrap();
    assert_eq!(Command::new("bash").arg(folder.path().join("script")).output().unwrap().stdout, b"--slide-bin-size\n");
}

/// With every default, and so with `auto`. Paths are relative to the fixtures.
fn plain(arguments: &str, out: &Path) -> Output {
    let mut command = unblend();
    command.current_dir(input("")).args(["spatial", "--reference", "reference.h5ad", "--backend", "cpu", "--out"]);
    command.arg(out).args(arguments.split_whitespace()).output().unwrap()
}

#[track_caller]
fn succeeds(arguments: &str, out: &Path) -> String {
    let output = plain(arguments, out);
    assert!(output.status.success(), "{}", said(&output));
    said(&output)
}

fn text_in(folder: &Path, name: &str) -> String {
    std::fs::read_to_string(folder.join(name)).unwrap()
}

#[test]
fn a_spot_with_a_line_break_in_its_name_is_called_the_same_in_every_table() {
    let folder = tempfile::tempdir().unwrap();
    let (slide, out) = (folder.path().join("slide.csv"), folder.path().join("out"));
    let table = text_in(&input("tables"), "reference.csv");
    let name = table.split([',', '\n']).nth(1).unwrap();
    std::fs::write(&slide, table.replacen(name, "\"two\nlines\"", 1)).unwrap();
    succeeds(&format!("--slide {}", slide.display()), &out);
    for name in ["fractions.csv", "intervals.csv", "spots.csv"] {
        assert!(text_in(&out, name).contains("\ntwo lines,"), "{name}");
    }
}

#[test]
fn auto_is_the_default_until_a_networks_setting_is_given() {
    let out = tempfile::tempdir().unwrap();
    for (options, method) in [("", "auto"), ("--iterations 1 --pseudospots 100 --hidden-units 8", "spseudomap")] {
        succeeds(&format!("--slide visium {options}"), out.path());
        assert_says(&text_in(out.path(), "run.json"), &format!("\"method\": \"{method}\""));
        assert_eq!(out.path().join("intervals.csv").exists(), method == "auto");
        assert!(!out.path().join("evaluation").exists());
    }
    let unused = succeeds("--slide visium --method auto --missing-fraction 0.5", out.path());
    assert_says(&unused, "--missing-fraction has no effect on auto.");
}

#[test]
fn several_slides_get_a_folder_each_and_a_bad_one_costs_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let (out, alone) = (folder.path().join("all"), folder.path().join("alone"));
    let output = plain("--slides h5ad/nan.h5ad visium nowhere h5ad/two_sections.h5ad --evaluate correlation", &out);
    assert_eq!(output.status.code(), Some(1));
    assert_says(&said(&output), "The result lacks the slide nan, the slide nowhere.");
    let top = [
        ".unblend-files",
        "comparison.csv",
        "comparison_spread.csv",
        "figures",
        "first",
        "run.json",
        "second",
        "visium",
    ];
    assert_eq!(names_in(&out), top);
    assert_says(&text_in(&out, "run.json"), "because\": \"nan.h5ad: G");
    assert!(["figures/comparison.png", "second/evaluation/correlation.svg"].iter().all(|name| out.join(name).exists()));
    assert_eq!(text_in(&out, "comparison.csv").lines().count(), 6);

    succeeds("--slide h5ad/two_sections.h5ad --slide-section second", &alone);
    assert_eq!(text_in(&out, "second/fractions.csv"), text_in(&alone, "fractions.csv"));
    assert_says(&said(&plain("--slide h5ad/two_sections.h5ad", &alone)), "give --slides in place of --slide");

    // A later result takes the place of all of the earlier one, but not of the user's own files.
    std::fs::write(out.join("first/notes.md"), "mine").unwrap();
    succeeds("--slide tables/slide.tsv.gz tables/positions.csv", &out);
    assert!(out.join("fractions.csv").exists() && !out.join("second").exists() && !out.join("comparison.csv").exists());
    assert_eq!(names_in(&out.join("first")), ["notes.md"]);
}

const WITH_REGIONS: &str = "--slide visium --keep-types sorted_types.txt --regions ../evaluation/regions.csv";

#[test]
fn every_evaluation_gives_a_table_a_figure_and_its_words() {
    let out = tempfile::tempdir().unwrap();
    let sweep = "--method auto --pseudospots 200 --iterations 2 --batch-size 40 --hidden-units 16 --sweep-markers 10";
    let said =
        succeeds(&format!("{WITH_REGIONS} --expected-regions ../evaluation/expected_regions.csv {sweep}"), out.path());
    assert_says(&said, "The regions are those of \"region\": arm, bend, corner, foot.");
    let written = names_in(&out.path().join("evaluation"));
    for name in ["correlation", "fractions_by_region", "auroc_by_region", "roc", "absent_markers", "agreement", "sweep"]
    {
        for ending in ["csv", "svg", "png", "txt"] {
            assert!(written.contains(&format!("{name}.{ending}")), "{name}.{ending}");
        }
    }
    assert_says(&text_in(out.path(), "evaluation/roc.csv"), "\nT cell,arm;bend,");
    assert_eq!(text_in(out.path(), "evaluation/sweep.csv").lines().count(), 3);
}

#[test]
fn an_evaluation_that_cannot_work_is_refused_before_the_run_or_keeps_the_map() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("result");
    for (arguments, message) in [
        ("--slide visium --evaluate regions", "The slide has no column of regions"),
        ("--slide visium --evaluate roc", "ROC curves need --expected-regions"),
        ("--slide visium --evaluate agreement", "No type is absent"),
        ("--slide visium --sweep-missing-sd 0.1,7", "must be a number from 0 to 1"),
        ("--slide visium --full-reference two_genomes_v3.h5", "Add --full-genome with one of"),
        (&format!("{WITH_REGIONS} --region-column layer"), "called \"layer\". Its columns are: region."),
        (&format!("{WITH_REGIONS} --expected-regions tables/labels.csv"), "No type can be scored"),
        ("--slides visium slide.loom --regions ../evaluation/regions.csv", "cannot serve several slides"),
    ] {
        let output = plain(arguments, &out);
        assert_says(&said(&output), message);
        assert!(output.status.code() == Some(1) && !out.exists(), "{arguments}");
    }
    let output = plain("--slide visium --full-reference r/sce.rds --evaluate correlation,markers", &out);
    assert_says(&said(&output), "The result lacks the evaluation \"markers\".");
    assert_eq!(output.status.code(), Some(1));
    assert!(out.join("fractions.csv").exists() && out.join("evaluation/correlation.csv").exists());
}

fn prepare(paths: &[&Path], out: &Path) -> Command {
    let mut command = unblend();
    command.arg("prepare").args(paths).args(["--backend", "cpu", "--out"]).arg(out);
    command
}

#[test]
fn prepare_writes_a_reference_beside_its_cells_and_spatial_maps_from_it() {
    let folder = tempfile::tempdir().unwrap();
    let (cells, out) = (folder.path(), folder.path().join("prepared"));
    std::fs::copy(input("reference.h5ad"), cells.join("cells.h5ad")).unwrap();
    let refused = prepare(&[cells], &out).output().unwrap();
    assert!(!refused.status.success() && !out.exists());
    assert_says(&said(&refused), "would drop 80 of 80 cells");
    assert_says(&said(&refused), "--min-genes");

    let options = ["--min-genes", "0", "--max-mitochondrial", "100", "--rename", "0=First", "--rename", "1=Second"];
    let run = || {
        let output = prepare(&[cells], &out).args(options).output().unwrap();
        assert!(output.status.success(), "{}", said(&output));
        std::fs::read_to_string(out.join("cells.csv")).unwrap()
    };
    let table = run();
    assert!(
        table.starts_with("cell,kept,doublet_score,cluster,cell_type,stem_score,csc,") && table.contains(",0,First,")
    );
    assert_eq!(
        names_in(&out),
        [".unblend-files", "cells.csv", "clusters.csv", "markers.csv", "reference.h5ad", "run.json"]
    );
    assert_eq!(run(), table, "the earlier result is no further sample");

    let map = |out_of_map: &Path| {
        let mut command = unblend();
        command.args(["spatial", "--cluster-spots", "--reference"]).arg(&out).arg("--slide").arg(input("visium_raw"));
        command.arg("--out").arg(out_of_map).output().unwrap()
    };
    assert_says(&said(&map(&out)), "would replace a result of unblend prepare");
    let mapped = map(&cells.join("map"));
    assert!(mapped.status.success(), "{}", said(&mapped));
    assert_says(&std::fs::read_to_string(cells.join("map/fractions.csv")).unwrap(), "First,");
    assert_says(&std::fs::read_to_string(cells.join("map/evaluation/spot_clusters.csv")).unwrap(), ",Cluster 1");
}
