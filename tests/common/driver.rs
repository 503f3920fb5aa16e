//! One headless browser, driven over WebDriver. `JOBSCOPE_BROWSER` chooses its engine.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Chromium,
    Firefox,
    /// Safari's engine, in WebKitGTK's MiniBrowser.
    WebKit,
}

impl Engine {
    pub fn chosen() -> Self {
        match std::env::var("JOBSCOPE_BROWSER").unwrap_or_default().as_str() {
            "" | "chromium" => Self::Chromium,
            "firefox" => Self::Firefox,
            "webkit" => Self::WebKit,
            other => panic!("JOBSCOPE_BROWSER is {other}, but must be chromium, firefox or webkit"),
        }
    }

    fn driver_program(self) -> &'static str {
        match self {
            Self::Chromium => "chromedriver",
            Self::Firefox => "geckodriver",
            Self::WebKit => "WebKitWebDriver",
        }
    }

    fn capabilities(self, downloads: &Path, is_dark: bool) -> Value {
        let scheme = i32::from(!is_dark);
        match self {
            Self::Chromium => {
                let scheme = format!("--blink-settings=preferredColorScheme={scheme}");
                let mut arguments = vec!["--headless", "--disable-dev-shm-usage", &scheme];
                // Its sandbox does not start as root, which is how containers run it.
                if is_root() {
                    arguments.push("--no-sandbox");
                }
                json!({ "goog:chromeOptions": { "args": arguments, "prefs": {
                    "download.default_directory": downloads,
                    "profile.default_content_setting_values.automatic_downloads": 1,
                }}})
            }
            Self::Firefox => json!({ "moz:firefoxOptions": { "args": ["-headless"], "prefs": {
                "browser.download.folderList": 2, "browser.download.dir": downloads,
                "browser.download.alwaysOpenPanel": false, "browser.download.viewableInternally.enabledTypes": "",
                "layout.css.prefers-color-scheme.content-override": scheme,
            }}}),
            // Its driver knows where MiniBrowser is, which takes its settings from the environment.
            Self::WebKit => json!({}),
        }
    }
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().unwrap().stdout == b"0\n"
}

/// A program that ends when this is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// Starts an X server with no monitor, and returns its name for `DISPLAY`.
fn virtual_screen() -> (Process, String) {
    let mut command = Command::new("Xvfb");
    command.args(["-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp"]);
    let mut server = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (server, format!(":{number}"))
}

pub struct Driver {
    /// The driver's program, and any screen that it needs.
    processes: Vec<Process>,
    agent: ureq::Agent,
    session: String,
    /// Downloads land here.
    pub folder: TempDir,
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
        let (engine, mut processes) = (Engine::chosen(), Vec::new());
        let folder = tempfile::tempdir().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new(engine.driver_program());
        command.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null());
        match engine {
            Engine::Chromium => {}
            Engine::Firefox => _ = command.arg("--websocket-port=0"),
            // It has no headless mode. With a screen each, tests don't share a focus or a clipboard.
            Engine::WebKit => {
                let (screen, name) = virtual_screen();
                processes.push(screen);
                let theme = if is_dark { "Adwaita:dark" } else { "Adwaita" };
                command.env("DISPLAY", name).env("GDK_BACKEND", "x11").env("GTK_THEME", theme);
                let downloads = format!("XDG_DOWNLOAD_DIR=\"{}\"\n", folder.path().display());
                std::fs::write(folder.path().join("user-dirs.dirs"), downloads).unwrap();
                command.env("XDG_CONFIG_HOME", folder.path());
            }
        }
        processes.push(Process(command.spawn().unwrap()));
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        let mut driver =
            Self { processes, agent: config.into(), session: format!("http://127.0.0.1:{port}/session"), folder };
        eventually(|| TcpStream::connect(("127.0.0.1", port)).map_err(|error| error.to_string()));
        let mut wanted = engine.capabilities(driver.folder.path(), is_dark);
        wanted["timeouts"] = json!({ "script": 900_000 });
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
        // The browser must close before its driver and its screen do.
        drop(self.agent.delete(&self.session).call());
        self.processes.clear();
    }
}
