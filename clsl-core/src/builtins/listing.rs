//! Every built-in with its signatures at every concrete type, for the tests that walk them.

use super::signature::NO_T;
use super::{Accessor, Arity, Function, Kind, Pattern, Row, Signature};
use crate::number::{Number, Real};
use crate::types::Type;

/// One built-in.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The name, as source code writes it.
    pub name: &'static str,
    /// The kind of built-in.
    pub category: Category,
    /// The position of the two parameters that are written `(byte size position)`.
    pub byte: Option<usize>,
    /// Each way to call a [`Category::Function`], or the type of a [`Category::Constant`].
    pub instances: Vec<Instance>,
}

/// What sort of thing a built-in is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// A function of scalars, vectors and matrices that any stage may call.
    Function,
    /// A named number.
    Constant,
    /// A function that takes keywords, structs, arrays or functions.
    Generic,
    /// A special form.
    Special,
    /// A function of textures or images.
    Texture,
    /// A stage's input or output, a barrier, an atomic, or another built-in that only some stages have.
    Stage,
}

/// A signature with no type variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// The type and the role of each parameter.
    pub parameters: Vec<(Shape, Role)>,
    /// The type of each result.
    pub results: Vec<Shape>,
}

/// How a parameter takes part in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An operand, whose type affects the type of the result.
    Operand,
    /// A count, which may be an integer of any type.
    Count,
    /// An argument that must be a literal.
    Written,
    /// An argument that is the name of a type, and not a value.
    Type,
}

/// The type of a scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape(Type);

impl Shape {
    /// The type's keyword, without the colon.
    pub fn keyword(self) -> String {
        self.0.keyword().unwrap_or_default()
    }

    /// The type of one component.
    pub fn component(self) -> Self {
        Self(self.0.component())
    }

    /// The number of rows, which is 1 for a scalar.
    pub fn rows(self) -> usize {
        self.0.rows() as usize
    }

    /// The number of columns, which is 1 unless the type is a matrix.
    pub fn columns(self) -> usize {
        self.0.columns() as usize
    }
}

/// Every built-in, in the order of the manual.
pub fn built_ins() -> Vec<Listed> {
    super::rows().map(list).collect()
}

fn list(row: &Row) -> Listed {
    let mut staged =
        super::stages::ROWS.iter().chain(super::subgroups::ROWS).chain(super::cooperative::ROWS);
    let is_staged = staged.any(|other| other.name == row.name);
    let (category, all) = match row.kind {
        Kind::Function(_) if is_staged => (Category::Stage, Vec::new()),
        Kind::Function(function) => (Category::Function, of_function(&function)),
        Kind::Shorthand(name, _) => (Category::Function, of_shorthand(name)),
        Kind::Constructor(ty) => (Category::Function, of_constructor(ty)),
        Kind::Accessor(Accessor::Component(index)) => (Category::Function, of_component(index)),
        Kind::Accessor(Accessor::Aref) => (Category::Function, of_aref()),
        Kind::Infinity => (Category::Constant, vec![instance(&[], Type::FLOAT)]),
        Kind::Constant(number) => {
            let is_double = matches!(number, Number::Real(Real::Double(_)));
            let ty = if is_double { Type::DOUBLE } else { Type::FLOAT };
            (Category::Constant, vec![instance(&[], ty)])
        }
        Kind::Accessor(_) | Kind::Value(_) => (Category::Generic, Vec::new()),
        Kind::Special(_) => (Category::Special, Vec::new()),

        Kind::Intrinsic(_) if is_staged => (Category::Stage, Vec::new()),
        Kind::Intrinsic(_) => (Category::Texture, Vec::new()),
    };
    let mut instances: Vec<Instance> = Vec::new();
    for instance in all {
        if !instances.contains(&instance) {
            instances.push(instance);
        }
    }
    let byte = if let Kind::Function(function) = row.kind { function.byte } else { None };
    Listed { name: row.name, category, byte, instances }
}

fn instance(operands: &[Type], result: Type) -> Instance {
    let parameters = operands.iter().map(|ty| (Shape(*ty), Role::Operand)).collect();
    Instance { parameters, results: vec![Shape(result)] }
}

/// The concrete signatures of a function. One that takes any number of arguments is listed with up to three.
fn of_function(function: &Function) -> Vec<Instance> {
    let mut all: Vec<Instance> = function.signatures.iter().flat_map(of_signature).collect();
    let counts: &[usize] = match function.arity {
        Arity::Fixed => &[],
        Arity::Fold(_) => &[3],
        Arity::Neighbours | Arity::AllPairs => &[1, 3],
    };
    for Instance { parameters, results } in all.clone() {
        if matches!(parameters[..], [a, b] if a == b && a.0.0.is_scalar()) {
            all.extend(counts.iter().map(|count| Instance {
                parameters: vec![parameters[0]; *count],
                results: results.clone(),
            }));
        }
    }
    if matches!(function.arity, Arity::Fold(Some(_))) {
        all.push(instance(&[], Type::INT));
    }
    all
}

fn of_signature(signature: &Signature) -> Vec<Instance> {
    let variables: Vec<Type> = match signature.over == NO_T {
        true => vec![Type::VOID],
        false => {
            Type::all_numeric().into_iter().filter(|ty| signature.over.contains(*ty)).collect()
        }
    };
    let mut all = Vec::new();
    for t in variables {
        let mut lists: Vec<Vec<(Shape, Role)>> = vec![Vec::new()];
        for &pattern in signature.parameters {
            let longer = |list: &Vec<_>| -> Vec<_> {
                choices(pattern, t).map(|choice| [&list[..], &[choice]].concat()).collect()
            };
            lists = lists.iter().flat_map(longer).collect();
        }
        // If every argument is a scalar that would be spread, the call has a different `T`, and is listed there.
        let shows_t = |&(Shape(ty), role): &(Shape, Role)| {
            ty == t || (role == Role::Count && t.is_vector() && ty.is_vector())
        };
        for parameters in lists {
            if (t == Type::VOID || parameters.iter().any(shows_t))
                && has_usual_counts(&parameters, t)
            {
                let last = parameters.last().map_or(t, |last| last.0.0);
                let results = signature.results.iter().map(|result| Shape(result.ty(t, last)));
                all.push(Instance { parameters, results: results.collect() });
            }
        }
    }
    all
}

/// Whether to list this combination of count types. Counts are converted before they are combined with `T`, so a
/// sample is enough. An `:int` or a `:uint` count is listed for every `T`, and in every shape if `T` has 32 bits.
/// Counts of another type must all have that type, and `T` must have that scalar or be a 32-bit scalar.
fn has_usual_counts(parameters: &[(Shape, Role)], t: Type) -> bool {
    let mut counts =
        parameters.iter().filter(|(_, role)| *role == Role::Count).map(|(shape, _)| shape.0);
    let Some(first) = counts.clone().next() else { return true };
    if counts.clone().all(|count| count.width() == 32)
        && (t.width() == 32 || !t.component().is_integer())
    {
        return true;
    }
    let is_usual = first.width() == 32 && first.is_scalar()
        || first.component() == t.component()
        || t.is_scalar() && t.width() == 32;
    is_usual && counts.all(|count| count == first)
}

fn choices(pattern: Pattern, t: Type) -> impl Iterator<Item = (Shape, Role)> {
    let role = match pattern {
        Pattern::Count => Role::Count,
        Pattern::Written => Role::Written,
        Pattern::Named(_) | Pattern::NamedT => Role::Type,
        _ => Role::Operand,
    };
    let is_taken =
        move |ty: &Type| pattern.takes(t, *ty) || (role == Role::Written && *ty == Type::INT);
    Type::all_numeric().into_iter().filter(is_taken).map(move |ty| (Shape(ty), role))
}

fn of_shorthand(name: &str) -> Vec<Instance> {
    let mut all = super::find(name).map_or(Vec::new(), |row| list(row).instances);
    all.retain(|instance| {
        matches!(instance.parameters[..], [(first, _), (second, _)] if second == first.component())
    });
    all.iter_mut().for_each(|instance| instance.parameters.truncate(1));
    all
}

fn of_constructor(ty: Type) -> Vec<Instance> {
    let mut lists = vec![vec![ty.component()]];
    if ty.is_vector() {
        lists.extend(splits(ty, ty.rows()));
    } else {
        lists.push(vec![ty.component(); (ty.rows() * ty.columns()) as usize]);
        lists.push(vec![ty.column(); ty.columns() as usize]);
        let is_kin = |other: &Type| other.is_matrix() && other.scalar() == ty.scalar();
        lists.extend(Type::all_numeric().into_iter().filter(is_kin).map(|other| vec![other]));
    }
    lists.iter().map(|parts| instance(parts, ty)).collect()
}

/// Every list of scalars and vectors, with the component type of `ty`, that has `count` components in total.
fn splits(ty: Type, count: u32) -> Vec<Vec<Type>> {
    if count == 0 {
        return vec![Vec::new()];
    }
    let fits =
        |part: &Type| part.scalar() == ty.scalar() && part.columns() == 1 && part.rows() <= count;
    let starting = |first: Type| {
        splits(ty, count - first.rows()).into_iter().map(move |rest| [vec![first], rest].concat())
    };
    Type::all_numeric().into_iter().filter(fits).flat_map(starting).collect()
}

fn of_component(index: u8) -> Vec<Instance> {
    let vectors =
        Type::all_numeric().into_iter().filter(|ty| ty.is_vector() && ty.rows() > index.into());
    vectors.map(|ty| instance(&[ty], ty.component())).collect()
}

fn of_aref() -> Vec<Instance> {
    let indexed = |ty: Type| {
        let is_index =
            move |index: &Type| index.is_integer() && (index.width() == 32 || ty == Type::VEC3);
        Type::all_numeric().into_iter().filter(is_index).map(move |index| Instance {
            parameters: vec![(Shape(ty), Role::Operand), (Shape(index), Role::Count)],
            results: vec![Shape(if ty.is_matrix() { ty.column() } else { ty.component() })],
        })
    };
    Type::all_numeric().into_iter().filter(|ty| !ty.is_scalar()).flat_map(indexed).collect()
}
