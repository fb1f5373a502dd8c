//! A fence on every thread of the process, which spares the others a fence of their own.

#[cfg(all(target_os = "linux", not(miri)))]
use rustix::thread::{MembarrierCommand, membarrier};

pub(super) fn can_fence_all() -> bool {
    #[cfg(all(target_os = "linux", not(miri)))]
    return membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok();
    #[cfg(not(all(target_os = "linux", not(miri))))]
    false
}

/// Acts as if every thread of the process had run a sequentially consistent fence.
pub(super) fn fence_all() {
    #[cfg(all(target_os = "linux", not(miri)))]
    if membarrier(MembarrierCommand::PrivateExpedited).is_err() {
        // Other threads are waiting for blocks that cannot be handed on safely.
        std::process::abort();
    }
}
