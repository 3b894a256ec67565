//! The tools that forms and built-ins use to build IR: typed values, literals, branches and guards.

mod branch;
mod composite;
mod convert;
mod count;
mod expression;
mod forward;
mod keyword;
mod literal;
mod loose;
mod storage;
mod texel;
mod widths;

pub(crate) use branch::{Arm, Given, Joined};
pub(crate) use count::{Count, has_floats};
pub(crate) use expression::{Absence, Argument, Expression, History, Single, Typed, Want};
pub(crate) use forward::{chosen_case, forward};
pub(crate) use literal::{fits, holder_of, natural_type};
pub(crate) use loose::Loose;
pub(crate) use texel::Handle;

use clsl_base::{FastMap, Fault, Id, Span, Symbol, known};
use clsl_ir::ir::{Builder, Construct, FloatKinds, Global, Module, Op, Role, Value};

use crate::syntax::{Form, Forms};
use crate::types::{Records, Scalar, Type, Types};

/// Builds one function at a time of a library's module.
pub(crate) struct Lower<'a> {
    pub module: &'a mut Module,
    pub records: &'a mut Records,
    pub forms: &'a mut Forms,
    pub builder: Builder,
    /// Whether operations get the guards that define their results: false at `(safety 0)`.
    pub guarded: bool,
    /// The float types for which the code depends on the sign of zero.
    pub signed_zeros: FloatKinds,
    /// The values of each [`Several`].
    several: Vec<Argument>,
    /// The values that are the `length` of a float vector, keyed by the forms of their arguments.
    counts: FastMap<Form, Count>,
    /// The marks of the functions that are being built, oldest first.
    pub loose: Vec<Loose>,
}

impl<'a> Lower<'a> {
    pub fn new(module: &'a mut Module, records: &'a mut Records, forms: &'a mut Forms) -> Self {
        let (builder, signed_zeros) = (Builder::new(known::MAIN, 0), FloatKinds::default());
        Self {
            module,
            records,
            forms,
            builder,
            guarded: true,
            signed_zeros,
            several: Vec::new(),
            counts: FastMap::default(),
            loose: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn types(&self) -> Types<'_> {
        Types::new(self.module, self.records)
    }

    pub fn array(&mut self, element: Type, length: Option<u32>) -> Type {
        Type::array(&mut self.module.types, element, length)
    }

    /// The type that carries several values of these types.
    pub fn tuple(&mut self, types: &[Type]) -> Type {
        self.records.tuple(self.module, types)
    }

    /// Adds a global that holds a value of the type `ty`.
    pub fn add_global(&mut self, name: Symbol, ty: Type, role: Role) -> Id<Global> {
        self.records.add_global(self.module, name, ty, role)
    }

    pub fn op<const N: usize>(&mut self, op: Op, ty: Type, operands: [Typed; N]) -> Typed {
        let mut values = [Value::literal(0); N];
        for index in 0..N {
            values[index] = operands[index].value;
        }
        self.raw(op, ty, &values)
    }

    pub fn raw(&mut self, op: Op, ty: Type, operands: &[Value]) -> Typed {
        Typed { value: self.builder.build(self.module, op, ty.ir(), operands), ty }
    }

    /// Adds an instruction that gives no value.
    #[inline(always)]
    pub fn statement(&mut self, op: Op, operands: &[Value]) -> Value {
        self.builder.push(op, const { Type::VOID.ir() }, operands)
    }

    /// Closes a construct after its last block. `completes` says whether any exit leaves it.
    #[inline(always)]
    pub fn close(&mut self, construct: Construct, ty: Type, completes: bool) {
        self.builder.close(construct, ty.ir(), completes);
    }

    pub fn unary(&mut self, op: Op, a: Typed) -> Typed {
        self.raw(op, a.ty, &[a.value])
    }

    /// An operation that gives its operands' type, or booleans if it compares them.
    pub fn binary(&mut self, op: Op, a: Typed, b: Typed) -> Typed {
        let ty = if op.is_comparison() { a.ty.with_scalar(Scalar::Bool) } else { a.ty };
        self.raw(op, ty, &[a.value, b.value])
    }

    /// [`Self::binary`] with a constant in each component of the second operand.
    pub fn against(&mut self, op: Op, a: Typed, constant: impl Into<f64>) -> Typed {
        let b = self.constant(a.ty, constant);
        self.binary(op, a, b)
    }

    pub fn select(&mut self, condition: Typed, yes: Typed, no: Typed) -> Typed {
        self.op(Op::Select, yes.ty, [condition, yes, no])
    }

    /// Selects `constant` in each component where `condition` is true, and `otherwise` in the rest.
    pub fn replace(
        &mut self,
        condition: Typed,
        constant: impl Into<f64>,
        otherwise: Typed,
    ) -> Typed {
        let replacement = self.constant(otherwise.ty, constant);
        self.select(condition, replacement, otherwise)
    }

    /// A value with `number` in every component. An integer wraps.
    pub fn constant(&mut self, ty: Type, number: impl Into<f64>) -> Typed {
        let bits = ty.scalar().unwrap_or(Scalar::Uint).part().round(number.into());
        self.of_bits(ty, bits)
    }

    /// As [`Self::constant`], for an integer that may have more digits than a double.
    pub fn integer(&mut self, ty: Type, integer: i128) -> Typed {
        self.of_bits(ty, ty.scalar().unwrap_or(Scalar::Uint).part().wrap(integer))
    }

    /// A value whose components all have these bits.
    pub fn of_bits(&mut self, ty: Type, bits: u64) -> Typed {
        let scalar = self.module.constants.scalar(ty.ir().component(), bits);
        Typed { value: Value::constant(self.module.constants.splat(ty.ir(), scalar)), ty }
    }

    pub fn zero(&mut self, ty: Type) -> Typed {
        Typed { value: Value::constant(self.module.constants.zero(ty.ir())), ty }
    }

    pub fn truth(&mut self, truth: bool) -> Typed {
        self.constant(Type::BOOL, u8::from(truth))
    }

    /// The value of a constant integer or `:bool`. A `:uint64` past the range of an `i64` saturates.
    #[inline]
    pub fn known_integer(&self, typed: Typed) -> Option<i64> {
        let integer = self.module.constants.integer(typed.value.as_constant()?)?;
        if typed.ty.has(Scalar::Enum) { None } else { Some(integer.min(i64::MAX.into()) as i64) }
    }

    /// The operation and the operands that gave a value, if an instruction did.
    pub fn origin(&self, value: Value) -> Option<(Op, &[Value])> {
        let instruction = self.builder.function.instructions.get(value.as_instruction()?)?;
        Some((instruction.op, self.builder.function.operands(instruction)))
    }

    #[inline]
    pub fn name(&self, symbol: Symbol) -> &str {
        self.module.names.name(symbol)
    }

    /// A type as text in backquotes, for a message.
    pub fn spell(&self, ty: Type) -> String {
        format!("`{}`", self.types().spell(ty))
    }

    /// A form for a message, without quotes.
    pub fn brief(&self, form: Form) -> String {
        self.forms.brief(form, &self.module.names)
    }

    #[inline]
    pub fn span(&self, form: Form) -> Span {
        self.forms.span(form)
    }

    #[cold]
    pub fn fault(&self, form: Form, message: impl Into<String>) -> Fault {
        Fault::new(self.span(form), message).made_from(self.forms.template(form))
    }

    /// Help that puts two texts around `form`. It has no edits if a macro made the form.
    #[cold]
    pub fn wrapping(
        &self,
        help: String,
        form: Form,
        [before, after]: [&str; 2],
    ) -> clsl_base::Help {
        let (help, Span { start, end }) = (clsl_base::Help::from(help), self.span(form));
        if self.forms.node(form).is_made() {
            help
        } else {
            help.inserting(start, before).inserting(end, after)
        }
    }
}
