//! Groups another tool's flat rows into runtimes.

use indexmap::IndexMap;
use lanebench_model::{Case, Group, Runtime, RuntimeKind};

/// Each row is a runtime, an experiment and a size, with its case. All keep their first order.
pub fn group_imported_cases(rows: impl IntoIterator<Item = ([String; 3], Case)>) -> Vec<Runtime> {
    let mut runtimes = IndexMap::<_, IndexMap<_, Group>>::new();
    for ([runtime, experiment, size], case) in rows {
        let group = runtimes.entry(runtime).or_default().entry((experiment, size));
        group
            .or_insert_with_key(|(experiment, size)| Group::new(experiment, size.clone()))
            .cases
            .push(case);
    }
    let create_runtime = |(name, groups): (_, IndexMap<_, _>)| {
        let groups = groups.into_values().collect();
        Runtime { name, kind: RuntimeKind::Imported, groups, ..Runtime::default() }
    };
    runtimes.into_iter().map(create_runtime).collect()
}
