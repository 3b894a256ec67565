//! Reads the IR's external form, which `docs/ir.md` specifies. It is written as Lisp forms.

mod declarations;
mod read;
mod statements;

use clsl_ir::ir::text::VERSION;

pub(super) use self::read::{read, read_type};
