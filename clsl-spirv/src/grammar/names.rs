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
    /// The closest name in the grammar, if the unknown name looks like a typo for it.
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

/// The row that has `name` among its `names`, which are separated by spaces.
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

/// The closest candidate, ignoring case, separators and an instruction's `Op` prefix.
fn nearest(name: &str, candidates: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let fold = |name: &str| -> String {
        name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
    };
    let name = fold(name);
    let allowed = name.len() / 4;
    let near = candidates.filter_map(|candidate| {
        let spellings = [Some(candidate), candidate.strip_prefix("Op")].into_iter().flatten();
        let similar = spellings.map(fold).filter(|one| one.len().abs_diff(name.len()) <= allowed);
        let edits = similar.map(|one| strsim::osa_distance(&name, &one)).min()?;
        (edits <= allowed).then_some((edits, candidate))
    });
    near.min_by_key(|near| near.0).map(|near| near.1)
}
