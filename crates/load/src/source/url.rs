//! Git URLs: which are allowed, what in them is secret, and which are the same.

use std::path::Path;

const SCHEMES: &[&str] = &["https", "http", "ssh", "git+ssh", "git", "file"];

/// A git URL of an allowed kind, in parts.
pub(super) struct Url<'a> {
    /// Empty for the scp form, `user@host:path`.
    scheme: &'a str,
    login: Option<&'a str>,
    host: &'a str,
    path: &'a str,
    #[cfg_attr(not(feature = "git"), expect(dead_code, reason = "only messages from git are scrubbed"))]
    query: Option<&'a str>,
}

impl<'a> Url<'a> {
    /// Refuses all that git could take for an option or for a helper program, as in `ext::command`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let url = match text.split_once("://") {
            Some((scheme @ "file", path)) => Self { scheme, login: None, host: "", path, query: None },
            Some((scheme, rest)) if SCHEMES.contains(&scheme) => {
                let (rest, query) = rest.split_once('?').map_or((rest, None), |(rest, query)| (rest, Some(query)));
                let (authority, path) = rest.split_at(rest.find('/')?);
                Self::remote(scheme, authority, path, query)?
            }
            Some(_) => return None,
            None => {
                let (authority, path) = text.split_once(':')?;
                // One letter is a drive. An `@` in the path betrays `user:token@host`.
                let is_host = authority.len() > 1 && !authority.contains(['/', '\\']);
                let is_path = !path.starts_with([':', '-']) && !path.contains('@');
                Self::remote("", authority, path, None).filter(|_| is_host && is_path)?
            }
        };
        (!url.path.trim_matches('/').is_empty() && !text.contains(char::is_control)).then_some(url)
    }

    fn remote(scheme: &'a str, authority: &'a str, path: &'a str, query: Option<&'a str>) -> Option<Self> {
        let (login, host) = authority.rsplit_once('@').map_or((None, authority), |(login, host)| (Some(login), host));
        // A port that is no number is a password with a slash in it.
        let port = host.rsplit(']').next()?.split_once(':').map_or("", |(_, port)| port);
        let hides_password =
            port.contains(|c: char| !c.is_ascii_digit()) || (scheme.starts_with("http") && path.contains('@'));
        let looks_like_option = host.starts_with('-') || authority.starts_with('-');
        let is_unsound = hides_password || looks_like_option || host.is_empty() || host.contains(char::is_whitespace);
        (!is_unsound).then_some(Self { scheme, login, host, path, query })
    }

    pub fn is_web(&self) -> bool {
        self.scheme.starts_with("http")
    }

    /// The user name, where it cannot be a token.
    fn public_user(&self) -> Option<&'a str> {
        self.login?.split(':').next().filter(|_| !self.is_web())
    }

    /// The URL without anything that could be a token.
    pub fn public(&self) -> String {
        let user = self.public_user().map(|user| format!("{user}@")).unwrap_or_default();
        match self.scheme {
            "" => format!("{user}{}:{}", self.host, self.path),
            scheme => format!("{scheme}://{user}{}{}", self.host, self.path),
        }
    }

    /// `text` with each part of the URL that could be a token blanked out.
    #[cfg(feature = "git")]
    pub fn scrub(&self, text: &str) -> String {
        let login = self.login.into_iter().flat_map(|login| login.split(':'));
        let query =
            self.query.into_iter().flat_map(|query| query.split('&').filter_map(|pair| pair.rsplit('=').next()));
        let mut secrets: Vec<_> = login.skip(self.public_user().into_iter().count()).chain(query).collect();
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_unstable_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.iter().fold(text.into(), |text, secret| text.replace(secret, "***").replace(&decode(secret), "***"))
    }

    /// The same for every spelling of one repository.
    pub fn identity(&self) -> String {
        let path = decode(self.path.trim_matches('/'));
        let path = path.strip_suffix(".git").unwrap_or(&path).trim_end_matches('/');
        if self.scheme == "file" {
            return format!("/{path}");
        }
        let host = [":22", ":80", ":443"].iter().find_map(|port| self.host.strip_suffix(port)).unwrap_or(self.host);
        format!("{}/{path}", host.trim_start_matches("www.")).to_lowercase()
    }

    /// Splits the address of a folder's or a file's page on a forge into repository, ref and folder.
    pub fn forge_page(&self) -> Option<(String, String, String)> {
        // An owner or a repository can be called `tree` too.
        let start = self.path.match_indices('/').nth(2).filter(|_| self.is_web())?.0;
        let markers = [
            "/-/tree/",
            "/-/blob/",
            "/-/raw/",
            "/tree/",
            "/blob/",
            "/raw/",
            "/commit/",
            "/src/branch/",
            "/src/tag/",
            "/src/commit/",
        ];
        let hits = markers.iter().filter_map(|marker| Some((start + self.path[start..].find(marker)?, marker.len())));
        let (at, length) = hits.min()?;
        let rest = &self.path[at + length..];
        let rest = ["refs/heads/", "refs/tags/"].iter().find_map(|start| rest.strip_prefix(start)).unwrap_or(rest);
        let (reference, folder) = rest.split_once('/').unwrap_or((rest, ""));
        let login = self.login.map(|login| format!("{login}@")).unwrap_or_default();
        Some((format!("{}://{login}{}{}", self.scheme, self.host, &self.path[..at]), decode(reference), decode(folder)))
    }
}

/// The URL of a repository on this machine.
pub(super) fn of_folder(folder: &Path) -> String {
    let path = folder.to_string_lossy().replace('%', "%25").replace('#', "%23");
    let path = if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path };
    format!("file:///{}", path.trim_start_matches('/'))
}

/// An address from a browser, without what only the browser needs: a tab, a place on the page, a host for raw files.
pub(super) fn without_page_state(text: &str) -> String {
    const PAGE_KEYS: &[&str] = &["tab", "plain", "raw", "ref", "ref_type", "rgh-link-date"];
    let (address, anchor) = text.split_once('#').unwrap_or((text, ""));
    let (page, query) = address.split_once('?').unwrap_or((address, ""));
    let is_page_state =
        |pair: &str| pair.starts_with("utm_") || PAGE_KEYS.contains(&pair.split('=').next().unwrap_or(pair));
    let has_page_state = query.split('&').all(is_page_state);

    if let Some(rest) = page.strip_prefix("https://raw.githubusercontent.com/")
        && let [owner, repository, file] = rest.splitn(3, '/').collect::<Vec<_>>()[..]
    {
        format!("https://github.com/{owner}/{repository}/blob/{file}")
    } else if has_page_state || (page.starts_with("http") && (page.ends_with(".md") || anchor == "readme")) {
        page.to_owned()
    } else {
        text.to_owned()
    }
}

/// The URL of a submodule, which can count from that of its repository.
pub(super) fn beside(repository: &str, mut written: &str) -> String {
    if !written.starts_with("./") && !written.starts_with("../") {
        return if Path::new(written).is_absolute() { of_folder(Path::new(written)) } else { written.to_owned() };
    }
    let mut base = format!("{}/", repository.trim_end_matches('/'));
    written = written.trim_start_matches("./");
    while let Some(rest) = written.strip_prefix("../") {
        base.pop();
        base.truncate(base.rfind(['/', ':']).map_or(0, |at| at + 1));
        written = rest;
    }
    base + written
}

/// The URL that `owner/repo`, `owner/repo/folder` or `host.name/owner/repo` is short for.
pub(super) fn of_shorthand(text: &str) -> Option<String> {
    let is_name = |name: &&str| {
        !name.trim_matches('.').is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let names: Vec<_> = text.trim_end_matches('/').split('/').collect();
    match names.as_slice() {
        _ if text.starts_with(['-', '.']) => None,
        [owner, repo] if names.iter().all(is_name) && !owner.contains('.') => {
            Some(format!("https://github.com/{owner}/{}.git", repo.strip_suffix(".git").unwrap_or(repo)))
        }
        [owner, repo, folder @ ..] if is_name(owner) && is_name(repo) && !owner.contains('.') => {
            let repo = repo.strip_suffix(".git").unwrap_or(repo);
            match folder {
                ["tree" | "blob", _, ..] => Some(format!("https://github.com/{text}")),
                _ => Some(format!("https://github.com/{owner}/{repo}.git/tree/HEAD/{}", folder.join("/"))),
            }
        }
        [host, _, _, ..] if is_name(host) && host.contains('.') => Some(format!("https://{text}")),
        _ => None,
    }
}

fn decode(text: &str) -> String {
    let mut stretches = text.split('%');
    let mut bytes = stretches.next().unwrap_or_default().as_bytes().to_vec();
    for stretch in stretches {
        match stretch.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&stretch.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(stretch.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
