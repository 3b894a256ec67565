//! The data that distinguishes one variant of a program from the others.
//!
//! All variants share the same tables of inputs, uniforms and resources, so each entry has the same position in every
//! variant. A variant only lists the entries that it lacks, and the accessors leave those out.

use alloc::borrow::Cow;

use crate::Program;
use crate::parts::{List, ProgramParts, ShaderParts, Text, TypeTable};

#[allow(missing_docs)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VariantParts {
    /// The name and the value of each option of `:variants`, as written in the source.
    pub options: List<(Text, Text)>,
    /// The names of the vertex inputs that this variant lacks, sorted.
    pub absent_inputs: List<Text>,
    /// The names of the uniforms and the resources that this variant lacks, sorted.
    pub absent_uniforms: List<Text>,
}

impl VariantParts {
    /// The value for a program with no variants, which lacks nothing.
    pub const NONE: Self = Self {
        options: Cow::Borrowed(&[]),
        absent_inputs: Cow::Borrowed(&[]),
        absent_uniforms: Cow::Borrowed(&[]),
    };

    pub(crate) fn has_input(&self, name: &str) -> bool {
        self.absent_inputs.binary_search_by(|absent| (**absent).cmp(name)).is_err()
    }

    pub(crate) fn has_uniform(&self, name: &str) -> bool {
        self.absent_uniforms.binary_search_by(|absent| (**absent).cmp(name)).is_err()
    }
}

impl Program {
    /// The name and the value of each option in its `:variants`, as written in the source, such as `("+skinned+", "t")`
    /// or `("+quality+", ":high")`. A program with no variants has none.
    pub fn variant(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parts.variant.options.iter().map(|(name, value)| (&**name, &**value))
    }
}

/// The reflection of everything that any variant of `program` has, without code.
pub fn whole(program: &Program) -> Program {
    let mut parts = program.parts.clone();
    parts.variant = VariantParts::NONE;
    for shader in parts.shaders.to_mut() {
        (shader.spirv, shader.source) = Default::default();
    }
    crate::parts::program(parts)
}

#[allow(clippy::ptr_arg)]
const fn borrow<T: Clone>(list: &'static List<T>) -> List<T> {
    Cow::Borrowed(match list {
        Cow::Borrowed(items) => items,
        Cow::Owned(items) => items.as_slice(),
    })
}

#[allow(clippy::ptr_arg)]
const fn borrow_text(text: &'static Text) -> Text {
    Cow::Borrowed(match text {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => text.as_str(),
    })
}

/// An embedded variant that shares the tables of `other`. `sizes` are its `shared_size` and its
/// `varying_count`.
pub const fn sibling(
    other: &'static Program,
    shaders: &'static [ShaderParts],
    features: &'static [crate::Feature],
    sizes: [Option<u32>; 2],
    variant: VariantParts,
) -> Program {
    let shared = &other.parts;
    let parts = ProgramParts {
        name: borrow_text(&shared.name),
        documentation: match &shared.documentation {
            Some(text) => Some(borrow_text(text)),
            None => None,
        },
        target: shared.target,
        vulkan: shared.vulkan,
        clip_space: shared.clip_space,
        shaders: Cow::Borrowed(shaders),
        workgroup_size: shared.workgroup_size,
        subgroups: crate::subgroups::SubgroupParts {
            size: shared.subgroups.size,
            matrices: borrow(&shared.subgroups.matrices),
            products: borrow(&shared.subgroups.products),
        },
        patch_size: shared.patch_size,
        mesh: shared.mesh,
        rays: crate::rays::RayParts::NONE,
        shared_size: sizes[0],
        shared_formula: borrow(&shared.shared_formula),
        excess_formulas: borrow(&shared.excess_formulas),
        varying_count: sizes[1],
        features: Cow::Borrowed(features),
        inputs: borrow(&shared.inputs),
        groups: borrow(&shared.groups),
        uniforms: borrow(&shared.uniforms),
        resources: borrow(&shared.resources),
        specializations: borrow(&shared.specializations),
        types: TypeTable {
            arrays: borrow(&shared.types.arrays),
            structs: borrow(&shared.types.structs),
            enums: borrow(&shared.types.enums),
            targets: borrow(&shared.types.targets),
        },
        variant,
    };
    Program { parts, origin: other.origin }
}

/// The last argument of [`sibling`].
pub const fn variant(
    options: &'static [(Text, Text)],
    absent_inputs: &'static [Text],
    absent_uniforms: &'static [Text],
) -> VariantParts {
    VariantParts {
        options: Cow::Borrowed(options),
        absent_inputs: Cow::Borrowed(absent_inputs),
        absent_uniforms: Cow::Borrowed(absent_uniforms),
    }
}

/// Collects the items that are `Some`, for the `Resources` of a program with variants.
pub fn present<T, const N: usize>(items: [Option<T>; N]) -> alloc::vec::Vec<T> {
    items.into_iter().flatten().collect()
}
