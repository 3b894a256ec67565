//! Calls the built-ins that have signatures.

use clsl_base::{CollectVec, DiagnosticKind, Fault, Span, known};
use clsl_ir::analysis::uniformity::Severity;
use clsl_ir::ir::{Op, Value, stage_sets};

use super::special::Site;
use crate::builtins::{
    self, Arity, Call, Exact, Function, Kind, Lowering, Prelude, Row, Signature,
};
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Expression, Single, Typed};
use crate::number::{ArithmeticError, Number};
use crate::syntax::{Form, List, Literal};
use crate::types::{Scalar, Type};

/// The largest number of parameters that any signature has.
const MOST: usize = 4;

#[cold]
fn missing(what: &str) -> Fault {
    Fault::new(Span::default(), format!("the built-in `{what}` is missing"))
        .kind(DiagnosticKind::Internal)
}

impl Checker<'_> {
    pub(super) fn row_named(&self, name: &str) -> Result<&'static Row, Fault> {
        builtins::find(name).ok_or_else(|| missing(name))
    }

    /// The row of the function that stores the bit field which `row` reads, such as `dpb` for `ldb`.
    pub(super) fn storing_row(&self, row: &Row) -> Result<&'static Row, Fault> {
        match row.kind {
            Kind::Function(Function { stored_by: Some(name), .. }) => self.row_named(name),
            _ => Err(missing(row.name)),
        }
    }

    /// The size and the position of `(byte size position)`.
    pub(super) fn byte_forms(&self, site: Site, byte: Form) -> Result<[Form; 2], Fault> {
        let forms = self.forms().call_of(byte, known::BYTE).and_then(List::exactly);
        forms.ok_or_else(|| self.wrongly_written(Site { form: byte, ..site }))
    }

    pub(super) fn call_row(&mut self, site: Site) -> Checked<Expression> {
        let arguments = match site.row.kind {
            Kind::Function(Function { byte: Some(at), .. }) => {
                self.arguments_with_byte(site, at)?
            }
            Kind::Function(Function { to_type: Some(usage), .. }) => {
                self.arguments_with_type(site, usage)?
            }
            _ => self.arguments(site.rest)?,
        };
        let values = self.apply_as(site.row, site.row, site.form, &arguments);
        self.recycle(arguments);
        values
    }

    fn arguments_with_byte(&mut self, site: Site, at: usize) -> Checked<Vec<Argument>> {
        let byte = site.rest.get(at).ok_or_else(|| self.wrongly_written(site))?;
        let forms = site
            .rest
            .take(at)
            .iter()
            .chain(self.byte_forms(site, byte)?)
            .chain(site.rest.skip(at + 1).iter());
        forms.map(|form| self.single(form)).collect()
    }

    pub(super) fn apply_for_value(
        &mut self,
        row: &'static Row,
        form: Form,
        arguments: &[Argument],
    ) -> Checked<Typed> {
        let values = self.apply_as(row, row, form, arguments)?;
        Ok(self.lower.typed(self.first_value(values, form)?)?)
    }

    /// Applies `row`. `written` is the built-in that the user wrote, which may be a shorthand for `row`.
    pub(super) fn apply_as(
        &mut self,
        written: &'static Row,
        row: &'static Row,
        form: Form,
        arguments: &[Argument],
    ) -> Checked<Expression> {
        let literal =
            |integer| Argument { single: Single::Literal(Literal::Integer(integer)), form };
        let function = match (&row.kind, arguments) {
            (Kind::Function(function), _) => function,
            (Kind::Shorthand(name, last), &[only]) => {
                return self.apply_as(
                    written,
                    self.row_named(name)?,
                    form,
                    &[only, literal(*last)],
                );
            }
            _ => {
                return Err(self.wrongly_written(Site { row, form, rest: List::default() }).into());
            }
        };
        match (function.arity, arguments) {
            (Arity::Fold(Some(identity)), []) => Ok(Expression::One(literal(identity).single)),
            (Arity::Fold(_), &[first, ref rest @ ..]) if rest.len() > 1 => {
                let so_far = rest.iter().try_fold(first, |so_far, next| {
                    let values = self.apply_once(written, function, form, &[so_far, *next])?;
                    let result = self.first_value(values, form)?;
                    // If the next operand cannot be combined with a double, blame the double, such
                    // as `pi` in `(* 2 pi a)`.
                    let is_double =
                        |one: &&Argument| matches!(one.literal(), Some(Literal::Other(_)));
                    let double = [so_far, *next].iter().find(is_double).map(|one| one.form);
                    Ok::<_, Stop>(Argument {
                        form: double.filter(|_| result.literal().is_some()).unwrap_or(form),
                        ..result
                    })
                })?;
                Ok(self.lower.one(so_far))
            }
            (Arity::Neighbours | Arity::AllPairs, &[only]) => {
                self.apply_once(written, function, form, &[only, only])?;
                Ok(self.lower.truth(true).into())
            }
            (Arity::Neighbours | Arity::AllPairs, [_, _, _, ..]) => {
                self.apply_to_pairs(written, function, form, arguments)
            }
            _ => self.apply_once(written, function, form, arguments),
        }
    }

    fn apply_to_pairs(
        &mut self,
        row: &'static Row,
        function: &Function,
        form: Form,
        arguments: &[Argument],
    ) -> Checked<Expression> {
        let mut all = self.lower.truth(true);
        let reach = if function.arity == Arity::Neighbours { 1 } else { usize::MAX };
        for (index, &left) in arguments.iter().enumerate() {
            for &right in arguments[index + 1..].iter().take(reach) {
                self.count_forms(1, form)?;
                let holds = self.apply_once(row, function, form, &[left, right])?;
                let holds = self.lower.typed(self.first_value(holds, form)?)?;
                all = self.lower.binary(Op::And, all, holds);
            }
        }
        Ok(all.into())
    }

    #[inline]
    fn apply_once(
        &mut self,
        row: &'static Row,
        function: &Function,
        form: Form,
        written: &[Argument],
    ) -> Checked<Expression> {
        match self.lower.count_among(written) {
            Some(count) => self.apply_to_count(row, function, form, written, count),
            None => self.apply_signature(row, function, form, written),
        }
    }

    /// Applies the first signature that the arguments fit.
    pub(super) fn apply_signature(
        &mut self,
        row: &'static Row,
        function: &Function,
        form: Form,
        written: &[Argument],
    ) -> Checked<Expression> {
        if written.iter().all(|argument| argument.ty().is_none())
            && let Some(values) = self.apply_exactly(function, form, written)?
        {
            return Ok(values);
        }
        if let Some(scalar) = function.converts_to
            && let Some(converted) = self.converted_literal(scalar, written)?
        {
            return Ok(converted.into());
        }
        let forms = self.forms();
        let found = function
            .signatures
            .iter()
            .find_map(|signature| Some((signature, signature.resolve(written, forms, false)?)));
        let Some((signature, t)) = found else {
            if let Some(matrix) = written
                .iter()
                .find_map(|argument| argument.ty().filter(|ty| ty.as_cooperative().is_some()))
            {
                return Ok(self.apply_to_elements(row, function, form, written, matrix)?.into());
            }
            if let Some(adapted) = self.adapted_arguments(function, written) {
                return self.apply_signature(row, function, form, &adapted);
            }
            if written.iter().any(|argument| argument.ty().is_some_and(|ty| ty.has(Scalar::Enum))) {
                return self.apply_to_enums(row, function, form, written);
            }
            if let Some(same) = (row.name == "eql").then(|| self.same_pointers(written)).flatten() {
                return Ok(same?.into());
            }
            return Err(builtins::refuse(&mut self.lower, row, function, form, written).into());
        };
        let mut arguments = [Typed::NOTHING; MOST];
        for (index, argument) in written.iter().enumerate() {
            arguments[index] = signature.fit(&mut self.lower, t, index, *argument)?;
        }
        let arguments = &arguments[..written.len()];
        let last = arguments.last().map_or(t, |last| last.ty);
        let call = Call {
            form,
            arguments,
            written,
            result: signature.results.first().map_or(Type::VOID, |result| result.ty(t, last)),
            ends_in_constructor: function.objection.is_some()
                && written
                    .last()
                    .and_then(|last| self.row_called(last.form))
                    .is_some_and(|row| matches!(row.kind, Kind::Constructor(_))),
        };
        if let Some(fault) = function.objection.and_then(|objection| objection(&self.lower, &call))
        {
            return Err(fault.into());
        }
        match function.widens && t.widened() != t {
            true => self.lower_widened(row, signature, t, &call),
            false => self.lower_call(row, signature, t, &call),
        }
    }

    /// Lowers a call whose `T` has 8 or 16 bits as one of 32, and narrows its results.
    fn lower_widened(
        &mut self,
        row: &'static Row,
        signature: &Signature,
        t: Type,
        call: &Call,
    ) -> Checked<Expression> {
        let mut arguments = call.arguments.to_vec();
        for (argument, pattern) in arguments.iter_mut().zip(signature.parameters) {
            if *pattern != builtins::Pattern::Count {
                *argument = self.lower.widen(*argument);
            }
        }
        let wide = Call { arguments: &arguments, result: call.result.widened(), ..*call };
        let results = self.lower_call(row, signature, t.widened(), &wide)?;
        let mut values = self.lower.each_value(results, call.form);
        for (value, pattern) in values.iter_mut().zip(signature.results) {
            let wide = self.lower.typed(*value)?;
            value.single = Single::Value(self.lower.resize(wide, pattern.ty(t, t)));
        }
        Ok(self.lower.values(&values))
    }

    #[inline]
    fn lower_call(
        &mut self,
        row: &'static Row,
        signature: &Signature,
        t: Type,
        call: &Call,
    ) -> Checked<Expression> {
        let Call { form, arguments, written, .. } = *call;
        let typed = match signature.lowering {
            Lowering::Op(op) => self.operation(op, row, form, call.result, arguments),
            Lowering::Swapped(op) => self.lower.op(op, call.result, [arguments[1], arguments[0]]),
            Lowering::Same => arguments[0],
            Lowering::With(lowering) => lowering(&mut self.lower, call),
            Lowering::Several(lowering) => return Ok(lowering(&mut self.lower, call)),
            Lowering::Library(prelude, name) => {
                return self.apply_library((prelude, name), None, signature, t, call);
            }
            Lowering::LibraryWith(prelude, name, last) => {
                return self.apply_library((prelude, name), Some(last), signature, t, call);
            }
        };
        if matches!(signature.lowering, Lowering::Op(Op::Select))
            && typed.ty.is_scalar()
            && let Some(holders) = self.lower.holders_of_choice(&mut written[1..].iter().copied())
        {
            let marked = self.lower.loosen(typed, form, holders);
            return Ok(self.lower.one(marked));
        }
        Ok(if typed.ty == Type::VOID { Expression::NOTHING } else { typed.into() })
    }

    /// Tries to match a signature by retyping the arguments that can adapt. They get the component type of another
    /// argument, or else `:float`.
    #[cold]
    fn adapted_arguments(
        &mut self,
        function: &Function,
        written: &[Argument],
    ) -> Option<Vec<Argument>> {
        let mut candidates = Vec::new();
        for ty in written.iter().filter_map(|argument| argument.ty()) {
            candidates.extend([ty.component(), ty.erased().component()]);
        }
        for ty in candidates.into_iter().chain([Type::FLOAT, Type::DOUBLE]) {
            let (mut tried, mut changed) = (written.to_vec(), Vec::new());
            for (index, argument) in tried.iter_mut().enumerate() {
                if let Single::Value(typed) = argument.single
                    && typed.ty != ty
                    && self.lower.may_become(*argument, ty)
                {
                    argument.single = Single::Value(typed.retyped(ty));
                    changed.push((index, typed));
                }
            }
            let fits =
                |signature: &Signature| signature.resolve(&tried, self.forms(), false).is_some();
            if !changed.is_empty() && function.signatures.iter().any(fits) {
                for (index, typed) in changed {
                    tried[index].single = Single::Value(self.lower.adapt(typed, ty));
                }
                return Some(tried);
            }
        }
        None
    }

    /// Computes Lisp's exact result at compile time, if all the arguments are literals and the row supports that.
    fn apply_exactly(
        &mut self,
        function: &Function,
        form: Form,
        written: &[Argument],
    ) -> Result<Option<Expression>, Fault> {
        let takes_so_many =
            function.signatures.iter().any(|signature| signature.parameters.len() == written.len());
        let Some(exact) = function.exact.filter(|_| takes_so_many) else { return Ok(None) };
        let numbers: Vec<Number> = written
            .iter()
            .filter_map(|argument| argument.literal())
            .map(|literal| self.forms().number(literal))
            .collect_vec();
        let mut literal =
            |number| Argument { single: Single::Literal(self.lower.forms.literal(number)), form };
        match exact(&numbers) {
            Ok(Exact::One(number)) => Ok(Some(Expression::One(literal(number).single))),
            Ok(Exact::Two(first, second)) => {
                let values = [literal(first), literal(second)];
                Ok(Some(self.lower.values(&values)))
            }
            Ok(Exact::Truth(truth)) => Ok(Some(self.lower.truth(truth).into())),
            Err(ArithmeticError::Domain) => Ok(None),
            Err(error @ ArithmeticError::DivisionByZero) => {
                Err(self.fault(form, error.message()).help("write a divisor other than zero"))
            }
            Err(error @ ArithmeticError::FloatOverflow) => {
                Err(self.fault(form, error.message()).help("compute with doubles, as in `1d38`"))
            }
            Err(error @ ArithmeticError::TooLarge) => Err(self
                .fault(form, error.message())
                .kind(DiagnosticKind::Limit)
                .help("compute with floats")),
        }
    }

    /// Builds an IR operation, and records the stages that it is limited to and whether it needs
    /// uniform control flow.
    pub(super) fn operation(
        &mut self,
        op: Op,
        row: &'static Row,
        form: Form,
        ty: Type,
        operands: &[Typed],
    ) -> Typed {
        let result = match operands {
            [a] => self.lower.raw(op, ty, &[a.value]),
            [a, b] => self.lower.raw(op, ty, &[a.value, b.value]),
            _ => {
                let mut values = [Value::literal(0); 6];
                values.iter_mut().zip(operands).for_each(|(value, operand)| *value = operand.value);
                self.lower.raw(op, ty, &values[..operands.len()])
            }
        };
        if op.stages() != stage_sets::ALL {
            self.restrict(op.stages(), row, form);
            self.context.uses.collective |= op.is_collective();
            self.context.uses.whole_subgroup |= op.needs_whole_subgroup();
            if op.is_collective() && op != Op::Barrier && self.context.severity != Severity::Error {
                self.code.frame.relaxed.push((result.value.index(), self.context.severity));
            }
        }
        result
    }

    fn apply_library(
        &mut self,
        (prelude, name): (Prelude, &str),
        last: Option<i32>,
        signature: &Signature,
        t: Type,
        call: &Call,
    ) -> Checked<Expression> {
        let definition =
            self.loader().prelude_function(prelude, name).ok_or_else(|| missing(name))?;
        let mut columns = vec![Vec::new(); signature.results.len()];
        for index in 0..t.rows() {
            let mut arguments: Vec<Typed> = call
                .arguments
                .iter()
                .map(|argument| self.lower.component(*argument, index))
                .collect_vec();
            // The functions of the numbers prelude take only numbers of 32 or 64 bits.
            if prelude == Prelude::Numbers {
                arguments.iter_mut().for_each(|argument| *argument = self.lower.widen(*argument));
            }
            arguments.extend(last.map(|last| self.lower.constant(Type::INT, last)));
            // The pairs prelude sees a pair as the vector that it is made of.
            let written = |typed: Typed| {
                Argument::of(
                    if prelude == Prelude::Pairs { typed.erased() } else { typed },
                    call.form,
                )
            };
            let arguments: Vec<Argument> = arguments.into_iter().map(written).collect_vec();
            let values = self.call_prelude(definition, call.form, &arguments)?;
            for (position, column) in columns.iter_mut().enumerate() {
                let value = self.lower.nth(values, position, call.form).ok_or(Stop::Silent)?;
                column.push(
                    self.lower
                        .typed(value)?
                        .retyped(signature.results[position].ty(t, t).component()),
                );
            }
        }
        let whole = |(column, result): (&Vec<Typed>, &builtins::Pattern)| {
            let typed = if t.is_vector() {
                self.lower.assemble(result.ty(t, t), column)
            } else {
                column[0]
            };
            Argument::of(typed, call.form)
        };
        let values: Vec<Argument> = columns.iter().zip(signature.results).map(whole).collect_vec();
        Ok(self.lower.values(&values))
    }
}
