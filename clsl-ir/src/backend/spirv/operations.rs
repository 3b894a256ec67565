//! Chooses the SPIR-V for each operation, by the type of its first operand.

use clsl_spirv::Id;
use clsl_spirv::spirv::{
    Capability, GlslStd450Op as Glsl, GroupOperation, ImageOperands as Mask, Op as Spirv, Scope,
};

use super::coherence::{BUFFERS, IMAGES, SHARED};
use super::memory::Use;
use super::{Limit, NO_ID, Writer};
use crate::ir::{Instruction, Op, Sweep, Value};
use crate::types::{Layout, Scalar, ScalarKind, Space, Type};

/// How an operation is written.
enum Code {
    /// As one instruction with the same operands. `Extended` and `Statement` also keep the operands.
    Core(Spirv),
    Extended(Glsl),
    Statement(Spirv),
    /// As a read through a sampler, with this many operands before its image operands.
    Sampled(Spirv, usize, Mask),
    /// As a read of an image with no sampler, with this many operands before its image operands.
    Unsampled(Spirv, usize, Mask),
    Atomic(Spirv),
    /// As one instruction with the same operands after the subgroup's scope.
    Subgroup(Spirv),
    /// As a subgroup reduction or scan.
    Swept(Spirv),
    /// The operation has already been written, and this is its result.
    Done(Id),
}

/// Picks `float`, `signed` or `unsigned` by the kind of `scalar`. Anything else counts as unsigned.
fn choose<T>(scalar: Option<Scalar>, float: T, signed: T, unsigned: T) -> T {
    match scalar.map(Scalar::kind) {
        Some(ScalarKind::Float) => float,
        Some(ScalarKind::Signed) => signed,
        Some(ScalarKind::Unsigned | ScalarKind::Bool) | None => unsigned,
    }
}

impl Writer<'_> {
    /// Writes the instruction at `index`, and returns its result, if it has one yet.
    pub(super) fn instruction(&mut self, index: usize, instruction: &Instruction) -> Id {
        let (ty, operands) = (instruction.ty, self.function.operands(instruction));
        match self.select(index, instruction, operands) {
            Code::Core(op) => self.emit(op, ty, operands),
            Code::Extended(op) => self.emit_glsl(op, ty, operands),
            Code::Statement(op) => self.emit_statement(op, operands),
            Code::Sampled(op, fixed, mask) => {
                self.bring_handle(operands[0]);
                self.push_texel_operands(operands, fixed, mask);
                self.emit(op, ty, &[])
            }
            Code::Unsampled(op, fixed, mask) => {
                self.push_image(operands[0]);
                self.push_texel_operands(&operands[1..], fixed - 1, mask);
                if matches!(op, Spirv::ImageRead | Spirv::ImageWrite) {
                    self.push_texel_visibility(
                        operands[0],
                        operands.len() > fixed,
                        op == Spirv::ImageWrite,
                    );
                }
                if ty == Type::VOID { self.emit_statement(op, &[]) } else { self.emit(op, ty, &[]) }
            }
            Code::Atomic(op) => {
                self.require_atomic(op, ty, operands[0]);
                self.atomic(op, ty, operands)
            }
            Code::Subgroup(op) => {
                let scope = self.uint(Scope::Subgroup as u32);
                self.stack.push(scope);
                self.emit(op, ty, operands)
            }
            Code::Swept(op) => {
                let sweep = match Sweep::ALL[operands[1].index()] {
                    Sweep::Reduce if operands.len() > 2 => GroupOperation::ClusteredReduce,
                    Sweep::Reduce => GroupOperation::Reduce,
                    Sweep::Inclusive => GroupOperation::InclusiveScan,
                    Sweep::Exclusive => GroupOperation::ExclusiveScan,
                };
                let scope = self.uint(Scope::Subgroup as u32);
                self.stack.extend([scope, sweep as u32]);
                self.push(&operands[..1]);
                if let Some(cluster) = operands.get(2) {
                    let size = self.uint(cluster.index() as u32);
                    self.stack.push(size);
                }
                self.emit(op, ty, &[])
            }
            Code::Done(id) => id,
        }
    }

    #[inline]
    fn select(&mut self, index: usize, instruction: &Instruction, operands: &[Value]) -> Code {
        use Code::{Atomic, Core, Done, Extended, Sampled, Statement, Subgroup, Swept, Unsampled};
        let ty = instruction.ty;
        let scalar = operands.first().and_then(|&first| self.type_of(first).pointee().number());
        let core = |float, int, unsigned| Core(choose(scalar, float, int, unsigned));
        let extended = |float, int, unsigned| Extended(choose(scalar, float, int, unsigned));
        let (is_int, is_bool) =
            (scalar.map(Scalar::kind) == Some(ScalarKind::Signed), scalar == Some(Scalar::Bool));
        match instruction.op {
            // Neither operation occurs in a module that has been linked and transformed.
            Op::Nop | Op::WorkgroupUniformLoad => Done(NO_ID),

            Op::Add => core(Spirv::FAdd, Spirv::IAdd, Spirv::IAdd),
            Op::Subtract => core(Spirv::FSub, Spirv::ISub, Spirv::ISub),
            Op::Multiply => core(Spirv::FMul, Spirv::IMul, Spirv::IMul),
            Op::Divide => core(Spirv::FDiv, Spirv::SDiv, Spirv::UDiv),
            Op::Mod => core(Spirv::FMod, Spirv::UMod, Spirv::UMod),
            Op::Rem => core(Spirv::FRem, Spirv::UMod, Spirv::UMod),
            Op::Negate => core(Spirv::FNegate, Spirv::SNegate, Spirv::SNegate),
            Op::Abs => extended(Glsl::FAbs, Glsl::SAbs, Glsl::SAbs),
            Op::Sign => extended(Glsl::FSign, Glsl::SSign, Glsl::SSign),
            Op::Min => extended(Glsl::FMin, Glsl::SMin, Glsl::UMin),
            Op::Max => extended(Glsl::FMax, Glsl::SMax, Glsl::UMax),
            Op::Clamp => extended(Glsl::FClamp, Glsl::SClamp, Glsl::UClamp),

            Op::VectorTimesScalar => Core(Spirv::VectorTimesScalar),
            Op::MatrixTimesScalar => Core(Spirv::MatrixTimesScalar),
            Op::MatrixTimesVector => Core(Spirv::MatrixTimesVector),
            Op::VectorTimesMatrix => Core(Spirv::VectorTimesMatrix),
            Op::MatrixTimesMatrix => Core(Spirv::MatrixTimesMatrix),
            Op::OuterProduct => Core(Spirv::OuterProduct),
            Op::Transpose => Core(Spirv::Transpose),
            Op::Dot => Core(Spirv::Dot),
            Op::Determinant => Extended(Glsl::Determinant),
            Op::Inverse => Extended(Glsl::MatrixInverse),

            Op::Floor => Extended(Glsl::Floor),
            Op::Ceiling => Extended(Glsl::Ceil),
            Op::Truncate => Extended(Glsl::Trunc),
            Op::Round => Extended(Glsl::RoundEven),
            Op::Sqrt => Extended(Glsl::Sqrt),
            Op::InverseSqrt => Extended(Glsl::InverseSqrt),
            Op::Exp => Extended(Glsl::Exp),
            Op::Exp2 => Extended(Glsl::Exp2),
            Op::Log => Extended(Glsl::Log),
            Op::Log2 => Extended(Glsl::Log2),
            Op::Sin => Extended(Glsl::Sin),
            Op::Cos => Extended(Glsl::Cos),
            Op::Tan => Extended(Glsl::Tan),
            Op::Asin => Extended(Glsl::Asin),
            Op::Acos => Extended(Glsl::Acos),
            Op::Atan => Extended(Glsl::Atan),
            Op::Sinh => Extended(Glsl::Sinh),
            Op::Cosh => Extended(Glsl::Cosh),
            Op::Tanh => Extended(Glsl::Tanh),
            Op::Asinh => Extended(Glsl::Asinh),
            Op::Acosh => Extended(Glsl::Acosh),
            Op::Atanh => Extended(Glsl::Atanh),
            Op::Power => Extended(Glsl::Pow),
            Op::Atan2 => Extended(Glsl::Atan2),
            Op::Fma => Extended(Glsl::Fma),
            Op::Mix => Extended(Glsl::FMix),
            Op::Smoothstep => Extended(Glsl::SmoothStep),
            Op::Norm => Extended(Glsl::Length),
            Op::Distance => Extended(Glsl::Distance),
            Op::Normalize => Extended(Glsl::Normalize),
            Op::Reflect => Extended(Glsl::Reflect),
            Op::FaceForward => Extended(Glsl::FaceForward),
            Op::Cross => Extended(Glsl::Cross),
            Op::Refract => Extended(Glsl::Refract),

            Op::Equal if is_bool => Core(Spirv::LogicalEqual),
            Op::NotEqual if is_bool => Core(Spirv::LogicalNotEqual),
            Op::Equal => core(Spirv::FOrdEqual, Spirv::IEqual, Spirv::IEqual),
            Op::NotEqual => core(Spirv::FUnordNotEqual, Spirv::INotEqual, Spirv::INotEqual),
            Op::Less => core(Spirv::FOrdLessThan, Spirv::SLessThan, Spirv::ULessThan),
            Op::LessEqual => {
                core(Spirv::FOrdLessThanEqual, Spirv::SLessThanEqual, Spirv::ULessThanEqual)
            }
            Op::Greater => core(Spirv::FOrdGreaterThan, Spirv::SGreaterThan, Spirv::UGreaterThan),
            Op::GreaterEqual => core(
                Spirv::FOrdGreaterThanEqual,
                Spirv::SGreaterThanEqual,
                Spirv::UGreaterThanEqual,
            ),
            Op::All => Core(Spirv::All),
            Op::Any => Core(Spirv::Any),
            Op::And => Core(Spirv::LogicalAnd),
            Op::Or => Core(Spirv::LogicalOr),
            Op::Not => Core(Spirv::LogicalNot),
            Op::Select => Core(Spirv::Select),

            Op::LogAnd => Core(Spirv::BitwiseAnd),
            Op::LogIor => Core(Spirv::BitwiseOr),
            Op::LogXor => Core(Spirv::BitwiseXor),
            Op::LogNot => Core(Spirv::Not),
            Op::ShiftLeft => Core(Spirv::ShiftLeftLogical),
            Op::ShiftRight if is_int => Core(Spirv::ShiftRightArithmetic),
            Op::ShiftRight => Core(Spirv::ShiftRightLogical),
            Op::BitCount => Core(Spirv::BitCount),
            Op::FindMsb => Extended(if is_int { Glsl::FindSMsb } else { Glsl::FindUMsb }),
            Op::FindLsb => Extended(Glsl::FindILsb),
            Op::BitReverse => Core(Spirv::BitReverse),
            Op::AddCarry => Core(Spirv::IAddCarry),
            Op::SubtractBorrow => Core(Spirv::ISubBorrow),
            Op::MultiplyExtended if is_int => Core(Spirv::SMulExtended),
            Op::MultiplyExtended => Core(Spirv::UMulExtended),
            Op::Frexp => Extended(Glsl::FrexpStruct),
            Op::IsNan => Core(Spirv::IsNan),
            Op::IsInf => Core(Spirv::IsInf),

            Op::PackUnorm4x8 => Extended(Glsl::PackUnorm4x8),
            Op::PackSnorm4x8 => Extended(Glsl::PackSnorm4x8),
            Op::PackUnorm2x16 => Extended(Glsl::PackUnorm2x16),
            Op::PackSnorm2x16 => Extended(Glsl::PackSnorm2x16),
            Op::PackHalf2x16 => Extended(Glsl::PackHalf2x16),
            Op::UnpackUnorm4x8 => Extended(Glsl::UnpackUnorm4x8),
            Op::UnpackSnorm4x8 => Extended(Glsl::UnpackSnorm4x8),
            Op::UnpackUnorm2x16 => Extended(Glsl::UnpackUnorm2x16),
            Op::UnpackSnorm2x16 => Extended(Glsl::UnpackSnorm2x16),
            Op::UnpackHalf2x16 => Extended(Glsl::UnpackHalf2x16),

            Op::Construct => self.limited(Spirv::CompositeConstruct, operands, Limit::PARTS),
            Op::Splat => Done(self.emit(
                Spirv::CompositeConstruct,
                ty,
                &[operands[0]; 4][..ty.rows().max(1) as usize],
            )),
            Op::Extract => self.limited(Spirv::CompositeExtract, &operands[1..], Limit::INDEXES),
            Op::Insert => {
                self.limit(operands.len() - 2, Limit::INDEXES);
                self.push(&[operands[1], operands[0]]);
                Done(self.emit(Spirv::CompositeInsert, ty, &operands[2..]))
            }
            Op::Swizzle => {
                // A shuffle takes two vectors, so pass the vector twice.
                self.push(&operands[..1]);
                Core(Spirv::VectorShuffle)
            }
            Op::ExtractDynamic => Core(Spirv::VectorExtractDynamic),
            Op::InsertDynamic => Core(Spirv::VectorInsertDynamic),
            Op::Dot4x8 => Done(self.dot_of_bytes(ty, operands)),
            Op::Convert
                if ty.number() == Some(Scalar::Half)
                    && self.type_of(operands[0]).number().is_some_and(Scalar::is_float) =>
            {
                Done(self.halves(ty, operands))
            }
            Op::Convert => choose(
                ty.number(),
                core(Spirv::FConvert, Spirv::ConvertSToF, Spirv::ConvertUToF),
                core(Spirv::ConvertFToS, Spirv::SConvert, Spirv::SConvert),
                core(Spirv::ConvertFToU, Spirv::UConvert, Spirv::UConvert),
            ),
            Op::Bitcast => Core(Spirv::Bitcast),

            Op::Access if ty.pointee().is_handle() => Done(self.element(index, ty, operands)),
            Op::Access => Done(self.access(ty, operands)),
            Op::OffsetAddress => Done(self.offset_address(operands)),
            Op::SameAddress => Done(self.same_address(operands)),
            Op::IsReachable => Done(self.is_reachable(operands[0])),
            Op::AtAddress => Done(self.at_address(ty, Layout::Std430, operands[0])),
            Op::AtScalarAddress => Done(self.at_address(ty, Layout::Scalar, operands[0])),
            Op::ArrayLength => Done(self.array_length(operands)),
            Op::Load if ty.is_handle() => Done(self.load_handle(ty, operands[0])),
            Op::Load if self.type_of(operands[0]).space() == Some(Space::Device) => {
                Done(self.load_by_address(ty, operands[0]))
            }
            Op::Load => Done(self.load(ty, operands[0])),
            Op::Store if self.initialize(operands[0], operands[1]) => Done(NO_ID),
            Op::Store => Done(self.store(operands[0], operands[1])),
            Op::Call => Done(self.call(ty, operands)),

            Op::TextureSize if operands.len() == 2 => {
                Unsampled(Spirv::ImageQuerySizeLod, 2, Mask::NONE)
            }
            Op::TextureSize | Op::ImageSize => Unsampled(Spirv::ImageQuerySize, 1, Mask::NONE),
            Op::TextureLevels => Unsampled(Spirv::ImageQueryLevels, 1, Mask::NONE),
            Op::TextureSamples | Op::ImageSamples => {
                Unsampled(Spirv::ImageQuerySamples, 1, Mask::NONE)
            }
            Op::TextureWithSampler => Done(NO_ID),
            Op::TextureQueryLod => Sampled(Spirv::ImageQueryLod, 2, Mask::NONE),
            Op::Sample => Sampled(Spirv::ImageSampleImplicitLod, 2, Mask::NONE),
            Op::SampleBias => Sampled(Spirv::ImageSampleImplicitLod, 2, Mask::BIAS),
            Op::SampleLevel => Sampled(Spirv::ImageSampleExplicitLod, 2, Mask::LOD),
            Op::SampleGrad => Sampled(Spirv::ImageSampleExplicitLod, 2, Mask::GRAD),
            Op::SampleCompare => Sampled(Spirv::ImageSampleDrefImplicitLod, 3, Mask::NONE),
            Op::SampleCompareBias => Sampled(Spirv::ImageSampleDrefImplicitLod, 3, Mask::BIAS),
            Op::SampleCompareLevel => Sampled(Spirv::ImageSampleDrefExplicitLod, 3, Mask::LOD),
            Op::SampleCompareGrad => Sampled(Spirv::ImageSampleDrefExplicitLod, 3, Mask::GRAD),
            Op::Gather => Sampled(Spirv::ImageGather, 3, Mask::NONE),
            Op::GatherCompare => Sampled(Spirv::ImageDrefGather, 3, Mask::NONE),
            Op::Fetch => Unsampled(Spirv::ImageFetch, 2, Mask::LOD),
            Op::FetchSample => Unsampled(Spirv::ImageFetch, 2, Mask::SAMPLE),
            Op::SubpassLoad => Done(self.subpass_load(ty, operands)),
            Op::FetchBuffer => Unsampled(Spirv::ImageFetch, 2, Mask::NONE),
            Op::ImageLoad => {
                self.note(operands[0], Use::READ);
                self.require_if_unformatted(operands[0], Capability::StorageImageReadWithoutFormat);
                Unsampled(Spirv::ImageRead, 2, Mask::SAMPLE)
            }
            Op::ImageStore => {
                self.note(operands[0], Use::WRITE);
                self.require_if_unformatted(
                    operands[0],
                    Capability::StorageImageWriteWithoutFormat,
                );
                Unsampled(Spirv::ImageWrite, 3, Mask::SAMPLE)
            }

            Op::Dfdx => Core(Spirv::DPdx),
            Op::Dfdy => Core(Spirv::DPdy),
            Op::Fwidth => Core(Spirv::Fwidth),
            Op::DfdxFine => Core(Spirv::DPdxFine),
            Op::DfdyFine => Core(Spirv::DPdyFine),
            Op::FwidthFine => Core(Spirv::FwidthFine),
            Op::DfdxCoarse => Core(Spirv::DPdxCoarse),
            Op::DfdyCoarse => Core(Spirv::DPdyCoarse),
            Op::FwidthCoarse => Core(Spirv::FwidthCoarse),
            Op::InterpolateAtCentroid => Extended(Glsl::InterpolateAtCentroid),
            Op::InterpolateAtSample => Extended(Glsl::InterpolateAtSample),
            Op::InterpolateAtOffset => Extended(Glsl::InterpolateAtOffset),

            Op::AtomicAdd | Op::ImageAtomicAdd if ty == Type::FLOAT => Atomic(Spirv::AtomicFAddEXT),
            Op::AtomicAdd | Op::ImageAtomicAdd => Atomic(Spirv::AtomicIAdd),
            Op::AtomicSubtract | Op::ImageAtomicSubtract => Atomic(Spirv::AtomicISub),
            Op::AtomicMin | Op::ImageAtomicMin => Atomic(if ty.is_of(ScalarKind::Signed) {
                Spirv::AtomicSMin
            } else {
                Spirv::AtomicUMin
            }),
            Op::AtomicMax | Op::ImageAtomicMax => Atomic(if ty.is_of(ScalarKind::Signed) {
                Spirv::AtomicSMax
            } else {
                Spirv::AtomicUMax
            }),
            Op::AtomicAnd | Op::ImageAtomicAnd => Atomic(Spirv::AtomicAnd),
            Op::AtomicOr | Op::ImageAtomicOr => Atomic(Spirv::AtomicOr),
            Op::AtomicXor | Op::ImageAtomicXor => Atomic(Spirv::AtomicXor),
            Op::AtomicExchange | Op::ImageAtomicExchange => Atomic(Spirv::AtomicExchange),
            Op::AtomicCompareExchange | Op::ImageAtomicCompareExchange => {
                Atomic(Spirv::AtomicCompareExchange)
            }

            Op::SubgroupElect => Subgroup(Spirv::GroupNonUniformElect),
            Op::SubgroupAll => Subgroup(Spirv::GroupNonUniformAll),
            Op::SubgroupAny => Subgroup(Spirv::GroupNonUniformAny),
            Op::SubgroupBallot => Subgroup(Spirv::GroupNonUniformBallot),
            Op::SubgroupFirst => Subgroup(Spirv::GroupNonUniformBroadcastFirst),
            Op::SubgroupBroadcast if operands[1].as_constant().is_some() => {
                Subgroup(Spirv::GroupNonUniformBroadcast)
            }
            // Use a shuffle, because a broadcast from a computed invocation needs a feature of its own, and is
            // undefined unless all invocations name the same one.
            Op::SubgroupBroadcast | Op::SubgroupShuffle => Subgroup(Spirv::GroupNonUniformShuffle),
            Op::SubgroupShuffleXor => Subgroup(Spirv::GroupNonUniformShuffleXor),
            Op::QuadBroadcast => Subgroup(Spirv::GroupNonUniformQuadBroadcast),
            Op::QuadSwap => {
                let (scope, value) = (self.uint(Scope::Subgroup as u32), self.operand(operands[0]));
                let direction = self.uint(operands[1].index() as u32);
                self.stack.extend([scope, value, direction]);
                Done(self.emit(Spirv::GroupNonUniformQuadSwap, ty, &[]))
            }
            Op::SubgroupAdd => Swept(choose(
                scalar,
                Spirv::GroupNonUniformFAdd,
                Spirv::GroupNonUniformIAdd,
                Spirv::GroupNonUniformIAdd,
            )),
            Op::SubgroupMultiply => Swept(choose(
                scalar,
                Spirv::GroupNonUniformFMul,
                Spirv::GroupNonUniformIMul,
                Spirv::GroupNonUniformIMul,
            )),
            Op::SubgroupMin => Swept(choose(
                scalar,
                Spirv::GroupNonUniformFMin,
                Spirv::GroupNonUniformSMin,
                Spirv::GroupNonUniformUMin,
            )),
            Op::SubgroupMax => Swept(choose(
                scalar,
                Spirv::GroupNonUniformFMax,
                Spirv::GroupNonUniformSMax,
                Spirv::GroupNonUniformUMax,
            )),
            Op::SubgroupAnd => Swept(Spirv::GroupNonUniformBitwiseAnd),
            Op::SubgroupOr => Swept(Spirv::GroupNonUniformBitwiseOr),
            Op::SubgroupXor => Swept(Spirv::GroupNonUniformBitwiseXor),

            Op::MemoryBarrier => {
                Done(self.memory_barrier(Scope::Device, BUFFERS | IMAGES | SHARED))
            }
            Op::MemoryBarrierBuffer => Done(self.memory_barrier(Scope::Device, BUFFERS)),
            Op::MemoryBarrierImage => Done(self.memory_barrier(Scope::Device, IMAGES)),
            Op::MemoryBarrierShared => Done(self.memory_barrier(Scope::Workgroup, SHARED)),
            Op::GroupMemoryBarrier => {
                Done(self.memory_barrier(Scope::Workgroup, BUFFERS | IMAGES | SHARED))
            }
            Op::Barrier => Done(self.control_barrier(Scope::Workgroup, BUFFERS | SHARED)),
            Op::SharedBarrier => Done(self.control_barrier(Scope::Workgroup, SHARED)),
            Op::SubgroupBarrier => Done(self.control_barrier(Scope::Subgroup, BUFFERS | SHARED)),
            Op::SubgroupSharedBarrier => Done(self.control_barrier(Scope::Subgroup, SHARED)),
            Op::CooperativeLoad | Op::CooperativeStore => Done(self.tile(ty, operands)),
            Op::CooperativeMultiplyAdd => Done(self.multiply_add(ty, operands)),
            Op::DebugPrint => Done(self.print(operands)),
            Op::Discard if self.options.profile.demotes => {
                Statement(Spirv::DemoteToHelperInvocation)
            }
            // The transform has moved `Discard` to the end of a block, so it replaces that block's terminator.
            Op::Discard => self.control(|writer| {
                writer.control.next += 1;
                writer.stop(Spirv::Kill, &[]);
            }),
            Op::RayQueryStart
            | Op::RayQueryProceed
            | Op::RayQueryConfirm
            | Op::RayQueryGenerate
            | Op::RayQueryCandidate
            | Op::RayQueryNearest => Done(self.ray_query(instruction.op, ty, operands)),
            Op::TraceRay
            | Op::CallShader
            | Op::LoadPayload
            | Op::StorePayload
            | Op::CurrentHit
            | Op::ReportHit => Done(self.in_ray_pipeline(instruction.op, ty, operands)),
            // This terminator replaces the `Unreachable` that follows it in the IR.
            Op::IgnoreHit => self.control(|writer| {
                writer.control.next += 1;
                writer.stop(Spirv::IgnoreIntersectionKHR, &[]);
            }),
            Op::EmitVertex => Statement(Spirv::EmitVertex),
            Op::EndPrimitive => Statement(Spirv::EndPrimitive),
            Op::LaunchMeshes => self.control(|writer| writer.launch(operands)),
            Op::SetMeshSize => Statement(Spirv::SetMeshOutputsEXT),

            Op::If => self.control(|writer| writer.open_if(index, operands[0])),
            Op::Loop => self.control(|writer| writer.open_loop(index, !operands.is_empty())),
            Op::Switch => self.control(|writer| writer.open_switch(index, operands)),
            Op::Exit | Op::ExitLoop | Op::Continue | Op::NextIteration => {
                self.control(|writer| writer.branch(instruction))
            }
            Op::BreakIf => self.control(|writer| writer.break_if(instruction, operands[0])),
            Op::Return => self.control(|writer| writer.return_from_function(operands)),
            Op::Unreachable => self.control(|writer| writer.stop(Spirv::Unreachable, &[])),
        }
    }

    /// Writes control flow. A construct gets its result at its merge block, not here.
    fn control(&mut self, write: impl FnOnce(&mut Self)) -> Code {
        write(self);
        Code::Done(NO_ID)
    }

    fn limited(&mut self, op: Spirv, counted: &[Value], limit: Limit) -> Code {
        self.limit(counted.len(), limit);
        Code::Core(op)
    }
}
