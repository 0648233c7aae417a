//! Visium HD: one slide however many bin sizes it comes in, and larger bins summed from smaller ones.

use std::collections::BTreeMap;

use unblend::formats::{self, InputFile, Topic};

use crate::common::runs::{Case, answers, assert_says, download, text_file};
use crate::common::{self, files, input, open};

/// The fixtures' 61 spots as bins of 8 µm in rows of 8, the first of them off the tissue, as Space Ranger would
/// write them at this size.
fn binned(size: usize) -> Vec<InputFile> {
    let counts = common::counts(&open(&input("slide.h5ad")));
    let mut bins = BTreeMap::<_, Vec<usize>>::new();
    (usize::from(size > 8)..61)
        .for_each(|spot| bins.entry([spot / 8, spot % 8].map(|at| at * 8 / size)).or_default().push(spot));
    let mut matrix = format!("barcode,{}\n", counts.genes().join(","));
    let mut positions = "barcode,in_tissue,pxl_row_in_fullres,pxl_col_in_fullres\n".to_owned();
    for ([row, column], spots) in bins {
        let name = format!("s_{size:03}um_{row:05}_{column:05}-1");
        let sum =
            |gene| spots.iter().filter_map(|&spot| counts.row(spot).get(gene)).fold(0.0, |a, b| a + b).to_string();
        matrix += &format!("{name},{}\n", Vec::from_iter((0..counts.genes().len()).map(sum)).join(","));
        let centre =
            |axis: usize| spots.iter().map(|spot| [spot / 8, spot % 8][axis] as f64).sum::<f64>() / spots.len() as f64;
        positions += &format!("{name},{},{:.9},{:.9}\n", u8::from(size > 8 || spots != [0]), centre(0), centre(1));
    }
    let file = |name, text| text_file(&format!("P1/outs/binned_outputs/square_{size:03}um/{name}"), text);
    vec![file("counts.csv", matrix), file("spatial/tissue_positions.csv", positions)]
}

fn fractions(slide: Vec<InputFile>, given: &[(Topic, &str)]) -> String {
    download(&Case::new(files(&["reference.h5ad"]), slide).slide_answers(given).run_auto(), "fractions.csv")
}

#[test]
fn the_sizes_of_one_slide_are_a_choice_and_8_is_proposed() {
    let both = [binned(16), binned(8)].concat();
    assert_eq!(formats::sample_names(&both).unwrap(), ["P1/outs/binned_outputs/square_008um/counts.csv"]);
    let opened = |given: &[(Topic, &str)]| formats::open(&both, &answers(given)).map_err(|error| error.to_string());
    let choice = opened(&[]).unwrap().choices.pop().unwrap();
    assert_eq!((choice.options.join(" ").as_str(), choice.chosen.as_deref()), ("8 16 24 32 48 64", Some("8")));

    for (given, file, bins) in [
        ((Topic::BinSize, "16"), "016um", 16),
        ((Topic::BinSize, "24"), "008um", 9),
        ((Topic::BinSize, "32"), "016um", 4),
        ((Topic::Sample, "square_016um"), "016um", 16),
    ] {
        let dataset = opened(&[given]).unwrap();
        assert!(dataset.name.contains(file) && dataset.cells.len() == bins, "{given:?}");
    }
    for size in ["2", "0", "large"] {
        assert_says(&opened(&[(Topic::BinSize, size)]).err().unwrap(), "Choose one of: 8, 16, 24");
    }
}

#[test]
fn summed_bins_give_the_map_of_space_rangers_own() {
    let summed = fractions(binned(8), &[(Topic::BinSize, "16")]);
    assert_eq!(summed, fractions(binned(16), &[]));
    assert_eq!((summed.lines().count(), fractions(binned(8), &[]).lines().count()), (17, 61));
}
