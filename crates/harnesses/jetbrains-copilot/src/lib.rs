//! The jetbrains-copilot backend.
