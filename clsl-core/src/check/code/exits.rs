//! Exits from loops and functions.
//!
//! The IR can exit only the innermost loop. An exit that goes further, such as one out of a local function, stores
//! its values and sets a flag. After each loop or call that it leaves, the code tests the flag and exits again.

use clsl_base::Id;
use clsl_ir::ir::{Local, Op, Value};

use super::frame::FrameId;
use crate::check::Checker;
use crate::lower::{Absence, Argument, Arm, Expression, Given, Single, Typed, Want};
use crate::syntax::Form;
use crate::types::Type;

/// A loop or a function that an exit can leave.
pub(in crate::check) struct Target {
    frame: FrameId,
    /// `ExitLoop` or `Return`.
    op: Op,
    pub want: Want,
    pub arms: Vec<Arm>,
    /// The exits that pass through this target on their way to an outer one.
    pub passing: Vec<Id<FarExit>>,
}

#[derive(Clone)]
pub(in crate::check) struct FarExit {
    target: Id<Target>,
    /// The flag that says that the exit was taken. It is a local of the target's function, as is
    /// each value that is not a literal.
    flag: Value,
    values: Vec<Argument>,
    given: Expression,
    form: Form,
}

impl Checker<'_> {
    pub(super) fn new_target(&mut self, op: Op, want: Want) -> Id<Target> {
        self.code.targets.push(Target {
            frame: self.code.frame.id,
            op,
            want,
            arms: Vec::new(),
            passing: Vec::new(),
        })
    }

    fn is_near(&self, id: Id<Target>) -> bool {
        let (target, frame) = (&self.code.targets[id], &self.code.frame);
        target.frame == frame.id && (target.op == Op::Return || frame.loops.last() == Some(&id))
    }

    fn exit_near(&mut self, target: Id<Target>, given: Given) {
        let arm = self.lower.exit(self.code.targets[target].op, given);
        self.code.targets[target].arms.extend(arm);
    }

    /// Leaves `target` with the values of `form`. `given` is `None` if that form had an error.
    pub(super) fn leave(&mut self, target: Id<Target>, given: Option<Expression>, form: Form) {
        match given {
            _ if !self.lower.builder.is_reachable() => {}
            None if self.is_near(target) => self.exit_near(target, Given::Failed),
            None => _ = self.lower.statement(Op::Unreachable, &[]),
            Some(given) if self.is_near(target) => {
                self.exit_near(target, Given::Values(given, form))
            }
            Some(given) => self.leave_far(target, given, form),
        }
    }

    fn leave_far(&mut self, target: Id<Target>, given: Expression, form: Form) {
        let Target { frame, want, .. } = self.code.targets[target];
        let mut values = self.lower.each_value(given, form);
        values.truncate(want.limit());
        for value in &mut values {
            if let Single::Value(typed) = &mut value.single {
                let storable = self.lower.storable(*typed, value.form);
                self.recover(storable);
                typed.value = self.store_in(frame, *typed);
            }
        }
        let raised = self.lower.truth(true);
        let flag = self.store_in(frame, raised);
        let exit = self.code.far_exits.push(FarExit { target, flag, values, given, form });
        self.pass_on(exit);
    }

    /// Stores a value in a new local of the function `frame`, which starts at zero.
    fn store_in(&mut self, frame: FrameId, typed: Typed) -> Value {
        let initial = Some(self.lower.module.constants.zero(typed.ty.ir()));
        let local = self.builder_of(frame).local(Local { name: None, ty: typed.ty.ir(), initial });
        let pointer = self.import(frame, local);
        self.lower.statement(Op::Store, &[pointer, typed.value]);
        local
    }

    fn pass_on(&mut self, exit: Id<FarExit>) {
        let Some(level) = self.code.frame.loops.last().copied().or(self.code.frame.target) else {
            self.lower.statement(Op::Unreachable, &[]);
            return;
        };
        self.exit_near(level, Given::Anything);
        let passing = &mut self.code.targets[level].passing;
        if !passing.contains(&exit) {
            passing.push(exit);
        }
    }

    /// Continues the exits that may have left the preceding loop or call, by testing their flags.
    pub(super) fn resume_exits(&mut self, exits: &[Id<FarExit>]) {
        for &id in exits {
            let FarExit { target, flag, mut values, given, form } = self.code.far_exits[id].clone();
            let flag = self.import(self.code.targets[target].frame, flag);
            let raised = self.lower.builder.push(Op::Load, Type::BOOL.ir(), &[flag]);
            let construct = self.lower.builder.open(Op::If, &[raised]);
            if self.is_near(target) {
                let lowered = self.lower.truth(false);
                self.lower.statement(Op::Store, &[flag, lowered.value]);
                for value in &mut values {
                    if let Single::Value(typed) = &mut value.single {
                        *typed = self.lower.raw(Op::Load, typed.ty, &[typed.value]);
                    }
                }
                let given = match given {
                    Expression::Nothing(_) => given,
                    Expression::Several(_) if !values.is_empty() => {
                        self.lower.keep(&values, given.history())
                    }
                    // No value was wanted, but an error about a `when` around the target may have
                    // to mention the lost values.
                    Expression::Several(_) => {
                        Expression::Nothing(Absence::Plain.losing(given.lost(0)))
                    }
                    _ => self.lower.values(&values),
                };
                self.exit_near(target, Given::Values(given, form));
            } else {
                self.pass_on(id);
            }
            self.lower.builder.next_block(construct);
            self.lower.statement(Op::Exit, &[]);
            self.lower.close(construct, Type::VOID, true);
        }
    }
}
