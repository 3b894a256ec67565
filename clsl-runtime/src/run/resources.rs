//! What a program reads and writes, by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::Pod;
use clsl_types::{
    BindingKind, Block, Dimension, Layout, Program, Resource, Scalar, Stages, TextureShape,
};

use super::error::{Result, RunError, require};
use super::memory::Memory;
use super::texture::{Sampler, Texture};
use crate::Scene;
use crate::pack::Part;

/// The uniforms, buffers, textures and images of a run, under the names that the source gives them.
///
/// A run stores here whatever its program wrote. Entries that the program does not use are left alone, so one value can
/// be passed through several programs. A uniform that is not set has its default `:value`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Resources {
    blocks: BTreeMap<String, Vec<u8>>,
    uniforms: BTreeMap<String, Vec<u8>>,
    buffers: BTreeMap<String, Vec<u8>>,
    textures: BTreeMap<String, Texture>,
    samplers: BTreeMap<String, Sampler>,
    scenes: BTreeMap<String, Arc<Scene>>,
    specialization: Option<Vec<u8>>,
    pub(crate) memory: Memory,
}

impl Resources {
    /// Creates an empty set of resources.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the whole uniform block of `group`, such as `"material"`.
    pub fn block<T: Pod>(self, group: &str, block: &T) -> Self {
        self.block_bytes(group, bytemuck::bytes_of(block))
    }

    /// Sets the bytes of the whole uniform block of `group`.
    pub fn block_bytes(mut self, group: &str, bytes: &[u8]) -> Self {
        self.blocks.insert(group.into(), bytes.to_vec());
        self
    }

    /// Sets one member of a block. `value` must be laid out as in the block. It overrides a value set
    /// for the whole block.
    pub fn uniform<T: Pod>(self, name: &str, value: &T) -> Self {
        self.uniform_bytes(name, bytemuck::bytes_of(value))
    }

    /// Sets the bytes of one member of a block, such as [`pack::write`](crate::pack::write) makes.
    pub fn uniform_bytes(mut self, name: &str, bytes: &[u8]) -> Self {
        self.uniforms.insert(name.into(), bytes.to_vec());
        self
    }

    /// Sets the program's whole `Specialization`. Alternatively, [`Self::uniform`] sets one specialization constant by
    /// name. A constant that is not set has its default.
    pub fn specialization<T: Pod>(mut self, values: &T) -> Self {
        self.specialization = Some(bytemuck::bytes_of(values).to_vec());
        self
    }

    /// The bytes of the values of `program`'s specializations.
    pub(crate) fn specialized(&self, program: &Program) -> Result<Vec<u8>> {
        let size = program.specialization_size() as usize;
        let whole = self.specialization.as_ref().filter(|_| size > 0);
        let mut bytes = whole.cloned().unwrap_or_else(|| vec![0; size]);
        require!(
            bytes.len() == size,
            "the specializations take {size} bytes, and have {}",
            bytes.len()
        );
        for one in program.specializations() {
            let (name, bits) = (one.name(), one.default_bits());
            let default = match one.size() {
                1 => vec![bits as u8],
                2 => (bits as u16).to_ne_bytes().to_vec(),
                4 => (bits as u32).to_ne_bytes().to_vec(),
                _ => bits.to_ne_bytes().to_vec(),
            };
            if let Some(value) = self.uniforms.get(name).or(whole.is_none().then_some(&default)) {
                require!(
                    value.len() == default.len(),
                    "`{name}` takes {} bytes, and has {}",
                    default.len(),
                    value.len()
                );
                bytes[one.offset() as usize..][..value.len()].copy_from_slice(value);
            }
        }
        match program.excessive_length(&bytes) {
            Some(length) => Err(RunError::Input(format!(
                "the specializations give an array of `{}` {length} elements, which is past the limit of 256 KiB",
                program.name()
            ))),
            None => Ok(bytes),
        }
    }

    /// The bits of each of `program`'s specializations, in the order of their ids.
    pub(crate) fn specialized_bits(&self, program: &Program) -> Result<Vec<u64>> {
        let bytes = self.specialized(program)?;
        let bits = program.specializations().map(|one| {
            let bits = one.bits_in(&bytes).unwrap_or(0);
            if one.scalar() == Scalar::Bool { (bits != 0).into() } else { bits }
        });
        Ok(bits.collect())
    }

    /// The size of the workgroups that the host dispatches, with the specialization constants that are set here.
    ///
    /// # Errors
    ///
    /// If the program has no workgroups, or a specialization does not fit or makes the size 0.
    pub fn workgroup_size(&self, program: &Program) -> Result<[u32; 3]> {
        let lacking = || format!("`{}` has no compute shader to dispatch", program.name());
        let mut size = program.workgroup_size().ok_or_else(|| RunError::Input(lacking()))?;
        for (one, bits) in program.specializations().zip(self.specialized_bits(program)?) {
            for axis in (0..3).filter(|axis| one.workgroup_axes()[*axis]) {
                size[axis] = bits as u32;
            }
        }
        require!(!size.contains(&0), "a workgroup's size cannot be 0");
        Ok(size)
    }

    /// Sets a storage buffer, or a uniform buffer of `:storage :uniform`.
    pub fn buffer<T: Pod>(mut self, name: &str, contents: &[T]) -> Self {
        self.buffers.insert(name.into(), bytemuck::cast_slice(contents).to_vec());
        self
    }

    /// Sets an array of buffers. Each buffer then has the name `name[index]`.
    pub fn buffers<T: Pod>(
        mut self,
        name: &str,
        buffers: impl IntoIterator<Item = impl AsRef<[T]>>,
    ) -> Self {
        let bytes = buffers.into_iter().map(|one| bytemuck::cast_slice(one.as_ref()).to_vec());
        replace_array(&mut self.buffers, name, bytes);
        self
    }

    /// Sets a texture, a storage image or a subpass input.
    pub fn texture(mut self, name: &str, texture: Texture) -> Self {
        self.textures.insert(name.into(), texture);
        self
    }

    /// Sets an array of textures or storage images. Each element then has the name `name[index]`.
    pub fn textures(mut self, name: &str, textures: impl IntoIterator<Item = Texture>) -> Self {
        replace_array(&mut self.textures, name, textures);
        self
    }

    /// Sets a `:sampler` or a `:comparison-sampler`.
    pub fn sampler(mut self, name: &str, sampler: Sampler) -> Self {
        self.samplers.insert(name.into(), sampler);
        self
    }

    /// Sets an array of samplers.
    pub fn samplers(mut self, name: &str, samplers: impl IntoIterator<Item = Sampler>) -> Self {
        replace_array(&mut self.samplers, name, samplers);
        self
    }

    /// Sets an `:acceleration-structure`.
    pub fn scene(mut self, name: &str, scene: Scene) -> Self {
        self.scenes.insert(name.into(), Arc::new(scene));
        self
    }

    /// The bytes of a storage buffer or an image, as values of `T`.
    ///
    /// # Errors
    ///
    /// If nothing has this name, or its bytes are not a whole number of `T`s.
    pub fn read<T: Pod>(&self, name: &str) -> Result<Vec<T>> {
        let bytes = match (self.buffers.get(name), self.textures.get(name)) {
            (Some(bytes), _) => bytes.into(),
            (None, Some(texture)) => texture.contents(),
            (None, None) => return Err(RunError::Input(format!("no buffer or image is `{name}`"))),
        };
        let (length, size) = (bytes.len(), size_of::<T>());
        require!(
            length.checked_rem(size) == Some(0),
            "the {length} bytes of `{name}` do not divide into values of {size}"
        );
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    /// The texture or storage image of this name.
    pub fn image(&self, name: &str) -> Option<&Texture> {
        self.textures.get(name)
    }

    /// The buffer that was supplied for `resource`, or all the buffers if it is an array.
    pub(crate) fn buffers_for(
        &self,
        program: &Program,
        resource: Resource<'_>,
    ) -> Result<Vec<&[u8]>> {
        let (name, ty) = (resource.name(), resource.ty());
        let all = elements(&self.buffers, program, "buffer", resource)?;
        for bytes in &all {
            let (least, given) = (ty.size(resource.layout()) as usize, bytes.len());
            require!(given >= least, "`{name}`, a {ty}, takes {least} bytes, and has {given}");
            let least = resource.least_size() as usize;
            require!(given >= least, "a view of `{name}` takes {least} bytes, and it has {given}");
        }
        Ok(all.into_iter().map(Vec::as_slice).collect())
    }

    /// The sampler that was supplied for `resource`, or all the samplers if it is an array.
    pub(crate) fn samplers_for(
        &self,
        program: &Program,
        resource: Resource<'_>,
    ) -> Result<Vec<Sampler>> {
        Ok(elements(&self.samplers, program, "sampler", resource)?.into_iter().copied().collect())
    }

    pub(crate) fn scene_for(
        &self,
        program: &Program,
        resource: Resource<'_>,
    ) -> Result<&Arc<Scene>> {
        let name = resource.name();
        let lacking = || RunError::Input(format!("`{}` needs the scene `{name}`", program.name()));
        let scene = self.scenes.get(name).ok_or_else(lacking)?;
        check_scene(name, scene).map(|()| scene)
    }

    /// The texture that was supplied for `resource`, or all the textures if it is an array.
    pub(crate) fn textures_for(
        &self,
        program: &Program,
        resource: Resource<'_>,
        shape: TextureShape,
    ) -> Result<Vec<&Texture>> {
        let all = elements(&self.textures, program, "texture", resource)?;
        all.iter().try_for_each(|texture| check_shape(resource, shape, texture)).map(|()| all)
    }

    /// Checks that each subpass input of `program` is as large as the picture that it draws.
    pub(crate) fn check_subpass_inputs(
        &self,
        program: &Program,
        [width, height]: [u32; 2],
    ) -> Result<()> {
        let inputs = program
            .resources()
            .filter(|one| matches!(one.kind(), BindingKind::SubpassInput { .. }));
        for (name, texture) in inputs.filter_map(|one| Some((one.name(), self.image(one.name())?)))
        {
            require!(
                texture.size == [width, height, 1] && texture.levels == 1,
                "the subpass input `{name}` must have one level of {width} by {height}, as the picture does"
            );
        }
        Ok(())
    }

    /// Stores the bytes that a run left in a buffer or an image. For an array of them, `element` says which.
    pub(crate) fn store(&mut self, resource: Resource<'_>, element: usize, bytes: Vec<u8>) {
        let name = match resource.is_array() {
            true => element_name(resource.name(), element),
            false => resource.name().to_owned(),
        };
        if let BindingKind::StorageBuffer(_) = resource.kind() {
            self.buffers.insert(name, bytes);
        } else if let Some(texture) = self.textures.get_mut(&name) {
            texture.bytes = Some(bytes);
        }
    }

    /// Packs the bytes of `block` for a run of `stages`.
    pub(crate) fn pack(
        &self,
        program: &Program,
        block: Block<'_>,
        stages: Stages,
    ) -> Result<Vec<u8>> {
        let (group, size) = (block.group().name(), block.size() as usize);
        let whole = self.blocks.get(group);
        let mut bytes = whole.cloned().unwrap_or_else(|| vec![0; size]);
        let given = bytes.len();
        require!(given == size, "the block of :{group} takes {size} bytes, and has {given}");
        for uniform in block.uniforms() {
            let (name, ty) = (uniform.name(), uniform.ty());
            let Some(value) = self.uniforms.get(name) else {
                if let (None, Some(numbers)) = (whole, uniform.default_value()) {
                    let part = Part::new(ty, block.layout()).moved(uniform.offset() as usize);
                    part.fill(&mut numbers.iter().copied(), &mut bytes);
                    continue;
                }
                let (program, is_read) =
                    (program.name(), stages.iter().any(|stage| uniform.stages().contains(stage)));
                require!(
                    whole.is_some() || !is_read || !uniform.is_present(),
                    "`{program}` needs the uniform `{name}`, a {ty}"
                );
                continue;
            };
            let (given, size) = (value.len(), ty.size(block.layout()) as usize);
            // A Rust struct includes the trailing padding that the scalar layout leaves out.
            let padded = size.next_multiple_of(ty.alignment(block.layout()) as usize);
            require!(
                given == size || given == padded && block.layout() == Layout::Scalar,
                "`{name}`, a {ty}, takes {size} bytes, and has {given}"
            );
            bytes[uniform.offset() as usize..][..size].copy_from_slice(&value[..size]);
        }
        Ok(bytes)
    }
}

pub(crate) fn check_scene(name: &str, scene: &Scene) -> Result<()> {
    scene.check().map_err(|fault| RunError::Input(format!("`{name}` {fault}")))
}

fn element_name(name: &str, index: usize) -> String {
    format!("{name}[{index}]")
}

fn replace_array<T>(
    all: &mut BTreeMap<String, T>,
    name: &str,
    elements: impl IntoIterator<Item = T>,
) {
    let prefix = format!("{name}[");
    all.retain(|known, _| !known.starts_with(&prefix));
    all.extend((0..).map(|index| element_name(name, index)).zip(elements));
}

/// Looks up the value of `resource` in `given`, or each value if it is an array. Errors call a value a `noun`.
fn elements<'a, T>(
    given: &'a BTreeMap<String, T>,
    program: &Program,
    noun: &str,
    resource: Resource<'_>,
) -> Result<Vec<&'a T>> {
    let (name, ty) = (resource.name(), resource.ty());
    let all: Vec<_> = match resource.is_array() {
        true => (0..).map_while(|index| given.get(&element_name(name, index))).collect(),
        false => given.get(name).into_iter().collect(),
    };
    require!(!all.is_empty(), "`{}` needs the {noun} `{name}`, a {ty}", program.name());
    let given = all.len();
    let count = resource.binding().count().map_or(given, |count| count as usize);
    require!(given == count, "`{name}` takes {count} {noun}s, and has {given}");
    Ok(all)
}

fn check_shape(resource: Resource<'_>, shape: TextureShape, texture: &Texture) -> Result<()> {
    let (name, ty, given) = (resource.name(), resource.ty(), texture.format);
    if let BindingKind::Image(_, format, _) = resource.kind() {
        require!(given == format, "`{name}` must be :{format}, and is :{given}");
    }
    let is_too_wide = given.is_64_bit() && !matches!(resource.kind(), BindingKind::Image(..));
    require!(given.kind() == shape.kind && !is_too_wide, "`{name}`, a {ty}, cannot be :{given}");
    let [width, height, depth] = texture.size;
    let (size_fits, faces) = match shape.dimension {
        Dimension::Buffer => (height == 1 && depth == 1 && texture.levels == 1, 1),
        Dimension::One => (height == 1 && depth == 1, 1),
        Dimension::Two => (depth == 1, 1),
        Dimension::Three => (true, 1),
        Dimension::Cube => (width == height && depth == 1, 6),
    };
    let layers_fit =
        if shape.arrayed { texture.layers.is_multiple_of(faces) } else { texture.layers == faces };
    require!(
        size_fits && layers_fit && shape.multisampled == (texture.samples > 1),
        "`{name}`, a {ty}, cannot be {texture:?}"
    );
    Ok(())
}
