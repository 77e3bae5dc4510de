//! Lists that serve as maps. The path `servers[]`, `wiki` leads to the element of `servers` whose `name` is `wiki`.

use crate::Step;

/// The path of the list and the name of the element, if `path` has that form.
pub(crate) fn split(path: &[Step]) -> Option<(Vec<Step>, &str)> {
    let [above @ .., list, name] = path else { return None };
    let list = list.key()?.strip_suffix("[]")?;
    Some(([above, &[Step::from(list)]].concat(), name.key()?))
}
