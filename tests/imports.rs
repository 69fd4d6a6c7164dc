//! Imports point one way, as `docs/architecture.md` says.

use std::path::Path;

const FOUNDATIONS: [&str; 12] = [
    "address",
    "datum",
    "kept_name",
    "any_box",
    "generator",
    "ids",
    "names",
    "prefetch",
    "registry",
    "save",
    "time",
    "trace",
];
const PARTS: [&str; 4] = ["mind", "scene", "schedule", "trigger"];
/// What is built on those. Each may import only the ones before it.
const UPPER: [&str; 8] =
    ["reserve", "crowd", "behaviour", "plan", "data", "inspect", "live", "testing"];

/// The modules whose folders have an order. The files beside those folders may be used by all.
const FOLDERS: [(&str, &[&str]); 2] = [
    ("mind", &["store", "context", "run", "persist", "observe"]),
    ("save", &["format1", "value", "record"]),
];

/// The first name in each path that leads into `module`, such as `src/mind`, from the code under
/// `path`. The paths start with `crate::` or with `super::`.
fn imports(path: &Path, module: &Path) -> Vec<String> {
    if let Ok(folder) = path.read_dir() {
        return folder.flat_map(|entry| imports(&entry.unwrap().path(), module)).collect();
    }
    let text =
        std::fs::read_to_string(path.with_extension(path.extension().unwrap_or("rs".as_ref())))
            .unwrap();
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    // A macro's `$crate::` is expanded in the user's crate.
    let code = code.replace("$crate::", "");
    let from_root = module.iter().skip(1).map(|name| format!("{}::", name.display()));
    let depth = path.iter().count() - module.iter().count() - usize::from(path.ends_with("mod.rs"));
    let prefixes = [format!("crate::{}", String::from_iter(from_root)), "super::".repeat(depth)];
    // From a `mod.rs` just inside, one `super::` is enough. Deeper files need more.
    let paths = prefixes.iter().flat_map(|prefix| code.split(prefix).skip(1));
    paths.flat_map(first_names).filter(|name| name != "super").collect()
}

/// For `{a::{b, c}, d}` they are `a` and `d`.
fn first_names(path: &str) -> Vec<String> {
    let name = |text: &str| {
        text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()
    };
    let (mut names, mut depth): (Vec<String>, _) = (vec![name(path)], 0);
    for (at, mark) in path.char_indices() {
        depth += i32::from(mark == '{') - i32::from(mark == '}');
        match (depth, mark) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&path[at + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn assert_in_order(module: &Path, folders: &[&str]) {
    for (position, folder) in folders.iter().enumerate() {
        let mut strays = imports(&module.join(folder), module);
        assert!(!strays.is_empty(), "found no imports in {folder}");
        strays.retain(|name| folders[position + 1..].contains(&name.as_str()));
        assert!(strays.is_empty(), "{}/{folder} imports {strays:?}", module.display());
    }
}

#[test]
fn the_upper_layers_import_only_those_before_them() {
    assert_in_order(Path::new("src"), &UPPER);
}

#[test]
fn a_modules_folders_import_only_those_before_them() {
    for (module, folders) in FOLDERS {
        let module = Path::new("src").join(module);
        assert_in_order(&module, folders);
        let all =
            module.read_dir().unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir());
        assert_eq!(all.count(), folders.len(), "a folder of {} has no place", module.display());
    }
}

#[test]
fn foundations_and_parts_import_only_foundations() {
    for module in FOUNDATIONS.into_iter().chain(PARTS) {
        let path = Path::new("src").join(module);
        let path = if path.exists() { path } else { path.with_extension("rs") };
        let mut strays = imports(&path, Path::new("src"));
        // Macros expand in the game's crate, and reach the library through its root.
        strays.retain(|name| !name.starts_with("__") && name != "Registry" && name != module);
        strays.retain(|name| !FOUNDATIONS.contains(&name.as_str()));
        let expected: &[&str] = if module == "mind" { &["add_ready_made"] } else { &[] };
        assert_eq!(strays, expected, "in {module}");
    }
}
