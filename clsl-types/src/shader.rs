//! One shader of a program.

use crate::parts::ShaderParts;
use crate::{Program, Stage};

/// One of [`Program::shaders`].
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    parts: &'a ShaderParts,
}

impl<'a> Shader<'a> {
    /// Its stage.
    pub fn stage(self) -> Stage {
        self.parts.stage
    }

    /// The name of its `define-shader`.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// The shader's SPIR-V module, whose entry point is `main`. It is `None` if the program is not for Vulkan, or was
    /// read from its reflection alone.
    pub fn spirv(self) -> Option<&'a [u32]> {
        Some(&*self.parts.spirv).filter(|words| !words.is_empty())
    }
}

debug_by_accessors!(Shader: stage, name);

impl Program {
    /// The program's shaders, ordered by stage. Only a ray program has several shaders of one stage, and those are in
    /// the order in which the program lists them.
    pub fn shaders(&self) -> impl ExactSizeIterator<Item = Shader<'_>> + DoubleEndedIterator {
        self.parts.shaders.iter().map(|parts| Shader { parts })
    }
}
