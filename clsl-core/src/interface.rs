//! Lays out a stage's interface: the globals through which values come from vertex buffers and pass
//! between stages.
//!
//! A struct is split into one global for each slot, in order, so that each has its own
//! interpolation and no back end meets a struct at a location. A slot that its `:when` leaves out
//! has no global, and keeps its locations.
//!
//! Numbers of 8 and 16 bits travel as 32, which needs no feature and takes no more locations.

use clsl_base::{DiagnosticKind, Fault, Id, Symbol, limits};
use clsl_ir::ir::{self, Global, Op, Role, Slot, Value};
use clsl_ir::types::{Interpolation, Layout, Sampling};

use crate::lower::{Lower, Typed};
use crate::syntax::Form;
use crate::types::{Member, Qualifiers, Scalar, Scalars, Type, Types};

/// The inputs or the outputs of a stage, whose globals are being declared.
pub(crate) struct Side {
    is_input: bool,
    /// If each global is an array with one element for each vertex, the number of vertices.
    pub per_vertex: Option<u32>,
    /// Whether these are the inputs of a fragment shader.
    pub is_interpolated: bool,
    /// Whether these are the per-primitive values of a mesh, whose locations are counted separately.
    pub per_primitive: bool,
    pub next_location: u32,
}

impl Side {
    pub fn inputs(per_vertex: Option<u32>, is_interpolated: bool) -> Self {
        Self { is_input: true, per_vertex, is_interpolated, per_primitive: false, next_location: 0 }
    }

    pub fn outputs(per_vertex: Option<u32>) -> Self {
        Self { is_input: false, ..Self::inputs(per_vertex, false) }
    }

    /// The same side, for the values of a mesh's primitives.
    pub fn of_primitives(self) -> Self {
        Self { per_primitive: true, ..self }
    }

    /// Declares the globals of the output at a position among a stage's values.
    pub fn declare_output(
        &mut self,
        lower: &mut Lower,
        position: usize,
        ty: Type,
        form: Form,
    ) -> Result<Cursor, Fault> {
        let name = lower.module.names.unique(&format!("output-{position}"));
        self.declare(lower, name, ty, Qualifiers::default(), form)
    }

    /// Declares the globals of one value, one after another.
    pub fn declare(
        &mut self,
        lower: &mut Lower,
        name: Symbol,
        ty: Type,
        qualifiers: Qualifiers,
        form: Form,
    ) -> Result<Cursor, Fault> {
        self.check_room(lower, ty, form, "what passes between stages")?;
        let first = Id::new(lower.module.globals.len());
        self.declare_parts(lower, name, ty, qualifiers);
        Ok(Cursor(first))
    }

    /// Declares and reads an input of a vertex shader.
    pub fn attribute(
        &mut self,
        lower: &mut Lower,
        name: Symbol,
        ty: Type,
        form: Form,
    ) -> Result<Typed, Fault> {
        self.check_room(lower, ty, form, "a vertex buffer")?;
        Ok(self.read_attribute(lower, name, ty))
    }

    /// Refuses a type that cannot be put at the next location. `holder` names its container in
    /// errors, such as "a vertex buffer".
    fn check_room(&self, lower: &Lower, ty: Type, form: Form, holder: &str) -> Result<(), Fault> {
        lower.check_value_type(ty, form, "an input or an output")?;
        lower.check_has_bytes(ty, form, holder)?;
        lower.check_no_cooperative(ty, form, holder)?;
        let types = lower.types();
        if types.has_address(ty) {
            return Err(lower
                .fault(form, format!("a pointer or a slice cannot be in {holder}"))
                .help("keep it in a uniform or a buffer, and pass an index"));
        }
        let is_small = types.size(ty, Layout::Std430) <= u64::from(limits::LOCATIONS) * 16;
        if is_small && self.next_location + location_count(types, ty) <= limits::LOCATIONS {
            return Ok(());
        }
        Err(lower
            .fault(form, "with this, the stage is past the limit of 256 locations")
            .kind(DiagnosticKind::Limit)
            .help("pass large data in a storage buffer"))
    }

    fn declare_parts(&mut self, lower: &mut Lower, name: Symbol, ty: Type, qualifiers: Qualifiers) {
        if !is_split(lower.types(), ty) {
            return self.declare_whole(lower, name, ty, qualifiers);
        }
        for (index, part) in lower.types().parts(ty).into_iter().enumerate() {
            let (suffix, own) = match lower.types().members(ty).get(index) {
                Some(Member { name: Some(slot), qualifiers, .. }) => {
                    (lower.name(*slot).to_owned(), *qualifiers)
                }
                _ => (index.to_string(), Qualifiers::default()),
            };
            if own.absence.is_some() {
                self.next_location += location_count(lower.types(), part);
                continue;
            }
            let qualifiers = Qualifiers {
                interpolation: own.interpolation.or(qualifiers.interpolation),
                sampling: own.sampling.or(qualifiers.sampling),
                ..own
            };
            let part_name = format!("{}-{suffix}", lower.name(name));
            let part_name = lower.module.names.unique(&part_name);
            self.declare_parts(lower, part_name, part, qualifiers);
        }
    }

    fn declare_whole(&mut self, lower: &mut Lower, name: Symbol, ty: Type, qualifiers: Qualifiers) {
        let mut interface = ir::Interface::at(Slot::Location(self.next_location));
        if self.per_primitive {
            interface.per_primitive = true;
            if self.is_input {
                interface.interpolation = Interpolation::Flat;
            }
        } else if self.is_interpolated {
            interface.interpolation = match must_be_flat(lower.types(), ty) {
                true => Interpolation::Flat,
                false => qualifiers.interpolation.unwrap_or(Interpolation::Smooth),
            };
            interface.sampling = qualifiers.sampling.unwrap_or(Sampling::Center);
        }
        self.next_location += location_count(lower.types(), ty);
        let ty = carrier(lower, ty);
        let ty = if self.per_vertex.is_some() { lower.array(ty, self.per_vertex) } else { ty };
        let role = if self.is_input { Role::Input(interface) } else { Role::Output(interface) };
        lower.add_global(name, ty, role);
    }

    /// Reads a vertex attribute. A 64-bit number is fetched as 32-bit words, which every GPU supports. Pairs are
    /// fetched as their high parts, and then their low parts.
    fn read_attribute(&mut self, lower: &mut Lower, name: Symbol, ty: Type) -> Typed {
        let erased = ty.erased();
        let mut parts = Vec::new();
        if ty == Type::PAIR || erased.columns() != 1 {
            for part in lower.types().parts(erased) {
                parts.push(self.read_attribute(lower, name, part));
            }
        } else if erased.width() == 64 {
            for first in (0..erased.rows()).step_by(2) {
                let count = (erased.rows() - first).min(2);
                let words = self.read_attribute(lower, name, Type::vector(Scalar::Uint, count * 2));
                for &low in &[0, 2][..count as usize] {
                    let two = lower.swizzle(words, &[low, low + 1]);
                    parts.push(lower.op(Op::Bitcast, erased.component(), [two]));
                }
            }
        } else {
            let role = Role::Input(ir::Interface::at(Slot::Location(self.next_location)));
            self.next_location += 1;
            let global = lower.add_global(name, ty.widened(), role);
            let fetched = lower.raw(Op::Load, ty.widened(), &[Value::global(global)]);
            return lower.resize(fetched, ty);
        }
        lower.assemble(erased, &parts).retyped(ty)
    }
}

/// A position in the sequence of globals that values are split into. Reading or writing a value advances it.
///
/// When those methods are given a `vertex`, they use that vertex's element of each global.
#[derive(Clone)]
pub(crate) struct Cursor(pub Id<Global>);

impl Cursor {
    pub fn read(&mut self, lower: &mut Lower, ty: Type, vertex: Option<Typed>) -> Typed {
        if !is_split(lower.types(), ty) {
            let carried = carrier(lower, ty);
            let pointer = self.next_pointer(lower, carried, vertex);
            let loaded = lower.raw(Op::Load, carried, &[pointer]);
            return resized(lower, loaded, ty);
        }
        let mut parts = Vec::new();
        for (index, part) in lower.types().parts(ty).into_iter().enumerate() {
            parts.push(if lower.types().has_part(ty, index) {
                self.read(lower, part, vertex)
            } else {
                lower.zero(part)
            });
        }
        lower.assemble(ty, &parts)
    }

    pub fn write(&mut self, lower: &mut Lower, value: Typed, vertex: Option<Typed>) {
        if !is_split(lower.types(), value.ty) {
            let carried = carrier(lower, value.ty);
            let (pointer, value) =
                (self.next_pointer(lower, carried, vertex), resized(lower, value, carried));
            lower.statement(Op::Store, &[pointer, value.value]);
            return;
        }
        for index in 0..lower.types().part_count(value.ty).unwrap_or(0) {
            if lower.types().has_part(value.ty, index as usize) {
                let part = lower.part(value, index);
                self.write(lower, part, vertex);
            }
        }
    }

    fn next_pointer(&mut self, lower: &mut Lower, ty: Type, vertex: Option<Typed>) -> Value {
        let global = self.0;
        self.0 = Id::new(global.index() + 1);
        let Some(vertex) = vertex else { return Value::global(global) };
        let pointer = ty.pointer(lower.module.globals[global].space());
        lower.raw(Op::Access, pointer, &[Value::global(global), vertex.value]).value
    }
}

/// The type of the global that carries a value of the type `ty`, which contains no struct.
fn carrier(lower: &mut Lower, ty: Type) -> Type {
    if !ty.is_array() {
        return ty.widened();
    }
    let (element, length) = (lower.types().element(ty), lower.types().part_count(ty));
    let element = carrier(lower, element);
    lower.array(element, length)
}

/// Converts a value to or from its carrier type. `ty` is the type of the result.
fn resized(lower: &mut Lower, value: Typed, ty: Type) -> Typed {
    if !ty.is_array() || value.ty == ty {
        return lower.resize(value, ty);
    }
    let (element, mut parts) = (lower.types().element(ty), Vec::new());
    for index in 0..lower.types().part_count(ty).unwrap_or(0) {
        let part = lower.part(value, index);
        parts.push(resized(lower, part, element));
    }
    lower.assemble(ty, &parts)
}

/// Whether a type holds a number that a GPU cannot interpolate.
pub(crate) fn must_be_flat(types: Types<'_>, ty: Type) -> bool {
    const INTERPOLATED: Scalars =
        Scalars::of(Scalar::Float).or(Scalars::of(Scalar::Half)).or(Scalars::of(Scalar::Complex));
    // A `:bool` cannot pass between stages at all, which has an error of its own.
    !types.scalars(ty).is_within(INTERPOLATED.or(Scalars::of(Scalar::Bool)))
}

/// Whether a type is a struct, or an array of those, and so takes several globals.
pub(crate) fn is_split(types: Types<'_>, ty: Type) -> bool {
    types.innermost(ty).is_struct()
}

/// How many globals a value of the type is split into.
pub(crate) fn global_count(types: Types<'_>, ty: Type) -> usize {
    if !is_split(types, ty) {
        return 1;
    }
    globals_before(types, ty, usize::MAX)
}

/// How many globals are taken by the parts of a split type that come before `position`.
pub(crate) fn globals_before(types: Types<'_>, ty: Type, position: usize) -> usize {
    let mut count = 0;
    for (index, part) in types.parts(ty).into_iter().enumerate().take(position) {
        count += if types.has_part(ty, index) { global_count(types, part) } else { 0 };
    }
    count
}

/// The first location of each of some values that follow one another.
pub(crate) fn first_locations(types: Types<'_>, values: &[Type]) -> Vec<u32> {
    let (mut locations, mut next) = (Vec::with_capacity(values.len()), 0);
    for &ty in values {
        locations.push(next);
        next += location_count(types, ty);
    }
    locations
}

/// How many locations a value of the type takes.
pub(crate) fn location_count(types: Types<'_>, ty: Type) -> u32 {
    let ty = ty.erased();
    match ty.columns() {
        0 => types.parts(ty).into_iter().map(|part| location_count(types, part)).sum(),
        columns => columns * if ty.width() == 64 && ty.rows() > 2 { 2 } else { 1 },
    }
}
