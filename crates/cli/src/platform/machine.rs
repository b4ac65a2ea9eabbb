//! Describes this machine, and detects CPU emulation.

use lanebench_model::{Machine, Run};
use std::{fs, time::SystemTime};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// An empty run with this machine's description and the current time.
pub fn create_run() -> Run {
    let mut run = Run::new(describe_machine());
    run.recorded = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    run
}

fn describe_machine() -> Machine {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let cpus = system.as_ref().map_or(&[][..], System::cpus);
    let cpu = match cpus.first().map(|cpu| cpu.brand().trim()) {
        _ if is_emulated() => format!("emulated {}", std::env::consts::ARCH),
        Some(brand) if !brand.is_empty() => {
            format!("{brand}{}", CpuInfo::read().format_generation(brand))
        }
        _ => format!("unnamed {} CPU", std::env::consts::ARCH),
    };
    let os = System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.to_owned());
    Machine { os, cpu, cores: Some(cpus.len() as u32).filter(|&cores| cores > 0) }
}

pub fn is_emulated() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        let leaves = [0x8000_0002, 0x8000_0003, 0x8000_0004].map(std::arch::x86_64::__cpuid);
        let brand: Vec<u8> = leaves
            .iter()
            .flat_map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx])
            .flat_map(u32::to_le_bytes)
            .collect();
        ["QEMU TCG", "VirtualApple", "Virtual CPU @"]
            .iter()
            .any(|name| String::from_utf8_lossy(&brand).contains(name))
    }
    #[cfg(not(target_arch = "x86_64"))]
    CpuInfo::read().is_emulated_arm64()
}

/// The text of Linux's `/proc/cpuinfo`, and empty elsewhere.
struct CpuInfo(String);

impl CpuInfo {
    fn read() -> Self {
        Self(fs::read_to_string("/proc/cpuinfo").unwrap_or_default())
    }

    fn get(&self, key: &str) -> Option<&str> {
        let mut fields = self.0.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
    }

    /// Virtual machines often omit the model number from `brand`, so family and model identify the
    /// CPU.
    fn format_generation(&self, brand: &str) -> String {
        match (self.get("cpu family"), self.get("model")) {
            (Some(family), Some(model)) if !brand.contains(char::is_numeric) => {
                format!(" (family {family}, model {model})")
            }
            _ => String::new(),
        }
    }

    /// QEMU reports its host's x64 CPU, or implementer 0 with part 'Q'. The implementer alone is
    /// not enough, because Apple's hypervisor reports 0 for a real CPU.
    #[cfg(any(test, not(target_arch = "x86_64")))]
    fn is_emulated_arm64(&self) -> bool {
        let parse_field =
            |key| u32::from_str_radix(self.get(key)?.trim_start_matches("0x"), 16).ok();
        self.get("vendor_id").is_some()
            || (parse_field("CPU implementer"), parse_field("CPU part"))
                == (Some(0), Some('Q'.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn qemu_is_emulated_and_a_virtual_machine_on_apple_silicon_is_not() {
        let arm64 =
            |implementer, part| format!("CPU implementer\t: {implementer}\nCPU part\t: {part}\n");
        for (description, text, expected) in [
            ("QEMU's own processor", arm64("0x00", "0x051"), true),
            ("QEMU showing its host", "vendor_id\t: AuthenticAMD\n".into(), true),
            ("Apple's hypervisor on an M1", arm64("0x00", "0x000"), false),
            ("Apple's hypervisor on an M3", arm64("0x61", "0x000"), false),
            ("an Apple part with QEMU's number", arm64("0x61", "0x051"), false),
            ("macOS or Windows", String::new(), false),
        ] {
            assert_eq!(CpuInfo(text).is_emulated_arm64(), expected, "{description}");
        }
    }
}
