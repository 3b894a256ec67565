//! Random nests of constructs validate, and nesting stops at SPIR-V's limit.

use super::{translate, validated};
use crate::backend::Error;
use crate::ir::sketch::{COMPUTE, Sketch};
use crate::ir::{Module, Op, Parameter, Value};
use crate::types::Type;

struct Generator {
    sketch: Sketch,
    state: u64,
    /// The type of each enclosing loop, and whether anything exits it.
    loops: Vec<(Type, bool)>,
}

const CONDITION: Value = Value::parameter(0);
const NUMBER: Value = Value::parameter(1);

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) % bound
    }

    fn give(&mut self, op: Op, ty: Type, value: Value) {
        self.sketch.statement(op, &[value][..usize::from(ty != Type::VOID)]);
    }

    /// Writes statements, and returns a value in scope, or `None` if control does not reach the end.
    fn statements(&mut self, depth: u32, mut value: Value, may_jump: bool) -> Option<Value> {
        for _ in 0..self.below(3) {
            if depth == 0 || self.below(4) == 0 {
                value = self.sketch.add(Op::Add, Type::INT, &[value, NUMBER]);
                continue;
            }
            let ty = [Type::VOID, Type::INT][self.below(2) as usize];
            let index = self.sketch.function.instructions.len();
            if !self.construct(depth - 1, ty, value, may_jump) {
                self.sketch.statement(Op::Unreachable, &[]);
                return None;
            }
            value = if ty == Type::INT { Value::instruction(index) } else { value };
        }
        Some(value)
    }

    /// Writes a random construct, and returns whether control can pass it. It must, if `may_jump` is false, because no
    /// jump may leave a continuing block.
    fn construct(&mut self, depth: u32, ty: Type, value: Value, may_jump: bool) -> bool {
        let literal = Value::literal;
        let blocks = match self.below(4) {
            0 => return self.a_loop(depth, ty, value, may_jump),
            1 => {
                let [one, two] = [1, 2].map(|key| self.sketch.constant(Type::INT, key));
                self.sketch.add(
                    Op::Switch,
                    ty,
                    &[value, literal(3), one, literal(1), two, literal(0)],
                );
                3
            }
            _ => {
                self.sketch.add(Op::If, ty, &[CONDITION]);
                2
            }
        };
        let mut completes = false;
        for _ in 0..blocks {
            match self.statements(depth, value, may_jump) {
                Some(value) if may_jump && self.below(3) == 0 => self.jump(value),
                Some(value) => {
                    self.give(Op::Exit, ty, value);
                    completes = true;
                }
                None => {}
            }
        }
        completes
    }

    fn jump(&mut self, value: Value) {
        match (self.below(5), self.loops.last_mut()) {
            (0 | 1, Some((ty, completes))) => {
                *completes = true;
                let ty = *ty;
                self.give(Op::ExitLoop, ty, value);
            }
            (2 | 3, Some(_)) => self.give(Op::Continue, Type::VOID, value),
            _ => self.give(Op::Return, Type::INT, value),
        }
    }

    fn a_loop(&mut self, depth: u32, ty: Type, value: Value, may_jump: bool) -> bool {
        self.sketch.add(Op::Loop, ty, &[]);
        self.loops.push((ty, false));
        match self.statements(depth, value, may_jump) {
            Some(value) if may_jump => self.jump(value),
            Some(value) => self.give(Op::Continue, Type::VOID, value),
            None => {}
        }
        let (_, is_left) = self.loops.pop().unwrap();
        let value = self.statements(depth, value, false).unwrap();
        if may_jump && self.below(2) == 0 {
            self.sketch.statement(Op::NextIteration, &[]);
            return is_left;
        }
        self.sketch
            .statement(Op::BreakIf, &[CONDITION, value][..1 + usize::from(ty != Type::VOID)]);
        true
    }
}

#[test]
fn random_control_flow_validates() {
    let mut generator = Generator { sketch: Sketch::new(), state: 1, loops: Vec::new() };
    let mut functions = Vec::new();
    for count in 0..600 {
        let function = &mut generator.sketch.function;
        function.parameters.extend([Type::BOOL, Type::INT].map(|ty| Parameter { name: None, ty }));
        function.result = Type::INT;
        if let Some(value) = generator.statements(1 + count % 4, NUMBER, true) {
            generator.give(Op::Return, Type::INT, value);
        }
        functions.push(generator.sketch.end_function());
    }
    let mut s = generator.sketch;
    let (yes, one) = (s.constant(Type::BOOL, 1), s.constant(Type::INT, 1));
    for function in functions {
        s.add(Op::Call, Type::INT, &[function, yes, one]);
    }
    validated(&s.finish(COMPUTE));
}

fn nested_ifs(depth: usize) -> Module {
    let mut s = Sketch::new();
    let yes = s.constant(Type::BOOL, 1);
    (0..depth).for_each(|_| _ = s.statement(Op::If, &[yes]));
    (0..depth * 2).for_each(|_| _ = s.statement(Op::Exit, &[]));
    s.finish(COMPUTE)
}

#[test]
fn nesting_past_the_limit_is_refused() {
    assert!(translate(&nested_ifs(1023)).is_ok());
    for depth in [1024, 100_000] {
        let module = nested_ifs(depth);
        crate::ir::verify::verify(&module).unwrap();
        let refusal = translate(&module).unwrap_err();
        assert!(
            matches!(refusal, Error::Unsupported { help: None, message, span: Some(_) } if message.contains("1023 levels"))
        );
    }
}
