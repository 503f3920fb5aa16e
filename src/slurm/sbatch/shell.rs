//! Just enough of the shell's syntax to list a script's commands, and to tell them from here-documents and strings.
//!
//! Nothing is expanded, and compound commands are not matched up.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// Its first and last lines, counted from 1.
    pub line: usize,
    pub last_line: usize,
    /// Without their quotes.
    pub words: Vec<String>,
    /// It ends with `&`.
    pub is_background: bool,
}

impl Command {
    /// The words from the program's name on: `do time OMP_NUM_THREADS=2 ./run x` gives `./run x`.
    pub fn invocation(&self) -> &[String] {
        const PREFIXES: [&str; 9] = ["do", "then", "else", "time", "nohup", "exec", "{", "(", "!"];
        let is_prefix = |word: &&String| PREFIXES.contains(&word.as_str()) || word.contains('=');
        &self.words[self.words.iter().take_while(is_prefix).count()..]
    }

    /// The program without its folder. It is empty for an assignment.
    pub fn program(&self) -> &str {
        self.invocation().first().and_then(|path| path.rsplit(['/', '(']).next()).unwrap_or_default()
    }
}

/// Takes a script one line at a time.
#[derive(Default)]
pub struct Scanner {
    pub commands: Vec<Command>,
    command: Command,
    word: String,
    quote: Option<char>,
    /// The word that will end the here-document that is open.
    here_document: Option<String>,
    is_continued: bool,
    line: usize,
}

impl Scanner {
    /// Whether the next line is inside a here-document or a string.
    pub fn is_in_text(&self) -> bool {
        self.quote.is_some() || self.is_in_here_document()
    }

    pub fn is_in_here_document(&self) -> bool {
        self.here_document.is_some() && !self.is_continued
    }

    /// Whether the last line ended with a backslash.
    pub fn is_continued(&self) -> bool {
        self.is_continued
    }

    pub fn scan(&mut self, line: &str) {
        self.line += 1;
        if self.is_in_here_document() {
            self.here_document.take_if(|end| end == line.trim());
            return;
        }
        self.is_continued = false;
        let mut chars = line.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                _ if self.quote == Some(c) => self.quote = None,
                '\\' if self.quote != Some('\'') => match chars.next() {
                    Some(escaped) => self.push(escaped),
                    None => self.is_continued = true,
                },
                _ if self.quote.is_some() => self.push(c),
                '"' | '\'' => self.quote = Some(c),
                '#' if self.word.is_empty() => break,
                '<' if chars.next_if_eq(&'<').is_some() => self.start_here_document(&mut chars),
                // `2>&1` and `&>log` are redirections.
                '&' if self.word.ends_with(['>', '<']) || chars.peek() == Some(&'>') => self.push(c),
                '&' => {
                    self.command.is_background = chars.next_if_eq(&'&').is_none();
                    self.end_command();
                }
                '|' | ';' => {
                    chars.next_if_eq(&'&');
                    self.end_command();
                }
                _ if c.is_whitespace() => self.end_word(),
                _ => self.push(c),
            }
        }
        if self.quote.is_none() && !self.is_continued {
            self.end_command();
        }
    }

    /// After `<<`. Neither `<<<word` nor `$((1 << 2))` starts one.
    fn start_here_document(&mut self, chars: &mut Peekable<Chars>) {
        if chars.next_if_eq(&'<').is_some() {
            return;
        }
        while chars.next_if(|c| matches!(c, '-' | ' ' | '\t')).is_some() {}
        let word = std::iter::from_fn(|| chars.next_if(|c| !c.is_whitespace() && !"<>|&;)".contains(*c)));
        let end: String = word.filter(|c| !matches!(c, '"' | '\'' | '\\')).collect();
        if end.starts_with(|c: char| !c.is_ascii_digit() && c != '$') {
            self.here_document = Some(end);
        }
    }

    fn push(&mut self, c: char) {
        if self.command.line == 0 {
            self.command.line = self.line;
        }
        self.word.push(c);
    }

    fn end_word(&mut self) {
        if !self.word.is_empty() {
            self.command.words.push(std::mem::take(&mut self.word));
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        let command = std::mem::take(&mut self.command);
        if !command.words.is_empty() {
            self.commands.push(Command { last_line: self.line, ..command });
        }
    }
}

/// Whether a script with this first line is run by a shell. Without `#!`, it is taken to be.
pub fn is_shell_script(first_line: &str) -> bool {
    !first_line.starts_with("#!") || first_line.split_whitespace().any(|word| word.ends_with("sh"))
}
