use indicatif::{ProgressBar, ProgressStyle};
use lanebench_measure::Event;

const STEPS: f64 = 1000.0;

/// A progress bar on standard error, cleared on drop. It has no timer, so it redraws only between
/// rounds.
pub struct Progress {
    bar: ProgressBar,
    request_count: usize,
    finished_count: usize,
}

impl Progress {
    pub fn new(runtime: &'static str, request_count: usize) -> Self {
        let style = ProgressStyle::with_template(
            "{prefix:.bold} {bar:24.cyan/dim} {percent:>3}% {wide_msg}",
        );
        let bar = ProgressBar::new(STEPS as u64)
            .with_style(style.expect("the template is valid").progress_chars("━╸─"));
        bar.set_prefix(runtime);
        Self { bar, request_count, finished_count: 0 }
    }

    pub fn handle_event(&mut self, event: &Event) {
        match event {
            Event::Progress { group, fraction } => {
                self.bar.set_position(
                    (STEPS * (self.finished_count as f64 + fraction) / self.request_count as f64)
                        as u64,
                );
                self.bar.set_message(group.to_string());
            }
            Event::Finished { .. } => self.finished_count += 1,
            _ => {}
        }
    }
}
