//! Turns the code of a length that depends on specializations into a formula.
//!
//! A formula has only a few operations on unsigned integers, which every target can evaluate when a pipeline is
//! created. Comparisons, signed arithmetic and branches are expressed with those operations. A boolean is 0 or 1.

use clsl_base::{FastMap, Id};
use clsl_ir::ir::lengths::operation;
use clsl_ir::ir::{Function, Module, Op, Role, Value, ValueKind};
use clsl_ir::types::Operator::{self, *};
use clsl_ir::types::{FORMULA_DEPTH, Formula, Formulas, Type};

const SIGN: u32 = 1 << 31;

/// The most instructions that are read for one length.
const STEPS: u32 = 1 << 16;

/// The formula of a scalar, or one formula for each member of a tuple. It is empty if the value has no formula.
type Known = Vec<Formula>;

/// The formula of what `function` gives, if it has one.
pub(super) fn formula_of(module: &mut Module, function: &Function) -> Option<Formula> {
    let mut formulas = std::mem::take(&mut module.types.formulas);
    let mut reader =
        Reader { module, formulas: &mut formulas, constants: FastMap::default(), steps: STEPS };
    let known = reader.function(function, &[], 0);
    module.types.formulas = formulas;
    known?.first().copied()
}

struct Reader<'a> {
    module: &'a Module,
    formulas: &'a mut Formulas,
    /// What each function with no parameters gives.
    constants: FastMap<Id<Function>, Known>,
    steps: u32,
}

/// An `If` whose blocks are being read.
struct Branch {
    position: usize,
    test: Formula,
    /// Whether control reaches the `If`.
    is_reached: Formula,
    /// Once the first block has been read: whether control reaches its end, and the value that it gives.
    first: Option<(Formula, Option<Known>)>,
}

impl Reader<'_> {
    fn function(&mut self, function: &Function, arguments: &[Known], depth: u32) -> Option<Known> {
        self.steps = self.steps.checked_sub(function.instructions.len() as u32)?;
        let (never, always) = (self.formulas.number(0), self.formulas.number(1));
        let mut values = vec![Known::new(); function.instructions.len()];
        let (mut locals, mut result) = (FastMap::<Value, Known>::default(), None);
        let (mut is_reached, mut branches) = (always, Vec::<Branch>::new());
        for (position, instruction) in function.instructions.iter().enumerate() {
            let (op, own) = (instruction.op, function.operands(instruction));
            if op == Op::Nop {
                continue;
            }
            let mut operands = Vec::with_capacity(own.len());
            for &operand in own {
                operands.push(match operand.kind() {
                    ValueKind::Instruction(index) => values[index].clone(),
                    ValueKind::Parameter(index) => arguments.get(index)?.clone(),
                    ValueKind::Local(_) => locals.get(&operand).cloned().unwrap_or_default(),
                    ValueKind::Constant(_) | ValueKind::Global(_) => self.fixed(operand),
                    ValueKind::Function(_) | ValueKind::Literal(_) => Known::new(),
                });
            }
            match op {
                Op::If => {
                    let test = *operands[0].first()?;
                    branches.push(Branch { position, test, is_reached, first: None });
                    is_reached = self.formulas.apply(Multiply, is_reached, test);
                }
                Op::Exit | Op::Return | Op::Unreachable => {
                    let mut given = Some(operands.pop().unwrap_or_default());
                    if op == Op::Return {
                        result = self.join(is_reached, given.take(), result);
                    }
                    if op != Op::Exit {
                        (is_reached, given) = (never, None);
                    }
                    let Some(mut branch) = branches.pop() else { break };
                    if let Some((is_left, first)) = branch.first {
                        values[branch.position] =
                            self.join(branch.test, first, given).unwrap_or_default();
                        let otherwise = self.formulas.with(Xor, branch.test, 1);
                        let whole = [branch.test, otherwise]
                            .map(|test| self.formulas.apply(Multiply, branch.is_reached, test));
                        is_reached = match whole == [is_left, is_reached] {
                            true => branch.is_reached,
                            false => self.formulas.apply(Or, is_left, is_reached),
                        };
                    } else {
                        branch.first = Some((is_reached, given));
                        let otherwise = self.formulas.with(Xor, branch.test, 1);
                        is_reached = self.formulas.apply(Multiply, branch.is_reached, otherwise);
                        branches.push(branch);
                    }
                }
                Op::Store if matches!(own[0].kind(), ValueKind::Local(_)) => {
                    let stored = self.join(is_reached, operands.pop(), locals.remove(&own[0]));
                    locals.insert(own[0], stored?);
                }
                Op::Store | Op::Loop | Op::Switch => return None,
                Op::Call => values[position] = self.call(own[0], &operands[1..], depth)?,
                Op::Load => values[position] = operands.swap_remove(0),
                Op::Construct
                    if instruction.ty.is_struct() && operands.iter().all(|one| one.len() == 1) =>
                {
                    values[position] = operands.concat()
                }
                Op::Extract if own.len() == 2 => {
                    values[position].extend(operands[0].get(own[1].index()))
                }
                _ if is_word(instruction.ty) && operands.iter().all(|one| one.len() == 1) => {
                    let is_signed = own
                        .first()
                        .is_some_and(|first| self.module.type_of(function, *first) == Type::INT);
                    values[position].extend(self.operate(op, is_signed, &operands.concat()));
                }
                _ => {}
            }
        }
        result
    }

    fn call(&mut self, callee: Value, arguments: &[Known], depth: u32) -> Option<Known> {
        let (module, id) = (self.module, Id::new(callee.index()));
        if let Some(known) = self.constants.get(&id) {
            return Some(known.clone());
        }
        let function = module.functions.get(id).filter(|_| depth < FORMULA_DEPTH)?;
        // A function that is given a variable may assign it.
        if function.parameters.iter().any(|parameter| parameter.ty.space().is_some()) {
            return None;
        }
        let known = self.function(function, arguments, depth + 1)?;
        if arguments.is_empty() {
            self.constants.insert(id, known.clone());
        }
        Some(known)
    }

    /// The formula of a constant, or of what a global holds.
    fn fixed(&mut self, value: Value) -> Known {
        let (id, constant) = match (value.as_constant(), value.kind()) {
            (Some(constant), _) => (None, constant),
            (_, ValueKind::Global(global)) => match self.module.globals[global].role {
                Role::Specialization { id, default } => (Some(id), default),
                _ => return Known::new(),
            },
            _ => return Known::new(),
        };
        let constants = &self.module.constants;
        let bits = constants.bits(constant).filter(|_| is_word(constants[constant].ty));
        Known::from_iter(bits.map(|bits| match id {
            Some(id) => self.formulas.specialization(id, bits as u32),
            None => self.formulas.number(bits as u32),
        }))
    }

    /// Chooses `yes` where `test` is true, and `no` elsewhere. An alternative that is `None` is never chosen.
    fn join(&mut self, test: Formula, yes: Option<Known>, no: Option<Known>) -> Option<Known> {
        let (Some(yes), Some(no)) = (&yes, &no) else { return yes.or(no) };
        Some(yes.iter().zip(no).map(|(yes, no)| self.select(test, *yes, *no)).collect())
    }

    fn select(&mut self, test: Formula, yes: Formula, no: Formula) -> Formula {
        let otherwise = self.formulas.with(Xor, test, 1);
        let [yes, no] = [(yes, test), (no, otherwise)]
            .map(|(one, test)| self.formulas.apply(Multiply, one, test));
        self.formulas.apply(Or, yes, no)
    }

    fn operate(&mut self, op: Op, is_signed: bool, operands: &[Formula]) -> Option<Formula> {
        // With their sign bits flipped, signed integers have the order of unsigned ones.
        let flip = if is_signed { SIGN } else { 0 };
        let [zero, one] = [0, 1].map(|number| self.formulas.number(number));
        Some(match (op, operands) {
            (Op::Bitcast | Op::Convert, &[a]) => a,
            (Op::Negate, &[a]) => self.formulas.apply(Subtract, zero, a),
            (Op::Not, &[a]) => self.formulas.apply(Xor, a, one),
            (Op::LogNot, &[a]) => self.formulas.with(Xor, a, u32::MAX),
            (Op::And, &[a, b]) => self.formulas.apply(And, a, b),
            (Op::Or, &[a, b]) => self.formulas.apply(Or, a, b),
            (Op::Abs, &[a]) => self.magnitude(a),
            (Op::Select, &[test, yes, no]) => self.select(test, yes, no),
            (Op::Min | Op::Max, &[a, b]) => {
                let [a, b] = [a, b].map(|one| self.formulas.with(Xor, one, flip));
                let chosen = self.formulas.apply(if op == Op::Min { Min } else { Max }, a, b);
                self.formulas.with(Xor, chosen, flip)
            }
            (Op::Clamp, &[a, low, high]) => {
                let raised = self.operate(Op::Max, is_signed, &[a, low])?;
                self.operate(Op::Min, is_signed, &[raised, high])?
            }
            (Op::NotEqual, &[a, b]) => {
                let difference = self.formulas.apply(Xor, a, b);
                self.formulas.apply(Min, difference, one)
            }
            (Op::Less, &[a, b]) => {
                let larger = self.operate(Op::Max, is_signed, &[a, b])?;
                self.operate(Op::NotEqual, false, &[larger, a])?
            }
            (Op::Greater, &[a, b]) => self.operate(Op::Less, is_signed, &[b, a])?,
            (Op::Equal | Op::LessEqual | Op::GreaterEqual, _) => {
                let opposite = match op {
                    Op::Equal => Op::NotEqual,
                    Op::LessEqual => Op::Greater,
                    _ => Op::Less,
                };
                let opposite = self.operate(opposite, is_signed, operands)?;
                self.formulas.apply(Xor, opposite, one)
            }
            // WGSL refuses a shift that loses bits.
            (Op::ShiftLeft, &[a, count]) => {
                let power = self.formulas.apply(ShiftLeft, one, count);
                self.formulas.apply(Multiply, a, power)
            }
            (Op::ShiftRight, &[a, count]) if is_signed => {
                let all = [self.formulas.with(Xor, a, SIGN), self.formulas.number(SIGN)];
                let [a, bias] = all.map(|one| self.formulas.apply(ShiftRight, one, count));
                self.formulas.apply(Subtract, a, bias)
            }
            (Op::Divide, &[a, b]) if is_signed => {
                let (dividend, divisor) = (self.magnitude(a), self.magnitude(b));
                let quotient = self.formulas.apply(Divide, dividend, divisor);
                // The sign is -1 where the operands' signs differ, and else 1.
                let signs = self.formulas.apply(Xor, a, b);
                let differ = self.formulas.with(ShiftRight, signs, 31);
                let ones = self.formulas.with(Multiply, differ, u32::MAX);
                let sign = self.formulas.apply(Or, ones, one);
                self.formulas.apply(Multiply, quotient, sign)
            }
            (Op::Rem | Op::Mod, &[a, b]) => {
                let quotient = self.operate(Op::Divide, is_signed, operands)?;
                let whole = self.formulas.apply(Multiply, quotient, b);
                let rest = self.formulas.apply(Subtract, a, whole);
                if op == Op::Rem || !is_signed {
                    return Some(rest);
                }
                let signs = self.formulas.apply(Xor, rest, b);
                let differ = self.formulas.with(ShiftRight, signs, 31);
                let is_wrong = self.formulas.apply(Min, rest, differ);
                let correction = self.formulas.apply(Multiply, b, is_wrong);
                self.formulas.apply(Add, rest, correction)
            }
            (_, &[a, b]) => {
                let operator = Operator::ALL.iter().find(|one| operation(**one) == op)?;
                self.formulas.apply(*operator, a, b)
            }
            _ => return None,
        })
    }

    /// The absolute value of a signed integer.
    fn magnitude(&mut self, a: Formula) -> Formula {
        let zero = self.formulas.number(0);
        let negated = self.formulas.apply(Subtract, zero, a);
        self.formulas.apply(Min, a, negated)
    }
}

fn is_word(ty: Type) -> bool {
    matches!(ty, Type::BOOL | Type::INT | Type::UINT)
}
