//! Tables as people save them give the clean table's contents, or a message that names the cause.

use unblend::formats::{self, Dataset, Topic};

use crate::common::counts;
use crate::common::runs::{answers, assert_says, text_file};

const CLEAN: &str = "gene,c1,c2,c3\nCD3E,1200,0,3\nKRT8,0,5,1\nRPL3,2,2,0\n";

fn open(counts: impl Into<Vec<u8>>, beside: &[&str]) -> Result<Dataset, String> {
    let beside = beside.iter().map(|text| text_file("beside.csv", *text));
    let files = Vec::from_iter([text_file("counts.txt", counts)].into_iter().chain(beside));
    formats::open(&files, &answers(&[])).map_err(|error| error.to_string())
}

fn contents(dataset: &Dataset) -> String {
    assert!(dataset.choices.iter().all(|choice| choice.chosen.is_some()));
    let counts = counts(dataset);
    format!(
        "{:?} {:?} {:?}",
        dataset.cells,
        counts.genes(),
        Vec::from_iter((0..counts.cells()).map(|cell| Vec::from_iter(counts.row(cell))))
    )
}

#[test]
fn every_layout_reads_as_the_clean_table() {
    let semicolons = CLEAN.replace(',', ";");
    let utf_16: Vec<_> =
        "\u{feff}".encode_utf16().chain(CLEAN.replace(',', "\t").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', ",,\n\n"),
        format!("\u{feff}{CLEAN}"),
        format!("Table S1: counts, by cell\n\n{CLEAN}"),
        format!("Table S1,,,\n,,,\n{CLEAN}Total,1202,7,4\nSource: simulated,,,\n"),
        format!("sep=;\n{}", semicolons.replace("1200", "1.200,0").replace(";5", ";5,00")),
        CLEAN.replace("1200", "\"1,200.0\""),
        "\"c1\" \"c2\" \"c3\"\n\"CD3E\" 1200 0 3\n\"KRT8\" 0 5 1\n\"RPL3\" 2 2 0\n".into(),
        ",CD3E,KRT8,RPL3\nc1,1.2e3,0,2\nc2,0,5,2\nc3,3,1,0\n".into(),
        "c1,c2,c3,gene\n1200,0,3,CD3E\n0,5,1,KRT8\n2,2,0,RPL3\n".into(),
",gene,c1,c2,c3\n0,CD3E,1200,0,3\n1,KRT8,0,5,1\n2,RPL3,2,2,0\n".into(),
        "#1.2\n3\t3\nName\tDescription\tc1\tc2\tc3\nCD3E\tna\t1200\t0\t3\nKRT8\tna\t0\t5\t1\nRPL3\tna\t2\t2\t0\n".into(),
        "# Program:featureCounts v2.0.1; Command:\"featureCounts\" \"-a\"\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tc1\tc2\tc3\n\
         CD3E\t11\t5\t9\t+\t4\t1200\t0\t3\nKRT8\t12;12\t1;5\t3;9\t-;-\t6\t0\t5\t1\nRPL3\t22\t1\t9\t-\t8\t2\t2\t0\n"
            .into(),
    ];
    let expected = contents(&open(CLEAN, &[]).unwrap());
    for text in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
        let shown = String::from_utf8_lossy(&text).into_owned();
        assert_eq!(open(text, &[]).map(|dataset| contents(&dataset)), Ok(expected.clone()), "{shown}");
    }
}

#[test]
fn what_is_unclear_or_wrong_is_named() {
    for (text, cause) in [
        (CLEAN.replace("1200", "\"1,200\""), "1,200 on line 2 could have a decimal mark or a thousands separator"),
        (CLEAN.replace(",5,", ",five,"), "line 3 has \"five\" under c2"),
        (CLEAN.replace(",5,", ",,"), "line 3 has nothing under c2"),
        (CLEAN.replace(",5,", ",NA,"), "line 3 has \"NA\" under c2"),
        (CLEAN.replace(",5,", ",5,5,"), "line 3 has 5 fields, and the header calls for 4"),
        ("CD3E,1,1,3\nKRT8,0,5,1\nRPL3,2,2,0\n".into(), "its columns have no names"),
    ] {
        assert_says(&open(text, &[]).err().unwrap(), cause);
    }
    assert_says(&open(&b"gene,c1,c\xe9\nCD3E,1,2\n"[..], &[]).err().unwrap(), "line 1 is not UTF-8");

    let nameless = [text_file("t.csv", ",a,b\nc,1,2\nd,3,4\ne,5,6\n")];
    let unanswered = formats::open(&nameless, &answers(&[])).unwrap();
    assert!(unanswered.choices.iter().any(|choice| choice.topic == Topic::GenesIn && choice.chosen.is_none()));
    assert_eq!(formats::open(&nameless, &answers(&[(Topic::GenesIn, "columns")])).unwrap().genes.names, ["a", "b"]);
}

#[test]
fn labels_inside_a_count_table_are_found() {
    for text in [
        CLEAN.replace("CD3E", "type,T,B,T\nCD3E"),
        "cell,CD3E,KRT8,RPL3,type\nc1,1200,0,2,T\nc2,0,5,2,B\nc3,3,1,0,T\n".into(),
    ] {
        let dataset = open(text, &[]).unwrap();
        assert_eq!(contents(&dataset), contents(&open(CLEAN, &[]).unwrap()));
        assert!(dataset.annotations.likely_cell_types().unwrap().labels.iter().eq(["T", "B", "T"].map(Some)));
    }
}

#[test]
fn repeated_names_of_cells_are_numbered() {
    let dataset = open(CLEAN.replace("c3", "c1"), &[]).unwrap();
    assert_eq!(dataset.cells, ["c1", "c2", "c1 #2"]);
    assert_says(&dataset.notes[0], "1 repeated name");
}

#[test]
fn labels_and_positions_are_joined_by_name() {
    let counts = CLEAN.replace("c1,c2,c3", "AAAACCCC-1,AAAAGGGG-1,AAAATTTT-1");
    let beside = "cell;cell_type;x;y\nAAAATTTT.1;B;1,5;7\nstranger;B;0;0\nAAAACCCC.1;T;2;8\n";
    let dataset = open(&*counts, &[beside]).unwrap();
    assert!(dataset.annotations.labels("cell_type").unwrap().iter().eq([Some("T"), None, Some("B")]));
    let positions = dataset.annotations.positions().unwrap();
    assert!(positions[0] == [2.0, 8.0] && positions[1][0].is_nan() && positions[2] == [1.5, 7.0]);
    assert_eq!(
        dataset.notes,
        [
            "beside.csv has no row for 1 of the matrix's 3 cells or spots.",
            "1 row of beside.csv matched no cell or spot."
        ]
    );

    let reversed = open(CLEAN, &["y,x,spot\n1,2,c2\n3,4,c1\n5,6,c3\n"]).unwrap();
    assert_eq!(reversed.annotations.positions().unwrap()[0], [4.0, 3.0]);
    assert_says(&open(CLEAN, &["spot,x\nc1,1\nc2,2\n"]).err().unwrap(), "it needs two columns of positions");

    let headless = open(CLEAN, &["c3,B\nc1,T\nc2,T\n"]).unwrap();
    assert!(headless.annotations.likely_cell_types().unwrap().labels.iter().eq(["T", "T", "B"].map(Some)));
    assert_says(
        &open(CLEAN, &["cell,type\nq,T\nr,B\n"]).unwrap().notes[0],
        "beside.csv is not used: none of its names (q, r)",
    );
    assert_says(
        &open(CLEAN, &["cell,type\nc1,T\nc1,B\n"]).err().unwrap(),
        "beside.csv: lines 2 and 3 say different things about c1",
    );
    assert_says(&open(CLEAN, &["spot,x,y\nc1,1,2\nc2,left,3\n"]).err().unwrap(), "line 3 has \"left\" under x");
    assert_eq!(
        open(CLEAN.replace("c1,c2,c3", "2x9,3x9,10x14"), &[]).unwrap().annotations.positions().unwrap()[2],
        [10.0, 14.0]
    );
}

fn types(dataset: &Dataset) -> Vec<&str> {
    dataset.annotations.likely_cell_types().unwrap().labels.iter().map(Option::unwrap).collect()
}

#[test]
fn labels_as_r_and_pandas_save_them_reach_the_right_cells() {
    let numbered = CLEAN.replace("c1,c2,c3", "0,1,2");
    assert_eq!(types(&open(numbered, &[",cell_id,cell_type\n0,1,B\n1,2,NK\n2,0,T\n"]).unwrap()), ["T", "B", "NK"]);
    let forms: [&[&str]; 4] = [
        &["\"\",\"x\"\nc1,T\nc2,B\nc3,NK\n"],
        &["orig.ident\tcell_type\tnote\nc1\ts1\tT\t\nc2\ts2\tB\t\nc3\ts1\tNK\t\n"],
        &["cell,row,col,cell_type\nc1,A,1,T\nc2,A,2,B\nc3,B,1,NK\n"],
        &["cell,cell_type\nc1,T\nc2,B\n", "cell,cell_type\nc2,B\nc3,NK\n"],
    ];
    for beside in forms {
        assert_eq!(types(&open(CLEAN, beside).unwrap()), ["T", "B", "NK"], "{beside:?}");
    }
    let rivals = open(CLEAN, &["cell,type\nc1,T\nc2,B\n", "cell,type\nc1,NK\nc2,B\n"]).unwrap().annotations;
    assert!(rivals.likely_cell_types().is_none() && rivals.column_names() == "type, type (other table)");
}

#[test]
fn each_sample_gets_its_own_labels_and_no_readme_stops_it() {
    let files = [
        text_file("counts_A.csv", CLEAN),
        text_file("counts_B.csv", CLEAN),
        text_file("labels_A.csv", "cell,type\nc1,T\nc2,B\nc3,NK\n"),
        text_file("labels_B.csv", "cell,type\nc1,B\nc2,T\nc3,T\n"),
        text_file("README.txt", &b"Cut at 10 \xb5m, in 2024"[..]),
    ];
    assert_eq!(types(&formats::open(&files, &answers(&[(Topic::Sample, "_A")])).unwrap()), ["T", "B", "NK"]);
}

#[test]
fn a_row_of_sample_numbers_does_not_make_logged_values_linear() {
    let files = [text_file("t.csv", "gene,c1,c2\ntumor,72,58\nCD3E,1.25,0\nKRT8,0,7.5\nRPL3,9.1,8.75\n")];
    let dataset = formats::open(&files, &answers(&[(Topic::Values, "log2")])).unwrap();
    let error = dataset.count_blocks().unwrap().next().unwrap().unwrap_err();
    assert_says(&error.to_string(), "tumor in c1 is 72, which cannot be a logged value");
}

#[test]
fn matrix_market_lists_may_come_from_r_or_pandas() {
    let matrix = text_file("matrix.mtx", "%%MatrixMarket matrix coordinate integer general\n3 2 1\n1 2 5\n");
    let from_r = [
        ("genes.txt", "\"x\"\n\"1\" \"A1\"\n\"2\" \"A2\"\n\"3\" \"A3\"\n"),
        ("barcodes.txt", "\"x\"\n\"1\" \"c1\"\n\"2\" \"c2\"\n"),
    ];
    let from_pandas = [("genes.csv", ",n_cells\nA1,37\nA2,5\nA3,9\n"), ("barcodes.csv", ",cell_type\nc1,T\nc2,B\n")];
    let [from_r, from_pandas] = [from_r, from_pandas].map(|lists| {
        let files = Vec::from_iter(lists.map(|(path, text)| text_file(path, text)).into_iter().chain([matrix.clone()]));
        formats::open(&files, &answers(&[])).unwrap()
    });
    for dataset in [&from_r, &from_pandas] {
        assert!(dataset.genes.names == ["A1", "A2", "A3"] && dataset.cells == ["c1", "c2"]);
    }
    assert_eq!(types(&from_pandas), ["T", "B"]);
}
