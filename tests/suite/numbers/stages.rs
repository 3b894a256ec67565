//! Every width comes from a vertex buffer, goes between stages and reaches a render target.

use clsl::ImageFormat;
use clsl::bytemuck::cast_slice;
use clsl_runtime::Resources;
use clsl_runtime::vulkan::{Draw, Topology};
use clsl_tests::{Api, device_for};

use super::load;

/// The texels of one point, from each API that takes the program.
#[track_caller]
fn point(source: &str, vertex: &[u8], format: ImageFormat) -> Vec<(Api, Vec<u8>)> {
    let draw = Draw::new(1, 1).topology(Topology::Points).targets(&[format]);
    let (draw, library, mut all) =
        (draw.vertex_buffer(vertex).vertices(0..1), load(source), Vec::new());
    for api in [Api::Vulkan, Api::OpenGl, Api::WebGpu] {
        let Some(program) = api.compile(&library, "main") else { continue };
        let targets = match api {
            Api::Vulkan => {
                device_for(&program).draw(&program, &mut Resources::new(), &draw).unwrap().targets
            }
            _ if api.can_run(&program) => api.draw(&program, Resources::new(), &draw),
            _ => continue,
        };
        all.push((api, targets[0].texels()));
    }
    all
}

#[test]
fn an_attribute_arrives_unchanged() {
    let longs = [-(1i64 << 40) - 3, (5 << 32) + 6, 7];
    let cases: [(&str, &[u8], &str, [i32; 3]); 9] = [
        (":i8vec4", &[1, 0xFE, 0x80, 4], "(int (xyz value))", [1, -2, -128]),
        (":u8vec3", &[1, 0xFE, 0x80, 0], "(int value)", [1, 254, 128]),
        (":uint8", &[200, 0, 0, 0], "(ivec3 (int value))", [200; 3]),
        (":i16vec2", &[0xFE, 0xFF, 0, 1], "(ivec3 (int value) 0)", [-2, 256, 0]),
        (":u16vec3", &[0xFE, 0xFF, 0, 1, 3, 0, 0, 0], "(int value)", [65534, 256, 3]),
        (":hvec2", &[0, 0xC0, 0xFF, 0x7B], "(ivec3 (truncate (float value)) 0)", [-2, 65504, 0]),
        (
            ":hmat2",
            &[0, 0x3C, 0, 0x40, 0, 0x42, 0, 0x44],
            "(ivec3 (truncate (aref value 1)) 0)",
            [3, 4, 0],
        ),
        (":int64", cast_slice(&longs[..1]), "(ivec3 (bit-cast :ivec2 value) 0)", [-3, -257, 0]),
        (":i64vec3", cast_slice(&longs), "(+ (int (ash value -32)) (int value))", [-260, 11, 7]),
    ];
    for (ty, vertex, read, [x, y, z]) in cases {
        let source = format!(
            "(define-shader place :vertex ((value {ty}) (last :int)) (values (vec4 0 0 0 1) value last))
             (define-shader paint :fragment ((value {ty} :interpolation :flat) (last :int)) (ivec4 {read} last))
             (define-program main :vertex place :fragment paint)"
        );
        let vertex = [vertex, &77i32.to_le_bytes()].concat();
        for (api, texel) in point(&source, &vertex, ImageFormat::Rgba32Sint) {
            assert_eq!(texel, cast_slice::<_, u8>(&[x, y, z, 77]), "{ty} on {api:?}");
        }
    }
}

#[test]
fn small_values_are_interpolated_and_drawn_with_no_feature() {
    for (ty, vertex, format) in [
        (":hvec4", &[0, 0x3C, 0, 0xC0, 0x55, 0x35, 0xFF, 0x7B][..], ImageFormat::Rgba16Float),
        (":u8vec4", &[1, 2, 128, 255], ImageFormat::Rgba8Uint),
        (":i16vec4", &[1, 0, 0, 0x80, 0xFF, 0xFF, 0xFF, 0x7F], ImageFormat::Rgba16Sint),
    ] {
        let source = format!(
            "(define-shader place :vertex ((value {ty})) (values (vec4 0 0 0 1) value))
             (define-shader paint :fragment ((value {ty})) value)
             (define-program main :vertex place :fragment paint)"
        );
        assert_eq!(super::features(&source), []);
        let all = point(&source, vertex, format);
        assert_eq!(all.len(), 3);
        for (api, texel) in all {
            assert_eq!(texel, vertex, "{ty} on {api:?}");
        }
    }
}
