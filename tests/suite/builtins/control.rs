//! Blocks, loops, assignments and generic functions do what they do in SBCL.

use clsl::{Stage, Target};
use clsl_core::__private::listing::{Category, built_ins};
use clsl_core::Safety;
use clsl_tests::validate;
use rspirv::dr::Operand;
use rspirv::spirv::LoopControl;

use super::forms::{agree_with_lisp, check};
use super::machines::load;

/// Common Lisp as well as shader code, once `define-function` is `defun`.
const DEFINITIONS: &str = "
    (define-modify-macro scalef (&optional (factor 2)) *)
    (define-modify-macro maxf (&rest others) max \"Raises a place.\")
    (define-modify-macro stepf (by) (lambda (old by) (- by old)))
    (define-function square (v) (* v v))
    (define-function twice (f v) (flet ((square () 0) (abs2 () 1)) (funcall f (funcall f v))))
    (define-function four-times (f v) (twice f (twice f v)))
    (define-function fold (f items) (let ((all (aref items 0)))
      (loop for i from 1 below (length items) do (setf all (funcall f all (aref items i))))
      all))
    (define-function factor (n)
      (when (< n 2) (return-from factor (values n 0)))
      (loop for d from 2 below n do (dotimes (e n) (when (= (* d e) n) (return-from factor (values d e)))))
      (values 1 n))";

/// Each gives an integer, of the integers `a` and `b`.
const FORMS: [&str; 52] = [
    "(block out (when (> a b) (return-from out a)) b)",
    "(block out (block in (if (oddp a) (return-from out 1) (return-from in 2))) 3)",
    "(block nil (+ 1 (if (plusp a) (return 7) b)))",
    "(block out (flet ((try () (when (> a 2) (return-from out 5)) 6)) (* 2 (try))))",
    "(flet ((own () (dotimes (i 9) (when (= i a) (return-from own i))) -1)) (own))",
    "(multiple-value-bind (d e) (factor (* a b)) (+ (* 100 d) e))",
    "(dotimes (i (if (> a b) (return -5) b) i) (when (= i 4) (return 40)))",
    "(do ((i 0 (1+ i)) (p 0 q) (q 1 (+ p q)) (k b)) ((>= i a) (+ p k)))",
    "(do* ((i 0 (1+ i)) (p i (+ p i))) ((>= i a) (incf p) p) (when (= p b) (return -1)))",
    "(do ((a b (1+ a)) (b a)) ((> a 8) (* a b)))",
    "(ecase (mod a 3) (0 b) ((1 2) (- b)))",
    "(+ (prog1 a (incf a b) (incf b)) (* 10 a))",
    "(progn (psetf a (+ a b) b a) (+ (* 100 a) b))",
    "(progn (psetf (values a b) (floor (+ a 20) 3)) (+ (* 100 a) b))",
    "(let ((v (vector 1 2 3)) (i 0)) (rotatef (aref v (incf i)) a (aref v (incf i))) (+ (* 100 a) (* 10 (aref v 1)) (aref v 2)))",
    "(let ((v (vector a b)) (i -1)) (scalef (aref v (incf i))) (scalef (aref v (incf i)) 3) (- (aref v 0) (aref v 1)))",
    "(progn (maxf a b 2) (stepf a 20))",
    "(loop for i from a to b sum i)",
    "(loop for i from a below b by 2 sum (* i i))",
    "(loop for i downfrom a to b count t)",
    "(loop for i from a above b by 3 sum i)",
    "(loop for i from a downto 0 sum i)",
    "(loop for i to a finally (return i))",
    "(loop for i below a for j from b by 2 finally (return (+ (* 100 i) j)))",
    "(loop for i by (incf b 9) to (* 2 (incf b)) from (- b 20) sum i)",
    "(loop for v across (vector a b 4) for i from 1 sum (* i v))",
    "(loop for v across (vector a b 4) maximize v)",
    "(loop for v across (vector a b 4) minimize (- v))",
    "(loop for i below a maximize (- -3 i))",
    "(loop repeat a sum b)",
    "(loop sum 2 repeat b)",
    "(loop repeat 6 for p = a then q for q = b then (+ p q) sum q)",
    "(loop for i below 5 for p = (* i a) while (< p 12) for q = (+ p b) sum q)",
    "(loop with p = a with q = (* 2 p) until (> p 20) do (incf p 7) (incf q) finally (return (+ p q)))",
    "(loop for i below 9 when (> i a) return i finally (return -1))",
    "(loop for i below 9 when (oddp i) sum i and count t else sum b end sum 100)",
    "(loop for i below 9 unless (< i a) when (< i b) sum i else sum 50)",
    "(loop for i below 9 sum i into total count (> total a) into late minimize (- i b) into low finally (return (+ total (* 100 late) low)))",
    "(loop for i from 1 while (< total 30) sum (* i i) into total of-type :int finally (return i))",
    "(loop for i below 3 sum (loop for j to i maximize (- a j)))",
    "(loop named outer for i below 9 do (loop for j below i when (= (* i j) (* a b)) do (return-from outer i)) finally (return-from outer 0))",
    "(loop :for i :below a :sum i)",
    "(truncate (loop for f from 0.0 to 2 by 0.25 sum (* f (float a))))",
    // The ends of the range, which Lisp's integers pass.
    "(loop for i from (- 2147483647 (abs a)) to 2147483647 count t)",
    "(loop for i from (- 2147483647 (abs a)) below 2147483647 by 3 count t)",
    "(loop for i from (+ -2147483648 (abs a)) downto -2147483648 by (1+ (abs b)) count t)",
    "(loop for i from (uint (abs a)) downto 0 count t)",
    "(loop repeat 20 for i from (- 4294967295 (uint (abs a))) to 4294967295 by 2 count t)",
    "(+ (square a) (truncate (square (* 0.5 (float b)))))",
    "(+ (twice #'square a) (twice #'1+ b))",
    "(four-times #'1- a)",
    "(- (fold #'max (vector a b 3)) (fold #'+ (vector a b)))",
];

#[test]
fn each_form_gives_what_lisp_gives() {
    agree_with_lisp(DEFINITIONS, "", &FORMS);
}

#[test]
fn what_lisp_leaves_to_an_error_has_a_result() {
    let source = "(define-function defined ((a :int))
                    (multiple-value-bind (p q) (ecase a (1 (values 5 6)))
                      (values p q
                              (loop for i from 0 to 3 by a count t)
                              (loop for i from -2147483648 to 3 by (min a 0) count t)
                              (loop for i below a for last = (+ i 9) finally (return last)))))";
    check(
        source,
        "defined",
        &[([1], [5, 6, 4, 1, 9]), ([0], [0, 0, 1, 1, 0]), ([-1], [0, 0, 1, 1, 0])],
    );
}

#[test]
fn a_definition_takes_the_name_of_an_added_form() {
    let source = "(define-macro do (form) `(1+ ,form))
                  (define-macro define-modify-macro (name) `(define-function ,name () 30))
                  (define-modify-macro block)
                  (define-function step ((n :int)) (* 2 n))
                  (define-function apply-to (f v) (funcall f v))
                  (define-function own ((a :int)) (values (do a) (block) (apply-to #'step a)))";
    check(source, "own", &[([4], [5, 30, 8])]);
}

/// No target may confuse such a function with its own of the same name.
#[test]
fn a_function_takes_the_name_of_any_built_in_function() {
    let operators = ["+", "-", "*", "/", "=", "/=", "<", ">", "<=", ">="];
    let mut names = built_ins();
    names
        .retain(|listed| listed.category != Category::Special && !operators.contains(&listed.name));
    // The shader around the call needs these.
    names.retain(|listed| !["x", "aref", "values", "workgroup-id"].contains(&listed.name));
    let definitions: String = (names.iter())
        .map(|listed| format!("(define-function {} ((n :int)) (+ n 1))", listed.name))
        .collect();
    let calls: String =
        names.iter().map(|listed| format!("(setf a ({} a))", listed.name)).collect();
    let built_in =
        "(clsl:truncate (clsl:dot (clsl:vec2 (clsl:float a)) (clsl:max (clsl:vec2 1) 0)))";
    let source =
        format!("{definitions} (define-function all ((a :int)) {calls} (values a {built_in}))");
    let count = names.len() as i32;
    check(&source, "all", &[([0], [count, 2 * count])]);
}

#[test]
fn parts_have_shorter_spellings() {
    let source = "(define-function parts ((a :int))
                    (let ((grid (vector (vector 1 2 3) (vector 4 5 6))) (v (ivec4 1 2 3 4)))
                      (incf (aref grid a 2) 10)
                      (setf (swizzle v :ar) (swizzle v :gb))
                      (values (aref grid a 2) (aref grid 1 a) (x v) (w v))))";
    check(source, "parts", &[([1], [16, 5, 3, 2]), ([2], [0, 6, 3, 2])]);
}

#[test]
fn only_a_loop_that_asks_is_marked_for_unrolling() {
    let source = "(define-shader main (:compute :workgroup-size (1)) (&uniform (n :int :storage :read-write))
                    (block unused (dotimes (i 4) (declare (unroll)) (incf n i)))
                    (loop (declare (unroll)) for i below 4 do (incf n i))
                    (do ((i 0 (1+ i))) ((= i 4)) (declare (unroll)) (incf n i))
                    (dotimes (i 4) (incf n i)))";
    let library = load(source, Safety::Guarded).unwrap_or_else(|error| panic!("{error}"));
    let program = library.compile("main", Target::Vulkan).expect("it was checked");
    validate(&program);
    clsl_tests::validate_versions(&library, "main", Target::Vulkan);
    let words = program.spirv(Stage::Compute).expect("it is a compute shader");
    let module = rspirv::dr::load_words(words).expect("it is valid");
    let operands = module.all_inst_iter().flat_map(|instruction| &instruction.operands);
    let hints = operands.filter_map(|operand| match operand {
        Operand::LoopControl(hint) => Some(*hint == LoopControl::UNROLL),
        _ => None,
    });
    assert_eq!(hints.collect::<Vec<_>>(), [true, true, true, false]);
}
