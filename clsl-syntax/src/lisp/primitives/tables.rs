//! Hash tables. They are walked in the order of insertion, so that expansions never vary.

use std::hash::{DefaultHasher, Hash, Hasher};

use clsl_base::{FastMap, Id};

use super::control::Equality;
use super::{Lisp, Row, Run, Value};
use crate::lisp::format::with_case;
use crate::lisp::value::{Kind, NIL};

/// The most parts of a key that go into its hash.
const PARTS: usize = 32;

#[derive(Default)]
pub(in crate::lisp) struct Table {
    equality: Equality,
    /// The entries in the order of insertion, with `None` where one was removed.
    entries: Vec<Option<(Value, Value)>>,
    /// The positions of the entries with each hash.
    buckets: FastMap<u64, Vec<usize>>,
    count: usize,
    /// Whether the keys have moved, so that the buckets must be filled again.
    needs_hashing: bool,
}

impl Table {
    /// Replaces each key and value by its copy in a new heap.
    pub fn relocate(&mut self, mut copy_of: impl FnMut(Value) -> Value) {
        for (key, value) in self.entries.iter_mut().flatten() {
            (*key, *value) = (copy_of(*key), copy_of(*value));
        }
        self.buckets.clear();
        self.needs_hashing = true;
    }
}

pub(super) const ROWS: &[Row] = &[
    Row("%make-table", 1, 1, |l, a| {
        let equality = [Equality::Eql, Equality::Equal, Equality::Equalp][l.index(a[0])?.min(2)];
        l.spend(8)?;
        let table = Table { equality, ..Table::default() };
        Ok(Value::new(Kind::Table(l.state.heap.tables.push(table))))
    }),
    Row("hash-table-p", 1, 1, |_, a| Ok(matches!(a[0].kind, Kind::Table(_)).into())),
    Row("hash-table-count", 1, 1, |l, a| Ok(l.state.heap.tables[table(l, a[0])?].count.into())),
    Row("gethash", 2, 3, |l, a| {
        let (id, _, position) = find(l, a[0], a[1])?;
        let entry = position.and_then(|position| l.state.heap.tables[id].entries[position]);
        let value = entry.map_or(*a.get(2).unwrap_or(&NIL), |(_, value)| value);
        Ok(l.values(&[value, entry.is_some().into()]))
    }),
    Row("%set-gethash", 3, 4, |l, a| {
        let (id, hash, position) = find(l, a[1], a[2])?;
        let table = &mut l.state.heap.tables[id];
        if let Some((_, value)) = position.and_then(|position| table.entries[position].as_mut()) {
            *value = a[0];
        } else {
            table.buckets.get_or_default(hash).push(table.entries.len());
            table.entries.push(Some((a[1], a[0])));
            table.count += 1;
        }
        Ok(a[0])
    }),
    Row("remhash", 2, 2, |l, a| {
        let (id, hash, position) = find(l, a[0], a[1])?;
        let table = &mut l.state.heap.tables[id];
        if let Some(position) = position {
            table.buckets.get_or_default(hash).retain(|other| *other != position);
            table.entries[position] = None;
            table.count -= 1;
        }
        Ok(position.is_some().into())
    }),
    Row("%table-entries", 1, 1, |l, a| {
        let entries = l.state.heap.tables[table(l, a[0])?].entries.clone();
        l.spend(entries.len())?;
        Ok(entries.into_iter().flatten().rfold(NIL, |rest, (key, value)| {
            let entry = l.cons(key, value);
            l.cons(entry, rest)
        }))
    }),
];

fn table(lisp: &Lisp, value: Value) -> Run<Id<Table>> {
    if let Kind::Table(id) = value.kind { Ok(id) } else { Err(lisp.not_a(value, "a hash table")) }
}

/// The table, the key's hash, and the position of its entry.
fn find(lisp: &mut Lisp, key: Value, within: Value) -> Run<(Id<Table>, u64, Option<usize>)> {
    let id = table(lisp, within)?;
    let equality = lisp.state.heap.tables[id].equality;
    if lisp.state.heap.tables[id].needs_hashing {
        let mut buckets = FastMap::<u64, Vec<usize>>::default();
        for (position, entry) in lisp.state.heap.tables[id].entries.clone().into_iter().enumerate()
        {
            if let Some((key, _)) = entry {
                buckets.get_or_default(hash(lisp, key, equality)?).push(position);
            }
        }
        let table = &mut lisp.state.heap.tables[id];
        (table.buckets, table.needs_hashing) = (buckets, false);
    }
    let hash = hash(lisp, key, equality)?;
    let bucket = lisp.state.heap.tables[id].buckets.get(&hash).cloned().unwrap_or_default();
    lisp.spend(bucket.len())?;
    for position in bucket {
        let Some((other, _)) = lisp.state.heap.tables[id].entries[position] else { continue };
        if lisp.same(key, other, equality)? {
            return Ok((id, hash, Some(position)));
        }
    }
    Ok((id, hash, None))
}

fn hash(lisp: &mut Lisp, key: Value, equality: Equality) -> Run<u64> {
    let (mut hasher, mut waiting) = (DefaultHasher::new(), vec![key]);
    for _ in 0..PARTS {
        let Some(part) = waiting.pop() else { break };
        lisp.spend(4)?;
        match (part.kind, lisp.as_number(part), lisp.pair(part), lisp.vector(part)) {
            // Adding zero turns -0.0 into 0.0, so that both have the same hash.
            (_, Some(number), ..) => (number.parts().0.to_f64() + 0.0).to_bits().hash(&mut hasher),
            (Kind::Character(character), ..) => with_case(character, true).hash(&mut hasher),
            (_, _, Some((first, rest)), _) if equality != Equality::Eql => {
                waiting.extend([rest, first])
            }
            (.., Some(vector))
                if equality == Equality::Equalp
                    || equality == Equality::Equal && vector.is_string =>
            {
                waiting.extend(vector.items.iter().rev().take(PARTS));
            }
            (Kind::Table(_), ..) if equality == Equality::Equalp => {}
            (kind, ..) => kind.hash(&mut hasher),
        }
    }
    Ok(hasher.finish())
}
