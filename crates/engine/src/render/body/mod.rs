//! The body of a command, a skill or a subagent, in words and placeholders that mean the same in another harness.
//!
//! Each part takes the harness's own form if it has one. What is left is named in words, which the model can follow
//! alone, and is listed for the runner, which gives the model the values when the piece is invoked.

mod invoked;
mod literal;
mod source;

pub use invoked::Invoked;
pub use literal::without_inputs;
pub use source::Source;
