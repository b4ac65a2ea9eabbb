use super::{
    Context, Experiment,
    entry::{Entry, TARGETS},
    placement::best_copy,
    view::View,
};
use bytemuck::Pod;
use lanebench_guest::{Buffers, Extent, Layout, OutOfMemory, Routine, Workload};
use lanebench_model::{Absent, Build, CaseInfo, Digest, ExperimentInfo, Size};
use std::{cell::OnceCell, rc::Rc};

const KNOWN_DIGESTS: &str = include_str!("../../digests.tsv");

/// An experiment with its element types hidden.
pub struct AnyExperiment {
    pub info: ExperimentInfo,
    /// Each variant's name and source.
    pub bodies: Vec<(&'static str, &'static str)>,
    pub code: Rc<dyn Code>,
}

pub trait Code {
    fn prepare(
        self: Rc<Self>,
        size: Size,
        buffers: &mut Buffers,
    ) -> Result<Box<dyn Workload>, OutOfMemory>;
    /// The case's function, then any that it reaches only through a pointer.
    fn addresses(&self, case: usize) -> Vec<usize>;
}

/// A kernel's copies, of which one is picked when it is first needed.
struct Copies<I, O: ?Sized> {
    all: Vec<Entry<I, O>>,
    chosen: OnceCell<Entry<I, O>>,
}

impl<I, O: ?Sized> Copies<I, O> {
    fn new(all: Vec<Entry<I, O>>) -> Self {
        Self { all, chosen: OnceCell::new() }
    }

    fn chosen(&self) -> Entry<I, O> {
        *self.chosen.get_or_init(|| {
            let addresses: Vec<_> = self.all.iter().map(|entry| entry.address()).collect();
            self.all[best_copy(&addresses)]
        })
    }
}

struct Case<I, O: ?Sized> {
    kernel: Copies<I, O>,
    helper: Option<Copies<I, O>>,
}

struct Typed<I, O: ?Sized> {
    experiment: Experiment<I, O>,
    cases: Vec<Case<I, O>>,
    empty: Entry<I, O>,
}

impl<I: Pod, O: View + ?Sized + 'static> From<Experiment<I, O>> for AnyExperiment {
    fn from(experiment: Experiment<I, O>) -> Self {
        let mut info = ExperimentInfo {
            summary: experiment.summary.to_owned(),
            hidden: experiment.hidden,
            default_sizes: experiment.default_sizes.to_vec(),
            elements_per_call: experiment.elements_per_call,
            bytes_per_element: experiment.bytes_per_element,
            fixed_alignment: experiment.fixed_alignment,
            nan_payloads: experiment.nan_payloads,
            known_digests: known_digests(experiment.name),
            ..ExperimentInfo::new(experiment.name, experiment.sizes, experiment.output)
        };
        let mut cases = Vec::new();
        for definition in &experiment.variants {
            info.variants.push(definition.name.to_owned());
            info.variants.dedup();
            for &target in TARGETS {
                let variant = definition.name.to_owned();
                match (definition.build)(target) {
                    Some(Ok(copies)) => {
                        let helper =
                            definition.helper.as_ref().and_then(|h| (h.build)(target)?.ok());
                        cases.push(Case {
                            kernel: Copies::new(copies),
                            helper: helper.map(Copies::new),
                        });
                        info.cases.push(CaseInfo {
                            class: None,
                            variant,
                            target,
                            role: definition.role,
                            build: Build::Only,
                        });
                    }
                    Some(Err(reason)) => {
                        info.absent.push(Absent { variant, target, reason: reason.to_owned() });
                    }
                    None => {}
                }
            }
        }
        let bodies = experiment.variants.iter().map(|it| (it.name, it.body)).collect();
        Self { info, bodies, code: Rc::new(Typed { experiment, cases, empty: Entry::empty() }) }
    }
}

fn known_digests(experiment: &str) -> Vec<(Size, Digest)> {
    let row = |line: &str| {
        let (size, digest) = line.strip_prefix(experiment)?.strip_prefix('\t')?.split_once('\t')?;
        Some((size.parse().ok()?, digest.parse().ok()?))
    };
    KNOWN_DIGESTS.lines().filter_map(row).collect()
}

impl<I: Pod, O: View + ?Sized + 'static> Code for Typed<I, O> {
    fn prepare(
        self: Rc<Self>,
        size: Size,
        buffers: &mut Buffers,
    ) -> Result<Box<dyn Workload>, OutOfMemory> {
        let lengths = (self.experiment.layout)(size);
        *buffers = Buffers::new(Layout {
            inputs: [Extent::of::<I>(lengths.input), Extent::default()],
            output: Extent::of::<O::Item>(lengths.output),
            scratch: Extent::of::<f32>(lengths.scratch),
        })?;
        (self.experiment.fill)(bytemuck::cast_slice_mut(buffers.split()[0]), size);
        Ok(Box::new(Prepared { typed: self, size, cursor: 0 }))
    }

    fn addresses(&self, case: usize) -> Vec<usize> {
        let Case { kernel, helper } = &self.cases[case];
        std::iter::once(kernel).chain(helper).map(|copies| copies.chosen().address()).collect()
    }
}

struct Prepared<I, O: ?Sized> {
    typed: Rc<Typed<I, O>>,
    size: Size,
    cursor: usize,
}

impl<I: Pod, O: View + ?Sized> Workload for Prepared<I, O> {
    fn run(&mut self, routine: Routine, calls: u32, buffers: &mut Buffers) {
        let Typed { experiment, cases, empty } = &*self.typed;
        let [input, _, output, scratch] = buffers.split();
        let (input, output) = (bytemuck::cast_slice(input), O::view(output));
        let ((width, height), scratch) = (self.size.shape(), bytemuck::cast_slice_mut(scratch));
        let mut context = Context { width, height, scratch, cursor: self.cursor, helper: *empty };
        match routine {
            Routine::Case(index) => {
                let case = &cases[index as usize];
                context.helper = case.helper.as_ref().map_or(*empty, Copies::chosen);
                case.kernel.chosen().repeat(input, output, &mut context, calls);
                self.cursor = context.cursor;
            }
            Routine::Oracle => (experiment.oracle)(input, output, self.size),
            _ => empty.repeat(input, output, &mut context, calls),
        }
    }

    fn reset(&mut self, _: usize, buffers: &mut Buffers) -> usize {
        buffers.wipe();
        if let ([input, _, output, _], true) = (buffers.split(), self.typed.experiment.in_place) {
            output.copy_from_slice(input);
        }
        self.cursor = 0;
        0
    }
}
