//! Imports point one way, as `docs/architecture.md` says.

use std::path::Path;

const FOUNDATIONS: [&str; 8] =
    ["generator", "ids", "names", "prefetch", "registry", "save", "time", "trace"];
const PARTS: [&str; 4] = ["mind", "scene", "schedule", "trigger"];

/// The first name of each path that starts with `crate::`, outside comments.
fn imports(path: &Path) -> Vec<String> {
    if let Ok(folder) = path.read_dir() {
        return folder.flat_map(|entry| imports(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let first_name =
        |rest: &str| rest.split([':', ';', '(', ')', '!', '<']).next().unwrap().to_owned();
    code.flat_map(|line| line.split("crate::").skip(1).map(first_name)).collect()
}

#[test]
fn foundations_and_parts_import_only_foundations() {
    for module in FOUNDATIONS.into_iter().chain(PARTS) {
        let path = Path::new("src").join(module);
        let mut strays = imports(&if path.exists() { path } else { path.with_extension("rs") });
        // Macros expand in the game's crate, and reach the library through its root.
        strays.retain(|name| !name.starts_with("__") && name != "Registry" && name != module);
        strays.retain(|name| !FOUNDATIONS.contains(&name.as_str()));
        let expected: &[&str] = if module == "mind" { &["add_ready_made"] } else { &[] };
        assert_eq!(strays, expected, "in {module}");
    }
}
