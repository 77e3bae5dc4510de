//! The vocabulary of tackroom: what a harness crate needs in order to describe one coding agent.
//!
//! A harness implements [`Backend`] and calls [`register!`]. It states facts ([`Info`]), says where each surface goes
//! and in which [`dialect`] ([`Layout`]), and reads its own trust state ([`Gate`]). Nothing here does I/O: the machine
//! is a [`Host`] value and the disk is a read-only [`View`].

#[macro_use]
mod facts;

mod backend;
#[doc(hidden)]
pub mod body;
#[doc(hidden)]
pub mod carried;
mod context;
pub mod dialect;
pub mod digest;
mod error;
pub mod family;
#[doc(hidden)]
pub mod feature;
mod gate;
mod holdings;
mod host;
mod info;
pub mod layout;
mod location;
pub mod permission;
#[doc(hidden)]
pub mod plugin;
pub mod protocol;
mod surface;

pub use backend::{Backend, Category, backend, backends};
pub use context::{Context, EmptyView, Label, View};
pub use error::{Error, ErrorKind};
pub use gate::{Gate, GateKind, Placed};
pub use holdings::{HeldPlugin, Holdings, LeftBehind, Secret};
pub use host::{Host, Platform, Scope};
pub use info::{Evidence, Info, Marker, Version};
pub use layout::{Layout, Skip};
pub use location::{Empty, Location, Override, Root};
pub use surface::Surface;

#[doc(hidden)]
pub use {backend::Registration, inventory};

/// Everything that a harness crate uses.
pub mod prelude {
    pub use serde_json::{Map, Value, json};

    pub use crate::{
        Backend, Category, Context, Empty, Evidence, Gate, GateKind, HeldPlugin, Holdings, Info, Layout, Location,
        Marker, Override, Placed, Platform, Root, Skip, Surface, Version,
        dialect::*,
        layout::*,
        permission::{Effect, Permission},
        protocol::*,
        register,
    };
}
