// The syntax of C, which gets the user's own form as help.
clsl::clsl! {
    (define-function infix ((gain :float)) (gain * 2.0 + 1.0))
    (define-function dotted ((color :vec4)) color.rgb)
    (define-function statement ((uv :vec2)) (let d (norm uv)) (* d d))
    (define-macro halved (form) ~(/ ,form 2))
    (define-function template ((count :int)) (halved count))
}

fn main() {}
