//! Where every harness keeps everything, which ones are installed, and which one this process runs inside.
//!
//! Start from a [`Harness`]. Its [`Paths`] come from the same facts that the installer uses, so the two cannot
//! disagree. Nothing here reads the process's environment: the machine is a [`Host`](tackroom_core::Host), and the
//! disk is a [`View`](tackroom_core::View).
//!
//! | Question | Call |
//! |---|---|
//! | Which templates does a harness have? | [`Harness::paths`] |
//! | Where are they for some platform and home? | [`Harness::resolve`], [`resolve_template`] |
//! | Where are they on this machine, overrides and all? | [`Harness::resolve_here`] |
//! | What can it take from a plugin? | [`Harness::support`], [`Harness::events`] |
//! | Is it installed, and at which version? | [`Harness::installation`] |
//! | Which agent started this process? | [`current`] |

mod capabilities;
mod current;
#[doc(hidden)]
pub mod detect;
mod harness;
mod names;
mod overrides;
mod paths;
mod sightings;
mod template;

pub use capabilities::{HookEvent, Support};
pub use current::{Detected, current, from_env, from_project};
pub use detect::Signal;
pub use harness::{Harness, Installation};
#[doc(hidden)]
pub use names::find;
pub use overrides::EnvOverride;
pub use paths::{Entry, PathScope, Paths};
pub use tackroom_core::{Category, Evidence};
pub use template::{ResolveOptions, resolve_template};
