//! The browser's own services: saving, copying, measuring and waiting.

use js_sys::{Array, Promise, Uint8Array};
use leptos::html::ElementType;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, Element, HtmlAnchorElement, KeyboardEvent, ResizeObserver, Url};

pub async fn sleep(millis: i32) {
    let timer = Promise::new(&mut |resolve, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, millis)
    });
    drop(JsFuture::from(timer).await);
}

pub fn blob(parts: &Array, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_blob_sequence_and_options(parts, &options).unwrap_throw()
}

pub fn text_blob(text: &str, media_type: &str) -> Blob {
    // As bytes, it is not recoded to UTF-16 and back.
    blob(&Array::of1(&Uint8Array::from(text.as_bytes())), media_type)
}

pub fn element<T: JsCast>(tag: &str) -> T {
    document().create_element(tag).unwrap_throw().unchecked_into()
}

/// An element of `index.html`.
pub fn find(selector: &str) -> web_sys::HtmlElement {
    document().query_selector(selector).ok().flatten().unwrap_throw().unchecked_into()
}

pub fn save(blob: &Blob, name: &str) {
    let (url, link): (_, HtmlAnchorElement) = (Url::create_object_url_with_blob(blob).unwrap_throw(), element("a"));
    link.set_href(&url);
    link.set_download(name);
    link.click();
    // The download has long begun by then.
    set_timeout(move || _ = Url::revoke_object_url(&url), std::time::Duration::from_secs(60));
}

pub async fn copy(text: &str) -> Result<(), String> {
    if text.is_empty() {
        return Err("There is nothing to copy.".into());
    }
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() {
        return Err("Not copied: the browser allows that only over HTTPS. Select the text and copy it.".into());
    }
    match JsFuture::from(clipboard.write_text(text)).await {
        Ok(_) => Ok(()),
        Err(_) => Err("Not copied: the browser refused. Select the text and copy it.".into()),
    }
}

/// The inner width and height of an element, once it is on the page.
pub fn size_of<E: ElementType<Output: JsCast + Clone + 'static> + 'static>(
    node: NodeRef<E>,
) -> Memo<Option<(u32, u32)>> {
    let size = RwSignal::new(None);
    Effect::new(move || {
        let Some(element) = node.get().map(JsCast::unchecked_into::<Element>) else { return };
        observe(element, size);
    });
    Memo::new(move |_| size.get())
}

fn observe(element: Element, size: RwSignal<Option<(u32, u32)>>) {
    let measured = element.clone();
    let measure = move || {
        _ = size
            .try_set(Some((measured.client_width() as u32, measured.client_height() as u32)).filter(|size| size.0 > 0))
    };
    measure();
    let callback = Closure::<dyn Fn()>::new(measure).into_js_value();
    let observer = ResizeObserver::new(callback.unchecked_ref()).unwrap_throw();
    observer.observe(&element);
    let observer = StoredValue::new_local(observer);
    on_cleanup(move || _ = observer.try_with_value(ResizeObserver::disconnect));
}

pub fn width_of<E: ElementType<Output: JsCast + Clone + 'static> + 'static>(node: NodeRef<E>) -> Memo<Option<u32>> {
    let size = size_of(node);
    Memo::new(move |_| size.get().map(|(width, _)| width))
}

/// Whether an event's target is, or is inside, an element that `selector` matches.
pub fn is_in(event: &web_sys::Event, selector: &str) -> bool {
    closest(event, selector).is_some()
}

pub fn closest(event: &web_sys::Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub const TEXT_FIELDS: &str = "input:not([type=checkbox], [type=radio], [type=file]), textarea, select";

/// Handles single keys while the calling component is shown. `handle` says whether it used the key.
pub fn on_key(handle: impl Fn(&str, &KeyboardEvent) -> bool + 'static) {
    let listener = window_event_listener(leptos::ev::keydown, move |event| {
        let is_taken = event.ctrl_key()
            || event.meta_key()
            || event.alt_key()
            || is_in(&event, TEXT_FIELDS)
            || is_in(&event, "dialog");
        if !is_taken && handle(&event.key(), &event) {
            event.prevent_default();
        }
    });
    on_cleanup(move || listener.remove());
}

/// Moves the focus to the first element that `selector` matches. Returns whether there is one.
pub fn focus(selector: &str) -> bool {
    let Ok(Some(element)) = document().query_selector(selector) else { return false };
    // SVG elements have the same method.
    element.unchecked_into::<web_sys::HtmlElement>().focus().is_ok()
}
