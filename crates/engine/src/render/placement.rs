//! Once: the fewest copies of a piece that reach every harness.

use std::path::{Path, PathBuf};

use crate::order;

/// A place, as a harness names it and with its links followed.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub path: PathBuf,
    pub real: PathBuf,
}

impl Spot {
    pub fn is_at(&self, real: &Path) -> bool {
        crate::disk::is_same(&self.real, real)
    }
}

/// What one harness can be served from.
pub struct Reader {
    pub target: usize,
    /// None where it may not be written.
    pub own: Option<Spot>,
    pub also: Vec<Spot>,
    pub maybe: Vec<Spot>,
    /// Files of which it reads the first alone.
    pub chain: Vec<Spot>,
    pub unique_names: bool,
    /// It takes nothing itself, and only lends its place.
    pub lends_only: bool,
}

/// One place to write, in the dialect of `writer`, and the readers that it serves.
pub struct Placement {
    pub spot: Spot,
    pub writer: usize,
    /// Whether it is the own place of a harness that takes the piece.
    pub is_own: bool,
    pub served: Vec<usize>,
}

impl Reader {
    fn is_served_by(&self, spot: &Spot) -> bool {
        !self.lends_only && self.own.iter().chain(&self.also).any(|ours| ours.is_at(&spot.real))
    }

    /// The other copies that it loads beside the one at `serving`.
    pub fn doubles<'p>(&self, serving: &Spot, placements: &'p [Placement]) -> Vec<&'p Path> {
        let in_chain = |spot: &Spot| self.chain.iter().any(|link| link.is_at(&spot.real));
        let loads = |spot: &&Spot| self.is_served_by(spot) || self.maybe.iter().any(|maybe| maybe.is_at(&spot.real));
        let others = placements.iter().map(|placement| &placement.spot).filter(|spot| !spot.is_at(&serving.real));
        let others = others.filter(loads).filter(|spot| !(self.unique_names || (in_chain(spot) && in_chain(serving))));
        others.map(|spot| spot.path.as_path()).collect()
    }
}

/// A place that is nobody's own, but may be written because every harness takes the same rendering.
pub struct Common {
    pub spot: Spot,
    /// Whether the piece is there already.
    pub is_in_use: bool,
}

/// The fewest places that serve every reader. A common one is used only where that keeps a piece from loading twice.
pub fn place(readers: &[Reader], common: &[Common]) -> Vec<Placement> {
    let doubles = |placements: &[Placement]| -> usize {
        let served = placements.iter().flat_map(|it| it.served.iter().map(move |reader| (&readers[*reader], &it.spot)));
        served.map(|(reader, spot)| reader.doubles(spot, placements).len()).sum()
    };
    let mut used: Vec<&Spot> = common.iter().filter(|it| it.is_in_use).map(|it| &it.spot).collect();
    let mut best = cover(readers, &used);
    let mut fewest = doubles(&best);
    for candidate in common.iter().filter(|it| !it.is_in_use) {
        if fewest == 0 {
            break;
        }
        used.push(&candidate.spot);
        let tried = cover(readers, &used);
        let count = doubles(&tried);
        if count < fewest {
            (best, fewest) = (tried, count);
        } else {
            used.pop();
        }
    }
    best
}

/// Starts from every reader's own place and the `common` ones, and drops, narrowest first, each that is needless.
fn cover(readers: &[Reader], common: &[&Spot]) -> Vec<Placement> {
    let owned = readers.iter().enumerate().filter_map(|(writer, reader)| Some((writer, reader.own.as_ref()?)));
    let common = common.iter().filter_map(|spot| Some((readers.iter().position(|it| it.is_served_by(spot))?, *spot)));
    let mut placements: Vec<Placement> = Vec::new();
    for (writer, spot) in owned.chain(common) {
        if placements.iter().all(|other| !other.spot.is_at(&spot.real)) {
            let is_own = readers[writer].own.as_ref() == Some(spot) && !readers[writer].lends_only;
            placements.push(Placement { spot: spot.clone(), writer, is_own, served: Vec::new() });
        }
    }
    let reach = |spot: &Spot| readers.iter().filter(|reader| reader.is_served_by(spot)).count();
    // A lent or common place holds the piece already or was chosen for it, so it goes last and nothing has to move.
    let mut ranked: Vec<_> = placements.into_iter().map(|it| ((!it.is_own, reach(&it.spot)), it)).collect();
    order::sort_by_key(&mut ranked, |(rank, _)| *rank);
    let mut placements: Vec<_> = ranked.into_iter().map(|(_, placement)| placement).collect();
    let mut index = 0;
    while index < placements.len() {
        let has_another = |reader: &Reader| {
            placements.iter().enumerate().any(|(other, it)| other != index && reader.is_served_by(&it.spot))
        };
        if readers.iter().filter(|reader| reader.is_served_by(&placements[index].spot)).all(has_another) {
            placements.remove(index);
        } else {
            index += 1;
        }
    }
    for (which, reader) in readers.iter().enumerate().filter(|(_, reader)| !reader.lends_only) {
        let mut choices = reader.own.iter().chain(&reader.also);
        if let Some(chosen) =
            choices.find_map(|spot| placements.iter().position(|placement| placement.spot.is_at(&spot.real)))
        {
            placements[chosen].served.push(which);
        }
    }
    placements
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reader(own: &str, also: &[&str]) -> Reader {
        let spot = |name: &&str| Spot { path: name.into(), real: name.into() };
        let also = also.iter().map(spot).collect();
        Reader {
            target: 0,
            own: Some(spot(&own)),
            also,
            maybe: vec![],
            chain: vec![],
            unique_names: false,
            lends_only: false,
        }
    }

    fn placed(readers: &[Reader]) -> Vec<(String, Vec<usize>)> {
        place(readers, &[]).into_iter().map(|it| (it.spot.path.display().to_string(), it.served)).collect()
    }

    #[test]
    fn a_shared_place_is_used_only_when_somebody_needs_it() {
        let mut readers = vec![reader("a", &["shared"]), reader("b", &["shared"])];
        assert_eq!(placed(&readers), [("a".into(), vec![0]), ("b".into(), vec![1])]);
        readers.push(reader("shared", &[]));
        assert_eq!(placed(&readers), [("shared".into(), vec![0, 1, 2])]);
        readers[2].lends_only = true;
        assert_eq!(placed(&readers), [("shared".into(), vec![0, 1])]);
    }

    #[test]
    fn a_common_place_is_used_to_avoid_a_double() {
        let mut readers = [reader("a", &["common"]), reader("b", &["common"])];
        let common = [Common { spot: readers[0].also[0].clone(), is_in_use: false }];
        assert_eq!(place(&readers, &common).len(), 2);
        readers[1].maybe.extend(readers[0].own.clone());
        assert_eq!(place(&readers, &common).iter().map(|it| &it.spot).collect::<Vec<_>>(), [&common[0].spot]);
    }

    #[test]
    fn an_unavoidable_double_is_named() {
        let readers = [reader("a", &[]), reader("b", &[]), reader("c", &["a", "b"])];
        let placements = place(&readers, &[]);
        assert_eq!(placements.len(), 2);
        assert_eq!(readers[2].doubles(&placements[0].spot, &placements), [Path::new("b")]);
    }
}
