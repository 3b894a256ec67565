//! The globals through which values come from vertex buffers and pass between stages.
//!
//! A struct is split into one global for each slot, in order, so that each has its own
//! interpolation and no back end meets a struct at a location.

use clsl_base::{DiagnosticKind, Fault, Id, Symbol, limits};
use clsl_ir::ir::{Global, Interface, Op, Role, Slot, Value};
use clsl_ir::types::{Interpolation, Keywords, Layout, Sampling, Space};
use clsl_types::{SampleKind, Step, VertexFormat};

use crate::check::{Checker, Feed, Origin};
use crate::lower::Typed;
use crate::syntax::Form;
use crate::types::{Qualifiers, Scalar, Scalars, Type};

/// One side of a stage, whose globals are being declared.
pub(in crate::check) struct Side {
    pub space: Space,
    /// How many vertices each global has a value for.
    pub per_vertex: Option<u32>,
    pub interpolated: bool,
    pub next_location: u32,
}

impl Side {
    pub fn outputs(per_vertex: Option<u32>) -> Self {
        Self { space: Space::Output, per_vertex, interpolated: false, next_location: 0 }
    }
}

impl Checker<'_> {
    /// Whether a type holds a number that a GPU cannot interpolate.
    fn must_be_flat(&self, ty: Type) -> bool {
        const INTERPOLATED: Scalars = Scalars::of(Scalar::Float).or(Scalars::of(Scalar::Complex));
        // A `:bool` passes between no stages, which has an error of its own.
        !self.types().scalars(ty).is_within(INTERPOLATED.or(Scalars::of(Scalar::Bool)))
    }

    pub(super) fn qualifiers(
        &self,
        ty: Type,
        interpolation: Option<Form>,
        sampling: Option<Form>,
    ) -> Result<Qualifiers, Fault> {
        let qualifiers = Qualifiers {
            interpolation: self.optional_keyword(interpolation, "an interpolation")?,
            sampling: self.optional_keyword(sampling, "a sampling")?,
        };
        match (interpolation, qualifiers.interpolation) {
            (Some(form), Some(asked))
                if asked != Interpolation::Flat && self.must_be_flat(ty) && !self.is_split(ty) =>
            {
                let message = format!(
                    "{} cannot be interpolated `:{}`: a GPU interpolates `:float` values only",
                    self.lower.spell(ty),
                    asked.name()
                );
                Err(self.fault(form, message).help("write `:flat`, or leave the option out"))
            }
            _ => Ok(qualifiers),
        }
    }

    /// Whether a type is a struct, or an array of those.
    pub(in crate::check) fn is_split(&self, ty: Type) -> bool {
        self.types().innermost(ty).is_struct()
    }

    /// How many globals a value of the type is split into.
    pub(in crate::check) fn global_count(&self, ty: Type) -> usize {
        if self.is_split(ty) {
            self.types().parts(ty).into_iter().map(|part| self.global_count(part)).sum()
        } else {
            1
        }
    }

    fn location_count(&self, ty: Type) -> u32 {
        let ty = ty.erased();
        match ty.columns() {
            0 => self.types().parts(ty).into_iter().map(|part| self.location_count(part)).sum(),
            columns => columns * if ty.has(Scalar::Double) && ty.rows() > 2 { 2 } else { 1 },
        }
    }

    /// Refuses a type that cannot be at `location`. `place` is as in "a vertex buffer".
    pub(super) fn check_located(
        &self,
        ty: Type,
        location: u32,
        form: Form,
        place: &str,
    ) -> Result<(), Fault> {
        self.check_value_type(ty, form, "an input or an output")?;
        self.check_no_bool(ty, form, place)?;
        let is_small = self.types().size(ty, Layout::Std430) <= u64::from(limits::LOCATIONS) * 16;
        if is_small && location + self.location_count(ty) <= limits::LOCATIONS {
            return Ok(());
        }
        Err(self
            .fault(form, "with this, the stage is past the limit of 256 locations")
            .kind(DiagnosticKind::Limit)
            .help("pass large data in a storage buffer"))
    }

    /// Declares the globals of one value, one after another, and gives the first.
    pub(in crate::check) fn declare_varying(
        &mut self,
        side: &mut Side,
        name: Symbol,
        ty: Type,
        qualifiers: Qualifiers,
        form: Form,
    ) -> Result<Id<Global>, Fault> {
        self.check_located(ty, side.next_location, form, "what passes between stages")?;
        let first = Id::new(self.lower.module.globals.len());
        self.declare_parts(side, name, ty, qualifiers);
        Ok(first)
    }

    fn declare_parts(&mut self, side: &mut Side, name: Symbol, ty: Type, qualifiers: Qualifiers) {
        if self.is_split(ty) {
            for (index, part) in self.types().parts(ty).into_iter().enumerate() {
                let member = self.types().members(ty).get(index).copied();
                let suffix = member
                    .and_then(|member| member.name)
                    .map_or(index.to_string(), |slot| self.name(slot).to_owned());
                let part_name = format!("{}-{suffix}", self.name(name));
                let qualifiers = Qualifiers {
                    interpolation: member
                        .and_then(|member| member.qualifiers.interpolation)
                        .or(qualifiers.interpolation),
                    sampling: member
                        .and_then(|member| member.qualifiers.sampling)
                        .or(qualifiers.sampling),
                };
                let part_name = self.lower.module.names.unique(&part_name);
                self.declare_parts(side, part_name, part, qualifiers);
            }
            return;
        }
        let mut interface = Interface::at(Slot::Location(side.next_location));
        if side.interpolated {
            let asked = qualifiers.interpolation.unwrap_or(Interpolation::Smooth);
            interface.interpolation =
                if self.must_be_flat(ty) { Interpolation::Flat } else { asked };
            interface.sampling = qualifiers.sampling.unwrap_or(Sampling::Center);
        }
        side.next_location += self.location_count(ty);
        let ty = side.per_vertex.map_or(ty, |count| self.lower.array(ty, Some(count)));
        let role = if side.space == Space::Input {
            Role::Input(interface)
        } else {
            Role::Output(interface)
        };
        self.catalog.add_global(self.lower.module, name, ty, role, Origin::Itself);
    }

    /// The pointer to the next global, or to one vertex's value in it.
    fn next_pointer(&mut self, next: &mut Id<Global>, ty: Type, vertex: Option<Typed>) -> Value {
        let global = std::mem::replace(next, Id::new(next.index() + 1));
        let pointer = ty.pointer(self.lower.module.globals[global].space());
        match vertex {
            Some(vertex) => {
                self.lower.raw(Op::Access, pointer, &[Value::global(global), vertex.value]).value
            }
            None => Value::global(global),
        }
    }

    pub(super) fn read_varying(
        &mut self,
        next: &mut Id<Global>,
        ty: Type,
        vertex: Option<Typed>,
    ) -> Typed {
        if !self.is_split(ty) {
            let pointer = self.next_pointer(next, ty, vertex);
            return self.lower.raw(Op::Load, ty, &[pointer]);
        }
        let parts: Vec<Typed> = self
            .types()
            .parts(ty)
            .into_iter()
            .map(|part| self.read_varying(next, part, vertex))
            .collect();
        self.lower.assemble(ty, &parts)
    }

    pub(in crate::check) fn write_varying(
        &mut self,
        next: &mut Id<Global>,
        value: Typed,
        vertex: Option<Typed>,
    ) {
        if !self.is_split(value.ty) {
            let pointer = self.next_pointer(next, value.ty, vertex);
            self.lower.raw(Op::Store, Type::VOID, &[pointer, value.value]);
            return;
        }
        for index in 0..self.types().part_count(value.ty).unwrap_or(0) {
            let part = self.lower.part(value, index);
            self.write_varying(next, part, vertex);
        }
    }

    /// The name of the output at a position among a stage's values.
    pub(in crate::check) fn output_name(&mut self, index: usize) -> Symbol {
        self.lower.module.names.unique(&format!("output-{index}"))
    }

    /// What `:format` and `:step` say of a vertex shader's input.
    pub(super) fn feed(
        &self,
        ty: Type,
        format: Option<Form>,
        step: Option<Form>,
    ) -> Result<Feed, Fault> {
        let per_instance = self.optional_keyword(step, "a step")? == Some(Step::Instance);
        let Some(form) = format else { return Ok(Feed { per_instance, format: None }) };
        let format: VertexFormat = self.keyword(form, "a vertex format")?;
        let scalar = match format.kind() {
            SampleKind::Float => Scalar::Float,
            SampleKind::Int => Scalar::Int,
            SampleKind::Uint => Scalar::Uint,
        };
        if ty.columns() == 1 && ty.has(scalar) {
            return Ok(Feed { per_instance, format: Some(format) });
        }
        let (given, own) =
            (self.lower.spell(Type::vector(scalar, format.channels())), self.lower.spell(ty));
        Err(self.fault(form, format!("`:{format}` gives {given}, and this input is {own}")).help(
            format!("make it {given} and convert it in the shader, or choose another format"),
        ))
    }

    /// Declares and reads a vertex shader's input. Doubles come as their words, which every GPU
    /// can fetch, and pairs as their high parts and then their low.
    pub(super) fn read_attribute(&mut self, name: Symbol, ty: Type, location: &mut u32) -> Typed {
        let erased = ty.erased();
        if ty == Type::PAIR || erased.columns() != 1 {
            let parts: Vec<Typed> = self
                .types()
                .parts(erased)
                .into_iter()
                .map(|part| self.read_attribute(name, part, location))
                .collect();
            return self.lower.assemble(erased, &parts).retyped(ty);
        }
        if erased.has(Scalar::Double) {
            let mut doubles = Vec::new();
            for first in (0..erased.rows()).step_by(2) {
                let count = (erased.rows() - first).min(2);
                let words =
                    self.read_attribute(name, Type::vector(Scalar::Uint, count * 2), location);
                for low in [0, 2].into_iter().take(count as usize) {
                    let two = self.lower.swizzle(words, &[low, low + 1]);
                    doubles.push(self.lower.op(Op::Bitcast, Type::DOUBLE, [two]));
                }
            }
            return self.lower.assemble(erased, &doubles).retyped(ty);
        }
        let role = Role::Input(Interface::at(Slot::Location(*location)));
        *location += 1;
        let global = self.catalog.add_global(self.lower.module, name, ty, role, Origin::Itself);
        self.lower.raw(Op::Load, ty, &[Value::global(global)])
    }
}
