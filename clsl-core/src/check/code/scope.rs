//! What names mean in the code being checked. A look-up takes one step however many are bound.

use clsl_base::{Id, Span, Symbol, SymbolMap};

use super::exits::Target;
use super::functions::LocalFunction;
use super::place::Place;
use crate::lisp::Macro;
use crate::lower::Argument;
use crate::syntax::Form;

/// What a local name is used as. One symbol may be bound as each of these at once.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::check) enum NameKind {
    Variable,
    Function,
    Block,
    /// The iterations of the innermost `loop` with clauses, which `loop-finish` leaves. It is bound
    /// to the name `loop`.
    Finish,
}

#[derive(Clone, Copy)]
pub(in crate::check) enum Meaning {
    Place(Id<Place>),
    /// An input, a uniform or a slot that its `:when` has left out, with the span of that test.
    Absent(Id<Place>, Span),
    /// An argument that has already been evaluated, in a call that the checker synthesizes.
    Evaluated(Argument),
    SymbolMacro(Form),
    Function(Id<LocalFunction>),
    Macro(Macro),
    /// A parameter that was passed a function. The form is the head to use in calls of that function.
    Passed(Form),
    /// The top-level function of this name.
    Global(Symbol),
    Block(Id<Target>),
    /// A variable of `loop`, before the clause whose value gives it a type.
    Untyped,
    /// A name whose binding has an error.
    Failed,
}

#[derive(Clone, Copy)]
pub(in crate::check) struct Binding {
    kind: NameKind,
    name: Symbol,
    meaning: Meaning,
    shadowed: Option<u32>,
    /// For a function or a macro that shadows a built-in, the source position of its name.
    definer: Option<u32>,
}

/// A position in the stack of bindings, to go back to.
#[derive(Clone, Copy)]
pub(in crate::check) struct Seen(usize);

#[derive(Default)]
pub(in crate::check) struct Scope {
    bindings: Vec<Binding>,
    /// By [`NameKind`], the newest binding of each name.
    newest: [SymbolMap<u32>; 4],
    /// Bindings below this index belong to another definition, and are hidden.
    floor: usize,
}

impl Scope {
    #[inline]
    pub fn find(&self, kind: NameKind, name: Symbol) -> Option<Meaning> {
        self.find_since(kind, name, Seen(self.floor))
    }

    #[inline]
    pub fn find_since(&self, kind: NameKind, name: Symbol, seen: Seen) -> Option<Meaning> {
        let index = self.newest[kind as usize].get(name)? as usize;
        (index >= seen.0).then(|| self.bindings[index].meaning)
    }

    /// The innermost function or macro named `name`. One that shadows a built-in counts only if `sees` is true for
    /// the position of its definition.
    #[inline]
    pub fn find_function(&self, name: Symbol, sees: &dyn Fn(u32) -> bool) -> Option<Meaning> {
        let mut next = self.newest[NameKind::Function as usize].get(name);
        while let Some(index) = next.filter(|index| *index as usize >= self.floor) {
            let binding = &self.bindings[index as usize];
            if binding.definer.is_none_or(sees) {
                return Some(binding.meaning);
            }
            next = binding.shadowed;
        }
        None
    }

    pub fn bind(&mut self, kind: NameKind, name: Symbol, meaning: Meaning) {
        self.push(Binding { kind, name, meaning, shadowed: None, definer: None });
    }

    /// Binds a local function or macro. `definer` is its position, if it takes a built-in's name.
    pub fn bind_function(&mut self, name: Symbol, meaning: Meaning, definer: Option<u32>) {
        self.push(Binding { kind: NameKind::Function, name, meaning, shadowed: None, definer });
    }

    #[inline]
    fn push(&mut self, binding: Binding) {
        if self.bindings.capacity() == 0 {
            self.bindings.reserve(48);
        }
        let index = Some(self.bindings.len() as u32);
        let shadowed = self.newest[binding.kind as usize].replace(binding.name, index);
        self.bindings.push(Binding { shadowed, ..binding });
    }

    pub fn seen(&self) -> Seen {
        Seen(self.bindings.len())
    }

    /// Ends the bindings made since `seen`.
    pub fn unwind(&mut self, seen: Seen) {
        while self.bindings.len() > seen.0
            && let Some(binding) = self.bindings.pop()
        {
            self.newest[binding.kind as usize].replace(binding.name, binding.shadowed);
        }
    }

    /// Removes the bindings made since `seen`, and returns them. Pass them to [`Self::resume`] to restore them.
    pub fn suspend(&mut self, seen: Seen) -> Vec<Binding> {
        let suspended = self.bindings[seen.0..].to_vec();
        self.unwind(seen);
        suspended
    }

    pub fn resume(&mut self, suspended: Vec<Binding>) {
        suspended.into_iter().for_each(|binding| self.push(binding));
    }

    /// Hides every binding. Pass the result to [`Self::reveal`] to undo that.
    pub fn hide_all(&mut self) -> usize {
        std::mem::replace(&mut self.floor, self.bindings.len())
    }

    pub fn reveal(&mut self, floor: usize) {
        self.unwind(Seen(self.floor));
        self.floor = floor;
    }

    /// The names of one kind that are bound, newest first.
    pub fn names(&self, kind: NameKind) -> impl Iterator<Item = Symbol> {
        self.bindings[self.floor..]
            .iter()
            .rev()
            .filter(move |binding| binding.kind == kind)
            .map(|binding| binding.name)
    }
}
