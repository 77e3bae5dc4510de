//! Where the entries of one JSON container are. Only containers on a path that was asked for get an index.

use std::borrow::Cow;
use std::ops::Range;

use super::scan::{Fault, Scanner, closer, unquote};
use crate::brackets::{Item, List};
use crate::text::fingerprint;
use crate::{Error, Tolerance};

#[derive(Clone)]
pub(super) struct Container {
    pub list: List,
    pub is_map: bool,
    /// How many containers are around it.
    pub depth: usize,
    /// The fingerprint of each entry's key, so that a search need not read them all.
    pub prints: Vec<u32>,
}

impl Container {
    /// Checks and indexes the container that opens at `open`.
    pub fn scan(text: &str, open: usize, depth: usize, tolerance: Tolerance) -> Result<Self, Error> {
        let list = List { open, close: open, items: Vec::new() };
        let mut container = Self { list, is_map: text[open..].starts_with('{'), depth, prints: Vec::new() };
        let mut scanner = Scanner::new(text, open + 1, tolerance);
        container.scan_until(text, &mut scanner, true, usize::MAX).map_err(|fault| scanner.error(fault))?;
        container.list.close = scanner.at;
        Ok(container)
    }

    /// Checks the text that now stands for the entries `touched`, and indexes it. The scanner must arrive exactly
    /// at `resume`, the next entry or the closing bracket: that proves that the rest of the file reads as before.
    pub fn rescan(&self, text: &str, touched: &Range<usize>, resume: usize, tolerance: Tolerance) -> Option<Self> {
        let list = List { items: Vec::new(), ..self.list };
        let mut part = Self { list, prints: Vec::new(), ..*self };
        let from = touched.start.checked_sub(1).map_or(self.list.open + 1, |before| self.list.items[before].end);
        let mut scanner = Scanner::new(text, from, tolerance);
        let more = part.scan_until(text, &mut scanner, touched.start == 0, resume).ok()?;
        (scanner.at == resume && more == (touched.end < self.list.items.len())).then_some(part)
    }

    fn scan_until(&mut self, text: &str, scanner: &mut Scanner, is_first: bool, stop: usize) -> Result<bool, Fault> {
        let closer = closer(text.as_bytes()[self.list.open]);
        let mut more = if is_first { scanner.first(closer)? } else { scanner.next(closer)? };
        while more && scanner.at < stop {
            let start = scanner.at;
            self.prints.push(if self.is_map { fingerprint(&unquote(&text[scanner.key()?])) } else { 0 });
            scanner.skip(self.depth + 1)?;
            self.list.items.push(Item { start, end: scanner.at });
            more = scanner.next(closer)?;
        }
        Ok(more)
    }

    /// An entry's key (empty in a list), and where its value starts.
    pub fn split<'a>(&self, text: &'a str, index: usize) -> (Cow<'a, str>, usize) {
        let mut scanner = Scanner::new(text, self.list.items[index].start, Tolerance::ANY);
        let key = if self.is_map { scanner.key().unwrap_or_default() } else { 0..0 };
        (unquote(&text[key]), scanner.at)
    }

    /// The entries that have `key`.
    pub fn find(&self, text: &str, key: &str) -> Vec<usize> {
        let print = fingerprint(key);
        let alike = self.prints.iter().enumerate().filter(|&(_, &other)| other == print);
        alike.map(|(index, _)| index).filter(|&index| self.split(text, index).0 == key).collect()
    }

    /// Follows a splice that ended at `end` and changed the text's length by `growth`.
    pub fn shift(&mut self, end: usize, growth: isize) {
        let List { open, close, items } = &mut self.list;
        let shift = |offset: &mut usize| *offset = offset.wrapping_add_signed(if *offset >= end { growth } else { 0 });
        shift(open);
        shift(close);
        let unmoved = items.partition_point(|item| item.end <= end);
        for item in &mut items[unmoved..] {
            shift(&mut item.start);
            shift(&mut item.end);
        }
    }
}
