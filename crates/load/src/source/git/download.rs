//! Gets one commit from a server: with one shallow fetch where that works, and else as `git clone` would.

use tackroom_core::{Error, ErrorKind};

use super::repository::Repository;
use crate::{names, source::request::Request, tree};

const ALL_REFS: [&str; 2] = ["+refs/heads/*:refs/fetched/heads/*", "+refs/tags/*:refs/fetched/tags/*"];

pub(super) struct Found {
    pub commit: String,
    /// The ref and the folder, if the ref turned out to have a slash.
    pub split: Option<(String, String)>,
}

pub(super) fn commit(repository: &Repository<'_>, request: &Request, subfolder: &str) -> Result<Found, Error> {
    let named = checked(request.origin().place.reference().unwrap_or("HEAD"))?;
    let reference = request.pinned().map_or(Ok(named), checked)?;
    repository.init(if reference.len() == 64 && is_commit_id(reference) { "sha256" } else { "sha1" })?;

    let Some(refusal) = fetch_one(repository, reference)? else {
        let split = if request.pinned().is_some() { split_page(repository, request, subfolder) } else { None };
        return Ok(Found { commit: repository.commit_of("FETCH_HEAD")?, split });
    };
    if !is_missing(&refusal) {
        let message = format!("git cannot fetch {}: {}", repository.origin.place, repository.summary(&refusal));
        let hint = "check the address, the network and your git login; to mean a folder, start it with `./`";
        return Err(Error::new(ErrorKind::Source, message).with_hint(hint));
    }

    if is_commit_id(reference) {
        // A short id, or a server that hands out commits only through its refs.
        fetch(repository, &[], &ALL_REFS)?;
        if named != reference && repository.commit_of(reference).is_err() {
            fetch(repository, &[], &[named])?;
        }
        if let Ok(commit) = repository.commit_of(reference) {
            return Ok(Found { commit, split: None });
        }
    } else if let Some((reference, folder)) = split_page(repository, request, subfolder)
        && fetch_one(repository, checked(&reference)?)?.is_none()
    {
        return Ok(Found { commit: repository.commit_of("FETCH_HEAD")?, split: Some((reference, folder)) });
    }
    Err(no_such_ref(repository, reference))
}

/// Refuses what git would read as an option, a refspec or a pattern.
fn checked(reference: &str) -> Result<&str, Error> {
    let is_special = |c: char| c.is_whitespace() || c.is_control() || ":~^?*[\\".contains(c);
    if reference.is_empty() || reference.starts_with(['-', '+']) || reference.contains(is_special) {
        let error = Error::new(ErrorKind::Source, format!("`{}` is not a git ref", names::printable(reference)));
        return Err(error.with_hint("name a branch, a tag or a commit"));
    }
    Ok(reference)
}

fn is_commit_id(reference: &str) -> bool {
    reference.len() >= 7 && reference.chars().all(|c| c.is_ascii_hexdigit())
}

fn is_missing(refusal: &str) -> bool {
    ["couldn't find remote ref", "not our ref", "unadvertised object"].iter().any(|words| refusal.contains(words))
}

/// Fetches one ref, and gives git's words if it fails.
fn fetch_one(repository: &Repository<'_>, reference: &str) -> Result<Option<String>, Error> {
    match fetch(repository, &["--depth=1"], &[reference])? {
        // A server of plain files cannot cut the history short.
        Some(refusal) if refusal.contains("does not support shallow") => fetch(repository, &[], &[reference]),
        outcome => Ok(outcome),
    }
}

fn fetch(repository: &Repository<'_>, options: &[&str], refs: &[&str]) -> Result<Option<String>, Error> {
    match repository.fetch(options, refs)? {
        Some(refusal)
            if ["mismatched algorithms", "object format", "hash algorithm"]
                .iter()
                .any(|words| refusal.contains(words)) =>
        {
            repository.init("sha256")?;
            repository.fetch(options, refs)
        }
        outcome => Ok(outcome),
    }
}

/// In the address of a page, only the server knows where a ref such as `fix/typo` ends and the folder begins.
fn split_page(repository: &Repository<'_>, request: &Request, subfolder: &str) -> Option<(String, String)> {
    if !request.is_page() || subfolder.is_empty() {
        return None;
    }
    let whole = tree::join(request.origin().place.reference()?, subfolder);
    let listing = repository.run(&["ls-remote", "--heads", "--tags", "--", repository.typed_url]).ok()?;
    let refs = listing.lines().filter_map(|line| line.split_once("\trefs/")?.1.split_once('/')).map(|(_, name)| name);
    let name =
        refs.filter(|name| format!("{whole}/").starts_with(&format!("{name}/"))).max_by_key(|name| name.len())?;
    Some((name.to_owned(), whole[name.len()..].trim_start_matches('/').to_owned()))
}

fn no_such_ref(repository: &Repository<'_>, reference: &str) -> Error {
    let place = &repository.origin.place;
    if reference == "HEAD" {
        return Error::new(ErrorKind::Source, format!("{place} has no default branch"))
            .with_hint("name a branch after a `#`");
    }
    let message = format!("{place} has no branch, tag or commit `{}`", names::printable(reference));
    Error::new(ErrorKind::Source, message).with_hint("name one that exists, as SOURCE#REF or SOURCE#REF:FOLDER")
}
