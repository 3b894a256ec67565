//! Parses stored type names, and rejects types that the compiler could not have written.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::document::{Enum, Struct};
use super::read::text;
use crate::parts::{EnumParts, TargetParts, TypeRef, TypeTable};
use crate::{Layout, Scalar, Type};

/// The compiler's limits. Within them, no accessor of a program overflows an integer or the stack.
pub const LARGEST: u32 = 1 << 31;
const DEEPEST: usize = 256;

#[derive(Clone, Copy)]
pub struct Known {
    pub ty: TypeRef,
    depth: usize,
    /// Whether the type ends in a runtime array.
    open: bool,
}

pub struct Types {
    pub table: TypeTable,
    by_name: BTreeMap<String, Known>,
    /// The structs that have not been added yet, but that a pointer or a slice may already refer to.
    later: BTreeMap<String, Known>,
}

/// A type constructor that wraps another type: an array, a pointer or a slice.
#[derive(Clone, Copy)]
enum Wrapper {
    Array(Option<u32>),
    Address { make: fn(u32) -> TypeRef, is_scalar: bool },
}

impl Types {
    /// Starts with the scalar, vector and matrix types, under their printed names.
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
        Self { by_name: plain.into_iter().map(named).collect(), later: BTreeMap::new(), table }
    }

    pub fn size(&self, ty: TypeRef, layout: Layout) -> u32 {
        crate::layout::saturated(self.table.extent(ty, layout).size)
    }

    /// Adds all the structs of a document.
    pub fn add_structs(&mut self, all: &[Struct]) -> Result<(), String> {
        for (definition, index) in all.iter().zip(0..) {
            let open = definition.slots.last().is_some_and(|slot| is_open_array(&slot.r#type));
            self.later.insert(
                definition.name.clone(),
                Known { ty: TypeRef::Struct(index), depth: 0, open },
            );
        }
        all.iter().try_for_each(|definition| self.add_struct(definition))
    }

    fn add_struct(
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

    /// Parses the name of a type that must have a fixed size.
    pub fn sized(&mut self, name: &str) -> Result<Known, String> {
        let known = self.any(name)?;
        if known.open {
            Err(format!("`{name}` has no size, and needs one here"))
        } else {
            Ok(known)
        }
    }

    /// Parses the name of any type that a storage buffer can hold.
    pub fn any(&mut self, name: &str) -> Result<Known, String> {
        let (mut inner, mut wrappers) = (name, Vec::new());
        let mut known = loop {
            let is_target = matches!(wrappers.last(), Some(Wrapper::Address { .. }));
            if let Some(known) =
                self.by_name.get(inner).or(self.later.get(inner).filter(|_| is_target))
            {
                break *known;
            }
            let (wrapper, rest) =
                self.unwrap(inner).ok_or_else(|| format!("there is no type `{inner}`"))?;
            wrappers.push(wrapper);
            inner = rest;
        };
        for wrapper in wrappers.into_iter().rev() {
            let (ty, depth, open) = match wrapper {
                Wrapper::Array(length) if !known.open && length != Some(0) => {
                    (self.table.add_array(known.ty, length), known.depth + 1, length.is_none())
                }
                Wrapper::Address { make, is_scalar } if !known.open => {
                    // No accessor recurses into a struct through a pointer, so the depth starts again at 0.
                    let depth =
                        if matches!(known.ty, TypeRef::Struct(_)) { 0 } else { known.depth + 1 };
                    (
                        make(self.table.add_target(TargetParts { ty: known.ty, is_scalar })),
                        depth,
                        false,
                    )
                }
                _ => return Err(format!("there is no type `{name}`")),
            };
            known = self.within_limits(name, Known { ty, depth, open })?;
        }
        Ok(known)
    }

    /// Splits a type name into its outermost constructor and the name of the type inside it.
    fn unwrap<'a>(&self, name: &'a str) -> Option<(Wrapper, &'a str)> {
        let (head, rest) = name.strip_prefix("(:")?.strip_suffix(')')?.split_once(' ')?;
        let make = match head {
            "pointer" => TypeRef::Pointer,
            "slice" => TypeRef::Slice,
            "array" => {
                let counted =
                    (rest.rsplit_once(' ')).filter(|_| !self.by_name.contains_key(rest)).and_then(
                        |(element, length)| Some((element, Some(length.parse::<u32>().ok()?))),
                    );
                let (element, length) = counted.unwrap_or((rest, None));
                return Some((Wrapper::Array(length), element));
            }
            _ => return None,
        };
        let scalar = rest.strip_suffix(" :layout :scalar");
        Some((Wrapper::Address { make, is_scalar: scalar.is_some() }, scalar.unwrap_or(rest)))
    }

    fn within_limits(&self, name: &str, known: Known) -> Result<Known, String> {
        if known.depth > DEEPEST || self.size(known.ty, Layout::Std430) > LARGEST {
            return Err(format!("the type `{name}` is too deep or too large"));
        }
        Ok(known)
    }
}

/// Whether `name` is the name of a runtime array.
fn is_open_array(name: &str) -> bool {
    let array = name.strip_prefix("(:array ").and_then(|rest| rest.strip_suffix(')'));
    array.is_some_and(|array| {
        array.rsplit_once(' ').is_none_or(|(_, last)| last.parse::<u32>().is_err())
    })
}
