//! A scanner for JSON, JSON with comments and JSON5. It checks text without building values, unless asked to.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Number, Value};

use crate::text::line_stop;
use crate::{Error, Tolerance};

const MAX_DEPTH: usize = 256;

/// A syntax error. Small, because every step of the scanner returns one.
pub(super) struct Fault(&'static &'static str);

type Scan<T = ()> = Result<T, Fault>;

pub(super) struct Scanner<'a> {
    text: &'a str,
    tolerance: Tolerance,
    pub at: usize,
    /// When set, collects the comments passed.
    pub comments: Option<Vec<&'a str>>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize, tolerance: Tolerance) -> Self {
        Self { text, tolerance, at, comments: None }
    }

    pub fn error(&self, fault: Fault) -> Error {
        Error::at(self.text, self.at, *fault.0)
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn unexpected(&self, expected: &'static &'static str) -> Fault {
        Fault(if self.peek().is_some() { expected } else { &"the file ends before its brackets are closed" })
    }

    /// Skips whitespace and comments.
    #[inline]
    pub fn blank(&mut self) -> Scan {
        loop {
            match self.peek() {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'/' | 0x0b | 0x0c | 0x80..) if self.rare_blank()? => {}
                _ => return Ok(()),
            }
        }
    }

    #[cold]
    fn rare_blank(&mut self) -> Scan<bool> {
        let rest = &self.text[self.at..];
        let length = if rest.starts_with("//") {
            line_stop(rest, 0)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").ok_or(Fault(&"a comment is not closed"))? + 4
        } else {
            let space = rest.chars().next().filter(|&c| self.tolerance.json5 && (c.is_whitespace() || c == '\u{feff}'));
            self.at += space.map_or(0, char::len_utf8);
            return Ok(space.is_some());
        };
        if !self.tolerance.comments && !self.tolerance.json5 {
            return Err(Fault(&"comments are not allowed in this file"));
        }
        if let Some(comments) = &mut self.comments {
            comments.push(&rest[..length]);
        }
        self.at += length;
        Ok(true)
    }

    /// From just after an opening bracket, moves to the first entry. False at the closing bracket.
    pub fn first(&mut self, closer: u8) -> Scan<bool> {
        self.blank()?;
        Ok(self.peek() != Some(closer))
    }

    /// From just after an entry, moves to the next. False at the closing bracket.
    #[inline]
    pub fn next(&mut self, closer: u8) -> Scan<bool> {
        self.blank()?;
        let comma = self.at;
        if self.peek() == Some(closer) {
            return Ok(false);
        }
        if !self.eat(b',') {
            return Err(self.unexpected(&"expected a comma or a closing bracket"));
        }
        let more = self.first(closer)?;
        if !more && !self.tolerance.trailing_commas && !self.tolerance.json5 {
            self.at = comma;
            return Err(Fault(&"a trailing comma is not allowed in this file"));
        }
        Ok(more)
    }

    /// Passes a key and its colon, and returns the key as written.
    #[inline]
    pub fn key(&mut self) -> Scan<Range<usize>> {
        let start = self.at;
        if let Some(quote @ (b'"' | b'\'')) = self.peek() {
            self.string(quote)?;
        } else {
            let rest = &self.text[start..];
            let length = rest.find(|c: char| !c.is_alphanumeric() && !"_$\\".contains(c)).unwrap_or(rest.len());
            if !self.tolerance.json5 || length == 0 || rest.starts_with(|c: char| c.is_ascii_digit()) {
                return Err(self.unexpected(&"expected a key in double quotes"));
            }
            self.at += length;
        }
        let key = start..self.at;
        self.blank()?;
        if !self.eat(b':') {
            return Err(self.unexpected(&"expected a colon after the key"));
        }
        self.blank()?;
        Ok(key)
    }

    /// Passes a value.
    pub fn skip(&mut self, depth: usize) -> Scan {
        match self.peek() {
            Some(quote @ (b'"' | b'\'')) => self.string(quote),
            Some(opener @ (b'{' | b'[')) => {
                if depth >= MAX_DEPTH {
                    return Err(Fault(&"nested too deep: more than 256 levels"));
                }
                self.at += 1;
                let mut more = self.first(closer(opener))?;
                while more {
                    if opener == b'{' {
                        self.key()?;
                    }
                    self.skip(depth + 1)?;
                    more = self.next(closer(opener))?;
                }
                self.at += 1;
                Ok(())
            }
            _ => self.word(),
        }
    }

    /// Builds a value that [`Self::skip`] has accepted. Of repeated keys the last counts, as in JavaScript.
    pub fn value(&mut self) -> Scan<Value> {
        let start = self.at;
        let Some(opener @ (b'{' | b'[')) = self.peek() else {
            self.skip(0)?;
            return Ok(scalar(&self.text[start..self.at]));
        };
        let (mut map, mut list) = (Map::new(), Vec::new());
        self.at += 1;
        let mut more = self.first(closer(opener))?;
        while more {
            if opener == b'{' {
                let key = self.key()?;
                map.insert(unquote(&self.text[key]).into_owned(), self.value()?);
            } else {
                list.push(self.value()?);
            }
            more = self.next(closer(opener))?;
        }
        self.at += 1;
        Ok(if opener == b'{' { Value::Object(map) } else { Value::Array(list) })
    }

    fn string(&mut self, quote: u8) -> Scan {
        let json5 = self.tolerance.json5;
        if quote == b'\'' && !json5 {
            return Err(Fault(&"single quotes are not allowed in this file"));
        }
        let bytes = self.text.as_bytes();
        self.at += 1;
        loop {
            self.at += plain_run(&bytes[self.at..], quote);
            let are_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
            self.at += match bytes[self.at..] {
                [byte, ..] if byte == quote => break,
                [] | [b'\n' | b'\r', ..] => return Err(Fault(&"a string is not closed")),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', a, b, c, d, ..] if are_hex(&[a, b, c, d]) => 6,
                [b'\\', b'x', a, b, ..] if json5 && are_hex(&[a, b]) => 4,
                [b'\\', b'\r', b'\n', ..] if json5 => 3,
                [b'\\', other, ..] if json5 && !matches!(other, b'u' | b'x' | b'1'..=b'9') => 2,
                [b'\\', ..] => return Err(Fault(&"a string holds an unknown escape; write a backslash as `\\\\`")),
                _ if json5 => 1,
                _ => return Err(Fault(&"a string holds a raw control character")),
            };
        }
        self.at += 1;
        Ok(())
    }

    /// Passes a number, `true`, `false` or `null`.
    fn word(&mut self) -> Scan {
        let rest = &self.text.as_bytes()[self.at..];
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'));
        let word = &rest[..length.count()];
        if !matches!(word, b"true" | b"false" | b"null") && !is_number(word, self.tolerance.json5) {
            return Err(self.unexpected(&"expected a value"));
        }
        self.at += word.len();
        Ok(())
    }
}

pub(super) fn closer(opener: u8) -> u8 {
    if opener == b'{' { b'}' } else { b']' }
}

/// How many bytes come before a quote, a backslash or a control character. Looks at eight at a time.
#[inline]
fn plain_run(bytes: &[u8], quote: u8) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let hits = below(word, 0x20) | equal(quote) | equal(b'\\');
        if hits != 0 {
            return index * 8 + hits.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|&&byte| byte >= 0x20 && byte != quote && byte != b'\\').count()
}

fn is_number(word: &[u8], json5: bool) -> bool {
    let digits = |bytes: &[u8]| bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let unsigned = match word {
        [b'-', rest @ ..] => rest,
        [b'+', rest @ ..] if json5 => rest,
        _ => word,
    };
    match unsigned {
        b"Infinity" | b"NaN" => return json5,
        [b'0', b'x' | b'X', hex @ ..] => return json5 && !hex.is_empty() && hex.iter().all(u8::is_ascii_hexdigit),
        [b'0', b'0'..=b'9', ..] => return false,
        _ => {}
    }
    let whole = digits(unsigned);
    let (has_digits, rest) = match &unsigned[whole..] {
        [b'.', rest @ ..] => {
            let fraction = digits(rest);
            (if json5 { whole + fraction > 0 } else { whole > 0 && fraction > 0 }, &rest[fraction..])
        }
        rest => (whole > 0, rest),
    };
    has_digits
        && match rest {
            [] => true,
            [b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..] => {
                !power.is_empty() && digits(power) == power.len()
            }
            _ => false,
        }
}

/// A number that no float can hold is given as its text.
fn scalar(raw: &str) -> Value {
    match raw {
        "true" => return Value::Bool(true),
        "false" => return Value::Bool(false),
        "null" => return Value::Null,
        _ if raw.starts_with(['"', '\'']) => return Value::String(unquote(raw).into_owned()),
        _ => {}
    }
    let integer = match raw.split_once(['x', 'X']) {
        Some((sign, hex)) => i128::from_str_radix(&[sign, hex].concat(), 16),
        None => raw.parse(),
    };
    let number = integer.ok().and_then(Number::from_i128).or_else(|| Number::from_f64(raw.parse().ok()?));
    number.map_or_else(|| Value::String(raw.to_owned()), Value::Number)
}

/// The text of a scanned string or key. Half a surrogate pair becomes U+FFFD.
pub(super) fn unquote(raw: &str) -> Cow<'_, str> {
    let inner = if raw.starts_with(['"', '\'']) { &raw[1..raw.len() - 1] } else { raw };
    if !inner.contains('\\') {
        return Cow::Borrowed(inner);
    }
    let mut units = Vec::with_capacity(inner.len());
    let mut chars = inner.chars().peekable();
    while let Some(mut c) = chars.next() {
        if c == '\\' {
            c = match chars.next().unwrap_or(c) {
                kind @ ('u' | 'x') => {
                    let digits = chars.by_ref().take(if kind == 'u' { 4 } else { 2 });
                    units.push(digits.fold(0, |unit, digit| unit * 16 + digit.to_digit(16).unwrap_or(0) as u16));
                    continue;
                }
                '\r' => {
                    chars.next_if_eq(&'\n');
                    continue;
                }
                '\n' | '\u{2028}' | '\u{2029}' => continue,
                'b' => '\u{8}',
                'f' => '\u{c}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\u{b}',
                '0' => '\0',
                other => other,
            };
        }
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    Cow::Owned(String::from_utf16_lossy(&units))
}
