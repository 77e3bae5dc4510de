//! The copilot-cli backend.
