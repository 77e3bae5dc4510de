//! Fetches several sources side by side.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use tackroom_core::Error;
use tackroom_load::source::{self, Fetched, Git, Request};

/// More would gain little, and forges turn away a client with many connections.
const AT_ONCE: usize = 6;

/// The plugin of each request, in their order. `tell` hears how many are done, first with none.
pub fn all(requests: &[Request], git: &Git, tell: &(dyn Fn(usize) + Sync)) -> Vec<Result<Fetched, Error>> {
    if requests.is_empty() {
        return Vec::new();
    }
    tell(0);

    // Several gits would write over each other's progress, and ask for logins all at once.
    let mut quiet = git.clone();
    quiet.progress = git.progress && requests.len() == 1;

    let results: Vec<_> = requests.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let done = AtomicUsize::new(0);
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(request) = requests.get(index) else { return };
            results[index].get_or_init(|| one(request, &quiet));
            tell(done.fetch_add(1, Ordering::Relaxed) + 1);
        }
    };
    thread::scope(|scope| {
        for _ in 1..requests.len().min(AT_ONCE) {
            scope.spawn(work);
        }
        work();
    });

    let mut results: Vec<_> = results.into_iter().filter_map(OnceLock::into_inner).collect();
    if git.progress && !quiet.progress {
        // What failed may only want a login, which git can now ask for.
        for (result, request) in results.iter_mut().zip(requests).filter(|(result, _)| result.is_err()) {
            *result = one(request, git);
        }
    }
    results
}

fn one(request: &Request, git: &Git) -> Result<Fetched, Error> {
    source::open(request, git)?.plugin(None, git)
}
