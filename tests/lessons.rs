//! Each lesson shows what its text says that it will.

use unblend::jobs::{Lesson, Report, Session};

use crate::common::runs::assert_says;
use crate::common::{Recorder, block_on};

fn run(lesson: Lesson) -> Report {
    let report = block_on(Session::default().lesson(lesson, &Recorder::default())).unwrap();
    println!("{lesson:?}: {}", report.finding);
    report
}

fn numbers(text: &str) -> Vec<f32> {
    text.split(' ').filter_map(|word| word.trim_end_matches(['%', '.', ',']).parse().ok()).collect()
}

#[test]
fn a_spot_is_unmixed_and_fewer_counts_widen_its_intervals() {
    let [deep, shallow] = [3_000, 100].map(|counts| run(Lesson::Mixing { cells: [5, 2, 0, 3], counts }).shown);
    let [deep, shallow] = [&deep[1], &shallow[1]].map(|row| numbers(&row.join(" ")));
    assert!((deep[1] - 50.0).abs() < 10.0 && shallow[3] - shallow[2] > deep[3] - deep[2], "{deep:?} {shallow:?}");
    let empty =
        block_on(Session::default().lesson(Lesson::Mixing { cells: [0; 4], counts: 100 }, &Recorder::default()));
    assert_says(&empty.unwrap_err().to_string(), "at least one cell");
}

#[test]
fn a_lost_type_goes_to_wrong_types_and_then_to_others() {
    for allows_others in [false, true] {
        let whole = numbers(&run(Lesson::Missing { removed: None, allows_others }).finding);
        assert!((whole[0] - whole[1]).abs() < 15.0);
        for removed in (0..4).map(Some) {
            assert_eq!(run(Lesson::Missing { removed, allows_others }).finding.contains("Others gains"), allows_others);
        }
    }
}

#[test]
fn only_the_critic_brings_spots_and_pseudospots_together() {
    let [with, without] = [1.0, 0.0].map(|alpha| numbers(&run(Lesson::Adaptation { alpha }).finding));
    assert!(with[1] > with[0] + 15.0 && with[1] > without[1] + 15.0);
}

#[test]
fn ranks_survive_any_curve_and_only_some_bias() {
    let [bent, biased, ruined] =
        [(3.0, 0.0), (1.0, 0.5), (1.0, 4.0)].map(|(power, bias)| numbers(&run(Lesson::Ranks { power, bias }).finding));
    assert!(bent[0] < 0.8 && bent[1] == 1.0 && bent[2] == bent[3]);
    assert!(biased[1] < 0.95 && biased[2] > 0.9 * biased[3] && ruined[2] < biased[2]);
}
