//! Hand-built modules, which test the undefined behaviour that the language's guards keep shaders from reaching.

use clsl_base::Sources;
use clsl_types::Stage;

use crate::eval::{Bound, Evaluated, Executable, Resources};
use crate::ir::sketch::{COMPUTE, Sketch};
use crate::ir::verify::verify;
use crate::ir::{BuiltIn, Execution, Interface, Op, Role, Slot, Value};
use crate::types::{Member, Scalar, Space, Type};

type Operands<'a> = &'a [(Type, &'a [f64])];

const INT: Type = Type::INT;
const MAT2: Type = Type::matrix(Scalar::Float, 2, 2);

fn message<T>(result: Evaluated<T>) -> String {
    result.err().expect("this must fail").locate(&Sources::default()).message().to_owned()
}

fn number(sketch: &mut Sketch, ty: Type, number: f64) -> Value {
    sketch.constant(ty, Scalar::round(ty.scalar().unwrap(), number))
}

/// Runs one operation on the parameters of a function.
fn apply(op: Op, ty: Type, operands: Operands) -> Evaluated<Vec<f64>> {
    let (mut sketch, mut cells) = (Sketch::new(), Vec::new());
    for (ty, numbers) in operands {
        sketch.function.parameters.push(crate::ir::Parameter { name: None, ty: *ty });
        cells.extend(numbers.iter().map(|number| Scalar::round(ty.scalar().unwrap(), *number)));
    }
    let result = sketch.add(op, ty, &Vec::from_iter((0..operands.len()).map(Value::parameter)));
    sketch.statement(Op::Return, &[result]);
    sketch.function.result = ty;
    let function = clsl_base::Id::new(sketch.end_function().index());
    let module = sketch.finish(COMPUTE);
    verify(&module).unwrap();
    let cells = Executable::new(module)?.call(function, &cells, &mut Resources::default())?;
    Ok(cells.into_iter().map(|cell| Scalar::float(ty.scalar().unwrap(), cell)).collect())
}

#[test]
fn undefined_operations_are_errors() {
    let (float, uint, least) = (Type::FLOAT, Type::UINT, f64::from(i32::MIN));
    let cases: [(Op, Type, Operands, &str); 10] = [
        (Op::Divide, INT, &[(INT, &[1.0]), (INT, &[0.0])], "by zero"),
        (Op::Rem, uint, &[(uint, &[1.0]), (uint, &[0.0])], "by zero"),
        (Op::Mod, INT, &[(INT, &[least]), (INT, &[-1.0])], "overflows"),
        (Op::ShiftLeft, INT, &[(INT, &[1.0]), (INT, &[32.0])], "shift"),
        (Op::ShiftRight, INT, &[(INT, &[1.0]), (INT, &[-1.0])], "shift"),
        (Op::Convert, INT, &[(float, &[-least])], "out of its integer type's range"),
        (Op::Convert, uint, &[(float, &[-1.0])], "out of its integer type's range"),
        (Op::Convert, INT, &[(float, &[f64::NAN])], "out of its integer type's range"),
        (Op::Clamp, INT, &[(INT, &[0.0]), (INT, &[2.0]), (INT, &[1.0])], "low bound"),
        (Op::ExtractDynamic, float, &[(Type::VEC2, &[0.0, 0.0]), (INT, &[2.0])], "index 2"),
    ];
    for (op, ty, operands, expected) in cases {
        let message = message(apply(op, ty, operands));
        assert!(message.contains(expected) && message.ends_with("undefined"), "{op:?}: {message}");
    }
}

#[test]
fn operations_follow_their_definitions() {
    let (float, uint, least) = (Type::FLOAT, Type::UINT, f64::from(i32::MIN));
    let (vec2, vec3, wide) = (Type::VEC2, Type::VEC3, Type::matrix(Scalar::Float, 3, 2));
    let six: &[f64] = &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let cases: [(Op, Type, Operands, &[f64]); 15] = [
        (Op::Mod, INT, &[(INT, &[-7.0]), (INT, &[3.0])], &[2.0]),
        (Op::Multiply, uint, &[(uint, &[4294967295.0]), (uint, &[4294967295.0])], &[1.0]),
        (Op::Abs, INT, &[(INT, &[least])], &[least]),
        (Op::FindMsb, INT, &[(INT, &[-1.0])], &[-1.0]),
        (Op::Convert, uint, &[(float, &[-0.5])], &[0.0]),
        (Op::Add, float, &[(float, &[16777216.0]), (float, &[1.0])], &[16777216.0]),
        (Op::Bitcast, Type::UVEC2, &[(Type::DOUBLE, &[1.0])], &[0.0, 1072693248.0]),
        (Op::PackSnorm2x16, uint, &[(vec2, &[-2.0, 1.0])], &[2147450881.0]),
        (Op::MatrixTimesVector, vec2, &[(wide, six), (vec3, &[1.0, 10.0, 100.0])], &[531.0, 642.0]),
        (Op::VectorTimesMatrix, vec3, &[(vec2, &[1.0, 10.0]), (wide, six)], &[21.0, 43.0, 65.0]),
        (
            Op::OuterProduct,
            wide,
            &[(vec2, &six[..2]), (vec3, &six[2..5])],
            &[3.0, 6.0, 4.0, 8.0, 5.0, 10.0],
        ),
        (
            Op::Transpose,
            Type::matrix(Scalar::Float, 2, 3),
            &[(wide, six)],
            &[1.0, 3.0, 5.0, 2.0, 4.0, 6.0],
        ),
        (Op::Determinant, float, &[(MAT2, &six[..4])], &[-2.0]),
        (Op::Inverse, MAT2, &[(MAT2, &six[..4])], &[-2.0, 1.0, 1.5, -0.5]),
        (Op::Cross, vec3, &[(vec3, &six[..3]), (vec3, &six[3..])], &[-3.0, 6.0, -3.0]),
    ];
    for (op, ty, operands, expected) in cases {
        assert_eq!(apply(op, ty, operands).unwrap(), expected, "{op:?}");
    }
}

/// Dispatches one workgroup of two invocations, over a buffer of twelve bytes that `body` gets as an array.
fn dispatch(body: impl FnOnce(&mut Sketch, Value, Value)) -> Evaluated<[u8; 12]> {
    let mut sketch = Sketch::new();
    let array = sketch.module.types.array(Type::UINT, None);
    let block = sketch.module.types.add_struct(None, vec![Member::new(None, array)]);
    let binding = sketch.binding();
    let buffer =
        sketch.global("words", block, Role::Storage(binding, clsl_types::Access::ReadWrite));
    let slot = Slot::BuiltIn(BuiltIn::LocalInvocationIndex);
    let index = sketch.global("index", Type::UINT, Role::Input(Interface::at(slot)));
    let index = sketch.load(index);
    body(&mut sketch, buffer, index);
    let module = sketch.finish(Execution::Workgroups(Stage::Compute, [2, 1, 1]));
    verify(&module).unwrap();
    let mut bytes = [0; 12];
    let mut resources =
        Resources { bound: vec![(binding, Bound::BytesMut(&mut bytes))], fuel: 1000 };
    Executable::new(module)?.dispatch([1; 3], &mut resources).map(|()| bytes)
}

fn store(sketch: &mut Sketch, buffer: Value, index: Value, value: Value) {
    let zero = number(sketch, INT, 0.0);
    let pointer =
        sketch.add(Op::Access, Type::UINT.pointer(Space::Storage), &[buffer, zero, index]);
    sketch.statement(Op::Store, &[pointer, value]);
}

#[test]
fn a_barrier_waits_for_the_workgroup() {
    let stored = dispatch(|sketch, buffer, index| {
        let shared = sketch.global("total", Type::UINT, Role::Workgroup { zeroed: true });
        let length = sketch.add(Op::ArrayLength, Type::UINT, &[buffer]);
        sketch.add(Op::AtomicAdd, Type::UINT, &[shared, length]);
        sketch.statement(Op::Barrier, &[]);
        let total = sketch.load(shared);
        store(sketch, buffer, index, total);
    });
    assert_eq!(stored.unwrap(), [6, 0, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn undefined_memory_and_control_are_errors() {
    let past_the_end = dispatch(|sketch, buffer, index| {
        let three = number(sketch, INT, 3.0);
        store(sketch, buffer, three, index);
    });
    assert!(message(past_the_end).starts_with("the index 3 is out of range for a length of 3"));
    let unset = dispatch(|sketch, _, _| {
        let local = sketch.local(INT);
        sketch.load(local);
    });
    assert!(message(unset).contains("has been given no value"));
    let divergent = dispatch(|sketch, _, index| {
        let one = number(sketch, Type::UINT, 1.0);
        let is_second = sketch.add(Op::Equal, Type::BOOL, &[index, one]);
        sketch.statement(Op::If, &[is_second]);
        [Op::Barrier, Op::Exit, Op::Exit].iter().for_each(|op| _ = sketch.statement(*op, &[]));
    });
    assert!(message(divergent).starts_with("only part of the workgroup"));
    let endless = dispatch(|sketch, _, _| {
        let never = sketch.constant(Type::BOOL, 0);
        sketch.statement(Op::Loop, &[]);
        sketch.statement(Op::Continue, &[]);
        sketch.statement(Op::BreakIf, &[never]);
    });
    assert!(message(endless).contains("out of fuel"));
}
