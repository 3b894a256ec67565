//! The disassembler against `spirv-dis`, on modules made to hold everything that it can print.

use clsl_spirv::grammar::{Category, Instruction, OperandKind as Kind, OperandSpec, VERSION};
use clsl_spirv::read::{Ids, Module};
use clsl_spirv::spirv::{Decoration, MAGIC_NUMBER, Op};

use crate::tools::{assemble, assert_prints_as_spirv_dis};

/// `spirv-dis` stops with an internal error at the first of these, and leaves out the float of the second.
const MISPRINTED: [[u32; 2]; 2] =
    [[Decoration::InitModeALTERA as u32, 0], [Decoration::FPMaxErrorDecorationINTEL as u32, 2]];

/// Words that need only be decodable. Id 1 is an integer type, and id 2 a value of it.
struct Words(Vec<u32>);

impl Words {
    fn new() -> Self {
        let mut words = Self(vec![MAGIC_NUMBER, 0x1_0600, 0, 3, 0]);
        words.push(Op::TypeInt as u32, &[1, 32, 1]);
        words.push(Op::Undef as u32, &[1, 2]);
        words
    }

    fn id(&mut self) -> u32 {
        self.0[3] += 1;
        self.0[3] - 1
    }

    fn push(&mut self, opcode: u32, operands: &[u32]) {
        self.0.push((operands.len() as u32 + 1) << 16 | opcode);
        self.0.extend(operands);
    }

    /// Operands for `specs`, with the `choice`th enumerant of the outermost kinds.
    fn operands(&mut self, specs: &[OperandSpec], choice: usize, out: &mut Vec<u32>) {
        for spec in specs {
            match (spec.kind, spec.kind.category(), spec.kind.enumerants()) {
                (Kind::IdResult, ..) => out.push(self.id()),
                (Kind::IdResultType, ..) => out.push(1),
                (Kind::LiteralString, ..) => out.push(u32::from_le_bytes(*b"a-\"\0")),
                (_, Category::Composite, _) => out.extend([2, 2]),
                (.., []) => out.push(2),
                (.., all) => {
                    let enumerant = &all[choice % all.len()];
                    out.push(enumerant.value());
                    self.operands(enumerant.parameters(), 0, out);
                }
            }
        }
    }
}

#[test]
fn every_instruction_and_enumerant() {
    let mut words = Words::new();
    for instruction in Instruction::all() {
        let specs = instruction.operands();
        let is_nesting = specs.iter().any(|spec| {
            matches!(spec.kind, Kind::LiteralExtInstInteger | Kind::LiteralSpecConstantOpInteger)
        });
        let op = Op::from_u32(instruction.opcode()).unwrap();
        let choices = match op {
            // Other tests cover these instructions.
            _ if is_nesting || op == Op::ExtInstImport => 0,
            _ => specs.iter().map(|spec| spec.kind.enumerants().len().max(1)).max().unwrap_or(1),
        };
        for choice in 0..choices {
            let mut operands = Vec::new();
            words.operands(specs, choice, &mut operands);
            if !MISPRINTED.iter().any(|ending| operands.ends_with(ending)) {
                words.push(instruction.opcode(), &operands);
            }
        }
    }
    for built_in in Kind::BuiltIn.enumerants() {
        let id = words.id();
        words.push(Op::Decorate as u32, &[id, Decoration::BuiltIn as u32, built_in.value()]);
    }
    assert_prints_as_spirv_dis(&words.0);
}

#[test]
fn what_spirv_dis_misprints_is_printed_in_full() {
    let mut words = Words::new();
    for [decoration, parameter] in MISPRINTED {
        words.push(Op::Decorate as u32, &[2, decoration, parameter]);
    }
    let text = Module::from_words(&words.0).unwrap().disassemble(Ids::Raw);
    assert!(text.contains("InitModeALTERA InitOnDeviceReprogramALTERA\n"), "{text}");
    assert!(text.ends_with("FPMaxErrorDecorationINTEL 0x1p-148\n"), "{text}");
}

#[test]
fn numbers_of_every_width() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut words = Words::new();
    let integers = [8, 16, 24, 32, 48, 64].map(|width| [vec![width, 0], vec![width, 1]]);
    let floats = [vec![16], vec![32], vec![64], vec![16, 0], vec![8, 4214], vec![8, 4215]];
    let types = integers.into_iter().flatten().map(|operands| (Op::TypeInt, operands));
    for (op, operands) in types.chain(floats.map(|operands| (Op::TypeFloat, operands))) {
        let (scalar, width) = (words.id(), operands[0]);
        words.push(op as u32, &[&[scalar], &operands[..]].concat());
        let all = u64::MAX >> (64 - width);
        let mut values: Vec<_> =
            (0..width).flat_map(|by| [1 << by, all >> by, all << by]).collect();
        values.extend((0..256).chain((0..400).map(|_| random.u64(..))));
        for power in (-8..20).map(|exponent| 10f64.powi(exponent)).chain([0.5, 1_048_576.125]) {
            values.extend([power.to_bits(), (power as f32).to_bits().into()]);
        }
        for bits in values.into_iter().map(|bits| bits & all) {
            let operands = [scalar, words.id(), bits as u32, (bits >> 32) as u32];
            words.push(Op::Constant as u32, &operands[..2 + width.div_ceil(32) as usize]);
        }
    }
    assert_prints_as_spirv_dis(&words.0);
}

#[test]
fn every_generator() {
    let mut words = Words::new();
    for tool in (0..56).chain([0xffff]) {
        words.0[2] = tool << 16 | 0x8001;
        assert_prints_as_spirv_dis(&words.0);
    }
}

#[test]
fn each_extended_set_and_names_that_collide() {
    assert_prints_as_spirv_dis(&assemble(VERSION, include_str!("shaders/sets.spvasm")));
}

#[test]
fn names_made_of_names_do_not_grow_without_end() {
    let mut words = Words::new();
    for _ in 0..200 {
        let id = words.id();
        words.push(Op::TypeArray as u32, &[id, id - 1, id - 1]);
    }
    assert!(Module::from_words(&words.0).unwrap().disassemble(Ids::Named).len() < 1 << 20);
}
