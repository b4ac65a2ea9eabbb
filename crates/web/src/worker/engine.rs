//! What kind of engine this is, and what it can run.

use crate::protocol::scope;
use js_sys::{Promise, Uint8Array, WebAssembly};
use lanebench_model::{Engine, Target};
use lanebench_site::catalogue::ModuleFile;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

/// A module of one function that makes a vector, which only an engine with simd128 accepts.
const USES_SIMD128: [u8; 29] = [
    0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253,
    15, 11,
];

/// The files that this engine can run.
pub fn usable(files: &[ModuleFile]) -> Vec<ModuleFile> {
    let has_simd128 = WebAssembly::validate(&Uint8Array::from(&USES_SIMD128[..])).unwrap_or(false);
    files.iter().filter(|file| has_simd128 || file.target != Target::WasmSimd128).cloned().collect()
}

/// With a name such as `Chromium 156`. Browsers that share an engine share a name.
pub fn own() -> (Option<Engine>, String) {
    identify(&scope().navigator().user_agent().unwrap_or_default())
}

fn identify(agent: &str) -> (Option<Engine>, String) {
    use Engine::*;
    let markers = [
        ("Firefox/", Firefox),
        ("Chrome/", Chromium),
        ("Version/", WebKit),
        // Other browsers on iOS use its WebKit, which is numbered as the system is.
        ("iPhone OS ", WebKit),
        ("CPU OS ", WebKit),
        ("AppleWebKit/", WebKit),
    ];
    let found =
        markers.into_iter().find_map(|(marker, it)| Some((it, agent.split_once(marker)?.1)));
    found.map_or((None, "browser".to_owned()), |(engine, rest)| {
        let version =
            rest.split(|letter: char| !letter.is_ascii_digit()).next().unwrap_or_default();
        (Some(engine), format!("{} {version}", engine.name()))
    })
}

/// Lets waiting messages in. A timer would do too, but browsers stretch those to 4 ms or more.
pub async fn yield_now() {
    thread_local!(static CHANNEL: MessageChannel = MessageChannel::new().expect("workers have channels"));
    let woken = Promise::new(&mut |resolve, _| {
        CHANNEL.with(|channel| {
            channel.port1().set_onmessage(Some(&resolve));
            let _ = channel.port2().post_message(&0.into());
        });
    });
    let _ = JsFuture::from(woken).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn browsers_are_named_by_engine() {
        let agents = [
            "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/156.0.0.0 Safari/537.36 Edg/156.0",
            "Mozilla/5.0 (X11; rv:153.0) Gecko/20100101 Firefox/153.0",
            "Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.2 Mobile/15E148 Safari/604.1",
            "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 CriOS/126.0 Mobile/15E148",
        ];
        assert_eq!(
            agents.map(|agent| identify(agent).1),
            ["Chromium 156", "Firefox 153", "WebKit 18", "WebKit 17"]
        );
    }

    #[test]
    fn the_probe_for_simd128_is_valid_only_with_it() {
        use wasmparser::{Validator, WasmFeatures};
        let valid =
            |features| Validator::new_with_features(features).validate_all(&USES_SIMD128).is_ok();
        assert!(valid(WasmFeatures::WASM2) && !valid(WasmFeatures::WASM2 - WasmFeatures::SIMD));
    }
}
