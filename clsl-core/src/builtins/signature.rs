//! Signatures: patterns of one type variable, `T`, and how arguments are fitted to them.

use clsl_base::{Fault, words};

use super::Lowering;
use crate::lower::{Argument, Lower, Single, Typed, fits, holder_of, natural_type};
use crate::number::Number;
use crate::syntax::Forms;
use crate::types::{Class, Scalar, Scalars, Type};

/// The types that `T` may be: some scalars, and a bit for each shape.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TypeSet {
    scalars: Scalars,
    shapes: u8,
}

const SCALAR: u8 = 1;
const VECTOR_OF_3: u8 = 4;
const VECTOR: u8 = 2 | VECTOR_OF_3 | 8;
const SQUARE: u8 = 16;
const MATRIX: u8 = SQUARE | 32;

/// For a signature that has no `T`.
pub(super) const NO_T: TypeSet = TypeSet { scalars: Scalars::NONE, shapes: 0 };
pub(super) const BOOLS: TypeSet = TypeSet::of(Scalar::Bool);
/// The integers of 32 bits.
pub(super) const WORDS: TypeSet = TypeSet::of(Scalar::Int).or(TypeSet::of(Scalar::Uint));
pub(super) const SIGNED: TypeSet = TypeSet::of(Scalar::Int8)
    .or(TypeSet::of(Scalar::Int16))
    .or(TypeSet::of(Scalar::Int))
    .or(TypeSet::of(Scalar::Int64));
pub(super) const UNSIGNED: TypeSet = TypeSet::of(Scalar::Uint8)
    .or(TypeSet::of(Scalar::Uint16))
    .or(TypeSet::of(Scalar::Uint))
    .or(TypeSet::of(Scalar::Uint64));
pub(super) const HALVES: TypeSet = TypeSet::of(Scalar::Half);
pub(super) const SINGLES: TypeSet = TypeSet::of(Scalar::Float);
pub(super) const DOUBLES: TypeSet = TypeSet::of(Scalar::Double);
/// The floats that have powers, logarithms and trigonometry. A row that takes this set must widen halves.
pub(super) const SHORT_FLOATS: TypeSet = HALVES.or(SINGLES);
pub(super) const PAIRS: TypeSet = TypeSet::of(Scalar::Pair);
pub(super) const COMPLEX: TypeSet = TypeSet::of(Scalar::Complex).scalars();
pub(super) const COMPLEXES: TypeSet = TypeSet::of_class(Class::Complex).scalars();
pub(super) const INTEGERS: TypeSet = TypeSet::of_class(Class::Integer);
pub(super) const FLOATS: TypeSet = TypeSet::of_class(Class::Float);
/// The numbers that the IR computes with directly.
pub(super) const NUMBERS: TypeSet = INTEGERS.or(FLOATS);
pub(super) const REALS: TypeSet = NUMBERS.or(PAIRS);
pub(super) const MATRICES: TypeSet = TypeSet { shapes: MATRIX, ..FLOATS };
pub(super) const SQUARE_MATRICES: TypeSet = TypeSet { shapes: SQUARE, ..FLOATS };
pub(super) const VECTORS_OF_3: TypeSet = TypeSet { shapes: VECTOR_OF_3, ..FLOATS };

impl TypeSet {
    const fn of(scalar: Scalar) -> Self {
        Self { scalars: Scalars::of(scalar), shapes: SCALAR | VECTOR }
    }

    const fn of_class(class: Class) -> Self {
        Self { scalars: Scalars::of_class(class), shapes: SCALAR | VECTOR }
    }

    /// The set with the scalars of both sets in the shapes of both sets, as far as the language has those types.
    pub const fn or(self, other: Self) -> Self {
        Self { scalars: self.scalars.or(other.scalars), shapes: self.shapes | other.shapes }
    }

    pub const fn scalars(self) -> Self {
        Self { shapes: SCALAR, ..self }
    }

    pub const fn and_matrices(self) -> Self {
        Self { shapes: self.shapes | MATRIX, ..self }
    }

    pub const fn vectors(self) -> Self {
        Self { shapes: VECTOR, ..self }
    }

    #[inline]
    pub fn contains(self, ty: Type) -> bool {
        let Some(scalar) = ty.scalar() else { return false };
        let shape = match ty.columns() {
            1 => 1 << (ty.rows() - 1),
            columns if columns == ty.rows() => SQUARE,
            _ => MATRIX & !SQUARE,
        };
        self.scalars.contains(scalar) && self.shapes & shape != 0
    }

    fn describe(self) -> String {
        let families = [
            (INTEGERS, "any integer"),
            (SIGNED, "any signed integer"),
            (UNSIGNED, "any unsigned integer"),
        ];
        let family = families.into_iter().find(|(all, _)| all.scalars.is_within(self.scalars));
        let mut kinds = Vec::from_iter(family.map(|(_, name)| name.to_owned()));
        for &scalar in Scalar::ALL {
            if self.scalars.contains(scalar)
                && !family.is_some_and(|(all, _)| all.scalars.contains(scalar))
            {
                kinds.push(format!("`{:?}`", Type::of(scalar)));
            }
        }
        let kinds = words::join(kinds, "or");
        match self.shapes {
            SCALAR => kinds,
            VECTOR => format!("a vector of {kinds}"),
            VECTOR_OF_3 => format!("a vector of three {kinds}"),
            SQUARE => format!("a square matrix of {kinds}"),
            MATRIX => format!("a matrix of {kinds}"),
            shapes if shapes & MATRIX != 0 => format!("{kinds}, or a vector or a matrix of those"),
            _ => format!("{kinds}, or a vector of those"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pattern {
    T,
    /// `T`, or a scalar that applies to every component. If `T` is complex, that scalar is a real.
    Spread,
    /// A scalar of `T`'s components, or of the parts of a complex `T`.
    Component,
    /// An integer of any type, or a vector with one integer for each of `T`'s components.
    Count,
    /// An integer literal, which is lowered as an `:int`.
    Written,
    /// An argument that names a type: this scalar, or `T`'s shape with this scalar. The lowering
    /// gets the zero of that type.
    Named(Scalar),
    /// An argument that names the type `T` itself. The lowering gets the zero of `T`.
    NamedT,
    /// A number or a vector that has as many bits as `T`.
    SameSize,
    Is(Type),
    /// `T`'s shape, with this scalar as its components.
    Like(Scalar),
    /// The complex number whose parts are `T`.
    Complex,
    /// A vector as long as a column of the matrix `T`.
    Column,
    /// A vector as long as a row of the matrix `T`.
    RowVector,
    Transposed,
    /// A matrix with as many rows as `T` has columns.
    Factor,
    /// A vector of any size with `T`'s components.
    AnyVector,
    /// A matrix with `T`'s rows, and a column for each of the last argument's columns, or for
    /// each of its components if it is a vector.
    Product,
}

#[derive(Clone, Copy)]
pub(crate) struct Signature {
    pub over: TypeSet,
    pub parameters: &'static [Pattern],
    pub results: &'static [Pattern],
    pub lowering: Lowering,
}

pub(super) const fn over(
    over: TypeSet,
    parameters: &'static [Pattern],
    results: &'static [Pattern],
    lowering: Lowering,
) -> Signature {
    Signature { over, parameters, results, lowering }
}

fn complex_of(ty: Type) -> Type {
    match ty {
        Type::FLOAT => Type::COMPLEX,
        Type::DOUBLE => Type::of(Scalar::DoubleComplex),
        _ => ty,
    }
}

/// The scalar type of `bits` bits that a literal is given before its bits are reinterpreted.
fn literal_of_size(number: Number, bits: u32) -> Type {
    match (number.as_integer(), bits) {
        (Some(integer), _) => Type::of(Scalar::integer_of(integer < 0, bits)),
        (None, 16) => Type::HALF,
        (None, 64) => Type::DOUBLE,
        (None, _) => Type::FLOAT,
    }
}

fn is_complex(ty: Type) -> bool {
    matches!(ty.scalar(), Some(scalar) if scalar.is_complex())
}

impl Pattern {
    /// The type that the pattern stands for. `last` is the type of the call's last argument.
    #[inline]
    pub fn ty(self, t: Type, last: Type) -> Type {
        let scalar = t.scalar().unwrap_or(Scalar::Float);
        match self {
            Self::T
            | Self::NamedT
            | Self::SameSize
            | Self::Spread
            | Self::Factor
            | Self::AnyVector => t,
            Self::Component if is_complex(t) => t.erased().component(),
            Self::Component => t.component(),
            Self::Count | Self::Written => Type::INT,
            Self::Named(scalar) => Type::of(scalar),
            Self::Is(ty) => ty,
            Self::Like(other) => t.with_scalar(other),
            Self::Complex => complex_of(t),
            Self::Column => t.column(),
            Self::RowVector => Type::vector(scalar, t.columns()),
            Self::Transposed => Type::matrix(scalar, t.rows(), t.columns()),
            Self::Product if last.is_matrix() => Type::matrix(scalar, last.columns(), t.rows()),
            Self::Product => Type::matrix(scalar, last.rows(), t.rows()),
        }
    }

    /// Whether the pattern accepts a value of the type `ty`.
    #[inline]
    pub fn takes(self, t: Type, ty: Type) -> bool {
        match self {
            Self::Spread => ty == t || ty == Self::Component.ty(t, t),
            Self::Count => INTEGERS.contains(ty) && (ty.is_scalar() || ty.rows() == t.rows()),
            Self::Written => false,
            Self::SameSize => NUMBERS.contains(ty) && ty.bits() == t.bits(),
            Self::Named(scalar) => ty == Type::of(scalar) || ty == t.with_scalar(scalar),
            Self::Factor => ty.is_matrix() && ty.scalar() == t.scalar() && ty.rows() == t.columns(),
            Self::AnyVector => ty.is_vector() && ty.scalar() == t.scalar(),
            _ => ty == self.ty(t, t),
        }
    }

    /// The scalar type that a literal has to fit.
    fn literal_type(self, t: Type, number: impl FnOnce() -> Number) -> Type {
        match self {
            Self::Spread => t.component(),
            Self::Count => number().as_integer().map_or(Type::INT, |count| holder_of(count, count)),
            Self::SameSize => literal_of_size(number(), t.bits()),
            _ => self.ty(t, t),
        }
    }

    fn describe(self) -> String {
        match self {
            Self::T => "T",
            Self::NamedT => "type-T",
            Self::SameSize => "number-as-large-as-T",
            Self::Spread => "T-or-scalar",
            Self::Component => "scalar",
            Self::Count => "integer",
            Self::Written => "literal-integer",
            Self::Named(scalar) => return format!("{:?}", Type::of(scalar)),
            Self::Is(ty) => return format!("{ty:?}"),
            Self::Like(scalar) => {
                return format!("T-of-{}", Type::of(scalar).keyword().unwrap_or_default());
            }
            Self::Complex => "complex",
            Self::Column => "column",
            Self::RowVector => "row",
            Self::Transposed | Self::Factor | Self::Product => "matrix",
            Self::AnyVector => "vector",
        }
        .to_owned()
    }
}

impl Signature {
    /// The type `T`, if the arguments match the signature. With `lenient`, a literal fits any numeric scalar.
    pub fn resolve(&self, arguments: &[Argument], forms: &Forms, lenient: bool) -> Option<Type> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        // Fast path: most calls pass values of one type, to parameters that all accept `T`.
        if let Some(ty) = self.sole_type(arguments) {
            return self.over.contains(ty).then_some(ty);
        }
        let t = if matches!(self.over, NO_T) { Type::VOID } else { self.infer(arguments, forms)? };
        let fit = |pattern: &Pattern, argument: &Argument| match argument.single {
            Single::Value(typed) => pattern.takes(t, typed.ty),
            Single::Literal(literal) => {
                let ty = pattern.literal_type(t, || forms.number(literal));
                let loosely =
                    lenient && *pattern != Pattern::Written && ty.is_scalar() && ty != Type::BOOL;
                loosely || fits(forms, literal, ty)
            }
        };
        let mut pending = (self.parameters, arguments);
        while let ([pattern, patterns @ ..], [argument, rest @ ..]) = pending {
            if !fit(pattern, argument) {
                return None;
            }
            pending = (patterns, rest);
        }
        Some(t)
    }

    /// The type of the arguments, if they all have the same type and every parameter accepts `T`.
    fn sole_type(&self, mut arguments: &[Argument]) -> Option<Type> {
        let [Argument { single: Single::Value(Typed { ty, .. }), .. }, ..] = *arguments else {
            return None;
        };
        let mut patterns = self.parameters;
        while let (
            [Pattern::T | Pattern::Spread, later @ ..],
            [Argument { single: Single::Value(typed), .. }, rest @ ..],
        ) = (patterns, arguments)
            && typed.ty == ty
        {
            patterns = later;
            arguments = rest;
        }
        if arguments.is_empty() { Some(ty) } else { None }
    }

    fn infer(&self, arguments: &[Argument], forms: &Forms) -> Option<Type> {
        let (mut found, mut count, mut has_literals) = (None::<Type>, None::<Type>, false);
        let mut mask = None;
        let mut pending = (self.parameters, arguments);
        while let ([pattern, patterns @ ..], [argument, rest @ ..]) = pending {
            pending = (patterns, rest);
            match (pattern, argument.ty()) {
                (Pattern::T | Pattern::NamedT, Some(ty)) => {
                    return self.over.contains(ty).then_some(ty);
                }
                (Pattern::Spread | Pattern::Component, Some(ty)) => {
                    let wider = found.is_none_or(|old| ty.rows() > old.rows() || is_complex(ty));
                    found = if wider { Some(ty) } else { found };
                }
                (Pattern::Count, Some(ty)) if count.is_none() || ty.is_vector() => count = Some(ty),
                (Pattern::Like(Scalar::Bool), Some(ty)) => mask = Some(ty),
                (Pattern::T | Pattern::Spread, None) => has_literals = true,
                _ => {}
            }
        }
        let literals = || {
            let deciding =
                |(pattern, _): &(&Pattern, _)| matches!(pattern, Pattern::T | Pattern::Spread);
            self.parameters.iter().zip(arguments).filter(deciding).filter_map(|(_, a)| a.literal())
        };
        let natural = if has_literals { natural_type(forms, literals()) } else { Type::VOID };
        let t = match found {
            Some(ty) if is_complex(natural) => complex_of(ty),
            Some(ty) => ty,
            // In `(ash 1 n)`, the literal can get its type only from the count.
            None => (count.map(Type::component).into_iter())
                .filter(|ty| literals().all(|literal| fits(forms, literal, *ty)))
                .chain([natural, Type::FLOAT, Type::UINT, Type::DOUBLE])
                .find(|ty| self.over.contains(*ty))?,
        };
        let t = match (t.scalar(), count.or(mask)) {
            (Some(scalar), Some(count)) if t.is_scalar() && count.is_vector() && !is_complex(t) => {
                Type::vector(scalar, count.rows())
            }
            _ => t,
        };
        self.over.contains(t).then_some(t)
    }

    /// Prepares the argument at `index` for the lowering: gives a literal its type, and spreads a scalar over `T`.
    #[inline]
    pub fn fit(
        &self,
        lower: &mut Lower,
        t: Type,
        index: usize,
        argument: Argument,
    ) -> Result<Typed, Fault> {
        let pattern = self.parameters[index];
        let typed = match argument.single {
            Single::Value(typed) => typed,
            Single::Literal(literal) => {
                let ty = pattern.literal_type(t, || lower.forms.number(literal));
                lower.fit(literal, ty, argument.form)?
            }
        };
        Ok(if matches!(pattern, Pattern::Spread) { lower.spread(typed, t) } else { typed })
    }

    /// The signature as text, such as "`(dot T T)` gives scalar, where T is a vector of `:float` or `:double`".
    pub fn describe(&self, name: &str) -> String {
        let parameters: String =
            self.parameters.iter().map(|p| format!(" {}", p.describe())).collect();
        let mut text = format!("`({name}{parameters})`");
        if !self.results.is_empty() {
            let results = self.results.iter().map(|result| format!("`{}`", result.describe()));
            text += &format!(" gives {}", words::join(results, "and"));
        }
        if self.over != NO_T {
            text += &format!(", where T is {}", self.over.describe());
        }
        text
    }
}
