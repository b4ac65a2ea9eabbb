//! Handing text to the reader, by the clipboard or a QR code.

use super::elements::{button, group, markup, paragraph};
use crate::browser;
use qrcodegen::{QrCode, QrCodeEcc};
use yew::prelude::*;

#[derive(Clone, Default, PartialEq)]
pub enum Copying {
    #[default]
    NotAsked,
    Copied(&'static str),
    /// There is no clipboard, so the reader copies it by hand.
    ByHand(String),
}

impl Copying {
    pub fn start(state: UseStateSetter<Self>, what: &'static str, text: String) {
        wasm_bindgen_futures::spawn_local(async move {
            state.set(if browser::copy(&text).await {
                Self::Copied(what)
            } else {
                Self::ByHand(text)
            });
        });
    }

    pub fn status(&self) -> Html {
        let content = match self {
            Self::NotAsked => Html::default(),
            Self::Copied(what) => paragraph("good small", &format!("The {what} is copied.")),
            Self::ByHand(text) => {
                let onfocus = |event: FocusEvent| {
                    event.target_unchecked_into::<web_sys::HtmlTextAreaElement>().select();
                };
                html! { <label class="field wide"><span>{"This page may not use the clipboard, so copy it from here"}</span><textarea readonly=true rows="3" value={text.clone()} {onfocus}/></label> }
            }
        };
        html! { <div role="status">{content}</div> }
    }
}

#[derive(Properties, PartialEq)]
pub struct CopyProps {
    pub label: &'static str,
    pub what: &'static str,
    pub text: String,
}

#[function_component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let copying = use_state(Copying::default);
    let setter = copying.setter();
    use_effect_with(props.text.clone(), move |_| setter.set(Copying::NotAsked));
    let (setter, what, text) = (copying.setter(), props.what, props.text.clone());
    let copy = Callback::from(move |_| Copying::start(setter.clone(), what, text.clone()));
    group("", [button(props.label, "", copy), copying.status()])
}

pub fn qr_code(address: &str) -> Html {
    const QUIET: i32 = 4;
    let Ok(code) = QrCode::encode_text(address, QrCodeEcc::Low) else {
        return paragraph("warning", "This address is too long for a QR code.");
    };
    let dark = (0..code.size())
        .flat_map(|y| (0..code.size()).map(move |x| (x, y)))
        .filter(|&(x, y)| code.get_module(x, y));
    let path: String = dark.map(|(x, y)| format!("M{},{}h1v1h-1z", x + QUIET, y + QUIET)).collect();
    let side = code.size() + 2 * QUIET;
    let svg = format!(
        "<svg class=\"qr\" viewBox=\"0 0 {side} {side}\" role=\"img\" aria-label=\"QR code of the address\" shape-rendering=\"crispEdges\">\
         <rect width=\"{side}\" height=\"{side}\" fill=\"#fff\"/><path d=\"{path}\"/></svg>"
    );
    group("address", [markup(svg), paragraph("", address)])
}
