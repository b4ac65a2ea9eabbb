//! What a component needs from the server.

use crate::{
    app::App,
    browser::{self, FetchError},
};
use serde::de::DeserializeOwned;
use std::rc::Rc;
use yew::prelude::*;

#[derive(Clone, Debug, thiserror::Error)]
#[error("This could not be loaded: {0}.")]
pub struct AssetError(Rc<FetchError>);

/// A file of the site: `None` while it loads.
#[hook]
pub fn use_asset<T: DeserializeOwned + 'static>(path: String) -> Option<Result<Rc<T>, AssetError>> {
    let loaded = use_state(|| None);
    let setter = loaded.setter();
    use_effect_with(path.clone(), move |path| {
        let path = path.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let result = browser::fetch_json(&path, None).await;
            let result = result.map(Rc::new).map_err(|error| AssetError(Rc::new(error)));
            setter.set(Some((path, result)));
        });
    });
    (*loaded).clone().filter(|(own, _)| *own == path).map(|(_, result)| result)
}

/// Calls `tick` now and then every `seconds`, for as long as `key` is the same. Never while this
/// page measures.
#[hook]
pub fn use_polling<F: Future<Output = ()> + 'static>(
    app: &App,
    key: String,
    seconds: u64,
    tick: impl Fn() -> F + 'static,
) {
    use_effect_with((key, app.is_running()), move |&(_, running)| {
        let (polling, handle) = futures::future::abortable(async move {
            loop {
                tick().await;
                gloo_timers::future::sleep(std::time::Duration::from_secs(seconds)).await;
            }
        });
        if !running {
            wasm_bindgen_futures::spawn_local(async { polling.await.unwrap_or_default() });
        }
        move || handle.abort()
    });
}
