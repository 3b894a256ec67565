//! The special forms, and the functions that take functions. `check` holds what they do.

use super::Special::*;
use super::{Kind, Quantifier, Row, Special, ValueFunction};

const fn form(usage: &'static str, special: Special, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Special(special))
}

/// A special form whose name no definition can take. A new one is a plain [`form`], so that adding
/// it breaks no program.
const fn reserved(usage: &'static str, special: Special, documentation: &'static str) -> Row {
    form(usage, special, documentation).reserved()
}

pub(super) const fn function(
    usage: &'static str,
    function: ValueFunction,
    documentation: &'static str,
) -> Row {
    Row::new(usage, documentation, Kind::Value(function))
}

const fn quantifier(
    usage: &'static str,
    quantifier: Quantifier,
    documentation: &'static str,
) -> Row {
    function(usage, ValueFunction::Quantifier(quantifier), documentation)
}

const NO_VALUE: Special =
    Misplaced("a function is no value: write it in `funcall`, `map`, `every` or their kin");

pub(super) const ROWS: &[Row] = &[
    reserved("(progn form ...)", Progn, "The forms in order. The last gives the values.").gives("(progn 1 2)", "2"),
    reserved("(let ((variable value) ...) form ...)", Let, "Evaluates the values, then binds each variable to its own. \
        A variable keeps the type of its first value, or the one that a declaration gives it.")
        .gives("(let ((a 1) (b 2)) (declare (type :float a)) (values a b))", "1.0 2"),
    reserved("(let* ((variable value) ...) form ...)", LetStar, "As `let`, but each value sees the variables before it.").gives("(let* ((a 2) (b (* a a))) b)", "4"),
    reserved("(locally (declare ...) form ...)", Locally, "The forms, with the declarations in effect.").gives("(locally (declare (optimize (safety 0))) (truncate 7 2))", "3 1"),
    reserved("(declare declaration ...)", Misplaced("a declaration stands at the start of the body of a definition, `let`, `locally` or their kin"),
        "Stands at the start of a body. `(type type variable ...)` gives variables their type. `(optimize (safety 0))` \
         leaves out the guards. `(derivative-uniformity severity)`, `:error`, `:warning` or `:off`, says what becomes \
         of a derivative in control flow that may not be uniform. `(unroll)`, in a `dotimes`, a `do` or a `loop`, asks \
         the driver to unroll it. `ignore` and `ignorable` change nothing.")
        .gives("(let ((n 1)) (declare (type :uint n)) (- n 2))", "4294967295"),
    reserved("(the type value)", The, "The value, which must have the type. A number written in the code becomes that type. Of a place, it is a place.").gives("(the :float 1/2)", "0.5"),
    reserved("(if test then [else])", If, "`then` if the `:bool` test is true, and `else` if not. It gives a value where both give one of one type. \
        If both are numbers written in the code, that value takes the type that it meets, as they would.").gives("(if (< 1 2) 1 2.5)", "1.0"),
    reserved("(when test form ...)", When, "The forms, if the test is true. It gives no value.").gives("(let ((n 1)) (when (plusp n) (incf n)) n)", "2"),
    reserved("(unless test form ...)", Unless, "The forms, if the test is false. It gives no value.").gives("(let ((n 1)) (unless (plusp n) (incf n)) n)", "1"),
    reserved("(cond (test form ...) ...)", Cond, "The forms of the first clause whose test is true. It gives a value \
        where its last test is `t`.").gives("(cond ((> 1 2) 10) ((> 2 1) 20) (t 30))", "20"),
    reserved("(case key (keys form ...) ...)", Case, "The forms of the first clause whose keys, one or a list of them \
        written in the code, hold `key`, which is an integer, an enum or a keyword. It gives a value where its last clause is `otherwise` or `t`.")
        .gives("(case 3 (1 10) ((2 3) 20) (otherwise 30))", "20"),
    form("(ecase key (keys form ...) ...)", Ecase, "As `case`, but it gives a value with no `otherwise`. A shader \
        cannot signal an error, so where no key matches no clause runs, and each value is zero. On an enum or \
        an option, it must name every member.")
        .gives("(ecase 3 (1 10) (2 20))", "0"),
    form("(typecase value (type form ...) ...)", Typecase, "The forms of the first clause whose type is the value's. \
        It is chosen while the code is checked, and no other clause is, so a generic function can stand for overloads. \
        `(or type ...)` matches any of several, `(:array type)` an array of any length, and `otherwise` or `t` every \
        type. Where none matches it gives no value.").gives("(typecase (vec2 3 4) (:float 1) ((or :vec2 :vec3) 2))", "2"),
    form("(etypecase value (type form ...) ...)", Etypecase, "As `typecase`, but a value that no clause matches is an error.")
        .shown("(define-function brightest (c)\n  (etypecase c\n    (:float c)\n    (:vec3 (max (x c) (y c) (z c)))))\n(define-function both ((c :vec3)) (+ (brightest c) (brightest 0.5)))"),
    reserved("(and boolean ...)", And, "Evaluates until one is false, and says whether none was.").gives("(and t (> 1 2))", "NIL"),
    reserved("(or boolean ...)", Or, "Evaluates until one is true, and says whether one was.").gives("(or nil (< 1 2))", "T"),
    reserved("(dotimes (variable count [result]) form ...)", Dotimes, "The forms for each integer from 0 to below `count`, then `result`. The variable has the count's type, and cannot be assigned. \
        If the count is a number written in the code, the variable also fits where a `:uint` is wanted.")
        .gives("(let ((sum 0)) (dotimes (i 5 sum) (incf sum i)))", "10"),
    form("(do ((variable first [next]) ...) (test result ...) form ...)", Do, "Binds the variables as `let` does. Until \
        the test is true, runs the forms and gives every variable its `next` at once. Then it gives the last result. \
        With the test `nil` and no result, it gives what its `return` does.")
        .gives("(do ((n 0 (1+ n)) (a 0 b) (b 1 (+ a b))) ((= n 10) a))", "55"),
    form("(do* ((variable first [next]) ...) (test result ...) form ...)", DoStar, "As `do`, but binds and steps the variables one after another.")
        .gives("(do* ((n 1 (1+ n)) (sum n (+ sum n))) ((= n 4) sum))", "10"),
    reserved("(loop clause ...)", Loop, "With forms in parentheses alone, runs them again and again, until a `return` leaves. Otherwise it takes these clauses, after an optional `named name`:\n\n\
        - `for variable [from a] [to b] [by step]` counts, in the type that the numbers share. `downfrom`, `downto` and \
        `above` count down; `below` and `above` stop short of the limit. The variable cannot be assigned. With a limit, \
        a step that would wrap around, or that is not above zero, ends the loop. Between written bounds that keep it at 0 \
        or above, the variable also fits where a `:uint` is wanted.\n\
        - `for variable across sequence` takes each element, component or column.\n\
        - `for variable = first [then next]` is set in each round, and `with variable = value` once.\n\
        - `repeat count`, `while test` and `until test` end the loop. `while t` never does, so the loop gives what its `return` does.\n\
        - `do form ...` runs forms, and `return value` leaves at once.\n\
        - `sum value`, `count test`, `minimize value` and `maximize value` gather the loop's value, or with `into variable` that variable's. If the loop never runs, they give 0.\n\
        - `when test clause`, or `if` or `unless`, may go on with `and clause`, `else clause` and `end`.\n\
        - `finally form ...` runs when the loop ends other than by `return`.\n\n\
        A variable has the type of its first value, or the one after `of-type`, and is zero until it has a value.")
        .gives("(loop for i from 9 downto 0 when (oddp i) sum (* i i))", "165"),
    form("(loop-finish)", LoopFinish, "Ends the innermost `loop` that has clauses, as a `while` would: `finally` runs, \
        and the loop gives what it has gathered.").gives("(loop for i below 9 do (when (= i 4) (loop-finish)) sum i)", "6"),
    form("(block name form ...)", Block, "The forms in order, which `return-from` may leave. The body of a function or a shader is a block of its name.")
        .gives("(block search (dotimes (i 9) (dotimes (j i) (when (= (* i j) 12) (return-from search (ivec2 i j))))) (ivec2 -1))", "#(4 3)"),
    form("(return-from name [value])", ReturnFrom, "Leaves the block, the function or the shader of that name, which gives the value.")
        .gives("(flet ((root ((n :int)) (when (minusp n) (return-from root -1)) (isqrt n))) (root -4))", "-1"),
    reserved("(return [value])", Return, "Leaves the innermost `dotimes`, `do`, `loop` or block named `nil`, which \
        gives the value.").gives("(dotimes (i 32 -1) (when (logbitp i 40) (return i)))", "3"),
    form("(prog1 first form ...)", Prog1, "Evaluates all in order, and gives the value of the first.").gives("(let ((n 7)) (prog1 n (incf n)))", "7"),
    form("(prog2 first second form ...)", Prog2, "Evaluates all in order, and gives the value of the second.").gives("(let ((n 7)) (prog2 (incf n) n (incf n)))", "8"),
    reserved("(setq variable value ...)", Setq, "Stores each value in its variable, and gives the last.").gives("(let ((a 0)) (setq a 5))", "5"),
    reserved("(setf place value ...)", Setf, "Stores each value in its place, and gives the last. `(values place ...)` \
        takes several.").gives("(let ((v (vec3 0))) (setf (swizzle v :zx) (vec2 1 2)) v)", "#(2.0 0.0 1.0)"),
    reserved("(incf place [delta])", Incf, "Adds `delta`, or 1, to the place, which is read after `delta` is evaluated.").gives("(let ((v (ivec2 1))) (incf (y v) 4) v)", "#(1 5)"),
    reserved("(decf place [delta])", Decf, "Takes `delta`, or 1, from the place.").gives("(let ((n 1.5)) (decf n))", "0.5"),
    form("(psetf place value ...)", Psetf, "Evaluates every place and value, and then stores them. It gives no value.").gives("(let ((a 1) (b 2)) (psetf a b b (+ a b)) (values a b))", "2 3"),
    form("(psetq variable value ...)", Psetq, "As `psetf`, of variables.").gives("(let ((a 1) (b 2)) (psetq a b b a) (values a b))", "2 1"),
    form("(shiftf place ... value)", Shiftf, "Gives each place the value of the next, and the last place `value`. It \
        gives what the first held.").gives("(let ((a 1) (b 2)) (values (shiftf a b 3) a b))", "1 2 3"),
    form("(rotatef place ...)", Rotatef, "Gives each place the value of the next, and the last that of the first. It \
        gives no value.").gives("(let ((v (ivec3 1 2 3))) (rotatef (x v) (y v) (z v)) v)", "#(2 3 1)"),
    form("(define-modify-macro name lambda-list function [documentation])", ModifyMacro, "At top level, defines a macro \
        like `incf`: `(name place argument ...)` calls the function with the place's value and the arguments, and \
        stores the result there. The lambda list may have `&optional` and `&rest`.")
        .shown("(define-modify-macro scalef (&optional (factor 2)) *)\n(define-function taller ((v :vec3))\n  (scalef (y v))\n  v)"),
    function("(values value ...)", ValueFunction::Values, "Gives each argument as a value. Where one is wanted, the \
        first is used. Where all are taken, as a shader's outputs are, no branch may give fewer.").gives("(values 1 \
        2.0)", "1 2.0"),
    reserved("(multiple-value-bind (variable ...) values form ...)", MultipleValueBind, "Binds each variable to one of \
        the values.").gives("(multiple-value-bind (q r) (floor 7 2) (+ (* 10 q) r))", "31"),
    reserved("(multiple-value-setq (variable ...) values)", MultipleValueSetq, "Stores each value in its variable, and \
        gives the first.").gives("(let ((q 0) (r 0)) (multiple-value-setq (q r) (floor 7 2)) r)", "1"),
    reserved("(multiple-value-prog1 values form ...)", MultipleValueProg1, "Evaluates all in order, and gives the \
        values of the first.").gives("(let ((n 7)) (multiple-value-prog1 (floor n 2) (incf n)))", "3 1"),
    reserved("(multiple-value-call function values ...)", MultipleValueCall, "Calls the function with every value of each form.").gives("(multiple-value-call #'ivec2 (floor 7 2))", "#(3 1)"),
    reserved("(nth-value index values)", NthValue, "The value at an index written in the code, from 0.").gives("(nth-value 1 (floor 7 2))", "1"),
    reserved("(with-slots (slot ...) struct form ...)", WithSlots, "The forms, with each slot's name standing for that slot of the struct, as a place. `(name slot)` gives one another name.")
        .shown("(define-struct ball (center :vec3) (radius :float))\n(define-function top ((b ball))\n  (with-slots (center (r radius)) b\n    (+ (y center) r)))"),
    form("(with-accessors ((name accessor) ...) value form ...)", WithAccessors, "The forms, with each name standing for \
        a call of its accessor on the value, which is a place if that call is.")
        .gives("(let ((v (vec2 1 2))) (with-accessors ((top y)) v (incf top 5)) v)", "#(1.0 7.0)"),
    reserved("(flet ((name ((parameter type) ...) form ...) ...) form ...)", Flet, "Defines local functions, which see and assign the variables around them, and do not see each other. \
        They take `&optional`, `&key` and `:inout` as `define-function` does.")
        .gives("(let ((sum 0)) (flet ((add ((n :int)) (incf sum n))) (add 2) (add 3)))", "5"),
    reserved("(labels ((name ((parameter type) ...) form ...) ...) form ...)", Labels, "As `flet`, but the functions may call each other. None may call itself.")
        .gives("(labels ((outer ((n :int)) (* 2 (inner n))) (inner ((n :int)) (1+ n))) (outer 3))", "8"),
    reserved("(lambda (parameter ...) form ...)", NO_VALUE, "A function with no name, at the head of a form or where a \
        function is wanted. A parameter takes its argument's type, unless it is written `(name type)`.")
        .gives("((lambda (n) (* n n)) 7)", "49"),
    reserved("(function name)", NO_VALUE, "Names a function where one is wanted; it is written `#'name`. There the bare name will do too.").gives("(funcall (function +) 1 2)", "3"),
    function("(funcall function argument ...)", ValueFunction::Funcall, "Calls the function.").gives("(funcall #'max 1 2)", "2"),
    function("(identity value)", ValueFunction::Identity, "The value.").gives("(some #'identity (bvec2 nil t))", "T"),
    quantifier("(every predicate vector ...)", Quantifier::Every, "Whether the predicate is true of the components, or \
        elements, at each position. It stops at the first that is false.").gives("(every #'< (vec2 1 2) (vec2 3 4))", "T"),
    quantifier("(some predicate vector ...)", Quantifier::Some, "Whether the predicate is true at any position.").gives("(some #'zerop (ivec3 1 0 2))", "T"),
    quantifier("(notany predicate vector ...)", Quantifier::NotAny, "Whether the predicate is true at no position.").gives("(notany #'minusp (vec2 1 -1))", "NIL"),
    quantifier("(notevery predicate vector ...)", Quantifier::NotEvery, "Whether the predicate is false at any position.").gives("(notevery (lambda (c) (< 0 c 1)) (vec2 0.5 2))", "T"),
    function("(map type function vector ...)", ValueFunction::Map, "The vector, or array, of that type with the \
        function's value at each position.").gives("(map :bvec2 #'< (vec2 1 5) (vec2 3 4))", "#(T NIL)"),
    function("(reduce function sequence [:initial-value value] [:from-end t] [:key function])", ValueFunction::Reduce,
        "Combines the elements of a vector or an array, two at a time from the left, or with `:from-end` from the right. \
        The function must give the type that it starts with. `:key` is applied to each element first. A storage buffer \
        with no elements gives `:initial-value`, or else what a zero element would.").gives("(reduce #'max (vec3 1 5 2))", "5.0"),
    reserved("(macrolet ((name lambda-list form ...) ...) form ...)", Macrolet, "Defines local macros, whose bodies are Lisp.").gives("(macrolet ((twice (form) `(* 2 ,form))) (twice 21))", "42"),
    reserved("(symbol-macrolet ((name form) ...) form ...)", SymbolMacrolet, "Makes each name stand for its form, which is a place where the name is assigned.")
        .gives("(let ((v (vec2 1 2))) (symbol-macrolet ((top (y v))) (setf top 9)) v)", "#(1.0 9.0)"),
    reserved("(quote datum)", Misplaced("shader code has no symbols or lists: a quote stands only before a slot's name, \
        or a type"), "Marks the name of a slot in `slot-value`; it is written `'datum`.")
        .gives("(map ':ivec2 #'- (ivec2 1 2))", "#(-1 -2)"),
    reserved("(byte size position)", Misplaced("a byte is no value: write it in `ldb`, `dpb` or their kin"), "`size` \
        bits from the bit `position` on, in `ldb` and its kin.").gives("(ldb (byte 4 4) 171)", "10"),
];
