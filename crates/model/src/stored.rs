//! A result set as it is stored in a browser.

use crate::{Run, link};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Browser,
    /// Native, on the machine that the browser is on.
    Companion,
    File,
    Link,
    /// Given to `lanebench serve`.
    Served,
    Recorded,
    Published,
}

impl Origin {
    pub fn is_own(self) -> bool {
        matches!(self, Self::Browser | Self::Companion)
    }

    /// It comes with the site, so the user did not import it.
    pub fn is_shipped(self) -> bool {
        matches!(self, Self::Recorded | Self::Published)
    }

    pub fn is_kept(self) -> bool {
        !self.is_shipped() && self != Self::Served
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSet {
    pub name: String,
    pub origin: Origin,
    pub hidden: bool,
    /// The same for all the sets of one link, or of one click.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub sender: String,
    /// The run file, compressed.
    run: String,
}

impl StoredSet {
    pub fn new(name: String, origin: Origin, hidden: bool, sender: String, run: &Run) -> Self {
        Self { name, origin, hidden, sender, run: link::compress(&run.to_json()) }
    }

    pub fn run(&self) -> Option<Run> {
        let mut run = Run::from_json(&link::expand(&self.run).ok()?).ok()?;
        // The first release stored this only in the set.
        run.linked |= self.origin == Origin::Link;
        Some(run)
    }
}
