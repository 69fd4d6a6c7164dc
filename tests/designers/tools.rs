//! The schema, the check and the chart of a file that has parameters.

use std::path::Path;

use npc_mind::data::Definitions;

use crate::common::assert_mentions;
use crate::inn::Inn;

const FILE: &str = "fixtures/data/inn.toml";

/// It leaves the schema where `tests/schema/run.sh` looks for it.
#[test]
fn the_schemas_of_the_fixtures_offer_what_a_file_can_write() {
    let schema = Definitions::<Inn>::from_file(FILE).unwrap().schema().unwrap();
    assert_mentions(&schema, &["\"ForEach\"", "\"Flurry\"", "\"stops\"", "\"on_leave\""]);
    assert!(["Bound", "Declare", "Scope", "\"declare\""].iter().all(|it| !schema.contains(it)));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("schemas");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("inn.schema.json"), schema).unwrap();
}

#[test]
fn the_check_follows_calls_with_arguments_and_bases() {
    let report = Definitions::<Inn>::check([FILE], &["Start"]);
    assert!(report.passes(), "{report}");
    assert_eq!(Definitions::<Inn>::check([FILE], &["Brawl"]).warnings().len(), 1);
}

#[test]
fn the_chart_shows_a_file_as_it_is_written() {
    let chart = Definitions::<Inn>::from_file(FILE).unwrap().to_mermaid();
    assert_mentions(&chart, &["extends", "leave", "ForEach", "Noisy"]);
    assert!(!chart.contains("Bound"), "{chart}");
}
