//! One sort that all types share, since each instantiation of the standard sort adds 0.1 s to a user's first build.

/// Sorts `items` by rank. The sort is stable.
pub fn sort_by_rank<T>(items: &mut [T], rank: impl Fn(&T) -> usize) {
    if (1..items.len()).all(|at| rank(&items[at - 1]) <= rank(&items[at])) {
        return;
    }
    let mut ranks = Vec::with_capacity(items.len());
    for item in &*items {
        ranks.push((rank(item), ranks.len()));
    }
    arrange(&mut ranks, &mut |one, other| items.swap(one, other));
}

/// Sorts the items through `swap`, given the rank and the position of each.
fn arrange(ranks: &mut [(usize, usize)], swap: &mut dyn FnMut(usize, usize)) {
    ranks.sort_unstable();
    // Each entry now holds the position that its item must come from. Follow each cycle of that permutation once.
    for start in 0..ranks.len() {
        let mut at = start;
        loop {
            let from = std::mem::replace(&mut ranks[at].1, at);
            if from == start || from == at {
                break;
            }
            swap(at, from);
            at = from;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_sorts_as_the_standard_library_does() {
        for digits in 0..4usize.pow(6) {
            let mut items: Vec<_> = (0..6).map(|at| (digits >> (2 * at) & 3, at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            super::sort_by_rank(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
