//! Reaches into composites, and loads, stores and updates memory.

use clsl_types::Feature;

use super::globals::DISCARDED;
use super::stored::{Form, Stored};
use super::types::numeric;
use super::{Writer, apply, parameter};
use crate::backend::text::{Expression, Operand, Printed};
use crate::ir::{Op, ValueKind};
use crate::types::{Space, Type, TypeKind};

/// Where a pointer points, in memory whose type is not its values'.
#[derive(Clone)]
pub struct Place {
    pub stored: Stored,
    /// Its text in a helper, which WGSL does not let take such a pointer: it takes the indexes.
    pub template: String,
    pub indexes: Vec<Operand>,
}

impl Writer<'_> {
    /// The position that an index always has, or else 0, and what follows a composite to reach it.
    fn step(&mut self, whole: Type, index: &Operand) -> (u32, Option<String>) {
        let position = match index.value.kind() {
            ValueKind::Literal(position) => position,
            ValueKind::Constant(id) => self.module.constants.bits(id).unwrap_or(0) as u32,
            _ => return (0, None),
        };
        let text = match position < self.module.types.part_count(whole).unwrap_or(1 << 31) {
            // WGSL refuses such a constant, though a guard keeps it from being used.
            false => "[0]".to_owned(),
            true if whole.is_struct() => format!(".{}", self.member(whole, position as usize)),
            true if whole.is_vector() => format!(".{}", ["x", "y", "z", "w"][position as usize]),
            true => format!("[{position}]"),
        };
        (position, Some(text))
    }

    /// What follows a value of the type `whole`, to reach its part.
    pub(super) fn path(&mut self, mut whole: Type, indexes: &[Operand]) -> String {
        let mut text = String::new();
        for index in indexes {
            let (position, step) = self.step(whole, index);
            text += &step.unwrap_or_else(|| format!("[{}]", index.bare()));
            whole = self.module.types.part(whole, position).unwrap_or(whole);
        }
        text
    }

    fn place(&self, pointer: &Operand) -> Option<Place> {
        self.places.get(pointer.bare()).cloned()
    }

    pub(super) fn access(&mut self, base: &Operand, indexes: &[Operand]) -> Expression {
        if base.ty.space() == Some(Space::Handle) && indexes[0].value.as_constant().is_none() {
            // wgpu has one feature for the dynamic indexes that may differ, and they are not told apart here.
            let is_image =
                matches!(self.module.types.element(base.ty.pointee()).kind(), TypeKind::Image(_));
            self.need(if is_image {
                Feature::NonUniformImageIndexing
            } else {
                Feature::NonUniformTextureIndexing
            });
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
            let (part, swizzle) = place.stored.part(&self.module.types, position);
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

    pub(super) fn load(&mut self, pointer: &Operand) -> Printed<Expression> {
        match self.place(pointer) {
            None => Ok(pointer.expression.clone()),
            Some(Place { stored, .. }) if stored.form == Form::Std140 => {
                self.convert_stored(&stored, pointer.bare()).map(Expression::tight)
            }
            Some(place) if place.stored.ty.is_scalar() => {
                Ok(Expression::tight(format!("atomicLoad(&{pointer})")))
            }
            Some(place) => self.load_atomics(&place, ""),
        }
    }

    pub(super) fn uniform_load(&mut self, pointer: &Operand) -> Printed<Expression> {
        match self.place(pointer).filter(|place| !place.stored.ty.is_scalar()) {
            Some(place) => self.load_atomics(&place, "workgroupBarrier();\n"),
            None => Ok(Expression::tight(format!("workgroupUniformLoad(&{pointer})"))),
        }
    }

    fn load_atomics(&mut self, place: &Place, barrier: &str) -> Printed<Expression> {
        let (ty, copy) =
            (place.stored.ty, self.copy(&place.stored, &place.template, "$all", Op::Load, 0));
        let statements =
            format!("var $all: {};\n{barrier}{copy}{barrier}return $all;", self.ty(ty)?);
        self.through("load", ty, &place.indexes, &statements)
    }

    /// The statements that load or store something with atomics in it, part by part.
    fn copy(&mut self, stored: &Stored, place: &str, value: &str, op: Op, depth: u32) -> String {
        let (types, ty) = (&self.module.types, stored.ty);
        let count = types.part_count(ty).unwrap_or(0);
        match (&stored.form, op) {
            (Form::Plain, Op::Load) => format!("{value} = {place};\n"),
            (Form::Plain, _) => format!("{place} = {value};\n"),
            (_, Op::Load) if ty.is_scalar() => format!("{value} = atomicLoad(&{place});\n"),
            _ if ty.is_scalar() => format!("atomicStore(&{place}, {value});\n"),
            _ if ty.is_struct() => (0..count)
                .map(|index| {
                    let name = self.member(ty, index as usize);
                    let [place, value] = [place, value].map(|whole| format!("{whole}.{name}"));
                    self.copy(&stored.part(types, index).0, &place, &value, op, depth)
                })
                .collect(),
            _ => {
                let at = format!("$at{depth}");
                let [place, value] = [place, value].map(|whole| format!("{whole}[{at}]"));
                let inner = self.copy(&stored.part(types, 0).0, &place, &value, op, depth + 1);
                let inner: String = inner.lines().map(|line| format!("    {line}\n")).collect();
                format!("for (var {at} = 0u; {at} < {count}u; {at}++) {{\n{inner}}}\n")
            }
        }
    }

    pub(super) fn store(&mut self, pointer: &Operand, value: &Operand) -> Printed<Expression> {
        let text = match self.place(pointer) {
            None => format!("{} = {};", pointer.bare(), value.bare()),
            Some(_) if value.ty.is_scalar() => {
                format!("atomicStore(&{pointer}, {});", value.bare())
            }
            Some(Place { stored, template, mut indexes }) => {
                let copy = self.copy(&stored, &template, &parameter(indexes.len()), Op::Store, 0);
                indexes.push(value.clone());
                self.through("store", Type::VOID, &indexes, &copy)?.text + ";"
            }
        };
        Ok(if pointer.ty.space() == Some(Space::Storage) {
            self.unless_discarded(text)
        } else {
            Expression::tight(text)
        })
    }

    /// A helper invocation's writes are dropped.
    pub(super) fn unless_discarded(&self, statement: String) -> Expression {
        Expression::tight(if self.discards {
            format!("if (!{DISCARDED}) {{ {statement} }}")
        } else {
            statement
        })
    }

    /// An atomic operation, which WGSL calls `name`.
    pub(super) fn atomic(&mut self, name: &str, operands: &[Operand]) -> Printed<Expression> {
        let (pointer, values, ty) = (&operands[0], &operands[1..], operands[1].ty);
        let place = self.place(pointer).filter(|_| self.discards || values.len() == 2);
        let Some(Place { template, mut indexes, .. }) = place else {
            return Ok(apply(name, &[format!("&{pointer}").as_str(), values[0].bare()]));
        };
        let [first, second] = [0, 1].map(|at| parameter(indexes.len() + at));
        let mut statements = match self.discards {
            true => format!("if ({DISCARDED}) {{ return {}(); }}\n", numeric(ty)),
            false => String::new(),
        };
        statements += &match values.len() {
            1 => format!("return {name}(&{template}, {first});"),
            // WGSL's exchange may fail though the value is the one expected.
            _ => format!(
                "loop {{\n    let $try = {name}(&{template}, {first}, {second});\n    \
                 if ($try.exchanged | ($try.old_value != {first})) {{ return $try.old_value; }}\n}}\nreturn {first};"
            ),
        };
        indexes.extend_from_slice(values);
        self.through("atomic", ty, &indexes, &statements)
    }
}
