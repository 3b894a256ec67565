//! Operations across a subgroup, by the extension `GL_KHR_shader_subgroup`.

use super::Writer;
use crate::backend::Error;
use crate::backend::text::{Expression, Operand, call, combining_name, unsupported};
use crate::ir::{Op, Sweep};
use crate::types::ScalarSet;

const BASIC: &str = "GL_KHR_shader_subgroup_basic";
const VOTE: &str = "GL_KHR_shader_subgroup_vote";
const BALLOT: &str = "GL_KHR_shader_subgroup_ballot";
const SHUFFLE: &str = "GL_KHR_shader_subgroup_shuffle";
const QUAD: &str = "GL_KHR_shader_subgroup_quad";
const ARITHMETIC: &str = "GL_KHR_shader_subgroup_arithmetic";
const CLUSTERED: &str = "GL_KHR_shader_subgroup_clustered";

pub(super) fn no_matrices() -> Error {
    let message = "GLSL for OpenGL has no cooperative matrices".into();
    unsupported(None, message, "multiply tiles that are in shared variables")
}

impl Writer<'_> {
    /// Requires the subgroup extension, and returns the name `input` of a built-in input.
    pub(super) fn of_subgroup(&mut self, input: &'static str) -> &'static str {
        self.extensions.insert(BASIC);
        input
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn subgroup(&mut self, op: Op, operands: &[Operand]) -> Expression {
        if operands
            .first()
            .is_some_and(|first| first.ty.own_scalars().meets(ScalarSet::INTEGERS_64))
        {
            self.extensions.insert("GL_EXT_shader_subgroup_extended_types_int64");
        }
        let (extension, name) = match op {
            Op::SubgroupBarrier | Op::SubgroupSharedBarrier => {
                self.extensions.insert(BASIC);
                return Expression::tight("subgroupBarrier();".into());
            }
            Op::QuadSwap => {
                self.extensions.insert(QUAD);
                let direction = ["Horizontal", "Vertical", "Diagonal"][operands[1].value.index()];
                return call(&format!("subgroupQuadSwap{direction}"), &operands[..1]);
            }
            Op::SubgroupElect => (BASIC, "subgroupElect"),
            Op::SubgroupAll => (VOTE, "subgroupAll"),
            Op::SubgroupAny => (VOTE, "subgroupAny"),
            Op::SubgroupBallot => (BALLOT, "subgroupBallot"),
            Op::SubgroupFirst => (BALLOT, "subgroupBroadcastFirst"),
            Op::SubgroupBroadcast if operands[1].value.as_constant().is_some() => {
                (BALLOT, "subgroupBroadcast")
            }
            Op::SubgroupBroadcast | Op::SubgroupShuffle => (SHUFFLE, "subgroupShuffle"),
            Op::SubgroupShuffleXor => (SHUFFLE, "subgroupShuffleXor"),
            Op::QuadBroadcast => (QUAD, "subgroupQuadBroadcast"),
            _ => return self.combine(op, operands),
        };
        self.extensions.insert(extension);
        call(name, operands)
    }

    fn combine(&mut self, op: Op, operands: &[Operand]) -> Expression {
        let name = combining_name(op);
        if let Some(cluster) = operands.get(2) {
            self.extensions.insert(CLUSTERED);
            let (value, size) = (operands[0].bare(), cluster.value.index());
            return Expression::tight(format!("subgroupClustered{name}({value}, {size}u)"));
        }
        self.extensions.insert(ARITHMETIC);
        let sweep = match Sweep::ALL[operands[1].value.index()] {
            Sweep::Reduce => "",
            Sweep::Inclusive => "Inclusive",
            Sweep::Exclusive => "Exclusive",
        };
        call(&format!("subgroup{sweep}{name}"), &operands[..1])
    }
}
