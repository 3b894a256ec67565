//! Breaks each rule, and reads the message.

use clsl_types::Access;

use super::verify;
use crate::ir::sketch::{COMPUTE, Sketch};
use crate::ir::{BuiltIn, Execution, Interface, Op, Parameter, Role, Slot, Value};
use crate::types::{Image, ImageFormat, SampleKind, Scalar, Shape, Space, Type};

#[track_caller]
fn refuses_in<T>(execution: Execution, expected: &str, write: impl FnOnce(&mut Sketch) -> T) {
    let mut sketch = Sketch::new();
    write(&mut sketch);
    let message = verify(&sketch.finish(execution)).unwrap_err().to_string();
    assert!(message.ends_with(expected), "{message}");
}

#[track_caller]
fn refuses<T>(expected: &str, write: impl FnOnce(&mut Sketch) -> T) {
    refuses_in(COMPUTE, expected, write);
}

/// Writes statements with no types, where each `If` and `BreakIf` has a condition.
fn skeleton(ops: &'static [Op]) -> impl FnOnce(&mut Sketch) {
    move |s| {
        let condition = [s.constant(Type::BOOL, 1)];
        for &op in ops {
            s.statement(op, if matches!(op, Op::If | Op::BreakIf) { &condition } else { &[] });
        }
    }
}

#[test]
fn operands_have_their_operations_types() {
    refuses(
        "in `main`, at %0 (:add constant-0 constant-1): it takes two numbers of one type, but has (:int :float) and the type :int",
        |s| {
            let operands = [s.constant(Type::INT, 1), s.constant(Type::FLOAT, 0)];
            s.add(Op::Add, Type::INT, &operands)
        },
    );
    refuses("it gives :bool, but its type is :int", |s| {
        let one = s.constant(Type::INT, 1);
        s.add(Op::Less, Type::INT, &[one, one])
    });
    refuses("an operand does not exist", |s| s.add(Op::Load, Type::INT, &[Value::local(0)]));
    refuses("a compute stage has no `:discard`", skeleton(&[Op::Discard]));
    refuses("constant-0 does not hold a :bool", |s| {
        let two = s.constant(Type::BOOL, 2);
        s.add(Op::Not, Type::BOOL, &[two])
    });
}

#[test]
fn blocks_are_whole_and_terminators_stand_where_they_may() {
    use Op::{Barrier, BreakIf, Continue, Exit, ExitLoop, If, Loop, NextIteration, Return};
    let cases: [(&str, &[Op]); 8] = [
        ("its last block needs a terminator", &[If]),
        ("nothing may follow the function's terminator", &[Return]),
        ("it must end a block of an `:if` or a `:switch`", &[If, Loop, Exit]),
        ("it must be in a loop's body", &[ExitLoop]),
        ("it must be in a loop's body", &[Loop, Loop, ExitLoop, If, Continue]),
        ("it must end a loop's continuing block", &[Loop, Continue, If, BreakIf]),
        ("it must not be inside a continuing block", &[Loop, Continue, Loop, Return]),
        (
            "only `:unreachable` may follow a construct that no exit leaves",
            &[Loop, Continue, NextIteration, Barrier],
        ),
    ];
    for (message, ops) in cases {
        refuses(message, skeleton(ops));
    }
    refuses("it takes (:int), but has ()", |s| {
        s.add(Loop, Type::INT, &[]);
        s.statement(ExitLoop, &[])
    });
    refuses("%1 must be defined earlier, in this block or one around it", |s| {
        let yes = s.constant(Type::BOOL, 1);
        s.statement(Loop, &[]);
        let no = s.add(Op::Not, Type::BOOL, &[yes]);
        s.statement(Continue, &[]);
        s.statement(BreakIf, &[no])
    });
    refuses("%0 must be defined earlier, in this block or one around it", |s| {
        let own = s.add(Loop, Type::INT, &[]);
        s.statement(ExitLoop, &[own])
    });
    refuses("a key may appear only once", |s| {
        let (key, literal) = (s.constant(Type::INT, 1), Value::literal);
        s.statement(Op::Switch, &[key, literal(3), key, literal(0), key, literal(1)])
    });
}

#[test]
fn memory_and_calls_are_checked() {
    refuses("a callee must come before its caller", |s| {
        s.statement(Op::Call, &[Value::function(crate::base::Id::new(0))])
    });
    refuses("`block` may only be read", |s| {
        let ty = s.module.types.tuple(&[Type::INT]);
        let block = s.global("block", ty, Role::Uniform(s.binding()));
        let value = s.load(block);
        s.statement(Op::Store, &[block, value])
    });
    refuses("(:call main target): `target` may only be written", |s| {
        let ty = Image {
            shape: Shape::One,
            kind: SampleKind::Float,
            format: Some(ImageFormat::R32Float),
        }
        .ty();
        s.function.parameters.push(Parameter { name: None, ty: ty.pointer(Space::Handle) });
        let operands = [s.load(Value::parameter(0)), s.constant(Type::INT, 0)];
        s.add(Op::ImageLoad, Type::VEC4, &operands);
        s.statement(Op::Return, &[]);
        let reader = s.end_function();
        let target = s.global("target", ty, Role::Handle(s.binding(), Access::Write));
        s.statement(Op::Call, &[reader, target])
    });
    refuses("a call may pass a pointer only to a whole variable", |s| {
        let ty = Type::FLOAT.pointer(Space::Function);
        s.function.parameters.push(Parameter { name: None, ty });
        s.statement(Op::Return, &[]);
        let callee = s.end_function();
        let operands = [s.local(Type::VEC2), s.constant(Type::INT, 0)];
        let part = s.add(Op::Access, ty, &operands);
        s.statement(Op::Call, &[callee, part])
    });
}

#[test]
fn types_and_globals_are_checked() {
    let input = |slot| Role::Input(Interface::at(slot));
    refuses(":dfloat is no type of data in the IR", |s| s.local(Type::PAIR));
    refuses("(:array :int) has no fixed size, so only a storage buffer can hold it", |s| {
        let ty = s.module.types.array(Type::INT, None);
        s.global("shared", ty, Role::Workgroup)
    });
    refuses("a `:bool` has no layout: use a `:uint`", |s| {
        let ty = s.module.types.tuple(&[Type::BOOL]);
        s.global("flags", ty, Role::Storage(s.binding(), Access::Read))
    });
    refuses("`vertex-index` is no input of a compute stage", |s| {
        s.global("i", Type::UINT, input(Slot::BuiltIn(BuiltIn::VertexIndex)))
    });
    refuses("`workgroup-id` is a :uvec3, not a :uint", |s| {
        s.global("i", Type::UINT, input(Slot::BuiltIn(BuiltIn::WorkgroupId)))
    });
    refuses_in(Execution::Fragment, "integers and doubles must be `:flat`", |s| {
        s.global("tag", Type::UINT, input(Slot::Location(0)))
    });
    refuses_in(Execution::Vertex, "in the global `b`: `a` has its location already", |s| {
        s.global("a", Type::vector(Scalar::Double, 3), input(Slot::Location(0)));
        s.global("b", Type::FLOAT, input(Slot::Location(1)))
    });
    refuses_in(Execution::Compute { workgroup_size: [1, 0, 1] }, "must be at least 1", |_| ());
}
