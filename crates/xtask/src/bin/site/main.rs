//! Adds the generated assets to trunk's output, and publishes that as `dist`.

mod arm64;
mod assets;
mod engines;
mod files;
mod lessons;
mod probes;
mod publish;
mod shipped;
mod sources;

fn main() -> anyhow::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("finish") => assets::write_all().and_then(|()| publish::publish_site()),
        Some("arm64") => arm64::record(),
        Some("engines") => engines::record(),
        _ => anyhow::bail!("usage: site finish | site arm64 < LISTINGS | site engines < LISTINGS"),
    }
}
