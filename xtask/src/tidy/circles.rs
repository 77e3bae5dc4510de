//! Finds modules that import each other, directly or by way of others.
//!
//! A folder counts as one module towards those outside it. A parent's own code counts as one more of its children, so
//! a parent may use its children, or they may use it, but not both. A bare `pub use` is followed, and is no use.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::{Mention, Role};

/// A path from the crate's root, which is the empty one.
pub type Module = Vec<String>;

/// Every module of one crate, with what it names.
pub struct Modules(pub BTreeMap<Module, Vec<Mention>>);

/// For each module, those that it uses, each with one file that does so.
type Graph = BTreeMap<Module, BTreeMap<Module, Module>>;

impl Modules {
    /// Each circle at or below `within`, in words.
    pub fn circles(&self, within: &[String]) -> Vec<String> {
        let graph = self.graph(within);
        let mut reported = BTreeSet::new();
        let mut circles = Vec::new();
        for start in graph.keys() {
            let mut way = vec![start];
            if reported.contains(start) || !finds_way_back(&graph, &mut way, &mut BTreeSet::new()) {
                continue;
            }
            let steps: Vec<_> = way
                .windows(2)
                .map(|pair| format!("{} uses {}", name(&graph[pair[0]][pair[1]]), name(pair[1])))
                .collect();
            circles.push(steps.join(", "));
            reported.extend(way);
        }
        circles
    }

    fn graph(&self, within: &[String]) -> Graph {
        let mut graph = Graph::new();
        for (user, mentions) in self.0.iter().filter(|(module, _)| module.starts_with(within)) {
            for mention in mentions.iter().filter(|mention| is_a_use(mention, mentions)) {
                let Some(used) = self.resolve(user, &mention.segments) else { continue };
                if used == *user || !used.starts_with(within) {
                    continue;
                }
                // Each side stands for its whole folder, just below the one that they share.
                let shared = user.iter().zip(&used).take_while(|(one, other)| one == other).count();
                let (from, to) = (cut_below(user, shared), cut_below(&used, shared));
                graph.entry(from).or_default().entry(to).or_insert_with(|| user.clone());
            }
        }
        graph
    }

    /// The module that defines what `path` names in `from`. None for another crate's items and for local names.
    fn resolve(&self, from: &Module, path: &[String]) -> Option<Module> {
        let mut module = from.clone();
        for (index, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child(&module, segment)) => module.push(segment.clone()),
                _ if index == 0 => return None,
                _ => return self.definer(module, segment),
            }
        }
        Some(module)
    }

    /// `module` itself, unless it has `item` from elsewhere.
    fn definer(&self, module: Module, item: &String) -> Option<Module> {
        let is_import = |mention: &&Mention| mention.role != Role::Code && mention.segments.last() == Some(item);
        match self.0.get(&module)?.iter().find(is_import) {
            Some(import) if item != "*" => self.resolve(&module, &import.segments),
            _ => Some(module),
        }
    }
}

fn is_a_use(mention: &Mention, all: &[Mention]) -> bool {
    match mention.role {
        Role::ReExport => {
            all.iter().any(|other| other.role == Role::Code && other.segments.first() == mention.segments.last())
        }
        _ => mention.segments.len() > 1,
    }
}

/// The child at `depth` that holds `module`. A parent's own code is its child `self`.
fn cut_below(module: &[String], depth: usize) -> Module {
    child(&module[..depth], module.get(depth).map_or("self", String::as_str))
}

fn child(module: &[String], name: &str) -> Module {
    [module, &[name.to_owned()]].concat()
}

/// Extends `way` until it is back at its start.
fn finds_way_back<'a>(graph: &'a Graph, way: &mut Vec<&'a Module>, seen: &mut BTreeSet<&'a Module>) -> bool {
    for next in graph.get(way[way.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
        way.push(next);
        if next == way[0] || (seen.insert(next) && finds_way_back(graph, way, seen)) {
            return true;
        }
        way.pop();
    }
    false
}

fn name(module: &[String]) -> String {
    let path = module.strip_suffix(&["self".to_owned()]).unwrap_or(module);
    if path.is_empty() { "the root".to_owned() } else { format!("`{}`", path.join("::")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tidy::paths::mentions;

    fn circles(files: &[(&str, &str)]) -> Vec<String> {
        let module = |name: &str| name.split_terminator('/').map(str::to_owned).collect();
        Modules(files.iter().map(|(name, text)| (module(name), mentions(text).unwrap())).collect()).circles(&[])
    }

    #[test]
    fn a_circle_is_found_however_the_import_is_spelled() {
        for back in [
            "use crate::a::A;",
            "use super::{c::{self}, a::{self, A}};",
            "use crate::{a};",
            "use crate::a::*;",
            "use crate::a::A as Other;",
            "use crate::A;",
            "fn f() { println!(\"{}\", crate::a::A::new()); }",
            "pub fn f(x: super::a::A) {}",
        ] {
            let found = circles(&[("", "pub use a::A;"), ("a", "use crate::b::B;"), ("b", back), ("c", "")]);
            assert_eq!(found, ["`a` uses `b`, `b` uses `a`"], "{back}");
        }
    }

    #[test]
    fn folders_are_in_a_circle_through_any_of_their_files() {
        let files = [
            ("", ""),
            ("a", ""),
            ("a/x", "use crate::b::B;"),
            ("a/y", ""),
            ("b", "use crate::c::C;"),
            ("c", "use crate::a::y::Y;"),
        ];
        assert_eq!(circles(&files), ["`a::x` uses `b`, `b` uses `c`, `c` uses `a`"]);
    }

    #[test]
    fn a_parent_and_its_child_may_not_use_each_other() {
        for parent in ["mod x; fn f() { x::g() }", "mod x; pub use x::g; fn f() { g() }"] {
            let found = circles(&[("", ""), ("a", parent), ("a/x", "use super::Shared;")]);
            assert_eq!(found, ["`a` uses `a::x`, `a::x` uses `a`"], "{parent}");
        }
    }

    #[test]
    fn re_exports_comments_strings_and_other_crates_make_no_circle() {
        let files = [
            ("", "mod a; mod b; pub use a::A; pub(crate) use b::{B, f}; pub use other::Error; pub struct Root;"),
            ("a", "use crate::{B, Error, Root}; pub(super) struct A;"),
            ("b", "/// See [`crate::a::A`].\nfn f(a: u8) { g(\"crate::a::A\", other::a::A, a) } // crate::a::A"),
        ];
        assert_eq!(circles(&files), [""; 0]);
    }
}
