//! Install one plugin into every coding agent on a machine.
