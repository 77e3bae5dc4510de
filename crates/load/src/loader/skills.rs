//! Skills: those that the manifest and the layout offer, and a word about the rest.

use std::collections::BTreeSet;

use tackroom_core::{Error, Surface};

use super::{
    agent_plugins,
    fields::markdown,
    layouts::{self, SKILL_FILE},
    manifest::Manifest,
    prompts::{dotted, own_name},
    reader::{Loader, Site, flaw},
};
use crate::{
    choice,
    front_matter::Document,
    marketplace, names, reach,
    tree::{self, parent},
};

/// Lists the skills that a repository has installed from other people.
const SKILLS_LOCK: &str = "skills-lock.json";

impl Loader {
    pub(super) fn skills(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let listed = self.listed_skill_places(manifest)?;
        let mut seen = BTreeSet::new();
        for place in self.skill_places(manifest, &listed) {
            for path in self.skill_files(&place) {
                if seen.insert(path.clone()) {
                    self.skill(&path, manifest.is_only_portable())?;
                }
            }
        }
        // All of the tree belongs to a skill at its root.
        if self.settings.released_rules || seen.contains(SKILL_FILE) {
            return Ok(());
        }

        let all = layouts::all_skills(&self.plugin.files);
        for path in self.further_skills(manifest, &listed, &all)? {
            if !seen.contains(&path) && self.further_skill(&path, false)? {
                seen.insert(path);
            }
        }
        let root = self.has_file(SKILL_FILE).then(|| SKILL_FILE.to_owned());
        for path in all.iter().chain(&root).filter(|path| !seen.contains(*path)) {
            self.pass_over(path)?;
        }
        self.warn_of_passed_over(manifest);
        Ok(())
    }

    fn listed_skill_places(&mut self, manifest: &Manifest) -> Result<Vec<String>, Error> {
        let mut places = Vec::new();
        for (file, item) in manifest.items("skills") {
            self.add_place(&mut places, Site::on(Surface::Skills, file).near("skills"), item)?;
        }
        for place in &mut places {
            if folder_name(place) == SKILL_FILE {
                *place = parent(place).into();
            }
        }
        if !places.is_empty() {
            self.plugin.manifest.insert("skills".into(), places.iter().map(|path| dotted(path)).collect());
        }
        Ok(places)
    }

    fn skill_places(&self, manifest: &Manifest, listed: &[String]) -> Vec<String> {
        let has_default = if self.settings.released_rules {
            self.has_folder("skills")
        } else {
            tree::below(&self.plugin.files, "skills").any(|path| path.to_lowercase().ends_with("skill.md"))
        };
        let mut places = listed.to_vec();
        if has_default && !self.shares_its_skills_folder(manifest) {
            places.insert(0, "skills".into());
        } else if places.is_empty() && self.has_file(SKILL_FILE) {
            places.push(String::new());
        }
        places
    }

    /// Several entries can share one folder of skills, and each then gets only those that it lists.
    fn shares_its_skills_folder(&self, manifest: &Manifest) -> bool {
        let lists_some = manifest.items("skills").any(|(file, item)| {
            let path = item.as_str().and_then(names::inside).unwrap_or_default();
            file == marketplace::FILE && path.starts_with("skills/")
        });
        lists_some && (manifest.is_entry() || self.has_file(marketplace::FILE))
    }

    /// The `SKILL.md` of each skill at `place`, which is one skill or a folder of skills.
    fn skill_files(&mut self, place: &str) -> Vec<String> {
        let own = tree::join(place, SKILL_FILE);
        let in_children = tree::below(&self.plugin.files, place)
            .filter(|path| path.split_once('/').is_some_and(|(_, name)| name.eq_ignore_ascii_case(SKILL_FILE)));
        let (found, misspelled): (Vec<_>, Vec<_>) =
            in_children.map(|path| tree::join(place, path)).partition(|path| path.ends_with(SKILL_FILE));
        if self.has_file(&own) && (place != "skills" || found.is_empty()) {
            return vec![own];
        }

        for path in misspelled {
            let flaw = flaw("this is no skill: its file's name is in the wrong case", "rename it to SKILL.md");
            self.warn(Site::on(Surface::Skills, &path), flaw);
        }
        let has_any = tree::below(&self.plugin.files, place).any(|path| path.ends_with(SKILL_FILE));
        if !has_any && !matches!(place, "" | "skills") && !self.settings.may_drop_files_of(Surface::Skills) {
            let flaw = flaw("the manifest lists this under `skills`, but it holds no skill", "add a SKILL.md");
            self.warn(Site::on(Surface::Skills, place), flaw);
        }
        found
    }

    fn skill(&mut self, path: &str, is_strict: bool) -> Result<(), Error> {
        let folder = folder_name(parent(path));
        let site = Site::on(Surface::Skills, path);
        let Some(document) = self.document(if folder.is_empty() { site } else { site.piece(folder) })? else {
            return Ok(());
        };
        let name = match parent(path) {
            "" | "skills" => own_name(&document).unwrap_or_else(|| self.plugin.name.clone()),
            _ => folder.into(),
        };
        match if is_strict { agent_plugins::check_skill(folder, &document.front) } else { Ok(()) } {
            Ok(()) => drop(self.add(site.piece(&name), &name, Some(path), document)),
            Err(flaw) => self.fault(site.piece(&name).line(1), flaw),
        }
        Ok(())
    }

    /// The skills that lie deeper than the plugin format looks, or elsewhere.
    fn further_skills(&mut self, manifest: &Manifest, listed: &[String], all: &[String]) -> Result<Vec<String>, Error> {
        if manifest.is_absent() {
            let lock = self.json(Site::file(SKILLS_LOCK))?.unwrap_or_default();
            let is_locked =
                |path: &str| lock.get("skills").and_then(|skills| skills.get(folder_name(parent(path)))).is_some();
            let mut offered = layouts::offered_skills(all);
            offered.retain(|path| !(layouts::is_in_agent_folder(path) && is_locked(path)));
            return Ok(offered);
        }

        // An author who lists single skills of `skills/` has chosen among them.
        let mut folders: Vec<&str> = listed.iter().map(String::as_str).collect();
        if !manifest.is_only_portable() && !listed.iter().any(|place| place.starts_with("skills/")) {
            folders.push("skills");
        }
        let is_offered =
            |path: &&String| folders.iter().any(|folder| !folder.is_empty() && layouts::is_in_categories(path, folder));
        Ok(all.iter().filter(is_offered).cloned().collect())
    }

    /// Adds a skill that only a search found, unless it hides itself or an earlier one has its name.
    fn further_skill(&mut self, path: &str, is_picked: bool) -> Result<bool, Error> {
        let Some(found) = self.peek(path) else { return Ok(false) };
        let is_internal = found.front.get("metadata").is_some_and(|metadata| metadata["internal"] == true);
        if is_internal && !is_picked {
            return Ok(false);
        }

        let is_free = |name: &String| {
            names::piece_name_flaw(name).is_none()
                && !self.plugin.skills.iter().any(|skill| skill.name.eq_ignore_ascii_case(name))
        };
        let own = own_name(&found);
        let is_a_copy = own.is_some()
            && self
                .plugin
                .skills
                .iter()
                .any(|skill| choice::own_name(skill) == own.as_deref() && skill.body == found.body);
        let name = [Some(folder_name(parent(path)).to_owned()), own].into_iter().flatten().find(is_free);
        let Some(name) = name.filter(|_| !is_a_copy) else { return Ok(false) };

        let site = Site::on(Surface::Skills, path).piece(&name);
        if let Some(document) = self.document(site)?
            && self.add(site, &name, Some(path), document)
            && let Some(places) = self.plugin.manifest.entry("skills").or_insert(serde_json::json!([])).as_array_mut()
        {
            places.push(dotted(parent(path)).into());
        }
        Ok(true)
    }

    /// Notes a skill that the layout leaves out, or adds it after all if the user named it.
    fn pass_over(&mut self, path: &str) -> Result<(), Error> {
        let folder = folder_name(parent(path));
        let own = if self.settings.picks() || self.settings.is_preview {
            self.peek(path).as_ref().and_then(own_name)
        } else {
            None
        };
        let is_picked =
            self.settings.names_skill(folder) || own.as_ref().is_some_and(|name| self.settings.names_skill(name));
        if !is_picked || !self.further_skill(path, true)? {
            let name = if folder.is_empty() { own.unwrap_or_default() } else { folder.to_owned() };
            self.passed_over.insert(path.to_owned(), name);
        }
        Ok(())
    }

    fn peek(&self, path: &str) -> Option<Document> {
        self.peek_text(path).map(|text| markdown(&text))
    }

    fn warn_of_passed_over(&mut self, manifest: &Manifest) {
        const SHOWN: usize = 3;
        // The rest of a marketplace belongs to its other entries, and who picks has said what they want.
        let has_other_entries = self.settings.entry.is_some() && self.has_file(marketplace::FILE);
        if self.passed_over.is_empty() || self.settings.picks() || has_other_entries {
            return;
        }

        let paths: Vec<String> = self.passed_over.keys().cloned().collect();
        let mut listed = paths[..paths.len().min(SHOWN)].join(", ");
        if paths.len() > SHOWN {
            listed += &format!(" and {} more", paths.len() - SHOWN);
        }
        let why = if manifest.is_absent() {
            "each lies outside the usual folders, repeats a name, is marked internal or is listed in skills-lock.json"
        } else {
            "each lies where the manifest does not point, repeats a name or is marked internal"
        };
        let flaw = flaw(
            format!("passed over: {listed}; {why}"),
            "ask for one with `--skill NAME`, or for a folder with `--path FOLDER`",
        );
        self.warn(Site::file(&paths[0]), flaw);
    }

    /// Some harnesses search a whole tree for skills, so the files of those that were passed over must not be in it.
    ///
    /// A plugin with a manifest keeps them: they may be its templates or test data.
    pub(super) fn drop_passed_over(&mut self, manifest: &Manifest) {
        if self.passed_over.is_empty() || !(manifest.is_absent() || self.settings.picks()) {
            return;
        }
        let mut spare = BTreeSet::new();
        for path in self.passed_over.keys() {
            spare.insert(path.clone());
            if let Some(folder) = path.strip_suffix("/SKILL.md").filter(|folder| *folder != "skills") {
                spare.extend(tree::below(&self.plugin.files, folder).map(|inner| tree::join(folder, inner)));
            }
        }
        let needed = reach::needed_files(&self.plugin, &spare);
        self.plugin.files.retain(|path, _| !spare.contains(path) || needed.contains(path));
    }
}

fn folder_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
