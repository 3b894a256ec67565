//! OpenGL's numbers for formats, shapes and comparisons.

use clsl::{Dimension, ImageFormat, SampleKind, TextureShape, VertexFormat};
use clsl_runtime::Compare;

pub const FLOAT: u32 = 0x1406;
pub const TEXTURE_2D: u32 = 0x0DE1;
/// The sized internal format, the pixel format and the component type of a depth texture.
pub const DEPTHS: [u32; 3] = [0x8CAC, 0x1902, FLOAT];

/// The type of a component of `size` bytes, in a format of this name.
fn component(name: &str, size: u32) -> u32 {
    match (name.contains("float"), size) {
        (true, 2) => 0x140B,
        (true, _) => FLOAT,
        // The signed byte, the unsigned byte, and so on.
        _ => 0x1400 + 2 * size.ilog2() + u32::from(name.contains("uint") || name.contains("unorm")),
    }
}

pub fn attribute(format: VertexFormat) -> u32 {
    component(format.name(), format.size() / format.channels())
}

/// The sized internal format, the pixel format and the component type for `format`.
pub fn image(format: ImageFormat) -> [u32; 3] {
    // For one, two and four channels.
    let sized = match format.name().trim_start_matches(['r', 'g', 'b', 'a']) {
        "8-unorm" => [0x8229, 0x822B, 0x8058],
        "8-snorm" => [0x8F94, 0x8F95, 0x8F97],
        "8-uint" => [0x8232, 0x8238, 0x8D7C],
        "8-sint" => [0x8231, 0x8237, 0x8D8E],
        "16-unorm" => [0x822A, 0x822C, 0x805B],
        "16-snorm" => [0x8F98, 0x8F99, 0x8F9B],
        "16-uint" => [0x8234, 0x823A, 0x8D76],
        "16-sint" => [0x8233, 0x8239, 0x8D88],
        "16-float" => [0x822D, 0x822F, 0x881A],
        "32-uint" => [0x8236, 0x823C, 0x8D70],
        "32-sint" => [0x8235, 0x823B, 0x8D82],
        "32-float" => [0x822E, 0x8230, 0x8814],
        "10a2-unorm" => return [0x8059, 0x1908, 0x8368],
        "10a2-uint" => return [0x906F, 0x8D99, 0x8368],
        _ => return [0x8C3A, 0x1907, 0x8C3B],
    };
    let channels = match format.kind() {
        SampleKind::Float => [0x1903, 0x8227, 0x1908],
        _ => [0x8D94, 0x8228, 0x8D99],
    };
    let at = format.channels().ilog2() as usize;
    [sized[at], channels[at], component(format.name(), format.texel_size() / format.channels())]
}

pub fn target(shape: TextureShape) -> u32 {
    let [single, array] = match shape.dimension {
        Dimension::One => [0x0DE0, 0x8C18],
        Dimension::Two if shape.multisampled => [0x9100, 0x9102],
        Dimension::Two => [TEXTURE_2D, 0x8C1A],
        Dimension::Three => [0x806F; 2],
        Dimension::Cube => [0x8513, 0x9009],
        Dimension::Buffer => [0x8C2A; 2],
    };
    if shape.arrayed { array } else { single }
}

pub fn comparison(compare: Compare) -> u32 {
    match compare {
        Compare::Less => 0x0201,
        Compare::LessOrEqual => 0x0203,
        Compare::Greater => 0x0204,
        Compare::GreaterOrEqual => 0x0206,
        _ => 0x0207,
    }
}
