//! What each operation does.

use super::Defined;
use super::cell::{Encoding, decode, encode};
use super::invocation::{Running, Stop};
use super::prepare::Place;
use super::textures::Detail;
use crate::ir::Op;
use crate::types::Scalar;

impl Running<'_, '_, '_> {
    pub fn operate(&mut self) -> Defined<()> {
        let is_float = self.step.result.ty.scalar().is_some_and(Scalar::is_float);
        let truth = f64::from;
        match self.step.op {
            Op::Nop => {}
            Op::Add => self.each(|[a, b]| a + b),
            Op::Subtract => self.each(|[a, b]| a - b),
            Op::Multiply if !is_float => self.integers(|[a, b]| a.wrapping_mul(b)),
            Op::Multiply | Op::VectorTimesScalar | Op::MatrixTimesScalar => {
                self.each(|[a, b]| a * b)
            }
            Op::Divide if is_float => self.each(|[a, b]| a / b),
            Op::Divide => self.divide(|[a, b]| a / b)?,
            Op::Mod if is_float => self.each(|[a, b]| match libm::fmod(a, b) {
                rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
                rest => libm::copysign(rest, b),
            }),
            Op::Mod => self.divide(|[a, b]| (a % b + b) % b)?,
            Op::Rem if is_float => self.each(|[a, b]| libm::fmod(a, b)),
            Op::Rem => self.divide(|[a, b]| a % b)?,
            Op::Negate => self.each(|[a]| -a),
            Op::Abs => self.each(|[a]| a.abs()),
            Op::Sign => self.each(|[a]| if a == 0.0 { a } else { a.signum() }),
            Op::Min => self.each(|[a, b]| a.min(b)),
            Op::Max => self.each(|[a, b]| a.max(b)),
            Op::Clamp => {
                self.refuse(
                    |[_, low, high]| low > high,
                    "this clamps to a low bound above the high",
                )?;
                self.each(|[x, low, high]| x.max(low).min(high));
            }

            Op::MatrixTimesVector | Op::MatrixTimesMatrix => {
                self.product(self.operand(0).ty.rows())
            }
            Op::VectorTimesMatrix | Op::Dot => self.product(1),
            Op::OuterProduct => self.product(self.step.result.ty.rows()),
            Op::Transpose => self.transpose(),
            Op::Determinant => self.determinant(),
            Op::Inverse => self.inverse(),

            Op::Floor => self.each(|[a]| libm::floor(a)),
            Op::Ceiling => self.each(|[a]| libm::ceil(a)),
            Op::Truncate => self.each(|[a]| libm::trunc(a)),
            Op::Round => self.each(|[a]| libm::roundeven(a)),
            Op::Sqrt => self.each(|[a]| libm::sqrt(a)),
            Op::InverseSqrt => self.each(|[a]| 1.0 / libm::sqrt(a)),
            Op::Exp => self.singles(libm::expf),
            Op::Exp2 => self.singles(libm::exp2f),
            Op::Log => self.singles(libm::logf),
            Op::Log2 => self.singles(libm::log2f),
            Op::Sin => self.singles(libm::sinf),
            Op::Cos => self.singles(libm::cosf),
            Op::Tan => self.singles(libm::tanf),
            Op::Asin => self.singles(libm::asinf),
            Op::Acos => self.singles(libm::acosf),
            Op::Atan => self.singles(libm::atanf),
            Op::Sinh => self.singles(libm::sinhf),
            Op::Cosh => self.singles(libm::coshf),
            Op::Tanh => self.singles(libm::tanhf),
            Op::Asinh => self.singles(libm::asinhf),
            Op::Acosh => self.singles(libm::acoshf),
            Op::Atanh => self.singles(libm::atanhf),
            // A GPU takes the base's logarithm, so a negative one has no power there either.
            Op::Power => {
                self.each(
                    |[a, b]| {
                        if a < 0.0 { f64::NAN } else { libm::powf(a as f32, b as f32).into() }
                    },
                )
            }
            Op::Atan2 => self.each(|[y, x]| libm::atan2f(y as f32, x as f32).into()),
            Op::Fma if self.scalar(0) == Scalar::Double => {
                self.each(|[a, b, c]| libm::fma(a, b, c))
            }
            Op::Fma => self.each(|[a, b, c]| libm::fmaf(a as f32, b as f32, c as f32).into()),
            Op::Mix => self.mix(),
            Op::Smoothstep => self.smoothstep(),
            Op::Norm => self.norm(),
            Op::Distance => self.distance(),
            Op::Normalize => self.normalize(),
            Op::Reflect => self.reflect(),
            Op::FaceForward => self.face_forward(),
            Op::Cross => self.cross(),
            Op::Refract => self.refract(),

            Op::Equal => self.each(|[a, b]| truth(a == b)),
            Op::NotEqual => self.each(|[a, b]| truth(a != b)),
            Op::Less => self.each(|[a, b]| truth(a < b)),
            Op::LessEqual => self.each(|[a, b]| truth(a <= b)),
            Op::Greater => self.each(|[a, b]| truth(a > b)),
            Op::GreaterEqual => self.each(|[a, b]| truth(a >= b)),
            Op::All => self.put(0, (!self.lane.cells[self.operand(0).range()].contains(&0)).into()),
            Op::Any => self.put(0, self.lane.cells[self.operand(0).range()].contains(&1).into()),
            Op::Not => self.integers(|[a]| a ^ 1),
            Op::Select => {
                self.charge(self.step.result.size);
                self.cells(|run, at| run.cell(2 - run.cell(0, at) as usize, at));
            }

            Op::And | Op::LogAnd => self.integers(|[a, b]| a & b),
            Op::Or | Op::LogIor => self.integers(|[a, b]| a | b),
            Op::LogXor => self.integers(|[a, b]| a ^ b),
            Op::LogNot => self.integers(|[a]| !a),
            Op::ShiftLeft => self.shift(|[a, count]| a << count)?,
            Op::ShiftRight => self.shift(|[a, count]| a >> count)?,
            Op::BitCount => self.integers(|[a]| (a as u32).count_ones().into()),
            Op::FindMsb => self.integers(|[a]| 63 - i64::from(a.max(!a).leading_zeros())),
            Op::FindLsb => self.integers(|[a]| if a == 0 { -1 } else { a.trailing_zeros().into() }),
            Op::BitReverse => self.integers(|[a]| (a as u32).reverse_bits().into()),
            Op::AddCarry => self.halves(|a, b| a + b),
            Op::SubtractBorrow => self.halves(|a, b| (a - b) & 0x1_FFFF_FFFF),
            Op::MultiplyExtended => self.halves(i64::wrapping_mul),
            Op::Frexp => self.frexp()?,
            Op::IsNan => self.each(|[a]| truth(a.is_nan())),
            Op::IsInf => self.each(|[a]| truth(a.is_infinite())),

            Op::PackUnorm4x8 | Op::PackUnorm2x16 => self.pack(Encoding::Unorm),
            Op::PackSnorm4x8 | Op::PackSnorm2x16 => self.pack(Encoding::Snorm),
            Op::PackHalf2x16 => self.pack(Encoding::Float),
            Op::UnpackUnorm4x8 | Op::UnpackUnorm2x16 => self.unpack(Encoding::Unorm),
            Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16 => self.unpack(Encoding::Snorm),
            Op::UnpackHalf2x16 => self.unpack(Encoding::Float),

            Op::Construct => {
                let mut at = self.step.result.at;
                for part in &self.step.operands {
                    self.copy(*part, at);
                    at += part.size;
                }
            }
            Op::Splat => self.cells(|run, _| run.cell(0, 0)),
            Op::Extract => self.extract(self.follow(0, 1)? as usize),
            Op::Insert => self.insert(self.follow(0, 2)? as usize),
            Op::Swizzle => self.cells(|run, at| run.cell(0, run.operand(at + 1).at)),
            Op::ExtractDynamic => self.extract(self.index(1, self.operand(0).size)?),
            Op::InsertDynamic => self.insert(self.index(2, self.operand(0).size)?),
            Op::Convert => self.convert(is_float)?,
            Op::Bitcast => self.bitcast(),

            Op::Access => self.put(0, self.follow(self.cell(0, 0), 1)?),
            Op::ArrayLength => self.array_length(),
            Op::Load => self.load()?,
            Op::Store => self.store(),
            Op::AtomicAdd | Op::ImageAtomicAdd => self.atomic(|old, value, _| old + value)?,
            Op::AtomicSubtract | Op::ImageAtomicSubtract => {
                self.atomic(|old, value, _| old - value)?
            }
            Op::AtomicMin | Op::ImageAtomicMin => self.atomic(|old, value, _| old.min(value))?,
            Op::AtomicMax | Op::ImageAtomicMax => self.atomic(|old, value, _| old.max(value))?,
            Op::AtomicAnd | Op::ImageAtomicAnd => self.atomic(|old, value, _| old & value)?,
            Op::AtomicOr | Op::ImageAtomicOr => self.atomic(|old, value, _| old | value)?,
            Op::AtomicXor | Op::ImageAtomicXor => self.atomic(|old, value, _| old ^ value)?,
            Op::AtomicExchange | Op::ImageAtomicExchange => self.atomic(|_, value, _| value)?,
            Op::AtomicCompareExchange | Op::ImageAtomicCompareExchange => {
                self.atomic(|old, expected, new| if old == expected { new } else { old })?
            }

            Op::TextureSize | Op::ImageSize => self.size()?,
            Op::TextureWithSampler => self.combine(),
            Op::TextureLevels => self.count(|texels| texels.levels.len() as u32)?,
            Op::TextureSamples | Op::ImageSamples => self.count(|texels| texels.samples)?,
            Op::Sample | Op::SampleCompare => {
                self.with_slopes(1, true, |run, slopes| run.sample(Detail::Implicit(slopes)))?
            }
            Op::SampleBias | Op::SampleCompareBias => {
                self.with_slopes(1, true, |run, slopes| run.sample(Detail::Biased(slopes)))?
            }
            Op::SampleLevel | Op::SampleCompareLevel => self.sample(Detail::Level)?,
            Op::SampleGrad | Op::SampleCompareGrad => self.sample(Detail::Gradients)?,
            Op::TextureQueryLod => self.with_slopes(1, true, Self::query_level)?,
            Op::Gather | Op::GatherCompare => self.gather()?,
            Op::Fetch | Op::FetchSample | Op::FetchBuffer | Op::ImageLoad => self.fetch()?,
            Op::ImageStore => self.store_texel()?,

            Op::Dfdx | Op::DfdxFine => self.derivative(false, |x, _| x)?,
            Op::Dfdy | Op::DfdyFine => self.derivative(false, |_, y| y)?,
            Op::Fwidth | Op::FwidthFine => self.derivative(false, |x, y| x.abs() + y.abs())?,
            Op::DfdxCoarse => self.derivative(true, |x, _| x)?,
            Op::DfdyCoarse => self.derivative(true, |_, y| y)?,
            Op::FwidthCoarse => self.derivative(true, |x, y| x.abs() + y.abs())?,
            // A fragment covers its pixel, which has one sample, at its centre.
            Op::InterpolateAtCentroid | Op::InterpolateAtSample => self.load()?,
            Op::InterpolateAtOffset => self.interpolate()?,

            // Invocations take turns, so memory is always in order.
            Op::MemoryBarrier
            | Op::MemoryBarrierBuffer
            | Op::MemoryBarrierImage
            | Op::MemoryBarrierShared
            | Op::GroupMemoryBarrier => {}
            Op::Barrier | Op::SharedBarrier => self.stop = Some(Stop::Barrier),
            Op::WorkgroupUniformLoad => self.load_between_barriers()?,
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
            | Op::SubgroupXor => self.stop = Some(Stop::Subgroup),
            // Only a device prints.
            Op::DebugPrint => {}
            Op::Discard => self.discard(),
            Op::EmitVertex => self.stop = Some(Stop::EmitVertex),
            Op::EndPrimitive => self.stop = Some(Stop::EndPrimitive),

            Op::Call => self.call(),
            Op::If => self.go_to_block(1 - self.cell(0, 0) as usize),
            Op::Switch => self.switch(),
            Op::Exit | Op::ExitLoop => self.leave(0),
            Op::Continue => self.go_to_block(1),
            Op::BreakIf if self.cell(0, 0) == 1 => self.leave(1),
            Op::Loop | Op::NextIteration | Op::BreakIf => self.start_round(),
            Op::Return => self.finish_call(),
            Op::Unreachable => return Err("this is marked as never reached".into()),
        }
        Ok(())
    }

    fn cells(&mut self, cell: impl Fn(&Self, usize) -> u64) {
        for component in 0..self.step.result.size {
            self.put(component, cell(self, component));
        }
    }

    /// One component of each of the first `N` operands.
    fn across<const N: usize>(&self, component: usize) -> [f64; N] {
        let mut numbers = [0.0; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = self.number(index, component);
        }
        numbers
    }

    pub fn each<const N: usize>(&mut self, function: impl Fn([f64; N]) -> f64) {
        let scalar = self.step.result.ty.scalar().unwrap_or(Scalar::Uint);
        self.cells(|run, at| encode(scalar, function(run.across(at))));
    }

    fn integers<const N: usize>(&mut self, function: fn([i64; N]) -> i64) {
        self.cells(|run, at| (function(run.across(at).map(|number| number as i64)) as u32).into());
    }

    fn singles(&mut self, function: fn(f32) -> f32) {
        self.each(|[a]| function(a as f32).into());
    }

    /// Fails if any component is outside the operation's domain.
    fn refuse<const N: usize>(
        &self,
        is_outside: impl Fn([f64; N]) -> bool,
        what: &str,
    ) -> Defined<()> {
        let mut components = (0..self.operand(0).size).map(|at| self.across(at));
        match components.find(|numbers| is_outside(*numbers)) {
            Some(numbers) => Err(format!("{what} ({})", numbers.map(|n| n.to_string()).join(", "))),
            None => Ok(()),
        }
    }

    fn divide(&mut self, function: fn([i64; 2]) -> i64) -> Defined<()> {
        self.refuse(|[_, divisor]| divisor == 0.0, "this divides an integer by zero")?;
        self.refuse(|both| both == [i32::MIN.into(), -1.0], "this quotient overflows")?;
        self.integers(function);
        Ok(())
    }

    fn shift(&mut self, function: fn([i64; 2]) -> i64) -> Defined<()> {
        self.refuse(|[_, count]| !(0.0..32.0).contains(&count), "this shift is not by 0 to 31")?;
        self.integers(function);
        Ok(())
    }

    fn convert(&mut self, is_float: bool) -> Defined<()> {
        let scalar = self.step.result.ty.scalar().unwrap_or(Scalar::Uint);
        let is_lost =
            |[a]: [f64; 1]| !is_float && decode(scalar, encode(scalar, a)) != libm::trunc(a);
        self.refuse(is_lost, "this float is out of its integer type's range")?;
        self.each(|[a]| a);
        Ok(())
    }

    fn bitcast(&mut self) {
        match self.operand(0).size.cmp(&self.step.result.size) {
            std::cmp::Ordering::Equal => self.extract(0),
            std::cmp::Ordering::Less => {
                self.cells(|run, at| run.cell(0, at / 2) >> (at % 2 * 32) & 0xFFFF_FFFF)
            }
            std::cmp::Ordering::Greater => {
                self.cells(|run, at| run.cell(0, at * 2) | run.cell(0, at * 2 + 1) << 32)
            }
        }
    }

    /// Gives a struct of the low and the high words of 64-bit results.
    fn halves(&mut self, function: fn(i64, i64) -> i64) {
        let size = self.operand(0).size;
        self.cells(|run, at| {
            let [a, b] = run.across(at % size);
            function(a as i64, b as i64) as u64 >> (at / size * 32) & 0xFFFF_FFFF
        });
    }

    fn frexp(&mut self) -> Defined<()> {
        self.refuse(|[a]| !a.is_finite(), "this takes apart a float that is not finite")?;
        let (size, scalar) = (self.operand(0).size, self.scalar(0));
        self.cells(|run, at| match libm::frexp(run.number(0, at % size)) {
            (significand, _) if at < size => encode(scalar, significand),
            (_, exponent) => encode(Scalar::Int, exponent.into()),
        });
        Ok(())
    }

    fn pack(&mut self, encoding: Encoding) {
        let size = self.operand(0).size;
        let width = 32 / size;
        let part = |at| encoding.pack(width as u32, self.number(0, at)) << (at * width);
        self.put(0, (0..size).map(part).sum::<u32>().into());
    }

    fn unpack(&mut self, encoding: Encoding) {
        let (word, width) = (self.cell(0, 0) as u32, 32 / self.step.result.size);
        self.cells(|_, at| {
            encode(Scalar::Float, encoding.unpack(width as u32, word >> (at * width)))
        });
    }

    fn extract(&mut self, offset: usize) {
        let part = Place { at: self.operand(0).at + offset, ..self.step.result };
        self.copy(part, self.step.result.at);
    }

    fn insert(&mut self, offset: usize) {
        self.extract(0);
        self.copy(self.operand(1), self.step.result.at + offset);
    }

    fn derivative(&mut self, is_coarse: bool, combine: fn(f64, f64) -> f64) -> Defined<()> {
        self.with_slopes(0, is_coarse, |run, [x, y]| {
            run.give(&[0, 1, 2, 3].map(|at| combine(x[at], y[at])));
            Ok(())
        })
    }
}
