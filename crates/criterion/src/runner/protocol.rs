//! The messages between a benchmark executable and its host.
//!
//! A native executable writes [`Notice`]s to standard output, one line each, and reads [`Request`]s from
//! standard input. A wasm module calls [`IMPORT`], and during that call its host calls [`EXPORT`].

use std::fmt;

/// Takes a request, the routine's address and a count. Returns an `f64`.
pub const EXPORT: &str = "lanebench_request";
/// Takes a notice, its text and its number. Returns the reply.
pub const IMPORT: (&str, &str) = ("lanebench", "notice");
/// Starts each line of the protocol. Any other line was printed by user code.
pub const LINE_PREFIX: &str = "\x1elanebench ";
/// The environment variable that holds a [`Plan`]. Without it, the executable lists its benchmarks.
pub const PLAN_VARIABLE: &str = "LANEBENCH_PLAN";
/// The environment variable that holds the core on which each batch starts.
pub const CORE_VARIABLE: &str = "LANEBENCH_CORE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Request {
    /// Calls the routine `count` times. Returns the elapsed nanoseconds, or [`NOT_REPORTED`] if the
    /// host must time the call.
    Run,
    /// As `Run`, for a loop with no routine in it.
    RunEmpty,
    /// Creates the inputs for `count` calls. Returns the maximum `count`, or 0 if calls need no inputs.
    Refill,
    /// Returns the address of the routine's repeat loop.
    CodeAddress,
    /// Native only. As `Run`, while the program counter is sampled.
    Profile,
    /// Native only. Returns the sampled addresses as text.
    TakeSamples,
    /// Native only. Replies to the pending notice: `count` is 1 for yes.
    Reply,
}

impl Request {
    pub const ALL: [Self; 7] = [
        Self::Run,
        Self::RunEmpty,
        Self::Refill,
        Self::CodeAddress,
        Self::Profile,
        Self::TakeSamples,
        Self::Reply,
    ];
}

pub const NOT_REPORTED: f64 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Notice {
    /// `main` has reached a target of `criterion_group!`. The text is its path.
    Function,
    /// `main` has reached a benchmark. The text is its group, function, parameter, bytes and
    /// elements, separated by NUL. While listing, the reply says whether to run it.
    Benchmark,
    /// The routine has been called once. The number is its address, valid until the reply.
    Routine,
    /// The text is the reason why the benchmark cannot be timed.
    Untimeable,
    /// The text is the panic message.
    Panic,
    /// Native only. The text is the result of a request.
    Response,
}

impl Notice {
    pub const ALL: [Self; 6] = [
        Self::Function,
        Self::Benchmark,
        Self::Routine,
        Self::Untimeable,
        Self::Panic,
        Self::Response,
    ];

    /// With a plan, a process needs no round trip until it has reached its benchmark.
    pub fn expects_reply(self, has_plan: bool) -> bool {
        self == Self::Routine || (!has_plan && self != Self::Response)
    }
}

/// Identifies a function by its path, or a benchmark by that, its group, function and parameter.
pub fn hash_name(parts: &[&str]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// The path through `main` to one benchmark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// Bytes to allocate first, which varies the layout of the heap.
    pub heap_padding: u64,
    /// The [`hash_name`] of the benchmark to serve.
    pub benchmark: u64,
    /// The hashes of the functions to run, and of the earlier benchmarks to call once.
    pub prerequisites: Vec<u64>,
}

impl Plan {
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split(' ').map(|number| u64::from_str_radix(number, 16).ok());
        Some(Self {
            heap_padding: numbers.next()??,
            benchmark: numbers.next()??,
            prerequisites: numbers.collect::<Option<_>>()?,
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x} {:x}", self.heap_padding, self.benchmark)?;
        self.prerequisites.iter().try_for_each(|hash| write!(f, " {hash:x}"))
    }
}

pub fn encode_notice(notice: Notice, text: &str) -> String {
    // The first line break ends any line that user code has left open.
    format!("\n{LINE_PREFIX}{} {}\n", notice as u32, text.replace('\n', " "))
}

/// `None` for a line that user code printed.
pub fn decode_notice(line: &str) -> Option<(Notice, &str)> {
    let (index, text) = line.strip_prefix(LINE_PREFIX)?.strip_suffix('\n')?.split_once(' ')?;
    Some((*Notice::ALL.get(index.parse::<usize>().ok()?)?, text))
}

pub fn encode_request(request: Request, count: u32) -> [u8; 5] {
    let [a, b, c, d] = count.to_le_bytes();
    [request as u8, a, b, c, d]
}

pub fn decode_request([index, count @ ..]: [u8; 5]) -> Option<(Request, u32)> {
    Some((*Request::ALL.get(usize::from(index))?, u32::from_le_bytes(count)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_notice_is_decoded_after_any_unterminated_output(output in "[^\u{1e}]*", notice in select(&Notice::ALL[..]), text in "[^\n]*") {
            let stream = output + &encode_notice(notice, &text);
            let decoded: Vec<_> = stream.split_inclusive('\n').filter_map(decode_notice).collect();
            prop_assert_eq!(decoded, [(notice, &*text)]);
        }

        #[test]
        fn plans_and_requests_round_trip(heap_padding: u64, benchmark: u64, prerequisites: Vec<u64>, request in select(&Request::ALL[..]), count: u32) {
            let plan = Plan { heap_padding, benchmark, prerequisites };
            prop_assert_eq!(Plan::parse(&plan.to_string()), Some(plan));
            prop_assert_eq!(decode_request(encode_request(request, count)), Some((request, count)));
        }
    }
}
