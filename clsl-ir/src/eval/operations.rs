//! The operations that do more than compute component by component, or copy cells.

use super::Defined;
use super::cell::Encoding;
use super::invocation::Running;
use super::prepare::Cells;
use crate::ir::Op;
use crate::types::Scalar;

impl Running<'_, '_, '_> {
    pub fn operate(&mut self) -> Defined<()> {
        match self.step.op {
            Op::Nop => {}
            Op::MatrixTimesVector | Op::MatrixTimesMatrix => {
                self.product(self.operand(0).ty.rows())
            }
            Op::VectorTimesMatrix | Op::Dot => self.product(1),
            Op::OuterProduct => self.product(self.step.result.ty.rows()),
            Op::Transpose => self.transpose(),
            Op::Determinant => self.determinant(),
            Op::Inverse => self.inverse(),
            Op::Mix => self.mix(),
            Op::Smoothstep => self.smoothstep(),
            Op::Norm => self.norm(),
            Op::Distance => self.distance(),
            Op::Normalize => self.normalize(),
            Op::Reflect => self.reflect(),
            Op::FaceForward => self.face_forward(),
            Op::Cross => self.cross(),
            Op::Refract => self.refract(),

            Op::All => self.put(0, (!self.lane.cells[self.operand(0).range()].contains(&0)).into()),
            Op::Any => self.put(0, self.lane.cells[self.operand(0).range()].contains(&1).into()),
            Op::Select => {
                self.charge(self.step.result.size);
                self.cells(|run, at| run.cell(2 - run.cell(0, at) as usize, at));
            }

            Op::AddCarry => self.halves(|a, b, _| a + b),
            Op::SubtractBorrow => self.halves(|a, b, width| (a - b) & ((2 << width) - 1)),
            Op::MultiplyExtended => self.halves(|a, b, _| a.wrapping_mul(b)),
            Op::Frexp => self.frexp()?,

            Op::PackUnorm4x8 | Op::PackUnorm2x16 => self.pack(Encoding::Unorm),
            Op::PackSnorm4x8 | Op::PackSnorm2x16 => self.pack(Encoding::Snorm),
            Op::PackHalf2x16 => self.pack(Encoding::Float),
            Op::UnpackUnorm4x8 | Op::UnpackUnorm2x16 => self.unpack(Encoding::Unorm),
            Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16 => self.unpack(Encoding::Snorm),
            Op::UnpackHalf2x16 => self.unpack(Encoding::Float),

            Op::ExtractDynamic => self.extract(self.index(1, self.operand(0).size)?),
            Op::InsertDynamic => self.insert(self.index(2, self.operand(0).size)?),
            Op::Bitcast => self.bitcast(),

            Op::Access => self.put(0, self.follow(self.cell(0, 0), 1)?),
            Op::Load => self.load()?,
            Op::Store => self.store(),

            Op::Call => self.call(),
            Op::SameAddress => self.put(0, (self.cell(0, 0) == self.cell(1, 0)).into()),
            Op::IsReachable => self.put(0, (self.cell(0, 0) != 0).into()),
            Op::If => self.go_to_block(1 - self.cell(0, 0) as usize),
            Op::Switch => self.switch(),
            Op::Exit | Op::ExitLoop => self.leave(0),
            Op::Continue => self.go_to_block(1),
            Op::BreakIf if self.cell(0, 0) == 1 => self.leave(1),
            Op::Loop | Op::NextIteration | Op::BreakIf => self.start_round(),
            Op::Return => self.finish_call(),
            Op::Unreachable => return Err("this is marked as never reached".into()),
            #[cfg(feature = "eval")]
            _ => self.operate_in_stage()?,
            #[cfg(not(feature = "eval"))]
            _ => return Err("this runs only as part of its stage".into()),
        }
        Ok(())
    }

    /// The operations that need resources, or other invocations.
    #[cfg(feature = "eval")]
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn operate_in_stage(&mut self) -> Defined<()> {
        use super::invocation::Stop;
        use super::textures::Detail;

        match self.step.op {
            Op::ArrayLength => self.array_length()?,
            Op::OffsetAddress => self.offset_address(),
            Op::AtAddress => self.at_address(crate::types::Layout::Std430)?,
            Op::AtScalarAddress => self.at_address(crate::types::Layout::Scalar)?,
            op if op.is_atomic() => self.atomic()?,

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
            Op::SubpassLoad => self.subpass_load()?,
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
            | Op::SubgroupShuffleXor
            | Op::QuadSwap
            | Op::QuadBroadcast
            | Op::SubgroupBarrier
            | Op::SubgroupSharedBarrier
            | Op::CooperativeLoad
            | Op::CooperativeStore
            | Op::CooperativeMultiplyAdd
            | Op::SubgroupXor => self.stop = Some(Stop::Subgroup),
            Op::RayQueryStart
            | Op::RayQueryProceed
            | Op::RayQueryConfirm
            | Op::RayQueryGenerate
            | Op::RayQueryCandidate
            | Op::RayQueryNearest => self.ray_query()?,
            // Only a device prints.
            Op::DebugPrint => {}
            Op::Discard => self.discard(),
            Op::EmitVertex => self.stop = Some(Stop::EmitVertex),
            Op::EndPrimitive => self.stop = Some(Stop::EndPrimitive),
            Op::LaunchMeshes | Op::SetMeshSize => self.stop = Some(Stop::Mesh),

            // The remaining operations are run by other kinds of `Action`.
            op => return Err(format!("the evaluator cannot run `{op:?}` of these operands")),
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
        self.cells(|run, at| scalar.round(function(run.across(at))));
    }

    /// Casts between types of different widths. The narrower components are the parts of a wider one, low bits first.
    fn bitcast(&mut self) {
        let Some(to) = self.step.result.ty.scalar() else { return };
        let (from_width, to_width) = (self.scalar(0).width() as usize, to.width() as usize);
        self.cells(|run, at| {
            let (first, end) = (at * to_width, (at + 1) * to_width);
            let parts = first / from_width..end.div_ceil(from_width);
            let bits = parts.map(|part| {
                run.cell(0, part) >> (first % from_width)
                    << (part * from_width).saturating_sub(first)
            });
            to.wrap(bits.sum::<u64>().into())
        });
    }

    /// Gives a struct of the low and the high halves of results that are twice as wide as the operands.
    fn halves(&mut self, function: fn(i128, i128, u32) -> i128) {
        let (size, scalar) = (self.operand(0).size, self.scalar(0));
        self.cells(|run, at| {
            let [a, b] = [0, 1].map(|operand| scalar.integer(run.cell(operand, at % size)));
            scalar.wrap(function(a, b, scalar.width()) >> (at / size * scalar.width() as usize))
        });
    }

    fn frexp(&mut self) -> Defined<()> {
        let (size, scalar) = (self.operand(0).size, self.scalar(0));
        if let Some(number) = (0..size).map(|at| self.number(0, at)).find(|one| !one.is_finite()) {
            return Err(format!("this takes apart a float that is not finite ({number})"));
        }
        self.cells(|run, at| match libm::frexp(run.number(0, at % size)) {
            (significand, _) if at < size => scalar.round(significand),
            (_, exponent) => Scalar::Int.wrap(exponent.into()),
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
            Scalar::Float.round(encoding.unpack(width as u32, word >> (at * width)))
        });
    }

    fn extract(&mut self, offset: usize) {
        let part = Cells { at: self.operand(0).at + offset, ..self.step.result };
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
