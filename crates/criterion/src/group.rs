//! How benchmarks are named and declared.

use crate::{
    measurement::{Measurement, WallTime},
    runner::{report_untimeable, run_benchmark},
    Bencher,
};
use std::{any::type_name, fmt::Display};

pub struct Criterion<M: Measurement = WallTime>(M);

impl Default for Criterion {
    fn default() -> Self {
        Self(WallTime)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Throughput {
    Bits(u64),
    Bytes(u64),
    BytesDecimal(u64),
    Elements(u64),
    ElementsAndBytes { elements: u64, bytes: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BenchmarkId {
    function: String,
    parameter: String,
}

impl BenchmarkId {
    pub fn new<S: Into<String>, P: Display>(function: S, parameter: P) -> Self {
        Self { function: function.into(), parameter: parameter.to_string() }
    }

    pub fn from_parameter<P: Display>(parameter: P) -> Self {
        Self::new("", parameter)
    }
}

pub trait IntoBenchmarkId {
    fn into_benchmark_id(self) -> BenchmarkId;
}

impl IntoBenchmarkId for BenchmarkId {
    fn into_benchmark_id(self) -> Self {
        self
    }
}

impl<S: Into<String>> IntoBenchmarkId for S {
    fn into_benchmark_id(self) -> BenchmarkId {
        BenchmarkId::new(self, "")
    }
}

impl<M: Measurement> Criterion<M> {
    pub fn with_measurement<Other: Measurement>(self, measurement: Other) -> Criterion<Other> {
        Criterion(measurement)
    }

    pub fn benchmark_group<S: Into<String>>(&mut self, name: S) -> BenchmarkGroup<'_, M> {
        BenchmarkGroup { measurement: &self.0, name: name.into(), throughput: None }
    }

    pub fn bench_function<F: FnMut(&mut Bencher<'_, M>)>(
        &mut self,
        id: &str,
        body: F,
    ) -> &mut Self {
        self.benchmark_group(id).bench_function("", body);
        self
    }

    pub fn bench_with_input<F, I: ?Sized>(
        &mut self,
        id: BenchmarkId,
        input: &I,
        body: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
    {
        let parameter = BenchmarkId::from_parameter(id.parameter);
        self.benchmark_group(id.function).bench_with_input(parameter, input, body);
        self
    }
}

pub struct BenchmarkGroup<'a, M: Measurement> {
    measurement: &'a M,
    name: String,
    pub(crate) throughput: Option<Throughput>,
}

impl<M: Measurement> BenchmarkGroup<'_, M> {
    pub fn throughput(&mut self, throughput: Throughput) -> &mut Self {
        self.throughput = Some(throughput);
        self
    }

    pub fn bench_function<ID: IntoBenchmarkId, F>(&mut self, id: ID, mut body: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        self.declare_benchmark(&id.into_benchmark_id(), &mut body)
    }

    pub fn bench_with_input<ID: IntoBenchmarkId, F, I: ?Sized>(
        &mut self,
        id: ID,
        input: &I,
        mut body: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
    {
        let mut body = |bencher: &mut Bencher<'_, M>| body(bencher, crate::black_box(input));
        self.declare_benchmark(&id.into_benchmark_id(), &mut body)
    }

    pub fn finish(self) {}

    fn declare_benchmark(
        &mut self,
        id: &BenchmarkId,
        body: &mut dyn FnMut(&mut Bencher<'_, M>),
    ) -> &mut Self {
        let counts = match self.throughput {
            Some(Throughput::Bits(bits)) => [Some(bits / 8), None],
            Some(Throughput::Bytes(bytes) | Throughput::BytesDecimal(bytes)) => [Some(bytes), None],
            Some(Throughput::Elements(elements)) => [None, Some(elements)],
            Some(Throughput::ElementsAndBytes { elements, bytes }) => [Some(bytes), Some(elements)],
            None => [None, None],
        };
        run_benchmark([&self.name, &id.function, &id.parameter], counts, &mut || {
            if type_name::<M>() == type_name::<WallTime>() {
                body(&mut Bencher(self.measurement));
            } else {
                report_untimeable("it has a measurement of its own");
            }
        });
        self
    }
}
