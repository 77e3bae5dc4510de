//! Whether a harness can be served at all: its overrides and its version.

use tackroom_core::{Context, Empty, Error, ErrorKind, Gate, GateKind, Info, Scope, Surface};
use tackroom_registry::detect;

/// Refuses a variable that is set to nothing, where the harness would then use the working folder. May give a warning.
pub fn check_overrides(info: &Info, cx: &Context<'_>, has_status_line: bool) -> Result<Option<Error>, Error> {
    let mut warning = None;
    for variable in info.roots.iter().flat_map(|root| root.moved_by) {
        let is_empty = cx.host.raw_var(variable.name).is_some() && cx.host.var(variable.name).is_none();
        if !is_empty || variable.empty == Empty::Unset || !variable.on.contains(&cx.host.platform) {
            continue;
        }

        let name = variable.name;
        let message =
            format!("{name} is set but empty, so {} may look for its config in the working folder", info.name);
        let error = Error::new(ErrorKind::Config, message).with_hint(format!("unset {name}, or set it to a folder"));
        if variable.empty != Empty::Disputed || has_status_line {
            return Err(error);
        }
        warning = Some(error);
    }
    Ok(warning)
}

/// What a version is too old for: one surface, or with none the whole harness.
pub fn version_gates(info: &Info, scope: &Scope, found: Option<&str>) -> Vec<(Option<Surface>, Gate)> {
    let mut gates = Vec::new();
    let Some(found) = found else { return gates };

    let of_harness = info.floor.map(|floor| (None, floor));
    let of_surfaces = info.floors_at(scope).map(|(surface, floor)| (Some(surface), floor));
    for (surface, floor) in of_harness.into_iter().chain(of_surfaces) {
        if detect::is_older(found, floor) {
            let detail = format!("{} {found} is installed, and {floor} or later is needed", info.name);
            gates.push((surface, Gate::new(GateKind::Version, detail, format!("upgrade {}", info.name))));
        }
    }
    gates
}
