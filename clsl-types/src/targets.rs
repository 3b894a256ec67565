//! The binding numbers of a program in OpenGL and WebGPU, and how specialization constants are set in OpenGL.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;

use crate::{Binding, BindingKind, F16, Feature, Group, Program, Scalar, Stage, Target};

/// Which of OpenGL's four ranges of binding points a binding is in.
fn class(binding: Binding) -> Option<usize> {
    match binding.kind() {
        BindingKind::UniformBlock => Some(0),
        BindingKind::StorageBuffer(_) => Some(1),
        BindingKind::Texture(_) | BindingKind::SeparateTexture(_) => Some(2),
        BindingKind::Image(..) | BindingKind::UnformattedImage(..) => Some(3),
        BindingKind::Sampler { .. }
        | BindingKind::AccelerationStructure
        | BindingKind::SubpassInput { .. } => None,
    }
}

fn number_of(wanted: Binding, mut all: impl Iterator<Item = (Binding, u32)>) -> Option<u32> {
    let place = |one: Binding| (one.group(), one.number());
    all.find(|(one, _)| place(*one) == place(wanted)).map(|(_, number)| number)
}

/// A map from bindings to numbers, for code that looks up many bindings.
pub struct BindingNumbers(BTreeMap<(u32, u32), u32>);

impl BindingNumbers {
    /// Indexes a list such as [`Program::binding_points`].
    pub fn new(all: impl Iterator<Item = (Binding, u32)>) -> Self {
        Self(all.map(|(binding, number)| ((binding.group(), binding.number()), number)).collect())
    }

    /// The number that binding `number` of group `group` maps to.
    pub fn at(&self, group: u32, number: u32) -> Option<u32> {
        self.0.get(&(group, number)).copied()
    }

    /// The number that `binding` maps to.
    pub fn of(&self, binding: Binding) -> Option<u32> {
        self.at(binding.group(), binding.number())
    }
}

/// Adapts `source`, the WGSL of a program that needs `features`, for a browser.
pub fn for_browsers<'a>(source: &'a str, features: &[Feature]) -> Cow<'a, str> {
    match features.contains(&Feature::Subgroups) {
        true => format!("enable subgroups;\n{source}").into(),
        false => source.into(),
    }
}

impl Program {
    /// The OpenGL binding point of `binding`: the index of a uniform buffer or of a storage buffer, a texture unit, or
    /// an image unit. Each of these four kinds is numbered from 0, through the groups in order. A sampler has no
    /// binding point: see [`Resource::sampler`](crate::Resource::sampler).
    pub fn binding_point(&self, binding: Binding) -> Option<u32> {
        number_of(binding, self.binding_points())
    }

    /// Each binding that has an OpenGL binding point of its own, with its [`binding_point`](Self::binding_point).
    pub fn binding_points(&self) -> impl Iterator<Item = (Binding, u32)> {
        let mut counts = [0; 4];
        self.declared_bindings().filter_map(move |(binding, is_present)| {
            let count = &mut counts[class(binding)?];
            *count += 1;
            is_present.then_some((binding, *count - 1))
        })
    }

    /// The number at which WebGPU binds the sampler of a texture that has one. A group's samplers
    /// follow its last binding, in the order of their textures.
    pub fn sampler_binding(&self, texture: Binding) -> Option<u32> {
        number_of(texture, self.sampler_bindings())
    }

    /// Each texture that has a sampler, with its [`sampler_binding`](Self::sampler_binding).
    pub fn sampler_bindings(&self) -> impl Iterator<Item = (Binding, u32)> {
        let has_sampler = |one: &Binding| matches!(one.kind(), BindingKind::Texture(shape) if !shape.multisampled);
        self.groups().flat_map(move |group| {
            let last = group.declared_bindings().map(|(one, _)| one.number()).max().unwrap_or(0);
            let textures = group.declared_bindings().filter(move |(one, _)| has_sampler(one));
            (textures.zip((last..=u32::MAX).skip(1)))
                .filter_map(|((one, is_present), number)| is_present.then_some((one, number)))
        })
    }

    /// The bindings of all the program's variants, each with whether this variant has it. All variants
    /// number them alike.
    fn declared_bindings(&self) -> impl Iterator<Item = (Binding, bool)> {
        (0..self.parts.groups.len() as u32)
            .flat_map(|index| Group { program: &self.parts, index }.declared_bindings())
    }

    /// The WGSL as a browser's `createShaderModule` takes it. It differs from [`source`](Self::source)
    /// only by the line `enable subgroups;`, which browsers require for subgroups and wgpu's own
    /// compiler refuses. It is `None` if the program has no WGSL.
    pub fn browser_source(&self) -> Option<Cow<'_, str>> {
        let source = self.stages().iter().find_map(|stage| self.source(stage))?;
        (self.target() == Target::WebGpu).then(|| for_browsers(source, self.features()))
    }

    /// The size in bytes of a compute shader's shared variables, as WebGPU counts it against
    /// `maxComputeWorkgroupStorageSize`, with every specialization constant at its default. It is
    /// `None` for other targets.
    pub fn shared_size(&self) -> Option<u32> {
        self.parts.shared_size
    }

    /// The number of variables that pass between stages, as WebGPU counts them against `maxInterStageShaderVariables`.
    /// It is `None` for a compute program, and for other targets.
    pub fn varying_count(&self) -> Option<u32> {
        self.parts.varying_count
    }

    /// The OpenGL binding point of the storage buffer that holds the push constants. It follows all
    /// other storage buffers.
    pub fn push_binding_point(&self) -> Option<u32> {
        let buffers = self
            .declared_bindings()
            .filter(|(one, _)| matches!(one.kind(), BindingKind::StorageBuffer(_)));
        self.blocks().any(|block| block.binding().is_none()).then(|| buffers.count() as u32)
    }

    /// The GLSL of `stage` with `values`, the bytes of the program's `Specialization`, in place of the defaults. It is
    /// `None` if there is no such source, or `values` has the wrong size.
    pub fn specialized_glsl(&self, stage: Stage, values: &[u8]) -> Option<String> {
        let rest = self.source(stage)?.strip_prefix("#version 450\n")?;
        let mut text = String::from("#version 450\n");
        for one in self.specializations() {
            let bits = one.bits_in(values)?;
            // An 8-bit or 16-bit constant is declared with a 32-bit type.
            let value = match (one.scalar(), one.scalar().integer(bits)) {
                (Scalar::Double, _) => {
                    format!("packDouble2x32(uvec2({}u, {}u))", bits as u32, bits >> 32)
                }
                (Scalar::Float, _) => format!("uintBitsToFloat({bits}u)"),
                (Scalar::Half, _) => {
                    format!("uintBitsToFloat({}u)", F16::from_bits(bits as u16).to_f32().to_bits())
                }
                (Scalar::Int64 | Scalar::Uint64, _) => format!("{bits}ul"),
                (_, integer) => format!("{}u", integer.unwrap_or(bits.into()) as u32),
            };
            text += &format!("#define CLSL_SPECIALIZATION_{} {value}\n", one.id());
        }
        (values.len() == self.specialization_size() as usize).then(|| text + rest)
    }
}
