//! The one lock of a machine's user, for every scope and every program.

use std::{
    fs::{self, File, TryLockError},
    thread,
    time::{Duration, Instant},
};

use tackroom_core::{Error, ErrorKind};

use crate::{
    callbacks::{Callbacks, Progress},
    store::Store,
};

/// Held until dropped. The file is never replaced or removed, since that would end the exclusion.
pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is just starting shares the file for a moment.
        let _ = self.0.unlock();
    }
}

pub fn acquire(store: &Store, callbacks: &Callbacks, patience: Duration) -> Result<Lock, Error> {
    let path = store.own.join("lock");
    let failed = |cause| Error::io(&path, &cause);
    fs::create_dir_all(&store.own).map_err(failed)?;
    let file = File::options().create(true).truncate(false).write(true).open(&path).map_err(failed)?;

    let start = Instant::now();
    let mut has_said = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Lock(file)),
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            Err(TryLockError::WouldBlock) => {}
        }

        if start.elapsed() >= patience {
            let message = format!("another run still holds the lock after {} s", patience.as_secs());
            return Err(Error::new(ErrorKind::Busy, message)
                .with_path(&path)
                .with_hint("let it finish, then run again"));
        }
        if !has_said {
            callbacks.tell(Progress::Waiting);
            has_said = true;
        }
        thread::sleep(Duration::from_millis(10));
    }
}
