//! Drops what a module prints, unless the option `debug` asks for it.

use clsl_base::Id;

use crate::ir::rewrite::{NO_VALUE, rewrite};
use crate::ir::{Module, Op};

pub fn remove(module: &mut Module) {
    for id in (0..module.functions.len()).map(Id::new) {
        rewrite(module, id, &mut |rewriter, old| {
            if old.instruction.op == Op::DebugPrint { NO_VALUE } else { rewriter.keep(old) }
        });
    }
}
