//! A file as people save and send it gives the same jobs as the clean one.

mod pastes;

use crate::fixtures::{sample, text};
use crate::loaded::{Loaded, load};
use crate::{assert_has, pack};

fn each_line(text: &str, write: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| write(line) + "\n").collect()
}

/// As a mail program wraps it: between words, at 72 columns.
fn rewrapped(line: &str) -> String {
    line.split(' ').skip(1).fold(line.split(' ').next().unwrap().into(), |text: String, word| {
        let is_full = text.rsplit('\n').next().unwrap().len() + word.len() >= 72;
        text + if is_full { "\n" } else { " " } + word
    })
}

#[test]
fn each_way_of_sending_gives_the_same_jobs() {
    for clean in [sample("190290"), sample("59010"), text("recorded/completed.txt")] {
        let html = clean.replace('&', "&amp;");
        let file = [("run/capture.txt".to_owned(), clean.clone().into_bytes())];
        let ways: [(&str, Vec<u8>); 14] = [
            ("crlf", clean.replace('\n', "\r\n").into()),
            ("bom", format!("\u{feff}{clean}").into()),
            ("utf-16", format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("double-spaced", clean.replace('\n', "\n\n").into()),
            ("quoted", format!("Hello,\n\n{}\nThanks\n", each_line(&clean, |line| format!("> > {line}"))).into()),
            ("rewrapped", each_line(&clean, rewrapped).into()),
            ("fenced", format!("It failed:\n```\n{clean}```\n").into()),
            (
                "terminal",
                format!(
                    "\x1b]0;title\x07\x1b[01;32mme@head\x1b[00m:~$ cat job.txt\n{}\nme@head:~$ ",
                    clean.replace("JobState", "\x1b[01;31m\x1b[KJobState\x1b[m\x1b[K")
                )
                .into(),
            ),
            ("html pre", format!("<!DOCTYPE html><title>Job</title><script>x = 1</script><pre>{html}</pre>").into()),
            (
                "html br",
                format!("<html><body>{}</body></html>", html.replace(' ', "&nbsp;").replace('\n', "<br>\n")).into(),
            ),
            ("gzip", pack::gzip(clean.as_bytes())),
            ("zip", pack::zip(&file)),
            ("tar.gz", pack::gzip(&pack::tar(&file))),
            ("zip in tar", pack::tar(&[("inner.zip".into(), pack::zip(&file))])),
        ];
        let expected = load(&clean).jobs();
        for (way, bytes) in ways {
            let loaded = load(bytes);
            assert_eq!((loaded.jobs(), loaded.problems()), (expected.clone(), Vec::new()), "{way}");
        }
    }
}

#[test]
fn one_file_can_mix_formats() {
    let parts =
        [sample("190290"), text("recorded/sacct/timeout.json"), text("recorded/sacct/array.p.txt"), sample("59010")];
    let apart =
        parts.iter().zip(0..).fold(Loaded::new(|_| 0), |loaded, (part, name)| loaded.with(&format!("{name}"), part));
    assert_eq!(load(parts.join("\n")).jobs(), apart.jobs());
}

#[test]
fn a_file_that_is_no_use_is_named_with_its_cause_and_the_rest_still_load() {
    let capture = sample("190290");
    for (bytes, message) in [
        (Vec::new(), "bad:1: The file is empty."),
        ((0..=255).cycle().take(5000).collect(), "bad:1: This is binary data"),
        (b"Buy milk\n".into(), "bad:1: No Slurm job was found"),
        (capture[..capture.find("JobState").unwrap()].into(), "bad:15: The record of job 190290 is cut off"),
        (pack::gzip(capture.as_bytes())[..40].into(), "The archive is cut off."),
        (pack::zip(&[("xl/workbook.xml".into(), Vec::new())]), "Save it as CSV"),
    ] {
        let loaded = load(sample("59010")).with("bad", bytes);
        assert_eq!(loaded.only_job()["id"], "59010");
        assert_has(loaded.problems(), message);
    }
}

#[test]
fn json_can_be_quoted_or_copied_from_a_page() {
    let clean = text("recorded/sacct/timeout.json");
    for sent in
        [format!("See:\n{}Thanks\n", each_line(&clean, |line| format!("> {line}"))), clean.replace("  ", "\u{a0} ")]
    {
        let loaded = load(sent);
        assert_eq!((loaded.jobs(), loaded.problems()), (load(&clean).jobs(), Vec::new()));
    }
}

#[test]
fn a_packing_that_is_not_read_is_named() {
    for (start, name) in [(&b"\xfd7zXZ\0"[..], "xz"), (b"\x28\xb5\x2f\xfd", "zstd"), (b"BZh91AY&SY", "bzip2")] {
        let packed = [start, &[0; 300]].concat();
        assert_has(load(&packed).problems(), &format!("compressed with {name}"));
        assert_has(
            load(pack::tar(&[("a".into(), packed)])).problems(),
            &format!("input.txt/a:1: This file is compressed with {name}"),
        );
    }
}

#[test]
fn a_zip_with_a_folder_named_xl_is_read_whole() {
    let member = |name: &str, id| (name.to_owned(), sample(id).into_bytes());
    let loaded = load(pack::zip(&[member("l/a", "59010"), member("xl/b", "190290"), member("xxl/c", "380120")]));
    assert_eq!((loaded.jobs().len(), loaded.problems()), (3, vec![]));
}
