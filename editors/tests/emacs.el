;;; emacs.el --- Runs the documented Emacs set-up against the `mir-lsp' on PATH  -*- lexical-binding: t -*-

(require 'eglot)

(defun mir-test-await (what holds)
  "Wait until HOLDS returns non-nil, and report WHAT."
  (with-timeout (60 (error "Timed out waiting for %s" what))
    (while (not (funcall holds))
      (sit-for 0.1)
      (accept-process-output nil 0.1)))
  (message "ok: %s" what))

(defun mir-test-has-hint (text)
  "Whether an inlay hint shows TEXT."
  (eglot--update-hints-1 (point-min) (point-max))
  (accept-process-output nil 0.2)
  (seq-some (lambda (overlay)
              (string-search text (concat (overlay-get overlay 'before-string) (overlay-get overlay 'after-string))))
            (overlays-in (point-min) (point-max))))

;; Batch mode has no command loop and no redisplay, so the test does their part.
(find-file "sample.mir")
(run-hooks 'post-command-hook)
(mir-test-await "the server" (lambda () (bound-and-true-p eglot-inlay-hints-mode)))
(mir-test-await "a hint" (lambda () (mir-test-has-hint "loop header, depth 1")))
(mir-test-await "a diagnostic"
                (lambda ()
                  (flymake-start)
                  (seq-some (lambda (found) (string-search "repeats" (flymake-diagnostic-text found)))
                            (flymake-diagnostics))))

(re-search-forward "^  bb")
(let (hover)
  (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))
  (mir-test-await "a hover" (lambda () (and hover (string-search "per call" hover)))))

(find-file "build.log")
(mir-test-await "the mode of a log that starts with a warning" (lambda () (eq major-mode 'mir-mode)))
