//! Hash tables. They are walked in the order of insertion, so that expansions never vary.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::control::Equality;
use super::{Lisp, Row, Run, Value};
use crate::lisp::format::with_case;
use crate::lisp::value::{Kind, NIL};
use clsl_base::{FastMap, Id};

/// The parts of a key that its hash is made from.
const PARTS: usize = 32;

pub(in crate::lisp) struct Table {
    equality: Equality,
    /// None where an entry was removed.
    entries: Vec<Option<(Value, Value)>>,
    /// The positions of the entries with each hash.
    buckets: FastMap<u64, Vec<usize>>,
    count: usize,
}

pub(super) const ROWS: &[Row] = &[
    Row("%make-table", 1, 1, |l, a| {
        let equality = [Equality::Eql, Equality::Equal, Equality::Equalp][l.index(a[0])?.min(2)];
        l.spend(8)?;
        let table = Table { equality, entries: Vec::new(), buckets: FastMap::default(), count: 0 };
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
            table.buckets.entry(hash).or_default().push(table.entries.len());
            table.entries.push(Some((a[1], a[0])));
            table.count += 1;
        }
        Ok(a[0])
    }),
    Row("remhash", 2, 2, |l, a| {
        let (id, hash, position) = find(l, a[0], a[1])?;
        let table = &mut l.state.heap.tables[id];
        if let Some(position) = position {
            table.buckets.entry(hash).or_default().retain(|other| *other != position);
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
            // Adding zero makes the two zeros one.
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
            (kind, ..) => kind.hash(&mut hasher),
        }
    }
    Ok(hasher.finish())
}
