#version 460
// An inclusive running sum of each row, by the scans of subgroups. A workgroup walks along one row.
// As such kernels often do, it takes the size of a subgroup from the host, which defines SUBGROUP_SIZE.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 128) in;
layout(set = 1, binding = 0, std140) uniform Params { uint width; };
layout(set = 1, binding = 1, std430) readonly buffer Numbers { float numbers[]; };
layout(set = 1, binding = 2, std430) buffer Sums { float sums[]; };

shared float totals[128], carried;

void main() {
    uint row = width * gl_WorkGroupID.x, subgroup = gl_LocalInvocationIndex / SUBGROUP_SIZE;
    if (gl_LocalInvocationIndex == 0u) carried = 0.0;
    for (uint stretch = 0u; stretch < width; stretch += 512u) {
        uint start = stretch + 4u * gl_LocalInvocationIndex;
        float own[4], sum = 0.0;
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            if (start + i < width) sum += numbers[row + start + i];
            own[i] = sum;
        }
        float before = subgroupExclusiveAdd(sum);
        if (gl_SubgroupInvocationID == SUBGROUP_SIZE - 1u) totals[subgroup] = before + sum;
        barrier();
        for (uint other = 0u; other < subgroup; other++) before += totals[other];
        before += carried;
        barrier();
        if (gl_LocalInvocationIndex == 127u) carried = before + sum;
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            if (start + i < width) sums[row + start + i] = before + own[i];
        }
    }
}
