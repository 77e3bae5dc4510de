//! One stable sort for the whole crate. The standard one adds some 10 kB to a host for each place that calls it.

use std::cmp::Ordering;

pub fn sort_by<T>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    let order = order_of(items.len(), &|a, b| compare(&items[a], &items[b]));
    if !order.is_sorted() {
        let mut unsorted: Vec<_> = items.drain(..).map(Some).collect();
        items.extend(order.into_iter().filter_map(|index| unsorted[index].take()));
    }
}

pub fn sort_by_key<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[inline(never)]
fn order_of(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|a, b| compare(*a, *b));
    order
}

#[test]
fn equal_items_keep_their_order() {
    let mut items = vec![(2, 'a'), (1, 'b'), (2, 'c'), (0, 'd'), (1, 'e')];
    sort_by_key(&mut items, |item| item.0);
    assert_eq!(items.iter().map(|item| item.1).collect::<String>(), "dbeac");
}
