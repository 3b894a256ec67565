//! Each operation on numbers, at every type that the verifier allows, computes on each API what it
//! does on the evaluator. `textures` and `stages` do the same for those on images and between stages.

use std::collections::HashSet;

use clsl::{Access, Stage};
use clsl_runtime::ir::{
    Block, BuiltIn, Effect, EntryPoint, Global, Module, ModuleBuilder, Operation, Slot, Type, Value,
};
use clsl_runtime::vulkan::Resources;
use clsl_tests::{Api, Random, verdict, with_code};

/// How many sets of operands each instruction gets.
const ROUNDS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Numeric(Kind, u32, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operand {
    Value(Numeric),
    Position(u32),
    /// Into the buffer, or else into the workgroup's memory.
    Pointer(Numeric, bool),
}

#[derive(Clone, Debug)]
struct Case {
    operation: Operation,
    operands: Vec<Operand>,
    /// One, or the members of a tuple.
    results: Vec<Numeric>,
}

impl Numeric {
    fn all() -> Vec<Self> {
        use Kind::{Bool, Double, Float, Int, Uint};
        let vectors = [Bool, Int, Uint, Float, Double]
            .map(|kind| (1..=4).map(move |rows| Self(kind, 1, rows)));
        let matrices =
            [Float, Double].map(|kind| (0..9).map(move |at| Self(kind, 2 + at / 3, 2 + at % 3)));
        vectors.into_iter().flatten().chain(matrices.into_iter().flatten()).collect()
    }

    fn designator(self) -> String {
        let Self(kind, columns, rows) = self;
        let prefix = ["b", "i", "u", "", "d"][kind as usize];
        match (columns, rows) {
            (1, 1) => format!(":{kind:?}"),
            (1, _) => format!(":{prefix}vec{rows}"),
            _ => format!(":{prefix}mat{columns}x{rows}"),
        }
    }

    /// Booleans are kept as `:uint` values.
    fn stored(self) -> Self {
        if self.0 == Kind::Bool { Self(Kind::Uint, self.1, self.2) } else { self }
    }

    fn width(self) -> usize {
        if self.0 == Kind::Double { 8 } else { 4 }
    }

    /// Places it by std430 after `end`, and gives the offset of each component.
    fn place(self, end: &mut usize) -> Vec<usize> {
        let (width, rows) = (self.width(), self.2 as usize);
        let stride = width * rows.next_power_of_two();
        let start = end.next_multiple_of(stride);
        *end = start + if self.1 == 1 { width * rows } else { stride * self.1 as usize };
        (0..self.1 as usize * rows)
            .map(|at| start + at / rows * stride + at % rows * width)
            .collect()
    }
}

fn result_type(module: &mut ModuleBuilder, results: &[Numeric]) -> Type {
    let all: Vec<_> = results.iter().map(|one| one.designator()).collect();
    module.ty(&if all.len() == 1 { all.concat() } else { format!("(:tuple {})", all.join(" ")) })
}

/// A workgroup here has one invocation, so `stages::subgroups` tries the operations that need a neighbour.
fn is_tried(operation: &Operation) -> bool {
    use Operation::{QuadBroadcast, QuadSwap, SubgroupShuffleXor};
    operation.allowed_stages().contains(Stage::Compute)
        && !matches!(operation, SubgroupShuffleXor | QuadSwap | QuadBroadcast)
}

/// Asks the verifier's table about every short list of operands.
fn cases() -> Vec<Case> {
    use Operand::{Pointer, Position, Value as V};
    let (all, index) = (Numeric::all(), V(Numeric(Kind::Uint, 1, 1)));
    let mut lists = Vec::new();
    for &a in &all {
        lists.extend([
            vec![V(a)],
            vec![V(a); 4],
            vec![V(a), Position(1)],
            vec![V(a), Position(1), Position(0)],
        ]);
        for shared in [false, true] {
            lists.extend([vec![Pointer(a, shared), V(a)], vec![Pointer(a, shared), V(a), V(a)]]);
        }
        for &b in &all {
            let (a, b) = (V(a), V(b));
            lists.extend([
                vec![a, b],
                vec![a, a, b],
                vec![a, b, b],
                vec![a, b, Position(1)],
                vec![a, b, index],
            ]);
        }
    }
    let mut seen = HashSet::new();
    lists.retain(|list| seen.insert(list.clone()));
    let pairs = all
        .iter()
        .filter(|one| one.1 == 1)
        .flat_map(|&one| [vec![one, one], vec![one, Numeric(Kind::Int, 1, one.2)]]);
    let mut results: Vec<_> = all.iter().map(|one| vec![*one]).chain(pairs).collect();
    results.dedup();

    let (mut builder, mut cases) = (ModuleBuilder::new(), Vec::new());
    let types: Vec<_> = results.iter().map(|one| result_type(&mut builder, one)).collect();
    let zeros: Vec<_> = types.iter().map(|ty| builder.zero(*ty)).collect();
    let shared: Vec<_> =
        types.iter().map(|ty| builder.global("shared", *ty, Global::workgroup())).collect();
    builder.function("ask", &[], Type::VOID, |body, _| {
        let at = |ty| all.iter().position(|one| *one == ty).unwrap();
        for operands in &lists {
            let values: Vec<_> = (operands.iter())
                .map(|operand| match *operand {
                    V(ty) => zeros[at(ty)],
                    Pointer(ty, _) => shared[at(ty)],
                    Position(index) => Value::position(index),
                })
                .collect();
            for operation in Operation::all().filter(is_tried) {
                for own in if operation.takes_a_type() { &types[..] } else { &[Type::VOID] } {
                    let given = body.result_type(operation, *own, &values);
                    if let Some(found) =
                        given.and_then(|given| types.iter().position(|ty| *ty == given))
                    {
                        cases.push(Case {
                            operation,
                            operands: operands.clone(),
                            results: results[found].clone(),
                        });
                    }
                }
            }
        }
    });
    cases
}

/// A number for which the operation is defined and well conditioned.
fn draw(random: &mut Random, case: &Case, position: usize, ty: Numeric, component: usize) -> f64 {
    use Operation::*;
    let (is_integer, step) =
        (matches!(ty.0, Kind::Int | Kind::Uint), f64::from(random.uint(0..64)));
    let sign = if ty.0 != Kind::Uint && random.uint(0..2) == 0 { -1.0 } else { 1.0 };
    let unit = f64::from(random.float(0.1..0.9));
    match (case.operation, position) {
        _ if ty.0 == Kind::Bool => step % 2.0,
        (ExtractDynamic, 1) | (InsertDynamic, 2) => step % 2.0,
        (SubgroupBroadcast | SubgroupShuffle, 1) => 0.0,
        (ShiftLeft | ShiftRight, 1) => step % 32.0,
        (
            Equal
            | NotEqual
            | Less
            | LessEqual
            | Greater
            | GreaterEqual
            | Sign
            | AtomicCompareExchange,
            _,
        ) => sign * (step % 2.0),
        (Clamp, 1) | (Smoothstep, 0) => step % 4.0,
        (Clamp, 2) | (Smoothstep, 1) => 5.0 + step % 4.0,
        (Clamp | Smoothstep, _) => step % 11.0,
        (Divide | Mod | Rem, 1) if is_integer => sign * (2.0 + step),
        (UnpackHalf2x16, _) => f64::from(0x3C00_C100 + random.uint(0..0x400) * 0x1_0001),
        _ if is_integer => {
            sign * f64::from(
                random.uint(0..u32::MAX) >> (random.uint(0..30) + u32::from(ty.0 == Kind::Int)),
            )
        }
        (IsNan | IsInf, _) => [f64::NAN, f64::INFINITY, unit][step as usize % 3] * sign,
        (Floor | Ceiling | Truncate | Round | PackHalf2x16, _) => sign * step / 4.0,
        (Convert, _) => step * unit,
        (Sqrt | InverseSqrt | Log | Log2 | Power, 0) => unit,
        (Acosh, _) => 1.0 + unit,
        (Inverse, _) if component.is_multiple_of(ty.2 as usize + 1) => 4.0 + unit,
        _ => sign * unit,
    }
}

/// The members of one round's struct: each case's operands, and then its results.
fn members(cases: &[Case]) -> Vec<(&Case, Option<usize>, Numeric)> {
    let mut members = Vec::new();
    for case in cases {
        for (position, operand) in case.operands.iter().enumerate() {
            if let Operand::Value(ty) | Operand::Pointer(ty, _) = operand {
                members.push((case, Some(position), *ty));
            }
        }
        members.extend(case.results.iter().map(|ty| (case, None, *ty)));
    }
    members
}

fn emit(body: &mut Block<'_>, case: &Case, next: &mut dyn FnMut(&mut Block<'_>) -> Value) {
    use Operation::{Extract, Load, NotEqual, Select, Store};
    let filled = |body: &mut Block<'_>, ty: Numeric, number: f64| {
        let stored = body.module().ty(&ty.stored().designator());
        body.module().constant(stored, &vec![number; ty.2 as usize])
    };
    let (mut operands, mut copy_back) = (Vec::new(), None);
    for operand in &case.operands {
        operands.push(match *operand {
            Operand::Position(index) => Value::position(index),
            Operand::Pointer(_, false) => next(body),
            Operand::Pointer(ty, true) => {
                let (ty, place) = (body.module().ty(&ty.designator()), next(body));
                let (shared, first) = (
                    body.module().global("shared", ty, Global::workgroup()),
                    body.build(Load, &[place]),
                );
                body.build(Store, &[shared, first]);
                copy_back.insert((shared, place)).0
            }
            Operand::Value(ty) => {
                let place = next(body);
                let value = body.build(Load, &[place]);
                let zero = (ty.0 == Kind::Bool).then(|| filled(body, ty, 0.0));
                zero.map_or(value, |zero| body.build(NotEqual, &[value, zero]))
            }
        });
    }
    let ty = result_type(body.module(), &case.results);
    let result = body.build_typed(case.operation, ty, &operands);
    for (index, ty) in (0..).zip(&case.results) {
        let mut value = if case.results.len() == 1 {
            result
        } else {
            body.build(Extract, &[result, Value::position(index)])
        };
        if ty.0 == Kind::Bool {
            let [one, zero] = [1.0, 0.0].map(|number| filled(body, *ty, number));
            value = body.build(Select, &[value, one, zero]);
        }
        let place = next(body);
        body.build(Store, &[place, value]);
    }
    if let Some((shared, place)) = copy_back {
        let last = body.build(Load, &[shared]);
        body.build(Store, &[place, last]);
    }
}

/// A type whose alignment is that of a round.
fn widest(api: Api) -> Numeric {
    Numeric(if api == Api::WebGpu { Kind::Float } else { Kind::Double }, 1, 4)
}

fn module(api: Api, cases: &[Case]) -> Module {
    let mut builder = ModuleBuilder::new();
    let mut types: Vec<_> = members(cases)
        .iter()
        .map(|(.., ty)| ("slot", builder.ty(&ty.stored().designator())))
        .collect();
    types.push(("widest", builder.ty(&widest(api).designator())));
    let round = builder.add_struct("round", &types);
    let (rounds, int, uvec3) =
        (builder.array(round, None), builder.ty(":int"), builder.ty(":uvec3"));
    let buffer = builder.add_struct("buffer", &[("rounds", rounds)]);
    let data = builder.global("data", buffer, Global::storage(0, 0, Access::ReadWrite));
    let id = builder.global("id", uvec3, Global::input(Slot::BuiltIn(BuiltIn::WorkgroupId)));
    let main = builder.function("main", &[], Type::VOID, |body, _| {
        let id = body.build(Operation::Load, &[id]);
        let (round, mut members) = (body.build(Operation::Extract, &[id, Value::position(0)]), 0..);
        let mut next = |body: &mut Block<'_>| {
            let path =
                [0, members.next().unwrap()].map(|index| body.module().constant(int, &[index]));
            body.build(Operation::Access, &[data, path[0], round, path[1]])
        };
        cases.iter().for_each(|case| emit(body, case, &mut next));
        body.build(Operation::Return, &[]);
    });
    let entry = EntryPoint::compute([1; 3]).preserve_float_specials().preserve_double_specials();
    builder.finish(main, entry).unwrap()
}

fn compare(api: Api, cases: &[Case], random: &mut Random) -> Vec<String> {
    let (members, mut end) = (members(cases), 0);
    let offsets: Vec<_> = members.iter().map(|(.., ty)| ty.place(&mut end)).collect();
    widest(api).place(&mut end);
    let mut expected = vec![0; end * ROUNDS as usize];
    for round in expected.chunks_mut(end) {
        for ((case, position, ty), offsets) in members.iter().zip(&offsets) {
            for (component, at) in offsets.iter().enumerate() {
                let number =
                    position.map_or(0.0, |position| draw(random, case, position, *ty, component));
                let bits = match ty.0 {
                    Kind::Double => number.to_bits(),
                    Kind::Float => (number as f32).to_bits().into(),
                    _ => number as i64 as u64,
                };
                round[*at..][..ty.width()].copy_from_slice(&bits.to_le_bytes()[..ty.width()]);
            }
        }
    }
    // A lost device ends the test, and the last of these lines then says what was running.
    eprintln!("{api:?}: {:?} to {:?}", cases[0], cases[cases.len() - 1]);
    let module = module(api, cases);
    let code = module.translate(api.options()).unwrap();
    if api == Api::Vulkan {
        verdict(code.spirv().unwrap())
            .and_then(|()| clsl_tests::versions_verdict(&module))
            .unwrap();
    }
    let host = "(define-shader host (:compute :workgroup-size (1)) (&uniform (data :uint :storage :read-write :group :frame :binding 0)))";
    let program = with_code(&api.compile_source(host, "host").unwrap(), &code);
    let actual = api
        .dispatch(&program, Resources::new().buffer("data", &expected), [ROUNDS, 1, 1])
        .read::<u8>("data")
        .unwrap();
    module.dispatch([ROUNDS, 1, 1], &mut [("data", &mut expected)]).unwrap();

    let mut faults = Vec::new();
    for ((case, _, ty), offsets) in members.iter().zip(&offsets) {
        let places =
            offsets.iter().flat_map(|at| (0..ROUNDS as usize).map(move |round| round * end + at));
        let pair = |at: usize| [&actual, &expected].map(|bytes| &bytes[at..][..ty.width()]);
        let number = |bytes: &[u8]| match ty.0 {
            Kind::Double => f64::from_le_bytes(bytes.try_into().unwrap()),
            Kind::Float => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
            _ => i32::from_le_bytes(bytes.try_into().unwrap()).into(),
        };
        // Vulkan grants `sin` and `cos` 2^-11, and their kin what follows from that.
        let is_rough =
            ["sin", "cos", "tan"].iter().any(|word| case.operation.keyword().contains(word));
        let tolerance = match ty.0 {
            Kind::Float | Kind::Double if is_rough => 2e-3,
            Kind::Float | Kind::Double => 1e-5,
            _ => 0.0,
        };
        let differing =
            places.map(pair).filter(|[one, two]| one != two).map(|pair| pair.map(number));
        let is_close = |[one, two]: &[f64; 2]| (one - two).abs() <= tolerance * two.abs().max(1.0);
        faults.extend(
            differing
                .filter(|pair| !is_close(pair))
                .take(1)
                .map(|pair| format!("{api:?}: {case:?}: {pair:?}")),
        );
    }
    faults
}

#[test]
fn the_device_and_the_evaluator_agree() {
    let (cases, mut random) = (cases(), Random::new(3));
    let is_of_subgroup = |case: &Case| case.operation.keyword().starts_with("subgroup");
    let mut faults = Vec::new();
    for api in Api::ALL {
        let is_there = |case: &&Case| match api {
            Api::Vulkan | Api::Vulkan11 => true,
            // `stages::subgroups` has a driver that runs those.
            Api::OpenGl => !is_of_subgroup(case),
            Api::WebGpu => {
                let shared_float = Operand::Pointer(Numeric(Kind::Float, 1, 1), true);
                members(std::slice::from_ref(*case)).iter().all(|(.., ty)| ty.0 != Kind::Double)
                    && !case.operands.contains(&shared_float)
            }
        };
        // Subgroup operations get modules of their own. NVIDIA's driver 580 makes code that never ends of
        // a module with no loop, in which one of them follows three square roots of `dvec4` values.
        let own = cases.iter().filter(is_there).cloned();
        let (shared, alone): (Vec<_>, Vec<_>) = own.partition(is_of_subgroup);
        let modules = alone.chunks(100).chain(shared.chunks(100));
        faults.extend(modules.flat_map(|cases| compare(api, cases, &mut random)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    let is_elsewhere = |one: &Operation| {
        let words = [
            "sample",
            "gather",
            "fetch",
            "texture",
            "image",
            "access",
            "array-length",
            "address",
            "reachable",
        ];
        words.iter().any(|word| one.keyword().contains(word))
    };
    let wanted = Operation::all()
        .filter(|one| one.effect() == Effect::Pure || one.keyword().starts_with("atomic"));
    let missing: Vec<_> = wanted
        .filter(|one| !is_elsewhere(one) && cases.iter().all(|case| case.operation != *one))
        .collect();
    assert_eq!(missing, []);
    println!("{} instructions", cases.len());
}
