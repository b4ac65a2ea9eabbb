//! What the wavelets and `mandelbrot` draw. A reader's image never leaves the device.

use crate::{
    app::App,
    browser,
    protocol::{BrowserError, Bytes, Command},
    running::{Channel, ChannelError},
    state::Cause,
    widgets::{file_button, group, paragraph, section},
};
use lanebench_model::{GroupName, Size};
use lanebench_site::catalogue::Experiment;
use std::cell::RefCell;
use wasm_bindgen::{Clamped, JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, File, HtmlCanvasElement, ImageBitmap, ImageData};
use yew::prelude::*;

/// An image is scaled down to fit this, so that its pixels can be seen.
const LONGEST_SIDE: f64 = 420.0;

thread_local! {
    /// The reader's image, which outlives the view.
    static CHOSEN: RefCell<Option<File>> = const { RefCell::new(None) };
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub app: App,
    pub experiment: Experiment,
}

#[derive(Debug, thiserror::Error)]
enum PictureError {
    #[error("{file_name} is not an image that this browser can read")]
    NotAnImage { file_name: String },
    #[error(transparent)]
    Worker(#[from] ChannelError),
    #[error(transparent)]
    Browser(#[from] BrowserError),
}

struct Pixels {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

#[function_component]
pub fn Picture(Props { app, experiment }: &Props) -> Html {
    let (before, after) = (use_node_ref(), use_node_ref());
    let file = use_state(|| CHOSEN.with_borrow(Clone::clone));
    CHOSEN.set((*file).clone());
    let canvases = (before.clone(), after.clone());
    let own = app.clone();
    use_effect_with(((*file).clone(), experiment.name.clone()), move |wanted| {
        let (file, name) = wanted.clone();
        wasm_bindgen_futures::spawn_local(async move {
            if let Err(reason) = draw(&own, &name, file, canvases).await {
                own.notify(Cause::Import, format!("The picture could not be drawn: {reason}."));
            }
        });
    });
    let canvas = |node: NodeRef, caption: &'static str| html! { <figure><canvas ref={node} role="img" aria-label={caption}/><figcaption>{caption}</figcaption></figure> };
    if experiment.name == "mandelbrot" {
        return section(
            "The picture",
            [group(
                "pictures",
                [canvas(after, "Brighter points took more steps. The dark ones never escaped.")],
            )],
        );
    }
    let result = if experiment.name == "wavelet-upscale" {
        "Twice the size"
    } else {
        "With 7 of every 64 coefficients"
    };
    let choose = file_button(
        "Use your own image",
        "image/*",
        app.on(move |app, files: Vec<File>| {
            app.withdraw(Cause::Import);
            file.set(files.into_iter().next());
        }),
    );
    section(
        "The picture",
        [
            group("pictures", [canvas(before, "Before"), canvas(after, result)]),
            group("actions", [choose, paragraph("faint", "It stays on your device.")]),
        ],
    )
}

async fn draw(
    app: &App,
    experiment: &str,
    file: Option<File>,
    (before, after): (NodeRef, NodeRef),
) -> Result<(), PictureError> {
    let source = match file {
        _ if experiment == "mandelbrot" => return paint(&after, &fractal(app, 900, 600).await?),
        Some(file) => {
            decode(&file).await.map_err(|_| PictureError::NotAnImage { file_name: file.name() })?
        }
        None => fractal(app, 300, 200).await?,
    };
    paint(&before, &source)?;
    let (planes, scale) = if experiment == "wavelet-upscale" { (4, 2) } else { (3, 1) };
    let input: Vec<u8> = (0..planes)
        .flat_map(|plane| source.rgba.iter().skip(plane).step_by(4))
        .flat_map(|&value| f32::from(value).to_le_bytes())
        .collect();
    let output = compute(
        app,
        experiment,
        Size::Plane(source.width, source.height),
        Some(Bytes(input[..].into())),
    )
    .await?;
    let (values, area) = (output.as_chunks().0, output.len() / 4 / planes);
    let channel = |pixel: usize, plane: usize| {
        // With three planes, the opacity is not transformed.
        let value =
            values.get(plane * area + pixel).map(|&it| f32::from_le_bytes(it).round() as u8);
        value.unwrap_or_else(|| source.rgba[4 * pixel + 3])
    };
    let rgba =
        (0..area).flat_map(|pixel| [0, 1, 2, 3].map(|plane| channel(pixel, plane))).collect();
    paint(&after, &Pixels { width: scale * source.width, height: scale * source.height, rgba })
}

async fn compute(
    app: &App,
    experiment: &str,
    size: Size,
    input: Option<Bytes>,
) -> Result<Vec<u8>, PictureError> {
    let (modules, group) =
        (app.catalogue.modules.clone(), GroupName { experiment: experiment.to_owned(), size });
    Ok(Channel::request_output(&Command::Compute { modules, group, input }).await?.0.to_vec())
}

async fn fractal(app: &App, width: u32, height: u32) -> Result<Pixels, PictureError> {
    let steps = compute(app, "mandelbrot", Size::Plane(width, height), None).await?;
    let colour = |&bytes: &[u8; 4]| match f32::from(i32::from_le_bytes(bytes) as u8) / 64.0 {
        1.0.. => [14, 18, 32, 255],
        share => [
            20.0 + 620.0 * share,
            30.0 + 260.0 * share.sqrt(),
            110.0 + 300.0 * (share.sqrt() - 1.3 * share),
            255.0,
        ]
        .map(|channel| channel as u8),
    };
    Ok(Pixels { width, height, rgba: steps.as_chunks().0.iter().flat_map(colour).collect() })
}

fn context(
    canvas: &HtmlCanvasElement,
    width: u32,
    height: u32,
) -> Result<CanvasRenderingContext2d, JsValue> {
    canvas.set_width(width);
    canvas.set_height(height);
    Ok(canvas.get_context("2d")?.ok_or("this browser cannot draw")?.unchecked_into())
}

async fn decode(file: &File) -> Result<Pixels, JsValue> {
    let image: ImageBitmap = JsFuture::from(browser::window().create_image_bitmap_with_blob(file)?)
        .await?
        .unchecked_into();
    let scale = (LONGEST_SIDE / f64::from(image.width().max(image.height()))).min(1.0);
    let [width, height] =
        [image.width(), image.height()].map(|side| (f64::from(side) * scale).round().max(3.0));
    let context = context(
        browser::document().create_element("canvas")?.unchecked_ref(),
        width as u32,
        height as u32,
    )?;
    context.draw_image_with_image_bitmap_and_dw_and_dh(&image, 0.0, 0.0, width, height)?;
    Ok(Pixels {
        width: width as u32,
        height: height as u32,
        rgba: context.get_image_data(0.0, 0.0, width, height)?.data().0,
    })
}

/// Does nothing once the reader has gone on to another view.
fn paint(node: &NodeRef, &Pixels { width, height, ref rgba }: &Pixels) -> Result<(), PictureError> {
    let Some(canvas) = node.cast::<HtmlCanvasElement>() else { return Ok(()) };
    ImageData::new_with_u8_clamped_array_and_sh(Clamped(rgba), width, height)
        .and_then(|image| context(&canvas, width, height)?.put_image_data(&image, 0.0, 0.0))
        .map_err(|error| BrowserError::from(error).into())
}
