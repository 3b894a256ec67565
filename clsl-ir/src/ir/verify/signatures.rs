//! The types that each operation takes and gives.

use super::{cooperative, images};
use crate::ir::{LARGEST_SUBGROUP, Module, Op, Sweep, Value, ValueKind};
use crate::types::{Scalar, ScalarKind, Space, Type, Types};

/// The type of a result, or on failure a description of the operands that the operation takes.
pub(super) type Signature = Result<Type, &'static str>;

/// A set of scalar types, which also includes their vector types.
#[derive(Clone, Copy)]
struct Class(fn(Scalar) -> bool);

impl Class {
    fn has(self, ty: Type) -> bool {
        ty.columns() == 1 && ty.scalar().is_some_and(self.0)
    }

    fn has_vector(self, ty: Type) -> bool {
        self.has(ty) && ty.is_vector()
    }

    /// The operands' common type, if there are exactly `count` operands and all have the same type in this class.
    fn alike(self, types: &[Type], count: usize) -> Option<Type> {
        let first = *types.first()?;
        (types.len() == count && self.has(first) && types.iter().all(|&ty| ty == first))
            .then_some(first)
    }
}

const BOOLEANS: Class = Class(|scalar| scalar == Scalar::Bool);
const UNSIGNED: Class = Class(|scalar| scalar == Scalar::Uint);
const WORDS: Class = Class(|scalar| matches!(scalar, Scalar::Int | Scalar::Uint));
const FULL_FLOATS: Class = Class(|scalar| matches!(scalar, Scalar::Float | Scalar::Double));
const SINGLES: Class = Class(|scalar| scalar == Scalar::Float);
const INTEGERS: Class = Class(Scalar::is_integer);
const FLOATS: Class = Class(Scalar::is_float);
const SIGNED: Class = Class(|scalar| scalar.kind() == ScalarKind::Signed || scalar.is_float());
const NUMBERS: Class = Class(|scalar| scalar.is_integer() || scalar.is_float());
const SCALARS: Class = Class(|scalar| scalar == Scalar::Bool || (NUMBERS.0)(scalar));
const PRINTABLE: Class =
    Class(|scalar| scalar.is_integer() && !scalar.is_small() || scalar == Scalar::Float);

fn is_index(ty: Type) -> bool {
    ty.is_scalar() && WORDS.has(ty)
}

fn is_data(table: &Types, ty: Type) -> bool {
    ty.number().is_some()
        || ty.is_address()
        || (ty.is_array() || ty.is_struct()) && table.is_sized(ty)
}

/// The result type of `op` for operands of these `types`. If the operands do not determine it, as for a conversion, it
/// is `own`, provided that fits. Calls and control flow have no signature.
#[inline]
pub fn result_type(
    module: &Module,
    op: Op,
    own: Type,
    operands: &[Value],
    types: &[Type],
) -> Signature {
    let table = &module.types;
    // The result, if the operands match a pattern.
    macro_rules! when {
        ($pattern:pat $(if $guard:expr)? => $result:expr) => {
            match *types { $pattern $(if $guard)? => Some($result), _ => None }
        };
    }
    let to_booleans = |ty: Type| ty.with_scalar(Scalar::Bool);
    let as_pair = |first: Type, second: Type| {
        table.members(own).iter().map(|member| member.ty).eq([first, second]).then_some(own)
    };
    if let Some(result) = cooperative::of_elements(op, own, types) {
        return Ok(result);
    }
    let (result, rule) = match op {
        Op::Add
        | Op::Subtract
        | Op::Multiply
        | Op::Divide
        | Op::Mod
        | Op::Rem
        | Op::Min
        | Op::Max => (NUMBERS.alike(types, 2), "two numbers of one type"),
        Op::Negate => (NUMBERS.alike(types, 1), "a number"),
        Op::Abs | Op::Sign => (SIGNED.alike(types, 1), "floats or signed integers"),
        Op::Clamp => (NUMBERS.alike(types, 3), "three numbers of one type"),

        Op::VectorTimesScalar => (
            when!([v, s] if FLOATS.has_vector(v) && s == v.component() => v),
            "a vector of floats and a scalar",
        ),
        Op::MatrixTimesScalar => {
            (when!([m, s] if m.is_matrix() && s == m.component() => m), "a matrix and a scalar")
        }
        Op::MatrixTimesVector => (
            when!([m, v] if m.is_matrix() && v == row(m) => m.column()),
            "a matrix and a vector like its rows",
        ),
        Op::VectorTimesMatrix => (
            when!([v, m] if m.is_matrix() && v == m.column() => row(m)),
            "a vector like a matrix's columns, and the matrix",
        ),
        Op::MatrixTimesMatrix => (
            when!([a, b] if a.is_matrix() && b.is_matrix() && row(a) == b.column() => shaped(a, b.columns(), a.rows())),
            "two matrices, the first's rows like the second's columns",
        ),
        Op::OuterProduct => (
            when!([a, b] if FLOATS.has_vector(a) && b.is_vector() && a.scalar() == b.scalar() => shaped(a, b.rows(), a.rows())),
            "two vectors of one kind of float",
        ),
        Op::Transpose => {
            (when!([m] if m.is_matrix() => shaped(m, m.rows(), m.columns())), "a matrix")
        }
        Op::Dot => (
            when!([a, b] if FLOATS.has_vector(a) && a == b => a.component()),
            "two vectors of floats, of one type",
        ),
        Op::Determinant => {
            (when!([m] if is_square(m) => m.component()), "a square matrix, but not of halves")
        }
        Op::Inverse => (when!([m] if is_square(m) => m), "a square matrix, but not of halves"),

        Op::Floor | Op::Ceiling | Op::Truncate | Op::Round | Op::Sqrt | Op::InverseSqrt => {
            (FLOATS.alike(types, 1), "floats")
        }
        Op::Normalize => (FULL_FLOATS.alike(types, 1), "floats, but no halves"),
        Op::Exp
        | Op::Exp2
        | Op::Log
        | Op::Log2
        | Op::Sin
        | Op::Cos
        | Op::Tan
        | Op::Asin
        | Op::Acos
        | Op::Atan
        | Op::Sinh
        | Op::Cosh
        | Op::Tanh
        | Op::Asinh
        | Op::Acosh
        | Op::Atanh
        | Op::Dfdx
        | Op::Dfdy
        | Op::Fwidth
        | Op::DfdxFine
        | Op::DfdyFine
        | Op::FwidthFine
        | Op::DfdxCoarse
        | Op::DfdyCoarse
        | Op::FwidthCoarse => (SINGLES.alike(types, 1), "`:float` values"),
        Op::Power | Op::Atan2 => (SINGLES.alike(types, 2), "two `:float` values of one type"),
        Op::Fma | Op::Mix => (FLOATS.alike(types, 3), "three floats of one type"),
        Op::Smoothstep | Op::FaceForward => {
            (FULL_FLOATS.alike(types, 3), "three floats of one type, but no halves")
        }
        Op::Norm => (FULL_FLOATS.alike(types, 1).map(Type::component), "floats, but no halves"),
        Op::Distance => (
            FULL_FLOATS.alike(types, 2).map(Type::component),
            "two floats of one type, but no halves",
        ),
        Op::Reflect => (FULL_FLOATS.alike(types, 2), "two floats of one type, but no halves"),
        Op::Cross => {
            (FLOATS.alike(types, 2).filter(|ty| ty.rows() == 3), "two vectors of three floats")
        }
        Op::Refract => (
            when!([a, b, s] if FULL_FLOATS.has(a) && a == b && s == a.component() => a),
            "two floats of one type and a scalar, but no halves",
        ),

        Op::Equal | Op::NotEqual => {
            (SCALARS.alike(types, 2).map(to_booleans), "two numbers or booleans of one type")
        }
        Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => {
            (NUMBERS.alike(types, 2).map(to_booleans), "two numbers of one type")
        }
        Op::All | Op::Any => {
            (when!([v] if BOOLEANS.has_vector(v) => Type::BOOL), "a vector of booleans")
        }
        Op::And | Op::Or => (BOOLEANS.alike(types, 2), "two booleans of one type"),
        Op::Not => (BOOLEANS.alike(types, 1), "booleans"),
        Op::Select => (
            when!([c, a, b] if a == b && is_data(table, a) && !table.has_cooperative(a) && (c == Type::BOOL || a.is_vector() && c == to_booleans(a)) => a),
            "a `:bool` and two values of one type, or booleans and two vectors of their size",
        ),

        Op::LogAnd | Op::LogIor | Op::LogXor | Op::ShiftLeft | Op::ShiftRight => {
            (INTEGERS.alike(types, 2), "two integers of one type")
        }
        Op::LogNot => (INTEGERS.alike(types, 1), "integers"),
        Op::BitCount | Op::FindMsb | Op::FindLsb | Op::BitReverse => {
            (WORDS.alike(types, 1), "integers of 32 bits")
        }
        Op::Dot4x8 => {
            (WORDS.alike(types, 2).filter(|ty| ty.is_scalar()), "two `:int` or two `:uint` scalars")
        }
        Op::AddCarry | Op::SubtractBorrow => (
            UNSIGNED.alike(types, 2).and_then(|ty| as_pair(ty, ty)),
            "two `:uint` values, for a struct of two of their type",
        ),
        Op::MultiplyExtended => (
            WORDS.alike(types, 2).and_then(|ty| as_pair(ty, ty)),
            "two integers of 32 bits, for a struct of two of their type",
        ),
        Op::Frexp => (
            FULL_FLOATS.alike(types, 1).and_then(|ty| as_pair(ty, ty.with_scalar(Scalar::Int))),
            "floats but no halves, for a struct of their type and `:int` values",
        ),
        Op::IsNan | Op::IsInf => {
            (FULL_FLOATS.alike(types, 1).map(to_booleans), "floats, but no halves")
        }

        Op::PackUnorm4x8 | Op::PackSnorm4x8 => (when!([Type::VEC4] => Type::UINT), "a `:vec4`"),
        Op::PackUnorm2x16 | Op::PackSnorm2x16 | Op::PackHalf2x16 => {
            (when!([Type::VEC2] => Type::UINT), "a `:vec2`")
        }
        Op::UnpackUnorm4x8 | Op::UnpackSnorm4x8 => (when!([Type::UINT] => Type::VEC4), "a `:uint`"),
        Op::UnpackUnorm2x16 | Op::UnpackSnorm2x16 | Op::UnpackHalf2x16 => {
            (when!([Type::UINT] => Type::VEC2), "a `:uint`")
        }

        Op::Construct => (constructs(table, own, types).then_some(own), "the parts of its type"),
        Op::Splat => (
            when!([s] if own.is_vector() && s == own.component() => own),
            "a component of its vector",
        ),
        Op::Extract => (
            when!([whole, _, ..] => part(table, whole, &operands[1..])).flatten(),
            "a composite and literal positions in it",
        ),
        Op::Insert => (
            when!([whole, new, _, ..] if part(table, whole, &operands[2..]) == Some(new) => whole),
            "a composite, a part, and literal positions of such a part",
        ),
        Op::Swizzle => (
            when!([v, ref rest @ ..] if v.is_vector() && (2..=4).contains(&rest.len())
                && operands[1..].iter().all(|&index| part(table, v, &[index]).is_some())
                => shaped(v, 1, rest.len() as u32)),
            "a vector and two to four literal components",
        ),
        Op::ExtractDynamic => (
            when!([v, i] if v.is_vector() && is_index(i) => v.component()),
            "a vector and an integer",
        ),
        Op::InsertDynamic => (
            when!([v, s, i] if v.is_vector() && s == v.component() && is_index(i) => v),
            "a vector, a component and an integer",
        ),
        Op::Convert => (
            when!([from] if from != own && NUMBERS.has(from) && NUMBERS.has(own) && from.rows() == own.rows()
                && converts(from, own) => own),
            "numbers of the same shape: not integers of one width, nor doubles for halves",
        ),
        Op::Bitcast => (
            when!([from] if from != own && NUMBERS.has(from) && NUMBERS.has(own) && bits(from) == bits(own) => own),
            "numbers of another type with as many bits",
        ),

        Op::Access => {
            (access(module, operands, types), "a pointer and integers, constants for a struct")
        }
        Op::OffsetAddress => (
            when!([Type::ADDRESS, Type::UINT, Type::UINT] => Type::ADDRESS),
            "an `:address` and two `:uint` values",
        ),
        Op::IsReachable => (when!([Type::ADDRESS] => Type::BOOL), "an `:address`"),
        Op::SameAddress => {
            (when!([Type::ADDRESS, Type::ADDRESS] => Type::BOOL), "two `:address` values")
        }
        Op::AtAddress | Op::AtScalarAddress => {
            let held = own.pointee();
            let fits = held.is_struct()
                && table.is_sized(held)
                && !table.is_specialized(held)
                && !table.contains(held, Scalar::Bool);
            (
                when!([Type::ADDRESS] if fits => held.pointer(Space::Device)),
                "an `:address`, and the type of a struct that has a fixed size and no `:bool`",
            )
        }
        Op::ArrayLength => (
            match *types {
                [p] if !p.pointee().is_array() => open_buffer(table, p),
                [p, i] if module.is_buffer_array(operands[0]) && is_index(i) => {
                    open_buffer(table, p)
                }
                _ => None,
            },
            "a storage buffer whose last member has no length, or an array of those and an index",
        ),
        Op::Load => (
            when!([p] if p.space().is_some() && (p.pointee().is_handle() || is_data(table, p.pointee())) => p.pointee()),
            "a pointer to what has a fixed size",
        ),
        Op::Store => (
            when!([p, v] if p.space().is_some() && p.pointee() == v && is_data(table, v) => Type::VOID),
            "a pointer and a value of what it points to",
        ),
        Op::AtomicAdd
        | Op::AtomicSubtract
        | Op::AtomicMin
        | Op::AtomicMax
        | Op::AtomicAnd
        | Op::AtomicOr
        | Op::AtomicXor
        | Op::AtomicExchange => (
            when!([p, v] if is_atomic(op, p, v) => v),
            "a pointer to an integer in storage or in a workgroup, and a value of its type",
        ),
        Op::AtomicCompareExchange => (
            when!([p, a, b] if is_atomic(op, p, a) && a == b => a),
            "a pointer to an integer in storage or in a workgroup, and two values of its type",
        ),
        Op::ImageAtomicAdd
        | Op::ImageAtomicSubtract
        | Op::ImageAtomicMin
        | Op::ImageAtomicMax
        | Op::ImageAtomicAnd
        | Op::ImageAtomicOr
        | Op::ImageAtomicXor
        | Op::ImageAtomicExchange
        | Op::ImageAtomicCompareExchange => return images::of_atomic(op, types),
        Op::WorkgroupUniformLoad => (
            when!([p] if p.space() == Some(Space::Workgroup) => p.pointee()),
            "a pointer into a workgroup's variable",
        ),
        Op::DebugPrint => (
            when!([_, ref values @ ..] if values.iter().all(|ty| PRINTABLE.has(*ty))
                && matches!(operands[0].kind(), ValueKind::Literal(_))
                && module.formats.get(operands[0].index()).is_some_and(|pieces| pieces.len() == types.len())
                => Type::VOID),
            "the position of a format, and integers or `:float` values for its gaps",
        ),
        Op::SubgroupElect => (when!([] => Type::BOOL), "no operands"),
        Op::SubgroupAll | Op::SubgroupAny => (when!([Type::BOOL] => Type::BOOL), "a `:bool`"),
        Op::SubgroupBallot => (when!([Type::BOOL] => Type::vector(Scalar::Uint, 4)), "a `:bool`"),
        Op::SubgroupFirst => (SCALARS.alike(types, 1), "numbers or booleans"),
        Op::SubgroupBroadcast | Op::SubgroupShuffle => {
            (when!([v, Type::UINT] if SCALARS.has(v) => v), "numbers or booleans, and a `:uint`")
        }
        Op::SubgroupShuffleXor => (
            when!([v, Type::UINT] if SCALARS.has(v) && operands[1].as_constant().is_some() => v),
            "numbers or booleans, and a constant `:uint`",
        ),
        Op::QuadSwap => (
            when!([v, _] if SCALARS.has(v) && matches!(operands[1].kind(), ValueKind::Literal(0..3)) => v),
            "numbers or booleans, and a literal from 0 to 2",
        ),
        Op::QuadBroadcast => (
            when!([v, Type::UINT] if SCALARS.has(v)
                && matches!(operands[1].as_constant().and_then(|id| module.constants.bits(id)), Some(0..4)) => v),
            "numbers or booleans, and a constant `:uint` below 4",
        ),
        Op::RayQueryStart
        | Op::RayQueryProceed
        | Op::RayQueryConfirm
        | Op::RayQueryGenerate
        | Op::RayQueryCandidate
        | Op::RayQueryNearest
        | Op::TraceRay
        | Op::CallShader
        | Op::LoadPayload
        | Op::StorePayload
        | Op::CurrentHit
        | Op::IgnoreHit
        | Op::ReportHit => return super::rays::signature(module, op, own, operands, types),
        Op::CooperativeLoad => return cooperative::of_load(own, operands, types),
        Op::CooperativeStore => return cooperative::of_store(operands, types),
        Op::CooperativeMultiplyAdd => return cooperative::of_product(types),
        Op::SubgroupAdd | Op::SubgroupMultiply | Op::SubgroupMin | Op::SubgroupMax => (
            when!([v, ..] if NUMBERS.has(v) && is_sweep(&operands[1..]) => v),
            "numbers, and a literal from 0 to 2, or 0 and the size of a cluster",
        ),
        Op::SubgroupAnd | Op::SubgroupOr | Op::SubgroupXor => (
            when!([v, ..] if INTEGERS.has(v) && is_sweep(&operands[1..]) => v),
            "integers, and a literal from 0 to 2, or 0 and the size of a cluster",
        ),
        Op::InterpolateAtCentroid => (
            when!([p] if is_interpolant(p) => p.pointee()),
            "a pointer to an input's `:float` values",
        ),
        Op::InterpolateAtSample => (
            when!([p, Type::INT] if is_interpolant(p) => p.pointee()),
            "a pointer to an input's `:float` values, and an `:int`",
        ),
        Op::InterpolateAtOffset => (
            when!([p, Type::VEC2] if is_interpolant(p) => p.pointee()),
            "a pointer to an input's `:float` values, and a `:vec2`",
        ),

        Op::TextureSize
        | Op::TextureWithSampler
        | Op::TextureLevels
        | Op::TextureSamples
        | Op::TextureQueryLod
        | Op::Sample
        | Op::SampleBias
        | Op::SampleLevel
        | Op::SampleGrad
        | Op::SampleCompare
        | Op::SampleCompareBias
        | Op::SampleCompareLevel
        | Op::SampleCompareGrad
        | Op::Gather
        | Op::GatherCompare
        | Op::Fetch
        | Op::FetchSample
        | Op::SubpassLoad
        | Op::FetchBuffer => return images::of_texture(module, op, operands, types),
        Op::ImageSize | Op::ImageSamples | Op::ImageLoad | Op::ImageStore => {
            return images::of_image(op, types);
        }

        Op::MemoryBarrier
        | Op::MemoryBarrierBuffer
        | Op::MemoryBarrierImage
        | Op::MemoryBarrierShared
        | Op::GroupMemoryBarrier
        | Op::Barrier
        | Op::SharedBarrier
        | Op::SubgroupBarrier
        | Op::SubgroupSharedBarrier
        | Op::Discard
        | Op::EmitVertex
        | Op::EndPrimitive => (when!([] => Type::VOID), "no operands"),
        Op::LaunchMeshes => {
            (when!([Type::UINT, Type::UINT, Type::UINT] => Type::VOID), "three `:uint`s")
        }
        Op::SetMeshSize => (when!([Type::UINT, Type::UINT] => Type::VOID), "two `:uint`s"),

        Op::Nop
        | Op::Call
        | Op::If
        | Op::Loop
        | Op::Switch
        | Op::Exit
        | Op::ExitLoop
        | Op::Continue
        | Op::NextIteration
        | Op::BreakIf
        | Op::Return
        | Op::Unreachable => (None, "no place in a linked module"),
    };
    result.ok_or(rule)
}

/// The components of `ty` in another shape.
fn shaped(ty: Type, columns: u32, rows: u32) -> Type {
    ty.scalar().map_or(ty, |scalar| Type::matrix(scalar, columns, rows))
}

fn row(matrix: Type) -> Type {
    shaped(matrix, 1, matrix.columns())
}

fn is_square(ty: Type) -> bool {
    ty.is_matrix() && ty.rows() == ty.columns() && !ty.has(Scalar::Half)
}

fn bits(ty: Type) -> u32 {
    ty.rows() * ty.scalar().map_or(0, Scalar::width)
}

fn converts(from: Type, to: Type) -> bool {
    let (Some(from), Some(to)) = (from.scalar(), to.scalar()) else { return false };
    let is_cast = from.is_integer() && to.is_integer() && from.width() == to.width();
    !is_cast && (from, to) != (Scalar::Double, Scalar::Half)
}

fn is_atomic(op: Op, pointer: Type, value: Type) -> bool {
    matches!(pointer.space(), Some(Space::Storage | Space::Device | Space::Workgroup))
        && pointer.pointee() == value
        && value.is_scalar()
        && value.scalar().is_some_and(|scalar| op.is_atomic_of(scalar))
}

fn is_sweep(literals: &[Value]) -> bool {
    match literals {
        [sweep] => matches!(sweep.kind(), ValueKind::Literal(0..3)),
        [sweep, cluster] => {
            *sweep == Value::literal(Sweep::Reduce as u32)
                && matches!(cluster.kind(), ValueKind::Literal(size @ ..=LARGEST_SUBGROUP) if size.is_power_of_two())
        }
        _ => false,
    }
}

fn is_interpolant(pointer: Type) -> bool {
    pointer.space() == Some(Space::Input) && SINGLES.has(pointer.pointee())
}

fn constructs(table: &Types, ty: Type, parts: &[Type]) -> bool {
    if ty.is_vector() {
        return parts.len() > 1
            && parts.iter().all(|part| part.columns() == 1 && part.scalar() == ty.scalar())
            && parts.iter().map(|part| part.rows()).sum::<u32>() == ty.rows();
    }
    table.part_count(ty) == Some(parts.len() as u32)
        && parts.iter().zip(0..).all(|(&part, index)| table.part(ty, index) == Some(part))
}

/// The type of the part of `whole` that literal positions reach.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
fn part(table: &Types, whole: Type, positions: &[Value]) -> Option<Type> {
    positions.iter().try_fold(whole, |ty, position| match position.kind() {
        ValueKind::Literal(index) if index < table.part_count(ty)? => table.part(ty, index),
        _ => None,
    })
}

/// The type of a length, if `pointer` points to one or more storage buffers that end in a runtime array.
fn open_buffer(table: &crate::types::Types, pointer: Type) -> Option<Type> {
    let buffer = table.element(pointer.pointee());
    (pointer.space() == Some(Space::Storage) && buffer.is_struct() && !table.is_sized(buffer))
        .then_some(Type::UINT)
}

fn access(module: &Module, operands: &[Value], types: &[Type]) -> Option<Type> {
    let [pointer, _, ..] = *types else { return None };
    let mut reached = pointer.pointee();
    for (index, &ty) in operands.iter().zip(types).skip(1) {
        let position =
            if reached.is_struct() { module.constants.bits(index.as_constant()?)? } else { 0 };
        reached = module.types.part(reached, position as u32).filter(|_| is_index(ty))?;
    }
    Some(reached.pointer(pointer.space()?))
}
