//! The functions of textures and storage images. `check` holds what they do.

use super::TextureFunction::{self, *};
use super::{Kind, Row};

const fn row(usage: &'static str, function: TextureFunction, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Texture(function))
}

pub(super) const ROWS: &[Row] = &[
    row("(sample texture coordinates [:level l | :bias b | :ddx x :ddy y] [:offset o] [:compare depth] [:sampler s])", Sample,
        "The texture's colour through its sampler, a vector of four. An array's layer is the last coordinate. With no `:level` or derivatives it belongs to fragment shaders, in uniform control flow. `:offset` is a constant, from -8 to 7 texels on each axis. A shadow texture takes `:compare`, and gives the share of its texels that pass. A texture with no sampler of its own, such as a `:texture2d`, takes `:sampler`.")
        .shown("(define-shader textured :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (sample picture uv :bias -1))"),
    row("(fetch texture texel [:level l | :sample s] [:offset o])", Fetch, "One texel as it is, at integer coordinates. Outside the texture it gives zero.")
        .shown("(define-shader copied :fragment (&uniform (picture :sampler2d))\n  (fetch picture (truncate (swizzle (fragment-coord) :xy))))"),
    row("(gather texture coordinates [:component c | :compare depth] [:offset o] [:sampler s])", Gather,
        "One component, the first by default, of each of the four texels that a linear filter would blend; of a shadow texture, whether each passes.")
        .shown("(define-shader greens :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (gather picture uv :component 1))"),
    row("(texture-size texture [level])", Size, "The size of a level, the first by default, or of a storage image: an `:int` for each axis, then an array's layers. A level that the texture lacks has the size zero.")
        .shown("(define-function texel-size ((picture :sampler2d))\n  (/ (float (texture-size picture))))"),
    row("(texture-levels texture)", Levels, "How many mip levels it has, an `:int`.")
        .shown("(define-function last-level ((picture :sampler2d))\n  (1- (texture-levels picture)))"),
    row("(texture-samples texture)", Samples, "How many samples each texel of a multisampled texture or image has, an `:int`.")
        .shown("(define-function sample-weight ((picture :sampler2d-ms))\n  (/ (float (texture-samples picture))))"),
    row("(texture-query-lod texture coordinates [:sampler s])", QueryLod, "A `:vec2` of the level that `sample` would read, and the level of detail before it is clamped. It belongs to fragment shaders, in uniform control flow.")
        .shown("(define-shader levels :fragment ((uv :vec2) &uniform (picture :sampler2d))\n  (vec4 (texture-query-lod picture uv) 0 1))"),
    row("(image-load image texel [:sample s])", ImageLoad, "A texel of a storage image, a vector of four. Outside the image it gives zero. A cube's third coordinate is its face, plus 6 times its layer.")
        .shown("(define-shader peek (:compute :workgroup-size (1))\n    (&uniform (source :image2d :format :r32-float :access :read)\n              (found :float :storage :read-write))\n  (setf found (x (image-load source (ivec2 0)))))"),
    row("(image-store image texel value [:sample s])", ImageStore, "Writes a vector of four to a texel of a storage image. Outside the image it does nothing.")
        .shown("(define-shader clear (:compute :workgroup-size (8 8))\n    (&uniform (target :image2d :format :rgba8-unorm :access :write))\n  (image-store target (swizzle (global-invocation-id) :xy) (vec4 0 0 0 1)))"),
    row("(image-texel image texel [:sample s])", Texel, "The place, for an atomic only, of a texel of an `:r32-uint` or `:r32-sint` image. Outside the image the atomic changes nothing and gives 0.")
        .shown("(define-shader heat (:compute :workgroup-size (8 8))\n    (&uniform (counts :uimage2d :format :r32-uint))\n  (atomic-incf (image-texel counts (swizzle (workgroup-id) :xy))))"),
];
