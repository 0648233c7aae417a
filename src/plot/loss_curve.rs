//! The training losses, as SVG.

use plotters::prelude::*;

use crate::data::LossPoint;

// Blue and vermilion of the Okabe-Ito palette, which colour-blind readers tell apart.
pub const FRACTION_COLOUR: [u8; 3] = [0, 114, 178];
pub const DOMAIN_COLOUR: [u8; 3] = [213, 94, 0];

/// `steps` is the length of the whole training. Holds no text of the user's.
pub fn loss_curve(points: &[LossPoint], steps: usize) -> String {
    let mut svg = String::new();
    draw(&mut svg, points, steps).expect("drawing to a string cannot fail");
    svg
}

fn draw(svg: &mut String, points: &[LossPoint], steps: usize) -> Result<(), Box<dyn std::error::Error>> {
    let losses = points.iter().flat_map(|point| [Some(point.fractions), point.domain]).flatten();
    let highest = losses.filter(|loss| loss.is_finite()).fold(0.8, f32::max) * 1.05;
    let root = SVGBackend::with_string(svg, (640, 220)).into_drawing_area();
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
        .x_desc("Training step")
        .y_desc("Loss")
        .draw()?;
    let line = |[red, green, blue]: [u8; 3]| RGBColor(red, green, blue).stroke_width(2);
    chart.draw_series(LineSeries::new(points.iter().map(|at| (at.step, at.fractions)), line(FRACTION_COLOUR)))?;
    let domain = points.iter().filter_map(|at| Some((at.step, at.domain?)));
    chart.draw_series(LineSeries::new(domain, line(DOMAIN_COLOUR)))?;
    Ok(root.present()?)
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
