use super::diagram_steps::{self, Row};
use crate::widgets::{button, group, heading};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: String,
}

#[function_component]
pub fn Diagram(Props { name }: &Props) -> Html {
    let position = use_state(|| 0);
    let Some(diagram) = diagram_steps::named(name) else { return Html::default() };
    let (count, step) = (diagram.steps.len(), &diagram.steps[*position]);
    let render_row = |Row { name, lanes }: &Row| {
        let cells = lanes.iter().map(|(text, class)| html! { <td class={*class}>{text}</td> });
        html! { <tr><th scope="row">{*name}</th>{for cells}</tr> }
    };
    let table = html! { <table class="lanes"><tbody>{for step.rows.iter().map(render_row)}</tbody></table> };
    let next = {
        let position = position.clone();
        Callback::from(move |_| position.set((*position + 1) % count))
    };
    let caption =
        html! { <p role="status">{format!("{} of {count}. {}", *position + 1, step.caption)}</p> };
    let label = if *position + 1 < count { "Next step" } else { "Start again" };
    group("diagram", [heading("h3", diagram.title), table, caption, button(label, "", next)])
}
