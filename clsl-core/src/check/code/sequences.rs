//! The functions of vectors and arrays as sequences.

use clsl_base::{CollectVec, DiagnosticKind};
use clsl_ir::ir::Op;

use super::form::Use;
use super::special::Site;
use crate::builtins::{Kind, Lowering, Quantifier};
use crate::check::{Checked, Checker};
use crate::lower::{Argument, Count, Expression, Single, Typed, Want, has_floats};
use crate::number::Number;
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type};

const UNROLLED: u32 = 4096;

/// Sequences, each with its form, and the length of the shortest.
struct Sequences {
    all: Vec<(Typed, Form)>,
    length: u32,
}

impl Checker<'_> {
    pub(super) fn length(&mut self, site: Site) -> Checked<Expression> {
        let [form] = self.operands(site)?;
        let start = self.lower.builder.function.instructions.len();
        let place = self.whole(form, Use::Read(Want::One))?;
        let place = self.through_slice(place, form)?;
        let ty = self.place_type(place);
        self.check_sequence(ty, form, "length")?;
        if self.is_open_array(place) {
            return Err(self.unknown_length(form).into());
        }
        let Some(count) = self.types().part_count(ty) else {
            return Ok(self.place_length(place).into());
        };
        self.code.frame.measured.push(start..self.lower.builder.function.instructions.len());
        let single = Single::Literal(self.lower.forms.literal(Number::integer(count.into())));
        let mut length = Argument { single, form: site.form };
        if ty.is_vector() && has_floats(ty) {
            let count = Count {
                call: site.form,
                is_derived: false,
                is_named: false,
                unless_assigned: None,
            };
            length = self.lower.counted(length, count);
        }
        Ok(self.lower.one(length))
    }

    pub(super) fn copy_seq(&mut self, site: Site) -> Checked<Expression> {
        let [form] = self.operands(site)?;
        let argument = self.single(form)?;
        let typed = self.lower.typed(argument)?;
        self.check_sequence(typed.ty, argument.form, site.row.name)?;
        Ok(typed.into())
    }

    /// The constant length of a sequence. If it has none, the error names `function`, which needs one.
    pub(super) fn fixed_count(&self, ty: Type, form: Form, function: &str) -> Checked<u32> {
        self.types().part_count(ty).ok_or_else(|| {
            self.fault(
                form,
                format!("`{function}` needs a constant length, and this array's is specialized"),
            )
            .help("go through it with `dotimes`, `reduce`, or `loop` and `across`")
            .into()
        })
    }

    fn sequences(&mut self, site: Site, forms: List) -> Checked<Sequences> {
        if forms.is_empty() {
            return Err(self.wrongly_written(site).into());
        }
        let mut sequences = Sequences { all: Vec::new(), length: u32::MAX };
        for argument in self.arguments(forms)? {
            let typed = self.lower.typed(argument)?;
            self.check_sequence(typed.ty, argument.form, site.row.name)?;
            sequences.length =
                sequences.length.min(self.fixed_count(typed.ty, argument.form, site.row.name)?);
            sequences.all.push((typed, argument.form));
        }
        Ok(sequences)
    }

    /// Calls `function` on the elements at one position. Its value must have the type `ty`.
    fn call_at(
        &mut self,
        function: Form,
        site: Site,
        sequences: &Sequences,
        position: u32,
        ty: Type,
    ) -> Checked<Typed> {
        if sequences.length > UNROLLED {
            let message = format!(
                "`{}` is written out for each element, up to the limit of {UNROLLED}",
                site.row.name
            );
            return Err(self
                .fault(site.form, message)
                .kind(DiagnosticKind::Limit)
                .help("write a `dotimes`")
                .into());
        }
        let parts: Vec<Argument> = sequences
            .all
            .iter()
            .map(|&(whole, form)| Argument::of(self.lower.part(whole, position), form))
            .collect_vec();
        let values = self.call_with(function, site.form, &parts, Want::One)?;
        let value = self.first_value(values, function)?;
        let help = "give it a function whose value has that type: a `lambda` can convert";
        Ok(self
            .lower
            .expect(value, ty, |_| "the function's value".to_owned())
            .map_err(|fault| fault.help(help))?)
    }

    /// Compares two vectors in one operation, if `function` is a built-in comparison. The result is
    /// a vector of booleans.
    fn compare_at_once(&mut self, function: Form, sequences: &Sequences) -> Option<Typed> {
        let (Kind::Function(row), &[(a, form), (b, _)]) =
            (&self.row_of(function)?.kind, &sequences.all[..])
        else {
            return None;
        };
        let component = Argument::of(a.retyped(a.ty.component()), form);
        let signature = row
            .signatures
            .iter()
            .find(|signature| signature.resolve(&[component; 2], self.forms(), false).is_some())?;
        match signature.lowering {
            Lowering::Op(op) if op.is_comparison() && a.ty == b.ty && a.ty.is_vector() => {
                Some(self.lower.binary(op, a, b))
            }
            _ => None,
        }
    }

    pub(super) fn quantify(&mut self, site: Site, quantifier: Quantifier) -> Checked<Expression> {
        let ([function], forms) = self.leading(site)?;
        let (function, sequences) = (self.designated(function)?, self.sequences(site, forms)?);
        let every = matches!(quantifier, Quantifier::Every | Quantifier::NotEvery);
        let mut result = self.lower.truth(every);
        if let Some(booleans) = self.compare_at_once(function, &sequences) {
            result = self.lower.op(if every { Op::All } else { Op::Any }, Type::BOOL, [booleans]);
        } else {
            for position in 0..sequences.length.min(UNROLLED) {
                self.count_forms(1, site.form)?;
                result = self.short_circuit(result, every, site.form, &mut |checker| {
                    let holds = checker.call_at(function, site, &sequences, position, Type::BOOL);
                    checker.recover(holds).unwrap_or_else(|| checker.lower.truth(every))
                });
            }
        }
        let negates = matches!(quantifier, Quantifier::NotAny | Quantifier::NotEvery);
        Ok(if negates { self.lower.unary(Op::Not, result) } else { result }.into())
    }

    pub(super) fn map(&mut self, site: Site) -> Checked<Expression> {
        let ([type_form, function], forms) = self.leading(site)?;
        let ty = self.value_type(type_form, "the result of `map`")?;
        self.check_sequence(ty, type_form, "map")?;
        let (function, sequences) = (self.designated(function)?, self.sequences(site, forms)?);
        let types = self.types();
        let (count, part) = (types.part_count(ty).unwrap_or(0), types.part(ty, 0).unwrap_or(ty));
        if count != sequences.length {
            let message = format!(
                "{} has {count} parts, and the shortest sequence has {}",
                self.lower.spell(ty),
                sequences.length
            );
            return Err(self.fault(type_form, message).help("write a type of that length").into());
        }
        if let Some(booleans) =
            self.compare_at_once(function, &sequences).filter(|_| ty.has(Scalar::Bool))
        {
            return Ok(booleans.into());
        }
        let mut parts = Vec::new();
        for position in 0..count {
            parts.push(self.call_at(function, site, &sequences, position, part)?);
        }
        Ok(self.lower.assemble(ty, &parts).into())
    }
}
