//! The documentation of the top-level forms, which are not in the table of built-ins.

use crate::builtins::{Family, Kind, Row, Special};

pub(super) const HOW_TO_READ: &str = "\
`clsl doc NAME` prints any entry of these pages. The tests run every example.

Each entry starts with its syntax. `[x]` is optional, and `x ...` may be repeated. In an example, `;; =>` shows the
result: `#(1 2)` is a vector or an array, `T` and `NIL` are true and false, and several values are separated by spaces.

The entries use these words from Lisp:

| Word | Meaning |
|---|---|
| form | an expression: a number, a name, or a list in parentheses |
| place | a form that `setf` can assign, like an l-value in GLSL |
| slot | a field of a struct |
| keyword | a name that starts with a colon, such as `:level`; keywords name types, options and optional arguments |
| several values | a form may return more than one value, and a caller that expects one gets the first |

A function's signatures say which types it takes and gives. They use these placeholders:

| Placeholder | Stands for |
|---|---|
| `T` | one type, which is the same throughout the signature |
| `T-or-scalar` | `T`, or a scalar that applies to every component of `T`; if `T` is complex, that scalar is a real |
| `scalar` | the type of one component of `T` |
| `integer` | an integer of any type, or a vector with one integer for each component of `T` |
| `T-of-int`, `T-of-float` and so on | the shape of `T`, with that type of component: for `:vec3`, `T-of-int` is `:ivec3` |
| `column`, `row` | a vector as long as a column, or as a row, of the matrix `T` |

The first argument of `truncate-to` is a type and not a value, so `:int` there means the keyword `:int` itself.
";

const fn row(usage: &'static str, documentation: &'static str) -> Row {
    Row::new(usage, documentation, Kind::Special(Special::Misplaced("it stands at top level")))
}

pub(super) const FAMILY: Family = Family { title: "Definitions", rows: ROWS };

const ROWS: &[Row] = &[
    row("(define-function name ((parameter type) ...) [documentation] form ...)",
        "Defines a function of shader code. The function returns the values of its last form, and the compiler \
         infers their types. A parameter receives a copy of its argument, or a texture. A function may be defined \
         after its callers, and it may [have the name of a built-in](../shader-code.md#taking-a-built-ins-name). It \
         may not be recursive.\n\n\
         A parameter that is written as a name alone, with no type, makes the function generic. The compiler checks \
         a generic function once for each set of argument types that it is called with. A literal passed to such a \
         parameter has its default type, so `2` is an `:int`. The argument may also be a function, written `#'name`, \
         if that is a built-in or a top-level function. The body can call it with `funcall`, or pass it to `map` and \
         the like.\n\n\
         A parameter written `(name type :inout t)`, or `(name :inout t)`, refers to [the caller's \
         place](../state.md), so the caller sees what the function assigns to it. A storage buffer's array, `(name \
         (:array type))`, and a storage image are always passed that way.\n\n\
         Optional parameters follow `&optional`, and keyword parameters follow `&key`, in that order. Each is \
         written `((name type) default [supplied])`. The form `default` is evaluated only if the call leaves the \
         argument out, and it can use the parameters before it. `supplied` names a `:bool` variable, which is true \
         if the call passed the argument.")
        .shown("(define-function luminance ((color :vec3))\n  (dot color (vec3 0.25 0.7 0.05)))"),
    row("(define-shader name stage (input ... [&uniform uniform ...] [&shared variable ...] [&payload variable ...]) [documentation] form ...)",
        "Defines one stage of a program. The inputs are the stage's `in` variables in GLSL, and the values of the \
         last form are its `out` variables. `stage` is one of these:\n\n\
         - `:vertex`. The shader returns the position, and then the inputs of the next stage. The position is a \
         `:vec4` in a clip space whose y points down and whose depth runs from 0 to 1. With `(:vertex :invariant \
         t)`, programs that compute the position in the same way get exactly the same result.\n\
         - `(:tessellation-control :patch-size n :vertices n)`. The shader runs once for each output vertex. It \
         returns the same kinds of values as a vertex shader, and it calls `set-tessellation-levels`. Each input is \
         an array, `(name (:array type n))`.\n\
         - `(:tessellation-evaluation :patch-size n [:domain d] [:spacing s] [:winding w] [:point-mode t])`. The \
         domain is `:triangles` (the default), `:quads` or `:isolines`. The spacing is `:equal` (the default), \
         `:fractional-even` or `:fractional-odd`. The winding is `:counter-clockwise` (the default) or \
         `:clockwise`.\n\
         - `(:geometry :input p :output p :max-vertices n [:invocations n])`. The input primitive is `:points`, \
         `:lines`, `:lines-adjacency`, `:triangles` or `:triangles-adjacency`. The output primitive is `:points`, \
         `:line-strip` or `:triangle-strip`. The shader emits vertices with `emit-vertex`.\n\
         - `(:task :workgroup-size (x [y [z]]))`. The shader has no inputs, and ends by calling `launch-meshes`.\n\
         - `(:mesh :workgroup-size (x [y [z]]) :output p :max-vertices n :max-primitives n)`. The shader has no \
         inputs, and [builds a mesh](../meshes.md). The output primitive is `:points`, `:lines` or `:triangles`.\n\
         - `:fragment`. The shader returns one value for each render target. With `(:fragment :early-tests t)`, it \
         runs only where the depth and stencil tests have passed. With `:depth :greater` or `:depth :less`, the \
         shader can move `fragment-depth` only in that direction, so the GPU can still test depth early. With \
         `:dual-source t`, it returns two values, which are the two sources for blending into the first target.\n\
         - `(:compute :workgroup-size (x [y [z]]) [:subgroup-size n])`. The shader has no inputs and returns \
         nothing. Each of x, y and z may be a `:uint` that `define-specialization` defines. `:subgroup-size` asks \
         for full subgroups of that size, which must be a power of two that divides x.\n\
         - `:ray-generation`, `:miss`, `:closest-hit`, `:any-hit`, `:intersection` or `:callable`. These are the \
         stages of a [ray pipeline](../rays.md#ray-pipelines). They have no inputs and return nothing.\n\n\
         An input is written `(name type option ...)`. Every input may have these options:\n\n\
         - `:location n` sets the input's location, like GLSL's `layout(location = n)`.\n\
         - `:when test` makes the input conditional on a constant test. If the test is false, the input cannot be \
         read, but it still takes up its locations.\n\n\
         A vertex shader's input may also have these:\n\n\
         - `:format f` is the format of the attribute in its vertex buffer, such as `:unorm8x4`.\n\
         - `:step :instance` reads the attribute once for each instance, from a second vertex buffer.\n\
         - `:buffer n` is the number of the vertex buffer that holds the attribute, for data that is split among \
         several buffers.\n\n\
         A fragment shader's input may also have these:\n\n\
         - `:interpolation i` is `:smooth`, `:linear` (GLSL's `noperspective`) or `:flat`. Integers, doubles and \
         float pairs are always flat.\n\
         - `:sampling s` says where the input is interpolated: at the pixel's `:center`, at the `:centroid`, or at \
         each `:sample`.\n\
         - `:per-primitive t` makes the input receive a value that the mesh shader passed to `set-mesh-primitive`.")
        .shown("(define-shader tinted :fragment ((color :vec3) &uniform (tint :vec3))\n  (vec4 (* color tint) 1))"),
    row("&uniform",
        "In a shader's parameter list, `&uniform` starts the uniforms, buffers, textures and images that the shader \
         reads from bind groups (descriptor sets). Each is written `(name type option ...)`.\n\n\
         A plain value with no `:storage` is a member of its group's uniform block. The block has the std140 layout, \
         and is at binding 0. Textures, images and buffers get the group's bindings from 1 up, in the order in which \
         the stages declare them, skipping any number that a `:binding` has taken.\n\n\
         The options are:\n\n\
         - `:group g` chooses the bind group: `:frame` is set 0, `:material` (the default) is set 1, and `:draw` is \
         set 2. `:push` makes the value a push constant, with the std430 layout. `define-group` can add other \
         groups.\n\
         - `:storage s` makes the uniform a buffer of its own. `:storage :read` and `:storage :read-write` declare a \
         storage buffer, with the std430 layout. `:storage :uniform` declares a uniform buffer, with the std140 \
         layout.\n\
         - `:binding n` fixes the binding number of a texture, an image or a buffer, from 0 to 65535. It may be 0 \
         only if the group has no uniform block. A member of the block cannot have this option.\n\
         - `:dynamic t` has a buffer bound with a dynamic offset. On a member of the uniform block, it applies to \
         the whole block.\n\
         - `:layout :scalar` gives a buffer [the scalar layout](../memory.md#scalar-layout). For the uniform block, \
         put this option on `define-group`.\n\
         - `:count n` declares [an array of `n` buffers](../programs.md#samplers-apart-and-arrays-of-textures) at \
         one binding. `n` is a constant or a `:uint` specialization. Such an array cannot be `:dynamic`, and cannot \
         have an alias.\n\
         - `:alias buffer` declares [another view](../memory.md#several-views-of-a-buffer) of a storage buffer that \
         was declared earlier. The view shares that buffer's binding, and its only other options are `:layout` and \
         `:storage`.\n\
         - `:coherent t` is GLSL's `coherent`, for a storage buffer or a storage image. An invocation's writes \
         bypass its core's cache, so that other workgroups can read them.\n\
         - `:format f` is the texel format of a storage image, which must have one. [Types](types.md) lists the \
         formats.\n\
         - `:access a` is what the shader may do to a storage image: `:read`, `:write` or `:read-write` (the \
         default).\n\
         - `:filterable nil` declares that a texture or a sampler is not used with filtering. In WebGPU, such a \
         texture may hold depths or 32-bit floats.\n\
         - `:attachment n` is the index of a subpass input among the input attachments, from 0 to 255. A subpass \
         input must have one.\n\
         - `:when test` makes the uniform conditional on a constant test. If the test is false, the uniform is not \
         bound and cannot be read, but it keeps its offset or its binding number.\n\
         - `:value v` is a constant default for a member of the uniform block. It is the default of the field in the \
         generated Rust struct.\n\
         - `:documentation text` is a string that describes the uniform in the reflection and in the generated \
         Rust.\n\
         - `:metadata datum` is any Lisp datum. The compiler passes it on to the reflection, for the host's own \
         use.\n\
         - `:stages (stage ...)` lists the stages that can see the uniform. Only a member of a `define-group` may \
         have this option.")
        .shown("(define-shader doubled (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :float) :storage \
            :read-write))\n  (let ((i (x (global-invocation-id))))\n    (setf (aref numbers i) (* 2 (aref numbers i)))))"),
    row("&shared", "In the parameter list of a compute, task or mesh shader, `&shared` starts the variables that a \
        workgroup shares, like GLSL's `shared`. Each is written `(name type [:zeroed nil])`, and starts as zero. \
        `:zeroed nil` saves the time that clearing takes, and the variable is then undefined until it is written.")
        .shown("(define-shader headcount (:compute :workgroup-size (64))\n    (&uniform (total :uint :storage \
            :read-write) &shared (here :uint))\n  (atomic-incf here)\n  (barrier)\n  (when (zerop \
            (local-invocation-index))\n    (atomic-incf total here)))"),
    row("&payload", "In a task shader's parameter list, `&payload` starts the variables that the shader [passes to \
        its mesh shader](../meshes.md). Each is written `(name type [:zeroed nil])`, and the task shader's workgroup \
        shares them. The mesh shader declares the same variables, and can only read them.\n\n\
        In a shader of a [ray pipeline](../rays.md#ray-pipelines), the one parameter after `&payload` receives the \
        place that was passed to `trace-ray` or `call-shader`.")
        .shown("(define-shader repeat (:task :workgroup-size (1)) (&payload (copies :uint))\n  (setf copies 4)\n  (launch-meshes 4))"),
    row("(define-program name [documentation] stage shader ... [:variants (option ...) [:only test]])",
        "Defines a program: the shaders that run together in one pipeline. Each `stage` is a keyword, and is \
         followed by the name of a shader. These combinations are allowed:\n\n\
         - A `:vertex` shader and a `:fragment` shader, or either one alone. Between the two there may be a pair of \
         tessellation shaders, a `:geometry` shader, or both.\n\
         - A `:mesh` shader, with or without a `:task` shader, in place of all the stages before the fragment \
         shader.\n\
         - A `:compute` shader alone.\n\n\
         Each stage receives the values that the previous stage returns, matched by position. It is an error if two \
         names appear in one order in the outputs and in the opposite order in the inputs. A stage may take only the \
         first few values, or only those that it selects with `:location`. Uniforms that have the same name in \
         several stages must have the same declaration.\n\n\
         `:variants` lists boolean and keyword options that `define-option` defines. The program is compiled once \
         for each combination of their values, [up to 1,024](../large-shaders.md#variants). `:only` leaves out the \
         combinations for which its test is false.")
        .shown("(define-shader place :vertex ((at :vec2)) (values (vec4 at 0 1) at))\n(define-shader paint :fragment \
            ((at :vec2)) (vec4 at 0 1))\n(define-program gradient :vertex place :fragment paint)"),
    row("(define-ray-program name [documentation] :generate shader [:miss (shader ...)] [:hit (group ...)] [:callable (shader ...)])",
        "Defines a program from the shaders of a [ray pipeline](../rays.md#ray-pipelines). Each hit group is a list, \
         `([:closest shader] [:any shader] [:intersection shader])`. The hit groups are numbered from 0, and an \
         instance in the scene selects its group by that number. The compiler checks the payload of each `trace-ray` \
         against every shader that the call can run.")
        .shown("(define-shader sky :miss (&payload (color :vec3))\n  (setf color (vec3 0.4 0.6 1)))\n\
            (define-shader shade :closest-hit (&payload (color :vec3))\n  (setf color (vec3 1 0 0)))\n\
            (define-shader camera :ray-generation\n    (&uniform (scene :acceleration-structure) (seen :vec3 :storage :read-write))\n  \
            (trace-ray scene (vec3 0) (vec3 0 0 1) seen :miss sky))\n\
            (define-ray-program tracer :generate camera :miss (sky) :hit ((:closest shade)))"),
    row("(define-struct name [documentation] (slot type [:interpolation i] [:sampling s] [:format f] [:when test]) ...)",
        "Defines a struct type. Lisp calls a struct's fields *slots*. A struct is a value, like a `Copy` type in \
         Rust: binding, passing or assigning it makes a copy. A struct `ball` with a slot `radius` gets these \
         functions:\n\n\
         - `make-ball` constructs one. It takes every slot as a keyword argument, as in `:radius 1`.\n\
         - `ball-radius` reads the slot. The call is a place, so `setf` can assign it.\n\
         - `copy-ball` returns a copy.\n\n\
         `:interpolation` and `:sampling` mean what they do on a fragment shader's input. `:format` is the slot's \
         format in a vertex buffer. If the constant test of `:when` is false, the slot cannot be read and is not \
         passed between stages, and the constructor neither checks nor evaluates its argument.")
        .shown("(define-struct ball (center :vec3) (radius :float))\n(define-function unit-radius ()\n  (ball-radius (make-ball :center (vec3 0) :radius 1)))"),
    row("(define-enum name [documentation] keyword ...)",
        "Defines a type whose values are the given keywords, like a Rust enum with no fields. A value is stored as a \
         `:uint`, and the keywords are numbered from 0. Write one of the keywords wherever a value of the type is \
         expected. Test a value with `eql` or `case`, and get its number with `uint`.")
        .shown("(define-enum fog :none :linear)\n(define-function visible ((kind fog) (depth :float))\n  (ecase kind (:none 1.0) (:linear (- 1 depth))))"),
    row("(define-flags name [documentation] keyword ...)",
        "Defines a type whose values are sets of the given keywords, of which there may be at most 32. A value is \
         stored as a `:uint` with one bit for each keyword, starting at bit 0. [`flags`](flags.md) constructs a \
         value, and a keyword alone stands for the set that has only that flag.")
        .shown("(define-flags traits :lit :skinned)\n(define-function lit ((all traits)) (logior all :lit))"),
    row("(define-type-alias name type [documentation])", "Defines another name for a type, like Rust's `type`.")
        .shown("(define-type-alias color :vec3)\n(define-function dim ((c color)) (* c 0.5))"),
    row("(define-uniform name type [:value v] [:documentation text] [:metadata datum] option ...)",
        "Defines a global uniform, which any function or shader may read. It takes the options of `&uniform`. A \
         program includes only the global uniforms that it reads, and places them after the uniforms that each stage \
         declares itself. `:value` is a constant, which becomes the default of the field in the generated Rust \
         struct.")
        .shown("(define-uniform *gain* :float :value 1 :group :frame)\n(define-shader grey :fragment () (vec4 *gain*))"),
    row("(define-group name [:set n] [:dynamic t] [:layout :scalar] [documentation] (member type option ...) ...)",
        "Defines the complete contents of a bind group, so that several programs can share one bind group and one \
         Rust struct. `name` is `:frame`, `:material`, `:draw` or `:push`, or any other keyword if `:set` gives it a \
         set number.\n\n\
         The members take the options of `define-uniform`, except `:group`. Any code may read them, and a local \
         variable may shadow one. A program that reads one member gets the whole group. Each member is visible to \
         every stage, unless it lists its stages, as in `:stages (:compute)`.\n\n\
         `:layout :scalar` gives the group's uniform block and its buffers [the scalar \
         layout](../memory.md#scalar-layout). `:dynamic t` has the block bound with a dynamic offset. A \
         `define-group` with no members does not fix the contents: uniforms can still join the group by naming it \
         after `:group`.")
        .shown("(define-group :frame (view :mat4) (time :float) (sky :sampler-cube))\n(define-shader pulse :fragment () (vec4 (sin time)))"),
    row("(define-variable name type value [documentation])",
        "Defines a global variable that is private to each invocation, like a global with no qualifier in GLSL. Any \
         function may read and assign it. It starts as the constant `value` in every invocation of every stage. The \
         uniformity analysis treats its value as non-uniform.")
        .shown("(define-variable *seed* :uint 1)\n(define-function next-random ()\n  (setf *seed* (+ (* *seed* 1664525) 1013904223)))"),
    row("(define-shared name type [:zeroed nil] [documentation])",
        "Defines a global variable that a workgroup shares, like one after `&shared`. Any function may use it. Only \
         the compute, task and mesh shaders that use the variable allocate it.")
        .shown("(define-shared *count* :uint)\n(define-function take-ticket () (atomic-incf *count*))"),
    row("(define-specialization name type default [:id n] [documentation])",
        "Defines a specialization constant: a scalar whose value the host can set when it creates a pipeline, so \
         that the driver can fold it. Its value is uniform. A `:uint` specialization may be used as a workgroup \
         size. A `defconstant`, and [the length of a shared or a local array](../memory.md#specialized-lengths), may \
         be computed from a specialization. Everywhere else, the compiler does not treat it as a constant.\n\n\
         `:id` is GLSL's `constant_id`. It is from 0 to 65535, and is the same in every program. A specialization \
         with no `:id` gets the lowest id that is free in each program.")
        .shown("(define-specialization +width+ :uint 64)\n(define-shader idle (:compute :workgroup-size (+width+)) ())"),
    row("(defconstant name value [documentation])",
        "Defines a named constant. A constant number behaves like a literal, so it can also be an array's length, a \
         workgroup size or a key of `case`. The value may be a vector, a matrix, a struct or an array of constants. \
         It may also be computed from constants by any built-in that has no side effects, as in `(normalize (vec3 1 \
         2 3))`.")
        .shown("(defconstant +tile+ 8)\n(define-shader idle (:compute :workgroup-size (+tile+ +tile+)) ())"),
    row("(define-option name default [(keyword ...)] [documentation])",
        "Defines a constant that a build can override, like a `#define` that is set on the command line. Its value \
         is `t` or `nil`, a number, or one of the keywords in the list. When options alone decide an `if`, `when`, \
         `unless`, `cond`, `case`, `and` or `or`, the form returns the values of the branch that is taken, and [the \
         other branches are not checked](../large-shaders.md#options).")
        .shown("(define-option +quality+ :low (:low :high))\n(define-function taps () (ecase +quality+ (:low 4) (:high 16)))"),
    row("(defpackage name option ...)",
        "Defines a package, which is a namespace like a Rust module. Code outside the package writes `noise:fbm` for \
         a name that the package `noise` exports, and `noise::hash` for any other of its names. The built-ins are \
         visible in every package. The options are:\n\n\
         - `(:export name ...)` makes names public.\n\
         - `(:use package ...)` imports every name that those packages export.\n\
         - `(:import-from package name ...)` imports only the listed names.\n\
         - `(:shadow name ...)` gives this package its own names, which hide those that `:use` would import.\n\
         - `(:shadowing-import-from package name ...)` imports the listed names, which hide those that `:use` would \
         import.\n\
         - `(:local-nicknames (nickname package) ...)` gives other packages names that only this package sees.\n\
         - `(:nicknames name ...)` gives this package more names.\n\
         - `(:documentation text)` describes the package.")
        .shown("(defpackage :tone (:use :clsl) (:export #:dim))\n(in-package :tone)\n(define-function dim ((c :vec3)) (* c 0.5))"),
    row("(in-package name)",
        "Puts the rest of the file in a package. The package's `defpackage` may be in any loaded file. Every file \
         starts in the package `clsl-user`. A macro cannot expand to `in-package` or to `defpackage`.")
        .shown("(defpackage :sky (:use :clsl))\n(in-package :sky)\n(define-function step ((x :float)) (clsl:step 0.5 x))"),
    row("(import path [:crate name])",
        "Loads the definitions of another file. The path is relative to the folder of the importing file, or to the \
         crate's folder if the code is inline in a Rust macro. With `:crate`, the path is relative to the folder \
         `shaders` of that dependency.\n\n\
         A file is loaded only once, however many files import it, and its definitions come before those of the \
         importing file. Imports may not form a cycle, and a macro cannot expand to an `import`. `(import :glam)` \
         loads [the functions of glam](glam.md)."),
    row("(define-macro name lambda-list [documentation] form ...)",
        "Defines a macro, like Common Lisp's `defmacro`. `lambda-list` is the list of parameters, which receive the \
         call's arguments as unevaluated code. The body is Common Lisp. It runs while the shader is compiled, and \
         returns the code that replaces the call. A call at top level may expand to definitions. \
         [Macro functions](macro-functions.md) lists what the body can use.")
        .shown("(define-macro sum-over ((variable count) form)\n  `(+ ,@(loop for i below count collect (subst i \
            variable form))))\n(define-function total ((v :vec4))\n  (sum-over (i 4) (aref v i)))"),
    row("(define-symbol-macro name form)", "Makes a name stand for a form throughout shader code, like a `#define` \
        with no parameters. A variable of the same name shadows it. If the form is a place, the name can be assigned.")
        .shown("(define-symbol-macro lane (local-invocation-index))\n(define-function first-lane-p () (zerop lane))"),
    row("(eval-when (situation ...) definition ...)",
        "Loads the definitions as if they stood at top level by themselves, unless the list of situations is empty. \
         Macros can use every definition without this form. It is accepted only so that existing Common Lisp code \
         loads.")
        .shown("(eval-when (:compile-toplevel :load-toplevel :execute)\n  (defun twice (n) (* 2 n)))"),
    row("(defun name lambda-list [documentation] form ...)", "Defines a Common Lisp function that macro bodies can \
        call. Shader code cannot call it: use `define-function` for that.")
        .shown("(defun factorial (n) (if (< n 2) 1 (* n (factorial (1- n)))))\n(define-macro ways (n) (factorial n))\n(define-function shuffles () (ways 5))"),
    row("(defparameter name value [documentation])", "Defines a global variable for macro bodies. Shader code cannot \
        read it.")
        .shown("(defparameter *weights* '(1 2 1))\n(define-macro weights () `(vec3 ,@*weights*))\n(define-function blend ((v :vec3)) (dot v (weights)))"),
];
