//! The chart of ratios.

use super::outcome::{Against, Outcome};
use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::path::Path;

const FONT: (&str, u32) = ("sans-serif", 16);
const ROW_HEIGHT: u32 = 26;
/// Each series, with its colour and where its bar starts within a row.
const SERIES: [(Against, &str, RGBColor, f64); 2] = [
    (Against::C, "over the better of libgomp and libomp", RGBColor(0, 114, 178), 0.5),
    (Against::Rayon, "over rayon", RGBColor(230, 159, 0), 0.12),
];

/// Draws a bar from 1 to each ratio against C or rayon, on a logarithmic axis.
pub fn draw_chart(outcomes: &[Outcome], path: &Path) -> Result<()> {
    let rows: Vec<_> = outcomes.iter().rev().filter(|outcome| outcome.ratio(Against::C).is_some()).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let ratios = rows.iter().flat_map(|row| SERIES.iter().filter_map(|series| row.ratio(series.0)));
    let (lowest, highest) = ratios.fold((0.1, 1.5), |(low, high): (f64, f64), ratio| (low.min(ratio), high.max(ratio)));
    let height = rows.len() as f64 + 2.5;

    let canvas = SVGBackend::new(path, (860, 90 + ROW_HEIGHT * height as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(250)
        .build_cartesian_2d((lowest / 1.3..highest * 1.3).log_scale().base(2.0), 0.0..height)?;
    let fraction = |ratio: &f64| if *ratio < 1.0 { format!("1/{:.0}", 1.0 / ratio) } else { format!("{ratio:.0}") };
    (chart.configure_mesh().disable_y_mesh().disable_y_axis().light_line_style(TRANSPARENT).label_style(FONT))
        .x_labels(10)
        .x_label_formatter(&fraction)
        .x_desc("Time under omp, as a ratio (further left is faster)")
        .draw()?;

    for (against, label, colour, bottom) in SERIES {
        let bars = rows.iter().zip(0..).filter_map(|(row, index)| {
            let bottom = f64::from(index) + bottom;
            Some(Rectangle::new([(1.0, bottom), (row.ratio(against)?, bottom + 0.38)], colour.filled()))
        });
        let swatch = move |(x, y)| Rectangle::new([(x, y - 5), (x + 18, y + 5)], colour.filled());
        chart.draw_series(bars)?.label(label).legend(swatch);
    }
    chart.draw_series([PathElement::new([(1.0, 0.0), (1.0, height)], BLACK)])?;
    let style = TextStyle::from(FONT).pos(Pos::new(HPos::Right, VPos::Center));
    for (row, index) in rows.iter().zip(0..) {
        let (x, y) = chart.backend_coord(&(lowest / 1.3, f64::from(index) + 0.5));
        canvas.draw_text(&row.title.replace('`', ""), &style, (x - 8, y))?;
    }
    (chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft))
        .background_style(WHITE)
        .label_font(FONT)
        .draw()?;
    canvas.present()?;
    println!("Drew {}.", path.display());
    Ok(())
}
