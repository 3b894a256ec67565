;;; Tables of results for every input, as lines of hexadecimal digits.

(defun print-table (digits count function)
  "Prints FUNCTION of each index below COUNT, an integer whose low DIGITS are wanted."
  (let ((line (make-string (* digits count) :element-type 'base-char)))
    (sb-int:with-float-traps-masked (:overflow :invalid :inexact)
      (dotimes (index count)
        (let ((bits (funcall function index)))
          (dotimes (digit digits)
            (setf (schar line (+ (* index digits) digit))
                  (schar "0123456789abcdef" (ldb (byte 4 (* 4 (- digits digit 1))) bits)))))))
    (write-line line)))

(defun print-bytes (name kind position arguments)
  "The value at POSITION of the built-in NAME, for each two bytes. ARGUMENTS makes its arguments of those."
  (let ((function (expectation-function (gethash name *expectations*)))
        (*parameters* `((,kind 1 1) (,kind 1 1)))
        (*results* `((,kind 1 1))))
    (print-table 2 65536
                 (lambda (index)
                   (let* ((bytes (funcall arguments (wrap index kind) (wrap (ash index -8) kind)))
                          (result (nth position (multiple-value-list (apply function bytes)))))
                     (case result ((t) 1) ((nil) 0) (t result)))))))
