;;; clsl-mode.el --- Edit clsl shaders  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "29.1"))

;;; Commentary:

;; A major mode for .clsl files, which Eglot connects to `clsl lsp'.

;;; Code:

(require 'cl-indent)
(require 'cl-lib)
(require 'eglot)

(defvar clsl-server-command '("clsl" "lsp")
  "The program and the arguments that start the language server.")

(defun clsl--indent (position state)
  "Return the column for the line at POSITION, whose parser state is STATE."
  ;; Emacs keeps these rules on symbols, which buffers of Common Lisp share.
  (cl-letf (((get 'define-function 'common-lisp-indent-function) '(4 &lambda &body))
            ((get 'define-macro 'common-lisp-indent-function) '(4 &lambda &body))
            ((get 'define-shader 'common-lisp-indent-function) '(4 4 &lambda &body))
            (lisp-indent-defun-method '(4 &body)))
    (common-lisp-indent-function position state)))

;;;###autoload
(define-derived-mode clsl-mode lisp-mode "clsl"
  "Major mode for clsl shaders."
  (setq-local indent-tabs-mode nil)
  (setq-local lisp-indent-function #'clsl--indent)
  (font-lock-add-keywords
   nil '(("(\\(define-\\(?:\\sw\\|\\s_\\)+\\)\\s-+\\(\\(?:\\sw\\|\\s_\\)+\\)"
          (1 font-lock-keyword-face)
          (2 font-lock-function-name-face)))))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.clsl\\'" . clsl-mode))

(add-to-list 'eglot-server-programs (cons 'clsl-mode (lambda (&rest _) clsl-server-command)))

;;;###autoload
(defun clsl-eglot-in-rust ()
  "Serve this project's Rust buffers with clsl's language server.
Eglot runs one server for a buffer, so this takes the place of rust-analyzer."
  (interactive)
  (when-let* ((server (eglot-current-server)))
    (eglot-shutdown server))
  (let ((eglot-server-programs (list (cons major-mode clsl-server-command))))
    (call-interactively #'eglot)))

(provide 'clsl-mode)

;;; clsl-mode.el ends here
