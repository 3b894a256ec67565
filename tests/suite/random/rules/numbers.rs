//! Arithmetic and tests. Floats stay small multiples of a quarter, so they are exact.

use super::{Rule, only, rule, small};
use crate::random::form::{Form, form};
use crate::random::generator::Generator;
use crate::random::types::Type::{self, Bool, Float, Half, Int, Sized, Uint};

pub const RULES: &[Rule] = &[
    small(16, &["+", "-", "*", "min", "max", "logand", "logior", "logxor"], arithmetic),
    small(3, &["1+", "1-", "abs", "lognot", "logcount", "isqrt"], |generator, name, wanted| {
        let ty = only(wanted).filter(|ty| ty.is_integer())?;
        Some(form!("({name} $)", generator.value(ty)).wrapped(ty))
    }),
    small(8, &["truncate", "floor", "ceiling", "round", "mod", "rem"], division),
    small(4, &["ash"], |generator, _, wanted| {
        let (ty, count) = (integral(wanted)?, generator.any_integer());
        let value = generator.value(ty);
        // A bare number would be read as signed at its own width, and not at this type's.
        let count = match count {
            Sized(_, width) => form!("<|(signed-count {width} |>$<|)|>", generator.value(count)),
            _ => generator.fitting(count),
        };
        Some(form!("(ash $ $)", value, count).wrapped(ty))
    }),
    rule(3, &["ldb", "dpb"], |generator, name, wanted| {
        let ty = only(wanted).filter(|ty| ty.is_integer())?;
        let new = if name == "dpb" { form!("$ ", generator.value(ty)) } else { form!("") };
        Some(form!("({name} $$ $)", new, byte(generator), generator.value(ty)).wrapped(ty))
    }),
    small(6, &["converted", "converted", "truncate-to"], |generator, name, wanted| {
        let (ty, from) = (only(wanted).filter(|ty| ty.is_integer())?, generator.any_integer());
        let head = if name == "converted" { ty.word() } else { format!("truncate-to {ty}") };
        (from != ty).then(|| form!("({head} $)", generator.value(from)))
    }),
    small(24, &["half", "float of a half", "float of a half", "rounded to a half"], halves),
    small(3, &["rounded float", "rounded large float", "truncated bits"], rounded),
    small(12, &["float sum", "float product", "float of an integer"], float),
    small(24, &["<", "<=", "=", "/=", ">", ">="], |generator, name, wanted| {
        let types = [&[Int, Int, Uint, Float], generator.width.scalars].concat();
        let ty = (wanted == [Bool]).then(|| generator.pick(&types))?;
        Some(form!("({name} $)", operands(generator, ty)))
    }),
    rule(4, &["not"], |generator, _, wanted| {
        (wanted == [Bool]).then(|| form!("(not $)", generator.value(Bool)))
    }),
];

fn integral(wanted: &[Type]) -> Option<Type> {
    only(wanted).filter(|ty| ty.is_integral())
}

/// Two or three. The first has the type; beside a vector, the others may be scalars.
fn operands(generator: &mut Generator, ty: Type) -> Form {
    let mut forms = vec![generator.value(ty)];
    for _ in 0..generator.pick(&[1, 1, 2]) {
        let ty = generator.pick(&[ty, ty.component()]);
        forms.push(generator.fitting(ty));
    }
    Form::row(forms)
}

fn arithmetic(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let ty = integral(wanted)?;
    Some(form!("({name} $)", operands(generator, ty)).wrapped(ty))
}

fn division(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let ty = match *wanted {
        [ty] => ty,
        [ty, second] if ty == second && !matches!(name, "mod" | "rem") => ty,
        _ => return None,
    };
    let dividend = ty.is_integral().then(|| generator.value(ty))?;
    let divisor = match generator.random.u32(..4) {
        0 => Form::new(generator.pick(&["1", "2", "3", "8", "100"]).into(), Vec::new()),
        1 if ty.is_integer() && ty.range().0 < 0 => {
            Form::new(generator.pick(&["-1", "-1", "-2", "-7"]).into(), Vec::new())
        }
        // A vector made on the spot with a written zero is refused.
        _ if ty != ty.component() => form!("(progn $)", generator.value(ty)),
        _ => generator.value(ty),
    };
    Some(form!("({name} $ $)", dividend, divisor).wrapped(ty))
}

pub fn byte(generator: &mut Generator) -> Form {
    let mut count = || {
        let (ty, bits) = (generator.any_integer(), generator.pick(&[0, 1, 4, 8, 16, 28, 32, 40]));
        if generator.one_in(2) { form!("{bits}") } else { generator.value(ty) }
    };
    form!("(byte $ $)", count(), count())
}

fn rounded(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let rounding = generator.pick(&["truncate", "floor", "ceiling", "round"]);
    match (name, wanted) {
        ("rounded float", [Int] | [Int, Float]) => {
            Some(form!("({rounding} $)", generator.value(Float)))
        }
        ("rounded large float", [Int]) => {
            Some(form!("({rounding} (* $ 1073741824.0))", generator.value(Float)))
        }
        // The other roundings would show whether a device flushes a denormal.
        ("truncated bits", [Int]) => {
            Some(form!("(truncate (float-from-bits $))", generator.value(Uint)))
        }
        _ => None,
    }
}

/// A half stays within 64, so that the sum of three is exact.
fn halves(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    match (name, only(wanted).filter(|_| generator.has_halves())?) {
        ("half", Half) => Some(form!("(half $)", bounded(generator.value(Float)))),
        ("float of a half", Float) => Some(form!("(float $)", generator.value(Half))),
        ("rounded to a half", Float) => {
            Some(form!("(float (half (* $ 133.0)))", bounded(generator.value(Float))))
        }
        _ => None,
    }
}

pub fn bounded(float: Form) -> Form {
    form!("(clamp $ -64.0 64.0)", float)
}

fn float(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let ty = only(wanted).filter(|ty| matches!(ty.component(), Half | Float))?;
    match name {
        "float sum" => {
            let operator = generator.pick(&["+", "-", "min", "max"]);
            Some(bounded(form!("({operator} $)", operands(generator, ty))))
        }
        "float product" if ty.component() == Float => {
            let (a, b) = (generator.value(ty), generator.value(Float));
            Some(form!("(ffloor (* $ $))", bounded(a), bounded(b)))
        }
        _ => (ty == Float).then(|| form!("(float (rem $ 50))", generator.value(Int))),
    }
}
