#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int STEPS = -3;
layout(constant_id = 2) const double SCALE = 0.1lf;
layout(constant_id = 3) const bool LOUD = true;
const int TWICE = STEPS * -2 + 1;
layout(buffer_reference) buffer Link;
layout(buffer_reference, std430) buffer Link { Link next; int64_t weight; };
layout(binding = 0) buffer Data { Link first; float16_t h; int16_t s; uint8_t b; double d; uint n; };
shared float tile[TWICE];

int64_t weigh(Link link, inout int16_t count) {
    count -= 300s;
    return link.next.weight * -9000000000l;
}

void main() {
    int16_t count = s;
    switch (int(weigh(first, count))) {
    case -1: h = -0.333hf;
    case 2: b = uint8_t(200); break;
    default: d = d * SCALE + 1e-310lf + 1e300lf;
    }
    [[dependency_length(4)]] for (int i = 0; i < TWICE; i++) tile[i] = 1e-7 + 1e20 * float(i);
    barrier();
    atomicAdd(n, subgroupBallot(LOUD).x & gl_SubgroupEqMask.x);
    debugPrintfEXT("tile \"%f\" at %u\n", tile[0], gl_GlobalInvocationID.x);
}
