//! The fewest folders that reach every harness.
//!
//! Say that two harnesses each read a skills folder of their own, and a third that they share. With one of them alone,
//! a skill goes into its own folder. With both, one copy goes into the shared one.

use std::path::{Path, PathBuf};

/// A folder or file, as a harness names it and with its links followed.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub path: PathBuf,
    pub real: PathBuf,
}

impl Spot {
    pub fn is(&self, other: &Self) -> bool {
        self.real.as_os_str() == other.real.as_os_str()
    }
}

/// The places from which one harness loads one kind of piece.
pub struct Reader {
    pub target: usize,
    /// None where it may not be written.
    pub own: Option<Spot>,
    /// Places whose copy is as good as its own.
    pub also: Vec<Spot>,
    /// Places that serve it nothing, but from which it may load a second copy.
    pub maybe: Vec<Spot>,
    /// Files of which it reads the first alone.
    pub chain: Vec<Spot>,
    pub unique_names: bool,
    /// It takes nothing itself, and only lends its place.
    pub lends_only: bool,
}

/// One place to write, in the dialect of `writer`, and the readers that it serves.
pub struct Choice {
    pub spot: Spot,
    pub writer: usize,
    pub served: Vec<usize>,
}

/// What there is to choose from, besides each reader's own place.
#[derive(Default)]
pub struct Options {
    /// Places that are nobody's own, most widely read first.
    pub shared: Vec<Spot>,
    /// Places in which the pieces are already.
    pub in_use: Vec<Spot>,
    /// Whether a place in use stays, even where another has made it needless.
    pub stays_put: bool,
    /// Whether fewer copies are a reason to use a shared place. Fewer doubles always are.
    pub saves_space: bool,
}

impl Reader {
    /// The places that can serve it, best first.
    pub fn sources(&self) -> impl Iterator<Item = &Spot> {
        self.own.iter().chain(&self.also)
    }

    pub fn is_served_by(&self, spot: &Spot) -> bool {
        !self.lends_only && self.sources().any(|source| source.is(spot))
    }

    /// The other copies that it loads beside the one at `serving`.
    pub fn doubles<'c>(&self, serving: &Spot, choices: &'c [Choice]) -> Vec<&'c Path> {
        let mut doubles = Vec::new();
        if self.unique_names {
            return doubles;
        }

        let in_chain = |spot: &Spot| self.chain.iter().any(|link| link.is(spot));
        for Choice { spot, .. } in choices {
            let is_read = self.is_served_by(spot) || self.maybe.iter().any(|maybe| maybe.is(spot));
            let is_either_or = in_chain(spot) && in_chain(serving);
            if is_read && !is_either_or && !spot.is(serving) {
                doubles.push(spot.path.as_path());
            }
        }
        doubles
    }
}

/// Tries each shared place in turn, and keeps it if the result is better with it.
pub fn choose(readers: &[Reader], options: &Options) -> Vec<Choice> {
    let is_in_use = |spot: &Spot| options.in_use.iter().any(|used| used.is(spot));
    let (mut shared, untried): (Vec<&Spot>, Vec<&Spot>) = options.shared.iter().partition(|spot| is_in_use(spot));

    let mut best = cover(readers, &shared, options);
    for candidate in untried {
        shared.push(candidate);
        let tried = cover(readers, &shared, options);
        if cost(readers, &tried, options) < cost(readers, &best, options) {
            best = tried;
        } else {
            shared.pop();
        }
    }
    best
}

/// The number of doubles, then the number of copies.
fn cost(readers: &[Reader], choices: &[Choice], options: &Options) -> (usize, usize) {
    let mut doubles = 0;
    for choice in choices {
        for reader in &choice.served {
            doubles += readers[*reader].doubles(&choice.spot, choices).len();
        }
    }
    let copies = if options.saves_space { choices.len() } else { 0 };
    (doubles, copies)
}

/// Starts with every place, and drops each one whose readers all have another.
fn cover(readers: &[Reader], shared: &[&Spot], options: &Options) -> Vec<Choice> {
    let mut choices = candidates(readers, shared);

    let is_pinned = |spot: &Spot| options.stays_put && options.in_use.iter().any(|used| used.is(spot));
    // The first to go are the places that one harness has for itself, and of those the least widely read.
    choices.sort_by_cached_key(|choice| {
        let writer = &readers[choice.writer];
        let is_own = writer.own.as_ref() == Some(&choice.spot) && !writer.lends_only;
        let reach = readers.iter().filter(|reader| reader.is_served_by(&choice.spot)).count();
        (!is_own, reach)
    });

    let mut index = 0;
    while index < choices.len() {
        let spot = &choices[index].spot;
        let is_read = readers.iter().any(|reader| reader.is_served_by(spot));
        if is_needed(readers, &choices, index) || (is_pinned(spot) && is_read) {
            index += 1;
        } else {
            choices.remove(index);
        }
    }

    assign(readers, &mut choices);
    choices
}

fn candidates(readers: &[Reader], shared: &[&Spot]) -> Vec<Choice> {
    let mut choices: Vec<Choice> = Vec::new();
    let mut add = |spot: &Spot, writer: usize| {
        if !choices.iter().any(|known| known.spot.is(spot)) {
            choices.push(Choice { spot: spot.clone(), writer, served: Vec::new() });
        }
    };

    for (writer, reader) in readers.iter().enumerate() {
        if let Some(own) = &reader.own {
            add(own, writer);
        }
    }
    for spot in shared {
        if let Some(writer) = readers.iter().position(|reader| reader.is_served_by(spot)) {
            add(spot, writer);
        }
    }
    choices
}

/// Whether some reader has no other place than the one at `index`.
fn is_needed(readers: &[Reader], choices: &[Choice], index: usize) -> bool {
    readers.iter().any(|reader| {
        let serving = choices.iter().filter(|choice| reader.is_served_by(&choice.spot));
        reader.is_served_by(&choices[index].spot) && serving.count() == 1
    })
}

/// Gives each reader to the best of its places that is left.
fn assign(readers: &[Reader], choices: &mut [Choice]) {
    for (index, reader) in readers.iter().enumerate() {
        if reader.lends_only {
            continue;
        }
        let best = reader.sources().find_map(|source| choices.iter().position(|choice| choice.spot.is(source)));
        if let Some(best) = best {
            choices[best].served.push(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spot(name: &str) -> Spot {
        Spot { path: name.into(), real: name.into() }
    }

    fn reader(own: &str, also: &[&str]) -> Reader {
        Reader {
            target: 0,
            own: Some(spot(own)),
            also: also.iter().map(|name| spot(name)).collect(),
            maybe: vec![],
            chain: vec![],
            unique_names: false,
            lends_only: false,
        }
    }

    fn chosen(readers: &[Reader], options: &Options) -> Vec<(String, Vec<usize>)> {
        choose(readers, options).into_iter().map(|it| (it.spot.path.display().to_string(), it.served)).collect()
    }

    #[test]
    fn one_harnesss_own_place_serves_the_others_that_read_it() {
        let mut readers = vec![reader("a", &["shared"]), reader("b", &["shared"]), reader("shared", &[])];
        assert_eq!(chosen(&readers, &Options::default()), [("shared".into(), vec![0, 1, 2])]);

        readers[2].lends_only = true;
        assert_eq!(chosen(&readers, &Options::default()), [("shared".into(), vec![0, 1])]);
    }

    #[test]
    fn a_shared_place_is_used_to_save_space_or_to_avoid_a_double() {
        let mut readers = [reader("a", &["shared"]), reader("b", &["shared"])];
        let mut options = Options { shared: vec![spot("shared")], ..Options::default() };
        assert_eq!(chosen(&readers, &options).len(), 2);

        options.saves_space = true;
        assert_eq!(chosen(&readers, &options), [("shared".into(), vec![0, 1])]);

        options.saves_space = false;
        readers[1].maybe.push(spot("a"));
        assert_eq!(chosen(&readers, &options), [("shared".into(), vec![0, 1])]);
    }

    #[test]
    fn a_place_that_must_stay_put_is_kept_when_a_harness_joins() {
        let readers = [reader("a", &["shared"]), reader("b", &["shared"])];
        let options =
            Options { shared: vec![spot("shared")], in_use: vec![spot("a")], stays_put: true, saves_space: true };
        assert_eq!(chosen(&readers, &options), [("a".into(), vec![0]), ("b".into(), vec![1])]);
    }

    #[test]
    fn an_unavoidable_double_is_named() {
        let readers = [reader("a", &[]), reader("b", &[]), reader("c", &["a", "b"])];
        let choices = choose(&readers, &Options::default());
        assert_eq!(choices.len(), 2);
        assert_eq!(readers[2].doubles(&choices[0].spot, &choices), [Path::new("b")]);
    }
}
