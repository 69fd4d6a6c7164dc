//! The inspector's page, with the recording in it as JSON. `viewer/model.js` reads that.

use serde::Serialize;

use super::timeline::{Table, Timeline, Timelines};
use crate::trace::{MarkKind, Part, Row, receiver};

const PAGE: &str = include_str!("viewer/page.html");
const STYLE: &str = include_str!("viewer/style.css");
const SCRIPT: &str = concat!(
    include_str!("viewer/model.js"),
    include_str!("viewer/timeline.js"),
    include_str!("viewer/panels.js"),
    include_str!("viewer/main.js"),
);

/// Texts and trees repeat, so each is written once and named by its position.
#[derive(Serialize)]
struct Page<'a> {
    /// Each a frame and its time in seconds.
    times: Vec<(u64, f64)>,
    tracks: Vec<Track<'a>>,
    /// Each row is its depth, name, parameters and status.
    trees: Vec<Vec<[usize; 4]>>,
    texts: Vec<&'a str>,
}

#[derive(Serialize)]
struct Track<'a> {
    name: &'a str,
    part: &'a str,
    /// Text, because a JavaScript number cannot hold every address.
    address: Option<String>,
    dropped: u64,
    first: u64,
    lanes: Vec<(&'a str, Vec<Vec<Bar>>)>,
    /// Each is its frame, kind, name and detail, and for mail its receiver.
    marks: Vec<(u64, usize, usize, usize, Option<String>)>,
    values: Vec<(u64, usize, Option<usize>)>,
    outlines: Vec<(u64, usize, usize)>,
}

/// Its first frame, its end, its name, its detail and its ending.
type Bar = (u64, u64, usize, usize, usize);

pub(super) fn write(timelines: &Timelines) -> String {
    let (mut texts, mut trees) = (Table::default(), Table::default());
    let tracks = timelines.all.iter().map(|it| track(it, &mut texts, &mut trees)).collect();
    let trees = trees.items.into_iter().map(|rows| {
        let rows = rows.iter().map(|Row { depth, name, parameters, status }| {
            [*depth, texts.add(name), texts.add(parameters), texts.add(status)]
        });
        rows.collect()
    });
    let trees = trees.collect();
    let times = timelines.times.iter().map(|(&frame, time)| (frame, time.count() as f64 / 1e9));
    let page = Page { times: times.collect(), tracks, trees, texts: texts.items };
    let json = serde_json::to_string(&page).expect("it holds only numbers, text and lists");

    // With no `<`, nothing from the game can end the element that holds it. It goes in last, so
    // that nothing in it is taken for a placeholder.
    let json = json.replace('<', "\\u003c");
    PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", SCRIPT).replace("/*RECORDING*/", &json)
}

fn track<'a>(
    timeline: &'a Timeline,
    texts: &mut Table<&'a str>,
    trees: &mut Table<&'a [Row]>,
) -> Track<'a> {
    let mut track = Track {
        name: &timeline.name,
        part: timeline.part.word(),
        address: match timeline.part {
            Part::Mind { address, .. } => Some(receiver(address)),
            _ => None,
        },
        dropped: timeline.dropped,
        first: timeline.first_frame,
        lanes: Vec::new(),
        marks: Vec::new(),
        values: Vec::new(),
        outlines: Vec::new(),
    };
    for lane in &timeline.lanes {
        let rows = lane.rows.iter().map(|row| {
            Vec::from_iter(row.iter().map(|bar| {
                let (name, detail) = (texts.add(&bar.span.name), texts.add(&bar.span.detail));
                (bar.from, bar.to, name, detail, texts.add(bar.ending.word()))
            }))
        });
        track.lanes.push((&lane.name, rows.collect()));
    }
    for (frame, mark) in &timeline.marks {
        let to = if let MarkKind::Mail(to) = mark.kind { Some(receiver(to)) } else { None };
        let (name, detail) = (texts.add(&mark.name), texts.add(&mark.detail));
        track.marks.push((*frame, texts.add(mark.kind.word()), name, detail, to));
    }
    for (frame, path, value) in &timeline.values {
        track.values.push((*frame, texts.add(path), value.text().map(|it| texts.add(it))));
    }
    for (frame, section, rows) in &timeline.outlines {
        track.outlines.push((*frame, texts.add(section), trees.add(rows)));
    }
    track
}
