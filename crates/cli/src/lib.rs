//! The tackroom command: install one plugin into every coding agent.
