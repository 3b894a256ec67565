//! How a program is compiled.

use clsl_base::{DiagnosticKind, Fault, Sources, Span};
use clsl_ir::backend;
use clsl_ir::profile::{MemoryModel, Profile};
use clsl_types::{ClipSpace, Target, VulkanVersion};

/// Whether operations have the guards that give each a defined result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Safety {
    /// They have, unless the code declares `(optimize (safety 0))`.
    #[default]
    Guarded,
    /// They have not, unless the code declares a higher safety.
    Unguarded,
}

/// A target, and what else there is to choose. A [`Target`] alone converts to these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) vulkan: VulkanVersion,
    pub(crate) clip_space: ClipSpace,
    has_vulkan_memory_model: bool,
    pub(crate) strip: bool,
    pub(crate) debug: bool,
    pub(crate) safety: Option<Safety>,
}

impl Options {
    /// With names in the code, at the library's safety.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            vulkan: VulkanVersion::default(),
            clip_space: ClipSpace::default(),
            has_vulkan_memory_model: false,
            strip: false,
            debug: false,
            safety: None,
        }
    }

    /// Fails if this build has no back end for the target.
    pub(crate) fn for_backend(self, sources: &Sources) -> Result<backend::Options<'_>, Fault> {
        let Self { target, clip_space, strip, .. } = self;
        let profile = Profile::of(target, self.vulkan).filter(|one| backend::prints(one.language));
        let mut profile = profile.ok_or_else(|| {
            Fault::new(
                Span::default(),
                format!("this build has no back end for the target `{target}`"),
            )
            .kind(DiagnosticKind::Unsupported)
            .help(format!("enable the cargo feature `{target}`"))
        })?;
        if self.has_vulkan_memory_model && target == Target::Vulkan {
            profile.memory_model = MemoryModel::Vulkan;
        }
        Ok(backend::Options { profile, clip_space, strip, debug: self.debug.then_some(sources) })
    }

    /// Sets the oldest Vulkan that the code must run on. Other targets ignore it.
    #[must_use]
    pub fn vulkan(self, vulkan: VulkanVersion) -> Self {
        Self { vulkan, ..self }
    }

    /// Says which way y points in the positions that shaders give. The picture is the same on every target.
    #[must_use]
    pub fn clip_space(self, clip_space: ClipSpace) -> Self {
        Self { clip_space, ..self }
    }

    /// Writes SPIR-V under Vulkan's memory model in place of GLSL's, which needs
    /// [`Feature::VulkanMemoryModel`](clsl_types::Feature::VulkanMemoryModel). The results are the same.
    #[must_use]
    pub fn vulkan_memory_model(self, has_vulkan_memory_model: bool) -> Self {
        Self { has_vulkan_memory_model, ..self }
    }

    /// The same options, for another target.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Keeps `debug-format`, and marks the code with the lines of its source.
    #[must_use]
    pub fn debug(self, debug: bool) -> Self {
        Self { debug, ..self }
    }

    /// Leaves the names of variables, functions and structs out of the code.
    #[must_use]
    pub fn strip(self, strip: bool) -> Self {
        Self { strip, ..self }
    }

    /// Compiles at this safety. One that is not the library's costs a second check of its
    /// definitions, which [`Library::set_safety`](crate::Library::set_safety) saves.
    #[must_use]
    #[cfg(feature = "runtime")]
    pub fn safety(self, safety: Safety) -> Self {
        Self { safety: Some(safety), ..self }
    }
}

impl From<Target> for Options {
    fn from(target: Target) -> Self {
        Self::new(target)
    }
}
