//! The expression, or the statement, of each operation.

use super::atomics::atomic_name;
use super::types::numeric;
use super::{Writer, apply, call, images};
use crate::backend::Error;
use crate::backend::text::{Expression, Operand, Printed, no_addresses, unsupported};
use crate::ir::{Function, Instruction, Op, Value};
use crate::types::{Keywords, Scalar, ScalarKind, Type};

/// The operator of an operation on two operands.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn operator(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply
        | Op::VectorTimesScalar
        | Op::MatrixTimesScalar
        | Op::MatrixTimesVector
        | Op::VectorTimesMatrix
        | Op::MatrixTimesMatrix => "*",
        Op::Divide => "/",
        Op::Mod | Op::Rem => "%",
        Op::Equal => "==",
        Op::NotEqual => "!=",
        Op::Less => "<",
        Op::LessEqual => "<=",
        Op::Greater => ">",
        Op::GreaterEqual => ">=",
        // `&&` and `||` would be branches.
        Op::And | Op::LogAnd => "&",
        Op::Or | Op::LogIor => "|",
        Op::LogXor => "^",
        Op::ShiftLeft => "<<",
        Op::ShiftRight => ">>",
        _ => return None,
    })
}

/// The built-in function that takes an operation's operands as they are.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn built_in(op: Op) -> Option<&'static str> {
    use Op::*;
    Some(match op {
        Abs | Sign | Min | Max | Clamp | Transpose | Dot | Determinant | Floor | Round | Sqrt => {
            op.name()
        }
        Exp | Exp2 | Log | Log2 | Sin | Cos | Tan | Asin | Acos | Atan | Atan2 => op.name(),
        Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Fma | Mix | Smoothstep => op.name(),
        Distance | Normalize | Reflect | Cross | Refract | All | Any | Fwidth => op.name(),
        Ceiling => "ceil",
        Truncate => "trunc",
        InverseSqrt => "inverseSqrt",
        Power => "pow",
        Norm => "length",
        FaceForward => "faceForward",
        BitCount => "countOneBits",
        FindMsb => "firstLeadingBit",
        FindLsb => "firstTrailingBit",
        BitReverse => "reverseBits",
        PackUnorm4x8 => "pack4x8unorm",
        PackSnorm4x8 => "pack4x8snorm",
        PackUnorm2x16 => "pack2x16unorm",
        PackSnorm2x16 => "pack2x16snorm",
        PackHalf2x16 => "pack2x16float",
        UnpackUnorm4x8 => "unpack4x8unorm",
        UnpackSnorm4x8 => "unpack4x8snorm",
        UnpackUnorm2x16 => "unpack2x16unorm",
        UnpackSnorm2x16 => "unpack2x16snorm",
        UnpackHalf2x16 => "unpack2x16float",
        Dfdx => "dpdx",
        Dfdy => "dpdy",
        DfdxFine => "dpdxFine",
        DfdyFine => "dpdyFine",
        FwidthFine => "fwidthFine",
        DfdxCoarse => "dpdxCoarse",
        DfdyCoarse => "dpdyCoarse",
        FwidthCoarse => "fwidthCoarse",
        _ => return None,
    })
}

impl Writer<'_> {
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn spell_operation(
        &mut self,
        function: &Function,
        index: usize,
        operands: &[Operand],
    ) -> Printed<Expression> {
        use Op::*;
        let Instruction { op, ty, .. } = function.instructions[index];
        let first = operands.first().map_or(Type::VOID, |operand| operand.ty);
        let (loose, tight) =
            (|text| Ok(Expression::loose(text)), |text| Ok(Expression::tight(text)));
        if op.is_collective() && self.entry.execution == crate::ir::Execution::FRAGMENT {
            // clsl has its own uniformity analysis, and lets a user overrule it.
            self.program.directives.insert("diagnostic(off, derivative_uniformity)");
        }
        self.need_scalar(ty)?;
        if op.is_atomic() {
            self.need_atomic(op, ty, first.space());
        }
        if let Some(sign) = operator(op) {
            return match op {
                // wgpu's `!=` gives false for a NaN.
                NotEqual if first.is_of(ScalarKind::Float) => {
                    loose(format!("!({} == {})", operands[0], operands[1]))
                }
                ShiftLeft | ShiftRight if !ty.has(Scalar::Uint) => {
                    let count = self.shift_count(&operands[1]);
                    loose(format!("{} {sign} {count}", operands[0]))
                }
                _ => loose(format!("{} {sign} {}", operands[0], operands[1])),
            };
        }
        if let Some(name) = built_in(op) {
            let needs_vectors = matches!(op, Normalize | Reflect | Refract | FaceForward);
            return if needs_vectors && ty.is_scalar() {
                self.on_a_line(op, name, operands)
            } else {
                Ok(call(name, operands))
            };
        }
        if let Some(name) = atomic_name(op) {
            return self.atomic(name, operands);
        }
        match op {
            Negate if ty.is_of(ScalarKind::Unsigned) => {
                let zero = if ty.has(Scalar::Uint) { "0u" } else { "0lu" };
                loose(format!("{zero} - {}", operands[0]))
            }
            Negate => loose(format!("-{}", operands[0])),
            Not => loose(format!("!{}", operands[0])),
            LogNot => loose(format!("~{}", operands[0])),
            Dot4x8 if ty == Type::UINT => Ok(call("dot4U8Packed", operands)),
            Dot4x8 => self.through(
                "dot_4x8",
                ty,
                operands,
                "return dot4I8Packed(bitcast<u32>(clsl_a), bitcast<u32>(clsl_b));",
            ),
            OuterProduct => self.outer_product(ty, operands),
            Inverse => self.inverse(ty, operands),
            AddCarry | SubtractBorrow | MultiplyExtended | Frexp => {
                self.two_values(op, ty, operands)
            }
            IsNan | IsInf => self.classify(op, ty, operands),
            Select => Ok(apply("select", &[2, 1, 0].map(|at| operands[at].bare()))),

            Construct | Splat | Convert => Ok(call(&self.ty(ty)?, operands)),
            Bitcast => Ok(call(&format!("bitcast<{}>", numeric(ty)), operands)),
            Extract | ExtractDynamic => {
                tight(format!("{}{}", operands[0], self.path(first, &operands[1..])))
            }
            Insert => {
                let path = self.path(first, &operands[2..]);
                self.through(
                    "insert",
                    ty,
                    &operands[..2],
                    &format!("var clsl_all = clsl_a;\nclsl_all{path} = clsl_b;\nreturn clsl_all;"),
                )
            }
            InsertDynamic => self.through(
                "insert",
                ty,
                operands,
                "var clsl_all = clsl_a;\nclsl_all[clsl_c] = clsl_b;\nreturn clsl_all;",
            ),
            Swizzle => {
                let letters =
                    operands[1..].iter().map(|index| ['x', 'y', 'z', 'w'][index.value.index()]);
                tight(format!("{}.{}", operands[0], letters.collect::<String>()))
            }

            Access => Ok(self.access(&operands[0], &operands[1..])),
            ArrayLength => Ok(self.array_length(operands)),
            Load => self.load(&operands[0]),
            WorkgroupUniformLoad => self.uniform_load(&operands[0]),
            Store => self.store(&operands[0], &operands[1]),
            Call => Ok(self.call_function(function, ty, operands)),
            Discard => tight("discard;".into()),
            Barrier => tight("storageBarrier();\nworkgroupBarrier();".into()),
            SharedBarrier => tight("workgroupBarrier();".into()),
            // Each of these is next to a `Barrier`, which orders all memory except images.
            MemoryBarrier | MemoryBarrierImage | GroupMemoryBarrier => {
                tight("textureBarrier();".into())
            }
            _ if op.is_fence() => tight(String::new()),

            TextureWithSampler => {
                self.samplers.insert(Value::instruction(index), operands[1].bare().to_owned());
                Ok(operands[0].expression.clone())
            }
            TextureSize | ImageSize => Ok(images::size(ty, operands)),
            TextureLevels => tight(format!("i32(textureNumLevels({}))", operands[0])),
            TextureSamples => tight(format!("i32(textureNumSamples({}))", operands[0])),
            Fetch | FetchSample | ImageLoad => Ok(images::fetch(operands)),
            ImageStore => Ok(images::store(operands)),
            Sample | SampleBias | SampleLevel | SampleGrad | Gather | GatherCompare => {
                self.sample(op, operands)
            }
            SampleCompare | SampleCompareBias | SampleCompareLevel | SampleCompareGrad => {
                self.sample(op, operands)
            }
            ImageAtomicAdd | ImageAtomicSubtract | ImageAtomicMin | ImageAtomicMax => {
                self.image_atomic(op, self.is_used[index], operands)
            }
            ImageAtomicAnd | ImageAtomicOr | ImageAtomicXor => {
                self.image_atomic(op, self.is_used[index], operands)
            }
            ImageAtomicExchange | ImageAtomicCompareExchange => {
                self.image_atomic(op, self.is_used[index], operands)
            }
            SubpassLoad => Err(super::refusals::subpass_input()),
            TextureQueryLod => Err(images::query_lod()),
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                Err(images::interpolate_at())
            }

            SubgroupElect | SubgroupAll | SubgroupAny | SubgroupBallot | SubgroupFirst => {
                self.subgroup(op, ty, operands)
            }
            SubgroupBroadcast | SubgroupShuffle | SubgroupAdd | SubgroupMultiply => {
                self.subgroup(op, ty, operands)
            }
            SubgroupShuffleXor
            | QuadSwap
            | QuadBroadcast
            | SubgroupBarrier
            | SubgroupSharedBarrier => self.subgroup(op, ty, operands),
            SubgroupMin | SubgroupMax | SubgroupAnd | SubgroupOr | SubgroupXor => {
                self.subgroup(op, ty, operands)
            }
            OffsetAddress | SameAddress | IsReachable | AtAddress | AtScalarAddress => {
                Err(no_addresses("WGSL"))
            }
            RayQueryStart | RayQueryProceed | RayQueryConfirm | RayQueryGenerate
            | RayQueryCandidate | RayQueryNearest => Ok(self.ray_query(op, operands)),
            TraceRay | LoadPayload | StorePayload | CurrentHit => {
                self.in_ray_pipeline(op, ty, operands)
            }
            DebugPrint => Err(unsupported(
                None,
                "WGSL has no `debug-format`".into(),
                "compile this target without the option `debug`",
            )),
            // Any other operation is control flow, or its stage or its operand's type has already been rejected.
            _ => Err(Error::Internal(format!("`{}` has no WGSL", op.name()))),
        }
    }
}
