# Aliases are off while the hook is read, so that the user's do not expand inside its functions.
if [[ $- == *i* && -t 0 && (${ORCA_TERMINAL-} || $(\command stty speed 2>/dev/null) == @SPEED@) ]]; then
    __orca_aliases=-s
    \builtin shopt -q expand_aliases || __orca_aliases=-u
    \builtin shopt -u expand_aliases
    \builtin eval @QUOTED@
    \builtin shopt $__orca_aliases expand_aliases
    \builtin unset __orca_aliases
fi
