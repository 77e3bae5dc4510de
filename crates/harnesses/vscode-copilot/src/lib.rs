//! The vscode-copilot backend.
