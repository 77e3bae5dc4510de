//! What a feature turns on. In the workspace every feature is on, so `cargo xtask features` runs this with few.

use tackroom::{ErrorKind, Host, Runner, Tackroom, registry::Harness};

#[test]
fn a_harness_is_there_with_its_feature_and_is_otherwise_an_error_that_names_the_feature() {
    let tackroom = Tackroom::on(Host::new("/nowhere"), Runner::at("mytool")).unwrap();
    for (id, is_on) in [("droid", cfg!(feature = "droid")), ("qwen-code", cfg!(feature = "qwen-code"))] {
        assert_eq!(Harness::all().any(|harness| harness.id() == id), is_on, "{id}");
        let refusal = tackroom.clone().harnesses([id]).err();
        let refusal = refusal.as_ref().map(|error| (error.kind(), error.hint().unwrap_or_default()));
        let hint = format!("turn on the feature `{id}` of the tackroom crate");
        assert_eq!(refusal, (!is_on).then_some((ErrorKind::Usage, hint.as_str())));
    }
}
