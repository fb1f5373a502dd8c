//! A fence in two unequal halves: a frequent one that costs nothing, and a rare one that interrupts every thread.

use crate::sync::atomic::Ordering::SeqCst;

/// Orders as a sequentially consistent fence does, against a thread that calls [`fence_all`].
#[inline(always)]
pub(super) fn fence_lightly() {
    if cfg!(any(loom, miri)) { crate::sync::atomic::fence(SeqCst) } else { std::sync::atomic::compiler_fence(SeqCst) }
}

cfg_select! {
    any(loom, miri) => {
        pub(super) fn can_fence_all() -> bool {
            true
        }

        pub(super) fn fence_all() {
            fence_lightly();
        }
    }
    target_os = "linux" => {
        use rustix::thread::{MembarrierCommand, membarrier};

        pub(super) fn can_fence_all() -> bool {
            membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok()
        }

        pub(super) fn fence_all() {
            if membarrier(MembarrierCommand::PrivateExpedited).is_err() {
                // Other threads are waiting for blocks that cannot be handed on safely.
                std::process::abort();
            }
        }
    }
    _ => {
        pub(super) fn can_fence_all() -> bool {
            false
        }

        pub(super) fn fence_all() {
            unreachable!("no block has an owner")
        }
    }
}
