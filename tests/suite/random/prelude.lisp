;;; Makes SBCL run shader code: what the package SHADER does not shadow is Common Lisp's own.
;;;
;;; Vectors, matrices, arrays and structs are simple vectors that never change.  A store to a
;;; part stores a changed copy in the place around it, as (setf ldb) does, so they are values.

(defpackage :shader
  (:use :cl)
  (:shadow + - * min max logand logior logxor ash isqrt byte truncate floor ceiling round mod rem
           ffloor incf decf aref slot-value with-slots the))

;;; What was reached

(defvar *reached* (make-hash-table :test 'equal))

(defun reach (label)
  (incf (gethash label *reached* 0)))

(defun guard (label condition)
  (when condition (reach label)))

(defmacro shader::reach (label form)
  `(progn (reach ,label) ,form))

(define-setf-expander shader::reach (label place &environment environment)
  (multiple-value-bind (names forms stores setter getter) (get-setf-expansion place environment)
    (values (cons (gensym) names) (cons `(reach ,label) forms) stores setter getter)))

;;; Numbers

(defun componentwise (function arguments)
  (let ((shape (find-if #'vectorp arguments)))
    (flet ((results-at (index)
             (flet ((part (argument) (if (vectorp argument) (svref argument index) argument)))
               (multiple-value-list (apply function (mapcar #'part arguments))))))
      (if shape
          (values-list (apply #'mapcar #'vector
                              (loop for index below (length shape) collect (results-at index))))
          (apply function arguments)))))

(defmacro define-componentwise (name function)
  `(defun ,name (&rest arguments) (componentwise ,function arguments)))

(macrolet ((lift (&rest names)
             `(progn ,@(loop for name in names
                             collect `(define-componentwise ,(intern (string name) :shader)
                                        #',name)))))
  (lift + - * min max logand logior logxor ffloor))

(defun low-bits (type integer)
  (multiple-value-bind (least width)
      (ecase type
        (:int8 (values -128 8)) (:uint8 (values 0 8))
        (:int16 (values -32768 16)) (:uint16 (values 0 16))
        (:int (values (- (ash 1 31)) 32)) (:uint (values 0 32))
        (:int64 (values (- (ash 1 63)) 64)) (:uint64 (values 0 64)))
    (values (+ least (ldb (byte width 0) (- integer least))) least (+ least (ash 1 width) -1))))

(dolist (type '(:int8 :uint8 :int16 :uint16 :int :uint :int64 :uint64))
  (setf (fdefinition (intern (string type) :shader))
        (let ((type type)) (lambda (integer) (values (low-bits type integer))))))

(defun shader::truncate-to (type integer)
  (multiple-value-bind (wrapped least most) (low-bits type integer)
    (guard "saturation" (/= wrapped integer))
    (max least (min integer most))))

(defun shader::signed-count (width count)
  "COUNT read as a signed integer of WIDTH bits, and then kept within those of an :int."
  (let ((half (ash 1 (1- width))))
    (max -100 (min (- (ldb (byte width 0) (+ count half)) half) 100))))

(defun shader::half (float)
  "The nearest float of 11 significant bits.  No program has one too large or too small for a half."
  (multiple-value-bind (significand exponent sign) (decode-float float)
    (* sign (scale-float (fround (scale-float significand 11)) (- exponent 11)))))

(defun wrap (type &rest values)
  (flet ((wrap-one (integer)
           (let ((wrapped (low-bits type integer)))
             (guard "overflow" (/= wrapped integer))
             wrapped)))
    (values-list (loop for value in values collect (componentwise #'wrap-one (list value))))))

(defmacro shader::wrapped (type form)
  `(multiple-value-call #'wrap ,type ,form))

(defun shader::clamp (number low high)
  (shader::min (shader::max number low) high))

(defun shader::float-from-bits (bits)
  (sb-kernel:make-single-float (shader::int bits)))

(defun divide (rounding number &optional (divisor 1))
  (cond ((integerp number)
         (guard "least integer by -1" (and (= number (- (ash 1 31))) (= divisor -1)))
         (if (guard "zero divisor" (zerop divisor))
             (values number 0)
             (funcall rounding number divisor)))
        ((guard "NaN to integer" (sb-ext:float-nan-p number)) 0)
        ((guard "float too large" (>= (abs number) (ash 1 31)))
         (if (plusp number) (1- (ash 1 31)) (- (ash 1 31))))
        (t (funcall rounding number))))

(macrolet ((lift (&rest names)
             `(progn ,@(loop for name in names
                             collect `(define-componentwise ,(intern (string name) :shader)
                                        (lambda (&rest numbers) (apply #'divide #',name numbers)))))))
  (lift truncate floor ceiling round))

(defun shader::mod (number divisor) (nth-value 1 (shader::floor number divisor)))
(defun shader::rem (number divisor) (nth-value 1 (shader::truncate number divisor)))

(defun shader::isqrt (integer)
  (if (guard "isqrt of a negative" (minusp integer)) 0 (isqrt integer)))

;; Past 64 bits nothing changes in the low 32, and Lisp would fill the heap.
(define-componentwise shader::ash
  (lambda (integer written &aux (count (shader::int written)))
    (guard "long shift left" (>= count 32))
    (guard "long shift right" (<= count -32))
    (ash integer (min count 64))))

(defun shader::byte (size position)
  (guard "negative byte" (minusp (min size position)))
  (guard "byte past bit 31" (> (+ size position) 32))
  (byte (shader::clamp size 0 64) (shader::clamp position 0 64)))

(define-modify-macro shader::incf (&optional (delta 1)) shader::+)
(define-modify-macro shader::decf (&optional (delta 1)) shader::-)

(defun shader::digest (value hash)
  (if (vectorp value)
      (reduce (lambda (hash part) (shader::digest part hash)) value :initial-value hash)
      (shader::uint (+ (* 31 (logxor hash (ash hash -16)))
                       (etypecase value
                         (boolean (if value 1 0))
                         (integer (+ value (* 7 (truncate value (ash 1 32)))))
                         (float (truncate (* 4 value))))))))

;;; Parts

(defun zero-like (value)
  (etypecase value
    (vector (map 'vector #'zero-like value))
    (boolean nil)
    (integer 0)
    (float 0.0)))

(defun shader::aref (whole index)
  (if (guard "read out of range" (not (< -1 index (length whole))))
      (zero-like (svref whole 0))
      (svref whole index)))

(defun with-element (whole index new)
  (let ((copy (copy-seq whole)))
    (unless (guard "write out of range" (not (< -1 index (length whole))))
      (setf (svref copy index) new))
    copy))

(defun components (letters)
  (map 'list (lambda (letter) (position letter "XYZW")) (string letters)))

(defun shader::swizzle (vector letters)
  (map 'vector (lambda (index) (svref vector index)) (components letters)))

(defun with-swizzle (vector letters new)
  (loop for index in (components letters)
        for component across new
        do (setf vector (with-element vector index component)))
  vector)

(defun part-expansion (reader changer whole selector environment)
  (multiple-value-bind (names forms stores setter getter) (get-setf-expansion whole environment)
    (let ((selected (gensym)) (new (gensym)))
      (values `(,@names ,selected) `(,@forms ,selector) (list new)
              `(let ((,(first stores) (,changer ,getter ,selected ,new))) ,setter ,new)
              `(,reader ,getter ,selected)))))

(define-setf-expander shader::aref (whole index &environment environment)
  (part-expansion 'shader::aref 'with-element whole index environment))

(define-setf-expander shader::swizzle (vector letters &environment environment)
  (part-expansion 'shader::swizzle 'with-swizzle vector letters environment))

(define-setf-expander shader::wrapped (type place &environment environment)
  (multiple-value-bind (names forms stores setter getter) (get-setf-expansion place environment)
    (let ((new (gensym)))
      (values names forms (list new)
              `(let ((,(first stores) (wrap ,type ,new))) ,setter)
              `(wrap ,type ,getter)))))

(defmacro define-part (name index)
  `(defmacro ,name (whole) (list 'shader::aref whole ,index)))

(define-part shader::x 0)
(define-part shader::y 1)
(define-part shader::z 2)
(define-part shader::w 3)

(defun make-vector (length parts)
  (let ((flat (loop for part in parts append (if (vectorp part) (coerce part 'list) (list part)))))
    (if (rest flat) (coerce flat 'vector) (make-array length :initial-element (first flat)))))

(dolist (prefix '("" "I" "U" "B" "H" "U8" "I16" "U64"))
  (dolist (length '(2 3 4))
    (setf (fdefinition (intern (format nil "~aVEC~d" prefix length) :shader))
          (let ((length length)) (lambda (&rest parts) (make-vector length parts))))))

(defun shader::mat2 (left right) (vector left right))

(defmacro shader::the (type form)
  (declare (ignore type))
  form)

;;; Places as arguments.  A place's subforms run once, where it is referred to.

(defmacro shader::refer (place &environment environment)
  (multiple-value-bind (names forms stores setter getter) (get-setf-expansion place environment)
    `(let* ,(mapcar #'list names forms)
       (cons (lambda () ,getter) (lambda ,stores ,setter)))))

(defun shader::follow (reference) (funcall (car reference)))
(defun (setf shader::follow) (new reference) (funcall (cdr reference) new))

;;; Atomics.  Each invocation has memory of its own, so no other comes between the read and the write.

(defmacro define-atomic (name update)
  "UPDATE is a function of what the place holds and the operands."
  `(defmacro ,name (place &rest operands &environment environment)
     (multiple-value-bind (names forms stores setter getter) (get-setf-expansion place environment)
       (let ((given (gensym)) (old (gensym)))
         `(let* (,@(mapcar #'list names forms)
                 (,given (list ,@operands))
                 (,old ,getter)
                 (,(first stores) (apply ,',update ,old ,given)))
            ,setter
            ,old)))))

(define-atomic shader::atomic-incf #'+)
(define-atomic shader::atomic-decf #'-)
(define-atomic shader::atomic-min #'min)
(define-atomic shader::atomic-max #'max)
(define-atomic shader::atomic-logand #'logand)
(define-atomic shader::atomic-logior #'logior)
(define-atomic shader::atomic-logxor #'logxor)
(define-atomic shader::atomic-exchange (lambda (old new) (declare (ignore old)) new))
(define-atomic shader::compare-and-swap (lambda (old expected new) (if (= old expected) new old)))

;;; Structs.  No two have a slot of one name.

(defmacro shader::define-struct (name &rest slots)
  (let ((slots (mapcar #'first slots)))
    (flet ((named (control &rest words) (intern (apply #'format nil control words) :shader)))
      `(progn (defun ,(named "MAKE-~a" name) (&key ,@slots) (vector ,@slots))
              (defun ,(named "COPY-~a" name) (struct) struct)
              ,@(loop for slot in slots
                      for index from 0
                      collect `(setf (get ',slot 'index) ,index)
                      collect `(define-part ,(named "~a-~a" name slot) ,index))))))

(defmacro shader::slot-value (struct quoted)
  `(shader::aref ,struct ,(get (second quoted) 'index)))

(defun place-p (form environment)
  (case (and (consp form) (first form))
    (shader::reach (place-p (third form) environment))
    (shader::aref (place-p (second form) environment))
    (shader::follow t)
    (t (multiple-value-bind (expansion expanded) (macroexpand-1 form environment)
         (cond (expanded (place-p expansion environment))
               ((atom form) t)
               ;; The function through which another WITH-SLOTS reads its place.
               (t (and (symbolp (first form)) (not (symbol-package (first form))))))))))

(defmacro shader::with-slots (entries whole &body body &environment environment)
  (let ((held (gensym)))
    (if (place-p whole environment)
        (multiple-value-bind (names forms stores setter getter) (get-setf-expansion whole environment)
          `(let* ,(mapcar #'list names forms)
             (flet ((,held () ,getter) ((setf ,held) ,stores ,setter))
               (symbol-macrolet ,(loop for entry in entries
                                       for (name slot) = (if (atom entry) (list entry entry) entry)
                                       collect `(,name (shader::slot-value (,held) ',slot)))
                 ,@body))))
        `(let ((,held ,whole)) (shader::with-slots ,entries ,held ,@body)))))

;;; Definitions

(defmacro shader::define-macro (name parameters &body body)
  `(defmacro ,name ,parameters ,@body))

;; The interpreter would expand each macro every time that it came to it.
(defmacro shader::define-function (name parameters &body body)
  `(setf (fdefinition ',name) ,(sb-walker:macroexpand-all `(function (lambda ,parameters (block ,name ,@body))))))

(defun shader::run (name rows definitions)
  "Prints a line of NAME's results, or of the error that stopped it."
  (handler-case (handler-bind ((warning #'muffle-warning))
                  (mapc #'eval definitions)
                  (format t "~{~d~^ ~}~%" (loop for row in rows collect (apply name row))))
    (error (error) (format t "error: ~a~%" (remove #\Newline (princ-to-string error))))))

(defun shader::report ()
  (maphash (lambda (label count) (format t "~d ~a~%" count label)) *reached*))

;; Each program runs only a few times, so compiling it would cost more than it saves.
(setf sb-ext:*evaluator-mode* :interpret)
(in-package :shader)
