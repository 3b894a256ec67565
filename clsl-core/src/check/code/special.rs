//! Dispatches a call of a built-in to the function that checks it.

use clsl_base::{Fault, known};

use super::form::{Located, Use};
use crate::builtins::{Accessor, Kind, Row, Special, ValueFunction};
use crate::check::{Checked, Checker};
use crate::lower::{Expression, Want};
use crate::syntax::{Form, List};

/// A form whose head is a built-in.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub row: &'static Row,
    pub form: Form,
    /// What follows the head.
    pub rest: List,
}

impl Checker<'_> {
    pub(super) fn built_in(&mut self, site: Site, usage: Use) -> Checked<Located> {
        if !matches!(site.row.kind, Kind::Special(_)) {
            self.begin_arguments(site.form);
        }
        if usage.want().is_nothing()
            && site.row.comparison().is_some()
            && let Some(fault) = self.dropped_comparison(site.form)
        {
            return Err(fault.into());
        }
        let values = match &site.row.kind {
            Kind::Function(function) if usage == Use::Assign && function.stored_by.is_some() => {
                return self.byte_place(site);
            }
            Kind::Accessor(accessor) => {
                return self.accessor(site, *accessor, usage).map(Located::Place);
            }
            Kind::Intrinsic(intrinsic) => return self.call_intrinsic(site, intrinsic, usage),
            Kind::Special(Special::The) => return self.the(site, usage),
            Kind::Function(_) | Kind::Shorthand(..) => self.call_row(site),
            Kind::Special(special) => self.special(site, *special, usage.want()),
            Kind::Constructor(ty) => self.call_constructor(site, *ty),
            Kind::Value(function) => self.value_function(site, *function, usage.want()),
            Kind::Constant(_) | Kind::Infinity => {
                Err(self.misplaced(site, "it is a constant: write it without parentheses").into())
            }
        };
        values.map(Located::Values)
    }

    /// Checks a special form. Its bindings and declarations go out of scope when it ends.
    fn special(&mut self, site: Site, special: Special, want: Want) -> Checked<Expression> {
        let outer = self.environment();
        let values = self.special_form(site, special, want);
        self.restore(outer);
        values
    }

    fn special_form(&mut self, site: Site, special: Special, want: Want) -> Checked<Expression> {
        match special {
            Special::Progn => self.body(site.rest, want),
            Special::Locally => self.declared_body(site.rest, want),
            Special::Let => self.parallel_let(site, want),
            Special::LetStar => self.sequential_let(site, want),
            Special::If => self.conditional(site, want),
            Special::When => self.one_sided(site, true, want),
            Special::Unless => self.one_sided(site, false, want),
            Special::Cond => self.cond(site, want),
            Special::Case => self.case(site, false, want),
            Special::Ecase => self.case(site, true, want),
            Special::And => self.connective(site, true, want),
            Special::Or => self.connective(site, false, want),
            Special::Dotimes => self.dotimes(site, want),
            Special::Loop => self.any_loop(site, want),
            Special::Do | Special::DoStar => self.do_loop(site, special == Special::DoStar, want),
            Special::Block => self.block(site, want),
            Special::ReturnFrom => self.return_from(site),
            Special::Prog1 => self.prog1(site, want),
            Special::Prog2 => {
                let ([first, _], _) = self.leading(site)?;
                self.statements(List::of(first));
                self.prog1(Site { rest: site.rest.skip(1), ..site }, want)
            }
            Special::Psetq => self.assignment(want, &mut |checker| checker.psetq(site)),
            Special::Shiftf => self.assignment(want, &mut |checker| checker.shiftf(site)),
            Special::LoopFinish => self.loop_finish(site),
            Special::WithAccessors => self.with_accessors(site, want),
            Special::Typecase | Special::Etypecase => {
                self.typecase(site, special == Special::Etypecase, want)
            }
            Special::Zero => {
                let [ty] = self.operands(site)?;
                let ty = self.value_type(ty, "a zero")?;
                Ok(self.lower.zero(ty).into())
            }
            Special::Psetf => self.assignment(want, &mut |checker| checker.psetf(site)),
            Special::Rotatef => self.assignment(want, &mut |checker| checker.rotatef(site)),
            Special::ModifyMacro => self.assignment(want, &mut |checker| checker.modify_with(site)),
            Special::Return => self.exit_block(known::NIL, site),
            Special::Setq | Special::Setf => {
                self.assignment(want, &mut |checker| checker.setf(site, special == Special::Setq))
            }
            Special::Incf => self.assignment(want, &mut |checker| checker.modify(site, "+")),
            Special::Decf => self.assignment(want, &mut |checker| checker.modify(site, "-")),
            Special::MultipleValueBind => self.multiple_value_bind(site, want),
            Special::MultipleValueSetq => self.multiple_value_setq(site),
            Special::MultipleValueProg1 => self.multiple_value_prog1(site, want),
            Special::MultipleValueCall => self.multiple_value_call(site, want),
            Special::NthValue => self.nth_value(site),
            Special::Flags => self.flags(site),
            Special::WithSlots => self.with_slots(site, want),
            Special::Flet | Special::Labels => {
                self.local_functions(site, special == Special::Labels, want)
            }
            Special::Macrolet => self.macrolet(site, want),
            Special::SymbolMacrolet => self.symbol_macrolet(site, want),
            Special::The => Err(self.wrongly_written(site).into()),
            Special::Misplaced(help) => Err(self.misplaced(site, help).into()),
        }
    }

    fn value_function(
        &mut self,
        site: Site,
        function: ValueFunction,
        want: Want,
    ) -> Checked<Expression> {
        match function {
            ValueFunction::Values => self.values(site, want),
            ValueFunction::Identity => self.identity(site),
            ValueFunction::Vector => self.vector(site),
            ValueFunction::MakeArray => self.make_array(site),
            ValueFunction::CopySeq => self.copy_seq(site),
            ValueFunction::Length => self.length(site),
            ValueFunction::Null => self.null(site),
            ValueFunction::Subseq => self.subseq(site),
            ValueFunction::FlagP => self.flag_p(site),
            ValueFunction::Funcall => self.funcall(site, want),
            ValueFunction::Map => self.map(site),
            ValueFunction::Reduce => self.reduce(site),
            ValueFunction::Quantifier(quantifier) => self.quantify(site, quantifier),
        }
    }

    /// The form's operands, if there are exactly `N`.
    pub(super) fn operands<const N: usize>(&self, site: Site) -> Result<[Form; N], Fault> {
        site.rest.exactly().ok_or_else(|| self.wrongly_written(site))
    }

    /// The form's first `N` operands, and the rest.
    pub(super) fn leading<const N: usize>(&self, site: Site) -> Result<([Form; N], List), Fault> {
        site.rest.split().ok_or_else(|| self.wrongly_written(site))
    }

    /// Splits `list` into exactly `N` required operands and one optional operand.
    pub(super) fn with_optional<const N: usize>(
        &self,
        site: Site,
        list: List,
    ) -> Result<([Form; N], Option<Form>), Fault> {
        let split = list.split().filter(|(_, rest)| rest.len() <= 1);
        split.map(|(forms, rest)| (forms, rest.get(0))).ok_or_else(|| self.wrongly_written(site))
    }

    /// The items of an operand that must be a list.
    pub(super) fn list_in(&self, site: Site, operand: Form) -> Result<List, Fault> {
        self.forms()
            .list(operand)
            .ok_or_else(|| self.wrongly_written(Site { form: operand, ..site }))
    }

    #[cold]
    pub(super) fn wrongly_written(&self, site: Site) -> Fault {
        let name = self.head_name(site);
        self.malformed(
            site.form,
            &format!("`{name}`"),
            &site.row.usage.replacen(site.row.name, name, 1),
        )
    }

    /// The name of the built-in. All swizzles share one row, so a swizzle's name is read from the form.
    pub(super) fn head_name(&self, site: Site) -> &str {
        match (site.row.kind, self.forms().call(site.form)) {
            (Kind::Accessor(Accessor::Letters), Some((head, _))) => self.name(head),
            _ => site.row.name,
        }
    }

    #[cold]
    pub(super) fn misplaced(&self, site: Site, help: &str) -> Fault {
        self.fault(site.form, format!("`{}` cannot stand here", self.lower.brief(site.form)))
            .help(help)
    }
}
