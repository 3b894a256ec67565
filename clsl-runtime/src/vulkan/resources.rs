//! What a program reads and writes, by name.

use std::collections::BTreeMap;

use bytemuck::Pod;
use clsl_types::{Block, Program};

use super::error::{Error, Result, require};
use super::texture::Texture;

/// The uniforms, buffers, textures and images of a run, under the names that the source gives them.
///
/// A run leaves here what its program wrote. What the program does not have is left alone, so one
/// value can go through several programs.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Resources {
    blocks: BTreeMap<String, Vec<u8>>,
    uniforms: BTreeMap<String, Vec<u8>>,
    pub(super) buffers: BTreeMap<String, Vec<u8>>,
    pub(super) textures: BTreeMap<String, Texture>,
}

impl Resources {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the whole uniform block of `group`, such as `"material"`.
    pub fn block<T: Pod>(self, group: &str, block: &T) -> Self {
        self.block_bytes(group, bytemuck::bytes_of(block))
    }

    /// Gives the bytes of the whole uniform block of `group`.
    pub fn block_bytes(mut self, group: &str, bytes: &[u8]) -> Self {
        self.blocks.insert(group.into(), bytes.to_vec());
        self
    }

    /// Gives one member of a block, laid out as the block has it. It overrides a whole block's.
    pub fn uniform<T: Pod>(mut self, name: &str, value: &T) -> Self {
        self.uniforms.insert(name.into(), bytemuck::bytes_of(value).to_vec());
        self
    }

    /// Gives a storage buffer.
    pub fn buffer<T: Pod>(mut self, name: &str, contents: &[T]) -> Self {
        self.buffers.insert(name.into(), bytemuck::cast_slice(contents).to_vec());
        self
    }

    /// Gives a texture or a storage image.
    pub fn texture(mut self, name: &str, texture: Texture) -> Self {
        self.textures.insert(name.into(), texture);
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
            (None, None) => return Err(Error::Input(format!("no buffer or image is `{name}`"))),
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

    pub(super) fn pack(&self, program: &Program, block: Block<'_>) -> Result<Vec<u8>> {
        let (group, size) = (block.group().name(), block.size() as usize);
        let whole = self.blocks.get(group);
        let mut bytes = whole.cloned().unwrap_or_else(|| vec![0; size]);
        let given = bytes.len();
        require!(given == size, "the block of :{group} takes {size} bytes, and has {given}");
        for uniform in block.uniforms() {
            let (name, ty) = (uniform.name(), uniform.ty());
            let Some(value) = self.uniforms.get(name) else {
                let program = program.name();
                require!(whole.is_some(), "`{program}` needs the uniform `{name}`, a {ty}");
                continue;
            };
            let (given, size) = (value.len(), ty.size(block.layout()) as usize);
            require!(given == size, "`{name}`, a {ty}, takes {size} bytes, and has {given}");
            bytes[uniform.offset() as usize..][..size].copy_from_slice(value);
        }
        Ok(bytes)
    }
}
