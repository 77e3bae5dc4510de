//! The value of a YAML text, within limits.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Number, Value};

use crate::Error;

/// The parser's time grows with the square of the depth of brackets, so that is counted first.
const MAX_OPEN_BRACKETS: usize = 1000;
/// How many more nodes and bytes than the text holds its aliases may expand to.
const ALIAS_ALLOWANCE: usize = 200_000;
const ALIAS_BOMB: &str = "its aliases expand to far more than the file holds";

pub(super) fn read(text: &str) -> Result<Value, Error> {
    let mut open = 0_usize;
    for (at, byte) in text.bytes().enumerate() {
        open = (open + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
        if open > MAX_OPEN_BRACKETS {
            return Err(Error::at(text, at, "nested too deep"));
        }
    }
    let budget = Cell::new(2 * text.len() + ALIAS_ALLOWANCE);
    Reader(&budget).deserialize(yaml_serde::Deserializer::from_str(text)).map_err(|error| explain(text, &error))
}

fn explain(text: &str, error: &yaml_serde::Error) -> Error {
    let mut line = error.location().map(|location| location.line());
    let message = error.to_string();
    let message = if message.contains("more than one document") {
        let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']);
        let mut later = text.lines().zip(1..).filter(|(line, _)| is_content(line)).skip(1);
        line = later.find(|(line, _)| line.starts_with("---") || line.starts_with("...")).map(|(_, number)| number);
        "the file holds several YAML documents"
    } else if message.contains("repetition limit") || message.contains(ALIAS_BOMB) {
        ALIAS_BOMB
    } else if message.contains("recursion limit") {
        "nested too deep"
    } else {
        message.split(" at line ").next().unwrap_or_default()
    };
    Error { line, message: message.to_owned() }
}

/// Builds a value while it counts down a budget. Tags are dropped, and keys are read as text.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a Cell<usize>);

impl Reader<'_> {
    fn spend<E: de::Error>(self, amount: usize) -> Result<(), E> {
        self.0.set(self.0.get().checked_sub(amount).ok_or_else(|| E::custom(ALIAS_BOMB))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(1)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_i128<E>(self, number: i128) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_u128<E>(self, number: u128) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Number::from_f64(number).map_or_else(|| number.to_string().into(), Value::Number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len())?;
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(element) = access.next_element_seed(self)? {
            list.push(element);
        }
        Ok(Value::Array(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = access.next_key_seed(NewKey(&map))? {
            self.spend(key.len())?;
            map.insert(key, access.next_value_seed(self)?);
        }
        Ok(Value::Object(map))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Value, A::Error> {
        access.variant::<String>()?.1.newtype_variant_seed(self)
    }
}

/// A key that the map does not have yet. Refusing it here gives the error the key's line.
struct NewKey<'a>(&'a Map<String, Value>);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = String;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key that is text")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0.contains_key(key) {
            return Err(E::custom(format_args!("the key `{}` is repeated; keep only one", key.escape_debug())));
        }
        Ok(key.to_owned())
    }
}
