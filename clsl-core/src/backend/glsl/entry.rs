//! The stage's options, and what runs before and after its entry point.

use super::Writer;
use super::globals::DISCARDED;
use crate::backend::text::Printed;
use crate::ir::{BuiltIn, Depth, Execution, Role, Winding};
use crate::types::{Keywords, Type};

impl Writer<'_> {
    pub(super) fn stage_layout(&self) -> String {
        let word = |name: &str| name.replace('-', "_");
        match self.entry.execution {
            Execution::Vertex if self.module.modes.invariant => "\ninvariant gl_Position;\n".into(),
            Execution::Vertex => String::new(),
            Execution::Fragment => self.fragment_layout(),
            Execution::TessellationControl { output_vertices } => {
                format!("\nlayout(vertices = {output_vertices}) out;\n")
            }
            Execution::TessellationEvaluation { domain, spacing, winding, point_mode } => {
                // OpenGL's domain has its origin at the lower left, and Vulkan's at the upper left.
                let winding = if winding == Winding::Clockwise { "ccw" } else { "cw" };
                let points = if point_mode { ", point_mode" } else { "" };
                format!(
                    "\nlayout({}, {}_spacing, {winding}{points}) in;\n",
                    domain.name(),
                    word(spacing.name())
                )
            }
            Execution::Geometry { input, output, max_vertices, invocations } => format!(
                "\nlayout({}, invocations = {invocations}) in;\nlayout({}, max_vertices = {max_vertices}) out;\n",
                word(input.name()),
                word(output.name())
            ),
            Execution::Compute { workgroup_size } => {
                let [x, y, z] = [0, 1, 2].map(|axis| {
                    match self.entry.specialized_size[axis]
                        .map(|global| self.module.globals[global].role)
                    {
                        Some(Role::Specialization { id, .. }) => {
                            format!("CLSL_SPECIALIZATION_{id}")
                        }
                        _ => workgroup_size[axis].to_string(),
                    }
                });
                format!(
                    "\nlayout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;\n"
                )
            }
        }
    }

    fn fragment_layout(&self) -> String {
        let (modes, mut globals) = (self.module.modes, self.module.globals.iter());
        let mut text = String::new();
        if modes.early_tests {
            text += "\nlayout(early_fragment_tests) in;\n";
        }
        if modes.depth != Depth::Any
            && globals.any(|(_, global)| global.built_in() == Some(BuiltIn::FragmentDepth))
        {
            text += &format!("\nlayout(depth_{}) out float gl_FragDepth;\n", modes.depth.name());
        }
        text
    }

    /// The statements before the entry point and after it, if there are any.
    pub(super) fn wrapper(&mut self) -> Printed<Option<(String, String)>> {
        let mut before = String::new();
        for (id, global) in self
            .module
            .globals
            .iter()
            .filter(|(_, global)| global.role == Role::Workgroup { zeroed: true })
        {
            let place = self.globals[id.index()].clone();
            before += &match self.module.types.as_array(global.ty) {
                Some(array) => format!(
                    "    for (uint clsl_at = gl_LocalInvocationIndex; clsl_at < {}u;\n         \
                     clsl_at += gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z) {}\n",
                    array.length.unwrap_or(0),
                    self.clear(&format!("{place}[clsl_at]"), array.element, 0)?
                ),
                None => format!(
                    "    if (gl_LocalInvocationIndex == 0u) {}\n",
                    self.clear(&place, global.ty, 0)?
                ),
            };
        }
        if !before.is_empty() {
            before += "    barrier();\n";
        }
        let mut after: String = self.handover.lines().map(|line| format!("    {line}\n")).collect();
        if self.discards {
            after += &format!("    if ({DISCARDED}) discard;\n");
        }
        Ok((!before.is_empty() || !after.is_empty()).then_some((before, after)))
    }

    /// The statement that zeroes a place, with no copy of an array.
    fn clear(&mut self, place: &str, ty: Type, depth: u32) -> Printed {
        let Some(array) = self.module.types.as_array(ty) else {
            return Ok(format!("{place} = {};", self.spell_zero(ty)?));
        };
        let (at, length) = (format!("clsl_at{depth}"), array.length.unwrap_or(0));
        let inner = self.clear(&format!("{place}[{at}]"), array.element, depth + 1)?;
        Ok(format!("for (int {at} = 0; {at} < {length}; {at}++) {inner}"))
    }
}
