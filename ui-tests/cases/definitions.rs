// Top-level forms, types, structs, constants and uniforms.
clsl::clsl! {
    (define-fuction level () 1)
    (defstruct ball radius)
    (define-function level () 0.25)
    (define-function level () 0.75)
    (define-struct ray (length f32) (origin :vce3))
    (define-struct bare radius)
    (define-struct chain (next chain))
    (define-uniform *lit* :bool)
    (define-uniform *sun* :vec3 :group :scene)
    (define-uniform *canvas* :image2d)
    (define-uniform *gain* :float :valeu 1)
    (define-uniform *time* :float)
    (defconstant +twice+ (* 2 *time*))
}

fn main() {}
