//! The table of operations.
//!
//! Unless its comment says otherwise, an operation takes scalars or vectors of one type and gives
//! that type, component by component. "Floats" are `:half`, `:float` or `:double` values; "numbers" are
//! those and the integers, which wrap. An instruction carries its result's type, so no operation
//! has a type among its operands.
//!
//! Halves support arithmetic, but not geometry. The operations from `Smoothstep` to `Refract`, apart from `Cross`, do
//! not take halves, and neither do `Determinant`, `Inverse`, `Frexp`, `IsNan` and `IsInf`. An index has 32 bits, and so
//! do the operands of the operations from `BitCount` to `MultiplyExtended`.

use clsl_types::Stages;

use super::stage_sets;
use crate::types::Scalar;

/// What an operation does besides producing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// No side effect. The result depends only on the operands.
    Pure,
    /// No side effect, but the result depends on memory or on other invocations.
    Reads,
    /// The operation changes memory, or the state of the invocation.
    Writes,
    /// The operation is followed by its blocks.
    Construct,
    /// The operation ends a block.
    Terminator,
}

macro_rules! operations {
    ($([$effect:ident, $stages:ident, $collective:literal] {
        $($(#[$doc:meta])* $op:ident $name:literal,)*
    })*) => {
        /// What an instruction does. Unless its entry says otherwise, it takes scalars or vectors of
        /// one type and gives that type. "Floats" are `:half`, `:float` or `:double` values, and "numbers" are
        /// those and the integers, which wrap.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum Op { $($($(#[$doc])* $op,)*)* }

        impl crate::types::Keywords for Op {
            const ALL: &'static [Self] = &[$($(Self::$op,)*)*];

            fn name(self) -> &'static str {
                match self { $($(Self::$op => $name,)*)* }
            }
        }

        impl Op {
            /// The operation's effect. A call really has its callee's effect, but this returns `Writes` for it.
            #[inline]
            pub const fn effect(self) -> Effect {
                const EFFECTS: &[Effect] = &[$($((Op::$op, Effect::$effect).1,)*)*];
                EFFECTS[self as usize]
            }

            /// The stages in which the operation may be used.
            #[doc(hidden)]
            pub const fn stages(self) -> Stages {
                match self { $($(Self::$op)|* => stage_sets::$stages,)* }
            }

            /// Whether a quad or a workgroup must run the operation together, in uniform control flow.
            #[inline]
            pub const fn is_collective(self) -> bool {
                match self { $($(Self::$op)|* => $collective,)* }
            }
        }
    };
}

// Each group opens with its effect, its stages, and whether it is collective.
operations! {
    [Pure, ALL, false] {
        /// A placeholder that the builder has left. It does nothing, and its operands have no meaning.
        #[doc(hidden)]
        Nop "nop",

        /// Adds two numbers of one type.
        Add "add",
        /// Subtracts two numbers of one type.
        Subtract "subtract",
        /// Multiplies two numbers of one type.
        Multiply "multiply",
        /// Divides two numbers of one type. The quotient of integers is truncated.
        Divide "divide",
        /// The remainder of dividing two numbers. It has the divisor's sign, for negative integers too.
        Mod "mod",
        /// The remainder of dividing two numbers. It has the dividend's sign, for negative integers too.
        Rem "rem",
        /// Negates a number.
        Negate "negate",
        /// The absolute value of a float or a signed integer.
        Abs "abs",
        /// The sign of a float or a signed integer: -1, 0 or 1.
        Sign "sign",
        /// The smaller of two numbers.
        Min "min",
        /// The larger of two numbers.
        Max "max",
        /// Clamps a number. The operands are x, low and high. The result is undefined if low is above high.
        Clamp "clamp",

        /// Multiplies a vector of floats by a scalar of its component type.
        VectorTimesScalar "vector-times-scalar",
        /// Multiplies a matrix by a scalar of its component type.
        MatrixTimesScalar "matrix-times-scalar",
        MatrixTimesVector "matrix-times-vector",
        VectorTimesMatrix "vector-times-matrix",
        MatrixTimesMatrix "matrix-times-matrix",
        /// Multiplies a column by a row, both vectors of floats, and gives a matrix.
        OuterProduct "outer-product",
        Transpose "transpose",
        /// The dot product of two vectors of floats, which is a scalar.
        Dot "dot",
        /// The determinant of a square matrix, which is a scalar.
        Determinant "determinant",
        /// The inverse of a square matrix.
        Inverse "inverse",

        /// Rounds floats down.
        Floor "floor",
        /// Rounds floats up.
        Ceiling "ceiling",
        /// Rounds floats towards zero.
        Truncate "truncate",
        /// Rounds floats to the nearest integer, with ties to even.
        Round "round",
        /// The square root of floats.
        Sqrt "sqrt",
        /// The reciprocal of the square root of floats.
        InverseSqrt "inverse-sqrt",

        /// The natural exponential. The operations from `Exp` to `Atan2` take `:float` values, never doubles.
        Exp "exp", Exp2 "exp2", Log "log", Log2 "log2",
        Sin "sin", Cos "cos", Tan "tan", Asin "asin", Acos "acos", Atan "atan",
        Sinh "sinh", Cosh "cosh", Tanh "tanh", Asinh "asinh", Acosh "acosh", Atanh "atanh",
        /// Raises a base to a power. Both are `:float` values.
        Power "power",
        /// The arc tangent of y / x, given the `:float` values y and x.
        Atan2 "atan2",

        /// Computes `a * b + c` from three floats.
        Fma "fma",
        /// Computes `x * (1 - a) + y * a` from three floats: x, y and a.
        Mix "mix",
        /// GLSL's `smoothstep` of three floats: two edges, and then x.
        Smoothstep "smoothstep",
        /// The Euclidean length of floats, which is a scalar.
        Norm "norm",
        /// The distance between two floats or vectors of floats, which is a scalar.
        Distance "distance",
        Normalize "normalize",
        /// Reflects a vector. The operands are floats: the incident vector and the normal.
        Reflect "reflect",
        /// GLSL's `faceforward`. The operands are floats: the normal, the incident vector and the reference normal.
        FaceForward "face-forward",
        /// The cross product of two vectors of three floats.
        Cross "cross",
        /// Refracts a vector. The operands are floats: the incident vector, the normal, and a scalar of
        /// their component type.
        Refract "refract",

        /// Compares two numbers or booleans for equality, and gives booleans of the same shape. A NaN equals nothing.
        Equal "equal",
        /// The opposite of `Equal`, so it is true if an operand is a NaN.
        NotEqual "not-equal",
        /// Tests `a < b` on two numbers, and gives booleans of the same shape. It is false for a NaN.
        Less "less",
        /// Tests `a <= b` on two numbers, and gives booleans of the same shape. It is false for a NaN.
        LessEqual "less-equal",
        /// Tests `a > b` on two numbers, and gives booleans of the same shape. It is false for a NaN.
        Greater "greater",
        /// Tests `a >= b` on two numbers, and gives booleans of the same shape. It is false for a NaN.
        GreaterEqual "greater-equal",
        /// Whether every component of a vector of booleans is true, as a `:bool`.
        All "all",
        /// Whether any component of a vector of booleans is true, as a `:bool`.
        Any "any",
        /// The logical and of two booleans.
        And "and",
        /// The logical or of two booleans.
        Or "or",
        /// The logical negation of booleans.
        Not "not",
        /// Chooses between two values of one type by a condition, which comes first. The values may have any type that
        /// `Load` can give, except a handle. A `:bool` chooses a whole value, and a vector of booleans chooses each
        /// component of two vectors.
        Select "select",

        /// The bitwise and of two integers. The operations from `LogAnd` to `BitReverse` all take integers.
        LogAnd "logand", LogIor "logior", LogXor "logxor", LogNot "lognot",
        /// Shifts an integer left. The count has the same type as the integer, and is read as unsigned.
        ShiftLeft "shift-left",
        /// Shifts an integer right, keeping the sign of a signed integer.
        ShiftRight "shift-right",
        BitCount "bit-count",
        /// The index of an integer's highest 1 bit, or of a negative `:int`'s highest 0 bit. It is -1 if there is none.
        FindMsb "find-msb",
        /// The index of an integer's lowest 1 bit. It is -1 if there is none.
        FindLsb "find-lsb",
        BitReverse "bit-reverse",
        /// Adds two `:uint` values, and gives a struct of two values of their type: the sum and the carry.
        AddCarry "add-carry",
        /// Subtracts two `:uint` values, and gives a struct of two values of their type: the difference and the borrow.
        SubtractBorrow "subtract-borrow",
        /// Multiplies two integers, and gives a struct of two values of their type: the product's low and high halves.
        MultiplyExtended "multiply-extended",
        /// Splits floats into a struct of the significand, and the exponent as `:int` values. The result is undefined
        /// for an infinity or a NaN.
        Frexp "frexp",
        /// Tests floats for a NaN, and gives booleans of the same shape.
        IsNan "is-nan",
        /// Tests floats for an infinity, and gives booleans of the same shape.
        IsInf "is-inf",

        /// The dot product of the four bytes of two `:int` scalars, as signed, or of two `:uint` scalars, as unsigned.
        Dot4x8 "dot-4x8",

        /// Packs a `:vec4` into a `:uint`, as unsigned normalized bytes.
        PackUnorm4x8 "pack-unorm-4x8",
        /// Packs a `:vec4` into a `:uint`, as signed normalized bytes.
        PackSnorm4x8 "pack-snorm-4x8",
        /// Packs a `:vec2` into a `:uint`, as unsigned normalized 16-bit numbers.
        PackUnorm2x16 "pack-unorm-2x16",
        /// Packs a `:vec2` into a `:uint`, as signed normalized 16-bit numbers.
        PackSnorm2x16 "pack-snorm-2x16",
        /// Packs a `:vec2` into a `:uint`, as halves.
        PackHalf2x16 "pack-half-2x16",
        /// Unpacks a `:uint` into a `:vec4`, reversing `PackUnorm4x8`.
        UnpackUnorm4x8 "unpack-unorm-4x8",
        /// Unpacks a `:uint` into a `:vec4`, reversing `PackSnorm4x8`.
        UnpackSnorm4x8 "unpack-snorm-4x8",
        /// Unpacks a `:uint` into a `:vec2`, reversing `PackUnorm2x16`.
        UnpackUnorm2x16 "unpack-unorm-2x16",
        /// Unpacks a `:uint` into a `:vec2`, reversing `PackSnorm2x16`.
        UnpackSnorm2x16 "unpack-snorm-2x16",
        /// Unpacks a `:uint` into a `:vec2`, reversing `PackHalf2x16`.
        UnpackHalf2x16 "unpack-half-2x16",

        /// Builds a composite from its parts: a vector from at least two operands, which are components or vectors; a
        /// matrix from its columns; an array from its elements; or a struct from its members.
        Construct "construct",
        /// Builds a vector from copies of a scalar.
        Splat "splat",
        /// Extracts a part of a composite. The operands are the composite, and then one or more literal positions.
        Extract "extract",
        /// Copies a composite with one part replaced. The operands are the composite, the new part, and
        /// literal positions.
        Insert "insert",
        /// Rearranges a vector. The operands are the vector, and then two to four literal component numbers.
        Swizzle "swizzle",
        /// Extracts a component of a vector. The operands are the vector, and a signed or unsigned index.
        ExtractDynamic "extract-dynamic",
        /// Copies a vector with one component replaced. The operands are the vector, the new component,
        /// and a signed or unsigned index.
        InsertDynamic "insert-dynamic",
        /// Converts numbers to another type of the same shape. An integer keeps its low bits when its
        /// width changes. A float is truncated when it becomes an integer. Any number but a `:double`
        /// rounds to the nearest when it becomes a half.
        Convert "convert",
        /// Reinterprets numbers as another type with as many bits. A vector's first component has the lowest bits.
        Bitcast "bitcast",

        /// Gives a pointer to a part of a composite. The operands are a pointer, and then one or more signed or
        /// unsigned indexes. An index into a struct must be a constant.
        Access "access",
        /// Gives the length of the runtime array that ends a storage buffer, as a `:uint`. The operand is the buffer's
        /// global. For an array of such buffers, an index follows it.
        ArrayLength "array-length",

        /// Gives a texture's size, as `Shape::size_components` `:int`s. The operands are the texture, and an `:int`
        /// level if it has levels.
        TextureSize "texture-size",
        /// Gives the number of levels of a texture that has levels, as an `:int`.
        TextureLevels "texture-levels",
        /// Gives the number of samples of a multisampled texture, as an `:int`.
        TextureSamples "texture-samples",
        /// Gives an image's size, as `Shape::size_components` `:int`s.
        ImageSize "image-size",
        /// Gives the number of samples of a multisampled image, as an `:int`.
        ImageSamples "image-samples",

        /// Combines a texture that has levels and no sampler with a sampler. The sampler may be a comparison sampler
        /// only if the texture has depths.
        TextureWithSampler "texture-with-sampler",
        /// Samples a texture at an explicit level, with no depth comparison, and gives a texel. The operands are a
        /// texture with levels; `Shape::coordinates` floats; a `:float` level; and, except for a cube, an optional
        /// constant offset of `Shape::axes` `:int`s.
        SampleLevel "sample-level",
        /// As `SampleLevel`, with two derivatives of `Shape::axes` floats in place of the level.
        SampleGrad "sample-grad",
        /// As `SampleLevel`, for a shadow texture, with a `:float` reference depth after the
        /// coordinates. Gives a `:float`.
        SampleCompareLevel "sample-compare-level",
        /// As `SampleGrad`, for a shadow texture, with a `:float` reference depth after the
        /// coordinates. Gives a `:float`.
        SampleCompareGrad "sample-compare-grad",
        /// Gives one component of four texels, with no depth comparison. The operands are a 2D or cube
        /// texture, which may be an array; coordinates; a constant `:int` component, which is 0 for a
        /// texture of depths; and an optional offset.
        Gather "gather",
        /// As `Gather`, for a shadow texture, with a `:float` reference depth in place of the component.
        GatherCompare "gather-compare",
        /// Reads one texel. The operands are a texture with levels that is not a cube; `Shape::texel_coordinates`
        /// `:int`s; an `:int` level; and an optional offset.
        Fetch "fetch",
        /// Reads one sample. The operands are a multisampled texture, a texel's `:int` coordinates, and
        /// an `:int` sample.
        FetchSample "fetch-sample",
        /// Reads one texel. The operands are a buffer texture and an `:int` index.
        FetchBuffer "fetch-buffer",
    }
    [Pure, ALL, false] {
        /// Advances an `:address` by a number of bytes, which is the product of the two `:uint` operands after it.
        OffsetAddress "offset-address",
        /// Compares two `:address` values, and gives a `:bool`. The null address is the zero of its type.
        SameAddress "same-address",
        /// Tests that an `:address` is not null, as the guard of an access. A driver cannot deduce the result from that
        /// of a `same-address`, so it keeps the guard.
        IsReachable "is-reachable",
        /// Turns an `:address` into a pointer, in the space `:device`, to a struct with the std430 layout. In the IR's
        /// text, the type that is written is the struct's. The pointer is undefined unless the address is in live
        /// memory and has the struct's alignment.
        AtAddress "at-address",
        /// As `AtAddress`, where the struct has the scalar layout.
        AtScalarAddress "at-scalar-address",
    }
    [Reads, FRAGMENT, true] {
        /// As `SampleLevel`, with no level operand. Implicit derivatives choose the level.
        Sample "sample",
        /// As `SampleLevel`, with a bias in place of the level.
        SampleBias "sample-bias",
        /// As `SampleCompareLevel`, with no level operand.
        SampleCompare "sample-compare",
        /// As `SampleCompareLevel`, with a bias in place of the level.
        SampleCompareBias "sample-compare-bias",
        /// Gives the level of detail as a `:vec2`. The operands are a texture with levels, and `Shape::axes` floats.
        TextureQueryLod "texture-query-lod",
        /// The derivative in x. The operations from `Dfdx` to `FwidthCoarse` all take `:float` values.
        Dfdx "dfdx", Dfdy "dfdy", Fwidth "fwidth",
        DfdxFine "dfdx-fine", DfdyFine "dfdy-fine", FwidthFine "fwidth-fine",
        DfdxCoarse "dfdx-coarse", DfdyCoarse "dfdy-coarse", FwidthCoarse "fwidth-coarse",
    }
    [Reads, FRAGMENT, false] {
        /// Reads the fragment's own texel. The operands are a subpass input, and an `:int` sample if it
        /// is multisampled.
        SubpassLoad "subpass-load",
        /// Interpolates an input at the centroid. The operand is a pointer to `:float` values in an
        /// input at a location.
        InterpolateAtCentroid "interpolate-at-centroid",
        /// As `InterpolateAtCentroid`, at the sample that an `:int` operand names.
        InterpolateAtSample "interpolate-at-sample",
        /// As `InterpolateAtCentroid`, at the offset that a `:vec2` operand gives.
        InterpolateAtOffset "interpolate-at-offset",
    }
    [Reads, ALL, false] {
        /// Loads a value through a pointer. The value must have a fixed size.
        Load "load",
        /// Reads a texel. The operands are a readable image, `Shape::texel_coordinates` `:int`s, and an `:int` sample
        /// if the image is multisampled.
        ImageLoad "image-load",
    }
    [Writes, ALL, false] {
        /// Stores a value through a pointer, which is the first operand. Gives nothing.
        Store "store",
        /// Writes a texel. The operands are a writable image, the texel's `:int` coordinates, its value, and an `:int`
        /// sample if the image is multisampled. Gives nothing.
        ImageStore "image-store",
        /// Prints values. The operands are a literal index into the module's formats, and then a value for each gap in
        /// that format: integers of 32 or 64 bits, or `:float` values. Gives nothing.
        DebugPrint "debug-print",
        /// Calls a function. The operands are the function and its arguments.
        Call "call",
        /// Adds atomically, and gives the previous value. The operations from `AtomicAdd` to
        /// `AtomicExchange` all take a pointer to a 32-bit or 64-bit integer, in a writable storage
        /// buffer or a workgroup's variable, and a value of the same type. All give the previous value,
        /// and all are relaxed. `AtomicAdd` and `AtomicExchange` also take a `:float`.
        AtomicAdd "atomic-add",
        AtomicSubtract "atomic-subtract", AtomicMin "atomic-min", AtomicMax "atomic-max",
        AtomicAnd "atomic-and", AtomicOr "atomic-or", AtomicXor "atomic-xor",
        AtomicExchange "atomic-exchange",
        /// Compares and exchanges atomically. The operands are the pointer, the expected value, and the new value.
        AtomicCompareExchange "atomic-compare-exchange",
        /// As `AtomicAdd`, on a texel. Three operands replace the pointer: a pointer to an image whose texel is one
        /// such number, the texel's `:int` coordinates, and an `:int` sample, which is 0 unless the image is
        /// multisampled. Each other `ImageAtomic` operation differs from its `Atomic` namesake in the same way.
        ImageAtomicAdd "image-atomic-add",
        ImageAtomicSubtract "image-atomic-subtract", ImageAtomicMin "image-atomic-min",
        ImageAtomicMax "image-atomic-max", ImageAtomicAnd "image-atomic-and",
        ImageAtomicOr "image-atomic-or", ImageAtomicXor "image-atomic-xor",
        ImageAtomicExchange "image-atomic-exchange",
        ImageAtomicCompareExchange "image-atomic-compare-exchange",
        /// A memory barrier. Like the other barriers, `Discard`, `EmitVertex` and `EndPrimitive`, it
        /// takes and gives nothing.
        MemoryBarrier "memory-barrier",
        MemoryBarrierBuffer "memory-barrier-buffer",
        MemoryBarrierImage "memory-barrier-image",
    }
    [Writes, WORKGROUPS, false] {
        MemoryBarrierShared "memory-barrier-shared",
        GroupMemoryBarrier "group-memory-barrier",
    }
    [Writes, WORKGROUPS, true] {
        /// Waits for the workgroup, and orders its use of shared variables and storage buffers.
        Barrier "barrier",
        /// Waits for the workgroup, and orders its use of shared variables alone.
        SharedBarrier "shared-barrier",
    }
    [Writes, WORKGROUPS, true] {
        /// A `Load` between two barriers. Its pointer into a workgroup's variable must be the same in all invocations.
        WorkgroupUniformLoad "workgroup-uniform-load",
    }
    [Reads, SUBGROUPS, false] {
        /// Gives a `:bool` that is true in the first active invocation. The *active* invocations of a subgroup are
        /// those that run an operation together.
        SubgroupElect "subgroup-elect",
        /// Whether a `:bool` is true in every active invocation.
        SubgroupAll "subgroup-all",
        /// Whether a `:bool` is true in any active invocation.
        SubgroupAny "subgroup-any",
        /// Takes a `:bool`, and gives a `:uvec4` with a bit set for each active invocation in which it is true.
        SubgroupBallot "subgroup-ballot",
        /// Takes numbers or booleans, and gives their value in the first active invocation.
        SubgroupFirst "subgroup-first",
        /// Takes numbers or booleans, and gives their value in the active invocation that a `:uint` names. The `:uint`
        /// must be the same in all invocations.
        SubgroupBroadcast "subgroup-broadcast",
        /// As `SubgroupBroadcast`, but the `:uint` may differ between invocations.
        SubgroupShuffle "subgroup-shuffle",
        /// As `SubgroupShuffle`, from the invocation whose number is this one's xor a constant `:uint`.
        SubgroupShuffleXor "subgroup-shuffle-xor",
        /// Takes numbers or booleans, and gives their value in a neighbour in the quad. A literal chooses the
        /// neighbour: 0 for the horizontal one, 1 for the vertical one, and 2 for the diagonal one.
        QuadSwap "quad-swap",
        /// Takes numbers or booleans, and gives their value in the quad's invocation that a constant
        /// `:uint` below 4 names.
        QuadBroadcast "quad-broadcast",
        /// Adds numbers across a subgroup. A literal after them says which invocations are combined: 0 for all the
        /// active ones, 1 for those up to and including this one, and 2 for those before it. After a 0, a literal power
        /// of two may split the subgroup into clusters of that size, which must not exceed the subgroup's.
        /// `SubgroupMultiply`, `SubgroupMin` and `SubgroupMax` take the same operands.
        SubgroupAdd "subgroup-add",
        SubgroupMultiply "subgroup-multiply", SubgroupMin "subgroup-min", SubgroupMax "subgroup-max",
        /// The bitwise and of integers across a subgroup, with the same literals as `SubgroupAdd`. `SubgroupOr` and
        /// `SubgroupXor` take the same operands.
        SubgroupAnd "subgroup-and",
        SubgroupOr "subgroup-or", SubgroupXor "subgroup-xor",
    }
    [Writes, WORKGROUPS, false] {
        /// Waits for the whole subgroup, and orders its use of shared variables and storage buffers.
        SubgroupBarrier "subgroup-barrier",
        /// Waits for the whole subgroup, and orders its use of shared variables alone.
        SubgroupSharedBarrier "subgroup-shared-barrier",
    }
    [Writes, COMPUTE, false] {
        /// Stores a cooperative matrix. The operands are a pointer as for `CooperativeLoad`, the matrix, a stride at
        /// which its rows or columns do not overlap, and the literal order. Gives nothing.
        CooperativeStore "cooperative-store",
    }
    [Reads, COMPUTE, false] {
        /// Loads a cooperative matrix. The operands are a pointer to an element of an array of numbers, in storage or
        /// in a workgroup; a `:uint` stride that counts such elements; and a literal, 0 for row-major or 1 for
        /// column-major. The tile must be inside the array, and aligned as Vulkan requires.
        CooperativeLoad "cooperative-load",
        /// Computes `a * b + c` from three cooperative matrices, one of each use.
        CooperativeMultiplyAdd "cooperative-multiply-add",
    }
    [Writes, FRAGMENT, false] {
        /// Makes the invocation a helper, which keeps running. Its writes are dropped, and its atomics
        /// only read the current value.
        Discard "discard",
    }
    [Writes, GEOMETRY, false] {
        EmitVertex "emit-vertex",
        EndPrimitive "end-primitive",
    }
    [Writes, TASK, true] {
        /// Launches the mesh stage. The operands are three `:uint`s, the same for the whole workgroup: the number of
        /// workgroups along each axis. Each is at most 65,535, and their product is at most 2^22. This operation comes
        /// before each `Return` of the entry point, and nowhere else.
        LaunchMeshes "launch-meshes",
    }
    [Writes, MESH, true] {
        /// Sets the numbers of vertices and primitives of a mesh. The operands are two `:uint`s, the same for the whole
        /// workgroup and within the stage's maximums. It runs at most once, before any output is written. Only that
        /// many elements of each output may then be written, and each vertex index that is written must be below the
        /// number of vertices.
        SetMeshSize "set-mesh-size",
    }
    [Writes, ALL, false] {
        /// Starts a ray query. The operands are a literal that numbers the query in its function, and a
        /// [ray](super::rays). Gives nothing. The query's other operations come after this one, in the
        /// same block or a nested one.
        RayQueryStart "ray-query-start",
        /// Advances the query with the given number, and gives a `:bool`: whether it has found another candidate hit.
        RayQueryProceed "ray-query-proceed",
        /// Makes the candidate of the query with the given number, a triangle, its nearest hit. Gives nothing.
        RayQueryConfirm "ray-query-confirm",
        /// Makes a query's candidate, a box, its nearest hit. The operands are the query's number and a `:float`
        /// distance. The distance must be between the ray's near and the nearest hit so far, or the ray's far if there
        /// is no hit yet. Gives nothing.
        RayQueryGenerate "ray-query-generate",
    }
    [Reads, ALL, false] {
        /// Reads a field of a query's candidate. The operands are the query's number, and the literal position of a
        /// [`HitField`](super::rays::HitField).
        RayQueryCandidate "ray-query-candidate",
        /// As `RayQueryCandidate`, for the query's nearest hit so far.
        RayQueryNearest "ray-query-nearest",
    }
    [Writes, TRACING, false] {
        /// Traces a ray. The operands are a [ray](super::rays); three `:uint`s, which are the offset
        /// and the stride among the hit groups and the number of a miss shader; and a payload. Gives
        /// the payload as the shaders have left it.
        TraceRay "trace-ray",
    }
    [Writes, CALLING, false] {
        /// Runs a callable shader. The operands are its `:uint` number and a payload. Gives the payload
        /// as the shader has left it.
        CallShader "call-shader",
    }
    [Reads, RECEIVING, false] {
        /// Gives the payload that the stage has received. A module's payload has one type.
        LoadPayload "load-payload",
    }
    [Writes, RECEIVING, false] {
        /// Replaces the stage's payload with a value. Gives nothing.
        StorePayload "store-payload",
    }
    [Reads, HITS, false] {
        /// Reads a field of the stage's hit. The operand is the literal position of a
        /// [`HitField`](super::rays::HitField), from `Distance` on. In an intersection stage, the distance is that of
        /// the nearest hit so far.
        CurrentHit "current-hit",
    }
    [Writes, ANY_HIT, false] {
        /// Ends the invocation, and rejects its hit. Only `Unreachable` follows it.
        IgnoreHit "ignore-hit",
    }
    [Writes, INTERSECTION, false] {
        /// Reports a hit, given a `:float` distance and a `:vec2` of attributes. Gives a `:bool`:
        /// whether the hit was accepted.
        ReportHit "report-hit",
    }
    [Construct, ALL, false] { If "if", Loop "loop", Switch "switch", }
    [Terminator, ALL, false] {
        Exit "exit", ExitLoop "exit-loop", Continue "continue", NextIteration "next-iteration",
        BreakIf "break-if", Return "return", Unreachable "unreachable",
    }
}

impl Op {
    #[doc(hidden)]
    pub fn is_comparison(self) -> bool {
        use Op::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// Whether the operation is an atomic, through a pointer or on a texel.
    #[doc(hidden)]
    pub fn is_atomic(self) -> bool {
        (Self::AtomicAdd as u8..=Self::ImageAtomicCompareExchange as u8).contains(&(self as u8))
    }

    /// Whether all the invocations of a subgroup must run the operation together, with the same operands.
    #[doc(hidden)]
    pub fn needs_whole_subgroup(self) -> bool {
        (Self::SubgroupBarrier as u8..=Self::CooperativeMultiplyAdd as u8).contains(&(self as u8))
    }

    /// Whether all the invocations of a workgroup must pass the same operands to the operation.
    #[doc(hidden)]
    pub fn needs_uniform_operands(self) -> bool {
        matches!(self, Self::LaunchMeshes | Self::SetMeshSize)
    }

    /// Whether this atomic takes numbers of the type `scalar`.
    #[doc(hidden)]
    pub fn is_atomic_of(self, scalar: Scalar) -> bool {
        let takes_floats =
            matches!(self.on_texel(), Self::ImageAtomicAdd | Self::ImageAtomicExchange);
        scalar.is_integer() && !scalar.is_small() || takes_floats && scalar == Scalar::Float
    }

    /// Whether the operation orders memory without waiting for other invocations.
    #[doc(hidden)]
    pub fn is_fence(self) -> bool {
        use Op::{
            GroupMemoryBarrier, MemoryBarrier, MemoryBarrierBuffer, MemoryBarrierImage,
            MemoryBarrierShared,
        };
        matches!(
            self,
            MemoryBarrier
                | MemoryBarrierBuffer
                | MemoryBarrierImage
                | MemoryBarrierShared
                | GroupMemoryBarrier
        )
    }

    /// The atomic that does to a texel what this one does through a pointer.
    #[doc(hidden)]
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn on_texel(self) -> Self {
        match self {
            Self::AtomicAdd => Self::ImageAtomicAdd,
            Self::AtomicSubtract => Self::ImageAtomicSubtract,
            Self::AtomicMin => Self::ImageAtomicMin,
            Self::AtomicMax => Self::ImageAtomicMax,
            Self::AtomicAnd => Self::ImageAtomicAnd,
            Self::AtomicOr => Self::ImageAtomicOr,
            Self::AtomicXor => Self::ImageAtomicXor,
            Self::AtomicExchange => Self::ImageAtomicExchange,
            Self::AtomicCompareExchange => Self::ImageAtomicCompareExchange,
            other => other,
        }
    }
}

/// A set of operations.
#[derive(Clone, Copy)]
pub struct OpSet([bool; 256]);

impl Default for OpSet {
    fn default() -> Self {
        Self([false; 256])
    }
}

impl OpSet {
    #[inline]
    pub fn insert(&mut self, op: Op) {
        self.0[op as usize] = true;
    }

    #[inline]
    pub fn contains(&self, op: Op) -> bool {
        self.0[op as usize]
    }

    /// Whether any operation in the set accesses memory by address.
    pub fn reaches_addresses(&self) -> bool {
        self.contains(Op::AtAddress) || self.contains(Op::AtScalarAddress)
    }

    /// Whether any operation in the set makes the invocations of a workgroup wait for each other.
    pub fn has_barrier(&self) -> bool {
        self.contains(Op::Barrier)
            || self.contains(Op::SharedBarrier)
            || self.contains(Op::WorkgroupUniformLoad)
    }
}

/// Which invocations a subgroup reduction or scan combines. The variant's position is the operation's literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sweep {
    Reduce,
    Inclusive,
    Exclusive,
}

impl Sweep {
    pub const ALL: [Self; 3] = [Self::Reduce, Self::Inclusive, Self::Exclusive];
}

impl Op {
    /// Whether the operation compares depths. It is `None` unless the operation reads through a sampler.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn compares(self) -> Option<bool> {
        match self {
            Self::Sample
            | Self::SampleBias
            | Self::SampleLevel
            | Self::SampleGrad
            | Self::Gather => Some(false),
            Self::SampleCompare
            | Self::SampleCompareBias
            | Self::SampleCompareLevel
            | Self::SampleCompareGrad
            | Self::GatherCompare => Some(true),
            _ => None,
        }
    }
}
