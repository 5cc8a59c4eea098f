if [[ -o interactive && (-n ${ORCA_TERMINAL-} || $(\command stty speed 2>/dev/null <${TTY-}) == @SPEED@) ]]; then
    () {
        \builtin emulate -L zsh -o no_aliases
        \builtin eval @QUOTED@
    }
fi
