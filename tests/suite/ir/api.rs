//! The builder, and the table of operations.

use clsl::{Access, Stage, Stages};
use clsl_runtime::ir::{
    Block, Effect, EntryPoint, Global, Module, ModuleBuilder, Number, Operation, Type, Value,
};

#[test]
fn a_module_that_is_built_equals_its_text() {
    use Operation::{
        Access as At, Add, BreakIf, Call, Continue, Exit, GreaterEqual, Load, Return, Store,
    };
    let mut builder = ModuleBuilder::new();
    let int = builder.ty(":int");
    let totals = builder.add_struct("totals", &[("sum", int)]);
    let data = builder.global("data", totals, Global::storage(0, 1, Access::ReadWrite));
    let [zero, one, two, five] = [0, 1, 2, 5].map(|number| builder.constant(int, &[number]));
    let weight = builder.function("weight", &[("n", int)], int, |body, parameters| {
        let chosen = body.build_switch(parameters[0], int, &[&[one, two]], |block, case| {
            let ten = block.build(Add, &[five, five]);
            block.build(Exit, &[if case.is_some() { ten } else { one }]);
        });
        body.build(Return, &[chosen]);
    });
    let main = builder.function("main", &[], Type::VOID, |body, _| {
        let (count, sum) = (body.variable("count", int), body.build(At, &[data, zero]));
        body.name(sum, "sum");
        body.build(Store, &[count, zero]);
        let add = |block: &mut Block<'_>, place: Value, step: Value| {
            let old = block.build(Load, &[place]);
            let new = block.build(Add, &[old, step]);
            block.build(Store, &[place, new]);
            new
        };
        let each = |block: &mut Block<'_>| {
            let now = block.build(Load, &[count]);
            let step = block.build(Call, &[weight, now]);
            add(block, sum, step);
            block.build(Continue, &[]);
        };
        body.build_loop(Type::VOID, each, |block| {
            let next = add(block, count, one);
            let is_done = block.build(GreaterEqual, &[next, five]);
            block.build(BreakIf, &[is_done]);
        });
        body.build(Return, &[]);
    });
    let built = builder.finish(main, EntryPoint::compute([1; 3])).unwrap();

    let text = "(:module :compute (:struct totals (sum :int)) (:global data :storage totals :group 0 :binding 1)
      (:function weight ((n :int)) :int
       (%a (:switch n :int (:case (1 2) (:exit-switch (:int 10))) (:default (:exit-switch (:int 1))))) (:return %a))
      (:function main () :void (count (:var :int)) (sum (:access data (:int 0))) (:store count (:int 0))
       (:loop (:body (%a (:load count)) (%b (:call weight %a)) (%c (:load sum)) (%d (:add %c %b)) (:store sum %d) (:continue))
              (:continuing (%e (:load count)) (%f (:add %e (:int 1))) (:store count %f)
                           (%g (:greater-equal %f (:int 5))) (:break-if %g)))
       (:return))
      (:entry-point main :workgroup-size (1 1 1)))";
    assert_eq!(built, Module::read("text", text).unwrap());
    let mut bytes = [0; 4];
    built.dispatch([1; 3], &mut [("data", &mut bytes)]).unwrap();
    assert_eq!(i32::from_ne_bytes(bytes), 1 + 10 + 10 + 1 + 1);
    assert!(
        built
            .dispatch([1; 3], &mut [("date", &mut bytes)])
            .unwrap_err()
            .to_string()
            .contains("`data`")
    );
}

#[test]
fn a_builders_misuse_is_an_error() {
    let foreign = {
        let mut other = ModuleBuilder::new();
        let ty = other.ty("(:array :int 2)");
        (ty, other.global("far", ty, Global::private()))
    };
    type Misuse<'a> = &'a dyn Fn(&mut Block<'_>);
    let cases: [(&str, Misuse<'_>); 7] = [
        ("at `(:add)`: it takes two numbers", &|body| _ = body.build(Operation::Add, &[])),
        ("an operand is of another module", &|body| _ = body.build(Operation::Load, &[foreign.1])),
        ("a type is of another module", &|body| _ = body.variable("v", foreign.0)),
        ("nothing may follow", &|body| _ = body.build(Operation::Return, &[])),
        ("a method of its own", &|body| _ = body.build(Operation::Loop, &[])),
        ("must end in a terminator", &|body| _ = body.build_loop(Type::VOID, |_| (), |_| ())),
        ("a number that fits", &|body| {
            let uint = body.module().ty(":uint");
            body.module().constant(uint, &[-1]);
        }),
    ];
    for (wanted, misuse) in cases {
        let mut builder = ModuleBuilder::new();
        let main = builder.function("main", &[], Type::VOID, |body, _| {
            misuse(body);
            body.build(Operation::Return, &[]);
        });
        let message = builder.finish(main, EntryPoint::vertex()).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn the_table_describes_each_operation() {
    assert!(
        Operation::all().all(|one| Operation::from_keyword(one.keyword()) == Some(one)
            && !one.arguments().is_empty())
    );
    let barrier = Operation::Barrier;
    assert_eq!(
        (barrier.effect(), barrier.allowed_stages()),
        (Effect::Writes, Stages::from(Stage::Compute).with(Stage::Task).with(Stage::Mesh))
    );
    assert!(barrier.is_collective() && !Operation::SampleLevel.is_collective());
    assert_eq!(
        (barrier.arguments(), Operation::Cross.arguments()),
        ("nothing", "two vectors of three floats")
    );
    assert!(Operation::Convert.takes_a_type() && !Operation::Add.takes_a_type());
}

#[test]
fn a_call_takes_and_gives_exact_numbers() {
    let text = "(:module :compute
      (:function odd ((n :uint) (x :double)) (:tuple :bool :uint :double)
       (%a (:logand n (:uint 1))) (%b (:equal %a (:uint 1)))
       (%c (:construct (:tuple :bool :uint :double) %b n x)) (:return %c))
      (:function main () :void (:return))
      (:entry-point main :workgroup-size (1 1 1)))";
    let module = Module::read("odd", text).unwrap();
    let given = [Number::from(u32::MAX), Number::from(0.1)];
    assert_eq!(module.call("odd", &given).unwrap(), [Number::Bool(true), given[0], given[1]]);
    for misfit in [Number::from(-1), Number::from(1u64 << 32), Number::from(0.5), f64::NAN.into()] {
        let error = module.call("odd", &[misfit, given[1]]).unwrap_err().to_string();
        assert!(error.contains(&format!("`:uint` cannot hold {misfit}")), "{error}");
    }
}
