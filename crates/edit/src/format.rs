//! The formats, and whole files in them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::editor::Editor;
use crate::{Error, json, spelling};

/// The syntax of a config file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// JSON, with what its reader accepts beyond the standard.
    Json(Tolerance),
    /// TOML. Needs the feature `toml`.
    Toml,
    /// YAML. Needs the feature `yaml`.
    Yaml,
}

/// What the harness itself accepts in a JSON file. The default is strict JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tolerance {
    /// `//` and `/* */` comments.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub comments: bool,
    /// A comma after the last entry.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trailing_commas: bool,
    /// A UTF-8 byte order mark.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bom: bool,
    /// All of JSON5, which includes comments and trailing commas.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub json5: bool,
    /// Escape whatever looks like a comment inside our strings, for a reader that strips comments blindly.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub escape_slashes: bool,
}

impl Tolerance {
    /// Accepts everything, and writes plain JSON.
    pub const ANY: Self = Self { comments: true, trailing_commas: true, bom: true, json5: true, escape_slashes: false };
}

impl Format {
    /// How many MiB a file may grow to by our edits. Twice as much is read, so that they can always be taken back.
    pub(crate) fn room_in_mib(self) -> usize {
        match self {
            Self::Json(_) => 128,
            Self::Toml | Self::Yaml => 4,
        }
    }

    pub(crate) fn open(self, text: String) -> Result<Box<dyn Editor>, Error> {
        match self {
            Self::Json(tolerance) => Ok(Box::new(json::Json::parse(text, tolerance)?)),
            #[cfg(feature = "toml")]
            Self::Toml => open_checked(text, &crate::toml::Toml),
            #[cfg(feature = "yaml")]
            Self::Yaml => open_checked(text, &crate::yaml::Yaml),
            #[cfg(not(all(feature = "toml", feature = "yaml")))]
            _ => Err(left_out(self)),
        }
    }
}

#[cfg(any(feature = "toml", feature = "yaml"))]
fn open_checked(text: String, syntax: &'static dyn crate::checked::Syntax) -> Result<Box<dyn Editor>, Error> {
    Ok(Box::new(crate::excerpt::Excerpting::new(crate::checked::Checked::parse(text, syntax)?)))
}

/// A value as the text of a whole file of ours, with a final newline.
pub fn render(value: &Value, format: Format) -> Result<String, Error> {
    spelling::check_depth(value, 0)?;
    match format {
        Format::Json(tolerance) => Ok(json::render(value, tolerance)),
        #[cfg(feature = "toml")]
        Format::Toml => crate::toml::render(value),
        #[cfg(feature = "yaml")]
        Format::Yaml => Ok(crate::yaml::render(value)),
        #[cfg(not(all(feature = "toml", feature = "yaml")))]
        _ => Err(left_out(format)),
    }
}

#[cfg(not(all(feature = "toml", feature = "yaml")))]
fn left_out(format: Format) -> Error {
    let feature = if format == Format::Toml { "toml" } else { "yaml" };
    Error::new(format!("this build cannot handle the format: turn on the feature `{feature}` of tackroom-edit"))
}
