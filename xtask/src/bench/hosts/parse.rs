//! The yardstick for a big config: reads a file and parses it with serde_json.

use std::{env, error::Error, fs, mem};

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = fs::read(env::args().nth(1).ok_or("name a file")?)?;
    let value: serde_json::Value = serde_json::from_slice(&bytes)?;
    println!("{}", value.as_object().map_or(0, |members| members.len()));
    // Freeing the value is no part of parsing it.
    mem::forget(value);
    Ok(())
}
