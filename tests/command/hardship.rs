//! A full disk, two runs at once, few threads, and input past the limits with little memory.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{fs, thread};

use super::{names_in, said, spatial, succeeds, text_in};
use crate::common::input;
use crate::common::runs::assert_says;

/// Runs a line of the shell in `folder`, under some limits of `ulimit`.
fn limited(limits: &[&str], arguments: &str, folder: &Path) -> Output {
    let limits = String::from_iter(limits.iter().map(|limit| format!("ulimit {limit}; ")));
    let line = format!("trap '' XFSZ; {limits}exec \"$0\" {arguments} --backend cpu --threads 2");
    let mut shell = Command::new("sh");
    shell.args(["-ec", &line, env!("CARGO_BIN_EXE_unblend")]).env("IN", input("")).current_dir(folder).output().unwrap()
}

#[test]
fn a_write_that_fails_keeps_the_result_that_was_there() {
    let runs = [
        ("spatial --reference \"$IN/reference.h5ad\" --slide \"$IN/visium\"", "fractions.csv"),
        ("prepare \"$IN/reference.h5ad\" --min-genes 0 --max-mitochondrial 100", "cells.csv"),
    ];
    for (arguments, name) in runs {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("out");
        assert!(limited(&[], &format!("{arguments} --out out"), folder.path()).status.success());
        let before = (names_in(&out), text_in(&out, name));
        // Room for the tables, but not for the h5ad.
        let output = limited(&["-f 24"], &format!("{arguments} --seed 1 --out out"), folder.path());
        assert_says(&said(&output), "out: the result cannot be written here (File too large");
        assert_eq!((output.status.code(), (names_in(&out), text_in(&out, name))), (Some(1), before));
    }
}

#[test]
fn runs_at_once_into_one_folder_leave_one_whole_result() {
    let folder = tempfile::tempdir().unwrap();
    let (out, choices) = (&folder.path().join("out"), ["--slide visium", "--slides visium slide.loom"]);
    thread::scope(|scope| (0..6).for_each(|run| _ = scope.spawn(move || succeeds(choices[run % 2], out))));
    let listed = text_in(out, ".unblend-files");
    let mut tops = Vec::from_iter(listed.lines().map(|name| name.split('/').next().unwrap()).chain([".unblend-files"]));
    tops.sort_unstable();
    tops.dedup();
    assert!(listed.lines().all(|name| out.join(name).is_file()));
    assert_eq!(names_in(out), tops);
    assert_eq!(names_in(folder.path()), ["out"]);
}

#[test]
fn the_command_has_no_more_threads_than_it_is_given() {
    let folder = tempfile::tempdir().unwrap();
    for threads in [1, 3] {
        let options = ["--iterations", "1000000", "--threads", &threads.to_string()];
        let mut endless = spatial("visium", folder.path()).args(options).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(endless.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("takes its missing fraction")));
        let running = fs::read_dir(format!("/proc/{}/task", endless.id())).unwrap().count();
        endless.kill().and_then(|()| endless.wait()).unwrap();
        assert_eq!(running, threads);
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|place| line(place) + "\n").collect()
}

/// With the genes of the fixtures, and one count in each cell.
fn write_cells(folder: &Path, cells: usize, types: usize) {
    fs::create_dir(folder).unwrap();
    let entries = lines(cells.min(30_000), |cell| format!("{} {} 1", 1 + cell % 120, cell + 1));
    let header = format!("%%MatrixMarket matrix coordinate integer general\n120 {cells} {}\n", cells.min(30_000));
    let files = [
        ("matrix.mtx", header + &entries),
        ("genes.tsv", lines(120, |gene| format!("G{gene:03}"))),
        ("barcodes.tsv", lines(cells, |cell| format!("c{cell}"))),
        (
            "labels.csv",
            "cell,cell_type\n".to_owned() + &lines(cells.min(3_000), |cell| format!("c{cell},t{}", cell % types)),
        ),
    ];
    files.into_iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
}

#[test]
fn input_past_each_limit_is_refused_within_little_memory_and_time() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let write = |name: &str, bytes: &[u8]| fs::write(at(name), bytes).unwrap();
    write("cells.mtx", b"%%MatrixMarket matrix coordinate integer general\n100 12000001 1\n");
    write("genes.csv", ("gene,a,b\n".to_owned() + &lines(500_001, |gene| format!("G{gene},1,2"))).as_bytes());
    let megabytes = |start: &[u8], tens: usize| [gzip(start), gzip(&vec![b'7'; 10_000_000]).repeat(tens)].concat();
    write("bomb.h5ad.gz", &megabytes(b"\x89HDF\r\n\x1a\n", 101));
    write("line.csv.gz", &megabytes(b"gene,a,b\nCD3E,1,2\nKRT8,3,", 27));
    write("model.json.gz", &megabytes(br#"{"format": "unblend potency model", "version": "#, 11));
    write(
        "lists.csv",
        ("cell_type,gene\n".to_owned() + &lines(303, |row| format!("t{},G{:03}", row / 3, row % 120))).as_bytes(),
    );
    write(
        "rows.csv",
        ("cell_type,gene\n".to_owned() + &lines(200_001, |row| format!("t{},G{row}", row % 5))).as_bytes(),
    );
    write("files.zip", &unblend::formats::zip((0..20_001).map(|file| (format!("{file}.csv"), b"a"))).unwrap());
    let slide = crate::common::runs::fixture_text("tables/reference.csv");
    write("slides.zip", &unblend::formats::zip((0..201).map(|file| (format!("{file}.csv"), &slide))).unwrap());
    for (name, cells, types) in [("types", 3_000, 201), ("most_types", 3_000, 200), ("labels", 3_000, 1_001)] {
        write_cells(&at(name), cells, types);
    }
    write_cells(&at("samples"), 20_001, 2);
    write_cells(&at("spots"), 2_500_001, 2);
    fs::create_dir(at("image")).unwrap();
    let mut png = png::Encoder::new(fs::File::create(at("image/tissue_hires_image.png")).unwrap(), 8_193, 1);
    png.set_color(png::ColorType::Grayscale);
    png.write_header().unwrap().write_image_data(&[0; 8_193]).unwrap();
    write("image/scalefactors_json.json", br#"{"tissue_hires_scalef": 1}"#);

    let (spatial, cells) = ("spatial --out out --reference", "\"$IN/reference.h5ad\"");
    let prepare = format!("prepare {cells} --out out --min-genes 0 --max-mitochondrial 100");
    let cases = [
        ("inspect cells.mtx".into(), "limit of 12,000,000"),
        ("inspect genes.csv --genes-in rows".into(), "limit of 500,000"),
        ("inspect bomb.h5ad.gz".into(), "limit of 1,000 MB"),
        ("inspect line.csv.gz".into(), "over 256 MB"),
        ("inspect files.zip".into(), "limit of 20,000"),
        ("inspect \"$IN/slide.loom\" image".into(), "8,192"),
        (format!("potency {cells} --model model.json.gz --out out"), "limit of 100 MB"),
        (format!("{prepare} --marker-lists lists.csv"), "limit of 100"),
        (format!("{prepare} --marker-lists rows.csv"), "limit of 200,000"),
        ("prepare slides.zip --out out".into(), "200"),
        (format!("{spatial} {cells} --slides slides.zip"), "200 at most"),
        (format!("{spatial} types --slide {cells}"), "at most 200"),
        (format!("{spatial} labels --slide {cells}"), "it has no labels"),
        (format!("{spatial} most_types --slide spots"), "limit of 500,000,000 fractions"),
        (format!("{spatial} {cells} --slide \"$IN/visium\" --method celldart --pseudospots 99999999"), "seudospots"),
        (format!("bulk --out out --reference most_types --bulk {cells}"), "100"),
        (format!("bulk --out out --reference {cells} --bulk samples"), "20,000"),
    ];
    let fault = |(arguments, cause): (String, &str)| {
        // 1.5 GB of data, and a minute of processor time against a hang.
        let output = limited(&["-d 1500000", "-t 60"], &arguments, folder.path());
        let is_refused = output.status.code() == Some(1) && !at("out").exists();
        let names_cause = said(&output).split_once("error: ").is_some_and(|(_, error)| error.contains(cause));
        (!is_refused || !names_cause).then(|| format!("{arguments}\n{}", said(&output)))
    };
    assert_eq!(Vec::from_iter(cases.into_iter().filter_map(fault)), [""; 0]);
}
