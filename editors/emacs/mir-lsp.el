;;; mir-lsp.el --- LLVM Machine IR with Eglot  -*- lexical-binding: t -*-

(define-derived-mode mir-mode prog-mode "MIR"
  "Major mode for LLVM Machine IR."
  (setq-local comment-start ";"))

(add-to-list 'auto-mode-alist '("\\.mir\\'" . mir-mode))
(add-to-list 'magic-mode-alist '("\\(# \\)?\\*\\*\\* IR Dump " . mir-mode))
(add-hook 'mir-mode-hook #'eglot-ensure)

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(mir-mode "mir-lsp")))
