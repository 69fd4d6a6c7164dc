//! Putting a game's own text into a Mermaid graph.

/// Mermaid reads HTML and Markdown in labels, so all but plain characters become its entity codes.
pub(crate) fn escape(text: &str) -> String {
    // An empty label is bad syntax.
    if text.trim_matches(' ').is_empty() {
        return "#32;".to_owned();
    }
    let is_plain = |it: char| it.is_alphanumeric() || it == ' ';
    let escaped: String = text
        .chars()
        .map(|it| if is_plain(it) { it.into() } else { format!("#{};", u32::from(it)) })
        .collect();
    // Mermaid takes any line that holds `direction LR` for that command, even between quotes.
    escaped.replace("direction ", "direction#32;")
}
