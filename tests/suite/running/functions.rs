//! Shader functions, called with Rust values.

use clsl_runtime::cpu::Function;
use clsl_runtime::pack::{Raw, Slots};
use clsl_runtime::{DiagnosticKind, Library, RunError};

clsl::clsl! {
    #![source = PHYSICS]
    (define-struct body (mass :float) (at :vec3) (far :dfvec3))
    (define-uniform *drag* :vec2 :value (vector 0.5 0.25))
    (define-uniform *time* :float)
    (define-uniform *map* :sampler2d)
    (define-function heavier ((body body) (twice :bool))
      (when twice (setf (body-mass body) (* 2 (body-mass body))))
      (values body (not twice)))
    (define-function slowed ((speed :float)) (* speed (y *drag*) *time*))
    (define-function mapped () (sample *map* (vec2 0) :level 0))
    (define-function steep ((a :float)) (dfdx a))
    (define-function spin ((n :int))
      (loop (when (zerop n) (return n))))
    (define-shader hold (:compute :workgroup-size (1)) (&uniform (one body :storage :read-write))
      (setf one (heavier one t)))
}

// Neither a second invocation nor a constant of that name meets the constants of the text.
clsl::clsl! {
    #![source = OTHER]
    (defconstant +source+ 3)
    (define-function triple ((n :int)) (* n +source+))
}

fn function(name: &str) -> Result<Function, clsl_runtime::Error> {
    Function::new(&Library::from_source(PHYSICS).unwrap(), name)
}

#[test]
fn structs_and_several_values_go_in_and_out() {
    let far = [1e9 + 0.25, 2.0, -3.5];
    let body = Body { mass: 1.5, at: [1.0, 2.0, 3.0], far: far.into(), ..Default::default() };
    let heavier = function("heavier").unwrap();
    assert_eq!(heavier.call(&[&Raw(body), &true]), Ok((Raw(Body { mass: 3.0, ..body }), false)));
    let slots = Slots(&[("mass", &1.5), ("at", &[1, 2, 3]), ("far", &far)]);
    assert_eq!(heavier.call(&[&slots, &false]), Ok(((1.5f32, body.at, far), true)));
    let triple = Function::new(&Library::from_source(OTHER).unwrap(), "triple").unwrap();
    assert_eq!(triple.call(&[&5]), Ok(5 * SOURCE));
}

#[test]
fn uniforms_have_their_values_or_those_given() {
    let slowed = function("slowed").unwrap();
    assert!(slowed.call::<f32>(&[&8]).unwrap_err().to_string().contains("`*time*`"));
    let slowed = slowed.uniform("*time*", &3).unwrap();
    assert_eq!(slowed.call(&[&8]), Ok(6.0f32));
    assert_eq!(slowed.uniform("*drag*", &[0, 2]).unwrap().call(&[&8]), Ok(48.0f32));
}

#[test]
fn mistakes_are_named() {
    for (name, part) in
        [("spun", "did you mean `spin`?"), ("mapped", "`*map*`"), ("steep", "`dfdx`")]
    {
        let error = function(name).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
    let spin = function("spin").unwrap();
    let text = |outcome: Result<f32, RunError>| outcome.unwrap_err().to_string();
    assert_eq!(text(spin.call(&[])), "`spin` takes 1 argument, and has 0");
    assert!(text(spin.call(&[&0.5])).starts_with("in `n`:"));
    assert!(text(spin.call(&[&0])).contains("read as `f32`"));
}

#[test]
fn a_loop_that_never_ends_is_an_error_at_its_line_of_this_file() {
    let outcome = function("spin").unwrap().fuel(1000).call::<i32>(&[&1]);
    let Err(RunError::Shader(error)) = outcome else { panic!("{outcome:?}") };
    let (fault, text) = (&error.diagnostics()[0], include_str!("functions.rs"));
    assert_eq!((fault.kind(), fault.definition()), (DiagnosticKind::Limit, Some("spin")));
    let place = fault.location().unwrap();
    assert!(place.file().ends_with("functions.rs"));
    assert!(text.lines().nth(place.line() - 1).unwrap().contains("(loop"), "{error}");
}

#[test]
fn a_lone_form_is_in_no_definition() {
    let error = Library::new()
        .eval("(let ((n 0)) (declare (optimize (safety 0))) (dotimes (i 2) (setf n (mod 1 i))) n)");
    assert_eq!(error.unwrap_err().diagnostics()[0].definition(), None);
}
