//! Makes well-typed programs that end, from a seed.

use fastrand::Rng;

use super::form::{Form, Language, form};
use super::memory::Memory;
use super::rules::{self, Rule};
use super::types::Type::{self, Bool, Float, Half, Int, Sized, Uint};
use super::types::{COMPOSITES, SCALARS, WIDTHS, Width};

/// The function `name` takes an `:int`, an `:int`, a `:uint` and a `:float`, and gives a hash of
/// all that it saw.
#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub definitions: Form,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub assignable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Type>,
    /// The types of the `:inout` parameters, which follow the others.
    pub places: Vec<Type>,
    pub gives: Vec<Type>,
}

/// What a `return` would leave.
#[derive(Clone)]
pub struct Target {
    pub gives: Vec<Type>,
    /// Whether it would leave a function on its way.
    pub is_far: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub target: Option<Target>,
    /// What a `return-from` may leave, and what each gives.
    pub blocks: Vec<(String, Vec<Type>)>,
    /// The variables that lie in a buffer or in shared memory.
    pub in_memory: Vec<(String, Type, Memory)>,
    /// The variables in memory that a symbol macro names. It may hold an atomic, so no `let` may shadow them.
    pub pinned: Vec<String>,
    /// Whether the places being made are a symbol macro's, and so will be read as well as written.
    pub reads_places: bool,
    /// Whether the hash `seen` is in scope.
    pub has_hash: bool,
}

pub struct Generator {
    pub random: Rng,
    pub scope: Scope,
    pub width: Width,
    /// Roughly how many forms the one being made may hold. Below zero its parts are leaves.
    size: i32,
    names: u32,
    /// Whether any variable in scope may be global, or lie in a buffer or in shared memory.
    has_memory: bool,
}

/// How many invocations run a program side by side.
pub const INVOCATIONS: usize = 8;

/// What SBCL counts the global variables as.
pub const GLOBALS: [&str; 2] = ["define-shared", "define-variable"];

const EDGES: [i32; 10] = [i32::MIN, i32::MAX, -1, 31, 32, 33, -32, 65536, 0x1234_5678, -1000];

impl Program {
    pub fn new(seed: u64) -> Self {
        let (random, scope) = (Rng::with_seed(seed), Scope::default());
        // The programs of one module have the same width, so that a module is not slowed by all.
        let width = WIDTHS[(seed / super::IN_ONE_MODULE as u64) as usize % WIDTHS.len()];
        let mut generator =
            Generator { random, scope, width, size: 6, names: 0, has_memory: false };
        let (name, mut definitions) = (format!("program-{seed}"), Vec::new());
        let mut resets = Vec::new();
        for index in 0..generator.pick(&[0, 0, 1, 2]) {
            let (definition, reset) = generator.global(&format!("*{name}-{index}*"));
            definitions.push(definition);
            resets.push(reset);
        }
        for index in 0..generator.pick(&[0, 0, 1, 2]) {
            let gives = generator.any_values();
            let function = generator.function(format!("{name}-{index}"), gives);
            definitions.push(form!("(define-function $)\n", function.1));
            generator.scope.functions.push(function.0);
        }
        let main = generator.main(Form::row(resets));
        definitions.push(Self::entry(&name, main));
        Self { name, definitions: Form::row(definitions) }
    }

    /// The program of a body that is not random, whose parameters are `a`, `b`, `u` and `f`.
    pub fn written(name: &str, body: Form) -> Self {
        let parameters = "[(]a[ :int)] [(]b[ :int)] [(]u[ :uint)] [(]f[ :float)]";
        Self { name: name.into(), definitions: Self::entry(name, form!("({parameters}) $", body)) }
    }

    /// Only a shader's own body sees its shared variables. So in shader code the function is a macro,
    /// which makes it a local function there. `rest` is its parameters and its body.
    fn entry(name: &str, rest: Form) -> Form {
        form!(
            "[(define-macro {name} (&rest all) (list 'flet '((]<|(define-function |>{name} $)\
             [) (cons '{name} all)))]\n",
            rest
        )
    }
}

impl Generator {
    /// Puts a global variable in scope. Gives its definition, and the form by which Lisp starts it afresh.
    fn global(&mut self, name: &str) -> (Form, Form) {
        let (ty, is_shared) = (self.any_type(), self.one_in(2));
        self.has_memory = true;
        let (definition, first) = if is_shared {
            self.scope.in_memory.push((name.into(), ty, Memory::Shared));
            let definition = form!(
                "[(define-shared {name}s (:array {ty} {INVOCATIONS}))
                  (define-symbol-macro {name} (aref {name}s (local-invocation-index)))]"
            );
            (definition, Form::zero(&[ty]))
        } else {
            let first = self.constant(ty);
            (form!("[(define-variable {name} {ty} $)]", first.clone()), first)
        };
        self.scope.variables.push(Variable { name: name.into(), ty, assignable: true });
        let label = if is_shared { GLOBALS[0] } else { GLOBALS[1] };
        // Only text that one language has is hidden from the other, so Lisp's part is written out here.
        let reset =
            format!("<|(reach \"{label}\" (setf {name} {}))|>", first.print(Language::Lisp));
        let definition = format!("[{}]<|(defvar {name})|>\n", definition.print(Language::Shader));
        (Form::new(definition, Vec::new()), Form::new(reset, Vec::new()))
    }

    fn constant(&mut self, ty: Type) -> Form {
        match ty {
            Bool => Form::new(self.pick(&["t", "nil"]).into(), Vec::new()),
            _ if ty.is_number() => form!("(the {ty} $)", self.number(ty)),
            _ => self.composite(ty, Self::constant),
        }
    }

    fn main(&mut self, resets: Form) -> Form {
        let parameters = [Int, Int, Uint, Float].map(|ty| self.parameter(ty));
        self.size = -1;
        let (mut bindings, mut in_memory) = (Vec::new(), Vec::new());
        for _ in 0..self.random.usize(1..=3) {
            let ty = self.any_composite();
            let value = self.composite(ty, Self::value).giving(&[ty]);
            let memory = self.pick(&[None, Some(Memory::Buffer), Some(Memory::Shared)]);
            let place = memory.and_then(|memory| memory.place(ty));
            let name = self.bind(ty, true);
            bindings.push(form!("({name} $)", value));
            if let Some(place) =
                place.filter(|place| in_memory.iter().all(|(_, taken)| taken != place))
            {
                self.scope.in_memory.push((name.clone(), ty, memory.expect("it has a place")));
                in_memory.push((name, place));
            }
        }
        // In shader code those variables move to memory, and their names stand for their places there.
        let moves: String =
            in_memory.iter().map(|(name, place)| format!("{place} {name} ")).collect();
        let names: String =
            in_memory.iter().map(|(name, place)| format!("({name} {place})")).collect();
        self.scope.has_hash = true;
        self.has_memory |= !in_memory.is_empty();
        self.size = self.random.i32(8..40);
        let ty = self.any_type();
        let mut body = vec![self.statement(), rules::observed(ty, self.value(ty))];
        for Variable { name, ty, .. } in &self.scope.variables {
            body.push(rules::observed(*ty, form!("{name}")).giving(&[]));
        }
        let rows = [parameters.to_vec(), vec![resets], bindings, body].map(Form::row);
        let text = format!(
            "($) $\n  (let* ((seen (uint 0)) $)\n    [(setf {moves}) (symbol-macrolet ({names})] $ seen[)])"
        );
        Form::new(text, rows.to_vec())
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn pick_any<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let choices: Vec<T> = choices.into_iter().collect();
        self.random.choice(choices)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn any_integer(&mut self) -> Type {
        let sized = self.width.scalars.iter().copied().filter(|ty| ty.is_integer());
        self.pick(&[Int, Int, Uint].into_iter().chain(sized).collect::<Vec<_>>())
    }

    pub fn any_composite(&mut self) -> Type {
        let own = self.width.composites;
        if !own.is_empty() && self.one_in(3) { self.pick(own) } else { self.pick(&COMPOSITES) }
    }

    pub fn has_halves(&self) -> bool {
        self.width.scalars.contains(&Half)
    }

    pub fn any_type(&mut self) -> Type {
        match self.random.u32(..10) {
            0..4 => self.any_integer(),
            4..6 => self.pick(&[&SCALARS, self.width.scalars].concat()),
            6..9 if !self.scope.variables.is_empty() => self.pick(&self.scope.variables.clone()).ty,
            _ => self.any_composite(),
        }
    }

    pub fn several_types(&mut self) -> Vec<Type> {
        match self.random.u32(..6) {
            0 => vec![self.any_integer(); 2],
            1 => vec![Int, Float],
            count => (0..2 + count / 5).map(|_| self.any_type()).collect(),
        }
    }

    pub fn any_values(&mut self) -> Vec<Type> {
        match self.random.u32(..6) {
            0 => Vec::new(),
            1 => self.several_types(),
            _ => vec![self.any_type()],
        }
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Puts a new variable in scope.
    pub fn bind(&mut self, ty: Type, assignable: bool) -> String {
        let name = self.name("v");
        self.scope.variables.push(Variable { name: name.clone(), ty, assignable });
        name
    }

    pub fn parameter(&mut self, ty: Type) -> Form {
        let name = self.bind(ty, true);
        form!("[(]{name}[ {ty})]")
    }

    /// What `make` binds ends with it.
    pub fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let made = make(self);
        self.scope = outer;
        made
    }

    /// Makes a form that writes to no buffer and no shared variable.
    ///
    /// `aref` reads those after its index, and a variable before. SBCL has only variables here.
    pub fn leaving_memory(&mut self, make: impl FnOnce(&mut Self) -> Form) -> Form {
        self.scoped(|generator| {
            if generator.has_memory {
                // Any of these may stand for a place in memory, or assign one.
                generator.scope.variables.iter_mut().for_each(|one| one.assignable = false);
                generator.scope.functions.clear();
                generator.scope.in_memory.clear();
            }
            make(generator)
        })
    }

    /// The parameters and the body of a function.
    pub fn closure(&mut self, parameters: &[Type], gives: &[Type], is_typed: bool) -> Form {
        self.closure_with_places(parameters, &[], gives, is_typed)
    }

    /// In Lisp, an `:inout` parameter is a pair of functions, which its name stands for.
    fn closure_with_places(
        &mut self,
        parameters: &[Type],
        places: &[Type],
        gives: &[Type],
        is_typed: bool,
    ) -> Form {
        let had_memory = self.has_memory;
        self.has_memory |= !places.is_empty();
        let closure = self.scoped(|generator| {
            generator.scope.target.iter_mut().for_each(|target| target.is_far = true);
            let parameter = |&ty: &Type| match is_typed {
                true => generator.parameter(ty),
                false => Form::new(generator.bind(ty, true), Vec::new()),
            };
            let mut list: Vec<_> = parameters.iter().map(parameter).collect();
            // A write to part of a parameter must be read afterwards, so the body gets copies.
            let bound = generator.scope.variables.iter().rev().take(parameters.len());
            let copies: String =
                bound.map(|Variable { name, .. }| format!("({name} {name})")).collect();
            let mut meanings = String::new();
            for &ty in places {
                let name = generator.bind(ty, true);
                list.push(form!("[(]{name}[ {ty} :inout t)]<|-place|>"));
                meanings += &format!("({name} (follow {name}-place))");
            }
            let body = generator.body(gives);
            form!(
                "($) (let ({copies}) <|(symbol-macrolet ({meanings}) |>$<|)|>)",
                Form::row(list),
                body
            )
        });
        self.has_memory = had_memory;
        closure
    }

    /// A function that is not yet in scope, and its definition from the name on.
    pub fn function(&mut self, name: String, gives: Vec<Type>) -> (Function, Form) {
        let parameters: Vec<_> = (0..self.random.usize(..3)).map(|_| self.any_type()).collect();
        let places = match self.random.u32(..6) {
            0 => vec![self.any_type()],
            1 => vec![self.any_type(); 2],
            2 => vec![self.any_type(), self.any_integer()],
            _ => Vec::new(),
        };
        self.scope.blocks.push((name.clone(), gives.clone()));
        let definition =
            form!("{name} $", self.closure_with_places(&parameters, &places, &gives, true));
        self.scope.blocks.pop();
        (Function { name, parameters, places, gives }, definition)
    }

    /// Perhaps statements, then a form that gives the values.
    pub fn body(&mut self, wanted: &[Type]) -> Form {
        let mut forms: Vec<_> = (0..self.pick(&[0, 1, 1, 2])).map(|_| self.statement()).collect();
        forms.push(self.values(wanted));
        Form::row(forms)
    }

    pub fn statement(&mut self) -> Form {
        self.values(&[])
    }

    pub fn value(&mut self, ty: Type) -> Form {
        self.values(&[ty])
    }

    /// A value where the type is settled already, so that a bare number fits it.
    pub fn fitting(&mut self, ty: Type) -> Form {
        match ty {
            _ if ty.is_number() && self.one_in(4) => self.number(ty),
            _ => self.value(ty),
        }
    }

    /// What a branch gives. Where branches meet, a bare integer is an `:int`.
    pub fn outcome(&mut self, wanted: &[Type]) -> Form {
        if wanted == [Int] { self.fitting(Int) } else { self.values(wanted) }
    }

    /// A form that gives these values. Where at most one is wanted, it may give more.
    pub fn values(&mut self, wanted: &[Type]) -> Form {
        let outer = self.size;
        self.size = if outer > 0 { outer * self.random.i32(15..75) / 100 } else { -1 };
        let is_leaf = match self.size {
            ..0 => !wanted.is_empty(),
            0 => !wanted.is_empty() && !self.one_in(4),
            _ => false,
        };
        let form = match wanted {
            [ty] if is_leaf => self.leaf(*ty),
            _ if is_leaf => {
                form!("(values $)", Form::row(wanted.iter().map(|ty| self.leaf(*ty)).collect()))
            }
            [] if outer < 0 => Form::zero(&[]),
            _ => self.by_rule(wanted),
        };
        self.size = outer;
        form.giving(wanted)
    }

    fn by_rule(&mut self, wanted: &[Type]) -> Form {
        let is_small = self.size <= 0;
        let fit = || rules::all().filter(move |rule| rule.is_small || !is_small);
        let total: u32 = fit().map(|rule| rule.weight).sum();
        // Where few rules can give the type, a leaf ends the search.
        for _ in 0..100 {
            let mut ticket = self.random.u32(..total);
            let wins = |rule: &&Rule| {
                let wins = ticket < rule.weight;
                ticket = ticket.saturating_sub(rule.weight);
                wins
            };
            let rule = fit().find(wins).expect("the ticket is below the total");
            let name = self.pick(rule.names);
            if let Some(form) = self.scoped(|generator| (rule.make)(generator, name, wanted)) {
                return form.counted(name);
            }
        }
        Form::zero(wanted)
    }

    /// Whether the form being made has no room for more than leaves.
    pub fn is_spent(&self) -> bool {
        self.size < 0
    }

    fn leaf(&mut self, ty: Type) -> Form {
        let outer = std::mem::replace(&mut self.size, -1);
        let holders: Vec<_> =
            self.scope.variables.iter().filter(|variable| variable.ty.holds(ty)).cloned().collect();
        let form = match ty {
            Bool if !self.one_in(4) => {
                let (test, ty) = (self.pick(&["evenp", "oddp", "plusp"]), self.any_integer());
                form!("({test} $)", self.value(ty))
            }
            _ if !holders.is_empty() && !self.one_in(6) => {
                // The later of two, since what was bound last is least likely to be used.
                let index =
                    self.random.usize(..holders.len()).max(self.random.usize(..holders.len()));
                let Variable { name, ty: whole, .. } = &holders[index];
                rules::part(self, form!("{name}"), *whole, ty, rules::Use::Read)
            }
            Bool => Form::new(self.pick(&["t", "nil"]).into(), Vec::new()),
            _ if ty.is_number() => form!("(the {ty} $)", self.number(ty)),
            _ => self.composite(ty, Self::value),
        };
        self.size = outer;
        form
    }

    pub fn composite(&mut self, ty: Type, part: fn(&mut Self, Type) -> Form) -> Form {
        Form::new(ty.constructor(), ty.parts().into_iter().map(|ty| part(self, ty)).collect())
    }

    /// A bare number. Floats are quarters, so that their sums are exact.
    pub fn number(&mut self, ty: Type) -> Form {
        let small = self.random.i32(-2..6);
        let integer = if self.one_in(5) { self.pick(&EDGES) } else { small };
        let (unsigned, quarters) = (integer as u32, self.random.i16(-20..20));
        match ty {
            Int => form!("{integer}"),
            Uint => form!("{unsigned}"),
            Sized(..) => {
                let (least, most) = ty.range();
                let edges = [least, most, most / 2 + 1, i128::from(integer) << 32];
                let exact = if self.one_in(6) { self.pick(&edges) } else { integer.into() };
                let wrapped = (exact - least).rem_euclid(most - least + 1) + least;
                form!("{wrapped}")
            }
            _ if self.one_in(2) => form!("{small}<|.0|>"),
            _ => Form::new(format!("{:?}", f32::from(quarters) / 4.0), Vec::new()),
        }
    }
}
