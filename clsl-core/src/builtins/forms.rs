//! The special forms, and the higher-order functions. `check` implements them.

use super::Special::*;
use super::{Kind, Quantifier, Row, Special, ValueFunction};

const fn form(usage: &'static str, special: Special, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Special(special))
}

/// A special form whose name users cannot define. Declare a new special form with [`form`] instead,
/// so that it breaks no existing program.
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
    reserved("(progn form ...)", Progn, "Evaluates the forms in order and returns the values of the last, like a \
        block in Rust.").gives("(progn 1 2)", "2"),
    reserved("(let ((variable value) ...) form ...)", Let, "Declares local variables for the forms of its body. All \
        the values are evaluated first, so none of them can use another variable of the same `let`. A variable has \
        the type of its initial value, unless `declare` gives it a type, and that type never changes.")
        .gives("(let ((a 1) (b 2)) (declare (type :float a)) (values a b))", "1.0 2"),
    reserved("(let* ((variable value) ...) form ...)", LetStar, "Like `let`, but each value can use the variables \
        before it, as in a series of Rust's `let` statements.").gives("(let* ((a 2) (b (* a a))) b)", "4"),
    reserved("(locally (declare ...) form ...)", Locally, "Evaluates the forms with the declarations in effect.")
        .gives("(locally (declare (optimize (safety 0))) (truncate 7 2))", "3 1"),
    reserved("(declare declaration ...)", Misplaced("a declaration stands at the start of the body of a definition, `let`, `locally` or their kin"),
        "Gives the compiler information about a body, and must stand at the start of that body. The declarations \
         are:\n\n\
         - `(type type variable ...)` gives the variables that type.\n\
         - `(optimize (safety 0))` leaves out the guards, such as bounds checks.\n\
         - `(derivative-uniformity severity)` says how to report a derivative in control flow that may not be \
         uniform. The severity is `:error`, `:warning` or `:off`.\n\
         - `(unroll)`, in a `dotimes`, a `do` or a `loop`, asks the driver to unroll the loop.\n\
         - `ignore` and `ignorable` declarations are accepted, and have no effect.")
        .gives("(let ((n 1)) (declare (type :uint n)) (- n 2))", "4294967295"),
    reserved("(the type value)", The, "Returns `value`, which must have the given type. A literal is given that \
        type. If `value` is a place, the whole form is a place too.").gives("(the :float 1/2)", "0.5"),
    reserved("(if test then [else])", If, "Evaluates `then` if the test is true, and `else` otherwise. The test must \
        be a `:bool`. The form returns a value if both branches return values of the same type. If both branches are \
        literals, the result takes its type from where it is used, as a literal does.")
        .gives("(if (< 1 2) 1 2.5)", "1.0"),
    reserved("(when test form ...)", When, "Evaluates the forms if the test is true, like an `if` with no `else`. It \
        returns no value.").gives("(let ((n 1)) (when (plusp n) (incf n)) n)", "2"),
    reserved("(unless test form ...)", Unless, "Evaluates the forms if the test is false. It returns no value.")
        .gives("(let ((n 1)) (unless (plusp n) (incf n)) n)", "1"),
    reserved("(cond (test form ...) ...)", Cond, "Evaluates the forms of the first clause whose test is true, like a \
        chain of `if` and `else if`. A last clause with the test `t` is the `else`. `cond` returns a value only if \
        it has that clause.").gives("(cond ((> 1 2) 10) ((> 2 1) 20) (t 30))", "20"),
    reserved("(case key (keys form ...) ...)", Case, "Evaluates the forms of the first clause that matches `key`, \
        like GLSL's `switch` with no fallthrough. `key` is an integer, an enum or a keyword. A clause's `keys` is \
        one constant or a list of constants. A last clause that starts with `otherwise` or `t` is the default. \
        `case` returns a value only if it has that clause.")
        .gives("(case 3 (1 10) ((2 3) 20) (otherwise 30))", "20"),
    form("(ecase key (keys form ...) ...)", Ecase, "Like `case`, but returns a value without a default clause. A \
        shader cannot signal an error, so if no key matches, no clause runs and every returned value is zero. If \
        `key` is an enum or an option, the clauses must cover all of its members.")
        .gives("(ecase 3 (1 10) (2 20))", "0"),
    form("(typecase value (type form ...) ...)", Typecase, "Evaluates the forms of the first clause whose type is \
        the type of `value`. The compiler chooses the clause, and does not check the others, so one generic function \
        can do the work of GLSL's overloads. `(or type ...)` matches any of several types, `(:array type)` matches \
        an array of any length, and `otherwise` or `t` matches every type. If no clause matches, the form returns no \
        value.").gives("(typecase (vec2 3 4) (:float 1) ((or :vec2 :vec3) 2))", "2"),
    form("(etypecase value (type form ...) ...)", Etypecase, "Like `typecase`, but it is a compile error if no \
        clause matches.")
        .shown("(define-function brightest (c)\n  (etypecase c\n    (:float c)\n    (:vec3 (max (x c) (y c) (z c)))))\n(define-function both ((c :vec3)) (+ (brightest c) (brightest 0.5)))"),
    reserved("(and boolean ...)", And, "Returns whether all the arguments are true. Like `&&`, it stops at the first \
        one that is false.").gives("(and t (> 1 2))", "NIL"),
    reserved("(or boolean ...)", Or, "Returns whether any argument is true. Like `||`, it stops at the first one \
        that is true.").gives("(or nil (< 1 2))", "T"),
    reserved("(dotimes (variable count [result]) form ...)", Dotimes, "Evaluates the forms once for each integer \
        from 0 up to but not including `count`, like Rust's `for variable in 0..count`. Then it returns `result`. \
        The variable has the type of `count`, and cannot be assigned. If `count` is a literal, the variable can also \
        be used where a `:uint` is expected.")
        .gives("(let ((sum 0)) (dotimes (i 5 sum) (incf sum i)))", "10"),
    form("(do ((variable first [next]) ...) (test result ...) form ...)", Do, "A general loop, like GLSL's `for`, \
        except that it ends when the test is *true*. Each variable starts as its `first`, as in `let`. While the \
        test is false, the loop evaluates the forms, and then sets all the variables to their `next` values at once. \
        It returns the value of the last `result`. If the test is `nil` and there is no `result`, the loop returns \
        the value that is passed to `return`.")
        .gives("(do ((n 0 (1+ n)) (a 0 b) (b 1 (+ a b))) ((= n 10) a))", "55"),
    form("(do* ((variable first [next]) ...) (test result ...) form ...)", DoStar, "Like `do`, but initializes and \
        updates the variables one after another, so each sees the new values of those before it.")
        .gives("(do* ((n 1 (1+ n)) (sum n (+ sum n))) ((= n 4) sum))", "10"),
    reserved("(loop clause ...)", Loop, "Repeats its body. If the body has only forms in parentheses, they repeat \
        until a `return`, like Rust's `loop`. Otherwise the body is a series of the clauses below, which may start \
        with `named name` to name the loop for `return-from`.\n\n\
        - `for variable [from a] [to b] [by step]` counts from `a` to `b` inclusive, in the common type of the \
        numbers. `downfrom`, `downto` and `above` count down. `below` and `above` exclude the limit. The variable \
        cannot be assigned. If there is a limit, the loop also ends when a step would wrap around or is not \
        positive. If literal bounds keep the variable at 0 or above, it can also be used where a `:uint` is \
        expected.\n\
        - `for variable across sequence` visits each element of an array, component of a vector or column of a \
        matrix.\n\
        - `for variable = first [then next]` sets the variable in every iteration. With `then`, it is `first` in the \
        first iteration and `next` in the later ones.\n\
        - `with variable = value` sets the variable once, before the loop.\n\
        - `repeat count`, `while test` and `until test` say when the loop ends. `while t` never ends it, so such a \
        loop returns the value that is passed to `return`.\n\
        - `do form ...` evaluates the forms.\n\
        - `return value` leaves the loop at once, with that value.\n\
        - `sum value`, `count test`, `minimize value` and `maximize value` accumulate the value that the loop \
        returns. With `into variable` after them, they accumulate into that variable instead. If the loop never \
        runs, the result is 0.\n\
        - `when test clause` runs the clause only if the test is true. `if` means the same, and `unless` means the \
        opposite. The clause may be followed by `and clause`, `else clause` and `end`.\n\
        - `finally form ...` evaluates the forms when the loop ends, unless `return` ended it.\n\n\
        A loop variable has the type of its first value, or the type that is written after `of-type`. It is zero \
        until it is first set.")
        .gives("(loop for i from 9 downto 0 when (oddp i) sum (* i i))", "165"),
    form("(loop-finish)", LoopFinish, "Ends the innermost `loop` that has clauses, as a false `while` would. The \
        `finally` clause runs, and the loop returns what it has accumulated.")
        .gives("(loop for i below 9 do (when (= i 4) (loop-finish)) sum i)", "6"),
    form("(block name form ...)", Block, "Evaluates the forms in order, like a labeled block in Rust. `return-from` \
        leaves the block early. The body of every function and shader is a block with the name of that function or \
        shader.")
        .gives("(block search (dotimes (i 9) (dotimes (j i) (when (= (* i j) 12) (return-from search (ivec2 i j))))) (ivec2 -1))", "#(4 3)"),
    form("(return-from name [value])", ReturnFrom, "Leaves the block, function or shader that has the given name, \
        and makes it return `value`. This is how to write Rust's `return`.")
        .gives("(flet ((root ((n :int)) (when (minusp n) (return-from root -1)) (isqrt n))) (root -4))", "-1"),
    reserved("(return [value])", Return, "Leaves the innermost `dotimes`, `do`, `loop` or block named `nil`, and \
        makes it return `value`. This is Rust's `break`. To leave a function, use `return-from`.")
        .gives("(dotimes (i 32 -1) (when (logbitp i 40) (return i)))", "3"),
    form("(prog1 first form ...)", Prog1, "Evaluates all the forms in order, and returns the value of the first.")
        .gives("(let ((n 7)) (prog1 n (incf n)))", "7"),
    form("(prog2 first second form ...)", Prog2, "Evaluates all the forms in order, and returns the value of the \
        second.").gives("(let ((n 7)) (prog2 (incf n) n (incf n)))", "8"),
    reserved("(setq variable value ...)", Setq, "Assigns each value to the variable before it, in order, and returns \
        the last value. `setf` does the same for any place.").gives("(let ((a 0)) (setq a 5))", "5"),
    reserved("(setf place value ...)", Setf, "Assigns each value to the place before it, in order, and returns the \
        last value. This is GLSL's `=`. The place `(values place ...)` assigns several places from a form that \
        returns several values.").gives("(let ((v (vec3 0))) (setf (swizzle v :zx) (vec2 1 2)) v)", "#(2.0 0.0 1.0)"),
    reserved("(incf place [delta])", Incf, "Adds `delta`, which is 1 by default, to the place, like `+=`. The place \
        is read after `delta` is evaluated.").gives("(let ((v (ivec2 1))) (incf (y v) 4) v)", "#(1 5)"),
    reserved("(decf place [delta])", Decf, "Subtracts `delta`, which is 1 by default, from the place, like `-=`.")
        .gives("(let ((n 1.5)) (decf n))", "0.5"),
    form("(psetf place value ...)", Psetf, "Assigns in parallel: it evaluates all the places and values first, and \
        then stores each value in its place. It returns no value.")
        .gives("(let ((a 1) (b 2)) (psetf a b b (+ a b)) (values a b))", "2 3"),
    form("(psetq variable value ...)", Psetq, "Like `psetf`, but assigns only variables.")
        .gives("(let ((a 1) (b 2)) (psetq a b b a) (values a b))", "2 1"),
    form("(shiftf place ... value)", Shiftf, "Shifts values to the left: each place gets the old value of the next \
        place, and the last place gets `value`. It returns the old value of the first place.")
        .gives("(let ((a 1) (b 2)) (values (shiftf a b 3) a b))", "1 2 3"),
    form("(rotatef place ...)", Rotatef, "Rotates values to the left: each place gets the old value of the next \
        place, and the last place gets the old value of the first. With two places, it swaps them. It returns no \
        value.").gives("(let ((v (ivec3 1 2 3))) (rotatef (x v) (y v) (z v)) v)", "#(2 3 1)"),
    form("(define-modify-macro name lambda-list function [documentation])", ModifyMacro,
        "Defines a compound assignment like `incf`, and must stand at top level. Afterwards, `(name place argument \
         ...)` calls `function` with the value of the place and the arguments, and stores the result in the place. \
         `lambda-list` lists the parameters after the place, and may use `&optional` and `&rest`.")
        .shown("(define-modify-macro scalef (&optional (factor 2)) *)\n(define-function taller ((v :vec3))\n  (scalef (y v))\n  v)"),
    function("(values value ...)", ValueFunction::Values, "Returns several values, where Rust would return a tuple. \
        A caller that expects one value gets the first. Where all the values are used, as a shader's outputs are, it \
        is an error for one branch to return fewer than another.").gives("(values 1 \
        2.0)", "1 2.0"),
    reserved("(multiple-value-bind (variable ...) values form ...)", MultipleValueBind,
        "Binds the variables to the values that the form `values` returns, and evaluates the body. It is like Rust's \
         `let (a, b) = ...`.").gives("(multiple-value-bind (q r) (floor 7 2) (+ (* 10 q) r))", "31"),
    reserved("(multiple-value-setq (variable ...) values)", MultipleValueSetq, "Assigns the values that the form \
        `values` returns to the variables, and returns the first value.")
        .gives("(let ((q 0) (r 0)) (multiple-value-setq (q r) (floor 7 2)) r)", "1"),
    reserved("(multiple-value-prog1 values form ...)", MultipleValueProg1, "Evaluates all the forms in order, and \
        returns all the values of the first form.")
        .gives("(let ((n 7)) (multiple-value-prog1 (floor n 2) (incf n)))", "3 1"),
    reserved("(multiple-value-call function values ...)", MultipleValueCall, "Calls the function, passing all the \
        values that each form returns as separate arguments.")
        .gives("(multiple-value-call #'ivec2 (floor 7 2))", "#(3 1)"),
    reserved("(nth-value index values)", NthValue, "Returns one of the values that the form `values` returns. \
        `index` is a literal, and counts from 0.").gives("(nth-value 1 (floor 7 2))", "1"),
    reserved("(with-slots (slot ...) struct form ...)", WithSlots, "Evaluates the forms with each listed name \
        standing for that slot (field) of the struct. Assigning the name assigns the slot. Write `(name slot)` to \
        refer to a slot by another name.")
        .shown("(define-struct ball (center :vec3) (radius :float))\n(define-function top ((b ball))\n  (with-slots (center (r radius)) b\n    (+ (y center) r)))"),
    form("(with-accessors ((name accessor) ...) value form ...)", WithAccessors, "Evaluates the forms with each \
        `name` standing for the call `(accessor value)`. If that call is a place, the name can be assigned.")
        .gives("(let ((v (vec2 1 2))) (with-accessors ((top y)) v (incf top 5)) v)", "#(1.0 7.0)"),
    reserved("(flet ((name ((parameter type) ...) form ...) ...) form ...)", Flet, "Defines local functions for the \
        forms of its body. Like closures, the functions can read and assign the variables around them. They cannot \
        call each other. Their parameters may use `&optional`, `&key` and `:inout`, as in `define-function`.")
        .gives("(let ((sum 0)) (flet ((add ((n :int)) (incf sum n))) (add 2) (add 3)))", "5"),
    reserved("(labels ((name ((parameter type) ...) form ...) ...) form ...)", Labels,
        "Like `flet`, but the local functions may call each other. Recursion is still not allowed.")
        .gives("(labels ((outer ((n :int)) (* 2 (inner n))) (inner ((n :int)) (1+ n))) (outer 3))", "8"),
    reserved("(lambda (parameter ...) form ...)", NO_VALUE, "An anonymous function, like a closure in Rust. It can \
        stand first in a call, or be an argument where a function is expected. A parameter has the type of its \
        argument, unless it is written `(name type)`.")
        .gives("((lambda (n) (* n n)) 7)", "49"),
    reserved("(function name)", NO_VALUE, "Refers to a function by its name, where a function is expected as an \
        argument. It is usually written `#'name`. The name alone is also accepted there.")
        .gives("(funcall (function +) 1 2)", "3"),
    function("(funcall function argument ...)", ValueFunction::Funcall, "Calls `function` with the arguments. Use it \
        to call a function that was passed as a parameter.").gives("(funcall #'max 1 2)", "2"),
    function("(identity value)", ValueFunction::Identity, "Returns its argument unchanged. Pass it to `every` or \
        `some` to test a vector of booleans, as GLSL's `all` and `any` do.")
        .gives("(some #'identity (bvec2 nil t))", "T"),
    quantifier("(every predicate vector ...)", Quantifier::Every, "Returns whether the predicate is true at every \
        index of the vectors or arrays. The predicate gets one argument from each of them. `every` stops at the \
        first index where it is false.").gives("(every #'< (vec2 1 2) (vec2 3 4))", "T"),
    quantifier("(some predicate vector ...)", Quantifier::Some, "Returns whether the predicate is true at any index \
        of the vectors or arrays.").gives("(some #'zerop (ivec3 1 0 2))", "T"),
    quantifier("(notany predicate vector ...)", Quantifier::NotAny, "Returns whether the predicate is false at every \
        index of the vectors or arrays.").gives("(notany #'minusp (vec2 1 -1))", "NIL"),
    quantifier("(notevery predicate vector ...)", Quantifier::NotEvery, "Returns whether the predicate is false at \
        any index of the vectors or arrays.").gives("(notevery (lambda (c) (< 0 c 1)) (vec2 0.5 2))", "T"),
    function("(map type function vector ...)", ValueFunction::Map, "Calls the function at each index of the vectors \
        or arrays, with one argument from each. It returns the results as a vector or an array of the given type. \
        `(map :bvec2 #'< a b)` is GLSL's `lessThan(a, b)`.")
        .gives("(map :bvec2 #'< (vec2 1 5) (vec2 3 4))", "#(T NIL)"),
    function("(reduce function sequence [:initial-value value] [:from-end t] [:key function])", ValueFunction::Reduce,
        "Combines the elements of a vector or an array with a function of two arguments, like Rust's `fold`. It goes \
         from left to right, or from right to left with `:from-end t`. The function must return the type of the \
         value that the reduction starts with. The function after `:key` is applied to each element first. For a \
         storage buffer with no elements, the result is the `:initial-value`. Without one, it is the result for a \
         single element that is zero.").gives("(reduce #'max (vec3 1 5 2))", "5.0"),
    reserved("(macrolet ((name lambda-list form ...) ...) form ...)", Macrolet, "Defines local macros for the forms \
        of its body. As in `define-macro`, a macro's body is Common Lisp that runs at compile time.")
        .gives("(macrolet ((twice (form) `(* 2 ,form))) (twice 21))", "42"),
    reserved("(symbol-macrolet ((name form) ...) form ...)", SymbolMacrolet, "Makes each name stand for its form \
        within the body. Assigning the name assigns that form, which must then be a place.")
        .gives("(let ((v (vec2 1 2))) (symbol-macrolet ((top (y v))) (setf top 9)) v)", "#(1.0 9.0)"),
    reserved("(quote datum)", Misplaced("shader code has no symbols or lists: a quote stands only before a slot's name, \
        or a type"), "Marks a name as data, so that it is not evaluated. It is usually written `'datum`. Shader code \
        uses it for the name of a slot in `slot-value`, and allows it before a type.")
        .gives("(map ':ivec2 #'- (ivec2 1 2))", "#(-1 -2)"),
    reserved("(byte size position)", Misplaced("a byte is no value: write it in `ldb`, `dpb` or their kin"),
        "Describes a bit field of `size` bits, whose lowest bit is at `position`. It can be written only as an \
         argument of `ldb`, `ldb-test`, `mask-field`, `dpb` and `deposit-field`.").gives("(ldb (byte 4 4) 171)", "10"),
];
