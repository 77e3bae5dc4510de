//! The features that hooks use.

use tackroom_core::{feature::Uses, plugin::Plugin};

pub(super) fn find(_plugin: &Plugin, _uses: &mut Uses) {}
