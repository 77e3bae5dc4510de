//! The one lock of a machine's user, for every scope and every program.

use std::{
    fs::{self, File, TryLockError},
    thread,
    time::{Duration, Instant},
};

use tackroom_core::{Error, ErrorKind};

use crate::{job::Job, store::Store};

/// Held until dropped. The file is never replaced or removed, since that would end the exclusion.
pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is just starting shares the file for a moment.
        let _ = self.0.unlock();
    }
}

pub fn acquire(store: &Store, job: &Job, patience: Duration) -> Result<Lock, Error> {
    let path = store.own.join("lock");
    let open = || File::options().create(true).truncate(false).write(true).open(&path);
    let file = open()
        .or_else(|_| fs::create_dir_all(&store.own).and_then(|()| open()))
        .map_err(|cause| Error::io(&path, &cause))?;
    let (start, mut has_said) = (Instant::now(), false);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Lock(file)),
            Err(TryLockError::Error(cause)) => return Err(Error::io(&path, &cause)),
            Err(TryLockError::WouldBlock) if start.elapsed() >= patience => {
                return Err(Error::new(
                    ErrorKind::Busy,
                    format!("another run still holds the lock after {} s", patience.as_secs()),
                )
                .with_path(&path)
                .with_hint("let it finish, then run again"));
            }
            Err(TryLockError::WouldBlock) => {
                if !std::mem::replace(&mut has_said, true) {
                    job.tell(crate::job::Progress::Waiting);
                }
                thread::sleep(Duration::from_millis(10));
            }
        }
    }
}
