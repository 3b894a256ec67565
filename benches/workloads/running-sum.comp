#version 460
// An inclusive running sum, by the scans of subgroups. Each workgroup sums 1,024 numbers.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 256) in;
layout(set = 1, binding = 0, std140) uniform Params { uint number_count; };
layout(set = 1, binding = 1, std430) readonly buffer Numbers { float numbers[]; };
layout(set = 1, binding = 2, std430) buffer Sums { float sums[]; };

shared float totals[256];

void main() {
    uint start = 4u * gl_GlobalInvocationID.x;
    float own[4], sum = 0.0;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        if (start + i < number_count) sum += numbers[start + i];
        own[i] = sum;
    }
    float before = subgroupExclusiveAdd(sum);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1u) totals[gl_SubgroupID] = before + sum;
    barrier();
    for (uint earlier = 0u; earlier < gl_SubgroupID; earlier++) before += totals[earlier];
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        if (start + i < number_count) sums[start + i] = before + own[i];
    }
}
