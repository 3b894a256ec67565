//! Finds an instruction or an enumerant by name, or else the name that was meant.

use std::fmt;

use super::{ExtendedSet, OperandKind};

/// Where a name is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Among {
    Instructions,
    Enumerants(OperandKind),
    Extended(ExtendedSet),
}

/// A name that the grammar lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    name: String,
    among: Among,
    suggestion: Option<&'static str>,
}

impl UnknownName {
    /// The grammar's nearest name, if one is a slip of the fingers away.
    pub fn suggestion(&self) -> Option<&'static str> {
        self.suggestion
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.among {
            Among::Instructions => f.write_str("SPIR-V has no instruction")?,
            Among::Enumerants(kind) => write!(f, "SPIR-V has no {kind:?}")?,
            Among::Extended(set) => write!(f, "{} has no instruction", set.name())?,
        }
        write!(f, " `{}`", self.name)?;
        self.suggestion.map_or(Ok(()), |near| write!(f, ": did you mean `{near}`?"))
    }
}

impl std::error::Error for UnknownName {}

/// The row that has `name` among its `names`, which have spaces between them.
#[inline]
pub(super) fn find<T>(
    rows: &'static [T],
    names: fn(&T) -> &'static str,
    name: &str,
    among: Among,
) -> Result<&'static T, UnknownName> {
    rows.iter().find(|row| names(row).split(' ').any(|one| one == name)).ok_or_else(|| {
        let all = rows.iter().flat_map(|row| names(row).split(' '));
        UnknownName { name: name.into(), among, suggestion: nearest(name, all) }
    })
}

/// The closest candidate, whatever the case, the separators, and an instruction's `Op`.
fn nearest(name: &str, candidates: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let fold = |name: &str| -> Vec<u8> {
        name.bytes().filter(u8::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
    };
    let name = fold(name);
    let allowed = name.len() / 4;
    let near = candidates.filter_map(|candidate| {
        let spellings = [Some(candidate), candidate.strip_prefix("Op")].into_iter().flatten();
        let similar = spellings.map(fold).filter(|one| one.len().abs_diff(name.len()) <= allowed);
        let edits = similar.map(|one| distance(&name, &one)).min()?;
        (edits <= allowed).then_some((edits, candidate))
    });
    near.min_by_key(|near| near.0).map(|near| near.1)
}

/// The insertions, deletions, changes and swaps of neighbours that make `a` into `b`.
pub fn distance(a: &[u8], b: &[u8]) -> usize {
    let mut before = vec![0; b.len() + 1];
    let mut last: Vec<usize> = (0..=b.len()).collect();
    for i in 0..a.len() {
        let mut row = vec![i + 1; b.len() + 1];
        for j in 0..b.len() {
            let changed = last[j] + usize::from(a[i] != b[j]);
            row[j + 1] = changed.min(last[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(before[j - 1] + 1);
            }
        }
        before = std::mem::replace(&mut last, row);
    }
    last[b.len()]
}
