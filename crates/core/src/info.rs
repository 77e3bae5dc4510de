use serde::Serialize;

use crate::{Root, Scope, Surface, dialect::Skills, protocol::Protocol};

/// How a fact is known, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Evidence {
    /// Seen by running the tool.
    Ran,
    /// Read in the tool's source or bundle.
    Source,
    /// Stated in the maker's docs.
    Docs,
    /// Only others say so.
    Reported,
}

/// How to learn a harness's version.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Version {
    /// The first semver that `<binary> --version` prints.
    Flag,
    /// Only from the `package.json` of [`Info::package`]: the binary must not be started.
    Package,
    /// The `version` key of this JSON file: the binary must not be started.
    File(Marker),
    /// There is no safe way.
    Unknown,
}

facts! {
    /// A path whose presence shows that a harness is installed. Made by [`Root::marker`].
    Marker, pub(crate) BLANK {
        /// Where it starts.
        root: Root = Root::HOME,
        /// The path below that.
        rest: &'static str = "",
        /// Entries by which another program accounts for the folder. With one of these, it takes a `proof` to count.
        foreign: &'static [&'static str] = &[],
        /// Entries that only this harness makes in the folder.
        proof: &'static [&'static str] = &[],
    }
}

facts! {
    /// What is true of a harness on every machine.
    Info, BLANK {
        /// The name of its crate's folder, of its feature, and on the command line.
        id: &'static str = "",
        /// What its maker calls it.
        name: &'static str = "",
        /// Other names that people use for it.
        aliases: &'static [&'static str] = &[],
        /// How its facts are known, unless a path says otherwise.
        evidence: Evidence = Evidence::Docs,
        /// The version that the evidence is for.
        checked: Option<&'static str> = None,
        /// Its programs on PATH.
        binaries: &'static [&'static str] = &[],
        /// Whether a program of that name proves that it is installed. Not so where another program has the name.
        binary_is_proof: bool = true,
        /// Whether it is no program that could be detected, and is served only when the user names it.
        named_only: bool = false,
        /// Paths that prove that it is installed.
        markers: &'static [Marker] = &[],
        /// How to learn its version.
        version: Version = Version::Flag,
        /// Its npm package, whose manifest gives the version without starting anything.
        package: Option<&'static str> = None,
        /// The oldest version that can be served.
        floor: Option<&'static str> = None,
        /// The versions in which single surfaces began to work.
        surface_floors: &'static [(Surface, &'static str)] = &[],
        /// The same, for surfaces that worked in a project before they did at user scope.
        user_floors: &'static [(Surface, &'static str)] = &[],
        /// Variables that it sets for its children, as `NAME` or `NAME=value`. Never one that a user would export.
        env_signals: &'static [&'static str] = &[],
        /// Signals of another harness that it sets too. It comes before that harness in detection.
        borrowed_signals: &'static [&'static str] = &[],
        /// Entries of a project's root that belong to it alone.
        project_markers: &'static [&'static str] = &[],
        /// Every root of its that a variable can move.
        roots: &'static [Root] = &[],
        /// How it talks to hooks; none where it runs a plugin's hooks natively, or has no hooks.
        protocol: Option<&'static Protocol> = None,
        /// How it reads a skill.
        skills: Skills = Skills::STANDARD,
        /// For its page in the docs: what the user may have to grant, one sentence each.
        gates: &'static [&'static str] = &[],
        /// For its page in the docs: what does not work, one sentence each.
        limits: &'static [&'static str] = &[],
    }
}

impl Info {
    /// A harness of which only the names are known.
    pub const fn new(id: &'static str, name: &'static str) -> Self {
        Self::BLANK.id(id).name(name)
    }

    /// The versions in which single surfaces began to work at a scope.
    pub fn floors_at(&self, scope: &Scope) -> impl Iterator<Item = (Surface, &'static str)> + use<> {
        self.surface_floors.iter().chain(if *scope == Scope::User { self.user_floors } else { &[] }).copied()
    }
}
