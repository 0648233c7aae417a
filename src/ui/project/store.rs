//! The one place where the browser stores anything of the user's, and only when asked.

use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Cache, CacheStorage, File, Response};

const CACHE: &str = "unblend-kept-project";
/// It is only a key. Nothing is fetched from it.
pub const NAME: &str = "kept.unblend";

fn storage() -> Result<CacheStorage, JsValue> {
    let storage = window().caches()?;
    if storage.is_undefined() { Err(js_sys::Error::new("storage needs HTTPS").into()) } else { Ok(storage) }
}

async fn cache() -> Result<Cache, JsValue> {
    Ok(JsFuture::from(storage()?.open(CACHE)).await?.unchecked_into())
}

/// A full disk leaves the cache there, but empty.
pub async fn is_kept() -> Result<bool, JsValue> {
    Ok(JsFuture::from(storage()?.match_with_str(NAME)).await?.is_truthy())
}

pub async fn keep(project: &Blob) -> Result<(), JsValue> {
    JsFuture::from(cache().await?.put_with_str(NAME, &Response::new_with_opt_blob(Some(project))?)).await.map(drop)
}

pub async fn kept() -> Result<File, JsValue> {
    let response = JsFuture::from(cache().await?.match_with_str(NAME)).await?.dyn_into::<Response>();
    let blob = JsFuture::from(response.map_err(|_| js_sys::Error::new("no project is kept"))?.blob()?).await?;
    File::new_with_blob_sequence(&js_sys::Array::of1(&blob), NAME)
}

/// Also the choice of theme, which `start.js` keeps under this key.
pub async fn erase() -> Result<(), JsValue> {
    window().local_storage()?.iter().try_for_each(|storage| storage.remove_item("unblend-theme"))?;
    JsFuture::from(storage()?.delete(CACHE)).await.map(drop)
}
