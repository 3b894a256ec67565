//! Tests the rules that the IR's text cannot break. The other rules have their test cases in `tests/ir`.

use clsl_base::Id;

use super::verify;
use crate::ir::sketch::{COMPUTE, Sketch};
use crate::ir::{Local, Module, Op, Value};
use crate::types::Type;

#[track_caller]
fn refuses<T>(expected: &str, write: impl FnOnce(&mut Sketch) -> T) {
    let mut sketch = Sketch::new();
    write(&mut sketch);
    let message = verify(&sketch.finish(COMPUTE)).unwrap_err().to_string();
    assert!(message.ends_with(expected), "{message}");
}

#[test]
fn statements_are_whole() {
    refuses("it gives :bool, but its type is :int", |s| {
        let one = s.constant(Type::INT, 1);
        s.add(Op::Less, Type::INT, &[one, one])
    });
    refuses("an operand does not exist", |s| s.add(Op::Load, Type::INT, &[Value::local(0)]));
    refuses("its last block needs a terminator", |s| s.statement(Op::Loop, &[]));
    refuses("it takes no operands, or the literal 1", |s| {
        s.statement(Op::Loop, &[Value::literal(0)])
    });
    refuses("nothing may follow the function's terminator", |s| s.statement(Op::Return, &[]));
    refuses("a terminator has no type", |s| s.add(Op::Return, Type::INT, &[]));
}

#[test]
fn tables_are_whole() {
    refuses("a constant does not hold a :bool", |s| {
        let two = s.constant(Type::BOOL, 2);
        s.add(Op::Not, Type::BOOL, &[two])
    });
    refuses("a constant does not exist", |s| {
        s.function.locals.push(Local { name: None, ty: Type::INT, initial: Some(Id::new(0)) });
    });
    refuses("a type is not in the module's table", |s| s.local(Module::default().types.tuple(&[])));
    refuses("a type is nested past the limit", |s| {
        let ty = (0..300).fold(Type::INT, |ty, _| s.module.types.array(ty, Some(1)));
        s.local(ty)
    });

    let mut module = Sketch::new().finish(COMPUTE);
    module.functions = Default::default();
    assert_eq!(verify(&module).unwrap_err().message, "its function does not exist");
    module.entry = None;
    assert_eq!(verify(&module).unwrap_err().message, "a linked module needs one");
}
