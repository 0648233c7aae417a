//! A dot plot: how many of each group's cells have each gene, and how much of it.

use plotters::style::RGBColor;

use super::Groups;
use super::sheet::{Align, GRID, LABEL, MARGIN, MUTED, SMALL, Sheet, TOP, figure};

const PITCH: f64 = 20.0;
const LARGEST_RADIUS: f64 = 9.0;
const KEY_SIZE: [f64; 2] = [118.0, 222.0];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Dot {
    share: f64,
    /// As a share of the highest group's mean.
    level: f64,
}

fn dots(groups: &Groups, values: &[f32]) -> Vec<Dot> {
    let mean = |values: &[f32], of: fn(f32) -> f64| {
        values.iter().map(|&value| of(value)).sum::<f64>() / values.len().max(1) as f64
    };
    let dot =
        |own: &Vec<f32>| Dot { share: mean(own, |value| u8::from(value > 0.0).into()), level: mean(own, f64::from) };
    let dots = Vec::from_iter(groups.split(values).iter().map(dot));
    let highest = dots.iter().map(|dot| dot.level).fold(f64::MIN_POSITIVE, f64::max);
    dots.into_iter().map(|dot| Dot { level: dot.level / highest, ..dot }).collect()
}

/// Its palest end is left off, since that would not show on white.
fn colour(level: f64) -> RGBColor {
    let colorous::Color { r, g, b } = colorous::BLUE_PURPLE.eval_continuous(0.15 + 0.85 * level);
    RGBColor(r, g, b)
}

/// `genes` has each gene's name and its value in every cell.
pub fn dot_plot(title: &str, groups: &Groups, genes: &[(&str, &[f32])]) -> String {
    let (rows, row_width) = LABEL.labels(groups.drawn());
    let (columns, column_width) = LABEL.labels(&Vec::from_iter(genes.iter().map(|gene| gene.0.to_owned())));
    let left = MARGIN + row_width + 8.0;
    let (right, bottom) = (left + PITCH * columns.len() as f64, TOP + PITCH * rows.len() as f64);
    let height = (bottom + 6.0 + column_width).max(TOP + KEY_SIZE[1]) + MARGIN + 6.0;
    figure(title, [right + 24.0 + KEY_SIZE[0] + MARGIN, height], |sheet| {
        let y = |row: usize| TOP + PITCH * (row as f64 + 0.5);
        for (row, label) in rows.iter().enumerate() {
            sheet.text(label, [left - 8.0, y(row)], Align::Right, LABEL);
            sheet.line([[left, y(row)], [right, y(row)]], GRID, 0.6);
        }
        for (column, (label, (_, values))) in columns.iter().zip(genes).enumerate() {
            let x = left + PITCH * (column as f64 + 0.5);
            sheet.upright_text(label, [x, bottom + 6.0], Align::Right, LABEL);
            for (row, dot) in
                dots(groups, values).iter().enumerate().take(rows.len()).filter(|(_, dot)| dot.share > 0.0)
            {
                sheet.dot([x, y(row)], LARGEST_RADIUS * dot.share.sqrt(), colour(dot.level));
            }
        }
        key(sheet, right + 24.0);
    })
}

fn key(sheet: &mut Sheet, left: f64) {
    sheet.text("Cells with the gene", [left, TOP + 8.0], Align::Left, LABEL);
    for (row, percent) in [10.0, 40.0, 70.0, 100.0f64].into_iter().enumerate() {
        let y = TOP + 28.0 + PITCH * row as f64;
        sheet.dot([left + LARGEST_RADIUS, y], LARGEST_RADIUS * (percent / 100.0).sqrt(), MUTED);
        sheet.text(&format!("{percent}%"), [left + 25.0, y], Align::Left, SMALL);
    }
    let (top, bottom) = (TOP + 138.0, TOP + KEY_SIZE[1] - 6.0);
    sheet.text("Mean expression", [left, top - 16.0], Align::Left, LABEL);
    sheet.colour_bar([left + 3.0, top], [left + 15.0, bottom], colour);
    sheet.text("The gene's highest", [left + 21.0, top + 3.0], Align::Left, SMALL);
    sheet.text("0", [left + 21.0, bottom - 3.0], Align::Left, SMALL);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_has_its_groups_share_and_its_mean_against_the_highest() {
        let groups = Groups { names: &["a".into(), "b".into(), "c".into()], codes: &[0, 1, 0, 1, u16::MAX] };
        let found = dots(&groups, &[0.0, 1.0, 1.0, 3.0, 9.0]);
        assert_eq!(found, [Dot { share: 0.5, level: 0.25 }, Dot { share: 1.0, level: 1.0 }, Dot::default()]);
        assert_eq!(dots(&groups, &[0.0; 5]), [Dot::default(); 3]);
    }
}
