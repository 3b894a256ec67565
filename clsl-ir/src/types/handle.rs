//! The types of textures and storage images.

use super::{Dimension, IMAGE, ImageFormat, Keywords, SampleKind, Scalar, TEXTURE, Type, keywords};

keywords! {
    /// How texels are arranged. A shape's name is what follows `sampler` or `image` in a type.
    enum Shape {
        One "1d", OneArray "1d-array", Two "2d", TwoArray "2d-array", Three "3d", Cube "-cube",
        CubeArray "-cube-array", Multisampled "2d-ms", MultisampledArray "2d-ms-array",
        Buffer "-buffer",
    }
}

impl Shape {
    pub fn dimension(self) -> Dimension {
        match self {
            Self::One | Self::OneArray => Dimension::One,
            Self::Two | Self::TwoArray | Self::Multisampled | Self::MultisampledArray => {
                Dimension::Two
            }
            Self::Three => Dimension::Three,
            Self::Cube | Self::CubeArray => Dimension::Cube,
            Self::Buffer => Dimension::Buffer,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::OneArray | Self::TwoArray | Self::CubeArray | Self::MultisampledArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Multisampled | Self::MultisampledArray)
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }

    /// Whether a texture of this shape has mip levels, and can be read through its sampler.
    pub fn has_levels(self) -> bool {
        !self.is_multisampled() && self != Self::Buffer
    }

    /// The number of components of a position, an offset or a derivative, without a layer.
    pub fn axes(self) -> u32 {
        match self.dimension() {
            Dimension::One | Dimension::Buffer => 1,
            Dimension::Two => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }

    /// The number of components of the coordinates to sample at: the axes, then an array's layer.
    pub fn coordinates(self) -> u32 {
        self.axes() + u32::from(self.is_array())
    }

    /// The number of components of a texel's position. For a cube, the third is the face plus 6 times the layer.
    pub fn texel_coordinates(self) -> u32 {
        self.coordinates().min(3)
    }

    /// The number of components of a size. A cube has a width and a height, and an array adds its layer count.
    pub fn size_components(self) -> u32 {
        self.coordinates() - u32::from(self.is_cube())
    }

    fn can_hold_depths(self) -> bool {
        self.has_levels() && self != Self::Three
    }
}

/// A texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub shape: Shape,
    pub kind: SampleKind,
    pub shadow: bool,
    /// Whether this is a separate texture, with no sampler of its own.
    pub apart: bool,
    /// Whether this is an input attachment, of which a fragment reads only its own texel. `apart` is then true too.
    pub subpass: bool,
}

/// A storage image. One with no format takes the format of whatever is bound to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub shape: Shape,
    pub kind: SampleKind,
    pub format: Option<ImageFormat>,
}

/// The names of the two sampler types, indexed by whether the sampler compares.
pub(super) const SAMPLERS: [&str; 2] = ["sampler", "comparison-sampler"];

const SUBPASS: &str = "subpass-input";
pub(super) const SCENE: &str = "acceleration-structure";

const KINDS: [(SampleKind, &str, Scalar); 3] = [
    (SampleKind::Float, "", Scalar::Float),
    (SampleKind::Int, "i", Scalar::Int),
    (SampleKind::Uint, "u", Scalar::Uint),
];

fn kind_index(kind: SampleKind) -> usize {
    KINDS.iter().position(|(known, ..)| *known == kind).unwrap_or(0)
}

fn pack(shape: Shape, kind: SampleKind, rest: u32) -> u32 {
    shape as u32 | (kind_index(kind) as u32) << 4 | rest << 6
}

fn unpack(bits: u32) -> (Shape, SampleKind, u32) {
    (Shape::ALL[bits as usize & 15], KINDS[bits as usize >> 4 & 3].0, bits >> 6)
}

impl Texture {
    fn subpass_input(kind: SampleKind, is_multisampled: bool) -> Self {
        let shape = if is_multisampled { Shape::Multisampled } else { Shape::Two };
        Self { shape, kind, shadow: false, apart: true, subpass: true }
    }

    pub fn ty(self) -> Type {
        Type::new(
            TEXTURE,
            pack(
                self.shape,
                self.kind,
                u32::from(self.shadow) | u32::from(self.apart) << 1 | u32::from(self.subpass) << 2,
            ),
        )
    }

    /// The four-component vector type that a read with no comparison gives.
    pub fn texel(self) -> Type {
        Type::vector(KINDS[kind_index(self.kind)].2, 4)
    }

    pub(super) fn from_bits(bits: u32) -> Self {
        let (shape, kind, rest) = unpack(bits);
        Self { shape, kind, shadow: rest & 1 != 0, apart: rest & 2 != 0, subpass: rest & 4 != 0 }
    }

    pub(super) fn keyword(self) -> String {
        if self.subpass {
            let samples = if self.shape.is_multisampled() { "-ms" } else { "" };
            return format!("{}{SUBPASS}{samples}", KINDS[kind_index(self.kind)].1);
        }
        let shadow = if self.shadow { "-shadow" } else { "" };
        let noun = if self.apart { "texture" } else { "sampler" };
        format!("{}{noun}{}{shadow}", KINDS[kind_index(self.kind)].1, self.shape.name())
    }
}

impl Image {
    pub fn ty(self) -> Type {
        let position = |format| ImageFormat::ALL.iter().position(|known| *known == format);
        let format = self.format.and_then(position).map_or(0, |at| at as u32 + 1);
        Type::new(IMAGE, pack(self.shape, self.kind, format))
    }

    pub fn has_atomics(self) -> bool {
        self.format.is_some_and(|format| format.channels() == 1 && format.texel_size() >= 4)
    }

    /// The four-component vector type that a load gives and a store takes.
    pub fn texel(self) -> Type {
        if self.format.is_some_and(ImageFormat::is_64_bit) {
            return Type::vector(Scalar::integer_of(self.kind == SampleKind::Int, 64), 4);
        }
        Type::vector(KINDS[kind_index(self.kind)].2, 4)
    }

    pub(super) fn from_bits(bits: u32) -> Self {
        let (shape, kind, format) = unpack(bits);
        Self { shape, kind, format: format.checked_sub(1).map(|at| ImageFormat::ALL[at as usize]) }
    }

    pub(super) fn keyword(self) -> String {
        format!("{}image{}", KINDS[kind_index(self.kind)].1, self.shape.name())
    }
}

pub(super) fn from_keyword(name: &str) -> Option<Type> {
    if name == SCENE {
        return Some(Type::SCENE);
    }
    if let Some(compares) = SAMPLERS.iter().position(|known| *known == name) {
        return Some(Type::sampler(compares == 1));
    }
    KINDS.iter().find_map(|&(kind, prefix, _)| {
        let name = name.strip_prefix(prefix)?;
        if let Some(shape) = name.strip_prefix("image") {
            return Some(Image { shape: Shape::from_name(shape)?, kind, format: None }.ty());
        }
        if let Some(samples @ ("" | "-ms")) = name.strip_prefix(SUBPASS) {
            return Some(Texture::subpass_input(kind, !samples.is_empty()).ty());
        }
        let apart = name.starts_with("texture");
        let name = name.strip_prefix(if apart { "texture" } else { "sampler" })?;
        let (shape, shadow) = name.strip_suffix("-shadow").map_or((name, false), |s| (s, true));
        let shape = Shape::from_name(shape)?;
        let exists = !shadow || (kind == SampleKind::Float && shape.can_hold_depths());
        (exists && !(apart && shape == Shape::Buffer))
            .then(|| Texture { shape, kind, shadow, apart, subpass: false }.ty())
    })
}

pub(super) fn all() -> impl Iterator<Item = Type> {
    let shapes = || Shape::ALL.iter().copied();
    let every = move || KINDS.iter().flat_map(move |&(kind, ..)| shapes().map(move |s| (s, kind)));
    let textures = every().map(|(shape, kind)| Texture {
        shape,
        kind,
        shadow: false,
        apart: false,
        subpass: false,
    });
    let shadows = shapes().filter(|shape| shape.can_hold_depths()).map(|shape| Texture {
        shape,
        kind: SampleKind::Float,
        shadow: true,
        apart: false,
        subpass: false,
    });
    let images = every().map(|(shape, kind)| Image { shape, kind, format: None }.ty());
    let combined = textures.chain(shadows);
    let apart = combined.clone().filter(|texture| texture.shape != Shape::Buffer);
    let apart = apart.map(|texture| Texture { apart: true, ..texture });
    let inputs = KINDS
        .iter()
        .flat_map(|&(kind, ..)| [false, true].map(|ms| Texture::subpass_input(kind, ms)));
    combined
        .chain(apart)
        .chain(inputs)
        .map(Texture::ty)
        .chain([Type::sampler(false), Type::sampler(true), Type::SCENE])
        .chain(images)
}
