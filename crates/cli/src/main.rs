//! The `tackroom` command.

fn main() -> std::process::ExitCode {
    tackroom_cli::main()
}
