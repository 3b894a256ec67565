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

    /// Its SPIR-V module, whose entry point is `main`. A program for another target has none, nor has one that
    /// was read from its reflection alone.
    pub fn spirv(self) -> Option<&'a [u32]> {
        Some(&*self.parts.spirv).filter(|words| !words.is_empty())
    }
}

debug_by_accessors!(Shader: stage, name);

impl Program {
    /// Its shaders, in the order of their stages. Only a ray program has several of one stage. Those are in
    /// the order in which it names them.
    pub fn shaders(&self) -> impl ExactSizeIterator<Item = Shader<'_>> {
        self.parts.shaders.iter().map(|parts| Shader { parts })
    }
}
