//! The features of hooks.

use super::Feature;

/// All of them, in the order of the docs.
pub static ALL: &[&Feature] = &[];
