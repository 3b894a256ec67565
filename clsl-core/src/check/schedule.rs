//! Checks each definition once, before whatever depends on it.
//!
//! A dependency that has not been checked is checked at once. If that would nest too deeply, it is deferred to an
//! explicit stack instead, and its dependents are checked again after it. So a long chain of definitions, each
//! written before the one that it uses, takes linear time.
//!
//! An instance records the options that it has read, and serves every variant in which those options have the same
//! values. Only a variant with other values checks the definition again.

use clsl_base::{CollectVec, DiagnosticKind, Fault, Id, Symbol, limits, sort_by_rank, words};

use super::code::Link;
use super::{BuildOption, Catalog, Checked, Checker, Context, Origin, Resolved, Singleton, Stop};
use crate::definitions::{Definition, DefinitionKind, Namespace};
use crate::syntax::Form;
use crate::types::Type;

/// The depth at which a dependency is deferred instead of checked at once.
const SHALLOW: u32 = 32;
/// How many of the calls that have led to a fault in a generic function are shown.
const CALLS_SHOWN: usize = 4;

/// What a call gives a parameter, as far as the function's code depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    /// A value of the parameter's declared type.
    Plain,
    /// No argument, so the parameter has its default.
    Absent,
    /// A value of this type, for a parameter with no declared type.
    Value(Type),
    /// A place of this type. The remaining steps of its route follow, each as another `Place` operand.
    Place(Type, Link),
    /// Marks the place that follows as passed instead of a copy of a large value.
    Lent,
    BuiltIn(Symbol),
    /// A top-level function.
    Defined(Symbol),
}

/// A definition, with the operands of a call if it is a function.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(super) definition: Id<Definition>,
    pub(super) types: Vec<Operand>,
    state: State,
    /// For a user's generic function, its first call and the instance that contains that call.
    call: Option<(Form, Option<Id<Instance>>)>,
    /// The options that the instance has read, each with the index of the value that it had.
    pub(super) options: Vec<(Id<BuildOption>, u32)>,
    /// The next instance for the same definition and operands, which has other values of options.
    pub(super) next: Option<Id<Instance>>,
    /// Whether this is the first instance for its definition and operands.
    is_first: bool,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Unchecked,
    /// Being checked, or waiting on the stack for what it needs.
    Active,
    /// The instance was tried in this round, and depends on a definition that was deferred.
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

impl Catalog {
    /// Searches the chain from `first` for the instance that matches the options' current values. If there is none,
    /// the error holds the last instance of the chain.
    pub(super) fn current_instance(
        &self,
        first: Id<Instance>,
    ) -> Result<Id<Instance>, Id<Instance>> {
        let mut id = first;
        'instances: loop {
            let instance = &self.instances[id];
            for &(option, value) in &instance.options {
                if self.options[option].current != value {
                    id = instance.next.ok_or(id)?;
                    continue 'instances;
                }
            }
            return Ok(id);
        }
    }
}

#[derive(Default)]
pub(super) struct Schedule {
    put_off: Vec<Id<Instance>>,
    round: u32,
}

impl Checker<'_> {
    /// Checks every definition that has not been checked yet.
    pub fn check_definitions(&mut self) {
        self.check_definitions_since(0);
    }

    /// Like `check_definitions`, when the first `count` definitions are known to have been checked.
    pub fn check_definitions_since(&mut self, count: usize) {
        let mut all: Vec<_> = self.definitions.since(count).map(|(id, _)| id).collect_vec();
        self.catalog.instance_ids.reserve(all.len());
        let kind = |id: &Id<Definition>| self.definitions.all[*id].kind;
        let has_options = !self.catalog.options.is_empty()
            || all.iter().any(|id| kind(id) == DefinitionKind::Option);
        if has_options {
            // Options come first, since macro code can read only an option that has been checked. Programs come next,
            // so that code which only some variants need is not checked with values that it was not written for.
            sort_by_rank(&mut all, |id| match kind(id) {
                DefinitionKind::Option => 0,
                DefinitionKind::Program => 1,
                _ => 2,
            });
        }
        for definition in all {
            if self.faults.is_full() {
                return;
            }
            let known = has_options.then(|| self.catalog.plain_instance(definition)).flatten();
            let instance = known.unwrap_or_else(|| self.instance(definition, Vec::new()));
            self.schedule.put_off.push(instance);
            self.settle();
        }
    }

    /// Checks the deferred instances, and all their dependencies.
    pub(super) fn settle(&mut self) {
        self.settle_above(0);
    }

    /// Like `settle`, but leaves the first `floor` deferred instances on the stack.
    fn settle_above(&mut self, floor: usize) {
        while let Some(&instance) = self.schedule.put_off[floor..].last() {
            self.schedule.round += 1;
            match self.catalog.instances[instance].state {
                State::Failed | State::Done(_) => _ = self.schedule.put_off.pop(),
                State::Unchecked | State::Active | State::Waiting(_) => _ = self.attempt(instance),
            }
        }
    }

    /// Repeats `check` until it has no deferred dependency, so that everything it needs is checked
    /// for the options' current values.
    pub(super) fn without_waiting<T>(
        &mut self,
        check: &mut dyn FnMut(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        loop {
            let (failed, floor) = (self.context.failed, self.schedule.put_off.len());
            let result = check(self);
            if !std::mem::take(&mut self.context.waiting) {
                return result;
            }
            self.context.failed = failed;
            self.settle_above(floor);
        }
    }

    fn instance(&mut self, definition: Id<Definition>, types: Vec<Operand>) -> Id<Instance> {
        let new = Id::new(self.catalog.instances.len());
        let first = *self.catalog.instance_ids.get_or_insert((definition, types.clone()), new);
        if first != new {
            match self.catalog.current_instance(first) {
                Ok(known) => return known,
                Err(last) => self.catalog.instances[last].next = Some(new),
            }
        }
        self.catalog.instances.push(Instance {
            definition,
            types,
            state: State::Unchecked,
            call: None,
            options: Vec::new(),
            next: None,
            is_first: first == new,
        })
    }

    /// Makes what is being checked depend on the options that `instance` has read.
    #[inline]
    fn inherit_options(&mut self, instance: Id<Instance>) {
        for (option, _) in &self.catalog.instances[instance].options {
            self.context.options.insert(*option);
        }
    }

    /// Records that what is being checked needs a definition, and gives its instance.
    pub(super) fn need(&mut self, definition: Id<Definition>, types: Vec<Operand>) -> Id<Instance> {
        let needed = self.instance(definition, types);
        if let Some(user) = self.context.instance {
            self.catalog.needs.push((user, needed));
        }
        needed
    }

    /// Checks a definition if necessary, and returns the result. `form` is the form that depends on it.
    pub(super) fn require(
        &mut self,
        definition: Id<Definition>,
        types: Vec<Operand>,
        form: Form,
    ) -> Checked<Resolved> {
        let instance = self.need(definition, types);
        self.note_call(instance, form)?;
        let waits = match self.catalog.instances[instance].state {
            State::Done(resolved) => {
                self.inherit_options(instance);
                return Ok(resolved);
            }
            State::Active => return Err(self.cycle(definition, form).into()),
            State::Failed if self.reports_causes => {
                self.catalog.causes(instance).into_iter().for_each(|fault| self.faults.push(fault));
                false
            }
            State::Failed => false,
            _ if self.faults.is_full() => false,
            State::Waiting(round) if round == self.schedule.round => true,
            State::Unchecked | State::Waiting(_) if self.depth >= SHALLOW => {
                self.schedule.put_off.push(instance);
                true
            }
            State::Unchecked | State::Waiting(_) => !self.attempt(instance),
        };
        self.inherit_options(instance);
        if waits {
            self.catalog.instances[instance].state = State::Waiting(self.schedule.round);
        }
        self.catalog.instances[instance].resolved().ok_or_else(|| {
            self.context.waiting |= waits;
            self.context.failed = true;
            Stop::Silent
        })
    }

    /// Records the first call of a generic function's instance, and counts the instance against the limit.
    fn note_call(&mut self, id: Id<Instance>, form: Form) -> Checked<()> {
        let instance = &mut self.catalog.instances[id];
        if instance.types.is_empty()
            || instance.call.is_some()
            || self.definitions.all[instance.definition].prelude.is_some()
        {
            return Ok(());
        }
        if instance.types.contains(&Operand::Lent) {
            // Past the limit, a large value is copied.
            instance.call = Some((form, self.context.instance));
            self.catalog.lent_instances += usize::from(instance.is_first);
            return Ok(());
        }
        if self.catalog.generic_instances < limits::INSTANCES || !instance.is_first {
            instance.call = Some((form, self.context.instance));
            self.catalog.generic_instances += usize::from(instance.is_first);
            return Ok(());
        }
        let fault = Fault::new(
            self.lower.span(form),
            "functions are called with more than the limit of 10,000 sets of types and places",
        )
        .kind(DiagnosticKind::Limit)
        .help("look for ones that call each other with ever new types or places, or give parameters their types");
        Err(fault.into())
    }

    /// Adds the calls that have led to the instance being checked, the nearest first.
    pub(super) fn with_calls(&self, mut fault: Fault) -> Fault {
        let mut next = self.context.instance;
        for _ in 0..CALLS_SHOWN {
            let Some(Instance { definition, types, call: Some((form, caller)), .. }) =
                next.map(|id| &self.catalog.instances[id])
            else {
                break;
            };
            let mut given = Vec::new();
            for operand in types {
                given.push(match *operand {
                    Operand::Value(ty) => self.lower.spell(ty),
                    Operand::BuiltIn(name) | Operand::Defined(name) => {
                        format!("`#'{}`", self.name(name))
                    }
                    Operand::Place(_, Link::Global(global))
                        if matches!(
                            self.catalog.origin(global),
                            Origin::Singleton(Singleton::StandIn(_))
                        ) =>
                    {
                        continue;
                    }
                    Operand::Place(_, Link::Global(global)) => {
                        format!("`{}`", self.name(self.lower.module.globals[global].name))
                    }
                    Operand::Place(ty, Link::Pointer) => {
                        format!("a variable of {}", self.lower.spell(ty))
                    }
                    Operand::Plain | Operand::Absent | Operand::Lent | Operand::Place(..) => {
                        continue;
                    }
                });
            }
            if !given.is_empty() {
                let (name, given) =
                    (self.name(self.definitions.all[*definition].name), words::join(given, "and"));
                fault =
                    fault.note(self.span(*form), format!("`{name}` is called here with {given}"));
            }
            next = *caller;
        }
        fault
    }

    /// Tries to check an instance, and returns whether that is finished. If it is not, the instance stays active.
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
        // Each definition has its own budget of macro steps, whichever definition is the first to need it.
        let outer_steps = (self.depth > 0 && types.is_empty()).then(|| self.expander.refuel());
        let outcome =
            self.apart(context, definition.form, |checker| checker.definition(id, &types));
        if let Some(steps) = outer_steps {
            self.expander.resume(steps);
        }
        let Some(outcome) = outcome else { return false };
        self.catalog.instances[instance].state = outcome.map_or(State::Failed, State::Done);
        true
    }

    /// Runs `check` in a fresh context that sees none of the surrounding code. Returns `None` if it must wait for a
    /// deferred dependency, and `Some(None)` if it has an error.
    pub(super) fn apart<T>(
        &mut self,
        context: Context,
        form: Form,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Option<Option<T>> {
        if self.depth == 0 {
            self.expander.refuel();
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
        for &option in context.options.iter() {
            if let Some(instance) = context.instance {
                self.catalog.instances[instance]
                    .options
                    .push((option, self.catalog.options[option].current));
            }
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
            (DefinitionKind::Function, _) => self.self_call(form, definition.name),
            (DefinitionKind::Constant, _)
                if self
                    .written()
                    .takes_built_in(Namespace::Variable, definition.name, definition.name_form)
                    .is_ok_and(|takes| takes) =>
            {
                self.fault(form, format!("`{name}` is defined in terms of itself"))
                    .help(format!("write `clsl:{name}` for the built-in"))
            }
            (DefinitionKind::Struct, _) => self
                .fault(form, format!("`{name}` is defined in terms of itself"))
                .help(format!("break the circle: a struct cannot hold itself, but it can hold a `(:pointer {name})` or a `(:slice {name})`")),
            _ => self
                .fault(form, format!("`{name}` is defined in terms of itself"))
                .help("break the circle: nothing in a shader can hold itself"),
        }
    }

    #[cold]
    pub(super) fn self_call(&self, form: Form, function: Symbol) -> Fault {
        let name = self.name(function);
        let built_in = crate::builtins::find(name)
            .map(|_| format!("write `clsl:{name}` to call the built-in"));
        self.recursion(form, format!("`{name}` calls itself")).maybe_help(built_in)
    }

    #[cold]
    fn recursion(&self, form: Form, what: String) -> Fault {
        self.fault(form, format!("{what}, and shader code cannot recurse"))
            .help("write a `loop`, with an array for a stack if it needs one")
    }
}
