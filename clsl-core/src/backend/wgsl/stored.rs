//! The types that memory is declared with, where they are not those of its values.
//!
//! WGSL's own layout is std430, so a uniform block spells std140 out: narrow elements and columns
//! become `vec4`s, and structs are aligned. What an atomic operation reaches has an atomic type. And
//! immediates may hold no array, so there an array is a struct of its elements.

use std::collections::BTreeSet;

use super::Writer;
use super::types::{array, numeric};
use crate::backend::text::Printed;
use crate::base::{FastMap, Id};
use crate::ir::{Global, Module, Op, ValueKind};
use crate::types::{Rule, Type, Types};

/// The ways down to integers: the position of each member, and 0 for any element.
pub type Paths = BTreeSet<Vec<u32>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    Std140,
    Immediate,
    Atomic(Paths),
}

/// A type as memory holds it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Stored {
    pub ty: Type,
    pub form: Form,
}

impl Stored {
    /// The form is `Plain` if it changes nothing of this type.
    pub fn new(types: &Types, ty: Type, form: Form) -> Self {
        let differs = match &form {
            Form::Plain => false,
            // std140 only ever adds padding, and all of it shows in the size or the alignment.
            Form::Std140 => any_inside(types, ty, &|one| {
                let [first, second] =
                    Rule::ALL.map(|rule| (types.size(one, rule), types.alignment(one, rule)));
                first != second
            }),
            Form::Immediate => any_inside(types, ty, &Type::is_array),
            Form::Atomic(paths) => !paths.is_empty(),
        };
        Self { ty, form: if differs { form } else { Form::Plain } }
    }

    /// A part, and the swizzle that takes it from its `vec4`, if it is in one.
    pub fn part(&self, types: &Types, index: u32) -> (Self, &'static str) {
        let ty = types.part(self.ty, index).unwrap_or(self.ty);
        let form = match &self.form {
            Form::Atomic(paths) => {
                let step = if self.ty.is_struct() { index } else { 0 };
                Form::Atomic(
                    paths
                        .iter()
                        .filter_map(|path| Some(path.strip_prefix(&[step])?.to_vec()))
                        .collect(),
                )
            }
            other => other.clone(),
        };
        let is_widened = self.form == Form::Std140 && !self.ty.is_struct() && ty.columns() == 1;
        let swizzle = match ty.rows() {
            1 if is_widened => ".x",
            2 if is_widened => ".xy",
            _ => "",
        };
        (Self::new(types, ty, form), swizzle)
    }
}

/// Whether `test` holds of a type or of any inside it. Each is seen once, however often it is held.
fn any_inside(types: &Types, ty: Type, test: &dyn Fn(Type) -> bool) -> bool {
    let (mut waiting, mut seen) = (vec![ty], BTreeSet::new());
    while let Some(ty) = waiting.pop() {
        if test(ty) {
            return true;
        }
        let members = types.members(ty).iter().map(|member| member.ty);
        let inside = members.chain(types.as_array(ty).map(|array| array.element));
        waiting.extend(inside.filter(|one| seen.insert(one.bits())));
    }
    false
}

pub fn atomic_name(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::AtomicAdd => "atomicAdd",
        Op::AtomicSubtract => "atomicSub",
        Op::AtomicMin => "atomicMin",
        Op::AtomicMax => "atomicMax",
        Op::AtomicAnd => "atomicAnd",
        Op::AtomicOr => "atomicOr",
        Op::AtomicXor => "atomicXor",
        Op::AtomicExchange => "atomicExchange",
        Op::AtomicCompareExchange => "atomicCompareExchangeWeak",
        _ => return None,
    })
}

/// What atomic operations reach in each global.
pub fn atomic_paths(module: &Module) -> FastMap<Id<Global>, Paths> {
    let mut all = FastMap::<_, Paths>::default();
    for (_, function) in module.functions.iter() {
        for atomic in function.instructions.iter().filter(|one| atomic_name(one.op).is_some()) {
            let (mut pointer, mut indexes) = (function.operands(atomic)[0], Vec::new());
            while let Some(index) = pointer.as_instruction() {
                let operands = function.operands(&function.instructions[index]);
                indexes.extend(operands[1..].iter().rev());
                pointer = operands[0];
            }
            let ValueKind::Global(global) = pointer.kind() else { continue };
            let mut ty = module.globals[global].ty;
            let step = |index: crate::ir::Value| {
                let member = index.as_constant().filter(|_| ty.is_struct());
                let step = member.and_then(|id| module.constants.bits(id)).unwrap_or(0) as u32;
                ty = module.types.part(ty, step).unwrap_or(ty);
                step
            };
            all.entry(global).or_default().insert(indexes.into_iter().rev().map(step).collect());
        }
    }
    all
}

impl Writer<'_> {
    pub(super) fn stored_type(&mut self, stored: &Stored) -> Printed {
        if stored.form == Form::Plain {
            return self.ty(stored.ty);
        }
        if let Some(name) = self.twins.get(stored) {
            return Ok(name.clone());
        }
        let (types, ty) = (&self.module.types, stored.ty);
        let name = if ty.is_scalar() {
            format!("atomic<{}>", numeric(ty))
        } else if ty.is_struct() || stored.form == Form::Immediate {
            self.twin_struct(stored)?
        } else {
            let element = match stored.part(types, 0) {
                (part, "") if part.form != Form::Plain && part.ty.is_vector() => {
                    // An array of atomics has not the stride of the vector that it stands for.
                    array(
                        &self.stored_type(&part.part(types, 0).0)?,
                        Some(part.ty.rows().next_power_of_two()),
                    )
                }
                (part, "") => self.stored_type(&part)?,
                (part, _) => self
                    .ty(Type::vector(part.ty.scalar().unwrap_or(crate::types::Scalar::Float), 4))?,
            };
            array(&element, types.part_count(ty))
        };
        self.twins.insert(stored.clone(), name.clone());
        Ok(name)
    }

    fn twin_struct(&mut self, stored: &Stored) -> Printed {
        let (types, ty) = (&self.module.types, stored.ty);
        let mut fields = Vec::new();
        for index in 0..types.part_count(ty).unwrap_or(0) {
            let (part, _) = stored.part(types, index);
            let alignment = types.alignment(part.ty, Rule::Std430);
            let attribute = match &part.form {
                _ if stored.form == Form::Std140
                    && index == 0
                    && types.alignment(ty, Rule::Std430) < 16 =>
                {
                    "@align(16) ".to_owned()
                }
                Form::Atomic(_) if alignment > 4 => format!("@align({alignment}) "),
                _ => String::new(),
            };
            fields.push(format!(
                "{attribute}{}: {}",
                self.field(ty, index),
                self.stored_type(&part)?
            ));
        }
        let suffix = match stored.form {
            Form::Std140 => "-std140",
            Form::Immediate => "-immediate",
            _ => "-atomic",
        };
        Ok(self.declare_struct(ty, suffix, &fields))
    }

    /// The name of a part in a twin that is a struct.
    fn field(&mut self, ty: Type, index: u32) -> String {
        if ty.is_struct() { self.member(ty, index as usize) } else { format!("element_{index}") }
    }

    /// The value of what a uniform block or the immediates hold at `place`.
    pub(super) fn convert_stored(&mut self, stored: &Stored, place: &str) -> Printed {
        if stored.form == Form::Plain {
            return Ok(place.to_owned());
        }
        let (types, ty) = (&self.module.types, stored.ty);
        let (name, count) = (self.ty(ty)?, types.part_count(ty).unwrap_or(0));
        let statements = if ty.is_struct() || stored.form == Form::Immediate {
            let parts = (0..count).map(|index| {
                let field = format!("$a.{}", self.field(ty, index));
                self.convert_stored(&stored.part(types, index).0, &field)
            });
            format!("return {name}({});", parts.collect::<Printed<Vec<_>>>()?.join(", "))
        } else {
            let (part, swizzle) = stored.part(types, 0);
            let element = self.convert_stored(&part, &format!("$a[$at]{swizzle}"))?;
            format!(
                "var $all: {name};\nfor (var $at = 0u; $at < {count}u; $at++) {{ $all[$at] = {element}; }}\nreturn $all;"
            )
        };
        let parameter = self.stored_type(stored)?;
        Ok(format!("{}({place})", self.helper("unpad", ty, &[parameter], &statements)?))
    }
}
