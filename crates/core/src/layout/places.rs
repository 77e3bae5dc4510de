use crate::Location;

/// Every folder (for instructions, every file) from which a harness loads one kind of piece.
///
/// The engine compares these across harnesses and writes as few copies as reach them all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Places {
    /// Where the piece goes when no other harness's copy serves.
    pub own: Location,
    /// Places that it always reads too, and whose copy is as good as its own.
    pub also: Vec<Location>,
    /// Places that it may read, by version or setting, or whose copy would not do. They serve nothing, but can double.
    pub maybe: Vec<Location>,
    /// Files of which it reads only the first that exists. Creating an earlier one hides a later one.
    pub first_of: Vec<Location>,
    /// Places whose piece of the same name (for instructions, whose mere presence) wins over ours.
    pub above: Vec<Location>,
    /// Places of other plugins, whose names a piece of ours must not take.
    pub rivals: Vec<Location>,
    /// Whether it keeps one piece of each name. Otherwise a second copy loads twice.
    pub unique_names: bool,
}

impl Places {
    /// The harness's own place.
    pub fn new(own: Location) -> Self {
        let (also, maybe, first_of, above, rivals) = Default::default();
        Self { own, also, maybe, first_of, above, rivals, unique_names: false }
    }

    /// Adds places that serve it as well.
    #[must_use]
    pub fn also(mut self, places: impl IntoIterator<Item = Location>) -> Self {
        self.also.extend(places);
        self
    }

    /// Adds places that it may read.
    #[must_use]
    pub fn maybe(mut self, places: impl IntoIterator<Item = Location>) -> Self {
        self.maybe.extend(places);
        self
    }

    /// States a chain of files of which it reads the first. If `own` is among them, the first that exists takes the block.
    #[must_use]
    pub fn first_of(mut self, files: impl IntoIterator<Item = Location>) -> Self {
        self.first_of.extend(files);
        self
    }

    /// Adds places that outrank ours.
    #[must_use]
    pub fn above(mut self, places: impl IntoIterator<Item = Location>) -> Self {
        self.above.extend(places);
        self
    }

    /// Adds places of other plugins that share one set of names with ours.
    #[must_use]
    pub fn rivals(mut self, places: impl IntoIterator<Item = Location>) -> Self {
        self.rivals.extend(places);
        self
    }

    /// States that it keeps one piece of each name.
    #[must_use]
    pub fn unique_names(mut self) -> Self {
        self.unique_names = true;
        self
    }
}

impl From<Location> for Places {
    fn from(own: Location) -> Self {
        Self::new(own)
    }
}
