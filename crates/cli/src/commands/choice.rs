//! The flags with which `install` takes only a part, or another name.

use tackroom::{Error, Tackroom};

#[derive(clap::Args)]
pub struct Choice {
    /// Only these pieces, each as SURFACE/NAME or NAME; updates keep to them
    #[arg(long, value_name = "PIECE", value_delimiter = ',', requires = "source")]
    pick: Vec<String>,
    /// Only these skills: short for `--pick skills/NAME`
    #[arg(long, short, value_name = "NAME", value_delimiter = ',', requires = "source")]
    skill: Vec<String>,
    /// All but these pieces
    #[arg(long, value_name = "PIECE", value_delimiter = ',', requires = "source")]
    skip: Vec<String>,
    /// All harnesses but these
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    except: Vec<String>,
    /// Install the plugin under this name
    #[arg(long = "as", value_name = "NAME", requires = "source")]
    name: Option<String>,
}

impl Choice {
    /// Applies all but the pick.
    pub fn apply(&self, mut tackroom: Tackroom) -> Result<Tackroom, Error> {
        if !self.skip.is_empty() {
            tackroom = tackroom.skip(&self.skip);
        }
        if !self.except.is_empty() {
            tackroom = tackroom.except(&self.except)?;
        }
        if let Some(name) = &self.name {
            tackroom = tackroom.name_as(name);
        }
        Ok(tackroom)
    }

    pub fn picked(&self) -> Vec<String> {
        let skills = self.skill.iter().map(|name| format!("skills/{name}"));
        self.pick.iter().cloned().chain(skills).collect()
    }

    /// Whether the pick is of single skills alone, which can be found in a marketplace without naming an entry.
    pub fn names_only_skills(&self) -> bool {
        let picked = self.picked();
        !picked.is_empty() && picked.iter().all(|piece| piece.starts_with("skills/") && piece != "skills/*")
    }
}
