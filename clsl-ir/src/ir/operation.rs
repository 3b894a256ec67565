//! The queries of the table of operations.

use super::{Effect, Op};
use crate::ir::verify::rule;
use crate::types::Keywords;

impl Op {
    /// Every operation.
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as Keywords>::ALL.iter().copied().filter(|op| *op != Self::Nop)
    }

    /// The operation that has this keyword in the IR's text. `keyword` has no colon.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Self::all().find(|op| op.keyword() == keyword)
    }

    /// Its keyword, without the colon.
    pub fn keyword(self) -> &'static str {
        self.name()
    }

    /// A description of the operation's operands.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn arguments(self) -> &'static str {
        match self {
            Self::Call => "a function and its arguments",
            Self::If => "a `:bool`",
            Self::Switch => "an integer",
            Self::Exit | Self::ExitLoop | Self::Return => {
                "the value that it gives, if there is one"
            }
            Self::BreakIf => "a `:bool`, then the value that it gives, if there is one",
            _ if matches!(self.effect(), Effect::Construct | Effect::Terminator) => "nothing",
            _ => rule(self),
        }
    }

    /// Whether the result's type must be given, because the operands do not determine it.
    pub fn takes_a_type(self) -> bool {
        self.is_typed()
    }

    /// The stages in which the operation may be used.
    pub fn allowed_stages(self) -> clsl_types::Stages {
        self.stages()
    }
}
