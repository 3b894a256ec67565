//! Local functions, calls and macros.

use super::places::place;
use super::{Rule, only, rule, small};
use crate::random::form::{Form, Language, form};
use crate::random::generator::{Function, Generator};
use crate::random::types::COMPOSITES;
use crate::random::types::Type::{self, Bool};

pub const RULES: &[Rule] = &[
    rule(12, &["flet", "labels"], local_functions),
    small(30, &["call", "funcall"], |generator, name, wanted| {
        let functions = generator.scope.functions.clone();
        let fitting = functions.iter().filter(|function| gives(function, wanted));
        let function = generator.pick_any(fitting)?;
        Some(call(generator, function, name == "funcall"))
    }),
    rule(3, &["lambda", "funcall of a lambda"], lambda),
    rule(2, &["multiple-value-call"], multiple_value_call),
    rule(16, &["every", "some", "notany", "notevery"], |generator, name, wanted| {
        (wanted == [Bool]).then(|| form!("({name} $)", over_sequences(generator, None, Bool)))
    }),
    rule(8, &["map"], |generator, _, wanted| {
        let ty = only(wanted)?;
        let (element, count) = ty.elements()?;
        Some(form!("(map [{ty}]<|'vector|> $)", over_sequences(generator, Some(count), element)))
    }),
    rule(2, &["macrolet"], macrolet),
    rule(3, &["symbol-macrolet"], symbol_macrolet),
];

/// What SBCL counts the `:inout` arguments as.
pub const PLACES: [&str; 2] = ["a place as an argument", "one place as two arguments"];

fn gives(function: &Function, wanted: &[Type]) -> bool {
    function.gives == wanted || (wanted.len() < 2 && function.gives.starts_with(wanted))
}

fn call(generator: &mut Generator, function: &Function, by_funcall: bool) -> Form {
    let mut arguments: Vec<_> =
        function.parameters.iter().map(|ty| generator.fitting(*ty)).collect();
    let (mut bindings, mut earlier) = (Vec::new(), None::<(Type, Form)>);
    for &ty in &function.places {
        let again = earlier.take().filter(|(other, _)| *other == ty && generator.one_in(2));
        let label = PLACES[usize::from(again.is_some())];
        let given =
            again.map(|(_, form)| form).or_else(|| place(generator, ty)).unwrap_or_else(|| {
                let name = generator.name("v");
                bindings.push(form!("({name} $)", generator.value(ty)));
                form!("{name}")
            });
        earlier = Some((ty, given.clone()));
        arguments.push(form!("<|(refer |>$<|)|>", given).counted(label));
    }
    let (head, name) = (if by_funcall { "funcall #'" } else { "" }, &function.name);
    let call = form!("({head}{name} $)", Form::row(arguments));
    if bindings.is_empty() { call } else { form!("(let ($) $)", Form::row(bindings), call) }
}

fn local_functions(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let (mut definitions, mut unseen) = (Vec::new(), Vec::new());
    for _ in 0..generator.random.usize(1..=2) {
        let gives = if generator.one_in(2) { wanted.to_vec() } else { generator.any_values() };
        let local = generator.name("f");
        let (function, definition) = generator.function(local, gives);
        definitions.push(form!("($)", definition));
        if name == "flet" { &mut unseen } else { &mut generator.scope.functions }.push(function);
    }
    generator.scope.functions.extend(unseen);
    // Each calls only those made before it, which may now be written after it.
    generator.random.shuffle(&mut definitions);
    let last = generator.scope.functions.last()?.clone();
    let body = match generator.random.u32(..4) {
        0 => generator.body(wanted),
        1 if gives(&last, wanted) => call(generator, &last, false),
        // An exit of the function then has one more loop to leave.
        2 => {
            generator.scope.target = None;
            let (counter, call) = (generator.name("v"), call(generator, &last, false));
            form!("(dotimes ({counter} 2) $) $", call, generator.values(wanted))
        }
        _ => form!("$ $", call(generator, &last, false).giving(&[]), generator.values(wanted)),
    };
    Some(form!("({name} ($) $)", Form::row(definitions), body))
}

fn lambda(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let types: Vec<_> = (0..generator.random.usize(..3)).map(|_| generator.any_type()).collect();
    let (head, is_typed) = (if name == "lambda" { "" } else { "funcall " }, generator.one_in(2));
    let closure = generator.closure(&types, wanted, is_typed);
    let arguments = types.iter().map(|ty| generator.value(*ty)).collect();
    Some(form!("({head}(lambda $) $)", closure, Form::row(arguments)))
}

fn multiple_value_call(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let (several, one) = (generator.several_types(), generator.any_type());
    let closure = generator.closure(&[&several[..], &[one]].concat(), wanted, false);
    let (several, one) = (generator.values(&several), generator.value(one));
    Some(form!("(multiple-value-call (lambda $) $ (values $))", closure, several, one))
}

/// A function that gives `result`, and sequences for it, of which the shortest has `length`.
fn over_sequences(generator: &mut Generator, length: Option<usize>, result: Type) -> Form {
    let (mut types, mut elements) = (Vec::new(), Vec::new());
    for index in 0..generator.random.usize(1..=2) {
        let is_fit =
            |count| length.is_none_or(|length| count == length || index > 0 && count > length);
        let sequences = COMPOSITES.into_iter().filter_map(|ty| Some((ty, ty.elements()?)));
        let (ty, (element, _)) = generator
            .pick_any(sequences.filter(|(_, (_, count))| is_fit(*count)))
            .expect("there is a sequence of each length");
        types.push(ty);
        elements.push(element);
    }
    let is_numeric = matches!(elements[0], Type::Int | Type::Uint | Type::Float);
    let functions = generator.scope.functions.clone();
    let mut named = functions
        .iter()
        .filter(|it| it.parameters == elements && it.places.is_empty() && gives(it, &[result]));
    let function = match named.next_back() {
        Some(Function { name, .. }) => form!("#'{name}"),
        None if result == Bool && is_numeric && generator.one_in(3) => {
            types = vec![types[0]; 2];
            Form::new(format!("#'{}", generator.pick(&["<", "=", "/=", ">="])), Vec::new())
        }
        None => form!("(lambda $)", generator.closure(&elements, &[result], false)),
    };
    form!("$ $", function, Form::row(types.iter().map(|ty| generator.value(*ty)).collect()))
}

fn macrolet(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let name = generator.name("m");
    let definition = generator.pick(&[
        "(result effect) `(progn ,effect ,effect ,result)",
        "(&rest forms) `(progn ,@(reverse forms))",
        "(result &optional effect) (list 'multiple-value-prog1 result effect)",
    ]);
    let (result, effect) = (generator.values(wanted), generator.statement());
    Some(form!("(macrolet (({name} {definition})) ({name} $ $))", result, effect))
}

fn symbol_macrolet(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let (ty, is_place) = (generator.any_type(), !generator.one_in(3));
    // Where it is used, a `return` would leave some other loop.
    let target = generator.scope.target.take();
    generator.scope.reads_places = true;
    let expansion = if is_place { place(generator, ty)? } else { generator.value(ty) };
    generator.scope.reads_places = false;
    generator.scope.target = target;
    let text = expansion.print(Language::Shader);
    for (name, ..) in &generator.scope.in_memory {
        if text.split([' ', '(', ')']).any(|word| word == name) {
            generator.scope.pinned.push(name.clone());
        }
    }
    let name = generator.bind(ty, is_place);
    Some(form!("(symbol-macrolet (({name} $)) $)", expansion, generator.body(wanted)))
}
