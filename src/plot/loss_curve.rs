//! The course of a training, as SVG.

use plotters::prelude::*;

use crate::data::{LossPoint, Validation};

// Blue and vermilion of the Okabe-Ito palette, which colour-blind readers tell apart.
pub const FRACTION_COLOUR: [u8; 3] = [0, 114, 178];
pub const DOMAIN_COLOUR: [u8; 3] = [213, 94, 0];

/// `steps` is the length of the whole training. Holds no text of the user's.
pub fn loss_curve(points: &[LossPoint], steps: usize) -> String {
    let fractions = points.iter().map(|at| (at.step, at.fractions)).collect();
    let domain = points.iter().filter_map(|at| Some((at.step, at.domain?))).collect();
    draw([fractions, domain], steps, ["Training step", "Loss"]).expect("drawing to a string cannot fail")
}

/// CCC has the colour of the fractions' loss, and RMSE that of the domain's.
pub fn validation_curve(points: &[Validation], epochs: usize) -> String {
    let (ccc, rmse) = points.iter().map(|at| ((at.epoch, at.ccc.max(0.0)), (at.epoch, at.rmse))).unzip();
    draw([ccc, rmse], epochs, ["Epoch", "Score"]).expect("drawing to a string cannot fail")
}

fn draw(lines: [Vec<(usize, f32)>; 2], steps: usize, titles: [&str; 2]) -> Result<String, Box<dyn std::error::Error>> {
    let (mut svg, losses) = (String::new(), lines.iter().flatten().map(|&(_, loss)| loss));
    let highest = losses.filter(|loss| loss.is_finite()).fold(0.8, f32::max) * 1.05;
    let root = SVGBackend::with_string(&mut svg, (640, 220)).into_drawing_area();
    let mut chart = ChartBuilder::on(&root)
        .margin(10)
        .margin_right(24)
        .x_label_area_size(36)
        .y_label_area_size(44)
        .build_cartesian_2d(0..steps.max(1), 0.0..highest)?;
    let ink = RGBColor(90, 98, 112);
    chart
        .configure_mesh()
        .x_labels(8)
        .y_labels(5)
        .light_line_style(TRANSPARENT)
        .bold_line_style(ink.mix(0.15))
        .axis_style(ink)
        .label_style(("sans-serif", 15).into_font().color(&ink))
        .x_desc(titles[0])
        .y_desc(titles[1])
        .draw()?;
    for (points, [red, green, blue]) in lines.into_iter().zip([FRACTION_COLOUR, DOMAIN_COLOUR]) {
        chart.draw_series(LineSeries::new(points, RGBColor(red, green, blue).stroke_width(2)))?;
    }
    root.present()?;
    drop(chart);
    drop(root);
    Ok(svg)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_both_losses() {
        let points = [1, 5].map(|step| LossPoint { step, fractions: 0.3, domain: Some(0.7) });
        let svg = loss_curve(&points, 10);
        assert!(svg.contains("#0072B2") && svg.contains("#D55E00") && svg.contains("Training step"));
    }
}
