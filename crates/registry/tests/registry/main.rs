//! The registry, against real harness crates and a scratch machine.

mod detection;
mod entries;
mod machine;
mod templates;
mod versions;

use tackroom_claude as _;
use tackroom_codex as _;
use tackroom_copilot_cli as _;
use tackroom_cursor as _;
use tackroom_devin as _;
use tackroom_freebuff as _;
use tackroom_gemini as _;
use tackroom_kilo as _;
use tackroom_kimi as _;
use tackroom_mastracode as _;
use tackroom_omp as _;
use tackroom_opencode as _;
use tackroom_vscode_copilot as _;
use tackroom_zed as _;
