//! The documentation of what stands at top level, which the table of built-ins does not hold.

use crate::builtins::{Family, Kind, Row, Special};

pub(super) const HOW_TO_READ: &str = "\
`clsl doc NAME` prints any entry of these pages, and the tests run every example.

In a signature, `T` is one type throughout. `T-or-scalar` is `T`, or a scalar that goes with each
of its components, or a real where `T` is complex. `scalar` is one of `T`'s components. `integer`
is an `:int` or a `:uint`, or one for each component. `T-of-int` and its kin have `T`'s shape.
`:int` and `:uint` as the first argument of `truncate-to` are the types themselves.
`column` and `row` are vectors as long as a matrix's column and row.
";

const fn row(usage: &'static str, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Special(Special::Misplaced("it stands at top level")))
}

pub(super) const FAMILY: Family = Family { title: "Definitions", rows: ROWS };

const ROWS: &[Row] = &[
    row("(define-function name ((parameter type) ...) [documentation] form ...)",
        "A function of shader code. A parameter is a texture or a copy of a value, and the last form gives the values, \
         whose types are inferred. It may stand after its callers, and may not call itself. It may [take a built-in's \
         name](../shader-code.md#taking-a-built-ins-name).\n\n\
         A parameter that is a name alone makes the function generic: it is checked once for each set of types that it \
         is called with, and a number written in the call has its own type. Such a parameter may also be given \
         `#'name`, of a built-in or a top-level function, for `funcall`, `map` and their kin.\n\n\
         A parameter written `(name type :inout t)`, or `(name :inout t)`, is [the caller's place](../state.md). So is a \
         storage buffer's array, `(name (:array type))`, and a storage image.\n\n\
         After `&optional`, and then after `&key`, each parameter is `((name type) default [supplied])`. The default runs \
         only if the call leaves the argument out, and sees the parameters before it. `supplied` names a `:bool` that says \
         whether the call gave it.")
        .shown("(define-function luminance ((color :vec3))\n  (dot color (vec3 0.25 0.7 0.05)))"),
    row("(define-shader name stage (input ... [&uniform uniform ...] [&shared variable ...] [&payload variable ...]) [documentation] form ...)",
        "One stage of a program. The stage is one of these:\n\n\
         - `:vertex`. An input is `(name type [:location n] [:format f] [:step s] [:buffer n])`: the format is how its buffer holds \
         it, such as `:unorm8x4`, and with `:step :instance` it comes from a second buffer, once for each instance. \
         `:buffer` names the slot of its buffer, for data in several. It \
         gives the position, a `:vec4` with y down and depth from 0 to 1, then the next stage's inputs. With `(:vertex \
         :invariant t)`, programs that compute the position alike get the very same.\n\
         - `(:tessellation-control :patch-size n :vertices n)`. An input is `(name (:array type n))`. It runs for each \
         vertex that it makes, gives what a vertex shader does, and calls `set-tessellation-levels`.\n\
         - `(:tessellation-evaluation :patch-size n [:domain d] [:spacing s] [:winding w] [:point-mode t])`. The domain \
         is `:triangles`, `:quads` or `:isolines`; the spacing `:equal`, `:fractional-even` or `:fractional-odd`; the \
         winding `:counter-clockwise` or `:clockwise`. The first of each is the default.\n\
         - `(:geometry :input p :output p :max-vertices n [:invocations n])`. It takes `:points`, `:lines`, \
         `:lines-adjacency`, `:triangles` or `:triangles-adjacency`, and makes `:points`, `:line-strip` or \
         `:triangle-strip` with `emit-vertex`.\n\
         - `(:task :workgroup-size (x [y [z]]))`. It has no inputs, and ends with `launch-meshes`.\n\
         - `(:mesh :workgroup-size (x [y [z]]) :output p :max-vertices n :max-primitives n)`. It has no inputs, and \
         [makes a mesh](../meshes.md) of `:points`, `:lines` or `:triangles`.\n\
         - `:fragment`. An input is `(name type [:interpolation i] [:sampling s])`: `:smooth`, `:linear` or `:flat`, at \
         the `:center`, the `:centroid` or each `:sample`. Integers, doubles and pairs are flat. With `:per-primitive t`, an input takes a value of \
         `set-mesh-primitive`. It gives a value for \
         each render target. With `(:fragment :early-tests t)` it runs only where the depth and stencil tests have \
         passed. With `:depth :greater` or `:less`, `fragment-depth` moves only that way, so that a GPU can still test early. \
         With `:dual-source t` it gives two values, the two sources of the first target's blending.\n\
         - `(:compute :workgroup-size (x [y [z]]) [:subgroup-size n])`. It has no inputs and gives nothing. A count may be a `:uint` of `define-specialization`. \
           `:subgroup-size` asks for full subgroups of that size, a power of two that divides x.\n\n\
         Any input may have a `:location`, and a `:when` whose test is a constant. One whose test is false keeps its \
         locations, and cannot be read.")
        .shown("(define-shader tinted :fragment ((color :vec3) &uniform (tint :vec3))\n  (vec4 (* color tint) 1))"),
    row("&uniform",
        "In a shader's parameter list, starts what it reads from bind groups, each `(name type [:group g] [:storage s] \
         [:format f] [:access a] [:binding n] [:dynamic t] [:filterable nil] [:layout :scalar] [:alias buffer] \
         [:count n] [:attachment n] [:when test])`. The group is `:frame`, `:material` (the default) or \
         `:draw`: sets 0, 1 and 2; or `:push`, the push constants, which are laid out by std430. A value is a member of \
         its group's uniform block, laid out by std140, at binding 0. With `:storage :read` or `:storage :read-write` \
         it is a storage buffer, laid out by std430, and with `:storage :uniform` a uniform buffer of its own. \
         `:filterable nil` lets a texture have depths or 32-bit floats in WebGPU, and makes a sampler one that does not \
         filter. Where the constant test of `:when` is false, the uniform keeps its place, and is neither bound nor \
         read. A storage image needs a `:format`, and its `:access` is `:read`, \
         `:write` or `:read-write` (the default). With `:coherent t`, what one invocation writes to a storage buffer or \
         image bypasses its core's cache, for other workgroups to read. Textures, images and buffers take their group's \
         bindings from 1 on, in the order that the stages declare them, around those that `:binding` pins. `:dynamic t` \
         has a storage buffer, or a member's whole block, bound with a dynamic offset. `:layout :scalar` gives a \
         buffer [the scalar layout](../memory.md#scalar-layout), and `:alias` declares [another view](../memory.md#several-views-of-a-buffer) \
         of an earlier storage buffer. `:count` makes [an array of buffers](../programs.md#samplers-apart-and-arrays-of-textures), and \
         `:attachment` numbers a subpass input.")
        .shown("(define-shader doubled (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :float) :storage \
            :read-write))\n  (let ((i (x (global-invocation-id))))\n    (setf (aref numbers i) (* 2 (aref numbers i)))))"),
    row("&shared", "In the parameter list of a compute, a task or a mesh shader, starts the variables that its workgroup shares, each `(name \
        type [:zeroed nil])`. They start at zero. With `:zeroed nil` one costs no time to clear, and is undefined until \
        it is written.")
        .shown("(define-shader headcount (:compute :workgroup-size (64))\n    (&uniform (total :uint :storage \
            :read-write) &shared (here :uint))\n  (atomic-incf here)\n  (barrier)\n  (when (zerop \
            (local-invocation-index))\n    (atomic-incf total here)))"),
    row("&payload", "In a task shader's parameter list, starts the variables that it [hands to its meshes](../meshes.md), \
        each `(name type [:zeroed nil])`. Its workgroup shares them. The mesh shader declares the same, and only reads them.")
        .shown("(define-shader repeat (:task :workgroup-size (1)) (&payload (copies :uint))\n  (setf copies 4)\n  (launch-meshes 4))"),
    row("(define-program name [documentation] stage shader ... [:variants (option ...) [:only test]])",
        "Names the shaders that run together: a `:vertex` and a `:fragment` shader, or either; with both tessellation \
         stages, and a `:geometry` shader, between them; or a `:compute` shader alone. A `:mesh` shader, with or \
         without a `:task` shader, may stand for all that is before the fragment shader. Each takes the values that the one \
         before gives, in that order and with no two names crossed. It may take only the first so many, or those that \
         `:location` names. Uniforms of one name must be declared alike.\n\n\
         `:variants` lists boolean and keyword options. The program is compiled for each combination of them for \
         which the test of `:only` is true, [at most 1,024](../large-shaders.md#variants).")
        .shown("(define-shader place :vertex ((at :vec2)) (values (vec4 at 0 1) at))\n(define-shader paint :fragment \
            ((at :vec2)) (vec4 at 0 1))\n(define-program gradient :vertex place :fragment paint)"),
    row("(define-ray-program name [documentation] :generate shader [:miss (shader ...)] [:hit (group ...)] [:callable (shader ...)])",
        "Names the shaders of a [ray pipeline](../rays.md#ray-pipelines). Each hit group is a list, \
         `([:closest shader] [:any shader] [:intersection shader])`. The groups are numbered from 0, and an instance \
         chooses its own by that number. Each trace's payload is checked against the shaders that the trace can run.")
        .shown("(define-shader sky :miss (&payload (color :vec3))\n  (setf color (vec3 0.4 0.6 1)))\n\
            (define-shader shade :closest-hit (&payload (color :vec3))\n  (setf color (vec3 1 0 0)))\n\
            (define-shader camera :ray-generation\n    (&uniform (scene :acceleration-structure) (seen :vec3 :storage :read-write))\n  \
            (trace-ray scene (vec3 0) (vec3 0 0 1) seen :miss sky))\n\
            (define-ray-program tracer :generate camera :miss (sky) :hit ((:closest shade)))"),
    row("(define-struct name [documentation] (slot type [:interpolation i] [:sampling s] [:format f] [:when test]) ...)",
        "A struct, with the constructor `make-name`, which takes every slot by its keyword, the copier `copy-name`, and \
         the accessors `name-slot`, which are places. It is a value: binding, passing or assigning one copies it. \
         `:format` is how a vertex buffer holds a slot. A slot whose `:when` is false does not pass between stages, \
         and cannot be read. The constructor does not check or evaluate its value.")
        .shown("(define-struct ball (center :vec3) (radius :float))\n(define-function unit-radius ()\n  (ball-radius (make-ball :center (vec3 0) :radius 1)))"),
    row("(define-enum name [documentation] keyword ...)",
        "A type whose values are these keywords, stored as a `:uint` that counts them from 0. A keyword fits it as a \
         number written in the code fits a float. `eql` and `case` test it, and `uint` gives its number.")
        .shown("(define-enum fog :none :linear)\n(define-function visible ((kind fog) (depth :float))\n  (ecase kind (:none 1.0) (:linear (- 1 depth))))"),
    row("(define-flags name [documentation] keyword ...)",
        "A type whose values are sets of these keywords, stored as a `:uint` with a bit for each, from bit 0. It has \
         at most 32. [`flags`](flags.md) makes a value, and a keyword alone stands for its one flag.")
        .shown("(define-flags traits :lit :skinned)\n(define-function lit ((all traits)) (logior all :lit))"),
    row("(define-type-alias name type [documentation])", "Another name for a type.")
        .shown("(define-type-alias color :vec3)\n(define-function dim ((c color)) (* c 0.5))"),
    row("(define-uniform name type [:value v] [:documentation text] [:metadata datum] option ...)",
        "A uniform that any function or shader may read, with the options of `&uniform`. A program has those that it \
         reads, after each stage's own. `:value` is a constant, and the field's default in Rust.")
        .shown("(define-uniform *gain* :float :value 1 :group :frame)\n(define-shader grey :fragment () (vec4 *gain*))"),
    row("(define-group name [:set n] [:dynamic t] [:layout :scalar] [documentation] (member type option ...) ...)",
        "Fixes what a group holds. Any code may read its members, which have the options of `define-uniform`, and a \
         local variable may hide one. A program that reads one has them all, visible to every stage or to those \
         that a member lists, as in `:stages (:compute)`. So programs share \
         one bind group and one Rust struct. The name is `:frame`, `:material`, `:draw`, `:push`, or any keyword with a \
         `:set`. With no members it only gives a keyword its set, for use after `:group`. \
         `:layout :scalar` gives its block and its buffers [the scalar layout](../memory.md#scalar-layout).")
        .shown("(define-group :frame (view :mat4) (time :float) (sky :sampler-cube))\n(define-shader pulse :fragment () (vec4 (sin time)))"),
    row("(define-variable name type value [documentation])",
        "A variable that each invocation has for itself, and that any function may read and assign. It starts as the \
         constant `value` in every invocation of every stage. What is read from it is not uniform.")
        .shown("(define-variable *seed* :uint 1)\n(define-function next-random ()\n  (setf *seed* (+ (* *seed* 1664525) 1013904223)))"),
    row("(define-shared name type [:zeroed nil] [documentation])",
        "A variable that a workgroup shares, as after `&shared`, and that any function may use. Only a compute, a task or a mesh shader \
         that uses it has it.")
        .shown("(define-shared *count* :uint)\n(define-function take-ticket () (atomic-incf *count*))"),
    row("(define-specialization name type default [:id n] [documentation])",
        "A scalar that is given its value when a pipeline is made, so that the driver can fold it. It is uniform, and a `:uint` one may be a workgroup's size. \
         A `defconstant` and [the length of a shared or a local array](../memory.md#specialized-lengths) may be derived from it. Elsewhere it is no constant to the compiler.\n\n\
         `:id`, from 0 to 65535, is its constant id in every program. One with no `:id` has the lowest id that is free in its program.")
        .shown("(define-specialization +width+ :uint 64)\n(define-shader idle (:compute :workgroup-size (+width+)) ())"),
    row("(defconstant name value [documentation])",
        "A named constant. A number behaves as if written out, also as an array's length, a workgroup's size or a key \
         of `case`. A vector, a matrix, a struct or an array of constants is a constant too, and so is what \
         any built-in without effects gives of constants, as in `(normalize (vec3 1 2 3))`.")
        .shown("(defconstant +tile+ 8)\n(define-shader idle (:compute :workgroup-size (+tile+ +tile+)) ())"),
    row("(define-option name default [(keyword ...)] [documentation])",
        "A constant that a build may set: `t` or `nil`, a number, or one of the keywords in the list. Where options \
         alone decide an `if`, `when`, `unless`, `cond`, `case`, `and` or `or`, that gives the values of the branch \
         which is taken, and [the others are not checked](../large-shaders.md#options).")
        .shown("(define-option +quality+ :low (:low :high))\n(define-function taps () (ecase +quality+ (:low 4) (:high 16)))"),
    row("(defpackage name option ...)",
        "A package, whose names are apart from those of every other. Its options are `(:export name ...)`, `(:use package ...)`, \
         `(:import-from package name ...)`, `(:shadow name ...)`, `(:shadowing-import-from package name ...)`, \
         `(:local-nicknames (nickname package) ...)`, `(:nicknames name ...)` and `(:documentation text)`. Other code writes \
         `noise:fbm` for an exported name, and `noise::hash` for any other. Every package sees the built-ins.")
        .shown("(defpackage :tone (:use :clsl) (:export #:dim))\n(in-package :tone)\n(define-function dim ((c :vec3)) (* c 0.5))"),
    row("(in-package name)",
        "Puts the rest of the file in a package, which a `defpackage` in any loaded file defines. A file starts in `clsl-user`. \
         A macro cannot expand to this form, or to a `defpackage`.")
        .shown("(defpackage :sky (:use :clsl))\n(in-package :sky)\n(define-function step ((x :float)) (clsl:step 0.5 x))"),
    row("(import path [:crate name])",
        "Loads the definitions of another file, whose path starts at the importing file's folder, or at the crate's \
         folder for inline code. With `:crate` it starts at the folder `shaders` of that dependency. A file is loaded once however many import it, its definitions come before the \
         importer's, and imports may not go in a circle. A macro cannot expand to one. `(import :glam)` gives [the \
         functions of glam](glam.md)."),
    row("(define-macro name lambda-list [documentation] form ...)",
        "A macro, as `defmacro` defines one. Its body is Common Lisp, which runs while the shader is compiled. A call at top level may expand to definitions.")
        .shown("(define-macro sum-over ((variable count) form)\n  `(+ ,@(loop for i below count collect (subst i \
            variable form))))\n(define-function total ((v :vec4))\n  (sum-over (i 4) (aref v i)))"),
    row("(define-symbol-macro name form)", "Makes a name stand for a form in shader code, unless a variable hides it. It is a place if the form is.")
        .shown("(define-symbol-macro lane (local-invocation-index))\n(define-function first-lane-p () (zerop lane))"),
    row("(eval-when (situation ...) definition ...)",
        "The definitions, as if they stood by themselves, unless no situation is listed. Every definition is there for macros \
         anyway, so this only lets Lisp code that has it be loaded.")
        .shown("(eval-when (:compile-toplevel :load-toplevel :execute)\n  (defun twice (n) (* 2 n)))"),
    row("(defun name lambda-list [documentation] form ...)", "A Lisp function for macro bodies. Shader code cannot call it.")
        .shown("(defun factorial (n) (if (< n 2) 1 (* n (factorial (1- n)))))\n(define-macro ways (n) (factorial n))\n(define-function shuffles () (ways 5))"),
    row("(defparameter name value [documentation])", "A Lisp variable for macro bodies. Shader code cannot read it.")
        .shown("(defparameter *weights* '(1 2 1))\n(define-macro weights () `(vec3 ,@*weights*))\n(define-function blend ((v :vec3)) (dot v (weights)))"),
];
