//! The page as a person uses it.

use crate::driver::{Driver, eventually};
use crate::site::{Site, dist};
use serde_json::{Value, json};
use std::path::PathBuf;

pub const ENTER: char = '\u{e007}';
pub const ESCAPE: char = '\u{e00c}';
pub const END: char = '\u{e010}';
pub const DOWN: char = '\u{e015}';
pub const LEFT: char = '\u{e012}';
pub const RIGHT: char = '\u{e014}';
const CONTROL: char = '\u{e009}';
pub const FILTER: &str = "[aria-label='Filter jobs']";

pub struct Page {
    pub driver: Driver,
    pub site: Site,
}

pub fn sample(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "public/samples", &format!("{name}.txt")].iter().collect()
}

/// Serves the site with `script` run first in the file called `name`.
pub fn preceded(name: &'static str, script: impl Into<Vec<u8>>) -> Site {
    let script = script.into();
    Site::serve(dist(), move |asked, bytes| if asked == name { Some([script.clone(), bytes?].concat()) } else { bytes })
}

impl Page {
    pub fn new() -> Self {
        let page = Self::of(Site::serve(dist(), |_, bytes| bytes));
        page.expect_empty();
        page
    }

    pub fn of(site: Site) -> Self {
        let driver = Driver::start(false);
        driver.go(&site.url);
        Self { driver, site }
    }

    pub fn with_sample(name: &str) -> Self {
        let page = Self::new();
        page.open(&[sample(name)], " from 1 file");
        page
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.driver.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    #[track_caller]
    pub fn open(&self, files: &[PathBuf], status: &str) {
        self.driver.choose_files(files);
        self.expect("[role=status]", status);
    }

    #[track_caller]
    pub fn run(&self, body: &str) -> Value {
        self.driver.run(body, json!([]))
    }

    /// Of all that the CSS selector matches.
    pub fn text(&self, selector: &str) -> String {
        let body = "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent).join('\\n')";
        self.driver.run(body, json!([selector])).as_str().unwrap().into()
    }

    #[track_caller]
    pub fn wait(&self, selector: &str, holds: impl Fn(&str) -> bool) -> String {
        eventually(|| {
            let text = self.text(selector);
            if holds(&text) { Ok(text) } else { Err(format!("{selector} reads “{text}”")) }
        })
    }

    #[track_caller]
    pub fn expect(&self, selector: &str, part: &str) {
        self.wait(selector, |text| text.contains(part));
    }

    /// The heading alone would not do, since it is there before the page has started.
    #[track_caller]
    pub fn expect_empty(&self) {
        self.expect(".empty h1", "See what happened");
    }

    /// Waits until a JavaScript expression is true.
    #[track_caller]
    pub fn expect_true(&self, expression: &str) {
        eventually(|| if self.run(&format!("return {expression}")) == true { Ok(()) } else { Err(expression.into()) });
    }

    #[track_caller]
    pub fn expect_focus(&self, selector: &str) {
        self.expect_true(&format!("document.activeElement.matches({})", json!(selector)));
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.driver.act_on(selector, "click", json!({}));
    }

    /// The last button, link, label or option whose text starts so. A dialog comes last in the page.
    #[track_caller]
    pub fn press(&self, text: &str) {
        let kinds = "self::button or self::a or self::label or self::option";
        self.click(&format!("(//*[{kinds}][starts-with(normalize-space(), '{text}')])[last()]"));
    }

    #[track_caller]
    pub fn type_in(&self, selector: &str, text: &str) {
        self.driver.act_on(selector, "value", json!({ "text": text }));
    }

    pub fn perform(&self, sources: Value) {
        self.driver.post("/actions", json!({ "actions": sources }));
    }

    fn strokes(&self, strokes: impl Iterator<Item = (&'static str, char)>) {
        let actions: Vec<_> = strokes.map(|(kind, key)| json!({ "type": kind, "value": key })).collect();
        self.perform(json!([{ "type": "key", "id": "keys", "actions": actions }]));
    }

    pub fn keys(&self, keys: impl ToString) {
        self.strokes(keys.to_string().chars().flat_map(|key| [("keyDown", key), ("keyUp", key)]));
    }

    pub fn control(&self, key: char) {
        self.strokes([("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)].into_iter());
    }

    /// A pointer's path from one offset to another, across the middle of an element.
    pub fn drag(&self, selector: &str, kind: &str, from: i32, to: i32) -> Value {
        let element = eventually(|| self.driver.find(selector));
        self.driver.run("arguments[0].scrollIntoView({ block: 'center' })", json!([element]));
        let at = |x| json!({ "type": "pointerMove", "origin": element, "x": x, "y": 0 });
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        json!({
            "type": "pointer", "id": format!("{kind}{from}"), "parameters": { "pointerType": kind },
            "actions": [at(from), down, at((from + to) / 2), at(to), up],
        })
    }

    /// Presses a button that copies, and pastes the result into a box of the test's own.
    pub fn copied_by(&self, selector: &str) -> String {
        self.wait(".notice", |text| text.trim().is_empty());
        self.click(selector);
        self.expect(".notice", "Copied");
        self.run(
            "const box = document.createElement('textarea');
             box.onpaste = (event) => event.stopPropagation();
             (document.querySelector('dialog[open]') ?? document.body).append(box);
             box.focus();",
        );
        self.control('v');
        self.run("const box = document.activeElement; box.remove(); return box.value").as_str().unwrap().into()
    }

    /// Takes the file out of the download folder, once it is whole.
    #[track_caller]
    pub fn downloaded(&self, name: &str) -> Vec<u8> {
        let path = self.driver.folder.path().join(name);
        let bytes =
            eventually(|| std::fs::read(&path).ok().filter(|bytes| !bytes.is_empty()).ok_or(format!("no {name}")));
        std::fs::remove_file(path).unwrap();
        bytes
    }

    #[track_caller]
    pub fn export(&self, item: &str, name: &str) -> Vec<u8> {
        self.click("header .opener");
        self.press(item);
        self.downloaded(name)
    }

    pub fn exported_jobs(&self) -> Vec<Value> {
        let export: Value = serde_json::from_slice(&self.export("Export JSON", "jobscope.json")).unwrap();
        export["jobs"].as_array().unwrap().clone()
    }

    pub fn back(&self) {
        self.driver.post("/back", json!({}));
    }
}
