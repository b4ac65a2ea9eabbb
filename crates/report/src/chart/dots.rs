//! Rows of dots on a logarithmic axis of factors.

use super::{
    scale::{Scale, tidy},
    scene::{NARROW, Scene, colour_class, fitted, get_max_width},
};
use crate::units;
use lanebench_model::Target;

pub struct Strip {
    pub name: String,
    pub dots: Vec<Dot>,
}

pub struct Dot {
    pub factor: f64,
    pub target: Option<Target>,
    pub details: Vec<String>,
}

const RADIUS: f64 = 5.0;

pub fn dots(title: &str, strips: &[Strip], width: f64) -> Scene {
    let mut scene = Scene::new(title, width);
    let all = || strips.iter().flat_map(|strip| &strip.dots);
    let names = get_max_width(strips.iter().map(|strip| &strip.name));
    let left = names.min(if width < NARROW { 0.45 } else { 0.3 } * width) + 12.0;
    let scale = Scale::logarithmic(
        all().map(|dot| dot.factor).chain([1.0, 2.0]),
        1.15,
        (left, width - 12.0),
    );

    let targets =
        Target::ALL.into_iter().filter(|&target| all().any(|dot| dot.target == Some(target)));
    let keys = targets.map(|target| (format!("dot {}", colour_class(Some(target))), target.name()));
    let top = scene.legend(0.0, keys) + 22.0;

    let lanes: Vec<Vec<u32>> = strips.iter().map(|strip| lanes(strip, scale)).collect();
    let height = |lanes: &[u32]| {
        22.0 + RADIUS * f64::from(lanes.iter().copied().max().unwrap_or(0).next_multiple_of(2))
    };
    let bottom = top + lanes.iter().map(|lanes| height(lanes)).sum::<f64>();
    for tick in scale.ticks(48.0).into_iter().filter(|&tick| tick != 1.0).chain([1.0]) {
        scene.line(
            &[(scale.at(tick), top), (scale.at(tick), bottom)],
            if tick == 1.0 { "rule" } else { "grid" },
        );
        scene.text(scale.at(tick), top - 6.0, "small faint middle", &tidy(&units::factor(tick)));
    }
    let mut y = top;
    for (strip, lanes) in strips.iter().zip(&lanes) {
        let middle = y + height(lanes) / 2.0;
        scene.line(&[(left, middle), (width - 12.0, middle)], "grid");
        scene.text(
            left - 10.0,
            middle + 4.0,
            "small end",
            &fitted(&strip.name, 1.12 * (left - 12.0)),
        );
        for (dot, &lane) in strip.dots.iter().zip(lanes) {
            let side = if lane % 2 == 0 { 1.0 } else { -1.0 };
            let centre =
                (scale.at(dot.factor), middle + side * RADIUS * f64::from(lane.div_ceil(2)));
            scene.add_point(
                centre,
                RADIUS,
                &format!("dot {}", colour_class(dot.target)),
                &dot.details,
            );
        }
        y += height(lanes);
    }
    scene.height = bottom + 4.0;
    scene
}

/// Dots that would hide each other are stacked above and below the middle.
fn lanes(strip: &Strip, scale: Scale) -> Vec<u32> {
    let mut stacks = std::collections::HashMap::new();
    let lane = |dot: &Dot| {
        let stack = stacks.entry((scale.at(dot.factor) / RADIUS) as i32);
        *stack.and_modify(|lane| *lane += 1).or_insert(0_u32) % 41
    };
    strip.dots.iter().map(lane).collect()
}
