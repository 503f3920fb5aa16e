//! `#open=PATH` loads a file that the site publishes, from the page's own origin and from nowhere else.

use super::client::Client;
use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, RequestInit, RequestMode, Response, Url};

const OPEN_PREFIX: &str = "#open=";

/// Call this before the router starts, since that rewrites the address.
pub fn open_linked_files(client: Client) {
    let open = move || {
        let Some(path) = location().hash().unwrap_or_default().strip_prefix(OPEN_PREFIX).map(String::from) else {
            return;
        };
        spawn_local(async move {
            match fetch(&path).await {
                Ok(file) => _ = client.open(vec![(file.clone(), file.name())]),
                Err(why) => client.fault.set(Some(format!("The linked file was not opened: {why}."))),
            }
        });
    };
    open();
    window_event_listener(leptos::ev::popstate, move |_| open());
}

async fn fetch(path: &str) -> Result<File, String> {
    let url = Url::new_with_base(path, &location().href().unwrap_or_default()).map_err(|_| "its path is not valid")?;
    if !url.protocol().starts_with("http") || Ok(url.origin()) != location().origin() {
        return Err("Jobscope opens files only from the site that serves it".into());
    }
    // This mode also refuses a redirect to another origin.
    let options = RequestInit::new();
    options.set_mode(RequestMode::SameOrigin);
    let failed = |_| "it could not be downloaded";
    let response = JsFuture::from(window().fetch_with_str_and_init(&url.href(), &options)).await.map_err(failed)?;
    let response: Response = response.unchecked_into();
    if !response.ok() {
        return Err(format!("the server answered with status {}", response.status()));
    }
    let body = JsFuture::from(response.blob().map_err(failed)?).await.map_err(failed)?;
    let path = js_sys::decode_uri_component(&url.pathname()).map_or_else(|_| url.pathname(), String::from);
    Ok(File::new_with_blob_sequence(&Array::of1(&body), path.trim_start_matches('/')).map_err(failed)?)
}
