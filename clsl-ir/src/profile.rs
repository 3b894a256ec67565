//! What each target can do by itself. The transforms make up for the rest.

use clsl_spirv::Version;
use clsl_types::{ClipSpace, Target, VulkanVersion};

/// What a back end prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Spirv(Version),
    Glsl,
    Wgsl,
}

/// How a target says that one invocation's writes must reach another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryModel {
    /// By declaring a variable coherent.
    Glsl,
    /// By stating on each access the scope that it is made visible to. No variable may be declared coherent.
    Vulkan,
    /// By a barrier alone, which covers every variable of its address space.
    Wgsl,
}

/// Which values one `Select` can choose between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Only scalars, and vectors with a vector of booleans as the condition.
    Components,
    /// Also vectors with a single boolean as the condition.
    Vectors,
    Anything,
}

/// A target's native support for small (8- and 16-bit) and wide (64-bit) numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// The target computes with all of them, though each small type needs a feature. It rounds to the nearest half, and
    /// casts between any shapes.
    All,
    /// Halves are the only small type that the target computes with. It may round a float to either neighbouring half,
    /// and its subgroup operations take 32-bit values.
    Halves,
    /// The target computes with no small type.
    NoSmall,
}

/// The facts about a target that choose its transforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    pub language: Language,
    pub memory_model: MemoryModel,
    /// Which way y points in the positions that the target takes.
    pub clip_space: ClipSpace,
    pub selection: Selection,
    pub numbers: Numbers,
    /// Whether `discard` leaves the invocation running as a helper.
    pub demotes: bool,
    /// Whether shared variables can be declared to start at zero.
    pub zeroes_shared: bool,
    /// Whether the remainder of a negative integer is defined, with the dividend's sign.
    pub has_signed_rem: bool,
    /// Whether floats have the remainder with the dividend's sign.
    pub has_float_rem: bool,
    /// Whether floats have the remainder with the divisor's sign.
    pub has_float_mod: bool,
    /// Whether an array or a struct can be loaded from a buffer, or stored in one, whole.
    pub copies_aggregates: bool,
    /// Whether a variable's array can safely be read whole.
    pub copies_variables: bool,
    /// Whether a shared variable can safely hold booleans.
    pub shares_booleans: bool,
    /// Whether a write can safely go to any component that is chosen at run time.
    pub indexes_components: bool,
    /// Whether 64-bit numbers keep their values in every variable and every store.
    pub keeps_wide_numbers: bool,
    /// Whether the target's compiler refuses a barrier that it cannot prove uniform.
    pub checks_uniformity: bool,
    /// Whether a mesh of points must give each point its size.
    pub sizes_points: bool,
}

impl Profile {
    pub const OPENGL: Self = Self {
        language: Language::Glsl,
        memory_model: MemoryModel::Glsl,
        clip_space: ClipSpace::YDown,
        selection: Selection::Anything,
        numbers: Numbers::NoSmall,
        demotes: false,
        zeroes_shared: false,
        has_signed_rem: false,
        has_float_rem: false,
        has_float_mod: true,
        copies_aggregates: true,
        copies_variables: false,
        shares_booleans: true,
        indexes_components: false,
        keeps_wide_numbers: false,
        checks_uniformity: false,
        sizes_points: false,
    };

    /// The profile of WebGPU. Browsers demote on `discard` and zero shared variables, but wgpu does not demote, and a
    /// host can switch wgpu's zeroing off.
    pub const WEBGPU: Self = Self {
        language: Language::Wgsl,
        memory_model: MemoryModel::Wgsl,
        clip_space: ClipSpace::YUp,
        selection: Selection::Vectors,
        numbers: Numbers::Halves,
        demotes: false,
        zeroes_shared: false,
        has_signed_rem: true,
        has_float_rem: true,
        has_float_mod: false,
        copies_aggregates: true,
        copies_variables: true,
        shares_booleans: false,
        indexes_components: true,
        keeps_wide_numbers: true,
        checks_uniformity: true,
        sizes_points: false,
    };

    pub fn vulkan(version: VulkanVersion) -> Self {
        let (major, minor) = version.spirv();
        let is_1_2 = version >= VulkanVersion::V1_2;
        let is_1_3 = version >= VulkanVersion::V1_3;
        Self {
            language: Language::Spirv(Version::new(major, minor)),
            memory_model: MemoryModel::Glsl,
            clip_space: ClipSpace::YDown,
            selection: if is_1_2 { Selection::Anything } else { Selection::Components },
            numbers: Numbers::All,
            demotes: is_1_3,
            zeroes_shared: is_1_3,
            has_signed_rem: false,
            has_float_rem: true,
            has_float_mod: true,
            copies_aggregates: is_1_2,
            copies_variables: true,
            shares_booleans: true,
            indexes_components: true,
            keeps_wide_numbers: true,
            checks_uniformity: false,
            sizes_points: true,
        }
    }

    /// The profile of `target`, or `None` if this compiler does not know it. `vulkan` matters only if
    /// the target is Vulkan.
    pub fn of(target: Target, vulkan: VulkanVersion) -> Option<Self> {
        match target {
            Target::Vulkan => Some(Self::vulkan(vulkan)),
            Target::OpenGl => Some(Self::OPENGL),
            Target::WebGpu => Some(Self::WEBGPU),
            _ => None,
        }
    }
}
