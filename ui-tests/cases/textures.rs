// Textures and storage images.
clsl::clsl! {
    (define-uniform *canvas* :image2d :format :rgba8-unorm :access :read)
    (define-function volume ((atlas :sampler2d)) (sample atlas (vec3 0) :level 0))
    (define-function shadow ((depths :sampler2d-shadow)) (sample depths (vec2 0)))
    (define-function shifted ((atlas :sampler2d) (by :ivec2)) (sample atlas (vec2 0) :offset by))
    (define-function kept ((atlas :sampler2d)) (let ((copy atlas)) 1))
    (define-function filtered () (sample *canvas* (vec2 0)))
    (define-function painted () (image-store *canvas* (ivec2 0) (vec4 1)))
}

fn main() {}
