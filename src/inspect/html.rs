//! The inspector's page, which is the same for a file and for a live game.

use super::Feed;

const PAGE: &str = include_str!("viewer/page.html");
const STYLE: &str = include_str!("viewer/style.css");

macro_rules! scripts {
    ($($name:literal)*) => { concat!($(include_str!(concat!("viewer/", $name, ".js"))),*) };
}
/// Each comes after those that it imports.
const MODULES: &str = scripts!(
    "basics" "words" "memory" "model" "intake" "warnings" "view" "timeline" "live" "links" "log" "agents" "why" "tree" "map"
    "details" "debugger" "controls" "main"
);

/// A page that is one file cannot import, so its modules share one scope. Each import is on one line.
fn script() -> String {
    let lines = MODULES.split_inclusive('\n').filter(|line| !line.starts_with("import "));
    lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect()
}

/// With no recording in it, the page asks the game that has served it.
pub(crate) fn page(recording: Option<&Feed>) -> String {
    let json = serde_json::to_string(&recording).expect("it holds only numbers, text and lists");
    // With no `<`, nothing from the game can end the element that holds it. It goes in last, so
    // that nothing in it is taken for a placeholder.
    let json = json.replace('<', "\\u003c");
    let page = PAGE.replace("/*CONNECT*/", if recording.is_some() { "'none'" } else { "'self'" });
    page.replace("/*STYLE*/", STYLE)
        .replace("/*SCRIPT*/", &script())
        .replace("/*RECORDING*/", &json)
}
