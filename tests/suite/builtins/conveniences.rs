//! Optional and keyword parameters, `typecase` and the small forms do what they do in SBCL.

use clsl_core::Library;

use super::forms::{agree_with_lisp, check};

/// What shader code has and Common Lisp lacks. The two macros follow alexandria's manual.
const PRELUDE: &str = "
    (defmacro define-macro (&rest all) `(defmacro ,@all))
    (defmacro define-struct (name &rest slots) `(defstruct ,name ,@slots))
    (shadow 'int)
    (defun int (n) n)
    (defun xor (p q) (not (eq p q)))
    (defun select (p then else) (if p then else))
    (defmacro with-gensyms (names &body body) `(let ,(loop for name in names collect `(,name (gensym))) ,@body))
    (defmacro once-only ((name) &body body)
      (let ((new (gensym))) `(let ((,new (gensym))) (list 'let (list (list ,new ,name)) (let ((,name ,new)) ,@body)))))";

const DEFINITIONS: &str = "
    (eval-when (:compile-toplevel :load-toplevel :execute) (defun doubled (form) `(* 2 ,form)))
    (define-macro twice (form) (doubled form))
    (define-macro squared (form) (once-only (form) `(* ,form ,form)))
    (define-macro swap (p q) (with-gensyms (old) `(let ((,old ,p)) (setf ,p ,q ,q ,old))))
    (define-symbol-macro dozen (twice 6))
    (define-symbol-macro first-item (aref items 0))
    (define-struct span (low :int) (high :int))
    (define-function padded ((n :int) &optional ((by :int) (* 2 n)) ((more :int) (incf by) has-more))
      (+ n (* 10 by) (* 100 more) (if has-more 5000 0)))
    (define-function keyed ((n :int) &key ((low :int) 1 has-low) ((high :int) (+ low n)))
      (+ n (* 10 low) (* 100 high) (if has-low 5000 0)))
    (define-function mixed (n &optional ((by :int) 2) &key ((plus :int) by)) (+ (* n by) plus))
    (define-function kind (v) (typecase v (:bool (if v 1 2)) ((or :float :int) (truncate (* 2 v))) (otherwise 99)))
    (define-function whole (v) (etypecase v (:int (ash v 1)) (:float (truncate v)) (span (span-high v))))";

const FORMS: [&str; 42] = [
    "(padded a)",
    "(padded a b)",
    "(padded (incf a) (incf a) (incf a b))",
    "(keyed a)",
    "(keyed a :high b)",
    "(keyed a :high (incf b) :low (incf b 2))",
    "(+ (mixed a) (mixed a b) (mixed a 3 :plus b))",
    "(funcall #'keyed a :low b)",
    "(flet ((step-by (&optional ((by :int) (incf b))) (incf a by))) (step-by) (step-by 10) (+ (* 100 (step-by)) b))",
    "(labels ((outer (&key ((n :int) (inner))) (* 2 n)) (inner (&key ((n :int) a)) (+ n b))) (+ (outer) (outer :n (inner :n 1))))",
    "(dotimes (i 9 -1) (flet ((try (&optional ((n :int) (if (> i a) (return i) 1))) n)) (incf b (try))))",
    "(+ (kind a) (kind (> a b)) (kind (float b)) (kind (vector a)))",
    "(+ (whole a) (whole (* 1.5 (float b))) (whole (make-span :low a :high b)))",
    "(typecase (incf a) (:float 0) (t a))",
    "(progn (psetq a b b (+ a b)) (+ (* 100 a) b))",
    "(+ (* 10000 (shiftf a b (+ a b))) (* 100 a) b)",
    "(let ((v (vector 1 2 3)) (i -1)) (+ (shiftf (aref v (incf i)) (aref v (incf i)) (incf a i)) (* 10 (aref v 0)) (* 100 (aref v 1))))",
    "(+ (prog2 (incf a) a (incf a b)) (* 100 a))",
    "(loop for i below 9 do (when (> i a) (loop-finish)) sum i)",
    "(loop for i below 9 do (dotimes (j i) (when (= j b) (loop-finish))) finally (return i))",
    "(loop for i below 4 sum (loop for j below 9 count t do (flet ((stop () (loop-finish))) (when (= j (+ i a)) (stop)))))",
    "(let ((s (make-span :low a :high b))) (with-accessors ((l span-low) (h span-high)) s (incf h l) (setf l 3)) (* (span-low s) (span-high s)))",
    "(reduce #'- (vector a b 3))",
    "(reduce #'- (vector a b 3 4 5 6 7) :from-end t)",
    "(reduce #'- (vector a b 3 4 5) :initial-value 100)",
    "(reduce (lambda (n sum) (+ (* 2 sum) n)) (vector a b 1) :from-end t :initial-value b)",
    "(reduce #'max (vector a b -9 0 1 2) :key #'abs)",
    "(block out (reduce (lambda (p q) (if (> p 9) (return-from out (- p)) (+ p q))) (vector a b 1 2 3 4)))",
    "(aref (make-array 3 :initial-contents '(4 5 6)) (mod a 3))",
    "(aref (make-array 2 :initial-contents (list (incf a) (incf a b))) (mod b 2))",
    "(aref (make-array 2 :initial-contents (vector a b)) 1)",
    "(let ((items (vector a b))) (incf first-item dozen) (let ((dozen 1)) (+ first-item dozen)))",
    "(+ (squared (incf a)) a)",
    "(let ((old 7)) (swap a old) (+ (* 100 a) old))",
    "(do ((i 0 (1+ i))) (nil) (when (> i a) (return (* i b))))",
    "(loop while t do (when (> (incf a 3) 9) (return a)))",
    "(if (eql (> a 1) (> b 1)) 1 (if (xor (> a 1) t) 2 3))",
    "(truncate (* 2.5 (float a) (if (> a b) 1 -1)))",
    "(truncate (+ 0.25 (cond ((> a 5) 1) ((> a 0) (if (> b 3) 2 0.75)) (t (case b (0 4) (otherwise 5))))))",
    "(truncate (* (select (> a b) 3 4) (if (> a 2) (float b) (if (> a 0) 1 2))))",
    "(let ((sum (uint 0))) (dotimes (j 4) (incf sum (* j (uint (abs a))))) (int sum))",
    "(int (loop for j from 3 downto 0 sum (+ (uint (abs b)) j)))",
];

#[test]
fn each_form_gives_what_lisp_gives() {
    agree_with_lisp(DEFINITIONS, PRELUDE, &FORMS);
}

#[test]
fn a_swizzle_is_a_function_and_a_place() {
    let source = "(define-function apply-to (f v) (funcall f v))
                  (define-function bar ((n :int)) (* 2 n))
                  (define-function parts ((a :int))
                    (let ((v (ivec4 1 2 3 a)))
                      (setf (wx v) (rg v))
                      (incf (x (zy v)) a)
                      (values (dot (xyzw v) (ivec4 1000 100 10 1)) (x (apply-to #'wwy v)) (bar a)
                              (dot (zero :ivec2) (gb v)))))";
    check(source, "parts", &[([4], [2271, 1, 8, 0])]);
}

/// The walk over every built-in holds the evaluator to SBCL, and this holds constants to the evaluator.
#[test]
fn a_constant_is_what_its_form_computes() {
    for form in [
        "(normalize (vec3 1 2 3))",
        "(* (inverse (mat2 1 2 3 4)) (sin (vec2 1 2)))",
        "(expt (complex 1.0 2.0) (complex 0.5 (sqrt (x (vec2 2)))))",
        "(* (dfloat 1d-1) (dfloat 3d0))",
        "(values (truncate (* (vec2 1e20 -3.5) 2)))",
        "(expt (ivec2 2 -3) (isqrt (ivec2 17 99)))",
        "(let ((v (vec2 3 4))) (if (> (norm v) 4) (vector v (yx v)) (vector v v)))",
        "(pack-unorm-4x8 (smoothstep 0 1 (vec4 0.1 0.4 0.7 2)))",
        "(reduce #'+ (dvec3 1 2 3))",
        "(/ (vec2 1 float-infinity) (vec2 float-infinity 2))",
    ] {
        let mut library = Library::new();
        library
            .load("constant.clsl", &format!("(defconstant +it+ {form})"))
            .unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(library.eval("+it+").unwrap(), library.eval(form).unwrap(), "{form}");
    }
}
