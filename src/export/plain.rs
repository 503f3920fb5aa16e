//! Keeps users' text from changing the layout of plain text and Markdown.

/// A name with a newline in it must not start a block of its own.
pub fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Indented code has no closing fence that its text could imitate.
pub fn indented(code: &str) -> String {
    code.lines().map(|line| format!("    {}", on_one_line(line))).collect::<Vec<_>>().join("\n")
}
