//! The `tackroom` command.

#[cfg(target_os = "linux")]
mod pool;

// Only where the gain was measured, and where thread-local storage is known not to allocate.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: pool::Pool = pool::Pool;

fn main() -> std::process::ExitCode {
    tackroom_cli::main()
}
