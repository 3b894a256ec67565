//! `block`, `return-from` and `return`.
//!
//! A block is lowered to a loop that runs once. If nothing exits from the block, that loop is removed.

use clsl_base::{Fault, Symbol, known, words};
use clsl_ir::ir::Op;

use super::special::Site;
use super::{Meaning, NameKind};
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Expression, Want};
use crate::syntax::{Form, List};

impl Checker<'_> {
    /// Checks `body` in a block. `last` is the form that gives its values.
    pub(super) fn in_block(
        &mut self,
        name: Symbol,
        last: Form,
        want: Want,
        body: &mut dyn FnMut(&mut Self) -> Checked<Expression>,
    ) -> Checked<Expression> {
        let (seen, target) = (self.code.scope.seen(), self.new_target(Op::ExitLoop, want));
        self.code.frame.loops.push(target);
        self.code.scope.bind(NameKind::Block, name, Meaning::Block(target));
        let construct = self.lower.builder.open(Op::Loop, &[]);
        let values = body(self);
        self.code.scope.unwind(seen);
        if self.code.targets[target].arms.is_empty() {
            self.code.frame.loops.pop_if(|innermost| *innermost == target);
            self.lower.builder.function.instructions[construct.index].op = Op::Nop;
            return values;
        }
        let values = self.recover(values);
        self.leave(target, values, last);
        self.end_rounds((construct, target), None, last)
    }

    /// Checks a body inside a block that is named after the current definition.
    pub(in crate::check) fn named_body(
        &mut self,
        body: List,
        last: Form,
        want: Want,
    ) -> Checked<Expression> {
        let name = self.context.name.unwrap_or(known::MAIN);
        self.in_block(name, last, want, &mut |checker| checker.body(body, want))
    }

    /// Removes the innermost block from the stack of loops if nothing has exited from it, so that later exits pass
    /// straight through. Call this once no later form can name the block.
    pub(super) fn dissolve_block(&mut self) {
        let targets = &self.code.targets;
        self.code.frame.loops.pop_if(|block| targets[*block].arms.is_empty());
    }

    pub(super) fn block_name(&self, form: Form) -> Result<Symbol, Fault> {
        self.forms().symbol(form).ok_or_else(|| {
            self.fault(form, format!("`{}` cannot be the name of a block", self.lower.brief(form)))
                .help("write a symbol first, as in `(block search ...)`")
        })
    }

    pub(super) fn block(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([name], body) = self.leading(site)?;
        let last = body.split_last().map_or(site.form, |(_, last)| last);
        self.in_block(self.block_name(name)?, last, want, &mut |checker| checker.body(body, want))
    }

    pub(super) fn return_from(&mut self, site: Site) -> Checked<Expression> {
        let ([name], rest) = self.leading(site)?;
        self.exit_block(self.block_name(name)?, Site { rest, ..site })
    }

    /// Leaves the block `name`, with the optional value in `site`.
    pub(super) fn exit_block(&mut self, name: Symbol, site: Site) -> Checked<Expression> {
        let ([], value) = self.with_optional(site, site.rest)?;
        let Some(Meaning::Block(target)) = self.code.scope.find(NameKind::Block, name) else {
            return Err(self.no_block(name, site.form).into());
        };
        let want = self.code.targets[target].want;
        let values = self.body(value.map_or(List::default(), List::of), want);
        let values = self.recover(values);
        self.leave(target, values, value.unwrap_or(site.form));
        Err(Stop::Silent)
    }

    #[cold]
    fn no_block(&self, name: Symbol, form: Form) -> Fault {
        let around = || {
            let names = self.code.scope.names(NameKind::Block).filter(|name| *name != known::NIL);
            names.map(|name| self.name(name))
        };
        let leave = |name| format!("to leave `{name}`, write `(return-from {name} value)`");
        let general = || "put a `block` around what it is to leave".to_owned();
        if name == known::NIL {
            let mut help = clsl_base::Help::from(around().next().map_or_else(general, leave));
            let head = self
                .forms()
                .call_of(form, known::RETURN)
                .and(self.forms().list(form))
                .and_then(|items| items.get(0));
            if let (Some(head), Some(name)) =
                (head.and_then(|head| self.written().editable(head)), around().next())
            {
                help = help.replacing(head, format!("return-from {name}"));
            }
            return self
                .fault(form, "`return` leaves a `dotimes` or a `loop`, and none is around it")
                .help(help);
        }
        let help = words::suggest(self.name(name), around()).or_else(|| around().next().map(leave));
        self.fault(form, format!("no block or function around this is named `{}`", self.name(name)))
            .help(help.unwrap_or_else(general))
    }
}
