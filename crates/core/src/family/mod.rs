//! What several harnesses have in common, because one is a fork of another or they share an engine.
