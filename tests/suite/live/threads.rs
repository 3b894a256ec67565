//! Eight threads redefine and compile at once.

use std::sync::Barrier;
use std::thread;

use clsl::{Program, Target};
use clsl_runtime::{DefinitionKind, Registry};
use clsl_tests::{Random, compile};

const SHADER: &str = "(define-shader mixed :fragment () (vec4 (red) (green) (blue) 1))";

/// One change of three definitions. A program of parts of two changes equals no state's.
fn state(number: u32) -> String {
    format!(
        "(define-function red () {number}.25) (define-macro green () {number}.5)
         (define-function blue () {number}.75)"
    )
}

#[test]
fn each_program_is_that_of_a_state_that_existed() {
    let states: Vec<Program> = (0..8).map(|number| compile(&(state(number) + SHADER))).collect();
    let (registry, start) = (Registry::new(), Barrier::new(8));
    registry.define("first", &(state(0) + SHADER)).unwrap();
    let work = |seed: u32| {
        let (mut random, mut changes, mut seen) = (Random::new(seed.into()), 0, Vec::new());
        let own = format!("own-{seed}");
        start.wait();
        for _ in 0..60 {
            match random.uint(0..8) {
                0..2 => {
                    assert_eq!(registry.define("change", &state(seed)).unwrap(), []);
                    changes += 1;
                }
                2 => {
                    registry.define("own", &format!("(defconstant {own} 1)")).unwrap();
                    registry.remove(DefinitionKind::Constant, &own).unwrap();
                    changes += 2;
                }
                3 => _ = registry.define("wrong", &(state(99) + "(define-struct)")).unwrap_err(),
                4 => registry.forget_programs(),
                _ => {
                    let program = registry.compile("mixed", Target::Vulkan).unwrap();
                    seen.push(states.iter().position(|state| *state == *program).unwrap());
                }
            }
        }
        (changes, seen)
    };
    let results = thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|seed| scope.spawn(move || work(seed))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    assert_eq!(registry.generation(), 1 + results.iter().map(|(changes, _)| changes).sum::<u64>());
    assert!(results.iter().flat_map(|(_, seen)| seen).any(|state| *state > 0));
}
