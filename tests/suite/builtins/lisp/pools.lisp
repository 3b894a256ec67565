;;; Where arguments come from: edge values, and numbers drawn at random.

(defun moderate () (* (pick '(1 -1)) (expt 2d0 (between -5 7))))
(defun word () (ash (- (random (ash 1 32)) (ash 1 31)) (- (pick '(0 0 8 16 24 28)))))
(defun point (reach) (complex (between (- reach) reach) (between (- reach) reach)))

(defun plane (reals imaginaries)
  "Each of REALS with each of IMAGINARIES, in the four quadrants."
  (loop for x in (signed reals) nconc (loop for y in (signed imaginaries) collect (complex x y))))

(defparameter *specials* (list* *nan* (signed (list +infinity+))))

(define-pool any
  ((:bool) '(nil t) (pick '(nil t)))
  ((:int :uint) '(0 1 -1 2 -2 3 -3 6 7 -7 1000 65536 16777219 2147483647 -2147483647 -2147483648)
   (word))
  ((:float :double) (signed '(0d0 0.5d0 1 2.5d0 3 6)) (moderate))
  ;; Some differ only in their low parts.
  ((:dfloat) (signed '(0d0 0.5d0 1 1.000000001d0 0.999999999d0 3 6 16777217)) (moderate))
  ((:complex :dcomplex) (plane '(0d0 2d0) '(0d0 0.5d0)) (point 4)))

(define-pool wide
  ((:complex :dcomplex) (append (plane '(0d0 2d0) '(0d0 0.5d0)) '(#c(3d30 -4d30) #c(-3d-30 4d-30)))
   (point 4)))

(define-pool special
  ((:float :double) (append *specials* (signed '(0d0 1 0.75d0 12 1d-30 3d38))) (moderate)))

(define-pool convertible
  ((:float :double :dfloat)
   (append *specials*
           (signed '(0d0 1d-10 0.49999997d0 0.5d0 0.500000001d0 1 1.5d0 2.5d0 3.5d0 0.999999999d0
                     8388607.5d0 8388609 16777217.5d0 33554433.5d0 33554434.5d0 2147483520
                     2147483600 2147483646.5d0 2147483647 2147483647.5d0 2147483648
                     2147483648.5d0 2147483649 3d9 1d20)))
   (* (moderate) (pick '(1 1 1000 1000000)))))

(define-pool saturating
  ((:float :double :dfloat)
   (append (second (clause 'convertible :float))
           (signed '(4294967040 4294967200 4294967294.5d0 4294967295 4294967295.5d0 4294967296
                     4294967296.5d0 5d9)))
   (* (moderate) (pick '(1 1000 1000000 50000000)))))

;;; Where a call has a type, the number that stands for it is not used.
(define-pool type ((:int :uint) '(0) 0))

(define-pool divisor
  ((:float :double :dfloat) '(1 -1 2 3 -3 0.25d0 7) (moderate)))

(define-pool dividend
  ((:float :double :dfloat)
   (append (signed '(0d0 0.5d0 1 1.5d0 3 4.5d0 6 7 21 49 1d12)) (list *nan*))
   (moderate)))

(define-pool count
  ((:int :uint) '(0 1 4 8 28 31 32 33 64 -1 -31 -32 -33 2147483647 -2147483648) (- (random 48) 12)))

(define-pool index ((:int :uint) '(0 1 2 3 4 -1 -2147483648) (random 3)))

(define-pool power
  ((:int :uint) '(0 1 2 3 5 -1 -2 -3 31 32 2147483647 -2147483648) (random 8))
  ((:float) '(0 1 2 0.5d0 -1.5d0) (between -4 4))
  ((:complex) '(#c(0d0 0d0) #c(0.5d0 0d0) #c(0d0 1d0)) (point 1)))

(define-pool exponent
  ((:int) (list* -2147483648 2147483647 (signed '(0 1 126 128 200 300 1000 1100 1900)))
   (- (random 60) 30))
  ((:uint) '(0 1 126 200 1100 2147483648 4294967295) (random 30)))

(define-pool scaled
  ((:float) '(0 1 -0.75d0 1d-37 -3d38) (moderate))
  ((:double) '(0 1 -0.75d0 1d-300 -1d300) (moderate)))

(define-pool square
  ((:int :uint)
   (loop for root in '(0 1 2 4096 4097 46340 46341 65535 65536)
         nconc (list (1- (* root root)) (* root root)))
   (word)))

(define-pool positive
  ((:float :double :dfloat) '(0 1 2 4 0.25d0 1d-20 1d20) (abs (moderate)))
  ((:complex :dcomplex) (second (clause 'wide :complex)) (point 4)))

;;; Every branch cut lies on an axis, and ends at 0 or at 1.
(define-pool angle
  ((:float) (signed '(0d0 0.001d0 0.5d0 1 1.5d0 3 20 100)) (between -3.14 3.14))
  ((:complex) (append (plane '(0d0 0.5d0 1d0 2d0) '(0d0 0.001d0 0.5d0 1d0 2d0))
                      (plane '(30d0) '(0d0 1d0))
                      (plane '(0d0 1d0) '(30d0)))
   (point 3)))

(define-pool fraction ((:float :double) (signed '(0d0 0.25d0 1 2)) (between -1 1)))

(define-pool half
  ((:float) (signed (list 0d0 1 65504 (expt 2d0 -14)))
   (* (pick '(1 -1)) (+ 1024 (random 1024)) (expt 2 (- (random 29) 24)))))

(define-pool packed
  ((:int :uint) '(0 -1 #x80808080 #x7f7f7f7f #x80008000 #x7fff8001 #x3f800000 #x7c00fc00)
   (random (ash 1 32))))
