//! How a program is compiled.

use clsl_base::{DiagnosticKind, Fault, Sources, Span};
use clsl_ir::backend;
use clsl_ir::profile::{MemoryModel, Profile};
use clsl_types::{ClipSpace, Target, VulkanVersion};

/// Whether operations have the guards that give each a defined result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Safety {
    /// Operations have guards, unless the code declares `(optimize (safety 0))`.
    #[default]
    Guarded,
    /// Operations have no guards, unless the code declares a higher safety.
    Unguarded,
}

/// A target and the other settings of a compilation. A [`Target`] alone converts to `Options`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) vulkan: VulkanVersion,
    pub(crate) clip_space: ClipSpace,
    has_vulkan_memory_model: bool,
    pub(crate) strip: bool,
    pub(crate) debug: bool,
    pub(crate) safety: Option<Safety>,
    defines: Defines,
}

/// The texts that [`Options::define`] was given. They are stored inline, so that `Options` is `Copy`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Defines {
    /// Each name and then its value, each followed by [`Self::END`].
    bytes: [u8; 1024],
    /// How many bytes the texts need. This exceeds the size of `bytes` if some did not fit.
    length: usize,
}

impl Defines {
    const NONE: Self = Self { bytes: [0; 1024], length: 0 };
    /// No text in UTF-8 has this byte.
    const END: u8 = 0xFF;

    fn push(&mut self, text: &str) {
        let start = self.length;
        self.length = start.saturating_add(text.len() + 1);
        if let Some([room @ .., end]) = self.bytes.get_mut(start..self.length) {
            room.copy_from_slice(text.as_bytes());
            *end = Self::END;
        }
    }
}

impl std::fmt::Debug for Defines {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let texts = self.bytes[..self.length.min(self.bytes.len())]
            .split_inclusive(|byte| *byte == Self::END);
        f.debug_list()
            .entries(texts.map(|text| String::from_utf8_lossy(&text[..text.len() - 1])))
            .finish()
    }
}

impl Options {
    /// The default options for `target`: names are kept in the code, and the library's safety is used.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            vulkan: VulkanVersion::default(),
            clip_space: ClipSpace::default(),
            has_vulkan_memory_model: false,
            strip: false,
            debug: false,
            safety: None,
            defines: Defines::NONE,
        }
    }

    /// Fails if this build has no back end for the target.
    pub(crate) fn for_backend<'a>(
        &self,
        sources: &'a Sources,
    ) -> Result<backend::Options<'a>, Fault> {
        let Self { target, clip_space, strip, .. } = *self;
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

    /// Sets an option of `define-option`. The value is written as in source, such as `32`, `t` or
    /// `:high`, and may be a Rust `bool`.
    ///
    /// For an option in the program's `:variants`, this only chooses among the variants. Any other
    /// option makes the compiler check the library's definitions again. Use
    /// [`Library::set_option`](crate::Library::set_option) to avoid that.
    #[must_use]
    pub fn define(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.defines.push(name);
        self.defines.push(&value.to_string());
        self
    }

    /// The name and the value of each option that is set. If a name was set twice, the last value wins.
    pub(crate) fn defines(&self) -> Result<Vec<(String, String)>, Fault> {
        let Some(bytes) = self.defines.bytes.get(..self.defines.length) else {
            return Err(Fault::new(
                Span::default(),
                "what one `Options` defines is past the limit of 1,024 bytes",
            )
            .kind(DiagnosticKind::Limit)
            .help("set some of the options with `Library::set_option`"));
        };
        let (mut texts, mut all) =
            (bytes.split(|byte| *byte == Defines::END), Vec::<(String, String)>::new());
        while let (Some(name), Some(value)) = (texts.next(), texts.next()) {
            let name = String::from_utf8_lossy(name).into_owned();
            all.retain(|(earlier, _)| *earlier != name);
            all.push((name, String::from_utf8_lossy(value).into_owned()));
        }
        Ok(all)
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

    /// Compiles at this safety. If it differs from the library's, the compiler checks the definitions again. Use
    /// [`Library::set_safety`](crate::Library::set_safety) to avoid that.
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
