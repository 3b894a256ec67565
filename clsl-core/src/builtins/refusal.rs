//! Explains why a call's arguments match no signature, and suggests what to write instead.

use clsl_base::{CollectVec, Fault, Help, Topic, sort_by_rank, words};

use super::{Function, Pattern, Row};
use crate::lower::{Argument, Lower, Single, Typed, natural_type};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

/// The error for a call of `row` whose `arguments` match no signature of `function`. For a shorthand such as `1+`,
/// the arguments include the implicit last one.
#[cold]
pub(crate) fn refuse(
    lower: &mut Lower,
    row: &Row,
    function: &Function,
    form: Form,
    arguments: &[Argument],
) -> Fault {
    let name = row.name;
    if !function.signatures.iter().any(|signature| signature.parameters.len() == arguments.len()) {
        if arguments.is_empty() {
            let message = format!("`{name}` needs an argument");
            return lower.fault(form, message).help(format!("write `{}`", row.usage));
        }
        let given =
            words::count(arguments.len() - usize::from(function.byte.is_some()), "argument");
        return lower
            .fault(form, format!("`{name}` cannot take {given}"))
            .help(format!("write `{}`", row.usage));
    }
    if let ("expt", [base, power]) = (name, arguments)
        && base.ty().is_some_and(|ty| {
            ty.has(Scalar::Double) || ty.has(Scalar::Pair) || ty.has(Scalar::DoubleComplex)
        })
        && power.literal().is_some_and(|literal| lower.forms.number(literal).as_integer().is_none())
    {
        let message = format!("a GPU raises {} to integer powers only", lower.describe(*base));
        return lower
            .fault(power.form, message)
            .help("write `sqrt`, or make the base a float with `(float x 1.0)`");
    }
    // Blame a literal only if the call gives it a type that it should have fitted.
    let meets_a_type = function.converts_to.is_none();
    let is_complex = |argument: &Argument| {
        argument.literal().is_some_and(|literal| lower.forms.number(literal).real().is_err())
    };
    let wants_complex = arguments.iter().any(is_complex);
    let mut candidates = function.signatures.iter().filter(|_| meets_a_type).collect_vec();
    sort_by_rank(&mut candidates, |signature| {
        usize::from(wants_complex && signature.parameters.contains(&Pattern::Component))
    });
    for signature in candidates {
        let Some(t) = signature.resolve(arguments, lower.forms, true) else { continue };
        for (index, argument) in arguments.iter().enumerate() {
            if let Err(fault) = signature.fit(lower, t, index, *argument) {
                return fault;
            }
        }
    }
    let shown =
        arguments.iter().filter(|argument| argument.form != form || argument.ty().is_some());
    let given = words::join(shown.map(|argument| lower.describe(*argument)), "and");
    let refusal = Refusal { lower, function, name, form, arguments };
    refusal.integer_division().unwrap_or_else(|| {
        let fault = refusal.lower.fault(form, format!("`{name}` cannot take {given}"));
        let help = refusal
            .vectors_for_scalars()
            .or_else(|| refusal.float_for_integer())
            .or_else(|| refusal.test_last())
            .map(Help::from)
            .or_else(|| refusal.conversion())
            .or_else(|| refusal.reshaping())
            .or_else(|| refusal.vector_for_matrix());
        let has = |scalar| arguments.iter().any(|one| one.ty().is_some_and(|ty| ty.has(scalar)));
        let topic = if has(Scalar::Int) && has(Scalar::Float) {
            Topic::IntegerMeetsFloat
        } else {
            Topic::Other
        };
        fault.about(topic).help(help.unwrap_or_else(|| refusal.signatures().into()))
    })
}

struct Refusal<'a, 'l> {
    lower: &'a Lower<'l>,
    function: &'a Function,
    name: &'a str,
    form: Form,
    arguments: &'a [Argument],
}

impl Refusal<'_, '_> {
    /// Whether the call would match a signature if `change` were applied to the types of its arguments.
    fn fits_if(&self, change: impl Fn(usize, Type) -> Type) -> bool {
        let changed =
            self.arguments.iter().enumerate().map(|(index, argument)| match argument.single {
                Single::Value(typed) => {
                    Argument::of(Typed { ty: change(index, typed.ty), ..typed }, argument.form)
                }
                Single::Literal(_) => *argument,
            });
        let changed: Vec<Argument> = changed.collect_vec();
        self.function
            .signatures
            .iter()
            .any(|s| s.resolve(&changed, self.lower.forms, false).is_some())
    }

    fn written(&self) -> Vec<String> {
        let own = self.arguments.iter().filter(|argument| argument.form != self.form);
        own.map(|argument| self.lower.brief(argument.form)).collect_vec()
    }

    fn integer_division(&self) -> Option<Fault> {
        let integral = |argument: &Argument| {
            let ty = argument
                .ty()
                .unwrap_or_else(|| natural_type(self.lower.forms, argument.literal().into_iter()));
            ty.scalar().is_some_and(Scalar::is_integer)
        };
        if self.name != "/" || !self.arguments.iter().all(integral) {
            return None;
        }
        let floats = self.arguments.iter().map(|argument| match argument.ty() {
            Some(_) => format!("(float {})", self.lower.brief(argument.form)),
            None => self.lower.brief(argument.form),
        });
        let floats = floats.collect_vec().join(" ");
        let help = match &self.written()[..] {
            [a, b] => format!(
                "write `(truncate {a} {b})` or `(floor {a} {b})` for an integer, or `(/ {floats})` for a float"
            ),
            _ => format!(
                "write `(/ {floats})` for a float, or divide integers with `truncate` or `floor`"
            ),
        };
        Some(
            self.lower
                .fault(self.form, "`/` of integers would be a ratio, and shader code has none")
                .help(help),
        )
    }

    fn vectors_for_scalars(&self) -> Option<String> {
        let results = self.function.signatures.first()?.results;
        let is_predicate = results.first()?.ty(Type::VOID, Type::VOID) == Type::BOOL;
        let size = self.arguments.iter().filter_map(|a| a.ty()).find(|ty| ty.is_vector())?.rows();
        if !is_predicate || !self.fits_if(|_, ty| ty.component()) {
            return None;
        }
        let name = self.name;
        Some(format!(
            "it takes scalars and gives one `:bool`: test the components of vectors with \
             `(every {name} ...)`, `(some {name} ...)` or `(map :bvec{size} {name} ...)`"
        ))
    }

    fn float_for_integer(&self) -> Option<String> {
        let [argument] = self.arguments else { return None };
        let ty = argument
            .ty()
            .unwrap_or_else(|| natural_type(self.lower.forms, argument.literal().into_iter()));
        let is_real = ty.scalar().is_some_and(|scalar| scalar.is_float() || scalar == Scalar::Pair);
        let scalar = self.function.converts_to.filter(|scalar| scalar.is_integer())?;
        is_real.then(|| {
            let (form, name) = (self.lower.brief(argument.form), scalar.name());
            if scalar != Scalar::Int {
                return format!("say how to round: `(truncate-to :{name} {form})` rounds towards zero, \
                    and `(truncate-to :{name} (fround {form}))` to the nearest");
            }
            format!("say how to round: `(truncate {form})`, `(floor {form})`, `(ceiling {form})` and `(round {form})` give an `:int`")
        })
    }

    /// Looks for WGSL's `select`, whose arguments are in the reverse order.
    fn test_last(&self) -> Option<String> {
        let [otherwise, then, test] = &self.written()[..] else { return None };
        (self.name == "select" && self.arguments[2].ty()?.has(Scalar::Bool)).then(|| {
            format!("the test comes first, as in `if`: write `(select {test} {then} {otherwise})`")
        })
    }

    /// Looks for a numeric type such that converting the arguments to it would make the call match.
    fn conversion(&self) -> Option<Help> {
        let kinds = || self.arguments.iter().filter_map(|argument| argument.ty()?.scalar());
        let widest_first =
            Scalar::ALL.iter().copied().rev().filter(|kind| kinds().any(|found| found == *kind));
        for kind in widest_first
            .chain([Scalar::Complex].into_iter().filter(|_| kinds().any(Scalar::is_complex)))
            .chain([Scalar::Float, Scalar::Uint, Scalar::Int])
        {
            let convert = |ty: Type| if ty.scalar().is_some() { ty.with_scalar(kind) } else { ty };
            for (index, argument) in self.arguments.iter().enumerate() {
                let Some(ty) = argument.ty().filter(|ty| convert(*ty) != *ty) else { continue };
                let only = |at, ty| if at == index { convert(ty) } else { ty };
                if kind == Scalar::Bool
                    || !(self.fits_if(only) || self.fits_if(|_, ty| convert(ty)))
                {
                    continue;
                }
                let advice = self.lower.conversion_advice(*argument, convert(ty))?;
                let narrows = kinds().all(|found| found != Scalar::Float)
                    && ty.has(Scalar::Double)
                    && kind == Scalar::Float;
                let reason =
                    if narrows { "a GPU computes this of `:float` values only, and " } else { "" };
                // The operand of a place, as in `(setf (ldb byte x) 1)`, has no form of its own.
                let edits = if argument.form == self.form { Vec::new() } else { advice.edits };
                return Some(Help { text: format!("{reason}{}", advice.text), edits });
            }
        }
        None
    }

    /// Looks for vectors of different sizes, and for a number where a `:bool` is wanted.
    fn reshaping(&self) -> Option<Help> {
        let types = || self.arguments.iter().filter_map(|argument| argument.ty());
        let shortest = types().filter(|ty| ty.is_vector()).min_by_key(|ty| ty.rows());
        let wanted = shortest.unwrap_or(Type::BOOL);
        let differs = |ty: Type| ty != wanted && ty.is_vector() == wanted.is_vector();
        let argument = self.arguments.iter().find(|argument| argument.ty().is_some_and(differs))?;
        let fits = self.fits_if(|_, ty| if differs(ty) { wanted } else { ty });
        fits.then(|| self.lower.conversion_advice(*argument, wanted))?
    }

    /// Looks for a matrix times a vector that is one component too short, such as a `:mat4` times a `:vec3`.
    fn vector_for_matrix(&self) -> Option<Help> {
        let [matrix, vector] = self.arguments else { return None };
        let (columns, rows) =
            (matrix.ty()?.columns(), vector.ty().filter(|ty| ty.is_vector())?.rows());
        let constructor =
            matrix.ty()?.column().keyword().filter(|_| self.name == "*" && columns == rows + 1)?;
        let constructor = format!("({}{columns} ", constructor.trim_end_matches(char::is_numeric));
        let form = self.lower.brief(vector.form);
        let help = format!(
            "write `{constructor}{form} 1)` for a position, or `{constructor}{form} 0)` for a direction"
        );
        Some(self.lower.wrapping(help, vector.form, [&constructor, " 1)"]))
    }

    fn signatures(&self) -> String {
        let alike =
            self.function.signatures.iter().filter(|s| s.parameters.len() == self.arguments.len());
        let lines: Vec<String> = alike.map(|signature| signature.describe(self.name)).collect_vec();
        if let [only] = &lines[..] {
            only.clone()
        } else {
            format!("it takes one of these:\n{}", lines.join("\n"))
        }
    }
}
