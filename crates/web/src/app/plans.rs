//! What to run on this device.

use super::context::App;
use crate::{browser, running::Plan};
use lanebench_model::{GroupName, Request, Settings, Size};
use lanebench_site::catalogue::Experiment;

/// Leaves room, within 10 s, for a slow phone to check and warm up its cases.
pub const LESSON_SECONDS: f64 = 4.5;
pub const MOST_SIZES: usize = 16;

/// A phone leaves out the largest working sets.
pub fn default_groups(experiment: &Experiment) -> Vec<GroupName> {
    let fits = |size: &Size| size.elements() <= 1 << 24 || !browser::is_small_device();
    let sizes = experiment.default_sizes.iter().copied().filter(fits);
    sizes.map(|size| GroupName { experiment: experiment.name.clone(), size }).collect()
}

impl App {
    pub fn can_run(&self, experiment: &Experiment) -> bool {
        experiment.in_browser || self.runner.has_companion
    }

    /// Runs groups here and natively. `seconds` is about what a slow device may spend on rounds.
    pub fn plan(&self, groups: Vec<GroupName>, seconds: f64) -> Plan {
        let can_run = |group: &&GroupName| {
            self.catalogue
                .experiment(&group.experiment)
                .is_some_and(|experiment| experiment.in_browser)
        };
        let here: Vec<_> = groups.iter().filter(can_run).cloned().collect();
        // With a fine clock, rounds stop by themselves well before this.
        let share = seconds / here.len().max(1) as f64;
        let settings = Settings {
            max_seconds: (!browser::is_isolated() || share < 1.0).then_some(share.min(3.0)),
            ..Settings::default()
        };
        let in_browser =
            (!here.is_empty()).then(|| Request { groups: here, settings, ..Request::default() });
        Plan {
            in_browser: in_browser.into_iter().collect(),
            natively: vec![Request { groups, ..Request::default() }],
            ..Plan::default()
        }
    }
}
