//! Starts and stops a plan.

use super::{in_companion, in_worker, side::Side};
use crate::{
    browser,
    protocol::Bytes,
    state::{Action, Activity, Cause, Notice, State},
};
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use gloo_events::EventListener;
use lanebench_model::{
    CodeSummary, Digest, InputChoice, Machine, Request, Run, Runtime, Target, stored::Origin,
};
use lanebench_site::catalogue::Catalogue;
use lanebench_site::editing::Edit;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::BroadcastChannel;
use yew::UseReducerDispatcher;

#[derive(Default)]
pub struct Plan {
    pub in_browser: Vec<Request>,
    /// Left out where there is no companion.
    pub natively: Vec<Request>,
    pub guests: Vec<Bytes>,
    /// Of the guests. Without one, it is the site's own code that runs.
    pub code_digest: Option<Digest>,
    /// What is known of the guests' code, by variant and target.
    pub code: Vec<(String, Target, CodeSummary)>,
    /// For the native side to compile in place of running its own experiments.
    pub edit: Option<Edit>,
    /// The requests are trials, to be counted rather than kept.
    pub is_selftest: bool,
}

pub struct Runner {
    dispatcher: UseReducerDispatcher<State>,
    catalogue: Rc<Catalogue>,
    pub has_companion: bool,
    running: RefCell<Option<AbortHandle>>,
    /// Two tabs that measured at once would spoil both their times.
    tabs: Option<BroadcastChannel>,
}

impl Runner {
    pub fn new(
        dispatcher: UseReducerDispatcher<State>,
        catalogue: Rc<Catalogue>,
        has_companion: bool,
    ) -> Rc<Self> {
        let runner = Rc::new(Self {
            dispatcher,
            catalogue,
            has_companion,
            running: RefCell::default(),
            tabs: BroadcastChannel::new("lanebench").ok(),
        });
        if let Some(tabs) = &runner.tabs {
            let own = Rc::clone(&runner);
            let give_way = move |_: &web_sys::Event| {
                if own.stop() {
                    own.notify("This run was stopped, because another tab started one. What was finished is kept.");
                }
            };
            EventListener::new(tabs, "message", give_way).forget();
        }
        runner
    }

    fn notify(&self, notice: &str) {
        self.dispatcher
            .dispatch(Action::Notify(Notice { cause: Cause::Run, text: notice.to_owned() }));
    }

    fn show(&self, activity: Option<Activity>) {
        // The script that loads new deployments waits for this to go.
        let _ = browser::document()
            .body()
            .map(|body| body.toggle_attribute_with_force("data-measuring", activity.is_some()));
        self.dispatcher.dispatch(Action::Activity(activity));
    }

    /// Returns whether anything was running.
    pub fn stop(&self) -> bool {
        let running = self.running.take().inspect(AbortHandle::abort);
        running.inspect(|_| self.show(None)).is_some()
    }

    pub fn start(self: &Rc<Self>, plan: Plan) {
        self.start_after("Starting", Box::pin(std::future::ready(Some(plan))));
    }

    /// For a plan that takes time to make, which can be stopped like the rest.
    pub fn start_after(self: &Rc<Self>, doing: &str, plan: LocalBoxFuture<'static, Option<Plan>>) {
        self.stop();
        self.dispatcher.dispatch(Action::Withdraw(Cause::Run));
        let _ = self.tabs.as_ref().map(|tabs| tabs.post_message(&JsValue::TRUE));
        self.show(Some(Activity { text: doing.to_owned(), fraction: 0.0 }));
        let own = Rc::clone(self);
        let (work, handle) = abortable(async move {
            let _awake = ScreenAwake::new();
            if let Some(plan) = plan.await {
                own.work(plan).await;
            }
            own.stop();
        });
        self.running.replace(Some(handle));
        spawn_local(async { work.await.unwrap_or_default() });
    }

    async fn work(&self, plan: Plan) {
        let natively = if self.has_companion { plan.natively } else { Vec::new() };
        // The native side takes about half as long.
        let browser_share = if natively.is_empty() {
            1.0
        } else if plan.in_browser.is_empty() {
            0.0
        } else {
            0.67
        };
        let (id, mut tallies, mut edit) = (browser::random_id(), Vec::new(), plan.edit);
        let code_digest = plan.code_digest.or(self.catalogue.code_digest);
        let sides = [
            (Origin::Browser, &plan.in_browser, (0.0, browser_share), "run in this browser"),
            (Origin::Companion, &natively, (browser_share, 1.0), "native run"),
        ];
        for (origin, requests, share, name) in sides.into_iter().filter(|it| !it.1.is_empty()) {
            let (tallies, results) = (plan.is_selftest.then_some(&mut tallies), Runtime::default());
            let mut side = Side {
                origin,
                id: &id,
                code_digest,
                code: &plan.code,
                requests,
                share,
                tallies,
                finished: 0,
                results,
            };
            let mut take = |machine: &Run, events| {
                side.take(machine, events).into_iter().for_each(|it| self.dispatcher.dispatch(it));
            };
            let measured = if origin == Origin::Browser {
                let machine = empty_run();
                let listener = &mut |events| take(&machine, events);
                in_worker::measure(&self.catalogue, requests, &plan.guests, true, listener).await
            } else {
                in_companion::measure(requests, edit.as_ref(), &mut take).await
            };
            if let Some(edit) = &mut edit {
                edit.input_choices.extend(side.results.groups.iter().filter_map(InputChoice::of));
            }
            if let Err(reason) = measured {
                self.notify(&format!("The {name} stopped: {reason}. What was finished is kept."));
            }
        }
    }
}

fn empty_run() -> Run {
    let cores =
        Some(browser::window().navigator().hardware_concurrency() as u32).filter(|&it| it > 0);
    let mut run = Run::new(Machine { cores, ..Machine::default() });
    run.recorded = browser::now_as_text();
    run
}

/// Keeps a phone from dimming, and so from slowing, while it lasts.
struct ScreenAwake {
    _release_on_drop: futures::channel::oneshot::Sender<()>,
}

impl ScreenAwake {
    fn new() -> Self {
        let (_release_on_drop, dropped) = futures::channel::oneshot::channel();
        spawn_local(async {
            if let Some(lock) =
                browser::call(&browser::navigator_part("wakeLock"), "request", &"screen".into())
                    .await
            {
                let _ = dropped.await;
                browser::call(&lock, "release", &JsValue::UNDEFINED).await;
            }
        });
        Self { _release_on_drop }
    }
}
