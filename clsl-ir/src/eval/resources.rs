//! What a module's buffers, textures and images are bound to.

use clsl_base::{Fault, Span};
use clsl_types::Access;

use super::{Evaluated, Executable, Sampler, Texels};
use crate::ir::{Binding, Global, Role};
use crate::types::{Image, Texture, TypeKind};

/// What is given for one binding.
#[derive(Debug)]
pub enum Bound<'a> {
    /// A uniform block with the std140 layout, or a read-only storage buffer with the std430 layout.
    Bytes(&'a [u8]),
    /// A storage buffer with the std430 layout.
    BytesMut(&'a mut [u8]),
    /// A texture.
    Texture(&'a Texels, Sampler),
    /// A storage image.
    Image(&'a mut Texels),
    /// A storage image that is only read.
    ReadImage(&'a Texels),
    /// A sampler by itself.
    Sampler(Sampler),
    /// An acceleration structure.
    #[cfg(feature = "eval")]
    Scene(&'a super::Scene),
    /// The elements of an array of descriptors.
    Array(Vec<Bound<'a>>),
}

/// The resources of one run.
pub struct Resources<'a> {
    pub bound: Vec<(Binding, Bound<'a>)>,
    /// The steps that one call, one workgroup, one quad or one primitive may take.
    pub fuel: u64,
}

impl Default for Resources<'_> {
    fn default() -> Self {
        Self { bound: Vec::new(), fuel: super::FUEL }
    }
}

/// Resources that have been checked against a module, indexed by the numbers of its globals.
pub(super) struct Attached<'a, 'b> {
    bound: &'a mut [(Binding, Bound<'b>)],
    positions: Vec<usize>,
    /// The number that stands for the memory that addresses point into. It follows the last global's number.
    memory: usize,
    /// The global and the position of each element of an array of buffers or samplers. They have the numbers after `memory`.
    elements: Vec<(usize, usize)>,
}

impl<'a, 'b> Attached<'a, 'b> {
    /// For a module that has no resources.
    pub fn none() -> Self {
        Self { bound: &mut [], positions: Vec::new(), memory: 0, elements: Vec::new() }
    }

    pub fn new(executable: &Executable, resources: &'a mut Resources<'b>) -> Evaluated<Self> {
        let module = &executable.module;
        let position = |global: &Global| {
            let (binding, access) = match global.role {
                Role::Uniform(binding) => (binding, Access::Read),
                Role::Push => (Binding::PUSH, Access::Read),
                Role::Storage(binding, access) | Role::Handle(binding, access) => (binding, access),
                Role::Input(_)
                | Role::Output(_)
                | Role::Workgroup { .. }
                | Role::Private(_)
                | Role::Specialization { .. } => {
                    return Ok(0);
                }
            };
            let found = resources.bound.iter().rposition(|(given, _)| *given == binding);
            let checked = found.ok_or_else(|| "is not bound".to_owned()).and_then(|position| {
                check(executable, global, access, &resources.bound[position].1).map(|()| position)
            });
            let name = module.names.name(global.name);
            checked.map_err(|wrong| Fault::new(Span::default(), format!("`{name}` {wrong}")))
        };
        let positions = module.globals.iter().map(|(_, global)| position(global));
        let mut positions: Vec<usize> = positions.collect::<Evaluated<_>>()?;
        positions.extend(resources.bound.iter().position(|(given, _)| *given == Binding::MEMORY));
        let mut elements = Vec::new();
        for (id, global) in module.globals.iter().filter(|(_, global)| global.ty.is_array()) {
            let has_samplers =
                matches!(module.types.element(global.ty).kind(), TypeKind::Sampler { .. });
            if (has_samplers || global.is_buffer_array())
                && let Bound::Array(all) = &resources.bound[positions[id.index()]].1
            {
                elements.extend((0..all.len()).map(|element| (id.index(), element)));
            }
        }
        Ok(Self { positions, memory: module.globals.len(), elements, bound: &mut resources.bound })
    }

    /// The number that stands for an element of an array of buffers or samplers, as if that were a global.
    pub fn element(&self, global: usize, element: usize) -> usize {
        self.memory + 1 + self.elements.partition_point(|(earlier, _)| *earlier < global) + element
    }

    /// Maps the number of a global or of an array element to the global, and the element's position in it.
    fn place(&self, number: usize) -> (usize, usize) {
        number.checked_sub(self.memory + 1).map_or((number, 0), |index| self.elements[index])
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    fn one(&self, (global, element): (usize, usize)) -> Option<&Bound<'b>> {
        match &self.bound[self.positions[global]].1 {
            Bound::Array(elements) => elements.get(element),
            whole => Some(whole),
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    fn one_mut(&mut self, (global, element): (usize, usize)) -> Option<&mut Bound<'b>> {
        match &mut self.bound[self.positions[global]].1 {
            Bound::Array(elements) => elements.get_mut(element),
            whole => Some(whole),
        }
    }

    /// The size in bytes of the memory that addresses point into.
    pub fn memory_size(&self) -> usize {
        if self.memory < self.positions.len() { self.bytes(self.memory).len() } else { 0 }
    }

    pub fn bytes(&self, number: usize) -> &[u8] {
        match self.one(self.place(number)) {
            Some(Bound::Bytes(bytes)) => bytes,
            Some(Bound::BytesMut(bytes)) => bytes,
            _ => &[],
        }
    }

    pub fn bytes_mut(&mut self, number: usize) -> Option<&mut [u8]> {
        let Bound::BytesMut(bytes) = self.one_mut(self.place(number))? else { return None };
        Some(bytes)
    }

    #[cfg(feature = "eval")]
    pub fn scene(&self, number: usize) -> Option<&super::Scene> {
        let Bound::Scene(scene) = self.one(self.place(number))? else { return None };
        Some(scene)
    }

    /// The number of elements of the resource `number`, if it is an array of descriptors.
    pub fn count(&self, number: usize) -> Option<usize> {
        let position = self.positions.get(number)?;
        let Bound::Array(elements) = &self.bound[*position].1 else { return None };
        Some(elements.len())
    }

    pub fn sampler(&self, number: usize) -> Option<Sampler> {
        let Bound::Sampler(sampler) = self.one(self.place(number))? else { return None };
        Some(*sampler)
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    pub fn texels(&self, place: (usize, usize)) -> Option<(&Texels, Sampler)> {
        match self.one(place)? {
            Bound::Texture(texels, sampler) => Some((texels, *sampler)),
            Bound::Image(texels) => Some((texels, Sampler::default())),
            Bound::ReadImage(texels) => Some((texels, Sampler::default())),
            _ => None,
        }
    }

    pub fn texels_mut(&mut self, place: (usize, usize)) -> Option<&mut Texels> {
        let Bound::Image(texels) = self.one_mut(place)? else { return None };
        Some(texels)
    }
}

fn check_image(Image { shape, format, kind }: Image, texels: &Texels) -> Result<(), String> {
    if format.is_none() && (texels.format.kind() != kind || texels.format.is_64_bit()) {
        return Err(format!("needs texels of the kind {kind}, not {}", texels.format));
    }
    match format.filter(|format| *format != texels.format) {
        Some(format) => Err(format!("needs texels of {format}, not {}", texels.format)),
        None => texels.check(shape),
    }
}

/// Checks that `bound` fits `global`. The error is worded to follow the resource's name.
fn check(
    executable: &Executable,
    global: &Global,
    access: Access,
    bound: &Bound,
) -> Result<(), String> {
    let types = &executable.module.types;
    let length = match (global.ty.kind(), bound) {
        (TypeKind::Texture(Texture { shape, kind, .. }), Bound::Texture(texels, _)) => {
            return match texels.format.kind() == kind {
                true => texels.check(shape),
                false => Err(format!("needs texels of the kind {kind}, not {}", texels.format)),
            };
        }
        (TypeKind::Image(image), Bound::Image(texels)) => return check_image(image, texels),
        (TypeKind::Image(image), Bound::ReadImage(texels)) if !access.writes() => {
            return check_image(image, texels);
        }
        #[cfg(feature = "eval")]
        (TypeKind::Scene, Bound::Scene(_)) => return Ok(()),
        (TypeKind::Scene, _) => return Err("needs a scene".into()),
        (TypeKind::Sampler { .. }, Bound::Sampler(_)) => return Ok(()),
        (TypeKind::Sampler { .. }, _) => return Err("needs a sampler".into()),
        (TypeKind::Array(_), Bound::Array(elements)) => {
            let element = Global { ty: types.element(global.ty), ..*global };
            return elements
                .iter()
                .try_for_each(|bound| check(executable, &element, access, bound));
        }
        (TypeKind::Array(_), _) => return Err("needs an array of descriptors".into()),
        (TypeKind::Texture(_), _) => return Err("needs a texture".into()),
        (TypeKind::Image(_), _) => return Err("needs a storage image".into()),
        (_, Bound::Bytes(_)) if access.writes() => {
            return Err("needs bytes that it may write".into());
        }
        (_, Bound::Bytes(bytes)) => bytes.len(),
        (_, Bound::BytesMut(bytes)) => bytes.len(),
        _ => return Err("needs a buffer".into()),
    };
    let Some(layout) = global.layout else { return Ok(()) };
    // The padding after the last member is not needed.
    let last = types.offsets(global.ty, layout).zip(types.members(global.ty)).last();
    let needed =
        last.map_or(0, |(offset, member)| u64::from(offset) + types.size(member.ty, layout));
    match length as u64 >= needed {
        true => Ok(()),
        false => Err(format!("needs at least {needed} bytes, and has {length}")),
    }
}
