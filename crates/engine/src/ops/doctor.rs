//! Doctor: everything about this machine that could keep an installed plugin from working. It writes nothing.

use std::{collections::BTreeSet, path::Path, process::Command};

use serde_json::Value;
use tackroom_core::{
    Context, Error, Info, backends,
    layout::{Config, Hooks, Layout},
    plugin::{Part, Plugin, Process, Template, Transport},
};
use tackroom_registry::detect;

use super::{
    Session, find_program,
    handshake::handshake,
    reading,
    vetting::{check_overrides, version_gates},
};
use crate::{
    copy::CopyPlan,
    job::{Job, Loaded},
    ledger::{Phase, Record},
    plan::SharedFiles,
    render::format_of,
    report::{Check, CheckStatus, Diagnosis, Notice, Outcome, PluginReport, State, build::advice},
    view::Disk,
};

/// Words that start a shell line without being a program on PATH.
const SHELL_WORDS: &[&str] = &[
    "if", "for", "while", "case", "cd", "echo", "exec", "exit", "export", "set", "source", ".", "test", "[", "[[",
    "true", "false", "printf", "command", "read", "eval", "trap", "unset", "type",
];

/// Checks the harnesses, and one plugin or all.
pub fn doctor(job: &Job, name: Option<&str>) -> Result<Diagnosis, Error> {
    reading(job, |session| {
        let mut found = Findings::default();
        let mut has_status_line = false;
        for name in session.names(name) {
            match session.ledger.installed(&name) {
                Ok(record) => has_status_line |= session.examine(&record, &mut found)?,
                Err(error) => found.error(None, &error),
            }
        }
        session.examine_harnesses(has_status_line, &mut found);
        Ok(Diagnosis { checks: found.0 })
    })
}

#[derive(Default)]
struct Findings(Vec<Check>);

impl Findings {
    fn add(&mut self, status: CheckStatus, harness: Option<&str>, message: String, fix: Option<String>) {
        let check = Check { status, message, harness: harness.map(str::to_owned), fix };
        if !self.0.contains(&check) {
            self.0.push(check);
        }
    }

    fn error(&mut self, harness: Option<&str>, error: &Error) {
        let Notice { message, fix } = error.into();
        self.add(CheckStatus::Fail, harness, message, fix);
    }

    fn pieces(&mut self, report: &PluginReport) {
        report.warnings.iter().for_each(|it| {
            self.add(CheckStatus::Warn, None, format!("{}: {}", report.name, it.message), it.fix.clone())
        });
        for harness in &report.harnesses {
            let id = Some(harness.id.as_str());
            if let Some(reason) = harness.reason.clone().filter(|_| harness.outcome == Outcome::Failed) {
                self.add(CheckStatus::Fail, id, reason, harness.fix.clone());
                continue;
            }
            if let (Some(reason), Some(fix)) = (&harness.reason, &harness.fix) {
                self.add(CheckStatus::Warn, id, format!("{}: {reason}", report.name), Some(fix.clone()));
            }
            for piece in &harness.pieces {
                let subject = format!("{}: {} `{}`", report.name, piece.surface, piece.name);
                if !matches!(piece.state, State::Active | State::Unsupported) {
                    // With a reason on the harness, the user removed the plugin there: a choice, and no fault.
                    let status = if piece.state == State::Missing && harness.reason.is_none() {
                        CheckStatus::Fail
                    } else {
                        CheckStatus::Warn
                    };
                    self.add(
                        status,
                        id,
                        format!(
                            "{subject} is {}: {}",
                            piece.state.as_str(),
                            piece.detail.as_deref().unwrap_or_default()
                        ),
                        piece.fix.clone(),
                    );
                }
                for double in &piece.duplicates {
                    let fix = "take the plugin out of the harness or scope that the other copy is for".to_owned();
                    self.add(
                        CheckStatus::Warn,
                        id,
                        format!("{subject} may load twice: it is also in {}", double.display()),
                        Some(fix),
                    );
                }
            }
        }
    }
}

impl Session<'_> {
    fn examine_harnesses(&mut self, has_status_line: bool, found: &mut Findings) {
        let disk = Disk::under(self.ledger);
        let cx = Context::new(&self.store.host, &self.store.scope, &disk);
        let present = backends().iter().filter(|backend| self.job.covers(backend.info().id));
        let mut present: Vec<_> =
            present.filter_map(|backend| Some((*backend, detect::signal(*backend, &cx)?))).collect();
        if present.is_empty() {
            found.add(
                CheckStatus::Warn,
                None,
                "no harness was found".to_owned(),
                Some("install a coding agent, or check PATH".to_owned()),
            );
        }
        present.retain(|(backend, _)| {
            let (id, verdict) = (Some(backend.info().id), check_overrides(backend.info(), &cx, has_status_line));
            match &verdict {
                Ok(Some(warning)) => found.add(CheckStatus::Warn, id, warning.message.clone(), warning.fix.clone()),
                Ok(None) => {}
                Err(error) => found.error(id, error),
            }
            verdict.is_ok()
        });
        let infos: Vec<&Info> = present.iter().map(|(backend, _)| backend.info()).collect();
        let mut files = SharedFiles::default();
        for ((backend, signal), version) in present.iter().zip(self.versions.of(&infos, &cx, true)) {
            let id = Some(backend.info().id);
            found.add(
                CheckStatus::Ok,
                id,
                format!("found{} ({signal})", version.as_ref().map(|it| format!(" {it}")).unwrap_or_default()),
                None,
            );
            for (surface, gate) in version_gates(backend.info(), cx.scope, version.as_deref()) {
                let (status, message) = surface.map_or((CheckStatus::Fail, gate.detail.clone()), |on| {
                    (CheckStatus::Warn, format!("{} for {on}", gate.detail))
                });
                found.add(status, id, message, Some(gate.fix));
            }
            for config in backend.layout(&cx).iter().flat_map(configs_of) {
                let (path, format) = (self.store.links.real(&config.location.resolve(&cx)), format_of(config.syntax));
                if let Err(error) =
                    files.document(&path, format).map(drop).and_then(|()| files.validate(&path, config, format))
                {
                    found.error(id, &error);
                }
            }
        }
    }

    /// Also says whether the plugin has a status line.
    fn examine(&mut self, record: &Record, found: &mut Findings) -> Result<bool, Error> {
        let (store, name) = (self.store, &record.name);
        let mut report = self.status(name)?;
        report.harnesses.retain(|harness| self.job.covers(&harness.id));
        found.pieces(&report);
        if record.phase != Phase::Installed {
            return Ok(false);
        }
        let Ok(Loaded { plugin, .. }) = self.stored(record).inspect_err(|error| found.error(None, error)) else {
            return Ok(false);
        };
        let health = CopyPlan::install(store, &plugin, record, record, None, &|_| false).health;
        let faults = [
            (&health.missing, "is gone from our copy", "heal"),
            (&health.edited, "differs from its recorded hash", "update"),
            (&health.missing_runner, "is the runner, and is gone", "heal"),
        ];
        for (path, fault, verb) in faults.iter().filter_map(|(path, fault, verb)| Some((path.as_ref()?, fault, verb))) {
            found.add(
                CheckStatus::Fail,
                None,
                format!("{name}: {} {fault}", path.display()),
                Some(advice(store, &record.program, verb)),
            );
        }
        if faults.iter().all(|(path, ..)| path.is_none()) {
            found.add(CheckStatus::Ok, None, format!("{name}: our copy matches its recorded hashes"), None);
        }
        self.examine_needs(record, &plugin, found);
        Ok(plugin.status_line.is_some())
    }

    fn examine_needs(&self, record: &Record, plugin: &Plugin, found: &mut Findings) {
        let (host, name) = (&self.store.host, &record.name);
        let handlers = plugin.hooks.iter().filter_map(|hook| hook.handler.get("command").and_then(Value::as_str));
        let first_words =
            handlers.chain(plugin.status_line.as_deref()).filter_map(|line| line.split_whitespace().next());
        let mut programs: BTreeSet<String> = first_words
            .filter(|word| crate::store::is_plain_name(word) && !SHELL_WORDS.contains(word))
            .map(str::to_owned)
            .collect();
        let mut templates: Vec<&Template> = plugin.options.values().collect();
        for server in &plugin.servers {
            match &server.transport {
                Transport::Stdio(process) => {
                    // A program that a variable names is not looked for, since the variable's value is never shown.
                    let is_fixed = !process.command.0.iter().any(|part| matches!(part, Part::Var { .. }));
                    programs.extend(is_fixed.then(|| self.expand(record, &process.command)));
                    templates.extend([&process.command].into_iter().chain(&process.args).chain(process.env.values()));
                    if self.job.probe {
                        match handshake(self.command(record, process)) {
                            Ok(()) => found.add(
                                CheckStatus::Ok,
                                None,
                                format!("{name}: server `{}` completed the MCP handshake", server.name),
                                None,
                            ),
                            Err(cause) => found.add(
                                CheckStatus::Fail,
                                None,
                                format!("{name}: server `{}`: {cause}", server.name),
                                Some("start it by hand to see what it prints".to_owned()),
                            ),
                        }
                    }
                }
                Transport::Http(remote) | Transport::Sse(remote) | Transport::Ws(remote) => {
                    templates.extend(remote.headers.values().chain([&remote.url]))
                }
            }
        }
        for program in programs {
            match find_program(host, &program).is_some()
                || Path::new(&program).is_absolute() && Path::new(&program).is_file()
            {
                true => found.add(CheckStatus::Ok, None, format!("{name}: `{program}` is there"), None),
                false => found.add(
                    CheckStatus::Fail,
                    None,
                    format!("{name} needs `{program}`, which is not on PATH"),
                    Some(format!("install {program}")),
                ),
            }
        }
        for part in templates.iter().flat_map(|template| &template.0) {
            if let Part::Var { name: variable, default: None } = part
                && host.var(variable).is_none()
            {
                found.add(
                    CheckStatus::Warn,
                    None,
                    format!("{name} refers to {variable}, which is not set"),
                    Some(format!("set {variable} where the agent starts")),
                );
            }
        }
    }

    fn expand(&self, record: &Record, template: &Template) -> String {
        let store = self.store;
        template.expand(|part| match part {
            Part::Root => store.folder.plugin(&record.name).display().to_string(),
            Part::Data => store.folder.data(&record.name).display().to_string(),
            Part::Program if store.project().is_some() => record.program.clone(),
            Part::Program => store.runner(&record.program).display().to_string(),
            Part::Var { name, default } => {
                store.host.var(name).or(default.as_deref()).map_or_else(|| format!("${{{name}}}"), str::to_owned)
            }
            Part::Project | Part::Text(_) => store.project().unwrap_or(&store.host.cwd).display().to_string(),
        })
    }

    fn command(&self, record: &Record, process: &Process) -> Command {
        let (host, expand) = (&self.store.host, |template: &Template| self.expand(record, template));
        let program = expand(&process.command);
        let mut command = Command::new(find_program(host, &program).unwrap_or_else(|| program.into()));
        command.args(process.args.iter().map(expand)).env_clear().envs(&host.vars).env("HOME", &host.home);
        command.env("PATH", std::env::join_paths(&host.path).unwrap_or_default()).env("PYTHONDONTWRITEBYTECODE", "1");
        for (name, part) in [
            ("CLAUDE_PLUGIN_ROOT", Part::Root),
            ("CLAUDE_PLUGIN_DATA", Part::Data),
            ("CLAUDE_PROJECT_DIR", Part::Project),
        ] {
            command.env(name, expand(&Template(vec![part])));
        }
        command.envs(process.env.iter().map(|(name, value)| (name, expand(value))));
        command.current_dir(expand(process.cwd.as_ref().unwrap_or(&Template(vec![Part::Project]))));
        command
    }
}

fn configs_of(layout: &Layout) -> Vec<&Config> {
    let mut configs: Vec<_> = layout
        .mcp
        .iter()
        .map(|servers| &servers.config)
        .chain(layout.status_line.iter().map(|slot| &slot.config))
        .collect();
    match &layout.hooks {
        Some(Hooks::ByEvent(files, _)) => configs.extend(files.iter().map(|(config, _)| config)),
        Some(Hooks::InList(config, ..)) => configs.push(config),
        _ => {}
    }
    configs
}
