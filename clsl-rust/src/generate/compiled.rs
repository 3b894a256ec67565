//! One program, compiled in each of its variants for each target.

use clsl_types::__private::{VariantParts, parts_of, whole};
use clsl_types::{Binding, Group, Program};

pub struct Compiled {
    /// The variants for each target, in one order. No list is empty.
    pub targets: Vec<Vec<Program>>,
    /// The reflection of all that any variant has, unless that is the first one's.
    whole: Option<Program>,
}

/// Which of a program's variants have a binding.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Always,
    Sometimes,
    Never,
}

impl Compiled {
    /// Gives none if no target has taken the program.
    pub fn new(targets: Vec<Vec<Program>>) -> Option<Self> {
        let first = targets.first()?.first()?;
        let whole = (parts_of(first).variant != VariantParts::NONE).then(|| whole(first));
        Some(Self { targets, whole })
    }

    /// What the Rust types are made from, which all the variants share.
    pub fn reflection(&self) -> &Program {
        self.whole.as_ref().unwrap_or(&self.targets[0][0])
    }

    /// The variants for any one target.
    pub fn variants(&self) -> &[Program] {
        &self.targets[0]
    }

    /// The presence of each of `bindings`, which are in `group` of the reflection. A variant that has
    /// nothing of a `define-group` binds none of it, so it makes no member optional.
    pub fn presence(&self, group: Group<'_>, bindings: &[Binding]) -> Vec<Presence> {
        if self.whole.is_none() {
            return vec![Presence::Always; bindings.len()];
        }
        let (mut counts, mut total) = (vec![0; bindings.len()], 0);
        for variant in self.variants() {
            let own = variant.groups().find(|own| own.set() == group.set());
            total += usize::from(own.is_some() || !group.is_fixed());
            for binding in own.into_iter().flat_map(Group::bindings) {
                if let Ok(position) =
                    bindings.binary_search_by_key(&binding.number(), |one| one.number())
                {
                    counts[position] += 1;
                }
            }
        }
        let presence = |count: usize| match count {
            0 => Presence::Never,
            _ if count == total => Presence::Always,
            _ => Presence::Sometimes,
        };
        counts.into_iter().map(presence).collect()
    }
}
