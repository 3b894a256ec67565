//! The table of operations.
//!
//! Unless its comment says otherwise, an operation takes scalars or vectors of one type and gives
//! that type, component by component. "Floats" are `:half`, `:float` or `:double` values; "numbers" are
//! those and the integers, which wrap. An instruction carries its result's type, so no operation
//! has a type among its operands.
//!
//! Halves have arithmetic, but no geometry: `Smoothstep` to `Refract`, apart from `Cross`, take other floats
//! only, as do `Determinant`, `Inverse`, `Frexp`, `IsNan` and `IsInf`. An index has 32 bits, as do the operands
//! of `BitCount` to `MultiplyExtended`.

use clsl_types::Stages;

use super::stage_sets;
use crate::types::Scalar;

/// What running an operation does beside giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing: its result follows from its operands.
    Pure,
    /// Nothing, but its result depends on memory or on other invocations.
    Reads,
    /// It changes memory, or the state of the invocation.
    Writes,
    /// It is followed by its blocks.
    Construct,
    /// It ends a block.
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
            /// What running it does. A call's effect is its callee's; the table says `Writes`.
            #[inline]
            pub const fn effect(self) -> Effect {
                const EFFECTS: &[Effect] = &[$($((Op::$op, Effect::$effect).1,)*)*];
                EFFECTS[self as usize]
            }

            /// The stages in which it may stand.
            #[doc(hidden)]
            pub const fn stages(self) -> Stages {
                match self { $($(Self::$op)|* => stage_sets::$stages,)* }
            }

            /// Whether a quad or a workgroup runs it together, in uniform control flow.
            pub const fn is_collective(self) -> bool {
                match self { $($(Self::$op)|* => $collective,)* }
            }
        }
    };
}

// Each group opens with its effect, its stages, and whether it is collective.
operations! {
    [Pure, ALL, false] {
        /// Stands for nothing, where the builder left room. Its operands mean nothing.
        #[doc(hidden)]
        Nop "nop",

        /// Two numbers, as are the next five.
        Add "add",
        Subtract "subtract",
        Multiply "multiply",
        /// Truncates integers.
        Divide "divide",
        /// The remainder that has the divisor's sign, of negative integers too.
        Mod "mod",
        /// The remainder that has the dividend's sign, of negative integers too.
        Rem "rem",
        /// A number.
        Negate "negate",
        /// A float or a signed integer, as is the next.
        Abs "abs",
        /// -1, 0 or 1.
        Sign "sign",
        /// Two numbers, as is the next.
        Min "min",
        Max "max",
        /// Three numbers: x, low, high. Undefined where low is above high.
        Clamp "clamp",

        /// A vector of floats, and a scalar of its components.
        VectorTimesScalar "vector-times-scalar",
        /// A matrix, and a scalar of its components.
        MatrixTimesScalar "matrix-times-scalar",
        MatrixTimesVector "matrix-times-vector",
        VectorTimesMatrix "vector-times-matrix",
        MatrixTimesMatrix "matrix-times-matrix",
        /// A column and a row, vectors of floats, give a matrix.
        OuterProduct "outer-product",
        Transpose "transpose",
        /// Two vectors of floats give a scalar.
        Dot "dot",
        /// A square matrix gives a scalar.
        Determinant "determinant",
        /// A square matrix.
        Inverse "inverse",

        /// Floats, as are the next five.
        Floor "floor",
        Ceiling "ceiling",
        Truncate "truncate",
        /// Takes halves to the even neighbour.
        Round "round",
        Sqrt "sqrt",
        InverseSqrt "inverse-sqrt",

        /// `:float` values, never doubles, from here to `Atan2`.
        Exp "exp", Exp2 "exp2", Log "log", Log2 "log2",
        Sin "sin", Cos "cos", Tan "tan", Asin "asin", Acos "acos", Atan "atan",
        Sinh "sinh", Cosh "cosh", Tanh "tanh", Asinh "asinh", Acosh "acosh", Atanh "atanh",
        /// The base and the power.
        Power "power",
        /// y and x.
        Atan2 "atan2",

        /// Three floats: a * b + c.
        Fma "fma",
        /// Three floats: x * (1 - a) + y * a of x, y and a.
        Mix "mix",
        /// Three floats: two edges and x.
        Smoothstep "smoothstep",
        /// Floats give a scalar, their Euclidean length.
        Norm "norm",
        /// Two floats give a scalar.
        Distance "distance",
        Normalize "normalize",
        /// Floats: the incident vector and the normal.
        Reflect "reflect",
        /// Floats: the normal, the incident vector and the reference normal.
        FaceForward "face-forward",
        /// Two vectors of three floats.
        Cross "cross",
        /// Floats, the incident vector and the normal, then a scalar of their components.
        Refract "refract",

        /// Two numbers or booleans give booleans of their shape. A NaN equals nothing.
        Equal "equal",
        /// The opposite of `Equal`, so true of a NaN.
        NotEqual "not-equal",
        /// Two numbers give booleans of their shape, as do the next three: false of a NaN.
        Less "less",
        LessEqual "less-equal",
        Greater "greater",
        GreaterEqual "greater-equal",
        /// A vector of booleans gives a `:bool`, as does the next.
        All "all",
        Any "any",
        /// Booleans, as are the next two.
        And "and",
        Or "or",
        Not "not",
        /// A condition and two values of one type, any that `Load` could give but a handle.
        /// A `:bool` chooses whole, and a vector of booleans each component of two vectors.
        Select "select",

        /// Integers, from here to `BitReverse`.
        LogAnd "logand", LogIor "logior", LogXor "logxor", LogNot "lognot",
        /// The count has the type of what is shifted, and is read as unsigned.
        ShiftLeft "shift-left",
        /// Keeps the sign of a signed integer.
        ShiftRight "shift-right",
        BitCount "bit-count",
        /// The index of the highest 1, or of a negative `:int`'s highest 0; -1 if there is none.
        FindMsb "find-msb",
        /// The index of the lowest 1; -1 if there is none.
        FindLsb "find-lsb",
        BitReverse "bit-reverse",
        /// Two `:uint` values give a struct of two of their type: the sum and the carry.
        AddCarry "add-carry",
        /// Likewise: the difference and the borrow.
        SubtractBorrow "subtract-borrow",
        /// Two integers give a struct of two of their type: the product's low and high halves.
        MultiplyExtended "multiply-extended",
        /// Floats give a struct of the significand, and the exponent as `:int` values.
        /// Undefined for an infinity or a NaN.
        Frexp "frexp",
        /// Floats give booleans of their shape, as does the next.
        IsNan "is-nan",
        IsInf "is-inf",

        /// Two `:int` or two `:uint` scalars: the dot product of their four bytes, signed or unsigned.
        Dot4x8 "dot-4x8",

        /// A `:vec4` gives a `:uint`, as does the next.
        PackUnorm4x8 "pack-unorm-4x8",
        PackSnorm4x8 "pack-snorm-4x8",
        /// A `:vec2` gives a `:uint`, as do the next two.
        PackUnorm2x16 "pack-unorm-2x16",
        PackSnorm2x16 "pack-snorm-2x16",
        PackHalf2x16 "pack-half-2x16",
        /// A `:uint` gives what its `Pack` takes, as do the next four.
        UnpackUnorm4x8 "unpack-unorm-4x8",
        UnpackSnorm4x8 "unpack-snorm-4x8",
        UnpackUnorm2x16 "unpack-unorm-2x16",
        UnpackSnorm2x16 "unpack-snorm-2x16",
        UnpackHalf2x16 "unpack-half-2x16",

        /// A vector of its components, alone or in vectors, at least two operands; a matrix of
        /// its columns; an array of its elements; a struct of its members.
        Construct "construct",
        /// A vector of copies of a scalar.
        Splat "splat",
        /// A composite, then one or more literal positions.
        Extract "extract",
        /// A composite, a part, then literal positions: a copy with that part replaced.
        Insert "insert",
        /// A vector, then two to four literal components.
        Swizzle "swizzle",
        /// A vector, and an integer of either kind.
        ExtractDynamic "extract-dynamic",
        /// A vector, a component, and an integer of either kind.
        InsertDynamic "insert-dynamic",
        /// Numbers to others of the same shape. An integer keeps its low bits in one of another width. A
        /// float truncates to an integer. Any number but a `:double` rounds to the nearest half.
        Convert "convert",
        /// Numbers to another type with as many bits. A vector's first component has the lowest.
        Bitcast "bitcast",

        /// A pointer, then one or more integers of either kind, constants for a struct: a
        /// pointer to that part.
        Access "access",
        /// A storage buffer's global, whose last member has no length, gives it as a `:uint`. An index
        /// follows an array of such buffers.
        ArrayLength "array-length",

        /// A texture, and an `:int` level if it has levels, give `Shape::size_components` `:int`s.
        TextureSize "texture-size",
        /// A texture with levels gives an `:int`.
        TextureLevels "texture-levels",
        /// A multisampled texture gives an `:int`.
        TextureSamples "texture-samples",
        /// An image gives `Shape::size_components` `:int`s.
        ImageSize "image-size",
        /// A multisampled image gives an `:int`.
        ImageSamples "image-samples",

        /// A texture with levels and no sampler, and a sampler, which compares if it has depths,
        /// give the texture with that sampler.
        TextureWithSampler "texture-with-sampler",
        /// A texture with levels and no depths; `Shape::coordinates` floats; a `:float` level;
        /// and, but for a cube, an optional constant offset of `Shape::axes` `:int`s. Gives a texel.
        SampleLevel "sample-level",
        /// As `SampleLevel`, with two derivatives of `Shape::axes` floats for the level.
        SampleGrad "sample-grad",
        /// As `SampleLevel`, of a shadow texture, with a `:float` depth after the coordinates.
        /// Gives a `:float`.
        SampleCompareLevel "sample-compare-level",
        /// As `SampleGrad`, likewise.
        SampleCompareGrad "sample-compare-grad",
        /// A 2D or cube texture with no depths, an array or not; coordinates; a constant `:int`
        /// component; an optional offset. Gives that component of four texels.
        Gather "gather",
        /// As `Gather`, of a shadow texture, with a `:float` depth for the component.
        GatherCompare "gather-compare",
        /// A texture with levels, no cube and no depths; `Shape::texel_coordinates` `:int`s; an
        /// `:int` level; an optional offset.
        Fetch "fetch",
        /// A multisampled texture, a texel's `:int`s, and an `:int` sample.
        FetchSample "fetch-sample",
        /// A buffer texture and an `:int`.
        FetchBuffer "fetch-buffer",
    }
    [Pure, ALL, false] {
        /// An `:address` and two `:uint`s give the address that is their product of bytes later.
        OffsetAddress "offset-address",
        /// Two `:address` values give a `:bool`. The null address is the zero of its type.
        SameAddress "same-address",
        /// An `:address` gives whether it is not null, as the guard of an access. A driver cannot tell
        /// this from the result of a `same-address`, so it keeps the guard.
        IsReachable "is-reachable",
        /// An `:address` gives a pointer to the struct that lies there by std430, in the space
        /// `:device`. The type that is written is the struct's. The pointer is undefined unless the
        /// address is that of live memory, and is aligned as the struct is.
        AtAddress "at-address",
        /// As `AtAddress`, where the struct has the scalar layout.
        AtScalarAddress "at-scalar-address",
    }
    [Reads, FRAGMENT, true] {
        /// As `SampleLevel` with no level, which derivatives choose.
        Sample "sample",
        /// As `SampleLevel`, with a bias for the level.
        SampleBias "sample-bias",
        /// As `SampleCompareLevel` with no level.
        SampleCompare "sample-compare",
        /// As `SampleCompareLevel`, with a bias for the level.
        SampleCompareBias "sample-compare-bias",
        /// A texture with levels and `Shape::axes` floats give a `:vec2`.
        TextureQueryLod "texture-query-lod",
        /// `:float` values, as are the next eight.
        Dfdx "dfdx", Dfdy "dfdy", Fwidth "fwidth",
        DfdxFine "dfdx-fine", DfdyFine "dfdy-fine", FwidthFine "fwidth-fine",
        DfdxCoarse "dfdx-coarse", DfdyCoarse "dfdy-coarse", FwidthCoarse "fwidth-coarse",
    }
    [Reads, FRAGMENT, false] {
        /// A subpass input, and an `:int` sample if it is multisampled. Gives the fragment's own texel.
        SubpassLoad "subpass-load",
        /// A pointer into an input at a location, to `:float` values, gives those values.
        InterpolateAtCentroid "interpolate-at-centroid",
        /// Likewise, with an `:int` sample.
        InterpolateAtSample "interpolate-at-sample",
        /// Likewise, with a `:vec2` offset.
        InterpolateAtOffset "interpolate-at-offset",
    }
    [Reads, ALL, false] {
        /// A pointer to what has a fixed size.
        Load "load",
        /// An image that may be read, `Shape::texel_coordinates` `:int`s, and an `:int` sample if
        /// it is multisampled. Gives a texel.
        ImageLoad "image-load",
    }
    [Writes, ALL, false] {
        /// A pointer and a value. Gives nothing.
        Store "store",
        /// An image that may be written, a texel's `:int`s, the texel, and an `:int` sample if it
        /// is multisampled. Gives nothing.
        ImageStore "image-store",
        /// A literal, the position of one of the module's formats, then a value for each of its
        /// gaps: integers of 32 or 64 bits, or `:float` values. Gives nothing.
        DebugPrint "debug-print",
        /// A function and its arguments.
        Call "call",
        /// A pointer to an integer of a written storage buffer or a workgroup's variable, and a
        /// value of its type, give what it held, as do the next seven. All are relaxed.
        /// The integer has 32 or 64 bits. This and `AtomicExchange` also take a `:float`.
        AtomicAdd "atomic-add",
        AtomicSubtract "atomic-subtract", AtomicMin "atomic-min", AtomicMax "atomic-max",
        AtomicAnd "atomic-and", AtomicOr "atomic-or", AtomicXor "atomic-xor",
        AtomicExchange "atomic-exchange",
        /// The pointer, the value expected, and the new one.
        AtomicCompareExchange "atomic-compare-exchange",
        /// As `AtomicAdd`, with these for its pointer: a pointer to an image of one such number,
        /// a texel's `:int`s, and an `:int` sample, which is 0 unless it is multisampled. The next
        /// eight are to their namesakes likewise.
        ImageAtomicAdd "image-atomic-add",
        ImageAtomicSubtract "image-atomic-subtract", ImageAtomicMin "image-atomic-min",
        ImageAtomicMax "image-atomic-max", ImageAtomicAnd "image-atomic-and",
        ImageAtomicOr "image-atomic-or", ImageAtomicXor "image-atomic-xor",
        ImageAtomicExchange "image-atomic-exchange",
        ImageAtomicCompareExchange "image-atomic-compare-exchange",
        /// Takes and gives nothing, as do all the operations from here to `EndPrimitive`.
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
        /// A pointer into a workgroup's variable, the same for all: a `Load` between two barriers.
        WorkgroupUniformLoad "workgroup-uniform-load",
    }
    [Reads, SUBGROUPS, false] {
        /// Gives a `:bool`, true in the first of the subgroup's invocations that run it together.
        /// Those are its *active* ones.
        SubgroupElect "subgroup-elect",
        /// A `:bool`, as is the next.
        SubgroupAll "subgroup-all",
        SubgroupAny "subgroup-any",
        /// A `:bool` gives a `:uvec4`, with a bit for each active invocation in which it is true.
        SubgroupBallot "subgroup-ballot",
        /// Numbers or booleans give those of the first active invocation.
        SubgroupFirst "subgroup-first",
        /// Likewise, of the active invocation that a `:uint` names, which is the same in all.
        SubgroupBroadcast "subgroup-broadcast",
        /// Likewise, where the `:uint` may differ.
        SubgroupShuffle "subgroup-shuffle",
        /// Likewise, of the invocation whose number differs in the bits of a constant `:uint`.
        SubgroupShuffleXor "subgroup-shuffle-xor",
        /// Numbers or booleans, and a literal, give those of a neighbour in the quad: 0 for the one
        /// beside this invocation, 1 for the one above or below it, and 2 for the diagonal one.
        QuadSwap "quad-swap",
        /// Numbers or booleans, and a constant `:uint` below 4, give those of that invocation of the quad.
        QuadBroadcast "quad-broadcast",
        /// Numbers, and a literal that says whose are combined, as are the next three: 0 for all
        /// active invocations, 1 for those up to this one, and 2 for those before it. After a 0, a
        /// literal power of two may cut the subgroup into clusters of that size, which it must not exceed.
        SubgroupAdd "subgroup-add",
        SubgroupMultiply "subgroup-multiply", SubgroupMin "subgroup-min", SubgroupMax "subgroup-max",
        /// Integers, and such a literal, as are the next two.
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
        /// The pointer of a `CooperativeLoad`, a cooperative matrix, a stride that keeps its rows or
        /// columns apart, and the literal order. Gives nothing.
        CooperativeStore "cooperative-store",
    }
    [Reads, COMPUTE, false] {
        /// A pointer to numbers that are an array's element, in storage or in a workgroup; a `:uint`
        /// stride that counts such elements; and a literal, 0 for rows or 1 for columns. Gives a
        /// cooperative matrix. The tile must be inside the array, and aligned as Vulkan asks.
        CooperativeLoad "cooperative-load",
        /// Three cooperative matrices, one of each use: a * b + c.
        CooperativeMultiplyAdd "cooperative-multiply-add",
    }
    [Writes, FRAGMENT, false] {
        /// Makes the invocation a helper, whose writes are dropped, and whose atomics give what
        /// their places hold. It goes on running.
        Discard "discard",
    }
    [Writes, GEOMETRY, false] {
        EmitVertex "emit-vertex",
        EndPrimitive "end-primitive",
    }
    [Writes, TASK, true] {
        /// Three `:uint`s, the same for the whole workgroup: how many workgroups of the mesh stage run along each
        /// axis. Each is at most 65,535, and their product at most 2^22. It stands before each `Return` of the
        /// entry point, and nowhere else.
        LaunchMeshes "launch-meshes",
    }
    [Writes, MESH, true] {
        /// Two `:uint`s, the same for the whole workgroup and at most the stage's own: how many vertices and
        /// primitives the mesh has. It runs at most once, before any output is written. Only so many elements
        /// of each output may then be written, and each index that is written must name such a vertex.
        SetMeshSize "set-mesh-size",
    }
    [Writes, ALL, false] {
        /// A literal that numbers the query in its function, and a [ray](super::rays). Gives nothing. The
        /// query's other operations stand after it, in its block or in one inside that.
        RayQueryStart "ray-query-start",
        /// A query's number gives a `:bool`: whether it has found another candidate for a hit.
        RayQueryProceed "ray-query-proceed",
        /// A query's number. Makes its candidate, a triangle, the nearest hit. Gives nothing.
        RayQueryConfirm "ray-query-confirm",
        /// A query's number and a `:float` distance. Makes its candidate, a box, the nearest hit. The distance
        /// must lie from the ray's near to the nearest hit so far, or else to its far. Gives nothing.
        RayQueryGenerate "ray-query-generate",
    }
    [Reads, ALL, false] {
        /// A query's number, and the literal position of a [`HitField`](super::rays::HitField), give that
        /// of its candidate.
        RayQueryCandidate "ray-query-candidate",
        /// Likewise, of its nearest hit so far.
        RayQueryNearest "ray-query-nearest",
    }
    [Writes, TRACING, false] {
        /// A [ray](super::rays); three `:uint`s, the offset and the stride among the hit groups and the number
        /// of a miss shader; and a payload. Gives the payload as the shaders have left it.
        TraceRay "trace-ray",
    }
    [Writes, CALLING, false] {
        /// The `:uint` number of a callable shader, and a payload. Gives the payload as that has left it.
        CallShader "call-shader",
    }
    [Reads, RECEIVING, false] {
        /// Gives the payload that the stage has been handed. A module's payload has one type.
        LoadPayload "load-payload",
    }
    [Writes, RECEIVING, false] {
        /// A value, which replaces that payload. Gives nothing.
        StorePayload "store-payload",
    }
    [Reads, HITS, false] {
        /// The literal position of a [`HitField`](super::rays::HitField), from the distance on, gives that of
        /// the stage's hit. In an intersection stage, the distance is that of the nearest hit so far.
        CurrentHit "current-hit",
    }
    [Writes, ANY_HIT, false] {
        /// Ends the invocation, and rejects its hit. Only `Unreachable` follows it.
        IgnoreHit "ignore-hit",
    }
    [Writes, INTERSECTION, false] {
        /// A `:float` distance and a `:vec2` of attributes give a `:bool`: whether the hit was accepted.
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

    /// Whether it is an atomic, through a pointer or on a texel.
    #[doc(hidden)]
    pub fn is_atomic(self) -> bool {
        (Self::AtomicAdd as u8..=Self::ImageAtomicCompareExchange as u8).contains(&(self as u8))
    }

    /// Whether all the invocations of a subgroup must run it together, with the same operands.
    #[doc(hidden)]
    pub fn needs_whole_subgroup(self) -> bool {
        (Self::SubgroupBarrier as u8..=Self::CooperativeMultiplyAdd as u8).contains(&(self as u8))
    }

    /// Whether all the invocations of a workgroup must give it the same operands.
    #[doc(hidden)]
    pub fn needs_uniform_operands(self) -> bool {
        matches!(self, Self::LaunchMeshes | Self::SetMeshSize)
    }

    /// Whether an atomic takes numbers of the type `scalar`.
    #[doc(hidden)]
    pub fn is_atomic_of(self, scalar: Scalar) -> bool {
        let takes_floats =
            matches!(self.on_texel(), Self::ImageAtomicAdd | Self::ImageAtomicExchange);
        scalar.is_integer() && !scalar.is_small() || takes_floats && scalar == Scalar::Float
    }

    /// Whether it orders memory without waiting for other invocations.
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

    /// Whether one of them reaches memory by its address.
    pub fn reaches_addresses(&self) -> bool {
        self.contains(Op::AtAddress) || self.contains(Op::AtScalarAddress)
    }

    /// Whether the invocations of a workgroup wait for each other at one of them.
    pub fn has_barrier(&self) -> bool {
        self.contains(Op::Barrier)
            || self.contains(Op::SharedBarrier)
            || self.contains(Op::WorkgroupUniformLoad)
    }
}

/// Whose numbers a subgroup's arithmetic combines. Its position is the operation's literal.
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
    /// Whether it compares depths, if it reads through a sampler.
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
