// What cannot be assigned.
clsl::clsl! {
    (define-function sum ((count :int)) (setf (+ count 1) 2))
    (define-function skip () (dotimes (i 4) (incf i)))
    (define-function local ((count :int)) (atomic-incf count))
    (define-shader dim :fragment (&uniform (gain :float)) (setf gain 0) (vec4 gain))
    (define-shader clear (:compute :workgroup-size (1)) (&uniform (total :uint :storage :read))
      (setf total 0))
}

fn main() {}
