//! Blocks, `do` and the extended `loop`.

use super::control::enter_loop;
use super::{Rule, rule, small};
use crate::random::form::{Form, form};
use crate::random::generator::Generator;
use crate::random::types::Type::{self, Bool, Int};

pub const RULES: &[Rule] = &[
    rule(6, &["block"], |generator, _, wanted| {
        let name = generator.name("b");
        generator.scope.blocks.push((name.clone(), wanted.to_vec()));
        Some(form!("(block {name} $)", generator.body(wanted)))
    }),
    small(8, &["return-from"], |generator, _, wanted| {
        let (name, gives) = generator.pick_any(generator.scope.blocks.clone())?;
        let (test, given) = (generator.value(Bool), generator.outcome(&gives));
        Some(form!("(if $ (return-from {name} $) $)", test, given, generator.values(wanted)))
    }),
    rule(4, &["do", "do*"], do_loop),
    rule(8, &["extended loop"], extended_loop),
];

fn do_loop(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    enter_loop(generator, wanted);
    let (ty, most) = (generator.any_type(), generator.random.u32(..4));
    let first = generator.value(ty);
    let (count, other) = (generator.bind(Int, false), generator.bind(ty, true));
    let parts = (generator.value(ty), generator.outcome(wanted), generator.body(&[]));
    Some(form!(
        "({name} (({count} 0 (1+ {count})) ({other} $ $)) ((= {count} {most}) $) (progn $))",
        first,
        parts.0,
        parts.1,
        parts.2
    ))
}

fn extended_loop(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    enter_loop(generator, wanted);
    let (most, step) = (generator.random.u32(..5), generator.random.u32(1..3));
    let start = form!("(logand $ 3)", generator.value(Int));
    let way = generator.pick(&["to", "below", "downto", "above"]);
    let count = generator.bind(Int, false);
    let mut clauses = vec![form!("for {count} from $ {way} {most} by {step}", start)];
    // Where no round runs, Lisp leaves these `nil`.
    let outside = generator.scope.clone();
    for _ in 0..generator.random.usize(..3) {
        let ty = generator.any_type();
        let first = generator.value(ty);
        let name = generator.bind(ty, true);
        clauses.push(match generator.one_in(2) {
            true => form!("for {name} = (progn $)", first),
            false => form!("for {name} = (progn $) then (progn $)", first, generator.value(ty)),
        });
    }
    if generator.one_in(4) {
        clauses.push(form!("repeat {most}"));
    }
    for _ in 0..generator.random.usize(1..3) {
        let test = generator.value(Bool);
        let (ending, choosing) =
            (generator.pick(&["while", "until"]), generator.pick(&["when", "unless"]));
        clauses.push(match generator.random.u32(..4) {
            0 => form!("{ending} $", test),
            1 => form!("{choosing} $ return (progn $)", test, generator.outcome(wanted)),
            _ => form!("{choosing} $ do (progn $)", test, generator.body(&[])),
        });
    }
    if wanted == [Int] {
        let gather = generator.pick(&["sum", "minimize", "maximize"]);
        clauses.push(match generator.one_in(4) {
            true => form!("count $", generator.value(Bool)),
            false => form!("{gather} (- (logand $ 255) 99)", generator.value(Int)),
        });
    } else {
        generator.scope = outside;
        clauses.push(form!("finally (return $)", generator.outcome(wanted)));
    }
    Some(form!("(loop $)", Form::row(clauses)))
}
