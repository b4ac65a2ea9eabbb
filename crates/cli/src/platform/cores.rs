//! Selects the core for native timing.

use anyhow::{Result, ensure};
use lanebench_criterion::runner::affinity::CoreSet;
use std::{collections::BTreeMap, fs, path::Path};

/// Maps each core that the system reports to a rank, which is higher for a faster kind of core.
type Speeds = BTreeMap<usize, u32>;

/// Returns `None` if the system does not support pinning.
pub fn select_core(requested: Option<usize>) -> Result<Option<usize>> {
    select_from(requested, &list_usable_cores(), &read_speeds())
}

/// Pins the current thread to `core`, and returns a description of that core.
pub fn pin_thread(core: usize) -> Option<String> {
    CoreSet::of_core(core)?.apply();
    Some(format!("core {core} ({})", describe_core_kind(core, &read_speeds())))
}

/// Returns `requested`, or else the last of the fastest cores: the first handles most interrupts.
fn select_from(
    requested: Option<usize>,
    usable: &[usize],
    speeds: &Speeds,
) -> Result<Option<usize>> {
    let Some(requested) = requested else {
        return Ok(usable.iter().copied().max_by_key(|core| speeds.get(core)));
    };
    ensure!(
        !usable.is_empty(),
        "cannot pin to core {requested}, as this system does not support CPU affinity: leave out --cpu"
    );
    let names: Vec<_> = usable.iter().map(ToString::to_string).collect();
    ensure!(
        usable.contains(&requested),
        "core {requested} is not one that this process may use: {}",
        names.join(", ")
    );
    Ok(Some(requested))
}

fn describe_core_kind(core: usize, speeds: &Speeds) -> &'static str {
    match speeds.get(&core) {
        None => "kind unknown",
        Some(speed) if speeds.values().all(|other| other == speed) => "all cores alike",
        Some(speed) if speeds.values().all(|other| other <= speed) => "performance",
        Some(_) => "efficiency",
    }
}

/// The cores that this thread can be pinned to. Empty on macOS, where affinity is only a hint.
fn list_usable_cores() -> Vec<usize> {
    CoreSet::of_current_thread().map_or(Vec::new(), |cores| cores.list_cores())
}

fn read_speeds() -> Speeds {
    #[cfg(windows)]
    return parse_cpu_sets(&query_cpu_sets());
    #[cfg(not(windows))]
    return read_sysfs_speeds(Path::new("/sys/devices"));
}

/// Linux lists Intel's efficiency cores in `cpu_atom`, and has `cpu_capacity` for other vendors.
#[cfg_attr(all(windows, not(test)), expect(dead_code))]
fn read_sysfs_speeds(devices: &Path) -> Speeds {
    let atom_list = fs::read_to_string(devices.join("cpu_atom/cpus")).ok();
    let read_speed = |directory: fs::DirEntry| {
        let core: usize = directory.file_name().to_str()?.strip_prefix("cpu")?.parse().ok()?;
        let contains_core = |range: &str| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            first.parse().is_ok_and(|first| core >= first)
                && last.parse().is_ok_and(|last| core <= last)
        };
        let atom_rank =
            atom_list.as_ref().map(|list| u32::from(!list.trim().split(',').any(contains_core)));
        let capacity =
            || fs::read_to_string(directory.path().join("cpu_capacity")).ok()?.trim().parse().ok();
        Some((core, atom_rank.or_else(capacity).unwrap_or(0)))
    };
    let entries = fs::read_dir(devices.join("system/cpu")).into_iter().flatten().flatten();
    entries.filter_map(read_speed).collect()
}

/// Parses Windows' `SYSTEM_CPU_SET_INFORMATION` records, each of which starts with its size. Cores
/// are numbered within processor groups of 64, and only group 0 is read.
#[cfg(any(windows, test))]
fn parse_cpu_sets(mut records: &[u8]) -> Speeds {
    let mut speeds = Speeds::new();
    while let Some(&size) = records.first_chunk()
        && let Some((record, rest)) = records.split_at_checked(u32::from_le_bytes(size) as usize)
        && !record.is_empty()
    {
        // Type 0, an id, group 0, the core, three other indices, and its `EfficiencyClass`.
        if let [_, _, _, _, 0, 0, 0, 0, _, _, _, _, 0, 0, core, _, _, _, class, ..] = *record {
            speeds.insert(core.into(), class.into());
        }
        records = rest;
    }
    speeds
}

#[cfg(windows)]
fn query_cpu_sets() -> Vec<u8> {
    use std::ptr::null_mut;
    use windows_sys::Win32::System::SystemInformation::GetSystemCpuSetInformation;
    let mut bytes = 0;
    // SAFETY: with a null buffer of length 0, the call writes only the required length to `bytes`.
    unsafe { GetSystemCpuSetInformation(null_mut(), 0, &mut bytes, null_mut(), 0) };
    let mut words = vec![0_u64; bytes.div_ceil(8) as usize];
    // SAFETY: `words` holds at least `bytes` bytes and has the records' 8-byte alignment. If the
    // call fails, it stays zeroed.
    unsafe {
        GetSystemCpuSetInformation(words.as_mut_ptr().cast(), bytes, &mut bytes, null_mut(), 0)
    };
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_cpu_set(size: u8, group: u8, core: u8, class: u8) -> Vec<u8> {
        let mut record = vec![0; size.into()];
        (record[0], record[12], record[14], record[18]) = (size, group, core, class);
        record
    }

    fn read_mock_sysfs(files: &[(&str, &str)]) -> Speeds {
        let devices = tempfile::tempdir().unwrap();
        for directory in ["cpu0", "cpu1", "cpu2", "cpufreq", "../../cpu_atom"] {
            fs::create_dir_all(devices.path().join("system/cpu").join(directory)).unwrap();
        }
        for (name, text) in files {
            fs::write(devices.path().join(name), text).unwrap();
        }
        read_sysfs_speeds(devices.path())
    }

    #[test]
    fn on_windows_the_last_performance_core_is_chosen_and_not_the_last_core() {
        let records = [(32, 0, 0, 1), (40, 0, 1, 1), (32, 0, 2, 0), (32, 0, 3, 0), (32, 1, 3, 1)]
            .map(|(size, group, core, class)| create_cpu_set(size, group, core, class));
        let speeds = parse_cpu_sets(&records.concat());
        assert_eq!(select_from(None, &[0, 1, 2, 3], &speeds).unwrap(), Some(1));
        assert_eq!(
            [describe_core_kind(1, &speeds), describe_core_kind(3, &speeds)],
            ["performance", "efficiency"]
        );
        assert_eq!(describe_core_kind(0, &parse_cpu_sets(&[0; 64])), "kind unknown");
    }

    #[test]
    fn on_linux_the_atom_list_or_capacity_identifies_faster_cores() {
        for (speeds, core, expected_kind) in [
            (read_mock_sysfs(&[("cpu_atom/cpus", "1-2\n")]), 0, "performance"),
            (read_mock_sysfs(&[("system/cpu/cpu1/cpu_capacity", "1024\n")]), 1, "performance"),
            (read_mock_sysfs(&[]), 2, "all cores alike"),
        ] {
            assert_eq!(select_from(None, &[0, 1, 2], &speeds).unwrap(), Some(core));
            assert_eq!(describe_core_kind(core, &speeds), expected_kind);
        }
    }

    #[test]
    fn a_requested_core_is_used_or_rejected() {
        let speeds = Speeds::from([(0, 1), (1, 0)]);
        assert_eq!(select_from(Some(1), &[0, 1], &speeds).unwrap(), Some(1));
        let get_error = |usable| select_from(Some(1), usable, &speeds).unwrap_err().to_string();
        assert!(get_error(&[0]).ends_with("may use: 0"));
        assert!(get_error(&[]).ends_with("leave out --cpu"));
        assert_eq!(select_from(None, &[], &speeds).unwrap(), None);
    }

    #[test]
    fn the_selected_core_can_be_pinned_and_has_a_known_kind() {
        let pinned = select_core(None).unwrap().and_then(pin_thread);
        assert_eq!(pinned.is_none(), cfg!(target_os = "macos"));
        assert!(!pinned.unwrap_or_default().contains("unknown"));
    }
}
