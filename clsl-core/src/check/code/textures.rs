//! Reads textures, and reads and writes storage images.

use clsl_base::{Fault, Id, known};
use clsl_ir::ir::{Op, Role, Value, ValueKind};
use clsl_ir::types::{Dimension, Shape};
use clsl_types::Access;

use super::place::{Place, PlaceKind};
use super::special::Site;
use crate::builtins::TextureFunction;
use crate::check::{Checked, Checker};
use crate::lower::{Argument, Expression, Typed};
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type, TypeKind};

/// A texture or an image, as a function's first argument.
#[derive(Clone, Copy)]
struct Handle {
    pointer: Typed,
    form: Form,
    shape: Shape,
    shadow: bool,
    is_image: bool,
    texel: Type,
}

impl Checker<'_> {
    pub(super) fn texture_function(
        &mut self,
        site: Site,
        function: TextureFunction,
    ) -> Checked<Expression> {
        let ([form], rest) = self.leading(site)?;
        let handle = self.handle(site, form, function)?;
        let value = match function {
            TextureFunction::Sample => self.sample(site, handle, rest)?,
            TextureFunction::Gather => self.gather(site, handle, rest)?,
            TextureFunction::Fetch => self.fetch(site, handle, rest)?,
            TextureFunction::ImageLoad => self.image_access(site, handle, rest, Op::ImageLoad)?,
            TextureFunction::ImageStore => self.image_access(site, handle, rest, Op::ImageStore)?,
            TextureFunction::Texel => return Err(self.only_for_atomics(site.form).into()),
            TextureFunction::Size => self.texture_size(site, handle, rest)?,
            TextureFunction::Levels | TextureFunction::Samples => {
                let [_] = self.operands(site)?;
                let loaded = self.loaded(handle);
                self.count_of(handle, loaded)
            }
            TextureFunction::QueryLod => {
                let ([_, coordinates], rest) = self.leading(site)?;
                let coordinates = self.value_of(
                    coordinates,
                    Type::vector(Scalar::Float, handle.shape.axes()),
                    "the coordinates",
                )?;
                let [sampler] =
                    self.keyword_arguments(rest, [known::KEY_SAMPLER], "`texture-query-lod`")?;
                let loaded = self.sampled(site, handle, sampler)?;
                self.operation(
                    Op::TextureQueryLod,
                    site.row,
                    site.form,
                    Type::VEC2,
                    &[loaded, coordinates],
                )
            }
        };
        Ok(if value.ty == Type::VOID { Expression::NOTHING } else { value.into() })
    }

    fn handle(&mut self, site: Site, form: Form, function: TextureFunction) -> Checked<Handle> {
        use TextureFunction::*;
        let argument = self.single(form)?;
        let pointer = self.lower.typed(argument)?;
        let refuse = |help: &str| {
            self.fault(
                form,
                format!("`{}` cannot take {}", site.row.name, self.lower.spell(pointer.ty)),
            )
            .help(help)
            .into()
        };
        let (shape, shadow, is_image, texel) = match pointer.ty.kind() {
            TypeKind::Texture(texture) => (texture.shape, texture.shadow, false, texture.texel()),
            TypeKind::Image(image) => (image.shape, false, true, image.texel()),
            _ => {
                return Err(refuse(
                    "its first argument is a texture or an image, declared after `&uniform`, as in `(picture :sampler2d)`",
                ));
            }
        };
        Err(refuse(match function {
            Sample | Gather | Fetch | Levels | QueryLod if is_image => {
                "a storage image has no sampler and no levels: read it with `image-load`"
            }
            ImageLoad | ImageStore | Texel if !is_image => {
                "it takes a storage image, such as `:image2d`: read a texture with `sample` or `fetch`"
            }
            Sample | Gather | Levels | QueryLod if !shape.has_levels() => {
                "this kind of texture has no sampler and no levels: read it with `fetch`"
            }
            Gather if !matches!(shape.dimension(), Dimension::Two | Dimension::Cube) => {
                "it takes a texture of two dimensions, or a cube"
            }
            Fetch if shape.is_cube() || shadow => {
                "a cube and a shadow texture are read with `sample`"
            }
            Samples if !shape.is_multisampled() => {
                "only a multisampled texture or image has samples"
            }
            _ => {
                return Ok(Handle {
                    pointer,
                    form,
                    shape,
                    shadow,
                    is_image,
                    texel: Type::plain(texel),
                });
            }
        }))
    }

    fn loaded(&mut self, handle: Handle) -> Typed {
        self.lower.unary(Op::Load, handle.pointer)
    }

    fn sampled(
        &mut self,
        site: Site,
        handle: Handle,
        sampler: Option<Argument>,
    ) -> Result<Typed, Fault> {
        let loaded = self.loaded(handle);
        self.with_sampler(site, loaded, sampler)
    }

    /// How many levels or samples it has.
    fn count_of(&mut self, handle: Handle, loaded: Typed) -> Typed {
        let op = match (handle.shape.is_multisampled(), handle.is_image) {
            (false, _) => Op::TextureLevels,
            (true, false) => Op::TextureSamples,
            (true, true) => Op::ImageSamples,
        };
        self.lower.op(op, Type::INT, [loaded])
    }

    fn floats(&mut self, argument: Argument, count: u32, role: &str) -> Result<Typed, Fault> {
        self.lower.expect(argument, Type::vector(Scalar::Float, count), |_| role.to_owned())
    }

    /// Integers of either kind, as `:int` values.
    pub(super) fn integers(
        &mut self,
        argument: Argument,
        count: u32,
        role: &str,
    ) -> Result<Typed, Fault> {
        let unsigned = Type::vector(Scalar::Uint, count);
        let ty = if argument.ty() == Some(unsigned) {
            unsigned
        } else {
            unsigned.with_scalar(Scalar::Int)
        };
        let typed = self.lower.expect(argument, ty, |_| role.to_owned())?;
        Ok(self.lower.reinterpret(typed, Scalar::Int))
    }

    /// The argument after the handle, and the forms after that.
    fn position(&mut self, site: Site, rest: List) -> Checked<(Argument, List)> {
        let (form, rest) = rest.split_first().ok_or_else(|| self.wrongly_written(site))?;
        Ok((self.single(form)?, rest))
    }

    fn offset(
        &mut self,
        handle: Handle,
        argument: Option<Argument>,
    ) -> Result<Option<Typed>, Fault> {
        let Some(argument) = argument else { return Ok(None) };
        if handle.shape.is_cube() || !handle.shape.has_levels() {
            return Err(self.not_for(handle, argument, ":offset"));
        }
        let offset = self.integers(argument, handle.shape.axes(), "the `:offset`")?;
        for axis in 0..handle.shape.axes() {
            let component = self.lower.component(offset, axis);
            if !matches!(self.lower.known_integer(component), Some(-8..=7)) {
                return Err(self
                    .fault(argument.form, "an `:offset` runs from -8 to 7 texels")
                    .help("add a larger one to the coordinates"));
            }
        }
        Ok(Some(offset))
    }

    #[cold]
    fn not_for(&self, handle: Handle, argument: Argument, key: &str) -> Fault {
        self.fault(
            argument.form,
            format!("{} is read with no `{key}`", self.lower.spell(handle.pointer.ty)),
        )
        .help("remove it")
    }

    /// The depth to compare with, which a shadow texture needs and no other takes.
    fn depth(
        &mut self,
        site: Site,
        handle: Handle,
        compare: Option<Argument>,
    ) -> Result<Option<Typed>, Fault> {
        match (handle.shadow, compare) {
            (true, Some(depth)) => self.floats(depth, 1, "the depth").map(Some),
            (false, None) => Ok(None),
            (true, None) => Err(self
                .fault(site.form, "a shadow texture is read by comparing it with a depth")
                .help("add `:compare depth`")),
            (false, Some(depth)) => Err(self
                .not_for(handle, depth, ":compare")
                .help("declare it as a shadow texture, such as `:sampler2d-shadow`")),
        }
    }

    fn sample(&mut self, site: Site, handle: Handle, rest: List) -> Checked<Typed> {
        let (coordinates, rest) = self.position(site, rest)?;
        let keys = [
            known::KEY_LEVEL,
            known::KEY_BIAS,
            known::KEY_DDX,
            known::KEY_DDY,
            known::KEY_OFFSET,
            known::KEY_COMPARE,
            known::KEY_SAMPLER,
        ];
        let [level, bias, ddx, ddy, offset, compare, sampler] =
            self.keyword_arguments(rest, keys, "`sample`")?;
        let mut operands = vec![
            self.sampled(site, handle, sampler)?,
            self.floats(coordinates, handle.shape.coordinates(), "the coordinates")?,
        ];
        operands.extend(self.depth(site, handle, compare)?);
        let ops = match (level, bias, ddx, ddy) {
            (None, None, None, None) => [Op::Sample, Op::SampleCompare],
            (Some(_), None, None, None) => [Op::SampleLevel, Op::SampleCompareLevel],
            (None, Some(_), None, None) => [Op::SampleBias, Op::SampleCompareBias],
            (None, None, Some(_), Some(_)) => [Op::SampleGrad, Op::SampleCompareGrad],
            _ => {
                return Err(self
                    .fault(site.form, "`sample` chooses its level in one way only")
                    .help("give `:level`, or `:bias`, or both `:ddx` and `:ddy`")
                    .into());
            }
        };
        let axes = handle.shape.axes();
        for (argument, count, role) in [
            (level, 1, "the `:level`"),
            (bias, 1, "the `:bias`"),
            (ddx, axes, "`:ddx`"),
            (ddy, axes, "`:ddy`"),
        ] {
            operands
                .extend(argument.map(|argument| self.floats(argument, count, role)).transpose()?);
        }
        operands.extend(self.offset(handle, offset)?);
        let ty = if handle.shadow { Type::FLOAT } else { handle.texel };
        Ok(self.operation(ops[usize::from(handle.shadow)], site.row, site.form, ty, &operands))
    }

    fn gather(&mut self, site: Site, handle: Handle, rest: List) -> Checked<Typed> {
        let (coordinates, rest) = self.position(site, rest)?;
        let [component, compare, offset, sampler] = self.keyword_arguments(
            rest,
            [known::KEY_COMPONENT, known::KEY_COMPARE, known::KEY_OFFSET, known::KEY_SAMPLER],
            "`gather`",
        )?;
        let mut operands = vec![
            self.sampled(site, handle, sampler)?,
            self.floats(coordinates, handle.shape.coordinates(), "the coordinates")?,
        ];
        operands.push(match (self.depth(site, handle, compare)?, component) {
            (Some(_), Some(component)) => {
                return Err(self.not_for(handle, component, ":component").into());
            }
            (Some(depth), None) => depth,
            (None, None) => self.lower.zero(Type::INT),
            (None, Some(component)) => {
                let typed = self.integers(component, 1, "the `:component`")?;
                if !matches!(self.lower.known_integer(typed), Some(0..=3)) {
                    return Err(self
                        .fault(component.form, "the `:component` must be a constant from 0 to 3")
                        .help("write 0, 1, 2 or 3")
                        .into());
                }
                typed
            }
        });
        operands.extend(self.offset(handle, offset)?);
        Ok(self.operation(
            if handle.shadow { Op::GatherCompare } else { Op::Gather },
            site.row,
            site.form,
            handle.texel,
            &operands,
        ))
    }

    fn size(&mut self, handle: Handle, loaded: Typed, level: Option<Typed>) -> Typed {
        let (op, ty) = (
            if handle.is_image { Op::ImageSize } else { Op::TextureSize },
            Type::vector(Scalar::Int, handle.shape.size_components()),
        );
        match level {
            Some(level) => self.lower.op(op, ty, [loaded, level]),
            None => self.lower.op(op, ty, [loaded]),
        }
    }

    /// Whether a level or a sample is there, unless that is sure or is the user's business.
    fn exists(&mut self, handle: Handle, loaded: Typed, index: Typed) -> Option<Typed> {
        (self.lower.guarded && self.lower.known_integer(index) != Some(0)).then(|| {
            let count = self.count_of(handle, loaded);
            let count = self.lower.reinterpret(count, Scalar::Uint);
            self.lower.is_below(index, count)
        })
    }

    /// The size of a level, which is zero if the level is not there.
    fn guarded_size(&mut self, handle: Handle, loaded: Typed, level: Option<Typed>) -> Typed {
        let Some((level, exists)) =
            level.and_then(|level| Some((level, self.exists(handle, loaded, level)?)))
        else {
            return self.size(handle, loaded, level);
        };
        let first = self.lower.zero(Type::INT);
        let level = self.lower.select(exists, level, first);
        let size = self.size(handle, loaded, Some(level));
        let zero = self.lower.zero(size.ty);
        self.lower.select(exists, size, zero)
    }

    /// The level that is given, or the first; none where there are no levels.
    fn level(&mut self, handle: Handle, level: Option<Argument>) -> Result<Option<Typed>, Fault> {
        match (handle.shape.has_levels() && !handle.is_image, level) {
            (true, Some(level)) => self.integers(level, 1, "the level").map(Some),
            (true, None) => Ok(Some(self.lower.zero(Type::INT))),
            (false, Some(level)) => Err(self.not_for(handle, level, ":level")),
            (false, None) => Ok(None),
        }
    }

    fn sample_index(
        &mut self,
        site: Site,
        handle: Handle,
        sample: Option<Argument>,
    ) -> Result<Option<Typed>, Fault> {
        match (handle.shape.is_multisampled(), sample) {
            (true, Some(sample)) => self.integers(sample, 1, "the `:sample`").map(Some),
            (true, None) => Err(self
                .fault(
                    site.form,
                    format!(
                        "a texel of {} has several samples",
                        self.lower.spell(handle.pointer.ty)
                    ),
                )
                .help("say which, as in `:sample 0`")),
            (false, Some(sample)) => Err(self.not_for(handle, sample, ":sample")),
            (false, None) => Ok(None),
        }
    }

    fn texture_size(&mut self, site: Site, handle: Handle, rest: List) -> Checked<Typed> {
        let level = match self.with_optional(site, rest) {
            Ok(([], level)) => level.map(|level| self.single(level)).transpose()?,
            Err(_) => self.keyword_arguments(rest, [known::KEY_LEVEL], "`texture-size`")?[0],
        };
        let (level, loaded) = (self.level(handle, level)?, self.loaded(handle));
        Ok(self.guarded_size(handle, loaded, level))
    }

    /// Whether the texel, its level and its sample are all there.
    fn has_texel(
        &mut self,
        handle: Handle,
        [loaded, texel]: [Typed; 2],
        level: Option<Typed>,
        sample: Option<Typed>,
    ) -> Option<Typed> {
        let inside = self.lower.guarded.then(|| {
            let mut size = self.guarded_size(handle, loaded, level);
            if handle.shape.is_cube() {
                let layers = if handle.shape.is_array() {
                    self.lower.part(size, 2)
                } else {
                    self.lower.constant(Type::INT, 1)
                };
                let parts = [
                    self.lower.swizzle(size, &[0, 1]),
                    self.lower.against(Op::Multiply, layers, 6),
                ];
                size = self.lower.assemble(texel.ty, &parts);
            }
            let size = self.lower.reinterpret(size, Scalar::Uint);
            self.lower.is_below(texel, size)
        });
        let sampled = sample.and_then(|sample| self.exists(handle, loaded, sample));
        self.lower.both(inside, sampled)
    }

    /// The operation, where the texel is there.
    fn at_texel(
        &mut self,
        handle: Handle,
        (op, ty): (Op, Type),
        operands: &[Typed],
        level: Option<Typed>,
        sample: Option<Typed>,
    ) -> Typed {
        let (guard, values): (_, Vec<_>) = (
            self.has_texel(handle, [operands[0], operands[1]], level, sample),
            operands.iter().map(|operand| operand.value).collect(),
        );
        self.lower.guard(guard, ty, |lower| lower.raw(op, ty, &values).value)
    }

    fn fetch(&mut self, site: Site, handle: Handle, rest: List) -> Checked<Typed> {
        let (texel, rest) = self.position(site, rest)?;
        let [level, sample, offset] = self.keyword_arguments(
            rest,
            [known::KEY_LEVEL, known::KEY_SAMPLE, known::KEY_OFFSET],
            "`fetch`",
        )?;
        let mut texel = self.integers(texel, handle.shape.texel_coordinates(), "the texel")?;
        // Added here, so that the guard tests the texel that is read.
        if let Some(offset) = self.offset(handle, offset)? {
            let parts = [offset, self.lower.zero(Type::INT)];
            let offset = if handle.shape.is_array() {
                self.lower.assemble(texel.ty, &parts)
            } else {
                offset
            };
            texel = self.lower.binary(Op::Add, texel, offset);
        }
        let (level, sample) =
            (self.level(handle, level)?, self.sample_index(site, handle, sample)?);
        let op = match (level, sample) {
            (Some(_), _) => Op::Fetch,
            (None, Some(_)) => Op::FetchSample,
            (None, None) => Op::FetchBuffer,
        };
        let operands: Vec<Typed> =
            [self.loaded(handle), texel].into_iter().chain(level).chain(sample).collect();
        Ok(self.at_texel(handle, (op, handle.texel), &operands, level, sample))
    }

    fn check_access(&self, site: Site, handle: Handle, needed: Access) -> Checked<()> {
        if let ValueKind::Global(global) =
            self.lower.builder.function.pointer_root(handle.pointer.value).kind()
            && let Role::Handle(_, access) = self.lower.module.globals[global].role
            && ![needed, Access::ReadWrite].contains(&access)
        {
            let message = format!(
                "`{}` has `:access :{}`, so `{}` cannot take it",
                self.lower.brief(handle.form),
                access.name(),
                site.row.name
            );
            return Err(self
                .fault(handle.form, message)
                .help("declare it with `:access :read-write`")
                .into());
        }
        Ok(())
    }

    #[cold]
    pub(super) fn only_for_atomics(&self, form: Form) -> Fault {
        self.fault(form, "`image-texel` names a place for an atomic only")
            .help("read a texel with `image-load`, and write it with `image-store`")
    }

    pub(super) fn texel_place(&mut self, site: Site) -> Checked<Id<Place>> {
        let ([form], rest) = self.leading(site)?;
        let handle = self.handle(site, form, TextureFunction::Texel)?;
        if !matches!(handle.pointer.ty.kind(), TypeKind::Image(image) if image.has_atomics()) {
            return Err(self
                .fault(form, "an atomic changes a texel that is one 32-bit integer")
                .help("declare an image of integers, with `:format :r32-uint` or `:r32-sint`")
                .into());
        }
        self.check_access(site, handle, Access::ReadWrite)?;
        let (texel, rest) = self.position(site, rest)?;
        let texel = self.integers(texel, handle.shape.texel_coordinates(), "the texel")?;
        let [sample] = self.keyword_arguments(rest, [known::KEY_SAMPLE], "`image-texel`")?;
        let (sample, loaded) = (self.sample_index(site, handle, sample)?, self.loaded(handle));
        let guard = self.has_texel(handle, [loaded, texel], None, sample);
        let sample = sample.unwrap_or_else(|| self.lower.zero(Type::INT));
        let operands = [handle.pointer, texel, sample].map(|operand| operand.value);
        Ok(self.new_place(handle.texel.component(), PlaceKind::Texel { operands, guard }))
    }

    /// An atomic on any place that can take one.
    pub(super) fn change_atomically(
        &mut self,
        place: Id<Place>,
        op: Op,
        values: &[Value],
    ) -> Typed {
        let Place { ty, kind: PlaceKind::Texel { operands, guard }, .. } = self.code.places[place]
        else {
            return self.through_pointer(place, op, self.place_type(place), values);
        };
        let operands = [&operands, values].concat();
        self.lower.guard(guard, ty, |lower| lower.raw(op.on_texel(), ty, &operands).value)
    }

    fn image_access(&mut self, site: Site, handle: Handle, rest: List, op: Op) -> Checked<Typed> {
        let stores = op == Op::ImageStore;
        self.check_access(site, handle, if stores { Access::Write } else { Access::Read })?;
        let (texel, mut rest) = self.position(site, rest)?;
        let mut operands = vec![
            self.loaded(handle),
            self.integers(texel, handle.shape.texel_coordinates(), "the texel")?,
        ];
        if stores {
            let value;
            (value, rest) = self.position(site, rest)?;
            let value =
                self.lower.expect(value, handle.texel, |_| "the texel's value".to_owned())?;
            operands.push(self.lower.saturate_texel(operands[0].ty, value));
        }
        let [sample] = self.keyword_arguments(rest, [known::KEY_SAMPLE], "this function")?;
        let sample = self.sample_index(site, handle, sample)?;
        operands.extend(sample);
        Ok(self.at_texel(
            handle,
            (op, if stores { Type::VOID } else { handle.texel }),
            &operands,
            None,
            sample,
        ))
    }
}
