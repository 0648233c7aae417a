//! Lists of markers, in the layouts of docs/labelling.md.

use proptest::prelude::*;
use unblend::formats::{self, read_marker_sets};

use crate::common::runs::{assert_says, text_file};
use crate::common::{real_data, seeded};

/// As `type: gene gene; type: gene`.
fn read(name: &str, text: &str) -> Result<String, String> {
    let sets = read_marker_sets(&text_file(name, text)).map_err(|error| error.to_string())?;
    Ok(Vec::from_iter(sets.iter().map(|set| format!("{}: {}", set.name, set.genes.join(" ")))).join("; "))
}

#[test]
fn every_layout_gives_the_same_lists() {
    let layouts = [
        ("columns.csv", "T cell,B cell\nCD3D,MS4A1\nCD3E,CD19\nCD2,\n"),
        ("excel.csv", "\u{feff}My markers;\r\n;\r\nT cell;B cell\r\nCD3D;MS4A1\r\nCD3E;CD19\r\nCD2;NA\r\n"),
        ("long.csv", "cell_type,gene\nT cell,CD3D\nT cell,CD3E\nT cell,CD2\nB cell,MS4A1\nB cell,CD19\n"),
        ("merged.tsv", "Cell type\tMarkers\nT cell\tCD3D\n\tCD3E\n\tCD2\nB cell\tMS4A1\n\tCD19\n"),
        ("joined.csv", "cellName,geneSymbolmore1\nT cell,\"CD3D, CD3E,CD2\"\nB cell,\"MS4A1,CD19\"\n"),
        ("rows.csv", "T cell,CD3D,CD3E,CD2\nB cell,MS4A1,CD19\n"),
        ("pairs.csv", "CD3D,T cell\nCD3E,T cell\nCD2,T cell\nMS4A1,B cell\nCD19,B cell\n"),
        ("sets.gmt", "T cell\tmine\tCD3D\tCD3E\tCD2\nB cell\t\tMS4A1\tCD19\tCD19\n"),
        (
            "seurat.csv",
            ",p_val,avg_log2FC,cluster,gene\nCD3D,0,2,T cell,CD3D\nCD3E,0,2,T cell,CD3E\nCD2,0,1,T cell,CD2\n\
             MS4A1,0,3,B cell,MS4A1\nCD19,1e-9,1,B cell,CD19\n",
        ),
    ];
    for (name, text) in layouts {
        assert_eq!(read(name, text).as_deref(), Ok("T cell: CD3D CD3E CD2; B cell: MS4A1 CD19"), "{name}");
    }
}

#[test]
fn one_list_is_named_after_its_file() {
    for text in ["CD34\nCD44\nPROM1\n", "gene\nCD34\nCD44\nPROM1", "CD34, CD44, PROM1", "CD34,0.3\nCD44,0.1\nPROM1,1"] {
        assert_eq!(read("stem.txt", text).as_deref(), Ok("stem: CD34 CD44 PROM1"), "{text}");
    }
}

#[test]
fn a_direction_marks_the_genes_that_a_type_lacks() {
    let text = "cell_type,gene,direction\nNK,KLRD1,up\nNK,CD3E,down\n";
    assert_eq!(read("a.csv", text).as_deref(), Ok("NK: KLRD1 low_CD3E"));
    assert_says(&read("a.csv", &text.replace("down", "sideways")).unwrap_err(), "\"sideways\" is no direction");
    assert_says(&read("a.csv", "cell_type,gene\n").unwrap_err(), "it has no genes");
}

#[test]
fn a_matrix_in_the_layout_of_lm22_gives_a_list_for_each_family() {
    let text = "Gene symbol\tB cells naive\tB cells memory\tT cells CD8\tT cells CD4 naive\tMonocytes\n\
                CD19\t900\t700\t10\t12\t8\nMS4A1\t9000\t8000\t30\t20\t25\nCD3D\t20\t30\t5000\t6000\t10\n\
                CD14\t5\t5\t4\t3\t2000.5\nPTPRC\t800\t800\t900\t950\t700\n";
    assert_eq!(read("LM22.txt", text).as_deref(), Ok("B cells: MS4A1 CD19; Monocytes: CD14; T cells: CD3D"));
    assert_says(&read("LM22.txt", &text.replace("\t2000.5", "")).unwrap_err(), "the row of CD14 lacks a value");
}

#[test]
fn a_published_table_of_markers_opens() {
    let Some(path) = real_data("cells/markers/sctype_immune.csv") else { return };
    assert_eq!(read_marker_sets(&formats::files_at(&path).unwrap()[0]).unwrap().len(), 34);
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn any_jumble_gives_lists_with_genes_or_a_reason(
        words in prop::collection::vec(
            prop::sample::select(vec![
                ",", ",", ",", "\n", "\n", "\t", ";", "\"", " ", "#", "gene", "cell_type", "direction", "p_val", "T cell",
                "CD3E", "MS4A1", "down", "1", "-2.5", "300", "é",
            ]),
            0..40,
        ),
        name in prop::sample::select(vec!["a.csv", "a.gmt"]),
    ) {
        if let Ok(sets) = read_marker_sets(&text_file(name, words.concat())) {
            prop_assert!(!sets.is_empty() && sets.iter().all(|set| !set.genes.is_empty()));
        }
    }
}
