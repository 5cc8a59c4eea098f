# Runs a command, then ends with that status and without a word. It is for a second nu, which takes the place
# of the first: nu has no eval, and an interactive one goes back to its prompt after a syntax error.
try {
    @COMMAND@
} catch {|error|
    let code = $error.exit_code? | default 0
    if $code == 0 { $error.raw } else if $code < 0 { exit (128 - $code) } else { exit $code }
}
