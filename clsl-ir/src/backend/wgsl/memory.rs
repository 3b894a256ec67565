//! Accesses the parts of composites, and loads, stores and updates memory.

use clsl_types::Feature;

use super::stored::{Form, Stored};
use super::{Writer, apply, parameter};
use crate::backend::text::{Expression, Operand, Printed};
use crate::ir::ValueKind;
use crate::types::{Space, Type, TypeKind};

/// The target of a pointer into memory that is declared with a different type from the values that it holds.
#[derive(Clone)]
pub struct Pointee {
    pub stored: Stored,
    /// The target's text inside a helper function. WGSL does not let a helper take such a pointer, so
    /// it takes the indexes instead.
    pub template: String,
    pub indexes: Vec<Operand>,
}

/// How each part of a value that contains atomics is copied.
#[derive(Clone, Copy)]
enum Copying {
    Load,
    /// A load whose result WGSL knows to be uniform across the workgroup.
    UniformLoad,
    Store,
}

impl Writer<'_> {
    /// For a constant index, its value and the suffix that selects that part of a composite. Otherwise 0 and `None`.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn step(&mut self, whole: Type, index: &Operand) -> (u32, Option<String>) {
        let position = match index.value.kind() {
            ValueKind::Literal(position) => position,
            ValueKind::Constant(id) => self.module.constants.bits(id).unwrap_or(0) as u32,
            _ => return (0, None),
        };
        let text = match position < self.module.types.part_count(whole).unwrap_or(1 << 31) {
            // WGSL rejects a constant index that is out of range, even though a guard keeps it from being used.
            false => "[0]".to_owned(),
            true if whole.is_struct() => format!(".{}", self.member(whole, position as usize)),
            true if whole.is_vector() => format!(".{}", ["x", "y", "z", "w"][position as usize]),
            true => format!("[{position}]"),
        };
        (position, Some(text))
    }

    /// The suffix, such as `.x` or `[i]`, that selects a part of a value of the type `whole`.
    pub(super) fn path(&mut self, mut whole: Type, indexes: &[Operand]) -> String {
        let mut text = String::new();
        for index in indexes {
            let (position, step) = self.step(whole, index);
            text += &step.unwrap_or_else(|| format!("[{}]", index.bare()));
            whole = self.module.types.part(whole, position).unwrap_or(whole);
        }
        text
    }

    fn place(&self, pointer: &Operand) -> Option<Pointee> {
        self.places.get(pointer.bare()).cloned()
    }

    pub(super) fn access(&mut self, base: &Operand, indexes: &[Operand]) -> Expression {
        if base.ty.space() == Some(Space::Handle) && indexes[0].value.as_constant().is_none() {
            // wgpu has one feature for non-uniform indexing, and every dynamic index is treated as non-uniform here.
            let is_image =
                matches!(self.module.types.element(base.ty.pointee()).kind(), TypeKind::Image(_));
            self.need(if is_image {
                Feature::NonUniformImageIndexing
            } else {
                Feature::NonUniformTextureIndexing
            });
        }
        if self.module.is_buffer_array(base.value) && indexes[0].value.as_constant().is_none() {
            self.need(Feature::NonUniformStorageBufferIndexing);
        }
        let Some(mut place) = self.place(base) else {
            return Expression::tight(format!("{base}{}", self.path(base.ty.pointee(), indexes)));
        };
        let mut text = base.to_string();
        for index in indexes {
            let whole = place.stored.ty;
            let (position, mut step) = self.step(whole, index);
            if whole.is_vector() && place.stored.form != Form::Plain {
                step = step.map(|_| format!("[{}]", position % whole.rows()));
            }
            let (part, swizzle) = self.forms.part(place.stored, position);
            text += &(step.clone().unwrap_or_else(|| format!("[{}]", index.bare())) + swizzle);
            place.template += &step.unwrap_or_else(|| {
                place.indexes.push(index.clone());
                format!("[{}]", parameter(place.indexes.len() - 1))
            });
            place.stored = part;
        }
        if place.stored.form != Form::Plain {
            self.places.insert(text.clone(), place);
        }
        Expression::tight(text)
    }

    /// The length of a runtime array. The operands are a buffer, or an array of buffers and an index.
    pub(super) fn array_length(&mut self, operands: &[Operand]) -> Expression {
        let buffer = match operands {
            [only] => only.to_string(),
            _ => self.access(&operands[0], &operands[1..]).text,
        };
        let ty = self.module.types.element(operands[0].ty.pointee());
        let last = self.member(ty, self.module.types.members(ty).len() - 1);
        Expression::tight(format!("arrayLength(&{buffer}.{last})"))
    }

    pub(super) fn load(&mut self, pointer: &Operand) -> Printed<Expression> {
        match self.place(pointer) {
            None => Ok(pointer.expression.clone()),
            Some(Pointee { stored, .. }) if stored.form == Form::Std140 => {
                self.convert_stored(stored, pointer.bare()).map(Expression::tight)
            }
            Some(place) if place.stored.ty.is_scalar() => {
                Ok(Expression::tight(format!("atomicLoad(&{pointer})")))
            }
            Some(place) => self.load_in_parts(&place, Copying::Load),
        }
    }

    pub(super) fn uniform_load(&mut self, pointer: &Operand) -> Printed<Expression> {
        match self.place(pointer).filter(|place| !place.stored.ty.is_scalar()) {
            Some(place) => self.load_in_parts(&place, Copying::UniformLoad),
            None => Ok(Expression::tight(format!("workgroupUniformLoad(&{pointer})"))),
        }
    }

    fn load_in_parts(&mut self, place: &Pointee, copying: Copying) -> Printed<Expression> {
        let ty = place.stored.ty;
        let copy = self.copy(place.stored, &place.template, "clsl_all", copying, 0);
        let statements = format!("var clsl_all: {};\n{copy}return clsl_all;", self.ty(ty)?);
        self.through("load", ty, &place.indexes, &statements)
    }

    /// The statements that load or store something with atomics in it, part by part.
    fn copy(
        &mut self,
        stored: Stored,
        place: &str,
        value: &str,
        copying: Copying,
        depth: u32,
    ) -> String {
        let (ty, is_plain) = (stored.ty, stored.form == Form::Plain);
        let count = self.module.types.part_count(ty).unwrap_or(0);
        if is_plain || ty.is_scalar() {
            return match copying {
                Copying::UniformLoad => format!("{value} = workgroupUniformLoad(&{place});\n"),
                Copying::Load if is_plain => format!("{value} = {place};\n"),
                Copying::Load => format!("{value} = atomicLoad(&{place});\n"),
                Copying::Store if is_plain => format!("{place} = {value};\n"),
                Copying::Store => format!("atomicStore(&{place}, {value});\n"),
            };
        }
        if ty.is_struct() {
            let member = |index| {
                let name = self.member(ty, index as usize);
                let [place, value] = [place, value].map(|whole| format!("{whole}.{name}"));
                let (part, _) = self.forms.part(stored, index);
                self.copy(part, &place, &value, copying, depth)
            };
            return (0..count).map(member).collect();
        }
        let at = format!("clsl_at{depth}");
        let [place, value] = [place, value].map(|whole| format!("{whole}[{at}]"));
        let (element, _) = self.forms.part(stored, 0);
        let inner = self.copy(element, &place, &value, copying, depth + 1);
        let inner: String = inner.lines().map(|line| format!("    {line}\n")).collect();
        format!("for (var {at} = 0u; {at} < {count}u; {at}++) {{\n{inner}}}\n")
    }

    pub(super) fn store(&mut self, pointer: &Operand, value: &Operand) -> Printed<Expression> {
        Ok(Expression::tight(match self.place(pointer) {
            None => format!("{} = {};", pointer.bare(), value.bare()),
            Some(_) if value.ty.is_scalar() => {
                format!("atomicStore(&{pointer}, {});", value.bare())
            }
            Some(Pointee { stored, template, mut indexes }) => {
                let copy =
                    self.copy(stored, &template, &parameter(indexes.len()), Copying::Store, 0);
                indexes.push(value.clone());
                self.through("store", Type::VOID, &indexes, &copy)?.text + ";"
            }
        }))
    }

    /// An atomic operation, which WGSL calls `name`.
    pub(super) fn atomic(&mut self, name: &str, operands: &[Operand]) -> Printed<Expression> {
        let (pointer, values) = (&operands[0], &operands[1..]);
        let place = self.place(pointer).filter(|_| values.len() == 2);
        let Some(Pointee { template, mut indexes, .. }) = place else {
            return Ok(apply(name, &[format!("&{pointer}").as_str(), values[0].bare()]));
        };
        let [expected, new] = [0, 1].map(|at| parameter(indexes.len() + at));
        // WGSL's compare-exchange is weak: it may fail even though the value is the expected one. So retry it.
        let statements = format!(
            "loop {{\n    let clsl_try = {name}(&{template}, {expected}, {new});\n    \
             if (clsl_try.exchanged | (clsl_try.old_value != {expected})) {{ return clsl_try.old_value; }}\n\
             }}\nreturn {expected};"
        );
        indexes.extend_from_slice(values);
        self.through("atomic", values[0].ty, &indexes, &statements)
    }
}
