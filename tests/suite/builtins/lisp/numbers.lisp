;;; What the functions of numbers give: Lisp's own results, wrapped to their width,
;;; and the language's defined results where Lisp has none.

;;; Arithmetic

(defun arithmetic (name numbers)
  (cond ((every #'integerp numbers) (apply name numbers))
        ((eq name '/)
         (within (notany #'zerop (or (rest numbers) numbers)))
         (let ((quotient (if (rest numbers) (reduce #'~/ numbers) (~/ 1 (first numbers)))))
           (within (< (abs (value quotient)) 1d35))
           (when (cddr numbers)
             ;; A driver may multiply the divisors first.
             (within (every (lambda (x) (< 1d-9 (abs x) 1d9)) numbers)))
           quotient))
        ((null (rest numbers)) (apply name numbers))
        (t (apply (ecase name (+ #'~+) (- #'~-) (* #'~*)) numbers))))

(expect (+ -) () (&rest numbers) (arithmetic name numbers))
(expect / (:from (wide)) (&rest numbers) (arithmetic name numbers))
(expect (1+ 1-) () (x) (arithmetic (if (eq name '1+) '+ '-) (list x 1)))

(defun matrix-p (x) (and (vectorp x) (vectorp (aref x 0))))
(defun transposed (matrix) (apply #'map 'vector #'vector (coerce matrix 'list)))

(expect * (:whole t) (&rest factors)
  (destructuring-bind (&optional a b &rest others) factors
    (declare (ignore others))
    (flet ((dots (vectors vector) (map 'vector (lambda (other) (~dot other vector)) vectors)))
      (cond ((and (matrix-p a) (matrix-p b))
             (map 'vector (lambda (column) (dots (transposed a) column)) b))
            ((and (matrix-p a) (vectorp b)) (dots (transposed a) b))
            ((and (vectorp a) (matrix-p b)) (dots b a))
            (t (first (by-component (lambda (&rest all) (arithmetic '* all)) factors)))))))

(expect (abs signum) (:from (wide)) (x)
  (if (complexp x) (rounded (funcall name x) 0d0 (ulps 16)) (funcall name x)))

(expect xor () (a b) (not (eq a b)))

(expect (eql min max evenp oddp not zerop plusp minusp realpart imagpart conjugate complex) ()
    (&rest arguments)
  (apply name arguments))

(expect clamp () (x low high)
  (within (or (integerp x) (<= low high)))
  (min (max x low) high))

(expect (= /= < <= > >=) (:from (special)) (&rest numbers)
  (cond ((every #'finite-p numbers) (apply name numbers))
        ((notany #'nan-p numbers) (evaluator-only (apply name numbers)))
        (t (within (= (length numbers) 2))
           (evaluator-only (eq name '/=)))))

;;; Rounding

(defun saturated (integer)
  (let ((nearest (max -2147483648 (min integer 2147483647))))
    (if (= nearest integer) integer (defined nearest))))

(defun divide-floats (rounding x divisor integral)
  "The quotient, as an :int if INTEGRAL, and the remainder."
  (flet ((fitted (quotient) (if integral (saturated quotient) quotient)))
    (cond ((not (finite-p x))
           (within integral)
           (values (cond ((nan-p x) 0) ((plusp (/ x (or divisor 1))) 2147483647) (t -2147483648))
                   (anything)))
          ((null divisor)
           (multiple-value-bind (quotient rest) (funcall rounding (rational x))
             (values (fitted quotient) (rounded (float rest 1d0)))))
          (t
           (multiple-value-bind (quotient rest) (funcall rounding (rational x) (rational divisor))
             (let* ((ratio (/ (rational x) (rational divisor)))
                    (doubt (* (abs ratio) (rational (let ((*device* t)) (ulps 2.5)))))
                    (low (funcall rounding (- ratio doubt)))
                    (high (funcall rounding (+ ratio doubt)))
                    (rest (rounded (float rest 1d0) (* (unit) (abs (* quotient divisor))))))
               (cond ((= low high) (values (fitted quotient) rest))
                     ((= (fitted low) (fitted high)) (values (fitted quotient) (anything)))
                     ;; A quotient that is a little off may round to either side.
                     (t (within (and (integerp (* 2 ratio)) (< (abs ratio) 1000)))
                        (if (eq *kind* :dfloat)
                            (values quotient rest)
                            (values (evaluator-only quotient) (evaluator-only rest)))))))))))

(defun divide (rounding x divisor integral)
  (cond ((floatp x) (divide-floats rounding x divisor integral))
        ((or (eql divisor 0)
             ;; A narrower quotient is computed with 32 bits, which hold it.
             (let ((kind (first (first *parameters*))))
               (and (eql divisor -1) (>= (width kind) 32) (= x (least kind)))))
         (defined x 0))
        (t (funcall rounding x (or divisor 1)))))

(defparameter *roundings*
  '(ffloor floor fceiling ceiling ftruncate truncate fround round mod floor rem truncate))

(expect (floor ceiling truncate round) (:from (convertible divisor)) (x &optional divisor)
  (divide name x divisor t))

(expect (ffloor fceiling ftruncate fround) (:from (convertible divisor)) (x &optional divisor)
  (multiple-value-bind (quotient rest) (divide (getf *roundings* name) x divisor nil)
    (values (if (integerp x) (rounded (float quotient 1d0)) quotient) rest)))

(expect (mod rem) (:from (dividend divisor)) (x divisor)
  (nth-value 1 (divide (getf *roundings* name) x divisor nil)))

;;; Conversions, and the parts of floats

(defun converted (x)
  "X as the kind of the result: exactly if that holds it, or either neighbour."
  (let ((double (if (complexp x) x (float x 1d0))))
    (cond ((eq (first (first *results*)) :half) x)
          ((= x (held double *kind*)) double)
          (t (rounded double)))))

(expect float () (x &optional prototype) (declare (ignore prototype)) (converted x))
(expect half (:from (halving)) (x) x)
(expect dfloat () (x) (if (and (integerp x) (> (integer-length x) 48)) (converted x) (held x :dfloat)))
(expect (int8 uint8 int16 uint16 int uint int64 uint64) () (x) x)

(expect bit-cast (:from (type any) :whole t) (type x)
  (declare (ignore type))
  (destructuring-bind ((to columns rows) (from &rest shape)) *parameters*
    (declare (ignore columns shape))
    (let* ((bits (loop for part in (scalars x)
                       for position by (width from)
                       sum (ash (bits-of part from) position)))
           (parts (loop for index below rows
                        collect (of-bits (ldb (byte (width to) (* index (width to))) bits) to))))
      (coerce parts 'vector))))

(expect truncate-to (:from (type saturating)) (type x)
  (declare (ignore type))
  (destructuring-bind (low high)
      (let ((kind (first (first *results*)))) (list (least kind) (greatest kind)))
    (cond ((and (floatp x) (nan-p x)) (defined 0))
          ((<= x (1- low)) (defined low))
          ((>= x (1+ high)) (defined high))
          (t (values (truncate (rational x)))))))

(expect decode-float (:from (special)) (x)
  (if (finite-p x) (decode-float x) (values (abs x) 0 (float-sign x))))

(expect scale-float (:from (scaled exponent)) (x count)
  (let ((exact (* (rational x) (expt 2 (max -3000 (min count 3000)))))
        (greatest (if (eq *kind* :float) most-positive-single-float most-positive-double-float)))
    (cond ((> (abs exact) (rational greatest)) (evaluator-only (* x +infinity+)))
          ((< (abs exact) (rational (flushed))) (defined (near 0 (flushed))))
          (t (scale-float x count)))))

(expect float-sign (:from (special)) (x &optional (magnitude 1d0)) (float-sign x magnitude))
(expect float-nan-p (:from (special)) (x) (nan-p x))
(expect float-infinity-p (:from (special)) (x) (sb-ext:float-infinity-p x))
(expect float-bits () (x) (wrap (sb-kernel:single-float-bits (float x 1f0)) :uint))

(expect float-from-bits (:from (packed)) (bits)
  (sb-kernel:make-single-float (wrap bits :int)))

(expect (pi most-positive-single-float most-negative-single-float
         least-positive-single-float least-negative-single-float
         least-positive-normalized-single-float least-negative-normalized-single-float
         single-float-epsilon single-float-negative-epsilon
         most-positive-double-float most-negative-double-float
         least-positive-double-float least-negative-double-float
         least-positive-normalized-double-float least-negative-normalized-double-float
         double-float-epsilon double-float-negative-epsilon)
    () ()
  (symbol-value name))

(expect float-infinity () () +infinity+)

;;; Powers and trigonometry

(defun composed (z &optional (condition 1))
  "A complex Z that takes a few sines, arc tangents and logarithms. On a device the first two
are good to 2^-11, and CONDITION is how much the function magnifies that."
  (within (and (finite-p (abs z)) (< condition 20)))
  (near z (* (expt 2d0 (if *device* -9 -20)) condition (max 1 (abs z)))))

(expect sqrt (:from (positive)) (x)
  (if (complexp x) (rounded (sqrt x) 0d0 (ulps 24)) (~sqrt x)))

(expect inverse-sqrt (:from (positive)) (x) (within (plusp x)) (~inverse-sqrt x))
(expect isqrt (:from (square)) (n) (if (minusp n) (defined 0) (isqrt n)))

(defun wrapped-power (base power)
  (cond ((<= power 32) (expt base power))
        (t (defined (wrap (* (if (oddp power) base 1)
                             (wrapped-power (wrap (* base base) :uint64) (ash power -1)))
                          :uint64)))))

(expect expt (:from (any power)) (base power)
  (cond ((and (integerp base) (minusp power))
         (defined (if (= (abs base) 1) (expt base (mod power 2)) 0)))
        ((integerp base) (wrapped-power base power))
        ((integerp power)
         (within (or (and (<= (abs power) 32) (< 1d-25 (expt (abs base) power) 1d25))
                     (and (zerop base) (<= 0 power 32))))
         (let ((product (apply #'~* 1 (make-list (abs power) :initial-element base))))
           (near (expt base power) (slack (if (minusp power) (~/ 1 product) product)))))
        ((zerop base) (within (plusp (realpart power))) 0)
        ((eq *kind* :complex)
         (let ((exponent (* power (log (held base :complex)))))
           (within (< (abs (imagpart exponent)) 3.1))
           (composed (if (zerop power) 1 (expt (held base :complex) power))
                     (+ 1 (abs power) (abs exponent)))))
        (t (within (plusp base))
           (as-precise-as (expt base power)
                          (~exp (~* power (~log2 base)) (lambda (x) (expt 2d0 x)))))))

(expect log (:from (positive)) (x &optional base)
  (within (and (/= x 0) (not (and base (or (= base 0) (= base 1))))))
  (cond ((not (eq *kind* :complex))
         (if base (near (log x base) (slack (~/ (~log2 x) (~log2 base)))) (~log x)))
        (base (composed (/ (log x) (log base)) (+ 1 (/ (abs (log base))))))
        (t (composed (log x)))))

(defun real-formula (name x)
  "What the precision of the function NAME is inherited from."
  (flet ((cosine () (~sqrt (~- 1 (~* x x)))))
    (ecase name
      (exp (~exp x))
      ((sin cos) (~wave name x))
      (tan (~/ (~wave 'sin x) (~wave 'cos x)))
      (asin (~atan x (cosine)))
      (acos (~atan (cosine) x))
      (atan (~atan x 1))
      (sinh (~* 0.5d0 (~- (~exp x) (~exp (- x)))))
      (cosh (~* 0.5d0 (~+ (~exp x) (~exp (- x)))))
      (tanh (~/ (real-formula 'sinh x) (real-formula 'cosh x)))
      (asinh (~log (~+ x (~sqrt (~+ (~* x x) 1)))))
      (acosh (~log (~+ x (~sqrt (~- (~* x x) 1)))))
      (atanh (~* 0.5d0 (~log (~/ (~+ 1 x) (~- 1 x))))))))

(defun complex-function (name z)
  (let ((angle (case name ((exp sinh cosh tanh) (imagpart z)) ((sin cos tan) (realpart z)) (t 0))))
    (within (<= (abs angle) pi))
    (within (case name (atanh (/= (* z z) 1)) (atan (/= (* z z) -1)) (t t)))
    (let ((result (funcall name z)))
      ;; Just below the cut SBCL gives a negative real part, where the standard allows none.
      (when (eq name 'acosh)
        (setf result (complex (abs (realpart result)) (imagpart result))))
      (composed result (if (member name '(tan tanh)) (+ 1 (abs result)) 1)))))

(expect (exp sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh) (:from (angle))
    (x &optional across)
  (cond (across
         (within (not (= x across 0)))
         ;; A device may take one zero for the other.
         (if (and (zerop x) (minusp (float-sign x)))
             (evaluator-only (~atan x across))
             (~atan x across)))
        ((complexp x) (complex-function name x))
        (t (within (and (not (and (eq name 'atanh) (= (abs x) 1))) (realp (funcall name x))))
           (within (< (abs (funcall name x)) 1d38))
           (as-precise-as (funcall name x) (real-formula name x)))))

(expect phase (:from (wide)) (x) (rounded (phase x) 0d0 (ulps (if *device* 4096 2))))

(expect cis (:from (angle)) (x)
  (near (cis x) (+ (slack (~wave 'cos x)) (slack (~wave 'sin x)))))

;;; Bits

(defun bit-count (count &optional (least 0))
  "COUNT from LEAST on, and short of where Lisp would run out of memory to no other effect."
  (if (<= least count 40) count (defined (max (if (minusp least) -72 0) (min count 72)))))

(expect (logand logior logxor logeqv lognand lognor logandc1 logandc2 logorc1 logorc2 lognot
         logtest logcount integer-length)
    () (&rest integers)
  (apply name integers))

(expect logbitp (:from (count any)) (index n) (logbitp (bit-count index) n))
(expect ash (:from (any count)) (n count)
  (let ((signed (as-signed count (width (first (second *parameters*))))))
    (ash n (bit-count (if (= signed count) count (defined signed)) -40))))

(expect (ldb ldb-test mask-field) (:from (count count any)) (size position n)
  (funcall name (byte (bit-count size) (bit-count position)) n))

(expect (dpb deposit-field) (:from (any count count any)) (new size position n)
  (funcall name new (byte (bit-count size) (bit-count position)) n))

(expect find-lsb () (n) (1- (integer-length (logand n (- n)))))

(defun result-width () (width (first (first *results*))))

(expect bitfield-reverse () (n)
  (loop for index below (result-width) when (logbitp index n) sum (ash 1 (- (result-width) index 1))))

(expect add-carry () (a b) (values (+ a b) (ash (+ a b) (- (result-width)))))
(expect subtract-borrow () (a b) (values (- a b) (if (< a b) 1 0)))
(expect multiply-extended () (a b) (values (* a b) (ash (* a b) (- (result-width)))))

(expect dot-4x8 (:from (packed)) (a b)
  (let ((kind (if (signed-p (first (first *results*))) :int8 :uint8)))
    (loop for position below 32 by 8
          sum (* (wrap (ash a (- position)) kind) (wrap (ash b (- position)) kind)))))
