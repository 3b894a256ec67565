//! The expression, or the statement, of each operation.

use super::Writer;
use super::types::numeric;
use crate::backend::Error;
use crate::backend::text::{Expression, Operand, Printed, call, no_addresses, unsupported};
use crate::ir::{BuiltIn, Function, Instruction, Op, ValueKind};
use crate::types::{Scalar, ScalarKind, ScalarSet, Space, Type, TypeKind};

impl Writer<'_> {
    pub(super) fn spell_operation(
        &mut self,
        function: &Function,
        instruction: &Instruction,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let (op, ty) = (instruction.op, instruction.ty);
        let first = operands.first().map_or(Type::VOID, |operand| operand.ty);
        self.extend_for_type(ty);
        if op.is_atomic() {
            self.extend_for_atomic(ty);
        }
        let named = |name: &str| Ok(call(name, operands));
        let infix =
            |sign: &str| Ok(Expression::loose(format!("{} {sign} {}", operands[0], operands[1])));
        let prefix = |sign: &str| Ok(Expression::loose(format!("{sign}{}", operands[0])));
        let compare = |sign, name| if first.is_vector() { named(name) } else { infix(sign) };
        let cast =
            |inner: Expression| Ok(Expression::tight(format!("{}({})", numeric(ty), inner.text)));
        let statement = |text: &str| Ok(Expression::tight(text.to_owned()));
        match op {
            _ if first.space() == Some(Space::Handle) && first.pointee().is_array() => {
                Err(unsupported(
                    None,
                    "OpenGL 4.5 cannot index an array of textures or images freely".into(),
                    "use the layers of one texture, such as a `:sampler2d-array`",
                ))
            }
            Op::TextureWithSampler => Ok(operands[0].expression.clone()),
            Op::Add => infix("+"),
            Op::Subtract => infix("-"),
            Op::Multiply
            | Op::VectorTimesScalar
            | Op::MatrixTimesScalar
            | Op::MatrixTimesVector
            | Op::VectorTimesMatrix
            | Op::MatrixTimesMatrix => infix("*"),
            Op::Divide => infix("/"),
            Op::Mod if ty.is_of(ScalarKind::Float) => named("mod"),
            Op::Mod | Op::Rem => infix("%"),
            Op::Negate => prefix("-"),
            Op::Abs => named("abs"),
            Op::Sign => named("sign"),
            Op::Min | Op::Max | Op::Clamp if ty.own_scalars().meets(ScalarSet::INTEGERS_64) => {
                self.wide_extreme(op, ty, operands)
            }
            Op::Min => named("min"),
            Op::Max => named("max"),
            Op::Clamp => named("clamp"),
            Op::OuterProduct => named("outerProduct"),
            Op::Transpose
            | Op::Dot
            | Op::Determinant
            | Op::Inverse
            | Op::Floor
            | Op::Sqrt
            | Op::Exp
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
            | Op::Fma
            | Op::Mix
            | Op::Smoothstep
            | Op::Distance
            | Op::Normalize
            | Op::Reflect
            | Op::Cross
            | Op::Refract
            | Op::All
            | Op::Any
            | Op::Fwidth => named(crate::types::Keywords::name(op)),
            Op::Ceiling => named("ceil"),
            Op::Truncate => named("trunc"),
            Op::Round => named("roundEven"),
            Op::InverseSqrt => named("inversesqrt"),
            Op::Power => named("pow"),
            Op::Atan2 => named("atan"),
            Op::Norm => named("length"),
            Op::FaceForward => named("faceforward"),

            Op::Equal => compare("==", "equal"),
            Op::NotEqual => compare("!=", "notEqual"),
            Op::Less => compare("<", "lessThan"),
            Op::LessEqual => compare("<=", "lessThanEqual"),
            Op::Greater => compare(">", "greaterThan"),
            Op::GreaterEqual => compare(">=", "greaterThanEqual"),
            Op::And if ty.is_vector() => {
                self.through("and", ty, operands, "return mix(clsl_a, clsl_b, clsl_a);")
            }
            Op::Or if ty.is_vector() => {
                self.through("or", ty, operands, "return mix(clsl_b, clsl_a, clsl_a);")
            }
            Op::And => infix("&&"),
            Op::Or => infix("||"),
            Op::Not if ty.is_vector() => named("not"),
            Op::Not => prefix("!"),
            Op::Select if first.is_vector() => {
                Ok(call("mix", &[2, 1, 0].map(|at| operands[at].clone())))
            }
            Op::Select => Ok(Expression::loose(format!(
                "{} ? {} : {}",
                operands[0], operands[1], operands[2]
            ))),

            Op::LogAnd => infix("&"),
            Op::LogIor => infix("|"),
            Op::LogXor => infix("^"),
            Op::LogNot => prefix("~"),
            Op::ShiftLeft => infix("<<"),
            Op::ShiftRight => infix(">>"),
            Op::BitCount => cast(call("bitCount", operands)),
            Op::FindMsb => cast(call("findMSB", operands)),
            Op::FindLsb => cast(call("findLSB", operands)),
            Op::BitReverse => named("bitfieldReverse"),
            Op::AddCarry => {
                self.two_values(ty, operands, "clsl_one = uaddCarry(clsl_a, clsl_b, clsl_two);")
            }
            Op::SubtractBorrow => {
                self.two_values(ty, operands, "clsl_one = usubBorrow(clsl_a, clsl_b, clsl_two);")
            }
            Op::MultiplyExtended if first.is_of(ScalarKind::Signed) => {
                self.two_values(ty, operands, "imulExtended(clsl_a, clsl_b, clsl_two, clsl_one);")
            }
            Op::MultiplyExtended => {
                self.two_values(ty, operands, "umulExtended(clsl_a, clsl_b, clsl_two, clsl_one);")
            }
            Op::Dot4x8 => self.dot_of_bytes(ty, operands),
            Op::Frexp => self.two_values(ty, operands, "clsl_one = frexp(clsl_a, clsl_two);"),
            Op::IsNan => self.classify(ty, operands, ">"),
            Op::IsInf => self.classify(ty, operands, "=="),

            Op::PackUnorm4x8 => named("packUnorm4x8"),
            Op::PackSnorm4x8 => named("packSnorm4x8"),
            Op::PackUnorm2x16 => named("packUnorm2x16"),
            Op::PackSnorm2x16 => named("packSnorm2x16"),
            Op::PackHalf2x16 => named("packHalf2x16"),
            Op::UnpackUnorm4x8 => named("unpackUnorm4x8"),
            Op::UnpackSnorm4x8 => named("unpackSnorm4x8"),
            Op::UnpackUnorm2x16 => named("unpackUnorm2x16"),
            Op::UnpackSnorm2x16 => named("unpackSnorm2x16"),
            Op::UnpackHalf2x16 => named("unpackHalf2x16"),

            Op::Construct if operands.is_empty() => self.spell_zero(ty).map(Expression::tight),
            Op::Construct | Op::Splat | Op::Convert => named(&self.ty(ty)?),
            // Mesa's driver would ignore the swizzle in `shared_vector.xx[index]`.
            Op::ExtractDynamic => self.through("component", ty, operands, "return clsl_a[clsl_b];"),
            Op::Extract | Op::Access => {
                let (own, rest) =
                    operands[1..].split_at(usize::from(self.is_by_vertex(&operands[0])));
                let (mut text, mut whole) = (operands[0].to_string(), first.pointee());
                for index in own {
                    // A tessellation control shader may write an output only with `gl_InvocationID`
                    // itself as the index.
                    let is_own =
                        self.loaded_built_in(function, index) == Some(BuiltIn::InvocationId);
                    text = self.of_vertex(
                        &operands[0],
                        if is_own { "gl_InvocationID" } else { index.bare() },
                    );
                    whole = self.module.types.element(whole);
                }
                Ok(Expression::tight(text + &self.path(whole, rest)))
            }
            Op::Insert => {
                let body =
                    format!("clsl_a{} = clsl_b; return clsl_a;", self.path(first, &operands[2..]));
                self.through("insert", ty, &operands[..2], &body)
            }
            // NVIDIA's driver cannot assign to a computed component of a vector of doubles.
            Op::InsertDynamic => {
                let set = |at| format!("if (uint(clsl_c) == {at}u) clsl_a[{at}] = clsl_b; ");
                let body = (0..ty.rows()).map(set).collect::<String>() + "return clsl_a;";
                self.through("insert", ty, operands, &body)
            }
            Op::Swizzle => {
                let letters: String = operands[1..]
                    .iter()
                    .map(|index| ["x", "y", "z", "w"][index.value.index()])
                    .collect();
                Ok(Expression::tight(format!("{}.{letters}", operands[0])))
            }
            Op::Bitcast => self.bitcast(ty, operands),
            Op::OffsetAddress
            | Op::SameAddress
            | Op::IsReachable
            | Op::AtAddress
            | Op::AtScalarAddress => Err(no_addresses("GLSL for OpenGL")),
            Op::ArrayLength => {
                let last = self
                    .member(first.pointee(), self.module.types.members(first.pointee()).len() - 1);
                Ok(Expression::tight(format!("uint({}.{last}.length())", operands[0])))
            }

            Op::Load if matches!(operands[0].value.kind(), ValueKind::Global(id) if self.module.globals[id].layout.is_some()) =>
            {
                let members: Vec<_> = self.structs[&ty]
                    .1
                    .iter()
                    .map(|member| format!("{}.{member}", operands[0]))
                    .collect();
                Ok(Expression::tight(format!("{}({})", self.ty(ty)?, members.join(", "))))
            }
            // Copy vertex by vertex, because GLSL's array may be longer, or may hold more than positions.
            Op::Load if self.is_by_vertex(&operands[0]) => {
                let vertices = 0..self.module.types.part_count(ty).unwrap_or(0);
                let all: Vec<_> =
                    vertices.map(|at| self.of_vertex(&operands[0], &at.to_string())).collect();
                Ok(Expression::tight(format!("{}({})", self.ty(ty)?, all.join(", "))))
            }
            Op::Load => Ok(operands[0].expression.clone()),
            Op::Store => Ok(self.store(function, operands)),
            Op::Call => {
                let text = call(operands[0].bare(), &operands[1..]).text;
                statement(&if ty == Type::VOID { text + ";" } else { text })
            }
            Op::AtomicAdd => named("atomicAdd"),
            Op::AtomicSubtract => {
                statement(&format!("atomicAdd({}, -{})", operands[0], operands[1]))
            }
            Op::AtomicMin => named("atomicMin"),
            Op::AtomicMax => named("atomicMax"),
            Op::AtomicAnd => named("atomicAnd"),
            Op::AtomicOr => named("atomicOr"),
            Op::AtomicXor => named("atomicXor"),
            Op::AtomicExchange => named("atomicExchange"),
            Op::AtomicCompareExchange => named("atomicCompSwap"),
            Op::ImageAtomicAdd => Ok(texel_atomic("Add", operands)),
            Op::ImageAtomicSubtract => {
                let mut operands = operands.to_vec();
                operands[3].expression = Expression::loose(format!("-{}", operands[3]));
                Ok(texel_atomic("Add", &operands))
            }
            Op::ImageAtomicMin => Ok(texel_atomic("Min", operands)),
            Op::ImageAtomicMax => Ok(texel_atomic("Max", operands)),
            Op::ImageAtomicAnd => Ok(texel_atomic("And", operands)),
            Op::ImageAtomicOr => Ok(texel_atomic("Or", operands)),
            Op::ImageAtomicXor => Ok(texel_atomic("Xor", operands)),
            Op::ImageAtomicExchange => Ok(texel_atomic("Exchange", operands)),
            Op::ImageAtomicCompareExchange => Ok(texel_atomic("CompSwap", operands)),
            Op::SubgroupElect
            | Op::SubgroupAll
            | Op::SubgroupAny
            | Op::SubgroupBallot
            | Op::SubgroupFirst
            | Op::SubgroupBroadcast
            | Op::SubgroupShuffle
            | Op::SubgroupAdd
            | Op::SubgroupMultiply
            | Op::SubgroupMin
            | Op::SubgroupMax
            | Op::SubgroupAnd
            | Op::SubgroupOr
            | Op::SubgroupXor
            | Op::SubgroupShuffleXor
            | Op::QuadSwap
            | Op::QuadBroadcast
            | Op::SubgroupBarrier
            | Op::SubgroupSharedBarrier => Ok(self.subgroup(op, operands)),
            Op::CooperativeLoad | Op::CooperativeStore | Op::CooperativeMultiplyAdd => {
                Err(super::subgroups::no_matrices())
            }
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
            | Op::ReportHit => Err(super::no_rays()),
            Op::DebugPrint => Err(unsupported(
                None,
                "GLSL for OpenGL cannot print".into(),
                "compile without the option `debug`, which leaves `debug-format` out",
            )),
            Op::MemoryBarrier => statement("memoryBarrier();"),
            Op::MemoryBarrierBuffer => statement("memoryBarrierBuffer();"),
            Op::MemoryBarrierImage => statement("memoryBarrierImage();"),
            Op::MemoryBarrierShared => statement("memoryBarrierShared();"),
            Op::GroupMemoryBarrier => statement("groupMemoryBarrier();"),
            // By itself `barrier` orders only shared variables.
            Op::Barrier => statement("groupMemoryBarrier();\nbarrier();"),
            Op::SharedBarrier => statement("barrier();"),
            Op::Discard => statement("discard;"),
            Op::EmitVertex => statement(&format!("{}EmitVertex();", self.handover)),
            Op::EndPrimitive => statement("EndPrimitive();"),

            Op::TextureSize => named("textureSize"),
            Op::TextureLevels => named("textureQueryLevels"),
            Op::TextureSamples => named("textureSamples"),
            Op::TextureQueryLod => named("textureQueryLod"),
            Op::ImageSize => named("imageSize"),
            Op::ImageSamples => named("imageSamples"),
            Op::ImageLoad => named("imageLoad"),
            Op::ImageStore => statement(&Self::image_store(operands)),
            Op::Sample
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
            | Op::FetchBuffer => self.read_texture(op, operands),
            Op::Dfdx => named("dFdx"),
            Op::Dfdy => named("dFdy"),
            Op::DfdxFine => named("dFdxFine"),
            Op::DfdyFine => named("dFdyFine"),
            Op::FwidthFine => named("fwidthFine"),
            Op::DfdxCoarse => named("dFdxCoarse"),
            Op::DfdyCoarse => named("dFdyCoarse"),
            Op::FwidthCoarse => named("fwidthCoarse"),
            Op::InterpolateAtCentroid => named("interpolateAtCentroid"),
            Op::InterpolateAtSample => named("interpolateAtSample"),
            Op::InterpolateAtOffset => named("interpolateAtOffset"),

            // A transform has replaced `WorkgroupUniformLoad`. Subpass loads and mesh operations have been rejected.
            // The rest, apart from `Nop`, are control flow.
            Op::Nop
            | Op::WorkgroupUniformLoad
            | Op::SubpassLoad
            | Op::LaunchMeshes
            | Op::SetMeshSize
            | Op::If
            | Op::Loop
            | Op::Switch
            | Op::Exit
            | Op::ExitLoop
            | Op::Continue
            | Op::NextIteration
            | Op::BreakIf
            | Op::Return
            | Op::Unreachable => Err(Error::Internal(format!("{op:?} has no GLSL"))),
        }
    }

    /// A call of a helper function whose body is `statements`.
    pub(super) fn through(
        &mut self,
        stem: &str,
        ty: Type,
        operands: &[Operand],
        statements: &str,
    ) -> Printed<Expression> {
        let types: Vec<_> = operands.iter().map(|operand| operand.ty).collect();
        Ok(call(&self.helper(stem, ty, &types, statements)?, operands))
    }

    /// A struct of the variables that `statement` sets.
    fn two_values(
        &mut self,
        ty: Type,
        operands: &[Operand],
        statement: &str,
    ) -> Printed<Expression> {
        let [one, two] = [0, 1].map(|index| numeric(self.module.types.members(ty)[index].ty));
        let statements = format!(
            "{one} clsl_one; {two} clsl_two; {statement} return {}(clsl_one, clsl_two);",
            self.ty(ty)?
        );
        self.through("both", ty, operands, &statements)
    }

    /// Tests for a NaN or an infinity by comparing bits, since a compiler may assume that there are no NaNs.
    fn classify(&mut self, ty: Type, operands: &[Operand], sign: &str) -> Printed<Expression> {
        let from = operands[0].ty;
        let test = |index| {
            let number =
                if from.is_vector() { format!("clsl_a[{index}]") } else { "clsl_a".to_owned() };
            match from.has(Scalar::Double) {
                true => format!(
                    "((unpackDouble2x32({number}).y & 0x7FFFFFFFu) | min(unpackDouble2x32({number}).x, 1u)) {sign} 0x7FF00000u"
                ),
                false => format!("(floatBitsToUint({number}) & 0x7FFFFFFFu) {sign} 0x7F800000u"),
            }
        };
        let tests: Vec<_> = (0..from.rows()).map(test).collect();
        let stem = if sign == ">" { "is_nan" } else { "is_inf" };
        self.through(stem, ty, operands, &format!("return {}({});", numeric(ty), tests.join(", ")))
    }

    fn bitcast(&mut self, ty: Type, operands: &[Operand]) -> Printed<Expression> {
        let from = operands[0].ty;
        let words = numeric(Type::vector(
            Scalar::Uint,
            if from.has(Scalar::Double) { 2 } else { 1 } * from.rows(),
        ));
        let bits = |value: &str| match from {
            Type::DOUBLE => format!("unpackDouble2x32({value})"),
            _ if from.has(Scalar::Double) => {
                format!("uvec4(unpackDouble2x32({value}.x), unpackDouble2x32({value}.y))")
            }
            _ if from.has(Scalar::Float) => format!("floatBitsToUint({value})"),
            _ => value.to_owned(),
        };
        let whole = |value: &str| match ty {
            Type::DOUBLE => format!("packDouble2x32(uvec2({}))", bits(value)),
            _ if ty.has(Scalar::Double) => format!(
                "dvec2(packDouble2x32(uvec4({0}).xy), packDouble2x32(uvec4({0}).zw))",
                bits(value)
            ),
            _ if ty.has(Scalar::Float) => format!("uintBitsToFloat({words}({}))", bits(value)),
            _ => format!("{}({})", numeric(ty), bits(value)),
        };
        match [from, ty].iter().any(|one| one.has(Scalar::Double) && one.is_vector()) {
            true => self.through("bitcast", ty, operands, &format!("return {};", whole("clsl_a"))),
            false => Ok(Expression::tight(whole(operands[0].bare()))),
        }
    }

    /// The suffix, such as `.x` or `[i]`, that selects a part of a composite of the type `whole`.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn path(&self, mut whole: Type, indexes: &[Operand]) -> String {
        let mut text = String::new();
        for index in indexes {
            let fixed = match index.value.kind() {
                ValueKind::Literal(position) => Some(position),
                ValueKind::Constant(id) => self.module.constants.bits(id).map(|bits| bits as u32),
                _ => None,
            };
            let is_inside = |position: u32| {
                self.module.types.part_count(whole).is_none_or(|count| position < count)
                    && position < 1 << 31
            };
            text += &match fixed {
                Some(position) if whole.is_struct() => {
                    format!(".{}", self.member(whole, position as usize))
                }
                // GLSL rejects a constant index that is out of range, even though a guard keeps it from being used.
                Some(position) if !is_inside(position) => "[0]".to_owned(),
                Some(position) if whole.is_vector() => {
                    format!(".{}", ["x", "y", "z", "w"][position as usize])
                }
                Some(position) => format!("[{position}]"),
                None => format!("[{}]", index.bare()),
            };
            whole = self.module.types.part(whole, fixed.unwrap_or(0)).unwrap_or(whole);
        }
        text
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn store(&self, function: &Function, operands: &[Operand]) -> Expression {
        let (place, value) = (&operands[0], &operands[1]);
        let root = match function.pointer_root(place.value).kind() {
            ValueKind::Global(id) => Some(&self.module.globals[id]),
            _ => None,
        };
        let is_whole_buffer = matches!(place.value.kind(), ValueKind::Global(_))
            && root.is_some_and(|global| global.layout.is_some());
        let text = if is_whole_buffer {
            let members = self.structs[&value.ty]
                .1
                .iter()
                .map(|member| format!("{place}.{member} = clsl_whole.{member}; "));
            format!(
                "{{ {} clsl_whole = {}; {}}}",
                self.structs[&value.ty].0,
                value.bare(),
                members.collect::<String>()
            )
        } else if root.is_some_and(|global| global.built_in().is_some()) && value.ty == Type::UINT {
            // GLSL's built-in integers are signed.
            format!("{place} = int({});", value.bare())
        } else {
            format!("{place} = {};", value.bare())
        };
        Expression::tight(text)
    }
}

fn texel_atomic(name: &str, operands: &[Operand]) -> Expression {
    let mut operands = operands.to_vec();
    let image = operands[0].ty.pointee().kind();
    if !matches!(image, TypeKind::Image(image) if image.shape.is_multisampled()) {
        operands.remove(2);
    }
    call(&format!("imageAtomic{name}"), &operands)
}
