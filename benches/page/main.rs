//! Times the built site in Chromium, and prints Markdown tables. `scripts/bench` runs it; see `docs/performance.md`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[allow(dead_code, reason = "the browser tests use the rest")]
#[path = "../../tests/common/driver.rs"]
mod driver;
#[allow(dead_code, reason = "the native tests use the rest")]
#[path = "../../tests/common/invent.rs"]
mod invent;
#[path = "../../tests/common/pack.rs"]
mod pack;
#[path = "../../tests/common/site.rs"]
mod site;

mod inputs;

use driver::Driver;
use inputs::{FORMATS, Input};
use jobscope::view::format::with_commas;
use serde_json::{Value, json};
use site::{Site, dist};

struct Bench {
    seed: u64,
    runs: usize,
    product: Site,
    peers: Site,
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let option = |name: &str| arguments.iter().skip_while(|it| *it != name).nth(1).map(|value| value.parse().unwrap());
    let with_probes = |name: &str, bytes: Option<Vec<u8>>| match name {
        "boot.js" => Some([include_bytes!("probe.js"), &bytes?[..]].concat()),
        "worker.js" => Some([include_bytes!("worker-probe.js"), &bytes?[..]].concat()),
        _ => bytes,
    };
    let peers_page = b"<input type=file multiple><script src=peers.js></script>";
    let bench = Bench {
        seed: option("--seed").unwrap_or(1),
        runs: option("--runs").unwrap_or(3) as usize,
        product: Site::serve(dist(), with_probes),
        peers: Site::serve(std::env::var("BENCH_PEERS").unwrap().into(), |_, bytes| bytes.or(Some(peers_page.into()))),
    };
    let parts = [("goals", Bench::goals as fn(&Bench)), ("formats", Bench::formats), ("features", Bench::features)];
    let is_named = |name: &str| arguments.iter().any(|argument| argument == name);
    for (name, run) in parts {
        if is_named(name) || !parts.iter().any(|(name, _)| is_named(name)) {
            run(&bench);
            println!();
        }
    }
}

fn heading(titles: &[&str]) {
    println!("| {} |\n|---|{}", titles.join(" | "), "--:|".repeat(titles.len() - 1));
}

fn median(runs: &[Value], key: &str) -> f64 {
    let mut figures: Vec<_> = runs.iter().filter_map(|run| run.pointer(key)?.as_f64()).collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

impl Bench {
    /// Each run has a new browser, so that none gains from code that an earlier one compiled.
    fn repeat(&self, site: &Site, measure: impl Fn(&Driver) -> Value) -> Vec<Value> {
        let once = |_| {
            let driver = Driver::start(false);
            driver.go(&site.url);
            // A new browser is still busy starting.
            std::thread::sleep(std::time::Duration::from_secs(1));
            measure(&driver)
        };
        (0..self.runs).map(once).collect()
    }

    fn load(driver: &Driver, input: &Input) -> Value {
        driver.choose_files(&input.files);
        let loaded = driver.run("return probe.loaded()", json!([]));
        assert_eq!(loaded["jobs"], input.jobs);
        loaded
    }

    fn peer(&self, input: &Input, name: &str) -> Vec<Value> {
        self.repeat(&self.peers, |driver| {
            driver.choose_files(&input.files);
            driver.run("return peers[arguments[0]]()", json!([name]))
        })
    }

    fn goals(&self) {
        heading(&["Input", "Size", "First rows", "All", "Bare read (times)", "Peer (lead)", "Memory", "Longest task"]);
        let peers = [Some("JavaScript"), Some("DuckDB"), Some("DuckDB"), Some("DuckDB"), None, None];
        for (&(name, count, write), peer) in FORMATS.iter().zip(peers) {
            let input = Input::new(self.seed, count, write);
            let runs = self.repeat(&self.product, |driver| Self::load(driver, &input));
            let (ours, bare) = (median(&runs, "/ms"), median(&self.peer(&input, "read"), "/ms"));
            let lead = peer.map_or(String::new(), |peer| {
                let theirs = median(&self.peer(&input, peer), "/ms");
                format!("{peer} {theirs:.0} ms ({:.1}x)", theirs / ours)
            });
            let (size, memory, task) = (input.megabytes(), median(&runs, "/megabytes"), median(&runs, "/longestTask"));
            let task = if task > 0.0 { format!("{task:.0} ms") } else { "under 50 ms".into() };
            let first = median(&runs, "/firstRows");
            println!(
                "| {name} | {size:.0} MB | {first:.0} ms | {ours:.0} ms | {bare:.0} ms ({:.1}x) | {lead} | {memory:.0} MB | {task} |",
                ours / bare
            );
        }
        let started = self.repeat(&self.product, |driver| driver.run("return probe.started()", json!([])));
        let mut names = self.product.requests.lock().unwrap().clone();
        names.sort();
        names.dedup();
        let bytes: usize = names
            .iter()
            .filter_map(|name| std::fs::read(dist().join(name)).ok())
            .map(|bytes| pack::gzip(&bytes).len())
            .sum();
        let capture = Input::sample();
        let dropped = self.repeat(&self.product, |driver| Self::load(driver, &capture));
        println!(
            "\nDownload: {} kB gzipped. Page drawn: {:.0} ms. Worker ready: {:.0} ms. A sample, from drop to timeline: {:.0} ms.",
            bytes / 1000,
            median(&started, "/page"),
            median(&started, "/worker"),
            median(&dropped, "/ms")
        );
    }

    fn formats(&self) {
        heading(&["Input", "Size", "Load", "Rate", "Memory", "A tenth of it", "Growth in time", "Growth in memory"]);
        for (name, count, write) in FORMATS {
            let [(_, small_ms, small_memory), (size, ms, memory)] = [count / 10, *count].map(|count| {
                let input = Input::new(self.seed, count, *write);
                let runs = self.repeat(&self.product, |driver| Self::load(driver, &input));
                (input.megabytes(), median(&runs, "/ms"), median(&runs, "/megabytes"))
            });
            println!(
                "| {name} | {size:.0} MB | {ms:.0} ms | {:.0} MB/s | {memory:.0} MB | {small_ms:.0} ms | {:.1}x | {:.1}x |",
                size / ms * 1000.0,
                ms / small_ms,
                memory / small_memory
            );
        }
    }

    fn features(&self) {
        let of = |input: &Input, tour: &str| {
            self.repeat(&self.product, |driver| {
                Self::load(driver, input);
                driver.run("return probe.tour(arguments[0])", json!([tour]))
            })
        };
        let table = |columns: &[Vec<Value>], duckdb: &[Value]| {
            for (index, step) in columns[0][0].as_array().unwrap().iter().enumerate() {
                let figure = |runs: &[Value], key| median(runs, &format!("/{index}/{key}"));
                let (name, largest) = (step["name"].as_str().unwrap(), columns.last().unwrap());
                let cells: String = columns.iter().map(|runs| format!(" {:.0} ms |", figure(runs, "first"))).collect();
                let peer = duckdb.first().and_then(|run| run.get(name)).map(|_| median(duckdb, &format!("/{name}")));
                let peer =
                    peer.map(|ms| format!("{ms:.0} ms ({:.1}x)", ms / figure(largest, "answer"))).unwrap_or_default();
                let last = if duckdb.is_empty() { String::new() } else { format!(" {peer} |") };
                println!(
                    "| {name} |{cells} {:.0} ms | {:.0} ms |{last}",
                    figure(largest, "all"),
                    figure(largest, "busy")
                );
            }
        };
        let tables = [300, 100_000, 1_000_000].map(|count| Input::new(self.seed, count, inputs::cluster));
        let (columns, duckdb) = (tables.each_ref().map(|input| of(input, "list")), self.peer(&tables[2], "queries"));
        heading(&["Jobs loaded", "300", "100,000", "1,000,000", "With summary", "Main thread", "DuckDB (lead)"]);
        table(&columns, &duckdb);
        println!();
        let columns = [10, 10_000, 100_000].map(|count| of(&Input::new(self.seed, count, inputs::one_job), "job"));
        heading(&["Captures of one job", "10", "10,000", "100,000", "All drawn", "Main thread"]);
        table(&columns, &[]);
        let others: [(_, _, inputs::Write, _); _] = [
            ("Lines of a log", 3_000_000, inputs::log, "log"),
            ("Logs beside `sacct`", 20_000, inputs::sweep, "sweep"),
            ("Jobs in a chain", 100_000, inputs::chain, "chain"),
        ];
        for (title, count, write, tour) in others {
            println!();
            let columns = [count / 10, count].map(|count| of(&Input::new(self.seed, count, write), tour));
            let [tenth, all] = [count / 10, count].map(|count| with_commas(count as u64));
            heading(&[title, &tenth, &all, "All drawn", "Main thread"]);
            table(&columns, &[]);
        }
    }
}
