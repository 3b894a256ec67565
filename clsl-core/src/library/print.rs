//! Prints values of shader code as Lisp prints them.

use std::fmt::Write;

use clsl_base::{Interner, Symbol};

use crate::number::Real;
use crate::syntax::invert_case;
use crate::types::{EnumKind, Enumeration, Scalar, Type, TypeKind, Types};

struct Printer<'a> {
    types: Types<'a>,
    names: &'a Interner,
    cells: std::slice::Iter<'a, u64>,
    text: String,
}

/// Prints values of the types `values`, separated by spaces. Their cells follow one another in `cells`.
pub(crate) fn print(values: &[Type], cells: &[u64], types: Types<'_>, names: &Interner) -> String {
    let mut printer = Printer { types, names, cells: cells.iter(), text: String::new() };
    printer.each(values.iter().copied(), Printer::value);
    printer.text
}

impl Printer<'_> {
    fn each<T>(&mut self, items: impl IntoIterator<Item = T>, print: impl Fn(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.text.push_str(if index == 0 { "" } else { " " });
            print(self, item);
        }
    }

    fn enclosed<T>(
        &mut self,
        opener: &str,
        items: impl IntoIterator<Item = T>,
        print: impl Fn(&mut Self, T),
    ) {
        self.text.push_str(opener);
        self.each(items, print);
        self.text.push(')');
    }

    fn take(&mut self, scalar: Scalar) -> f64 {
        scalar.part().float(self.cells.next().copied().unwrap_or(0))
    }

    /// Reads `count` high parts and then `count` low parts, and returns the value of each pair.
    fn pairs(&mut self, count: u32) -> Vec<f64> {
        let highs: Vec<f64> = (0..count).map(|_| self.take(Scalar::Float)).collect();
        let sum = |high: f64| match self.take(Scalar::Float) {
            low if high.is_finite() && low != 0.0 => high + low,
            _ => high,
        };
        highs.into_iter().map(sum).collect()
    }

    /// Prints a float. Lisp has no syntax for an infinity or a NaN, so their text cannot be read back.
    fn float(&mut self, number: f64, is_double: bool) {
        let kind = if is_double { "DOUBLE-FLOAT" } else { "SINGLE-FLOAT" };
        let sign = if number < 0.0 { "NEGATIVE" } else { "POSITIVE" };
        _ = match number {
            _ if number.is_nan() => write!(self.text, "#<{kind} NAN>"),
            _ if number.is_infinite() => write!(self.text, "#<{kind} {sign}-INFINITY>"),
            _ if is_double => write!(self.text, "{}", Real::Double(number)),
            _ => write!(self.text, "{}", Real::Single(number as f32)),
        };
    }

    fn scalar(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::Bool => {
                let is_true = self.take(scalar) != 0.0;
                self.text.push_str(if is_true { "T" } else { "NIL" });
            }
            Scalar::Int8
            | Scalar::Uint8
            | Scalar::Int16
            | Scalar::Uint16
            | Scalar::Int
            | Scalar::Uint
            | Scalar::Int64
            | Scalar::Uint64
            | Scalar::Enum => {
                let integer = scalar.part().integer(self.cells.next().copied().unwrap_or(0));
                _ = write!(self.text, "{integer}");
            }
            Scalar::Half | Scalar::Float | Scalar::Double => {
                let number = self.take(scalar);
                self.float(number, scalar == Scalar::Double);
            }
            Scalar::Pair => self.pairs(1).into_iter().for_each(|sum| self.float(sum, true)),
            Scalar::Complex => self.enclosed("#C(", [Scalar::Float; 2], Self::scalar),
            Scalar::DoubleComplex => self.enclosed("#C(", [Scalar::Double; 2], Self::scalar),
        }
    }

    /// Prints an enum as a keyword, or flags as the form that makes them. The text of an invalid
    /// number cannot be read back.
    fn keywords(
        &mut self,
        enumeration: &Enumeration,
        number: u32,
        spell: &dyn Fn(Symbol) -> String,
    ) {
        let count = enumeration.members.len() as u32;
        _ = match (enumeration.kind, enumeration.member(number)) {
            (EnumKind::Flags(name), _) if number.checked_shr(count).unwrap_or(0) == 0 => {
                let set =
                    enumeration.members.iter().zip(0..).filter(|(_, bit)| number & 1 << bit != 0);
                let set: String = set.map(|(flag, _)| format!(" {}", spell(*flag))).collect();
                write!(self.text, "(FLAGS {}{set})", spell(name))
            }
            (_, Some(member)) => write!(self.text, "{}", spell(member)),
            (EnumKind::Enum(name) | EnumKind::Flags(name), None) => {
                write!(self.text, "#<{} {number}>", spell(name))
            }
            (EnumKind::Keywords, None) => write!(self.text, "NIL"),
        };
    }

    /// The recursion is as deep as the type, which the limit on nesting bounds.
    fn value(&mut self, ty: Type) {
        let (types, names) = (self.types, self.names);
        let spell = |name| names.name(name).chars().map(invert_case).collect::<String>();
        if let Some(enumeration) = types.enumeration(ty) {
            let number = self.cells.next().copied().unwrap_or(0) as u32;
            return self.keywords(enumeration, number, &spell);
        }
        match ty.kind() {
            TypeKind::Scalar(scalar) => self.scalar(scalar),
            TypeKind::Vector(Scalar::Pair, size) => {
                let sums = self.pairs(size);
                self.enclosed("#(", sums, |printer, sum| printer.float(sum, true));
            }
            TypeKind::Vector(..) | TypeKind::Matrix { .. } | TypeKind::Array => {
                let indices = 0..types.default_count(ty).unwrap_or(0);
                self.enclosed("#(", indices.filter_map(|index| types.part(ty, index)), Self::value);
            }
            TypeKind::Address => match self.cells.next().copied().unwrap_or(0) {
                0 => self.text.push_str("NIL"),
                address => _ = write!(self.text, "#<POINTER #x{address:X}>"),
            },
            TypeKind::Struct if types.is_slice(ty) => {
                let [address, count, _] = [(); 3].map(|()| self.cells.next().copied().unwrap_or(0));
                _ = write!(self.text, "#<SLICE #x{address:X} {count}>");
            }
            TypeKind::Struct => {
                _ = write!(self.text, "#S({}", types.name(ty).map(spell).unwrap_or_default());
                for member in types.members(ty) {
                    _ = write!(self.text, " :{} ", member.name.map(spell).unwrap_or_default());
                    self.value(member.ty);
                }
                self.text.push(')');
            }
            TypeKind::Cooperative(matrix) => {
                self.cells.nth((matrix.rows * matrix.columns) as usize - 1);
                _ = write!(self.text, "#<{}>", types.spell(ty).to_uppercase());
            }
            TypeKind::Void => {}
            TypeKind::Texture(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene
            | TypeKind::Image(_)
            | TypeKind::Pointer => {
                self.cells.next();
                _ = write!(self.text, "#<{}>", types.spell(ty).to_uppercase());
            }
        }
    }
}
