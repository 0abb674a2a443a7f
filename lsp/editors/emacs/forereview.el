;;; forereview.el --- Review changes through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file, then run `M-x eglot' in a buffer of one of the modes below.
;; Eglot runs one server for a buffer, so forereview replaces the default one there.

;;; Code:

(require 'eglot)

(defclass forereview-server (eglot-lsp-server) ()
  :documentation "A connection to forereview-lsp.")

(add-to-list 'eglot-server-programs
             '((python-mode python-ts-mode) . (forereview-server "forereview-lsp")))

(cl-defmethod eglot-initialization-options ((_server forereview-server))
  '(:reviewOnSave t :askReason t))

(cl-defmethod eglot-handle-request
  ((_server forereview-server) (_method (eql forereview/askReason)) &key prompt)
  "Ask for a reason with PROMPT.  Quitting cancels the action."
  (condition-case nil
      (read-string (concat prompt " "))
    (quit nil)))

(defvar jsonrpc-default-request-timeout)

;; A code action waits for its prompt, and Eglot's default timeout is ten seconds.
;; Emacs 30 renamed the method that runs it.
(cl-defmethod eglot-execute :around ((_server forereview-server) _action)
  (let ((jsonrpc-default-request-timeout nil))
    (cl-call-next-method)))

(with-no-warnings
  (cl-defmethod eglot-execute-command :around ((_server forereview-server) _command _arguments)
    (let ((jsonrpc-default-request-timeout nil))
      (cl-call-next-method))))

(defun forereview--execute-command (command)
  "Send COMMAND for this buffer's file, without waiting for the review."
  (jsonrpc-async-request
   (eglot--current-server-or-lose) :workspace/executeCommand
   (list :command command
         :arguments (vector (plist-get (eglot--TextDocumentIdentifier) :uri)))
   :timeout nil))

(defun forereview-file ()
  "Review this file."
  (interactive)
  (forereview--execute-command "forereview.reviewFile"))

(defun forereview-staged ()
  "Review the staged change."
  (interactive)
  (forereview--execute-command "forereview.reviewStaged"))

(provide 'forereview)
;;; forereview.el ends here
