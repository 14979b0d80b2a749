;;; mir-lsp.el --- LLVM Machine IR with Eglot  -*- lexical-binding: t -*-

(define-derived-mode mir-mode prog-mode "MIR"
  "Major mode for LLVM Machine IR."
  (setq-local comment-start ";"))

(defun mir-dump-p ()
  "Whether the buffer holds a dump.  A log may start with warnings, and have a prefix on every line."
  (let ((is-log (member (file-name-extension (buffer-name)) '(nil "txt" "log" "out" "err" "dump"))))
    (save-excursion
      (re-search-forward "\\*\\*\\* IR Dump \\|# Machine code for function " (line-end-position (if is-log 50000 1)) t))))

(add-to-list 'auto-mode-alist '("\\.mir\\'" . mir-mode))
(add-to-list 'magic-mode-alist '(mir-dump-p . mir-mode))
(add-hook 'mir-mode-hook #'eglot-ensure)

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(mir-mode "mir-lsp")))
