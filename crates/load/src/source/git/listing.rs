//! What a commit holds, before a byte of it is written out: a tiny commit can name endless files.

use std::io::{BufRead, BufReader};

use tackroom_core::Error;

use super::repository::Repository;
use crate::{limits, source::checkout::Submodule, tree};

#[derive(Default)]
pub(super) struct Listing {
    pub has_links: bool,
    /// The path and the commit of each submodule.
    gitlinks: Vec<(String, String)>,
}

impl Listing {
    /// Lists a tree, which must be within the limits.
    pub fn of(repository: &Repository<'_>, tree: &str) -> Result<Self, Error> {
        let mut child = repository.spawn(&["ls-tree", "-r", "-t", "-l", "-z", tree])?;
        drop(child.stderr.take());
        let result = child.stdout.take().map_or(Ok(Self::default()), |records| Self::read(BufReader::new(records)));
        // With its output closed, git ends by itself. A failure of its own shows again in the next step.
        child.wait().map_err(|cause| repository.broken(&cause))?;
        result
    }

    /// Reads records of the form `MODE TYPE ID SIZE<tab>PATH`.
    fn read(records: impl BufRead) -> Result<Self, Error> {
        let mut listing = Self::default();
        let mut bytes = 0_u64;
        for (index, record) in records.split(0).map_while(Result::ok).enumerate() {
            let record = String::from_utf8_lossy(&record);
            let (fields, path) = record.split_once('\t').unwrap_or_default();
            let [mode, kind, id, size] = fields.split_whitespace().collect::<Vec<_>>()[..] else { continue };

            bytes = bytes.saturating_add(size.parse().unwrap_or(0));
            if index >= limits::FILES {
                return Err(limits::exceeded(limits::FILES, "files and folders"));
            }
            if bytes > limits::TOTAL_BYTES {
                return Err(limits::exceeded(limits::TOTAL_BYTES >> 20, "MiB of files"));
            }

            listing.has_links |= mode == "120000";
            if kind == "commit" {
                listing.gitlinks.push((path.into(), id.into()));
            }
        }
        Ok(listing)
    }

    /// The submodules of this listing of the folder `part`, with the addresses that `.gitmodules` gives them.
    pub fn submodules(self, repository: &Repository<'_>, commit: &str, part: &str) -> Vec<Submodule> {
        if self.gitlinks.is_empty() {
            return Vec::new();
        }
        let blob = format!("{commit}:.gitmodules");
        let config = repository.run(&["config", "--no-includes", "--blob", &blob, "--list", "-z"]).unwrap_or_default();
        let settings: Vec<(&str, &str)> = config.split('\0').filter_map(|setting| setting.split_once('\n')).collect();
        let url_of = |path: &str| {
            let name =
                settings.iter().filter(|(_, value)| *value == path).find_map(|(key, _)| key.strip_suffix(".path"))?;
            settings.iter().find(|(key, _)| key.strip_suffix(".url") == Some(name)).map(|(_, url)| (*url).to_owned())
        };

        let mut submodules = Vec::new();
        for (path, commit) in self.gitlinks {
            let path = tree::join(part, &path);
            submodules.push(Submodule { url: url_of(&path), path, commit });
        }
        submodules
    }
}
