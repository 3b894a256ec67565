;;; Numbers with a bound on their error, by the tables under "Precision and
;;; Operation of SPIR-V Instructions" in the Vulkan specification. A function
;;; whose precision is inherited from a formula is that formula of these.

(defpackage :built-ins (:use :common-lisp))
(in-package :built-ins)

(defvar *kind* :float "The kind of number that the call computes with.")
(defvar *device* t "Whether the bound is for a Vulkan device, or for the evaluator.")

(defconstant +infinity+ sb-ext:double-float-positive-infinity)
(defparameter *nan* (sb-kernel:make-double-float #x7ff80000 0))

(defstruct (near (:constructor near (value error))) value error)

(defun value (x) (if (near-p x) (near-value x) x))
(defun slack (x) (if (near-p x) (near-error x) 0d0))
(defun size (x) (+ (abs (value x)) (slack x)))
(defun nan-p (x) (and (floatp x) (sb-ext:float-nan-p x)))
(defun finite-p (x) (not (or (nan-p x) (and (floatp x) (sb-ext:float-infinity-p x)))))
(defun anything () (near 0 +infinity+))

(defun evaluator-only (x)
  "X, where Vulkan promises nothing."
  (if *device* (near (value x) +infinity+) x))

(defun unit ()
  "The relative error of a correctly rounded result. Of doubles, ours here is counted too."
  (ecase *kind*
    (:half (expt 2d0 -10))
    ((:float :complex) (expt 2d0 -23))
    ((:double :dcomplex) (expt 2d0 -51))
    (:dfloat (expt 2d0 -45))))

(defun ulps (count)
  "The relative error of COUNT units in the last place. A device owes doubles only a float's."
  (cond ((eq *kind* :dfloat) (unit))
        ((and *device* (not (eq *kind* :half))) (* count (expt 2d0 -23)))
        (t (* count (unit)))))

(defun flushed ()
  "What is lost where a denormal is taken for zero."
  (case *kind*
    ((:double :dcomplex) least-positive-normalized-double-float)
    (:half (expt 2d0 (if *device* -14 -24)))
    (t (float least-positive-normalized-single-float 1d0))))

(defun rounded (x &optional (inherited 0d0) (relative (unit)))
  (let ((error (+ inherited (* relative (+ (abs x) inherited)) (flushed))))
    (near x (if (nan-p error) +infinity+ error))))

(defun ~- (x &rest others)
  (if others
      (apply #'~+ x (mapcar #'~- others))
      (near (- (value x)) (slack x))))

(defun ~+ (&rest terms)
  "The sum, in whatever order a driver takes the terms."
  (rounded (reduce #'+ terms :key #'value)
           (+ (reduce #'+ terms :key #'slack)
              (* (max 0 (- (length terms) 2)) (unit) (reduce #'+ terms :key #'size)))))

(defun ~* (a &rest others)
  (dolist (b others a)
    (setf a (rounded (* (value a) (value b))
                     (+ (* (size a) (slack b)) (* (size b) (slack a)))
                     (* (unit) (if (complexp (* (value a) (value b))) 3 1))))))

(defun ~/ (a b)
  (let ((least (- (abs (value b)) (slack b)))
        (quotient (/ (value a) (value b))))
    (rounded quotient
             (if (plusp least) (/ (+ (slack a) (* (abs quotient) (slack b))) least) +infinity+)
             (ulps (if (complexp quotient) 16 2.5)))))

(defun through (function x relative &optional (absolute 0d0))
  "The monotonic FUNCTION of X, which is itself computed within these errors."
  (let ((middle (funcall function (value x))))
    (flet ((reach (end)
             (let ((there (funcall function end)))
               (if (and (realp there) (finite-p there)) (abs (- there middle)) +infinity+))))
      (rounded middle
               (+ absolute (max (reach (- (value x) (slack x))) (reach (+ (value x) (slack x)))))
               relative))))

(defun ~sqrt (x) (through (lambda (x) (sqrt (max x 0d0))) x (ulps 4.5)))
(defun ~inverse-sqrt (x) (through (lambda (x) (/ (sqrt x))) x (ulps 2)))

(defun ~exp (x &optional (function #'exp))
  (if (> (size x) 87)
      (near (funcall function (value x)) +infinity+)
      (through function x (ulps (+ 3 (* 2 (size x)))))))

(defun ~log (x &optional (function #'log))
  (through function x (ulps 3) (if (<= 0.49 (value x) 2.01) (expt 2d0 -21) 0d0)))

(defun ~log2 (x) (~log x (lambda (x) (log x 2d0))))

(defun ~wave (function x)
  "The sine or the cosine."
  (cond ((not *device*) (rounded (funcall function x)))
        ((<= (abs x) pi) (near (funcall function x) (expt 2d0 -11)))
        (t (near (funcall function x) +infinity+))))

(defun ~atan (y x)
  (let ((least (- (abs (complex (value x) (value y))) (slack x) (slack y))))
    (rounded (atan (value y) (value x))
             (if (plusp least) (/ (+ (slack x) (slack y)) least) +infinity+)
             (ulps (if *device* 4096 2)))))

(defun ~dot (a b) (apply #'~+ (map 'list #'~* a b)))

(defun as-precise-as (x formula)
  "Lisp's own X, with the error of FORMULA. The evaluator has no need of the formula."
  (if *device* (near x (slack formula)) (rounded x 0d0 (ulps 2))))
