use regex_lite::Regex;

/// The `matcher` of a group of handlers.
pub(crate) enum Matcher<'a> {
    All,
    Names(Vec<&'a str>),
    Pattern(Regex),
}

impl<'a> Matcher<'a> {
    pub fn new(text: Option<&'a str>) -> Result<Self, String> {
        let text = text.unwrap_or_default().trim();
        if matches!(text, "" | "*" | ".*") {
            Ok(Self::All)
        } else if text.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
            Ok(Self::Names(text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).collect()))
        } else {
            let pattern = Regex::new(text).map_err(|cause| format!("the matcher `{text}` cannot be compiled: {cause}"));
            pattern.map(Self::Pattern)
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::Names(names) => names.contains(&name),
            Self::Pattern(pattern) => pattern.is_match(name),
        }
    }
}

/// The other name of a tool that the plugin format has renamed.
pub(crate) fn synonym(tool: &str) -> Option<&'static str> {
    match tool {
        "Task" => Some("Agent"),
        "Agent" => Some("Task"),
        _ => None,
    }
}
