//! A supervised program has a process group of its own, so a signal that ends us would not reach it.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, Ordering},
};

static TOLD_TO_STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on, SIGTERM, SIGINT and SIGHUP end every supervised program, and its wait returns
/// [`End::Interrupted`](crate::End::Interrupted).
///
/// These signals then no longer end this process. So this is only for a process that exits once its programs have.
pub fn end_children_on_signals() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

        for signal in [SIGTERM, SIGINT, SIGHUP] {
            // Without a handler the signal keeps its usual effect.
            signal_hook::flag::register(signal, Arc::clone(&TOLD_TO_STOP)).ok();
        }
    }
}

pub(crate) fn told_to_stop() -> bool {
    TOLD_TO_STOP.load(Ordering::Relaxed)
}
