//! Sorting that is compiled once. The standard library's is compiled anew for each closure, at about
//! 5 kB a time. It is faster, so the sorts that run for every fact keep it.

use std::cmp::Ordering;

pub trait StableSort<T> {
    fn stable_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Each key is computed once.
    fn stable_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> StableSort<T> for [T] {
    fn stable_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = sorted_indices(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }

    fn stable_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        let order = sorted_indices(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }
}

#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|a, b| compare(*a, *b));
    order
}

/// Brings item `order[n]` to place `n`, one cycle of the permutation at a time.
#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let next = std::mem::replace(&mut order[place], place);
            swap(place, next);
            place = next;
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::StableSort;

    #[test]
    fn it_gives_the_order_of_the_standard_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let items = Vec::from_iter((0..length).map(|at| (random.u8(..9), at)));
            let [mut expected, mut by, mut by_key] = [items.clone(), items.clone(), items];
            expected.sort_by_key(|it| it.0);
            by.stable_sort_by(|a, b| a.0.cmp(&b.0));
            by_key.stable_sort_by_key(|it| it.0);
            assert_eq!([&by, &by_key], [&expected; 2]);
        }
    }
}
