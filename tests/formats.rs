//! One reference and one slide, in every format, give one result. Faulty files give their cause.

use unblend::formats::{self, InputFile, Topic, ValueKind};

use crate::common::runs::{Case, answers, assert_says, download, fixture_text, sorted_lines, text_file};
use crate::common::{assert_close, counts, files, input, open, real_data};

fn refusal(files: &[InputFile]) -> String {
    let dataset = formats::open(files, &answers(&[]));
    let read = dataset.and_then(|dataset| dataset.count_blocks()?.try_for_each(|block| block.map(drop)));
    read.unwrap_err().to_string()
}

#[test]
fn every_form_of_the_reference_gives_the_same_fractions() {
    let expected = download(&Case::new(files(&["reference.h5ad"]), files(&["slide.h5ad"])).run(), "fractions.csv");
    let forms: [&[&str]; 14] = [
        &["h5ad/csc_int_lzf.h5ad"],
        &["h5ad/dense.h5ad"],
        &["h5ad/shuffled.h5ad"],
        &["h5ad/nullable.h5ad"],
        &["h5ad/counts_in_layer.h5ad"],
        &["h5ad/counts_in_raw.h5ad"],
        &["reference.loom"],
        &["r/seurat_assay3.rds"],
        &["r/seurat_split_layers.rds"],
        &["r/workspace.rda"],
        &["r/sce.rds"],
        &["r/dense.rds", "tables/labels.csv"],
        &["tables/reference.csv", "tables/labels.csv"],
        &["tables/reference.xlsx", "tables/labels.csv"],
    ];
    for form in forms {
        assert_eq!(
            download(&Case::new(files(form), files(&["slide.h5ad"])).run(), "fractions.csv"),
            expected,
            "{form:?}"
        );
    }
}

#[test]
fn every_form_of_the_slide_gives_the_same_fractions_and_positions() {
    let run = |form: &[&str], given| Case::new(files(&["reference.h5ad"]), files(form)).slide_answers(given).run();
    let expected = run(&["slide.h5ad"], &[]);
    assert_eq!(expected.positions[1], [400.0, 200.0]);
    let forms: [(&[&str], &[_], bool); 13] = [
        (&["visium"], &[], true),
        (&["visium.zip"], &[], true),
        (&["visium_raw"], &[], false),
        (&["visium_hd"], &[], false),
        (&["geo"], &[(Topic::Sample, "first")], true),
        (&["GSE1_RAW.tar"], &[], true),
        (&["one_column", "tables/positions.csv"], &[], false),
        (&["tables/slide.tsv.gz", "tables/positions.csv"], &[], false),
        (&["slide.loom"], &[], false),
        (&["h5ad/two_sections.h5ad"], &[(Topic::Section, "first")], true),
        (&["r/visium_v1.rds"], &[], true),
        (&["r/visium_v2.rds"], &[], true),
        (&["r/visium_v2_rows_first.rds"], &[], true),
    ];
    let pixels = |png: &[u8]| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).map(|_| pixels).unwrap()
    };
    for (form, given, has_image) in forms {
        let result = run(form, given);
        for name in ["fractions.csv", "spots.csv"] {
            assert_eq!(sorted_lines(&result, name), sorted_lines(&expected, name), "{form:?}");
        }
        let [got, wanted] =
            [&result, &expected].map(|result| result.image.as_ref().map(|image| (image.scale, pixels(&image.png))));
        assert!(got == wanted.filter(|_| has_image), "the image of {form:?}");
    }
}

#[test]
fn what_was_left_out_is_said() {
    let remarks = |slide: &[&str]| Case::new(files(&["h5ad/counts_in_raw.h5ad"]), files(slide)).remarks();
    assert_says(&remarks(&["visium"]), "Left out 2 features that are not genes: Antibody Capture.");
    assert_says(&remarks(&["visium_raw"]), "Left out 3 spots off the tissue, which leaves 61.");
    assert_says(&remarks(&["visium"]), "Of its 2 matrices, \"raw\" is used.");

    let positions = fixture_text("visium/spatial/tissue_positions.csv");
    let mut slide = files(&["visium/filtered_feature_bc_matrix.h5"]);
    slide.push(text_file("tissue_positions.csv", Vec::from_iter(positions.lines().take(11)).join("\n")));
    assert_says(&Case::new(files(&["reference.h5ad"]), slide).remarks(), "has no row for 51 of the matrix's 61");
}

#[test]
fn a_real_choice_is_asked_for_and_then_followed() {
    let cases = [
        ("two_genomes_v2.h5", Topic::Genome, "mm10", "more than one genome"),
        ("two_genomes_v3.h5", Topic::Genome, "mm10", "more than one genome"),
        ("geo", Topic::Sample, "second", "several samples"),
    ];
    let single = counts(&open(&input("slide.h5ad")));
    for (path, topic, answer, question) in cases {
        assert_says(&Case::new(files(&["reference.h5ad"]), files(&[path])).check().obstacle.unwrap(), question);
        let chosen = formats::open(&files(&[path]), &answers(&[(topic, answer)])).unwrap();
        assert_eq!((chosen.genes.names.len(), counts(&chosen).total(0)), (120, 2.0 * single.total(0)), "{path}");
    }
    let second = formats::open(&files(&["geo"]), &answers(&[(Topic::Sample, "second")])).unwrap();
    assert_eq!((second.annotations.positions().unwrap()[1], second.image), ([200.0, 400.0], None));

    let mut sections = Case::new(files(&["reference.h5ad"]), files(&["h5ad/two_sections.h5ad"]));
    assert_says(&sections.check().obstacle.unwrap(), "several tissue sections");
    let second = sections.slide_answers(&[(Topic::Section, "second")]).run();
    assert_eq!((second.positions.len(), second.image.unwrap().height), (20, 60));

    let reference = counts(&open(&input("reference.h5ad")));
    for part in ["triplets", "rows"] {
        assert_eq!(
            counts(&formats::open(&files(&["r/list.rds"]), &answers(&[(Topic::Part, part)])).unwrap())
                .row(7)
                .collect::<Vec<_>>(),
            Vec::from_iter(reference.row(7))
        );
    }
    let sheet = formats::open(&files(&["tables/two_sheets.xlsx"]), &answers(&[(Topic::Part, "copy")])).unwrap();
    assert_eq!(sheet.genes.names[..2], ["2024-09-02", "G001"]);
    let logged = formats::open(&files(&["h5ad/counts_in_layer.h5ad"]), &answers(&[(Topic::Layer, "X")])).unwrap();
    assert_eq!(logged.values, ValueKind::Log);
}

#[test]
fn a_recognised_log_is_undone() {
    let logged = open(&input("h5ad/logged_only.h5ad"));
    assert_eq!(logged.notes, ["Its values are logged, as ln(1 + x). The log is undone."]);
    let [undone, raw] = [logged, open(&input("reference.h5ad"))].map(|dataset| {
        let counts = counts(&dataset);
        Vec::from_iter(counts.row(3).map(|entry| counts.scaled(3, entry.value)))
    });
    assert_close(&undone, &raw, 1e-5, "scaled counts");
}

#[test]
fn values_that_are_not_whole_are_accepted_before_a_part_of_the_counts() {
    let dataset = open(&input("h5ad/decontaminated.h5ad"));
    assert_eq!((dataset.values, dataset.notes[0].as_str()), (ValueKind::Linear, "Of its 2 matrices, \"X\" is used."));
}

#[test]
fn embeddings_are_read() {
    assert_eq!(open(&input("r/seurat_assay3.rds")).annotations.embeddings["umap"][2], [3.0, 0.5]);
    assert_eq!(open(&input("h5ad/two_sections.h5ad")).annotations.embeddings["X_umap"][1], [4.0, 2.0]);
}

#[test]
fn a_faulty_file_is_refused_with_its_name_and_cause() {
    let cell = &open(&input("reference.h5ad")).cells[7];
    for (path, cause) in [
        ("h5ad/scaled_only.h5ad", "its values are scaled"),
        ("h5ad/nan.h5ad", &format!("G005 in {cell} is NaN")),
        ("h5ad/negative.h5ad", &format!("G005 in {cell} is -3")),
        ("h5ad/unknown_filter.h5ad", "it is compressed with the HDF5 filter Blosc"),
        ("r/data_frame.rds", "this R file holds: data.frame"),
        ("one_column/matrix.mtx.gz", "a Matrix Market file has no names of its own"),
        ("tables/labels.csv", "this table has no columns of counts"),
    ] {
        assert_says(&refusal(&files(&[path])), &format!("{path}: {cause}"));
    }
    for path in
        ["reference.h5ad", "r/dense.rds", "r/sce.rds", "visium.zip", "tables/reference.csv", "tables/slide.tsv.gz"]
    {
        let bytes = std::fs::read(input(path)).unwrap();
        let message = refusal(&[text_file(path, &bytes[..bytes.len() * 2 / 3])]);
        assert!(["incomplete", "ends too soon", "cut short"].iter().any(|cause| message.contains(cause)), "{message}");
    }
    assert_says(&refusal(&files(&["r/dense.rds", "tables/labels_twice.xlsx"])), "more than one of its sheets");
    let mut mismatched = files(&["one_column/matrix.mtx.gz", "one_column/genes.tsv.gz"]);
    mismatched.push(text_file("barcodes.tsv", "A\nB\n"));
    assert_says(&refusal(&mismatched), "it is 120 by 61, but genes.tsv.gz has 120 lines and barcodes.tsv has 2");
}

#[test]
fn positions_that_could_be_another_slides_are_refused() {
    let positions = fixture_text("visium/spatial/tissue_positions.csv");
    let mut heap = files(&["visium/filtered_feature_bc_matrix.h5"]);
    heap.extend(["A_tissue_positions.csv", "B_tissue_positions.csv"].map(|path| text_file(path, &*positions)));
    assert_says(&refusal(&heap), "it is unclear which of A_tissue_positions.csv, B_tissue_positions.csv belongs");
}

#[test]
fn real_samples_open_as_other_readers_read_them() {
    let Some(folder) = real_data("formats") else { return };
    let expected = std::fs::read_to_string(folder.join("expected.csv")).unwrap();
    for line in expected.lines().skip(1) {
        let [path, cells, genes, total, first_cell] = Vec::from_iter(line.split(','))[..] else { panic!("{line}") };
        let dataset = open(&folder.join(path));
        let counts = counts(&dataset);
        let sum: f64 = (0..counts.cells()).map(|cell| counts.total(cell)).sum();
        let got = [
            dataset.cells.len().to_string(),
            dataset.genes.names.len().to_string(),
            sum.to_string(),
            dataset.cells[0].clone(),
        ];
        assert_eq!(got, [cells, genes, total, first_cell], "{path}");
    }
    for (path, cells, label) in [
        ("h5ad/anndata_0.5.0.h5ad", 700, "bulk_labels"),
        ("h5ad/anndata_0.7.0.h5ad", 30, "obs_cat"),
        ("r/sce.rds", 80, "groups"),
    ] {
        let dataset = open(&folder.join(path));
        assert_eq!(dataset.annotations.labels(label).map(|labels| labels.iter().len()), Some(cells), "{path}");
    }
    let [seurat, ranger] = ["r/seurat_v5_visium.rds", "spaceranger/v2_header"].map(|path| open(&folder.join(path)));
    assert_eq!(seurat.annotations.positions().unwrap(), ranger.annotations.positions().unwrap());
    assert_says(
        &refusal(&formats::files_at(&folder.join("h5ad/anndata_0.11.4.h5ad")).unwrap()),
        "no expression matrix",
    );
}
