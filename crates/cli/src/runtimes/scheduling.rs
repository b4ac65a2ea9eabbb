//! Runs requests natively and then in each browser, never two at once.

use super::{
    browser::InstalledBrowser,
    native::{self, Libraries, SampledCode},
    supervision::Listener,
};
use crate::{
    args::RuntimeOptions,
    interrupt,
    output::{Progress, terminal},
    platform,
    site::Site,
};
use anyhow::{Context, Result};
use lanebench_measure::Event;
use lanebench_model::{InputChoice, Request, Run, Runtime, Time};
use std::{ops::ControlFlow, time::Duration};

pub struct Runtimes {
    core: Option<usize>,
    call_timeout: Option<Duration>,
    pub(super) browsers: Vec<InstalledBrowser>,
    pub(super) options: RuntimeOptions,
}

/// The code to run. The default is the built-in kernels.
#[derive(Default)]
pub struct Workload<'a> {
    /// The site that browsers load.
    pub site: Site,
    pub libraries: Option<Libraries<'a>>,
}

pub struct Measured {
    /// After a failure, this holds the groups that were finished.
    pub run: Run,
    pub sampled_code: Vec<SampledCode>,
    pub result: Result<()>,
}

impl Runtimes {
    /// Fails before any measurement if a requested browser is not installed.
    pub fn find(options: &RuntimeOptions) -> Result<Self> {
        let mut browsers: Vec<InstalledBrowser> = Vec::new();
        for &browser in &options.browsers {
            if !browsers.iter().any(|installed| installed.get_name() == browser.name()) {
                browsers.push(InstalledBrowser::find(browser)?);
                Site::require_page()?;
            }
        }
        let parse_timeout = |text: String| {
            humantime::parse_duration(&text).with_context(|| {
                format!("LANEBENCH_TIMEOUT is {text:?}, and not a time such as 30s")
            })
        };
        let call_timeout =
            std::env::var("LANEBENCH_TIMEOUT").ok().map(parse_timeout).transpose()?;
        Ok(Self {
            call_timeout,
            core: platform::select_core(options.cpu)?,
            browsers,
            options: options.clone(),
        })
    }

    pub fn has_browsers(&self) -> bool {
        !self.browsers.is_empty()
    }

    /// Runs `requests` in the first browser, or with `is_native` natively, and only forwards the events.
    pub fn stream_events(
        &self,
        workload: &Workload,
        is_native: bool,
        requests: Vec<Request>,
        listener: Listener,
    ) -> Result<()> {
        self.measure_in(
            self.browsers.first().filter(|_| !is_native),
            workload,
            requests,
            &mut Vec::new(),
            listener,
        )
    }

    fn measure_in(
        &self,
        browser: Option<&InstalledBrowser>,
        workload: &Workload,
        mut requests: Vec<Request>,
        sampled_code: &mut Vec<SampledCode>,
        listener: Listener,
    ) -> Result<()> {
        requests.iter_mut().for_each(|request| request.call_timeout = self.call_timeout);
        let pinning = self
            .core
            .map(|core| native::Pinning { core, includes_threads: self.options.cpu.is_some() });
        match browser {
            None => native::measure(
                requests,
                pinning,
                workload.libraries.as_ref(),
                sampled_code,
                listener,
            ),
            Some(browser) => {
                browser.measure(requests, &workload.site, &self.options, None, listener)
            }
        }
    }

    /// The argument of `get_requests` is whether the runtime is a browser. `on_result` receives
    /// each request's results with its duration, or with `None` if it did not finish. An `observer`
    /// replaces the progress bar.
    pub fn measure_each(
        &self,
        workload: &Workload,
        get_requests: impl Fn(bool) -> Vec<Request>,
        sampled_code: &mut Vec<SampledCode>,
        mut observer: Option<Listener>,
        mut on_result: impl FnMut(Runtime, Option<Time>),
    ) -> Result<()> {
        interrupt::install_handler();
        let mut input_choices = Vec::new();
        for browser in std::iter::once(None).chain(self.browsers.iter().map(Some)) {
            let mut requests = get_requests(browser.is_some());
            requests.retain(|request| {
                request.targets.is_empty()
                    || request.targets.iter().any(|target| target.is_wasm() == browser.is_some())
            });
            if requests.is_empty() || interrupt::is_requested() {
                continue;
            }
            for request in &mut requests {
                request.input_choices.extend_from_slice(&input_choices);
            }
            let name = browser.map_or("native", InstalledBrowser::get_name);
            let mut progress = observer.is_none().then(|| Progress::new(name, requests.len()));
            let mut runtime = Runtime::default();
            let listener = &mut |events: Vec<Event>| {
                let flow = observer
                    .as_mut()
                    .map_or(ControlFlow::Continue(()), |observer| observer(events.clone()));
                for event in events {
                    if let Some(progress) = &mut progress {
                        progress.handle_event(&event);
                    }
                    if let Event::Finished { took } = event {
                        input_choices.extend(runtime.groups.iter().filter_map(InputChoice::of));
                        on_result(std::mem::take(&mut runtime), Some(took));
                    }
                    event.apply_to(&mut runtime);
                }
                flow
            };
            let result = self.measure_in(browser, workload, requests, sampled_code, listener);
            if !runtime.groups.is_empty() {
                on_result(runtime, None);
            }
            result?;
        }
        if interrupt::is_requested() {
            terminal::print_note("Stopped. What was finished is kept.");
        }
        Ok(())
    }

    /// Runs one request in every runtime.
    pub fn measure_run(
        &self,
        workload: &Workload,
        request: &Request,
        observer: Option<Listener>,
    ) -> Measured {
        let (mut run, mut sampled_code) = (platform::create_run(), Vec::new());
        run.settings = request.settings.clone();
        let add_runtime = |runtime, _| run.runtimes.push(runtime);
        let result = self.measure_each(
            workload,
            |_| vec![request.clone()],
            &mut sampled_code,
            observer,
            add_runtime,
        );
        run.partial = result.is_err() || interrupt::is_requested();
        Measured { run, sampled_code, result }
    }
}
