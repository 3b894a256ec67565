//! Tests shader functions on the CPU, with no driver: `cargo test --example unit_test`.

use std::error::Error;

use clsl_runtime::pack::Raw;
use clsl_runtime::{Library, cpu};

clsl::clsl! {
    (define-struct lamp (position :vec3) (reach :float) (color :vec3))

    (define-function falloff ((gap :float) (reach :float))
      "1 at a lamp, and 0 from its reach on."
      (let ((left (max 0 (- 1 (/ gap reach)))))
        (* left left)))

    (define-function shine ((lamp lamp) (point :vec3))
      "The light that comes to POINT, and how far it has come."
      (let ((gap (distance point (lamp-position lamp))))
        (values (* (lamp-color lamp) (falloff gap (lamp-reach lamp))) gap)))

    (define-shader wall :fragment ((uv :vec2) &uniform (lamp lamp))
      (vec4 (shine lamp (vec3 uv 0)) 1))
}

fn function(name: &str) -> Result<cpu::Function, clsl_runtime::Error> {
    cpu::Function::new(&Library::from_source(wall::SOURCE)?, name)
}

/// The light that a point gets from an orange lamp at the origin, whose range is 10.
fn shine(point: [f32; 3]) -> Result<([f32; 3], f32), Box<dyn Error>> {
    let lamp = Lamp { reach: 10.0, color: [1.0, 0.5, 0.0], ..Default::default() };
    Ok(function("shine")?.call(&[&Raw(lamp), &point])?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (light, gap) = shine([3.0, 4.0, 0.0])?;
    println!("{gap} away, the lamp gives {light:?}");
    Ok(())
}

#[test]
fn light_ends_at_its_reach() -> Result<(), Box<dyn Error>> {
    let falloff = function("falloff")?;
    for (gap, expected) in [(0.0, 1.0), (1.0, 0.25), (2.0, 0.0), (50.0, 0.0)] {
        assert_eq!(falloff.call::<f32>(&[&gap, &2.0])?, expected);
    }
    Ok(())
}

#[test]
fn half_way_out_a_lamp_gives_a_quarter() -> Result<(), Box<dyn Error>> {
    assert_eq!(shine([3.0, 4.0, 0.0])?, ([0.25, 0.125, 0.0], 5.0));
    Ok(())
}
