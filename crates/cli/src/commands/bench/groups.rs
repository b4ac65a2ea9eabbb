//! Maps each criterion ID to an experiment, a size and a variant.

use lanebench_measure::benchmarks::Benchmark;
use lanebench_model::{GroupName, Size};
use std::collections::{HashMap, HashSet};

/// Bounds memory use: a group's processes or instances are all alive at once.
const MAX_VARIANTS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct CaseLocation {
    pub group: GroupName,
    pub variant: String,
}

/// `benchmarks` pairs each benchmark with the name of its bench target.
pub fn locate_cases(benchmarks: &[(&str, &Benchmark)]) -> Vec<CaseLocation> {
    let (mut targets, mut non_numeric_groups) = (HashMap::<_, HashSet<_>>::new(), HashSet::new());
    for (target, Benchmark { id, .. }) in benchmarks {
        targets.entry(&id.group).or_default().insert(target);
        let is_number =
            id.parameter.parse::<u64>().is_ok_and(|number| number.to_string() == id.parameter);
        if !is_number && !id.parameter.is_empty() {
            non_numeric_groups.insert(&id.group);
        }
    }
    let locate_case = |(target, Benchmark { id, .. }): &(&str, &Benchmark)| {
        let size = id.parameter.parse().ok().filter(|_| !non_numeric_groups.contains(&id.group));
        let label = if size.is_some() { "" } else { &id.parameter };
        let variant = [&*id.function, label, &id.group].into_iter().find(|name| !name.is_empty());
        let parts = [
            if targets[&id.group].len() > 1 { target } else { "" },
            &id.group,
            if id.function.is_empty() { "" } else { label },
        ];
        let experiment =
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        CaseLocation {
            group: GroupName { experiment, size: size.map_or(Size::None, Size::Count) },
            variant: variant.unwrap_or("unnamed").to_owned(),
        }
    };
    let mut locations: Vec<_> = benchmarks.iter().map(locate_case).collect();

    // A group has one throughput, and functions that state different ones do different work.
    let mut members = HashMap::<_, Vec<usize>>::new();
    for (index, location) in locations.iter().enumerate() {
        members.entry(location.group.clone()).or_default().push(index);
    }
    let get_throughput = |index: usize| (benchmarks[index].1.bytes, benchmarks[index].1.elements);
    for indices in members.into_values() {
        let mut name_counts = HashMap::new();
        let is_split = indices.len() > MAX_VARIANTS
            || indices.iter().any(|&index| get_throughput(index) != get_throughput(indices[0]));
        for index in indices {
            let CaseLocation { group, variant } = &mut locations[index];
            let count = name_counts.entry(variant.clone()).or_insert(0);
            *count += 1;
            if *count > 1 {
                *variant = format!("{variant} #{count}");
            }
            if is_split {
                group.experiment = format!("{}/{variant}", group.experiment);
            }
        }
    }
    locations
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanebench_measure::benchmarks::Id;

    fn format_locations(ids: &[(&str, &str, u64)]) -> Vec<String> {
        let benchmark = |&(_, id, bytes): &(&str, &str, u64)| {
            let [group, function, parameter] =
                [0, 1, 2].map(|index| id.split('|').nth(index).unwrap_or("").to_owned());
            Benchmark {
                id: Id { group, function, parameter, ..Id::default() },
                bytes: Some(bytes),
                elements: None,
                replay: None,
            }
        };
        let benchmarks: Vec<_> = ids.iter().map(benchmark).collect();
        let pairs: Vec<_> = ids.iter().map(|&(target, ..)| target).zip(&benchmarks).collect();
        locate_cases(&pairs)
            .iter()
            .map(|location| format!("{}: {}", location.group, location.variant))
            .collect()
    }

    #[test]
    fn numbers_are_sizes_unless_the_group_has_other_parameters_too() {
        let ids = ["g|f|10", "h|f|1", "h|f|NaN", "i||7", "j||fast", "alone"].map(|id| ("t", id, 0));
        assert_eq!(
            format_locations(&ids),
            ["g 10: f", "h/1: f", "h/NaN: f", "i 7: i", "j: fast", "alone: alone"]
        );
    }

    #[test]
    fn groups_split_by_throughput_and_target_and_duplicate_names_are_numbered() {
        let ids =
            [("t", "g|a", 1), ("t", "g|b", 2), ("t", "h|a", 1), ("u", "h|a", 1), ("u", "h|a", 1)];
        assert_eq!(format_locations(&ids), ["g/a: a", "g/b: b", "t/h: a", "u/h: a", "u/h: a #2"]);
    }
}
