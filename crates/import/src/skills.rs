//! Skills. They have one form in every harness, so their folders are taken as they are.

use tackroom_core::{Error, ErrorKind, Surface};

use crate::{files, piece::Body, reader::Reader, secrets};

pub(crate) const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";

impl Reader<'_> {
    /// Finds the skills, and reads none of them.
    pub(crate) fn skills(&mut self) {
        for place in self.visit(self.places.skills()) {
            for name in files::names(&place.path) {
                let folder = place.path.join(&name);
                let main_file = folder.join("SKILL.md");
                let is_a_plugin = self.is_native() && folder.join(PLUGIN_MANIFEST).is_file();
                if main_file.is_file() && !is_a_plugin && !self.files.is_ours(&main_file) {
                    self.add(&place, &folder, Surface::Skills, &name, Body::Skill);
                } else if folder.is_symlink() && !folder.exists() {
                    self.leave(format!("skills/{name}"), "it is a link to nothing", &folder);
                }
            }
        }
    }

    /// Lists the files of each skill. One that cannot be listed fails the import, which would otherwise remove it.
    pub(crate) fn skills_with_their_files(&mut self) -> Result<(), Error> {
        let skills: Vec<_> = self.import.pieces.iter().filter(|it| it.surface == Surface::Skills).cloned().collect();
        for skill in skills {
            let (mut tree, problems) = match tackroom_load::read_tree(&skill.file) {
                Ok(listed) => listed,
                Err(error) if error.kind() == ErrorKind::Limit => {
                    self.import.pieces.retain(|piece| *piece != skill);
                    self.leave(format!("skills/{}", skill.name), error.message(), &skill.file);
                    continue;
                }
                Err(error) => return Err(error),
            };

            // Dotfile managers link each file by itself, and a plugin may have no link that leads out of it.
            for problem in problems {
                let path = skill.file.join(&problem.file);
                let target = files::real(&path);
                let is_linked_file = path.is_symlink() && target.is_file() && target.file_name() == path.file_name();
                if is_linked_file {
                    tree.insert(problem.file, crate::scripts::on_disk(&target)?);
                } else {
                    self.leave(format!("a file of skills/{}", skill.name), problem.message, &path);
                }
            }

            for (path, file) in tree {
                if secrets::is_private_file(&path) {
                    self.leave(
                        format!("a file of skills/{}", skill.name),
                        "it may hold a login",
                        &skill.file.join(path),
                    );
                } else {
                    self.import.files.insert(format!("skills/{}/{path}", skill.name), file);
                }
            }
        }
        Ok(())
    }
}
