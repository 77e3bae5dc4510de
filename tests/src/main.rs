//! The `tackroom` command, built here so that the suites always run the current one.

fn main() -> std::process::ExitCode {
    tackroom_cli::main()
}
