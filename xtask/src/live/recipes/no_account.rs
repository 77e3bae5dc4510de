//! The agents whose turns need an account.

use crate::live::agent::{Agent, Package};

pub const AMP: Agent = Agent {
    id: "amp",
    package: Package::Npm(&["@sourcegraph/amp@0.0.1790142911-g7618fb"]),
    program: "amp",
    ..Agent::USUAL
};

pub const AUGMENT: Agent =
    Agent { id: "augment", package: Package::Npm(&["@augmentcode/auggie@0.36.0"]), program: "auggie", ..Agent::USUAL };
