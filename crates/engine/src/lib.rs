//! The planner, ledger and writer of tackroom.
