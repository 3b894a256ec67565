//! Ray queries, by wgpu's own extension of WGSL.

use clsl_types::Feature;

use super::Writer;
use crate::backend::text::{Expression, Operand};
use crate::ir::Op;
use crate::ir::rays::HitField;
use crate::types::Keywords;

impl Writer<'_> {
    pub(super) fn scene_type(&mut self) -> String {
        // The extension for ray pipelines also provides this type, and some devices support only that extension.
        if !self.entry.execution.stage().facts().is_of_rays {
            self.enable_queries();
        }
        "acceleration_structure".into()
    }

    fn enable_queries(&mut self) {
        self.need(Feature::RayQueries);
        self.program.directives.insert("enable wgpu_ray_query");
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn ray_query(&mut self, op: Op, operands: &[Operand]) -> Expression {
        let query = format!("clsl_query_{}", operands[0].value.index());
        let given = |at: usize| operands[at].bare();
        Expression::tight(match op {
            Op::RayQueryStart => {
                self.enable_queries();
                let ray = [2, 3, 5, 7, 4, 6].map(given).join(", ");
                format!(
                    "var {query}: ray_query; rayQueryInitialize(&{query}, {}, RayDesc({ray}));",
                    given(1)
                )
            }
            Op::RayQueryProceed => format!("rayQueryProceed(&{query})"),
            Op::RayQueryConfirm => format!("rayQueryConfirmIntersection(&{query});"),
            Op::RayQueryGenerate => {
                format!("rayQueryGenerateIntersection(&{query}, {});", given(1))
            }
            _ => {
                let which = if op == Op::RayQueryNearest { "Committed" } else { "Candidate" };
                let field = member(HitField::ALL[operands[1].value.index()]);
                return Expression::loose(format!(
                    "rayQueryGet{which}Intersection(&{query}).{field}"
                ));
            }
        })
    }
}

/// The text that follows a `RayIntersection` and a dot, to compute `field`.
fn member(field: HitField) -> &'static str {
    match field {
        HitField::Found => "kind != RAY_QUERY_INTERSECTION_NONE",
        HitField::Triangle => "kind == RAY_QUERY_INTERSECTION_TRIANGLE",
        HitField::Distance => "t",
        HitField::Barycentrics => "barycentrics",
        HitField::Primitive => "primitive_index",
        HitField::Geometry => "geometry_index",
        HitField::Instance => "instance_index",
        HitField::CustomIndex => "instance_custom_data",
        HitField::FrontFacing => "front_face",
        HitField::ObjectToWorld => "object_to_world",
    }
}
