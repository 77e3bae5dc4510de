//! Who claims what, over all plugins of the scope, by real path.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::{HashMap, HashSet};

use crate::ledger::{Claim, FileAdditions, Identity, Record};

/// A record, and where each of its claims really is.
#[derive(Default)]
pub struct Located {
    pub record: Rc<Record>,
    pub identities: Vec<Identity>,
}

impl Located {
    pub fn claims(&self) -> impl Iterator<Item = (&Identity, &Claim)> {
        self.identities.iter().zip(&self.record.claims)
    }
}

/// One plugin's claim.
#[derive(Clone)]
pub struct Holder {
    record: Rc<Record>,
    index: usize,
}

impl Holder {
    pub fn plugin(&self) -> &str {
        &self.record.name
    }

    pub fn claim(&self) -> &Claim {
        &self.record.claims[self.index]
    }
}

#[derive(Default)]
pub struct Index {
    located: HashMap<String, Rc<Located>>,
    holders: HashMap<Identity, Vec<Holder>>,
    /// For each shared file, the plugins that have a claim in it.
    tenants: HashMap<OsString, HashSet<String>>,
    /// Every folder that has had a claim somewhere below it.
    busy_folders: HashSet<OsString>,
    /// These two only grow during a run: a folder that one plugin leaves is still ours when the next moves in.
    folders: HashSet<OsString>,
    additions: HashMap<OsString, FileAdditions>,
}

impl Index {
    pub fn located(&self, plugin: &str) -> Option<Rc<Located>> {
        self.located.get(plugin).cloned()
    }

    pub fn holders(&self, identity: &Identity) -> &[Holder] {
        self.holders.get(identity).map_or(&[], Vec::as_slice)
    }

    pub fn tenants(&self, real: &Path) -> impl Iterator<Item = &String> {
        self.tenants.get(real.as_os_str()).into_iter().flatten()
    }

    pub fn has_claims_below(&self, folder: &Path) -> bool {
        self.busy_folders.contains(folder.as_os_str())
    }

    pub fn is_our_folder(&self, real: &Path) -> bool {
        self.folders.contains(real.as_os_str())
    }

    pub fn additions(&self, real: &Path) -> FileAdditions {
        self.additions.get(real.as_os_str()).cloned().unwrap_or_default()
    }

    /// Whether we created what is at a real path.
    pub fn is_created(&self, real: &Path) -> bool {
        self.is_our_folder(real)
            || self.additions.get(real.as_os_str()).is_some_and(|additions| additions.created)
            || !self.holders(&Identity::of_file(real)).is_empty()
    }

    pub fn add_folder(&mut self, real: PathBuf) {
        self.folders.insert(real.into());
    }

    pub fn add_additions(&mut self, real: PathBuf, additions: &FileAdditions) {
        self.additions.entry(real.into()).or_default().merge(additions);
    }

    pub fn add(&mut self, located: Located) {
        let plugin = located.record.name.clone();
        self.remove(&plugin);

        for (index, (identity, claim)) in located.claims().enumerate() {
            let holder = Holder { record: Rc::clone(&located.record), index };
            self.holders.entry(identity.clone()).or_default().push(holder);
            for folder in identity.real.ancestors().skip(1) {
                if self.busy_folders.contains(folder.as_os_str()) {
                    break;
                }
                self.busy_folders.insert(folder.into());
            }
            if !claim.holds.is_file() {
                self.tenants.entry(identity.real.clone().into()).or_default().insert(plugin.clone());
            }
        }
        self.located.insert(plugin, Rc::new(located));
    }

    pub fn remove(&mut self, plugin: &str) {
        let Some(located) = self.located.remove(plugin) else { return };
        for identity in &located.identities {
            if let Some(holders) = self.holders.get_mut(identity) {
                holders.retain(|holder| holder.plugin() != plugin);
            }
            if let Some(tenants) = self.tenants.get_mut(identity.real.as_os_str()) {
                tenants.remove(plugin);
            }
        }
    }
}
