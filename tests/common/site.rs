//! Serves a folder under a sub-path with no special headers, as GitHub Pages does.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use tiny_http::{Header, Response, Server};

const BASE: &str = "/some/project/";

pub struct Site {
    pub url: String,
    /// The name of each file asked for.
    pub requests: Arc<Mutex<Vec<String>>>,
}

pub fn dist() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "dist"].iter().collect()
}

impl Site {
    /// `alter` gets each file's name and bytes, and returns what is served. `None` is a missing file.
    pub fn serve(root: PathBuf, alter: impl Fn(&str, Option<Vec<u8>>) -> Option<Vec<u8>> + Send + 'static) -> Self {
        let (server, requests) = (Server::http("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let site = Self { url: format!("http://{}{BASE}", server.server_addr()), requests: requests.clone() };
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let path = request.url().split('?').next().unwrap();
                let name = Some(path.trim_start_matches(BASE)).filter(|name| !name.is_empty()).unwrap_or("index.html");
                requests.lock().unwrap().push(name.to_owned());
                let bytes = alter(name, path.starts_with(BASE).then(|| std::fs::read(root.join(name)).ok()).flatten());
                let media_type = match name.rsplit('.').next().unwrap() {
                    "wasm" => "application/wasm".into(),
                    "js" => "text/javascript".into(),
                    other => format!("text/{other}"),
                };
                let response = Response::from_data(bytes.as_deref().unwrap_or_default())
                    .with_status_code(if bytes.is_some() { 200 } else { 404 })
                    .with_header(Header::from_bytes("Content-Type", media_type).unwrap());
                drop(request.respond(response));
            }
        });
        site
    }
}
