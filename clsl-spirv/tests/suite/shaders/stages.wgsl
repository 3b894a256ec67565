enable f16, wgpu_f64;

struct Data { wide: i64, fine: f64, narrow: f16, count: atomic<u32>, rest: array<f32> }
@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;
var<workgroup> tile: array<f32, 4>;

fn pick(choice: i32) -> f32 {
    var total = 0.0;
    switch choice {
        case -1, 4: { total = 1e-40; }
        default: { for (var i = 0; i < choice; i++) { total += tile[i / 2]; } }
    }
    return total;
}

@compute @workgroup_size(4)
fn work(@builtin(global_invocation_id) at: vec3u) {
    data.wide -= 5000000000li;
    data.fine *= 0.3lf;
    data.narrow += 0.1h;
    data.rest[atomicAdd(&data.count, 1u)] = pick(i32(at.x));
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(sin(f32(index)));
}

@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureSample(picture, smoothly, at.xy, vec2i(1, -1));
}
