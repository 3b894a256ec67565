//! Checks each definition once, before what needs it.
//!
//! A definition that is needed and unchecked is checked on the spot. Where that would nest too
//! deep, it is put off instead: those that need it are checked again after it, from a stack of our
//! own. So a long chain of definitions, each before the one that it uses, takes linear time.

use super::{Checked, Checker, Context, Definition, DefinitionKind, Resolved, Stop};
use crate::base::{DiagnosticKind, Fault, Id};
use crate::syntax::Form;
use crate::types::Type;

/// The depth from which a definition is put off.
const SHALLOW: u32 = 32;

/// A definition, with the types of its parameters that have none written.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(super) definition: Id<Definition>,
    pub(super) types: Vec<Type>,
    state: State,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Unchecked,
    /// Being checked, or waiting on the stack for what it needs.
    Active,
    /// It was tried in this round, and needs a definition that was put off.
    Waiting(u32),
    Failed,
    Done(Resolved),
}

impl Instance {
    pub fn resolved(&self) -> Option<Resolved> {
        match self.state {
            State::Done(resolved) => Some(resolved),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Schedule {
    put_off: Vec<Id<Instance>>,
    round: u32,
}

impl Checker<'_> {
    /// Checks every definition that has not been.
    pub fn check_definitions(&mut self) {
        let all: Vec<_> = self.definitions.current().map(|(id, _)| id).collect();
        self.catalog.instance_ids.reserve(all.len());
        for definition in all {
            if self.faults.is_full() {
                return;
            }
            let instance = self.instance(definition, Vec::new());
            self.schedule.put_off.push(instance);
            self.settle();
        }
    }

    /// Checks what was put off, and all that it needs.
    pub(super) fn settle(&mut self) {
        while let Some(&instance) = self.schedule.put_off.last() {
            self.schedule.round += 1;
            match self.catalog.instances[instance].state {
                State::Failed | State::Done(_) => _ = self.schedule.put_off.pop(),
                State::Unchecked | State::Active | State::Waiting(_) => _ = self.attempt(instance),
            }
        }
    }

    fn instance(&mut self, definition: Id<Definition>, types: Vec<Type>) -> Id<Instance> {
        let instances = &mut self.catalog.instances;
        *self.catalog.instance_ids.entry((definition, types)).or_insert_with_key(|(_, types)| {
            instances.push(Instance { definition, types: types.clone(), state: State::Unchecked })
        })
    }

    /// Records that what is being checked needs a definition, and gives its instance.
    pub(super) fn need(&mut self, definition: Id<Definition>, types: Vec<Type>) -> Id<Instance> {
        let needed = self.instance(definition, types);
        if let Some(user) = self.context.instance {
            self.catalog.needs.push((user, needed));
        }
        needed
    }

    /// What a definition comes to. `form` is what needs it.
    pub(super) fn require(
        &mut self,
        definition: Id<Definition>,
        types: Vec<Type>,
        form: Form,
    ) -> Checked<Resolved> {
        let instance = self.need(definition, types);
        let waits = match self.catalog.instances[instance].state {
            State::Done(resolved) => return Ok(resolved),
            State::Active => return Err(self.cycle(definition, form).into()),
            State::Failed if self.reports_causes => {
                self.catalog.causes(instance).into_iter().for_each(|fault| self.faults.push(fault));
                false
            }
            State::Failed => false,
            State::Waiting(round) if round == self.schedule.round => true,
            State::Unchecked | State::Waiting(_) if self.depth >= SHALLOW => {
                self.schedule.put_off.push(instance);
                true
            }
            State::Unchecked | State::Waiting(_) => !self.attempt(instance),
        };
        if waits {
            self.catalog.instances[instance].state = State::Waiting(self.schedule.round);
        }
        self.catalog.instances[instance].resolved().ok_or_else(|| {
            self.context.waiting |= waits;
            self.context.failed = true;
            Stop::Silent
        })
    }

    /// Says whether the instance is settled. If not, it is left active.
    fn attempt(&mut self, instance: Id<Instance>) -> bool {
        let Instance { definition: id, ref types, .. } = self.catalog.instances[instance];
        let (definition, types) = (self.definitions.all[id], types.clone());
        self.catalog.instances[instance].state = State::Active;
        let context = Context {
            instance: Some(instance),
            name: Some(definition.name),
            prelude: definition.prelude,
            ..Context::default()
        };
        let Some(outcome) =
            self.apart(context, definition.form, |checker| checker.definition(id, &types))
        else {
            return false;
        };
        self.catalog.instances[instance].state = outcome.map_or(State::Failed, State::Done);
        true
    }

    /// Checks something that sees nothing of the code around it. Gives none if it has to wait,
    /// and else its result, if it has no fault.
    pub(super) fn apart<T>(
        &mut self,
        context: Context,
        form: Form,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Option<Option<T>> {
        if self.depth == 0 {
            self.lisp.refuel();
        }
        self.depth += 2;
        let outer_guarded = std::mem::replace(&mut self.lower.guarded, self.guarded_by_default);
        let outer_zeros = std::mem::take(&mut self.lower.signed_zeros);
        let outer =
            std::mem::replace(&mut self.context, Context { base_depth: self.depth, ..context });
        let mark = self.code.begin_definition();

        let result = check(self);
        let result = self.recover(result);
        if result.is_none() && !self.context.failed {
            self.report(
                self.fault(form, "this could not be checked, for no reason given")
                    .kind(DiagnosticKind::Internal),
            );
        }

        self.code.end_definition(mark);
        let context = std::mem::replace(&mut self.context, outer);
        (self.lower.guarded, self.lower.signed_zeros) = (outer_guarded, outer_zeros);
        self.depth -= 2;
        if context.waiting {
            return None;
        }
        if let Some(instance) = context.instance.filter(|_| context.faults.has_errors()) {
            self.catalog.failures.insert(instance, context.faults.errors());
        }
        self.faults.append(context.faults);
        Some(result.filter(|_| !context.failed))
    }

    #[cold]
    fn cycle(&self, definition: Id<Definition>, form: Form) -> Fault {
        let definition = self.definitions.all[definition];
        let name = self.name(definition.name);
        match (definition.kind, self.context.name) {
            (DefinitionKind::Function, Some(caller)) if caller != definition.name => self
                .recursion(form, format!("`{name}` calls itself through `{}`", self.name(caller))),
            (DefinitionKind::Function, _) => self.recursion(form, format!("`{name}` calls itself")),
            _ => self
                .fault(form, format!("`{name}` is defined in terms of itself"))
                .help("break the circle: nothing in a shader can hold itself"),
        }
    }

    #[cold]
    pub(super) fn recursion(&self, form: Form, what: String) -> Fault {
        self.fault(form, format!("{what}, and shader code cannot recurse"))
            .help("write a `loop`, with an array for a stack if it needs one")
    }
}
