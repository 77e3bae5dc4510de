//! Valid YAML, read by a real parser.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The parser's time grows with the square of the depth of brackets.
const MOST_BRACKETS: usize = 5000;

/// The value of `text`, or `None` if it is not valid YAML, or has a tag or an alias.
pub(super) fn parse(text: &str) -> Option<Value> {
    if text.matches(['[', '{']).count() > MOST_BRACKETS || has_alias(text) {
        return None;
    }
    let value = yaml_serde::from_str(text).ok()?;
    if !has_number(&value) {
        return Some(value);
    }
    AsSpelled(&value).deserialize(yaml_serde::Deserializer::from_str(text)).ok()
}

/// Aliases are never expanded, since a few lines of them can fill all memory.
///
/// `@` is valid wherever `*` is mere text, and nowhere that an alias can stand.
fn has_alias(text: &str) -> bool {
    text.contains('&') && text.contains('*') && yaml_serde::from_str::<de::IgnoredAny>(&text.replace('*', "@")).is_err()
}

fn has_number(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_number),
        Value::Object(map) => map.values().any(has_number),
        _ => value.is_number(),
    }
}

/// Reads a value a second time, so that a number which would lose its spelling, such as `1.10`, stays text.
struct AsSpelled<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for AsSpelled<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Number(number) => {
                let text = String::deserialize(yaml)?;
                Ok(if text == number.to_string() { self.0.clone() } else { text.into() })
            }
            Value::Array(_) | Value::Object(_) => yaml.deserialize_any(self),
            _ => Value::deserialize(yaml),
        }
    }
}

impl<'de> Visitor<'de> for AsSpelled<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut yaml: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = yaml.next_element_seed(AsSpelled(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut yaml: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = yaml.next_key::<String>()? {
            let first = self.0.get(&key).ok_or_else(|| de::Error::custom("the key is new"))?;
            map.insert(key, yaml.next_value_seed(AsSpelled(first))?);
        }
        Ok(map.into())
    }
}
