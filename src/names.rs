//! How names are made, and how a wrong one is answered.

/// The start of every name that the library registers, and of none that a game does.
pub(crate) const RESERVED_PREFIX: &str = "npc_mind::";

/// `Walk` for `path::Walk<Castle>`: a save must not depend on a path or on the game's Rust name.
#[doc(hidden)]
pub const fn default_name(written: &'static str) -> &'static str {
    let bytes = written.as_bytes();
    let (mut start, mut end, mut at) = (0, 0, 0);
    while at < bytes.len() && bytes[at] != b'<' {
        if !is_separator(bytes[at]) {
            if at > end {
                start = at;
            }
            end = at + 1;
        }
        at += 1;
    }
    written.split_at(end).0.split_at(start).1
}

const fn is_separator(byte: u8) -> bool {
    matches!(byte, b':' | b'#') || byte.is_ascii_whitespace()
}

/// `Vec<Guard>` for `alloc::vec::Vec<castle::Guard>`.
pub(crate) fn short_type_name(full: &str) -> String {
    let pieces = full.split_inclusive(['<', '>', '(', ')', '[', ']', ',', ';', '&', ' ']);
    pieces.filter_map(|piece| piece.rsplit("::").next()).collect()
}

/// A bracketed list of the known names most like `name`, to append to a message. If one of them
/// looks the same as `name`, it says how they differ instead.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest_of(name, &mut known.into_iter())
}

/// Not generic, or each game would compile the sort again for each kind of type.
fn nearest_of(name: &str, known: &mut dyn Iterator<Item = &str>) -> String {
    let known: Vec<&str> = known.collect();
    // A damaged name can be of any length, and each comparison normalises it again.
    #[cfg(feature = "data")]
    if name.len() <= 512
        && let Some(difference) = known.iter().find_map(|known| difference_in_accents(name, known))
    {
        return difference;
    }
    // The distance costs the product of the two lengths.
    let wanted: String = name.chars().take(128).flat_map(char::to_lowercase).collect();
    let mut ranked: Vec<(f64, &str)> = known
        .into_iter()
        .map(|known| (strsim::jaro_winkler(&wanted, &known.to_lowercase()), known))
        .filter(|&(likeness, known)| likeness > 0.8 || !known.starts_with(RESERVED_PREFIX))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    let best: Vec<String> = ranked.iter().take(3).map(|(_, known)| format!("`{known}`")).collect();
    if best.is_empty() { String::new() } else { format!(" (nearest: {})", best.join(", ")) }
}

/// An accented letter can be one character, or a plain one and then its accent. Editors and file
/// systems differ in which they write, and the two look the same.
#[cfg(feature = "data")]
fn difference_in_accents(name: &str, known: &str) -> Option<String> {
    use unicode_normalization::UnicodeNormalization;

    (known != name && known.nfc().eq(name.nfc())).then(|| {
        format!(
            " (`{known}` differs only in how an accent is encoded in Unicode: it is \"{}\", and \
             this is \"{}\"; copy one over the other)",
            known.escape_default(),
            name.escape_default(),
        )
    })
}
