//! Whether a call touches a file that a path rule is about.

use tackroom_core::plugin::Rule;

use super::files::{Access, Touched};
use crate::rule::Folders;

pub(super) fn is_about(rule: &Rule, touched: &[Touched], folders: Folders<'_>) -> bool {
    // A look at a folder is no work on its files.
    let mut files = touched.iter().filter(|file| file.access != Access::Search && !file.path.is_dir());
    files.any(|file| rule.paths.iter().any(|glob| file.matches(&format!("/{glob}"), folders)))
}
