//! The check before a run, sorting out a drop, cancelling, and what a result holds.

use unblend::data::Stage;
use unblend::formats::{self, Answers, InputFile};
use unblend::jobs::{Event, MapResult, Preview, Reply, Request, Session, Setup, Source, Target};
use unblend::spatial::Method;

use crate::common::runs::{Case, assert_says, download, fixture_text, text_file};
use crate::common::{self, Recorder, assert_close, block_on, files};

/// The reference's counts with other labels. `relabel` gets each cell's number and true type.
fn relabelled(relabel: impl Fn(usize, &str) -> String) -> Case {
    let labels = fixture_text("tables/labels.csv");
    let rows = labels.lines().skip(1).enumerate().map(|(number, line)| {
        let fields: Vec<_> = line.split(',').collect();
        format!("{},{}\n", fields[0], relabel(number, fields[1]))
    });
    let mut reference = files(&["tables/reference.csv"]);
    reference.push(text_file("labels.csv", rows.fold("cell,cell_type\n".to_owned(), |text, row| text + &row)));
    Case::new(reference, files(&["slide.h5ad"]))
}

fn with_slide(text: &str) -> Case {
    Case::new(files(&["reference.h5ad"]), vec![text_file("slide.csv", text)])
}

#[test]
fn the_check_shows_types_and_overlap_and_finds_no_fault_in_good_inputs() {
    let mut case = Case::new(files(&["reference.h5ad"]), files(&["slide.h5ad"]));
    let Preview { label, pairing, .. } = case.check();
    let pairing = pairing.unwrap();
    assert_eq!((label.unwrap().as_str(), pairing.shared_genes, pairing.spots), ("cell_type", 120, 61));
    assert_eq!(pairing.types[1], ("Macrophage".into(), 20));
    assert_eq!(case.remarks(), "");

    case.setup.label = Some("type".into());
    assert_says(&case.remarks(), "it has no label column \"type\". Its columns are: cell_type, donor.");
    case.setup.choose_label(None);
    case.setup.keep_types = Some(["B cell".into(), "Bcell".into()].into());
    assert_says(&case.remarks(), "no type called Bcell. Its types are: B cell, Macrophage");
    case.setup.keep_types = Some([].into());
    assert_says(&case.remarks(), "Keep at least one");
}

#[test]
fn weak_types_are_said_before_the_run_and_can_be_merged() {
    let mut case = relabelled(|number, given| match given {
        "T cell" if number < 40 => "T cell 2".into(),
        "B cell" if number < 8 => "Rare".into(),
        "Tumour" if number < 12 => "NA".into(),
        _ => given.into(),
    });
    let remarks = case.remarks();
    assert_says(&remarks, "do not tell these types apart. Consider merging or dropping: T cell and T cell 2.");
    assert_says(&remarks, "Consider merging or dropping: Rare (2).");
    assert_says(&remarks, "Left out 3 cells with no label.");

    case.setup.merges =
        [("T cell 2", "T cell"), ("Rare", "B cell")].map(|(from, into)| (from.into(), into.into())).into();
    assert_eq!(case.remarks(), "Left out 3 cells with no label.");
    assert_eq!(case.run().types, ["B cell", "Macrophage", "T cell", "Tumour", "Others"]);
}

#[test]
fn users_names_stay_apart_from_ours_and_stay_text() {
    let mut case = relabelled(|_, given| given.replace("Tumour", "Others").replace("B cell", "=SUM(A1)"));
    assert_says(
        &download(&case.run(), "fractions.csv"),
        "spot,'=SUM(A1),Macrophage,Others (reference),T cell,Others\n",
    );
}

/// The mean counts of the first `types` of the reference's types, a column each.
fn signature(types: usize) -> String {
    let reference = common::open(&common::input("reference.h5ad"));
    let (counts, labels) = (common::counts(&reference), reference.annotations.labels("cell_type").unwrap());
    let mut means = ndarray::Array2::<f32>::zeros((120, 4));
    for cell in 0..counts.cells() {
        let column = labels.code(counts.origin(cell)).unwrap();
        counts.row(cell).for_each(|entry| means[[entry.gene as usize, column]] += entry.value / 2.0);
    }
    let row = |(gene, means): (&String, ndarray::ArrayView1<f32>)| {
        means.iter().take(types).fold(gene.clone(), |line, mean| format!("{line}\t{mean}")) + "\n"
    };
    let header = format!("gene\t{}\n", labels.names()[..types].join("\t"));
    header + &String::from_iter(counts.genes().iter().zip(means.rows()).map(row))
}

/// Pearson's r of the first type with the simulated truth.
fn r_of_b_cells(result: &MapResult) -> f64 {
    let truth = fixture_text("truth.csv");
    assert!(truth.starts_with("spot,B cell,") && result.types[0] == "B cell");
    let of = |spot| truth.lines().find(|line| line.starts_with(spot))?.split(',').nth(1)?.parse().ok();
    let truth: Option<Vec<f64>> = result.spots.lines().map(of).collect();
    let estimate: Vec<_> = result.fractions_of(0).iter().map(|&value| f64::from(value)).collect();
    unblend::stats::pearson(&estimate, &truth.unwrap()).unwrap()
}

#[test]
fn a_signature_matrix_works_with_auto_and_the_networks_say_that_they_need_cells() {
    let unlabelled = vec![text_file("signature.txt", signature(3))];
    let labelled = vec![
        text_file("sorted.txt", signature(3).replace("B cell", "s1").replace("Macrophage", "s2")),
        text_file("labels.csv", "sample,cell_type\ns1,B cell\ns2,Macrophage\nT cell,T cell\n"),
    ];
    for (reference, remarks) in [(unlabelled, "each of its 3 profiles is a type."), (labelled, "")] {
        let mut case = Case::new(reference, files(&["slide.h5ad"]));
        assert!(case.remarks().ends_with(remarks) && !case.remarks().contains("Under"), "{}", case.remarks());
        let pairing = case.check().pairing.unwrap();
        assert!(pairing.suits(Method::Auto).is_ok());
        assert_says(&pairing.suits(Method::CellDart).unwrap_err().to_string(), "cannot use one profile a type");
        let result = case.run_auto();
        assert_eq!(result.types, ["B cell", "Macrophage", "T cell", "Others"]);
        assert!(r_of_b_cells(&result) > 0.8);
    }

    let barcodes = signature(2).replace("B cell", "AAACCTGAGCGATAGC-1");
    assert_says(&Case::new(vec![text_file("cells.txt", barcodes)], files(&["slide.h5ad"])).remarks(), "no labels");
}

#[test]
fn one_type_works_with_auto_alone() {
    let mut kept = Case::new(files(&["reference.h5ad"]), files(&["slide.h5ad"]));
    kept.setup.keep_types = Some(["B cell".into()].into());
    for mut case in [kept, Case::new(vec![text_file("profile.txt", signature(1))], files(&["slide.h5ad"]))] {
        let result = case.run_auto();
        assert_eq!(result.types, ["B cell", "Others"]);
        assert!(r_of_b_cells(&result) > 0.6);
        let request = case.request();
        assert_says(&block_on(case.session.spatial(&request, &Recorder::default())).unwrap_err().to_string(), "auto");
    }
}

#[test]
fn auto_gives_intervals_fit_and_what_others_is_in_the_result_and_in_its_files() {
    let mut case = Case::new(files(&["reference.h5ad"]), files(&["slide.h5ad"]));
    case.setup.keep_types = Some(["B cell", "Macrophage", "T cell"].map(String::from).into());
    let result = case.run_auto();
    let column = |file: &str, name: &str| -> Vec<f32> {
        let text = download(&result, file);
        let place = text.lines().next().unwrap().split(',').position(|title| title == name).unwrap();
        text.lines().skip(1).map(|line| line.split(',').nth(place).unwrap().parse().unwrap()).collect()
    };
    for (index, name) in result.types.iter().enumerate() {
        assert_eq!(column("fractions.csv", name), result.fractions_of(index));
        for (end, values) in ["lower", "upper"].into_iter().zip(result.interval_of(index).unwrap()) {
            assert_close(&column("intervals.csv", &format!("{name} {end}")), values, 1.1e-4, end);
        }
    }
    assert_eq!(column("spots.csv", "fit"), result.fit);
    result.parts.iter().for_each(|part| assert_eq!(column("others_parts.csv", &part.name), part.fractions));
    let listed = download(&result, "others_genes.csv");
    let of_others = listed.lines().filter_map(|line| line.strip_prefix("Others,")?.split(',').nth(1));
    assert!(of_others.eq(result.others_genes.iter().map(|gene| &gene.name)));
    let record: serde_json::Value = serde_json::from_str(&download(&result, "run.json")).unwrap();
    assert_eq!(record["shares"], serde_json::json!(result.shares));
    assert!(result.timing().starts_with("Fitted on the CPU") && result.missing_fraction.is_none());

    let network = case.run();
    assert!(network.interval_of(0).is_none() && network.fit.is_empty() && network.missing_fraction == Some(0.25));
}

#[test]
fn a_gene_comes_in_the_order_of_the_spots_whatever_the_session_has_done_since() {
    let rows = (0..120).map(|gene| format!("G{gene:03},{},0,{}\n", gene % 2, gene % 3));
    let slide = rows.fold("gene,z,empty,a\n".to_owned(), |text, row| text + &row);
    let mut case = with_slide(&slide);
    let result = case.run_auto();
    assert_eq!((result.genes.len(), result.genes[5].as_str()), (120, "G005"));
    case.setup.slides = vec![Source::Files(case.session.add_files(files(&["slide.h5ad"]))).into()];
    case.run_auto();
    for session in [&mut case.session, &mut with_slide(&slide).session] {
        let mut gene = |name| {
            block_on(session.gene(&result.request, name, &Recorder::default())).map_err(|error| error.to_string())
        };
        let values = gene("g005").unwrap();
        assert_close(&[values[0], values[2]], &[(1e4_f32 / 60.0).ln_1p(), (2e4_f32 / 120.0).ln_1p()], 1e-6, "G005");
        assert!(values[1].is_nan() && gene("G000").unwrap()[0] == 0.0);
        assert_says(&gene("CD3E").unwrap_err(), "slide.csv: it has no gene called \"CD3E\".");
    }
}

#[test]
fn too_few_shared_genes_stop_the_run_with_names_from_each_side() {
    let remarks = with_slide("gene,s1,s2\nG001,1,2\nprobe_7,3,4\n").remarks();
    assert_says(&remarks, "share 1 gene, too few for a map");
    assert_says(&remarks, "names its genes G000, G001, G002, G003 and 116 more. slide.csv names them G001, probe_7.");
}

#[test]
fn an_empty_spot_is_kept_with_its_reason_and_an_unmeasured_gene_is_left_out() {
    let rows = (1..120).map(|gene| format!("G{gene:03},{},0,0,{}\n", gene % 7, gene % 3));
    let result =
        with_slide(&rows.fold("gene,full,empty,stranger,other\nNOVEL,0,0,9,0\n".to_owned(), |text, row| text + &row))
            .run();
    assert_says(&download(&result, "fractions.csv"), "\nempty,,,,,\nstranger,,,,,\nother,0.");
    assert_says(&download(&result, "spots.csv"), "\nempty,,,0,,no counts,\n");
    assert_says(&download(&result, "spots.csv"), ",no counts in the marker genes,\n");
    let panel = download(&result, "genes.csv");
    assert!(panel.contains("G001,B cell") && !panel.contains("G000") && !panel.contains("NOVEL"));
    assert!(result.positions.is_empty() && result.means.iter().all(|mean| mean.is_finite()));
}

#[test]
fn a_large_reference_is_sampled_by_type() {
    let cells = 0..20_400;
    let row = |cell: usize| {
        format!(
            "cell{cell},{},{}\n",
            ["Rare", "Common"][usize::from(cell >= 50)],
            Vec::from_iter((0..30).map(|gene| ((cell + gene) % 4).to_string())).join(",")
        )
    };
    let header = format!("cell,cell_type,{}\n", Vec::from_iter((0..30).map(|gene| format!("G{gene:03}"))).join(","));
    let reference = text_file("map_layers.csv", cells.map(row).fold(header, |text, row| text + &row));
    assert_says(
        &Case::new(vec![reference], files(&["slide.h5ad"])).remarks(),
        "sampled to at most 19,950 cells a type: 20,000 of its 20,400",
    );
}

#[test]
fn a_result_records_its_inputs_and_reads_back_as_h5ad() {
    let result = Case::new(
        vec![
            text_file("some/folder/cells.csv", fixture_text("tables/reference.csv")),
            files(&["tables/labels.csv"]).remove(0),
        ],
        files(&["visium.zip"]),
    )
    .run();
    let record: serde_json::Value = serde_json::from_str(&download(&result, "run.json")).unwrap();
    assert_eq!(
        (&record["version"], &record["seed"], &record["settings"]["markers"]),
        (&env!("CARGO_PKG_VERSION").into(), &0.into(), &15.into())
    );
    let archive = std::fs::read(common::input("visium.zip")).unwrap();
    let sha256 = format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest(&archive));
    assert_eq!(
        record["slide"]["files"],
        serde_json::json!([{ "name": "visium.zip", "bytes": archive.len(), "sha256": sha256 }])
    );
    assert!(!record.to_string().contains("some/folder"));

    let written =
        formats::open(&[InputFile::new("result.h5ad", result.file("fractions.h5ad").bytes)], &Answers::new()).unwrap();
    assert_eq!((&written.genes.names, written.annotations.positions()), (&result.types, Some(&result.positions)));
    assert!(written.cells.iter().eq(result.spots.lines()));
    assert_eq!(written.stored_blocks().unwrap().next().unwrap().unwrap().0[1].value, result.fractions_of(1)[0]);
}

#[test]
fn a_run_can_be_cancelled_at_every_stage() {
    use Stage::*;
    let mut case = Case::new(files(&["reference.h5ad"]), files(&["slide.h5ad"]));
    for stage in
        [Opening, ReadingReference, ReadingSlide, Checksums, Markers, Pseudospots, Pretraining, Adversarial, Predicting]
    {
        let cancel_on =
            Box::new(move |event: &Event| matches!(event, Event::Progress(progress) if progress.stage == stage));
        let request = Request::Spatial(case.request().into());
        let reply = block_on(case.session.answer(request, &Recorder { cancel_on, ..Recorder::default() }));
        assert!(matches!(reply, Reply::Cancelled), "{stage:?}");
    }
}

/// Drops each group of files in turn, and describes the reference and the slide that result.
fn after_drops(drops: &[(&[&str], Target)]) -> [String; 2] {
    let (mut session, mut setup, host) = (Session::default(), Setup::default(), Recorder::default());
    for &(paths, target) in drops {
        let files = session.add_files(files(paths));
        let Reply::Added { setup: next, problems } =
            block_on(session.answer(Request::Add { setup, files, target }, &host))
        else {
            panic!()
        };
        assert_eq!(problems, [""; 0]);
        setup = *next;
    }
    let preview = block_on(session.check(&setup, &host)).unwrap();
    [preview.reference, preview.slides.first().and_then(|slide| slide.summary.clone())].map(|summary| {
        let described = summary.map(|summary| {
            let name = summary.name.rsplit('/').next().unwrap();
            format!("{name}, {} columns, placed: {}", summary.columns.len(), summary.has_positions)
        });
        described.unwrap_or_default()
    })
}

#[test]
fn a_drop_is_sorted_into_reference_and_slide() {
    let loom = ["dense.h5ad, 2 columns, placed: false", "slide.loom, 0 columns, placed: true"];
    assert_eq!(after_drops(&[(&["slide.loom", "h5ad/dense.h5ad"], Target::Anywhere)]), loom);
    assert_eq!(after_drops(&[(&["slide.loom"], Target::Anywhere), (&["h5ad/dense.h5ad"], Target::Anywhere)]), loom);
    assert_eq!(after_drops(&[(&["slide.loom"], Target::Reference)]), [loom[1], ""]);

    let tables = ["reference.csv, 2 columns, placed: false", "slide.tsv.gz, 0 columns, placed: true"];
    let paths = ["tables/labels.csv", "tables/positions.csv", "tables/reference.csv", "tables/slide.tsv.gz"];
    assert_eq!(after_drops(&[(&paths, Target::Anywhere)]), tables);
    assert_eq!(
        after_drops(&[
            (&paths[2..3], Target::Anywhere),
            (&paths[3..], Target::Anywhere),
            (&paths[..1], Target::Anywhere),
            (&paths[1..2], Target::Anywhere)
        ]),
        tables
    );
}

#[test]
fn merges_follow_chains_and_keep_what_they_merge() {
    let mut case = Case::new(files(&["reference.h5ad"]), files(&["slide.h5ad"]));
    case.setup.keep_types = Some(["T cell".into(), "Tumour".into()].into());
    case.setup.merge("B cell".into(), "T cell".into());
    case.setup.merge("T cell".into(), "Lymphoid".into());
    assert_eq!(case.check().pairing.unwrap().types, [("Lymphoid".into(), 40), ("Tumour".into(), 20)]);
}
