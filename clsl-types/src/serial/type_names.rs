//! Reads types from their stored spelling, and refuses those that no compiler would have written.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::document::{Enum, Struct};
use super::read::text;
use crate::parts::{EnumParts, TypeRef, TypeTable};
use crate::{Layout, Scalar, Type};

/// The compiler's limits. Within them no accessor of a program overflows, in sums or on the stack.
pub const LARGEST: u32 = 1 << 31;
const DEEPEST: usize = 256;

#[derive(Clone, Copy)]
pub struct Known {
    pub ty: TypeRef,
    depth: usize,
    /// Whether it ends in an array with no length.
    open: bool,
}

pub struct Types {
    pub table: TypeTable,
    by_name: BTreeMap<String, Known>,
}

impl Types {
    /// Knows the scalars, vectors and matrices, as they print.
    pub fn new() -> Self {
        let mut plain = Vec::new();
        for &scalar in Scalar::ALL {
            plain.push(TypeRef::Scalar(scalar));
            plain.extend((2..=4).map(|count| TypeRef::Vector(scalar, count)));
        }
        plain.extend([Scalar::Float, Scalar::Double].map(TypeRef::Complex));
        for scalar in [Scalar::Half, Scalar::Float, Scalar::Double] {
            for columns in 2..=4 {
                plain.extend((2..=4).map(|rows| TypeRef::Matrix(scalar, columns, rows)));
            }
        }
        let table = TypeTable::default();
        let named = |ty| {
            (Type { table: &table, reference: ty }.to_string(), Known { ty, depth: 0, open: false })
        };
        Self { by_name: plain.into_iter().map(named).collect(), table }
    }

    pub fn size(&self, ty: TypeRef, layout: Layout) -> u32 {
        crate::layout::saturated(self.table.extent(ty, layout).size)
    }

    pub fn add_struct(
        &mut self,
        Struct { name, documentation, slots, .. }: &Struct,
    ) -> Result<(), String> {
        let Some((last, others)) = slots.split_last() else {
            return Err(format!("the struct `{name}` has no slots"));
        };
        let mut types: Vec<_> =
            others.iter().map(|slot| self.sized(&slot.r#type)).collect::<Result<_, _>>()?;
        let tail = self.any(&last.r#type)?;
        types.push(tail);
        let named =
            slots.iter().zip(&types).map(|(slot, known)| (text(&slot.name), known.ty, slot.format));
        let ty = self.table.add_struct(text(name), documentation.as_deref().map(text), named);
        let depth = types.iter().map(|known| known.depth + 1).max().unwrap_or_default();
        let known = self.within_limits(name, Known { ty, depth, open: tail.open })?;
        self.add_name(name, known)
    }

    pub fn add_enum(&mut self, definition: &Enum) -> Result<(), String> {
        let Enum { name, documentation, flags, members } = definition;
        if *flags && members.len() > u32::BITS as usize {
            return Err(format!("the flags `{name}` have more members than a `:uint` has bits"));
        }
        let ty = self.table.add_enum(EnumParts {
            name: text(name),
            documentation: documentation.as_deref().map(text),
            is_flags: *flags,
            members: members.iter().map(|member| text(member)).collect(),
        });
        self.add_name(name, Known { ty, depth: 0, open: false })
    }

    fn add_name(&mut self, name: &str, known: Known) -> Result<(), String> {
        match self.by_name.insert(name.into(), known) {
            None => Ok(()),
            Some(_) => Err(format!("two types are named `{name}`")),
        }
    }

    /// A type with a size.
    pub fn sized(&mut self, name: &str) -> Result<Known, String> {
        let known = self.any(name)?;
        if known.open {
            Err(format!("`{name}` has no size, and needs one here"))
        } else {
            Ok(known)
        }
    }

    /// Any type that a storage buffer can hold.
    pub fn any(&mut self, name: &str) -> Result<Known, String> {
        let (mut inner, mut lengths) = (name, Vec::new());
        let mut known = loop {
            if let Some(known) = self.by_name.get(inner) {
                break *known;
            }
            let array = inner.strip_prefix("(:array ").and_then(|rest| rest.strip_suffix(')'));
            let array = array.ok_or_else(|| format!("there is no type `{inner}`"))?;
            let counted = (array.rsplit_once(' '))
                .filter(|_| !self.by_name.contains_key(array))
                .and_then(|(element, length)| Some((element, Some(length.parse::<u32>().ok()?))));
            let length;
            (inner, length) = counted.unwrap_or((array, None));
            lengths.push(length);
        };
        for length in lengths.into_iter().rev() {
            if known.open || length == Some(0) {
                return Err(format!("there is no type `{name}`"));
            }
            let ty = self.table.add_array(known.ty, length);
            let array = Known { ty, depth: known.depth + 1, open: length.is_none() };
            known = self.within_limits(name, array)?;
        }
        Ok(known)
    }

    fn within_limits(&self, name: &str, known: Known) -> Result<Known, String> {
        if known.depth > DEEPEST || self.size(known.ty, Layout::Std430) > LARGEST {
            return Err(format!("the type `{name}` is too deep or too large"));
        }
        Ok(known)
    }
}
