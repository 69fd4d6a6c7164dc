//! Prints the public API in a file of rustdoc's JSON, an item to a line. See `run.sh`.

use std::collections::BTreeSet;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args_os().nth(1).ok_or("usage: list-api FILE.json")?;
    let api = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
    // These two are unstable, so they come and go with the compiler.
    let is_stable = |line: &String| !line.contains("::Freeze") && !line.contains("::UnsafeUnpin");
    let mut seen = BTreeSet::new();
    // `Mind` has this for the sake of the cache, and its layout is no promise.
    let lines = api.items().map(|it| it.to_string().replace("#[repr(C)] ", "")).filter(is_stable);
    lines.filter(|line| seen.insert(line.clone())).for_each(|line| println!("{line}"));
    Ok(())
}
