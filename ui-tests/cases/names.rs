// Names that mean nothing, or cannot be given.
clsl::clsl! {
    (define-shader lit :fragment ((normal :vec3) &uniform (base-color :vec3))
      (vec4 (* base-colour (normalise normal)) 1))
    (define-function area () (let ((width 2) (height (* width 2))) height))
    (define-function truth () true)
    (define-function field ((color :vec3)) color.xy)
    (define-function infix ((gain :float)) (gain * 2))
    (define-function grouped ((gain :float)) ((* gain 2)))
    (define-function along ((t :float)) 1)
    (define-function when ((v :vec3)) v)
}

fn main() {}
