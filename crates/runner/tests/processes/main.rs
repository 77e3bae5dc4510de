//! The runner as a harness meets it: real command lines, real processes and real `sh` scripts.

/// Lists a module's cases.
#[cfg(unix)]
macro_rules! cases {
    ($($case:ident),* $(,)?) => {
        pub const CASES: &[(&str, fn())] = &[$((stringify!($case), $case)),*];
    };
}

#[cfg(unix)]
mod answers;
#[cfg(unix)]
mod edits;
#[cfg(unix)]
mod failures;
#[cfg(unix)]
mod features;
#[cfg(unix)]
mod launching;
#[cfg(unix)]
mod machine;
#[cfg(unix)]
mod packages;
#[cfg(unix)]
mod real_shell;
#[cfg(unix)]
mod scripts;
#[cfg(unix)]
mod sessions;

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    use libtest_mimic::{Arguments, Trial};

    let args: Vec<_> = std::env::args_os().collect();
    if tackroom_runner::is_call(&args[1..]) {
        let mut host = tackroom_core::Host::new(std::env::var("HOME").unwrap());
        host.cwd = std::env::current_dir().unwrap();
        host.vars = std::env::vars().collect();
        host.path = std::env::split_paths(&host.vars["PATH"]).collect();
        // The name of the link that was started, and not this program's own file.
        let exe = host.path.iter().map(|folder| folder.join(&args[0])).find(|file| file.exists()).unwrap();
        return tackroom_runner::run(&args[1..], &host, &exe).into();
    }
    let cases = [
        answers::CASES,
        edits::CASES,
        failures::CASES,
        features::CASES,
        launching::CASES,
        packages::CASES,
        real_shell::CASES,
        scripts::CASES,
        sessions::CASES,
    ]
    .concat();
    let trial = |(name, case): (&str, fn())| {
        Trial::test(name, move || {
            case();
            Ok(())
        })
    };
    libtest_mimic::run(&Arguments::from_args(), cases.into_iter().map(trial).collect()).exit_code()
}

#[cfg(not(unix))]
fn main() {
    println!("skipped: these cases need sh");
}
