//! A guard that cannot fire is left out, as is dead code, and every other guard stays.

use clsl::Stage;
use clsl_core::{Library, Safety, Target};
use clsl_tests::{Random, compile_named};

use super::compute::run;

/// `n` and `u` are any integers, and `(at index)` reads an array whose element `i` is `i + 1`.
fn shader(size: &str, body: &str) -> String {
    format!(
        "(define-specialization +width+ :uint 32)
         (define-macro at (index) `(aref table ,index))
         (define-function twice ((n :int)) (* n 2))
         (define-shader main (:compute :workgroup-size {size})
             (&uniform (data (:array :int) :storage :read-write))
           (let* ((table (the (:array :int 16) (vector 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)))
                  (n (let () (declare (optimize (safety 0))) (aref data 0)))
                  (u (uint n))
                  (sum 0))
             {body}
             (let () (declare (optimize (safety 0)))
               (setf (aref data (+ 1 (local-invocation-index))) sum))))"
    )
}

fn words(source: &str, safety: Safety) -> usize {
    let mut library = Library::new();
    library.set_safety(safety);
    library.load("test.clsl", source).unwrap_or_else(|error| panic!("{error}"));
    let program = library.compile("main", Target::Vulkan).unwrap();
    program.spirv(Stage::Compute).unwrap().len()
}

#[test]
fn guards_that_cannot_fire_are_left_out() {
    let reads = [
        "(logand n 15)",
        "(mod n 16)",
        "(rem u 16)",
        "(min u 15)",
        "(clamp n 0 15)",
        "(max 0 (min n 15))",
        "(ash u -28)",
        "(if (> n 0) 3 (logand n 7))",
        "(x (local-invocation-id))",
        "(+ 12 (y (local-invocation-id)))",
        "(- 15 (int (local-invocation-index)))",
        "(nth-value 1 (floor u 16))",
    ];
    let reads = reads.map(|index| format!("(setf sum (at {index}))"));
    let others = [
        "(dotimes (i 8) (incf sum (at (1+ (* i 2)))))",
        "(dotimes (i (min n 15)) (incf sum (at (1+ i))))",
        "(dotimes (i 4) (dotimes (j 4) (incf (at (+ (* i 4) j)) n))) (setf sum (at 3))",
        "(loop for i from 2 below 16 do (dotimes (j n) (incf sum (at (- i 2)))))",
        "(loop for i from 15 downto 0 do (incf sum (at i)))",
        "(do ((i 0 (+ i 2))) ((>= i 16)) (incf sum (at i)))",
        "(dotimes (i (length data)) (incf sum (aref data i)))",
        "(when (< u (uint (length data))) (setf (aref data u) 1))",
        "(when (< u 16) (setf sum (at u)))",
        "(when (<= 0 n 15) (setf sum (at n)))",
        "(unless (or (< n 0) (> n 15)) (setf sum (at n)))",
        "(when (> u 15) (return-from main)) (setf sum (at u))",
        "(unless (zerop u) (setf sum (int (floor 100 u))))",
        "(when (> n 0) (setf sum (truncate 100 n)))",
    ];
    for body in reads.iter().map(String::as_str).chain(others) {
        let source = shader("(4 4)", body);
        assert_eq!(words(&source, Safety::Guarded), words(&source, Safety::Unguarded), "{body}");
    }
}

/// Each reads past the array, which gives 0, and which the evaluator would refuse unguarded.
#[test]
fn guards_that_can_fire_stay() {
    let cases = [
        ("(setf sum (at (logand n 16)))", 16, 0),
        ("(setf sum (at (rem n 16)))", -3, 0),
        ("(setf sum (at (min n 15)))", -3, 0),
        ("(setf sum (at (min (abs n) 15)))", i32::MIN, 0),
        ("(setf sum (at (1- (logand u 15))))", 0, 0),
        ("(when (>= n 0) (setf sum (at (min (1+ n) 15))))", i32::MAX, 0),
        ("(when (>= n 0) (setf sum (at (min (* n 2) 15))))", 1 << 30, 0),
        ("(when (< n 16) (setf sum (at n)))", -1, 0),
        ("(when (<= u 16) (setf sum (at u)))", 16, 0),
        ("(when (or (< u 16) (= u 20)) (setf sum (at u)))", 20, 0),
        ("(when (< u 16) (setf sum 7)) (incf sum (at u))", 16, 0),
        ("(if (< u 16) (setf sum 7) (setf sum (at u)))", 16, 0),
        ("(when (< u 16) (incf u) (setf sum (at u)))", 15, 0),
        ("(when (< u 16) (dotimes (i 2) (incf sum (at u)) (incf u)))", 15, 16),
        ("(flet ((bump () (incf u))) (when (< u 16) (bump) (setf sum (at u))))", 15, 0),
        ("(dotimes (i 17) (incf sum (at i)))", 0, 136),
        ("(loop for i from 0 to 16 do (incf sum (at i)))", 0, 136),
        (
            "(let ((i 0)) (dotimes (k 3) (when (< i 16) (incf sum (at i))) (incf i #x40000000)))",
            0,
            1,
        ),
        ("(let ((i (uint 1))) (dotimes (k 3) (incf sum (at i)) (decf i)))", 0, 3),
        ("(let ((i 0)) (loop (when (>= i 16) (return)) (incf i)) (setf sum (at i)))", 0, 0),
        ("(when (<= u (uint (length data))) (setf sum (aref data u)))", 2, 0),
    ];
    for (body, n, expected) in cases {
        assert_eq!(run(&shader("(1)", body), [1; 3], &[n as u32, 9])[1], expected, "{body}");
    }
}

#[test]
fn an_invocation_is_bounded_only_by_a_size_that_cannot_change() {
    let expected: Vec<u32> = (0..=32).map(|lane| if lane <= 16 { lane } else { 0 }).collect();
    for index in ["(local-invocation-index)", "(x (local-invocation-id))"] {
        let body = format!("(setf sum (at {index}))");
        assert_eq!(run(&shader("(32)", &body), [1; 3], &[0; 33]), expected);
        let source = shader("(+width+)", &body);
        assert_eq!(run(&source, [1; 3], &[0; 33]), expected);
        let small = source.replace(":uint 32", ":uint 4");
        assert!(words(&small, Safety::Guarded) > words(&small, Safety::Unguarded));
    }
}

#[test]
fn dead_code_is_left_out() {
    let bare = words(&shader("(1)", "(setf sum n)"), Safety::Guarded);
    for dead in [
        "(twice n)",
        "(let ((unread 0)) (setf unread (twice n)))",
        "(when (> (logand n 3) 3) (setf sum (twice n)))",
    ] {
        let source = shader("(1)", &format!("(setf sum n) {dead}"));
        assert_eq!(words(&source, Safety::Guarded), bare, "{dead}");
        compile_named(&source, "main");
    }
}

/// The variables `v0` to `v2`, then the counters of the loops, and a hash of what has been read.
struct State {
    variables: Vec<i64>,
    hash: i32,
}

/// Source, and what it does. A statement gives whether it leaves its loop.
type Code<T> = (String, Box<dyn Fn(&mut State) -> T>);

struct Generator {
    random: Random,
    is_signed: bool,
}

fn wrap(number: i64, is_signed: bool) -> i64 {
    if is_signed { (number as i32).into() } else { (number as u32).into() }
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.random.uint(0..count as u32) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn number(&mut self) -> i64 {
        let edges = [0, 0, 1, 2, 3, 7, 8, 14, 15, 15, 16, 16, 17, -1, -2, 0x7fff_ffff, 1 << 31];
        wrap(self.pick(&edges), self.is_signed)
    }

    fn constant(&mut self) -> Code<i64> {
        let number = self.number();
        (number.to_string(), Box::new(move |_| number))
    }

    fn integer(&mut self, variables: usize, depth: usize) -> Code<i64> {
        if depth == 0 || self.below(3) == 0 {
            let at = self.below(variables);
            return (format!("v{at}"), Box::new(move |state| state.variables[at]));
        }
        let (name, operate) = self.pick::<(_, fn(i64, i64) -> i64)>(&[
            ("+", |a, b| a + b),
            ("-", |a, b| a - b),
            ("*", i64::wrapping_mul),
            ("min", i64::min),
            ("max", i64::max),
            ("logand", |a, b| a & b),
            ("logxor", |a, b| a ^ b),
        ]);
        let (a, b) = (self.integer(variables, depth - 1), self.operand(variables, depth - 1));
        let is_signed = self.is_signed;
        let value = move |state: &mut State| wrap(operate(a.1(state), b.1(state)), is_signed);
        (format!("({name} {} {})", a.0, b.0), Box::new(value))
    }

    fn operand(&mut self, variables: usize, depth: usize) -> Code<i64> {
        if self.below(4) == 0 { self.integer(variables, depth) } else { self.constant() }
    }

    fn test(&mut self, variables: usize) -> Code<bool> {
        if self.below(4) == 0 {
            let (a, b, all) =
                (self.test(variables), self.test(variables), self.pick(&[true, false]));
            let text = format!("({} {} {})", if all { "and" } else { "or" }, a.0, b.0);
            return (
                text,
                Box::new(move |state| if a.1(state) == all { b.1(state) } else { !all }),
            );
        }
        let (name, holds) = self.pick::<(_, fn(&i64, &i64) -> bool)>(&[
            ("<", i64::lt),
            ("<=", i64::le),
            (">", i64::gt),
            (">=", i64::ge),
            ("=", i64::eq),
            ("/=", i64::ne),
        ]);
        let (a, b) = (self.integer(variables, 1), self.operand(variables, 0));
        (
            format!("({name} {} {})", a.0, b.0),
            Box::new(move |state| holds(&a.1(state), &b.1(state))),
        )
    }

    fn block(&mut self, variables: usize, depth: usize) -> Code<bool> {
        let (texts, acts): (Vec<_>, Vec<_>) = (0..3).map(|_| self.act(variables, depth)).unzip();
        let all = move |state: &mut State| acts.iter().any(|act| act(state));
        (format!("(progn {})", texts.join(" ")), Box::new(all))
    }

    fn act(&mut self, variables: usize, depth: usize) -> Code<bool> {
        let (at, is_signed) = (self.below(3), self.is_signed);
        let set = move |text: String, value: Box<dyn Fn(&mut State) -> i64>| -> Code<bool> {
            let act = move |state: &mut State| {
                state.variables[at] = wrap(value(state), is_signed);
                false
            };
            (format!("(setf v{at} {text})"), Box::new(act))
        };
        match self.below(if depth == 0 { 7 } else { 14 }) {
            0 => {
                let (text, value) = self.integer(variables, 2);
                set(text, value)
            }
            1 => {
                let step = self.number();
                set(format!("(+ v{at} {step})"), Box::new(move |state| state.variables[at] + step))
            }
            2 => {
                let (text, test) = self.test(variables);
                (format!("(when {text} (return))"), test)
            }
            3..7 => {
                let (text, index) = self.integer(variables, 2);
                let read = move |state: &mut State| {
                    let element = Some(index(state) + 1).filter(|one| (1..=16).contains(one));
                    state.hash =
                        state.hash.wrapping_mul(31).wrapping_add(element.unwrap_or(0) as i32);
                    false
                };
                (format!("(setf sum (+ (* sum 31) (at {text})))"), Box::new(read))
            }
            7..11 => {
                let test = self.test(variables);
                let [yes, no] = [(); 2].map(|()| self.block(variables, depth - 1));
                let text = format!("(if {} {} {})", test.0, yes.0, no.0);
                (
                    text,
                    Box::new(move |state| if test.1(state) { yes.1(state) } else { no.1(state) }),
                )
            }
            _ => {
                let (count, most) = (self.integer(variables, 1), self.pick(&[3, 16, 17]));
                let body = self.block(variables + 1, depth - 1);
                let text = format!("(dotimes (v{variables} (min {} {most})) {})", count.0, body.0);
                let rounds = move |state: &mut State| {
                    (0..count.1(state).min(most)).any(|counter| {
                        state.variables[variables] = counter;
                        body.1(state)
                    });
                    false
                };
                (text, Box::new(rounds))
            }
        }
    }
}

/// Tests, loops and steps about the ends of an array and of the integers, against Rust's results.
#[test]
fn random_ranges_lose_no_guard() {
    for seed in 0..300 {
        let mut generator = Generator { random: Random::new(seed), is_signed: seed % 2 == 0 };
        let (ty, first) = (if generator.is_signed { "int" } else { "uint" }, generator.number());
        let (second, (text, act)) = (generator.number(), generator.block(3, 2));
        let mut library = Library::new();
        let source = format!(
            "(define-macro at (index) `(aref table ,index))
             (define-function f ((v0 :{ty}))
               (let ((table (the (:array :int 16) (vector 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)))
                     (v1 (the :{ty} {first})) (v2 (the :{ty} {second})) (sum 0))
                 (dotimes (round 3 sum) (loop {text} (return)))))"
        );
        library.load("random.clsl", &source).unwrap_or_else(|error| panic!("{error}"));
        for argument in [(); 3].map(|()| generator.number()) {
            let mut state = State { variables: vec![argument, first, second, 0, 0], hash: 0 };
            (0..3).for_each(|_| _ = act(&mut state));
            let value = library.eval(&format!("(f {argument})"));
            let value = value.unwrap_or_else(|error| panic!("{error}\n{source}"));
            assert_eq!(value, state.hash.to_string(), "of {argument}: {source}");
        }
    }
}
