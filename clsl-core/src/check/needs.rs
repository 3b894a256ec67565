//! The dependencies between definitions, and the errors that made a definition fail.

use clsl_base::{CollectVec, FastMap, Fault, Faults, Id};

use super::schedule::Instance;
use super::{Catalog, Database};
use crate::definitions::{Definition, DefinitionKind, Namespace};
use crate::syntax::Datum;

impl Catalog {
    /// The errors that have made `root` fail: its own, and those of what it needs.
    pub(super) fn causes(&self, root: Id<Instance>) -> Vec<Fault> {
        let failed = |id: &Id<Instance>| self.instances[*id].resolved().is_none();
        let mut edges: FastMap<_, Vec<_>> = FastMap::default();
        for (user, needed) in self.needs.iter().filter(|(_, needed)| failed(needed)) {
            edges.get_or_default(*user).push(*needed);
        }
        let (mut pending, mut seen, mut faults) = (vec![root], FastMap::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id, ()).is_none() {
                faults.extend(self.failures.get(&id).into_iter().flatten().cloned());
                pending.extend(edges.remove(&id).into_iter().flatten());
            }
        }
        faults
    }

    /// The errors that keep a definition from being used.
    pub fn faults_behind(&self, definition: Id<Definition>) -> Vec<Fault> {
        // Several variants may have the same error.
        let mut faults = Faults::default();
        for fault in
            self.plain_instance(definition).map(|root| self.causes(root)).unwrap_or_default()
        {
            faults.push(fault);
        }
        faults.errors()
    }
}

/// The dependency graph that checking recorded.
pub(crate) struct Needs<'a> {
    database: &'a Database,
    edges: FastMap<Id<Instance>, Vec<Id<Instance>>>,
}

impl<'a> Needs<'a> {
    pub fn new(database: &'a Database) -> Self {
        let mut edges: FastMap<_, Vec<_>> = FastMap::default();
        for &(user, needed) in &database.catalog.needs {
            edges.get_or_default(user).push(needed);
        }
        Self { database, edges }
    }

    /// The transitive dependencies of `roots`. The search continues only through instances for
    /// which `goes_on` is true.
    fn below(
        &self,
        roots: &[Id<Instance>],
        goes_on: impl Fn(Id<Instance>) -> bool,
    ) -> Vec<Id<Instance>> {
        let (mut pending, mut seen, mut found) = (roots.to_vec(), FastMap::default(), Vec::new());
        while let Some(user) = pending.pop() {
            let needed = self.edges.get(&user).into_iter().flatten().copied();
            for needed in needed.chain(self.mentioned(user)) {
                if goes_on(needed) && seen.insert(needed, ()).is_none() {
                    pending.push(needed);
                    found.push(needed);
                }
            }
        }
        found
    }

    /// The definitions that a piece of macro code names. All count as its dependencies: the code is compiled once and
    /// its variables keep their values, so one run may not look up everything that it depends on.
    fn mentioned(&self, user: Id<Instance>) -> Vec<Id<Instance>> {
        use DefinitionKind::{Constant, LispFunction, LispVariable, Macro};
        let Database { definitions, forms, catalog, .. } = self.database;
        let definition = &definitions.all[catalog.instances[user].definition];
        if !matches!(definition.kind, Macro | LispFunction | LispVariable) {
            return Vec::new();
        }
        let (mut pending, mut found) = (definition.rest.iter().collect_vec(), Vec::new());
        while let Some(form) = pending.pop() {
            match forms.datum(form) {
                Datum::List(items) | Datum::Dotted(items) | Datum::Vector(items) => {
                    pending.extend(items.iter());
                }
                Datum::Symbol(name) => {
                    let spaces =
                        [Namespace::LispFunction, Namespace::Variable, Namespace::Function];
                    let named =
                        spaces.into_iter().filter_map(|space| definitions.find(space, name));
                    let for_lisp = |id: &Id<Definition>| {
                        matches!(
                            definitions.all[*id].kind,
                            Macro | LispFunction | LispVariable | Constant | DefinitionKind::Option
                        )
                    };
                    found
                        .extend(named.filter(for_lisp).filter_map(|id| catalog.plain_instance(id)));
                }
                _ => {}
            }
        }
        found
    }

    fn instances(&self, definitions: &[Id<Definition>]) -> Vec<Id<Instance>> {
        let (catalog, mut all) = (&self.database.catalog, Vec::new());
        for definition in definitions {
            let first = catalog.instance_ids.get(&(*definition, Vec::new())).copied();
            all.extend(std::iter::successors(first, |id| catalog.instances[*id].next));
        }
        all
    }

    /// `roots` and the user's definitions that they need, each once, oldest first.
    pub fn definitions(&self, roots: &[Id<Definition>]) -> Vec<Id<Definition>> {
        let below = self.below(&self.instances(roots), |_| true).into_iter();
        let mut all = below.map(|id| self.database.catalog.instances[id].definition).collect_vec();
        all.extend(roots);
        all.retain(|id| self.database.definitions.all[*id].prelude.is_none());
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The errors for which a definition itself is responsible: its own, those of generic functions at the types that
    /// it passes, and those of a dependency cycle that it is in.
    pub fn own_faults(&self, definition: Id<Definition>) -> Vec<Fault> {
        let (root, instances) = (self.instances(&[definition]), &self.database.catalog.instances);
        let failed = |id: Id<Instance>| instances[id].resolved().is_none();
        let is_in_circle = || {
            self.below(&root, failed)
                .iter()
                .any(|id| instances[*id].definition == definition && root.contains(id))
        };
        if root.iter().any(|id| failed(*id)) && is_in_circle() {
            return self.database.catalog.faults_behind(definition);
        }
        let blamed = [self.below(&root, |id| !instances[id].types.is_empty()), root].concat();
        blamed
            .iter()
            .filter_map(|id| self.database.catalog.failures.get(id))
            .flatten()
            .cloned()
            .collect_vec()
    }
}
