;;; Draws arguments for a signature, and prints them with what is expected.
;;;
;;; A type is (kind columns rows). Every float is held as a double, a vector as
;;; a vector, and a matrix as a vector of its columns.

(defvar *expectations* (make-hash-table :test #'equal))
(defvar *pools* (make-hash-table))
(defvar *parameters* nil "The types of the call's arguments.")
(defvar *results* nil "The types of the call's results.")
(defvar *plain* t "Whether Lisp gives the result with no help, as it must for literals.")

(defstruct expectation function pools whole)

(defmacro expect (names (&key (from '(any)) whole) lambda-list &body body)
  "Says what NAMES give. FROM names a pool for each argument, its last for all the rest.
BODY sees one component at a time, or with WHOLE the arguments as they are, and NAME."
  `(let ((function (lambda (name ,@lambda-list) (declare (ignorable name)) ,@body)))
     (dolist (name ',(if (listp names) names (list names)))
       (setf (gethash (string-downcase name) *expectations*)
             (make-expectation :function (let ((name name))
                                           (lambda (&rest all) (apply function name all)))
                               :pools ',from
                               :whole ,whole)))))

(defun within (condition)
  "Drops the case unless CONDITION says that it is in the function's domain."
  (unless condition (throw 'outside nil)))

(defun defined (&rest results)
  "RESULTS, which the language defines where Lisp would signal or has no such number."
  (setf *plain* nil)
  (values-list results))

;;; Pools

(defmacro define-pool (name &body clauses)
  "Each clause is (kinds edges form), where FORM draws a number. Other kinds come from ANY."
  `(setf (gethash ',name *pools*)
         (list ,@(loop for (kinds edges form) in clauses
                       collect `(list ',kinds ,edges (lambda () ,form))))))

(defun clause (pool kind)
  "A half, or an integer of another width, does with the clause of its kind of 32 bits."
  (flet ((own (kind) (find-if (lambda (clause) (member kind (first clause))) (gethash pool *pools*))))
    (or (own kind)
        (own (cond ((eq kind :half) :float) ((signed-p kind) :int) ((integer-kind-p kind) :uint)))
        (clause 'any kind))))

(defun held (x kind)
  "The nearest number to X that KIND holds."
  (ecase kind
    (:bool x)
    ((:int8 :uint8 :int16 :uint16 :int :uint :int64 :uint64) (wrap x kind))
    ;; A pool of floats has numbers past the largest half.
    (:half (nearest-half (if (and (finite-p x) (> (abs x) 65504)) (* 65504 (signum x)) x)))
    (:double (float x 1d0))
    (:float (float (float x 1f0) 1d0))
    (:dfloat (let ((high (held x :float)))
               (if (and (finite-p high) (/= high x)) (+ high (held (- x high) :float)) high)))
    (:complex (complex (held (realpart x) :float) (held (imagpart x) :float)))
    (:dcomplex (complex (float (realpart x) 1d0) (float (imagpart x) 1d0)))))

(defun between (low high) (+ low (random (float (- high low) 1d0))))
(defun pick (list) (nth (random (length list)) list))
(defun signed (list) (loop for x in list collect x collect (- x)))

(defun edges (pool kind)
  (remove-duplicates (mapcar (lambda (x) (held x kind)) (second (clause pool kind)))))

(defun draw (pool type)
  (destructuring-bind (kind columns rows) type
    (destructuring-bind (edges function) (rest (clause pool kind))
      (labels ((one ()
                 (held (if (and edges (zerop (random 2))) (pick edges) (funcall function)) kind))
               (several (count make)
                 (if (= count 1) (funcall make) (map-into (make-array count) make))))
        (several columns (lambda () (several rows #'one)))))))

(defun combinations (lists)
  (if lists
      (loop with rests = (combinations (rest lists))
            for first in (first lists)
            nconc (loop for rest in rests collect (cons first rest)))
      (list nil)))

;;; Cases

(defun by-component (function arguments)
  "The list of FUNCTION's values, where a scalar goes with each component."
  (let ((vector (find-if #'vectorp arguments)))
    (if vector
        (apply #'mapcar #'vector
               (loop for index below (length vector)
                     collect (by-component function
                                           (loop for x in arguments
                                                 collect (if (vectorp x) (aref x index) x)))))
        (multiple-value-list (apply function arguments)))))

(defun scalars (x)
  (if (vectorp x) (loop for part across x append (scalars part)) (list x)))

(defun as-half (x)
  "What X, a result that may have been computed as a float, is once it has been rounded to a half."
  (let* ((*kind* :half) (half (nearest-half (value x))))
    (cond ((= (slack x) +infinity+) x)
          ((near-p x) (within (< (size x) 65000)) (rounded (value x) (slack x)))
          ((and *device* (finite-p half) (< 0 (abs half) (flushed))) (near half (flushed)))
          (t half))))

(defun results (expectation arguments *device*)
  "Each component of each result, with its kind."
  (let ((function (expectation-function expectation)))
    (loop for result in (if (expectation-whole expectation)
                            (multiple-value-list (apply function arguments))
                            (by-component function arguments))
          for (kind) in *results*
          nconc (loop for x in (scalars result) collect (cons (if (eq kind :half) (as-half x) x) kind)))))

(defun reals (x kind)
  (ecase kind
    (:bool (list (if x 1 0)))
    ((:int8 :uint8 :int16 :uint16 :int :uint)
     (list (if (= x (wrap x kind)) x (defined (wrap x kind)))))
    ((:int64 :uint64)
     (let* ((integer (if (= x (wrap x kind)) x (defined (wrap x kind))))
            (nearest (float integer 1d0)))
       (list nearest (- integer (rational nearest)))))
    ((:half :float :double :dfloat) (list (if (finite-p x) (the real x) (defined x))))
    ((:complex :dcomplex) (list (realpart x) (imagpart x)))))

(defun write-real (x)
  (let ((*print-base* 16) (*print-pretty* nil) (x (float x 1d0)))
    (write-char #\Space)
    (princ (ldb (byte 32 0) (sb-kernel:double-float-high-bits x)))
    (write-char #\Space)
    (princ (sb-kernel:double-float-low-bits x))))

(defun try (expectation parameters arguments)
  "Prints a line and gives true, unless the ARGUMENTS are outside the domain. The line has
whether the case is plain, the arguments, and each result with its two errors."
  (catch 'outside
    (let* ((*plain* t)
           (numbers
             (nconc (loop for argument in arguments
                          for (kind) in parameters
                          nconc (loop for x in (scalars argument) nconc (reals x kind)))
                    (loop for (loose . kind) in (results expectation arguments t)
                          for (tight) in (results expectation arguments nil)
                          nconc (loop for x in (reals (value tight) kind)
                                      nconc (list x (slack tight) (slack loose)))))))
      (mapc #'write-real (cons (if *plain* 1 0) numbers))
      (terpri)
      t)))

(defun float-kind-p (kind) (not (or (eq kind :bool) (integer-kind-p kind))))

(defparameter *of-halves*
  '("+" "-" "*" "/" "1+" "1-" "sqrt" "inverse-sqrt" "dot" "cross" "mix" "fma" "fract" "outer-product"
    "matrix-component-product")
  "The functions that round as halves on their way. The others are as precise as they are of floats.")

(defun computed-kind (name kinds)
  (let ((kind (find-if #'float-kind-p kinds)))
    (if (and (eq kind :half) (not (member name *of-halves* :test #'string=))) :float kind)))

(defun print-signature (name parameters *results*)
  "Scalars get every combination of edge values, where those are not too many."
  (let* ((expectation (or (gethash name *expectations*) (error "~a has no expectation" name)))
         (pools (loop for nil in parameters
                      for rest = (expectation-pools expectation) then (or (cdr rest) rest)
                      collect (first rest)))
         (*parameters* parameters)
         (*kind* (computed-kind name (mapcar #'first (append *results* parameters))))
         (*random-state* (sb-ext:seed-random-state 1))
         (scalar (every (lambda (type) (equal (rest type) '(1 1))) parameters))
         (edges (and scalar (mapcar #'edges pools (mapcar #'first parameters))))
         (few (and scalar (<= (reduce #'* edges :key #'length) 600))))
    (sb-int:with-float-traps-masked (:overflow :invalid :divide-by-zero :inexact)
      (when few
        (dolist (arguments (combinations edges))
          (try expectation parameters arguments)))
      (loop with wanted = (cond ((null parameters) 0)
                                (few 32)
                                ((and scalar (<= (length parameters) 4)) 128)
                                (t 8))
            repeat 20000
            while (plusp wanted)
            when (try expectation parameters (mapcar #'draw pools parameters))
              do (decf wanted)))
    (write-line "end")))

(defun print-cases (signatures)
  "Fails at the end if any signature does, so that one run names them all."
  (let ((code 0))
    (dolist (signature signatures)
      (handler-case (apply #'print-signature signature)
        (error (error)
          (let ((*print-pretty* nil))
            (format *error-output* "~s: ~a~%" signature error))
          (setf code 1))))
    (sb-ext:exit :code code)))
