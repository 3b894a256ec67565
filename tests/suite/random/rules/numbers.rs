//! Arithmetic and tests. Floats stay small multiples of a quarter, so they are exact.

use super::{Rule, only, rule, small};
use crate::random::form::{Form, form};
use crate::random::generator::Generator;
use crate::random::types::Type::{self, Bool, Float, Int, Uint};

pub const RULES: &[Rule] = &[
    small(16, &["+", "-", "*", "min", "max", "logand", "logior", "logxor"], arithmetic),
    small(3, &["1+", "1-", "abs", "lognot", "logcount", "isqrt"], |generator, name, wanted| {
        let ty = only(wanted).filter(|ty| matches!(ty, Int | Uint))?;
        Some(form!("({name} $)", generator.value(ty)).wrapped(ty))
    }),
    small(8, &["truncate", "floor", "ceiling", "round", "mod", "rem"], division),
    small(4, &["ash"], |generator, _, wanted| {
        let (ty, count) = (integral(wanted)?, generator.any_integer());
        Some(form!("(ash $ $)", generator.value(ty), generator.fitting(count)).wrapped(ty))
    }),
    rule(3, &["ldb", "dpb"], |generator, name, wanted| {
        let ty = only(wanted).filter(|ty| matches!(ty, Int | Uint))?;
        let new = if name == "dpb" { form!("$ ", generator.value(ty)) } else { form!("") };
        Some(form!("({name} $$ $)", new, byte(generator), generator.value(ty)).wrapped(ty))
    }),
    small(3, &["reinterpreted"], |generator, _, wanted| match wanted {
        [Int] => Some(form!("(int $)", generator.value(Uint))),
        [Uint] => Some(form!("(uint $)", generator.value(Int))),
        _ => None,
    }),
    small(3, &["rounded float", "rounded large float", "truncated bits"], rounded),
    small(12, &["float sum", "float product", "float of an integer"], float),
    small(24, &["<", "<=", "=", "/=", ">", ">="], |generator, name, wanted| {
        let ty = (wanted == [Bool]).then(|| generator.pick(&[Int, Int, Uint, Float]))?;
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
        0 => Form::new(generator.pick(&["1", "2", "3", "8", "1000"]).into(), Vec::new()),
        1 if ty == Int => Form::new(generator.pick(&["-1", "-1", "-2", "-7"]).into(), Vec::new()),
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

pub fn bounded(float: Form) -> Form {
    form!("(clamp $ -64.0 64.0)", float)
}

fn float(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let ty = only(wanted).filter(|ty| ty.component() == Float)?;
    match name {
        "float sum" => {
            let operator = generator.pick(&["+", "-", "min", "max"]);
            Some(bounded(form!("({operator} $)", operands(generator, ty))))
        }
        "float product" => {
            let (a, b) = (generator.value(ty), generator.value(Float));
            Some(form!("(ffloor (* $ $))", bounded(a), bounded(b)))
        }
        _ => (ty == Float).then(|| form!("(float (rem $ 50))", generator.value(Int))),
    }
}
