use serde::Serialize;

/// What a series did.
#[derive(Clone, Copy, Serialize)]
#[serde(into = "&'static str")]
pub enum Kind {
    Wrong,
    Failed,
    Slower,
    Faster,
    /// In the newest runs, and not yet for long enough.
    NewlySlower,
    NewlyFaster,
    /// A step that did not stay.
    Undone,
    Spike,
    Flips,
    Steady,
    TooFewRuns,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong output",
            Self::Failed => "no result",
            Self::NewlySlower => "newly slower",
            Self::NewlyFaster => "newly faster",
            Self::Slower => "slower",
            Self::Faster => "faster",
            Self::Undone => "undone",
            Self::Spike => "spike",
            Self::Flips => "flips",
            Self::Steady => "steady",
            Self::TooFewRuns => "too few runs",
        }
    }
}

impl From<Kind> for &'static str {
    fn from(kind: Kind) -> Self {
        kind.name()
    }
}
