//! Types and constants.

use std::collections::HashSet;

use clsl_base::Id;

use super::{Writer, numbers};
use crate::backend::text::{Printed, no_addresses, spell_formula, unsupported};
use crate::ir::{Constant, ConstantData, Module};
use crate::types::{ImageFormat, SampleKind, Scalar, ScalarSet, Shape, Type, TypeKind};

fn handle(noun: &str, shape: Shape, kind: SampleKind) -> String {
    let prefix = match kind {
        SampleKind::Float => "",
        SampleKind::Int => "i",
        SampleKind::Uint => "u",
    };
    let shape = match shape {
        Shape::One => "1D",
        Shape::OneArray => "1DArray",
        Shape::Two => "2D",
        Shape::TwoArray => "2DArray",
        Shape::Three => "3D",
        Shape::Cube => "Cube",
        Shape::CubeArray => "CubeArray",
        Shape::Multisampled => "2DMS",
        Shape::MultisampledArray => "2DMSArray",
        Shape::Buffer => "Buffer",
    };
    format!("{prefix}{noun}{shape}")
}

/// The GLSL name of a scalar, vector or matrix type. Most have the same name in clsl.
pub fn numeric(ty: Type) -> String {
    let keyword = ty.keyword().unwrap_or_default();
    if ty == Type::HALF {
        "float16_t".into()
    } else if ty.has(Scalar::Half) {
        format!("f16{}", &keyword[1..])
    } else if ty.is_scalar()
        && ty.own_scalars().meets(ScalarSet::SMALL_INTEGERS.or(ScalarSet::INTEGERS_64))
    {
        keyword + "_t"
    } else {
        keyword
    }
}

/// The structs that are used only as the member list of a buffer, and never as a value.
fn only_buffers(module: &Module) -> HashSet<Type> {
    let buffers = module.globals.iter().filter(|(_, global)| global.layout.is_some());
    let mut types: HashSet<Type> = buffers.map(|(_, global)| global.ty).collect();
    for (_, function) in module.functions.iter() {
        for instruction in function.instructions.iter().filter(|one| one.ty.is_struct()) {
            types.remove(&instruction.ty);
        }
    }
    types
}

impl Writer<'_> {
    /// Declares the structs. Every user struct is named here, so that no variable can take a struct's name.
    pub(super) fn declare_structs(&mut self) -> Printed<()> {
        let only_buffers = only_buffers(self.module);
        let replaced = numbers::replaced_structs(self.module);
        for ty in self.module.types.all_structs().filter(|ty| !replaced.contains(ty)) {
            let (record, members) =
                (self.module.types.as_struct(ty), self.module.types.members(ty));
            let name_of = |name: Option<_>| name.map(|name| self.module.names.name(name));
            // In NVIDIA's compiler, a member hides a type of the same name from the members after it.
            let held = members.iter().map(|member| self.innermost(member.ty));
            let taken = held.filter_map(|ty| Some(self.structs.get(&ty)?.0.clone())).collect();
            let names =
                self.names.members(members.iter().map(|member| name_of(member.name)), taken);
            let fields = self.fields(ty, &names)?;
            let name = match record.and_then(|record| name_of(record.name)) {
                Some(name) => self.names.outer(format!("struct {name} {fields}"), Some(name)),
                None => self.names.own(format!("tuple {fields}"), "values"),
            };
            let is_value = self.module.types.is_sized(ty) && !only_buffers.contains(&ty);
            if is_value && self.declared.insert(name.clone()) {
                self.declarations += &format!("\nstruct {name} {{\n{fields}}};\n");
            }
            self.structs.insert(ty, (name, names));
        }
        Ok(())
    }

    /// The innermost element type of nested arrays. Any other type is returned unchanged.
    fn innermost(&self, mut ty: Type) -> Type {
        while let Some(array) = self.module.types.as_array(ty) {
            ty = array.element;
        }
        ty
    }

    pub(super) fn fields(&mut self, ty: Type, names: &[String]) -> Printed {
        let members = self.module.types.members(ty);
        let fields = members
            .iter()
            .zip(names)
            .map(|(member, name)| Ok(format!("    {} {name};\n", self.ty(member.ty)?)));
        // GLSL has no empty struct.
        if members.is_empty() { Ok("    int nothing;\n".into()) } else { fields.collect() }
    }

    pub(super) fn ty(&mut self, ty: Type) -> Printed {
        Ok(match ty.kind() {
            TypeKind::Void => "void".into(),
            TypeKind::Scalar(_) | TypeKind::Vector(..) | TypeKind::Matrix { .. } => {
                self.extend_for_type(ty);
                numeric(ty)
            }
            TypeKind::Array(_) => {
                let (mut inner, mut lengths) = (ty, String::new());
                while let Some(array) = self.module.types.as_array(inner) {
                    let element = array.element;
                    lengths += &format!("[{}]", self.length(inner)?);
                    inner = element;
                }
                self.ty(inner)? + &lengths
            }
            TypeKind::Address => return Err(no_addresses("GLSL for OpenGL")),
            TypeKind::Struct(_) => self.structs[&ty].0.clone(),
            TypeKind::Texture(texture) => {
                handle("sampler", texture.shape, texture.kind)
                    + if texture.shadow { "Shadow" } else { "" }
            }
            TypeKind::Image(image) if image.format.is_some_and(ImageFormat::is_64_bit) => {
                let message = "OpenGL has no image of 64-bit integers".into();
                return Err(unsupported(None, message, "keep the numbers in a storage buffer"));
            }
            TypeKind::Image(image) => handle("image", image.shape, image.kind),
            TypeKind::Cooperative(_) => return Err(super::subgroups::no_matrices()),
            TypeKind::Scene => return Err(super::no_rays()),
            // A sampler is bound with its texture, so this type is only a placeholder among arguments.
            TypeKind::Sampler { .. } => "int".into(),
            TypeKind::Pointer(..) => {
                return Err(unsupported(None, "GLSL has no pointers".into(), "pass the value"));
            }
        })
    }

    /// The text between the brackets of an array type.
    fn length(&mut self, ty: Type) -> Printed {
        let (module, types) = (self.module, &self.module.types);
        let Some(length) = types.specialized_length(ty) else {
            return Ok(types.part_count(ty).map_or(String::new(), |length| length.to_string()));
        };
        let value = spell_formula(&types.formulas, length.declared, &mut |id| {
            let own =
                module.specialization(id).map_or(Type::UINT, |global| module.globals[global].ty);
            let given = format!("CLSL_SPECIALIZATION_{id}");
            Ok(if own == Type::BOOL {
                format!("uint(bool({given}))")
            } else {
                format!("uint({given})")
            })
        })?;
        let name = self.names.own(format!("length {value}"), "length");
        if self.declared.insert(name.clone()) {
            self.declarations += &format!("\nconst int {name} = int({value});\n");
        }
        Ok(name)
    }

    pub(super) fn member(&self, ty: Type, index: usize) -> &str {
        &self.structs[&ty].1[index]
    }

    /// The zero value of `ty`. Results are cached, because types share parts.
    pub(super) fn spell_zero(&mut self, ty: Type) -> Printed {
        if let Some(zero) = self.zeros.get(&ty) {
            return Ok(zero.clone());
        }
        let zero = self.make_zero(ty)?;
        self.zeros.insert(ty, zero.clone());
        Ok(zero)
    }

    fn make_zero(&mut self, ty: Type) -> Printed {
        let name = self.ty(ty)?;
        if let Some(array) = self.module.types.as_array(ty) {
            let (length, element) = (self.length(ty)?, self.spell_zero(array.element)?);
            let statements = format!(
                "{name} clsl_all; for (int clsl_at = 0; clsl_at < {length}; clsl_at++) clsl_all[clsl_at] = {element}; return clsl_all;"
            );
            return Ok(self.helper("zero", ty, &[], &statements)? + "()");
        }
        let members = self.module.types.members(ty);
        if members.is_empty() {
            return Ok(format!("{name}(0)"));
        }
        let zeros =
            members.iter().map(|member| self.spell_zero(member.ty)).collect::<Printed<Vec<_>>>()?;
        Ok(self.helper("zero", ty, &[], &format!("return {name}({});", zeros.join(", ")))? + "()")
    }

    pub(super) fn spell_constant(&mut self, id: Id<Constant>) -> Printed {
        let constants = &self.module.constants;
        let Constant { ty, data } = constants[id];
        match data {
            ConstantData::Scalar(bits) => {
                self.extend_for_type(ty);
                return Ok(scalar(ty, bits));
            }
            ConstantData::Zero | ConstantData::Composite { count: 0, .. } => {
                return self.spell_zero(ty);
            }
            ConstantData::Composite { .. } => {}
        }
        if let Some(name) = self.aggregates.get(&id) {
            return Ok(name.clone());
        }
        let parts = constants.parts(id);
        let parts = if ty.is_vector() && parts.iter().all(|part| *part == parts[0]) {
            &parts[..1]
        } else {
            parts
        };
        let parts =
            parts.iter().map(|part| self.spell_constant(*part)).collect::<Printed<Vec<_>>>()?;
        let (type_name, parts) = (self.ty(ty)?, parts.join(", "));
        if ty.scalar().is_some() {
            return Ok(format!("{type_name}({parts})"));
        }
        // Parts may be shared, so each array and struct is spelled once.
        let name = self.names.own(format!("{type_name}({parts})"), "table");
        if self.declared.insert(name.clone()) {
            let qualifier =
                if parts.contains("clsl_") || parts.contains("packDouble") { "" } else { "const " };
            self.declarations +=
                &format!("\n{qualifier}{type_name} {name} = {type_name}({parts});\n");
        }
        self.aggregates.insert(id, name.clone());
        Ok(name)
    }
}

pub fn scalar(ty: Type, bits: u64) -> String {
    let (float, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    // A compiler may flush a subnormal literal to zero, and GLSL has no literal for an infinity.
    match ty.scalar() {
        Some(Scalar::Bool) => (bits != 0).to_string(),
        Some(Scalar::Int) if bits as i32 == i32::MIN => "int(0x80000000u)".into(),
        Some(Scalar::Int) => (bits as i32).to_string(),
        Some(Scalar::Float) if float.is_normal() || bits == 0 => format!("{float:?}"),
        Some(Scalar::Float) => format!("uintBitsToFloat({bits:#x}u)"),
        Some(Scalar::Double) if is_short(double) || bits == 0 => format!("{double:?}lf"),
        Some(Scalar::Double) => {
            let (low, high) = (bits as u32, bits >> 32);
            format!("packDouble2x32(uvec2({low:#x}u, {high:#x}u) /* {double:?} */)")
        }
        Some(Scalar::Int64) if bits as i64 == i64::MIN => "int64_t(0x8000000000000000ul)".into(),
        Some(Scalar::Int64) => format!("{}l", bits as i64),
        Some(Scalar::Uint64) => format!("{bits}ul"),
        _ => format!("{bits}u"),
    }
}

/// Whether a few decimal digits give a double exactly. NVIDIA's driver reads any other literal to within one
/// unit of its last place, and not to the nearest double.
fn is_short(double: f64) -> bool {
    (1.0..1e9).contains(&(double.abs() * 256.0)) && (double * 256.0).fract() == 0.0
}
