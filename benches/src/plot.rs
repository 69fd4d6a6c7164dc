//! Drawing the time for each agent and frame against the number of agents.

use std::path::Path;

use plotters::prelude::*;

use crate::Fallible;
use crate::table::thousands;
use crate::thinking::Line;

const LINE_HEIGHT: i32 = 14;

/// Told apart with any kind of colour blindness.
const COLOURS: [RGBColor; 7] = [
    RGBColor(70, 70, 70),
    RGBColor(150, 150, 150),
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
];

pub fn draw(path: &Path, sizes: &[u64], lines: &[Line]) -> Fallible {
    let area = SVGBackend::new(path, (760, 420)).into_drawing_area();
    area.fill(&WHITE)?;
    let slowest = lines.iter().flat_map(|(_, times)| times).flatten().fold(100.0, |a, &b| b.max(a));
    let (fewest, most) = (sizes[0] as f64, sizes[sizes.len() - 1] as f64);
    let mut chart = ChartBuilder::on(&area)
        .caption("The sentry: time for each agent and frame (lower is better)", ("sans-serif", 20))
        .margin(12)
        .margin_right(130)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(
            (fewest / 1.2..most * 1.2).log_scale(),
            (4.0..slowest * 1.5).log_scale(),
        )?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 16))
        .x_desc("agents")
        .x_label_formatter(&|&agents: &f64| thousands(agents.round() as u64))
        .y_label_formatter(&|&time: &f64| format!("{} ns", thousands(time.round() as u64)))
        .draw()?;

    let mut labels = Vec::new();
    for ((name, times), colour) in lines.iter().zip(COLOURS) {
        let points =
            sizes.iter().zip(times).filter_map(|(&size, &time)| Some((size as f64, time?)));
        let points: Vec<(f64, f64)> = points.collect();
        chart.draw_series(
            LineSeries::new(points.clone(), colour.filled().stroke_width(2)).point_size(3),
        )?;
        labels.extend(points.last().map(|last| (chart.backend_coord(last), name, colour)));
    }

    labels.sort_by_key(|&(place, ..)| place);
    let mut above = (0, 0);
    for ((x, y), name, colour) in labels {
        above = (x, if x == above.0 { y.max(above.1 + LINE_HEIGHT) } else { y });
        area.draw_text(name, &("sans-serif", 16).into_font().color(&colour), (x + 8, above.1 - 6))?;
    }
    Ok(area.present()?)
}
