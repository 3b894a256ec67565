//! A shader's stage, with its options.

use clsl_base::{Fault, known};
use clsl_ir::ir::{Domain, Execution, InputPrimitive, LARGEST_SUBGROUP, Modes, Spacing, Winding};
use clsl_types::Stage;

use crate::check::{Checked, Checker};
use crate::syntax::{Form, List};

/// The sizes of a patch that every Vulkan device supports.
const PATCH: std::ops::RangeInclusive<u32> = 1..=32;

impl Checker<'_> {
    /// Checks a stage, written `:stage` or `(:stage option value ...)`. Also returns how many input
    /// vertices it takes.
    pub(super) fn stage(
        &mut self,
        form: Form,
        modes: &mut Modes,
    ) -> Checked<(Execution, Option<u32>)> {
        let (keyword, options) =
            self.forms().list(form).and_then(List::split_first).unwrap_or((form, List::default()));
        let stage: Stage = self.keyword(keyword, "a stage")?;
        match stage {
            Stage::Vertex => {
                let [invariant] = self.options(options, [known::KEY_INVARIANT], "this stage")?;
                modes.invariant = self.switch_option(invariant, ":invariant")?;
                Ok((Execution::VERTEX, None))
            }
            Stage::Fragment => {
                let keys = [known::KEY_EARLY_TESTS, known::KEY_DEPTH, known::KEY_DUAL_SOURCE];
                let [early, depth, dual] = self.options(options, keys, "this stage")?;
                modes.dual_source = self.switch_option(dual, ":dual-source")?;
                modes.early_tests = self.switch_option(early, ":early-tests")?;
                modes.depth =
                    self.optional_keyword(depth, "a way for a depth to move")?.unwrap_or_default();
                Ok((Execution::FRAGMENT, None))
            }
            Stage::Compute => Ok((self.compute_stage(form, options, modes)?, None)),
            Stage::TessellationControl => self.control_stage(form, options),
            Stage::TessellationEvaluation => self.evaluation_stage(form, options),
            Stage::Geometry => self.geometry_stage(form, options),
            Stage::Mesh => Ok((self.mesh_stage(form, options)?, None)),
            _ if stage.facts().has_workgroup => {
                let [size] = self.options(
                    options,
                    [known::KEY_WORKGROUP_SIZE],
                    &format!("a {stage} shader"),
                )?;
                let size =
                    self.workgroup_axes(size, form, &format!("(:{stage} :workgroup-size (32))"))?;
                Ok((Execution::Workgroups(stage, size), None))
            }
            _ => {
                self.options(options, [], "this stage")?;
                Ok((Execution::Plain(stage), None))
            }
        }
    }

    pub(super) fn required(
        &self,
        option: Option<Form>,
        stage: Form,
        key: &str,
        example: &str,
    ) -> Result<Form, Fault> {
        option.ok_or_else(|| {
            self.fault(stage, format!("this stage needs `{key}`"))
                .help(format!("write it as in `{example}`"))
        })
    }

    fn compute_stage(
        &mut self,
        form: Form,
        options: List,
        modes: &mut Modes,
    ) -> Checked<Execution> {
        let keys = [known::KEY_WORKGROUP_SIZE, known::KEY_SUBGROUP_SIZE];
        let [size, subgroup] = self.options(options, keys, "a compute shader")?;
        let workgroup_size = self.workgroup_axes(size, form, "(:compute :workgroup-size (64))")?;
        if let Some(form) = subgroup {
            modes.subgroup_size = Some(self.subgroup_size(form, workgroup_size[0])?);
        }
        Ok(Execution::Workgroups(Stage::Compute, workgroup_size))
    }

    /// Checks the counts after `:workgroup-size`, an option that `stage` must have. `example` is for the help.
    pub(super) fn workgroup_axes(
        &mut self,
        size: Option<Form>,
        stage: Form,
        example: &str,
    ) -> Checked<[u32; 3]> {
        let size = self.required(size, stage, ":workgroup-size", example)?;
        let Some(axes) = self.forms().list(size).filter(|axes| (1..=3).contains(&axes.len()))
        else {
            return Err(self.malformed(size, "a workgroup's size", "(x [y [z]])").into());
        };
        let mut workgroup_size = [1; 3];
        for (index, axis) in axes.iter().enumerate() {
            let what = "a workgroup's size on one axis";
            let specialized = self.specialized_count(axis, 1024, what)?;
            self.context.specialized_size[index] = specialized.map(|(uniform, _)| uniform);
            workgroup_size[index] = match specialized {
                Some((_, default)) => default,
                None => self.written_count(axis, 1..=1024, what)?,
            };
        }
        Ok(workgroup_size)
    }

    /// Checks a `:subgroup-size`. `width` is the workgroup's size along x.
    fn subgroup_size(&mut self, form: Form, width: u32) -> Checked<u32> {
        let size = self.written_count(form, 1..=LARGEST_SUBGROUP, "a subgroup's size")?;
        let (message, help) = if !size.is_power_of_two() {
            ("a subgroup's size must be a power of two".to_owned(), "most GPUs have 32".to_owned())
        } else if !width.is_multiple_of(size) {
            (
                format!("full subgroups of {size} cannot make up a workgroup whose x is {width}"),
                format!("make x a multiple of {size}, such as {}", width.next_multiple_of(size)),
            )
        } else {
            return Ok(size);
        };
        Err(self.fault(form, message).help(help).into())
    }

    fn control_stage(&mut self, form: Form, options: List) -> Checked<(Execution, Option<u32>)> {
        let example = "(:tessellation-control :patch-size 3 :vertices 3)";
        let [size, vertices] = self.options(
            options,
            [known::KEY_PATCH_SIZE, known::KEY_VERTICES],
            "a tessellation control shader",
        )?;
        let size = self.written_count(
            self.required(size, form, ":patch-size", example)?,
            PATCH,
            "`:patch-size`",
        )?;
        let output_vertices = self.written_count(
            self.required(vertices, form, ":vertices", example)?,
            PATCH,
            "`:vertices`",
        )?;
        Ok((Execution::TessellationControl { output_vertices }, Some(size)))
    }

    fn evaluation_stage(&mut self, form: Form, options: List) -> Checked<(Execution, Option<u32>)> {
        let keys = [
            known::KEY_PATCH_SIZE,
            known::KEY_DOMAIN,
            known::KEY_SPACING,
            known::KEY_WINDING,
            known::KEY_POINT_MODE,
        ];
        let [size, domain, spacing, winding, points] =
            self.options(options, keys, "a tessellation evaluation shader")?;
        let size =
            self.required(size, form, ":patch-size", "(:tessellation-evaluation :patch-size 3)")?;
        let point_mode = self.switch_option(points, ":point-mode")?;
        let execution = Execution::TessellationEvaluation {
            domain: self.optional_keyword(domain, "a domain")?.unwrap_or(Domain::Triangles),
            spacing: self.optional_keyword(spacing, "a spacing")?.unwrap_or(Spacing::Equal),
            winding: self
                .optional_keyword(winding, "a winding")?
                .unwrap_or(Winding::CounterClockwise),
            point_mode,
        };
        Ok((execution, Some(self.written_count(size, PATCH, "`:patch-size`")?)))
    }

    fn geometry_stage(&mut self, form: Form, options: List) -> Checked<(Execution, Option<u32>)> {
        let example = "(:geometry :input :triangles :output :triangle-strip :max-vertices 3)";
        let keys =
            [known::KEY_INPUT, known::KEY_OUTPUT, known::KEY_MAX_VERTICES, known::KEY_INVOCATIONS];
        let [input, output, most, invocations] =
            self.options(options, keys, "a geometry shader")?;
        let input: InputPrimitive = self.keyword(
            self.required(input, form, ":input", example)?,
            "a primitive that it can take",
        )?;
        let output = self.keyword(
            self.required(output, form, ":output", example)?,
            "a primitive that it can make",
        )?;
        let max_vertices = self.written_count(
            self.required(most, form, ":max-vertices", example)?,
            1..=1024,
            "`:max-vertices`",
        )?;
        let invocations = invocations
            .map_or(Ok(1), |count| self.written_count(count, 1..=32, "`:invocations`"))?;
        Ok((
            Execution::Geometry { input, output, max_vertices, invocations },
            Some(input.vertices()),
        ))
    }
}
