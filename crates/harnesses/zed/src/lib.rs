//! The zed backend.
