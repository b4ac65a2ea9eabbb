//! The cores that a thread may run on. macOS and wasm have no such setting.

#[derive(Clone, Copy)]
pub struct CoreSet([u64; 16]);

#[cfg(target_os = "linux")]
extern "C" {
    fn sched_getaffinity(thread: i32, size: usize, set: *mut [u64; 16]) -> i32;
    fn sched_setaffinity(thread: i32, size: usize, set: *const [u64; 16]) -> i32;
}

#[cfg(windows)]
#[link(name = "kernel32")]
extern "system" {
    fn GetCurrentProcess() -> isize;
    fn GetCurrentThread() -> isize;
    fn GetProcessAffinityMask(process: isize, own: *mut u64, system: *mut u64) -> i32;
    fn SetThreadAffinityMask(thread: isize, mask: u64) -> u64;
}

impl CoreSet {
    pub fn of_core(core: usize) -> Option<Self> {
        let mut words = [0; 16];
        *words.get_mut(core / 64)? = 1 << (core % 64);
        Some(Self(words))
    }

    /// On Windows it is the process's set, which is what a new thread gets.
    pub fn of_current_thread() -> Option<Self> {
        #[cfg_attr(not(any(target_os = "linux", windows)), allow(unused_mut))]
        let mut words = [0; 16];
        #[cfg(target_os = "linux")]
        // SAFETY: `words` has the stated size. A failure leaves it as zeros.
        unsafe {
            sched_getaffinity(0, 128, &mut words)
        };
        #[cfg(windows)]
        // SAFETY: both pointers are valid for a mask. A failure leaves `words` as zeros.
        unsafe {
            GetProcessAffinityMask(GetCurrentProcess(), &mut words[0], &mut 0)
        };
        (words != [0; 16]).then_some(Self(words))
    }

    /// Restricts the current thread to this set.
    pub fn apply(&self) {
        #[cfg(target_os = "linux")]
        // SAFETY: the set has the stated size, and is only read.
        unsafe {
            sched_setaffinity(0, 128, &self.0)
        };
        #[cfg(windows)]
        // SAFETY: it takes no pointer.
        unsafe {
            SetThreadAffinityMask(GetCurrentThread(), self.0[0])
        };
    }

    pub fn list_cores(&self) -> Vec<usize> {
        (0..64 * self.0.len()).filter(|core| self.0[core / 64] >> (core % 64) & 1 == 1).collect()
    }
}
