//! Writes a program's reflection as a constant expression.
//!
//! The expressions use names that `clsl::__private` exports, so they must be wrapped with [`in_scope`].

use std::borrow::Cow;

use clsl_types::__private::{
    AliasParts, ArrayParts, EnumParts, GroupParts, InputParts, Operator, ProgramParts,
    ResourceParts, ShaderParts, SlotParts, SpecializationParts, StructParts, TargetParts, Term,
    Text, TypeRef, TypeTable, UniformParts, VariantParts, parts_of,
};
use clsl_types::{__private::RayParts, HitGroup, MeshOutput, MeshShape};
use clsl_types::{__private::SubgroupParts, CooperativeMatrix, CooperativeProduct, CooperativeUse};
use clsl_types::{
    Access, Binding, BindingKind, ClipSpace, Dimension, Feature, ImageFormat, Program, SampleKind,
    Scalar, Stage, Stages, Step, Target, TextureShape, VertexAttribute, VertexFormat, VertexLayout,
    VulkanVersion,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::host_type::double;
use super::names::{Case, identifier};

pub fn in_scope(root: &TokenStream, expression: TokenStream) -> TokenStream {
    quote!({ use #root::__private::*; #expression })
}

/// The name of the constant that holds a stage's words.
pub fn stage_constant(stage: Stage) -> Ident {
    identifier(&Case::Upper.spell(stage.name()))
}

pub trait Expression {
    /// A constant expression whose value equals `self`.
    fn expression(&self) -> TokenStream;
}

/// Implements [`Expression`] for each type, from a closure that maps a value to its tokens.
macro_rules! expressions {
    ($($ty:ty: |$value:pat_param| $body:expr;)*) => {$(
        impl Expression for $ty {
            fn expression(&self) -> TokenStream {
                let $value = self;
                $body
            }
        }
    )*};
}

/// Implements [`Expression`] for enums with no fields, whose `Debug` output is the variant's name.
macro_rules! variants {
    ($($ty:ident),*) => {
        expressions! {$(
            $ty: |value| {
                let variant = format_ident!("{}", format!("{value:?}"));
                quote!($ty::#variant)
            };
        )*}
    };
}

/// Implements [`Expression`] for structs, and fails to compile if a field is left out.
macro_rules! records {
    ($($ty:ident { $($field:ident),* $(,)? })*) => {
        expressions! {$(
            $ty: |$ty { $($field),* }| {
                let names = [$(quote!($field)),*];
                let values = [$($field.expression()),*];
                quote!($ty { #(#names: #values),* })
            };
        )*}
    };
}

variants!(
    Access,
    ClipSpace,
    CooperativeUse,
    Dimension,
    Feature,
    ImageFormat,
    MeshOutput,
    Operator,
    SampleKind,
    Scalar,
    Stage,
    Step,
    Target,
    VertexFormat,
    VulkanVersion
);

records! {
    ProgramParts {
        name, documentation, target, vulkan, clip_space, shaders, workgroup_size, subgroups, rays, patch_size, mesh,
        shared_size, shared_formula, excess_formulas, varying_count, features, inputs, groups, uniforms, resources,
        specializations, types, variant,
    }
    InputParts { name, ty, location, step, format, buffer }
    SpecializationParts { name, scalar, id, offset, default, default_rest, axes, documentation }
    GroupParts { name, set, fixed, dynamic, is_scalar, documentation }
    AliasParts { name, ty, is_scalar }
    UniformParts { name, ty, group, offset, stages, default, documentation, metadata }
    ResourceParts { name, ty, group, binding, dynamic, access, is_uniform, is_scalar, aliases, buffers, attachment, is_filterable, sampler, stages, documentation }
    TypeTable { arrays, structs, enums, targets }
    TargetParts { ty, is_scalar }
    EnumParts { name, documentation, is_flags, members }
    ArrayParts { element, length, stride, alignment }
    StructParts { name, documentation, slots, size, alignment }
    SlotParts { name, ty, offset, format }
    TextureShape { dimension, kind, arrayed, multisampled, shadow }
    CooperativeMatrix { scalar, rows, columns, usage }
    CooperativeProduct { m, n, k, a, b, accumulator }
    VertexAttribute { location, format, offset }
    HitGroup { closest, any, intersection }
}

fn call(function: TokenStream, arguments: &[&dyn Expression]) -> TokenStream {
    let arguments = arguments.iter().map(|argument| argument.expression());
    quote!(#function(#(#arguments),*))
}

expressions! {
    bool: |value| quote!(#value);
    u32: |value| quote!(#value);
    i32: |value| quote!(#value);
    f64: |value| double(*value);
    Cow<'_, str>: |text| quote!(Cow::Borrowed(#text));
    (Text, Text): |(name, value)| call(quote!(), &[name, value]);
    VariantParts: |parts @ VariantParts { options, absent_inputs, absent_uniforms }| match *parts == VariantParts::NONE {
        true => quote!(VariantParts::NONE),
        false => {
            let [options, inputs, uniforms] = [options.expression(), absent_inputs.expression(), absent_uniforms.expression()];
            quote!(VariantParts { options: #options, absent_inputs: #inputs, absent_uniforms: #uniforms })
        }
    };
    SubgroupParts: |parts @ SubgroupParts { size, matrices, products }| match *parts == SubgroupParts::NONE {
        true => quote!(SubgroupParts::NONE),
        false => {
            let [size, matrices, products] = [size.expression(), matrices.expression(), products.expression()];
            quote!(SubgroupParts { size: #size, matrices: #matrices, products: #products })
        }
    };
    RayParts: |parts @ RayParts { hit_groups, depth, hit_offset, hit_stride }| match *parts == RayParts::NONE {
        true => quote!(RayParts::NONE),
        false => {
            let [groups, depth, offset, stride] = [hit_groups.expression(), depth.expression(), hit_offset.expression(), hit_stride.expression()];
            quote!(RayParts { hit_groups: #groups, depth: #depth, hit_offset: #offset, hit_stride: #stride })
        }
    };
    MeshShape: |mesh| {
        let capacity = [mesh.max_vertices, mesh.max_primitives];
        call(quote!(mesh_shape), &[&mesh.workgroup_size, &mesh.output, &capacity, &mesh.payload_size])
    };
    Program: |program| parts_of(program).expression();
    Stages: |stages| {
        let stages = stages.iter().map(|stage| stage.expression());
        quote!(Stages::NONE #(.with(#stages))*)
    };
    ShaderParts: |ShaderParts { stage, name, spirv, source }| {
        let code = stage_constant(*stage);
        let spirv = match &**spirv {
            [] => quote!(&[]),
            words if stage.facts().is_of_rays => {
                let words = super::code::words(words);
                quote!(const { &#words })
            }
            _ => quote!(#code),
        };
        let (stage, name) = (stage.expression(), name.expression());
        // GLSL starts with a directive, and has a constant for each stage. WGSL has the single constant `SOURCE`.
        let source = match source.chars().next() {
            None => quote!(""),
            Some('#') => quote!(#code),
            Some(_) => quote!(SOURCE),
        };
        let [spirv, source] = [spirv, source].map(|code| quote!(Cow::Borrowed(#code)));
        quote!(ShaderParts { stage: #stage, name: #name, spirv: #spirv, source: #source })
    };
    Term: |term| match term {
        Term::Number(number) => call(quote!(Term::Number), &[number]),
        Term::Specialization(id) => call(quote!(Term::Specialization), &[id]),
        Term::Apply(operator, a, b) => call(quote!(Term::Apply), &[operator, a, b]),
    };
    TypeRef: |ty| match ty {
        TypeRef::Scalar(scalar) => call(quote!(TypeRef::Scalar), &[scalar]),
        TypeRef::Vector(scalar, count) => call(quote!(TypeRef::Vector), &[scalar, count]),
        TypeRef::Matrix(scalar, columns, rows) => {
            call(quote!(TypeRef::Matrix), &[scalar, columns, rows])
        }
        TypeRef::Complex(scalar) => call(quote!(TypeRef::Complex), &[scalar]),
        TypeRef::Array(index) => call(quote!(TypeRef::Array), &[index]),
        TypeRef::Struct(index) => call(quote!(TypeRef::Struct), &[index]),
        TypeRef::Pointer(index) => call(quote!(TypeRef::Pointer), &[index]),
        TypeRef::Slice(index) => call(quote!(TypeRef::Slice), &[index]),
        TypeRef::Enum(index) => call(quote!(TypeRef::Enum), &[index]),
        TypeRef::SeparateTexture(shape) => call(quote!(TypeRef::SeparateTexture), &[shape]),
        TypeRef::UnformattedImage(shape) => call(quote!(TypeRef::UnformattedImage), &[shape]),
        TypeRef::SubpassInput(shape) => call(quote!(TypeRef::SubpassInput), &[shape]),
        TypeRef::Sampler(compares) => call(quote!(TypeRef::Sampler), &[compares]),
        TypeRef::AccelerationStructure => quote!(TypeRef::AccelerationStructure),
        TypeRef::Texture(shape) => call(quote!(TypeRef::Texture), &[shape]),
        TypeRef::Image(shape, format) => call(quote!(TypeRef::Image), &[shape, format]),
    };
    BindingKind: |kind| match kind {
        BindingKind::StorageBuffer(access) => call(quote!(BindingKind::StorageBuffer), &[access]),
        BindingKind::SeparateTexture(shape) => call(quote!(BindingKind::SeparateTexture), &[shape]),
        BindingKind::Sampler { compares } => quote!(BindingKind::Sampler { compares: #compares }),
        BindingKind::Texture(shape) => call(quote!(BindingKind::Texture), &[shape]),
        BindingKind::Image(shape, format, access) => {
            call(quote!(BindingKind::Image), &[shape, format, access])
        }
        BindingKind::UnformattedImage(shape, access) => call(quote!(BindingKind::UnformattedImage), &[shape, access]),
        BindingKind::SubpassInput { shape, attachment } => {
            let shape = shape.expression();
            quote!(BindingKind::SubpassInput { shape: #shape, attachment: #attachment })
        }
        BindingKind::AccelerationStructure => quote!(BindingKind::AccelerationStructure),
        _ => quote!(BindingKind::UniformBlock),
    };
    Binding: |binding| {
        let (group, number) = (binding.group(), binding.number());
        call(quote!(binding), &[&group, &number, &binding.kind(), &binding.stages(), &binding.is_dynamic(), &binding.count(), &binding.is_filterable()])
    };
    VertexLayout: |layout| {
        call(quote!(vertex_layout), &[&layout.buffer(), &layout.stride(), &layout.step(), &layout.attributes()])
    };
}

impl<T: Expression> Expression for Option<T> {
    fn expression(&self) -> TokenStream {
        self.as_ref().map_or_else(|| quote!(None), |value| call(quote!(Some), &[value]))
    }
}

impl<T: Expression, const N: usize> Expression for [T; N] {
    fn expression(&self) -> TokenStream {
        let elements = self.iter().map(T::expression);
        quote!([#(#elements),*])
    }
}

impl<T: Expression> Expression for &[T] {
    fn expression(&self) -> TokenStream {
        let elements = self.iter().map(T::expression);
        quote!(&[#(#elements),*])
    }
}

impl<T: Expression + Clone> Expression for Cow<'_, [T]> {
    fn expression(&self) -> TokenStream {
        call(quote!(Cow::Borrowed), &[&&**self])
    }
}
