//! A race has one input, and a wrong answer's message gives its result away. This has many.

use super::{error::WorkerError, instance};
use crate::protocol::{Bytes, Reply, reply};
use lanebench_guest::Routine;
use lanebench_measure::{Module, ModuleError};
use lanebench_model::{Element, GroupName, Size};
use lanebench_site::catalogue::ModuleFile;

/// Lengths keep the timed one's remainder by this, so that an exercise need not have a tail.
const STEP: u64 = 16;

fn random_below(limit: f64) -> u64 {
    (js_sys::Math::random() * limit) as u64
}

/// Of every magnitude, down to 0.
fn random_word() -> [u8; 4] {
    ((random_below(2_f64.powi(32)) >> random_below(40.0).saturating_sub(7)) as u32).to_le_bytes()
}

fn output(
    module: &mut Module,
    (experiment, routine): (usize, Routine),
    input: &[[u8; 4]],
) -> Result<Vec<i32>, ModuleError> {
    module.prepare(experiment, Size::Count(input.len() as u64))?;
    module.write_input(input.as_flattened())?;
    module.compute_digest(routine, Element::Integer)?;
    Ok(module.output()?.as_chunks().0.iter().map(|&it| i32::from_le_bytes(it)).collect())
}

pub async fn verify(
    files: Vec<ModuleFile>,
    group: GroupName,
    guest: Bytes,
) -> Result<(), WorkerError> {
    let mut oracle = instance::load_last_usable(&files).await?;
    let mut guest = instance::load(&guest.0).await?;
    let experiments = &oracle.description().experiments;
    let index = experiments
        .iter()
        .position(|it| it.name == group.experiment)
        .ok_or(WorkerError::UnknownExperiment { name: group.experiment })?;
    reply(&Reply::Events(Vec::new()));

    let (steps, rest) = (group.size.elements() / STEP, group.size.elements() % STEP);
    for steps in [1, 2, 3, 4 + random_below(300.0), steps, steps, steps + 1] {
        let input: Vec<_> = (0..steps * STEP + rest).map(|_| random_word()).collect();
        let input_length = input.len();
        let expected = output(&mut oracle, (index, Routine::Oracle), &input)?;
        let actual = output(&mut guest, (0, Routine::Case(0)), &input)
            .map_err(|source| WorkerError::GuestFailed { input_length, source })?;
        if let Some(index) = actual.iter().zip(&expected).position(|(a, b)| a != b) {
            let element = (expected.len() > 1).then(|| (index, i32::from_le_bytes(input[index])));
            let (actual, expected) = (actual[index], expected[index]);
            return Err(WorkerError::WrongOutput { input_length, element, actual, expected });
        }
    }
    reply(&Reply::Output(Bytes(Default::default())));
    Ok(())
}
