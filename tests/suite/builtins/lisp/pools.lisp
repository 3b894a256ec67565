;;; Where arguments come from: edge values, and numbers drawn at random.

(defun moderate () (* (pick '(1 -1)) (expt 2d0 (between -5 7))))
(defun word () (ash (- (random (ash 1 32)) (ash 1 31)) (- (pick '(0 0 8 16 24 28)))))
(defun long () (ash (- (random (ash 1 64)) (ash 1 63)) (- (pick '(0 0 8 24 32 48 60)))))
(defun point (reach) (complex (between (- reach) reach) (between (- reach) reach)))

(defun plane (reals imaginaries)
  "Each of REALS with each of IMAGINARIES, in the four quadrants."
  (loop for x in (signed reals) nconc (loop for y in (signed imaginaries) collect (complex x y))))

(defparameter *specials* (list* *nan* (signed (list +infinity+))))

(define-pool any
  ((:bool) '(nil t) (pick '(nil t)))
  ((:int :uint) '(0 1 -1 2 -2 3 -3 6 7 -7 1000 65536 16777219 2147483647 -2147483647 -2147483648)
   (word))
  ((:int8 :uint8) '(0 1 -1 2 -3 7 127 -128) (random 256))
  ((:int16 :uint16) '(0 1 -1 2 -3 7 256 2049 32767 -32768) (ash (word) (pick '(0 -16))))
  ((:int64 :uint64)
   '(0 1 -1 2 -3 7 4294967295 4294967296 -2147483648 9007199254740993 9223372036854775807
     -9223372036854775808)
   (long))
  ((:half) (signed '(0d0 0.5d0 1 2.5d0 6)) (* (pick '(1 -1)) (expt 2d0 (between -3 4))))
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
                     4294967296.5d0 5d9 127.5d0 128 129 255.5d0 256 32767.5d0 32768 65535.5d0 65536
                     9223372036854774784 9223372036854775808 9223372036854777856
                     18446744073709549568 18446744073709551616)))
   (* (moderate) (pick '(1 1000 1000000 50000000 1d12 1d17)))))

;;; Where a call has a type, the number that stands for it is not used.
(define-pool type ((:int :uint :float :double) '(0) 0))

;;; Ties between two halves, and numbers that would be taken for ties if they were rounded twice.
(define-pool halving
  ((:float :double :dfloat)
   (append *specials*
           (signed (list 0d0 2049 2051 2049.000001d0 2050.999999d0 65519.999999d0 65520 1d20
                         (expt 2d0 -25) (* (expt 2d0 -25) 1.0000000001d0) (* 3 (expt 2d0 -25)) 1d-40)))
   (* (moderate) (pick '(1d-5 1 1000)))))

(define-pool divisor
  ((:float :double :dfloat) '(1 -1 2 3 -3 0.25d0 7) (moderate)))

(define-pool dividend
  ((:float :double :dfloat)
   (append (signed '(0d0 0.5d0 1 1.5d0 3 4.5d0 6 7 21 49 1d12)) (list *nan*))
   (moderate)))

(define-pool count
  ((:int :uint) '(0 1 4 8 16 28 31 32 33 63 64 -1 -8 -31 -32 -33 -64 2147483647 -2147483648)
   (- (random (pick '(24 48 80))) 12))
  ((:int8 :uint8 :int16 :uint16) '(0 1 7 8 15 16 32 127 32767 -1 -7 -8 -16 -128 -32768) (- (random 32) 12))
  ((:int64 :uint64) '(0 1 31 32 63 64 -1 -32 -63 -64 4294967297 -4294967297 -9223372036854775808)
   (- (random 96) 24)))

(define-pool index ((:int :uint) '(0 1 2 3 4 -1 -2147483648 4294967297) (random 3)))

(define-pool power
  ((:int :uint) '(0 1 2 3 5 -1 -2 -3 31 32 2147483647 -2147483648) (random 8))
  ((:int64 :uint64) '(0 1 2 5 -1 -2 63 64 4294967296 4294967299 -9223372036854775808) (random 8))
  ((:float) '(0 1 2 0.5d0 -1.5d0) (between -4 4))
  ((:complex) '(#c(0d0 0d0) #c(0.5d0 0d0) #c(0d0 1d0)) (point 1)))

(define-pool exponent
  ((:int) (list* -2147483648 2147483647 (signed '(0 1 126 128 200 300 1000 1100 1900)))
   (- (random 60) 30))
  ((:int64 :uint64) '(0 1 -1 126 4294967296 -4294967295) (random 30))
  ((:uint) '(0 1 126 200 1100 2147483648 4294967295) (random 30)))

(define-pool scaled
  ((:float) '(0 1 -0.75d0 1d-37 -3d38) (moderate))
  ((:double) '(0 1 -0.75d0 1d-300 -1d300) (moderate)))

(define-pool square
  ((:int :uint)
   (loop for root in '(0 1 2 4096 4097 46340 46341 65535 65536)
         nconc (list (1- (* root root)) (* root root)))
   (word))
  ((:int64 :uint64)
   (loop for root in '(0 1 2 65536 16777217 94906267 3037000499 3037000500 4294967295 4294967296)
         nconc (list (1- (* root root)) (* root root)))
   (long)))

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
