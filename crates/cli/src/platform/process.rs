use process_wrap::std::{ChildWrapper, CommandWrap};
use std::{
    process::{Command, ExitStatus},
    time::{Duration, Instant},
};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// A child in its own process group, so Ctrl-C does not reach it. Dropping this kills the group.
pub struct SupervisedProcess(pub Box<dyn ChildWrapper>);

impl SupervisedProcess {
    pub fn spawn(command: Command) -> std::io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(target_os = "linux")]
        command.wrap(process_wrap::std::PropagateThreadDeath::default());
        #[cfg(windows)]
        {
            let flags = process_wrap::std::CreationFlags(
                windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
            );
            command.wrap(flags).wrap(process_wrap::std::JobObject);
        }
        command.spawn().map(Self)
    }

    /// Returns `None` if the process is still running after `timeout`.
    pub fn wait_with_timeout(&mut self, timeout: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.0.try_wait() {
                Ok(None) if start.elapsed() < timeout => {
                    std::thread::sleep(Duration::from_micros(200));
                }
                status => return status.ok().flatten(),
            }
        }
    }
}

/// Starts a child in this process's group. On Linux it is killed if this thread ends first.
pub fn spawn_dependent(command: Command) -> std::io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(target_os = "linux")]
    command.wrap(process_wrap::std::PropagateThreadDeath::default());
    command.spawn()
}

/// Also removes the IDs of processes that have exited. Polling works on every system, which a
/// resource limit does not.
pub fn sum_resident_bytes(process_ids: &mut Vec<u32>) -> u64 {
    let Some(Ok(mut system)) = (!process_ids.is_empty()).then(System::new) else { return 0 };
    let ids: Vec<_> = process_ids.iter().copied().map(Pid::from_u32).collect();
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&ids), false, memory);
    process_ids.retain(|&id| system.process(Pid::from_u32(id)).is_some());
    system.processes().values().map(|process| process.memory()).sum()
}

pub fn is_root() -> bool {
    #[cfg(unix)]
    // SAFETY: `geteuid` takes no arguments and cannot fail.
    return unsafe { libc::geteuid() } == 0;
    #[cfg(not(unix))]
    return false;
}

impl Drop for SupervisedProcess {
    fn drop(&mut self) {
        // The grace period lets a browser and its X server remove their temporary files.
        #[cfg(unix)]
        if self.0.signal(libc::SIGTERM).is_ok() {
            self.wait_with_timeout(Duration::from_millis(500));
        }
        let _ = self.0.kill();
    }
}
