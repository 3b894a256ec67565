//! The types of values.

use clsl_types::{Access, Feature};

use super::{Section, Writer, refusals};
use crate::backend::Error;
use crate::backend::text::{Printed, no_addresses, unsupported};
use crate::types::{Image, SampleKind, Scalar, Shape, Texture, Type, TypeKind};

/// The WGSL name of a scalar, vector or matrix type that has no doubles.
pub fn numeric(ty: Type) -> String {
    let (scalar, letter) = match ty.scalar() {
        Some(Scalar::Bool) => ("bool", "<bool>"),
        Some(Scalar::Int) => ("i32", "i"),
        Some(Scalar::Uint) => ("u32", "u"),
        Some(Scalar::Float) => ("f32", "f"),
        Some(Scalar::Half) => ("f16", "h"),
        Some(Scalar::Int16) => ("i16", "<i16>"),
        Some(Scalar::Uint16) => ("u16", "<u16>"),
        Some(Scalar::Int64) => ("i64", "<i64>"),
        Some(Scalar::Uint64) => ("u64", "<u64>"),
        // No WGSL compiler accepts these types, and `refusals` ensures that none is printed.
        Some(Scalar::Int8) => ("i8", "<i8>"),
        Some(Scalar::Uint8) => ("u8", "<u8>"),
        Some(Scalar::Double) | None => ("f64", "<f64>"),
    };
    match (ty.columns(), ty.rows()) {
        (1, 1) => scalar.to_owned(),
        (1, rows) => format!("vec{rows}{letter}"),
        (columns, rows) => format!("mat{columns}x{rows}{letter}"),
    }
}

pub fn array(element: &str, length: Option<u32>) -> String {
    length
        .map_or_else(|| format!("array<{element}>"), |length| format!("array<{element}, {length}>"))
}

fn lacks(ty: Type, help: &str) -> Error {
    unsupported(None, format!("WGSL has no texture of the shape of `{ty:?}`"), help)
}

fn shape_name(ty: Type, shape: Shape) -> Printed<&'static str> {
    match shape {
        Shape::One => Ok("1d"),
        Shape::Two => Ok("2d"),
        Shape::TwoArray => Ok("2d_array"),
        Shape::Three => Ok("3d"),
        Shape::Cube => Ok("cube"),
        Shape::CubeArray => Ok("cube_array"),
        Shape::Multisampled => Ok("multisampled_2d"),
        Shape::OneArray => Err(lacks(ty, "use an array of 2D layers, each one texel high")),
        Shape::MultisampledArray => Err(lacks(ty, "bind each layer as a texture of its own")),
        Shape::Buffer => Err(lacks(ty, "use a storage buffer")),
    }
}

/// The WGSL type of a storage image. An image has one access in a layout, so it is `atomic` in all stages if any stage
/// has an atomic on a texel.
fn image(image: Image, access: Access, has_atomics: bool) -> Printed {
    let shape = match image.shape {
        Shape::Cube | Shape::CubeArray => {
            return Err(lacks(image.ty(), "bind the faces as an array of 2D layers"));
        }
        Shape::Multisampled => {
            return Err(lacks(image.ty(), "read it as a `:sampler2d-ms`, and write it by drawing"));
        }
        shape @ (Shape::One
        | Shape::OneArray
        | Shape::Two
        | Shape::TwoArray
        | Shape::Three
        | Shape::MultisampledArray
        | Shape::Buffer) => shape_name(image.ty(), shape)?,
    };
    let format = image.format.ok_or_else(refusals::unformatted)?.name().replace('-', "");
    let access = match access {
        Access::Read => "read",
        Access::Write => "write",
        Access::ReadWrite
            if has_atomics && image.has_atomics() && image.kind != SampleKind::Float =>
        {
            "atomic"
        }
        Access::ReadWrite => "read_write",
    };
    Ok(format!("texture_storage_{shape}<{format}, {access}>"))
}

/// The type of the sampler that goes with a texture of the type `ty`, if one does.
pub fn sampler(ty: Type) -> Option<&'static str> {
    match ty.pointee().kind() {
        TypeKind::Texture(Texture { apart: true, .. }) => None,
        TypeKind::Texture(Texture { shadow: true, .. }) => Some("sampler_comparison"),
        TypeKind::Texture(texture) => texture.shape.has_levels().then_some("sampler"),
        TypeKind::Void
        | TypeKind::Address
        | TypeKind::Scalar(_)
        | TypeKind::Vector(..)
        | TypeKind::Matrix { .. }
        | TypeKind::Cooperative(_)
        | TypeKind::Image(_)
        | TypeKind::Sampler { .. }
        | TypeKind::Scene
        | TypeKind::Array(_)
        | TypeKind::Struct(_)
        | TypeKind::Pointer(..) => None,
    }
}

/// The name of the sampler that is declared together with the texture `texture`.
pub fn sampler_of(texture: &str) -> String {
    format!("clsl_sampler_{texture}")
}

impl Writer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> Printed {
        self.ty_with(ty, Access::ReadWrite)
    }

    /// An array of `element` that is as long as the array `ty`.
    pub(super) fn array_like(&mut self, ty: Type, element: &str) -> Printed {
        let module = self.module;
        let Some(length) = module.types.specialized_length(ty) else {
            return Ok(array(element, module.types.part_count(ty)));
        };
        let length = crate::backend::text::spell_formula(
            &module.types.formulas,
            length.declared,
            &mut |id| {
                let missing = || {
                    crate::refusal::Error::Internal("a length's specialization is missing".into())
                };
                let global = module.specialization(id).ok_or_else(missing)?;
                let name = self.use_global(global)?;
                Ok(if module.globals[global].ty == Type::UINT {
                    name
                } else {
                    format!("u32({name})")
                })
            },
        )?;
        Ok(format!("array<{element}, {length}>"))
    }

    /// The WGSL name of `ty`. `access` is that of a storage image, which WGSL makes part of the type.
    pub(super) fn ty_with(&mut self, ty: Type, access: Access) -> Printed {
        match ty.kind() {
            _ if ty.has(Scalar::Double) => Err(refusals::unread_doubles()),
            TypeKind::Scalar(_) | TypeKind::Vector(..) | TypeKind::Matrix { .. } => {
                self.need_scalar(ty)?;
                Ok(numeric(ty))
            }
            TypeKind::Array(id) if self.module.types.element(ty).is_handle() => {
                self.program.directives.insert("enable wgpu_binding_array");
                let whole = &self.module.types.arrays[id];
                Ok(format!(
                    "binding_{}",
                    array(&self.ty_with(whole.element, access)?, whole.length)
                ))
            }
            TypeKind::Array(id) => {
                let element = self.ty(self.module.types.arrays[id].element)?;
                self.array_like(ty, &element)
            }
            TypeKind::Address => Err(no_addresses("WGSL")),
            TypeKind::Cooperative(matrix) => self.cooperative_type(matrix),
            TypeKind::Struct(_) => self.structure(ty),
            TypeKind::Scene => Ok(self.scene_type()),
            TypeKind::Texture(texture) => self.texture(texture),
            TypeKind::Sampler { compares } => {
                Ok(if compares { "sampler_comparison" } else { "sampler" }.into())
            }
            TypeKind::Image(one) => {
                image(one, access, self.program.features.contains(&Feature::TextureAtomics))
            }
            TypeKind::Pointer(_, handle) if handle.is_handle() => self.ty_with(handle, access),
            TypeKind::Pointer(_, pointee) => Ok(format!("ptr<function, {}>", self.ty(pointee)?)),
            TypeKind::Void => Err(Error::Internal("nothing has no type".into())),
        }
    }

    fn texture(&mut self, texture: Texture) -> Printed {
        if texture.subpass {
            return Err(refusals::subpass_input());
        }
        let shape = shape_name(texture.ty(), texture.shape)?;
        if texture.shape == Shape::CubeArray {
            self.need(Feature::CubeArrays);
        }
        match texture {
            Texture { shadow: true, shape: Shape::One, .. } => {
                Err(lacks(texture.ty(), "use a `:sampler2d-shadow` that is one texel high"))
            }
            Texture { shadow: true, .. } => Ok(format!("texture_depth_{shape}")),
            Texture { kind: SampleKind::Float, .. } => Ok(format!("texture_{shape}<f32>")),
            Texture { kind: SampleKind::Int, .. } => Ok(format!("texture_{shape}<i32>")),
            Texture { kind: SampleKind::Uint, .. } => Ok(format!("texture_{shape}<u32>")),
        }
    }

    fn structure(&mut self, ty: Type) -> Printed {
        if let Some((name, _)) = self.structs.get(&ty).filter(|(name, _)| !name.is_empty()) {
            return Ok(name.clone());
        }
        let members = self.module.types.members(ty).iter().enumerate();
        let fields = members
            .map(|(at, member)| Ok(format!("{}: {}", self.member(ty, at), self.ty(member.ty)?)));
        let fields = fields.collect::<Printed<Vec<_>>>()?;
        let name = self.declare_struct(ty, "", &fields);
        self.structs.get_or_default(ty).0.clone_from(&name);
        Ok(name)
    }

    /// Declares the struct `ty`, or an in-memory version of it if `suffix` is not empty, and returns its name.
    pub(super) fn declare_struct(&mut self, ty: Type, suffix: &str, fields: &[String]) -> String {
        let mut fields: String = fields.iter().map(|field| format!("    {field},\n")).collect();
        if fields.is_empty() {
            // WGSL has no empty struct.
            fields += "    clsl_nothing: u32,\n";
        }
        let own = self.module.types.as_struct(ty).and_then(|record| record.name);
        let own = own.map_or("values", |name| self.module.names.name(name));
        let name = self
            .program
            .names
            .capitalized(format!("struct {own} {fields}"), &format!("{own}{suffix}"));
        self.declare(Section::Types, &name, &format!("struct {name} {{\n{fields}}}"));
        name
    }

    /// The name of a struct's member, which is the same in the struct's in-memory versions.
    pub(super) fn member(&mut self, ty: Type, index: usize) -> String {
        let (module, names) = (self.module, &mut self.program.names);
        let (_, members) = self.structs.get_or_insert_with(ty, || {
            let members = module.types.members(ty).iter();
            (
                String::new(),
                names.members(
                    members.map(|one| one.name.map(|name| module.names.name(name))),
                    Default::default(),
                ),
            )
        });
        members[index].clone()
    }
}
