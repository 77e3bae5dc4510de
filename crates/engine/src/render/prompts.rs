//! What commands, subagents and skills share: finding their folders, and a name that is nobody else's.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use foldhash::HashSet;
use tackroom_core::{Gate, GateKind, Location, Surface, layout::Places, plugin::Prompt};

use super::{
    Draft, Piece, Refusal, Renderer, Target,
    placement::{Common, Reader, Spot, place},
    text::slug,
};
use crate::{ledger::Identity, order, site::below, sum};

/// A piece's files, by their path in the folder. The first is the main one.
pub struct Drafted {
    pub files: Vec<(String, Draft)>,
    pub notes: Vec<String>,
}

/// One way of writing one kind of piece into folders.
pub trait Kind {
    /// The folders of a harness that takes this kind.
    fn places<'t>(&self, target: &'t Target) -> Option<&'t Places>;

    /// The name that the piece has there when nothing is in its way.
    fn name(&self, _renderer: &Renderer<'_>, _target: &Target, prompt: &Prompt) -> String {
        slug(&prompt.name)
    }

    fn reserved(&self, _target: &Target) -> &'static [&'static str] {
        &[]
    }

    /// Whether every harness takes the same rendering.
    fn is_universal(&self) -> bool {
        false
    }

    /// Whether a piece under its own name in `folder` would clash with another rendering of itself.
    fn clashes(&self, _renderer: &Renderer<'_>, _folder: &Path) -> bool {
        false
    }

    fn draft(&self, renderer: &Renderer<'_>, target: &Target, prompt: &Prompt, name: &str) -> Option<Drafted>;
}

impl Renderer<'_> {
    pub(super) fn spot(&self, location: &Location) -> Spot {
        let path = self.resolve(location);
        Spot { real: self.real(&path), path }
    }

    /// The harnesses that take a piece from some places, and those that have left one of theirs in use.
    pub(super) fn readers(&self, surface: Surface, places: &dyn Fn(&Target) -> Option<&Places>) -> Vec<Reader> {
        let spots = |locations: &[Location]| locations.iter().map(|location| self.spot(location)).collect();
        let readers = self.input.targets.iter().enumerate().filter_map(|(which, target)| {
            let places = places(target).filter(|_| target.takes(surface) || target.departed)?;
            let own = self.spot(&places.own);
            (!target.departed || self.claimed_on(surface).any(|path| path.starts_with(&own.real))).then(|| Reader {
                target: which,
                own: Some(own),
                also: spots(&places.also),
                maybe: spots(&places.maybe),
                chain: spots(&places.first_of),
                unique_names: places.unique_names,
                lends_only: target.departed,
            })
        });
        readers.collect()
    }

    /// The real paths of what the plugin holds on a surface.
    fn claimed_on(&self, surface: Surface) -> impl Iterator<Item = PathBuf> {
        let claims = self.input.record.into_iter().flat_map(|record| &record.claims);
        claims
            .filter(move |claim| claim.surface == Some(surface))
            .map(|claim| self.real(&self.input.site.locate(&claim.path)))
    }

    /// The skill folders that several harnesses read and none has for its own, most widely read first.
    fn common(&self, surface: Surface, readers: &[Reader]) -> Vec<Common> {
        let trees: Vec<_> =
            self.input.targets.iter().filter_map(|target| Some(self.spot(target.layout.tree.as_ref()?).real)).collect();
        let is_spoken_for = |spot: &Spot| {
            readers.iter().filter_map(|reader| reader.own.as_ref()).any(|own| own.is_at(&spot.real))
                || trees.iter().any(|tree| tree.starts_with(&spot.real))
        };
        let mut reach: BTreeMap<&Path, (usize, &Spot)> = BTreeMap::new();
        for spot in readers.iter().flat_map(|reader| &reader.also).filter(|spot| !is_spoken_for(spot)) {
            reach.entry(&spot.real).or_insert((0, spot)).0 += 1;
        }
        let claims = self.input.record.into_iter().flat_map(|record| &record.claims);
        let mains = claims.filter(|claim| claim.surface == Some(surface) && claim.path.ends_with("SKILL.md"));
        let in_use: HashSet<_> = mains
            .filter_map(|claim| Some(self.input.site.locate(&claim.path).parent()?.parent()?.to_path_buf()))
            .collect();
        let mut spots: Vec<_> =
            reach.into_values().filter(|(count, spot)| *count > 1 || in_use.contains(&spot.path)).collect();
        order::sort_by_key(&mut spots, |(count, _)| std::cmp::Reverse(*count));
        spots
            .into_iter()
            .map(|(_, spot)| Common { spot: spot.clone(), is_in_use: in_use.contains(&spot.path) })
            .collect()
    }

    pub(super) fn prompts(&mut self, surface: Surface, prompts: &[Prompt], kind: &dyn Kind) {
        if prompts.is_empty() {
            return;
        }
        let targets = self.input.targets;
        let readers = self.readers(surface, &|target| kind.places(target));
        let common = if kind.is_universal() { self.common(surface, &readers) } else { Vec::new() };
        let placements = place(&readers, &common);
        for placement in &placements {
            let writer = &targets[readers[placement.writer].target];
            let is_writers = readers[placement.writer].own.as_ref() == Some(&placement.spot);
            let supports = is_writers.then(|| self.supports(writer, surface));
            let served = || placement.served.iter().map(|reader| &readers[*reader]);
            let rivals = served().filter_map(|reader| kind.places(&targets[reader.target])).flat_map(|it| &it.rivals);
            let rivals: Vec<_> = rivals.map(|folder| self.resolve(folder)).collect();
            let mut beside: Vec<&Path> =
                served().flat_map(|reader| reader.own.iter().chain(&reader.also)).map(|spot| &*spot.real).collect();
            beside.extend(rivals.iter().map(PathBuf::as_path));
            order::sort_by_key(&mut beside, |folder| folder.as_os_str());
            beside.dedup_by_key(|folder| folder.as_os_str());
            beside.retain(|folder| !placement.spot.is_at(folder));
            for prompt in prompts {
                let (mut piece, entry) = self.prompt(surface, prompt, kind, writer, &placement.spot.path, &beside);
                piece.needs.extend(supports);
                for reader in served() {
                    let mut piece = piece.clone();
                    piece.doubles = reader
                        .doubles(&placement.spot, &placements)
                        .iter()
                        .map(|folder| below(folder, &entry))
                        .collect();
                    let above = kind.places(&targets[reader.target]).into_iter().flat_map(|places| &places.above);
                    piece.gates.extend(
                        above.filter_map(|folder| self.shadow(below(&self.resolve(folder), &entry), &piece)).next(),
                    );
                    self.out.pieces[reader.target].push(piece);
                }
            }
        }
    }

    /// The gate for a piece at `path` that is not this one.
    pub(super) fn shadow(&self, path: PathBuf, piece: &Piece) -> Option<Gate> {
        let ours = &self.out.wants[*piece.wants.first()?].identity.0;
        (self.input.cx.disk.exists(&path) && !ours.starts_with(self.real(&path)) && !self.is_held(&path)).then(|| {
            Gate::new(GateKind::Shadow, format!("{} outranks it", path.display()), "rename or remove that one").at(path)
        })
    }

    /// Renders one piece into `folder`, under its own name or else as `<plugin>-<name>`. Also gives its entry there.
    fn prompt(
        &mut self,
        surface: Surface,
        prompt: &Prompt,
        kind: &dyn Kind,
        writer: &Target,
        folder: &Path,
        beside: &[&Path],
    ) -> (Piece, String) {
        let plain = kind.name(self, writer, prompt);
        let prefixed = slug(&format!("{}-{plain}", self.input.plugin.name));
        let draft = |name: &str| kind.draft(self, writer, prompt, name).map(|drafted| (name.to_owned(), drafted));
        let Some(first) = draft(&plain) else {
            return (Piece::unsupported(surface, &prompt.name, "it cannot be spelled"), plain);
        };
        let is_reserved = kind.reserved(writer).contains(&plain.as_str()) || kind.clashes(self, folder);
        let is_ours =
            |drafted: &Drafted| self.is_held(&below(folder, &drafted.files[0].0)) && !self.is_wanted(folder, drafted);
        let is_free = |drafted: &Drafted| {
            !self.is_wanted(folder, drafted)
                && [folder]
                    .iter()
                    .chain(beside)
                    .filter(|folder| self.input.cx.disk.exists(folder))
                    .all(|folder| self.is_vacant(folder, drafted))
        };
        // A piece keeps the name that it has, so the other is drafted only when that is in doubt.
        let chosen = if is_ours(&first.1) && !is_reserved {
            Some(first)
        } else {
            match draft(&prefixed) {
                Some(second) if is_ours(&second.1) => Some(second),
                _ if !is_reserved && is_free(&first.1) => Some(first),
                second => second.filter(|second| is_free(&second.1)),
            }
        };
        let mut piece = Piece::new(surface, &prompt.name);
        let Some((name, drafted)) = chosen else {
            let detail = format!("both `{plain}` and `{prefixed}` are taken in {}", folder.display());
            piece.refusal = Some(Refusal::Conflict { detail, fix: "rename or remove one of those".to_owned() });
            return (piece, plain);
        };
        if name != plain {
            piece.notes.push(format!("installed as `{name}`, because `{plain}` is taken"));
        } else if name != prompt.name {
            piece.notes.push(format!("installed as `{name}`"));
        }
        let entry = entry_of(&drafted).to_owned();
        piece.notes.extend(drafted.notes);
        piece.wants =
            drafted.files.into_iter().map(|(file, draft)| self.want_file(below(folder, &file), draft)).collect();
        piece.installed_as = name;
        (piece, entry)
    }

    /// Whether another piece of this plugin has just taken the name.
    fn is_wanted(&self, folder: &Path, drafted: &Drafted) -> bool {
        let real = self.input.site.links.real_folder_of(&below(folder, &drafted.files[0].0));
        self.out.index.contains_key(&Identity(real, String::new()))
    }

    /// Whether `folder` has no piece of this name, or only ours, or one that is the same to the byte.
    fn is_vacant(&self, folder: &Path, drafted: &Drafted) -> bool {
        let entry = below(folder, entry_of(drafted));
        let Ok(found) = entry.symlink_metadata() else { return true };
        self.is_held(&entry)
            || self.is_held(&below(folder, &drafted.files[0].0))
            || (found.is_dir() && entry.read_dir().is_ok_and(|mut inside| inside.next().is_none()))
            || drafted.files.iter().all(|(file, draft)| sum::is_at(&below(folder, file), &draft.sum))
    }
}

/// The file, or for a skill the folder, that a piece takes up.
fn entry_of(drafted: &Drafted) -> &str {
    let main = &drafted.files[0].0;
    main.strip_suffix("/SKILL.md").unwrap_or(main)
}
