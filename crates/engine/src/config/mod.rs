//! Our entries and blocks in a file that we share with the user. This maps bytes to bytes, and knows no disk.

mod editing;
mod entries;
mod lists;
mod task;

pub use editing::{Editing, Finished, refusal};
pub use entries::{Found, handlers, is_alike, is_switched_off, mentions, steps};
pub use task::{Action, Op, Task};
