;;; test.el --- Edit a copy of ../sample through Eglot  -*- lexical-binding: t -*-

;; `clsl' must be on the path.  Run this with: emacs -Q --batch -l test.el

(defconst clsl-test-folder (file-name-directory load-file-name))
(load (expand-file-name "clsl-mode.el" clsl-test-folder) nil t)
(require 'ert)

;; Emacs's own mode for Rust needs a tree-sitter grammar, which does not come with Emacs.
(define-derived-mode clsl-test-rust-mode prog-mode "Rust")
(add-to-list 'auto-mode-alist '("\\.rs\\'" . clsl-test-rust-mode))

(setq eglot-sync-connect 20
      eglot-confirm-server-edits nil)

(defun clsl-test-wait (condition)
  "Take the server's messages until CONDITION holds."
  (with-timeout (20 (ert-fail (list "timed out" condition (buffer-string))))
    (while (not (funcall condition))
      (accept-process-output nil 0.05))))

(defun clsl-test-errors ()
  "Return Flymake's errors.  A batch Emacs is never idle, so this runs the check."
  (eglot--signal-textDocument/didChange)
  (flymake-start)
  (seq-filter (lambda (one) (eq (flymake-diagnostic-type one) 'eglot-error))
              (flymake-diagnostics)))

(defun clsl-test-go-to (piece)
  "Put point at the first occurrence of PIECE."
  (goto-char (point-min))
  (search-forward piece)
  (goto-char (match-beginning 0)))

(defun clsl-test-has (piece)
  "Say whether the buffer holds PIECE."
  (string-search piece (buffer-string)))

(defun clsl-test-edit (name connect margin)
  "Edit the file NAME, whose code is indented by MARGIN, after calling CONNECT."
  (let ((folder (file-name-as-directory (make-temp-file "clsl" t))))
    (unwind-protect
        (progn
          (dolist (file (list name "light.clsl"))
            (copy-file (expand-file-name (concat "../sample/" file) clsl-test-folder) folder))
          (find-file (expand-file-name name folder))
          (call-interactively connect)
          (clsl-test-steps margin)
          (eglot-shutdown (eglot-current-server)))
      (delete-directory folder t))))

(defun clsl-test-steps (margin)
  "Use each feature in the current buffer, whose code is indented by MARGIN."
  ;; The mistake comes after a character that takes two units of UTF-16.
  (clsl-test-wait #'clsl-test-errors)
  (goto-char (flymake-diagnostic-beg (car (clsl-test-errors))))
  (should (looking-at "(?normalise"))

  (eglot-execute (eglot-current-server) (car (eglot-code-actions (point) nil "quickfix")))
  (should (clsl-test-has "(normalize normal)"))
  (clsl-test-wait (lambda () (not (clsl-test-errors))))

  (clsl-test-go-to "brightness")
  (let (hover)
    (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))
    (clsl-test-wait (lambda () hover))
    (should (string-search "How much of the sun's light" hover)))

  (clsl-test-go-to "lit) 1")
  (insert "(smooths")
  (save-excursion (insert ")"))
  (completion-at-point)
  (should (clsl-test-has "(vec3 (smoothstep)lit)"))
  (delete-region (1+ (point)) (search-backward "("))

  (clsl-test-go-to "brightness")
  (let ((buffer (current-buffer)))
    (call-interactively #'xref-find-definitions)
    (set-buffer (window-buffer))
    (should (equal (file-name-nondirectory buffer-file-name) "light.clsl"))
    (should (looking-at "brightness"))
    (let ((light (current-buffer)))
      (switch-to-buffer buffer)
      (eglot-rename "sun-light")
      (should (clsl-test-has "(sun-light (normalize"))
      (with-current-buffer light
        (should (clsl-test-has "(define-function sun-light")))))

  (eglot-format-buffer)
  (should (clsl-test-has (concat "\n" margin "  (let (")))
  (should (clsl-test-has (concat "\n" margin "    (vec4 (vec3 lit) 1)))"))))

(ert-deftest clsl-serves-a-shader-file ()
  (clsl-test-edit "ball.clsl" #'eglot ""))

(ert-deftest clsl-serves-a-rust-file ()
  (clsl-test-edit "inline.rs" #'clsl-eglot-in-rust "    ")
  (should (clsl-test-has "fn brightness( ) {}")))

(ert-deftest clsl-indents-definitions-as-the-formatter-does ()
  (let ((text "(define-shader glow :fragment\n    ((uv :vec2))\n  (vec4 uv 0 1))
(define-struct ray\n  (from :vec3)\n  (to :vec3))\n"))
    (with-temp-buffer
      (clsl-mode)
      (insert (replace-regexp-in-string "^ +" "" text))
      (indent-region (point-min) (point-max))
      (should (equal (buffer-string) text)))))

(ert-run-tests-batch-and-exit)
