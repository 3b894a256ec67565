//! The functions of subgroups that take a function, or the number of an invocation.

use clsl_base::known;
use clsl_ir::ir::{BuiltIn, Op, Sweep, Value};

use super::special::Site;
use crate::builtins::SubgroupFunction;
use crate::check::{Checked, Checker};
use crate::lower::{Expression, Typed};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

const INTEGERS: &[Scalar] = &[Scalar::Int, Scalar::Uint];
const NUMBERS: &[Scalar] = &[Scalar::Int, Scalar::Uint, Scalar::Float, Scalar::Double];

/// The functions that a subgroup combines with, and what each takes.
const COMBINERS: [(&str, Op, &[Scalar]); 7] = [
    ("+", Op::SubgroupAdd, NUMBERS),
    ("*", Op::SubgroupMultiply, NUMBERS),
    ("min", Op::SubgroupMin, NUMBERS),
    ("max", Op::SubgroupMax, NUMBERS),
    ("logand", Op::SubgroupAnd, INTEGERS),
    ("logior", Op::SubgroupOr, INTEGERS),
    ("logxor", Op::SubgroupXor, INTEGERS),
];

impl Checker<'_> {
    pub(super) fn subgroup_function(
        &mut self,
        site: Site,
        function: SubgroupFunction,
    ) -> Checked<Expression> {
        self.restrict(site.row.stages(), site.row.name, site.form);
        let (operands, sweep) = match function {
            SubgroupFunction::Read(op) => return Ok(self.read_invocation(site, op)?.into()),
            SubgroupFunction::Reduce => (self.operands(site)?, Sweep::Reduce),
            SubgroupFunction::Scan => {
                let (operands, rest) = self.leading(site)?;
                let [exclusive] = self.options(rest, [known::KEY_EXCLUSIVE], "`subgroup-scan`")?;
                let is_exclusive = self.switch_option(exclusive, ":exclusive")?;
                (operands, if is_exclusive { Sweep::Exclusive } else { Sweep::Inclusive })
            }
        };
        Ok(self.sweep(site, operands, sweep)?.into())
    }

    fn sweep(&mut self, site: Site, [function, form]: [Form; 2], sweep: Sweep) -> Checked<Typed> {
        let name = self.row_of(self.designated(function)?).map(|row| row.name);
        let Some(&(name, op, scalars)) = COMBINERS.iter().find(|row| Some(row.0) == name) else {
            return Err(self
                .fault(function, format!("`{}` cannot combine with this function", site.row.name))
                .help("write `+`, `*`, `min`, `max`, `logand`, `logior` or `logxor`")
                .into());
        };
        let value = self.single(form)?;
        let value = self.lower.typed(value)?;
        if value.ty.columns() != 1 || !scalars.iter().any(|scalar| value.ty.has(*scalar)) {
            let spelled = self.lower.spell(value.ty);
            let help = match value.ty {
                Type::BOOL => "write `subgroup-every` or `subgroup-some`",
                _ if scalars == INTEGERS => "give it an integer, or a vector of them",
                _ => "give it an integer, a `:float`, a `:double`, or a vector of those",
            };
            let message = format!("a subgroup cannot combine {spelled} with `{name}`");
            return Err(self.fault(form, message).help(help).into());
        }
        Ok(self.lower.raw(op, value.ty, &[value.value, Value::literal(sweep as u32)]))
    }

    fn read_invocation(&mut self, site: Site, op: Op) -> Checked<Typed> {
        let [form, source] = self.operands(site)?;
        let value = self.single(form)?;
        let (value, source) = (self.lower.typed(value)?, self.single(source)?);
        if value.ty.erased().columns() != 1 {
            let message = format!("`{}` cannot take {}", site.row.name, self.lower.spell(value.ty));
            let help = "pass it a scalar or a vector at a time";
            return Err(self.fault(form, message).help(help).into());
        }
        let source = self.index(source)?;
        let mut source = self.lower.reinterpret(source, Scalar::Uint);
        if !self.lower.guarded || self.lower.known_integer(source) == Some(0) {
            return Ok(self.lower.op(op, value.ty, [value, source]));
        }
        if op == Op::SubgroupBroadcast && source.value.as_constant().is_none() {
            source = self.lower.unary(Op::SubgroupFirst, source);
        }
        let size = self.built_in_input(BuiltIn::SubgroupSize, Type::UINT);
        let exists = self.lower.is_below(source, size);
        if op == Op::SubgroupBroadcast {
            let read =
                |lower: &mut crate::lower::Lower| lower.op(op, value.ty, [value, source]).value;
            return Ok(self.lower.guard(Some(exists), value.ty, read));
        }
        // No branch: an invocation that took the other side could not be read.
        let own = self.built_in_input(BuiltIn::SubgroupInvocationId, Type::UINT);
        let source = self.lower.select(exists, source, own);
        let (read, zero) =
            (self.lower.op(op, value.ty, [value, source]), self.lower.zero(value.ty));
        Ok(self.lower.select(exists, read, zero))
    }
}
