//! The few marks that charts are made of. All text is escaped here.

use crate::document::escape_html;
use itertools::Itertools;
use lanebench_model::Target;
use std::fmt::Write;

pub const STYLE: &str = include_str!("chart.css");

/// There is no font to measure, so this is a generous mean for 13-pixel text.
const LETTER: f64 = 7.3;
/// How much wider bold text is.
pub const BOLD: f64 = 1.1;
/// Narrower than this, labels go above their marks rather than beside them.
pub const NARROW: f64 = 560.0;

pub fn text_width(text: &str) -> f64 {
    LETTER * text.chars().count() as f64
}

pub fn get_max_width(texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    texts.into_iter().map(|text| text_width(text.as_ref())).fold(0.0, f64::max)
}

pub fn fitted(text: &str, width: f64) -> String {
    if text_width(text) <= width {
        return text.to_owned();
    }
    text.chars().take(((width / LETTER) as usize).saturating_sub(1)).chain(['…']).collect()
}

/// The class that sets `--target` to a target's colour.
pub fn colour_class(target: Option<Target>) -> String {
    format!("target-{}", target.map_or("other", Target::name).replace('.', "-"))
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub struct Scene {
    title: String,
    pub(super) width: f64,
    pub(super) height: f64,
    marks: String,
    /// Laid over the marks once the height is known, so that no mark hides a value.
    data: Vec<(Area, Vec<String>)>,
}

impl Scene {
    pub(super) fn new(title: &str, width: f64) -> Self {
        Self { title: title.to_owned(), width, height: 0.0, marks: String::new(), data: Vec::new() }
    }

    pub(super) fn text(&mut self, x: f64, y: f64, class: &str, text: &str) {
        self.spans(x, y, class, &[("", text)]);
    }

    /// Text in parts, each with a class of its own.
    pub(super) fn spans(&mut self, x: f64, y: f64, class: &str, parts: &[(&str, &str)]) {
        self.marks += &format_text(x, y, class, parts);
    }

    pub(super) fn rectangle(&mut self, area: Area, class: &str) {
        self.marks += &rectangle(area, class);
    }

    fn circle(&mut self, x: f64, y: f64, radius: f64, class: &str) {
        let _ = write!(
            self.marks,
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" class=\"{class}\"/>"
        );
    }

    pub(super) fn line(&mut self, points: &[(f64, f64)], class: &str) {
        let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        let _ = write!(self.marks, "<polyline points=\"{}\" class=\"{class}\"/>", points.join(" "));
    }

    /// An area that shows `lines` on hover and on focus.
    pub(super) fn datum(&mut self, area: Area, lines: Vec<String>) {
        self.data.push((area, lines));
    }

    /// A circle that shows `lines` on hover and on focus.
    pub(super) fn add_point(
        &mut self,
        (x, y): (f64, f64),
        radius: f64,
        class: &str,
        lines: &[String],
    ) {
        self.circle(x, y, radius, class);
        self.datum(Area { x: x - 7.0, y: y - 7.0, width: 14.0, height: 14.0 }, lines.to_vec());
    }

    /// Keys for colours, in rows from `top`. Returns where they end.
    pub(super) fn legend<'a>(
        &mut self,
        top: f64,
        keys: impl Iterator<Item = (String, &'a str)>,
    ) -> f64 {
        let (mut x, mut y) = (0.0, top + 14.0);
        for (class, name) in keys {
            let name = fitted(name, self.width - 34.0);
            // `LETTER` underestimates names such as `hamming@wasm`.
            let wide_count = name.bytes().filter(|byte| b"@mwMW".contains(byte)).count();
            let name_width = text_width(&name) + 4.5 * wide_count as f64;
            if x > 0.0 && x + 34.0 + name_width > self.width {
                (x, y) = (0.0, y + 20.0);
            }
            if class.contains("line") {
                self.line(&[(x, y - 4.0), (x + 24.0, y - 4.0)], &class);
                x += 14.0;
            } else {
                self.circle(x + 6.0, y - 4.0, 5.0, &class);
            }
            self.text(x + 16.0, y, "small", &name);
            x += 32.0 + name_width;
        }
        y + 8.0
    }

    /// For a page that already has [`STYLE`].
    pub fn inline(&self) -> String {
        self.svg(&format!("0 0 {:.0} {:.0}", self.width, self.height), "")
    }

    /// A file that stands alone, with its title, styles and a margin.
    pub fn file(&self) -> String {
        let (width, height) = (self.width + 32.0, self.height + 56.0);
        let title = format_text(0.0, -16.0, "strong", &[("", &fitted(&self.title, self.width))]);
        let paper = rectangle(Area { x: -16.0, y: -40.0, width, height }, "paper");
        self.svg(
            &format!("-16 -40 {width:.0} {height:.0}"),
            &format!("<style>{STYLE}</style>{paper}{title}"),
        )
    }

    fn svg(&self, view: &str, preamble: &str) -> String {
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" viewBox=\"{view}\" role=\"group\" aria-label=\"{}\">\
             {preamble}<g aria-hidden=\"true\">{}</g>",
            escape_html(&self.title),
            self.marks
        );
        for (area, lines) in &self.data {
            let label = escape_html(&lines.join(", "));
            let _ = write!(
                svg,
                "<g class=\"datum\" tabindex=\"0\" role=\"img\" aria-label=\"{label}\">{}{}</g>",
                rectangle(*area, "area"),
                self.tip(*area, lines)
            );
        }
        svg + "</svg>"
    }

    fn tip(&self, area: Area, lines: &[String]) -> String {
        let lines: Vec<_> = lines.iter().map(|line| fitted(line, self.width - 12.0)).collect();
        let (width, height) = (get_max_width(&lines) + 12.0, 17.0 * lines.len() as f64 + 10.0);
        let x = (area.x + (area.width - width) / 2.0).min(self.width - width).max(0.0);
        let y = if area.y > height { area.y - height - 2.0 } else { area.y + area.height + 2.0 };
        let mut texts = (1..).zip(&lines).map(|(number, line)| {
            format_text(x + 8.0, y + 17.0 * f64::from(number), "small", &[("", line)])
        });
        let background = rectangle(Area { x, y, width, height }, "");
        format!("<g class=\"tip\">{background}{}</g>", texts.join(""))
    }
}

fn format_text(x: f64, y: f64, class: &str, parts: &[(&str, &str)]) -> String {
    let spans = parts.iter().map(|&(class, text)| match class {
        "" => escape_html(text),
        _ => format!("<tspan class=\"{class}\">{}</tspan>", escape_html(text)),
    });
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" class=\"{class}\">{}</text>", spans.format(""))
}

fn rectangle(Area { x, y, width, height }: Area, class: &str) -> String {
    let radius = (width.min(height) / 4.0).min(2.5);
    format!(
        "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius:.1}\" class=\"{class}\"/>"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_every_place() {
        let name = "\"><script>";
        let mut scene = Scene::new(name, 400.0);
        scene.text(0.0, 0.0, "", name);
        scene.datum(Area { x: 0.0, y: 0.0, width: 1.0, height: 1.0 }, vec![name.to_owned()]);
        let svg = scene.file();
        assert!(!svg.contains("<script"));
        assert_eq!(svg.matches("&quot;&gt;&lt;script&gt;").count(), 5);
    }

    #[test]
    fn a_legend_key_of_wide_letters_does_not_reach_the_next_key() {
        let mut scene = Scene::new("", 800.0);
        scene.legend(
            0.0,
            ["hamming@wasm", "next"].map(|name| ("line".to_owned(), name)).into_iter(),
        );
        let (_, points) = scene.marks.rsplit_once("points=\"").unwrap();
        let next_x: f64 = points.split(',').next().unwrap().parse().unwrap();
        // The name starts at 30, and is 104 pixels wide in DejaVu Sans.
        assert!(next_x >= 30.0 + 104.0 + 12.0, "{next_x}");
    }

    #[test]
    fn every_target_has_a_colour() {
        assert!(
            Target::ALL
                .iter()
                .all(|target| STYLE.contains(&format!(".{} {{", colour_class(Some(*target)))))
        );
    }
}
