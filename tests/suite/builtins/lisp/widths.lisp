;;; Integers of each width, and IEEE 754's floats of 16 bits.

(defun width (kind)
  (ecase kind
    ((:int8 :uint8) 8)
    ((:int16 :uint16 :half) 16)
    ((:int :uint :float) 32)
    ((:int64 :uint64 :double) 64)))

(defun signed-p (kind) (member kind '(:int8 :int16 :int :int64)))
(defun integer-kind-p (kind) (or (signed-p kind) (member kind '(:uint8 :uint16 :uint :uint64))))

(defun as-signed (integer width)
  (let ((bits (ldb (byte width 0) integer)))
    (if (logbitp (1- width) bits) (- bits (ash 1 width)) bits)))

(defun wrap (integer kind)
  (if (signed-p kind) (as-signed integer (width kind)) (ldb (byte (width kind) 0) integer)))

(defun least (kind) (if (signed-p kind) (- (ash 1 (1- (width kind)))) 0))
(defun greatest (kind) (+ (least kind) (1- (ash 1 (width kind)))))

(defun half-bits (x)
  "The bits of the half nearest the real X, or of the even one of two."
  (let ((sign (if (minusp (if (floatp x) (float-sign x) x)) #x8000 0)))
    (cond ((nan-p x) #x7e00)
          ((>= (abs x) 65520) (+ sign #x7c00))
          (t (let* ((magnitude (rational (abs x)))
                    (exponent (max -14 (- (integer-length (floor (* magnitude (ash 1 24)))) 25))))
               (+ sign (ash (+ exponent 14) 10) (round magnitude (expt 2 (- exponent 10)))))))))

(defun half-of-bits (bits)
  (let ((sign (if (logbitp 15 bits) -1d0 1d0))
        (exponent (ldb (byte 5 10) bits))
        (fraction (ldb (byte 10 0) bits)))
    (case exponent
      (0 (* sign (float (* fraction (expt 2 -24)) 1d0)))
      (31 (if (zerop fraction) (* sign +infinity+) *nan*))
      (t (* sign (+ 1024 fraction) (expt 2 (- exponent 25)))))))

(defun nearest-half (x) (half-of-bits (half-bits x)))

(defun bits-of (x kind)
  (ldb (byte (width kind) 0)
       (case kind
         (:half (half-bits x))
         (:float (sb-kernel:single-float-bits (float x 1f0)))
         (:double (+ (ash (sb-kernel:double-float-high-bits x) 32) (sb-kernel:double-float-low-bits x)))
         (t x))))

(defun of-bits (bits kind)
  (case kind
    (:half (half-of-bits bits))
    (:float (float (sb-kernel:make-single-float (wrap bits :int)) 1d0))
    (:double (sb-kernel:make-double-float (wrap (ash bits -32) :int) (wrap bits :uint)))
    (t (wrap bits kind))))
