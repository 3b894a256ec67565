//! One program, compiled in each of its variants for each target.

use clsl_types::__private::{VariantParts, parts_of, whole};
use clsl_types::{Binding, Group, Program};

pub struct Compiled {
    /// The variants for each target, in the same order for every target. No list is empty.
    pub targets: Vec<Vec<Program>>,
    /// The combined reflection of all the variants, or `None` if the first variant's reflection serves.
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
    /// Returns `None` if no target accepted the program.
    pub fn new(targets: Vec<Vec<Program>>) -> Option<Self> {
        let first = targets.first()?.first()?;
        let whole = (parts_of(first).variant != VariantParts::NONE).then(|| whole(first));
        Some(Self { targets, whole })
    }

    /// The reflection that the Rust types are generated from. All the variants share those types.
    pub fn reflection(&self) -> &Program {
        self.whole.as_ref().unwrap_or(&self.targets[0][0])
    }

    /// The variants for the first target.
    pub fn variants(&self) -> &[Program] {
        &self.targets[0]
    }

    /// Finds which variants have each of `bindings`, which belong to `group` in the reflection. A variant that does not
    /// use a `define-group` at all does not bind it, so such a variant does not make the group's members optional.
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
