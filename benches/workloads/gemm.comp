#version 460
// C = A * B on cooperative matrices: halves in, floats out, and all stored by row.
// gemm.clsl explains the shape. The host defines each of its options after the first line, in upper case.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require

const uint INVOCATIONS = SUBGROUPS_DOWN * SUBGROUPS_ACROSS * SUBGROUP_SIZE;
const uint BLOCK_ROWS = SUBGROUPS_DOWN * MATRICES_DOWN * SIDE;
const uint BLOCK_COLUMNS = SUBGROUPS_ACROSS * MATRICES_ACROSS * SIDE;

layout(local_size_x = INVOCATIONS) in;
layout(set = 1, binding = 0) uniform Sizes { uint m, n, k; };
// Eight halves in each element.
layout(set = 1, binding = 1) readonly buffer A { uvec4 a[]; };
layout(set = 1, binding = 2) readonly buffer B { uvec4 b[]; };
layout(set = 1, binding = 3) writeonly buffer C { float c[]; };

// Each row has one element of padding, against bank conflicts.
const uint SPAN = SIDE / 8, A_WIDTH = DEPTH / 8, B_WIDTH = BLOCK_COLUMNS / 8;
const uint A_STRIDE = A_WIDTH + 1, B_STRIDE = B_WIDTH + 1;
const uint A_SIZE = BLOCK_ROWS * A_STRIDE, B_SIZE = DEPTH * B_STRIDE;
const uint A_SHARE = BLOCK_ROWS * A_WIDTH / INVOCATIONS, B_SHARE = DEPTH * B_WIDTH / INVOCATIONS;
shared uvec4 a_tile[COPIES * A_SIZE];
shared uvec4 b_tile[COPIES * B_SIZE];

#define Left coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>

uvec4 next_a[A_SHARE], next_b[B_SHARE];

void fetch(uint top, uint start, uint depth) {
    [[unroll]] for (uint i = 0; i < A_SHARE; i++) {
        uint at = gl_LocalInvocationIndex + INVOCATIONS * i;
        next_a[i] = a[((top + at / A_WIDTH) * k + depth) / 8 + at % A_WIDTH];
    }
    [[unroll]] for (uint i = 0; i < B_SHARE; i++) {
        uint at = gl_LocalInvocationIndex + INVOCATIONS * i;
        next_b[i] = b[((depth + at / B_WIDTH) * n + start) / 8 + at % B_WIDTH];
    }
}

void main() {
    uint in_band = gl_WorkGroupID.y % BAND * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint top = (gl_WorkGroupID.y / BAND * BAND + in_band % BAND) * BLOCK_ROWS;
    uint start = in_band / BAND * BLOCK_COLUMNS;
    uint row = gl_SubgroupID / SUBGROUPS_ACROSS * MATRICES_DOWN * SIDE;
    uint column = gl_SubgroupID % SUBGROUPS_ACROSS * MATRICES_ACROSS * SIDE;
    Sum sums[MATRICES_DOWN][MATRICES_ACROSS];
    [[unroll]] for (uint i = 0; i < MATRICES_DOWN; i++)
        [[unroll]] for (uint j = 0; j < MATRICES_ACROSS; j++) sums[i][j] = Sum(0.0);

    fetch(top, start, 0);
    for (uint depth = 0; depth < k; depth += DEPTH) {
        uint copy = depth / DEPTH % COPIES, a_start = copy * A_SIZE, b_start = copy * B_SIZE;
        [[unroll]] for (uint i = 0; i < A_SHARE; i++) {
            uint at = gl_LocalInvocationIndex + INVOCATIONS * i;
            a_tile[a_start + at / A_WIDTH * A_STRIDE + at % A_WIDTH] = next_a[i];
        }
        [[unroll]] for (uint i = 0; i < B_SHARE; i++) {
            uint at = gl_LocalInvocationIndex + INVOCATIONS * i;
            b_tile[b_start + at / B_WIDTH * B_STRIDE + at % B_WIDTH] = next_b[i];
        }
        barrier();
        fetch(top, start, min(depth + DEPTH, k - DEPTH));
        [[unroll]] for (uint part = 0; part < DEPTH / SIDE; part++) {
            Right right[MATRICES_ACROSS];
            [[unroll]] for (uint j = 0; j < MATRICES_ACROSS; j++)
                coopMatLoad(right[j], b_tile, b_start + part * SIDE * B_STRIDE + column / 8 + j * SPAN, B_STRIDE, gl_CooperativeMatrixLayoutRowMajor);
            [[unroll]] for (uint i = 0; i < MATRICES_DOWN; i++) {
                Left left;
                coopMatLoad(left, a_tile, a_start + (row + i * SIDE) * A_STRIDE + part * SPAN, A_STRIDE, gl_CooperativeMatrixLayoutRowMajor);
                [[unroll]] for (uint j = 0; j < MATRICES_ACROSS; j++) sums[i][j] = coopMatMulAdd(left, right[j], sums[i][j]);
            }
        }
        if (COPIES == 1) barrier();
    }
    [[unroll]] for (uint i = 0; i < MATRICES_DOWN; i++)
        [[unroll]] for (uint j = 0; j < MATRICES_ACROSS; j++)
            coopMatStore(sums[i][j], c, (top + row + i * SIDE) * n + start + column + j * SIDE, n, gl_CooperativeMatrixLayoutRowMajor);
}
