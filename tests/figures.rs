//! Maps: finding spots, moving about, colours, and the figures of the page and the command.

use std::rc::Rc;
use std::sync::Arc;

use proptest::prelude::*;
use unblend::data::Region;
use unblend::jobs::{Layers, Look, MapResult, Subject};
use unblend::plot::map::{Area, Figure, Frame, Key, Layer, Mixture, Outline, Point, Scene, SpotMap, Spots, View};
use unblend::plot::{ColourScale, MUTED, NOT_FITTED, Ramp, Rgb, Unit, svg_to_png};

use crate::common::runs::{Case, assert_says, download, fixture_text, text_file};
use crate::common::{self, files, seeded};

const LOW: Rgb = [68, 1, 84];
const HIGH: Rgb = [253, 231, 37];
const RED: Rgb = [255, 0, 0];
const BLUE: Rgb = [0, 0, 255];
const WINDOW: [f32; 2] = [800.0, 600.0];

fn grid(side: usize) -> SpotMap {
    SpotMap::new((0..side * side).map(|spot| [(spot % side) as f32, (spot / side) as f32]).collect()).unwrap()
}

fn layer_of(values: &[f32]) -> Layer {
    Layer::values("Title".into(), "Measure".into(), values, ColourScale::whole(Unit::Percent), Ramp::Viridis)
}

fn mixture<'a>(columns: &[(Rgb, &'a [f32])]) -> Mixture<'a> {
    let keys = columns.iter().map(|&(colour, _)| Key { name: format!("{colour:?}"), colour });
    Mixture { keys: keys.collect(), columns: columns.iter().map(|&(_, column)| column).collect() }
}

fn figure<'a>(map: &'a SpotMap, layers: &'a [Layer]) -> Figure<'a> {
    Figure { map, area: map.area, image: None, layers, regions: vec![], notes: vec![], opacity: 1.0, spot_size: 1.0 }
}

/// The colour that a layer has at each point of the slide.
fn colours_at<const N: usize>(layer: &Layer, map: &SpotMap, side: f32, points: [Point; N]) -> [Rgb; N] {
    let frame = Frame::hugging(map.area, [side; 2]);
    let picture = layer.paint(map, frame, 1.0, 1.0);
    points.map(|point| {
        let [x, y] = frame.to_frame(point).map(|at| at as usize);
        picture.rgba[4 * (y * picture.size[0] as usize + x)..][..3].try_into().unwrap()
    })
}

struct Printed {
    width: usize,
    pixels: Vec<Rgb>,
}

impl Printed {
    fn new(svg: &str) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(svg_to_png(svg).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    /// The columns and rows of the pixels that pass.
    fn places(&self, passes: impl Fn(Rgb) -> bool) -> Vec<Point> {
        let passed = (0..self.pixels.len()).filter(|&index| passes(self.pixels[index]));
        passed.map(|index| [(index % self.width) as f32, (index / self.width) as f32]).collect()
    }

    fn centre_of(&self, colour: Rgb) -> Point {
        let places = self.places(|pixel| pixel == colour);
        [0, 1].map(|axis| (places.iter().map(|at| f64::from(at[axis])).sum::<f64>() / places.len() as f64) as f32)
    }
}

fn visium() -> MapResult {
    Case::new(files(&["reference.h5ad"]), files(&["visium"])).run_auto()
}

fn point() -> impl Strategy<Value = Point> {
    [0.0..100f32, 0.0..100f32]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_index_finds_what_a_plain_search_finds(
        spots in prop::collection::vec(prop_oneof![9 => point(), 1 => Just([f32::NAN; 2]), 1 => Just([50.0; 2])], 1..300),
        corners in [point(), point(), point()],
    ) {
        let Some(map) = SpotMap::new(spots.clone()) else { return Ok(()) };
        let gap = |spot: &usize| (spots[*spot][0] - corners[0][0]).hypot(spots[*spot][1] - corners[0][1]);
        let near = (0..spots.len()).filter(|spot| gap(spot) < 9.0).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        prop_assert_eq!(map.nearest(corners[0], 9.0), near);

        let side = |[x, y]: Point, edge: usize| {
            let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
            (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
        };
        let is_inside = |at| (0..3).all(|edge| side(at, edge) > 0.0) || (0..3).all(|edge| side(at, edge) < 0.0);
        let inside = Vec::from_iter((0..spots.len()).filter(|&spot| is_inside(spots[spot])));
        prop_assert_eq!(&map.inside(&Outline(corners.into())), &inside);
        // A lasso that goes round twice holds the same spots.
        prop_assert_eq!(&map.inside(&Outline([corners, corners].concat())), &inside);
    }

    #[test]
    fn no_moves_lose_the_slide(moves in prop::collection::vec(([point(), point()], 0.1..10f32), 1..30)) {
        let map = grid(50);
        let mut view = View::whole(&map);
        for (drag, factor) in moves {
            view = view.moved(&map, WINDOW, drag.map(|[x, y]| [8.0 * x, 6.0 * y]), factor);
            prop_assert!(map.area.holds(view.centre) && view.frame(&map, WINDOW).zoom <= 120.01);
        }
        prop_assert_eq!(view.moved(&map, WINDOW, [[0.0; 2]; 2], 0.001), View::whole(&map));
    }

    #[test]
    fn any_name_and_any_shape_of_slide_give_a_figure(
        name in prop_oneof![any::<String>(), "[\\x00-\\x7f]{0,300}"],
        spots in prop::collection::vec([prop_oneof![Just(3.0), -1e6..1e6f32], prop_oneof![Just(3.0), 0.0..1e-3f32]], 1..6),
        panels in 1..8usize,
    ) {
        let (map, values) = (SpotMap::new(spots.clone()).unwrap(), vec![1.0; spots.len()]);
        let mixture = Mixture { keys: vec![Key { name: name.clone(), colour: RED }], columns: vec![&values] };
        let layers = Vec::from_iter((0..panels).map(|_| Layer::pies(name.clone(), name.clone(), &mixture)));
        let outline = Outline::around(map.area);
        let svg = Figure { regions: vec![(&name, &outline)], notes: vec![name.clone()], ..figure(&map, &layers) }.svg();
        let tree = resvg::usvg::Tree::from_str(&svg, &Default::default(), &Default::default());
        prop_assert!(tree.is_ok_and(|tree| tree.size().width() <= 680.0), "{svg}");
    }
}

#[test]
fn zooming_holds_the_point_under_the_pointer() {
    let (map, pointer) = (grid(50), [310.0, 220.0]);
    let (before, after) = (View::whole(&map), View::whole(&map).moved(&map, WINDOW, [pointer; 2], 3.0));
    let [held, now] = [before, after].map(|view| view.frame(&map, WINDOW).to_slide(pointer));
    assert!(after.magnification == 3.0 && (0..2).all(|axis| (held[axis] - now[axis]).abs() < 1e-4));
}

#[test]
fn a_frame_does_no_work_that_grows_with_the_slide() {
    let most_marks = |side: usize, has_pies: bool| {
        let (map, values) = (grid(side), vec![1.0; side * side]);
        let pies = || Layer::pies(String::new(), String::new(), &mixture(&[(RED, &values)]));
        let mut scene = Scene::new(Arc::new(if has_pies { pies() } else { layer_of(&values) }), 1.0);
        let (mut view, mut most) = (View::whole(&map), 0);
        for _ in 0..30 {
            let nudged = view.moved(&map, WINDOW, [[0.0; 2], [2.0; 2]], 1.0);
            let frames = [view, nudged].map(|view| view.frame(&map, WINDOW));
            match frames.map(|frame| scene.spots(&map, frame)) {
                [Spots::Picture(first), Spots::Picture(next)] => assert!(Rc::ptr_eq(&first, &next)),
                [Spots::Marks(first, _), Spots::Marks(next, _)] => {
                    assert!(Rc::ptr_eq(&first, &next));
                    let in_view = |marks: &[Point]| marks.iter().filter(|&&at| frames[1].area().holds(at)).count();
                    assert_eq!(in_view(&next.centres), in_view(&scene.layer.in_frame(&map, frames[1], 1.0).0.centres));
                    most = most.max(next.centres.len());
                }
                _ => panic!("moving the map changed how it is drawn"),
            }
            view = view.moved(&map, WINDOW, [[400.0, 300.0]; 2], 1.2);
        }
        most
    };
    for (side, has_pies) in [(300, false), (708, false), (708, true)] {
        let most = most_marks(side, has_pies);
        assert!((1_000..55_000).contains(&most), "{most} marks for {side} squared spots");
    }
}

#[test]
fn the_dominant_type_is_the_largest_that_is_not_set_aside() {
    let (red, blue) = ([0.7, 0.0, 0.3, f32::NAN], [0.3, 1.0, 0.7, f32::NAN]);
    let shown = |second: Rgb| {
        let layer = Layer::dominant(String::new(), String::new(), &mixture(&[(RED, &red), (second, &blue)]));
        colours_at(&layer, &grid(2), 100.0, [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
    };
    assert_eq!(shown(BLUE), [RED, BLUE, BLUE, NOT_FITTED]);
    assert_eq!(shown(MUTED), [RED, MUTED, RED, NOT_FITTED]);
}

#[test]
fn pies_run_clockwise_and_keep_their_shares_when_pooled() {
    let pies = |red: &[f32]| {
        let blue = Vec::from_iter(red.iter().map(|share| 1.0 - share));
        Layer::pies(String::new(), String::new(), &mixture(&[(RED, red), (BLUE, &blue)]))
    };
    let around = [[0.2, -0.2], [0.2, 0.2], [-0.2, -0.2], [1.2, 0.8]];
    assert_eq!(colours_at(&pies(&[0.25, 0.0, 0.0, f32::NAN]), &grid(2), 200.0, around), [RED, BLUE, BLUE, NOT_FITTED]);

    // A type that is set aside leaves the pie to the others, unless they have next to nothing.
    let columns =
        [(RED, &[0.01, 0.001, 0.0, 0.0][..]), (MUTED, &[0.96, 0.999, 1.0, 1.0]), (BLUE, &[0.03, 0.0, 0.0, 0.0])];
    let without = Layer::pies(String::new(), String::new(), &mixture(&columns));
    assert_eq!(
        colours_at(&without, &grid(2), 200.0, [around[0], around[1], around[2], [1.2, 0.2]]),
        [RED, BLUE, BLUE, MUTED]
    );

    // One column in four is red. The small slide's figure has a pie for each spot, and the large one's pools them.
    for (side, is_pooled) in [(40, false), (400, true)] {
        let layers = [pies(&Vec::from_iter((0..side * side).map(|spot| f32::from(spot % 4 == 0))))];
        let svg = figure(&grid(side), &layers).svg();
        assert_eq!(svg.contains("mean of the spots around it"), is_pooled);
        let printed = Printed::new(&svg);
        let [red, blue] = [RED, BLUE].map(|colour| printed.places(|pixel| pixel == colour).len() as f32);
        assert!((red / (red + blue) - 0.25).abs() < 0.03, "{red} red and {blue} blue");
    }
}

#[test]
fn a_figure_keeps_x_right_and_y_down_as_shapes_and_as_a_picture() {
    for (side, has_shapes) in [(30, true), (708, false)] {
        // High at the top right, and a single spot without a value at the bottom left.
        let mut values =
            Vec::from_iter((0..side * side).map(|at| f32::from(at % side > side / 2 && at / side < side / 2)));
        values[side * (side - 1)] = f32::NAN;
        let svg = figure(&grid(side), &[layer_of(&values)]).svg();
        assert_eq!(svg.matches("<circle").count(), if has_shapes { side * side } else { 0 });
        for text in ["Title", "Measure", "0%", "100%", "No value"] {
            assert_says(&svg, &format!(">{text}</text>"));
        }
        let printed = Printed::new(&svg);
        let [high, low] = [HIGH, LOW].map(|colour| printed.centre_of(colour));
        assert!(high[0] > low[0] + 400.0 && high[1] < low[1] - 400.0, "{high:?} and {low:?}");
        let at_the_corner = |at: &Point| at[0] < 200.0 && (1_750.0..1_950.0).contains(&at[1]);
        assert!(printed.places(|pixel| pixel == NOT_FITTED).iter().any(at_the_corner));
    }
}

#[test]
fn scattered_cells_seen_from_afar_keep_the_legends_colour() {
    use rand::{RngExt, SeedableRng};
    let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    let map = SpotMap::new((0..200_000).map(|_| [random.random(), random.random()]).collect()).unwrap();
    let mut scene = Scene::new(Arc::new(layer_of(&vec![1.0; 200_000])), 1.0);
    let Spots::Picture(picture) = scene.spots(&map, View::whole(&map).frame(&map, WINDOW)) else {
        panic!("no overview")
    };
    let cover: f64 = picture.rgba.iter().skip(3).step_by(4).map(|&alpha| f64::from(alpha) / 255.0).sum();
    // The cells fill a square of side 1.
    let pixels = (f64::from(picture.size[0]) / f64::from(picture.area.size[0])).powi(2);
    assert!(cover / pixels > 0.8, "{}", cover / pixels);
}

#[test]
fn half_a_million_spots_of_noise_make_a_file_of_a_few_megabytes() {
    let values =
        Vec::from_iter((0..708 * 708u32).map(|spot| (spot.wrapping_mul(spot ^ 0x9e37_79b9) >> 8 & 255) as f32 / 255.0));
    let bytes = figure(&grid(708), &[layer_of(&values)]).svg().len();
    assert!(bytes < 6_000_000, "{bytes} bytes");
}

#[test]
fn spots_lie_over_their_own_part_of_the_image_at_any_zoom() {
    // The image is red exactly under the L-shaped slide, and white elsewhere.
    let result = visium();
    let (map_layers, layers) = (Layers::new(&result), [layer_of(&vec![1.0; result.spot_count()])]);
    let part = Area { corner: map_layers.map.area.corner, size: map_layers.map.area.size.map(|length| 0.7 * length) };
    for area in [map_layers.map.area, part] {
        let [image, map] =
            [0.0, 1.0].map(|opacity| Printed::new(&Figure { area, opacity, ..map_layers.figure(&layers) }.svg()));
        let under: Vec<_> = image.pixels.iter().zip(&map.pixels).filter(|(under, over)| under != over).collect();
        let off_the_tissue = under.iter().filter(|(under, _)| under[1] > 128).count();
        assert!(under.len() > map.pixels.len() / 6 && off_the_tissue < under.len() / 100);
        assert!(image.places(|pixel| pixel[1] < 128).len() < 2 * under.len());
    }
}

#[test]
fn a_gallery_has_every_type_and_one_copy_of_the_image() {
    let labels = fixture_text("tables/labels.csv").replace("B cell", "<img src=x onerror=alert(1)>");
    let reference = [files(&["tables/reference.csv"]), vec![text_file("labels.csv", labels)]].concat();
    let result = Case::new(reference, files(&["visium"])).run_auto();
    let map_layers = Layers::new(&result);
    let layers = Vec::from_iter(map_layers.types().map(|subject| map_layers.layer(&subject, &Look::default())));
    let svg = map_layers.figure(&layers).svg();
    for text in ["&lt;img src=x onerror=alert(1)&gt;", "Macrophage", "T cell", "Tumour", "Others"] {
        assert_says(&svg, &format!(">{text}</text>"));
    }
    assert_says(&svg, &format!("Share of the spot's {}", map_layers.share_of()));
    assert_eq!(["<image", "<use", "<circle"].map(|tag| svg.matches(tag).count()), [1, 5, 5 * 61]);
}

#[test]
fn a_long_name_in_a_small_panel_is_broken_into_lines_and_not_cut() {
    let name = "Ductal_CRISP3_high-centroacinar_like";
    let layer = |_| Layer::dominant(name.into(), String::new(), &mixture(&[(RED, &[1.0])]));
    let svg = figure(&grid(1), &Vec::from_iter((0..25).map(layer))).svg();
    assert_eq!([">Ductal_CRISP3_<", ">high-centroacinar_<", ">like<"].map(|line| svg.matches(line).count()), [25; 3]);
}

#[test]
fn spots_without_positions_are_set_out_in_rows_and_the_figure_says_so() {
    let result = Case::new(files(&["reference.h5ad"]), files(&["tables/slide.tsv.gz"])).run_auto();
    let map_layers = Layers::new(&result);
    let svg = map_layers.figure(&[map_layers.layer(&Subject::Dominant, &Look::default())]).svg();
    assert_says(&svg, "has no positions");
    assert_eq!(svg.matches("<circle").count(), result.spot_count());
}

#[test]
fn a_regions_make_up_is_the_mean_of_its_rows_in_the_fractions() {
    let result = visium();
    let (map_layers, regions) = (Layers::new(&result), [Region { name: "=1+1".into(), spots: vec![0, 7, 60] }]);
    let cells = |text: &str| Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(',').map(String::from))));
    let fractions = cells(&download(&result, "fractions.csv"));
    let [make_up, spots] = [map_layers.make_up_csv(&regions), map_layers.region_spots_csv(&regions)]
        .map(|file| cells(std::str::from_utf8(&file.bytes).unwrap()));
    assert_eq!(make_up[0][3..], fractions[0][1..]);
    assert_eq!(make_up[1][..3], ["'=1+1", "3", "3"]);
    for (column, mean) in make_up[1][3..].iter().enumerate() {
        let sum: f32 = [1, 8, 61].map(|row| fractions[row][column + 1].parse::<f32>().unwrap()).iter().sum();
        assert!((sum / 3.0 - mean.parse::<f32>().unwrap()).abs() < 1e-6);
    }
    assert_eq!(spots[2], [&fractions[8][0], "'=1+1"]);
}

#[test]
fn a_low_others_is_called_near_zero_unless_it_fills_some_spots() {
    let result = visium();
    let level = |others: &[f32]| {
        let (mut fields, spots) = (serde_json::to_value(&result).unwrap(), result.spot_count());
        let fractions = [&vec![0.0; 4 * spots][..], others, &vec![0.01; spots - others.len()]].concat();
        fields["means"][4] = (fractions.iter().sum::<f32>() / spots as f32).into();
        fields["fractions"] = bytemuck::cast_slice::<f32, u8>(&fractions).into();
        let level = Layers::new(&serde_json::from_value(fields).unwrap()).others_level().unwrap();
        (level.is_near_zero, level.statement)
    };
    for (others, is_near_zero, words) in [
        (&[][..], true, "Others is near zero: 1.0%"),
        (&[0.0; 61], true, "Others is zero in every spot"),
        (&[0.9], true, "over half of 1 spot,"),
        (&[0.4; 61], false, "Others is 40.0%"),
    ] {
        assert_eq!(level(others).0, is_near_zero);
        assert_says(&level(others).1, words);
    }
}

#[test]
fn a_search_puts_the_gene_itself_first() {
    let mut result = visium();
    result.genes = ["ACD3", "CD3", "Cd3e", "MBP"].map(String::from).into();
    assert_eq!(Layers::new(&result).find_genes(" cd3"), ["CD3", "Cd3e", "ACD3"]);
}

#[cfg(feature = "command")]
#[test]
fn the_command_writes_figures_and_takes_them_away_with_the_result() {
    let (out, gene) = (tempfile::tempdir().unwrap(), visium().genes[0].clone());
    let run = |options: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_unblend"));
        command.args(["spatial", "--backend", "cpu", "--reference"]).arg(common::input("reference.h5ad"));
        let output = command.arg("--slide").arg(common::input("visium")).arg("--out").arg(out.path()).args(options);
        let output = output.output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let read = |name: &str| std::fs::read(out.path().join("figures").join(name));

    let (code, said) = run(&["--figures", "--figure-gene", "NOSUCH"]);
    assert_says(&said, "no gene called \"NOSUCH\"");
    assert!(code == Some(1) && !out.path().join("fractions.csv").exists());
    for wrong in [&["--figures", "pdf"][..], &["--figure-gene", &gene], &["--figures", "--figure-opacity", "2"]] {
        assert_eq!(run(wrong).0, Some(2), "{wrong:?}");
    }

    let (code, said) = run(&["--figures", "--figure-gene", &gene.to_lowercase(), "--figure-colours", "magma"]);
    assert_eq!(code, Some(0), "{said}");
    for name in ["all_types", "dominant_type", "pies", "fit", "type_B_cell", "type_Others", &format!("gene_{gene}")] {
        assert!(read(&format!("{name}.png")).unwrap().starts_with(b"\x89PNG"));
        assert!(read(&format!("{name}.svg")).unwrap().starts_with(b"<svg"));
    }
    let svg = |name| String::from_utf8(read(name).unwrap()).unwrap();
    assert_says(&svg("type_B_cell.svg"), "url(#Magma)");
    assert!(svg("pies.svg").contains(">Others<") && !svg("pies_without_Others.svg").contains(">Others<"));
    assert!(!svg("fit.svg").contains("fixtures"), "a figure names the user's folders");

    assert_eq!(run(&["--figures", "svg"]).0, Some(0));
    assert!(read("pies.svg").is_ok() && read("pies.png").is_err());
}
