//! The lines of a terminal session that come before a command's output.

/// A prompt ends within this many bytes.
const LONGEST_PROMPT: usize = 200;
/// Programs that print a file, or some of its lines.
const VIEWERS: [&str; 7] = ["cat", "tail", "head", "less", "more", "zcat", "zless"];

#[derive(Debug, PartialEq)]
pub enum Prompt<'a> {
    /// `$ tail -n 200 fit.log`, or the `==> fit.log <==` that `tail` prints above each of several files.
    ShowsFile(&'a str),
    Other,
}

impl<'a> Prompt<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_ascii_start();
        if let Some(path) = line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==")) {
            // conda frames a sentence in the same way.
            return if path.contains(' ') { None } else { Some(Self::ShowsFile(path)) };
        }
        Some(shown_file(typed_command(line)?).map_or(Self::Other, Self::ShowsFile))
    }
}

/// What follows `$`, `bash-5.1$`, `ada@login1:~>` or `(base) [ada@login1 run]$`.
pub fn typed_command(line: &str) -> Option<&str> {
    let head = &line[..line.floor_char_boundary(LONGEST_PROMPT)];
    memchr::memchr2(b'$', b'@', head.as_bytes())?;
    let mut signs = head.match_indices(['$', '#', '%', '>']);
    let (at, sign) = signs.find(|(at, _)| matches!(line.as_bytes().get(at + 1), None | Some(b' ')))?;
    let before = &line[..at];
    let environment = before.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    let before = environment.map_or(before, |(_, rest)| rest);
    let is_prompt = match sign {
        "$" => !before.contains(' ') || is_login(before),
        "#" => is_login(before),
        // Not `top@k 76.2%` or `rank0@node1> starting`.
        "%" => is_login(before) && !before.ends_with(|c: char| c.is_ascii_digit()),
        _ => is_login(before) && before.contains(':'),
    };
    if is_prompt { Some(line[at + 1..].trim_ascii()) } else { None }
}

/// `ada@login1:~/run` or `[ada@login1 run]`.
fn is_login(text: &str) -> bool {
    let Some((user, place)) = text.trim_start_matches('[').split_once('@') else { return false };
    !user.is_empty()
        && user.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
        && place.starts_with(char::is_alphabetic)
        && place.split_whitespace().count() <= 3
}

/// The file that a command prints, if it prints just one.
fn shown_file(command: &str) -> Option<&str> {
    let (program, arguments) = command.split('|').next()?.split_once(' ')?;
    if !VIEWERS.contains(&program) || arguments.contains(['>', '<', '*', '?', ';']) {
        return None;
    }
    if let [_, quoted, _] = arguments.split(['\'', '"']).collect::<Vec<_>>()[..] {
        return Some(quoted);
    }
    let is_option = |word: &&str| word.starts_with(['-', '+']) || word.bytes().all(|byte| byte.is_ascii_digit());
    let mut paths = arguments.split_whitespace().filter(|word| !is_option(word));
    let path = paths.next()?.trim_start_matches("./").trim_start_matches("~/");
    if paths.next().is_none() { Some(path) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_gives_the_one_file_that_its_command_shows() {
        for (line, path) in [
            ("$ tail -n 200 /home/kim/fit_7.log", "/home/kim/fit_7.log"),
            ("(base) [kim@head run]$ cat ./fit.err | tail -5", "fit.err"),
            ("kim@head:~> less 'my runs/fit.out'", "my runs/fit.out"),
            ("kim@head ~ % head -20 fit.out", "fit.out"),
            ("==> logs/fit.out <==", "logs/fit.out"),
        ] {
            assert_eq!(Prompt::parse(line), Some(Prompt::ShowsFile(path)), "{line}");
        }
        for line in ["kim@head:~$", "bash-5.1$ cat a.out b.out", "$ tail *.out", "$ cat a.out > b", "$ seff 7"] {
            assert_eq!(Prompt::parse(line), Some(Prompt::Other), "{line}");
        }
        for line in ["top@k 76.2% of all", "Kim <kim@example.org> wrote:", "it costs 5$ a day", "==> A new conda <=="] {
            assert_eq!(Prompt::parse(line), None, "{line}");
        }
    }
}
