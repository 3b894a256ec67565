;;; The GPU's vocabulary, which Lisp has no names for, by its definitions in GLSL.

(defun tabulate (count function)
  (coerce (loop for index below count collect (funcall function index)) 'vector))

(defun each (function &rest arguments) (first (by-component function arguments)))
(defun dot (a b) (~dot (scalars a) (scalars b)))

;;; Vectors and matrices

(expect (vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4
         dvec2 dvec3 dvec4 dfvec2 dfvec3 dfvec4 hvec2 hvec3 hvec4
         i8vec2 i8vec3 i8vec4 u8vec2 u8vec3 u8vec4 i16vec2 i16vec3 i16vec4 u16vec2 u16vec3 u16vec4
         i64vec2 i64vec3 i64vec4 u64vec2 u64vec3 u64vec4)
    (:whole t) (&rest parts)
  (let ((all (scalars (coerce parts 'vector))))
    (tabulate (third (first *results*)) (lambda (row) (nth (if (rest all) row 0) all)))))

(expect (mat2 mat2x2 mat2x3 mat2x4 mat3 mat3x2 mat3x3 mat3x4 mat4 mat4x2 mat4x3 mat4x4
         dmat2 dmat2x2 dmat2x3 dmat2x4 dmat3 dmat3x2 dmat3x3 dmat3x4 dmat4 dmat4x2 dmat4x3 dmat4x4
         hmat2 hmat2x2 hmat2x3 hmat2x4 hmat3 hmat3x2 hmat3x3 hmat3x4 hmat4 hmat4x2 hmat4x3 hmat4x4)
    (:whole t) (first &rest others)
  (destructuring-bind (columns rows) (rest (first *results*))
    (flet ((element (column row)
             (cond (others (nth (+ row (* column rows))
                                (scalars (coerce (cons first others) 'vector))))
                   ((realp first) (if (= column row) first 0))
                   ((and (< column (length first)) (< row (length (aref first 0))))
                    (aref (aref first column) row))
                   (t (if (= column row) 1 0)))))
      (tabulate columns (lambda (column) (tabulate rows (lambda (row) (element column row))))))))

(expect (x y z w) (:whole t) (vector) (aref vector (position name '(x y z w))))

(expect aref (:from (any index) :whole t) (whole index)
  (if (< -1 index (length whole))
      (aref whole index)
      (defined (each (lambda (x) (and (numberp x) 0)) (aref whole 0)))))

;;; Geometry

(defun norm (vector) (~sqrt (dot vector vector)))

(expect dot (:whole t) (a b)
  (if (integerp (aref a 0)) (reduce #'+ (map 'list #'* a b)) (dot a b)))
(expect norm (:whole t) (vector) (norm vector))
(expect distance (:whole t) (a b) (norm (each #'~- a b)))

(expect cross (:whole t) (a b)
  (flet ((term (i j) (~* (aref a (mod i 3)) (aref b (mod j 3)))))
    (tabulate 3 (lambda (i) (~- (term (+ i 1) (+ i 2)) (term (+ i 2) (+ i 1)))))))

(expect normalize (:whole t) (vector)
  (within (notevery #'zerop (scalars vector)))
  (each #'~* vector (~inverse-sqrt (dot vector vector))))

(expect reflect (:from (any fraction) :whole t) (incident normal)
  (each #'~- incident (each #'~* 2 (dot normal incident) normal)))

(defun clearly-negative-p (x)
  "Whether X is below zero. The case is dropped if a device might find otherwise."
  (within (> (abs (value x)) 0.001))
  (minusp (value x)))

(expect refract (:from (fraction) :whole t) (incident normal ratio)
  (let* ((cosine (dot normal incident))
         (k (~+ 1 (~* -1 ratio ratio) (~* ratio ratio cosine cosine))))
    (if (clearly-negative-p k)
        (each (constantly 0) incident)
        (each #'~+
              (each #'~* ratio incident)
              (each #'~* -1 ratio cosine normal)
              (each #'~* -1 (~sqrt k) normal)))))

(expect face-forward (:whole t) (normal incident reference)
  (if (clearly-negative-p (dot reference incident)) normal (each #'- normal)))

;;; The formulas are multiplied out, since a driver may do that.

(expect mix (:from (any any fraction)) (a b amount) (~+ a (~* -1 a amount) (~* b amount)))
(expect fma () (a b c) (~+ (~* a b) c))

(expect smoothstep (:from (fraction any fraction)) (low high x)
  (within (< low high))
  (let ((s (through (lambda (s) (max 0d0 (min s 1d0))) (~/ (~- x low) (~- high low)) 0)))
    (~- (~* 3 s s) (~* 2 s s s))))

;;; Linear algebra

(defun without (index vector)
  (concatenate 'vector (subseq vector 0 index) (subseq vector (1+ index))))

(defun cofactor (matrix column row)
  (~* (expt -1 (+ column row))
      (determinant (map 'vector (lambda (kept) (without row kept)) (without column matrix)))))

(defun determinant (matrix)
  (if (zerop (length matrix))
      1
      (~dot (aref matrix 0) (tabulate (length matrix) (lambda (row) (cofactor matrix 0 row))))))

(expect transpose (:whole t) (matrix) (transposed matrix))
(expect matrix-component-product () (a b) (~* a b))

(expect outer-product (:whole t) (column row)
  (map 'vector (lambda (factor) (each #'~* column factor)) row))

;;; Vulkan gives these two no precision, so they are held to that of Cramer's rule.

(expect determinant (:from (fraction) :whole t) (matrix) (determinant matrix))

(expect inverse (:from (fraction) :whole t) (matrix)
  (let ((whole (determinant matrix)) (size (length matrix)))
    (within (> (abs (value whole)) 0.1))
    (tabulate size (lambda (column)
                     (tabulate size (lambda (row) (~/ (cofactor matrix row column) whole)))))))

;;; Packing

(defun pack (function vector)
  (loop with width = (/ 32 (length vector))
        for x across vector
        for position by width
        sum (ash (ldb (byte width 0) (funcall function x width)) position)))

(defun unpack (function word)
  (let* ((count (third (first *results*))) (width (/ 32 count)))
    (tabulate count (lambda (i) (funcall function (ldb (byte width (* i width)) word) width)))))

(defun quantized (x low scale)
  (multiple-value-bind (whole rest) (round (* scale (max low (min x 1))))
    ;; A half may round either way.
    (within (< (abs rest) 0.48))
    whole))

(expect (pack-unorm-4x8 pack-unorm-2x16) (:from (fraction) :whole t) (vector)
  (pack (lambda (x width) (quantized x 0 (1- (ash 1 width)))) vector))

(expect (pack-snorm-4x8 pack-snorm-2x16) (:from (fraction) :whole t) (vector)
  (pack (lambda (x width) (quantized x -1 (1- (ash 1 (1- width))))) vector))

(expect (unpack-unorm-4x8 unpack-unorm-2x16) (:from (packed) :whole t) (word)
  (unpack (lambda (n width) (~/ (float n 1d0) (1- (ash 1 width)))) word))

(expect (unpack-snorm-4x8 unpack-snorm-2x16) (:from (packed) :whole t) (word)
  (unpack (lambda (n width)
            (let ((greatest (1- (ash 1 (1- width)))))
              (~/ (float (max (- greatest) (if (> n greatest) (- n (ash 1 width)) n)) 1d0)
                  greatest)))
          word))

(expect pack-half-2x16 (:from (half) :whole t) (vector)
  (pack (lambda (x width)
          (multiple-value-bind (significand exponent sign) (decode-float x)
            (+ (if (minusp sign) (ash 1 (1- width)) 0)
               (if (zerop x) 0 (+ (ash (+ exponent 13) 10) (round (* significand 2048)))))))
        vector))

(expect unpack-half-2x16 (:from (packed) :whole t) (word)
  (unpack (lambda (n width)
            (let ((sign (if (logbitp (1- width) n) -1d0 1d0))
                  (exponent (ldb (byte 5 10) n))
                  (fraction (ldb (byte 10 0) n)))
              (case exponent
                (0 (near (* sign fraction (expt 2 -24)) (if *device* (expt 2d0 -14) 0d0)))
                (31 (evaluator-only (if (zerop fraction) (* sign +infinity+) *nan*)))
                (t (* sign (+ 1024 fraction) (expt 2 (- exponent 25)))))))
          word))

(expect pack-double-2x32 (:from (packed) :whole t) (words)
  (sb-kernel:make-double-float (wrap (aref words 1) :int) (aref words 0)))

(expect unpack-double-2x32 (:whole t) (x)
  (vector (sb-kernel:double-float-low-bits x) (sb-kernel:double-float-high-bits x)))

;;; Shorthands

(expect fract () (x) (rounded (float (mod (rational x) 1) 1d0) (unit)))
(expect step () (edge x) (if (< x edge) 0d0 1d0))
(expect saturate () (x) (max 0d0 (min x 1d0)))
(expect radians () (x) (~* x (rounded (/ pi 180))))
(expect degrees () (x) (~* x (rounded (/ 180 pi))))
(expect exp2 (:from (angle)) (x) (within (< (abs x) 100)) (~exp x (lambda (x) (expt 2d0 x))))
(expect log2 (:from (positive)) (x) (within (plusp x)) (~log2 x))
(expect select () (test then else) (if test then else))
