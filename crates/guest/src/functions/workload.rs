use super::{
    super::{
        buffers::{Buffers, OutOfMemory},
        data::{DataPlan, InputDistribution},
        instance::{Guest, Workload},
        interface::{Offsets, Routine},
    },
    call::{Case, Pools},
    generator::OwnInput,
    json::{Json, JsonObject},
    pool::Setting,
};
use std::{
    hint::black_box,
    panic,
    rc::Rc,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

static IS_QUIET: AtomicBool = AtomicBool::new(false);

pub struct Functions {
    /// The description without its `experiments`.
    module: JsonObject,
    /// The only experiment, without its `cases`.
    experiment: JsonObject,
    cases: Rc<Vec<Case>>,
    own: &'static [OwnInput],
}

impl Functions {
    pub fn new(
        module: JsonObject,
        experiment: JsonObject,
        cases: Vec<Case>,
        own: &'static [OwnInput],
    ) -> Self {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |about| {
            if !IS_QUIET.load(Relaxed) {
                usual(about);
            }
        }));
        Self { module, experiment, cases: Rc::new(cases), own }
    }
}

impl Guest for Functions {
    fn describe(&self) -> String {
        let cases = self.cases.iter().map(|case| {
            let class = case.class.as_deref().map_or(Json::Null, Json::String);
            case.description.with_field("class", class)
        });
        let experiment = self.experiment.with_field("cases", Json::Array(cases.collect()));
        self.module.with_field("experiments", Json::Array(vec![experiment])).serialize()
    }

    fn prepare(
        &self,
        _: usize,
        (size, _): (u32, u32),
        _: &mut Buffers,
    ) -> Result<Box<dyn Workload>, OutOfMemory> {
        let (plan, offsets) = (DataPlan::of(InputDistribution::Random), Offsets::default());
        let setting = Setting { size: size as usize, plan, offsets, own: self.own };
        Ok(Box::new(Prepared {
            cases: Rc::clone(&self.cases),
            setting,
            pools: Vec::new(),
            case: 0,
            observed: None,
            facts: None,
        }))
    }

    fn code(&self, _: usize, case: usize) -> Vec<usize> {
        self.cases.get(case).map(|case| case.address).into_iter().collect()
    }
}

struct Prepared {
    cases: Rc<Vec<Case>>,
    setting: Setting,
    pools: Pools,
    /// The one that was last reset, and what is known of a call of it since.
    case: usize,
    observed: Option<(Vec<u8>, [usize; 2])>,
    facts: Option<Vec<u8>>,
}

impl Prepared {
    fn observed(&mut self) -> &(Vec<u8>, [usize; 2]) {
        let Self { cases, setting, pools, case, observed, .. } = self;
        observed.get_or_insert_with(|| {
            let (report, allocations) = cases[*case].calls.observe(pools, setting);
            (report.bytes, allocations)
        })
    }
}

impl Workload for Prepared {
    fn run(&mut self, routine: Routine, calls: u32, _: &mut Buffers) {
        match routine {
            Routine::Case(case) => {
                self.cases[case as usize].calls.repeat(&mut self.pools, &self.setting, calls);
            }
            _ => {
                let nothing = black_box((|| ()) as fn());
                (0..calls).for_each(|_| nothing());
            }
        }
    }

    fn reset(&mut self, case: usize, _: &mut Buffers) -> usize {
        (self.case, self.observed, self.facts) = (case, None, None);
        self.cases[case].calls.reset(&mut self.pools, &self.setting)
    }

    fn set_offsets(&mut self, offsets: Offsets, _: &mut Buffers) {
        self.setting.offsets = offsets;
        self.pools.iter_mut().for_each(|pool| pool.move_to(offsets));
    }

    fn set_data(&mut self, plan: DataPlan) {
        IS_QUIET.store(plan.is_quiet, Relaxed);
        if (DataPlan { is_quiet: plan.is_quiet, ..self.setting.plan }) != plan {
            self.pools.clear();
        }
        self.setting.plan = plan;
    }

    fn output<'a>(&'a mut self, _: &'a mut Buffers) -> &'a [u8] {
        &self.observed().0
    }

    fn facts(&mut self) -> &[u8] {
        let [count, allocated] = self.observed().1;
        let Self { cases, setting, pools, case, facts, .. } = self;
        facts.get_or_insert_with(|| {
            let (bytes, magnitude, scalars) = cases[*case].calls.facts(pools, setting);
            let numbers =
                [count as f64, allocated as f64, bytes as f64, magnitude].map(f64::to_le_bytes);
            [numbers.concat(), scalars.join(", ").into_bytes()].concat()
        })
    }
}
