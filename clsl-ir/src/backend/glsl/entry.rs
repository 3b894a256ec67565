//! The layout qualifiers that give a stage its options.

use super::Writer;
use crate::ir::{BuiltIn, Depth, Execution, Role, Winding};
use crate::types::Keywords;

impl Writer<'_> {
    pub(super) fn stage_layout(&self) -> String {
        let word = |name: &str| name.replace('-', "_");
        match self.entry.execution {
            Execution::VERTEX if self.module.modes.invariant => "\ninvariant gl_Position;\n".into(),
            Execution::FRAGMENT => self.fragment_layout(),
            // OpenGL has no mesh stage, so such a module has been refused.
            Execution::Plain(_) | Execution::Mesh { .. } => String::new(),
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
            Execution::Workgroups(_, workgroup_size) => {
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
}
