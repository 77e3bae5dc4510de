facts! {
    /// What a harness accepts in a JSON file beyond strict JSON. A file with anything else is left untouched.
    Json,
    /// Nothing.
    pub STRICT {
        /// `//` and `/* */` comments.
        comments: bool = false,
        /// A comma after the last member.
        trailing_commas: bool = false,
        /// A byte order mark.
        bom: bool = false,
        /// Bare keys, single quotes and the rest of JSON5.
        json5: bool = false,
        /// It strips comments without regard to strings, so slashes in our strings are escaped.
        escape_slashes: bool = false,
    }
}

impl Json {
    /// Comments alone.
    pub const COMMENTS: Self = Self::STRICT.comments(true);
    /// Comments and trailing commas.
    pub const JSONC: Self = Self::COMMENTS.trailing_commas(true);
    /// All of JSON5, and a byte order mark.
    pub const JSON5: Self = Self::JSONC.bom(true).json5(true);
}

/// The format of a config file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Syntax {
    /// JSON or one of its extensions.
    Json(Json),
    /// TOML. It takes the umbrella's `toml` feature.
    Toml,
    /// YAML. It takes the umbrella's `yaml` feature.
    Yaml,
}

impl From<Json> for Syntax {
    fn from(json: Json) -> Self {
        Self::Json(json)
    }
}
