//! The comments of an IR text that say what the evaluator must give.
//!
//! | Comment | Runs |
//! |---|---|
//! | `;; call: NAME NUMBER... => NUMBER...` | a function |
//! | `;; dispatch: WORD... => WORD...` | two workgroups. The words are the buffer `data`, before and after |
//! | `;; invoke: NUMBER... => NUMBER...` | a vertex stage, from its input at location 0 to its position |
//! | `;; shade: A B C D WORD... => A B C D WORD...` | a quad. Each pixel's input and output at location 0, or `-` if it is discarded, and then the buffer |

use clsl_runtime::ir::{BuiltIn, Module, Number, Slot, Values};

fn numbers(words: &[&str]) -> Vec<Number> {
    words.iter().map(|word| Number::Float(word.parse().unwrap())).collect()
}

fn printed(numbers: &[Number]) -> Vec<String> {
    numbers.iter().map(|number| number.to_f64().to_string()).collect()
}

fn at(values: &Values, slot: Slot) -> Vec<String> {
    printed(&values.iter().find(|(own, _)| *own == slot).unwrap().1)
}

/// Gives `run` a buffer of these words, and gives them as it leaves them.
fn with_buffer(words: &[&str], run: impl FnOnce(&mut [(&str, &mut [u8])])) -> Vec<String> {
    let mut words: Vec<i32> = words.iter().map(|word| word.parse().unwrap()).collect();
    run(&mut [("data", clsl::bytemuck::cast_slice_mut(&mut words))]);
    words.iter().map(i32::to_string).collect()
}

fn run(module: &Module, kind: &str, given: &[&str]) -> Option<Vec<String>> {
    let input = |words: &[&str]| vec![(Slot::Location(0), numbers(words))];
    Some(match kind {
        "call" => printed(&module.call(given[0], &numbers(&given[1..])).unwrap()),
        "dispatch" => with_buffer(given, |buffers| module.dispatch([2, 1, 1], buffers).unwrap()),
        "invoke" => {
            at(&module.invoke(&input(given), &mut []).unwrap(), Slot::BuiltIn(BuiltIn::Position))
        }
        "shade" => {
            let quad = [0, 1, 2, 3].map(|pixel| input(&given[pixel..=pixel]));
            let mut pixels = Vec::new();
            let words = with_buffer(&given[4..], |buffers| {
                for outputs in module.shade(&quad, buffers).unwrap() {
                    pixels.extend(
                        outputs.map_or(vec!["-".into()], |all| at(&all, Slot::Location(0))),
                    );
                }
            });
            [pixels, words].concat()
        }
        _ => return None,
    })
}

/// Makes each run that `text` has a comment for, and gives their count.
pub fn check_runs(name: &str, text: &str, module: &Module) -> usize {
    let mut count = 0;
    for line in text.lines().filter_map(|line| line.strip_prefix(";; ")) {
        let Some((kind, rest)) = line.split_once(": ") else { continue };
        let Some((given, wanted)) = rest.split_once("=>") else { continue };
        let given: Vec<_> = given.split_whitespace().collect();
        let Some(got) = run(module, kind, &given) else { continue };
        let value = |word: &str| word.parse::<f64>().ok();
        let got: Vec<_> = got.iter().map(|word| value(word)).collect();
        let wanted: Vec<_> = wanted.split_whitespace().map(value).collect();
        assert_eq!(got, wanted, "{name}: {line}\n{module}");
        count += 1;
    }
    count
}
