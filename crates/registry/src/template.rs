//! Path templates, expanded for any platform and home without a look at the disk.

use std::path::Path;

use tackroom_core::{Host, Platform};

/// The machine that templates are expanded for. It need not be this one.
#[derive(Clone, Debug)]
pub struct ResolveOptions {
    /// Its working folder stands for the project's root.
    machine: Host,
}

impl ResolveOptions {
    /// A platform and a home, with no variables. The project's root is `.`.
    pub fn new(platform: Platform, home: impl AsRef<Path>) -> Self {
        Self { machine: Host::new(home.as_ref()).with_platform(platform).with_cwd(".") }
    }

    /// The platform, home and variables of `host`. The project's root is its working folder.
    pub fn from_host(host: &Host) -> Self {
        Self { machine: host.clone() }
    }

    /// Sets the platform, whose entries are kept.
    #[must_use]
    pub fn with_platform(mut self, platform: Platform) -> Self {
        self.machine.platform = platform;
        self
    }

    /// Sets what `~` and `${HOME}` become.
    #[must_use]
    pub fn with_home(mut self, home: impl AsRef<Path>) -> Self {
        self.machine.home = home.as_ref().to_owned();
        self
    }

    /// Sets what `${PROJECT_ROOT}` becomes.
    #[must_use]
    pub fn with_project_root(mut self, root: impl AsRef<Path>) -> Self {
        self.machine.cwd = root.as_ref().to_owned();
        self
    }

    /// Sets what `%name%` becomes.
    #[must_use]
    pub fn with_var(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { machine: self.machine.with_var(name, value) }
    }

    /// The platform whose entries are kept.
    pub fn platform(&self) -> Platform {
        self.machine.platform
    }

    /// What the placeholder at the start of `text` becomes, and the text after it.
    fn placeholder<'a>(&self, text: &'a str) -> Option<(String, &'a str)> {
        if let Some(rest) = text.strip_prefix("${HOME}") {
            return Some((self.machine.home.display().to_string(), rest));
        }
        if let Some(rest) = text.strip_prefix("${PROJECT_ROOT}") {
            return Some((self.machine.cwd.display().to_string(), rest));
        }
        let (name, rest) = text.strip_prefix('%')?.split_once('%')?;
        if name.is_empty() || name.contains(['/', '\\', '$']) {
            return None;
        }
        Some((self.machine.var(name).map_or_else(|| format!("%{name}%"), str::to_owned), rest))
    }
}

/// Expands a leading `~`, `${HOME}`, `${PROJECT_ROOT}` and `%VAR%`.
///
/// It makes one pass, so a value is never expanded again. A variable that is unset or empty stays as written, a
/// relative path stays relative, and separators stay as they are.
///
/// ```
/// # use tackroom_core::Platform;
/// # use tackroom_registry::{ResolveOptions, resolve_template};
/// let options = ResolveOptions::new(Platform::Win32, r"C:\Users\dev");
/// assert_eq!(resolve_template("~/.agents/skills/", &options), r"C:\Users\dev/.agents/skills/");
/// assert_eq!(resolve_template("%APPDATA%/tool/", &options), "%APPDATA%/tool/");
/// ```
pub fn resolve_template(template: &str, options: &ResolveOptions) -> String {
    let mut path = String::new();
    let mut rest = template;
    if let Some(below) = template.strip_prefix('~').filter(|below| below.is_empty() || below.starts_with('/')) {
        rest = below;
        push_value(&mut path, &options.machine.home.to_string_lossy(), rest);
    }
    while let Some(next) = rest.chars().next() {
        if let Some((value, after)) = options.placeholder(rest) {
            rest = after;
            push_value(&mut path, &value, rest);
        } else {
            path.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    path
}

/// A value that ends in a separator does not double the one that follows it.
fn push_value(path: &mut String, value: &str, following: &str) {
    path.push_str(if following.starts_with('/') { value.trim_end_matches(['/', '\\']) } else { value });
}
