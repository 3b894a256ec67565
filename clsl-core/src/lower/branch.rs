//! Joins control flow: gives the values of several exits one type, and builds guards.
//!
//! An exit is first built with no value. Once all of a construct's exits are known, [`Lower::join`] finds their
//! common type, converts the literals among them, and writes each value into its exit.

use clsl_base::{CollectVec, Fault};
use clsl_ir::ir::{Construct, Op, Value, ValueKind, fold};
use clsl_ir::types::Space;

use super::{
    Absence, Argument, Count, Expression, History, Lower, Single, Typed, Want, fits, natural_type,
};
use crate::syntax::Form;
use crate::types::{Scalar, Scalars, Type, Types};

/// What an exit carries.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Given {
    Values(Expression, Form),
    /// A value that nothing will read, of whatever type the other exits have.
    Anything,
    /// Unknown, after an error that has been reported.
    Failed,
}

/// An exit that control can reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arm {
    pub given: Given,
    /// The position of the terminator. If the exit has several values, the position before it is
    /// reserved for their tuple.
    pub exit: usize,
}

/// What a construct or a function gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Joined {
    /// Control never comes out with a value of its own.
    Never,
    Nothing(Absence),
    One(Type),
    /// One value, which is the `length` of a float vector.
    Count(Type, Count),
    /// One value, which is a choice among literals. It may still take any of these scalar types.
    Loose(Type, Scalars),
    /// The members of this tuple.
    Several(Type),
    /// One value or a tuple's members, with a history that matters to a caller who takes all the values.
    WithHistory {
        ty: Type,
        is_tuple: bool,
        history: History,
    },
}

impl Joined {
    pub fn ty(self) -> Type {
        match self {
            Self::Never | Self::Nothing(_) => Type::VOID,
            Self::One(ty)
            | Self::Count(ty, _)
            | Self::Loose(ty, _)
            | Self::Several(ty)
            | Self::WithHistory { ty, .. } => ty,
        }
    }

    /// The same result, with its type fixed so that it no longer adapts to its use.
    pub fn settled(self) -> Self {
        if let Self::Loose(ty, _) = self { Self::One(ty) } else { self }
    }

    /// A `values` form that gave more values than this result has.
    #[cfg(feature = "eval")]
    pub fn lost(self) -> Option<Form> {
        match self {
            Self::Nothing(reason) => Expression::Nothing(reason).lost(0),
            Self::WithHistory { history, .. } => history.written.filter(|_| history.has_lost),
            Self::Never | Self::One(_) | Self::Count(..) | Self::Loose(..) | Self::Several(_) => {
                None
            }
        }
    }

    /// The type of each value.
    pub fn types(self, table: Types<'_>) -> Vec<Type> {
        match self {
            Self::One(ty)
            | Self::Count(ty, _)
            | Self::Loose(ty, _)
            | Self::WithHistory { ty, is_tuple: false, .. } => {
                vec![ty]
            }
            Self::Several(tuple) | Self::WithHistory { ty: tuple, is_tuple: true, .. } => {
                table.members(tuple).iter().map(|member| member.ty).collect_vec()
            }
            Self::Never | Self::Nothing(_) => Vec::new(),
        }
    }
}

/// An `If` of at most this many cheap instructions becomes a `Select`.
const SPECULATED: usize = 8;

impl Lower<'_> {
    /// Ends the block with the terminator `op`. Returns `None` if this point is unreachable.
    pub fn exit(&mut self, op: Op, given: Given) -> Option<Arm> {
        if !self.builder.is_reachable() {
            return None;
        }
        if let Given::Values(Expression::Several(_), _) = given {
            self.builder.reserve();
        }
        Some(Arm { given, exit: self.statement(op, &[]).index() })
    }

    /// Gives the exits a common type. Returns `None` if one of them had an error.
    pub fn join(&mut self, arms: &[Arm], want: Want) -> Result<Option<Joined>, Fault> {
        if arms.iter().any(|arm| matches!(arm.given, Given::Failed)) {
            // If no value is wanted, the code that follows can still be checked.
            return Ok(want.is_nothing().then_some(Joined::Nothing(Absence::Plain)));
        }
        let giving = || {
            arms.iter().filter_map(|arm| match arm.given {
                Given::Values(Expression::Nothing(Absence::Discarded), _) => None,
                Given::Values(expression, form) => Some((expression, form)),
                Given::Anything | Given::Failed => None,
            })
        };
        let Some(fewest) = giving().map(|(expression, _)| expression.count()).min() else {
            let completes = arms.iter().any(|arm| matches!(arm.given, Given::Values(..)));
            return Ok(Some(if completes {
                Joined::Nothing(Absence::Discarded)
            } else {
                Joined::Never
            }));
        };
        let count = fewest.min(want.limit());
        let lost = |kept| giving().find_map(|(values, _)| values.lost(kept));
        if count == 0 {
            let reason = giving().find_map(|(expression, _)| match expression {
                Expression::Nothing(Absence::Plain) => None,
                Expression::Nothing(reason) => Some(reason),
                Expression::One(_) | Expression::Several(_) => Some(Absence::Branch),
            });
            return Ok(Some(Joined::Nothing(reason.unwrap_or(Absence::Plain).losing(lost(0)))));
        }
        for index in 0..if self.records.enumerations.is_empty() { 0 } else { count } {
            let values: Vec<_> =
                giving().filter_map(|(values, form)| self.nth(values, index, form)).collect();
            self.unite_keywords(&values);
        }
        let column = |lower: &Self, index| {
            lower.common_type(giving().filter_map(|(values, form)| lower.nth(values, index, form)))
        };
        let firsts = || giving().filter_map(|(values, form)| self.nth(values, 0, form));
        let holders = if count == 1 { self.holders_of_choice(&mut firsts()) } else { None };
        let first = match column(self, 0)
            .or_else(|reason| self.adapted_type(&firsts().collect_vec(), count).ok_or(reason))
        {
            Ok(ty) => ty,
            Err(reason) => {
                self.check_counts(giving().filter_map(|(values, form)| self.nth(values, 0, form)))?;
                return Ok(Some(Joined::Nothing(reason.losing(lost(0)))));
            }
        };
        let rest: Vec<Type> = (1..count).map_while(|index| column(self, index).ok()).collect_vec();
        let joined = match rest[..] {
            [] => Joined::One(first),
            _ => Joined::Several(self.tuple(&[&[first], &rest[..]].concat())),
        };
        for arm in arms {
            self.fill(*arm, joined)?;
        }
        let joined = match self
            .count_of_branches(giving().filter_map(|(values, form)| self.nth(values, 0, form)))
        {
            Some(count) if rest.is_empty() => Joined::Count(first, count),
            _ => holders.map_or(joined, |holders| Joined::Loose(first, holders)),
        };
        if !want.takes_all() {
            return Ok(Some(joined));
        }
        let (kept, lost) = (1 + rest.len(), lost(1 + rest.len()));
        let history = History {
            is_uneven: giving()
                .any(|(values, _)| values.count() > kept || values.history().is_uneven),
            written: lost.or_else(|| giving().find_map(|(values, _)| values.history().written)),
            has_lost: lost.is_some(),
        };
        if history != History::default() {
            return Ok(Some(Joined::WithHistory { ty: joined.ty(), is_tuple: kept > 1, history }));
        }
        Ok(Some(joined))
    }

    /// The common type of some values. Any literals among them take that type.
    pub fn common_type(
        &self,
        values: impl Iterator<Item = Argument> + Clone,
    ) -> Result<Type, Absence> {
        let natural = || natural_type(self.forms, values.clone().filter_map(Argument::literal));
        let Some(ty) = values.clone().find_map(Argument::ty) else { return Ok(natural()) };
        if ty.has(Scalar::Enum) {
            return self.common_enum(ty, &values.collect::<Vec<_>>());
        }
        for value in values.clone() {
            match value.single {
                Single::Value(other) if other.ty != ty => {
                    return Err(Absence::Mismatch(ty, other.ty, None));
                }
                Single::Literal(literal) if !fits(self.forms, literal, ty) => {
                    return Err(Absence::Mismatch(
                        ty,
                        natural_type(self.forms, [literal].into_iter()),
                        None,
                    ));
                }
                Single::Literal(_) | Single::Value(_) => {}
            }
        }
        Ok(ty)
    }

    /// The common type for the first values of some exits, if the loose values among them can take it. Each exit
    /// gives `count` values. It has room for only one instruction, and a tuple needs that room.
    #[cold]
    pub fn adapted_type(&self, values: &[Argument], count: usize) -> Option<Type> {
        let takes = |value: &Argument, ty: Type| match value.single {
            Single::Literal(literal) => fits(self.forms, literal, ty),
            Single::Value(typed) => {
                typed.ty == ty || ty.erased() == ty && self.may_become(*value, ty)
            }
        };
        // The first value that is not loose decides the type. If all are loose, the widest one does.
        let is_fixed =
            |value: &&Argument| value.ty().is_some() && self.holders_of(**value) == Scalars::NONE;
        let fixed = values.iter().find(is_fixed).and_then(|value| value.ty());
        let candidates = fixed.map_or([Type::UINT, Type::FLOAT, Type::DOUBLE], |ty| [ty; 3]);
        candidates.into_iter().find(|ty| count == 1 && values.iter().all(|value| takes(value, *ty)))
    }

    fn fill(&mut self, arm: Arm, joined: Joined) -> Result<(), Fault> {
        let member = |lower: &mut Self, value: Argument, ty| {
            let typed = lower.expect(value, ty, |_| "each value".to_owned())?;
            Ok(lower.storable(typed, value.form)?.value)
        };
        let value = match (arm.given, joined) {
            (Given::Values(values @ Expression::Several(_), form), Joined::Several(tuple)) => {
                let types: Vec<Type> =
                    self.types().members(tuple).iter().map(|member| member.ty).collect_vec();
                let members = self
                    .each_value(values, form)
                    .into_iter()
                    .zip(types)
                    .map(|(value, ty)| member(self, value, ty));
                let members = members.collect::<Result<Vec<_>, Fault>>()?;
                self.builder.function.rewrite(arm.exit - 1, Op::Construct, tuple.ir(), &members);
                Value::instruction(arm.exit - 1)
            }
            (Given::Values(values, form), Joined::One(ty)) => match self.nth(values, 0, form) {
                Some(first @ Argument { single: Single::Value(typed), .. })
                    if typed.ty != ty && self.may_become(first, ty) =>
                {
                    let op = super::loose::conversion(typed.ty, ty);
                    fold(self.module, op, ty.ir(), &[typed.value]).unwrap_or_else(|| {
                        self.builder.function.rewrite(arm.exit - 1, op, ty.ir(), &[typed.value]);
                        Value::instruction(arm.exit - 1)
                    })
                }
                Some(first) => member(self, first, ty)?,
                None => self.zero(ty).value,
            },
            _ => self.zero(joined.ty()).value,
        };
        let op = self.builder.function.instructions[arm.exit].op;
        self.builder.function.rewrite(arm.exit, op, Type::VOID.ir(), &[value]);
        Ok(())
    }

    /// The constant that an exit carries once it is joined, if it carries one.
    pub fn constant_of(&self, arm: Arm) -> Option<Value> {
        let function = &self.builder.function;
        let value = function.operands(&function.instructions[arm.exit]).first()?;
        value.as_constant().map(Value::constant)
    }

    /// Refuses a texture or an image where a value must be stored or returned.
    pub fn storable(&self, typed: Typed, form: Form) -> Result<Typed, Fault> {
        if !typed.ty.is_handle() {
            return Ok(typed);
        }
        let message =
            format!("{} is no value, so it cannot be kept or given back", self.spell(typed.ty));
        Err(self.fault(form, message).help("pass it by its name to the function that reads it"))
    }

    /// The values that a construct or a call gave. Gives none for [`Joined::Never`].
    pub fn results(&mut self, value: Value, joined: Joined, form: Form) -> Option<Expression> {
        match joined {
            Joined::Never => None,
            Joined::Nothing(reason) => Some(Expression::Nothing(reason)),
            Joined::One(ty) => Some(Typed { value, ty }.into()),
            Joined::Count(ty, count) => {
                let counted = self.counted(Argument::of(Typed { value, ty }, form), count);
                Some(self.one(counted))
            }
            Joined::Loose(ty, holders) => {
                let marked = self.loosen(Typed { value, ty }, form, holders);
                Some(self.one(marked))
            }
            Joined::Several(ty) => Some(self.unpack(Typed { value, ty }, form)),
            Joined::WithHistory { ty, is_tuple, history } => {
                let whole = Typed { value, ty };
                let values = if is_tuple { self.unpack(whole, form) } else { whole.into() };
                Some(self.keep(&self.each_value(values, form), history))
            }
        }
    }

    /// Runs `build` where `condition` is true, and gives zero where it is false. `ty` may be `VOID`.
    pub fn guard(
        &mut self,
        condition: Option<Typed>,
        ty: Type,
        build: impl FnOnce(&mut Self) -> Value,
    ) -> Typed {
        let condition = condition.filter(|condition| self.known_integer(*condition) != Some(1));
        let Some(condition) = condition else { return Typed { value: build(self), ty } };
        let count = usize::from(ty != Type::VOID);
        let zero = if count == 0 { condition } else { self.zero(ty) };
        if self.known_integer(condition) == Some(0) {
            return zero.retyped(ty);
        }
        let construct = self.builder.open(Op::If, &[condition.value]);
        let value = build(self);
        self.statement(Op::Exit, &[value][..count]);
        self.builder.next_block(construct);
        self.statement(Op::Exit, &[zero.value][..count]);
        self.close(construct, ty, true);
        Typed { value: construct.value(), ty }
    }

    /// The value of an `If` that has just been closed. If both sides are cheap, the `If` becomes a `Select`.
    pub fn flatten(&mut self, construct: Construct) -> Value {
        let function = &self.builder.function;
        let (head, inside) = (
            function.instructions[construct.index],
            construct.index + 1..function.instructions.len(),
        );
        if head.op != Op::If || head.ty.columns() != 1 || inside.len() > SPECULATED {
            return construct.value();
        }
        let mut exits = inside.clone().filter(|&at| !self.is_speculable(at));
        let (Some(first), Some(second), None) = (exits.next(), exits.next(), exits.next()) else {
            return construct.value();
        };
        let parts = |at: usize| {
            (function.instructions[at].op, function.operands(&function.instructions[at]))
        };
        let ((_, &[condition]), (Op::Exit, &[yes]), (Op::Exit, &[no])) =
            (parts(construct.index), parts(first), parts(second))
        else {
            return construct.value();
        };
        for at in [construct.index, first, second] {
            self.builder.function.instructions[at].op = Op::Nop;
        }
        let ty = Type::plain(head.ty);
        let known = |value| self.known_integer(Typed { value, ty }).filter(|_| ty == Type::BOOL);
        match (known(yes), known(no)) {
            (_, Some(0)) => self.raw(Op::And, ty, &[condition, yes]).value,
            (Some(1), _) => self.raw(Op::Or, ty, &[condition, no]).value,
            _ => self.raw(Op::Select, ty, &[condition, yes, no]).value,
        }
    }

    /// Whether an instruction is cheap, and is defined even when the condition around it is false.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn is_speculable(&self, at: usize) -> bool {
        let function = &self.builder.function;
        let instruction = &function.instructions[at];
        let is_fixed = |pointer: Value| match self.origin(pointer) {
            Some((Op::Access, [_, indexes @ ..])) => {
                indexes.iter().all(|index| index.as_constant().is_some())
                    && matches!(
                        self.module.type_of(function, pointer).space(),
                        Some(Space::Uniform | Space::Push)
                    )
            }
            _ => matches!(pointer.kind(), ValueKind::Local(_)),
        };
        match instruction.op {
            Op::Nop | Op::And | Op::Or | Op::Not | Op::Select | Op::Extract | Op::Swizzle => true,
            Op::Add | Op::Subtract | Op::Multiply | Op::Negate | Op::Bitcast | Op::LogAnd => true,
            Op::Construct | Op::Splat => true,
            Op::Access => is_fixed(Value::instruction(at)),
            Op::Load => {
                instruction.ty.columns() == 1 && is_fixed(function.operands(instruction)[0])
            }
            op => op.is_comparison(),
        }
    }
}
