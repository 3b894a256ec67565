//! What a module's buffers, textures and images are bound to.

use clsl_base::{Fault, Span};
use clsl_types::Access;

use super::{Evaluated, Executable, Sampler, Texels};
use crate::ir::{Binding, Global, Role};
use crate::types::{Image, Texture, TypeKind};

/// What is given for one binding.
#[derive(Debug)]
pub enum Bound<'a> {
    /// A uniform block, by std140, or a storage buffer that is only read, by std430.
    Bytes(&'a [u8]),
    /// A storage buffer, by std430.
    BytesMut(&'a mut [u8]),
    /// A texture.
    Texture(&'a Texels, Sampler),
    /// A storage image.
    Image(&'a mut Texels),
    /// A storage image that is only read.
    ReadImage(&'a Texels),
    /// A sampler by itself.
    Sampler(Sampler),
    /// The elements of an array of textures or images.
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

/// Resources that fit a module, by the numbers of its globals.
pub(super) struct Attached<'a, 'b> {
    bound: &'a mut [(Binding, Bound<'b>)],
    positions: Vec<usize>,
    /// The number after the last global's, which stands for the memory that addresses reach.
    memory: usize,
}

impl<'a, 'b> Attached<'a, 'b> {
    /// For a module that has no resources.
    pub fn none() -> Self {
        Self { bound: &mut [], positions: Vec::new(), memory: 0 }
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
        Ok(Self { positions, memory: module.globals.len(), bound: &mut resources.bound })
    }

    /// How many bytes addresses reach.
    pub fn memory_size(&self) -> usize {
        if self.memory < self.positions.len() { self.bytes(self.memory).len() } else { 0 }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    pub fn bytes(&self, global: usize) -> &[u8] {
        match &self.bound[self.positions[global]].1 {
            Bound::Bytes(bytes) => bytes,
            Bound::BytesMut(bytes) => bytes,
            _ => &[],
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    pub fn bytes_mut(&mut self, global: usize) -> Option<&mut [u8]> {
        match &mut self.bound[self.positions[global]].1 {
            Bound::BytesMut(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// How many elements an array of textures or images has.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    pub fn count(&self, global: usize) -> Option<usize> {
        match &self.bound[self.positions[global]].1 {
            Bound::Array(elements) => Some(elements.len()),
            _ => None,
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    pub fn sampler(&self, global: usize) -> Option<Sampler> {
        match self.bound[self.positions[global]].1 {
            Bound::Sampler(sampler) => Some(sampler),
            _ => None,
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    pub fn texels(&self, (global, element): (usize, usize)) -> Option<(&Texels, Sampler)> {
        let bound = match &self.bound[self.positions[global]].1 {
            Bound::Array(elements) => elements.get(element)?,
            whole => whole,
        };
        match bound {
            Bound::Texture(texels, sampler) => Some((texels, *sampler)),
            Bound::Image(texels) => Some((texels, Sampler::default())),
            Bound::ReadImage(texels) => Some((texels, Sampler::default())),
            Bound::Bytes(_) | Bound::BytesMut(_) | Bound::Sampler(_) | Bound::Array(_) => None,
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it asks for one kind of resource")]
    pub fn texels_mut(&mut self, (global, element): (usize, usize)) -> Option<&mut Texels> {
        let bound = match &mut self.bound[self.positions[global]].1 {
            Bound::Array(elements) => elements.get_mut(element)?,
            whole => whole,
        };
        match bound {
            Bound::Image(texels) => Some(texels),
            _ => None,
        }
    }
}

fn check_image(Image { shape, format, .. }: Image, texels: &Texels) -> Result<(), String> {
    match format.filter(|format| *format != texels.format) {
        Some(format) => Err(format!("needs texels of {format}, not {}", texels.format)),
        None => texels.check(shape),
    }
}

/// Says what is wrong, after the resource's name.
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
        (TypeKind::Sampler { .. }, Bound::Sampler(_)) => return Ok(()),
        (TypeKind::Sampler { .. }, _) => return Err("needs a sampler".into()),
        (TypeKind::Array(_), Bound::Array(elements)) => {
            let element = Global { ty: types.element(global.ty), ..*global };
            return elements
                .iter()
                .try_for_each(|bound| check(executable, &element, access, bound));
        }
        (TypeKind::Array(_), _) => return Err("needs an array of textures or images".into()),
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
