//! The paths that a Rust source names, such as `crate::plan::Plan`, in imports, code and macro calls alike.

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub struct Mention {
    pub segments: Vec<String>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Code,
    Import,
    ReExport,
}

pub fn mentions(source: &str) -> Result<Vec<Mention>> {
    let tokens = source.parse().map_err(|error| anyhow!("{error}"))?;
    let mut found = Vec::new();
    collect(tokens, &[], Role::Code, &mut found);
    Ok(found)
}

/// `prefix` is what stands before the braces of a grouped import.
fn collect(tokens: TokenStream, prefix: &[String], outer: Role, found: &mut Vec<Mention>) {
    let mut role = outer;
    let mut is_public = false;
    let mut path = prefix.to_vec();
    let mut goes_on = !prefix.is_empty();

    for token in tokens {
        match token {
            TokenTree::Ident(word) if word == "pub" => is_public = true,
            TokenTree::Ident(word) if word == "use" => role = if is_public { Role::ReExport } else { Role::Import },
            TokenTree::Ident(word) => {
                if !goes_on {
                    flush(&mut path, prefix, role, found);
                }
                path.push(word.to_string());
                goes_on = false;
            }
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                goes_on = mark.spacing() == proc_macro2::Spacing::Joint || goes_on;
            }
            TokenTree::Group(group) if goes_on && group.delimiter() == Delimiter::Brace => {
                collect(group.stream(), &path, role, found);
                path = prefix.to_vec();
                goes_on = false;
            }
            TokenTree::Group(group) => {
                flush(&mut path, prefix, role, found);
                // The brackets of `pub(crate)` leave the item public; a body ends it.
                is_public &= group.delimiter() != Delimiter::Brace;
                collect(group.stream(), &[], Role::Code, found);
            }
            other => {
                if other.to_string() == "*" && goes_on {
                    path.push("*".to_owned());
                }
                flush(&mut path, prefix, role, found);
                goes_on = !prefix.is_empty();
                if other.to_string() == ";" {
                    role = outer;
                    is_public = false;
                }
            }
        }
    }
    flush(&mut path, prefix, role, found);
}

fn flush(path: &mut Vec<String>, prefix: &[String], role: Role, found: &mut Vec<Mention>) {
    let segments = std::mem::replace(path, prefix.to_vec());
    if segments.len() > prefix.len() {
        found.push(Mention { segments, role });
    }
}
