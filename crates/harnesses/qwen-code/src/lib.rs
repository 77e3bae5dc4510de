//! The qwen-code backend.
