//! One commit through the user's own git. Nothing in the repository gets to run or to change a byte.

mod download;
mod listing;
mod repository;

use std::sync::Mutex;

use tackroom_core::Error;

use self::{listing::Listing, repository::Repository};
use super::{
    checkout::{Checkout, temporary_folder},
    programs::Git,
    request::Request,
};
use crate::tree;

/// Fetches the commit that `request` names, and writes out at least its folder `subfolder`.
pub(super) fn fetch_commit(request: &Request, subfolder: &str, git: &Git) -> Result<Checkout, Error> {
    let typed = request.url_for_git();
    let (folder, top) = temporary_folder(git)?;
    let repository = Repository::new(git, folder.path(), request.origin(), &typed)?;
    let download::Found { commit, split } = download::commit(&repository, request, subfolder)?;

    let subfolder = split.as_ref().map_or(subfolder, |(_, folder)| folder);
    let (part, listing) = part_to_write(&repository, &commit, subfolder)?;
    let tree = format!("{commit}:{part}");
    if part.is_empty() {
        repository.run(&["read-tree", "--reset", "-u", &tree])?;
    } else {
        repository.run(&["read-tree", &format!("--prefix={}", tree::join(part, "")), "-u", &tree])?;
    }

    let submodules = listing.submodules(&repository, &commit, part);
    Ok(Checkout { top, commit, split, submodules, filling: Mutex::default(), _folder: folder })
}

/// The folder alone, unless it needs the rest: it has links, or is reached through a link or a submodule.
fn part_to_write<'a>(
    repository: &Repository<'_>,
    commit: &str,
    subfolder: &'a str,
) -> Result<(&'a str, Listing), Error> {
    let tree = format!("{commit}:{subfolder}");
    let whole = || Listing::of(repository, &format!("{commit}:"));
    if !repository.run(&["cat-file", "-t", &tree]).is_ok_and(|kind| kind == "tree") {
        return Ok(("", whole()?));
    }

    let listing = Listing::of(repository, &tree)?;
    if listing.has_links
        && !subfolder.is_empty()
        && let Ok(whole) = whole()
    {
        return Ok(("", whole));
    }
    Ok((subfolder, listing))
}
