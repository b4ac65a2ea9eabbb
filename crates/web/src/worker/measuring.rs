//! Loads the modules that the page names, and gives each pass fresh instances of them.

use super::{engine, error::WorkerError, host::Browser, instance, tier::TierProbe};
use crate::protocol::{Bytes, Reply, Work, reply};
use gloo_timers::future::sleep;
use lanebench_guest::Routine;
use lanebench_measure::{Event, Host, Module, Sampler, Step};
use lanebench_model::{Author, Description, GroupName, Request, Role, Runtime, RuntimeKind, Time};
use lanebench_site::catalogue::ModuleFile;
use std::{cell::Cell, time::Duration};

/// Results go to the page no more often than this, as drawing them takes the machine's attention.
const REPORT_EVERY: Time = Time::millis(400.0);
const TIME_TO_DRAW: Duration = Duration::from_millis(30);
const LISTEN_EVERY: Time = Time::millis(15.0);

thread_local!(pub static PAUSED: Cell<bool> = const { Cell::new(false) });

pub async fn measure(work: Work) -> Result<(), WorkerError> {
    let probe = TierProbe::new().await?;
    let (host, mut modules) = Browser::load(&work.modules, &work.guests).await?;
    let mut guest_groups = Vec::new();
    for info in modules[host.files.len()..].iter().flat_map(|it| &it.description().experiments) {
        for &size in &info.default_sizes {
            let group = GroupName { experiment: info.name.clone(), size };
            guest_groups.extend((!guest_groups.contains(&group)).then_some(group));
        }
    }
    for mut request in work.requests {
        if request.groups.is_empty() {
            request.groups.clone_from(&guest_groups);
        }
        // Beside a user's site, the built-in module only supplies the reference loops.
        let descriptions = modules.iter().map(Module::description);
        let has_user_code =
            descriptions.clone().any(|description| description.author == Author::User);
        for Description { experiments, .. } in
            descriptions.filter(|it| !has_user_code || it.author == Author::User)
        {
            let mut own = request.clone();
            own.groups.retain(|group| {
                experiments.iter().any(|it| it.name == group.experiment && it.stated_work.is_none())
            });
            own.validate(experiments)?;
        }
        let mut sampler = Sampler::new(&host, modules, &request, None)?;
        let (engine, name) = engine::own();
        let runtime = sampler.runtime(name, RuntimeKind::Browser(engine));
        let (probe, events) =
            ((!request.check_only).then_some(&probe), vec![Event::Runtime(runtime.clone())]);
        let mut reporter =
            Reporter { host: &host, probe, drawn: work.drawn, runtime, events, reported: None };
        let mut listened = host.now();
        loop {
            match sampler.step(&host) {
                Step::Working => {}
                Step::Checkpoint(earlier) => {
                    let modules = host.renew_instances(sampler.into_modules()).await?;
                    sampler = Sampler::new(&host, modules, &request, Some(earlier))?;
                }
                Step::Event(event @ Event::Finished { .. }) => break reporter.take(event).await?,
                Step::Event(event) if event.is_last() => return reporter.take(event).await,
                Step::Event(event) => reporter.take(event).await?,
            }
            if host.now() - listened > LISTEN_EVERY {
                engine::yield_now().await;
                while PAUSED.get() {
                    sampler.restart_replicate();
                    sleep(Duration::from_millis(100)).await;
                }
                listened = host.now();
            }
        }
        modules = sampler.into_modules();
    }
    Ok(())
}

/// Gathers events, and sends them between two visits, where nothing that the page then does can
/// fall inside a round.
struct Reporter<'a> {
    host: &'a Browser,
    probe: Option<&'a TierProbe>,
    drawn: bool,
    runtime: Runtime,
    events: Vec<Event>,
    reported: Option<Time>,
}

impl Reporter<'_> {
    async fn take(&mut self, event: Event) -> Result<(), WorkerError> {
        // A crash goes by itself, as any event before it would clear its case of suspicion.
        if matches!(event, Event::Crashed(_) | Event::Failed(_)) {
            self.host.signal(event);
            return Ok(());
        }
        let is_time = self.reported.is_none_or(|last| self.host.now() - last > REPORT_EVERY);
        let is_due = event.is_last() || (is_time && matches!(event, Event::Group(_)));
        if let Some(probe) = self.probe.filter(|_| is_due && !self.runtime.baseline_tier)
            && probe.is_held_back(self.host, self.runtime.clock_step.unwrap_or_default()).await?
        {
            self.runtime.baseline_tier = true;
            self.events.push(Event::Runtime(self.runtime.clone()));
        }
        self.events.push(event);
        if is_due {
            reply(&Reply::Events(std::mem::take(&mut self.events)));
            if self.drawn {
                sleep(TIME_TO_DRAW).await;
            }
            self.reported = Some(self.host.now());
        }
        Ok(())
    }
}

pub async fn compute(
    files: &[ModuleFile],
    group: &GroupName,
    input: Option<Bytes>,
) -> Result<Bytes, WorkerError> {
    let mut module = instance::load_last_usable(files).await?;
    let experiments = &module.description().experiments;
    let request = Request { groups: vec![group.clone()], ..Request::default() };
    request.validate(experiments)?;
    let index =
        experiments.iter().position(|info| info.name == group.experiment).unwrap_or_default();
    let case = experiments[index].cases.iter().rposition(|case| case.role == Role::Variant);
    module.prepare(index, group.size)?;
    if let Some(Bytes(input)) = input {
        module.write_input(&input.to_vec())?;
    }
    module.run(Routine::Case(case.unwrap_or_default() as u32), 0, 1)?;
    Ok(Bytes(module.output()?[..].into()))
}
