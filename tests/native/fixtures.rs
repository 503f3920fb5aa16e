//! The files in `tests/fixtures`, against the values in its `expected.json`.

use crate::loaded::Loaded;
use serde_json::Value;
use std::path::PathBuf;

pub fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures", name].iter().collect()
}

pub fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

pub fn text(name: &str) -> String {
    String::from_utf8_lossy(&bytes(name)).into()
}

pub fn sample(name: &str) -> String {
    text(&format!("../../public/samples/{name}.txt"))
}

/// In Tokyo's zone, far from any fixture's cluster, so that a time shifted to the browser's zone shows.
pub fn open<'a>(names: impl IntoIterator<Item = &'a str>) -> Loaded {
    let add = |loaded: Loaded, name: &str| loaded.with(name.rsplit('/').next().unwrap(), bytes(name));
    names.into_iter().fold(Loaded::new(|_| 9 * 3600), add)
}

/// An expected `[low, high]` is a range.
fn differences(place: String, actual: &Value, expected: &Value) -> Vec<String> {
    let agrees = match expected {
        Value::Object(keys) => {
            return keys
                .iter()
                .flat_map(|(key, value)| differences(format!("{place}.{key}"), &actual[key], value))
                .collect();
        }
        Value::Array(range) => (range[0].as_f64()..=range[1].as_f64()).contains(&actual.as_f64()),
        _ => actual == expected,
    };
    if agrees { Vec::new() } else { vec![format!("{place} is {actual}, not {expected}")] }
}

#[test]
fn each_case_gives_its_expected_jobs() {
    let cases: Vec<Value> = serde_json::from_str(&text("expected.json")).unwrap();
    let mut faults = Vec::new();
    for case in &cases {
        let loaded = open(case["files"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()));
        let (jobs, name) = (loaded.jobs(), format!("{}/{}", case["group"], case["name"]));
        let by_id: Value = jobs.iter().map(|job| (job["id"].as_str().unwrap().to_owned(), job.clone())).collect();
        faults.extend(differences(name.clone(), &by_id, &case["jobs"]));
        faults.extend(differences(format!("{name} count"), &jobs.len().into(), &case["count"]));
        if let Some(count) = case.get("problems") {
            faults.extend(differences(format!("{name} problems"), &loaded.problems().len().into(), count));
        }
        if let Some(words) = case["private"].as_array() {
            let shown = loaded.hiding().everything();
            let leaked = words.iter().filter(|word| shown.contains(word.as_str().unwrap()));
            faults.extend(leaked.map(|word| format!("{name} shows {word}")));
        }
    }
    assert!(cases.len() > 100 && faults.is_empty(), "{faults:#?}");
}
