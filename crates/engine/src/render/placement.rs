//! Once: the fewest copies of a piece that reach every harness.

use std::path::{Path, PathBuf};

/// A place, as a harness names it and with its links followed.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub path: PathBuf,
    pub real: PathBuf,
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
    pub served: Vec<usize>,
}

impl Reader {
    fn is_served_by(&self, spot: &Spot) -> bool {
        !self.lends_only && self.own.iter().chain(&self.also).any(|ours| ours.real == spot.real)
    }

    /// The other copies that it loads beside the one at `serving`.
    pub fn doubles<'p>(&self, serving: &Spot, placements: &'p [Placement]) -> Vec<&'p Path> {
        let in_chain = |spot: &Spot| self.chain.iter().any(|link| link.real == spot.real);
        let loads = |spot: &&Spot| self.is_served_by(spot) || self.maybe.iter().any(|maybe| maybe.real == spot.real);
        let others = placements.iter().map(|placement| &placement.spot).filter(|spot| spot.real != serving.real);
        let others = others.filter(loads).filter(|spot| !self.unique_names && !(in_chain(spot) && in_chain(serving)));
        others.map(|spot| spot.path.as_path()).collect()
    }
}

/// Starts from every reader's own place and drops, narrowest first, each that the others make needless.
pub fn place(readers: &[Reader]) -> Vec<Placement> {
    let mut placements: Vec<Placement> = Vec::new();
    for (writer, reader) in readers.iter().enumerate() {
        if let Some(own) = reader.own.as_ref().filter(|own| placements.iter().all(|other| other.spot.real != own.real))
        {
            placements.push(Placement { spot: own.clone(), writer, served: Vec::new() });
        }
    }
    let reach = |spot: &Spot| readers.iter().filter(|reader| reader.is_served_by(spot)).count();
    // A lent place already holds the piece, so it goes last and nothing has to move.
    placements.sort_by_cached_key(|placement| (readers[placement.writer].lends_only, reach(&placement.spot)));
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
            choices.find_map(|spot| placements.iter().position(|placement| placement.spot.real == spot.real))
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
        place(readers).into_iter().map(|it| (it.spot.path.display().to_string(), it.served)).collect()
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
    fn an_unavoidable_double_is_named() {
        let readers = [reader("a", &[]), reader("b", &[]), reader("c", &["a", "b"])];
        let placements = place(&readers);
        assert_eq!(placements.len(), 2);
        assert_eq!(readers[2].doubles(&placements[0].spot, &placements), [Path::new("b")]);
    }
}
