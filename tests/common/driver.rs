//! One headless browser, driven over WebDriver. `JOBSCOPE_BROWSER=firefox` chooses Firefox.

use serde_json::{Value, json};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub struct Driver {
    process: Child,
    agent: ureq::Agent,
    session: String,
    /// Downloads land here.
    pub folder: TempDir,
}

pub fn is_firefox() -> bool {
    std::env::var("JOBSCOPE_BROWSER").is_ok_and(|name| name == "firefox")
}

/// The first `Ok`. The patience is for a slow machine, and says nothing of speed.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match attempt() {
            Ok(found) => return found,
            Err(why) => assert!(Instant::now() < deadline, "{why}"),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

impl Driver {
    pub fn start(is_dark: bool) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new(if is_firefox() { "geckodriver" } else { "chromedriver" });
        command.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null());
        if is_firefox() {
            command.arg("--websocket-port=0");
        }
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        let mut driver = Self {
            process: command.spawn().unwrap(),
            agent: config.into(),
            session: format!("http://127.0.0.1:{port}/session"),
            folder: tempfile::tempdir().unwrap(),
        };
        eventually(|| TcpStream::connect(("127.0.0.1", port)).map_err(|error| error.to_string()));
        let (downloads, scheme) = (driver.folder.path(), i32::from(!is_dark));
        let mut wanted = json!({ "timeouts": { "script": 900_000 } });
        if is_firefox() {
            wanted["moz:firefoxOptions"] = json!({ "args": ["-headless"], "prefs": {
                "browser.download.folderList": 2, "browser.download.dir": downloads,
                "browser.download.alwaysOpenPanel": false, "browser.download.viewableInternally.enabledTypes": "",
                "layout.css.prefers-color-scheme.content-override": scheme,
            }});
        } else {
            let scheme = format!("--blink-settings=preferredColorScheme={scheme}");
            wanted["goog:chromeOptions"] = json!({
                // Its sandbox does not start as root, which is how containers run it.
                "args": ["--headless", "--no-sandbox", "--disable-dev-shm-usage", scheme],
                "prefs": {
                    "download.default_directory": downloads,
                    "profile.default_content_setting_values.automatic_downloads": 1,
                },
            });
        }
        let session = driver.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        driver.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        driver.post("/window/rect", json!({ "width": 1440, "height": 1040 }));
        driver
    }

    pub fn try_post(&self, path: &str, body: Value) -> Result<Value, String> {
        let mut response = self.agent.post(format!("{}{path}", self.session)).send_json(body).unwrap();
        let value = response.body_mut().read_json::<Value>().unwrap()["value"].take();
        if response.status().is_success() { Ok(value) } else { Err(format!("{path}: {}", value["message"])) }
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.try_post(path, body).unwrap()
    }

    pub fn go(&self, url: &str) {
        self.post("/url", json!({ "url": url }));
    }

    /// Runs the body of an async function, which gets `arguments`.
    #[track_caller]
    pub fn run(&self, body: &str, arguments: Value) -> Value {
        let script = format!("return (async function () {{ {body} }})(...arguments)");
        self.post("/execute/sync", json!({ "script": script, "args": arguments }))
    }

    /// Chooses files in the page's first file input.
    pub fn choose_files(&self, paths: &[std::path::PathBuf]) {
        let paths: Vec<_> = paths.iter().map(|path| path.to_str().unwrap()).collect();
        self.act_on("input[type=file]", "value", json!({ "text": paths.join("\n") }));
    }

    /// A selector is XPath if it starts with a slash or a bracket, and otherwise CSS.
    pub fn find(&self, selector: &str) -> Result<Value, String> {
        let using = if selector.starts_with(['/', '(']) { "xpath" } else { "css selector" };
        self.try_post("/element", json!({ "using": using, "value": selector }))
    }

    /// Waits for the element, and tries again if the page redraws it meanwhile.
    #[track_caller]
    pub fn act_on(&self, selector: &str, action: &str, body: Value) {
        eventually(|| {
            let element = self.find(selector)?;
            let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
            self.try_post(&format!("/element/{id}/{action}"), body.clone())
        });
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        drop((self.agent.delete(&self.session).call(), self.process.kill(), self.process.wait()));
    }
}
