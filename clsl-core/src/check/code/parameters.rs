//! Binds a function's parameters, for the operands of the copy that is being checked.

use clsl_base::{Fault, Id, Symbol};
use clsl_ir::types::Space;

use super::form::{Located, Use};
use super::frame::Variable;
use super::lambda_list::{Formal, Passing};
use super::place::{Place, PlaceKind};
use super::references::Arrivals;
use super::{Declarations, Meaning, Seen};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Typed, Want};
use crate::syntax::{Form, List};
use crate::types::Type;

/// The parameters of one copy of a function.
#[derive(Default)]
pub(super) struct Parameters {
    /// The name and the type of each parameter that takes a value.
    pub values: Vec<(Symbol, Type)>,
    /// The position and the variable of each parameter that takes a large value.
    pub large: Vec<(usize, Id<Variable>)>,
    /// Whether a call must do more than pass a value for each parameter.
    pub is_special: bool,
    /// The first parameter that is a place.
    pub place: Option<Symbol>,
}

/// What a parameter is in this copy.
#[derive(Clone, Copy)]
enum Given {
    Value(Typed),
    Place(Id<Place>),
    Function(Operand),
    /// The call leaves the argument out, so the parameter has its default, of this type.
    Default(Type),
    Failed,
}

impl Checker<'_> {
    /// Binds the parameters in `list`. Returns `None` if any of them has an error.
    pub(super) fn bind_parameters(
        &mut self,
        list: List,
        operands: &[Operand],
        declarations: &Declarations,
    ) -> Option<Parameters> {
        let (seen, mut is_whole) = (self.code.scope.seen(), true);
        let (mut formals, mut faults) = (Vec::with_capacity(list.len()), Vec::new());
        self.read_formals(list, &mut |formal| match formal {
            Ok(formal) => formals.push((formal, Given::Failed)),
            Err(fault) => faults.push(fault),
        });
        for (form, fault) in faults {
            is_whole &= self.recover_binding::<()>(form, Err(fault.into())).is_some();
        }
        // A default may capture a variable, which adds an IR parameter. So the declared parameters are made first.
        let mut arrivals = Arrivals { operands, pointers: Vec::new() };
        for (formal, given) in &mut formals {
            let arrived = self.arrive(formal, &mut arrivals);
            *given = self.recover(arrived).unwrap_or(Given::Failed);
        }
        let values = Vec::with_capacity(formals.len());
        let mut parameters = Parameters { values, ..Parameters::default() };
        for (position, (formal, given)) in formals.iter().enumerate() {
            let bound = self.bind_parameter(
                formal,
                (position, *given),
                seen,
                declarations,
                &mut parameters,
            );
            is_whole &= self.recover_binding(formal.name, bound).is_some();
            if let Some(name) = formal.supplied {
                let truth = self.lower.truth(!matches!(given, Given::Default(_)));
                is_whole &= self
                    .bind_named(name, Some(Argument::of(truth, name)), Some(seen), declarations)
                    .is_some();
            }
        }
        is_whole.then_some(parameters)
    }

    /// Makes the IR parameters for one parameter of the function.
    fn arrive(&mut self, formal: &Formal, arrivals: &mut Arrivals) -> Checked<Given> {
        let mut operand = arrivals.next();
        if operand == Operand::Lent {
            operand = arrivals.next();
        }
        let name = self.written().plain_name(formal.name, "a variable")?;
        let ty = match (operand, formal.ty) {
            (Operand::Place(ty, link), _) => {
                return self.receive((ty, link), arrivals, (formal.name, name)).map(Given::Place);
            }
            (Operand::BuiltIn(_) | Operand::Defined(_), _) => return Ok(Given::Function(operand)),
            (Operand::Value(ty), _) => ty,
            (_, Some(ty)) => self.any_type(ty)?,
            // In an outline the parameter has no type, and nothing that depends on it is reported.
            (_, None) if self.context.is_outline && self.depth == self.context.base_depth => {
                return Ok(Given::Failed);
            }
            (_, None) => return Err(self.untyped(formal.name).into()),
        };
        if formal.is_inout && ty.is_handle() {
            let fault = self.fault(
                formal.form,
                "a texture or an image cannot be assigned, so it cannot be `:inout`",
            );
            return Err(fault
                .help("remove `:inout t`: a function can write to an image without it")
                .into());
        }
        if operand == Operand::Absent {
            return Ok(Given::Default(ty));
        }
        if formal.is_inout || ty.rows() == 0 && self.is_only_a_place(ty) {
            return Ok(Given::Place(self.stand_in(name, ty)));
        }
        let held = if ty.is_handle() { ty.pointer(Space::Handle) } else { ty };
        Ok(Given::Value(Typed { value: self.lower.builder.parameter(Some(name), held.ir()), ty }))
    }

    fn bind_parameter(
        &mut self,
        formal: &Formal,
        (position, given): (usize, Given),
        seen: Seen,
        declarations: &Declarations,
        parameters: &mut Parameters,
    ) -> Checked<()> {
        if matches!(given, Given::Failed) && !self.context.is_outline {
            return Err(Stop::Silent);
        }
        let name = self.variable_name(formal.name, Some(seen))?;
        parameters.is_special |= formal.passing != Passing::Required;
        let value = match given {
            Given::Failed => return Err(Stop::Silent),
            Given::Function(function) => {
                self.bind_passed(name, function, formal.name);
                return Ok(());
            }
            Given::Place(place) => {
                (parameters.is_special, parameters.place) = (true, parameters.place.or(Some(name)));
                self.bind(name, Meaning::Place(place));
                return Ok(());
            }
            Given::Value(value) => {
                parameters.values.push((name, value.ty));
                Argument::of(value, formal.form)
            }
            Given::Default(ty) => {
                let form = formal.default.ok_or(Stop::Silent)?;
                let role = format!("the default of `{}`", self.name(name));
                let value = match self.locate(form, Use::Read(Want::One))? {
                    Located::Place(place)
                        if self.is_only_a_place(ty)
                            || formal.is_inout
                                && !matches!(self.root(place), PlaceKind::Value(_)) =>
                    {
                        if formal.is_inout {
                            self.check_writable(place, form)?;
                        }
                        let place = self.place_of_type(place, Some(ty), form, &role)?;
                        self.bind(name, Meaning::Place(place));
                        return Ok(());
                    }
                    Located::Place(place) => self.read_argument(place, form)?,
                    Located::Values(values) => self.first_value(values, form)?,
                };
                Argument::of(self.lower.expect(value, ty, |_| role.clone())?, form)
            }
        };
        if self.bind_handle(formal.name, Some(value)) {
            parameters.is_special = true;
            return Ok(());
        }
        let variable = self.bind_value(name, value, declarations)?;
        self.code.variables[variable].is_parameter = !formal.is_inout;
        if self.is_large(self.code.variables[variable].first.ty) {
            parameters.is_special = true;
            parameters.large.push((position, variable));
        }
        Ok(())
    }

    #[cold]
    fn untyped(&self, form: Form) -> Fault {
        self.fault(form, format!("the parameter `{}` has no type", self.lower.brief(form))).help(
            "write each parameter as a list of its name and its type, as in `((n :int) (v :vec3))`: only \
             `define-function` and `lambda` can do without",
        )
    }

    /// The operands of a call that leaves out every optional argument, or `None` if there are no optional parameters.
    /// The defaults are checked only in the copy for those operands.
    pub(in crate::check) fn fewest_operands(&self, list: List) -> Option<Vec<Operand>> {
        list.iter().find(|form| self.forms().symbol(*form).is_some())?;
        let mut operands = Vec::new();
        for formal in self.formals(list)? {
            operands.push(if formal.default.is_some() { Operand::Absent } else { Operand::Plain });
        }
        operands.contains(&Operand::Absent).then_some(operands)
    }
}
