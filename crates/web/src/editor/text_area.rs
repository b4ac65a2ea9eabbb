use crate::widgets::{Language, highlighted, markup};
use lanebench_site::editing::Diagnostic;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

pub struct TextArea<'a> {
    pub text: &'a str,
    pub language: Language,
    pub problems: &'a [Diagnostic],
    /// So that no code lies past the right edge, where a class or a reader who vouches for it would miss it.
    pub wraps: bool,
}

impl TextArea<'_> {
    /// A plain text area, see-through, over the same text in colour.
    pub fn view(self, edit: Callback<String>, run: Callback<()>) -> Html {
        let line = |(line, number): (&str, usize)| {
            let is_wrong = self.problems.iter().any(|it| it.line == Some(number));
            format!(
                "<span class=\"line{}\">{}</span>",
                if is_wrong { " wrong" } else { "" },
                highlighted(line, self.language)
            )
        };
        let lines: String = self.text.split('\n').zip(1..).map(line).collect();
        let coloured = markup(format!("<pre class=\"code\" aria-hidden=\"true\">{lines}</pre>"));
        let oninput = edit.reform(|event: InputEvent| {
            event.target_unchecked_into::<HtmlTextAreaElement>().value()
        });
        let onkeydown = move |key: KeyboardEvent| {
            if key.key() == "Enter" && (key.ctrl_key() || key.meta_key()) {
                key.prevent_default();
                run.emit(());
            }
        };
        let label = if self.language == Language::Rust {
            "Your loops, in Rust"
        } else {
            "Your function, in WebAssembly text"
        };
        let (class, wrap) = if self.wraps { ("editor wraps", "soft") } else { ("editor", "off") };
        html! {
            <div {class}><div>
                <div>{coloured}</div>
                <textarea aria-label={label} spellcheck="false" autocapitalize="off" {wrap} value={self.text.to_owned()} {oninput} {onkeydown}/>
            </div></div>
        }
    }
}
