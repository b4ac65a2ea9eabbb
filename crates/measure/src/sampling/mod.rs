mod batch_timer;
mod checker;
mod config;
mod context;
mod group_run;
mod group_samples;
mod layouts;
mod offsets;
mod replicate;
mod resolved_cases;
mod sampler;
mod user_code;
mod values;

pub use sampler::{Sampler, SamplerCheckpoint, Step};
