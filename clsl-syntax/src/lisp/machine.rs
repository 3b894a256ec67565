//! The machine that runs compiled macro code.

use clsl_base::{Arena, Id, Span, Symbol, known};

use super::Lisp;
use super::primitives::{Primitive, wrong_count};
use super::trouble::{Run, Trouble};
use super::value::{Kind, NIL, Value};
use crate::syntax::Form;

/// The limit on the depth of calls.
const CALLS: usize = 100_000;
/// The limit on machines that run inside one another, since each uses Rust's stack.
const MACHINES: u32 = 12;
/// How many links of the list of variables can be followed for the cost of one step.
pub(super) const LINKS_PER_STEP: usize = 8;

/// Names a position in the code.
pub(super) type Label = Id<usize>;

/// An operation of the machine. Each form leaves one value on the stack. The lexical variables are
/// a linked list, innermost first.
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Constant(Value),
    Local(u32),
    SetLocal(u32),
    /// Pops a value into a new lexical variable.
    Bind,
    Unbind,
    /// Pushes the value of a global variable. The form computes its initial value.
    Special(Symbol, Form),
    SetSpecial(Symbol, Form),
    BindSpecial(Symbol),
    UnbindSpecial,
    Drop,
    Jump(Label),
    JumpUnless(Label),
    /// Jumps with the top value if it is true, else drops it.
    JumpWith(Label),
    Closure(Id<Lambda>),
    /// Pushes the global function that a symbol names.
    Function(Value),
    /// Calls a function with this many arguments. The function is below them on the stack.
    Call(u32),
    /// Calls a function with a list of arguments. The function is below that list on the stack.
    Apply,
    Primitive(Primitive, u32),
    Return,
    /// Replaces the last form's value by the list of all its values.
    Collect,
    /// Opens an [`Exit`], and binds its number as a variable.
    Enter,
    Leave,
    /// Unwinds to the exit in a variable and jumps, taking the last form's values along.
    Unwind(u32, Label),
}

#[derive(Clone, Copy)]
pub(super) struct Lambda {
    pub name: Symbol,
    pub entry: Label,
    /// The number of parameters, or `None` if the function takes its arguments as one list.
    pub arity: Option<usize>,
}

#[derive(Default)]
pub(super) struct Code {
    /// The operations, each with the span of the user's form that it came from, if there is one.
    pub ops: Vec<(Op, Span)>,
    pub labels: Arena<usize>,
    pub lambdas: Arena<Lambda>,
}

struct Frame {
    resume: usize,
    variables: Value,
    /// The value form of the global that this call computes.
    defines: Option<Form>,
}

/// The state to go back to, for `return-from` and `go`.
struct Exit {
    number: Value,
    frames: usize,
    stack: usize,
    specials: usize,
    variables: Value,
}

struct Machine<'a, 'b> {
    lisp: &'a mut Lisp<'b>,
    next: usize,
    variables: Value,
    stack: Vec<Value>,
    frames: Vec<Frame>,
    exits: Vec<Exit>,
    /// The dynamic bindings. A binding of `nil` hides all the earlier ones from a global's value form.
    specials: Vec<(Symbol, Value)>,
}

impl Lisp<'_> {
    /// Does work that may start the compiler or a machine within another, on Rust's stack.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        if self.machines == MACHINES {
            return Err(Trouble::limit(format!(
                "macros that macro code uses nest deeper than the limit of {MACHINES} levels"
            )));
        }
        self.machines += 1;
        let result = work(self);
        self.machines -= 1;
        result
    }

    /// Calls a function.
    pub(super) fn run(&mut self, function: Value, arguments: &[Value]) -> Run<Value> {
        self.nested(|lisp| {
            let mut machine = Machine {
                lisp,
                next: 0,
                variables: NIL,
                stack: [&[function], arguments].concat(),
                frames: Vec::new(),
                exits: Vec::new(),
                specials: Vec::new(),
            };
            let result = machine.run(arguments.len());
            result.map_err(|trouble| trouble.while_running(machine.span()))
        })
    }
}

impl Machine<'_, '_> {
    fn run(&mut self, count: usize) -> Run<Value> {
        self.call(count)?;
        while !self.frames.is_empty() {
            let (op, _) = self.lisp.state.code.ops[self.next];
            self.next += 1;
            self.lisp.spend(1)?;
            self.step(op)?;
        }
        Ok(self.pop())
    }

    /// The innermost of the user's forms that are running.
    fn span(&self) -> Span {
        let callers = self.frames.iter().skip(1).rev().map(|frame| frame.resume);
        let running = std::iter::once(self.next).chain(callers).filter_map(|at| at.checked_sub(1));
        let mut spans = running.map(|at| self.lisp.state.code.ops[at].1);
        spans.find(|span| *span != Span::default()).unwrap_or_default()
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().unwrap_or(NIL)
    }

    /// Pushes the only value of a form.
    fn give(&mut self, value: Value) {
        self.lisp.several = None;
        self.stack.push(value);
    }

    fn jump(&mut self, label: Label) {
        self.next = self.lisp.state.code.labels[label];
    }

    fn step(&mut self, op: Op) -> Run<()> {
        match op {
            Op::Constant(value) => self.give(value),
            Op::Local(depth) => {
                let value = *self.local(depth)?;
                self.give(value);
            }
            Op::SetLocal(depth) => {
                let value = self.pop();
                *self.local(depth)? = value;
                self.give(value);
            }
            Op::Bind => {
                let value = self.pop();
                self.variables = self.lisp.cons(value, self.variables);
            }
            Op::Unbind => self.variables = self.lisp.split(self.variables)?.1,
            Op::Special(name, form) => self.special(name, form)?,
            Op::SetSpecial(name, form) => {
                let value = self.pop();
                match self.binding(name)? {
                    Some(bound) => *bound = value,
                    None => _ = self.lisp.state.variables.insert(form, value),
                }
                self.give(value);
            }
            Op::BindSpecial(name) => {
                let value = self.pop();
                self.specials.push((name, value));
            }
            Op::UnbindSpecial => _ = self.specials.pop(),
            Op::Drop => _ = self.pop(),
            Op::Jump(label) => self.jump(label),
            Op::JumpUnless(label) => {
                if self.pop().is_nil() {
                    self.jump(label);
                }
            }
            Op::JumpWith(label) => {
                let value = self.pop();
                if !value.is_nil() {
                    self.give(value);
                    self.jump(label);
                }
            }
            Op::Closure(lambda) => {
                let closure = self.lisp.state.heap.closures.push((lambda, self.variables));
                self.give(Value::new(Kind::Closure(closure)));
            }
            Op::Function(name) => {
                let function = self.lisp.function(name)?;
                self.give(function);
            }
            Op::Call(count) => self.call(count as usize)?,
            Op::Apply => {
                let list = self.pop();
                let arguments = self.lisp.items(list)?;
                self.stack.extend_from_slice(&arguments);
                self.call(arguments.len())?;
            }
            Op::Primitive(primitive, count) => self.primitive(primitive, count as usize)?,
            Op::Return => self.finish_call(),
            Op::Collect => {
                let first = self.pop();
                let values = self.lisp.several.take().unwrap_or_else(|| vec![first]);
                self.stack.push(self.lisp.list(&values));
            }
            Op::Enter => self.enter(),
            Op::Leave => {
                self.exits.pop();
                self.variables = self.lisp.split(self.variables)?.1;
            }
            Op::Unwind(depth, label) => self.unwind(depth, label)?,
        }
        Ok(())
    }

    fn local(&mut self, mut depth: u32) -> Run<&mut Value> {
        let heap = &mut self.lisp.state.heap;
        heap.steps += i64::from(depth) / LINKS_PER_STEP as i64;
        let mut variables = self.variables;
        while let Kind::Cons(id) = variables.kind {
            if depth == 0 {
                return Ok(&mut heap.conses[id].0);
            }
            (variables, depth) = (heap.conses[id].1, depth - 1);
        }
        Err(Trouble::new("this variable is not bound while a local macro expands"))
    }

    fn binding(&mut self, name: Symbol) -> Run<Option<&mut Value>> {
        let found = self.specials.iter().rposition(|(bound, _)| [name, known::NIL].contains(bound));
        self.lisp.spend((self.specials.len() - found.unwrap_or(0)) / LINKS_PER_STEP)?;
        let binding = found.map(|index| &mut self.specials[index]);
        Ok(binding.filter(|(bound, _)| *bound == name).map(|(_, value)| value))
    }

    fn special(&mut self, name: Symbol, form: Form) -> Run<()> {
        let bound = self.binding(name)?.copied();
        if let Some(value) = bound.or_else(|| self.lisp.state.variables.get(&form).copied()) {
            self.give(value);
            return Ok(());
        }
        self.lisp.spend(self.frames.len() / LINKS_PER_STEP)?;
        if self.frames.iter().any(|frame| frame.defines == Some(form)) {
            let name = self.lisp.names.name(name);
            return Err(Trouble::new(format!("the value of `{name}` depends on itself")));
        }
        self.specials.push((known::NIL, NIL));
        self.stack.push(self.lisp.initializer(form)?);
        self.call(0)?;
        if let Some(frame) = self.frames.last_mut() {
            frame.defines = Some(form);
        }
        Ok(())
    }

    fn primitive(&mut self, primitive: Primitive, count: usize) -> Run<()> {
        let base = self.stack.len() - count;
        self.lisp.several = None;
        let value = primitive.call(self.lisp, &self.stack[base..])?;
        self.stack.truncate(base);
        self.stack.push(value);
        Ok(())
    }

    fn call(&mut self, count: usize) -> Run<()> {
        let base = self.stack.len() - count - 1;
        let mut function = self.stack.remove(base);
        if function.symbol().is_some() {
            function = self.lisp.function(function)?;
        }
        let (lambda, variables) = match function.kind {
            Kind::Closure(id) => self.lisp.state.heap.closures[id],
            Kind::Primitive(primitive) => return self.primitive(primitive, count),
            _ => return Err(self.lisp.not_a(function, "a function")),
        };
        let Lambda { name, entry, arity } = self.lisp.state.code.lambdas[lambda];
        match arity {
            Some(arity) if arity == count => {}
            Some(arity) => {
                return Err(wrong_count(self.lisp.names.name(name), arity, Some(arity), count));
            }
            None => {
                let list = self.lisp.list(&self.stack[base..]);
                self.stack.truncate(base);
                self.stack.push(list);
            }
        }
        if self.frames.len() == CALLS {
            return Err(Trouble::limit(
                "macro code recurses deeper than the limit of 100,000 calls",
            ));
        }
        self.frames.push(Frame { resume: self.next, variables: self.variables, defines: None });
        self.variables = variables;
        self.jump(entry);
        Ok(())
    }

    fn finish_call(&mut self) {
        let Some(Frame { resume, variables, defines }) = self.frames.pop() else { return };
        (self.next, self.variables) = (resume, variables);
        if let Some(form) = defines {
            let value = self.pop();
            self.lisp.state.variables.insert(form, value);
            self.specials.pop();
            self.give(value);
        }
    }

    fn enter(&mut self) {
        self.lisp.state.exits = self.lisp.state.exits.wrapping_add(1);
        let number = Value::new(Kind::Integer(self.lisp.state.exits as i32));
        self.variables = self.lisp.cons(number, self.variables);
        self.exits.push(Exit {
            number,
            frames: self.frames.len(),
            stack: self.stack.len(),
            specials: self.specials.len(),
            variables: self.variables,
        });
    }

    fn unwind(&mut self, depth: u32, label: Label) -> Run<()> {
        let (number, value) = (*self.local(depth)?, self.pop());
        let found = self.exits.iter().rposition(|exit| exit.number.kind == number.kind);
        let index = found.ok_or_else(|| Trouble::new("this leaves a form that has finished"))?;
        self.exits.truncate(index + 1);
        let exit = &self.exits[index];
        self.frames.truncate(exit.frames);
        self.stack.truncate(exit.stack);
        self.specials.truncate(exit.specials);
        self.variables = exit.variables;
        self.stack.push(value);
        self.jump(label);
        Ok(())
    }
}
