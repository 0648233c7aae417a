//! Slides that are mapped apart and gathered, by hand and by the Snakemake workflow.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use unblend::formats::files_at;
use unblend::jobs::{Project, Session};

use super::{said, succeeds, text_in, unblend};
use crate::common::runs::assert_says;
use crate::common::{input, program};

fn project_in(folder: &Path) -> Project {
    let mut session = Session::default();
    let place = session.add_files(files_at(&folder.join("project.unblend")).unwrap())[0];
    session.open_project(place).unwrap().project
}

#[test]
fn gathered_slides_are_as_one_run_gives_them_unless_they_were_mapped_otherwise() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    succeeds("--slides visium slide.loom", &at("together"));
    succeeds("--slide visium --project --evaluate correlation", &at("visium"));
    succeeds("--slide slide.loom --project", &at("slide"));
    succeeds("--slide slide.loom --project --keep-types sorted_types.txt", &at("sorted"));
    let gather =
        |second: &str| unblend().arg("gather").args([at("visium"), at(second), "--out".into(), at("all")]).output();

    assert_says(
        &said(&gather("sorted").unwrap()),
        "sorted was mapped with another reference or other settings than visium",
    );
    assert_says(&said(&gather("together").unwrap()), "together/project.unblend: it could not be read");
    assert!(gather("slide/project.unblend").unwrap().status.success());
    for name in ["comparison.csv", "slide/fractions.csv", "visium/intervals.csv"] {
        assert_eq!(text_in(&at("all"), name), text_in(&at("together"), name), "{name}");
    }
    let project = project_in(&at("all"));
    let second = project.spatial.results[1].outcome.as_ref().unwrap();
    assert_eq!(project.inputs[&second.input().places()[0]].name(), "slide.loom");
    assert_eq!(project.inputs.values().filter(|stamp| stamp.name() == "reference.h5ad").count(), 1);
    assert!(project.answers[0].1.title.ends_with(" of visium"));
}

#[test]
fn large_references_that_differ_only_at_their_ends_are_not_gathered() {
    let folder = tempfile::tempdir().unwrap();
    let (reference, results) = (folder.path().join("large.h5ad"), ["one", "two"].map(|name| folder.path().join(name)));
    fs::write(&reference, fs::read(input("reference.h5ad")).unwrap()).unwrap();
    for (last, out) in (0..).zip(&results) {
        let mut file = fs::File::options().append(true).open(&reference).unwrap();
        file.set_len(256 << 20).and_then(|()| file.write_all(&[last])).unwrap();
        let mut command = unblend();
        command.args(["spatial", "--project", "--reference"]).arg(&reference).arg("--slide").arg(input("visium"));
        assert!(command.arg("--out").arg(out).output().unwrap().status.success());
    }
    let gathered = unblend().arg("gather").args(results).arg("--out").arg(folder.path().join("all")).output();
    assert_says(&said(&gathered.unwrap()), "two was mapped with another reference");
}

#[test]
fn the_snakemake_workflow_resumes_after_a_failure() {
    let Some(snakemake) = program("snakemake") else { return };
    let folder = tempfile::tempdir().unwrap();
    let (at, sections) = (|name: &str| folder.path().join(name), input("h5ad/two_sections.h5ad"));
    let run = |sheet: &str| {
        fs::write(at("slides.csv"), sheet).unwrap();
        let settings = [
            format!("reference={}", input("reference.h5ad").display()),
            format!("unblend={}", env!("CARGO_BIN_EXE_unblend")),
            "options=--merge 'B cell=T cell' --backend cpu".into(),
        ];
        let mut command = Command::new(&snakemake);
        command.arg("--snakefile").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("workflow/Snakefile"));
        command.args(["--cores", "2", "--keep-going", "--config", "sheet=slides.csv"]).args(settings);
        let output = command.current_dir(folder.path()).output().unwrap();
        (output.status.success(), said(&output) + &String::from_utf8_lossy(&output.stdout))
    };
    assert_says(&run("slide,path\nP1,a\np1,b\n").1, "line 3: there is already a slide called p1");

    fs::write(at("my slide.h5ad"), "a failed download").unwrap();
    let sheet = format!(
        "\u{feff}Slide,Path,Options\r\nP1,{},--slide-section second\r\nP2.b,my slide.h5ad\r\n,,\r\n",
        sections.display()
    );
    assert!(!run(&sheet).0 && !at("results/cohort/project.unblend").exists());
    assert_says(&text_in(folder.path(), "results/logs/slides/P2.b.log"), "error: my slide.h5ad: ");
    let written = || fs::metadata(at("results/slides/P1/fractions.csv")).unwrap().modified().unwrap();
    let before = written();

    fs::copy(input("slide.h5ad"), at("my slide.h5ad")).unwrap();
    let (succeeded, log) = run(&sheet);
    assert!(succeeded && written() == before, "{log}");
    let slides = project_in(&at("results/cohort")).spatial.results;
    let sizes = slides.iter().map(|slide| (slide.title.as_str(), slide.outcome.as_ref().unwrap().spot_count()));
    assert_eq!(Vec::from_iter(sizes), [("P1", 20), ("P2.b", 61)]);
}
