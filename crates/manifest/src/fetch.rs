//! Fetches several sources side by side, and each repository once.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use tackroom_core::Error;
use tackroom_load::source::{self, Fetched, Git, Place, Request};

/// More would gain little, and forges turn away a client with many connections.
const AT_ONCE: usize = 6;

/// The requests for one repository and ref, by their index.
type Group = Vec<usize>;

/// The plugin of each request, in their order. `tell` hears how many repositories are done, and how many there are.
pub fn all(requests: &[Request], git: &Git, tell: &(dyn Fn(usize, usize) + Sync)) -> Vec<Result<Fetched, Error>> {
    let groups = by_repository(requests);
    let is_remote = |group: &Group| matches!(requests[group[0]].origin().place, Place::Git { .. });
    let total = groups.iter().filter(|group| is_remote(group)).count();
    if total > 0 {
        tell(0, total);
    }

    // Several gits would write over each other's progress, and ask for logins all at once.
    let mut quiet = git.clone();
    quiet.progress = git.progress && total == 1;

    let slots: Vec<OnceLock<Result<Fetched, Error>>> = requests.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let done = AtomicUsize::new(0);
    let work = || {
        while let Some(group) = groups.get(next.fetch_add(1, Ordering::Relaxed)) {
            let members: Vec<&Request> = group.iter().map(|index| &requests[*index]).collect();
            for (index, opened) in group.iter().zip(source::open_together(&members, &quiet)) {
                slots[*index].get_or_init(|| opened?.plugin(None, &quiet));
            }
            if is_remote(group) {
                tell(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..total.min(AT_ONCE) {
            scope.spawn(work);
        }
        work();
    });

    let mut results: Vec<_> = slots.into_iter().filter_map(OnceLock::into_inner).collect();
    if git.progress && !quiet.progress {
        // What failed may only want a login, which git can now ask for.
        for (result, request) in results.iter_mut().zip(requests).filter(|(result, _)| result.is_err()) {
            *result = source::open(request, git).and_then(|opened| opened.plugin(None, git));
        }
    }
    results
}

fn by_repository(requests: &[Request]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        match groups.iter_mut().find(|group| requests[group[0]].origin().place == request.origin().place) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}
